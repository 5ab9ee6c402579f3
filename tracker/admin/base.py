"""Django's admin with its own saving and deleting taken away."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from allauth.account.decorators import secure_admin_login
from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from pydantic import BaseModel, ValidationError

from tracker.access.actor import Actor
from tracker.access.people import actor_of_user
from tracker.forms.stale import StaleAwareForm
from tracker.method.errors import Refusal, describe
from tracker.models import Workspace
from tracker.models.locking import write_transaction

Input = TypeVar("Input", bound=BaseModel)


class Site(admin.AdminSite):
    site_header = site_title = "Hypothesis Tracker admin"
    enable_nav_sidebar = False
    index_title = "Every workspace on this server"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied
        return secure_admin_login(super().login)(request, extra_context)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @wraps(view)
        def queued(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            # A connection test writes nothing, and could hold every writer up while it waits.
            if request.method != "POST" or request.POST.get("action") == "test_connection":
                return view(request, *args, **kwargs)
            # The admin opens its own transaction, so it has to join the writers' queue first.
            with write_transaction():
                response = view(request, *args, **kwargs)
            # Work that is too long for one transaction.
            if afterwards := getattr(request, "afterwards", None):
                afterwards()
            return response

        return super().admin_view(queued, cacheable)


site = Site()
site.disable_action("delete_selected")


def actor_in(request: Any, workspace: Workspace) -> Actor:
    return actor_of_user(request.user, workspace.slug)


class RowForm(StaleAwareForm, forms.ModelForm):
    """The base of every form that changes a row."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.prepare()
        self.compare_with_record()

    def prepare(self) -> None:
        """Set initial values and choices that depend on the row."""

    def compare_with_record(self) -> None:
        super().compare_with_record()
        # The admin lays out the fields that the class declares, so none may go missing.
        self.fields.setdefault("seen", self.base_fields["seen"])

    def stale_message(self) -> str:
        told = (f" {each.label} is now “{each.new}”." for each in self.differences)
        return super().stale_message() + "".join(told)


def build(model: type[Input], form: Any, *, only_changed: bool = False) -> Input:
    names = form.edited if only_changed else form.cleaned_data
    values = {name: form.cleaned_data[name] for name in names if name in model.model_fields}
    # The version that the form was compared with, in case a program writes in between.
    version = getattr(form.instance, "version", None)
    return model.model_validate({**values, "expected_version": version})


def _reason(error: Refusal | ValidationError) -> str:
    return error.message if isinstance(error, Refusal) else describe(error)


class RecordAdmin(admin.ModelAdmin):
    """Read-only until a subclass says which action adds, changes or removes a row."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    ordering = ("-pk",)
    add_form: type[forms.ModelForm] | None = None
    change_form: type[forms.ModelForm] | None = None
    shown: tuple[str, ...] = ()
    remove: Callable[..., None] | None = None

    def add(self, request: Any, form: forms.ModelForm) -> Model:
        raise NotImplementedError

    def change(self, request: Any, row: Any, form: forms.ModelForm) -> None:
        raise NotImplementedError

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.add_form is not None

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.change_form is not None

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.remove is not None

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request)
        hidden = Workspace.with_hidden.filter(is_hidden=True)
        return rows.exclude(workspace__in=hidden) if hasattr(self.model, "workspace") else rows

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        form = self.change_form if obj else self.add_form
        return [*(form.base_fields if form else ()), *self.get_readonly_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.shown if obj else ()

    def get_inlines(self, request: HttpRequest, obj: Any) -> Any:
        return self.inlines if obj else ()

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return super().get_search_results(request, queryset, search_term.replace("\x00", ""))

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        base: Any = (self.change_form if obj else self.add_form) or forms.ModelForm

        class Form(base):
            def clean(self) -> Any:
                if refusal := getattr(request, "refusal", None):
                    raise forms.ValidationError(refusal)
                return super().clean()

        return super().get_form(request, obj, change, **{**kwargs, "form": Form})

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except (Refusal, ValidationError) as error:
            # Rolled back by now. The second pass shows the form as typed, with the reason.
            request.refusal = _reason(error)
            return super().changeform_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            self.change(request, obj, form)
        else:
            obj.pk = self.add(request, form).pk
        obj.refresh_from_db()

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """Inlines are read-only, and the action has already set any many-to-many field."""

    def construct_change_message(
        self, request: Any, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        return super().construct_change_message(request, form, [], add)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Listing everything that goes with a workspace could mean a million rows.
        return [str(row) for row in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        assert self.remove
        self.remove(request, obj)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().delete_view(request, *args, **kwargs)
        except Refusal as refusal:
            self.message_user(request, refusal.message, messages.ERROR)
            return HttpResponseRedirect(request.path)

    def for_each(self, request: Any, rows: QuerySet, act: Callable[[Actor, Any], Any]) -> None:
        done = 0
        for row in rows.select_related("workspace").order_by("pk"):
            try:
                act(actor_in(request, row.workspace), row.pk)
                done += 1
            except Refusal as refusal:
                self.message_user(request, f"{row}: {refusal.message}", messages.ERROR)
        self.message_user(request, f"Done for {done}.")


class LatestRows(forms.BaseInlineFormSet):
    ROWS = 25

    def get_queryset(self) -> Any:
        if not hasattr(self, "latest"):
            self.latest = list(super().get_queryset()[: self.ROWS])
        return self.latest


class ReadOnlyInline(admin.TabularInline):
    template = "admin/read_only_rows.html"
    formset = LatestRows
    ordering = ("-pk",)
    can_delete = False
    extra = 0

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

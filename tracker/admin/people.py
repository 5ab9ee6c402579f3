"""Accounts, workspaces, members and keys."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.db.models import QuerySet
from django.http import HttpRequest

from tracker.access.keys import join_by_id_is_on
from tracker.actions import accounts, keys, members, people, workspaces
from tracker.actions.imports.staging import discard
from tracker.admin.base import ReadOnlyInline, RecordAdmin, RowForm, actor_in, build, site
from tracker.method.roles import Role
from tracker.models import AccessEvent, ApiKey, Membership, User, Workspace


class AccountForm(RowForm, UserChangeForm): ...


def _in_words(user: User, changed_field: str) -> str:
    return {
        "is_active": "switched on",
        "is_superuser": "made a superuser" if user.is_superuser else "no longer a superuser",
        "email": "e-mail address changed",
    }[changed_field]


@admin.register(User, site=site)
class AccountAdmin(UserAdmin):
    """An account is switched off, not deleted or renamed: its name is on the record."""

    list_display = ("username", "email", "is_active", "is_superuser", "last_login")
    list_filter = ("is_active", "is_superuser")
    filter_horizontal = ()
    form = AccountForm
    actions = ("forget_second_factor", "unlink_provider")
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active", "is_superuser", "seen")}),
        ("Dates", {"fields": ("last_login", "date_joined")}),
    )

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        own = ("is_active", "is_superuser") if obj == request.user else ()
        return ("username", "last_login", "date_joined", *own) if obj else ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)
        by = accounts.as_person(request.user)
        for name in form.edited if change else ():
            if name == "is_active" and not obj.is_active:
                accounts.switch_off(obj, by)
            else:
                accounts.note_change(obj, _in_words(obj, name), by)
            if name == "email":
                accounts.change_email(obj, obj.email)

    def log_change(self, request: Any, obj: Any, message: Any) -> Any:
        if request.resolver_match.url_name == "auth_user_password_change":
            accounts.note_change(obj, "password changed", accounts.as_person(request.user))
        return super().log_change(request, obj, message)

    @admin.action(description="Remove their second factor")
    def forget_second_factor(self, request: Any, rows: QuerySet) -> None:
        for user in rows:
            accounts.forget_second_factor(user, accounts.as_person(request.user))
        self.message_user(request, "They have no second factor now.")

    @admin.action(description="Unlink from single sign-on")
    def unlink_provider(self, request: Any, rows: QuerySet) -> None:
        for user in rows:
            accounts.unlink_provider(user, accounts.as_person(request.user))
        self.message_user(request, "They are not linked now.")


class MemberInline(ReadOnlyInline):
    model = Membership
    fields = ("user", "role", "created_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("user", "workspace")


class KeyInline(ReadOnlyInline):
    model = ApiKey
    fields = ("label", "scope", "last_used_at", "expires_at", "revoked_at")


class WorkspaceForm(RowForm):
    join_by_id = forms.BooleanField(required=False)

    class Meta:
        model = Workspace
        fields = ("name", "gate_mode", "require_review", "time_zone")

    def prepare(self) -> None:
        self.initial["join_by_id"] = join_by_id_is_on(self.instance)


@admin.register(Workspace, site=site)
class WorkspaceAdmin(RecordAdmin):
    list_display = ("name", "slug", "gate_mode", "claimable", "created_at")
    list_filter = ("gate_mode", "claimable")
    search_fields = ("name", "slug")
    inlines = (MemberInline, KeyInline)
    add_form = forms.modelform_factory(Workspace, fields=("name", "slug", "time_zone"))
    change_form = WorkspaceForm
    shown = ("slug", "claimable", "created_at")

    def view_on_site(self, obj: Workspace) -> str:
        return obj.page_path

    def add(self, request: Any, form: forms.ModelForm) -> Workspace:
        return workspaces.create_workspace(request.user, build(workspaces.NewWorkspace, form))

    def change(self, request: Any, row: Workspace, form: forms.ModelForm) -> None:
        changes = build(workspaces.WorkspaceChanges, form, only_changed=True)
        workspaces.update_workspace(actor_in(request, row), changes)

    def remove(self, request: Any, row: Workspace) -> None:
        workspaces.delete_workspace(request.user, row)
        request.afterwards = partial(discard, row)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed = [
            f"{row}, with its {row.hypothesis_set.count()} hypotheses and their whole history"
            for row in objs
        ]
        return listed, {}, set(), []


@admin.register(Membership, site=site)
class MemberAdmin(RecordAdmin):
    list_display = ("user", "workspace", "role", "created_at")
    list_filter = ("role", "workspace")
    list_select_related = ("user", "workspace")
    search_fields = ("user__username", "workspace__slug")
    add_form = forms.modelform_factory(Membership, fields=("workspace", "user", "role"))
    change_form = forms.modelform_factory(Membership, RowForm, fields=("role", "can_probe"))
    shown = ("workspace", "user", "created_at")

    def add(self, request: Any, form: forms.ModelForm) -> Membership:
        typed = form.cleaned_data
        actor = actor_in(request, typed["workspace"])
        return people.admit(actor, typed["user"], Role(typed["role"]))

    def change(self, request: Any, row: Membership, form: forms.ModelForm) -> None:
        actor = actor_in(request, row.workspace)
        members.change_role(actor, row.id, Role(row.role), can_probe=row.can_probe)

    def remove(self, request: Any, row: Membership) -> None:
        members.remove_member(actor_in(request, row.workspace), row.id)


@admin.register(ApiKey, site=site)
class KeyAdmin(RecordAdmin):
    """Keys are made in a workspace's Settings, where the secret can be shown once."""

    list_display = ("prefix", "label", "workspace", "scope", "owner", "last_used_at", "revoked_at")
    list_filter = ("scope", ("revoked_at", admin.EmptyFieldListFilter), "workspace")
    list_select_related = ("workspace", "owner")
    search_fields = ("prefix", "label", "owner__username")
    shown = (
        *list_display,
        "can_probe",
        "limited",
        "made_by",
        "issued_by",
        "created_at",
        "expires_at",
    )
    actions = ("revoke",)

    @admin.action(description="Revoke, with the keys they issued")
    def revoke(self, request: HttpRequest, rows: QuerySet) -> None:
        self.for_each(request, rows, keys.revoke_key)


@admin.register(AccessEvent, site=site)
class AccessEventAdmin(RecordAdmin):
    list_display = ("created_at", "event_type", "created_by", "workspace")
    list_filter = ("workspace",)
    list_select_related = ("workspace",)
    search_fields = ("created_by", "event_type")
    shown = (*list_display, "credential_kind", "credential", "data")

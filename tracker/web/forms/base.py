"""One way to show a form, run its action and report a refusal, with or without JavaScript."""

import hashlib
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, TypeVar, cast
from urllib.parse import unquote, urlsplit

from django import forms
from django.contrib import messages
from django.forms.utils import ErrorDict
from django.http import HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect, reselect, reswap, retarget
from pydantic import BaseModel, ValidationError

from tracker.access.actor import Actor
from tracker.actions.journal import Written
from tracker.actions.writing import holding
from tracker.forms.fields import Participant, Prose
from tracker.forms.stale import StaleAwareForm
from tracker.method import limits
from tracker.method.errors import Conflict, InvalidField, Refusal, TooLarge, plain_message
from tracker.method.roles import Power
from tracker.method.secrets import kind_of_secret_in
from tracker.models import Hypothesis
from tracker.queries.attachments import Files
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lookup import Id
from tracker.queries.participants import MOST_OFFERED, reachable
from tracker.web.markdown import Setting, prose
from tracker.web.requests import Request, View

Input = TypeVar("Input", bound=BaseModel)

# The gate panel already says these, next to the control that fixes them.
_SHOWN_BY_THE_GATE = ("no_criteria", "no_rival")

# A result that means: the record already was as the form would make it.
UNCHANGED = object()
# Buttons that ask the form to show more, and save nothing.
_LOOK_BUTTONS = {"find", "describe", "try", "preview_text"}
# A user's quoted words, or a name like `null_hypothesis`.
_QUOTE_OR_NAME = re.compile(r"“[^”]*”|\b[a-z]+(?:_[a-z]+)+\b")


class ShowAgain:
    """A result that means: nothing went wrong, and the form has more to show."""


class ActionForm(StaleAwareForm):
    template_name = "forms/action.html"
    route: ClassVar[str]
    needs: ClassVar[Power] = Power.WRITE
    title = ""
    intro = ""
    submit_label = "Save"
    confirmation = ""
    is_destructive = False
    # Always on its page, as opposed to opened on request.
    is_embedded = False
    changes_navigation = False
    # It does nothing but change stored values, so with none changed there is nothing to do.
    only_edits = False
    # The field that stands for each of the action's inputs, where their names differ.
    field_for: ClassVar[dict[str, str]] = {}
    # Fields that are meant for a secret, and that nobody is shown afterwards.
    takes_secret_in: ClassVar[tuple[str, ...]] = ()
    # Optional fields, tucked under a heading until someone uses one.
    folded: ClassVar[dict[str, tuple[str, ...]]] = {}

    def __init__(self, request: Request, data: Any = None, files: Any = None, **ids: Any) -> None:
        self.request = request
        self.ids = ids
        is_own_page = request.resolver_match and request.resolver_match.url_name == self.route
        self.action = request.get_full_path() if is_own_page else self.address()
        self.dom_id = "form-" + hashlib.sha256(self.action.encode()).hexdigest()[:10]
        super().__init__(data, files, auto_id=f"{self.dom_id}-%s", label_suffix="")
        self.is_own_page = bool(is_own_page)
        self.destination: str | None = None
        self.previews: list[tuple[str, str]] | None = None
        self.warned_of: list[str] = self.data.get("warned_of", "").split()
        self.prepare()
        self.compare_with_record()

    @classmethod
    def hold_record(cls, request: Request, ids: dict[str, Any]) -> AbstractContextManager[None]:
        """Keeps the record still from the comparison with it until the action is done."""
        return holding(request.actor)

    def compare_with_record(self) -> None:
        if _LOOK_BUTTONS.isdisjoint(self.data):
            super().compare_with_record()

    def check_something_changed(self) -> None:
        """For a submit that changes nothing: refuses it if something typed would be lost."""
        if self.cleaned_data.get("reason"):
            raise InvalidField(
                "reason", "Nothing was changed, so this reason has nothing to explain."
            )

    def warn_of_secrets(self) -> bool:
        """Once for each field: sent again, the form goes through."""
        for name, value in list(self.cleaned_data.items()):
            is_new = name in self.edited or name not in self.initial
            is_shown = not (self.fields[name].widget.is_hidden or name in self.takes_secret_in)
            if (
                is_new
                and is_shown
                and name not in self.warned_of
                and (kind := kind_of_secret_in(value))
            ):
                self.warned_of.append(name)
                self.add_error(
                    name,
                    f"This looks like it holds {kind}, so nothing is saved yet. Take it out, or "
                    "send this again to save it where the whole workspace can read it.",
                )
        return bool(self.errors)

    def prepare(self) -> None:
        """Set initial values and choices that depend on the record."""

    def submit(self) -> Any:
        raise NotImplementedError

    def run(self) -> Any:
        return self.submit()

    @property
    def actor(self) -> Actor:
        return self.request.actor

    def address(self) -> str:
        return reverse(self.route, kwargs={"slug": self.actor.workspace.slug, **self.ids})

    def home(self) -> str:
        return self.actor.workspace.page_path

    def back(self) -> str:
        """The page that the form was opened from."""
        request = self.request
        for url in (
            request.POST.get("next"),
            request.htmx.current_url,
            request.headers.get("Referer"),
        ):
            is_ours = url_has_allowed_host_and_scheme(url, request.get_host())
            if url and is_ours and urlsplit(url).path != urlsplit(self.action).path:
                return url
        return self.home()

    def build(self, model: type[Input], names: Iterable[str] | None = None, **extra: Any) -> Input:
        """The action's input, from the fields that share its names."""
        wanted = self.cleaned_data if names is None else names
        values = {name: self.cleaned_data[name] for name in wanted if name in model.model_fields}
        return model.model_validate({**values, **extra})

    def in_page_words(self, message: str) -> str:
        """With the names that programs use for fields replaced by this form's labels."""

        def label(found: re.Match[str]) -> str:
            name = self.field_for.get(found[0], found[0])
            return f"“{self[name].label}”" if name in self.fields else found[0]

        return _QUOTE_OR_NAME.sub(label, message)

    def refuse(self, field: object, message: str) -> None:
        name = self.field_for.get(str(field), str(field))
        is_shown = name in self.fields and not self.fields[name].widget.is_hidden
        self.add_error(name if is_shown else None, self.in_page_words(message))

    def offer(self, name: str, choices: Iterable[tuple[Any, str]]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = list(choices)

    def offer_people(self, name: str, wanted: Callable[[Any], object] | None = None) -> None:
        field = cast(Participant, self.fields[name])
        field.offer(filter(wanted, reachable(self.actor.workspace)[:MOST_OFFERED]))
        field.keep(self.initial.get(name))

    def suggest(self, **values: Any) -> None:
        """Fill fields in with values that are not stored, so that they stand as the user's own."""
        for name, value in values.items():
            self.initial.pop(name, None)
            self.fields[name].initial = value

    def spoken_name(self) -> str:
        return self.title

    def has_markdown(self) -> bool:
        return any(isinstance(field, Prose) for field in self.fields.values())

    def show_preview(self) -> None:
        """Nothing is checked: the form may be half filled in."""
        self._errors = ErrorDict()
        about = next(
            filter(None, map(vars(self).get, ("subject", "hypothesis", "investigation"))), None
        )
        setting = Setting()
        if about:
            files, sent = Files(about), {each.name for each in self.files.getlist("attachments")}
            # The page's script draws those that are not saved yet.
            setting.find_file = lambda name: (
                None if unquote(name) in sent else files.meant_by(name, files.all)
            )
        self.previews = [
            (str(each.label), prose(each.data[: limits.TEXT_CHARS], setting))
            for each in self
            if isinstance(each.field, Prose) and each.data and each.data.strip()
        ]

    def problem(self) -> str:
        hidden = [
            f"{field.label}: {error}" for field in self.hidden_fields() for error in field.errors
        ]
        return " ".join([*map(str, self.non_field_errors()), *hidden])

    def can_cancel(self) -> bool:
        return self.is_own_page and not (self.is_embedded and self.is_bound and self.request.htmx)

    def shows_title(self) -> bool:
        """In place it needs a title. As a page of its own, the page has one."""
        in_place = urlsplit(self.request.htmx.current_url or self.action).path != self.request.path
        return in_place and self.can_cancel() and self.title != self.submit_label

    def open_fields(self) -> list[forms.BoundField]:
        tucked = {name for names in self.folded.values() for name in names}
        return [field for field in self.visible_fields() if field.name not in tucked]

    def folds(self) -> list[dict[str, Any]]:
        groups = {
            heading: [self[name] for name in names if name in self.fields]
            for heading, names in self.folded.items()
        }
        return [
            {
                "heading": heading,
                "fields": fields,
                "used": any(
                    f.errors or f.value() not in (None, "", False, f.field.initial) for f in fields
                ),
            }
            for heading, fields in groups.items()
            if fields
        ]

    def get_context(self) -> dict[str, Any]:
        return {"form": self, "request": self.request, "csrf_token": get_token(self.request)}


class HypothesisForm(ActionForm):
    """A form about one hypothesis, which a page that already has it passes in."""

    def __init__(
        self,
        request: Request,
        data: Any = None,
        files: Any = None,
        *,
        id: Id | Hypothesis,
        **ids: Any,
    ) -> None:
        workspace = request.actor.workspace
        self.hypothesis = id if isinstance(id, Hypothesis) else get_hypothesis(workspace, id)
        super().__init__(request, data, files, id=self.hypothesis.id, **ids)

    @classmethod
    def hold_record(cls, request: Request, ids: dict[str, Any]) -> AbstractContextManager[None]:
        return holding(request.actor, hypothesis_id=ids["id"])

    def rests_on(self) -> dict[str, str]:
        return {"Statement": self.hypothesis.statement}

    def evidence_in_words(self, of: Hypothesis | None = None) -> str:
        counts = (of or self.hypothesis).evidence_counts
        return ", ".join(f"{count} {kind}" for kind, count in counts.items())

    def home(self) -> str:
        return self.hypothesis.page_path


def _succeed(request: Request, form: ActionForm, result: Any) -> HttpResponseBase:
    if isinstance(result, HttpResponse):
        return result
    if result is UNCHANGED:
        messages.info(request, "Nothing was changed.")
    elif form.confirmation:
        messages.success(request, form.confirmation)
    for warning in result.warnings if isinstance(result, Written) else ():
        if warning.code not in _SHOWN_BY_THE_GATE:
            messages.warning(request, warning.message)
    url = form.destination or form.back()
    leaves_page = urlsplit(url).path != urlsplit(request.htmx.current_url or "").path
    if request.htmx and (leaves_page or form.changes_navigation):
        return HttpResponseClientRedirect(url)
    return HttpResponseRedirect(url)


def _attempt(request: Request, form: ActionForm) -> HttpResponseBase | int:
    """The response to a submit that worked, else the status of its refusal."""
    if "preview_text" in form.data:
        form.show_preview()
        return 200
    if not form.is_valid():
        return 409 if form.is_stale else 422
    if _LOOK_BUTTONS.isdisjoint(form.data) and form.warn_of_secrets():
        return 422
    try:
        if form.only_edits and not (form.edited or form.files):
            form.check_something_changed()
            return _succeed(request, form, UNCHANGED)
        result = form.run()
        return 200 if isinstance(result, ShowAgain) else _succeed(request, form, result)
    except ValidationError as error:
        for problem in error.errors():
            form.refuse(next(iter(problem["loc"]), None), f"{plain_message(problem)}.")
        return 422
    except InvalidField as refusal:
        form.refuse(refusal.field, refusal.message)
        return refusal.status
    except Refusal as refusal:
        # A lone button has no form to say it in, and an outage has its own page.
        if not form.visible_fields() or not (
            isinstance(refusal, Conflict | TooLarge) or refusal.status == 400
        ):
            raise
        form.refuse(None, refusal.message)
        return refusal.status


def form_view(form_class: type[ActionForm]) -> View:
    """GET shows the form, in place or as a page of its own. POST runs it."""

    @require_http_methods(["GET", "HEAD", "POST"])
    def view(request: Any, **ids: Any) -> HttpResponseBase:
        status = 200
        if request.method == "POST":
            compares = "seen" in request.POST and _LOOK_BUTTONS.isdisjoint(request.POST)
            with form_class.hold_record(request, ids) if compares else nullcontext():
                form = form_class(request, request.POST, request.FILES, **ids)
                outcome = _attempt(request, form)
            if not isinstance(outcome, int):
                return outcome
            status = outcome
        else:
            form = form_class(request, **ids)
        if not request.htmx:
            return render(request, "layout/form_page.html", {"form": form}, status=status)
        response = HttpResponse(str(form), status=status)
        if form.is_bound:
            own = f"#{form.dom_id}"
            return reswap(reselect(retarget(response, own), own), "outerHTML")
        return response

    return view

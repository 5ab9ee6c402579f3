"""Recording and editing a hypothesis."""

from copy import deepcopy
from functools import partial
from typing import Any

from django import forms
from pydantic_core import to_jsonable_python

from tracker.actions import hypotheses, inputs, revisions
from tracker.method import lifecycle
from tracker.method.errors import Conflict
from tracker.method.lifecycle import Status
from tracker.queries.hypotheses import get_hypothesis
from tracker.web.forms.base import ActionForm, HypothesisForm
from tracker.web.forms.fields import (
    Confidence,
    Day,
    HiddenObject,
    Line,
    Number,
    Tags,
    Text,
    TextOrJson,
)

FORMAL = ("null_hypothesis", "experimental_design", "significance_level")


def criteria_field(required: bool = False) -> Text:
    return Text(
        "What would prove it wrong?",
        required=required,
        hint="A result you could observe, written before you look",
    )


class ClaimFields(forms.Form):
    statement = Text("Statement", required=True, hint="One claim that could turn out to be false")
    falsification_criteria = criteria_field()
    channel = Line("Channel", hint="checkout")
    tags = Tags("Tags", hint="latency, database")
    deadline = Day("Deadline")
    context = Text("Context", rows=3)
    description = Text("Description", rows=3)
    null_hypothesis = Text("Null hypothesis")
    experimental_design = TextOrJson("Experimental design", rows=3)
    significance_level = Number("Significance level", hint="0.05")


class CaptureForm(ActionForm):
    route = "capture"
    template_name = "forms/capture.html"
    is_embedded = True
    title = "Record a hypothesis"
    statement = Line("Hypothesis", required=True, hint="What do you think is true?")
    confidence = Confidence(explains=False, hint="How sure?")

    def submit(self) -> Any:
        written = hypotheses.create_hypothesis(self.actor, self.build(inputs.NewHypothesis))
        self.destination = written.value.page_path
        return written


class NewHypothesisForm(ActionForm, ClaimFields):
    route = "new_hypothesis"
    template_name = "forms/new_hypothesis.html"
    title = "New hypothesis"
    intro = "Only the statement is required. The rest can wait, but it is easiest before you look."
    submit_label = "Record"
    confidence = Confidence("How sure are you?")
    field_order = ["statement", "falsification_criteria", "channel", "confidence"]
    folded = {"Background": ("context", "description"), "Formal study": FORMAL}

    def prepare(self) -> None:
        self.initial["channel"] = self.request.GET.get("channel")

    submit = CaptureForm.submit


class ChangeForm(HypothesisForm):
    """Sends only the fields that were edited, and is refused if someone else edited them too."""

    seen = HiddenObject()
    # Fields it doesn't edit, but whose change would also make it stale.
    rests_on: tuple[str, ...] = ()

    def stored(self) -> dict[str, Any]:
        names = [*filter(partial(hasattr, self.hypothesis), self.fields), *self.rests_on]
        return {name: to_jsonable_python(getattr(self.hypothesis, name)) for name in names}

    def prepare(self) -> None:
        self.initial.update(self.stored(), seen=self.stored())

    def apply(self, changes: inputs.HypothesisChanges, seen: dict[str, Any]) -> Any:
        return hypotheses.update_hypothesis(self.actor, self.hypothesis.id, changes, seen=seen)

    def submit(self) -> Any:
        seen = {**self.stored(), **self.cleaned_data["seen"]}
        edited = [
            name
            for name in self.stored()
            if name in self.fields and self.fields[name].has_changed(seen[name], self[name].data)
        ]
        changes = self.build(
            inputs.HypothesisChanges, edited, reason=self.cleaned_data.get("reason")
        )
        watched = [*edited, *self.rests_on]
        try:
            return self.apply(changes, {name: seen[name] for name in watched})
        except Conflict:
            # They have now been told, so a second submit goes through.
            self.hypothesis = get_hypothesis(self.actor.workspace, self.hypothesis.id)
            self.resend_with(seen=seen | {name: self.stored()[name] for name in watched})
            raise


def amendment_reason() -> Line:
    return Line(
        "Reason",
        help_text="Once testing has begun, a change to the statement, criteria, study design or "
        "deadline is shown beside the original, with this reason.",
    )


class EditForm(ChangeForm, ClaimFields):
    route = "edit"
    title = "Edit"
    disconfirmation_search = Text("Where you searched for evidence against it")
    outcome = TextOrJson("Outcome")
    reason = amendment_reason()
    folded = {
        "Background": ("context", "description", "disconfirmation_search"),
        "Formal study": FORMAL,
    }

    def prepare(self) -> None:
        hypothesis = self.hypothesis
        if hypothesis.status in lifecycle.OPEN:
            unused = {"outcome"} if hypothesis.outcome is None else set()
            if hypothesis.status != Status.TESTING:
                unused.add("reason")
        else:
            self.intro = "The record is closed. Only these can still change."
            editable = lifecycle.editable_when_closed(has_outcome=bool(hypothesis.outcome))
            unused = set(self.fields) - {*editable, "seen"}
        # What was typed before the status changed still gets its answer from the action.
        for name in unused - set(self.data):
            del self.fields[name]
        super().prepare()


class CriteriaForm(ChangeForm):
    route = "criteria"
    title = "Falsification criteria"
    falsification_criteria = criteria_field(required=True)
    reason = amendment_reason()

    def prepare(self) -> None:
        if not self.hypothesis.falsification_criteria:
            del self.fields["reason"]
        super().prepare()


class SearchForm(ChangeForm):
    route = "search"
    title = "Record a search"
    disconfirmation_search = Text(
        "Where did you look for evidence against it, and what did you find?", required=True
    )


class DeadlineForm(ChangeForm):
    route = "extend"
    title = "Extend the deadline"
    submit_label = "Extend"
    confirmation = "Deadline moved."
    deadline = Day("New deadline", required=True)
    reason = Line("Reason")


class ConfidenceForm(HypothesisForm):
    route = "confidence"
    title = "Change confidence"
    confidence = Confidence("New confidence", required=True)
    reason = Line("Because")

    def submit(self) -> Any:
        changes = self.build(inputs.HypothesisChanges)
        return hypotheses.update_hypothesis(self.actor, self.hypothesis.id, changes)


class ReviseForm(HypothesisForm):
    route = "revise"
    title = "Revise"
    intro = "This one is kept as it stands. The revision starts as a draft, with the same links."
    submit_label = "Revise"
    statement = Text("New statement", required=True)
    rationale = Text("Why are you revising it?", required=True)
    falsification_criteria = criteria_field()
    confidence = Confidence()
    deadline = Day("Deadline")
    folded = {"Formal study": FORMAL}

    def prepare(self) -> None:
        self.fields.update({name: deepcopy(ClaimFields.base_fields[name]) for name in FORMAL})
        offered = ("statement", "falsification_criteria", *FORMAL)
        self.initial.update({name: getattr(self.hypothesis, name) for name in offered})

    def submit(self) -> Any:
        revision = self.build(inputs.Revision)
        written = revisions.revise_hypothesis(self.actor, self.hypothesis.id, revision)
        if "/lineage/" not in self.back():
            self.destination = written.value.page_path
        return written

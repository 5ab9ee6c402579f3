"""Recording and editing a hypothesis."""

from copy import deepcopy
from typing import Any

from django import forms
from django.utils import timezone
from pydantic_core import to_jsonable_python

from tracker.actions import hypotheses, inputs, revisions
from tracker.actions.attachments import Placement
from tracker.forms.fields import (
    Channel,
    Confidence,
    Day,
    Line,
    Number,
    Prose,
    Tags,
    Text,
    TextOrJson,
    Tick,
)
from tracker.method import lifecycle
from tracker.method.confidence import percent
from tracker.method.errors import InvalidField
from tracker.method.forecasts import why_not_blind
from tracker.method.lifecycle import Status
from tracker.models import Subject
from tracker.queries.relationships import neighbourhood
from tracker.queries.reviews import opinions_of
from tracker.web.forms.base import ActionForm, HypothesisForm
from tracker.web.forms.with_files import WithFiles

FORMAL = ("null_hypothesis", "experimental_design", "significance_level")


def criteria_field(required: bool = False) -> Prose:
    return Prose(
        "What would prove it wrong?",
        required=required,
        hint="A result you could observe, written before you look",
    )


class ClaimFields(forms.Form):
    statement = Text("Statement", required=True, hint="One claim that could turn out to be false")
    falsification_criteria = criteria_field()
    channel = Channel(hint="checkout")
    tags = Tags("Tags", hint="latency, database")
    deadline = Day("Deadline")
    context = Prose("Context", rows=3)
    description = Prose("Description", rows=3)
    null_hypothesis = Prose("Null hypothesis")
    experimental_design = TextOrJson("Experimental design", rows=3)
    significance_level = Number("Significance level", hint="0.05")
    blind_forecasts = Tick(
        "Blind forecasts: until testing starts, each sees the others’ only after giving one",
        help_text="The hypothesis’s own confidence is never hidden, so it is best left unstated.",
    )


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


class NewHypothesisForm(WithFiles, ClaimFields):
    route = "new_hypothesis"
    template_name = "forms/new_hypothesis.html"
    title = "New hypothesis"
    intro = "Only the statement is required. The rest can wait, but it is easiest before you look."
    submit_label = "Record"
    confidence = Confidence("How sure are you?")
    field_order = ["statement", "falsification_criteria", "channel", "confidence"]
    folded = {"Background": ("context", "description"), "Formal study": FORMAL}

    def prepare(self) -> None:
        self.suggest(channel=self.request.GET.get("channel"))

    def place_of_files(self, made: Any) -> tuple[Subject, Placement]:
        return made, Placement()

    submit = CaptureForm.submit


class ChangeForm(HypothesisForm):
    """Its fields are the hypothesis's own, and only those that were edited are sent."""

    only_edits = True

    def prepare(self) -> None:
        for name in self.fields:
            if hasattr(self.hypothesis, name):
                self.initial[name] = to_jsonable_python(getattr(self.hypothesis, name))

    def changes(self, **extra: Any) -> inputs.HypothesisChanges:
        reason = self.cleaned_data.get("reason")
        return self.build(inputs.HypothesisChanges, self.edited, reason=reason, **extra)

    def submit(self) -> Any:
        return hypotheses.update_hypothesis(self.actor, self.hypothesis.id, self.changes())


def amendment_reason() -> Line:
    return Line(
        "Reason",
        help_text="Once testing has begun, a change to the statement, criteria, study design or "
        "deadline is shown beside the original, with this reason.",
    )


_ENDS_APPROVED_PLAN = (
    "Its plan was approved before any evidence, which lets a clean result pass the gate. A change "
    "to the statement, criteria, study design or deadline ends that for good."
)
_ASK_AGAIN = (
    "Its plan is approved. After a change to the statement, criteria, study design or deadline, "
    "ask for approval again."
)


class EditForm(ChangeForm, WithFiles, ClaimFields):
    route = "edit"
    title = "Edit"
    disconfirmation_search = Prose("Where you searched for evidence against it")
    outcome = TextOrJson("Outcome")
    reason = amendment_reason()
    folded = {
        "Background": ("context", "description", "disconfirmation_search"),
        "Formal study": FORMAL,
    }

    def prepare(self) -> None:
        hypothesis = self.hypothesis
        if hypothesis.status in lifecycle.OPEN:
            self.intro = "For corrections. To test a different claim, choose More, then Revise."
            if opinions_of(hypothesis).early_plan_approvers:
                self.intro = _ENDS_APPROVED_PLAN if hypothesis.evidence_total else _ASK_AGAIN
            unused = {"outcome"} if hypothesis.outcome is None else set()
            if hypothesis.status != Status.TESTING:
                unused.add("reason")
            if why_not_blind(hypothesis) and not hypothesis.is_in_blind_round:
                unused.add("blind_forecasts")
        else:
            self.intro = "The record is closed. Only these can still change."
            editable = lifecycle.editable_when_closed(has_outcome=bool(hypothesis.outcome))
            unused = set(self.fields) - {*editable, "seen", "attachments"}
        # What was typed before the status changed still gets its answer from the action.
        for name in unused - set(self.data):
            del self.fields[name]
        super().prepare()

    def matters(self, label: str) -> bool:
        return "falsification_criteria" in self.edited

    def place_of_files(self, made: Any) -> tuple[Subject, Placement]:
        return made, Placement(in_plan=made.is_open, reason=self.cleaned_data.get("reason"))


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

    def check_something_changed(self) -> None:
        raise InvalidField("deadline", "That is the deadline already. Pick another date.")

    def clean_deadline(self) -> Any:
        if "deadline" in self.edited and self.cleaned_data["deadline"] < timezone.now():
            raise forms.ValidationError("That day has passed. Pick today or a later one.")
        return self.cleaned_data["deadline"]


class ConfidenceForm(HypothesisForm):
    route = "confidence"
    title = "Change confidence"
    confidence = Confidence("New confidence", required=True)
    reason = Line("Because")

    def prepare(self) -> None:
        if self.hypothesis.is_in_blind_round:
            self.intro = (
                "Everyone sees the confidence, even in this blind round. To keep your number "
                "hidden, give it under Forecasts."
            )

    def rests_on(self) -> dict[str, str]:
        return {**super().rests_on(), "Confidence": percent(self.hypothesis.confidence)}

    def submit(self) -> Any:
        hypothesis = self.hypothesis
        is_firm = hypothesis.confidence_stated and not hypothesis.leans_on_retracted
        if is_firm and self.cleaned_data["confidence"] == hypothesis.confidence:
            raise InvalidField(
                "confidence",
                f"It is {percent(hypothesis.confidence)} already. To say why it stays, comment.",
            )
        changes = self.build(inputs.HypothesisChanges)
        return hypotheses.update_hypothesis(self.actor, self.hypothesis.id, changes)


class ReviseForm(HypothesisForm):
    route = "revise"
    title = "Revise"
    intro = "This one is kept as it stands, with its evidence. The revision starts as a draft."
    submit_label = "Revise"
    statement = Text("New statement", required=True)
    rationale = Text("Why are you revising it?", required=True)
    falsification_criteria = criteria_field()
    confidence = Confidence()
    deadline = Day("Deadline")
    retest = Tick("The statement stays the same: I mean to test it afresh")
    drop_relationship_ids = forms.MultipleChoiceField(
        label="Links to leave behind",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The revision takes over the rest.",
    )
    field_order = ["statement", "retest"]
    folded = {"Formal study": FORMAL}

    def prepare(self) -> None:
        if self.hypothesis.is_in_blind_round:
            self.intro += " Revising ends the blind round, and shows its forecasts."
        self.fields.update({name: deepcopy(ClaimFields.base_fields[name]) for name in FORMAL})
        offered = ("statement", "falsification_criteria", *FORMAL)
        self.initial.update({name: getattr(self.hypothesis, name) for name in offered})
        around = neighbourhood(self.hypothesis)
        kinds = {
            "Rival": around.rivals,
            "Part": around.parts,
            "Part of": around.wholes,
            "Depends on": around.premises,
            "Needed by": around.dependents,
        }
        self.links = {
            str(link.id): f"{kind}: {link.other_end(self.hypothesis.id).statement[:200]}"
            for kind, links in kinds.items()
            for link in links
            if not link.superseded
        }
        self.offer("drop_relationship_ids", self.links.items())
        if not self.links:
            del self.fields["drop_relationship_ids"]

    def rests_on(self) -> dict[str, str]:
        return {
            **super().rests_on(),
            "Verdict": self.hypothesis.verdict or "",
            "Evidence": self.evidence_in_words(),
            "Links": "; ".join(sorted(self.links.values())),
        }

    def submit(self) -> Any:
        revision = self.build(inputs.Revision)
        written = revisions.revise_hypothesis(self.actor, self.hypothesis.id, revision)
        if "/lineage/" not in self.back():
            self.destination = written.value.page_path
        return written

"""Moving a hypothesis on: testing, concluding, archiving and voiding."""

from contextlib import suppress
from typing import Any

from django import forms

from tracker.actions import hypotheses, inputs
from tracker.actions.attachments import Placement
from tracker.forms.fields import Confidence, Day, Text, TextOrJson, Tick
from tracker.method import gate, lifecycle
from tracker.method.confidence import percent
from tracker.method.errors import NotFound
from tracker.method.lifecycle import Status
from tracker.method.review import Stage
from tracker.method.roles import Power
from tracker.method.wording import listed, quoted
from tracker.models import Hypothesis, Subject
from tracker.queries.forecasts import awaited_forecasters
from tracker.queries.gate import gate_facts, gate_of
from tracker.queries.relationships import neighbourhood
from tracker.queries.reviews import opinions_of
from tracker.web.forms.base import UNCHANGED, HypothesisForm
from tracker.web.forms.hypotheses import ChangeForm, criteria_field
from tracker.web.forms.with_files import WithFiles

_NULL_RIVAL = "Its null hypothesis"


class OneChangeForm(HypothesisForm):
    change: inputs.HypothesisChanges

    def submit(self) -> Any:
        written = hypotheses.update_hypothesis(self.actor, self.hypothesis.id, self.change)
        return UNCHANGED if self.is_already_so() else written

    def is_already_so(self) -> bool:
        wanted = self.change.model_dump(exclude_unset=True)
        return all(getattr(self.hypothesis, name) == value for name, value in wanted.items())


class ReadyForm(OneChangeForm):
    route = "ready"
    title = submit_label = "Mark as active"
    change = inputs.HypothesisChanges(status="active")


class ArchiveForm(OneChangeForm):
    route = "archive"
    title = submit_label = "Archive"
    confirmation = "Archived. Restoring brings it back exactly as it was."
    change = inputs.HypothesisChanges(is_archived=True)


class RestoreForm(OneChangeForm):
    route = "restore"
    title = submit_label = "Restore"
    confirmation = "Restored."
    change = inputs.HypothesisChanges(is_archived=False)


class CeilingForm(HypothesisForm):
    route = "ceiling"
    title = submit_label = "Apply the ceiling"

    def submit(self) -> Any:
        shown = self.request.GET.get("shown")
        written = hypotheses.apply_ceiling(self.actor, self.hypothesis.id, shown)
        self.confirmation = f"Confidence lowered to {percent(written.value.confidence)}."
        return written


class StartTestingForm(ChangeForm):
    route = "start"
    title = submit_label = "Start testing"
    intro = "This is the moment to commit. Later changes are shown as amendments."
    falsification_criteria = criteria_field()
    only_edits = False
    field_for = {"confidence": "sureness"}
    sureness = Confidence("How sure are you now?")
    deadline = Day("Deadline")

    def prepare(self) -> None:
        """Asks only for what is not on record yet."""
        hypothesis = self.hypothesis
        if awaited := awaited_forecasters(hypothesis):
            self.intro += f" It is then too late for an opening forecast from {listed(awaited)}."
        known = {
            "falsification_criteria": hypothesis.falsification_criteria,
            "sureness": hypothesis.confidence_stated,
            # Adding one would make an approval of the plan stale.
            "deadline": hypothesis.deadline or opinions_of(hypothesis).approvals(Stage.PLAN),
        }
        for name, value in known.items():
            if value and not self.data.get(name):
                del self.fields[name]
        super().prepare()

    def rests_on(self) -> dict[str, str]:
        hypothesis = self.hypothesis
        stated = percent(hypothesis.confidence) if hypothesis.confidence_stated else ""
        return {**super().rests_on(), "Confidence": stated}

    def matters(self, label: str) -> bool:
        return label != "Confidence" or bool(self.data.get("sureness"))

    def submit(self) -> Any:
        changes = self.changes()
        changes.confidence = self.cleaned_data.get("sureness")
        return hypotheses.start_testing(self.actor, self.hypothesis.id, changes)


class Acknowledgements(forms.MultipleChoiceField):
    def valid_value(self, value: Any) -> bool:
        # A caution may have gone away since it was ticked. The action checks what is left.
        return True


class ConcludeForm(ChangeForm, WithFiles):
    route = "conclude"
    only_edits = False
    field_for = {"confidence": "sureness"}
    cautions = Acknowledgements(
        label="Acknowledge each caution", required=False, widget=forms.CheckboxSelectMultiple
    )
    sureness = Confidence("Final confidence", help_text="Optional, and never scored.")
    outcome = TextOrJson("Outcome", hint="What was found, in a sentence or two")
    with_null_rival = Tick("Conclude its null hypothesis too", initial=True)

    def prepare(self) -> None:
        self.verdict = self.ids["verdict"]
        if self.verdict not in lifecycle.VERDICTS:
            raise NotFound("A verdict is supported, refuted or inconclusive.")
        self.title = self.submit_label = f"Conclude as {self.verdict}"
        self.confirmation = f"Concluded as {self.verdict}."
        meaning = {
            Status.SUPPORTED: "You are saying that the claim is true.",
            Status.REFUTED: "You are saying that the claim is false.",
            Status.INCONCLUSIVE: "You are saying that the evidence doesn’t settle it.",
        }[self.verdict]
        self.intro = f"{meaning} A conclusion is permanent."
        around = neighbourhood(self.hypothesis)
        self.cautions_now = cautions = gate_of(self.hypothesis, self.verdict, around).cautions
        if (final := self._typed_confidence()) is not None:
            cautions = gate_of(self.hypothesis, self.verdict, around, final).cautions
        self.offer("cautions", [(caution.code, caution.message) for caution in cautions])
        if not cautions:
            del self.fields["cautions"]
        null = around.null_rival
        self.null = null if null and null.is_open else None
        if self.null:
            self.fields["with_null_rival"].help_text = self._what_follows_for(self.null)
        else:
            del self.fields["with_null_rival"]
        super().prepare()

    def place_of_files(self, made: Any) -> tuple[Subject, Placement]:
        return made, Placement()

    def _what_follows_for(self, null: Hypothesis) -> str:
        [facts] = gate_facts([neighbourhood(null)]).values()
        follows = gate.verdict_on_null(
            self.verdict, gate.evaluate(facts).obstacles(Status.SUPPORTED)
        )
        cautions = " ".join(each.message for each in gate.evaluate(facts, follows).cautions)
        return (
            f"{quoted(null.statement)} is at {percent(null.confidence)}, with "
            f"{self.evidence_in_words(null)}. It becomes {follows}, at 100% minus this claim’s "
            f"confidence. {cautions}"
        )

    def _typed_confidence(self) -> float | None:
        with suppress(forms.ValidationError):
            return self.fields["sureness"].to_python(self.data.get("sureness"))
        return None

    def rests_on(self) -> dict[str, str]:
        hypothesis = self.hypothesis
        return {
            **super().rests_on(),
            "Criteria": hypothesis.falsification_criteria or "",
            "Confidence": percent(hypothesis.confidence),
            "Evidence": self.evidence_in_words(),
            "Cautions": " ".join(caution.message for caution in self.cautions_now),
            _NULL_RIVAL: self._what_follows_for(self.null) if self.null else "",
        }

    def matters(self, label: str) -> bool:
        is_asked_for = label != _NULL_RIVAL or "with_null_rival" in self.data
        return self.hypothesis.is_open and is_asked_for

    def submit(self) -> Any:
        lifecycle.check_open(self.hypothesis.status)
        typed = self.cleaned_data
        changes = self.changes(
            status=self.verdict, with_null_rival=bool(typed.get("with_null_rival"))
        )
        changes.confidence = typed["sureness"]
        if changes.with_null_rival:
            self.confirmation = f"Concluded as {self.verdict}, and its null hypothesis with it."
        return hypotheses.update_hypothesis(
            self.actor, self.hypothesis.id, changes, acknowledged=typed.get("cautions", ())
        )


class VoidForm(HypothesisForm):
    route = "void"
    needs = Power.ADMINISTER
    title = submit_label = "Void this verdict"
    intro = (
        "For a conclusion entered in error. It stays visible, struck through, and leaves every"
        " score. If you have only learned more since, revise the hypothesis instead."
    )
    is_destructive = True
    reason = Text("Reason", required=True)

    def submit(self) -> Any:
        return hypotheses.void_conclusion(self.actor, self.hypothesis.id, self.build(inputs.Reason))

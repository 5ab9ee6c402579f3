"""Moving a hypothesis on: testing, concluding, archiving and voiding."""

from typing import Any

from django import forms

from tracker.actions import hypotheses, inputs
from tracker.method import lifecycle
from tracker.method.errors import NotFound
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.queries.gate import gate_of
from tracker.web.forms.base import HypothesisForm
from tracker.web.forms.fields import Confidence, Day, Text
from tracker.web.forms.hypotheses import criteria_field


class OneChangeForm(HypothesisForm):
    change: inputs.HypothesisChanges

    def submit(self) -> Any:
        return hypotheses.update_hypothesis(self.actor, self.hypothesis.id, self.change)


class ReadyForm(OneChangeForm):
    route = "ready"
    title = submit_label = "Mark as ready to test"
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
    confirmation = "Confidence lowered to the ceiling."

    def submit(self) -> Any:
        return hypotheses.apply_ceiling(self.actor, self.hypothesis.id)


class StartTestingForm(HypothesisForm):
    route = "start"
    title = submit_label = "Start testing"
    intro = "This is the moment to commit. Later changes are shown as amendments."
    falsification_criteria = criteria_field()
    confidence = Confidence("How sure are you now?")
    deadline = Day("Deadline")

    def prepare(self) -> None:
        """Asks only for what is not on record yet."""
        hypothesis = self.hypothesis
        known = {
            "falsification_criteria": hypothesis.falsification_criteria,
            "confidence": hypothesis.confidence_stated,
            "deadline": hypothesis.deadline,
        }
        for name, value in known.items():
            if value:
                del self.fields[name]

    def submit(self) -> Any:
        given = [name for name, value in self.cleaned_data.items() if value is not None]
        changes = self.build(inputs.HypothesisChanges, given)
        return hypotheses.start_testing(self.actor, self.hypothesis.id, changes)


class Acknowledgements(forms.MultipleChoiceField):
    def valid_value(self, value: Any) -> bool:
        # A caution may have gone away since it was ticked. The action checks what is left.
        return True


class ConcludeForm(HypothesisForm):
    route = "conclude"
    cautions = Acknowledgements(
        label="Acknowledge each caution", required=False, widget=forms.CheckboxSelectMultiple
    )
    confidence = Confidence("Final confidence", help_text="Optional, and never scored.")
    outcome = Text("Outcome", hint="What was found, in a sentence or two")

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
        cautions = gate_of(self.hypothesis, self.verdict).cautions
        if cautions:
            self.fields["cautions"].choices = [(c.code, c.message) for c in cautions]  # type: ignore[attr-defined]
        else:
            del self.fields["cautions"]

    def submit(self) -> Any:
        lifecycle.check_open(self.hypothesis.status)
        given = [name for name, value in self.cleaned_data.items() if value is not None]
        return hypotheses.update_hypothesis(
            self.actor,
            self.hypothesis.id,
            self.build(inputs.HypothesisChanges, given, status=self.verdict),
            acknowledged=self.cleaned_data.get("cautions", ()),
        )


class VoidForm(HypothesisForm):
    route = "void"
    needs = Power.ADMINISTER
    title = submit_label = "Void this conclusion"
    intro = (
        "For a conclusion entered in error. It stays visible, struck through, and leaves every"
        " score."
    )
    is_destructive = True
    reason = Text("Reason", required=True)

    def submit(self) -> Any:
        return hypotheses.void_conclusion(self.actor, self.hypothesis.id, self.build(inputs.Reason))

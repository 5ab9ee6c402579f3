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
from tracker.web.forms.fields import Confidence, Day, Text, TextOrJson
from tracker.web.forms.hypotheses import ChangeForm, criteria_field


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


class StartTestingForm(ChangeForm):
    route = "start"
    title = submit_label = "Start testing"
    intro = "This is the moment to commit. Later changes are shown as amendments."
    falsification_criteria = criteria_field()
    sureness = Confidence("How sure are you now?")
    deadline = Day("Deadline")

    def prepare(self) -> None:
        """Asks only for what is not on record yet."""
        hypothesis = self.hypothesis
        known = {
            "falsification_criteria": hypothesis.falsification_criteria,
            "sureness": hypothesis.confidence_stated,
            "deadline": hypothesis.deadline,
        }
        for name, value in known.items():
            if value and not self.data.get(name):
                del self.fields[name]
        self.rests_on = ("confidence",) if "sureness" in self.fields else ()
        super().prepare()

    def apply(self, changes: inputs.HypothesisChanges, seen: dict[str, Any]) -> Any:
        changes.confidence = self.cleaned_data.get("sureness")
        return hypotheses.start_testing(self.actor, self.hypothesis.id, changes, seen=seen)


class Acknowledgements(forms.MultipleChoiceField):
    def valid_value(self, value: Any) -> bool:
        # A caution may have gone away since it was ticked. The action checks what is left.
        return True


class ConcludeForm(ChangeForm):
    route = "conclude"
    rests_on = ("statement", "falsification_criteria")
    cautions = Acknowledgements(
        label="Acknowledge each caution", required=False, widget=forms.CheckboxSelectMultiple
    )
    sureness = Confidence("Final confidence", help_text="Optional, and never scored.")
    outcome = TextOrJson("Outcome", hint="What was found, in a sentence or two")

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
            self.offer("cautions", [(caution.code, caution.message) for caution in cautions])
        else:
            del self.fields["cautions"]
        super().prepare()

    def apply(self, changes: inputs.HypothesisChanges, seen: dict[str, Any]) -> Any:
        lifecycle.check_open(self.hypothesis.status)
        changes.status, changes.confidence = self.verdict, self.cleaned_data["sureness"]
        acknowledged = self.cleaned_data.get("cautions", ())
        return hypotheses.update_hypothesis(
            self.actor, self.hypothesis.id, changes, seen=seen, acknowledged=acknowledged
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

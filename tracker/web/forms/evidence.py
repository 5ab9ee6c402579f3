"""Adding and retracting evidence."""

from typing import Any

from django import forms
from pydantic import ValidationError

from tracker.actions import evidence, inputs
from tracker.actions.attachments import Placement
from tracker.forms.fields import (
    Choice,
    Confidence,
    Count,
    Line,
    Number,
    Prose,
    PValue,
    Quantity,
    Text,
    Tick,
)
from tracker.method.confidence import DEFAULT_STRENGTH, EvidenceType, percent
from tracker.method.errors import InvalidField, plain_message
from tracker.method.measurements import Measurement
from tracker.models import Subject
from tracker.queries.lookup import find
from tracker.web.forms.base import HypothesisForm
from tracker.web.forms.with_files import WithFiles

MEASURED = ("metric", "estimate", "low", "high", "unit", "p_value", "n")
STRENGTHS = [(0.2, "Weak"), (DEFAULT_STRENGTH, "Moderate"), (0.8, "Strong")]


class EvidenceForm(HypothesisForm, WithFiles):
    route = "evidence"
    template_name = "forms/evidence.html"
    is_embedded = True
    title = submit_label = "Add evidence"
    content = Prose("What did you find?", required=True, hint="An observation, a log line, a link")
    evidence_type = Choice(
        "It is",
        [(kind.value, kind.capitalize()) for kind in EvidenceType],
        template_name="forms/evidence_type_field.html",
    )
    source = Line("Source", hint="Dashboard, trace, paper")
    strength = forms.ChoiceField(choices=STRENGTHS, initial=DEFAULT_STRENGTH, required=False)
    confidence = Confidence("New confidence", explains=False, hint="Automatic")
    tests_criteria = Tick("This came from a deliberate test of the criteria")
    likelihood_ratio = Number(
        "Likelihood ratio",
        help_text="How many times likelier this finding is if the claim is true.",
    )
    observed_at = forms.DateTimeField(
        label="Observed at", required=False, widget=forms.TextInput({"type": "datetime-local"})
    )
    keep_confidence = Tick("Leave confidence as it is")
    metric = Line("Metric", hint="Conversion, B minus A")
    estimate = Quantity("Estimate")
    low = Quantity("Interval from")
    high = Quantity("Interval to")
    unit = Line("Unit", hint="pp, ms, %")
    p_value = PValue("p-value", hint="0.03, <0.001")
    n = Count("Sample size")
    folded = {
        "Measured result": MEASURED,
        "More": ("likelihood_ratio", "observed_at", "keep_confidence"),
    }

    def prepare(self) -> None:
        if self.is_own_page:
            asked = self.request.GET
            self.suggest(evidence_type=asked.get("type"), tests_criteria="test" in asked)

    def rests_on(self) -> dict[str, str]:
        return {
            **super().rests_on(),
            "Criteria": self.hypothesis.falsification_criteria or "",
            "Confidence": percent(self.hypothesis.confidence),
        }

    def matters(self, label: str) -> bool:
        answer = {"Criteria": "tests_criteria", "Confidence": "confidence"}.get(label, "content")
        return self.hypothesis.is_open and bool(self[answer].data)

    def clean(self) -> Any:
        ways = [
            name
            for name in ("confidence", "likelihood_ratio", "keep_confidence")
            if self.cleaned_data.get(name) is not None and self.cleaned_data[name] is not False
        ]
        if len(ways) > 1:
            both = " and ".join(f"“{self[name].label}”" for name in ways)
            self.add_error(ways[-1], f"{both} each set the confidence. Use only one.")
        return super().clean()

    def spoken_name(self) -> str:
        """Several of these can be open at once, and a screen reader lists forms by name."""
        asked = self.request.GET if self.is_own_page else {}
        return (
            "Add a test" if "test" in asked else "Add a finding" if "type" in asked else self.title
        )

    def measurement(self) -> Measurement | None:
        given = [name for name in MEASURED if self.cleaned_data[name] is not None]
        if given and "metric" not in given:
            raise InvalidField("metric", "Say what was measured.")
        is_bound = any(sign in self.data.get("p_value", "") for sign in "<≤")
        try:
            return self.build(Measurement, given, p_is_bound=is_bound) if given else None
        except ValidationError as error:
            [problem, *_] = error.errors()
            where = str(next(iter(problem["loc"]), "estimate"))
            raise InvalidField(where, f"{plain_message(problem)}.") from None

    def place_of_files(self, made: Any) -> tuple[Subject, Placement]:
        return self.hypothesis, Placement(evidence_id=made.id)

    def new_evidence(self, **extra: Any) -> inputs.NewEvidence:
        typed = self.cleaned_data
        chosen = typed["confidence"] is not None or typed["likelihood_ratio"] is not None
        return self.build(
            inputs.NewEvidence,
            strength=typed["strength"] or None,
            auto_update=not (chosen or typed["keep_confidence"]),
            **extra,
        )

    def submit(self) -> Any:
        new = self.new_evidence(measurement=self.measurement())
        return evidence.add_evidence(self.actor, self.hypothesis.id, new)


class RetractForm(HypothesisForm):
    route = "retract"
    title = "Retract this evidence"
    intro = (
        "For evidence that turned out to be wrong. It stays visible and stops counting. "
        "Confidence changes only if you give a new one."
    )
    submit_label = "Retract"
    is_destructive = True
    reason = Text("Reason", required=True)
    confidence = Confidence("New confidence")

    def prepare(self) -> None:
        self.evidence = find(self.hypothesis.evidence.all(), self.ids["evidence_id"], "evidence")
        if not self.hypothesis.is_open:
            self.intro = "It stays visible, and the conclusion is flagged as having leaned on it."
            del self.fields["confidence"]

    def rests_on(self) -> dict[str, str]:
        return {"Confidence": percent(self.hypothesis.confidence)}

    def matters(self, label: str) -> bool:
        return bool(self.data.get("confidence"))

    def submit(self) -> Any:
        retraction = self.build(inputs.Retraction)
        return evidence.retract_evidence(
            self.actor, self.hypothesis.id, self.evidence.id, retraction
        )

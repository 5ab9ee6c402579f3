"""Giving a forecast, and asking for others'."""

from typing import Any

from django import forms

from tracker.actions import forecasts
from tracker.forms.fields import Confidence, Text, Tick
from tracker.method.confidence import percent
from tracker.method.errors import Conflict
from tracker.method.fields import is_same_text
from tracker.method.forecasts import why_not_blind
from tracker.method.roles import Power
from tracker.method.wording import quoted
from tracker.queries.participants import MOST_OFFERED, reachable
from tracker.web.forms.base import HypothesisForm


class ForecastForm(HypothesisForm):
    """A row of buttons posts here too, with the statement that stood above it as `wording`."""

    route = "forecast"
    needs = Power.COMMENT
    title = "Your forecast"
    submit_label = "Give forecast"
    confidence = Confidence("How likely is it?", required=True)
    rationale = Text("Why?")

    def prepare(self) -> None:
        if "wording" in self.data:
            # With nothing to fill in, a refusal is shown as it is for any lone button.
            for field in self.fields.values():
                field.widget = forms.HiddenInput()

    def submit(self) -> Any:
        statement = self.hypothesis.statement
        if not is_same_text(self.data.get("wording", statement), statement):
            raise Conflict(f"No forecast was saved: the statement now reads {quoted(statement)}.")
        probability = self.cleaned_data["confidence"]
        new = self.build(forecasts.NewForecast, probability=probability)
        self.confirmation = f"Your forecast is {percent(probability)} for {quoted(statement)}."
        return forecasts.give_forecast(self.actor, self.hypothesis.id, new)


class RequestForecastsForm(HypothesisForm):
    route = "request_forecasts"
    title = "Ask for forecasts"
    submit_label = "Ask"
    forecasters = forms.MultipleChoiceField(
        label="Whom?",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Pick at least one."},
    )
    note = Text("What should they know?")
    blind = Tick(
        "Blind: each sees the others’ only after answering",
        initial=True,
        help_text="The hypothesis’s own confidence is never hidden, so it is best left unstated.",
    )

    def prepare(self) -> None:
        hypothesis = self.hypothesis
        others = reachable(self.actor.workspace).exclude(name=self.actor.name)[:MOST_OFFERED]
        self.offer("forecasters", [(each.name, each.name) for each in others])
        is_settled = hypothesis.blind_forecasts or why_not_blind(hypothesis)
        if is_settled and "blind" not in self.data:
            del self.fields["blind"]

    def submit(self) -> Any:
        new = self.build(forecasts.ForecastRequest)
        return forecasts.request_forecasts(self.actor, self.hypothesis.id, new)

"""Giving a forecast, and asking for others'."""

from typing import Any

from django import forms

from tracker.actions import forecasts
from tracker.forms.fields import Confidence, Text, Tick
from tracker.method.confidence import percent
from tracker.method.forecasts import why_not_blind
from tracker.method.roles import Power
from tracker.queries.participants import MOST_OFFERED, reachable
from tracker.web.forms.base import HypothesisForm


class ForecastForm(HypothesisForm):
    """A row of buttons posts here too."""

    route = "forecast"
    needs = Power.COMMENT
    title = "Your forecast"
    submit_label = "Give forecast"
    confidence = Confidence("How likely is it?", required=True)
    rationale = Text("Why?")

    def submit(self) -> Any:
        probability = self.cleaned_data["confidence"]
        new = self.build(forecasts.NewForecast, probability=probability)
        self.confirmation = f"Your forecast is {percent(probability)}."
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

"""Events on forecasts. None holds a number, so no reader of the log can spoil a blind round."""

from uuid import UUID

from tracker.method.events.hypotheses import MaybeImported
from tracker.method.events.reviews import WithNote
from tracker.method.wording import listed


class ForecastGiven(MaybeImported):
    event_type, icon, wording = "forecast_given", "calibration", "gave a forecast"

    forecast_id: UUID

    def named_forecast(self) -> UUID | None:
        return self.forecast_id


class ForecastRequested(WithNote):
    event_type, icon = "forecast_requested", "calibration"

    forecasters: list[str]

    def describe(self) -> str:
        return f"asked {listed(self.forecasters)} for a forecast"

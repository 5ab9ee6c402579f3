"""Events on the alert that opened an investigation."""

from tracker.method.events.base import WithContent


class AboutAlert(WithContent):
    """Its content says what is firing."""

    sender: str


class AlertFired(AboutAlert):
    event_type, icon, wording = "alert_fired", "warning", "reported an alert"

    again: bool = False

    def describe(self) -> str:
        return "reported that the alert fired again" if self.again else self.wording


class AlertRepeated(AboutAlert):
    event_type, icon, wording = "alert_repeated", "warning", "repeated the alert"


class AlertResolved(AboutAlert):
    event_type, icon, wording = "alert_resolved", "passed", "reported the alert as resolved"

"""What alerts may do in a workspace."""

from typing import Any

from tracker.actions import alerts, workspaces
from tracker.forms.fields import Choice, Count, Line, Tick
from tracker.method.alerts import OnAlert
from tracker.web.forms.settings import AdminForm


class AlertSettingsForm(AdminForm):
    route = "change_alert_settings"
    page = "alerts"
    title = "When an alert fires"
    is_embedded = True
    only_edits = True
    confirmation = "Settings saved."
    on_alert = Choice(
        "Besides opening an investigation, start",
        [
            (OnAlert.NOTHING.value, "Nothing"),
            (OnAlert.SURVEY.value, "A survey"),
            (OnAlert.MODEL.value, "The model’s run"),
        ],
        help_text="Only for a key that may run probes. A model’s run begins with a survey.",
    )
    alert_starts_per_hour = Count(
        "Start at most this many an hour",
        required=True,
        help_text="Further investigations open, and wait for a person.",
    )
    alerts_per_hour = Count(
        "Open at most this many investigations an hour",
        required=True,
        help_text="In a storm, the sender is told to try again later.",
    )

    def prepare(self) -> None:
        self.edit_workspace("on_alert", "alert_starts_per_hour", "alerts_per_hour")

    def submit(self) -> Any:
        changes = self.build(workspaces.WorkspaceChanges, self.edited)
        return workspaces.update_workspace(self.actor, changes)


class PagerDutyForm(AdminForm):
    route = "connect_pagerduty"
    page = "alerts"
    title = "Connect PagerDuty"
    intro = "This makes a key named PagerDuty, which you own. Revoke it to disconnect."
    submit_label = "Connect"
    confirmation = "PagerDuty is connected."
    takes_secret_in = ("secret",)
    secret = Line(
        "Signing secret",
        required=True,
        help_text="PagerDuty shows it once, when you add the webhook. It is never shown here.",
    )
    can_probe = Tick("Its incidents may start surveys and runs")

    def submit(self) -> None:
        alerts.connect_pagerduty(self.actor, self.build(alerts.NewPagerDutyConnection))

"""What an admin does with webhooks."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.urls import reverse

from tracker.actions import webhooks as actions
from tracker.forms.fields import Channel, Choice, Line
from tracker.method.webhooks import TOPICS, USUAL_TOPICS, WebhookKind
from tracker.queries.lookup import find
from tracker.queries.webhooks import get_webhook
from tracker.web.forms.settings import AdminForm
from tracker.web.pages import webhooks as pages


class WebhookFields(AdminForm):
    page = "webhooks"
    label = Line("Label", hint="#incidents", help_text="Since only the host will be shown.")
    events = forms.MultipleChoiceField(
        label="Send a message when",
        choices=[(str(name), words) for name, words in TOPICS.items()],
        initial=USUAL_TOPICS,
        widget=forms.CheckboxSelectMultiple({"class": "two-columns"}),
        error_messages={"required": "Tick at least one."},
    )
    channel = Channel("Only in this channel", help_text="One of this workspace’s, not of Slack’s.")

    def warn_of_unused_channel(self) -> None:
        channel, workspace = self.cleaned_data["channel"], self.actor.workspace
        holders = (workspace.hypothesis_set, workspace.investigation_set)
        if channel and not any(each.filter(channel=channel).exists() for each in holders):
            messages.warning(self.request, f"Nothing is in #{channel} yet. Check its spelling.")


class NewWebhookForm(WebhookFields):
    route = "new_webhook"
    title = "New webhook"
    submit_label = "Add webhook"
    field_order = ["kind", "url"]
    takes_secret_in = ("url",)
    kind = Choice(
        "Send",
        [(WebhookKind.SLACK.value, "A Slack message"), (WebhookKind.JSON.value, "Signed JSON")],
        initial=WebhookKind.SLACK.value,
    )
    url = Line("Address", required=True, hint="https://hooks.slack.com/services/…")

    def prepare(self) -> None:
        hosts = ", ".join(settings.WEBHOOK_HOSTS) or "none"
        self.fields["url"].help_text = f"It is never shown again. Allowed hosts: {hosts}."

    def submit(self) -> Any:
        webhook, secret = actions.add_webhook(self.actor, self.build(actions.NewWebhook))
        self.warn_of_unused_channel()
        if secret:
            return pages.webhook_list(self.request, secret)
        self.confirmation = "Webhook added. Send it a test."
        self.destination = reverse("webhook", args=[self.actor.workspace.slug, webhook.id])
        return webhook


class OneWebhookForm(AdminForm):
    def prepare(self) -> None:
        self.webhook = get_webhook(self.actor.workspace, self.ids["id"])

    def home(self) -> str:
        return reverse("webhook", args=[self.actor.workspace.slug, self.webhook.id])


class EditWebhookForm(OneWebhookForm, WebhookFields):
    route = "edit_webhook"
    title = "Edit the webhook"
    only_edits = True
    confirmation = "Webhook saved."

    def prepare(self) -> None:
        super().prepare()
        webhook = self.webhook
        topics = {**TOPICS, **{name: name for name in webhook.events if name not in TOPICS}}
        self.offer("events", [(str(name), words) for name, words in topics.items()])
        self.initial.update(label=webhook.label, events=webhook.events, channel=webhook.channel)

    def submit(self) -> Any:
        changes = self.build(actions.WebhookChanges, self.edited)
        self.warn_of_unused_channel()
        return actions.update_webhook(self.actor, self.webhook.id, changes)


class SwitchWebhookForm(OneWebhookForm):
    route = "switch_webhook"

    def prepare(self) -> None:
        super().prepare()
        self.turns_on = self.ids["state"] == "on"
        self.title = self.submit_label = f"Turn the webhook {'on' if self.turns_on else 'off'}"

    def submit(self) -> Any:
        changes = actions.WebhookChanges(enabled=self.turns_on)
        return actions.update_webhook(self.actor, self.webhook.id, changes)


class RemoveWebhookForm(OneWebhookForm):
    route = "remove_webhook"
    title = "Remove the webhook"
    intro = "Its address, its log and whatever is waiting go with it."
    submit_label = "Remove webhook"
    confirmation = "Webhook removed."
    is_destructive = True

    def submit(self) -> None:
        actions.remove_webhook(self.actor, self.webhook.id)
        self.destination = reverse("webhooks", args=[self.actor.workspace.slug])


class SendTestForm(OneWebhookForm):
    route = "test_webhook"
    title = submit_label = "Send a test"

    def submit(self) -> Any:
        return actions.send_test(self.actor, self.webhook.id)


class RetryForm(OneWebhookForm):
    route = "retry_delivery"
    title = submit_label = "Send it again"

    def prepare(self) -> None:
        super().prepare()
        find(self.webhook.deliveries.all(), self.ids["delivery_id"], "delivery")

    def submit(self) -> Any:
        return actions.retry_delivery(self.actor, self.webhook.id, self.ids["delivery_id"])

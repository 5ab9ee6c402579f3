"""Clearing rows of the heartbeat."""

from typing import Any, get_args

from django.urls import reverse

from tracker.actions import heartbeat
from tracker.method.errors import NotFound
from tracker.method.roles import Power
from tracker.web.forms.base import ActionForm, HypothesisForm
from tracker.web.pages.heartbeat import HeartbeatQuery
from tracker.web.requests import read_query


class ReadInboxForm(HypothesisForm):
    route = "read_inbox"
    title = submit_label = "Acknowledge"

    def submit(self) -> Any:
        up_to = min(self.ids["up_to"], 2**63 - 1)
        return heartbeat.acknowledge_hypothesis(self.actor, self.hypothesis.id, up_to)


class LetStandForm(HypothesisForm):
    route = "let_stand"
    title = submit_label = "Acknowledge"

    def prepare(self) -> None:
        if self.ids["step"] not in get_args(heartbeat.AcknowledgeableStep):
            raise NotFound("That step of the heartbeat can’t be acknowledged.")

    def submit(self) -> Any:
        return heartbeat.acknowledge_flag(self.actor, self.hypothesis.id, self.ids["step"])


class FinishHeartbeatForm(ActionForm):
    route = "finish_heartbeat"
    needs = Power.COMMENT
    title = submit_label = "Finish heartbeat"
    confirmation = "Heartbeat recorded."

    def home(self) -> str:
        return reverse("heartbeat", args=[self.actor.workspace.slug])

    def submit(self) -> Any:
        channel = read_query(self.request, HeartbeatQuery).channel
        return heartbeat.finish_heartbeat(self.actor, channel)

"""Clearing the inbox, and choosing which channels fill it."""

from typing import Any

from django import forms
from django.urls import reverse
from pydantic import BaseModel

from tracker.actions import following, heartbeat, inputs
from tracker.method import fields
from tracker.method.roles import Power
from tracker.web.forms.base import ActionForm
from tracker.web.forms.subjects import is_chosen
from tracker.web.requests import read_query


class Cleared(BaseModel):
    ids: inputs.Ids


class Chosen(BaseModel):
    channel: fields.ChannelName


class InboxForm(ActionForm):
    needs = Power.COMMENT

    def home(self) -> str:
        return reverse("inbox", args=[self.actor.workspace.slug])


class ClearForm(InboxForm):
    route = "clear"
    title = submit_label = "Clear"
    ids_shown = forms.CharField(widget=forms.HiddenInput, required=False)

    def submit(self) -> Any:
        cleared = Cleared.model_validate({"ids": self.cleaned_data["ids_shown"].split()})
        return heartbeat.clear_notifications(self.actor, cleared.ids)


class ClearNewsForm(InboxForm):
    route = "clear_news"
    title = submit_label = "Clear all news"

    def submit(self) -> Any:
        return heartbeat.clear_news(self.actor, min(self.ids["up_to"], 2**63 - 1))


class FollowChannelForm(InboxForm):
    route = "follow_channel"

    def prepare(self) -> None:
        self.following = is_chosen(self.ids["choice"])
        self.title = self.submit_label = "Follow" if self.following else "Unfollow"

    def submit(self) -> Any:
        channel = read_query(self.request, Chosen).channel
        return following.follow_channel(self.actor, channel, self.following)

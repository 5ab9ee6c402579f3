"""Insights and channel goals."""

from typing import Any

from django.urls import reverse

from tracker.actions import inputs, insights
from tracker.forms.fields import Channel, Choice, Confidence, Text
from tracker.method.errors import Conflict, InvalidField
from tracker.models import InsightType
from tracker.queries.heartbeat import HeartbeatScope
from tracker.queries.heartbeat.suggestions import suggested_insights
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.insights import get_insight
from tracker.queries.lookup import find
from tracker.web.forms.base import ActionForm

KINDS = [(kind.value, kind.capitalize()) for kind in InsightType]


def _prior_field() -> Confidence:
    return Confidence(
        "Prior", help_text="For a prior: where new hypotheses like this should start."
    )


class NotesForm(ActionForm):
    def home(self) -> str:
        return reverse("insights", args=[self.actor.workspace.slug])


def _check_kind_takes(prior: float | None, kind: str) -> None:
    if prior is not None and kind != InsightType.PRIOR:
        raise InvalidField("prior", "Only a prior has a number. Choose that kind, or clear this.")


class NewInsightForm(NotesForm):
    route = "new_insight"
    title = "Record an insight"
    submit_label = "Record insight"
    confirmation = "Insight recorded."
    content = Text("What did you learn?", required=True)
    insight_type = Choice(
        "Kind",
        KINDS,
        required=False,
        help_text="Left open, it is a prior if you give a number, and otherwise a pattern.",
    )
    channel = Channel(required=True)
    prior = _prior_field()

    def prepare(self) -> None:
        asked = self.request.GET
        about = asked.get("about")
        self.about = [get_hypothesis(self.actor.workspace, about)] if about else []
        inherited = self.about[0].channel if self.about else None
        self.suggest(channel=asked.get("channel") or inherited or "general")

    def submit(self) -> Any:
        prior = self.cleaned_data["prior"]
        usual = InsightType.PATTERN if prior is None else InsightType.PRIOR
        kind = self.cleaned_data["insight_type"] or usual
        _check_kind_takes(prior, kind)
        new = self.build(
            inputs.NewInsight,
            insight_type=kind,
            metadata=None if prior is None else {"prior": prior},
            hypothesis_ids=[hypothesis.id for hypothesis in self.about],
        )
        return insights.create_insight(self.actor, new)


class EditInsightForm(NotesForm):
    route = "edit_insight"
    title = "Edit insight"
    only_edits = True
    content = Text("Insight", required=True, rows=3)
    insight_type = Choice("Kind", KINDS)
    channel = Channel(required=True)
    prior = _prior_field()

    def prepare(self) -> None:
        self.insight = get_insight(self.actor.workspace, self.ids["id"])
        names = ("content", "insight_type", "channel", "prior")
        self.initial.update({name: getattr(self.insight, name) for name in names})

    def submit(self) -> Any:
        prior = self.cleaned_data["prior"]
        if {"prior", "insight_type"}.intersection(self.edited):
            _check_kind_takes(prior, self.cleaned_data["insight_type"])
        changes = self.build(
            inputs.InsightChanges, self.edited, expected_version=self.insight.version
        )
        if "prior" in self.edited:
            others = {k: v for k, v in (self.insight.metadata or {}).items() if k != "prior"}
            changes.metadata = (others if prior is None else {**others, "prior": prior}) or None
        return insights.update_insight(self.actor, self.insight.id, changes)


class DeleteInsightForm(NotesForm):
    route = "delete_insight"
    title = submit_label = "Delete this insight"
    intro = "Its text stays in the event log."
    is_destructive = True

    def prepare(self) -> None:
        self.insight = get_insight(self.actor.workspace, self.ids["id"])

    def rests_on(self) -> dict[str, str]:
        return {"Insight": self.insight.content}

    def submit(self) -> None:
        insights.delete_insight(self.actor, self.insight.id)


class NewGoalForm(NotesForm):
    route = "new_goal"
    title = "Give a channel a goal"
    name = Channel(required=True)
    goal = Text("What is this channel trying to find out?", required=True)

    def prepare(self) -> None:
        self.suggest(name=self.request.GET.get("channel"))

    def submit(self) -> Any:
        return insights.create_channel(self.actor, self.build(inputs.NewChannel))


class EditGoalForm(NotesForm):
    route = "edit_goal"
    title = "Edit goal"
    only_edits = True
    goal = Text("Goal", help_text="Leave it empty to remove the goal. The channel stays.")

    def prepare(self) -> None:
        self.channel = find(self.actor.workspace.channel_set.all(), self.ids["id"], "channel")
        self.initial["goal"] = self.channel.goal

    def submit(self) -> Any:
        if not self.cleaned_data["goal"]:
            return insights.delete_channel(self.actor, self.channel.name)
        changes = self.build(inputs.ChannelChanges, expected_version=self.channel.version)
        return insights.update_channel(self.actor, self.channel.name, changes)


class SaveSuggestionForm(NotesForm):
    route = "save_suggestion"
    title = submit_label = "Save as an insight"
    confirmation = "Insight recorded."

    def submit(self) -> Any:
        for note in suggested_insights(HeartbeatScope(self.actor.workspace)):
            if (note.metadata or {}).get("suggested") == self.request.GET.get("which"):
                new = inputs.NewInsight.model_validate({**vars(note), "insight_type": note.kind})
                return insights.create_insight(self.actor, new)
        raise Conflict("That suggestion was already saved, or no longer holds.")

"""Insights and channel goals."""

from typing import Any

from django import forms
from django.urls import reverse

from tracker.actions import inputs, insights
from tracker.method.errors import Conflict
from tracker.models import InsightType
from tracker.queries.heartbeat import Review
from tracker.queries.heartbeat.suggestions import suggested_insights
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.insights import get_insight
from tracker.queries.lookup import find
from tracker.web.forms.base import ActionForm
from tracker.web.forms.fields import Choice, Confidence, Line, Text


def _prior_field() -> Confidence:
    return Confidence(
        "Prior", help_text="For a prior: where new hypotheses like this should start."
    )


class NotesForm(ActionForm):
    def home(self) -> str:
        return reverse("insights", args=[self.actor.workspace.slug])


class VersionedForm(NotesForm):
    expected_version = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def refuse_as_stale(self, version: int, text: str) -> Conflict:
        self.resend_with(expected_version=version)
        return Conflict(
            f"Someone changed this while you were editing. It now reads “{text}”. "
            "Your text is kept: save again to replace theirs."
        )


class NewInsightForm(NotesForm):
    route = "new_insight"
    title = "Record an insight"
    submit_label = "Record insight"
    confirmation = "Insight recorded."
    content = Text("What did you learn?", required=True)
    insight_type = Choice(
        "Kind", [(kind.value, kind.capitalize()) for kind in InsightType], initial="pattern"
    )
    channel = Line("Channel", required=True)
    prior = _prior_field()

    def prepare(self) -> None:
        asked = self.request.GET
        about = asked.get("about")
        self.about = [get_hypothesis(self.actor.workspace, about)] if about else []
        inherited = self.about[0].channel if self.about else None
        self.initial["channel"] = asked.get("channel") or inherited or "general"

    def submit(self) -> Any:
        prior = self.cleaned_data["prior"]
        new = self.build(
            inputs.NewInsight,
            metadata=None if prior is None else {"prior": prior},
            hypothesis_ids=[hypothesis.id for hypothesis in self.about],
        )
        return insights.create_insight(self.actor, new)


class EditInsightForm(VersionedForm):
    route = "edit_insight"
    title = "Edit insight"
    content = Text("Insight", required=True, rows=3)
    prior = _prior_field()

    def prepare(self) -> None:
        insight = self.insight = get_insight(self.actor.workspace, self.ids["id"])
        self.initial.update(
            content=insight.content, prior=insight.prior, expected_version=insight.version
        )
        if insight.insight_type != InsightType.PRIOR:
            del self.fields["prior"]

    def submit(self) -> Any:
        metadata = dict(self.insight.metadata or {})
        if "prior" in self.changed_data:
            metadata.pop("prior", None)
            if (prior := self.cleaned_data["prior"]) is not None:
                metadata["prior"] = prior
        changes = self.build(inputs.InsightChanges, metadata=metadata or None)
        try:
            return insights.update_insight(self.actor, self.insight.id, changes)
        except Conflict:
            raise self.refuse_as_stale(self.insight.version, self.insight.content) from None


class DeleteInsightForm(NotesForm):
    route = "delete_insight"
    title = submit_label = "Delete this insight"
    intro = "Its text stays in the event log."
    is_destructive = True

    def prepare(self) -> None:
        self.insight = get_insight(self.actor.workspace, self.ids["id"])

    def submit(self) -> None:
        insights.delete_insight(self.actor, self.insight.id)


class NewGoalForm(NotesForm):
    route = "new_goal"
    title = "Give a channel a goal"
    name = Line("Channel", required=True)
    goal = Text("What is this channel trying to find out?", required=True)

    def prepare(self) -> None:
        self.initial["name"] = self.request.GET.get("channel")

    def submit(self) -> Any:
        return insights.create_channel(self.actor, self.build(inputs.NewChannel))


class EditGoalForm(VersionedForm):
    route = "edit_goal"
    title = "Edit goal"
    goal = Text("Goal", help_text="Leave it empty to remove the goal. The channel stays.")

    def prepare(self) -> None:
        self.channel = find(self.actor.workspace.channel_set.all(), self.ids["id"], "channel")
        self.initial.update(goal=self.channel.goal, expected_version=self.channel.version)

    def submit(self) -> Any:
        if not self.cleaned_data["goal"]:
            return insights.delete_channel(self.actor, self.channel.name)
        try:
            changes = self.build(inputs.ChannelChanges)
            return insights.update_channel(self.actor, self.channel.name, changes)
        except Conflict:
            raise self.refuse_as_stale(self.channel.version, self.channel.goal) from None


class SaveSuggestionForm(NotesForm):
    route = "save_suggestion"
    title = submit_label = "Save as an insight"
    confirmation = "Insight recorded."

    def submit(self) -> Any:
        for note in suggested_insights(Review(self.actor.workspace)):
            if (note.metadata or {}).get("suggested") == self.request.GET.get("which"):
                new = inputs.NewInsight.model_validate({**vars(note), "insight_type": note.kind})
                return insights.create_insight(self.actor, new)
        raise Conflict("That suggestion was already saved, or no longer holds.")

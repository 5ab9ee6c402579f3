"""Hypotheses, evidence, relationships, insights and the event log."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from tracker.actions import evidence, hypotheses, inputs, insights, relationships
from tracker.admin.base import ReadOnlyInline, RecordAdmin, RowForm, actor_in, build, site
from tracker.forms.fields import Channel, Tags
from tracker.method.confidence import percent
from tracker.method.events import EventType
from tracker.method.lifecycle import NEXT_STEPS, Status
from tracker.method.review import Concluder
from tracker.models import Event, Evidence, Hypothesis, Insight, Relationship
from tracker.models.base import choices
from tracker.queries.gate import gate_of

AUTHORSHIP = ("workspace", "created_by", "created_at")


class HypothesisForm(RowForm):
    channel = Channel()
    tags = Tags("Tags", help_text="Separated by commas.")
    deadline = forms.DateTimeField(required=False)
    move_to = forms.ChoiceField(required=False, help_text="The gate binds here as on the pages.")
    cautions = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="To conclude, acknowledge each caution that applies.",
    )
    reason = forms.CharField(required=False, help_text="Needed for an amendment during testing.")

    class Meta:
        model = Hypothesis
        fields = ("statement", "confidence", *inputs.HypothesisFields.model_fields)

    def prepare(self) -> None:
        hypothesis = self.instance
        fields: Any = self.fields
        zone = timezone.get_current_timezone_name()
        fields["deadline"].help_text = f"In {zone} time, like 2027-03-01 17:00."
        fields["move_to"].choices = [("", "Stay"), *choices(NEXT_STEPS.get(hypothesis.status, ()))]
        if hypothesis.status == Status.TESTING:
            gates = [gate_of(hypothesis, verdict) for verdict in (Status.SUPPORTED, Status.REFUTED)]
            fields["cautions"].choices = {c.code: c.message for g in gates for c in g.cautions}

    def rests_on(self) -> dict[str, str]:
        hypothesis = self.instance
        return {
            "Statement": hypothesis.statement,
            "Falsification criteria": hypothesis.falsification_criteria or "",
            "Status": hypothesis.status,
            "Evidence": str(hypothesis.standing_evidence),
        }

    def matters(self, label: str) -> bool:
        return bool(self.data.get("move_to")) or (
            label == "Statement" and "confidence" in self.edited
        )

    def clean(self) -> Any:
        # A browser sends line breaks as CRLF.
        for name, value in self.cleaned_data.items():
            if isinstance(value, str):
                self.cleaned_data[name] = value.replace("\r\n", "\n")
        return super().clean()


class ChannelForm(forms.ModelForm):
    def clean_channel(self) -> str | None:
        return Channel().clean(self.cleaned_data["channel"])


class EvidenceInline(ReadOnlyInline):
    model = Evidence
    verbose_name_plural = "latest evidence"
    fields = ("evidence_type", "shown_confidence", "created_by", "created_at", "retracted_at")
    readonly_fields = ("shown_confidence",)

    @admin.display(description="Confidence after")
    def shown_confidence(self, row: Evidence) -> str:
        return percent(row.confidence_after)


class LinkInline(ReadOnlyInline):
    model = Relationship
    fk_name = "source"
    verbose_name_plural = "latest links from it"
    fields = ("relationship_type", "target", "superseded")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("source", "target")


class BackLinkInline(LinkInline):
    fk_name = "target"
    verbose_name_plural = "latest links to it"
    fields = ("source", "relationship_type", "superseded")


class EventInline(ReadOnlyInline):
    model = Event
    verbose_name_plural = "latest events"
    fields = ("event_type", "created_by", "credential", "created_at")


@admin.register(Hypothesis, site=site)
class HypothesisAdmin(RecordAdmin):
    list_display = ("__str__", "shown_status", "shown_confidence", *AUTHORSHIP)
    list_filter = ("status", "is_archived", "workspace")
    list_select_related = ("workspace",)
    search_fields = ("search_text__contains",)
    inlines = (EvidenceInline, LinkInline, BackLinkInline, EventInline)
    actions = ("archive", "restore")
    add_form = forms.modelform_factory(
        Hypothesis,
        ChannelForm,
        fields=("workspace", "statement", "falsification_criteria", "channel"),
    )
    change_form = HypothesisForm
    shown = (
        "status",
        "is_archived",
        "verdict",
        "review_status",
        "distrust",
        "gate",
        "owner",
        "parent",
        *AUTHORSHIP,
    )

    def view_on_site(self, obj: Hypothesis) -> str:
        return obj.page_path

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        found, _ = super().get_search_results(request, queryset, search_term.casefold())
        return found | queryset.filter(created_by=search_term.replace("\x00", "")), False

    @admin.display(description="Confidence", ordering="confidence")
    def shown_confidence(self, row: Hypothesis) -> str:
        return percent(row.confidence)

    def gate(self, hypothesis: Hypothesis) -> str:
        person = Concluder("", True, hypothesis.workspace.require_review)
        found = gate_of(hypothesis, by=person)
        checks = [f"{'Met' if c.passed else 'Not met'}: {c.detail}" for c in found.checks]
        return "\n".join([*checks, *(f"Held: {hold.message}" for hold in found.holds)])

    def add(self, request: Any, form: forms.ModelForm) -> Hypothesis:
        actor = actor_in(request, form.cleaned_data["workspace"])
        return hypotheses.create_hypothesis(actor, build(inputs.NewHypothesis, form)).value

    def change(self, request: Any, row: Hypothesis, form: forms.ModelForm) -> None:
        changes = build(inputs.HypothesisChanges, form, only_changed=True)
        changes.status = form.cleaned_data["move_to"] or None
        hypotheses.update_hypothesis(
            actor_in(request, row.workspace),
            row.id,
            changes,
            acknowledged=form.cleaned_data["cautions"],
        )

    def _set_archived(self, request: HttpRequest, rows: QuerySet, archived: bool) -> None:
        changes = inputs.HypothesisChanges(is_archived=archived)
        self.for_each(
            request, rows, lambda actor, id: hypotheses.update_hypothesis(actor, id, changes)
        )

    @admin.action(description="Archive")
    def archive(self, request: HttpRequest, rows: QuerySet) -> None:
        self._set_archived(request, rows, True)

    @admin.action(description="Restore")
    def restore(self, request: HttpRequest, rows: QuerySet) -> None:
        self._set_archived(request, rows, False)


class RetractionForm(forms.ModelForm):
    reason = forms.CharField(label="Retract it, because")


@admin.register(Evidence, site=site)
class EvidenceAdmin(RecordAdmin):
    list_display = ("__str__", "evidence_type", "hypothesis", "retracted_at", *AUTHORSHIP)
    list_filter = ("evidence_type", "tests_criteria", "workspace")
    list_select_related = ("hypothesis", "workspace")
    search_fields = ("content", "source", "created_by__exact")
    raw_id_fields = ("hypothesis",)
    add_form = forms.modelform_factory(
        Evidence, fields=("hypothesis", "content", "evidence_type", "source", "tests_criteria")
    )
    change_form = forms.modelform_factory(Evidence, form=RetractionForm, fields=())
    shown = (
        *add_form.base_fields,
        "strength",
        "confidence_before",
        "confidence_after",
        "retracted_at",
        "retraction_reason",
        *AUTHORSHIP,
    )

    def add(self, request: Any, form: forms.ModelForm) -> Evidence:
        hypothesis = form.cleaned_data["hypothesis"]
        actor = actor_in(request, hypothesis.workspace)
        return evidence.add_evidence(actor, hypothesis.id, build(inputs.NewEvidence, form)).value

    def change(self, request: Any, row: Evidence, form: forms.ModelForm) -> None:
        actor = actor_in(request, row.workspace)
        evidence.retract_evidence(actor, row.hypothesis_id, row.id, build(inputs.Retraction, form))


@admin.register(Relationship, site=site)
class RelationshipAdmin(RecordAdmin):
    list_display = ("source", "relationship_type", "target", "superseded", *AUTHORSHIP)
    list_filter = ("relationship_type", "superseded", "workspace")
    list_select_related = ("source", "target", "workspace")
    search_fields = ("source__statement", "target__statement")
    raw_id_fields = ("source", "target")
    add_form = forms.modelform_factory(
        Relationship, fields=("source", "relationship_type", "target", "metadata")
    )
    shown = (*list_display, "metadata")

    def add(self, request: Any, form: forms.ModelForm) -> Relationship:
        source = form.cleaned_data["source"]
        form.cleaned_data["target_hypothesis_id"] = form.cleaned_data["target"].id
        new = build(inputs.NewRelationship, form)
        return relationships.link_hypotheses(
            actor_in(request, source.workspace), source.id, new
        ).value

    def remove(self, request: Any, row: Relationship) -> None:
        relationships.unlink_hypotheses(actor_in(request, row.workspace), row.source_id, row.id)


@admin.register(Insight, site=site)
class InsightAdmin(RecordAdmin):
    list_display = ("__str__", "insight_type", "channel", *AUTHORSHIP)
    list_filter = ("insight_type", "workspace")
    list_select_related = ("workspace",)
    search_fields = ("content", "channel")
    add_form = forms.modelform_factory(
        Insight, ChannelForm, fields=("workspace", "channel", "insight_type", "content", "metadata")
    )
    change_form = forms.modelform_factory(
        Insight, RowForm, fields=("content", "insight_type", "metadata")
    )
    shown = ("channel", "hypotheses", *AUTHORSHIP)

    def add(self, request: Any, form: forms.ModelForm) -> Insight:
        actor = actor_in(request, form.cleaned_data["workspace"])
        return insights.create_insight(actor, build(inputs.NewInsight, form)).value

    def change(self, request: Any, row: Insight, form: forms.ModelForm) -> None:
        changes = build(inputs.InsightChanges, form, only_changed=True)
        insights.update_insight(actor_in(request, row.workspace), row.id, changes)

    def remove(self, request: Any, row: Insight) -> None:
        insights.delete_insight(actor_in(request, row.workspace), row.id)


class EventTypeFilter(admin.SimpleListFilter):
    """From the known types: finding them in the table would read every row."""

    title = "event type"
    parameter_name = "event_type"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return choices(EventType)

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(event_type=self.value()) if self.value() else queryset


@admin.register(Event, site=site)
class EventAdmin(RecordAdmin):
    list_display = ("event_type", "hypothesis", "credential", *AUTHORSHIP)
    list_filter = (EventTypeFilter, "credential_kind", "workspace")
    list_select_related = ("hypothesis", "workspace")
    search_fields = ("created_by__exact", "credential__exact")
    shown = (*list_display, "credential_kind", "data")

"""What a workspace's export holds. Each name here is a promise to every later release."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Field, Model, QuerySet

from tracker import models

FORMAT = "hypothesis-tracker"
# Version 1 has no table of comments: they are read from its events.
VERSION = 2
SETTINGS = ("name", "gate_mode", "require_review", "time_zone")
# Columns of these tables that are local to one database, or are rebuilt on import.
NOT_EXPORTED = (
    *("workspace_id", "search_text", "has_real_rise", "has_real_fall"),
    *("ledger", "forecast_spread", "strayed_by"),
)


@dataclass(frozen=True)
class Table:
    model: type[Model]
    # Separated by spaces. A column that is added later needs a default, for older files.
    columns: str
    order: tuple[str, ...] = ("created_at", "id")
    workspace: str = "workspace"
    # How many rows may be in memory together.
    at_once: int = 500

    @cached_property
    def fields(self) -> list[Field]:
        by_name = {field.attname: field for field in self.model._meta.concrete_fields}
        return [by_name[name] for name in self.columns.split()]

    @cached_property
    def has_ids(self) -> bool:
        return "id" in self.columns.split()

    @cached_property
    def links(self) -> list[tuple[Field, str]]:
        """Each column that points at another row, and the name of that row's table."""
        names = {table.model: name for name, table in TABLES.items()}
        return [(field, names[field.related_model]) for field in self.fields if field.is_relation]  # type: ignore[index]

    def rows_in(self, workspace: models.Workspace) -> QuerySet[Any]:
        rows = self.model._default_manager.filter(**{self.workspace: workspace})
        return rows.order_by(*self.order)


# In an order in which every row comes after those it points at.
TABLES = {
    "investigations": Table(
        models.Investigation,
        "channel context created_at created_by else_log_mass exclusive final_verdict "
        "highest_removed_check id lapsed_verdict leads lesson masses_fixed parent_id "
        "provisional_verdict question something_else started_at status updated_at version "
        "distrust has_reviews owner review_status void_reason voided_at",
    ),
    "hypotheses": Table(
        models.Hypothesis,
        "board_id channel concluded_at concluded_by confidence confidence_stated context "
        "contradicting_count created_at created_by criteria_amended criteria_test_count "
        "deadline deadline_at_start description disconfirmation_search experimental_design "
        "falsification_criteria fell_without_evidence frozen_gate had_bias_warning "
        "had_criteria_at_start has_fallen has_risen id import_id imported_at initial_confidence "
        "is_archived last_forecast leans_on_retracted lineage metadata neutral_count "
        "null_hypothesis opening_forecast outcome parent_id passed_gate rationale "
        "recent_confidences retracted_count revision significance_level statement status "
        "supporting_count tags testing_started_at updated_at verdict version void_reason "
        "voided_at distrust has_reviews owner review_status blind_forecasts confirmed_by",
        order=("revision", "id"),
    ),
    "explanations": Table(
        models.Explanation,
        "created_at created_by hypothesis_id id investigation_id log_mass number ruling stated",
    ),
    "checks": Table(
        models.Check,
        "assignee cells created_at created_by id investigation_id note number outcomes "
        "predicted_at predictions probe question result retractions",
    ),
    "surveys": Table(
        models.Survey,
        "compared_from created_at created_by ended_at id investigation_id since sources until",
    ),
    "alerts": Table(
        models.Alert,
        "created_at created_by fired_again_at group id investigation_id last_logged_at "
        "last_seen_at last_start logged message_ids not_started_reason reports resolved_at sender "
        "signature started state",
    ),
    "looks": Table(models.Look, "answer asked created_at created_by id investigation_id number"),
    "evidence": Table(
        models.Evidence,
        "board_check_id confidence_after confidence_before content created_at created_by "
        "criteria_on_record evidence_type hypothesis_id id import_id likelihood_ratio number "
        "observed_at retracted_at retracted_by retraction_reason source strength survived_test "
        "tests_criteria update_method measurement",
        order=("id",),
    ),
    "forecasts": Table(
        models.Forecast, "created_at created_by hypothesis_id id probability rationale"
    ),
    "comments": Table(
        models.Comment,
        "check_id content created_at created_by deleted_at edited_at evidence_id hypothesis_id id "
        "investigation_id mentions reply_to",
    ),
    "file_pieces": Table(
        models.FilePiece, "data number sha256", order=("sha256", "number"), at_once=4
    ),
    "attachments": Table(
        models.Attachment,
        "check_id comment_id created_at created_by evidence_id height hypothesis_id id in_plan "
        "investigation_id name removed_at sha256 shown_as size width",
    ),
    "review_requests": Table(
        models.ReviewRequest,
        "closed_at created_at created_by hypothesis_id id investigation_id note proposed reviewer "
        "stage",
    ),
    "reviews": Table(
        models.Review,
        "after_conclusion before_evidence by_person cause_ids check_id created_at created_by "
        "decision end_reason ended_at ended_by hypothesis_id id investigation_id note stage state",
    ),
    "follows": Table(
        models.Follow, "channel created_at created_by following hypothesis_id id investigation_id"
    ),
    "relationships": Table(
        models.Relationship,
        "cluster created_at created_by id metadata relationship_type source_id superseded "
        "target_id",
    ),
    "channels": Table(
        models.Channel,
        "created_at created_by goal id name updated_at updated_by version",
    ),
    "insights": Table(
        models.Insight,
        "channel content created_at created_by id insight_type metadata updated_at updated_by "
        "version",
    ),
    "insight_ties": Table(
        models.Insight.hypotheses.through,
        "hypothesis_id insight_id",
        order=("insight", "hypothesis"),
        workspace="insight__workspace",
    ),
    "events": Table(
        models.Event,
        "action_id created_at created_by credential credential_kind data event_type "
        "hypothesis_id id investigation_id",
        order=("sequence",),
    ),
    "inbox_items": Table(
        models.InboxItem,
        "asked event_id hypothesis_id investigation_id is_own priority read_at recipient",
        order=("id",),
    ),
    "acknowledged_flags": Table(
        models.AcknowledgedFlag,
        "hypothesis_id state step",
        order=("hypothesis", "step"),
        workspace="hypothesis__workspace",
    ),
}

"""Finding, listing and counting hypotheses."""

from collections import Counter
from datetime import timedelta
from functools import partial
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import connection
from django.db.models import Aggregate, Count, F, Q, QuerySet, Sum
from django.utils import timezone
from pydantic import BaseModel, Field

from tracker.method import fields
from tracker.method.distrust import Distrust
from tracker.method.lifecycle import ARCHIVED, Status
from tracker.method.review import ReviewStatus
from tracker.method.tallies import Counted, mean_confidence
from tracker.method.times import OptionalMoment, as_deadline, as_instant, end_of
from tracker.method.words import wanted_by
from tracker.models import Evidence, Hypothesis, Tag, Workspace
from tracker.models.direct import Columns, fetch, instance
from tracker.queries.full_text import hypotheses_with
from tracker.queries.lookup import Id, Page, Paging, as_uuid, not_found
from tracker.queries.tallies import tallies_of

ShownStatus = Literal[
    "draft", "active", "testing", "supported", "refuted", "inconclusive", "revised", "archived"
]
TOP_TAGS = 10
RECENT = timedelta(days=7)
BRIEF_COLUMNS = (
    *("statement", "status", "is_archived", "verdict", "voided_at", "confidence"),
    *("deadline", "channel", "created_by", "updated_at", "version", "passed_gate"),
    *("owner", "has_reviews", "review_status", "distrust"),
    *("supporting_count", "contradicting_count", "neutral_count"),
)
LISTED_COLUMNS = (
    *BRIEF_COLUMNS,
    *("description", "context", "falsification_criteria", "disconfirmation_search"),
    *("null_hypothesis", "experimental_design", "significance_level", "outcome", "metadata"),
    *("initial_confidence", "confidence_stated", "tags", "parent_id", "rationale"),
    *("created_at", "concluded_at", "imported_at", "blind_forecasts"),
)
_WHOLE = Columns(Hypothesis, "h")
_BY_ID = f"SELECT {_WHOLE} FROM tracker_hypothesis h WHERE h.id = %s AND h.workspace_id = %s"


class HypothesisFilter(BaseModel):
    status: Annotated[list[ShownStatus], fields.CommaSeparated] = Field([], max_length=20)
    tags: fields.TagFilter = Field([], description="All must match.")
    channel: fields.OptionalChannel = None
    created_by: fields.OptionalName = None
    search: fields.OptionalStatement = Field(
        None, description="Text in the statement, context, criteria or null hypothesis."
    )
    q: fields.OptionalStatement = Field(
        None, description="Words, as for /search, in it or in its outcome, evidence or discussion."
    )
    confidence_min: fields.Probability | None = None
    confidence_max: fields.Probability | None = None
    deadline_before: OptionalMoment = None
    deadline_after: OptionalMoment = None
    owner: fields.OptionalName = None
    review_status: ReviewStatus | Literal["none"] | None = None
    date_of: Literal["created", "updated", "concluded"] = Field(
        "created", description="Which date `since` and `until` are about."
    )
    since: OptionalMoment = None
    until: OptionalMoment = None
    is_archived: bool = False
    sort_by: Literal["created_at", "updated_at", "confidence", "deadline"] = "created_at"
    sort_order: Literal["asc", "desc"] = "desc"


_TALLIED = {"status", "is_archived", "channel", "sort_by", "sort_order", "date_of"}
_UNTALLIED = HypothesisFilter.model_fields.keys() - _TALLIED


def hypotheses_in(workspace: Workspace) -> QuerySet[Hypothesis]:
    return workspace.hypothesis_set.all()


def _load(workspace: Workspace, rows: QuerySet[Hypothesis], *names: str) -> list[Hypothesis]:
    names = ("id", "workspace_id", *names, *rows.query.annotations)
    loaded = [
        instance(Hypothesis, zip(names, row, strict=True)) for row in rows.values_list(*names)
    ]
    for hypothesis in loaded:
        Hypothesis.workspace.field.set_cached_value(hypothesis, workspace)
    return loaded


def load_brief(workspace: Workspace, rows: QuerySet[Hypothesis]) -> list[Hypothesis]:
    """With only the columns that a heartbeat's row needs, which is three times as quick."""
    return _load(workspace, rows, *BRIEF_COLUMNS)


def _one(workspace: Workspace, hypothesis_id: UUID, more_sql: str = "") -> Hypothesis | None:
    for values in fetch(_BY_ID + more_sql, hypothesis_id, workspace.pk):
        hypothesis = _WHOLE.take(iter(values))
        hypothesis.workspace = workspace
        return hypothesis
    return None


def get_hypothesis(workspace: Workspace, hypothesis_id: Id) -> Hypothesis:
    if hypothesis := _one(workspace, as_uuid(hypothesis_id, "hypothesis")):
        return hypothesis
    raise not_found("hypothesis")


def lock_unless_on_board(workspace: Workspace, hypothesis_id: UUID) -> Hypothesis | None:
    lock = " FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""
    return _one(workspace, hypothesis_id, f" AND h.board_id IS NULL{lock}")


def tagged(workspace: Workspace, names: list[str]) -> Q:
    """Carrying any one of `names`."""
    return Q(id__in=Tag.objects.filter(workspace=workspace, name__in=names).values("hypothesis"))


def with_all_tags(workspace: Workspace, entries: list[str]) -> Q:
    """An entry with commas is met by each of its parts, or by one tag that reads the same."""
    matches = Q()
    for entry in entries:
        parts = fields.split_commas(entry)
        each_part = Q(*(tagged(workspace, [part]) for part in parts))
        matches &= each_part if parts == [entry] else each_part | tagged(workspace, [entry])
    return matches


def _with_words(workspace: Workspace, typed: str) -> Q:
    words = wanted_by(typed)
    return Q(id__in=hypotheses_with(workspace, words) if words else [])


def _in_status(wanted: HypothesisFilter) -> Q:
    statuses = [status for status in wanted.status if status != ARCHIVED]
    matches = Q(is_archived=wanted.is_archived)
    if statuses:
        matches &= Q(status__in=statuses)
    if ARCHIVED in wanted.status:
        return matches | Q(is_archived=True) if statuses else Q(is_archived=True)
    return matches


def _in_any_status(workspace: Workspace, wanted: HypothesisFilter) -> QuerySet[Hypothesis]:
    before, after = wanted.deadline_before, wanted.deadline_after
    in_review = None if wanted.review_status == "none" else wanted.review_status
    conditions = {
        "channel": wanted.channel,
        "created_by": wanted.created_by,
        "owner": wanted.owner,
        "review_status": in_review,
        "has_reviews": in_review and True,
        "review_status__isnull": wanted.review_status == "none" or None,
        f"{wanted.date_of}_at__gte": wanted.since and as_instant(wanted.since, workspace.zone),
        f"{wanted.date_of}_at__lte": wanted.until and end_of(wanted.until, workspace.zone),
        "search_text__contains": wanted.search and wanted.search.casefold(),
        "confidence__gte": wanted.confidence_min,
        "confidence__lte": wanted.confidence_max,
        "deadline__lte": before and as_deadline(before, workspace.zone),
        "deadline__gte": after and as_instant(after, workspace.zone),
    }
    return hypotheses_in(workspace).filter(
        with_all_tags(workspace, wanted.tags),
        _with_words(workspace, wanted.q) if wanted.q else Q(),
        **{lookup: value for lookup, value in conditions.items() if value is not None},
    )


def list_hypotheses(workspace: Workspace, wanted: HypothesisFilter) -> QuerySet[Hypothesis]:
    descending = wanted.sort_order == "desc"
    direction = F(wanted.sort_by).desc if descending else F(wanted.sort_by).asc
    # Asking for nulls last where none can occur would cost the use of the index.
    order = direction(nulls_last=True) if wanted.sort_by == "deadline" else direction()
    rows = _in_any_status(workspace, wanted).filter(_in_status(wanted))
    return rows.order_by(order, "-id" if descending else "id")


def _counted(workspace: Workspace, wanted: HypothesisFilter) -> tuple[QuerySet[Any], Aggregate]:
    """Rows to count in any status, and how: the tallies, unless a filter goes beyond them."""
    if any(getattr(wanted, name) not in (None, []) for name in _UNTALLIED):
        return _in_any_status(workspace, wanted), Count("*")
    tallies = tallies_of(workspace, Counted.HYPOTHESES, Counted.ARCHIVED, channel=wanted.channel)
    return tallies.annotate(is_archived=Q(counted=Counted.ARCHIVED)), Sum("count")


def page_of_hypotheses(
    workspace: Workspace, wanted: HypothesisFilter, paging: Paging, *more_columns: str
) -> Page[Hypothesis]:
    rows, how_many = _counted(workspace, wanted)
    total = rows.filter(_in_status(wanted)).aggregate(total=how_many)["total"]
    shown = list_hypotheses(workspace, wanted)[paging.offset : paging.offset + paging.limit]
    items = _load(workspace, shown, *LISTED_COLUMNS, *more_columns)
    return Page(items, total or 0, paging.offset, paging.limit)


def count_by_status(workspace: Workspace, wanted: HypothesisFilter) -> dict[str, int]:
    """How many rows each status would show, with the other filters kept."""
    counts = dict.fromkeys([*map(str, Status), ARCHIVED], 0)
    rows, how_many = _counted(workspace, wanted)
    for status, is_archived, total in rows.values_list("status", "is_archived").annotate(
        total=how_many
    ):
        counts[ARCHIVED if is_archived else status] += total
    return counts


def stats(workspace: Workspace, channel: str | None) -> dict[str, Any]:
    wanted = HypothesisFilter(channel=channel)
    by_status = count_by_status(workspace, wanted)
    del by_status[ARCHIVED]
    total = sum(by_status.values())
    tallies = partial(tallies_of, workspace, channel=channel)
    summed = tallies(Counted.CONFIDENCE, Counted.STANDING_EVIDENCE).values_list("counted")
    sums = Counter(dict(summed.annotate(total=Sum("count"))))
    tags = tallies(Counted.TAGGED).values_list("name").annotate(total=Sum("count"))
    doubted = tallies(Counted.DISTRUSTED).values_list("name").annotate(total=Sum("count"))
    rows, is_recent = _in_any_status(workspace, wanted), Q(created_at__gte=timezone.now() - RECENT)
    # All less the archived, since the first count then reads only an index.
    recent = rows.filter(is_recent).count()
    archived = rows.filter(is_archived=True).aggregate(recent=Count("id", filter=is_recent))
    return {
        "distrusted": dict.fromkeys(map(str, Distrust), 0) | dict(doubted),
        "total": total,
        "by_status": by_status,
        "top_tags": [
            {"tag": tag, "count": count}
            for tag, count in tags.order_by("-total", "name")[:TOP_TAGS]
        ],
        "avg_confidence": mean_confidence(sums[Counted.CONFIDENCE], total),
        "recent_count_7d": recent - archived["recent"],
        "total_evidence": sums[Counted.STANDING_EVIDENCE],
    }


def list_evidence(hypothesis: Hypothesis, evidence_type: str | None = None) -> QuerySet[Evidence]:
    rows = hypothesis.evidence.order_by("-number")
    return rows.filter(evidence_type=evidence_type) if evidence_type else rows


def revisions_of(hypothesis: Hypothesis) -> list[Hypothesis]:
    chain = hypotheses_in(hypothesis.workspace).filter(lineage=hypothesis.lineage)
    return list(chain.order_by("revision"))


def hypotheses_matching(workspace: Workspace, typed: str) -> QuerySet[Hypothesis]:
    """Those that can still be linked and hold every typed word, newest first."""
    words = typed.replace("\x00", "").casefold().split()[:8]
    found = hypotheses_in(workspace).filter(
        *(Q(search_text__contains=word) for word in words), is_archived=False
    )
    return found.exclude(status=Status.REVISED).order_by("-created_at") if words else found.none()


def link_candidates(source: Hypothesis, relationship_type: str, typed: str) -> list[Hypothesis]:
    linked = source.links_out.filter(relationship_type=relationship_type).values("target")
    linking = source.links_in.filter(relationship_type=relationship_type).values("source")
    found = hypotheses_matching(source.workspace, typed)
    return list(found.exclude(Q(id=source.id) | Q(id__in=linked) | Q(id__in=linking))[:5])

"""Which rows are behind a figure. A figure and its list use one condition, so they agree."""

from typing import Any, Literal

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from tracker.method import fields
from tracker.method.score_rows import LeftOut
from tracker.method.times import OptionalMoment, as_instant, end_of
from tracker.models import AuditRow, ScoreRow, Workspace
from tracker.queries.hypotheses import hypotheses_in, with_all_tags

LEFT_OUT: dict[str, str] = {
    LeftOut.VOIDED.value: "Voided",
    LeftOut.INCONCLUSIVE.value: "Inconclusive",
    LeftOut.DROPPED.value: "Revised or archived without a verdict",
    LeftOut.OVERDUE.value: "Open past the deadline",
    LeftOut.NOT_STATED.value: "No forecast in time",
    LeftOut.EARLY.value: "Concluded ahead of a deadline still to come",
}


class CalibrationFilter(BaseModel):
    basis: Literal["opening", "last"] = "opening"
    channel: fields.OptionalChannel = None
    tags: fields.TagFilter = Field([], description="All must match.")
    created_by: fields.OptionalName = Field(None, description="The forecaster.")
    since: OptionalMoment = None
    until: OptionalMoment = None
    judged: Literal["independently"] | None = Field(
        None, description="Only verdicts that a person other than the forecaster gave or confirmed."
    )


def _in_period(workspace: Workspace, wanted: CalibrationFilter, column: str) -> Q:
    ends = {
        f"{column}__gte": wanted.since and as_instant(wanted.since, workspace.zone),
        f"{column}__lte": wanted.until and end_of(wanted.until, workspace.zone),
    }
    return Q(**{lookup: moment for lookup, moment in ends.items() if moment})


def _matching(workspace: Workspace, wanted: CalibrationFilter, *, with_open: bool) -> Q:
    """A period goes by the date of the verdict, and without one by the last change."""
    hypotheses = hypotheses_in(workspace)
    matches = _in_period(workspace, wanted, "concluded_at")
    if matches and with_open:
        changed = hypotheses.filter(_in_period(workspace, wanted, "updated_at"), verdict=None)
        matches |= Q(hypothesis__in=changed)
    if wanted.tags:
        matches &= Q(hypothesis__in=hypotheses.filter(with_all_tags(workspace, wanted.tags)))
    return matches & Q(workspace=workspace) & (Q(channel=wanted.channel) if wanted.channel else Q())


def _on_basis(wanted: CalibrationFilter) -> QuerySet[ScoreRow]:
    rows = ScoreRow.objects.filter(basis=wanted.basis)
    return rows.filter(forecaster=wanted.created_by) if wanted.created_by else rows


def scored_anywhere(wanted: CalibrationFilter) -> QuerySet[ScoreRow]:
    """Of every workspace."""
    is_due = Q(left_out=LeftOut.EARLY, due_at__lte=timezone.now())
    rows = _on_basis(wanted).filter(Q(left_out=None) | is_due)
    return rows.filter(is_independent=True) if wanted.judged else rows


def scored(workspace: Workspace, wanted: CalibrationFilter) -> QuerySet[ScoreRow]:
    return scored_anywhere(wanted).filter(_matching(workspace, wanted, with_open=False))


def left_out(workspace: Workspace, wanted: CalibrationFilter) -> QuerySet[ScoreRow]:
    now = timezone.now()
    applies = (
        Q(due_at=None)
        | Q(left_out=LeftOut.EARLY, due_at__gt=now)
        | Q(left_out=LeftOut.OVERDUE, due_at__lt=now)
    )
    rows = _on_basis(wanted).filter(applies, left_out__isnull=False)
    return rows.filter(_matching(workspace, wanted, with_open=True))


def audited(workspace: Workspace, wanted: CalibrationFilter) -> QuerySet[Any]:
    rows = AuditRow.objects.filter(Q(due_at=None) | Q(due_at__lt=timezone.now()))
    rows = rows.filter(name=wanted.created_by) if wanted.created_by else rows
    return rows.filter(_matching(workspace, wanted, with_open=True))


def authors(workspace: Workspace, wanted: CalibrationFilter) -> set[str]:
    in_period = _in_period(workspace, wanted, "concluded_at")
    if in_period:
        in_period |= _in_period(workspace, wanted, "updated_at") & Q(verdict=None)
    exact = {"channel": wanted.channel, "created_by": wanted.created_by}
    found = hypotheses_in(workspace).filter(
        in_period,
        with_all_tags(workspace, wanted.tags),
        **{name: value for name, value in exact.items() if value},
    )
    return set(found.values_list("created_by", flat=True).distinct())

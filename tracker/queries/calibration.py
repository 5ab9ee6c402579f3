"""Whose confidence can be trusted, and which conclusions were earned.

Each figure and the rows behind it come from the same condition, so the two always agree.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from django.db.models import Case, Count, F, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone
from pydantic import BaseModel, Field

from tracker.method import fields, scoring
from tracker.method.lifecycle import OPEN, Status
from tracker.method.scoring import Score
from tracker.method.times import OptionalMoment, as_deadline, as_instant
from tracker.models import Workspace
from tracker.models.hypothesis import ONLY_ROSE
from tracker.queries.hypotheses import hypotheses_in, with_all_tags

SCORED = "scored"
NEAR = 0.1
SELF_JUDGED = Q(created_by=F("concluded_by"))
LEFT_OUT = {
    "voided": "Voided",
    "inconclusive": "Inconclusive",
    "dropped": "Revised or archived without a verdict",
    "overdue": "Open past the deadline",
    "not_stated": "Confidence never stated",
    "early": "Concluded ahead of a deadline still to come",
}
AUDITS = {
    "skipped_gate": "Skipped gate checks",
    "before_deadline": "Before the deadline",
    "amended_criteria": "Amended criteria",
    "retracted_evidence": "Retracted evidence",
    "bias_warning": "Bias warning",
    "only_rose": "Only rose",
    "fell_without_evidence": "Fell without evidence",
    "overdue": "Overdue",
}
Grouping = Literal["author", "channel", "tag", "month", "gate"]


class CalibrationFilter(BaseModel):
    basis: Literal["opening", "last"] = "opening"
    channel: fields.OptionalChannel = None
    tags: fields.TagFilter = Field([], description="All must match.")
    created_by: fields.OptionalName = None
    since: OptionalMoment = None
    until: OptionalMoment = None


def _overdue(now: datetime) -> Q:
    # A missed deadline still counts after it has been removed.
    passed = Q(deadline__lt=now) | Q(deadline=None, deadline_at_start__lt=now)
    return Q(passed, status__in=OPEN, is_archived=False)


def _standing(now: datetime) -> Case:
    """Scored, the reason it is left out, or null for work that is simply still open."""
    conditions = {
        "voided": Q(voided_at__isnull=False),
        "inconclusive": Q(verdict=Status.INCONCLUSIVE),
        "dropped": Q(verdict=None) & (Q(status=Status.REVISED) | Q(is_archived=True)),
        "overdue": _overdue(now),
        "not_stated": Q(verdict__isnull=False, forecast=None),
        "early": Q(verdict__isnull=False, deadline_at_start__gt=now),
        SCORED: Q(verdict__isnull=False),
    }
    return Case(*(When(test, Value(name)) for name, test in conditions.items()))


def audit_conditions() -> dict[str, Q]:
    concluded = Q(verdict__isnull=False, voided_at=None, imported_at=None)
    return {
        "skipped_gate": concluded & Q(passed_gate=False),
        "before_deadline": concluded & Q(concluded_at__lt=F("deadline_at_start")),
        "amended_criteria": concluded & Q(criteria_amended=True),
        "retracted_evidence": Q(verdict__isnull=False, voided_at=None, leans_on_retracted=True),
        "bias_warning": concluded & Q(had_bias_warning=True),
        "only_rose": ONLY_ROSE & Q(imported_at=None),
        "fell_without_evidence": Q(fell_without_evidence=True),
        "overdue": _overdue(timezone.now()),
    }


def forecasts(workspace: Workspace, wanted: CalibrationFilter) -> QuerySet[Any]:
    """Hypotheses, each with its `forecast`, its `standing` and the date it is filed under."""
    still_open = When(verdict=None, confidence_stated=True, then="confidence")
    forecast = (
        F("opening_forecast")
        if wanted.basis == "opening"
        else Coalesce("last_forecast", Case(still_open))
    )
    rows = hypotheses_in(workspace).annotate(
        forecast=forecast, dated=Case(When(verdict=None, then="updated_at"), default="concluded_at")
    )
    conditions = {
        "channel": wanted.channel,
        "created_by": wanted.created_by,
        "dated__gte": wanted.since and as_instant(wanted.since, workspace.zone),
        "dated__lte": wanted.until and as_deadline(wanted.until, workspace.zone),
    }
    return rows.annotate(standing=_standing(timezone.now())).filter(
        with_all_tags(workspace, wanted.tags),
        **{lookup: value for lookup, value in conditions.items() if value},
    )


def in_bin(number: int) -> Q:
    above = Q(forecast__gte=scoring.EDGES[number - 1]) if number else Q()
    return above & Q(forecast__lt=scoring.EDGES[number]) if number < len(scoring.EDGES) else above


@dataclass
class Calibration:
    overall: Score = field(default_factory=Score)
    left_out: Counter[str] = field(default_factory=Counter)
    self_judged: int = 0
    groups: dict[str, dict[str, Score]] = field(default_factory=dict)

    def grouped(self, grouping: str) -> list[Score]:
        return [score for _, score in sorted(self.groups[grouping].items())]


def _keys(row: Any, grouping: str, workspace: Workspace) -> list[Any]:
    match grouping:
        case "author":
            return [row.created_by]
        case "channel":
            return [row.channel]
        case "tag":
            return row.tags
        case "month":
            return [row.dated and f"{row.dated.astimezone(workspace.zone):%Y-%m}"]
    return [{True: "passed", False: "skipped"}.get(row.passed_gate)]


def calibration(workspace: Workspace, wanted: CalibrationFilter, *groupings: str) -> Calibration:
    found = Calibration(groups={grouping: {} for grouping in groupings})
    names = ["standing", "forecast", "verdict", "testing_started_at", "created_by", "concluded_by"]
    names += ["channel", "passed_gate", "opening_forecast"]
    names += ["tags"] * ("tag" in groupings) + ["dated"] * ("month" in groupings)
    rows = forecasts(workspace, wanted).filter(standing__isnull=False)
    for row in rows.values_list(*names, named=True).iterator():
        if row.standing == SCORED:
            found.self_judged += row.created_by == row.concluded_by
        else:
            found.left_out[row.standing] += 1
            was_tested = row.testing_started_at or row.opening_forecast is not None
            if row.forecast is None or row.standing == "voided" or not was_tested:
                continue
        scores = [found.overall]
        for grouping, groups in found.groups.items():
            for key in filter(None, _keys(row, grouping, workspace)):
                scores.append(groups.get(key) or groups.setdefault(key, Score(key)))
        for score in scores:
            if row.standing == SCORED:
                score.add(row.forecast, row.verdict == Status.SUPPORTED)
            else:
                score.add_unscored(row.forecast)
    return found


def method_audit(workspace: Workspace, wanted: CalibrationFilter) -> list[dict[str, Any]]:
    counts = {f"n_{name}": Count("id", filter=test) for name, test in audit_conditions().items()}
    authors = forecasts(workspace, wanted).values("created_by").order_by("created_by")
    concluded = Count("id", filter=Q(verdict__isnull=False, voided_at=None))
    return [
        {
            "author": row["created_by"],
            "conclusions": row["conclusions"],
            "findings": {name: row[f"n_{name}"] for name in AUDITS},
        }
        for row in authors.annotate(conclusions=concluded, **counts)
    ]


def record_near(workspace: Workspace, author: str, confidence: float) -> dict[str, Any] | None:
    """How an author's past claims near this confidence turned out, once there are enough."""
    low, high = max(0, confidence - NEAR), min(1, confidence + NEAR)
    rows = forecasts(workspace, CalibrationFilter(created_by=author)).filter(
        standing=SCORED, forecast__range=(low - 1e-9, high + 1e-9)
    )
    found = rows.aggregate(n=Count("id"), hits=Count("id", filter=Q(verdict=Status.SUPPORTED)))
    return {**found, "low": low, "high": high} if found["n"] >= scoring.ENOUGH_ROWS else None

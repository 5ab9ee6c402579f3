"""Scores, from sums that the database takes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from django.db.models import Case, CharField, Count, F, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Cast, Coalesce, Left, TruncMonth

from tracker.method import scoring
from tracker.method.audit import CONCLUSION, Finding
from tracker.method.scoring import Score, Sums
from tracker.method.trust import Record
from tracker.models import Workspace
from tracker.queries.calibration import rows
from tracker.queries.calibration.rows import CalibrationFilter

NEAR = 0.1
Grouping = Literal["author", "channel", "tag", "month", "gate", "key"]

SUMMED = {
    "n": Count("*"),
    "probabilities": Sum("probability"),
    "hits": Sum("hit"),
    "errors": Sum("error"),
    "squared_errors": Sum(F("error") * F("error")),
    "losses": Sum("loss"),
    "sided": Count("certainty"),
    "certainties": Sum("certainty"),
    "favoured_wins": Sum("favoured_won"),
    "shared": Count("peer_score"),
    "peer_scores": Sum("peer_score"),
    "squared_peer_scores": Sum(F("peer_score") * F("peer_score")),
    "forecasters": Sum("forecasters"),
    "independent": Count("basis", filter=Q(is_independent=True)),
    "self_judged": Count("basis", filter=Q(is_self_judged=True)),
}
_UNSCORED = {
    "unscored": Count("best_error"),
    "best_errors": Sum("best_error"),
    "worst_errors": Sum("worst_error"),
}
GATE = Case(
    When(passed_gate=True, then=Value("passed")), When(passed_gate=False, then=Value("skipped"))
)


def sums_by(
    found: QuerySet[Any], *columns: Any, summed: dict[str, Any] = SUMMED
) -> Iterator[tuple[tuple[Any, ...], Sums]]:
    """Each group's values of `columns`, with its sums."""
    totals = {f"total_{name}": total for name, total in summed.items()}
    for row in found.order_by().values_list(*columns).annotate(**totals):
        values = (each or 0 for each in row[len(columns) :])
        yield row[: len(columns)], Sums(**dict(zip(summed, values, strict=True)))


class Records(dict[Any, Record]):
    def __missing__(self, key: Any) -> Record:
        return self.setdefault(key, Record(key))


def key_of(grouping: str, workspace: Workspace) -> Any:
    """What a row is grouped under. A number that came with no key goes under its forecaster."""
    changed_at = Case(When(hypothesis__verdict=None, then="hypothesis__updated_at"))
    month = TruncMonth(Coalesce("concluded_at", changed_at), tzinfo=workspace.zone)
    return {
        "author": "forecaster",
        "channel": "channel",
        "tag": "hypothesis__tag_rows__name",
        "month": Left(Cast(month, CharField()), 7),
        "gate": GATE,
        "key": Coalesce("key", "forecaster"),
    }[grouping]


def grouped(workspace: Workspace, wanted: CalibrationFilter, grouping: str) -> list[Record]:
    found, key = Records(), key_of(grouping, workspace)
    scored = rows.scored(workspace, wanted)
    for (group, number, _), sums in sums_by(scored, key, "bin", "is_independent"):
        found[group].add_sums(sums, number)
    tested = rows.left_out(workspace, wanted).filter(best_error__isnull=False)
    for (group,), sums in sums_by(tested, key, summed=_UNSCORED):
        found[group].add_sums(sums)
    return [found[group] for group in sorted(filter(None, found))]


@dataclass
class Calibration:
    overall: Score = field(default_factory=Score)
    left_out: Counter[str] = field(default_factory=Counter)

    def add_left_out(self, workspace: Workspace, wanted: CalibrationFilter) -> None:
        summed = {"n": Count("*"), **_UNSCORED}
        for (reason,), sums in sums_by(rows.left_out(workspace, wanted), "left_out", summed=summed):
            self.left_out[reason] = sums.n
            self.overall.add_sums(sums._replace(n=0))


def calibration(workspace: Workspace, wanted: CalibrationFilter) -> Calibration:
    found = Calibration()
    for (number,), sums in sums_by(rows.scored(workspace, wanted), "bin"):
        found.overall.add_sums(sums, number)
    found.add_left_out(workspace, wanted)
    return found


def by_workspace(workspaces: list[Workspace], wanted: CalibrationFilter) -> Records:
    found, scored = Records(), rows.scored_anywhere(wanted).filter(workspace__in=workspaces)
    for (workspace_id, _), sums in sums_by(scored, "workspace", "is_independent"):
        found[workspace_id].add_sums(sums)
    return found


def key_labels(workspace: Workspace) -> dict[str, str | None]:
    return dict(workspace.keys.values_list("prefix", "label"))


def method_audit(
    workspace: Workspace, wanted: CalibrationFilter, also: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """For everyone who has concluded or strayed, and `also` for those named."""
    counted = rows.audited(workspace, wanted).values_list("name", "finding").annotate(n=Count("*"))
    counts = Counter({(name, finding): n for name, finding, n in counted})
    return [
        {
            "author": name,
            "conclusions": counts[name, CONCLUSION],
            "findings": {each.value: counts[name, each] for each in Finding},
        }
        for name in sorted({*also, *(name for name, _ in counts)})
    ]


def record_near(workspace: Workspace, author: str, confidence: float) -> dict[str, Any] | None:
    """How someone's past forecasts near this one turned out, once there are enough."""
    low, high = max(0, confidence - NEAR), min(1, confidence + NEAR)
    own = rows.scored(workspace, CalibrationFilter(created_by=author))
    near = own.filter(probability__range=(low - 1e-9, high + 1e-9))
    found = near.aggregate(n=Count("*"), hits=Sum("hit"))
    return {**found, "low": low, "high": high} if found["n"] >= scoring.ENOUGH_ROWS else None

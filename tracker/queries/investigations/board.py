"""An investigation's board with everything that follows from it: ranks, flags and next steps."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, QuerySet

from tracker.method import limits, ranking
from tracker.method.confidence import EvidenceType, reading, rounded
from tracker.method.distrust import Distrust
from tracker.method.fields import folded
from tracker.method.findings import Finding
from tracker.method.hints import Notice
from tracker.method.standing import Standing, is_failure, standing_of
from tracker.method.wording import quoted
from tracker.models import Alert, Check, Explanation, Hypothesis, Investigation, Workspace
from tracker.queries.lookup import Id, find
from tracker.queries.recall import Lead, leads_of

PHASES = ("recall", "propose", "test", "rule out", "converge")


@dataclass
class BoardRow:
    explanation: Explanation
    hypothesis: Hypothesis
    cost: float = 0
    ratings: int = 0
    in_favour: bool = False
    # Ratings given after the fact that tell against it.
    against: int = 0
    failures: list[Check] = field(default_factory=list)
    rank: int | None = None

    @property
    def key(self) -> str:
        return self.explanation.key

    @property
    def inconsistency(self) -> float:
        return rounded(self.cost)

    @property
    def band(self) -> str:
        return reading(self.hypothesis.confidence).band

    @property
    def untested(self) -> bool:
        return not self.ratings

    def standing_given(self, failures: list[Check]) -> Standing:
        has_ruling = bool(self.explanation.ruling)
        return standing_of(self.hypothesis, has_ruling=has_ruling, has_failed=bool(failures))

    @property
    def ruled_out(self) -> bool:
        return self.standing_given(self.failures) == Standing.RULED_OUT

    @property
    def stands(self) -> bool:
        return self.standing_given(self.failures) == Standing.STANDS

    @property
    def can_be_cause(self) -> bool:
        return self.stands and self.in_favour

    @property
    def why_no_cause(self) -> str:
        if self.ruled_out:
            return "was ruled out"
        if not self.stands:
            return (
                f"is now {'voided' if self.hypothesis.voided_at else self.hypothesis.shown_status}"
            )
        return "no longer has a result in its favour"

    @property
    def thin(self) -> bool:
        if len(self.failures) != 1 or self.explanation.ruling:
            return False
        result = self.failures[0].result
        return result is not None and result["credibility"] == ranking.Level.LOW

    @property
    def ruled_out_by(self) -> list[dict[str, Any]]:
        def ground(check: Check | None, reason: str, act: Mapping[str, Any]) -> dict[str, Any]:
            who = {"created_by": act["created_by"], "created_at": act["created_at"]}
            return {"check_id": check and check.id, "reason": reason, **who}

        grounds = [ground(c, c.finding, c.result) for c in self.failures if c.result]
        if ruling := self.explanation.ruling:
            grounds.append(ground(None, ruling["reason"], ruling))
        if self.ruled_out and not grounds:
            hypothesis = self.hypothesis
            refuted = {"created_by": hypothesis.concluded_by, "created_at": hypothesis.concluded_at}
            grounds.append(ground(None, "It was concluded as refuted.", refuted))
        return grounds


class Board:
    def __init__(
        self,
        investigation: Investigation,
        explanations: list[Explanation],
        checks: list[Check],
        as_of: datetime | None = None,
    ) -> None:
        self.as_of = as_of
        self.investigation = investigation
        self.checks = checks
        self.by_key = {each.key: BoardRow(each, each.hypothesis) for each in explanations}
        for check in checks:
            weight = check.weight
            for key, cell in check.cells.items():
                row, kind = self.by_key[key], ranking.EVIDENCE_TYPES.get(cell["rating"])
                row.cost += weight * ranking.COSTS.get(cell["rating"], 0)
                row.ratings += kind is not None
                row.in_favour |= kind == EvidenceType.SUPPORTING
                if is_failure(cell):
                    row.failures.append(check)
                elif kind == EvidenceType.CONTRADICTING:
                    row.against += 1
        self.scores = {
            key: row.cost for key, row in self.by_key.items() if row.stands and row.ratings
        }
        for key, rank in ranking.ranks(self.scores).items():
            self.by_key[key].rank = rank
        self.rows = sorted(
            self.by_key.values(),
            key=lambda row: (not row.stands, row.rank is None, row.rank, row.explanation.number),
        )
        self.standing = [row for row in self.rows if row.stands]
        self.leaders = [row for row in self.rows if row.rank == 1]
        self.ruled_out = [row for row in self.rows if row.ruled_out]
        self.open_checks = [check for check in checks if not check.result and check.outcomes]

    @cached_property
    def leads(self) -> list[Lead]:
        return leads_of(self.investigation)

    @property
    def supported(self) -> list[BoardRow]:
        return [row for row in self.standing if row.hypothesis.verdict]

    @property
    def phase(self) -> str:
        if self.investigation.verdict or (self.ruled_out and len(self.standing) <= 1):
            return "converge"
        if self.ruled_out:
            return "rule out"
        return "test" if self.checks else "propose" if self.rows else "recall"

    @cached_property
    def headings(self) -> dict[str, BoardRow]:
        """Each explanation by its column in a file. A repeated statement also gets its label."""
        rows = self.by_key.values()
        said = Counter(folded(row.hypothesis.statement) for row in rows)
        return {
            row.hypothesis.statement
            if said[folded(row.hypothesis.statement)] == 1
            else f"{row.explanation.label}. {row.hypothesis.statement}"[
                : limits.STATEMENT_CHARS
            ]: row
            for row in rows
        }

    @property
    def else_leads(self) -> bool:
        share = self.investigation.something_else
        beaten = all(
            share is not None and share > row.hypothesis.confidence for row in self.standing
        )
        return bool(self.rows) and share is not None and beaten

    @cached_property
    def next_check(self) -> Check | None:
        """The open check expected to tell most. Those that could not be done come last."""
        if not self.investigation.is_open_for_work:
            return None
        standing = {
            row.key: row.hypothesis.confidence for row in self.standing if row.hypothesis.is_open
        }
        something_else = self.investigation.something_else
        gains = {
            check: ranking.expected_gain(
                standing, something_else, check.predictions, check.outcomes
            )
            for check in self.open_checks
        }
        useful = [check for check, gain in gains.items() if gain > 0]
        return max(useful, key=lambda check: (not check.note, gains[check]), default=None)

    def _scores_without(self, check: Check) -> dict[str, float]:
        scores = {}
        for key, row in self.by_key.items():
            rating = check.rating_of(key) or ""
            is_rated = row.ratings - (rating in ranking.EVIDENCE_TYPES) > 0
            other_failures = [each for each in row.failures if each != check]
            if is_rated and row.standing_given(other_failures) == Standing.STANDS:
                scores[key] = row.cost - check.weight * ranking.COSTS.get(rating, 0)
        return scores

    @cached_property
    def pivotal_checks(self) -> list[Check]:
        """Those whose removal alone changes the leader."""
        leaders = ranking.leaders(self.scores)
        done = (check for check in self.checks if check.result)
        return [check for check in done if ranking.leaders(self._scores_without(check)) != leaders]

    def roles_of(self, finding: Finding) -> set[str]:
        """What a survey's finding has been made on this board."""
        made = {
            "explanation": any(r.hypothesis.statement == finding.as_explanation for r in self.rows),
            "observation": any(check.question == finding.text for check in self.checks),
        }
        return {role for role, is_there in made.items() if is_there}

    @staticmethod
    def views_on(check: Check) -> dict[str, object]:
        """What each explanation has said of a check: its prediction, or else its rating."""
        ratings = {
            key: cell["rating"] for key, cell in check.cells.items() if cell["rating"] != "NA"
        }
        return {**ratings, **{key: frozenset(each) for key, each in check.predictions.items()}}

    @classmethod
    def tells_apart(cls, check: Check) -> bool:
        views = cls.views_on(check)
        return len(views) < 2 or len(set(views.values())) > 1

    @cached_property
    def look_alikes(self) -> list[tuple[str, str]]:
        views: dict[str, dict[UUID, object]] = defaultdict(dict)
        for check in self.checks:
            for key, view in self.views_on(check).items():
                views[key][check.id] = view
        return ranking.never_differ({row.key: views[row.key] for row in self.standing})

    @property
    def flags(self) -> list[Notice]:
        found = {}
        if (final := self.investigation.final_verdict) and final["leans_on_retracted"]:
            found["retracted_result"] = "The verdict leaned on a result that has been retracted."
        if (distrust := self.investigation.distrust) and not (
            found and distrust == Distrust.RETRACTED_EVIDENCE
        ):
            found[distrust] = self.investigation.distrust_in_words or ""
        if lapsed := self.investigation.lapsed_verdict:
            found["verdict_lapsed"] = (
                f"The provisional verdict {quoted(lapsed['summary'])} has lapsed: "
                f"{lapsed['reason']}"
            )
        if self.investigation.is_open_for_work:
            if len(self.rows) == 1:
                found["one_explanation"] = (
                    "There is only one explanation. What else would fit the same facts?"
                )
            if self.rows and not self.standing:
                found["all_ruled_out"] = (
                    "Every explanation is out. Propose another, or give the verdict Not found."
                )
            if self.look_alikes:
                pairs = "; ".join(
                    " and ".join(self.by_key[key].explanation.label for key in pair)
                    for pair in self.look_alikes[:5]
                )
                found["never_differ"] = f"No check so far tells these apart: {pairs}."
        return [Notice(code=code, message=message) for code, message in found.items()]


def investigations_in(workspace: Workspace) -> QuerySet[Investigation]:
    return workspace.investigation_set.order_by("-updated_at", "-id")


def get_investigation(workspace: Workspace, investigation_id: Id) -> Investigation:
    return find(investigations_in(workspace), investigation_id, "investigation")


def board_of(investigation: Investigation) -> Board:
    # Checks first: a cell can name only an explanation that was already there.
    checks = list(investigation.checks.order_by("number"))
    explanations = list(investigation.explanations.select_related("hypothesis").order_by("number"))
    for explanation in explanations:
        explanation.hypothesis.workspace = investigation.workspace
    return Board(investigation, explanations, checks)


def list_investigations(
    workspace: Workspace,
    statuses: Sequence[str] = (),
    channel: str | None = None,
    author: str | None = None,
) -> QuerySet[Investigation]:
    wanted = {"status__in": statuses, "channel": channel, "created_by": author}
    found = investigations_in(workspace).filter(**{name: v for name, v in wanted.items() if v})
    firing = Alert.objects.filter(investigation=OuterRef("pk"), resolved_at=None)
    return found.annotate(is_firing=Exists(firing))


def count_by_status(workspace: Workspace) -> dict[str, int]:
    return dict(workspace.investigation_set.values_list("status").annotate(count=Count("*")))

"""A probe: a query that yields one number, and the thresholds that make the number an outcome."""

import math
import operator
import sys
from datetime import datetime, tzinfo
from enum import StrEnum
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from tracker.method import fields, limits
from tracker.method.board_data import StoredProbe
from tracker.method.errors import CouldNotCheck, InvalidField
from tracker.method.periods import Period
from tracker.method.ranking import OTHER
from tracker.method.times import OptionalMoment, as_deadline, as_instant

_HOLDS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


class SourceKind(StrEnum):
    LOGS = "logs"
    SQL = "sql"
    PROMETHEUS = "prometheus"
    GIT = "git"
    MCP = "mcp"

    @property
    def query_help(self) -> str:
        return _QUERY_HELP[self]

    @property
    def look_help(self) -> str:
        return _LOOK_HELP[self]

    @property
    def counts(self) -> bool:
        return self in (SourceKind.LOGS, SourceKind.GIT)


_QUERY_HELP = {
    SourceKind.LOGS: "A regular expression. The number is the lines that match it.",
    SourceKind.SQL: "A SELECT that gives one number. It may compare a time with :since and :until.",
    SourceKind.PROMETHEUS: (
        "PromQL that gives one value, read at the end of the period. $range is its length."
    ),
    SourceKind.GIT: "A path, or a dot for all. The number is the commits that touch it.",
    SourceKind.MCP: 'A tool, its arguments and where the number is: errors {"app": "web"} .total',
}
_LOOK_HELP = {
    SourceKind.LOGS: "A regular expression. Gives the lines that match, or their counts.",
    SourceKind.SQL: f"A SELECT. Gives up to {limits.LOOK_ROWS} rows.",
    SourceKind.PROMETHEUS: "PromQL, read across the period. `search WORD` lists metrics.",
    SourceKind.GIT: (
        "Commits' hashes give their diffs. A path or a dot lists commits. "
        "`search TEXT` lists those with that text in a changed line."
    ),
    SourceKind.MCP: 'A tool and its arguments: errors {"app": "web"}',
}
# The ratio of something to nothing. JSON has no infinity, and this passes every threshold alike.
UNBOUNDED = sys.float_info.max


class Threshold(BaseModel):
    outcome: fields.Name
    op: Literal["<", "<=", "==", ">=", ">"]
    value: fields.Number


class Query(BaseModel):
    """What a source is asked, with its period in UTC."""

    source: str
    query: str
    files: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    exclude: str | None = None

    @property
    def period(self) -> Period:
        return Period.between(self.since, self.until)


class ComparedQuery(Query):
    """Set against other data, a number for only part of its period would invent a change."""


class Narrowed(BaseModel):
    """What a caller may add to a query."""

    exclude: fields.OptionalText = Field(
        None, description="For logs and git: leave out what also matches this."
    )
    files: fields.OptionalName = Field(None, description="For logs: a pattern like api/*.log.")
    since: OptionalMoment = None
    until: OptionalMoment = None

    def in_utc(self, zone: tzinfo, field: str) -> Self:
        since = self.since and as_instant(self.since, zone)
        until = self.until and as_deadline(self.until, zone)
        if since and until and since >= until:
            raise InvalidField(field, "A period's since must be before its until.")
        return self.model_copy(update={"since": since, "until": until})

    def check_fits(self, kind: SourceKind, field: str) -> None:
        if self.exclude and not kind.counts:
            raise InvalidField(field, f"A {kind} query can't have an exclude. Put it in the query.")


class Baseline(Narrowed):
    """The control. What it leaves out is as in the probe, but a period is replaced whole."""

    compare: Literal["ratio", "difference"] = Field(
        description="The probe's number divided by the baseline's, or less it."
    )
    query: fields.OptionalText = None

    def applied_to(self, query: Query) -> Query:
        changed: dict[str, Any] = {"files": self.files or query.files}
        if self.query or self.exclude:
            changed |= {"query": self.query or query.query, "exclude": self.exclude}
        if self.since or self.until:
            changed |= {"since": self.since, "until": self.until}
        return Query.model_validate({**dict(query), **changed})

    def compared(self, measured: float, baseline: float) -> float:
        if self.compare == "difference":
            return measured - baseline
        if baseline:
            return max(-UNBOUNDED, min(measured / baseline, UNBOUNDED))
        if not measured:
            raise CouldNotCheck("both numbers are zero, so they have no ratio.")
        return math.copysign(UNBOUNDED, measured)


class Measurement(Narrowed):
    """A probe without its thresholds."""

    source: fields.Slug
    query: fields.Text
    baseline: Baseline | None = None

    def with_periods_in_utc(self, zone: tzinfo) -> Self:
        pinned = self.in_utc(zone, "probe")
        if self.baseline:
            pinned.baseline = self.baseline.in_utc(zone, "baseline")
            own, control = pinned.queries()
            if own == control:
                raise InvalidField("baseline", "A baseline needs another query or another period.")
        return pinned

    def queries(self) -> list[Query]:
        """Its own and then its baseline's, once its periods are in UTC."""
        own = Query.model_validate(dict(self))
        return [own, self.baseline.applied_to(own)] if self.baseline else [own]


class Probe(Measurement):
    thresholds: Annotated[list[Threshold], Field(min_length=1, max_length=limits.OUTCOMES)]
    otherwise: fields.OptionalName = Field(
        None, description="The outcome if no threshold holds; else other."
    )

    @property
    def outcomes(self) -> list[str]:
        named = [*(each.outcome for each in self.thresholds), self.otherwise]
        return list(dict.fromkeys(filter(None, named)))

    def outcome_of(self, value: float) -> str:
        holding = (each for each in self.thresholds if _HOLDS[each.op](value, each.value))
        return next((each.outcome for each in holding), self.otherwise or OTHER)

    def possible_outcomes(self, kind: SourceKind) -> set[str]:
        """Those that some number would give. A count is whole, and never negative."""
        edges = sorted(each.value for each in self.thresholds)
        between = [low / 2 + high / 2 for low, high in pairwise(edges)]
        tried = [edges[0] - 1, *edges, *between, edges[-1] + 1, 0]
        compare = self.baseline and self.baseline.compare
        if kind.counts and compare != "ratio":
            tried = [math.floor(value) + step for value in tried for step in (0, 1)]
        if kind.counts and compare != "difference":
            tried = [max(0, value) for value in tried]
        return set(map(self.outcome_of, tried))

    def pinned(self, zone: tzinfo) -> StoredProbe:
        """As it is stored, with its period in UTC."""
        pinned = self.with_periods_in_utc(zone)
        # Without these it is stored as release 1.0.0 stored it, and so compares equal.
        unused = {name for name in ("exclude", "baseline") if not getattr(self, name)}
        return to_jsonable_python(pinned, exclude=unused)


class Reading(Query):
    """What a probe's result keeps."""

    value: float
    excerpt: str
    read_at: datetime
    measured: float | None = Field(None, description="With a baseline: the query's own number.")
    baseline_value: float | None = None

    def in_words(self) -> str:
        if self.measured is None or self.baseline_value is None:
            return f"The probe gave {self.value:.15g}."
        number = "a ratio without bound" if abs(self.value) == UNBOUNDED else f"{self.value:.6g}"
        return (
            f"The probe gave {number}: {self.measured:.6g} against a baseline of "
            f"{self.baseline_value:.6g}."
        )


class NewLook(Narrowed):
    query: fields.Text
    count_by: fields.OptionalName = Field(
        None, description="For logs: count by minute, hour, file, pattern or a field's name."
    )
    context: int = Field(0, ge=0, le=5, description="For logs: lines to show around each match.")


class LookQuery(Query):
    count_by: str | None = None
    context: int = 0

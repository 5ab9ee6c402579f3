"""A probe: a query that yields one number, and the thresholds that make the number an outcome."""

import operator
from datetime import datetime, tzinfo
from enum import StrEnum
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from tracker.method import fields, limits
from tracker.method.board_data import StoredProbe
from tracker.method.errors import InvalidField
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
    def counts(self) -> bool:
        return self in (SourceKind.LOGS, SourceKind.GIT)


_QUERY_HELP = {
    SourceKind.LOGS: "A regular expression. The number is the lines that match it.",
    SourceKind.SQL: "A SELECT that gives one number. It may use :since and :until.",
    SourceKind.PROMETHEUS: (
        "PromQL that gives one value, read at the end of the period. $range is its length."
    ),
    SourceKind.GIT: "A path, or a dot for all. The number is the commits that touch it.",
    SourceKind.MCP: 'A tool, its arguments and where the number is: errors {"app": "web"} .total',
}


class Threshold(BaseModel):
    outcome: fields.Name
    op: Literal["<", "<=", "==", ">=", ">"]
    value: fields.Number


class Probe(BaseModel):
    source: fields.Slug
    query: fields.Text
    files: fields.OptionalName = Field(None, description="For logs: a pattern like api/*.log.")
    since: OptionalMoment = None
    until: OptionalMoment = None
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
        if kind.counts:
            tried = [max(0, int(value) + step) for value in tried for step in (0, 1)]
        return set(map(self.outcome_of, tried))

    def pinned(self, zone: tzinfo) -> StoredProbe:
        """As it is stored, with its period in UTC."""
        since = self.since and as_instant(self.since, zone)
        until = self.until and as_deadline(self.until, zone)
        if since and until and since >= until:
            raise InvalidField("probe", "A probe's since must be before its until.")
        return to_jsonable_python(self.model_copy(update={"since": since, "until": until}))


class Query(BaseModel):
    """What a source is asked: a probe without its thresholds."""

    source: str
    query: str
    files: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def covers(self, moment: datetime) -> bool:
        return (self.since or moment) <= moment <= (self.until or moment)


class Reading(Query):
    """What a probe's result keeps."""

    value: float
    excerpt: str
    read_at: datetime

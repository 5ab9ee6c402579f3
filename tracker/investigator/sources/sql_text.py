"""Telling a statement's code from its strings and comments, and what both databases offer."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from tracker.method.errors import CouldNotCheck
from tracker.method.probes import Query

CELL_CHARS = 1_000
BOUND = re.compile(r"(?<![:\w]):(since|until)\b")
_NOT_CODE = re.compile(
    r"""(?P<name>"[^"]*"|`[^`]*`)|\b[eE]'(?:[^'\\]|\\.)*'|'[^']*'"""
    r"|(?P<comment>--[^\r\n]*|/\*.*?\*/)|(?<!\w)\$(?P<tag>\w*)\$.*?\$(?P=tag)\$",
    re.DOTALL,
)


class Table(NamedTuple):
    name: str
    # As a statement names it.
    quoted: str
    # Each column's type, by its name.
    columns: dict[str, str]


class Database(Protocol):
    def prepare(self, query: Query) -> str:
        """Its statement, with the period filled in."""

    def first_values(self, statement: str) -> tuple[str, list[Any], str]:
        """The only column's name, up to two of its values, and any remark on them."""

    def rows(self, statement: str, most: int) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The columns' names, and the rows with long values cut short."""

    def tables(self) -> list[Table]: ...

    def time_columns(self, table: Table) -> list[str]: ...

    def seconds_of(self, column: str) -> str:
        """An expression for a time column, as seconds since 1970."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def masked(statement: str) -> str:
    """As long as the statement, with blanks for its comments and for what its strings hold."""

    def blank(found: re.Match[str]) -> str:
        size = len(found[0])
        return found["name"] or (" " * size if found["comment"] else f"'{' ' * (size - 2)}'")

    return _NOT_CODE.sub(blank, statement)


def replace_in_code(
    pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], statement: str
) -> str:
    for found in reversed(list(pattern.finditer(masked(statement)))):
        statement = statement[: found.start()] + replacement(found) + statement[found.end() :]
    return statement


def uses_period(statement: str) -> bool:
    return bool(BOUND.search(masked(statement)))


def with_period(statement: str, query: Query, literal: Callable[[datetime], str]) -> str:
    def given(found: re.Match[str]) -> str:
        if not (moment := getattr(query, found[1])):
            raise CouldNotCheck(f"the query uses :{found[1]}, which the probe doesn't give.")
        return literal(moment)

    return replace_in_code(BOUND, given, statement)

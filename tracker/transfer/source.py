"""What the readers of all formats have in common."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated, Any, Literal, Protocol, TypeVar, get_args

from pydantic import BaseModel
from pydantic_core import to_json

from tracker.access.actor import Actor
from tracker.method import fields
from tracker.method.errors import Refusal
from tracker.models import Workspace

Item = TypeVar("Item")
# Told how many are done, and of how many.
Progress = Callable[[int, int], object]

DEFAULT_AUTHOR = "imported"
Scale = Literal["fraction", "percent", "mixed"]
DateOrder = Literal["day-first", "month-first"]
SCALES, DATE_ORDERS = get_args(Scale), get_args(DateOrder)
_ONE = {"hypotheses": "hypothesis", "pieces of evidence": "piece of evidence"}


class Options(BaseModel):
    author: fields.OptionalName = None
    # {field: column}. An empty column leaves the field out.
    mapping: dict[str, str] = {}
    confidence_scale: Annotated[Scale | None, fields.BlankIsUnset] = None
    date_order: Annotated[DateOrder | None, fields.BlankIsUnset] = None
    skip_bad_rows: bool = False


class Undecided(Refusal):
    """The file can be read once `option` is set. Guessing could misread it in silence."""

    def __init__(
        self,
        option: str,
        message: str,
        columns: list[str] | None = None,
        mapping: dict[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.option, self.columns = option, columns or []
        self.mapping = mapping or {}


@dataclass
class Report:
    """What an import did, or would do."""

    format: str
    added: Counter[str] = field(default_factory=Counter)
    already_here: int = 0
    notes: list[str] = field(default_factory=list)
    # For the preview of a spreadsheet.
    sample: list[Any] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        added = ", ".join(
            f"{count:,} {_ONE.get(what, what.removesuffix('s')) if count == 1 else what}"
            for what, count in self.added.items()
            if count
        )
        already = f" {self.already_here:,} already here." if self.already_here else ""
        return f"{added or 'nothing new'}.{already}"


class Importable(Protocol):
    """A file that has been checked from end to end."""

    def preview(self, workspace: Workspace | None) -> Report: ...

    def store(self, actor: Actor, progress: Progress | None = None) -> Report:
        """Writes in short transactions, so others can write between and a second run resumes."""


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def fingerprint(value: Any) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:32]

"""What the readers of all formats have in common."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated, Any, Literal, Protocol, TypeVar, get_args

from pydantic import AfterValidator, BaseModel
from pydantic_core import to_json

from tracker.access.actor import Actor
from tracker.method import fields
from tracker.method.errors import Refusal
from tracker.models import Import, Workspace

Item = TypeVar("Item")
# Told how many are done, and of how many.
Progress = Callable[[int, int], object]

DEFAULT_AUTHOR = "imported"
Scale = Literal["fraction", "percent", "mixed", "out-of-ten"]
DateOrder = Literal["day-first", "month-first"]
Meaning = Literal["yes", "no", "ambiguous", "open"]
SCALES, DATE_ORDERS, MEANINGS = get_args(Scale), get_args(DateOrder), get_args(Meaning)
_ONE = {"hypotheses": "hypothesis", "pieces of evidence": "piece of evidence"}


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ValueError("Name an encoding like utf-8, cp1252 or mac-roman") from None
    return name


class Options(BaseModel):
    sheet: fields.OptionalName = None
    encoding: Annotated[
        Annotated[fields.Name, AfterValidator(_known_encoding)] | None, fields.BlankIsUnset
    ] = None
    # What words in the outcome column mean.
    outcomes: dict[str, Meaning] = {}
    author: fields.OptionalName = None
    # {field: column}. An empty column leaves the field out.
    mapping: dict[str, str] = {}
    confidence_scale: Annotated[Scale | None, fields.BlankIsUnset] = None
    date_order: Annotated[DateOrder | None, fields.BlankIsUnset] = None
    skip_bad_rows: bool = False


@dataclass
class Layout:
    """How a spreadsheet was read, and what else a reader could choose."""

    columns: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    encoding: str = ""
    # Words in the outcome column that have no known meaning.
    words: list[str] = field(default_factory=list)


class Undecided(Refusal):
    """The file can be read once `option` is set. Guessing could misread it in silence."""

    def __init__(self, option: str, message: str, layout: Layout | None = None) -> None:
        super().__init__(message)
        self.option, self.layout = option, layout or Layout()


@dataclass
class Report:
    """What an import did, or would do."""

    format: str
    added: Counter[str] = field(default_factory=Counter)
    already_here: int = 0
    # Rows that were here, and that it concludes or reads anew.
    changed: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    # For the preview of a spreadsheet.
    sample: list[Any] = field(default_factory=list)
    layout: Layout | None = None

    @property
    def summary(self) -> str:
        added = ", ".join(
            f"{count:,} {_ONE.get(what, what.removesuffix('s')) if count == 1 else what}"
            for what, count in self.added.items()
            if count
        )
        others = {**self.changed, "already here": self.already_here}
        return f"{added or 'nothing new'}." + "".join(
            f" {count:,} {what}." for what, count in others.items() if count
        )


class Importable(Protocol):
    """A file whose every row has been read."""

    def preview(self, workspace: Workspace | None) -> Report: ...

    def rehearse(self, workspace: Workspace | None) -> None:
        """Checks whatever shows only once its rows are together, and leaves nothing behind."""

    def store(self, actor: Actor, run: Import, progress: Progress) -> Report:
        """Writes in short transactions, so that others can write between them."""


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def fingerprint(value: Any) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:32]

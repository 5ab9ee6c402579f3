"""What the readers of all formats have in common."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Protocol, TypeVar

from pydantic import BaseModel

from tracker.access.actor import Actor
from tracker.method import fields
from tracker.models import Workspace

Item = TypeVar("Item")
# Told how many are done, and of how many.
Progress = Callable[[int, int], object]

DEFAULT_AUTHOR = "imported"


class Options(BaseModel):
    author: fields.OptionalName = None


@dataclass
class Report:
    """What an import did, or would do."""

    format: str
    added: Counter[str] = field(default_factory=Counter)
    already_here: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        added = ", ".join(f"{count:,} {what}" for what, count in self.added.items() if count)
        already = f" {self.already_here:,} already here." if self.already_here else ""
        return f"{added or 'nothing new'}.{already}"


class Source(Protocol):
    """A file that has been checked from end to end."""

    def preview(self, workspace: Workspace | None) -> Report: ...

    def store(self, actor: Actor, progress: Progress | None = None) -> Report:
        """Writes in short transactions, so others can write between and a second run resumes."""


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch

"""Finding one row by id, and one page of many."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Generic, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet
from pydantic import BaseModel, Field

from tracker.method import limits
from tracker.method.errors import NotFound

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")
Id = UUID | str


def not_found(noun: str) -> NotFound:
    return NotFound(f"There is no such {noun} in this workspace. Check the id.")


def as_uuid(row_id: Id, noun: str) -> UUID:
    try:
        return row_id if isinstance(row_id, UUID) else UUID(row_id)
    except ValueError:
        raise not_found(noun) from None


def find(rows: QuerySet[Row], row_id: Id, noun: str) -> Row:
    """`rows` is already limited to one workspace, so another's row is simply absent."""
    for row in rows.filter(id=as_uuid(row_id, noun)):
        return row
    raise not_found(noun)


class Paging(BaseModel):
    offset: Annotated[int, Field(ge=0, le=limits.OFFSET)] = 0
    limit: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 50


class LongPaging(Paging):
    limit: Annotated[int, Field(ge=1, le=limits.LONG_PAGE_ROWS)] = 50


@dataclass
class Page(Generic[Item]):
    items: list[Item]
    total: int
    offset: int
    limit: int

    @property
    def number(self) -> int:
        return self.offset // self.limit + 1

    @property
    def end(self) -> int:
        return self.offset + len(self.items)


def page_of(rows: QuerySet[Row, Item], paging: Paging) -> Page[Item]:
    items = list(rows[paging.offset : paging.offset + paging.limit])
    return Page(items, rows.count(), paging.offset, paging.limit)


def in_chunks(rows: QuerySet[Row, Item], size: int) -> Iterator[list[Item]]:
    """For a reader who may stop early. Outside a snapshot, PostgreSQL would find them all first."""
    remaining = rows.iterator(size)
    while chunk := list(islice(remaining, size)):
        yield chunk
        size = min(2 * size, limits.LONG_PAGE_ROWS)


def page_of_list(items: list[Item], paging: Paging) -> Page[Item]:
    shown = items[paging.offset : paging.offset + paging.limit]
    return Page(shown, len(items), paging.offset, paging.limit)

"""The one way in which rows of the record are saved.

An action adds a new row, holds one that it has read, or removes one. Whatever it then assigns to an
added or held row is saved before its next query and when it ends, so no query reads a stale row.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from django.db.models import Model

from tracker.actions import log
from tracker.models import Event, direct

Row = TypeVar("Row", bound=Model)
Values = dict[str, Any]


@cache
def columns_of(model: type[Model]) -> tuple[str, ...]:
    return tuple(field.attname for field in model._meta.concrete_fields)


def values_of(row: Model) -> Values:
    loaded = vars(row)
    return {name: loaded[name] for name in columns_of(type(row))}


@dataclass
class Held:
    row: Any
    # Its columns when this action first read it, and when it was last saved. None if it is new.
    original: Values | None
    saved: Values | None

    @property
    def is_unsaved(self) -> bool:
        return self.saved is None or not self.saved.items() <= vars(self.row).items()

    def is_new_or_differs_in(self, *columns: str) -> bool:
        before = self.original
        return before is None or any(before[name] != getattr(self.row, name) for name in columns)

    def unsaved_columns(self) -> list[str]:
        now = values_of(self.row)
        return [name for name in now if self.saved is None or now[name] != self.saved[name]]


class Rows:
    def __init__(self, before_saving: Callable[[list[Held]], None]) -> None:
        self._before_saving = before_saving
        self._held: dict[tuple[type[Model], Any], Held] = {}
        # New rows whose key the database assigns. They can't be changed once they are saved.
        self._appended: dict[type[Model], list[Any]] = defaultdict(list)
        self._is_saving = False
        self.removed: list[Model] = []

    def add(self, row: Row) -> Row:
        if row.pk is None:
            self._appended[type(row)].append(row)
        else:
            self._held[type(row), row.pk] = Held(row, None, None)
        return row

    def add_derived(self, model: type[Model], values: Values) -> None:
        """For a table that follows from the record, whose rows nothing reads back in the action."""
        self._appended[model].append(direct.blank_but_for(model, values))

    def hold(self, row: Row) -> Row:
        """The caller has locked it. If it is held already, that copy comes back."""
        values = values_of(row)
        return self._held.setdefault((type(row), row.pk), Held(row, values, values)).row

    def remove(self, row: Model) -> None:
        self.removed.append(row)
        held = self._held.pop((type(row), row.pk), None)
        if held is None or held.saved is not None:
            type(row)._default_manager.filter(pk=row.pk).delete()

    def get(self, model: type[Row], pk: Any) -> Row | None:
        held = self._held.get((model, pk))
        return held.row if held else None

    def all(self, model: type[Model]) -> list[Held]:
        return [held for held in self._held.values() if type(held.row) is model]

    def original(self, row: Model) -> Values | None:
        """Its columns before this action, or None if this action made it."""
        held = self._held.get((type(row), row.pk))
        return held.original if held else values_of(row)

    def save_before_query(self, execute: Callable[..., Any], *query: Any) -> Any:
        """For `connection.execute_wrapper`."""
        self.save()
        return execute(*query)

    def save(self) -> None:
        if self._is_saving:
            return
        self._is_saving = True
        try:
            if unsaved := [held for held in self._held.values() if held.is_unsaved]:
                self._before_saving(unsaved)
                self._write(unsaved)
            while self._appended:
                model, rows = self._appended.popitem()
                (log.append if model is Event else direct.insert)(rows)
        finally:
            self._is_saving = False

    @staticmethod
    def _write(unsaved: list[Held]) -> None:
        # Foreign keys are checked at the commit, so the order of the tables doesn't matter.
        new = defaultdict(list)
        for held in unsaved:
            if held.saved is None:
                new[type(held.row)].append(held.row)
            else:
                direct.update(held.row, held.unsaved_columns())
            held.saved = values_of(held.row)
        for rows in new.values():
            direct.insert(rows)

"""Which of a spreadsheet's rows are here already, and what importing each then does."""

from collections import defaultdict
from contextlib import suppress
from typing import Literal, NamedTuple
from uuid import UUID

from django.db.models import Q

from tracker.access.actor import Actor
from tracker.actions.imports.rows import (
    ImportedForecaster,
    ImportedRow,
    add_forecasts,
    add_row,
    conclude_row,
)
from tracker.actions.imports.undoing import delete_hypotheses, untouched
from tracker.actions.journal import Journal
from tracker.actions.writing import writing
from tracker.method.lifecycle import OPEN
from tracker.method.roles import Power
from tracker.models import Hypothesis, Import, ImportedItem, Workspace
from tracker.models.locking import current_action_id


class Step(NamedTuple):
    row: ImportedRow
    kind: Literal["hypotheses", "same", "concluded", "corrected", "reworded", "left"]
    here: Hypothesis | None = None
    # Those of its forecasters who were not in the earlier file.
    newcomers: list[ImportedForecaster] = []

    @property
    def has_other_confidence(self) -> bool:
        """Than the one that was imported, which stays."""
        here, said = self.here, self.row.confidence
        if not (here and here.imported_at and self.kind in ("same", "concluded")):
            return False
        is_plain = not (self.row.own_id or self.row.forecasters)
        return is_plain and said is not None and said != here.opening_forecast


def _as_uuid(text: str | None) -> UUID | None:
    with suppress(ValueError):
        return UUID(text or "")
    return None


def _can_conclude(here: Hypothesis) -> bool:
    """What has been tested or reviewed here is concluded here, at the gate."""
    is_worked_on = here.board_id or here.has_reviews or any(here.evidence_counts.values())
    return bool(here.imported_at) and here.status in OPEN and not (is_worked_on or here.is_archived)


class _Earlier:
    """What a workspace holds of one batch. `claimed` is what other rows of the file stand for."""

    def __init__(self, workspace: Workspace, batch: list[ImportedRow], claimed: set[UUID]) -> None:
        self.claimed = claimed
        names = {
            each
            for row in batch
            for each in (row.import_id, row.id_while_open, *row.earlier_ids.values())
        }
        hashes = Q(cells_hash__in={row.cells_hash for row in batch}) | Q(
            forecast_hash__in={row.forecast_hash for row in batch}
        )
        items = [
            item
            for item in ImportedItem.objects.filter(hashes).select_related("run").order_by("id")
            if item.run.workspace_id == workspace.pk
        ]
        own_ids = {_as_uuid(row.own_id) for row in batch if row.own_id}
        by_id = Hypothesis.objects.in_bulk(
            (own_ids - {None}) | {item.hypothesis_id for item in items}
        )
        self.by_id = {key: each for key, each in by_id.items() if each.workspace_id == workspace.pk}
        self.by_name = {
            each.import_id: each for each in workspace.hypothesis_set.filter(import_id__in=names)
        }
        self.by_cells = {item.cells_hash: item for item in items if item.cells_hash}
        self.by_forecast = defaultdict(list)
        for item in items:
            self.by_forecast[item.forecast_hash].append(self.by_id[item.hypothesis_id])
        self.untouched = untouched([item for item in items if not item.only_concluded])

    def _by_forecast(self, row: ImportedRow) -> Hypothesis | None:
        """With no date, the same words at the same odds may well be another forecast."""
        is_dated = row.created_at or row.deadline
        open_before = [self.by_name[row.id_while_open]] if row.id_while_open in self.by_name else []
        for each in open_before + (
            self.by_forecast[row.forecast_hash] if row.forecast_hash else []
        ):
            has_resolved = row.outcome and each.status in OPEN
            if each.id not in self.claimed and (has_resolved or is_dated):
                return each
        return None

    def step_for(self, row: ImportedRow) -> Step:
        if (
            item := self.by_cells.get(row.cells_hash or "")
        ) and item.hypothesis_id not in self.claimed:
            here = self.by_id[item.hypothesis_id]
            if item.reading_hash == row.reading_hash:
                return Step(row, "same", here)
            holder = self.by_name.get(row.import_id, here)
            can_replace = here.id in self.untouched and holder.id == here.id
            return Step(row, "corrected" if can_replace else "left", here)
        named = [
            self.by_name[each]
            for each in (row.import_id, *row.earlier_ids.values())
            if each in self.by_name
        ]
        found = (
            self.by_id.get(_as_uuid(row.own_id))
            or next(iter(named), None)
            or self._by_forecast(row)
        )
        if not found:
            return Step(row, "hypotheses", newcomers=row.forecasters)
        names = {name for each in named for name in each.ledger.get("forecasters", ())}
        names |= {name for name, each in row.earlier_ids.items() if each in self.by_name}
        newcomers = [each for each in row.forecasters if each.name not in names]
        if found.statement != row.statement and row.import_id.startswith("id:") and not row.own_id:
            return Step(row, "reworded", found)
        if row.outcome in (None, found.verdict):
            return Step(row, "same", found, newcomers)
        return Step(row, "concluded" if _can_conclude(found) else "left", found, newcomers)


def plan_rows(
    workspace: Workspace | None, claimed: set[UUID], batch: list[ImportedRow]
) -> list[Step]:
    if not workspace:
        return [Step(row, "hypotheses", newcomers=row.forecasters) for row in batch]
    earlier, steps = _Earlier(workspace, batch, claimed), []
    for row in batch:
        steps.append(step := earlier.step_for(row))
        if step.here:
            claimed.add(step.here.id)
    return steps


def _take(journal: Journal, run: Import, step: Step) -> UUID | None:
    row = step.row
    if step.here and step.kind != "corrected":
        if not (step.newcomers or step.kind == "concluded"):
            return None
        hypothesis = journal.lock(step.here.id)
        add_forecasts(journal, hypothesis, step.newcomers)
        if not (step.kind == "concluded" and _can_conclude(hypothesis)):
            return None
        conclude_row(journal, hypothesis, row)
    else:
        hypothesis = add_row(journal, row)
    item = ImportedItem(
        run_id=run.id,
        hypothesis_id=hypothesis.id,
        action_id=current_action_id(),
        only_concluded=step.kind == "concluded",
        cells_hash=row.cells_hash,
        forecast_hash=row.forecast_hash,
        reading_hash=row.reading_hash,
    )
    journal.rows.add(item)
    return hypothesis.id


def store_rows(
    actor: Actor, run: Import, claimed: set[UUID], batch: list[ImportedRow]
) -> list[Step]:
    with writing(actor, Power.ADMINISTER, notifies=False) as journal:
        journal.lock_workspace()
        steps = plan_rows(actor.workspace, claimed, batch)
        delete_hypotheses(
            journal, [step.here.id for step in steps if step.here and step.kind == "corrected"]
        )
        claimed.update(filter(None, [_take(journal, run, step) for step in steps]))
        return steps

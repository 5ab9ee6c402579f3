"""A hypothesis's plan as it was when testing began, and what has been changed since."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from tracker.method.events.files import FileAttached
from tracker.method.events.hypotheses import StatusChanged, Updated
from tracker.method.lifecycle import AMENDABLE, Status
from tracker.models import Event, Hypothesis

# The last two need no reason to change, but people write their design there too.
PLAN_FIELDS = (*AMENDABLE, "description", "context")


@dataclass
class Plan:
    hypothesis: Hypothesis

    @cached_property
    def amendments(self) -> list[Event]:
        """Oldest first."""
        if not self.hypothesis.testing_started_at:
            return []
        types = [each.event_type for each in (StatusChanged, Updated, FileAttached)]
        found, has_begun = [], False
        for event in self.hypothesis.events.filter(event_type__in=types).order_by("sequence"):
            match payload := event.payload:
                case StatusChanged(new_status=Status.TESTING):
                    has_begun = True
                case Updated() if has_begun and payload.edits().keys() & PLAN_FIELDS:
                    found.append(event)
                case FileAttached(amendment=True):
                    found.append(event)
        return found

    @cached_property
    def at_start(self) -> dict[str, Any]:
        """As it is now, until testing begins."""
        values = {name: getattr(self.hypothesis, name) for name in PLAN_FIELDS}
        for event in reversed(self.amendments):
            edits = event.payload.edits()
            values |= {name: edits[name].old for name in edits.keys() & PLAN_FIELDS}
        if isinstance(values["deadline"], str):
            values["deadline"] = datetime.fromisoformat(values["deadline"])
        return values

    @property
    def planned_level(self) -> float | None:
        return self.at_start["significance_level"]

    @property
    def later_file_ids(self) -> set[UUID]:
        payloads = (event.payload for event in self.amendments)
        return {each.attachment_id for each in payloads if isinstance(each, FileAttached)}

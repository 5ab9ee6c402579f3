"""Checking the stored record against its events and the rows that it summarises."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.db.models import Count

from tracker.method.events import REPLAYED, replay
from tracker.models import Event, Evidence, Workspace

_BATCH = 500
_COUNTS = ("supporting_count", "contradicting_count", "neutral_count", "retracted_count")
_COMPARED = ("status", "verdict", "confidence", "is_archived", *_COUNTS)


def _differences(hypotheses: list[dict[str, Any]]) -> Iterator[str]:
    ids = [row["id"] for row in hypotheses]
    events, rows = defaultdict(list), defaultdict(set)
    told = Event.objects.filter(hypothesis__in=ids, event_type__in=REPLAYED).order_by("sequence")
    for hypothesis_id, kind, data in told.values_list("hypothesis", "event_type", "data"):
        events[hypothesis_id].append((kind, data))
    evidence = Evidence.objects.filter(hypothesis__in=ids)
    for hypothesis_id, evidence_id, kind, retracted_at in evidence.values_list(
        "hypothesis", "id", "evidence_type", "retracted_at"
    ):
        rows[hypothesis_id].add((str(evidence_id), "retracted" if retracted_at else kind))

    for stored in hypotheses:
        state = replay(events[stored["id"]])
        counts = Counter(f"{kind}_count" for kind in state.evidence.values())
        expected = {**asdict(state), **{name: counts[name] for name in _COUNTS}}
        for name in _COMPARED:
            if stored[name] != expected[name]:
                found = f"{name} is {stored[name]}, but its events say {expected[name]}"
                yield f"{stored['id']}: {found}."
        if rows[stored["id"]] != set(state.evidence.items()):
            yield f"{stored['id']}: its evidence is not what its events say."


def discrepancies(workspace: Workspace) -> Iterator[str]:
    hypotheses = workspace.hypothesis_set.values("id", *_COMPARED).iterator(_BATCH)
    while batch := list(islice(hypotheses, _BATCH)):
        yield from _differences(batch)
    key = ("channel", "status", "is_archived")
    groups = workspace.hypothesis_set.values_list(*key).annotate(count=Count("*"))
    counted = {(channel or "", *rest) for channel, *rest in groups}
    if counted != set(workspace.tallies.exclude(count=0).values_list(*key, "count")):
        yield "The counts by status differ from the hypotheses."

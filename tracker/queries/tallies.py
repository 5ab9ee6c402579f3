"""Reading the running totals, and counting what they should be."""

from typing import Any

from django.db.models import Count, QuerySet

from tracker.method import tallies
from tracker.method.tallies import Counted, Key, Tallies
from tracker.models import Tally, Workspace


def tallies_of(
    workspace: Workspace, *counted: Counted, name: str | None = None, channel: str | None = None
) -> QuerySet[Tally]:
    wanted = {part: value for part, value in (("name", name), ("channel", channel)) if value}
    return workspace.tallies.filter(counted__in=counted, count__gt=0, **wanted)


def stored_tallies(workspace: Workspace) -> Tallies:
    rows = workspace.tallies.exclude(count=0).values_list(*Key._fields, "count")
    return Tallies({Key(*key): count for *key, count in rows})


def count_rows(
    hypotheses: QuerySet[Any], evidence: QuerySet[Any], events: QuerySet[Any]
) -> Tallies:
    found = Tallies()
    for columns in hypotheses.values(*tallies.TALLIED_COLUMNS).iterator():
        found.update(tallies.of_hypothesis(columns))
    by_author = evidence.values_list("created_by", "hypothesis__channel")
    for author, channel, count in by_author.annotate(count=Count("*")):
        found[tallies.evidence_by(author, channel)] += count
    for author, count in events.values_list("created_by").annotate(count=Count("*")):
        found[tallies.events_by(author)] += count
    return +found


def count_afresh(workspace: Workspace) -> Tallies:
    return count_rows(
        workspace.hypothesis_set.all(), workspace.evidence_set.all(), workspace.event_set.all()
    )

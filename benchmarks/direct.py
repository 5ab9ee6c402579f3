"""Each user of `models/direct.py`, timed in turns with the ORM doing the same work.

.venv/bin/python -m benchmarks.direct
"""

import os
import statistics
import tempfile
import time
from functools import partial

import django

from benchmarks.measures import in_turns

SAMPLES = 300


def seconds_of(task):
    started = time.perf_counter()
    task()
    return time.perf_counter() - started


def comparisons():
    """Its name, the plain SQL, and the ORM's way. Django has to be set up first."""
    from django.db.models import Q

    from benchmarks.growth import SEED, generate
    from tracker.access import keys, names
    from tracker.access.actor import Actor
    from tracker.actions import log, signals
    from tracker.actions.journal import Journal
    from tracker.actions.keys import NewKey, create_key
    from tracker.method.events.hypotheses import Archived
    from tracker.method.names import match_key
    from tracker.models import ApiKey, Event, Follow, Relationship, Workspace, direct
    from tracker.queries import followers, hypotheses

    generate(SEED)
    workspace = Workspace.objects.get(slug="large")
    actor = Actor.of_command(workspace)
    key, secret = create_key(actor, NewKey())
    rows = workspace.hypothesis_set
    one = rows.get(id=Relationship.objects.filter(workspace=workspace).first().source_id)
    namesakes = workspace.participants.filter(match_key=match_key(actor.name))
    links = Relationship.objects.filter(Q(source=one) | Q(target=one), superseded=False)

    def events():
        return [log.new_entry(Event, Archived(), actor, one.id, one.created_at) for _ in range(2)]

    yield (
        "find a key",
        lambda: keys.find_key(secret),
        lambda: ApiKey.objects.select_related("workspace", "owner").get(pk=key.pk),
    )
    yield (
        "check a name",
        lambda: names.namesakes_of(actor),
        lambda: list(namesakes.values_list("name", "kind", "user__memberships", "keys")),
    )
    yield (
        "read a hypothesis",
        lambda: hypotheses.get_hypothesis(workspace, one.id),
        lambda: rows.get(id=one.id),
    )
    yield (
        "read 50 for a list",
        lambda: hypotheses.load_brief(workspace, rows.all()[:50]),
        lambda: list(rows.only("workspace", *hypotheses.BRIEF_COLUMNS)[:50]),
    )
    yield (
        "read its links",
        lambda: signals.current_links(Journal(actor), one),
        lambda: list(links.select_related("source", "target")),
    )
    left = Follow.objects.filter(hypothesis__in=[one.id], following=False)
    yield (
        "find who has left it",
        lambda: followers.leavers_of([one.id]),
        lambda: list(left.values_list("hypothesis", "created_by")),
    )
    yield (
        "insert two events",
        lambda: direct.insert(events()),
        lambda: Event.objects.bulk_create(events()),
    )
    yield (
        "update a hypothesis",
        lambda: direct.update(one, ["confidence", "version", "updated_at"]),
        lambda: one.save(update_fields=["confidence", "version", "updated_at"]),
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DATA_DIR=folder, DJANGO_SETTINGS_MODULE="benchmarks.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from tracker.models.locking import write_transaction

        for name, *ways in comparisons():
            # In one transaction, so that the disk's time stays out of it.
            with write_transaction():
                timings = in_turns([partial(seconds_of, way) for way in ways], SAMPLES)
            plain, orm = (statistics.median(each) * 1000 for each in timings)
            print(f"| {name} | {orm / plain:.1f} ({orm:.2f} ms ÷ {plain:.2f} ms) |")


if __name__ == "__main__":
    main()

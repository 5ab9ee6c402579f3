"""The frame around every change to the record: permission, one transaction, and what follows."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from tracker.access.actor import Actor
from tracker.access.names import check_name, namesakes_of
from tracker.actions import derived, inbox, outbox, participants, tallies
from tracker.actions.investigations.held import close_boards
from tracker.actions.journal import Journal
from tracker.actions.quota import counted_against_quota
from tracker.method.roles import Power
from tracker.models.locking import write_transaction
from tracker.queries.lookup import Id


@contextmanager
def writing(
    actor: Actor, needs: Power = Power.WRITE, *, notifies: bool = True
) -> Iterator[Journal]:
    actor.require(needs)
    namesakes = namesakes_of(actor)
    check_name(actor, namesakes)
    journal = Journal(actor)
    with (
        write_transaction(),
        counted_against_quota(actor.workspace),
        connection.execute_wrapper(journal.rows.save_before_query),
    ):
        yield journal
        close_boards(journal)
        derived.update_derived(journal)
        journal.rows.save()
        if notifies:
            items = inbox.deliver(journal, journal.events)
            journal.rows.save()
            outbox.queue_deliveries(journal, items)
        participants.enrol_authors(actor, journal.events, namesakes)
        tallies.update_tallies(journal)


@contextmanager
def holding(
    actor: Actor, hypothesis_id: Id | None = None, investigation_id: Id | None = None
) -> Iterator[None]:
    """Locks for a door that reads a row and then calls an action on what it read."""
    with write_transaction():
        journal = Journal(actor)
        journal.lock_workspace()
        if investigation_id:
            journal.lock_investigation(investigation_id)
        if hypothesis_id:
            journal.lock(hypothesis_id)
        yield

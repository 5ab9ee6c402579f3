"""Taking back what an import did, as far as nobody has worked on it since."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef

from tracker.access.actor import Actor
from tracker.actions.access_log import administering, log_access
from tracker.actions.derived import summarise_afresh
from tracker.actions.imports.staging import discard, move_record, open_staging
from tracker.actions.journal import Journal
from tracker.actions.writing import writing
from tracker.method.errors import Conflict
from tracker.method.events.access import ImportUndone
from tracker.method.events.hypotheses import StatusChanged
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.method.tallies import events_by
from tracker.models import (
    Event,
    Evidence,
    Hypothesis,
    Import,
    ImportedItem,
    ImportStatus,
    Insight,
    SearchEntry,
    Workspace,
)
from tracker.queries.lookup import Id, find
from tracker.queries.tallies import count_rows

_BATCH = 250


def untouched(items: Sequence[ImportedItem]) -> set[UUID]:
    """The hypotheses whose latest event is still that of their item's import."""
    actions = {item.hypothesis_id: item.action_id for item in items}
    if not actions:
        return set()
    events = Event.objects.filter(hypothesis__in=actions).order_by("hypothesis", "sequence")
    latest = dict(events.values_list("hypothesis", "action_id"))
    ties = Insight.hypotheses.through.objects.filter(hypothesis__in=actions)
    cited = set(ties.values_list("hypothesis", flat=True))
    return {each for each, action in actions.items() if latest.get(each) == action} - cited


def delete_hypotheses(journal: Journal, ids: list[UUID]) -> None:
    if ids:
        doomed = Hypothesis.objects.filter(id__in=ids)
        list(doomed.select_for_update().order_by("id").values("id"))
        journal.deleted += count_rows(
            doomed, *(model.objects.filter(hypothesis__in=ids) for model in (Evidence, Event))
        )
        SearchEntry.objects.filter(about__in=[*ids, *_evidence_of(ids)]).delete()
        doomed.delete()


def _evidence_of(ids: list[UUID]) -> list[UUID]:
    return list(Evidence.objects.filter(hypothesis__in=ids).values_list("id", flat=True))


def _reopen(journal: Journal, item: ImportedItem) -> None:
    hypothesis = journal.lock(item.hypothesis_id)
    verdict = hypothesis.events.get(action_id=item.action_id, event_type=StatusChanged.event_type)
    hypothesis.status = Status(verdict.data["old_status"]).value
    hypothesis.verdict = hypothesis.concluded_at = hypothesis.last_forecast = None
    journal.deleted[events_by(verdict.created_by)] += 1
    verdict.delete()
    summarise_afresh([hypothesis])


def _undo_items(actor: Actor, items: list[ImportedItem]) -> Counter[str]:
    with writing(actor, Power.ADMINISTER, notifies=False) as journal:
        journal.lock_workspace()
        ids = [item.hypothesis_id for item in items]
        list(
            Hypothesis.objects.filter(id__in=ids)
            .select_for_update(no_key=True)
            .order_by("id")
            .values("id")
        )
        free = untouched(items)
        reopened = [item for item in items if item.only_concluded and item.hypothesis_id in free]
        for item in reopened:
            _reopen(journal, item)
        ImportedItem.objects.filter(id__in=[item.id for item in reopened]).delete()
        removed = free - {item.hypothesis_id for item in reopened}
        delete_hypotheses(journal, list(removed))
    return Counter(removed=len(removed), reopened=len(reopened), kept=len(items) - len(free))


def _undo_export(actor: Actor, run: Import) -> Counter[str]:
    with administering(actor) as actor:
        if actor.workspace.event_set.count() != run.filled_with:
            raise Conflict(
                "This workspace has been worked in since, so that import can’t be undone."
            )
        count, removed = actor.workspace.hypothesis_set.count(), open_staging(None)
        move_record(actor.workspace, removed)
    discard(removed)
    return Counter(removed=count)


def _forget_unused_names(workspace: Workspace) -> None:
    wrote = Exists(workspace.event_set.filter(created_by=OuterRef("name")))
    unused = workspace.participants.filter(~wrote, user=None, keys=None)
    workspace.participants.filter(id__in=list(unused.values_list("id", flat=True))).delete()


def undo_import(actor: Actor, import_id: Id) -> str:
    """What it did, in a sentence. In short transactions, and a second try carries on."""
    actor.require(Power.ADMINISTER)
    run = find(actor.workspace.import_set.all(), import_id, "import")
    if run.is_under_way or run.status == ImportStatus.UNDONE:
        raise Conflict(
            f"That import is {'still under way' if run.is_under_way else 'already undone'}."
        )
    done, after = _undo_export(actor, run) if run.filled_with else Counter[str](), 0
    while items := list(run.items.filter(id__gt=after).order_by("id")[:_BATCH]):
        done += _undo_items(actor, items)
        after = items[-1].id
    if not (done["removed"] or done["reopened"]):
        raise Conflict(
            "Nothing can be undone: that import added nothing, or all of it has been worked on."
        )
    words = {
        "removed": "removed",
        "reopened": "open again",
        "kept": "kept, having been worked on since",
    }
    summary = (
        ", ".join(f"{done[name]:,} {word}" for name, word in words.items() if done[name]) + "."
    )
    with administering(actor) as actor:
        _forget_unused_names(actor.workspace)
        Import.objects.filter(id=run.id).update(status=ImportStatus.UNDONE, summary=summary)
        log_access(actor, ImportUndone(file=run.file_name, result=summary))
    return summary

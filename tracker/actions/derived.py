"""Bringing what follows from the rows into line with them, when an action ends."""

from typing import Any

from tracker.actions.journal import Journal
from tracker.actions.reviews.settling import settle
from tracker.actions.rows import Held
from tracker.actions.scores import update_score_rows
from tracker.actions.search_index import update_search_index
from tracker.method.summary import SUMMARY_COLUMNS
from tracker.models import Hypothesis, Tag
from tracker.queries.history import summaries_of


def _changed(rows: list[Held], *columns: str) -> list[Any]:
    return [held.row for held in rows if held.is_new_or_differs_in(*columns)]


def summarise_afresh(hypotheses: list[Hypothesis]) -> None:
    for hypothesis, summary in summaries_of(hypotheses):
        for name in SUMMARY_COLUMNS:
            setattr(hypothesis, name, getattr(summary, name))


def _update_summaries(held: list[Held]) -> None:
    """A retraction changes what earlier steps meant, so then the whole history is read again.

    So it is for a later step that seems the first real one its way: it may only undo the mistake.
    """
    old = [each for each in held if each.original and each.row.retracted_count]
    if affected := _changed(old, "has_real_rise", "has_real_fall", "retracted_count"):
        summarise_afresh(affected)


def _update_tags(journal: Journal, held: list[Held]) -> None:
    if retagged := _changed([each for each in held if each.original], "tags"):
        Tag.objects.filter(hypothesis__in=retagged).delete()
    for hypothesis in _changed(held, "tags"):
        for name in hypothesis.tags:
            ids = {"workspace_id": journal.workspace.pk, "hypothesis_id": hypothesis.id}
            journal.rows.add_derived(Tag, {**ids, "name": name})


def update_derived(journal: Journal) -> None:
    held = journal.rows.all(Hypothesis)
    _update_summaries(held)
    settle(journal)
    _update_tags(journal, held)
    update_search_index(journal)
    update_score_rows(journal, journal.rows.all(Hypothesis))

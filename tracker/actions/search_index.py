"""Keeping the entries of search and recall in line with the rows that they come from."""

from django.apps import apps

from tracker.actions.journal import Journal
from tracker.method.entries import INDEXED
from tracker.method.terms import scope_of
from tracker.models import SearchEntry


def update_search_index(journal: Journal) -> None:
    outdated = [row.pk for row in journal.rows.removed if type(row).__name__ in INDEXED]
    new = []
    for name, indexed in INDEXED.items():
        for held in journal.rows.all(apps.get_model("tracker", name)):
            if held.is_new_or_differs_in(*indexed.columns):
                outdated += [held.row.id] if held.original else []
                new += indexed.entries_of(held.row)
    if outdated:
        SearchEntry.objects.filter(about__in=outdated).delete()
    for entry in new:
        if destination := journal.workspace.staging_for_id:
            # So that moving them there needn't index them again.
            entry["terms"] = f"{scope_of(destination)} {entry['terms'].partition(' ')[2]}"
        journal.rows.add_derived(SearchEntry, entry)

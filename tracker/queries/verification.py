"""Checking the stored record against its events and the rows that it summarises."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import chain, islice
from uuid import UUID

from django.apps import apps
from django.db.models import Exists, OuterRef, Q

from tracker.method.entries import INDEXED
from tracker.method.events.comments import CommentAdded
from tracker.method.events.hypotheses import EvidenceAdded, EvidenceRetracted
from tracker.method.score_rows import audit_rows, score_rows
from tracker.models import (
    AuditRow,
    Comment,
    Event,
    Evidence,
    FilePiece,
    Hypothesis,
    ScoreRow,
    SearchEntry,
    Workspace,
)
from tracker.queries import soundness
from tracker.queries.attachments import content_of
from tracker.queries.distrust import distrust_of
from tracker.queries.history import payloads_among, summaries_of
from tracker.queries.lookup import in_chunks
from tracker.queries.tallies import count_afresh, stored_tallies

_BATCH = 500


def _in_columns(hypotheses: list[Hypothesis]) -> Iterator[str]:
    for hypothesis, replayed in summaries_of(hypotheses):
        for name, expected in asdict(replayed).items():
            if (stored := getattr(hypothesis, name)) != expected:
                yield f"{hypothesis.id}: {name} is {stored}, but its events say {expected}."


def _in_evidence(hypotheses: list[Hypothesis]) -> Iterator[str]:
    stored: dict[UUID, dict[UUID, tuple[str, bool]]] = defaultdict(dict)
    evidence = Evidence.objects.filter(hypothesis__in=hypotheses)
    for hypothesis_id, evidence_id, kind, retracted_at in evidence.values_list(
        "hypothesis", "id", "evidence_type", "retracted_at"
    ):
        stored[hypothesis_id][evidence_id] = kind, bool(retracted_at)
    types = EvidenceAdded.event_type, EvidenceRetracted.event_type
    payloads = payloads_among(Event.objects.filter(hypothesis__in=hypotheses), types)
    for hypothesis in hypotheses:
        logged = {
            each.evidence_id: (each.evidence_type, isinstance(each, EvidenceRetracted))
            for each in payloads[hypothesis.id]
            if isinstance(each, EvidenceAdded | EvidenceRetracted)
        }
        if logged != stored[hypothesis.id]:
            yield f"{hypothesis.id}: its evidence is not what its events say."


def _in_score_rows(workspace: Workspace, hypotheses: list[Hypothesis]) -> Iterator[str]:
    for model, rows_of in ((ScoreRow, score_rows), (AuditRow, audit_rows)):
        columns = [field.attname for field in model._meta.concrete_fields if field.name != "id"]
        rows = model._default_manager.filter(hypothesis__in=hypotheses)
        differences = Counter(rows.values_list(*columns))
        differences.subtract(
            tuple(map(row.get, columns))
            for each in hypotheses
            for row in rows_of(each, workspace.zone)
        )
        place = columns.index("hypothesis_id")
        for hypothesis_id in sorted({row[place] for row, off in differences.items() if off}):
            yield f"{hypothesis_id}: its {model._meta.verbose_name_plural} don't follow from it."


def _in_tallies(workspace: Workspace) -> Iterator[str]:
    if count_afresh(workspace) != stored_tallies(workspace):
        yield "The running totals differ from the rows that they count."


def _in_comments_and_names(workspace: Workspace) -> Iterator[str]:
    events = workspace.event_set
    comments = events.filter(event_type=CommentAdded.event_type)
    for lost in comments.filter(~Exists(Comment.objects.filter(id=OuterRef("id")))):
        yield f"{lost.hypothesis_id or lost.investigation_id}: the comment {lost.id} is missing."
    authors = set(events.values_list("created_by", flat=True).distinct())
    for name in sorted(authors - set(workspace.participants.values_list("name", flat=True))):
        yield f"{name} wrote events, but is not among the participants."


def _in_distrust(workspace: Workspace) -> Iterator[str]:
    marked = Q(voided_at__isnull=False) | Q(distrust__isnull=False) | Q(has_reviews=True)
    hypotheses = workspace.hypothesis_set.filter(marked | Q(leans_on_retracted=True))
    for each in chain(hypotheses.iterator(_BATCH), workspace.investigation_set.iterator(_BATCH)):
        if (expected := distrust_of(each)) != each.distrust:
            yield f"{each.id}: distrust is {each.distrust}, but its record says {expected}."


def _in_files(workspace: Workspace) -> Iterator[str]:
    standing = workspace.attachment_set.filter(removed_at=None)
    for attachment in {each.sha256: each for each in standing}.values():
        digest = hashlib.sha256()
        with suppress(FilePiece.DoesNotExist):
            for piece in content_of(attachment):
                digest.update(piece)
        if digest.hexdigest() != attachment.sha256:
            yield f"{attachment.subject_id}: the file {attachment.id} is missing or damaged."


def _in_search(workspace: Workspace) -> Iterator[str]:
    for name, indexed in INDEXED.items():
        rows = apps.get_model("tracker", name).objects.filter(workspace=workspace)
        for batch in in_chunks(rows, _BATCH):
            stored = SearchEntry.objects.filter(about__in=[row.id for row in batch])
            found = {
                (about, tuple(sorted(text.split())))
                for about, text in stored.values_list("about", "terms")
            }
            entries = (entry for row in batch for entry in indexed.entries_of(row))
            expected = {(each["about"], tuple(sorted(each["terms"].split()))) for each in entries}
            for about in sorted({about for about, _ in found ^ expected}):
                yield f"{about}: search holds other words than it does."


def _in_hypotheses(workspace: Workspace, batch: list[Hypothesis]) -> Iterator[str]:
    try:
        yield from _in_columns(batch)
        yield from _in_evidence(batch)
        yield from _in_score_rows(workspace, batch)
    except soundness.UNREADABLE as error:
        yield f"The history of a hypothesis from {batch[0].id} on can't be read: {error!r:.300}"


def faults_in_record(workspace: Workspace, tick: Callable[[], object] = int) -> Iterator[str]:
    """`tick` is called now and then, since this can take minutes."""
    yield from soundness.in_events(workspace, tick)
    hypotheses = workspace.hypothesis_set.iterator(_BATCH)
    while batch := list(islice(hypotheses, _BATCH)):
        yield from _in_hypotheses(workspace, batch)
        tick()
    yield from soundness.in_boards(workspace)
    yield from _in_tallies(workspace)
    yield from _in_distrust(workspace)
    yield from _in_comments_and_names(workspace)
    yield from _in_files(workspace)


def discrepancies(workspace: Workspace) -> Iterator[str]:
    yield from faults_in_record(workspace)
    yield from _in_search(workspace)

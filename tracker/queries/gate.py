"""Gathers what the gate needs from the record, in the same few queries for any number."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Max, Min, Q
from django.db.models.functions import Left, Lower
from django.utils import timezone

from tracker.method import gate
from tracker.method.confidence import EvidenceType
from tracker.method.events.hypotheses import ConfidenceChanged, Updated
from tracker.method.fields import as_text
from tracker.method.ledger import Logged
from tracker.method.lifecycle import AMENDABLE, Status
from tracker.method.review import Concluder
from tracker.method.summary import step_of
from tracker.method.times import is_ahead_of_day
from tracker.models import Evidence, Hypothesis
from tracker.queries.history import histories_of
from tracker.queries.relationships import Neighbourhood, neighbourhood
from tracker.queries.reviews import opinions_by_id

_EVENTS_READ = (Updated.event_type, ConfidenceChanged.event_type)


def _from_row(around: Neighbourhood, now: datetime) -> gate.Facts:
    hypothesis = around.hypothesis
    rivals = [link.other_end(hypothesis.id) for link in around.rivals]
    excluded_by = [link.other_end(hypothesis.id) for link in around.rivals if link.exclusive]
    premises = [link.target for link in around.premises]
    premises += [link.target for link in around.parts if link.critical]
    return gate.Facts(
        confidence=hypothesis.confidence,
        can_conclude=hypothesis.shown_status == Status.TESTING,
        testing_began=hypothesis.testing_started_at is not None,
        has_criteria=bool(hypothesis.falsification_criteria),
        had_criteria_at_start=hypothesis.had_criteria_at_start,
        criteria_tests=hypothesis.criteria_test_count,
        search=hypothesis.disconfirmation_search,
        supporting=hypothesis.supporting_count,
        contradicting=hypothesis.contradicting_count,
        neutral=hypothesis.neutral_count,
        deadline_ahead=hypothesis.deadline is not None
        and is_ahead_of_day(now, hypothesis.deadline, hypothesis.workspace.zone),
        open_children=sum(link.target.is_open for link in around.parts),
        all_parts_refuted=around.all_parts_refuted,
        rivals=[rival.statement for rival in rivals],
        supported_rivals=[
            r.statement for r in excluded_by if r.effective_status == Status.SUPPORTED
        ],
        refuted_premises=[p.statement for p in premises if p.effective_status == Status.REFUTED],
    )


def _add_evidence(facts: dict[UUID, gate.Facts]) -> None:
    standing = Evidence.objects.filter(hypothesis__in=list(facts), retracted_at=None)
    totals = standing.values_list("hypothesis").annotate(
        sources=Count(Lower("source"), distinct=True),
        tests=Count("id", filter=Q(tests_criteria=True, criteria_on_record=True)),
        passed=Count("id", filter=Q(tests_criteria=True, evidence_type=EvidenceType.SUPPORTING)),
        failed=Count("id", filter=Q(tests_criteria=True, evidence_type=EvidenceType.CONTRADICTING)),
        survived=Min(Left("content", 400), filter=Q(survived_test=True)),
        last_for=Max("number", filter=Q(evidence_type=EvidenceType.SUPPORTING)),
        last_failed=Max(
            "number", filter=Q(evidence_type=EvidenceType.CONTRADICTING, tests_criteria=True)
        ),
    )
    for hypothesis_id, sources, tests, passed, failed, survived, last_for, last_failed in totals:
        facts[hypothesis_id].tests_passed, facts[hypothesis_id].tests_failed = passed, failed
        facts[hypothesis_id].failed_last_test = (last_failed or 0) > (last_for or 0)
        facts[hypothesis_id].survived_test = survived and survived.split("\n\n")[0]
        facts[hypothesis_id].sources = sources
        facts[hypothesis_id].criteria_tests_after_criteria = tests


def _amendments_in(entry: Logged, edit: Updated) -> list[gate.Amendment]:
    changes = edit.edits()
    return [
        gate.Amendment(
            field=name,
            reason=edit.reason,
            created_by=entry.author,
            created_at=entry.at,
            old=as_text(changes[name].old),
            new=as_text(changes[name].new),
        )
        for name in AMENDABLE
        if name in changes
    ]


def _add_history(facts: gate.Facts, history: list[Logged]) -> None:
    for entry in history:
        match entry.payload:
            case Updated(amendment=True) as edit:
                facts.amendments += _amendments_in(entry, edit)
            case ConfidenceChanged() as change:
                has_moved_it = entry.evidence and entry.evidence.update_method
                facts.steps.append(step_of(change, entry.evidence if has_moved_it else None))


def gate_facts(
    neighbourhoods: Collection[Neighbourhood],
    now: datetime | None = None,
    by: Concluder | None = None,
    histories: dict[UUID, list[Logged]] | None = None,
) -> dict[UUID, gate.Facts]:
    """`by` is who would conclude, which decides whether an approval is needed."""
    now = now or timezone.now()
    facts = {around.hypothesis.id: _from_row(around, now) for around in neighbourhoods}
    _add_evidence(facts)
    hypotheses = [around.hypothesis for around in neighbourhoods]
    histories = histories or histories_of(hypotheses, types=_EVENTS_READ)
    opinions = opinions_by_id(hypotheses)
    for hypothesis_id, own in facts.items():
        _add_history(own, histories[hypothesis_id])
        own.opinions, own.concluder = opinions[hypothesis_id], by
    return facts


def gate_of(
    hypothesis: Hypothesis,
    verdict: str = Status.SUPPORTED,
    around: Neighbourhood | None = None,
    final_confidence: float | None = None,
    *,
    by: Concluder | None = None,
    history: list[Logged] | None = None,
) -> gate.Gate:
    """The gate as it stands, or as it stood at the conclusion. Give `history` if it is at hand."""
    if hypothesis.frozen_gate:
        return gate.Gate.model_validate(hypothesis.frozen_gate)
    histories = {hypothesis.id: history} if history else None
    facts = gate_facts([around or neighbourhood(hypothesis)], by=by, histories=histories)
    return gate.evaluate_conclusion(facts[hypothesis.id], verdict, final_confidence)

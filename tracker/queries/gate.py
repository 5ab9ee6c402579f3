"""Gathers what the gate needs from the record, in the same few queries for any number."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import Count, F, Max, Min, Q
from django.db.models.functions import Left, Lower
from django.utils import timezone

from tracker.method import gate
from tracker.method.confidence import CAP, EvidenceType, UpdateMethod
from tracker.method.events import EventType
from tracker.method.fields import as_text
from tracker.method.lifecycle import AMENDABLE, Status
from tracker.models import Event, Evidence, Hypothesis
from tracker.queries.relationships import Neighbourhood, neighbourhood

# Steps that don't show an author backing down: the concluding one, the first in place of the
# default, and a board sharing out confidence among its explanations.
_NOT_HELD = {"concluding", "opening", "investigation_id"}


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
        contradicting=hypothesis.contradicting_count,
        neutral=hypothesis.neutral_count,
        deadline_ahead=hypothesis.deadline is not None and hypothesis.deadline > now,
        open_children=sum(link.target.is_open for link in around.parts),
        rivals=[rival.statement for rival in rivals],
        supported_rivals=[
            r.statement for r in excluded_by if r.standing_status == Status.SUPPORTED
        ],
        refuted_premises=[p.statement for p in premises if p.standing_status == Status.REFUTED],
    )


def _add_evidence(facts: dict[UUID, gate.Facts]) -> None:
    standing = Evidence.objects.filter(hypothesis__in=list(facts), retracted_at=None)
    totals = standing.values_list("hypothesis").annotate(
        sources=Count(Lower("source"), distinct=True),
        tests=Count("id", filter=Q(tests_criteria=True, criteria_on_record=True)),
        survived=Min(Left("content", 400), filter=Q(survived_test=True)),
        last_for=Max("number", filter=Q(evidence_type=EvidenceType.SUPPORTING)),
        last_failed=Max(
            "number", filter=Q(evidence_type=EvidenceType.CONTRADICTING, tests_criteria=True)
        ),
    )
    for hypothesis_id, sources, tests, survived, last_for, last_failed in totals:
        facts[hypothesis_id].failed_last_test = (last_failed or 0) > (last_for or 0)
        facts[hypothesis_id].survived_test = survived and survived.split("\n\n")[0]
        facts[hypothesis_id].sources = sources
        facts[hypothesis_id].criteria_tests_after_criteria = tests
    only_capped = Q(confidence_after=CAP) & ~Q(update_method=UpdateMethod.STATED)
    falls = standing.filter(~only_capped, confidence_after__lt=F("confidence_before")).order_by(
        "number"
    )
    for hypothesis_id, old, new, content in falls.values_list(
        "hypothesis", "confidence_before", "confidence_after", Left("content", 400)
    ):
        facts[hypothesis_id].falls.append(gate.Fall(old, new, evidence=content))


def _amendments_in(event: Event) -> list[gate.Amendment]:
    return [
        gate.Amendment(
            field=name,
            reason=event.data.get("reason"),
            created_by=event.created_by,
            created_at=event.created_at,
            old=as_text(event.data[name]["old"]),
            new=as_text(event.data[name]["new"]),
        )
        for name in AMENDABLE
        if event.data.get("amendment") and name in event.data
    ]


def _add_events(facts: dict[UUID, gate.Facts]) -> None:
    stated = Q(event_type=EventType.CONFIDENCE_CHANGED) & ~Q(data__has_key="evidence_id")
    events = Event.objects.filter(
        stated | Q(event_type=EventType.UPDATED), hypothesis__in=list(facts)
    )
    for event in events.order_by("sequence"):
        assert event.hypothesis_id
        found, data = facts[event.hypothesis_id], event.data
        if event.event_type == EventType.UPDATED:
            found.amendments += _amendments_in(event)
        elif data["new_confidence"] < data["old_confidence"] and not _NOT_HELD & data.keys():
            fall = gate.Fall(data["old_confidence"], data["new_confidence"], reason=data["reason"])
            found.falls.append(fall)


def gate_facts(
    neighbourhoods: Collection[Neighbourhood], now: datetime | None = None
) -> dict[UUID, gate.Facts]:
    now = now or timezone.now()
    facts = {around.hypothesis.id: _from_row(around, now) for around in neighbourhoods}
    _add_evidence(facts)
    _add_events(facts)
    return facts


def gate_of(
    hypothesis: Hypothesis, verdict: str = Status.SUPPORTED, around: Neighbourhood | None = None
) -> gate.Gate:
    """The gate as it stands, or as it stood at the conclusion."""
    if hypothesis.frozen_gate:
        return gate.Gate.model_validate(hypothesis.frozen_gate)
    facts = gate_facts([around or neighbourhood(hypothesis)])
    return gate.evaluate(facts[hypothesis.id], verdict)

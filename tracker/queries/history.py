"""A hypothesis's events and the rows that they name, as the rules read them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import QuerySet
from django.db.models.functions import Left

from tracker.method import summary
from tracker.method.confidence import UNSTATED
from tracker.method.events import read_payload
from tracker.method.events.base import Payload
from tracker.method.events.forecasts import ForecastGiven
from tracker.method.events.hypotheses import ConfidenceChanged, Created
from tracker.method.ledger import Logged
from tracker.method.moves import EvidenceFacts
from tracker.models import CredentialKind, Hypothesis

_QUOTED_CHARS = 400


class Tables:
    """Today's. A migration gives its own registry and database."""

    def __init__(self, registry: Any = apps, database: str | None = None) -> None:
        self.registry, self.database = registry, database

    def __getitem__(self, model: str) -> QuerySet[Any]:
        return self.registry.get_model("tracker", model).objects.using(self.database)


TODAY = Tables()


def facts_of(evidence: Any, content: str = "") -> EvidenceFacts:
    return EvidenceFacts(
        evidence.evidence_type,
        evidence.update_method,
        is_retracted=bool(evidence.retracted_at),
        tests_criteria=evidence.tests_criteria,
        confidence_before=evidence.confidence_before,
        confidence_after=evidence.confidence_after,
        strength=evidence.strength,
        likelihood_ratio=evidence.likelihood_ratio,
        content=content,
    )


def _evidence_facts_among(evidence: QuerySet[Any]) -> dict[UUID | None, EvidenceFacts]:
    rows = evidence.annotate(start=Left("content", _QUOTED_CHARS)).values_list(
        *("id", "start", "evidence_type", "update_method", "retracted_at", "tests_criteria"),
        *("confidence_before", "confidence_after", "strength", "likelihood_ratio"),
        named=True,
    )
    return {row.id: facts_of(row, row.start) for row in rows}


def payloads_among(events: QuerySet[Any], types: Collection[str]) -> dict[UUID, list[Payload]]:
    """By hypothesis, oldest first."""
    rows = events.filter(event_type__in=types).order_by("hypothesis", "sequence")
    payloads = defaultdict(list)
    for hypothesis_id, event_type, data in rows.values_list("hypothesis", "event_type", "data"):
        payloads[hypothesis_id].append(read_payload(event_type, data))
    return payloads


def as_logged(
    event: Any, payload: Payload, evidence: EvidenceFacts | None, forecast: Any
) -> Logged:
    kind = event.credential_kind
    return Logged(
        payload,
        event.created_by,
        event.created_at,
        key=event.credential if kind == CredentialKind.KEY else None,
        account=event.credential if kind == CredentialKind.USER else None,
        evidence=evidence,
        probability=forecast and forecast.probability,
        rationale=forecast and forecast.rationale,
    )


def _with_stated_known(hypothesis: Any, history: list[Logged]) -> list[Logged]:
    """Release 1.0.0's imports don't log whether the file gave a confidence. The row shows it."""
    created = history[0].payload if history else None
    if not (isinstance(created, Created) and created.confidence_stated is None):
        return history
    steps = (each.payload for each in history if isinstance(each.payload, ConfidenceChanged))
    had_one = hypothesis.opening_forecast is not None and not any(step.opening for step in steps)
    known = {"confidence_stated": had_one or created.confidence != UNSTATED}
    return [replace(history[0], payload=created.model_copy(update=known)), *history[1:]]


def histories_of(
    hypotheses: Sequence[Any],
    tables: Tables = TODAY,
    types: Collection[str] = summary.SUMMARISED_TYPES,
) -> dict[UUID, list[Logged]]:
    """Oldest first. Three queries serve any number."""
    own = {"hypothesis__in": [each.id for each in hypotheses]}
    evidence = _evidence_facts_among(tables["Evidence"].filter(**own))
    forecasts = (
        tables["Forecast"].filter(**own).in_bulk() if ForecastGiven.event_type in types else {}
    )
    events = tables["Event"].filter(**own, event_type__in=types)
    found = defaultdict(list)
    for event in events.order_by("hypothesis", "sequence").values_list(
        *("hypothesis_id", "event_type", "data", "created_by", "created_at"),
        *("credential_kind", "credential"),
        named=True,
    ):
        payload = read_payload(event.event_type, event.data)
        forecast = forecasts.get(payload.named_forecast())
        named = evidence.get(payload.named_evidence())
        found[event.hypothesis_id].append(as_logged(event, payload, named, forecast))
    return {each.id: _with_stated_known(each, found[each.id]) for each in hypotheses}


def history_of(hypothesis: Hypothesis) -> list[Logged]:
    return histories_of([hypothesis])[hypothesis.id]


def summaries_of(
    hypotheses: Sequence[Any], tables: Tables = TODAY
) -> Iterator[tuple[Hypothesis, summary.Replayed]]:
    histories = histories_of(hypotheses, tables)
    for hypothesis in hypotheses:
        yield hypothesis, summary.summarise(hypothesis, histories[hypothesis.id])

"""The columns that summarise a hypothesis's history, so that lists read one table."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from tracker.method import ledger, moves
from tracker.method.audit import Finding
from tracker.method.confidence import UpdateMethod
from tracker.method.events import hypotheses as events
from tracker.method.events.base import Payload
from tracker.method.events.forecasts import ForecastGiven, ForecastRequested
from tracker.method.forecasts import spread
from tracker.method.ledger import Ledger, Logged
from tracker.method.lifecycle import CRITERIA, VERDICTS
from tracker.method.moves import Cause, ConfidenceStep, EvidenceFacts

SPARKLINE_POINTS = 16
SEARCHED_FIELDS = ("statement", "context", "falsification_criteria", "null_hypothesis")


@dataclass
class Summary:
    supporting_count: int = 0
    contradicting_count: int = 0
    neutral_count: int = 0
    retracted_count: int = 0
    criteria_test_count: int = 0
    # By any amount and for any reason.
    has_risen: bool = False
    has_fallen: bool = False
    # As `moves.py` counts them, with mistakes and drift taken out.
    has_real_rise: bool = False
    has_real_fall: bool = False
    fell_without_evidence: bool = False
    had_bias_warning: bool = False
    criteria_amended: bool = False
    leans_on_retracted: bool = False
    recent_confidences: list[float] = field(default_factory=list)
    search_text: str = ""
    ledger: Ledger = field(default_factory=Ledger)
    # Between the highest and the lowest of the latest forecasts. Null in a blind round.
    forecast_spread: float | None = None
    # For each finding of the audit that isn't about the conclusion, who did the thing.
    strayed_by: dict[str, list[str]] = field(default_factory=dict)


SUMMARY_COLUMNS = tuple(each.name for each in fields(Summary))


@dataclass
class Replayed(Summary):
    """A summary, with the rest of what the events alone say."""

    status: str | None = None
    verdict: str | None = None
    confidence: float | None = None
    is_archived: bool = False


def search_text_of(hypothesis: Any) -> str:
    # Folded here, since neither database folds every script. The separator can't be typed, so a
    # search never matches across two fields.
    return "\x1f".join(getattr(hypothesis, name) or "" for name in SEARCHED_FIELDS).casefold()


def step_of(event: events.ConfidenceChanged, evidence: EvidenceFacts | None) -> ConfidenceStep:
    return ConfidenceStep(
        event.old_confidence, event.new_confidence, event.cause, event.reason, evidence
    )


def _count(summary: Any, evidence: EvidenceFacts, change: int) -> None:
    counter = f"{evidence.evidence_type}_count"
    setattr(summary, counter, getattr(summary, counter) + change)
    summary.criteria_test_count += change * evidence.tests_criteria


def _charge(summary: Any, finding: Finding, name: str) -> None:
    if name not in (names := summary.strayed_by.get(finding, [])):
        summary.strayed_by = {**summary.strayed_by, finding.value: [*names, name]}


def _take_step(summary: Any, event: events.ConfidenceChanged, entry: Logged) -> None:
    earlier = [] if event.opening else summary.recent_confidences
    summary.recent_confidences = [*earlier, round(event.new_confidence, 3)][-SPARKLINE_POINTS:]
    if event.imported:
        return
    step = step_of(event, entry.evidence)
    summary.has_risen |= step.new > step.old and not event.opening
    summary.has_fallen |= step.new < step.old and not event.opening
    if moves.rises([step]):
        summary.has_real_rise = True
        _charge(summary, Finding.ONLY_ROSE, entry.author)
    summary.has_real_fall |= bool(moves.falls([step]))
    if event.is_imported():
        return
    if step.cause == Cause.STATED and step.new < step.old and not summary.leans_on_retracted:
        summary.fell_without_evidence = True
        _charge(summary, Finding.FELL_WITHOUT_EVIDENCE, entry.author)
    # Whoever types a number has taken any retraction into account.
    if step.was_typed:
        summary.leans_on_retracted = False


def _take_forecast(summary: Any, entry: Logged) -> None:
    if (after := ledger.advance(summary.ledger, entry)) is not summary.ledger:
        summary.ledger = after
        in_view = {} if ledger.is_blind(after) else ledger.latest(after)
        summary.forecast_spread = spread(in_view.values())


def advance(summary: Any, entry: Logged) -> None:
    """Takes one more event into `summary`, which is a hypothesis or a `Replayed`.

    Once evidence has been retracted, real rises and falls depend on the whole history, and
    only `summarise` gets them right.
    """
    _take_forecast(summary, entry)
    evidence = entry.evidence
    match event := entry.payload:
        case events.Created():
            summary.recent_confidences = [round(event.confidence, 3)]
        case events.Updated(amendment=True):
            replaced = {name for name, change in event.edits().items() if change.old}
            if not replaced.isdisjoint(CRITERIA):
                summary.criteria_amended = True
                _charge(summary, Finding.AMENDED_CRITERIA, entry.author)
        case events.ConfidenceChanged():
            _take_step(summary, event, entry)
        case events.ContradictionWarning():
            summary.had_bias_warning = True
            _charge(summary, Finding.BIAS_WARNING, entry.author)
        case events.EvidenceAdded() if evidence:
            _count(summary, evidence, +1)
        case events.EvidenceRetracted() if evidence:
            _count(summary, evidence, -1)
            summary.retracted_count += 1
            # A board takes its own steps back, so an open confidence doesn't go on leaning on them.
            still_leans = evidence.moved_confidence and evidence.update_method != UpdateMethod.BOARD
            summary.leans_on_retracted |= bool(summary.verdict or still_leans)


def _replay_state(state: Replayed, event: Payload) -> None:
    match event:
        case events.Created():
            state.status, state.confidence = event.status, event.confidence
        case events.StatusChanged():
            state.status = event.new_status
            state.verdict = event.new_status if event.new_status in VERDICTS else state.verdict
        case events.ConfidenceChanged():
            state.confidence = event.new_confidence
        case events.Archived() | events.Unarchived():
            state.is_archived = isinstance(event, events.Archived)


# The events that `summarise` makes use of.
SUMMARISED_TYPES = [
    each.event_type
    for each in (
        *(events.Created, events.Updated, events.StatusChanged, events.ConfidenceChanged),
        *(events.Archived, events.Unarchived, events.ContradictionWarning),
        *(
            events.EvidenceAdded,
            events.EvidenceRetracted,
        ),
        *(ForecastGiven, ForecastRequested),
    )
]


def summarise(hypothesis: Any, history: Iterable[Logged]) -> Replayed:
    """From its text and its events, oldest first."""
    state, steps = Replayed(search_text=search_text_of(hypothesis)), []
    for entry in history:
        _replay_state(state, event := entry.payload)
        advance(state, entry)
        if isinstance(event, events.ConfidenceChanged) and not event.imported:
            steps.append(step_of(event, entry.evidence))
    state.has_real_rise, state.has_real_fall = bool(moves.rises(steps)), bool(moves.falls(steps))
    return state

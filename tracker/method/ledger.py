"""Whose number is whose: each participant's own forecast, read from a hypothesis's events.

A hypothesis has one confidence, which anyone may change. Nobody is scored on that, but only on
numbers that they stated, and on where evidence and boards took those.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, TypedDict

from tracker.method.confidence import (
    UpdateMethod,
    by_likelihood_ratio,
    clamp,
    weighted,
)
from tracker.method.events import hypotheses as events
from tracker.method.events.base import Payload
from tracker.method.events.forecasts import ForecastGiven, ForecastRequested
from tracker.method.forecasts import is_blind_round
from tracker.method.lifecycle import BEFORE_TESTING, OPEN, VERDICTS
from tracker.method.masses import SHARED_OUT, from_log_odds, log_odds
from tracker.method.moves import EvidenceFacts


@dataclass(frozen=True)
class Logged:
    """An event, with who wrote it and the row that it names."""

    payload: Payload
    author: str
    at: datetime
    # The prefix of the key that it came with, or else the account that was signed in.
    key: str | None = None
    account: str | None = None
    evidence: EvidenceFacts | None = None
    # Of a `ForecastGiven`. None if an export left it out, as hidden from whoever made that.
    probability: float | None = None
    rationale: str | None = None


class Number(TypedDict):
    probability: float
    key: str | None


class Forecaster(TypedDict):
    opening: Number | None
    last: Number
    # They have forecast in a blind round, and so could see the others' before saying more.
    is_opening_fixed: bool


class Ledger(TypedDict, total=False):
    author: str
    status: str
    blind_forecasts: bool
    has_evidence: bool
    forecasters: dict[str, Forecaster]
    # Those who were asked for a forecast, and have stated none since.
    awaited: list[str]
    # Those whose latest forecast was given before someone else reworded the statement.
    outdated: list[str]
    # The signed-in person who gave the verdict, or whose approval gave it.
    judge: str | None


class Move(NamedTuple):
    forecaster: str
    probability: float
    cause: Literal["stated", "evidence", "board"] = "stated"


def latest(ledger: Ledger) -> dict[str, float]:
    forecasters = ledger.get("forecasters", {})
    return {name: each["last"]["probability"] for name, each in forecasters.items()}


def is_blind(ledger: Ledger) -> bool:
    return is_blind_round(ledger.get("blind_forecasts", False), ledger.get("status"))


def _authors_own(ledger: Ledger) -> float | None:
    own = ledger["forecasters"].get(ledger["author"])
    return own["last"]["probability"] if own else None


def _on_evidence(ledger: Ledger, entry: Logged, evidence: EvidenceFacts) -> Move | None:
    """A formula works on the author's own number, since a colleague may have set the shared one."""
    method, own = evidence.update_method, _authors_own(ledger)
    if method == UpdateMethod.STATED:
        return Move(entry.author, evidence.confidence_after)
    if own is None or entry.author != ledger["author"] or method in (None, UpdateMethod.BOARD):
        return None
    if own == evidence.confidence_before:
        moved = evidence.confidence_after
    elif evidence.likelihood_ratio is not None:
        moved = by_likelihood_ratio(own, evidence.likelihood_ratio)
    else:
        moved = weighted(own, evidence.evidence_type, evidence.strength)
    return Move(entry.author, moved, "evidence")


def _on_board(ledger: Ledger, entry: Logged, step: events.ConfidenceChanged) -> Move | None:
    """A result moves the author's number. Making room for a colleague's opinion doesn't."""
    own, author = _authors_own(ledger), ledger["author"]
    if own is None or (step.reason == SHARED_OUT and entry.author != author):
        return None
    if own == step.old_confidence:
        return Move(author, step.new_confidence, "board")
    shift = log_odds(clamp(step.new_confidence)) - log_odds(clamp(step.old_confidence))
    return Move(author, clamp(from_log_odds(log_odds(clamp(own)) + shift)), "board")


def _on_step(ledger: Ledger, entry: Logged, step: events.ConfidenceChanged) -> Move | None:
    if step.concluding:
        return None
    if step.is_imported() or not (step.evidence_id or step.investigation_id):
        return Move(entry.author, step.new_confidence)
    by_result = entry.evidence and entry.evidence.update_method == UpdateMethod.BOARD
    return _on_board(ledger, entry, step) if step.investigation_id or by_result else None


def move_in(ledger: Ledger, entry: Logged) -> Move | None:
    """Whose number the event sets, and to what. `ledger` is as it stood before the event."""
    match payload := entry.payload:
        case events.Created():
            return Move(entry.author, payload.confidence) if payload.confidence_stated else None
        # A later import can bring more people's forecasts from before the verdict.
        case ForecastGiven() if entry.probability is not None:
            return Move(entry.author, entry.probability)
        case _ if ledger.get("status") not in OPEN:
            return None
        case events.EvidenceAdded(imported=False) if entry.evidence:
            return _on_evidence(ledger, entry, entry.evidence)
        case events.ConfidenceChanged():
            return _on_step(ledger, entry, payload)
    return None


def _after_edit(ledger: Ledger, entry: Logged, edit: events.Updated) -> Ledger:
    if edit.blind_forecasts:
        ledger = {**ledger, "blind_forecasts": edit.blind_forecasts.new}
    if edit.is_rewording and (others := ledger.get("forecasters", {}).keys() - {entry.author}):
        ledger = {**ledger, "outdated": sorted({*ledger.get("outdated", ()), *others})}
    return ledger


def _with_state(ledger: Ledger, entry: Logged) -> Ledger:
    match payload := entry.payload:
        case events.Created():
            return {
                "author": entry.author,
                "status": str(payload.status),
                "blind_forecasts": payload.blind_forecasts,
                "forecasters": {},
            }
        case events.Updated():
            return _after_edit(ledger, entry, payload)
        case ForecastRequested():
            return {**ledger, "awaited": sorted({*ledger.get("awaited", ()), *payload.forecasters})}
        case events.EvidenceAdded():
            return {**ledger, "has_evidence": True}
        case events.StatusChanged() if payload.new_status in VERDICTS:
            judge = None if payload.imported else entry.account
            return {**ledger, "status": str(payload.new_status), "judge": judge}
        case events.StatusChanged():
            return {**ledger, "status": str(payload.new_status)}
    return ledger


def _is_in_time(ledger: Ledger) -> bool:
    return ledger["status"] in BEFORE_TESTING and not ledger.get("has_evidence")


def moves_opening(ledger: Ledger, forecaster: str, cause: str = "stated") -> bool:
    """Whether a further number from them would take the place of their opening forecast."""
    is_fixed = ledger["forecasters"][forecaster]["is_opening_fixed"] or is_blind(ledger)
    is_new_question = cause == "stated" and forecaster in ledger.get("outdated", ())
    return _is_in_time(ledger) and (is_new_question or not is_fixed)


def _after_move(ledger: Ledger, entry: Logged, move: Move) -> Forecaster:
    before = ledger["forecasters"].get(move.forecaster)
    key = before["last"]["key"] if before and move.cause == "board" else entry.key
    number: Number = {"probability": move.probability, "key": key}
    if before is None:
        # A file doesn't say when testing began, so each person's first forecast opens.
        opens = _is_in_time(ledger) or is_blind(ledger) or entry.payload.is_imported()
        opening = number if opens else None
        return {"opening": opening, "last": number, "is_opening_fixed": is_blind(ledger)}
    is_fixed = before["is_opening_fixed"] or is_blind(ledger)
    opening = number if moves_opening(ledger, move.forecaster, move.cause) else before["opening"]
    return {"opening": opening, "last": number, "is_opening_fixed": is_fixed}


def advance(ledger: Ledger, entry: Logged) -> Ledger:
    """Leaves `ledger` as it is, and gives the one that follows."""
    move, after = move_in(ledger, entry), _with_state(ledger, entry)
    if move is None or "forecasters" not in after:
        return after
    moved = {move.forecaster: _after_move(after, entry, move)}
    if move.cause == "stated" and move.forecaster in after.get("awaited", ()):
        after = {**after, "awaited": [each for each in after["awaited"] if each not in moved]}
    if move.cause == "stated" and move.forecaster in after.get("outdated", ()):
        after = {**after, "outdated": [each for each in after["outdated"] if each not in moved]}
    return {**after, "forecasters": after["forecasters"] | moved}

"""Checks: what will be looked at, and what each explanation predicts."""

from operator import attrgetter
from uuid import UUID

from pydantic import TypeAdapter, ValidationError

from tracker.access.actor import Actor
from tracker.actions.investigations import inputs
from tracker.actions.investigations.held import HeldBoard
from tracker.actions.journal import Written, assign, writing
from tracker.method import limits
from tracker.method.errors import Conflict, InvalidField, NotFound, describe
from tracker.method.events import EventType
from tracker.method.gate import quoted
from tracker.method.hints import Notice
from tracker.method.probes import Probe, SourceKind
from tracker.method.ranking import OTHER
from tracker.models import Check, Explanation
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id
from tracker.queries.sources import get_source

_LOCKED = attrgetter("question", "outcomes", "predictions")


def listed_outcome(check: Check, name: str, field: str, *also: str) -> str:
    """`name` as the check spells it."""
    for outcome in (*check.outcomes, *also):
        if inputs.outcome_key(outcome) == inputs.outcome_key(name):
            return outcome
    options = ", ".join((*check.outcomes, *also)) or "none yet"
    raise InvalidField(field, f"{quoted(name)} is not one of this check's outcomes: {options}.")


def live_explanation(board: HeldBoard, explanation_id: Id) -> Explanation:
    explanation = board.explanation(explanation_id)
    if not board.is_live(explanation):
        raise Conflict(f"{quoted(explanation.hypothesis.statement)} is closed, so leave it out.")
    return explanation


def _predict(board: HeldBoard, check: Check, given: dict[UUID, list[str]]) -> None:
    merged = {
        **check.predictions,
        **{live_explanation(board, key).key: each for key, each in given.items()},
    }
    spelled = {
        key: {listed_outcome(check, name, "predictions") for name in allowed}
        for key, allowed in merged.items()
    }
    check.predictions = {
        key: [name for name in check.outcomes if name in allowed]
        for key, allowed in spelled.items()
        if allowed
    }
    if not Board.tells_apart(check):
        message = "Every explanation predicts the same here, so this check can't tell them apart."
        board.journal.warnings.append(Notice(code="cannot_tell_apart", message=message))


def _outcomes_named_by(probe: Probe) -> list[str]:
    try:
        return TypeAdapter(inputs.Outcomes).validate_python(probe.outcomes)
    except ValidationError as error:
        raise InvalidField("outcomes", describe(error)) from None


def _attach_probe(board: HeldBoard, check: Check, probe: Probe | None) -> None:
    actor = board.journal.actor
    pinned = probe and probe.pinned(actor.workspace.zone)
    if pinned == check.probe:
        return
    actor.require_probing()
    if check.result:
        raise Conflict(
            "This probe gave a result that stands. Retract it before changing the probe."
        )
    if probe:
        try:
            kind = SourceKind(get_source(actor.workspace, probe.source).kind)
        except NotFound as refusal:
            raise InvalidField("probe", refusal.message) from None
        if len(probe.possible_outcomes(kind)) < 2:
            raise InvalidField(
                "probe", "Every number gives the same outcome. Change the thresholds."
            )
        check.outcomes = check.outcomes or _outcomes_named_by(probe)
    check.probe = pinned


def _check_probe_outcomes(check: Check) -> None:
    for name in Probe.model_validate(check.probe).outcomes if check.probe else ():
        listed_outcome(check, name, "probe", OTHER)


def put_check(board: HeldBoard, new: inputs.NewCheck) -> Check:
    board.require_open()
    if len(board.checks) >= limits.CHECKS:
        raise Conflict(f"An investigation holds at most {limits.CHECKS:,} checks.")
    check = Check(
        **board.journal.stamp,
        **new.model_dump(include={"question", "outcomes", "assignee"}),
        investigation=board.investigation,
        number=max((each.number for each in board.checks), default=0) + 1,
    )
    board.checks.append(check)
    _attach_probe(board, check, new.probe)
    _check_probe_outcomes(check)
    _predict(board, check, new.predictions)
    return check


def add_check(actor: Actor, investigation_id: Id, new: inputs.NewCheck) -> Written[Check]:
    with writing(actor) as journal:
        board = journal.lock_board(investigation_id)
        check = put_check(board, new)
        board.note(EventType.CHECK_ADDED, check_id=check.id, content=check.question)
        return journal.written(check)


def update_check(
    actor: Actor, investigation_id: Id, check_id: Id, changes: inputs.CheckChanges
) -> Written[Check]:
    with writing(actor) as journal:
        board = journal.lock_board(investigation_id)
        check = board.check(check_id)
        board.require_open()
        before = _LOCKED(check)
        names = {"question", "outcomes", "assignee", "note"}
        assign(check, changes.model_dump(include=names, exclude_unset=True))
        if "probe" in changes.model_fields_set:
            _attach_probe(board, check, changes.probe)
        if changes.run_again:
            actor.require_probing()
            check.retractions = [{**old, "probe": None} for old in check.retractions]
        _check_probe_outcomes(check)
        _predict(board, check, changes.predictions or {})
        if check.predictions_locked and before != _LOCKED(check):
            raise Conflict(
                "A result has been seen, so this check and its predictions are locked. "
                "Rate a blank cell, or add a new check."
            )
        board.note(EventType.CHECK_UPDATED, check_id=check.id, content=check.question)
        return journal.written(check)


def remove_check(actor: Actor, investigation_id: Id, check_id: Id) -> None:
    """Only one that has never had a result: what was seen stays on the record."""
    with writing(actor) as journal:
        board = journal.lock_board(investigation_id)
        check = board.check(check_id)
        board.require_open()
        if check.predictions_locked:
            raise Conflict("This check has had a result, so it stays on the board.")
        investigation = board.investigation
        for verdict in (investigation.final_verdict, investigation.provisional_verdict):
            links = ((verdict or {}).get("causal_graph") or {}).get("links", ())
            if any(str(check.id) in link["check_ids"] for link in links):
                raise Conflict("The verdict cites this check, so it stays on the board.")
        board.remove(check)
        board.note(EventType.CHECK_REMOVED, check_id=check.id, content=check.question)

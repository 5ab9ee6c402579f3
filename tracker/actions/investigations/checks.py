"""Checks: what will be looked at, and what each explanation predicts."""

from operator import attrgetter
from uuid import UUID

from pydantic import TypeAdapter, ValidationError

from tracker.access.actor import Actor
from tracker.actions.edits import assign, input_values
from tracker.actions.investigations import inputs
from tracker.actions.investigations.held import HeldBoard, hold_board
from tracker.actions.journal import Written
from tracker.actions.writing import writing
from tracker.logfiles.matching import Pattern
from tracker.method.board_data import StoredProbe
from tracker.method.errors import Conflict, CouldNotCheck, InvalidField, NotFound, describe
from tracker.method.events import boards as events
from tracker.method.hints import Notice
from tracker.method.probes import Probe, SourceKind
from tracker.method.ranking import OTHER
from tracker.method.wording import quoted
from tracker.models import Check, Explanation
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id
from tracker.queries.sources import get_source

_LOCKED = attrgetter(*Check.PREDICTED)


def listed_outcome(check: Check, name: str, field: str, *also: str) -> str:
    """`name` as the check spells it."""
    for outcome in (*check.outcomes, *also):
        if inputs.outcome_key(outcome) == inputs.outcome_key(name):
            return outcome
    options = ", ".join((*check.outcomes, *also)) or "none yet"
    raise InvalidField(field, f"{quoted(name)} is not one of this check's outcomes: {options}.")


def live_explanation(board: HeldBoard, explanation_id: Id) -> Explanation:
    explanation = board.explanation(explanation_id)
    if not explanation.is_editable:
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
    before, check.predictions = (
        check.predictions,
        {
            key: [name for name in check.outcomes if name in allowed]
            for key, allowed in spelled.items()
            if allowed
        },
    )
    if board.journal.rows.original(check):
        changed = [key for key, each in check.predictions.items() if each != before.get(key)]
        check.predicted_at = check.predicted_at | dict.fromkeys(
            changed, board.signature["created_at"]
        )
    if not Board.tells_apart(check):
        message = "Every explanation predicts the same here, so this check can't tell them apart."
        board.journal.warnings.append(Notice(code="cannot_tell_apart", message=message))


def _outcomes_named_by(probe: Probe) -> list[str]:
    try:
        return TypeAdapter(inputs.Outcomes).validate_python(probe.outcomes)
    except ValidationError as error:
        raise InvalidField("outcomes", describe(error)) from None


def _scale_of(probe: StoredProbe | None) -> object:
    return probe and (probe["thresholds"], probe["otherwise"])


def _unreadable_patterns(probe: Probe) -> list[Notice]:
    try:
        for query in probe.queries():
            for text in filter(None, (query.query, query.exclude)):
                Pattern(text)
    except CouldNotCheck as failure:
        return [Notice(code="bad_pattern", message=f"The probe can't run: {failure.reason}")]
    return []


def _attach_probe(board: HeldBoard, check: Check, probe: Probe | None) -> None:
    actor = board.journal.actor
    pinned = probe.pinned(actor.workspace.zone) if probe else None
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
        probe.check_fits(kind, "exclude")
        if probe.baseline:
            probe.baseline.check_fits(kind, "baseline")
        if len(probe.possible_outcomes(kind)) < 2:
            raise InvalidField(
                "probe",
                "Every number gives the same outcome. Change the thresholds, or the outcome "
                "for when none holds.",
            )
        if kind == SourceKind.LOGS:
            board.journal.warnings += _unreadable_patterns(probe)
        check.outcomes = check.outcomes or _outcomes_named_by(probe)
    if check.probe and _scale_of(check.probe) != _scale_of(pinned):
        # Moving a threshold changes what each explanation predicts.
        check.predicted_at = dict.fromkeys(check.predictions, board.signature["created_at"])
    check.probe = pinned


def _check_probe_outcomes(check: Check) -> None:
    for name in Probe.model_validate(check.probe).outcomes if check.probe else ():
        listed_outcome(check, name, "probe", OTHER)


def put_check(board: HeldBoard, new: inputs.NewCheck) -> Check:
    board.require_open()
    board.require_room_for_checks(1)
    taken = [each.number for each in board.checks]
    check = Check(
        **board.journal.stamp,
        **input_values(new, inputs.NewCheck, but={"predictions", "probe"}),
        investigation=board.investigation,
        number=max(board.investigation.highest_removed_check, *taken, 0) + 1,
    )
    board.checks.append(board.journal.rows.add(check))
    _attach_probe(board, check, new.probe)
    _check_probe_outcomes(check)
    _predict(board, check, new.predictions)
    return check


def add_check(actor: Actor, investigation_id: Id, new: inputs.NewCheck) -> Written[Check]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        check = put_check(board, new)
        board.record(events.CheckAdded(check_id=check.id, content=check.question))
        return journal.written(check)


def update_check(
    actor: Actor, investigation_id: Id, check_id: Id, changes: inputs.CheckChanges
) -> Written[Check]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        check = board.check(check_id)
        board.require_open()
        before = _LOCKED(check)
        apart = {"predictions", "probe", "run_again"}
        assign(check, input_values(changes, inputs.CheckChanges, but=apart, only_set=True))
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
        if board.has_changed(check):
            board.record(events.CheckUpdated(check_id=check.id, content=check.question))
        return journal.written(check)


def remove_check(actor: Actor, investigation_id: Id, check_id: Id) -> None:
    """Refused once the check has had a result, even a retracted one."""
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        check = board.check(check_id)
        board.require_open()
        if check.predictions_locked:
            raise Conflict("This check has had a result, so it stays on the board.")
        investigation = board.investigation
        for verdict in (investigation.final_verdict, investigation.provisional_verdict):
            graph = verdict["causal_graph"] if verdict else None
            if graph and any(str(check.id) in link["check_ids"] for link in graph["links"]):
                raise Conflict("The verdict cites this check, so it stays on the board.")
        board.remove(check)
        board.record(events.CheckRemoved(check_id=check.id, content=check.question))

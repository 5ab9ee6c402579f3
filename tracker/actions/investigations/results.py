"""Recording what a check found, and taking it back."""

from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.actions import status
from tracker.actions.edits import input_values
from tracker.actions.evidence import store_evidence, withdraw_evidence
from tracker.actions.hypotheses import edit_fields
from tracker.actions.inputs import Reason
from tracker.actions.investigations import inputs
from tracker.actions.investigations.checks import listed_outcome, live_explanation, put_check
from tracker.actions.investigations.explanations import finished
from tracker.actions.investigations.held import HeldBoard, despite_archive, hold_board
from tracker.actions.journal import Written
from tracker.actions.writing import writing
from tracker.method import ranking
from tracker.method.board_data import Cell, RetractedResult
from tracker.method.confidence import UpdateMethod
from tracker.method.errors import Conflict, InvalidField
from tracker.method.events import boards as events
from tracker.method.hints import Notice
from tracker.method.lifecycle import OPEN
from tracker.method.probes import Probe, Reading
from tracker.method.ranking import COULD_NOT_CHECK, OTHER, CellRating
from tracker.method.wording import quoted
from tracker.models import Check, Evidence, Explanation
from tracker.queries.investigations.board import Board
from tracker.queries.investigations.surveys import first_shown
from tracker.queries.lookup import Id

_PREDICTIONS_AS_CRITERIA = 3
Cells = dict[str, Cell]


def new_cell(rating: CellRating, *, after_the_fact: bool, survived: bool = False) -> Cell:
    """`enter_cells` completes it."""
    return {
        "rating": rating.value,
        "after_the_fact": after_the_fact,
        "survived": survived,
        "moves_confidence": False,
        "evidence_id": None,
    }


def _rate_predictions(board: HeldBoard, check: Check, outcome: str) -> Cells:
    """One made after its probe's answer had been seen is no test passed. It can still fail."""
    shown = check.probe and first_shown(board.investigation, Probe.model_validate(check.probe))
    cells = {}
    for key, allowed in check.predictions.items():
        # An archived explanation is rated too.
        if board.explanations[key].hypothesis.status not in OPEN:
            continue
        if outcome not in allowed:
            cells[key] = new_cell(CellRating.II, after_the_fact=False)
        elif shown and shown[0] < check.time_of_prediction(key):
            cells[key] = new_cell(CellRating.C, after_the_fact=True)
        else:
            survived = ranking.risks_something(allowed, check.outcomes)
            cells[key] = new_cell(CellRating.C, after_the_fact=False, survived=survived)
    return cells


def _adopt_criteria(board: HeldBoard, explanation: Explanation, first: Check) -> None:
    key = explanation.key
    risks = [
        f"{quoted(check.question)} turns out other than"
        f" {quoted(' or '.join(check.predictions[key]))}."
        for check in dict.fromkeys([first, *board.checks])
        if ranking.risks_something(check.predictions.get(key, ()), check.outcomes)
    ]
    if len(risks) > _PREDICTIONS_AS_CRITERIA:
        risks[_PREDICTIONS_AS_CRITERIA:] = ["Any of its other predictions on the board fails."]
    if risks:
        criteria = {"falsification_criteria": "\n".join(risks)}
        edit_fields(board.journal, explanation.hypothesis, criteria, "taken from its predictions")


def enter_cells(board: HeldBoard, check: Check, cells: Cells, new: inputs.NewResult) -> None:
    """Puts `cells` on the board, each as evidence on its explanation."""
    assert check.result
    journal, result = board.journal, check.result
    for cell in cells.values():
        is_rated = cell["rating"] in ranking.EVIDENCE_TYPES
        cell["moves_confidence"] = new.update_confidence and is_rated
    board.shares.count(check, cells)
    targets = board.shares.targets()
    board.keep_signals_outside()
    for key, cell in cells.items():
        explanation = board.explanations[key]
        if cell["rating"] not in ranking.EVIDENCE_TYPES or not explanation.is_open_here:
            continue
        hypothesis = explanation.hypothesis
        with despite_archive(hypothesis):
            if not hypothesis.falsification_criteria:
                _adopt_criteria(board, explanation, check)
            status.reach_testing(journal, hypothesis, through_board=True)
        evidence = store_evidence(
            journal,
            hypothesis,
            targets.get(key, hypothesis.confidence)
            if new.update_confidence
            else hypothesis.confidence,
            content="\n\n".join(filter(None, (check.finding, new.detail or result["detail"]))),
            evidence_type=ranking.EVIDENCE_TYPES[cell["rating"]].value,
            source=new.source or result["source"],
            tests_criteria=not cell["after_the_fact"]
            and ranking.risks_something(check.predictions[key], check.outcomes),
            survived_test=cell["survived"],
            update_method=UpdateMethod.BOARD if new.update_confidence else None,
            board_check_id=check.id,
        )
        cell["evidence_id"] = str(evidence.id)
        board.shares.note_confidence(explanation)
    check.cells = {**check.cells, **cells}
    board.shares.redistribute(f"the result of check {check.number}")


def store_result(
    board: HeldBoard,
    check: Check,
    new: inputs.NewResult,
    outcome: str | None = None,
    reading: Reading | None = None,
) -> None:
    result = to_jsonable_python(
        {
            **input_values(new, inputs.NewResult, but={"ratings"}),
            **board.signature,
            "outcome": outcome,
            "reading": reading,
        }
    )
    if check.is_observation and check.retractions:
        # Rated anew after a retraction, it is still as credible and relevant as it was.
        earlier = check.retractions[-1]
        if "credibility" not in new.model_fields_set:
            result["credibility"] = earlier["credibility"]
        if "relevance" not in new.model_fields_set:
            result["relevance"] = earlier["relevance"]
    check.result, check.note = result, None


def enter_result(
    board: HeldBoard, check: Check, new: inputs.NewResult, reading: Reading | None = None
) -> None:
    board.require_open()
    if check.result and new.outcome:
        raise Conflict(
            f"{check.result['created_by']} has already recorded this result. "
            "Retract it first if it is wrong."
        )
    outcome = new.outcome and listed_outcome(check, new.outcome, "outcome", OTHER, COULD_NOT_CHECK)
    if outcome == COULD_NOT_CHECK:
        check.note = new.detail or "No reason given."
        return board.record(events.CheckUnreachable(check_id=check.id, content=check.question))
    if check.predictions and not (outcome or check.result):
        raise InvalidField("outcome", "This check has predictions, so give its outcome.")
    cells = _rate_predictions(board, check, outcome) if outcome else {}
    for explanation_id, rating in new.ratings.items():
        explanation = live_explanation(board, explanation_id)
        if explanation.key in cells or explanation.key in check.cells:
            raise Conflict(
                f"{quoted(explanation.hypothesis.statement)} is already rated on this check. "
                "To change that, correct the rating."
            )
        cells[explanation.key] = new_cell(rating, after_the_fact=True)
    event = events.CellsRated if check.result else events.ResultRecorded
    if check.result and new.model_fields_set & {"credibility", "relevance"}:
        message = "A check's credibility and relevance stay as its result gave them."
        board.journal.warnings.append(Notice(code="weight_kept", message=message))
    if not check.result:
        store_result(board, check, new, outcome, reading)
    enter_cells(board, check, cells, new)
    return board.record(event(check_id=check.id, content=check.finding))


def record_result(
    actor: Actor, investigation_id: Id, check_id: Id, new: inputs.NewResult
) -> Written[Board]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        enter_result(board, board.check(check_id), new)
        return finished(board)


def record_observation(
    actor: Actor, investigation_id: Id, what: str, new: inputs.NewResult
) -> Written[Board]:
    """Something that nobody predicted: a check and its ratings in one step."""
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        enter_result(board, put_check(board, inputs.NewCheck(question=what)), new)
        return finished(board)


def put_unrated_observation(board: HeldBoard, what: str, source: str) -> Check:
    """Something seen in a source, for people to rate."""
    check = put_check(board, inputs.NewCheck(question=what))
    store_result(board, check, inputs.NewResult.model_construct(source=source))
    board.record(events.ResultRecorded(check_id=check.id, content=check.finding))
    return check


def retract_result(actor: Actor, investigation_id: Id, check_id: Id, why: Reason) -> Written[Board]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        check = board.check(check_id)
        if not check.result:
            raise Conflict("This check has no standing result to retract.")
        for evidence in Evidence.objects.filter(board_check=check, retracted_at=None):
            withdraw_evidence(journal, journal.lock(evidence.hypothesis_id), evidence, why.reason)
        board.flag_verdict_resting_on(check)
        board.record(events.ResultRetracted(check_id=check.id, reason=why.reason))
        taken_back: RetractedResult = {
            **check.result,
            "reason": why.reason,
            "retracted_by": actor.name,
            "retracted_at": board.signature["created_at"],
        }
        if check.result["reading"]:
            taken_back["probe"] = check.probe
        check.retractions = [*check.retractions, taken_back]
        check.result, check.cells = None, {}
        board.shares.recount()
        board.shares.redistribute(f"the result of check {check.number} was retracted")
        return finished(board)

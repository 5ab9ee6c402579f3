"""What a reader of a verdict should know, though it doesn't stand in the verdict's way."""

from tracker.method import gate
from tracker.method.board_data import Remark
from tracker.method.confidence import percent
from tracker.method.lifecycle import Status
from tracker.models import Hypothesis
from tracker.queries.gate import gate_facts
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.relationships import neighbourhoods


def _caution(row: BoardRow, code: str, message: str) -> Remark:
    message = f"{row.explanation.label}: {message}"
    return {"explanation_id": row.key, "code": code, "message": message}


def _frozen(rows: list[BoardRow]) -> list[Remark]:
    concluded = Hypothesis.objects.filter(id__in=[row.key for row in rows], verdict__isnull=False)
    gates = dict(concluded.values_list("id", "frozen_gate"))
    return [
        _caution(row, **caution)
        for row in rows
        for caution in (gates.get(row.hypothesis.id) or {}).get("cautions", ())
    ]


def gate_cautions(board: Board, causes: list[BoardRow]) -> list[Remark]:
    still_open = [row for row in causes if not row.hypothesis.verdict]
    around = neighbourhoods(board.investigation.workspace, [row.hypothesis for row in still_open])
    facts = gate_facts(around.values())
    return _frozen([row for row in causes if row.hypothesis.verdict]) + [
        _caution(row, caution.code, caution.message)
        for row in still_open
        for caution in gate.evaluate(facts[row.hypothesis.id]).cautions
    ]


def passing_the_gate(board: Board, rows: list[BoardRow]) -> list[BoardRow]:
    """Of `rows`, which are open."""
    around = neighbourhoods(board.investigation.workspace, [row.hypothesis for row in rows])
    facts = gate_facts(around.values())
    return [
        row
        for row in rows
        if not gate.evaluate(facts[row.hypothesis.id]).missing_for(Status.SUPPORTED)
    ]


def not_found_cautions(board: Board) -> list[Remark]:
    return [
        _caution(
            row,
            "candidate_still_stands",
            f"It still stands at {percent(row.hypothesis.confidence)}, "
            "with a result in its favour.",
        )
        for row in board.rows
        if row.can_be_cause
    ]


def level_rivals(board: Board, causes: list[BoardRow]) -> list[BoardRow]:
    """Explanations that exclude the cause, and that no result has put behind it."""
    if not (causes and board.investigation.exclusive):
        return []
    named = {row.key for row in causes}
    return [row for row in board.leaders if row.key not in named]


def verdict_cautions(board: Board, causes: list[BoardRow]) -> list[Remark]:
    """For a verdict that names `causes`, or with none for Not found."""
    if not causes:
        return not_found_cautions(board)
    level = level_rivals(board, causes)
    untested = [
        row
        for row in board.rows
        if board.investigation.exclusive and row.stands and row.untested and row not in level
    ]
    return [
        *gate_cautions(board, causes),
        *(
            _caution(row, "rival_still_stands", "It still stands and fits as well.")
            for row in level
        ),
        *(
            _caution(row, "rival_untested", "It still stands, and was never tested.")
            for row in untested
        ),
    ]


def recorded_cautions(board: Board) -> list[Remark]:
    """A verdict given by release 1.0.0 kept none itself, but its causes' gates did."""
    if not (verdict := board.investigation.verdict):
        return []
    if "cautions" in verdict:
        return verdict["cautions"]
    return _frozen([board.by_key[key] for key in verdict["cause_ids"]])

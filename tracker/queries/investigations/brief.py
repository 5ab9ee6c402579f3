"""A board in few words, for an agent that pays for each of them."""

from typing import Any

from tracker.method.board_data import Verdict
from tracker.models import Check
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.investigations.cautions import recorded_cautions
from tracker.queries.investigations.in_words import state_in_words
from tracker.queries.shapes import without_blanks

RECENT_RESULTS = 20
BRIEF_LEAD = {"kind", "text", "is_warning"}


def brief_explanation(row: BoardRow) -> dict[str, Any]:
    return without_blanks(
        {
            "id": row.key,
            "title": row.hypothesis.statement,
            "state": state_in_words(row).lower(),
            "confidence": round(row.hypothesis.confidence, 3),
            "rank": row.rank,
            "distrust": row.hypothesis.distrust,
            "ruled_out_by": [ground["reason"] for ground in row.ruled_out_by],
        }
    )


def _brief_result(check: Check) -> dict[str, Any]:
    reading = check.result and check.result["reading"]
    more = {"value": reading and reading["value"], "after_the_fact": check.held_after_the_fact}
    return {"id": check.id, "found": check.finding, **without_blanks(more)}


def _brief_verdict(verdict: Verdict) -> dict[str, Any]:
    missing = {"missing": [each["message"] for each in verdict["missing"]]}
    said = {"result": verdict["result"], "provisional": verdict["provisional"]}
    return {**said, "summary": verdict["summary"], **without_blanks(missing)}


def brief_board(board: Board) -> dict[str, Any]:
    investigation, verdict = board.investigation, board.investigation.verdict
    asked = ("id", "question", "outcomes", "predictions", "assignee", "probe", "note")
    done = [_brief_result(check) for check in board.checks if check.result]
    rest = investigation.something_else
    return without_blanks(
        {
            "id": investigation.id,
            "question": investigation.question,
            "status": investigation.status,
            "review_status": investigation.review_status,
            "distrust": investigation.distrust,
            "leads": []
            if board.checks
            else [each.model_dump(include=BRIEF_LEAD) for each in board.leads],
            "explanations": [brief_explanation(row) for row in board.rows],
            "something_else": rest and round(rest, 3),
            "open_checks": [
                without_blanks({n: getattr(c, n) for n in asked}) for c in board.open_checks
            ],
            "next_check_id": board.next_check and board.next_check.id,
            "results": done[-RECENT_RESULTS:],
            "earlier_results": len(done[:-RECENT_RESULTS]) or None,
            "flags": [flag.message for flag in board.flags],
            "verdict": verdict and _brief_verdict(verdict),
            "cautions": [caution["message"] for caution in recorded_cautions(board)],
            "lesson": investigation.lesson,
        }
    )

"""The verdict that a run leaves for a person. The rules pick it, and a model only words it."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from tracker.actions.investigations.inputs import Graph, LessonChanges, NewVerdict
from tracker.method import fields, limits, ranking
from tracker.method.gate import quoted
from tracker.models import Check
from tracker.queries.investigations.board import Board, BoardRow

_CLAIMS = 4


class Claim(BaseModel):
    text: fields.Statement
    checks: list[int] = Field(description="The numbers of the checks whose results show this.")


class Wording(BaseModel):
    summary: list[Claim] = Field(max_length=_CLAIMS)
    chain: list[Claim] = Field(max_length=12, description="Steps from trigger to symptom.")
    lesson: Claim | None = None
    fix: Claim | None = None


@dataclass
class Draft:
    verdict: NewVerdict
    note: str = ""


def tests_survived(board: Board, row: BoardRow) -> list[Check]:
    """Not those on which all agreed: "is it failing?" is no test of any one explanation."""
    survived = (check for check in board.checks if check.was_survived_by(row.key))
    return list(filter(board.tells_apart, survived))


def earned_causes(board: Board) -> list[BoardRow]:
    """Stricter than a person's verdict: no rival may stand, nor a test of its own be undone."""

    def could_still_fail(row: BoardRow) -> bool:
        return any(
            ranking.risks_something(check.predictions.get(row.key, ()), check.outcomes)
            for check in board.open_checks
        )

    if board.investigation.exclusive and len(board.standing) > 1:
        return []
    return [
        row for row in board.standing if tests_survived(board, row) and not could_still_fail(row)
    ]


def _cite(numbers: list[int]) -> str:
    listed = list(map(str, dict.fromkeys(numbers[:10])))
    return f" (check{'s' * (len(listed) > 1)} {', '.join(listed)})"


def _named(rows: list[BoardRow]) -> str:
    return ", ".join(quoted(row.hypothesis.statement) for row in rows)


def by_the_rules(board: Board) -> Draft:
    causes = earned_causes(board)
    told = [
        f"{_named([row])} survived its tests"
        f"{_cite([check.number for check in tests_survived(board, row)])}."
        for row in causes
    ] or ["No cause is shown."]
    if board.ruled_out:
        told.append(f"Ruled out: {_named(board.ruled_out)}.")
    if unsettled := [row for row in board.standing if row not in causes]:
        told.append(f"Still standing, and not settled: {_named(unsettled)}.")
    # The verdict itself lists each of these, with its reason.
    if undone := [check.number for check in board.open_checks if check.note]:
        told.append(f"Some could not be checked{_cite(undone)}.")
    verdict = NewVerdict(
        result="found" if causes else "not_found",
        summary=" ".join(told),
        expected_version=board.investigation.version,
        cause_ids=[row.hypothesis.id for row in causes],
    )
    return Draft(verdict)


def in_words(board: Board, wording: Wording) -> Draft:
    """Drops each claim that cites nothing, or anything but a recorded result."""
    draft = by_the_rules(board)
    done = {check.number: check for check in board.checks if check.result}

    def stands(claim: Claim) -> bool:
        return bool(claim.checks) and set(claim.checks) <= done.keys()

    def cited(claim: Claim | None) -> str | None:
        return claim.text + _cite(claim.checks) if claim and stands(claim) else None

    verdict = draft.verdict
    summary = " ".join([*filter(None, map(cited, wording.summary)), verdict.summary])
    verdict.summary = summary if len(summary) <= limits.TEXT_CHARS else verdict.summary
    steps = {
        claim.text: [done[number].id for number in dict.fromkeys(claim.checks[:5])]
        for claim in filter(stands, wording.chain)
    }
    if len(steps) > 1:
        verdict.causal_graph = Graph.of_chains([list(steps.items())])
    if cited(wording.lesson) or cited(wording.fix):
        verdict.lesson = LessonChanges(text=cited(wording.lesson), fix=cited(wording.fix))
    claims = filter(None, [*wording.summary, *wording.chain, wording.lesson, wording.fix])
    if dropped := sum(not stands(claim) for claim in claims):
        draft.note = f"Claims dropped for citing no recorded result: {dropped}."
    return draft

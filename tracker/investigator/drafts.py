"""The verdict that a run leaves for a person. The rules pick it, and a model only words it."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.utils.text import Truncator
from pydantic import BaseModel, Field

from tracker.actions.investigations.inputs import Graph, LessonChanges, NewVerdict
from tracker.method import fields, limits, ranking
from tracker.method.findings import Finding, FindingKind
from tracker.method.markdown import inline
from tracker.method.names import RUN_AUTHOR
from tracker.method.wording import quoted
from tracker.models import Check, Survey
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.investigations.runs import vetoes_on

NO_DATA = "No data: "
_CLAIMS = 4
_LEADING = 5
_NO_IDEA = "Records from just before the earliest of these, from whatever lies upstream of it."


class Claim(BaseModel):
    text: fields.Statement
    checks: list[int] = Field(description="The numbers of the checks whose results show this.")


class Wording(BaseModel):
    summary: list[Claim] = Field([], max_length=_CLAIMS)
    chain: list[Claim] = Field([], max_length=12, description="Steps from trigger to symptom.")
    lesson: Claim | None = None
    fix: Claim | None = None
    veto: fields.OptionalStatement = None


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
            if not asks_for_missing_data(check)
        )

    if board.investigation.exclusive and len(board.standing) > 1:
        return []
    return [
        row for row in board.standing if tests_survived(board, row) and not could_still_fail(row)
    ]


def asks_for_missing_data(check: Check) -> bool:
    """The model planned it, and its worker found nothing to measure. The verdict lists it."""
    return (
        check.created_by == RUN_AUTHOR
        and not check.probe
        and (check.note or "").startswith(NO_DATA)
    )


def confirmed_causes(board: Board) -> list[BoardRow]:
    """A model's cause must also survive a test with a control, planned after the first results.

    A veto asks for another such test.
    """
    results = [
        each for check in board.checks for each in (check.result, *check.retractions) if each
    ]
    first_result = min(
        (datetime.fromisoformat(each["created_at"]) for each in results), default=None
    )
    vetoed_at = {str(veto.explanation_id): at for at, veto in vetoes_on(board.investigation)}
    return [
        row
        for row in earned_causes(board)
        if first_result
        and any(
            check.probe
            and "baseline" in check.probe
            and check.time_of_prediction(row.key) > vetoed_at.get(row.key, first_result)
            for check in tests_survived(board, row)
        )
    ]


def leading_findings(survey: Survey) -> list[Finding]:
    """The foremost signs of trouble. A commit or a deploy is no symptom, and needs no account."""
    not_signs = (FindingKind.COMMIT, FindingKind.ROWS)
    signs = (
        each for _, each in survey.findings if each.kind.is_change and each.kind not in not_signs
    )
    return list(islice(signs, _LEADING))


def _cite(numbers: list[int]) -> str:
    listed = list(map(str, dict.fromkeys(numbers[:10])))
    return f" (check{'s' * (len(listed) > 1)} {', '.join(listed)})"


def _named(rows: list[BoardRow]) -> str:
    return ", ".join(quoted(row.hypothesis.statement) for row in rows)


def _within_limit(*parts: str) -> str:
    return Truncator("\n\n".join(filter(None, parts))).chars(limits.TEXT_CHARS)


def _listed(heading: str, items: list[str]) -> str:
    return "\n".join([f"{heading}:", *(f"- {inline(each)}" for each in items)]) if items else ""


def by_the_rules(board: Board, causes: list[BoardRow]) -> Draft:
    told = [
        f"{_named([row])} survived its tests"
        f"{_cite([check.number for check in tests_survived(board, row)])}."
        for row in causes
    ] or ["No cause is shown."]
    if board.ruled_out:
        told.append(f"Ruled out: {_named(board.ruled_out)}.")
    if unsettled := [row for row in board.standing if row not in causes]:
        told.append(f"Still standing, and not settled: {_named(unsettled)}.")
    keys = {row.key for row in unsettled}
    if seen := [check.number for check in board.checks if keys & {*check.held_after_the_fact}]:
        told.append(f"Predictions made after their answer was seen earn nothing{_cite(seen)}.")
    # The verdict itself lists each of these, with its reason.
    if undone := [check.number for check in board.open_checks if check.note]:
        told.append(f"Some could not be checked{_cite(undone)}.")
    verdict = NewVerdict(
        result="found" if causes else "not_found",
        summary=_within_limit(" ".join(told)),
        expected_version=board.investigation.version,
        cause_ids=[row.hypothesis.id for row in causes],
    )
    return Draft(verdict)


def not_found(board: Board, survey: Survey, missing_data: list[str]) -> Draft:
    """The model doesn't sum up, since any word of its could name a cause."""
    draft = by_the_rules(board, [])
    observed = [each for each in board.checks if each.is_observation and each.result]
    seen = [each.text for each in leading_findings(survey)]
    labels = {key: row.explanation.label for key, row in board.by_key.items()}
    vetoes = {
        labels[str(veto.explanation_id)]: veto.reason for _, veto in vetoes_on(board.investigation)
    }
    draft.verdict.summary = _within_limit(
        draft.verdict.summary,
        _listed("Vetoed", [f"{label}: {reason}" for label, reason in vetoes.items()]),
        _listed("What was seen", seen or ["The survey found nothing that changed."]),
        f"Workers observed more{_cite([each.number for each in observed])}." * bool(observed),
        _listed("What would settle it", missing_data or [_NO_IDEA]),
    )
    return draft


def found(
    board: Board, causes: list[BoardRow], wording: Wording, unexplained: list[Finding]
) -> Draft:
    """Drops each claim that cites nothing, or anything but a recorded result."""
    draft = by_the_rules(board, causes)
    done = {check.number: check for check in board.checks if check.result}

    def stands(claim: Claim) -> bool:
        return bool(claim.checks) and set(claim.checks) <= done.keys()

    def cited(claim: Claim | None) -> str | None:
        return claim.text + _cite(claim.checks) if claim and stands(claim) else None

    verdict = draft.verdict
    verdict.summary = _within_limit(
        " ".join(filter(None, map(cited, wording.summary))),
        _listed("It leaves unexplained", [each.text for each in unexplained]),
        verdict.summary,
    )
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

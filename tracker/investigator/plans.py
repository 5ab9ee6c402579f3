"""What a model may propose in a round, and putting it on the board before anything is probed."""

import re

from pydantic import BaseModel, Field

from tracker.actions.investigations import inputs, runs
from tracker.actions.investigations.checks import put_check, update_check
from tracker.actions.investigations.explanations import propose
from tracker.actions.investigations.held import HeldBoard
from tracker.method import fields, limits, ranking
from tracker.method.errors import Refusal
from tracker.method.events import boards as events
from tracker.method.probes import Probe, SourceKind
from tracker.models import Check, Run
from tracker.models.locking import write_transaction
from tracker.queries.sources import get_source

FEWEST_RIVALS, MOST_NEW = 2, 4
_READS_SOMETHING = {
    SourceKind.SQL: re.compile(r"\bfrom\s+[^\s(]", re.IGNORECASE),
    SourceKind.PROMETHEUS: re.compile(r"\b[a-zA-Z_][\w:]*+(?!\s*\()"),
}


class Prediction(BaseModel):
    explanation: str = Field(description="Its label, like E1.")
    allows: list[fields.Name] = Field(description="The outcomes that can occur if it is true.")


class Test(BaseModel):
    explanation: str = Field(description="The label of the explanation that this could rule out.")
    question: fields.Statement
    outcomes: list[fields.Name]
    predictions: list[Prediction]


class Rival(BaseModel):
    label: str = Field(description="A label that is not yet on the board, like N1.")
    statement: fields.Statement


class Plan(BaseModel):
    new_explanations: list[Rival] = Field(max_length=MOST_NEW)
    tests: list[Test] = Field(max_length=limits.PROBES_AT_ONCE)


def _standing(board: HeldBoard) -> dict[str, str]:
    rows = (row for row in board.view().standing if row.explanation.is_editable)
    return {row.explanation.label: row.key for row in rows}


def _add_rival(run: Run, rival: Rival, keys: dict[str, str]) -> None:
    with runs.within_run(run, adds_explanations=True) as board:
        said = {each.hypothesis.statement.casefold() for each in board.explanations.values()}
        if rival.label in keys or rival.statement.casefold() in said:
            raise Refusal(f"{rival.label} repeats a label or a statement that is on the board.")
        keys[rival.label] = propose(board, inputs.NewExplanation(statement=rival.statement)).key
        board.record(events.ExplanationAdded(explanation_id=keys[rival.label]))


def _add_test(run: Run, test: Test, keys: dict[str, str]) -> Check:
    for label in (test.explanation, *(each.explanation for each in test.predictions)):
        if label not in keys:
            raise Refusal(f"{label} is not a standing explanation. These are: {', '.join(keys)}.")
    predictions = {keys[each.explanation]: each.allows for each in test.predictions}
    new = inputs.NewCheck.model_validate({**dict(test), "predictions": predictions})
    with runs.within_run(run) as board:
        check = put_check(board, new)
        own = check.predictions.get(keys[test.explanation], ())
        if not ranking.risks_something(own, check.outcomes):
            raise Refusal(f"{test.explanation} must allow some outcomes of its test, and not all.")
        board.record(events.CheckAdded(check_id=check.id, content=check.question))
        return check


def commit_plan(run: Run, plan: Plan) -> None:
    """All of it or none. A refusal tells the model what to mend."""
    with write_transaction():
        with runs.within_run(run, adds_explanations=True) as board:
            keys, had = _standing(board), len(board.explanations)
        if had + len(plan.new_explanations) < FEWEST_RIVALS:
            raise Refusal(f"Propose at least {FEWEST_RIVALS} rival explanations.")
        for rival in plan.new_explanations:
            _add_rival(run, rival, keys)
        tested = [test.explanation for test in plan.tests]
        untested = {rival.label for rival in plan.new_explanations} - set(tested)
        if untested or len(set(tested)) < len(tested):
            raise Refusal("Give each new explanation a test, and none more than one.")
        checks = [_add_test(run, test, keys) for test in plan.tests]
        differ = any(len(set(map(tuple, check.predictions.values()))) > 1 for check in checks)
        if checks and len(keys) > 1 and not differ:
            raise Refusal("On at least one test, two explanations must predict different outcomes.")


def commit_probe(run: Run, check: Check, probe: Probe) -> Check:
    """Refuses one whose thresholds settle the outcome before any source is asked."""
    with write_transaction():
        with runs.within_run(run) as board:
            actor = board.journal.actor
        kind = SourceKind(get_source(actor.workspace, probe.source).kind)
        if kind in _READS_SOMETHING and not _READS_SOMETHING[kind].search(probe.query):
            raise Refusal("The query must read a table or a metric, and not give a constant.")
        possible = set(map(inputs.outcome_key, probe.possible_outcomes(kind)))
        if possible != set(map(inputs.outcome_key, check.outcomes)):
            raise Refusal(
                "With thresholds and otherwise, some number must give each of these outcomes, "
                f"and no other: {', '.join(check.outcomes)}."
            )
        changes = inputs.CheckChanges(probe=probe)
        return update_check(actor, run.investigation_id, check.id, changes).value

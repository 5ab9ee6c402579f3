"""What a model may propose in a round, and putting it on the board before anything is probed."""

import re
from dataclasses import dataclass, field
from uuid import UUID

from pydantic import BaseModel, Field

from tracker.actions.inputs import Revision
from tracker.actions.investigations import inputs, runs
from tracker.actions.investigations.checks import put_check, update_check
from tracker.actions.investigations.explanations import put_explanation
from tracker.actions.investigations.held import HeldBoard
from tracker.actions.investigations.joining import join
from tracker.actions.revisions import supersede
from tracker.method import fields, limits
from tracker.method.errors import Refusal
from tracker.method.events import boards as events
from tracker.method.probes import Measurement, Probe, SourceKind
from tracker.models import Check, Run, Workspace
from tracker.models.locking import write_transaction
from tracker.queries.investigations.surveys import first_shown
from tracker.queries.sources import get_source

FEWEST_RIVALS, MOST_NEW, MOST_FOLLOW_UPS = 2, 4, 3
_READS_SOMETHING = {
    SourceKind.SQL: re.compile(r"\bfrom\s+\(*\s*(?!select\b)[^\s(]", re.IGNORECASE),
    SourceKind.PROMETHEUS: re.compile(r"\b[a-zA-Z_][\w:]*+(?!\s*\()"),
}
_HIGH = re.compile(r"(\S+) or more")


class Rival(BaseModel):
    label: str = Field(description="One that is not on the board, like N1.")
    statement: fields.Statement


class Sharpened(BaseModel):
    explanation: str
    statement: fields.Statement
    why: fields.Statement


class Test(BaseModel):
    explanation: str = Field(description="The one whose worker measures it.")
    question: fields.Statement
    threshold: fields.Number
    high: list[str] = Field(description="Explanations that need the threshold or more.")
    low: list[str] = Field(description="Explanations that need less.")


class Confirmation(Test):
    probe: Measurement


class FollowUp(BaseModel):
    explanation: str
    question: fields.Statement


class Plan(BaseModel):
    new_explanations: list[Rival] = Field([], max_length=MOST_NEW)
    sharpen: list[Sharpened] = Field([], max_length=MOST_NEW)
    tests: list[Test] = Field([], max_length=limits.PROBES_AT_ONCE)
    confirm: Confirmation | None = None
    follow_ups: list[FollowUp] = Field([], max_length=MOST_FOLLOW_UPS)
    missing_data: list[fields.Statement] = Field([], max_length=5)


@dataclass
class Errand:
    """What one explanation's worker is sent to do."""

    check_ids: list[UUID] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


# By explanation's key.
Errands = dict[str, Errand]


def threshold_of(check: Check) -> float | None:
    """A planned check's outcomes hold its number, where the board shows it and locks it."""
    found = len(check.outcomes) == 2 and _HIGH.fullmatch(check.outcomes[0])
    try:
        return float(found[1]) if found else None
    except ValueError:
        return None


def _probe_for(workspace: Workspace, check: Check, asked: Measurement) -> Probe:
    kind = SourceKind(get_source(workspace, asked.source).kind)
    for query in asked.queries() if kind in _READS_SOMETHING else ():
        if not _READS_SOMETHING[kind].search(query.query):
            raise Refusal("The query must read a table or a metric, and not give a constant.")
    high, low = check.outcomes
    thresholds = [{"outcome": high, "op": ">=", "value": threshold_of(check)}]
    return Probe.model_validate({**dict(asked), "thresholds": thresholds, "otherwise": low})


def commit_probe(run: Run, check: Check, asked: Measurement) -> Check:
    with write_transaction():
        with runs.within_run(run) as board:
            actor = board.journal.actor
        changes = inputs.CheckChanges(probe=_probe_for(actor.workspace, check, asked))
        return update_check(actor, run.investigation_id, check.id, changes).value


class Committing:
    """Each step is an action of its own, so that the board's history tells them one by one."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.errands: Errands = {}
        with runs.within_run(run, adds_explanations=True) as board:
            standing = (row for row in board.view().standing if row.explanation.is_editable)
            self.keys = {row.explanation.label: row.key for row in standing}
            self.had = len(board.explanations)
            self.has_results = any(check.result for check in board.checks)

    def key_of(self, label: str) -> str:
        if label not in self.keys:
            standing = ", ".join(self.keys) or "none"
            raise Refusal(f"{label} is not a standing explanation. These are: {standing}.")
        return self.keys[label]

    def errand_of(self, label: str) -> Errand:
        return self.errands.setdefault(self.key_of(label), Errand())

    def add_rival(self, rival: Rival) -> None:
        if rival.label in self.keys:
            raise Refusal(f"{rival.label} is already the label of an explanation.")
        with runs.within_run(self.run, adds_explanations=True) as board:
            new = inputs.NewExplanation(statement=rival.statement)
            self.keys[rival.label] = put_explanation(board, new).key
        self.errand_of(rival.label)

    def sharpen(self, sharpened: Sharpened) -> None:
        with runs.within_run(self.run, adds_explanations=True) as board:
            old = board.explanation(self.key_of(sharpened.explanation)).hypothesis
            if fields.is_same_text(old.statement, sharpened.statement):
                raise Refusal(f"{sharpened.explanation} already says that.")
            revision = Revision(
                statement=sharpened.statement,
                rationale=sharpened.why,
                status="active",
                falsification_criteria=None,
            )
            successor = join(board, supersede(board.journal, old, revision))
            board.record(events.ExplanationAdded(explanation_id=successor.hypothesis_id))
            self.keys[sharpened.explanation] = successor.key

    def _put_test(self, board: HeldBoard, test: Test) -> Check:
        if both := set(test.high) & set(test.low):
            raise Refusal(f"{min(both)} can't be in both high and low. Leave it out of both.")
        if test.explanation not in test.high + test.low:
            raise Refusal(f"{test.explanation} must be in high or in low of its own test.")
        high, low = f"{test.threshold:.15g} or more", f"under {test.threshold:.15g}"
        predictions = {self.key_of(label): [high] for label in test.high}
        predictions |= {self.key_of(label): [low] for label in test.low}
        new = {"question": test.question, "outcomes": [high, low], "predictions": predictions}
        check = put_check(board, inputs.NewCheck.model_validate(new))
        board.record(events.CheckAdded(check_id=check.id, content=check.question))
        return check

    def add_test(self, test: Test) -> None:
        with runs.within_run(self.run) as board:
            self.errand_of(test.explanation).check_ids.append(self._put_test(board, test).id)

    def add_confirmation(self, test: Confirmation) -> None:
        if not self.has_results:
            raise Refusal("Leave confirm out until a round of tests has given results.")
        if not test.probe.baseline:
            raise Refusal("The probe in confirm needs a baseline, as its control.")
        with runs.within_run(self.run) as board:
            check, investigation = self._put_test(board, test), board.investigation
        pinned = Measurement.model_validate(commit_probe(self.run, check, test.probe).probe)
        if shown := first_shown(investigation, pinned):
            raise Refusal(
                f"That probe and its baseline only repeat what was seen, as in {shown[1]}. "
                "Take a control that nobody has measured, such as other services or hosts."
            )


def commit_plan(run: Run, plan: Plan) -> Errands:
    """All of it or none. A refusal tells the model what to mend."""
    tests = [*plan.tests, *filter(None, [plan.confirm])]
    with write_transaction():
        board = Committing(run)
        if 0 < board.had + len(plan.new_explanations) < FEWEST_RIVALS:
            raise Refusal(f"Propose at least {FEWEST_RIVALS} rival explanations.")
        for rival in plan.new_explanations:
            board.add_rival(rival)
        for sharpened in plan.sharpen:
            board.sharpen(sharpened)
        fresh = {
            *(each.label for each in plan.new_explanations),
            *(s.explanation for s in plan.sharpen),
        }
        if untested := fresh - {label for test in tests for label in test.high + test.low}:
            raise Refusal(f"{min(untested)} needs a prediction in at least one test.")
        is_contest = len(board.keys) > 1 and plan.new_explanations
        if is_contest and not any(test.high and test.low for test in tests):
            raise Refusal("At least one test must have explanations in both high and low.")
        for test in plan.tests:
            board.add_test(test)
        if plan.confirm:
            board.add_confirmation(plan.confirm)
        for follow_up in plan.follow_ups:
            board.errand_of(follow_up.explanation).questions.append(follow_up.question)
        return board.errands

"""The falsification gate: what the record must show before a conclusion."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel

from tracker.method import moves
from tracker.method.confidence import percent, rounded
from tracker.method.errors import Conflict
from tracker.method.hints import Notice
from tracker.method.lifecycle import Status
from tracker.method.review import Concluder, HoldCode, Opinions
from tracker.method.wording import counted, quoted

WEAK_SUPPORT = 0.7
WEAK_REFUTATION = 0.3
NO_GROUND = (
    "Refuting needs one ground: contradicting evidence, a supported rival, "
    "a refuted dependency or critical part, or all its parts refuted."
)
NOTHING_IN_FAVOUR = "Nothing on record supports it. Add the finding that does."
# What an approved plan that came out clean stands in for.
_PASSED_BY_A_PLAN = ("counter_evidence", "confidence_fell")


class GateMode(StrEnum):
    ADVISORY = "advisory"
    ENFORCED = "enforced"


class Amendment(BaseModel):
    field: str
    old: str | None
    new: str | None
    reason: str | None
    created_by: str
    created_at: datetime


class GateCheck(BaseModel):
    id: str
    passed: bool
    detail: str


class Gate(BaseModel):
    can_support: bool
    can_refute: bool
    checks: list[GateCheck]
    cautions: list[Notice]
    refutation_grounds: list[str]
    amendments: list[Amendment]
    # What keeps a verdict back, apart from the checks. Release 1.0.0 froze none.
    holds: list[Notice] = []
    # Set once the gate is frozen into a conclusion: whether that verdict was earned.
    passed: bool | None = None

    def held_by(self, *codes: HoldCode) -> list[Notice]:
        return [hold for hold in self.holds if hold.code in codes]

    def missing_for(self, verdict: str) -> list[Notice]:
        """What an earned verdict lacks: each unmet check, and each objection."""
        if verdict == Status.INCONCLUSIVE:
            return []
        return self._unmet(verdict) + self.held_by(HoldCode.OPEN_OBJECTION)

    def obstacles(self, verdict: str) -> list[Notice]:
        """All that keeps a person from giving `verdict`, from the gate for either verdict."""
        if verdict == Status.INCONCLUSIVE:
            return []
        empty = self.held_by(HoldCode.NOTHING_IN_FAVOUR) if verdict == Status.SUPPORTED else []
        return self.missing_for(verdict) + empty + self.held_by(HoldCode.AWAITING_APPROVAL)

    def _unmet(self, verdict: str) -> list[Notice]:
        if verdict == Status.SUPPORTED:
            return [
                Notice(code=f"gate_{check.id}", message=check.detail)
                for check in self.checks
                if not check.passed
            ]
        if verdict == Status.REFUTED and not self.refutation_grounds:
            return [Notice(code="gate_refutation_ground", message=NO_GROUND)]
        return []


@dataclass
class Facts:
    """What the record says about one hypothesis. Retracted evidence is already left out."""

    confidence: float = 0.5
    can_conclude: bool = True
    testing_began: bool = True
    has_criteria: bool = False
    had_criteria_at_start: bool = False
    criteria_tests: int = 0
    criteria_tests_after_criteria: int = 0
    search: str | None = None
    survived_test: str | None = None
    # A test of its criteria went against it, and nothing has supported it since.
    failed_last_test: bool = False
    # Deliberate tests of its criteria, by how they came out.
    tests_passed: int = 0
    tests_failed: int = 0
    supporting: int = 0
    contradicting: int = 0
    neutral: int = 0
    sources: int = 0
    deadline_ahead: bool = False
    open_children: int = 0
    all_parts_refuted: bool = False
    steps: list[moves.ConfidenceStep] = field(default_factory=list)
    rivals: list[str] = field(default_factory=list)
    supported_rivals: list[str] = field(default_factory=list)
    refuted_premises: list[str] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    opinions: Opinions = field(default_factory=Opinions)
    # None where an approval of something else covers this, such as a board's verdict.
    concluder: Concluder | None = None


def _criteria_first(facts: Facts) -> tuple[bool, str]:
    if facts.had_criteria_at_start:
        return True, "Criteria were on record when testing began."
    if facts.has_criteria and not facts.testing_began:
        return True, "Criteria are on record ahead of testing."
    if facts.criteria_tests_after_criteria:
        return True, "Criteria were stated late, but before evidence that tested them."
    if facts.has_criteria:
        return False, (
            "Criteria were stated after testing began. "
            "Test them now, and mark that evidence as a test of the criteria."
        )
    return False, "Write falsification criteria: what result would prove this wrong?"


def _searched(facts: Facts) -> tuple[bool, str]:
    if facts.criteria_tests:
        return True, f"{counted(facts.criteria_tests, 'deliberate test')} of the criteria."
    if facts.search:
        return True, f"Searched: {quoted(facts.search)}"
    return False, (
        "Add evidence marked as a test of the criteria, or write where you searched for "
        "disconfirming evidence."
    )


def _counter_evidence(facts: Facts) -> tuple[bool, str]:
    if facts.contradicting or facts.neutral:
        return True, f"{facts.contradicting} contradicting and {facts.neutral} neutral on record."
    return False, "Record at least one contradicting or neutral finding."


def _rivals(facts: Facts) -> tuple[bool, str]:
    if not facts.rivals:
        return False, "Add a rival: another explanation that competes with this one."
    others = f" and {len(facts.rivals) - 1} more" if len(facts.rivals) > 1 else ""
    return True, f"Weighed against {quoted(facts.rivals[0])}{others}."


def _confidence_fell(facts: Facts) -> tuple[bool, str]:
    # A board's rescaling and the concluding number don't show an author backing down.
    by_author = (moves.Cause.STATED, moves.Cause.EVIDENCE)
    falls = [step for step in moves.falls(facts.steps) if step.cause in by_author]
    if not falls and any(step.new < step.old for step in facts.steps if step.cause in by_author):
        return False, (
            "No step down so far counts: a fall is a point or more, and not the undoing of "
            "retracted evidence or the drift of a finding that isn't against it."
        )
    if not falls:
        return False, "Confidence has never gone down. Lower it when a finding tells against you."
    fall = max(falls, key=lambda each: (bool(each.evidence), bool(each.reason)))
    step = f"Fell from {percent(fall.old)} to {percent(fall.new)}"
    if fall.evidence:
        return True, f"{step} on evidence: {quoted(fall.evidence.content)}"
    if fall.reason:
        return True, f"{step}, because: {quoted(fall.reason)}"
    return True, f"{step}, with no evidence or reason given."


_CHECKS = {
    "criteria_first": _criteria_first,
    "searched": _searched,
    "counter_evidence": _counter_evidence,
    "rivals": _rivals,
    "confidence_fell": _confidence_fell,
}


def _refutation_grounds(facts: Facts) -> list[str]:
    grounds = [f"Supported rival: {quoted(rival)}" for rival in facts.supported_rivals]
    grounds += [f"Rests on a refuted claim: {quoted(claim)}" for claim in facts.refuted_premises]
    if facts.all_parts_refuted:
        grounds.append("All its parts are refuted")
    if facts.contradicting:
        grounds.insert(0, counted(facts.contradicting, "contradicting finding"))
    return grounds


def _cautions(facts: Facts, verdict: str) -> list[Notice]:
    if verdict == Status.INCONCLUSIVE:
        return []
    supporting = verdict == Status.SUPPORTED
    confidence = rounded(facts.confidence)
    found = {}
    if facts.deadline_ahead:
        found["deadline_ahead"] = "The deadline is still ahead."
    if supporting and confidence <= WEAK_SUPPORT:
        found["low_confidence"] = f"Supporting at only {percent(confidence)} confidence."
    if not supporting and confidence >= WEAK_REFUTATION:
        found["high_confidence"] = f"Refuting while confidence is still {percent(confidence)}."
    if facts.sources < 2:
        found["few_sources"] = "The evidence comes from fewer than two distinct sources."
    if supporting and not (facts.contradicting or facts.survived_test):
        found["never_contradicted"] = "Nothing on record contradicts it."
    if supporting and facts.failed_last_test:
        found["failed_test"] = (
            "A test of its own criteria went against it, and nothing has supported it since."
        )
    if supporting and facts.supported_rivals:
        found["supported_rival"] = f"A rival is supported: {quoted(facts.supported_rivals[0])}"
    if supporting and facts.refuted_premises:
        found["refuted_premise"] = (
            f"It rests on a refuted claim: {quoted(facts.refuted_premises[0])}"
        )
    if supporting and facts.all_parts_refuted:
        found["refuted_parts"] = "All its parts are refuted."
    if facts.open_children:
        found["open_children"] = f"It has {counted(facts.open_children, 'open part')}."
    return [Notice(code=code, message=message) for code, message in found.items()]


def _approved_plan(facts: Facts) -> str | None:
    """A clean study has nothing against it, so a colleague vouches that it could have failed."""
    approvers = facts.opinions.early_plan_approvers
    if not (approvers and facts.has_criteria and facts.tests_passed) or facts.tests_failed:
        return None
    return (
        f"{' and '.join(approvers)} approved the plan before any evidence, "
        "and its test came out supporting."
    )


def _holds(facts: Facts, verdict: str) -> list[Notice]:
    if verdict == Status.INCONCLUSIVE:
        return []
    holds = facts.opinions.holds(facts.concluder)
    if verdict == Status.SUPPORTED and not (facts.supporting or facts.survived_test):
        holds.insert(0, Notice(code=HoldCode.NOTHING_IN_FAVOUR, message=NOTHING_IN_FAVOUR))
    return holds


def evaluate(facts: Facts, verdict: str = Status.SUPPORTED) -> Gate:
    """The gate as it stands, with the cautions that go with `verdict`."""
    checks = []
    for check_id, rule in _CHECKS.items():
        passed, detail = rule(facts)
        # The checks guard against never having risked being wrong. This shows it directly.
        if facts.survived_test and check_id != "rivals":
            passed, detail = True, f"Survived a test: {quoted(facts.survived_test)}"
        if not passed and check_id in _PASSED_BY_A_PLAN and (approval := _approved_plan(facts)):
            passed, detail = True, approval
        checks.append(GateCheck(id=check_id, passed=passed, detail=detail))
    grounds = _refutation_grounds(facts)
    is_free = facts.can_conclude and not facts.opinions.holds(facts.concluder)
    return Gate(
        can_support=is_free and all(check.passed for check in checks),
        can_refute=is_free and bool(grounds),
        checks=checks,
        cautions=_cautions(facts, verdict),
        refutation_grounds=grounds,
        amendments=facts.amendments,
        holds=_holds(facts, verdict),
    )


def evaluate_conclusion(facts: Facts, verdict: str, final_confidence: float | None) -> Gate:
    """A final confidence can add a caution, but can't remove one that was already there."""
    result = evaluate(facts, verdict)
    if final_confidence is not None:
        shown = {caution.code for caution in result.cautions}
        added = _cautions(replace(facts, confidence=final_confidence), verdict)
        result.cautions += [caution for caution in added if caution.code not in shown]
    return result


def verdict_on_null(claims_verdict: str, nulls_obstacles: list[Notice]) -> Status:
    """A refuted claim doesn't prove its null hypothesis, which has a gate of its own to pass."""
    if claims_verdict == Status.SUPPORTED:
        return Status.REFUTED
    if claims_verdict == Status.REFUTED and not nulls_obstacles:
        return Status.SUPPORTED
    return Status.INCONCLUSIVE


def check_earned(obstacles: list[Notice], verdict: str, *, for_person: bool = False) -> None:
    if obstacles and for_person:
        lacking = " ".join(gap.message for gap in obstacles)
        raise Conflict(f"This can’t be concluded as {verdict} yet. {lacking}")
    if obstacles:
        listed = " ".join(f"[{gap.code.removeprefix('gate_')}] {gap.message}" for gap in obstacles)
        raise Conflict(
            f"The gate is not passed, so this can't be concluded as {verdict} yet. {listed} "
            "Concluding as inconclusive is always open."
        )


def check_may_start_testing(mode: str, criteria: str | None) -> None:
    if mode == GateMode.ENFORCED and not criteria:
        raise Conflict(
            "This workspace enforces the gate, so testing can't start without "
            "falsification_criteria. Say first what would prove this wrong."
        )

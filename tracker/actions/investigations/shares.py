"""Applying `method.masses` to a held board."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from tracker.actions.confidence import move_confidence
from tracker.method import masses
from tracker.method.confidence import FLOOR, UNSTATED, clamp, settled
from tracker.method.hints import Notice
from tracker.models import Check, Explanation
from tracker.queries.investigations.board import failed, is_refuted, is_withdrawn

if TYPE_CHECKING:
    from tracker.actions.investigations.held import HeldBoard


class Shares:
    """A result whose author declined to move confidence is invisible here."""

    def __init__(self, board: "HeldBoard") -> None:
        self.board, self.investigation = board, board.investigation
        # What each confidence was when the board last spoke. Any difference since is a statement.
        self.given = {
            key: (each.hypothesis.confidence, each.hypothesis.confidence_stated)
            for key, each in board.explanations.items()
        }
        self.recount()

    def recount(self) -> None:
        self.factors: dict[str, float] = {}
        self.failures: Counter[str] = Counter()
        for check in self.board.checks:
            self.count(check, check.cells)

    def count(self, check: Check, cells: dict[str, Any]) -> None:
        weight = check.weight
        for key, cell in cells.items():
            if cell["moves_confidence"]:
                factor = masses.log_factor(cell["rating"], weight, cell["survived"])
                self.factors[key] = self.factors.get(key, 0) + factor
                self.failures[key] += failed(cell)

    def _is_ruled_out(self, each: Explanation) -> bool:
        return bool(self.failures[each.key] or each.ruling)

    def _standing(self) -> list[Explanation]:
        return [
            each
            for each in self.board.explanations.values()
            if not (
                self._is_ruled_out(each)
                or is_refuted(each.hypothesis)
                or is_withdrawn(each.hypothesis)
            )
        ]

    def _sharing(self) -> list[Explanation]:
        """Those that stand, and whose confidence the board can still move."""
        return [each for each in self._standing() if not each.hypothesis.verdict]

    def _room(self) -> float:
        """What is left to share, since a conclusion keeps the confidence it was given at."""
        concluded = [each.hypothesis for each in self._standing() if each.hypothesis.verdict]
        return max(FLOOR, 1 - sum(each.confidence for each in concluded))

    def _log_mass(self, each: Explanation) -> float:
        return each.log_mass + self.factors.get(each.key, 0)

    @property
    def _is_opening(self) -> bool:
        rulings = any(each.ruling for each in self.board.explanations.values())
        return not (self.factors or rulings or self.investigation.masses_fixed)

    def state(self, each: Explanation, confidence: float | None) -> None:
        """Gives it the mass that yields `confidence`, or with none that of a newcomer."""
        investigation, own_factor = self.investigation, self.factors.get(each.key, 0)
        # What is said after a result already allows for it, so it is no place to start again from.
        if not self.factors:
            each.stated = confidence
        self.spoke(each)
        if not investigation.exclusive:
            each.log_mass = (
                masses.log_odds(UNSTATED if confidence is None else confidence) - own_factor
            )
        elif self._is_opening:
            self._open()
        elif confidence is None:
            investigation.masses_fixed = True
            investigation.else_log_mass += masses.HALF
            each.log_mass = investigation.else_log_mass - own_factor
        else:
            investigation.masses_fixed = True
            others = [self._log_mass(other) for other in self._sharing() if other is not each]
            others.append(investigation.else_log_mass)
            giving = masses.log_mass_giving(confidence / self._room(), others)
            each.log_mass = giving - own_factor

    def hand_on(self, earlier: Explanation, revision: Explanation) -> bool:
        """Rewording an explanation must not hand its share to the others."""
        if self._is_ruled_out(earlier) or is_refuted(earlier.hypothesis):
            return False
        revision.stated, revision.log_mass = earlier.stated, self._log_mass(earlier)
        self.investigation.masses_fixed |= not self._is_opening
        self.spoke(revision)
        return True

    def restart(self) -> None:
        """Masses from what was last stated, as if no result had come yet."""
        everyone = list(self.board.explanations.values())
        shares, rest = masses.opening([each.stated for each in everyone])
        for each, share in zip(everyone, shares, strict=True):
            odds = masses.log_odds(UNSTATED if each.stated is None else each.stated)
            each.log_mass = masses.log_of(share) if self.investigation.exclusive else odds
        self.investigation.else_log_mass = masses.log_of(rest)
        self.investigation.masses_fixed = False

    def _open(self) -> dict[str, float]:
        standing = self._standing()
        shares, rest = masses.opening([each.stated for each in standing])
        for each, share in zip(standing, shares, strict=True):
            each.log_mass = masses.log_of(share)
        self.investigation.else_log_mass = masses.log_of(rest)
        self.investigation.something_else = rest
        return {each.key: share for each, share in zip(standing, shares, strict=True)}

    def targets(self) -> dict[str, float]:
        """The confidence that the board gives each explanation now."""
        investigation, standing = self.investigation, self._standing()
        out = {
            key: FLOOR for key, each in self.board.explanations.items() if self._is_ruled_out(each)
        }
        if not investigation.exclusive:
            investigation.something_else = None
            odds = {each.key: masses.from_log_odds(self._log_mass(each)) for each in standing}
            return out | {key: clamp(p) if self.factors.get(key) else p for key, p in odds.items()}
        sharing = self._sharing()
        if self._is_opening:
            opening = self._open()
            if len(sharing) == len(standing):
                return opening
        total = masses.log_total([*map(self._log_mass, sharing), investigation.else_log_mass])
        total -= masses.log_of(self._room())
        investigation.something_else = masses.share(investigation.else_log_mass, total)
        return out | {each.key: masses.share(self._log_mass(each), total) for each in sharing}

    def spoke(self, each: Explanation) -> None:
        self.given[each.key] = each.hypothesis.confidence, each.hypothesis.confidence_stated

    def _take_statements(self) -> None:
        for key, each in self.board.explanations.items():
            hypothesis = each.hypothesis
            if self.given[key] == (hypothesis.confidence, hypothesis.confidence_stated):
                continue
            if not self._is_ruled_out(each):
                self.state(each, hypothesis.confidence)
            elif hypothesis.is_open:
                message = "It is ruled out on its board, so it stays at 1% until that is retracted."
                self.board.journal.warnings.append(Notice(code="ruled_out", message=message))

    def settle(self, reason: str = "shared out on its board") -> None:
        if not self.investigation.takes_work:
            return
        self._take_statements()
        for key, target in self.targets().items():
            each = self.board.explanations[key]
            hypothesis = each.hypothesis
            if self.board.is_live(each) and settled(target - hypothesis.confidence):
                cause: dict[str, Any] = {"investigation_id": self.investigation.id}
                if not (hypothesis.confidence_stated or hypothesis.evidence_total):
                    cause["opening"] = True
                move_confidence(self.board.journal, hypothesis, target, reason, **cause)
            self.spoke(each)

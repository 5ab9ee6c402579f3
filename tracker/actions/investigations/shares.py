"""Sharing confidence out among a board's explanations, by the formulas in `method.masses`."""

from collections import Counter

from tracker.actions.confidence import move_confidence
from tracker.actions.journal import Journal
from tracker.method import masses
from tracker.method.board_data import Cell
from tracker.method.confidence import FLOOR, UNSTATED, clamp, rounded
from tracker.method.hints import Notice
from tracker.method.standing import Standing, is_failure, standing_of
from tracker.models import Check, Explanation, Investigation


class Shares:
    """Ignores any result whose author chose to leave the confidences as they were."""

    def __init__(
        self,
        journal: Journal,
        investigation: Investigation,
        explanations: dict[str, Explanation],
        checks: list[Check],
    ) -> None:
        self.journal, self.investigation = journal, investigation
        self.explanations, self.checks = explanations, checks
        # Used to detect that someone has since overridden a confidence.
        self.confidence_set_by_board = {}
        for key, each in explanations.items():
            before = journal.rows.original(each.hypothesis) or vars(each.hypothesis)
            self.confidence_set_by_board[key] = before["confidence"], before["confidence_stated"]
        self.recount()

    def recount(self) -> None:
        self.factors: dict[str, float] = {}
        self.failures: Counter[str] = Counter()
        for check in self.checks:
            self.count(check, check.cells)

    def count(self, check: Check, cells: dict[str, Cell]) -> None:
        weight = check.weight
        for key, cell in cells.items():
            if cell["moves_confidence"]:
                factor = masses.log_factor(cell["rating"], weight, cell["survived"])
                self.factors[key] = self.factors.get(key, 0) + factor
                self.failures[key] += is_failure(cell)

    def _standing_of(self, each: Explanation) -> Standing:
        has_failed = bool(self.failures[each.key])
        return standing_of(each.hypothesis, has_ruling=bool(each.ruling), has_failed=has_failed)

    def _is_ruled_out(self, each: Explanation) -> bool:
        return self._standing_of(each) == Standing.RULED_OUT

    def _standing(self) -> list[Explanation]:
        everyone = self.explanations.values()
        return [each for each in everyone if self._standing_of(each) == Standing.STANDS]

    def _sharing(self) -> list[Explanation]:
        """Those that stand, and whose confidence the board can still move."""
        return [each for each in self._standing() if not each.hypothesis.verdict]

    def _left_to_share(self) -> float:
        """What is left to share, since a conclusion keeps the confidence it was given at."""
        concluded = [each.hypothesis for each in self._standing() if each.hypothesis.verdict]
        return max(FLOOR, 1 - sum(each.confidence for each in concluded))

    def _log_mass(self, each: Explanation) -> float:
        return each.log_mass + self.factors.get(each.key, 0)

    @property
    def _is_opening(self) -> bool:
        rulings = any(each.ruling for each in self.explanations.values())
        return not (self.factors or rulings or self.investigation.masses_fixed)

    def state(self, each: Explanation, confidence: float | None) -> None:
        """Sets its mass so that its share is `confidence`. With none, it gets a default share."""
        investigation, own_factor = self.investigation, self.factors.get(each.key, 0)
        # A number stated after a result already includes that result, so `restart` can't use it.
        if not self.factors:
            each.stated = confidence
        self.note_confidence(each)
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
            giving = masses.log_mass_giving(confidence / self._left_to_share(), others)
            each.log_mass = giving - own_factor

    def pass_share_on(self, earlier: Explanation, revision: Explanation) -> bool:
        """Rewording an explanation must not hand its share to the others."""
        if self._is_ruled_out(earlier):
            return False
        revision.stated, revision.log_mass = earlier.stated, self._log_mass(earlier)
        self.investigation.masses_fixed |= not self._is_opening
        self.note_confidence(revision)
        return True

    def restart(self) -> None:
        """Masses from what was last stated, as if no result had come yet."""
        everyone = list(self.explanations.values())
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
        out = {key: FLOOR for key, each in self.explanations.items() if self._is_ruled_out(each)}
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
        total -= masses.log_of(self._left_to_share())
        investigation.something_else = masses.share(investigation.else_log_mass, total)
        return out | {each.key: masses.share(self._log_mass(each), total) for each in sharing}

    def note_confidence(self, each: Explanation) -> None:
        """Marks its present confidence as the board's own, and not as someone's override."""
        self.confidence_set_by_board[each.key] = (
            each.hypothesis.confidence,
            each.hypothesis.confidence_stated,
        )

    def _take_overrides(self) -> None:
        for key, each in self.explanations.items():
            hypothesis = each.hypothesis
            if self.confidence_set_by_board[key] == (
                hypothesis.confidence,
                hypothesis.confidence_stated,
            ):
                continue
            if not self._is_ruled_out(each):
                self.state(each, hypothesis.confidence)
            elif hypothesis.is_open:
                message = "It is ruled out on its board, so it stays at 1% until that is retracted."
                self.journal.warnings.append(Notice(code="ruled_out", message=message))

    def redistribute(self, reason: str = masses.SHARED_OUT) -> None:
        if not self.investigation.is_open_for_work:
            return
        self._take_overrides()
        for key, target in self.targets().items():
            each = self.explanations[key]
            hypothesis = each.hypothesis
            if each.is_editable and rounded(target - hypothesis.confidence):
                move_confidence(
                    self.journal, hypothesis, target, reason, investigation_id=self.investigation.id
                )
            self.note_confidence(each)

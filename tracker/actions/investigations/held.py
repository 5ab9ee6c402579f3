"""A board under an action's lock. When the action ends it is settled, saved and logged."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import Model
from pydantic_core import to_jsonable_python

from tracker.actions.investigations.shares import Shares
from tracker.actions.memory import remember_lesson
from tracker.method.errors import Conflict, NotFound
from tracker.method.events import EventType
from tracker.method.hints import Notice
from tracker.method.lifecycle import OPEN, Status
from tracker.models import Check, Explanation, Hypothesis, Investigation, InvestigationStatus
from tracker.queries.gate import gate_of
from tracker.queries.investigations.board import Board, Row
from tracker.queries.investigations.cautions import verdict_cautions
from tracker.queries.investigations.history import REMOVED, TRACKED
from tracker.queries.lookup import Id, as_uuid, not_found

if TYPE_CHECKING:
    from tracker.actions.journal import Journal


@contextmanager
def despite_archive(hypothesis: Hypothesis) -> Iterator[None]:
    """The archive is no shelter from a prediction, or a miss could leave the score."""
    was_archived, hypothesis.is_archived = hypothesis.is_archived, False
    yield
    hypothesis.is_archived = was_archived


class HeldBoard:
    """JSON fields on its rows are replaced, never changed in place, so that changes show."""

    def __init__(
        self, journal: "Journal", investigation: Investigation, members: list[Hypothesis]
    ) -> None:
        self.journal, self.investigation = journal, investigation
        self.checks = list(investigation.checks.order_by("number"))
        places = investigation.explanations.select_related("hypothesis").order_by("number")
        self.explanations = {each.key: each for each in places}
        locked = {each.id: each for each in members}
        for each in self.explanations.values():
            each.hypothesis = locked.get(each.hypothesis_id, each.hypothesis)
        self.shares = Shares(self)
        self._event: tuple[EventType, dict[str, Any]] = EventType.BOARD_FOLLOWED, {}
        self._lapse: str | None = None
        self._removed: list[Check] = []
        is_new = investigation._state.adding
        self._before = {} if is_new else {row.pk: self._values(row) for row in self._rows()}

    def _rows(self) -> list[Model]:
        places = list(self.explanations.values())
        return [self.investigation, *places, *(each.hypothesis for each in places), *self.checks]

    @staticmethod
    def _values(row: Model) -> dict[str, Any]:
        return {name: getattr(row, name) for name in TRACKED[type(row).__name__.lower()]}

    def view(self) -> Board:
        return Board(self.investigation, list(self.explanations.values()), self.checks)

    def binds(self, explanation: Explanation) -> bool:
        """Not concluded, and not since moved to another board."""
        hypothesis = explanation.hypothesis
        return hypothesis.status in OPEN and hypothesis.board_id == self.investigation.id

    def is_live(self, explanation: Explanation) -> bool:
        return self.binds(explanation) and not explanation.hypothesis.is_archived

    def explanation(self, explanation_id: Id) -> Explanation:
        key = str(as_uuid(explanation_id, "explanation"))
        if key not in self.explanations:
            raise NotFound(f"{key} is not an explanation in this investigation. Add it first.")
        return self.explanations[key]

    def check(self, check_id: Id) -> Check:
        wanted = as_uuid(check_id, "check")
        for check in self.checks:
            if check.id == wanted:
                return check
        raise not_found("check")

    def remove(self, check: Check) -> None:
        self.checks.remove(check)
        self._removed.append(check)

    def require_open(self) -> None:
        if not self.investigation.takes_work:
            raise Conflict("This investigation has its final verdict. Re-investigate to carry on.")

    def keep_signals_outside(self) -> None:
        """Explanations share each result already, so they needn't also signal it to each other."""
        self.journal.unsignalled |= {each.hypothesis_id for each in self.explanations.values()}

    def note(self, event_type: EventType, **data: Any) -> None:
        self._event = event_type, data

    def _follow(self) -> None:
        """Takes in whatever this action did to its hypotheses as ordinary hypotheses."""
        for each in self.explanations.values():
            if each.ruling and UUID(each.ruling["evidence_id"]) in self.journal.retracted:
                each.ruling = None
                self.flag_verdict()
                self.note(EventType.RULING_RETRACTED, explanation_id=each.key)
        self.shares.settle()
        investigation = self.investigation
        if provisional := investigation.provisional_verdict:
            rows = self.view().by_key
            causes = [rows[key] for key in provisional["cause_ids"]]
            if fallen := [row for row in causes if not row.can_be_cause]:
                self.lapse_verdict(f"{fallen[0].explanation.label} {fallen[0].why_no_cause}.")
            else:
                investigation.provisional_verdict = {
                    **provisional,
                    "missing": self.gaps(causes),
                    "cautions": verdict_cautions(self.view(), causes),
                }
        if investigation.final_verdict:
            investigation.status = InvestigationStatus.CONCLUDED.value
        elif investigation.provisional_verdict:
            investigation.status = InvestigationStatus.PROVISIONAL.value
        else:
            investigation.status = InvestigationStatus.OPEN.value

    def lapse_verdict(self, why: str) -> None:
        investigation = self.investigation
        if provisional := investigation.provisional_verdict:
            investigation.provisional_verdict = None
            investigation.lapsed_verdict = {**provisional, "reason": why}
            self._lapse = why
            message = f"The provisional verdict has lapsed: {why}"
            self.journal.warnings.append(Notice(code="verdict_lapsed", message=message))

    def gaps(self, causes: list[Row]) -> list[dict[str, str]]:
        """What the gate still lacks for each cause, with all that this action has done."""
        self.journal.flush()
        return [
            {
                "explanation_id": row.key,
                "code": gap.code,
                "message": f"{row.explanation.label}: {gap.message}"
                + " It is already concluded, so revise it and test the revision."
                * bool(row.hypothesis.verdict),
            }
            for row in causes
            for gap in gate_of(row.hypothesis).missing_for(Status.SUPPORTED)
        ]

    def flag_verdict(self) -> None:
        if verdict := self.investigation.final_verdict:
            self.investigation.final_verdict = {**verdict, "leans_on_retracted": True}

    def flag_verdict_resting_on(self, check: Check) -> None:
        if str(check.id) in (self.investigation.final_verdict or {}).get("check_ids", ()):
            self.flag_verdict()

    def close(self) -> None:
        self._follow()
        changes: dict[str, dict[str, Any]] = defaultdict(dict)
        for row in self._rows():
            before = self._before.get(row.pk)
            values = self._values(row)
            if changed := {n: v for n, v in values.items() if not before or before[n] != v}:
                changes[type(row).__name__.lower()][str(row.pk)] = to_jsonable_python(changed)
        for check in self._removed:
            changes["check"][str(check.pk)] = REMOVED
            check.delete()
        if not changes:
            return
        investigation = self.investigation
        investigation.version += bool(self._before)
        investigation.updated_at = self.journal.now
        investigation.save()
        for kind, rows in (("explanation", self.explanations.values()), ("check", self.checks)):
            for row in rows:
                if str(row.pk) in changes.get(kind, ()):
                    row.save(force_insert=row.pk not in self._before)
        own = changes.get("investigation", {}).get(str(investigation.id), {})
        if self._before and own.keys() & {
            "final_verdict",
            "provisional_verdict",
            "lesson",
            "question",
            "channel",
        }:
            remember_lesson(investigation)
        event_type, data = self._event
        self.journal.record(event_type, **data, changes=changes).investigation = investigation
        if self._lapse:
            lapsed = self.journal.record(EventType.VERDICT_LAPSED, reason=self._lapse)
            lapsed.investigation = investigation

"""A board under an action's lock. When the action ends, the board catches up and logs it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db.models import Model
from pydantic_core import to_jsonable_python

from tracker.actions.investigations.shares import Shares
from tracker.actions.journal import Journal
from tracker.actions.reviews.boards import follow_up_check, outdate_board_approvals
from tracker.method import lifecycle, limits
from tracker.method.board_data import Remark, Signed
from tracker.method.errors import Conflict, NotFound
from tracker.method.events import boards as events
from tracker.method.hints import Notice
from tracker.method.lifecycle import Status
from tracker.method.review import Concluder
from tracker.models import (
    Check,
    Evidence,
    Explanation,
    Hypothesis,
    Investigation,
    InvestigationStatus,
)
from tracker.queries.gate import gate_of
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.investigations.cautions import verdict_cautions
from tracker.queries.investigations.history import REMOVED, logged_columns
from tracker.queries.lookup import Id, as_uuid, not_found
from tracker.queries.reviews import opinions_of


@contextmanager
def despite_archive(hypothesis: Hypothesis) -> Iterator[None]:
    """An archived explanation is still rated and concluded, or a miss could leave the score."""
    was_archived, hypothesis.is_archived = hypothesis.is_archived, False
    yield
    hypothesis.is_archived = was_archived


class HeldBoard:
    def __init__(self, journal: Journal, investigation: Investigation) -> None:
        assert not journal.board_closers.get(investigation.id), "An action holds a board once."
        journal.board_closers[investigation.id] = self.close
        self.journal, self.investigation = journal, investigation
        rows = journal.rows
        self.checks = [rows.hold(each) for each in investigation.checks.order_by("number")]
        places = investigation.explanations.select_related("hypothesis").order_by("number")
        self.explanations = {each.key: rows.hold(each) for each in places}
        for each in self.explanations.values():
            # One that has moved on to another board isn't locked, and is only read.
            each.hypothesis = rows.get(Hypothesis, each.hypothesis_id) or each.hypothesis
        self.shares = Shares(journal, investigation, self.explanations, self.checks)
        self._events: list[events.BoardEvent] = []
        # The author of an event that is written on someone else's behalf.
        self._authors: dict[type[events.BoardEvent], str] = {}
        self._removed: list[Check] = []

    def view(self) -> Board:
        return Board(self.investigation, list(self.explanations.values()), self.checks)

    @property
    def signature(self) -> Signed:
        journal = self.journal
        return {"created_by": journal.actor.name, "created_at": to_jsonable_python(journal.now)}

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
        investigation = self.investigation
        investigation.highest_removed_check = max(investigation.highest_removed_check, check.number)
        self.checks.remove(check)
        self._removed.append(check)
        self.journal.rows.remove(check)

    def require_open(self) -> None:
        lifecycle.check_board_open(self.investigation.is_open_for_work)

    def require_room_for_checks(self, more: int) -> None:
        if len(self.checks) + more > limits.CHECKS:
            raise Conflict(f"An investigation holds at most {limits.CHECKS:,} checks.")

    def keep_signals_outside(self) -> None:
        """Explanations share each result already, so they needn't also signal it to each other."""
        self.journal.unsignalled |= {each.hypothesis_id for each in self.explanations.values()}

    def record(self, event: events.BoardEvent) -> None:
        """It is logged when the action ends, and the first event carries the board's changes."""
        self._events.append(event)
        self._authors[type(event)] = self.journal.actor.name

    def has_changed(self, row: Model) -> bool:
        return bool(self._changed_columns(row))

    def _drop_retracted_rulings(self) -> None:
        for each in self.explanations.values():
            if not each.ruling:
                continue
            evidence = self.journal.rows.get(Evidence, UUID(each.ruling["evidence_id"]))
            if evidence and evidence.retracted_at:
                each.ruling = None
                self.flag_verdict()
                self.record(events.RulingRetracted(explanation_id=each.hypothesis_id))

    def _outdate_approvals(self) -> None:
        on_explanations = [
            event.payload
            for event in self.journal.events
            if str(event.hypothesis_id) in self.explanations
        ]
        happened = [*self._events, *on_explanations]
        outdate_board_approvals(self.journal, self.investigation, happened, self.checks)

    def _recheck_provisional_verdict(self) -> None:
        if not (provisional := self.investigation.provisional_verdict):
            return
        view = self.view()
        causes = [view.by_key[key] for key in provisional["cause_ids"]]
        if fallen := [row for row in causes if not row.can_be_cause]:
            self.lapse_verdict(f"{fallen[0].explanation.label} {fallen[0].why_no_cause}.")
        else:
            by = Concluder(
                provisional["created_by"],
                provisional.get("by_person", False),
                self.journal.workspace.require_review,
            )
            self.investigation.provisional_verdict = {
                **provisional,
                "missing": self.gaps(causes, by),
                "cautions": verdict_cautions(view, causes),
            }

    def _status(self) -> InvestigationStatus:
        if self.investigation.final_verdict:
            return InvestigationStatus.CONCLUDED
        if self.investigation.provisional_verdict:
            return InvestigationStatus.PROVISIONAL
        return InvestigationStatus.OPEN

    def lapse_verdict(self, why: str) -> None:
        investigation = self.investigation
        if provisional := investigation.provisional_verdict:
            investigation.provisional_verdict = None
            investigation.lapsed_verdict = {**provisional, "reason": why}
            self.record(events.VerdictLapsed(reason=why))
            message = f"The provisional verdict has lapsed: {why}"
            self.journal.warnings.append(Notice(code="verdict_lapsed", message=message))

    def holds(self, causes: list[BoardRow], by: Concluder | None) -> list[Notice]:
        """What keeps the investigation's own verdict back, whatever the gate says of its causes."""
        return opinions_of(self.investigation).holds(by, [row.key for row in causes])

    def gaps(self, causes: list[BoardRow], by: Concluder | None) -> list[Remark]:
        """What the gate still lacks for each cause, then the holds. Not found has none."""
        lacking: list[Remark] = [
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
        return lacking + [
            {"explanation_id": causes[0].key, "code": hold.code, "message": hold.message}
            for hold in (self.holds(causes, by) if causes else ())
        ]

    def flag_verdict(self) -> None:
        if verdict := self.investigation.final_verdict:
            self.investigation.final_verdict = {**verdict, "leans_on_retracted": True}

    def flag_verdict_resting_on(self, check: Check) -> None:
        verdict = self.investigation.final_verdict
        if verdict and str(check.id) in verdict["check_ids"]:
            self.flag_verdict()

    def _changed_columns(self, row: Model, *, is_new_here: bool = False) -> dict[str, Any]:
        before = None if is_new_here else self.journal.rows.original(row)
        return {
            name: getattr(row, name)
            for name in logged_columns(type(row))
            if before is None or before[name] != getattr(row, name)
        }

    def _changes(self) -> events.BoardChanges:
        places = self.explanations.values()
        newcomers = {each.hypothesis for each in places if not self.journal.rows.original(each)}
        changes: events.BoardChanges = defaultdict(dict)
        for row in (self.investigation, *places, *(p.hypothesis for p in places), *self.checks):
            if changed := self._changed_columns(row, is_new_here=row in newcomers):
                changes[type(row).__name__.lower()][str(row.pk)] = to_jsonable_python(changed)
        for check in self._removed:
            changes["check"][str(check.pk)] = REMOVED
        return dict(changes)

    def close(self) -> None:
        """Takes in what the action did to its hypotheses from outside the board, then logs."""
        investigation = self.investigation
        self._drop_retracted_rulings()
        self.shares.redistribute()
        self._outdate_approvals()
        self._recheck_provisional_verdict()
        investigation.status = self._status().value
        # A lapse is told after what caused it.
        told = sorted(self._events, key=lambda event: isinstance(event, events.VerdictLapsed))
        if changes := self._changes():
            if not told or isinstance(told[0], events.VerdictLapsed):
                told.insert(0, events.BoardFollowed())
            told[0] = told[0].model_copy(update={"changes": changes})
            investigation.version += self.journal.rows.original(investigation) is not None
            investigation.updated_at = self.journal.now
        for event in told:
            self.journal.record(event, investigation, by=self._authors.get(type(event)))
        for check in self.checks:
            follow_up_check(self.journal, investigation, check)
        for check in self._removed:
            follow_up_check(self.journal, investigation, check, is_removed=True)


def hold_board(journal: Journal, investigation_id: Id) -> HeldBoard:
    return HeldBoard(journal, journal.lock_investigation(investigation_id))


def close_boards(journal: Journal) -> None:
    """Closes every locked board, including those locked through one of their hypotheses."""
    for investigation_id, close in list(journal.board_closers.items()):
        (close or hold_board(journal, investigation_id).close)()
        del journal.board_closers[investigation_id]

"""Filling a board from a rated matrix."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tracker.access.actor import Actor
from tracker.actions.investigations import inputs
from tracker.actions.investigations.checks import put_check
from tracker.actions.investigations.explanations import finished, propose
from tracker.actions.investigations.held import HeldBoard, hold_board
from tracker.actions.investigations.ratings import rate
from tracker.actions.journal import Written
from tracker.actions.writing import writing
from tracker.method.events import boards as events
from tracker.method.fields import folded
from tracker.method.hints import Notice
from tracker.method.ranking import OTHER, RATING_WORDS
from tracker.method.wording import counted
from tracker.models import Check, Explanation
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id

_NAMED = 5
# Each becomes a piece of evidence, and other writers wait for them all.
_CELLS_AT_ONCE = 500


class Imported(NamedTuple):
    board: Board
    # What it changed, in a sentence. None if nothing.
    summary: str | None


def _columns(board: HeldBoard, headings: list[str]) -> list[Explanation]:
    view = board.view()
    # A file saved before a statement was repeated means the latest explanation that has it.
    known = {folded(row.hypothesis.statement): row for row in view.by_key.values()}
    known |= {folded(heading): row for heading, row in view.headings.items()}
    return [
        known[folded(heading)].explanation
        if folded(heading) in known
        else propose(board, inputs.NewExplanation(statement=heading))
        for heading in headings
    ]


def _rows_on(board: HeldBoard) -> dict[str, list[Check]]:
    """By their text. Where two read the same, a file's rows are matched to them in order."""
    rows = defaultdict(list)
    for check in board.checks:
        if check.result or check.is_observation:
            rows[folded(check.finding)].append(check)
        if check.result and check.result["outcome"] == OTHER:
            # As release 1.0.0 exported it.
            rows[folded(f"{check.question} → {OTHER}")].append(check)
    return rows


def _changes(
    check: Check, row: inputs.MatrixRow, columns: list[Explanation]
) -> tuple[inputs.RatingChanges, bool]:
    """What a row may change, and whether it also differs from the board in a way it may not."""
    changes, differs = inputs.RatingChanges(reason="a corrected matrix was imported"), False
    for explanation, rating in zip(columns, row.ratings, strict=True):
        cell = check.cells.get(explanation.key)
        if rating and explanation.is_editable and (not cell or cell["after_the_fact"]):
            changes.ratings[explanation.hypothesis_id] = rating
        else:
            differs |= rating != (cell["rating"] if cell else None)
    if check.is_observation:
        changes.credibility, changes.relevance = row.credibility, row.relevance
    elif check.result:
        differs |= row.credibility not in (None, check.result["credibility"])
        differs |= row.relevance not in (None, check.result["relevance"])
    return changes, differs


def _replacements(board: HeldBoard, check: Check, changes: inputs.RatingChanges) -> list[str]:
    """Each is named, since an old file can undo a correction that a colleague has made since."""
    return [
        f"Check {check.number}, {board.explanation(key).label}: "
        f"{RATING_WORDS[old]} → {RATING_WORDS[new]}"
        for key, new in changes.ratings.items()
        if (old := check.rating_of(str(key))) and new and new != old
    ]


def _at_most_a_few(items: list[str], separator: str) -> str:
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return separator.join(items[:_NAMED]) + more


def _left_alone(checks: list[Check]) -> Notice:
    numbers = _at_most_a_few([str(check.number) for check in checks], ", ")
    message = (
        f"The board still differs from the file on check {numbers}. A file can't clear a "
        "rating, rate a closed explanation, or change what a prediction's result gave."
    )
    return Notice(code="cells_left_alone", message=message)


class _Filling:
    """One file's rows, taken over several transactions."""

    def __init__(self, headings: list[str], rows: Sequence[inputs.MatrixRow]) -> None:
        self.headings, self.rows = headings, rows
        self.done: Counter[tuple[str, str]] = Counter()
        self.repeats: Counter[str] = Counter()
        self.differing: list[Check] = []
        self.replaced: list[str] = []

    def check_room(self, board: HeldBoard) -> None:
        present = Counter({text: len(checks) for text, checks in _rows_on(board).items()})
        new = Counter(folded(row.evidence) for row in self.rows) - present
        board.require_room_for_checks(new.total())

    def take(self, board: HeldBoard, rows: Sequence[inputs.MatrixRow]) -> None:
        done, had = self.done, len(board.explanations)
        columns = _columns(board, self.headings)
        board.shares.redistribute()
        done["added", "explanation"] += len(board.explanations) - had
        present = _rows_on(board)
        for row in rows:
            same = present[text := folded(row.evidence)]
            if is_new := self.repeats[text] >= len(same):
                same.append(put_check(board, inputs.NewCheck(question=row.evidence)))
            check = same[min(self.repeats[text], len(same) - 1)]
            self.repeats[text] += 1
            changes, differs = _changes(check, row, columns)
            self.replaced += _replacements(board, check, changes)
            was_blank = not check.result
            if changes.ratings or changes.credibility or changes.relevance:
                rated = rate(board, check, changes)
                done["filled in", "rating"] += 0 if is_new else rated.filled
                done["corrected", "rating"] += rated.corrected
                is_weighed = was_blank and not (is_new or rated.filled)
                done["reweighed", "observation"] += rated.is_reweighed or is_weighed
            done["added", "observation"] += is_new
            self.differing += [check] * differs

    def summary(self) -> str | None:
        parts = [f"{verb} {counted(n, noun)}" for (verb, noun), n in sorted(self.done.items()) if n]
        told = f"{', '.join(parts).capitalize()}." if parts else None
        return f"{told} {_at_most_a_few(self.replaced, '; ')}." if self.replaced else told

    def warnings(self) -> list[Notice]:
        message = "Nothing was imported: the file adds nothing to this board."
        nothing = [] if self.summary() else [Notice(code="nothing_changed", message=message)]
        return ([_left_alone(self.differing)] if self.differing else []) + nothing


def import_matrix(
    actor: Actor,
    investigation_id: Id,
    headings: list[str],
    rows: Sequence[inputs.MatrixRow],
    notes: Sequence[Notice] = (),
) -> Written[Imported]:
    """Adds what the board lacks, and corrects the ratings and weights of its observations.

    A large one takes several transactions. If it is cut off, the same file finishes it.
    """
    filling, at_once = _Filling(headings, rows), max(1, _CELLS_AT_ONCE // max(len(headings), 4))
    for start in range(0, len(rows) or 1, at_once):
        with writing(actor) as journal:
            journal.is_news = False
            journal.lock_workspace()
            board = hold_board(journal, investigation_id)
            board.require_open()
            if not start:
                filling.check_room(board)
            before, is_last = filling.done.total(), start + at_once >= len(rows)
            filling.take(board, rows[start : start + at_once])
            if (summary := filling.summary()) and (is_last or filling.done.total() > before):
                so_far = "" if is_last else f"So far, of {len(rows):,} rows: "
                board.record(events.MatrixImported(content=so_far + summary))
            if is_last:
                # Hints on each new hypothesis would bury the news of the import.
                journal.warnings = [*notes, *filling.warnings()]
                view, warnings = finished(board)
    return Written(Imported(view, summary), warnings)

"""One explanation should stand on a board only once."""

from collections.abc import Iterable

from tracker.actions.journal import Journal
from tracker.method.fields import is_same_text
from tracker.method.hints import Notice
from tracker.method.standing import Standing, standing_of
from tracker.method.wording import quoted
from tracker.models import Explanation


def check_not_repeated(journal: Journal, others: Iterable[Explanation], statement: str) -> None:
    for each in others:
        is_withdrawn = standing_of(each.hypothesis) == Standing.WITHDRAWN
        if is_same_text(each.hypothesis.statement, statement) and not is_withdrawn:
            message = f"{quoted(statement)} is already on this board, as {each.label}."
            journal.flag_slip("statement", Notice(code="repeated_statement", message=message))

"""Whether the rows of a record name each other rightly, so that every page can be drawn."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Exists, OuterRef

from tracker.method.errors import Refusal
from tracker.method.events.boards import BoardEvent, ExplanationAdded
from tracker.models import Explanation, Investigation, Workspace
from tracker.queries import stories
from tracker.queries.investigations import report
from tracker.queries.investigations import shapes as board_shapes
from tracker.queries.investigations.board import Board, board_of, investigations_in
from tracker.queries.investigations.history import board_at
from tracker.queries.lookup import in_chunks

# What reading a row raises when it doesn't hold what it should.
UNREADABLE = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError),
    *(ObjectDoesNotExist, ValidationError),
)


def unreadable(what: object, read: Callable[[], Any]) -> Iterator[str]:
    """A fault for an error, and for any text that `read` returns."""
    try:
        fault = read()
    except (*UNREADABLE, Refusal) as error:
        fault = f"it can't be read ({error!r:.300})"
    if isinstance(fault, str):
        yield f"{what}: {fault}."


def _stray_keys(board: Board) -> str | None:
    investigation = board.investigation
    verdicts = (investigation.final_verdict, investigation.provisional_verdict)
    named = {key for verdict in verdicts if verdict for key in verdict["cause_ids"]}
    named |= {key for check in board.checks for key in (*check.predictions, *check.cells)}
    added = investigation.events.filter(event_type=ExplanationAdded.event_type)
    named |= {str(event.payload.named_hypothesis()) for event in added}
    missing = sorted(named - board.by_key.keys())
    return f"the explanation {missing[0]} is missing" if missing else None


def _read_board(investigation: Investigation) -> str | None:
    board = board_of(investigation)
    if fault := _stray_keys(board):
        return fault
    replayed = board_at(investigation, datetime.max.replace(tzinfo=UTC) - timedelta(days=9))
    for each in (board, replayed):
        report.as_markdown(each, None)
        board_shapes.describe(each)
    if {each.id for each in board.checks} != {each.id for each in replayed.checks}:
        return "its checks are not those that its events name"
    return None


def in_boards(workspace: Workspace) -> Iterator[str]:
    for investigation in investigations_in(workspace).iterator(100):
        yield from unreadable(investigation.id, partial(_read_board, investigation))
    has_place = Explanation.objects.filter(
        investigation=OuterRef("board"), hypothesis=OuterRef("id")
    )
    for lost in workspace.hypothesis_set.filter(~Exists(has_place), board__isnull=False):
        yield f"{lost.id}: its place on its board is missing."


def _read_story(story: stories.Story) -> str | None:
    payload = story.event.payload
    if isinstance(payload, BoardEvent) and not story.investigation:
        return "it names no investigation"
    if (payload.named_hypothesis() and not story.other) or (
        payload.named_evidence() and not story.evidence
    ):
        return "what it names is missing"
    _ = story.text, story.icon, story.edits
    return None


def in_events(workspace: Workspace, tick: Callable[[], object]) -> Iterator[str]:
    for batch in in_chunks(workspace.event_set.order_by("sequence"), 500):
        readable = []
        for event in batch:
            faults = list(unreadable(f"The event {event.id}", partial(getattr, event, "payload")))
            readable += [] if faults else [event]
            yield from faults
        for story in stories.tell(workspace, readable):
            yield from unreadable(f"The event {story.event.id}", partial(_read_story, story))
        tick()

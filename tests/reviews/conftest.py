import pytest

from tests.support.board import Board
from tests.support.reviewer import Reviewer


@pytest.fixture
def lead(admin):
    return Reviewer(admin)


@pytest.fixture
def researcher(member):
    return Reviewer(member)


@pytest.fixture
def manager(viewer):
    return Reviewer(viewer)


def settled_board(api, question="Why is checkout failing?", cause="The pool is exhausted"):
    """Its first explanation has survived a prediction that ruled the other out."""
    board = Board(api, question)
    board.cause, board.other = board.propose(cause, "The network is slow")
    board.decisive = board.check({board.cause: "full", board.other: "idle"})
    board.result(board.decisive, "full")
    return board


def states(api, path):
    return [each["state"] for each in api.get(f"{path}/reviews")["items"]]


def kinds(api):
    return [each["kind"] for each in api.notifications()]

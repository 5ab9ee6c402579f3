from contextlib import contextmanager

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.board import Board

SIZE = 3
levels = st.sampled_from(["low", "medium", "high"])


def each(values):
    return st.lists(st.none() | values, min_size=SIZE, max_size=SIZE)


weights = st.fixed_dictionaries({"credibility": levels, "relevance": levels})
predicted = st.tuples(
    each(st.sampled_from("xxy")), st.sampled_from(["x", "x", "y", "other"]), weights
)
observed = st.tuples(
    each(st.sampled_from(["CC", "C", "N", "I", "II", "NA"])).filter(any), st.none(), weights
)
findings = st.lists(predicted | observed, max_size=4)
openings = st.tuples(st.booleans(), each(st.sampled_from([0, 0.2, 0.6, 1])))
quick = settings(max_examples=15, suppress_health_check=list(HealthCheck))


@contextmanager
def played(api, opening, results):
    with transaction.atomic():
        board = Board(api, exclusive=opening[0])
        board.ids = [board.propose("x", confidence=confidence)[0] for confidence in opening[1]]
        for finding in results:
            record(board, finding)
        yield board
        transaction.set_rollback(True)


def record(board, finding):
    views, outcome, weight = finding
    given_views = {key: view for key, view in zip(board.ids, views, strict=True) if view}
    if outcome is None:
        return board.observe(given_views, **weight)
    check = board.check(given_views, "x", "y")
    board.result(check, outcome, **weight)
    return check


def reading(board):
    return {
        **{name: board.column(name) for name in ("rank", "inconsistency", "ruled_out", "untested")},
        "confidence": pytest.approx([*board.column("confidence"), board.get()["something_else"]]),
    }


def plain(state):
    return {**state, "confidence": state["confidence"].expected}


@quick
@given(opening=openings, results=findings, data=st.data())
@pytest.mark.once
def test_the_order_of_results_makes_no_difference(api, opening, results, data):
    with played(api, opening, results) as board:
        first = plain(reading(board))
    with played(api, opening, data.draw(st.permutations(results))) as board:
        assert reading(board) == first


@quick
@given(opening=openings, results=findings, weight=weights)
@pytest.mark.once
def test_a_check_that_all_pass_keeps_the_order_of_the_ranked(api, opening, results, weight):
    with played(api, opening, results) as board:
        before = [each["id"] for each in board.get()["explanations"] if each["rank"]]
        record(board, (["x"] * SIZE, "x", weight))
        assert [
            each["id"] for each in board.get()["explanations"] if each["id"] in before
        ] == before


@quick
@given(opening=openings, results=findings, extra=predicted | observed)
def test_recording_and_retracting_restores_the_board(api, opening, results, extra):
    with played(api, opening, results) as board:
        before = plain(reading(board))
        board.retract(record(board, extra))
        assert reading(board) == before


@quick
@given(opening=openings, results=findings)
@pytest.mark.once
def test_the_ruled_out_and_the_untested_are_never_the_cause(api, opening, results):
    with played(api, opening, results) as board:
        for explanation in board.get()["explanations"]:
            if explanation["ruled_out"] or explanation["untested"]:
                board.verdict(explanation["id"], expect=409)
        assert board.get()["verdict"] is None

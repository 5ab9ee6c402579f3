"""A board and its report say what is so, and leave nothing out."""

import pytest

from tests.conftest import signed_in
from tests.support.agent import codes
from tests.support.board import Board
from tests.support.forms import OpenForm, send_form, text_of


@pytest.fixture
def person(member):
    return signed_in(member)


@pytest.fixture
def board(api):
    board = Board(api)
    board.a, board.b = board.propose("The pool ran out", "The release is faulty")
    board.first = board.check({board.a: "queued", board.b: "crashed"})
    return board


def test_the_verdict_keeps_the_cautions_that_were_read(board, person):
    board.result(board.first, "queued")
    form = send_form(person, f"{board.page}verdict/", summary="The pool")
    assert not form.was_saved
    assert form.send(cautions_read="on").was_saved
    assert codes(board.get()["verdict_cautions"]) == {"few_sources"}
    for page in (board.page, f"{board.page}report/"):
        assert "fewer than two distinct sources" in text_of(person.get(page))


def test_not_found_above_a_standing_candidate_needs_a_tick(board, person):
    board.result(board.first, "queued")
    form = send_form(person, f"{board.page}verdict/", result="not_found", summary="No idea")
    assert ("still stands at 95%" in form.text, board.get()["verdict"]) == (True, None)
    assert form.send(close_anyway="on").was_saved


def test_a_ruling_is_not_called_nothing_tested(board, person):
    board.rule_out(board.b)
    assert "Nothing has been tested" not in text_of(person.get(board.page))


def test_a_lapsed_verdict_says_so(board, person):
    board.observe({board.a: "CC"})
    assert board.verdict(board.a)["verdict"]["provisional"]
    assert "verdict_lapsed" in codes(board.result(board.first, "crashed")["warnings"])
    assert "lapsed" in text_of(person.get(board.page))


def test_all_of_the_history_can_be_reached(board, person):
    for number in range(20):
        board.check({}, question=f"Look {number}")
    assert "opened" not in text_of(person.get(board.page))
    assert "opened" in text_of(person.get(board.page, {"history": 2}))


def test_a_past_view_exports_and_reports_the_past(api, board, person):
    board.observe({board.a: "C"})
    then = {"at": board.get()["updated_at"]}
    board.result(board.first, "queued", detail="Learned later")
    assert "report/?at=" in person.get(board.page, then).text
    for url, later in (("report/", "Learned later"), ("matrix.csv", "queued")):
        now, past = (person.get(board.page + url, query).getvalue() for query in ({}, then))
        assert (later.encode() in now, later.encode() in past) == (True, False)


def test_the_report_keeps_lists_and_predictions(api, board, person):
    board.result(board.first, "queued", detail="- one\n- two")
    page = person.get(f"{board.page}report/")
    assert ("<li>one</li>" in page.text, "crashed" in text_of(page)) == (True, True)
    markdown = api.send("GET", f"{board.path}/report").getvalue().decode()
    assert ("- one - two" in markdown, "crashed" in markdown) == (False, True)


def test_no_part_of_a_chain_is_dropped_in_silence(board, person):
    board.result(board.first, "queued")
    form = OpenForm(person, f"{board.page}verdict/")
    form.send(result="not_found", summary="x", chain="A -> B", close_anyway="on")
    assert "Not found keeps no account" in form.text
    form.send(result="found", chain="A leak (check 1) -> no pool", cautions_read="on")
    [link] = board.get()["verdict"]["causal_graph"]["links"]
    assert link["check_ids"] == [board.first]


def test_none_of_these_keeps_its_name(board, person):
    board.result(board.first, "other")
    assert "→ None of these" in text_of(person.get(board.page))

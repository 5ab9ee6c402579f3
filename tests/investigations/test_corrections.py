"""A matrix keeps its weights, takes corrections, and speaks in words."""

import pytest

from tests.conftest import signed_in
from tests.investigations.test_matrix import load
from tests.support.agent import codes
from tests.support.board import Board
from tests.support.forms import send_form, text_of

HEADINGS = "evidence,credibility,relevance,Release,Pool,DNS\r\n"
UNRATED = f"{HEADINGS}Rollback did not help,High,High,,,\r\n"


@pytest.fixture
def board(api):
    return Board(api)


@pytest.fixture
def person(member):
    return signed_in(member)


def exported(board):
    return board.api.send("GET", f"{board.path}/matrix").getvalue().decode("utf-8-sig")


def test_an_unrated_row_keeps_its_weight(board, person):
    load(board, UNRATED)
    load(board, UNRATED)
    assert exported(board) == UNRATED
    [check], release = board.get()["checks"], board.column("id")[0]
    rate = f"{board.page}checks/{check['id']}/rate/"
    send_form(person, rate, **{release: "II"})
    assert board.column("inconsistency")[0] == 4
    send_form(person, rate, **{release: "I"}, reason="Only one region")
    assert board.column("inconsistency")[0] == 2
    evidence = board.api.get(f"/hypotheses/{release}/evidence")["items"]
    assert sorted(bool(each["retracted_at"]) for each in evidence) == [False, True]


def test_a_corrected_board_equals_one_rated_rightly_at_once(api, board):
    right, direct = f"{HEADINGS}Slow,High,Low,I,CC,N\r\n", Board(api)
    load(board, f"{HEADINGS}Slow,Low,Low,II,I,N\r\n")
    load(board, right)
    load(direct, right)
    assert exported(board) == right
    for name in ("confidence", "inconsistency", "rank"):
        assert board.column(name) == pytest.approx(direct.column(name))


def test_an_import_says_what_it_changed_and_logs_nothing_else(board, person):
    load(board, f"{HEADINGS}Slow,,,II,I,N")
    load(board, f"{HEADINGS}Slow,,,I,I,N")
    version = board.get()["version"]
    again = load(board, f"{HEADINGS}Slow,,,I,I,N").json()
    assert "nothing_changed" in codes(again["warnings"])
    assert board.get()["version"] == version
    assert "Corrected 1 rating. Check 1, E1: Strongly against → Against." in text_of(
        person.get(board.page)
    )


def test_a_predictions_rating_is_not_corrected_by_hand(api, board):
    a, b = board.propose("A", "B")
    check = board.check({a: "yes", b: "no"})
    board.result(check, "yes")
    refused = api.patch(f"{board.path}/checks/{check}/ratings", 409, ratings={b: "C"})
    assert "retract the result" in refused["detail"]


def test_a_check_without_outcomes_can_get_them_or_be_removed(api, board, person):
    a, b = board.propose("A", "B")
    kept, unwanted = board.check({}), board.check({})
    assert f"{kept}/predict/" in person.get(board.page).text
    send_form(person, f"{board.page}checks/{kept}/predict/", **{a: "up", b: "down"})
    send_form(person, f"{board.page}checks/{unwanted}/remove/")
    assert [check["outcomes"] for check in board.get()["checks"]] == [["up", "down"]]
    board.check({})
    assert [check["number"] for check in board.get()["checks"]] == [1, 3]
    board.result(kept, "up")
    api.delete(f"{board.path}/checks/{kept}", 409)


def test_an_explanation_twice_is_refused_to_a_person_and_breaks_no_export(api, board, person):
    [first] = board.propose("It is DNS")
    form = send_form(person, f"{board.page}explanations/add/", statement="it is  DNS")
    assert "already on this board, as E1" in form.text
    second = api.post(f"{board.path}/explanations", statement="It is DNS")
    assert "repeated_statement" in codes(second["warnings"])
    board.observe({first: "I", second["id"]: "C"})
    assert "nothing_changed" in codes(load(board, exported(board).encode()).json()["warnings"])


def test_an_explanation_is_not_reworded_into_another(api, board, person):
    _, second = board.propose("It is DNS", "It is the cache")
    form = send_form(person, f"/w/team/hypotheses/{second}/edit/", statement="it is DNS")
    assert "already on this board, as E1" in form.text
    assert api.patch(f"/hypotheses/{second}", statement="It is THE cache")["warnings"] == []


def test_cells_speak_in_words(board, person):
    a, b = board.propose("A", "B")
    board.result(board.check({a: "yes", b: "no"}), "yes")
    text = text_of(person.get(board.page))
    assert ("1 failed" in text, "2 against" in text, " II " in text) == (True, False, False)


def test_confidences_never_sum_above_one_after_a_direct_conclusion(api, board):
    a, b, c = board.propose("A", "B", "C")
    check = board.check({a: "x", b: "y", c: "y"})
    board.result(check, "x")
    api.patch(f"/hypotheses/{a}", status="supported")
    board.retract(check)
    assert sum(board.column("confidence")) <= 1

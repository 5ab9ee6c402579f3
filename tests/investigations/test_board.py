import pytest
from django.utils import timezone

from tests.conftest import configure
from tests.support.agent import codes, id_of
from tests.support.board import Board


@pytest.fixture
def board(api):
    return Board(api)


def test_one_result_takes_three_even_rivals_to_one_survivor(api, team, board):
    configure(team, gate_mode="enforced")
    a, b, c = board.propose("Release", "Pool", "Partner")
    assert (board.column("confidence"), board.get()["something_else"]) == ([0.3] * 3, 0.1)
    assert (board.column("untested"), board.column("rank")) == ([True] * 3, [None] * 3)
    check = board.check({a: "new only", b: "all queue", c: "partner only"})
    after = board.result(check, "All Queue", detail="Since 13:40")
    assert board.column("confidence") == [0.01, pytest.approx(1.2 / 1.3), 0.01]
    assert (board.column("rank"), board.column("band")) == ([None, 1, None], ["Low", "High", "Low"])
    assert (board.column("status"), after["pivotal_check_ids"]) == (["testing"] * 3, [check])
    assert [ground["check_id"] for ground in after["explanations"][1]["ruled_out_by"]] == [check]
    gate = api.get(f"/hypotheses/{b}/gate")
    assert (gate["can_support"], "Survived a test" in gate["checks"][2]["detail"]) == (True, True)
    assert "other than “all queue”" in api.get(f"/hypotheses/{b}")["falsification_criteria"]
    assert api.inbox() == []


@pytest.mark.parametrize(
    ("stated", "expected", "rest"),
    [
        ([0.5, None, None], [0.5, 0.2, 0.2], 0.1),
        ([0.7, 0.6], [0.7, 0.6], 0.02),
        ([0.92, None], [0.92, 0.04], 0.04),
        ([0.2, 0.3], [0.2, 0.3], 0.5),
    ],
)
def test_opening_shares(board, stated, expected, rest):
    for confidence in stated:
        board.propose("x", confidence=confidence)
    assert (board.column("confidence"), board.get()["something_else"]) == (expected, rest)


def test_latecomers_and_later_statements(api, board):
    a, b = board.propose("A", "B")
    board.observe({a: "I"})
    rest = board.get()["something_else"]
    assert board.column("confidence") == pytest.approx([0.1125 / 0.6625, 0.45 / 0.6625])
    board.propose("Late")
    assert board.column("confidence")[2] == board.get()["something_else"] == pytest.approx(rest / 2)
    api.patch(f"/hypotheses/{a}", confidence=0.5)
    shares = [*board.column("confidence"), board.get()["something_else"]]
    assert (shares[0], sum(shares)) == (0.5, pytest.approx(1))
    assert [
        check["id"] for check in api.get(f"/hypotheses/{b}/gate")["checks"] if check["passed"]
    ] == ["rivals"]


def test_where_several_may_be_true_a_factor_multiplies_the_odds(api):
    board = Board(api, exclusive=False)
    a, b, _ = board.propose("A", "B", "C")
    board.result(board.check({a: "yes"}, "no"), "yes")
    board.observe({b: "I"}, credibility="high", relevance="high")
    assert board.column("confidence") == pytest.approx([0.8, 1 / 17, 0.5])
    assert board.get()["something_else"] is None
    api.patch(board.path, exclusive=True)
    assert sum(board.column("confidence")) + board.get()["something_else"] == pytest.approx(1)


def test_an_author_can_decline_to_move_confidence(board):
    a, b = board.propose("A", "B")
    board.result(board.check({a: "yes", b: "no"}), "yes", update_confidence=False)
    assert (board.column("confidence"), board.column("ruled_out")) == ([0.45, 0.45], [False, True])


def test_outcomes_are_listed_or_other_and_could_not_check_is_no_result(board):
    a, b = board.propose("A", "B")
    check = board.check({a: "yes", b: "no"})
    assert "yes, no, other" in board.result(check, "maybe", expect=422)["detail"][0]["msg"]
    board.result(check, ratings={a: "CC"}, expect=422)
    still = board.result(check, "could not check", detail="No access")
    assert (still["checks"][0]["note"], still["checks"][0]["result"], still["next_check_id"]) == (
        "No access",
        None,
        check,
    )
    board.result(check, "other", credibility="low")
    assert board.column("ruled_out") == board.column("thin") == [True, True]
    board.result(check, "yes", expect=409)


def test_predictions_lock_with_the_result_and_blank_cells_can_be_rated(api, board):
    a, b = board.propose("A", "B")
    check = board.check({a: "yes"}, "no")
    url = f"{board.path}/checks/{check}"
    assert "cannot_tell_apart" in codes(api.patch(url, predictions={b: ["YES"]})["warnings"])
    assert "never_differ" in codes(board.get()["flags"])
    assert api.patch(url, predictions={b: []})["predictions"] == {a: ["yes"]}
    board.result(check, "yes")
    for change in (
        {"predictions": {b: ["yes"]}},
        {"outcomes": ["yes", "no", "new"]},
        {"question": "Other"},
    ):
        api.patch(url, 409, **change)
    board.result(check, ratings={a: "II"}, expect=409)
    rated = board.result(check, ratings={b: "ii"})
    assert (rated["checks"][0]["rated_after_the_fact"], board.column("ruled_out")) == (
        [b],
        [False, False],
    )
    board.retract(check)
    api.patch(url, 409, predictions={a: ["no"]})
    assert api.patch(url, assignee="someone")["retractions"][0]["reason"] == "Wrong host"


def test_the_next_check_is_the_one_expected_to_tell_most(board):
    a, b, c = board.propose("A", "B", "C")
    board.check({a: "x", b: "x", c: "x"}, "y")
    halves = board.check({a: "x", b: "x", c: "y"})
    splits = board.check({a: "x", b: "y", c: "z"})
    assert board.get()["next_check_id"] == splits
    assert board.result(splits, "could_not_check")["next_check_id"] == halves


def test_a_ruling_is_evidence_and_either_way_of_retracting_undoes_it(api, board):
    a, _ = board.propose("A", "B")
    assert board.rule_out(a)["ruled_out_by"][0]["reason"] == "It can't be"
    assert board.column("confidence") == [0.01, pytest.approx(0.45 / 0.55)]
    api.post(f"{board.path}/explanations/{a}/reinstate", 200, reason="It can")
    board.rule_out(a)
    evidence = api.get(f"/hypotheses/{a}/evidence")["items"][0]
    assert evidence["evidence_type"] == "contradicting"
    api.post(f"/hypotheses/{a}/evidence/{evidence['id']}/retract", 200, reason="It can")
    assert (board.column("confidence"), board.column("ruled_out")) == ([0.45, 0.45], [False, False])
    board.observe({a: "N"})
    shared = api.get(f"/hypotheses/{a}/evidence")["items"][0]["id"]
    assert (
        "on the board"
        in api.post(f"/hypotheses/{a}/evidence/{shared}/retract", 409, reason="x")["detail"]
    )


def test_a_hypothesis_is_in_one_open_investigation_and_its_revision_takes_its_place(api, board):
    path = api.claim(confidence=0.4)
    joined = api.post(f"{board.path}/explanations", hypothesis_id=id_of(path))
    assert (joined["id"], codes(joined["warnings"])) == (id_of(path), {"one_explanation"})
    api.post("/investigations", 409, question="Another", hypothesis_ids=[id_of(path)])
    successor = api.revise(path)
    assert board.column("id") == [id_of(path), id_of(successor)]
    board.verdict()
    assert Board(api, hypothesis_ids=[id_of(successor)]).column("id") == [id_of(successor)]


def test_any_past_state_is_rebuilt_from_the_events(api, board):
    moments = []

    def note():
        moments.append((timezone.now().isoformat(), board.get()))

    note()
    a, b = board.propose("A", "B")
    check = board.check({a: "yes", b: "no"})
    for step in (
        lambda: board.result(check, "no"),
        lambda: board.retract(check),
        lambda: api.patch(f"/hypotheses/{b}", statement="B, reworded", confidence=0.2),
        lambda: board.rule_out(b),
        lambda: board.result(check, "yes"),
        lambda: board.verdict(a, lesson={"fix": "Restart"}),
        lambda: api.patch(f"{board.path}/lesson", fix_worked=False),
        lambda: api.delete(f"/hypotheses/{b}"),
    ):
        step()
        note()
    for moment, state in moments:
        assert board.get(at=moment) == state
    api.get(board.path, 404, at="2001-01-01")


def test_neither_revising_nor_archiving_games_the_board(api, board):
    a, b, c = board.propose("A", "B", "C")
    check = board.check({a: "yes", b: "yes", c: "no"})
    api.delete(f"/hypotheses/{c}")
    board.result(check, "yes")
    api.patch(f"/hypotheses/{c}", is_archived=False)
    shares = board.column("confidence")
    api.revise(f"/hypotheses/{a}")
    assert board.column("ruled_out") == [False, False, True, False]
    assert board.column("confidence") == [*shares, shares[0]]


def test_a_full_board_refuses_more_and_names_its_limit(api, monkeypatch):
    monkeypatch.setattr("tracker.method.limits.EXPLANATIONS", 2)
    monkeypatch.setattr("tracker.method.limits.CHECKS", 1)
    board = Board(api)
    board.propose("A", "B")
    board.check({}, "yes", "no")
    assert "at most 2" in api.post(f"{board.path}/explanations", 409, statement="C")["detail"]
    assert "at most 1" in api.post(f"{board.path}/checks", 409, question="More?")["detail"]

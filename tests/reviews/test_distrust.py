"""A verdict in doubt says so wherever it appears."""

import pytest

from tests.conftest import page_of
from tests.reviews.conftest import settled_board
from tests.support.board import Board

WAYS = {
    "void the cause": ("voided", "voided"),
    "void the board": ("voided", "voided"),
    "dispute the cause": ("disputed", "disputed"),
    "dispute the board": ("disputed", "disputed"),
    "retract the result": ("retracted_evidence", "retracted"),
}


def cast_doubt(board, way, admin_api):
    path = board.path if way.endswith("board") else f"/hypotheses/{board.cause}"
    if way.startswith("void"):
        admin_api.post(f"{path}/void", 200, reason="Wrong host")
    elif way.startswith("dispute"):
        admin_api.review(path, "object", "Wrong host")
    else:
        board.retract(board.decisive)


@pytest.mark.parametrize("way", WAYS)
def test_it_travels_to_every_copy(api, admin_api, manager, way):
    code, word = WAYS[way]
    sound = settled_board(api, "Why did payments stall?", "Payments waited on a lock")
    sound.verdict(sound.cause)
    board = settled_board(api, "Why did payments stall again?", "Payments stall on the pool")
    board.verdict(board.cause)
    later = Board(api, "Why do payments stall?")
    cast_doubt(board, way, admin_api)

    for leads in (api.get("/recall", q="payments stall")["items"], later.get()["leads"]):
        doubted = [board.id in each["url"] or board.cause in each["url"] for each in leads]
        assert doubted == [False, False, True, True]
        assert [(each["is_warning"], each["distrust"]) for each in leads[1:3]] == [
            (False, None),
            (True, code),
        ]
        assert word in leads[-1]["text"]

    cause = f"/hypotheses/{board.cause}"
    assert (board.get()["distrust"], api.get(cause)["distrust"]) == (code, code)
    assert api.get("/hypotheses/stats")["distrusted"][code] >= 1
    assert word in api.send("GET", f"{board.path}/report").text
    assert word not in api.send("GET", f"{sound.path}/report").text
    for page in (
        board.page,
        f"{board.page}report/",
        page_of(cause),
        later.page,
        "/w/team/investigations/",
        "/w/team/hypotheses/?search=pool",
    ):
        assert word.removesuffix("ed") in manager.read(page).lower(), page


def test_it_goes_when_the_objection_does(api):
    board, critic = settled_board(api), api.named("critic")
    board.verdict(board.cause)
    objection = critic.review(board.path, "object", "No")
    critic.post(f"{board.path}/reviews/{objection['id']}/withdraw", 200)
    assert (board.get()["distrust"], board.column("distrust")) == (None, [None, None])
    assert not any(each["is_warning"] for each in api.get("/recall", q="pool")["items"])


def test_a_null_hypothesis_shares_the_doubt_of_its_claim(api, admin_api):
    path = api.earned(null_hypothesis="It is chance")
    null = api.post(f"{path}/null-rival")["id"]
    api.patch(path, status="supported", with_null_rival=True)
    admin_api.post(f"{path}/void", 200, reason="Wrong data")
    assert api.get(f"/hypotheses/{null}")["distrust"] == "voided"


def test_voiding_a_board_is_for_admins_and_happens_once(api, admin_api):
    board = settled_board(api)
    admin_api.post(f"{board.path}/void", 409, reason="No verdict")
    board.verdict(board.cause)
    api.post(f"{board.path}/void", 403, reason="Mine")
    assert admin_api.post(f"{board.path}/void", 200, reason="Wrong")["voided_at"]
    assert api.get(f"/hypotheses/{board.cause}")["voided_at"]
    admin_api.post(f"{board.path}/void", 409, reason="Again")
    admin_api.review(board.path, "approve", expect=409)


def test_reinvestigating_does_not_put_the_old_confidence_in_a_new_mouth(api):
    board = settled_board(api)
    board.verdict(board.cause)
    carried = [board.cause, board.other]
    sequel = api.named("other").post(f"{board.path}/reinvestigate", explanation_ids=carried)
    one, other = (api.get(f"/hypotheses/{each['id']}") for each in sequel["explanations"])
    assert (one["created_by"], one["confidence_stated"]) == ("other", False)
    assert one["confidence"] == other["confidence"]


def test_nobody_is_told_to_build_on_a_disputed_verdict(api, researcher):
    mine, theirs = api.testing("Mine"), api.named("other").testing("Theirs")
    api.link(mine, "competes_with", theirs)
    api.named("other").patch(theirs, status="supported")

    def advice():
        text = api.send("GET", "/agents/agent/status", params={"format": "markdown"}).text
        return text.count("unless both can be true"), text.count("that verdict is in doubt")

    assert advice() == (2, 0)
    researcher.review(theirs, "object", "Wrong host")
    assert advice() == (0, 2)

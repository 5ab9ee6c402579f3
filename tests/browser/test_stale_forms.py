"""Two people, each with the same form open in a browser of their own."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.conftest import add_source, make_member
from tests.support.board import Board, probe

pytestmark = pytest.mark.once


@pytest.fixture
def both_open(visit, admin, team):
    def open_pages(path, opener=None):
        colleague = make_member(team, "colleague", "admin")
        team.memberships.update(can_probe=True)
        pages = [visit(user, path) for user in (admin, colleague)]
        for page in pages if opener else ():
            press(page, opener)
            page.locator("form-slot form").wait_for()
        return pages

    return open_pages


@pytest.fixture
def board(admin_api):
    board = Board(admin_api)
    board.a, board.b = board.propose("Consumers are stuck", "The broker is slow")
    board.first = board.check({board.a: "no", board.b: "yes"}, question="Are consumers alive?")
    return board


def test_edits_to_different_fields_of_an_investigation_both_stand(both_open, board):
    mine, theirs = both_open(board.page, "Edit")
    fill_in(theirs, "Edit", "Save", context="Since Tuesday", channel="ops")
    fill_in(mine, "Edit", "Save", question="Why is the queue growing?")
    now = board.get()
    assert (now["question"], now["context"], now["channel"]) == (
        "Why is the queue growing?",
        "Since Tuesday",
        "ops",
    )


def test_a_lesson_edited_by_both_shows_the_difference_and_keeps_my_text(both_open, board):
    board.verdict()
    mine, theirs = both_open(board.page, "Add the lesson")
    fill_in(theirs, "Lesson", "Save", text="Watch the lag", fix="Restart them")
    mine.locator("[name=text]").fill("Page on lag")
    press(mine, "Save")
    expect(mine.locator(".differences")).to_contain_text("Watch the lag")
    expect(mine.locator("[name=text]")).to_have_value("Page on lag")
    fill_in(mine, "Lesson", "Save")
    lesson = board.get()["verdict"]["lesson"]
    assert (lesson["text"], lesson["fix"]) == ("Page on lag", "Restart them")


def test_edits_to_different_parts_of_a_probe_both_stand(both_open, board, team, tmp_path):
    add_source(team, "logs", "logs", tmp_path)
    board.api.patch(f"{board.path}/checks/{board.first}", probe=probe("logs", "heartbeat"))
    mine, theirs = both_open(board.page, "Edit probe")
    fill_in(theirs, "Probe", "Save probe", thresholds="> 5: yes")
    mine.get_by_text("Period and files").click()
    fill_in(mine, "Probe", "Save probe", only_files="consumer.log")
    saved = board.get()["checks"][0]["probe"]
    assert (saved["thresholds"][0]["value"], saved["files"]) == (5, "consumer.log")


def test_renaming_the_workspace_leaves_the_gate_enforced(both_open, team):
    mine, theirs = both_open("/w/team/settings/")
    mine.locator("[name=name]").fill("Platform")
    for page, ticks in ((theirs, ["Enforced"]), (mine, [])):
        fill_in(page, "Workspace", "Save", ticks)
        expect(page.get_by_text("Settings saved.")).to_be_visible()
    team.refresh_from_db()
    assert (team.name, team.gate_mode) == ("Platform", "enforced")


def test_an_answer_to_a_reworded_check_is_refused(both_open, board):
    mine, theirs = both_open(board.page)
    press(mine, "Record result")
    mine.get_by_label("yes", exact=True).check()
    mine.locator("[name=detail]").fill("All six answer")
    press(theirs, "Predict or assign")
    swapped = {f"'{board.a}'": "yes", f"'{board.b}'": "no"}
    fill_in(theirs, "Predict and assign", "Save", question="Are consumers dead?", **swapped)
    mine.get_by_role("button", name="Record result").click()
    expect(mine.locator(".differences")).to_contain_text("dead")
    expect(mine.locator("[name=detail]")).to_have_value("All six answer")
    assert board.column("ruled_out") == [False, False]


def test_not_found_is_refused_once_the_deciding_result_is_in(both_open, board):
    mine, theirs = both_open(board.page)
    press(mine, "Give the verdict")
    mine.locator("[name=summary]").fill("Nothing fits")
    press(theirs, "Record result")
    fill_in(theirs, "Record the result", "Record result", ["yes"])
    mine.get_by_role("button", name="Give the verdict").click()
    expect(mine.locator(".differences")).to_contain_text("Are consumers alive? → yes")
    expect(mine.locator("[name=summary]")).to_have_value("Nothing fits")
    assert board.get()["status"] == "open"

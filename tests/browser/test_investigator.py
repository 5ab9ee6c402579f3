import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.browser.test_every_page import faults
from tests.conftest import add_source
from tests.investigator.conftest import carry_out
from tests.investigator.scripts import BEGAN, write_logs
from tests.support.board import Board
from tracker.investigator.queue import survey_sources

pytestmark = pytest.mark.once


def test_from_writing_a_probe_to_accepting_the_draft(visit, superuser, api, team, tmp_path):
    (tmp_path / "app.log").write_text("ERROR <script>alert(1)</script> too many connections\n")
    add_source(team, "app-logs", "logs", tmp_path)
    board = Board(api)
    pool, release = board.propose("The pool is exhausted", "The release is faulty")
    board.check({pool: "many", release: "none"}, question="Connection errors?")
    page = visit(superuser, board.page)

    press(page, "Add probe")
    press(page, "What does it hold?")
    expect(page.get_by_label("The source’s answer")).to_contain_text("app.log")
    page.get_by_role("textbox", name="Query", exact=True).fill("too many")
    press(page, "Try the query")
    expect(page.get_by_label("The source’s answer")).to_contain_text("1 of 1 lines match")
    page.get_by_label("Thresholds").fill("lots")
    press(page, "Save probe")
    expect(page.get_by_text("an outcome: “>= 10: many”")).to_be_visible()
    fill_in(page, "Probe", "Save probe", thresholds="> 0: many")

    press(page, "Run the probes")
    expect(page.locator("#run")).to_contain_text("Waiting for a worker")
    press(page, "Stop")
    expect(page.locator("#run")).to_contain_text("Stopped by operator")
    press(page, "Run the probes")
    expect(page.locator("#run")).to_contain_text("Queued")
    carry_out(board.latest_run()["id"])
    expect(page.locator("#draft")).to_contain_text("Ruled out: “The release is faulty”")
    page.get_by_text("Probe on app-logs").click()
    expect(page.get_by_label("Excerpt of check 1")).to_contain_text("<script>")
    assert faults(page) == []

    press(page, "Review and accept")
    fill_in(page, "Give the verdict", "Give the verdict", ["I have read these cautions"])
    expect(page.locator("#status")).to_have_text("Found")


def test_from_a_survey_to_an_explanation_and_a_look(visit, superuser, member, api, team, tmp_path):
    write_logs(tmp_path / "app.log")
    add_source(team, "app-logs", "logs", tmp_path)
    board = Board(api, started_at=BEGAN.isoformat())
    page, colleague = visit(superuser, board.page), visit(member, board.page)

    press(page, "Survey the sources")
    expect(page.locator("#survey")).to_contain_text("Surveying")
    survey_sources.call(api.get(f"{board.path}/survey")["id"])
    expect(colleague.locator("#finding-1")).to_contain_text("pool exhausted")
    expect(colleague.get_by_role("link", name="Look at a source")).to_have_count(0)
    press(colleague, "Add as explanation")
    expect(page.locator("#finding-1")).to_contain_text("On the board as an explanation")

    press(page, "Look at a source")
    fill_in(page, "Look at a source", "Look", query="ERROR.*new")
    expect(page.get_by_label("The source’s answer")).to_contain_text("30 of 240 lines")
    assert faults(page) == []
    press(colleague, "1 look")
    expect(colleague.get_by_label("Answer to look 1")).to_contain_text("30 of 240 lines")

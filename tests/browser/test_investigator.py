import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.browser.test_every_page import faults
from tests.conftest import add_source
from tests.investigator.conftest import carry_out
from tests.support.board import Board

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
    expect(page.get_by_label("What the source holds")).to_contain_text("app.log")
    page.get_by_role("textbox", name="Query").fill("too many")
    page.get_by_label("Thresholds").fill("lots")
    press(page, "Save probe")
    expect(page.get_by_text("like “>= 10: many”")).to_be_visible()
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

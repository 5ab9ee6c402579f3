"""Pages that update themselves: Back still works, controls keep their jobs, typing is kept."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.investigations.test_matrix import load
from tests.support.board import Board
from tests.support.person import PASSWORD
from tracker.access.people import actor_of_user
from tracker.actions import people

pytestmark = pytest.mark.once

OPENS = {
    "Edit": "Edit",
    "Give the verdict": "Give the verdict",
    "Import": "Import a matrix",
    "Observation": "Add an observation",
    "Check": "Add a check",
    "Explanation": "Add an explanation",
    "Rule out": "Rule it out",
    "Result": "Record the result",
    "Record result": "Record the result",
    "Predict or assign": "Predict and assign",
    "Remove": "Remove this check",
    "Retract": "Retract this result",
    "Take back": "Take the ruling back",
}


def form_named(page, name):
    return page.get_by_role("form", name=name, exact=True)


def test_back_works_after_a_poll(visit, member, api):
    """Playwright starts Chromium with the back/forward cache off."""
    board = Board(api)
    page = visit(member, board.page)
    page.evaluate("window.isFirstLoad = true")
    for change in (lambda: None, lambda: board.propose("Arrived by a poll")):
        with page.expect_response(lambda response: "x-seen" in response.request.headers):
            change()
        press(page, "Calibration")
        page.wait_for_url("**/calibration/")
        page.go_back()
        expect(page.get_by_role("heading", level=1)).to_have_text("Why is checkout failing?")
        assert page.evaluate("window.isFirstLoad") is None
    expect(page.locator("#matrix")).to_contain_text("Arrived by a poll")


def test_every_control_on_a_board_does_its_own_job_after_updates(visit, member, api):
    board = Board(api)
    a, b, c = board.propose("A", "B", "C")
    page = visit(member, board.page)
    board.check({a: "yes", b: "no"})
    expect(page.locator("#checks li")).to_have_count(1)
    load(board, "evidence,A,B\nSlow,C,I")
    board.rule_out(c)
    expect(page.locator("#ruled-out")).to_be_visible()
    for control, title in OPENS.items():
        press(page, control)
        expect(page.locator("form-slot form")).to_have_attribute("aria-label", title)
        press(page, "Cancel")
    with page.expect_download() as download:
        press(page, "Export")
    assert "Slow" in download.value.path().read_text()
    press(page, "Flip")
    expect(page.locator("#matrix thead th").first).to_have_text("Check")
    expect(page.locator("form-slot form")).to_have_count(0)


def test_a_second_form_leaves_the_first_as_typed(visit, member, api):
    board = Board(api)
    board.propose("A", "B")
    page = visit(member, board.page)
    press(page, "Check")
    form_named(page, "Add a check").locator("[name=question]").fill("Half a thought")
    press(page, "Explanation")
    fill_in(page, "Add an explanation", "Add explanation", statement="C")
    expect(page.locator("#matrix tbody tr")).to_have_count(3)
    expect(form_named(page, "Add a check").locator("[name=question]")).to_have_value(
        "Half a thought"
    )


def test_a_form_among_the_leads_stays_in_view(visit, member, api):
    api.concluded("refuted", "Checkout is failing on DNS")
    board = Board(api)
    page = visit(member, board.page)
    press(page, "Test this")
    statement = form_named(page, "Add an explanation").locator("[name=statement]")
    statement.fill("It is DNS again")
    board.check({})
    expect(page.locator("#checks")).to_be_visible()
    expect(statement).to_be_visible()
    expect(statement).to_have_value("It is DNS again")


def test_a_double_click_on_joining_signs_in(visit, admin):
    token = people.invite(actor_of_user(admin, "team"), people.NewInvitation()).token
    page = visit(None, f"/join/?token={token}")
    page.get_by_label("Username").fill("newcomer")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create account and join").dblclick()
    page.wait_for_url("**/w/team/")


def test_a_matrix_is_rated_from_the_keyboard_alone(visit, member, api):
    board = Board(api)
    load(board, "evidence,credibility,relevance,A,B\nSlow,High,High,,\nQuiet,Low,Low,,")
    page = visit(member, board.page)
    page.locator("#matrix").focus()
    a, b = board.column("id")

    def rate(move, letters, words):
        page.keyboard.press(move)
        cell = page.locator(f"#{page.evaluate('document.activeElement.id')}")
        page.keyboard.press("Enter")
        expect(page.locator("select:focus")).to_have_count(1)
        page.keyboard.type(letters)
        page.keyboard.press("Enter")
        expect(cell).to_have_text(words)
        expect(cell).to_be_focused()

    rate("ArrowDown", "c", "Fits")
    rate("ArrowDown", "ii", "Strongly against")
    rate("Shift", "i", "Against")
    assert {check["question"]: check["ratings"] for check in board.get()["checks"]}["Slow"] == {
        a: "C",
        b: "I",
    }


def test_phone_navigation_is_large_enough_to_tap(visit, member, team):
    page = visit(member, "/w/team/", viewport={"width": 375, "height": 700})
    heights = (
        page.get_by_role("navigation")
        .first.get_by_role("link")
        .evaluate_all("links => links.map(link => link.offsetHeight).filter(Boolean)")
    )
    assert min(heights) >= 44

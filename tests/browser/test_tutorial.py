"""docs/tutorial.md, step by step."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose_credentials, fill_in, press
from tests.support.server import ROOT
from tracker.access.setup import setup_token

TUTORIAL = " ".join((ROOT / "docs/tutorial.md").read_text().split())
EXPECTS = dict(re.findall(r"\| `(.*?)` \| `(.*?)` \|", TUTORIAL))


def told(text):
    assert f"`{text}`" in TUTORIAL
    return text


class Reader:
    """Keeps the words of every page on which they act."""

    def __init__(self, page):
        self.page, self.read = page, ""

    def look(self):
        self.read += self.page.locator("body").inner_text()

    def press(self, name):
        assert f"**{name}**" in TUTORIAL
        press(self.page, name)
        self.look()

    def fill_in(self, title, submit, ticks=(), **typed):
        self.page.get_by_role("form", name=title, exact=True).last.wait_for()
        self.look()
        fill_in(self.page, title, submit, ticks, **{n: told(text) for n, text in typed.items()})
        self.look()

    def sign_up(self, username, button):
        choose_credentials(self.page, username)
        self.look()
        self.press(button)


def try_a_hunch(you):
    claim = "The new cache made checkout slow"
    you.fill_in("Record a hypothesis", "Record", statement=claim, confidence="70")
    you.press("Start testing")
    criteria = "Checkout is just as slow with the cache off"
    you.fill_in("Start testing", "Start testing", falsification_criteria=criteria)
    found = "Still 4 seconds with the cache off"
    you.fill_in("Add evidence", "Add evidence", ["Contradicting"], content=found, confidence="5")
    expect(you.page.get_by_role("button", name="Supported")).to_be_disabled()
    you.press("Refuted")
    form = you.page.get_by_role("form", name="Conclude as refuted")
    form.wait_for()
    for caution in form.get_by_role("checkbox").all():
        caution.check()
    you.fill_in("Conclude as refuted", "Conclude as refuted")
    expect(you.page.locator("#status")).to_have_text("Refuted")


def investigate(you):
    page = you.page
    you.press("Investigations")
    page.get_by_label("Question").fill(told("Why is checkout slow?"))
    expect(page.get_by_text("The new cache made checkout slow")).to_be_visible()
    you.look()
    you.press("Investigate")
    for statement in EXPECTS:
        you.press("Explanation")
        you.fill_in("Add an explanation", "Add explanation", statement=statement)
    expect(page.locator("#matrix tbody th")).to_contain_text(["30%"] * 3)
    you.press("Check")
    for statement, outcome in EXPECTS.items():
        page.get_by_role("form", name="Add a check").get_by_label(statement).fill(outcome)
    you.fill_in("Add a check", "Add check", question="Which requests are slow?")
    you.press("Record result")
    you.fill_in("Record the result", "Record result", [told("Every version")])
    expect(page.locator("#matrix tbody th").first).to_contain_text("92%")
    expect(page.locator("#ruled-out li")).to_have_count(2)
    you.press("Give the verdict")
    you.fill_in(
        "Give the verdict",
        "Give the verdict",
        ["I have read these cautions"],
        summary="The connection pool ran out",
        chain="A job leaked connections -> the pool ran out (check 1) -> checkout is slow",
    )
    expect(page.locator("#status")).to_have_text("Found")


def invite(you):
    you.page.locator(".menu > summary").first.click()
    for name in ("Settings", "Members", "Invite someone"):
        you.press(name)
    you.fill_in("Invite someone", "Make link")
    return you.page.locator("#issued pre").inner_text()


@pytest.mark.usefixtures("transactional_db")
def test_from_a_first_hypothesis_to_a_reviewed_investigation(visit):
    you = Reader(visit(None, f"/setup/?token={setup_token()}"))
    you.sign_up("newcomer", "Create account")
    try_a_hunch(you)
    investigate(you)
    colleague = Reader(visit(None, invite(you)))
    colleague.sign_up("colleague", "Create account and join")

    you.press("Investigations")
    press(you.page, "Why is checkout slow?")
    you.press("Ask for review")
    you.fill_in("Ask for review", "Ask for review")
    press(colleague.page.locator("#asked"), "Why is checkout slow?")
    colleague.fill_in("Your review", "Submit review", ["Confirm"])
    expect(you.page.locator("#status")).to_have_text("Found Confirmed")
    you.press("Report")
    expect(you.page.locator("#verdict")).to_contain_text("The connection pool ran out")

    read = (you.read + colleague.read).lower()
    named = re.findall(r"\*\*(.*?)\*\*", TUTORIAL)
    assert [name for name in named if name.lower() not in read] == []

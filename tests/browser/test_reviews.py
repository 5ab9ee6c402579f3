"""Two people review each other's work, each in a browser of their own."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.conftest import configure, page_of

pytestmark = pytest.mark.once


def verdict_button(page, name="Supported"):
    return page.get_by_role("button", name=name, exact=True)


def decide(page, decision, note=""):
    form = page.get_by_role("form", name="Your review")
    form.get_by_label(decision, exact=True).check()
    form.get_by_label("Note").fill(note)
    press(form, "Submit review")


def preregister(visit, author):
    page = visit(author, "/w/team/hypotheses/new/")
    form = page.locator("main form")
    form.evaluate("form => form.querySelectorAll('details').forEach(fold => fold.open = true)")
    form.locator("[name=statement]").fill("A reminder brings teams back")
    form.locator("[name=confidence]").fill("60%")
    form.locator("[name=falsification_criteria]").fill("The gain is under 2 points")
    form.locator("[name=null_hypothesis]").fill("It makes no difference")
    form.locator("button.primary").click()
    press(page, "Use the null hypothesis")
    expect(page.locator("[data-check=rivals]")).to_have_attribute("data-passed", "true")
    return page


@pytest.mark.parametrize("history", ["approved", "amended", "unreviewed"])
def test_only_an_approved_plan_lets_a_clean_study_be_supported(visit, member, viewer, history):
    author = preregister(visit, member)
    if history != "unreviewed":
        reviewer = visit(viewer, "/w/team/")
        press(author, "Ask for review")
        author.get_by_label("Reviewer").select_option("manager")
        fill_in(author, "Ask for review", "Ask for review", note="Is 2 points fair?")
        expect(reviewer.locator("#asked")).to_contain_text("Is 2 points fair?")
        press(reviewer.locator("#asked"), "A reminder brings teams back")
        expect(reviewer.locator("#plan")).to_contain_text("under 2 points")
        decide(reviewer, "Approve")
        expect(author.locator("#reviews")).to_contain_text("manager approved the plan")
    if history == "amended":
        press(author, "Edit")
        fill_in(author, "Edit", "Save", falsification_criteria="There is no gain at all")
        expect(author.locator("#reviews")).to_contain_text("Stale")
    press(author, "Start testing")
    expect(author.locator("#status")).to_contain_text("Testing")
    ticks = ("Supporting", "deliberate test")
    fill_in(
        author, "Add evidence", "Add evidence", ticks, content="Up 4.7 points", confidence="90%"
    )
    expect(author.locator("#confidence-now")).to_have_text("90%")
    expect(author.get_by_role("link", name="Lower confidence")).to_have_count(0)
    if history != "approved":
        expect(verdict_button(author)).to_be_disabled()
        return
    expect(author.locator("[data-check=counter_evidence]")).to_contain_text("manager approved")
    verdict_button(author).click()
    ticks = ("fewer than two", "Nothing on record contradicts")
    fill_in(author, "Conclude as supported", "Conclude as supported", ticks)
    expect(author.locator("#status")).to_have_text("Supported")


def test_an_objection_is_heard_answered_and_withdrawn(visit, api, member, viewer):
    path = api.earned()
    api.post(f"{path}/hand-over", 200, owner="researcher")
    author, reviewer = visit(member, page_of(path)), visit(viewer, f"{page_of(path)}review/")
    expect(verdict_button(author)).to_be_enabled()

    decide(reviewer, "Object", "That was the staging host")
    expect(verdict_button(author)).to_be_disabled()
    expect(author.locator("[data-hold]")).to_have_text(
        "manager objects: “That was the staging host”"
    )
    expect(author.locator("#unread")).to_have_text("2")

    press(author.locator("#discussion"), "Reply")
    author.get_by_label("Mention someone").select_option("agent")
    author.keyboard.type("confirms it was production")
    fill_in(author, "Reply", "Reply")
    expect(reviewer.locator(".replies")).to_contain_text("@agent confirms it was production")
    expect(reviewer.locator("#unread")).to_have_text("1")

    press(reviewer.locator("#discussion"), "Withdraw")
    fill_in(reviewer, "Withdraw your review", "Withdraw")
    expect(verdict_button(author)).to_be_enabled()

    author.goto("/w/team/inbox/")
    expect(author.locator("#asked")).to_contain_text("1 more")
    press(author.locator("#asked"), "Clear")
    expect(author.locator("#unread")).to_be_hidden()


def test_evidence_that_arrives_on_the_open_page_still_stops_the_approval(visit, api, team, member):
    configure(team, require_review="agents")
    path = api.earned()
    api.ask_for_review(path, proposed="supported")
    page = visit(member, "/w/team/reviews/")
    press(page.locator("#mine"), "It is the cache")
    expect(page.locator("#asked")).to_contain_text("Proposed verdict. Supported.")
    api.add_evidence(path, "contradicting", "Hits are slow too")
    expect(page.locator("#evidence-contradicting")).to_contain_text("Hits are slow too")
    decide(page, "Approve")
    expect(page.locator("#decision")).to_contain_text("would have been stale")
    assert api.get(path)["status"] == "testing"
    press(page, "Submit review")
    expect(page.locator("#status")).to_have_text("Supported Approved")

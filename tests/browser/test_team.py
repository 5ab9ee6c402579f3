"""Journeys of a team that lives in the browser."""

import re
from datetime import UTC, datetime

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.browser.conftest import choose_credentials, fill_in, press
from tests.conftest import PASSWORD, page_of
from tests.support.agent import Agent

pytestmark = pytest.mark.once


def test_an_invited_colleague_comments(visit, admin, admin_api):
    path = admin_api.claim()
    host = visit(admin, "/w/team/settings/members/")
    press(host, "Invite someone")
    fill_in(host, "Invite someone", "Make link", ["Viewer"])
    guest = visit(None, host.locator("#issued pre").inner_text())
    choose_credentials(guest, "colleague")
    press(guest, "Create account and join")
    guest.goto(page_of(path))
    expect(guest.get_by_role("form", name="Add evidence")).to_have_count(0)
    press(guest, "Comment")
    fill_in(guest, "Comment", "Comment", content="Which cache?")
    expect(guest.locator("#discussion")).to_contain_text("Which cache?")
    host.goto("/w/team/inbox/")
    expect(host.locator("#news")).to_contain_text("colleague commented")
    expect(host.locator("#to-do")).to_have_text("1")


def choose_more(page, name):
    page.locator("#more summary").click()
    press(page, name)


def test_the_more_menu_stays_on_a_phones_screen(visit, admin, api):
    page = visit(admin, page_of(api.concluded("refuted", "The cache is slow")))
    page.set_viewport_size({"width": 375, "height": 900})
    page.locator("#more summary").click()
    expect(page.locator("#more .menu-items")).to_be_in_viewport(ratio=1)


def test_revise_twice_split_and_read_the_tree(visit, member, api):
    page = visit(member, page_of(api.concluded("refuted", "The cache is slow")))
    choose_more(page, "Revise")
    fill_in(page, "Revise", "Revise", statement="The cold cache is slow", rationale="Warm is fine")
    expect(page.get_by_role("heading", level=1)).to_have_text("The cold cache is slow")
    press(page, "Lineage")
    press(page, "Revise")
    fill_in(
        page,
        "Revise",
        "Revise",
        statement="The cold cache is empty",
        rationale="Not slow",
        confidence="90",
    )
    expect(page.locator("#revision-3 del")).to_have_text("slow")
    expect(page.locator("#revision-2 ins")).to_have_text("cold")
    expect(page.locator("#revision-2")).to_contain_text("Warm is fine")
    expect(page.locator("#revision-1")).to_contain_text("Refuted")
    press(page, "Split into parts")
    fill_in(page, "Split into parts", "Add parts", statement="It starts empty\nNothing fills it")
    press(page, "Apply the ceiling")
    expect(page.locator("#revision-3")).not_to_contain_text("90%")
    page.locator(".graph").get_by_role("link", name="Nothing fills it").click()
    expect(page.locator("#wholes")).to_contain_text("The cold cache is empty")


def test_clear_a_heartbeat_to_empty(visit, admin, admin_api):
    mine = admin_api
    overdue = mine.testing("Overdue", deadline="2001-01-01")
    mine.named("other").add_evidence(overdue, "neutral")
    mine.link(
        mine.claim("Whole", confidence=0.7), "decomposes_into", mine.claim("Part", confidence=0.2)
    )
    loser = mine.testing("Loser", confidence=0.2)
    mine.link(loser, "competes_with", mine.named("other").concluded("supported", "Winner"))
    mine.claim("Too sure", confidence=0.95)
    page = visit(admin, "/w/team/heartbeat/")
    expect(page.locator("#to-do")).to_have_text("5")

    def step(name):
        return page.locator(f"#step-{name}")

    press(step("inbox"), "Acknowledge")
    press(step("deadlines"), "Extend")
    fill_in(page, "Extend the deadline", "Extend", deadline="2999-01-01", reason="Waiting for data")
    press(step("parents"), "Lower to 20%")
    press(step("audit"), "Lower")
    fill_in(page, "Change confidence", "Save", confidence="80")
    press(step("rivals"), "Conclude")
    expect(step("rivals").get_by_role("button", name="Supported")).to_be_disabled()
    press(step("rivals"), "Record a search")
    fill_in(page, "Record a search", "Save", disconfirmation_search="Everywhere")
    expect(step("rivals").locator("[data-check=searched]")).to_have_attribute("data-passed", "true")
    press(step("rivals"), "Refuted")
    fill_in(page, "Conclude as refuted", "Conclude as refuted", ["fewer than two"])
    press(step("lessons"), "Record an insight")
    fill_in(page, "Record an insight", "Record insight", content="Check the rival first")
    expect(page.locator("#left")).to_have_text("All clear.")
    expect(page.locator("#to-do")).to_be_hidden()
    press(page, "Finish heartbeat")
    expect(page.get_by_text("You last finished one")).to_be_visible()


def test_make_a_key_use_it_and_revoke_it(visit, admin, live_server):
    page = visit(admin, "/w/team/settings/keys/")
    press(page, "New key")
    fill_in(page, "New key", "Create key", label="deploy-bot")
    agent = Agent(page.locator("#issued pre").inner_text(), url=live_server.url)
    agent.claim()
    page.reload()
    assert agent.key not in page.content()
    expect(page.locator("#keys")).to_contain_text(re.compile(r"Last used \d"))
    press(page, "Revoke")
    press(page, "Revoke key")
    expect(page.locator("#keys")).to_contain_text("Revoked")
    agent.get("/hypotheses", 401)


def test_others_evidence_arrives_while_my_half_typed_form_survives(visit, admin, member, api):
    path = api.testing()
    mine, theirs = visit(member, page_of(path)), visit(admin, page_of(path))
    mine.get_by_label("Neutral", exact=True).check()
    draft = mine.get_by_label("What did you find?")
    draft.press_sequentially("Half a")
    fill_in(theirs, "Add evidence", "Add evidence", ["Supporting"], content="Their finding")
    expect(mine.locator("#timeline")).to_contain_text("Their finding")
    mine.keyboard.type(" thought")
    expect(draft).to_have_value("Half a thought")
    api.patch(path, status="inconclusive")
    expect(mine.locator("#status")).to_have_text("Inconclusive")
    mine.keyboard.press("Control+Enter")
    expect(mine.get_by_role("alert").filter(has_text="permanent")).to_be_visible()
    expect(draft).to_have_value("Half a thought")


def test_a_stale_edit_is_refused_and_keeps_its_text(visit, member, api):
    path = api.claim()
    page = visit(member, page_of(path))
    press(page, "Edit")
    page.get_by_label("Statement").fill("My wording")
    api.patch(path, statement="Their wording")
    expect(page.get_by_role("heading", level=1)).to_have_text("Their wording")
    press(page, "Save")
    expect(page.locator("form[data-refused]").get_by_role("alert")).to_contain_text("Their wording")
    expect(page.get_by_label("Statement")).to_have_value("My wording")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("My wording")


def test_a_form_outlasts_an_outage_and_an_expired_login(visit, member, api):
    page = visit(member, page_of(api.claim()), expect_errors=True)
    form = page.get_by_role("form", name="Add evidence")
    form.get_by_label("What did you find?").fill("Hard-won")
    form.get_by_label("Neutral").check()
    page.context.set_offline(True)
    press(form, "Add evidence")
    expect(form.get_by_role("alert")).to_contain_text("can’t be reached")
    page.context.set_offline(False)
    Session.objects.all().delete()
    press(form, "Add evidence")
    expect(form.get_by_role("alert")).to_contain_text("signed out")
    tab = page.context.new_page()
    tab.goto("/")
    tab.get_by_label("Username").fill(member.username)
    tab.get_by_label("Password").fill(PASSWORD)
    press(tab, "Sign in")
    tab.wait_for_url("**/w/team/")
    press(form, "Add evidence")
    expect(page.locator("#timeline")).to_contain_text("Hard-won")


def test_search_as_you_type_is_kept_in_the_address(visit, member, api):
    api.claim("The cache is cold")
    api.testing("The disk is full")
    page = visit(member, "/w/team/hypotheses/")
    page.get_by_label("Filter by words").press_sequentially("disk")
    expect(page.locator("#results .title")).to_have_text(["The disk is full"])
    press(page, "The disk is full")
    page.go_back()
    expect(page.get_by_label("Filter by words")).to_have_value("disk")
    api.claim("Another disk")
    expect(page.locator("#results .title")).to_have_count(2)


def test_retract_void_archive_and_restore(visit, admin, api):
    path = api.earned()
    api.patch(path, status="supported")
    page = visit(admin, page_of(path))
    press(page, "Retract")
    fill_in(page, "Retract this evidence", "Retract", reason="Wrong host")
    expect(page.locator("#heading")).to_contain_text("leaned on evidence that has been retracted")
    choose_more(page, "Void")
    fill_in(page, "Void this verdict", "Void this verdict", reason="Entered in error")
    expect(page.locator("#status s")).to_have_text("Supported")
    choose_more(page, "Archive")
    expect(page.locator("#status")).to_have_text("Archived Voided")
    press(page, "Restore")
    expect(page.locator("#status s")).to_have_text("Supported")


@pytest.mark.parametrize(
    ("zone", "due"),
    [
        ("America/Los_Angeles", datetime(2020, 1, 16, 7, 59, 59, tzinfo=UTC)),
        ("Pacific/Auckland", datetime(2020, 1, 15, 10, 59, 59, tzinfo=UTC)),
    ],
)
def test_a_deadline_is_the_end_of_the_day_where_it_was_picked(visit, member, api, zone, due):
    page = visit(member, "/w/team/hypotheses/new/", timezone_id=zone)
    fill_in(page, "New hypothesis", "Record", statement="Late", deadline="2020-01-15")
    heading = page.locator("#heading")
    expect(heading.get_by_text("Overdue")).to_have_text("Overdue since 15 Jan 2020")
    assert datetime.fromisoformat(api.get("/hypotheses")["items"][0]["deadline"]) == due
    press(page, "Edit")
    expect(page.get_by_label("Deadline", exact=True)).to_have_value("2020-01-15")
    fill_in(page, "Edit", "Save", statement="Late, and edited")
    expect(heading).to_contain_text("Late, and edited")
    press(page, "Edit")
    fill_in(page, "Edit", "Save", deadline="2999-01-15")
    expect(heading).to_contain_text("Due 15 Jan 2999")
    expect(heading).not_to_contain_text("Overdue")

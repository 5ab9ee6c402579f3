"""An App Engine customer's slowdown, from Site Reliability Engineering, chapter 12.

The facts are the book's; the confidences are illustrative.
"""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose_credentials, fill_in, press
from tests.conftest import PASSWORD
from tracker.access.setup import setup_token
from tracker.models import Hypothesis

pytestmark = pytest.mark.once

INDEX = "A datastore index is missing"
SCAN = "The app scans a grown list on each request"


def capture(page, statement, confidence):
    press(page, "Home")
    fill_in(page, "Record a hypothesis", "Record", statement=statement, confidence=confidence)
    expect(page.get_by_role("heading", level=1)).to_have_text(statement)


def add_evidence(scope, kind, content, ticks=(), title="Add evidence", **fields):
    fill_in(scope, title, "Add evidence", [kind, *ticks], content=content, **fields)


def conclude(page, verdict):
    press(page, verdict)
    form = page.get_by_role("form", name=f"Conclude as {verdict.lower()}")
    expect(form).to_contain_text("permanent")
    for caution in form.get_by_role("checkbox").all():
        caution.check()
    form.get_by_role("button", name="Conclude").click()
    expect(page.locator("#status")).to_have_text(verdict)


def test_from_first_run_to_an_earned_conclusion(visit, transactional_db):
    page = visit(None, f"/setup/?token={setup_token()}")
    choose_credentials(page, "responder")
    press(page, "Create account")
    expect(page.locator("#first-steps")).to_be_visible()

    capture(page, INDEX, "0,7")
    press(page, "Start testing")
    fill_in(
        page, "Start testing", "Start testing", falsification_criteria="Static files are slow too"
    )
    expect(page.get_by_role("button", name="Refuted")).to_be_disabled()
    add_evidence(
        page, "Contradicting", "Static files never use the datastore, and are slow", confidence="5"
    )
    conclude(page, "Refuted")

    capture(page, SCAN, "50%")
    press(page, "Start testing")
    fill_in(page, "Start testing", "Start testing")
    page.evaluate("window.notReloaded = true")
    supported = page.get_by_role("button", name="Supported")
    gate = page.get_by_role("region", name="Gate", exact=True)

    def expect_met(*checks):
        met = gate.locator("[data-passed=true]")
        for check in checks:
            expect(met.and_(gate.locator(f"[data-check={check}]"))).to_be_visible()
        expect(met).to_have_count(len(checks))
        expect(supported).to_be_enabled(enabled=len(checks) == 5)

    expect(page.locator("#status")).to_have_text("Testing")
    expect_met()
    press(gate, "Record a search")
    fill_in(
        gate, "Record a search", "Save", disconfirmation_search="Memcache calls are fast in traces"
    )
    expect_met("searched")

    press(gate, "Write criteria")
    fill_in(
        gate,
        "Falsification criteria",
        "Save",
        falsification_criteria="The time goes in remote calls",
    )
    press(gate, "Test the criteria")
    add_evidence(
        gate,
        "Supporting",
        "250 ms pass before any remote call",
        title="Add a test",
        source="Traces",
    )
    expect_met("searched", "criteria_first")

    press(gate, "Add a rival")
    gate.get_by_label("What else could explain it?").fill("datastore")
    press(gate, "Link")
    expect_met("searched", "criteria_first", "rivals")

    add_evidence(page, "Neutral", "Faster instances helped partly", confidence="65")
    expect_met("searched", "criteria_first", "rivals", "counter_evidence")

    token = next(c["value"] for c in page.context.cookies() if c["name"] == "tracker_csrf")
    forged = {"csrfmiddlewaretoken": token, "cautions": "low_confidence"}
    skipped = page.request.post(f"{page.url}conclude/supported/", form=forged)
    assert (skipped.status, "concluded as supported yet" in skipped.text()) == (409, True)

    form = page.get_by_role("form", name="Add evidence")
    form.get_by_label("Contradicting").check()
    expect(form.locator("output")).to_contain_text("65% → 46%")
    add_evidence(page, "Contradicting", "No code was pushed for days", source="Deploy log")
    expect_met("searched", "criteria_first", "rivals", "counter_evidence", "confidence_fell")

    add_evidence(
        page, "Supporting", "Deleting the allow-list objects restored speed", confidence="95"
    )
    conclude(page, "Supported")
    assert page.evaluate("window.notReloaded")
    assert Hypothesis.objects.get(statement=SCAN).frozen_gate["passed"]
    expect(page.locator(".chart .mark")).to_have_count(5)


def test_the_same_job_with_scripts_off(visit, member):
    page = visit(None, "/", java_script_enabled=False)
    page.get_by_label("Username").fill(member.username)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    capture(page, SCAN, "60")
    press(page, "Start testing")
    fill_in(
        page,
        "Start testing",
        "Start testing",
        falsification_criteria="The time goes in remote calls",
    )
    add_evidence(page, "Contradicting", "No code was pushed", ["deliberate test"])
    expect(page.get_by_role("button", name="Supported")).to_be_disabled()
    press(page, "Add a rival")
    fill_in(page, "Add a rival", "Add rival", statement=INDEX)
    add_evidence(page, "Supporting", "The list grew a hundredfold")
    conclude(page, "Supported")
    press(page, "Hypotheses")
    page.get_by_label("Filter by words").fill("datastore")
    press(page, "Search")
    expect(page.locator("#results .title")).to_have_text([INDEX])

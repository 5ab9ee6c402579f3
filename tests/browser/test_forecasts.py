"""A blind round between two people."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.conftest import page_of
from tracker.models import Forecast

pytestmark = pytest.mark.once


def test_a_blind_round_from_the_request_to_the_pool(visit, api, member, viewer):
    path = api.claim()
    asker = visit(member, page_of(path))
    press(asker, "Ask for forecasts")
    fill_in(asker, "Ask for forecasts", "Ask", ["manager"], note="Before Monday")
    press(asker, "Another number, or a reason")
    fill_in(asker, "Your forecast", "Give forecast", confidence="62", rationale="Seen it before")

    asked = visit(viewer, page_of(path))
    expect(asked.locator("#forecasts")).to_contain_text("researcher has answered")
    expect(asked.locator("#page")).not_to_contain_text("62%")
    asked.goto("/w/team/inbox/")
    asked.get_by_role("button", name="20%").dblclick()
    expect(asked.locator("#page")).to_contain_text("Nothing new")

    expect(asker.locator("#pooled")).to_have_text("Pooled: 39%")
    expect(asker.locator("#disagreement")).to_contain_text("42 points apart")
    expect(asker.locator(".legend")).to_contain_text("manager")
    assert Forecast.objects.count() == 2


def test_a_slow_double_click_forecasts_on_one_row_only(visit, api, viewer):
    for statement in ("Churn will rise", "Sales will fall"):
        api.post(f"{api.claim(statement)}/forecast-requests", forecasters=["manager"])
    page = visit(viewer, "/w/team/inbox/")
    buttons = page.get_by_role("button", name="20%")
    box = buttons.first.bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(buttons).to_have_count(1)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator("#notices")).to_contain_text("20% for “Sales will fall”")
    page.reload()
    assert Forecast.objects.count() == 1


def test_a_click_after_typing_is_no_double_click(visit, api, viewer):
    for statement in ("Churn will rise", "Sales will fall"):
        api.post(f"{api.claim(statement)}/forecast-requests", forecasters=["manager"])
    page = visit(viewer, "/w/team/inbox/")
    buttons = page.get_by_role("button", name="20%")
    box = buttons.first.bounding_box()
    for left in (1, 0):
        page.locator("[data-search]").fill(f"{left} to go")
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        expect(buttons).to_have_count(left)
    assert Forecast.objects.count() == 2


def test_a_reworded_statement_is_told_to_whoever_is_about_to_forecast(visit, api, viewer):
    path = api.claim("Churn will rise")
    api.post(f"{path}/forecast-requests", forecasters=["manager"])
    page = visit(viewer, page_of(path))
    api.patch(path, statement="Churn will fall")
    expect(page.locator("h1")).to_have_text("Churn will fall")
    api.post(f"{path}/comments", content="A later update")
    expect(page.locator("#content")).to_contain_text("A later update")
    expect(page.locator("#trouble")).to_contain_text("now reads “Churn will fall”")
    page.get_by_role("button", name="20%").first.click()
    expect(page.locator("#trouble")).to_be_empty()

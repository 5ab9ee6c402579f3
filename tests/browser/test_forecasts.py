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

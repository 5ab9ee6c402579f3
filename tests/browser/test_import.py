import pytest
from playwright.sync_api import expect

from tests.browser.conftest import press
from tests.browser.test_every_page import faults

pytestmark = pytest.mark.once


def test_preview_map_and_confirm_then_read_the_scores(visit, admin, tmp_path):
    path = tmp_path / "games.csv"
    path.write_text("team;odds;result;date\nBengals;0,3;no;03/04/2024\nRams;0,8;yes;05/04/2024\n")
    page = visit(admin, "/w/team/settings/transfer/")
    page.get_by_label("File", exact=True).set_input_files(path)
    press(page, "Preview")
    page.get_by_label("Statement", exact=True).select_option("team")
    page.get_by_label("Confidence", exact=True).select_option("odds")
    press(page, "Preview")
    expect(page.get_by_text("put the day or the month first")).to_be_visible()
    page.get_by_label("Date order").select_option("day-first")
    press(page, "Preview")
    expect(page.locator("#preview")).to_contain_text("3 Apr 2024")
    assert faults(page) == []
    page.get_by_label("Date order").select_option("month-first")
    expect(page.get_by_role("button", name="Import", exact=True)).to_have_count(0)
    press(page, "Preview")
    expect(page.locator("#preview")).to_contain_text("4 Mar 2024")
    page.get_by_label("Default author").fill("model")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#imports").get_by_text("Added 2 hypotheses")).to_be_visible()
    press(page, "Calibration")
    page.get_by_text("The statistics").click()
    expect(page.locator("#overall")).to_contain_text("0.065")
    expect(page.locator("#trust")).to_contain_text("too early to say")
    assert faults(page) == []
    page.locator(".reliability a .target").last.click(force=True)
    expect(page.locator(".row")).to_contain_text(["Rams"])

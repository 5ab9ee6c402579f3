"""The Calibration page, the report on a period, and the list's filters."""

from datetime import date, timedelta

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone
from markdown_it import MarkdownIt

from tests.conftest import signed_in
from tests.reviews.conftest import settled_board
from tests.support.forms import text_of
from tests.test_calibration import load
from tracker.demo import build_demo
from tracker.method.wording import two_places

HEADING = "statement,confidence,outcome,author,channel,resolved at"


def test_each_question_is_answered_in_a_sentence(api, member, tmp_path):
    rows = [
        (f"{month} {n}", 0.95, int(n < right), "bot", channel, date(2025, month, 1))
        for month, right in ((1, 10), (5, 20), (9, 30))
        for channel in ("ops", "web")
        for n in range(40 if channel == "ops" else 2)
    ]
    load(tmp_path, rows, HEADING)
    found = api.get("/calibration/overview")
    assert found["answers"]["whom_to_trust"] == "bot is overconfident."
    assert found["answers"]["on_what"] == "bot is overconfident in #ops."
    # Each month's mean error is (wrong · 0.95² + right · 0.05²) ÷ 42.
    assert found["trend"]["change"] == pytest.approx(-20 * 0.9 / 42)
    assert found["answers"]["getting_better"].startswith(
        "It is getting better: the error, or Brier score, moved by −0.43"
    )
    page = text_of(signed_in(member).get("/w/team/calibration/"))
    assert all(answer in page for answer in found["answers"].values())


@pytest.mark.slow
def test_every_count_on_the_page_opens_that_many_rows(superuser):
    build_demo()
    person = signed_in(superuser)
    for query in ("", "?group_by=month&basis=last", "?group_by=key&judged=independently"):
        page = BeautifulSoup(person.get(f"/w/demo/calibration/{query}").text, "html.parser")
        counts = {
            link["href"]: int(last)
            for link in page.select("td a[href*='/rows/']")
            if (last := link.text.split()[-1]).isdecimal() and "shared" not in link["href"]
        }
        assert len(counts) > 15
        assert {url: person.get(url).context["page"].total for url in counts} == counts


def test_only_a_superuser_compares_workspaces(api, stranger, admin, superuser):
    api.concluded("refuted", confidence=0.9)
    stranger.concluded("refuted", confidence=0.3)
    assert signed_in(admin).get("/workspaces/calibration/").status_code == 403
    page = text_of(signed_in(superuser).get("/workspaces/calibration/"))
    assert "elsewhere Too few 1 0.09" in page
    assert "team Too few 1 0.81" in page


def sections_of(markdown):
    parts = [part.partition("\n") for part in markdown.split("\n## ")[1:]]
    return {title: text for title, _, text in parts}


def test_the_report_tells_what_happened_in_its_period(api, admin_api, researcher):
    confirmed = api.concluded("supported", "[x](http://a.example) <b>", confidence=0.7)
    researcher.review(confirmed, "approve")
    api.concluded("refuted", "Was wrong", confidence=0.4)
    voided = api.concluded("supported", "In error")
    admin_api.post(f"{voided}/void", 200, reason="Wrong data")
    board = settled_board(api)
    board.verdict(board.cause)
    moved = api.testing("Moved", confidence=0.8, deadline="2001-01-01")
    api.add_evidence(moved, "contradicting", confidence=0.1)
    api.add_evidence(moved, confidence=0.3)
    api.named("hopeful").forecast(moved, 0.9)
    api.ask_for_review(api.claim("Waits"), "plan")

    markdown = api.send("GET", "/report").text
    expected = {
        "Concluded": ["Found:", "Why is checkout failing?", "Confirmed by researcher."],
        "Refuted or voided": ["Was wrong", "In error", "Wrong data"],
        "Where beliefs moved most": ["Down 50 points", "now at 30%"],
        "Where the team disagrees now": ["agent says 30%, and hopeful says 90%"],
        "Overdue, disputed or awaiting review now": ["Overdue since 2001-01-01", "Waits"],
        "How the scores moved": ["2 forecasts scored, with a Brier score of 0.13"],
    }
    found, page = (
        sections_of(markdown),
        researcher.read("/w/team/report/").partition("As Markdown")[0],
    )
    assert {
        title: [each for each in texts if each in found[title]] for title, texts in expected.items()
    } == expected
    assert [found[title].count("\n- ") for title in expected] == [2, 2, 1, 1, 2, 0]
    assert all(each in page for each in ("Confirmed by researcher", "Wrong data", "Down 50 points"))
    rendered = BeautifulSoup(MarkdownIt().render(markdown), "html.parser")
    assert not rendered.select("b, a[href*='a.example']")

    earlier = sections_of(api.send("GET", "/report", params={"until": "2020-01-01"}).text)
    assert {earlier[title].strip() for title in list(expected)[:3]} == {"Nothing."}
    assert "starts after" in str(api.get("/report", 422, since="2030-01-01", until="2020-01-01"))
    assert (
        api.send(
            "GET", "/report", params={"since": "1000-01-01", "until": "9000-12-31"}
        ).status_code
        == 200
    )


def test_the_list_filters_by_date_and_by_review(api, researcher, tmp_path):
    load(tmp_path, [("Old", 0.5, 1, "bot", "ops", "2020-03-31")], HEADING)
    researcher.review(api.concluded("refuted", "Checked"), "approve")
    api.claim("Open")
    tomorrow = (timezone.now() + timedelta(days=1)).date().isoformat()

    def listed(**params):
        found = api.get("/hypotheses", **params)
        on_page = researcher.client.get("/w/team/hypotheses/", params).context["page"]
        assert found["total"] == on_page.total == len(found["items"])
        return {each["statement"] for each in found["items"]}

    assert listed(date_of="concluded", since="2020-03-31", until="2020-03-31") == {"Old"}
    assert listed(date_of="concluded", since="2021-01-01") == {"Checked"}
    assert listed(since="2021-01-01", review_status="none") == {"Open"}
    assert listed(review_status="confirmed") == {"Checked"}
    assert listed(since=tomorrow) == set()


def test_a_dispute_is_in_the_report_whenever_its_verdict_was_given(api, researcher):
    researcher.review(api.concluded("supported", "Doubted"), "object", "One sample")
    markdown = api.send(
        "GET", "/report", params={"since": "2020-01-01", "until": "2020-01-07"}
    ).text
    assert "**Disputed:** [Doubted]" in markdown


def test_a_score_on_a_half_is_rounded_up_as_by_hand():
    assert [two_places(each) for each in (0.0649999999999999, 0.125, 0.0649)] == [
        "0.07",
        "0.13",
        "0.06",
    ]

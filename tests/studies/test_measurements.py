"""Measured results, the page that leads with them, and the report."""

import pytest
from bs4 import BeautifulSoup

from tests.conftest import page_of, signed_in
from tests.support.agent import codes
from tests.support.reviewer import Reviewer
from tracker.models import Evidence

GAIN = {
    "metric": "Conversion",
    "estimate": 2.0,
    "low": -1.0,
    "high": 5.0,
    "unit": "pp",
    "p_value": 0.19,
    "n": 12000,
}


def page(member, path, more=""):
    return BeautifulSoup(signed_in(member).get(page_of(path) + more).text, "html.parser")


@pytest.mark.parametrize(
    ("kind", "p_value", "level", "warns", "said"),
    [
        ("supporting", 0.19, 0.05, True, "Above the level of 0.05, yet recorded as supporting"),
        ("supporting", 0.05, 0.05, False, "At the level of 0.05"),
        ("supporting", 0.0, 0.05, False, "Below the level of 0.05"),
        ("contradicting", 0.19, 0.05, False, "Above the level of 0.05"),
        ("supporting", 0.19, None, False, "No level on record"),
        ("supporting", None, 0.05, False, "No p-value"),
    ],
)
def test_each_is_read_against_the_level(api, member, kind, p_value, level, warns, said):
    path, measurement = api.testing(significance_level=level), {**GAIN, "p_value": p_value}
    added = api.add_evidence(path, kind, measurement=measurement)
    assert added["measurement"] == api.get(f"{path}/evidence")["items"][0]["measurement"]
    assert added["measurement"] == measurement
    assert ("p_value_above_level" in codes(added["warnings"])) == warns
    assert " ".join(page(member, path).select_one("#measured td p").text.split()) == said


def test_a_level_that_was_loosened_is_no_way_round(api, member):
    path = api.testing(significance_level=0.05)
    api.patch(path, significance_level=0.2, reason="Close enough")
    assert "p_value_above_level" in codes(api.add_evidence(path, measurement=GAIN)["warnings"])
    said = "Below the level of 0.2, but above the 0.05 that was planned"
    assert said in page(member, path).select_one("#measured").text


def test_a_level_that_was_not_planned_says_so(api, member):
    path = api.testing()
    api.add_evidence(path, measurement=GAIN)
    api.patch(path, significance_level=0.5)
    said = "Below the level of 0.5, which was set after testing began"
    assert said in page(member, path).select_one("#measured").text


@pytest.mark.parametrize(
    ("typed", "shown", "said"),
    [("p < .05", "p < 0.05", "Below the"), ("<0,1", "p < 0.1", "Not known to be below the")],
)
def test_a_bound_on_the_p_value_stays_a_bound(api, member, typed, shown, said):
    path, found = api.testing(significance_level=0.05), {"content": "x", "metric": "Gain"}
    Reviewer(member).send(
        path, "evidence/", evidence_type="supporting", estimate="1.234,5", p_value=typed, **found
    )
    text = page(member, path).select_one("#measured").text
    assert all(each in text for each in ("1234.5", shown, f"{said} level of 0.05"))


def test_a_ratio_is_drawn_against_one(api, member):
    path = api.testing()
    api.add_evidence(path, measurement={"metric": "Odds ratio", "low": 0.5, "high": 1.5})
    assert page(member, path).select_one("#measured .zero")["x1"] == "50.0%"


@pytest.mark.parametrize(
    "wrong",
    [
        *({"low": 3}, {"high": 1}, {"p_value": 19}, {"n": 0}, {"n": 1.5}, {"n": True}),
        *({"metric": " "}, {"pvalue": 0.1}, {"estimate": "NaN"}, {"high": 1e308}),
        dict.fromkeys(("estimate", "low", "high", "p_value")),
    ],
)
def test_a_measurement_that_cannot_be_is_refused(api, wrong):
    sent = {"content": "x", "evidence_type": "neutral", "measurement": GAIN | wrong}
    [problem] = api.post(f"{api.claim()}/evidence", 422, **sent)["detail"]
    assert problem["loc"][:2] == ["body", "measurement"]


def test_the_form_reads_numbers_as_people_type_them_or_asks(api, member):
    path = api.testing()

    def send(**typed):
        return Reviewer(member).send(
            path, "evidence/", content="x", evidence_type="neutral", **typed
        )

    assert "put % under Unit" in send(metric="Gain", estimate="2%").text
    assert "Say what was measured" in send(estimate="2").text
    assert "hold the estimate" in send(metric="Gain", estimate="2", low="3").text
    typed = {"estimate": "2,0", "low": "−1", "high": "5", "p_value": "0,19", "n": "12,000"}
    assert send(metric="Conversion", unit="pp", **typed).was_saved
    assert Evidence.objects.get().measurement == GAIN


def test_intervals_share_an_axis_only_within_a_unit(api, member):
    path = api.testing()
    api.add_evidence(path, measurement=GAIN)
    api.add_evidence(
        path, measurement={"metric": "Wait", "estimate": 900, "low": 890, "unit": "ms"}
    )
    api.add_evidence(path, measurement={**GAIN, "estimate": 3.5, "low": 2, "high": 5})
    gone = api.add_evidence(path, measurement={**GAIN, "high": 500})
    api.post(f"{path}/evidence/{gone['id']}/retract", 200, reason="A typo")
    axes = page(member, path).select("#measured tbody")
    ranges = [[(each["x1"], each["x2"]) for each in axis.select(".range")] for axis in axes]
    assert ranges == [[("8.0%", "92.0%"), ("50.0%", "92.0%")], [("8.0%", "100%")]]
    assert [[each["x1"] for each in axis.select(".zero")] for axis in axes] == [["22.0%"] * 2, []]


def test_the_page_leads_with_the_outcome_then_the_reviews_then_the_plan(api, member):
    path = api.testing()
    api.add_evidence(path, content="The first reading")
    assert "The first reading" in page(member, path).select_one("#standing").text
    api.patch(path, status="inconclusive", outcome="Too noisy")
    shown = page(member, path)
    assert [each["id"] for each in shown.select("#claim > section")][:3] == [
        *("standing", "reviews", "plan")
    ]
    assert "Too noisy" in shown.select_one("#standing").text


def test_the_timeline_narrows_to_evidence_or_discussion(api, member):
    path = api.testing()
    api.add_evidence(path, content="A reading")
    api.post(f"{path}/comments", content="A doubt")

    def told(show):
        rows = page(member, path, f"?show={show}").select("#timeline .timeline > li")
        return [row.text for row in rows]

    assert ["A reading" in each for each in told("evidence")] == [True]
    assert ["A doubt" in each for each in told("discussion")] == [True]
    assert len(told("")) == 4


def test_the_report_has_the_plan_as_it_was_and_every_amendment(api, member):
    path = api.claim("Early wording", status="active", deadline="2999-01-01")
    plan = {"falsification_criteria": "Under $\\delta$ points", "significance_level": 0.05}
    api.patch(path, statement="B beats A", **plan, status="testing")
    api.patch(path, falsification_criteria="Under one point", reason="Traffic fell")
    api.patch(path, falsification_criteria="Any loss", description="Phones only", tags=["x"])
    api.patch(path, deadline="2999-02-02", channel="shop")
    api.patch(path, channel="store")
    api.add_evidence(path, content="Rose <img src=x>", measurement=GAIN)

    markdown = api.send("GET", f"{path}/report").text
    before, after = markdown.split("## The plan when testing began")[1].split("## Amendments since")
    shown = page(member, path, "report/")
    for then, since in (
        (before, after),
        (shown.select_one("#plan").text, shown.select_one("#amendments").text),
    ):
        assert all(each in then for each in ("B beats A", "points", "0.05", "2999"))
        assert not any(each in then for each in ("Early", "one point", "Any loss", "Phones"))
        assert all(each in since for each in ("Traffic fell", "Any loss", "Phones only"))
        assert since.count("No reason was given") == 2
    assert "> Under $\\delta$ points" in before
    assert "| 2 pp (−1 to 5) | p = 0.19, n = 12,000 | Above the level of 0.05 |" in markdown
    assert "<img" not in markdown
    download = signed_in(member).get(f"{page_of(path)}report.md")
    assert download.getvalue().decode() == markdown

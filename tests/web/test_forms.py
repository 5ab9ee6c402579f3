"""The pages' own handling: what they read, what they refuse and what they keep."""

import json
import re
from html import unescape

import pytest
from django.db import OperationalError

from tests.conftest import page_of, signed_in
from tests.support.agent import id_of
from tracker.queries import hypotheses


@pytest.fixture
def person(member):
    return signed_in(member)


def seen_in(response):
    return unescape(re.search(r'name="seen" value="([^"]*)"', response.text)[1])


def test_a_hand_made_post_cannot_skip_the_gate(api, person):
    path = api.testing()
    every_caution = ["low_confidence", "high_confidence", "few_sources", "never_contradicted"]
    for verdict in ("supported", "refuted"):
        refused = person.post(f"{page_of(path)}conclude/{verdict}/", {"cautions": every_caution})
        assert (refused.status_code, f"concluded as {verdict} yet" in refused.text) == (409, True)
    person.post(f"{page_of(path)}edit/", {"statement": "It is the cache", "status": "supported"})
    assert api.get(path)["status"] == "testing"


def test_cautions_must_be_acknowledged_and_are_recorded(api, person):
    path = api.earned(deadline="2999-01-01")
    url = f"{page_of(path)}conclude/supported/"
    refused = person.post(url, {"outcome": "Kept text"})
    assert (refused.status_code, "Kept text" in refused.text) == (409, True)
    person.post(url, {"cautions": ["deadline_ahead"]})
    gate = api.get(f"{path}/gate")
    assert (gate["passed"], [c["code"] for c in gate["cautions"]]) == (True, ["deadline_ahead"])
    assert api.events(path)[-1]["credential"] == "researcher"


def test_an_edit_sends_only_what_was_edited(api, person):
    design = {"arms": 2, "split": "by team"}
    path = api.testing(
        context="Line\r\nbreak\n", deadline="2001-01-01T09:30:00Z", experimental_design=design
    )
    url = f"{page_of(path)}edit/"
    form = {
        "seen": seen_in(person.get(url)),
        "statement": "It is the cache",
        "context": "Line\r\nbreak",
        "deadline": "2001-01-01",
        "experimental_design": json.dumps(design),
        "tags": "New",
    }
    api.patch(path, description="Someone else's edit")
    assert person.post(url, form).status_code == 302
    assert set(api.events(path)[-1]["data"]) == {"tags", "reason"}
    assert api.get(path)["description"] == "Someone else's edit"


def test_an_amendment_needs_a_reason_in_the_browser(api, person):
    path = api.testing()
    url = f"{page_of(path)}edit/"
    assert "say why" in person.post(url, {"statement": "Moved goalposts"}).text
    person.post(url, {"statement": "Moved goalposts", "reason": "Typo"})
    assert api.get(f"{path}/gate")["amendments"][0]["reason"] == "Typo"


def test_a_limit_is_reported_beside_its_field_with_the_text_kept(person, team):
    refused = person.post("/w/team/hypotheses/new/", {"statement": "x" * 2001})
    assert (refused.status_code, "x" * 2001 in refused.text) == (422, True)
    assert refused.context["form"].errors == {
        "statement": ["String should have at most 2000 characters."]
    }


def test_the_channels_newest_prior_is_offered(api, person):
    for prior in (0.2, 0.35):
        api.post(
            "/insights",
            channel="ops",
            insight_type="prior",
            content="DNS",
            metadata={"prior": prior},
        )
    assert "Start from 35%" in person.get("/w/team/reading/?confidence=&channel=Ops").text
    assert "<b>70%</b> · Medium" in person.get("/w/team/reading/?confidence=0,7&channel=ops").text


def test_linking_by_search_works_without_scripts(api, person):
    path, other = api.claim(), api.claim("The resolver times out")
    url = f"{page_of(path)}dependencies/add/"
    assert id_of(other) in person.post(url, {"statement": "out RESOLVER", "find": "1"}).text
    person.post(url, {"statement": "out RESOLVER", "existing": id_of(other)})
    assert api.get("/hypotheses")["total"] == 2
    assert api.get(f"{path}/relationships")["items"][0]["target_hypothesis_id"] == id_of(other)


def test_a_split_is_all_or_nothing(api, person):
    path = api.claim(channel="ops")
    url = f"{page_of(path)}parts/add/"
    assert person.post(url, {"statement": "Fine\n" + "x" * 2001}).status_code == 422
    person.post(url, {"statement": "One\r\n\r\nTwo", "critical": "on", "weight": "1,5"})
    assert [link["metadata"] for link in api.get(f"{path}/relationships")["items"]] == [
        {"weight": 1.5, "critical": True}
    ] * 2
    assert api.get("/hypotheses", channel="ops")["total"] == 3


def test_a_form_returns_only_to_this_site(api, person):
    path = api.claim()
    done = person.post(f"{page_of(path)}comment/", {"content": "x", "next": "https://example.org/"})
    assert done["Location"] == page_of(path)


def test_what_was_typed_survives_an_expired_login_without_scripts(api, client):
    refused = client.post(f"{page_of(api.claim())}evidence/", {"content": "Hard-won finding"})
    assert (refused.status_code, "Hard-won finding" in refused.text) == (401, True)


def test_an_outage_is_a_503_at_both_doors(api, person, monkeypatch):
    def fail(*arguments):
        raise OperationalError("connection refused")

    monkeypatch.setattr(hypotheses, "list_hypotheses", fail)
    for response in (person.get("/w/team/hypotheses/"), api.send("GET", "/hypotheses")):
        assert (response.status_code, response["Retry-After"]) == (503, "2")


def test_a_poll_answers_only_when_something_changed(api, person):
    seen = {"X-Seen": person.get("/w/team/").context["request"].change_marker}
    assert person.get("/w/team/", headers=seen).status_code == 204
    api.claim()
    assert person.get("/w/team/", headers=seen).status_code == 200


@pytest.mark.parametrize(
    ("form", "typed", "meanwhile"),
    [
        ("conclude/inconclusive", {"outcome": "Mine"}, {"statement": "The opposite"}),
        ("conclude/inconclusive", {"outcome": "Mine"}, {"outcome": {"p": 0.03}}),
        ("start", {"falsification_criteria": "Mine"}, {"falsification_criteria": "Theirs"}),
        ("start", {"falsification_criteria": "Mine", "sureness": "20"}, {"confidence": 0.9}),
    ],
)
def test_no_step_is_taken_on_a_record_that_moved_meanwhile(api, person, form, typed, meanwhile):
    path = api.claim() if form == "start" else api.testing()
    url = f"{page_of(path)}{form}/"
    seen = seen_in(person.get(url))
    status = api.patch(path, **meanwhile)["status"]
    refused = person.post(url, {**typed, "seen": seen})
    assert (refused.status_code, "Mine" in refused.text, api.get(path)["status"]) == (
        409,
        True,
        status,
    )
    assert person.post(url, {**typed, "seen": seen_in(refused)}).status_code == 302

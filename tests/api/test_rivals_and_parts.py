"""Rivals on one board compete with each other, and refuted parts pull their whole down."""

import pytest

from tests.conftest import page_of, signed_in
from tests.support.agent import codes, id_of
from tests.support.forms import OpenForm, send_form, text_of


@pytest.fixture
def person(member):
    return signed_in(member)


def path_of(api, statement):
    return f"/hypotheses/{api.get('/hypotheses', search=statement)['items'][0]['id']}"


def test_a_rival_added_on_the_rivals_page_joins_the_whole_contest(api, person):
    path = api.testing(confidence=0.4)
    url = f"{page_of(path)}rivals/add/?contest=all"
    for statement, confidence in (("DNS", "41"), ("Disk", "40"), ("Network", "40")):
        assert send_form(person, url, statement=statement, confidence=confidence).was_saved
    assert "161%" in text_of(person.get(f"{page_of(path)}rivals/"))
    winner = path_of(api, "Disk")
    for status in ("testing", "supported"):
        api.patch(winner, status=status)
    assert api.get(f"{path_of(api, 'DNS')}/gate")["refutation_grounds"] == [
        "Supported rival: “Disk”"
    ]
    send_form(person, url, statement="Aside", contest="one")
    assert api.get(f"{path_of(api, 'Aside')}/relationships")["total"] == 1


def test_rivals_that_only_meet_in_one_claim_can_be_made_to_compete(api, person):
    path, others = api.claim(), [api.claim("DNS"), api.claim("Disk")]
    for other in others:
        api.link(path, "competes_with", other)
    assert send_form(person, f"{page_of(path)}rivals/complete/").was_saved
    assert [api.get(f"{other}/relationships")["total"] for other in others] == [2, 2]


def test_a_null_rival_opens_at_the_complement_and_is_concluded_with_its_claim(api, person):
    path = api.earned(null_hypothesis="No effect")
    api.patch(path, confidence=0.35)
    send_form(person, f"{page_of(path)}rivals/null/")
    null = path_of(api, "No effect")
    assert api.get(null)["confidence"] == 0.65
    form = OpenForm(person, f"{page_of(path)}conclude/supported/")
    assert form.send(cautions=["low_confidence"], sureness="90").was_saved
    assert (api.get(null)["status"], api.get(null)["confidence"]) == ("refuted", 0.1)


def test_a_refuted_claim_does_not_prove_its_null_rival(api, person):
    path = api.earned(null_hypothesis="No effect")
    send_form(person, f"{page_of(path)}rivals/null/")
    api.patch(path, status="refuted", with_null_rival=True)
    assert api.get(path_of(api, "No effect"))["status"] == "inconclusive"


def test_a_refuted_part_counts_as_zero_and_all_refuted_is_a_ground(api):
    whole, parts = api.testing(confidence=0.7), [api.testing(confidence=0.63) for _ in range(2)]
    for part in parts:
        api.link(whole, "decomposes_into", part)
    seen = []
    for part in parts:
        api.patch(part, status="refuted")
        [row] = api.step("parents")
        seen.append((row["ceiling"], api.get(f"{whole}/gate")["can_refute"]))
    assert seen == [(0.315, False), (0, True)]


def test_voiding_tells_the_neighbours(api, admin_api):
    rivals_author = api.named("rival")
    path = api.testing()
    api.link(path, "competes_with", rivals_author.claim("It is DNS"))
    api.patch(path, status="supported")
    admin_api.post(f"{path}/void", 200, reason="Wrong claim")
    signals = [item for item in rivals_author.inbox() if "status" in item["event_type"]]
    assert [item["data"]["new_status"] for item in signals] == ["voided"]


def test_a_revision_leaves_chosen_links_behind(api):
    path, kept, dropped = api.claim(), api.claim("DNS"), api.claim("Disk")
    api.link(path, "competes_with", kept)
    link = api.link(path, "depends_on", dropped)
    new = api.revise(path, drop_relationship_ids=[link["id"]])
    links = api.get(f"{new}/relationships")["items"]
    assert [each["target_hypothesis_id"] for each in links] == [id_of(kept)]


def test_an_unchanged_statement_is_refused_to_a_person_and_warned_of_to_a_program(api, person):
    form = send_form(person, f"{page_of(api.claim())}revise/", rationale="Again")
    assert "The statement is unchanged" in form.text
    assert form.send(retest="on").was_saved
    same = api.post(f"{api.claim()}/revise", statement="it is the cache", rationale="Again")
    assert "unchanged_statement" in codes(same["warnings"])

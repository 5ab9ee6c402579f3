"""No message claims what didn't happen, and no input is dropped in silence."""

import pytest

from tests.conftest import page_of, signed_in
from tests.support.agent import codes, id_of
from tests.support.forms import OpenForm, send_form, text_of
from tests.support.snapshot import everything_stored


@pytest.fixture
def person(member):
    return signed_in(member)


@pytest.mark.parametrize(
    ("typed", "says"), [({}, "the deadline already"), ({"deadline": "2002-01-01"}, "has passed")]
)
def test_extending_takes_a_new_date_that_is_ahead(api, person, typed, says):
    url = f"{page_of(api.testing(deadline='2001-01-01'))}extend/"
    form = send_form(person, url, reason="More data is due", **typed)
    assert (says in form.text, form.values["reason"]) == (True, ["More data is due"])


def test_saving_nothing_says_so(api, person):
    form = OpenForm(person, f"{page_of(api.claim())}edit/")
    before = everything_stored()
    assert "Nothing was changed" in form.send().text
    assert everything_stored() == before


def test_nothing_is_observed_in_the_future(api, person):
    path, typed = api.testing(), {"content": "Seen", "observed_at": "2999-01-01T10:00"}
    form = send_form(person, f"{page_of(path)}evidence/", evidence_type="neutral", **typed)
    assert "still ahead" in form.text
    assert "observed_in_future" in codes(api.add_evidence(path, **typed)["warnings"])


def test_a_number_makes_an_insight_a_prior_and_can_be_changed(api, person):
    send_form(person, "/w/team/insights/new/", content="Mostly DNS", prior="30", channel="#work")
    [insight] = api.get("/insights")["items"]
    assert (insight["insight_type"], insight["channel"]) == ("prior", "work")
    send_form(person, f"/w/team/insights/{insight['id']}/edit/", prior="40")
    assert api.get("/insights")["items"][0]["metadata"] == {"prior": 0.4}


def test_pasted_parts_lose_their_dashes(api, person):
    send_form(person, f"{page_of(api.claim())}parts/add/", statement="- One\n2. Two\n-5 is cold")
    assert {each["statement"] for each in api.get("/hypotheses", status="active")["items"]} == {
        "One",
        "Two",
        "-5 is cold",
    }


def test_arithmetic_is_not_emphasis(api, person):
    page = person.get(page_of(api.claim(context="2*3*4 is *large*"))).text
    assert "2*3*4 is <em>large</em>" in page


def test_a_refusal_uses_the_forms_own_words(api, person):
    path = api.testing()
    form = OpenForm(person, f"{page_of(path)}edit/")
    api.patch(path, status="inconclusive")
    form.send(null_hypothesis="No effect", reason="Forgot")
    assert ("“Null hypothesis”" in form.text, "null_hypothesis" in form.text) == (True, False)


def test_the_list_reverses_its_order(api, person):
    for statement in ("Earlier claim", "Later claim"):
        api.claim(statement)
    texts = [text_of(person.get("/w/team/hypotheses/", query)) for query in ({}, {"reverse": 1})]
    assert [each.index("Earlier claim") > each.index("Later claim") for each in texts] == [
        True,
        False,
    ]


def test_the_server_admin_takes_tags_as_words_and_lists_investigations(api, superuser):
    path, operator = api.claim(), signed_in(superuser)
    send_form(operator, f"/admin/tracker/hypothesis/{id_of(path)}/change/", tags="one, two")
    assert api.get(path)["tags"] == ["one", "two"]
    for name in ("investigation", "check", "run"):
        assert f"/admin/tracker/{name}/" in operator.get("/admin/").text

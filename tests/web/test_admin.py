"""Django's admin changes things only through the actions."""

import pytest

from tests.conftest import signed_in
from tests.support.agent import id_of
from tests.support.routes import SampleRecord
from tests.support.snapshot import everything_stored
from tracker.admin.base import site
from tracker.models import ApiKey, Event, Hypothesis, Workspace


@pytest.fixture
def operator(superuser):
    return signed_in(superuser)


def submit(client, url, **changes):
    """Sends an admin form back as drawn, but for `changes`."""
    context = client.get(url).context
    forms = [
        context["adminform"].form,
        *(i.formset.management_form for i in context["inline_admin_formsets"]),
    ]
    forms += [form for inline in context["inline_admin_formsets"] for form in inline.formset]
    drawn = {field.html_name: field.value() for form in forms for field in form}
    return client.post(url, {**{k: v for k, v in drawn.items() if v is not None}, **changes})


def change_url(path):
    return f"/admin/tracker/hypothesis/{id_of(path)}/change/"


def test_an_edit_is_an_event_under_the_operators_name(api, operator):
    path = api.claim(context="Two\nlines", deadline="2030-01-01T10:00:00.123456Z")
    api.add_evidence(path)
    assert (
        submit(
            operator,
            change_url(path),
            statement="Edited",
            context="Two\r\nlines",
        ).status_code
        == 302
    )
    event = api.events(path)[-1]
    assert (event["created_by"], set(event["data"])) == ("operator", {"statement", "reason"})
    assert api.get("/hypotheses", search="edited")["total"] == 1


def test_the_gate_binds_and_the_text_is_kept(api, operator):
    path = api.testing()
    before = everything_stored()
    refused = submit(operator, change_url(path), move_to="supported", context="Kept text")
    assert "can’t be concluded as supported yet" in refused.text
    assert "Kept text" in refused.text
    assert everything_stored() == before
    earned = api.earned()
    submit(operator, change_url(earned), move_to="supported")
    assert api.get(f"{earned}/gate")["passed"]
    assert "permanent" in submit(operator, change_url(earned), confidence=0.1).text


def test_a_stale_edit_is_refused(api, operator):
    path = api.claim()
    seen = operator.get(change_url(path)).context["adminform"].form["seen"].value()
    api.patch(path, context="Theirs")
    refused = submit(operator, change_url(path), context="Mine", seen=seen).text
    assert ("changed while your form was open" in refused, "Mine" in refused) == (True, True)
    assert api.get(path)["context"] == "Theirs"


def test_history_can_be_neither_edited_nor_deleted(api, operator):
    path = api.claim()
    evidence, event = api.add_evidence(path)["id"], Event.objects.first().pk
    before = everything_stored()
    for url in (
        f"event/{event}/change",
        f"event/{event}/delete",
        "event/add",
        f"evidence/{evidence}/delete",
        f"hypothesis/{id_of(path)}/delete",
    ):
        assert operator.post(f"/admin/tracker/{url}/", {"post": "yes"}).status_code == 403
    assert everything_stored() == before
    submit(
        operator,
        f"/admin/tracker/evidence/{evidence}/change/",
        content="Rewritten",
        reason="Faulty",
    )
    [stored] = api.get(f"{path}/evidence")["items"]
    assert (stored["content"], stored["retraction_reason"]) == ("Seen in the logs", "Faulty")


def test_adding_and_removing_go_through_the_rules(api, team, operator, admin):
    submit(operator, "/admin/tracker/hypothesis/add/", workspace=team.pk, statement="New")
    new, other = f"/hypotheses/{Hypothesis.objects.get().id}", api.claim()
    submit(
        operator,
        "/admin/tracker/evidence/add/",
        hypothesis=id_of(new),
        content="x",
        evidence_type="neutral",
    )
    add_link = "/admin/tracker/relationship/add/"
    submit(
        operator,
        add_link,
        source=id_of(new),
        target=id_of(other),
        relationship_type="decomposes_into",
    )
    assert (
        "cycle"
        in submit(
            operator,
            add_link,
            source=id_of(other),
            target=id_of(new),
            relationship_type="decomposes_into",
        ).text
    )
    link = api.get(f"{new}/relationships")["items"][0]["id"]
    operator.post(f"/admin/tracker/relationship/{link}/delete/", {"post": "yes"})
    operator.post(
        "/admin/tracker/hypothesis/", {"action": "archive", "_selected_action": id_of(new)}
    )
    assert [event["event_type"] for event in api.events(new)] == [
        "created",
        "evidence_added",
        "relationship_created",
        "relationship_removed",
        "archived",
    ]
    last_admin = f"/admin/tracker/membership/{admin.memberships.get().id}"
    assert "last admin" in operator.post(f"{last_admin}/delete/", {"post": "yes"}, follow=True).text
    assert "last admin" in submit(operator, f"{last_admin}/change/", role="viewer").text
    submit(operator, f"/admin/tracker/workspace/{team.pk}/change/", gate_mode="enforced")
    assert api.get("/workspace")["gate_mode"] == "enforced"
    operator.post(
        "/admin/tracker/apikey/", {"action": "revoke", "_selected_action": ApiKey.objects.get().id}
    )
    api.get("/workspace", 401)


def test_every_list_searches_and_no_page_shows_a_secret(api, team, operator):
    SampleRecord(api, team)
    for model in site._registry:
        listing = f"/admin/tracker/{model._meta.model_name}/"
        pages = [
            operator.get(listing, {"q": 'CLASSIFIED "'}),
            operator.get(f"{listing}{model.objects.first().pk}/change/"),
        ]
        for page in pages:
            assert page.status_code == 200
            assert str(team.tenant_id) not in page.text
            assert ApiKey.objects.first().secret_hash not in page.text
    assert (
        operator.get("/admin/tracker/hypothesis/", {"q": "CLASSIFIED!"}).context["cl"].result_count
        == 1
    )


def test_a_workspace_goes_whole_and_alone(api, team, stranger, operator):
    SampleRecord(api, team)
    kept = stranger.claim()
    operator.post(f"/admin/tracker/workspace/{team.pk}/delete/", {"post": "yes"})
    assert (Workspace.objects.get().slug, Event.objects.count()) == ("elsewhere", 1)
    stranger.get(kept)

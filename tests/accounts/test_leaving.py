"""What someone leaves behind, and the log of who did what."""

import csv
import io
import re

import pytest
from django.test import Client

from tests.accounts.conftest import gets_in, logged, sign_in
from tests.conftest import configure, make_key, make_member, signed_in
from tests.support.agent import Agent
from tests.support.board import Board
from tests.support.files import upload
from tests.support.forms import OpenForm, send_form, text_of
from tracker.models import ApiKey, Check, Webhook

SETTINGS = "/w/team/settings"


def made_in(client, form, **typed):
    """What a form shows once."""
    address = f"{SETTINGS}/{form}/new/"
    shown = client.post(address, {**OpenForm(client, address).values, **typed}).text
    return re.search(r"<pre>(\S+)</pre>", shown)[1]


def remove(user, admin, **typed):
    address = f"{SETTINGS}/members/{user.memberships.get().id}/remove/"
    assert send_form(signed_in(admin), address, **typed).was_saved


def switch_off(user, operator):
    address = f"/admin/tracker/user/{user.pk}/change/"
    assert signed_in(operator).post(address, {"email": ""}).status_code == 302


@pytest.fixture
def leaver(team, admin):
    return make_member(team, "leaver", "admin")


@pytest.mark.parametrize("end", [remove, switch_off])
def test_nothing_made_on_the_defaults_outlasts_its_maker(
    end, leaver, superuser, team, api, settings
):
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]
    client = signed_in(leaver)
    key = Agent(made_in(client, "keys"), "leaver")
    key.patch("/workspace", 403, name="Theirs")
    offspring = Agent(key.post("/keys", tenant_id=str(team.tenant_id))["key"])
    offspring.patch("/workspace", 403, name="Theirs")
    invitation = made_in(client, "invitations")
    made_in(client, "webhooks", kind="json", url="http://127.0.0.1:9/unused")
    send_form(client, f"{SETTINGS}/alerts/pagerduty/", secret="signing-secret")
    configure(team, join_by_id=True)
    board = Board(api)
    board.check({board.propose("One", "Two")[0]: "yes"}, "no", assignee="leaver")

    end(leaver, superuser)
    for each in (key, offspring):
        each.get("/export", 401)
    assert not ApiKey.objects.filter(made_by=leaver, revoked_at=None)
    assert Client().get(invitation).status_code == 404
    assert (gets_in(client), Webhook.objects.get().enabled) == (False, False)
    Agent(None).post("/keys", 404, tenant_id=str(team.tenant_id))
    assert Check.objects.get().assignee is None
    api.named("Leaver").post("/hypotheses", 403, statement="Under their name")


def test_removal_offers_to_revoke_the_keys_they_made_for_others(leaver, admin, admin_api):
    client = signed_in(leaver)
    kept, gone = (Agent(made_in(client, "keys", owner="", label=each)) for each in ("ci", "laptop"))
    form = OpenForm(signed_in(admin), f"{SETTINGS}/members/{leaver.memberships.get().id}/remove/")
    assert len(form.values["also_revoke"]) == 2
    remove(leaver, admin, also_revoke=[ApiKey.objects.get(label="laptop").id])
    kept.get("/hypotheses")
    gone.get("/hypotheses", 401)
    assert admin_api.get("/keys")["items"][0]["made_by"] == "leaver"


def test_members_says_who_is_a_superuser_or_switched_off(leaver, admin, viewer, superuser):
    switch_off(leaver, superuser)
    viewer.is_superuser = True
    viewer.save()
    shown = text_of(signed_in(admin).get(f"{SETTINGS}/members/"))
    assert ("Switched off" in shown, "Superuser" in shown, "Viewer" in shown) == (True, True, False)


def test_a_keys_activity_has_its_words_its_settings_and_a_way_to_revoke(team, admin):
    issued = make_key(team, owner="lead")
    key = Agent(issued.secret)
    key.add_evidence(key.claim(), content="What it wrote")
    key.patch("/workspace", gate_mode="enforced")
    key.send("GET", "/export")
    shown = text_of(signed_in(admin).get(f"{SETTINGS}/keys/{issued.key.id}/"))
    for each in ("What it wrote", "advisory → enforced", "workspace.json", "Revoke"):
        assert each in shown


def test_the_log_has_sign_ins_failures_imports_and_exports(admin_api, api, member, stranger):
    sign_in("researcher", "wrong")
    sign_in("a password in the wrong box")
    sign_in("researcher")[0].get("/w/team/hypotheses.csv")
    client = sign_in("lead")[0]
    file = upload("rows.csv", b"statement,confidence\nIt rains,0.4\n")
    client.post(f"{SETTINGS}/transfer/import/", {"file": file, "confirm": "1"})

    def entries(**wanted):
        found = admin_api.get("/access-log", **wanted)["items"]
        return [(each["event_type"], each["created_by"]) for each in found]

    assert entries(area="failures") == [("sign_in_failed", "researcher")]
    assert entries(area="imports") == [("import_finished", "lead"), ("import_started", "lead")]
    assert [each for each, _ in entries(who="RESEARCHER")] == [
        *("exported", "signed_in", "sign_in_failed", "member_added")
    ]
    assert entries(until="2020-01-01") == entries(since="2999-01-01") == []
    nameless = logged("sign_in_failed")[1]
    assert (nameless.workspace, nameless.created_by) == (None, "anonymous")
    api.get("/access-log", 403)
    api.get("/export/access-log", 403)
    assert "researcher signed in" in text_of(client.get(f"{SETTINGS}/log/?area=sign-ins"))

    client.post(f"{SETTINGS}/keys/new/", {"label": "=1+1", "scope": "read"})
    Agent(make_key(member.memberships.get().workspace, label="=2+2").secret).send("GET", "/export")
    table = b"".join(client.get(f"{SETTINGS}/log.csv?area=exports").streaming_content)
    rows = list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))
    assert [row["created_by"] for row in rows] == ["lead", "'=2+2", "researcher"]
    assert rows[0]["details"] == "File: access-log.csv"

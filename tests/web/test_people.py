import re

import pytest
from django.test import Client
from django.utils import timezone

from tests.conftest import PASSWORD, configure, make_key, make_member, signed_in
from tests.support.agent import Agent
from tracker.access.setup import setup_token
from tracker.models import Invitation, User, Workspace

pytestmark = pytest.mark.django_db


def account(username):
    return {"username": username, "password1": PASSWORD, "password2": PASSWORD}


def invitation_link(host, role="member"):
    page = signed_in(host).post("/w/team/settings/invitations/new/", {"role": role, "days": 7})
    assert "no-store" in page["Cache-Control"]
    return re.search(r"/join/\?token=[\w-]+", page.text)[0]


def member_url(user, act):
    return f"/w/team/settings/members/{user.memberships.get().id}/{act}/"


def test_the_set_up_link_works_once_and_only_with_its_token(client):
    assert "set-up link" in client.get("/", follow=True).text
    assert client.post("/setup/?token=setup.1.x", account("first")).status_code == 403
    link = f"/setup/?token={setup_token()}"
    assert client.post(link, account("first"))["Location"] == "/w/default/"
    assert Client().post(link, account("second")).status_code == 403
    [first] = User.objects.all()
    assert (first.is_superuser, first.memberships.get().role) == (True, "admin")


def test_nobody_signs_up_by_themselves(client, admin):
    assert "by invitation" in client.post("/accounts/signup/", account("gatecrasher")).text
    assert User.objects.count() == 1


def test_an_invitation_works_once_and_not_after_it_expires(admin):
    link, late = invitation_link(admin, "viewer"), invitation_link(admin)
    assert "already exists" in Client().post(link, account("LEAD")).text
    assert signed_in(admin).post(link).status_code == 409
    assert Client().post(link, account("newcomer"))["Location"] == "/w/team/"
    assert User.objects.get(username="newcomer").memberships.get().role == "viewer"
    Invitation.objects.update(expires_at=timezone.now())
    for dead in (link, late):
        assert Client().post(dead, account("second")).status_code == 404
    assert User.objects.count() == 2


def test_the_last_admin_stays(admin, member):
    client = signed_in(admin)
    assert client.post(member_url(admin, "remove")).status_code == 409
    assert client.post(member_url(admin, "role"), {"role": "viewer"}).status_code == 409
    client.post(member_url(member, "role"), {"role": "admin"})
    assert client.post(member_url(admin, "remove")).status_code == 302


def test_a_removed_member_keeps_no_way_in(team, admin):
    leaver = make_member(team, "leaver", "admin")
    configure(team, join_by_id=True)
    key, link, session = make_key(team, owner="leaver"), invitation_link(leaver), signed_in(leaver)
    signed_in(admin).post(member_url(leaver, "remove"))
    assert session.get("/w/team/").status_code == session.post(link).status_code == 404
    assert "revoked" in Agent(key.secret).get("/hypotheses", 401)["detail"]
    Agent(None).post("/keys", 404, tenant_id=str(team.tenant_id))
    log = signed_in(admin).get("/w/team/settings/log/").text
    assert all(told in log for told in ("removed a member", "revoked a key", "on → off"))
    assert key.secret not in log


def test_only_the_first_key_of_an_agents_workspace_claims_it(member, viewer, api):
    first = Agent(None).post("/keys")
    second = Agent(None).post("/keys", tenant_id=first["tenant_id"])

    def claim(user, key):
        return signed_in(user).post("/workspaces/claim/", {"key": key}).status_code

    assert [claim(member, key) for key in ("he_wrong", second["key"], api.key)] == [422, 422, 409]
    assert [claim(user, first["key"]) for user in (member, viewer)] == [302, 409]
    assert Workspace.objects.get(tenant_id=first["tenant_id"]).memberships.get().role == "admin"


def test_a_superuser_adds_workspaces_and_enters_all(superuser, admin):
    assert signed_in(admin).post("/workspaces/new/", {"name": "Mine"}).status_code == 403
    client = signed_in(superuser)
    assert client.post("/workspaces/new/", {"name": "Data Team"})["Location"] == "/w/data-team/"
    assert client.post("/workspaces/new/", {"name": "Team"}).status_code == 409
    assert 'href="/w/data-team/"' in client.get("/w/team/settings/").text


def test_sign_in_is_throttled(client, member):
    def sign_in(password):
        return client.post("/accounts/login/", {"login": "Researcher", "password": password})

    for _ in range(5):
        assert "not correct" in sign_in("wrong").text
    assert "Too many" in sign_in(PASSWORD).text


def test_a_password_is_changed_or_reset(client, member, settings, mailoutbox):
    new = {"password1": "another passphrase", "password2": "another passphrase"}
    assert (
        signed_in(member).post("/accounts/password/", {"oldpassword": PASSWORD, **new}).status_code
        == 302
    )
    assert "sends no mail" in client.get("/accounts/reset/").text
    settings.CAN_SEND_MAIL = True
    User.objects.update(email="researcher@example.org")
    client.post("/accounts/reset/", {"email": "researcher@example.org"})
    link = re.search(r"/accounts/reset/\S+", mailoutbox[0].body)[0]
    client.post(client.get(link)["Location"], account(""))
    assert User.objects.get().check_password(PASSWORD)
    assert "was used" in Client().get(link, follow=True).text


def test_a_keys_activity_shows_what_the_keys_it_issued_did(api, admin, team):
    child = Agent(api.post("/keys", tenant_id=str(team.tenant_id), label="child")["key"])
    child.claim("Written by the child")
    page = f"/w/team/settings/keys/{team.keys.get(label='the-key').id}/"
    assert "Written by the child" in signed_in(admin).get(page).text
    assert "will stop: child" in signed_in(admin).get(f"{page}revoke/").text

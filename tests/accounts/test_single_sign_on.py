"""Against a real provider."""

import copy

import pytest
from django.test import Client

from tests.accounts.conftest import gets_in, logged, sign_in
from tests.conftest import make_key, make_workspace, signed_in
from tests.support.agent import Agent
from tests.support.forms import send_form, text_of
from tests.support.provider import providing
from tracker.access.people import actor_of_user
from tracker.actions import accounts, people
from tracker.method.groups import read_grants
from tracker.models import Membership, User


@pytest.fixture
def provider(settings, team, admin):
    with providing() as provider:
        providers = copy.deepcopy(settings.SOCIALACCOUNT_PROVIDERS)
        [app] = providers["openid_connect"]["APPS"]
        app.update(client_id="tracker", secret="shared")
        app["settings"]["server_url"] = settings.OIDC_ISSUER = provider.url
        settings.SOCIALACCOUNT_PROVIDERS = providers
        settings.OIDC_GROUPS = read_grants("sre=team:admin,staff=team:viewer,lab=lab:member")
        yield provider


def roles(username):
    own = Membership.objects.filter(user__username=username)
    return dict(own.values_list("workspace__slug", "role"))


def test_a_directorys_group_names_are_read_whole():
    grants = read_grants("CN=SRE,OU=Teams=ops:admin, all staff=Default:viewer")
    assert grants == [("CN=SRE,OU=Teams", "ops", "admin"), ("all staff", "default", "viewer")]
    for wrong in ("sre", "sre=ops", "sre=ops:boss", "sre=ops:admin,rest"):
        with pytest.raises(ValueError):  # noqa: PT011
            read_grants(wrong)


def test_groups_set_the_roles_at_each_sign_in(provider, team):
    make_workspace("lab")
    provider.knows("oncall", ["staff", "sre", "lab", "other"])
    first = Client()
    provider.vouch(first, "oncall")
    assert roles("oncall") == {"team": "admin", "lab": "member"}
    key = Agent(make_key(team, owner="oncall").secret)
    assert first.get(provider.callback, follow=True).status_code == 200

    provider.knows("oncall", ["staff"], preferred_username="renamed")
    provider.vouch(Client(), "oncall")
    assert roles("oncall") == {"team": "viewer"}
    key.post("/hypotheses", 403, statement="x")

    provider.knows("oncall", ["lab"])
    provider.vouch(Client(), "oncall")
    assert roles("oncall") == {"lab": "member"}
    assert not gets_in(first)
    key.get("/hypotheses", 401)
    assert [each.created_by for each in logged("member_removed")] == ["single sign-on"] * 2
    assert {each.data["method"] for each in logged("signed_in")} == {"single sign-on"}


def test_existing_at_the_provider_gives_no_account(provider, client):
    provider.knows("outsider", ["other", "lab"])
    answer = provider.vouch(client, "outsider")
    assert (answer.status_code, "none of your groups" in answer.text) == (403, True)
    assert client.post("/accounts/sso/new/", {"username": "outsider"}).status_code == 302
    assert not User.objects.filter(username="outsider")
    assert "outsider" in logged("sign_in_failed")[0].data["reason"]


def test_an_invitation_lets_in_someone_with_no_group_and_only_once(provider, admin):
    token = people.invite(actor_of_user(admin, "team"), people.NewInvitation()).token
    for name, status in (("guest", 200), ("second", 404)):
        provider.knows(name)
        assert provider.vouch(Client(), name, next=f"/join/?token={token}").status_code == status
    provider.vouch(Client(), "guest")
    assert (roles("guest"), roles("second")) == ({"team": "member"}, {})


@pytest.mark.parametrize("verified", [True, False])
@pytest.mark.parametrize("name", ["LEAD", "other"])
def test_a_name_or_an_address_takes_over_no_account(provider, admin, client, verified, name):
    accounts.change_email(admin, "lead@example.org")
    claims = {"email": "lead@example.org", "email_verified": verified, "preferred_username": name}
    provider.knows("impostor", ["staff"], **claims)
    answer = provider.vouch(client, "impostor")
    if verified or name == "LEAD":
        assert "Do you have an account here?" in answer.text
        assert "taken" in client.post("/accounts/sso/new/", {"username": "Lead"}).text
        client.post("/accounts/sso/new/", {"username": "other"})
    assert "Account of other" in client.get("/account/").text
    assert User.objects.get(username="other").email == "lead@example.org" * verified
    assert roles("lead") == {"team": "admin"}
    assert gets_in(sign_in("lead")[0])


def test_linking_takes_both_proofs_and_ends_the_password(provider, member, settings, mailoutbox):
    accounts.change_email(member, "r@example.org")
    provider.knows("r-17", ["sre"])
    assert provider.vouch(Client(), "r-17", process="connect").status_code == 403
    elsewhere, client = signed_in(member), sign_in("researcher")[0]
    assert "Linked" in provider.vouch(client, "r-17", process="connect").text
    assert (roles("researcher"), gets_in(elsewhere)) == ({"team": "admin"}, False)
    assert provider.vouch(sign_in("lead")[0], "r-17", process="connect").status_code == 409

    assert "takes no password" in sign_in("researcher")[1].text
    settings.CAN_SEND_MAIL = True
    Client().post("/accounts/reset/", {"email": "r@example.org"})
    assert mailoutbox == []
    assert client.get("/accounts/password/").status_code == 403
    again = Client()
    provider.vouch(again, "r-17")
    assert "Account of researcher" in again.get("/account/").text

    role = f"/w/team/settings/members/{member.memberships.get().id}/role/"
    assert "comes from their groups" in send_form(sign_in("lead")[0], role, role="viewer").text


def test_groups_left_out_for_their_number_end_nothing(provider):
    provider.knows("busy", ["sre"])
    provider.vouch(Client(), "busy")
    provider.knows("busy", _claim_names={"groups": "elsewhere"})
    assert "too many" in provider.vouch(Client(), "busy").text
    assert roles("busy") == {"team": "admin"}


def test_a_switched_off_account_stays_out(provider, superuser):
    provider.knows("oncall", ["staff"])
    provider.vouch(Client(), "oncall")
    accounts.switch_off(User.objects.get(username="oncall"), accounts.as_person(superuser))
    assert "switched off" in provider.vouch(Client(), "oncall").text


def test_with_passwords_off_the_operator_has_a_link(provider, admin, superuser, settings, client):
    earlier = sign_in("lead")[0]
    settings.PASSWORD_SIGN_IN, settings.CAN_SEND_MAIL = False, True
    assert not gets_in(earlier)
    assert 'name="password"' not in client.get("/accounts/login/").text
    assert not gets_in(sign_in("operator")[0])
    assert client.get("/accounts/reset/").status_code == 403
    token = people.invite(actor_of_user(admin, "team"), people.NewInvitation()).token
    typed = {
        "username": "guest",
        "password1": "long enough words",
        "password2": "long enough words",
    }
    client.post(f"/join/?token={token}", typed)
    assert not User.objects.filter(username="guest")

    link = f"/accounts/login/link/?token={accounts.issue_sign_in_link(superuser)}"
    assert "Sign in as operator" in text_of(client.get(link))
    assert not gets_in(client)
    client.post(link)
    assert gets_in(client, "/admin/")
    assert [Client().post(each).status_code for each in (link, link[:-1])] == [403, 403]


def test_a_provider_that_is_down_or_says_no(provider, client, settings):
    client.post("/accounts/sso/")
    assert client.get("/accounts/sso/callback/?state=made-up&code=x").status_code == 401
    app = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"][0]
    app["settings"]["server_url"] = f"{provider.url}/nothing-here"
    assert client.post("/accounts/sso/").status_code == 503


def test_an_admin_sees_who_has_yet_to_link(provider, admin, member):
    provider.knows("r-17", [])
    provider.vouch(sign_in("researcher")[0], "r-17", process="connect")
    page = text_of(signed_in(admin).get("/w/team/settings/members/"))
    assert (page.count("Not linked to"), page.count("Linked to")) == (1, 1)

"""Second factors, sessions, lockouts and resets."""

import re
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from django.test import Client
from django.utils import timezone

from tests.accounts.conftest import gets_in, logged, sign_in, totp
from tests.conftest import signed_in
from tests.support.forms import text_of
from tests.support.server import free_port
from tests.support.waiting import eventually
from tracker.access.actor import Actor
from tracker.actions import accounts
from tracker.models import User

FACTOR, CODE = "/accounts/second-factor/", "/accounts/login/code/"


def enrol(client):
    secret = re.search(r"<pre>(\w+)</pre>", client.get(FACTOR).text)[1]
    assert secret in client.get(FACTOR).text, "Another tab shows the same key."
    codes = client.post(FACTOR, {"code": totp(secret)}, follow=True)
    return secret, re.findall(r"\b\d{8}\b", text_of(codes))


def signed_in_ago(client, **how_long):
    session = client.session
    session["sign_in"]["at"] = (timezone.now() - timedelta(**how_long)).isoformat()
    session.save()


def test_a_password_alone_no_longer_opens_anything(transactional_db, superuser, team):
    earlier, client = signed_in(superuser), sign_in("operator")[0]
    secret, codes = enrol(client)
    assert (len(codes), gets_in(client), gets_in(earlier)) == (10, True, False)
    assert secret not in str(list(Authenticator.objects.values()))

    half = sign_in("operator")[0]
    assert "wrong" in half.post(CODE, {"code": totp(secret, 5)}).text
    assert (gets_in(half), gets_in(half, "/admin/")) == (False, False)
    code = totp(secret, 1)
    half.post(CODE, {"code": f"{code[:3]} {code[3:]}"})
    assert gets_in(half, "/admin/")
    assert logged("signed_in")[-1].data["second_factor"] is True
    assert logged("sign_in_failed")[-1].data["reason"] == "wrong code"

    for typed, works in ((code, False), (codes[0], True), (codes[0], False)):
        other = sign_in("operator")[0]
        other.post(CODE, {"code": typed})
        assert gets_in(other) == works
    assert "9 recovery codes left" in text_of(client.get("/account/"))

    by_link = Client()
    superuser.refresh_from_db()
    by_link.post(f"/accounts/login/link/?token={accounts.issue_sign_in_link(superuser)}")
    assert not gets_in(by_link)
    accounts.forget_second_factor(superuser, Actor.of_command)
    assert (gets_in(client), gets_in(sign_in("operator")[0])) == (False, True)


def test_a_required_factor_covers_every_door_of_a_session(
    transactional_db, superuser, api, settings
):
    file = api.attach(api.claim(), "notes.txt", b"x")
    doors = ("/w/team/", "/admin/", "/account/", f"/api/v1/attachments/{file['id']}/content")
    client = sign_in("operator")[0]
    settings.REQUIRE_SECOND_FACTOR = "everyone"
    assert {client.get(each)["Location"] for each in doors} == {FACTOR}
    refused = client.post("/w/team/capture/", {"statement": "Typed before the change"})
    assert (refused.status_code, "Typed before the change" in refused.text) == (403, True)
    api.get("/hypotheses")
    enrol(client)
    assert all(gets_in(client, each) for each in doors)
    assert not gets_in(signed_in(superuser))
    client.post(f"{FACTOR}remove/")
    assert client.get("/admin/")["Location"] == FACTOR


def test_a_browser_left_open_cannot_change_the_factor(member):
    client = sign_in("researcher")[0]
    codes = enrol(client)[1]
    signed_in_ago(client, minutes=11)
    assert codes[0] not in client.get(f"{FACTOR}codes/").text
    assert "Confirm that it’s you" in client.post(f"{FACTOR}remove/").text
    assert Authenticator.objects.count() == 2


def test_a_session_ends_at_its_age_however_busy(member, settings):
    settings.SESSION_HOURS = 8
    client = sign_in("researcher")[0]
    signed_in_ago(client, hours=7, minutes=59)
    assert gets_in(client)
    signed_in_ago(client, hours=8)
    assert not gets_in(client)


def test_a_session_from_the_first_release_counts_from_the_last_sign_in(member):
    client = signed_in(member)
    session = client.session
    del session["sign_in"]
    session.save()
    assert gets_in(client, "/account/")
    User.objects.update(last_login=timezone.now() - timedelta(days=15))
    assert not gets_in(client)


def test_other_sessions_are_listed_and_ended(member, admin):
    phone = Client(headers={"User-Agent": "Mozilla/5.0 (Linux; Android 15) Firefox/140"})
    sign_in("researcher", client=phone)
    client, colleague = signed_in(member), signed_in(admin)
    assert "Firefox on Android" in client.get("/account/").text
    client.post("/account/sessions/end/")
    assert [gets_in(each) for each in (phone, client, colleague)] == [False, True, True]


def test_a_lockout_gives_its_time_and_a_reset_lifts_it(member, settings, mailoutbox, client):
    settings.CAN_SEND_MAIL = True
    accounts.change_email(member, "r@example.org")
    for _ in range(5):
        sign_in("Researcher", "wrong")
    assert "Wait 5 minutes" in sign_in("researcher")[1].text
    client.post("/accounts/reset/", {"email": "r@example.org"})
    body = eventually(lambda: mailoutbox)[0].body
    assert body.startswith("Hello researcher,")
    form = client.get(re.search(r"/accounts/reset/\S+", body)[0])["Location"]
    client.post(form, dict.fromkeys(("password1", "password2"), "another long one"))
    assert gets_in(sign_in("researcher", "another long one")[0])


@pytest.mark.parametrize("address", ["r@example.org", "nobody@example.org"])
def test_a_failing_mail_server_shows_no_account(member, settings, client, address):
    settings.CAN_SEND_MAIL, settings.EMAIL_HOST, settings.EMAIL_PORT = (
        True,
        "127.0.0.1",
        free_port(),
    )
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    accounts.change_email(member, "r@example.org")
    assert client.post("/accounts/reset/", {"email": address})["Location"].endswith("/sent/")


def test_someone_with_no_workspace_has_an_account_page(db):
    client = signed_in(User.objects.create_user("alone", password="x"))
    assert "/accounts/password/" in client.get("/account/").text
    assert gets_in(client, "/accounts/password/")

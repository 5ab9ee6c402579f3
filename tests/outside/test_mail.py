"""Who gets which mail, and when."""

import re
import smtplib
from datetime import UTC, datetime, timedelta

import pytest
from bs4 import BeautifulSoup
from django.core.mail.backends.locmem import EmailBackend
from django.test import Client
from django.utils import timezone

from tests.conftest import configure, page_of, signed_in
from tests.outside.conftest import let_time_pass
from tests.support.forms import send_form, text_of
from tests.support.person import PASSWORD
from tracker.access.actor import Actor
from tracker.actions import members
from tracker.actions.accounts import change_email
from tracker.actions.mail import queue_scheduled_mail
from tracker.models import Delivery, Event, Hypothesis, Membership
from tracker.sending.mail import send_due_mail


@pytest.fixture
def reader(member, settings):
    settings.CAN_SEND_MAIL = True
    change_email(member, "researcher@example.org")
    return member


def send_all():
    let_time_pass()
    send_due_mail()


def ask(api, statement="It is the cache", **fields):
    path = api.testing(statement)
    api.ask_for_review(path, "plan", reviewer="researcher", **fields)
    return path


def test_what_is_asked_waits_a_little_and_goes_as_one(api, reader, mailoutbox):
    path = ask(api, note="By Friday?")
    api.post(f"{api.claim('It is the network')}/comments", content="@researcher, is it?")
    api.post(f"{path}/comments", content="For nobody in particular")
    send_due_mail()
    assert mailoutbox == []
    Delivery.objects.filter(id=Delivery.objects.earliest("id").id).update(
        next_attempt_at=timezone.now()
    )
    send_due_mail()
    send_all()
    [mail] = mailoutbox
    assert mail.subject == (
        "[team] agent asked you to review the plan: “It is the cache”, and 1 more"
    )
    assert all(each in mail.body for each in ("> By Friday?", f"{page_of(path)}review/", "is it?"))
    assert "nobody in particular" not in mail.body


@pytest.mark.parametrize("why", ["cleared", "opened", "withdrawn", "left", "off", "no address"])
def test_none_goes_once_there_is_no_reason(api, reader, team, mailoutbox, why):
    path, client = ask(api), signed_in(reader)
    assert Delivery.objects.count() == 1
    if why == "cleared":
        [item] = api.named("researcher").notifications()
        client.post("/w/team/inbox/clear/", {"ids_shown": item["id"]})
    elif why == "opened":
        client.get(page_of(path))
    elif why == "withdrawn":
        [request] = api.get("/review-requests")["items"]
        api.post(f"{path}/review-requests/{request['id']}/withdraw", 200)
    elif why == "left":
        members.remove_member(Actor.of_command(team), reader.memberships.get().id)
    elif why == "off":
        reader.is_active = False
        reader.save()
    else:
        send_form(client, "/account/email/", email="", password=PASSWORD)
    send_all()
    assert mailoutbox == []


def test_a_page_that_updates_itself_is_not_a_reading(api, reader, mailoutbox):
    signed_in(reader).get(page_of(ask(api)), headers={"X-Seen": "0"})
    send_all()
    assert len(mailoutbox) == 1


def test_words_stay_words_in_the_body_and_the_headers(api, reader, team, mailoutbox):
    hostile = "<b>x</b> [a](https://example.org)\r\nBcc: other@example.org\u2028To: y"
    configure(team, name="<i>Team</i>\u2028")
    ask(api, hostile, note=hostile)
    api.concluded("refuted", hostile)
    signed_in(reader).post(f"/account/mail/{reader.memberships.get().id}/digest/")
    send_all()
    assert len(mailoutbox) == 2
    for mail in mailoutbox:
        assert (mail.recipients(), mail.message()["Bcc"]) == (["researcher@example.org"], None)
        assert len(mail.subject.splitlines()) == 1
        html = BeautifulSoup(mail.alternatives[0].content, "html.parser")
        assert html.select("b, i, a[href*='example.org']") == []
        assert "<b>x</b> [a](https://example.org)" in html.text


def test_one_click_unsubscribes_and_following_the_link_does_not(api, reader, mailoutbox):
    ask(api)
    send_all()
    headers = mailoutbox[0].extra_headers
    assert headers["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    link = re.fullmatch(r"<http://[^/]+(.*)>", headers["List-Unsubscribe"])[1]
    program = Client(enforce_csrf_checks=True)
    assert "Stop this mail?" in text_of(program.get(link))
    assert program.post(link.replace(".asked.", ".digest.")).status_code == 404
    assert reader.memberships.get().unwanted_mail == []
    assert "unsubscribed" in text_of(program.post(link, {"List-Unsubscribe": "One-Click"}))
    ask(api)
    send_all()
    assert (len(mailoutbox), reader.memberships.get().unwanted_mail) == (1, ["asked"])
    send_form(
        signed_in(reader), f"/account/mail/{reader.memberships.get().id}/", asked="on", digest=[]
    )
    assert reader.memberships.get().unwanted_mail == ["digest"]


def test_a_mail_that_failed_goes_again_as_the_same_mail(api, reader, mailoutbox, monkeypatch):
    tried = []

    def refuse(backend, messages):
        tried.extend(messages)
        raise smtplib.SMTPServerDisconnected

    ask(api, "First")
    with monkeypatch.context() as patched:
        patched.setattr(EmailBackend, "send_messages", refuse)
        send_all()
    ask(api, "Second")
    send_all()
    ids = {each.subject: each.extra_headers["Message-ID"] for each in mailoutbox}
    assert len(set(ids.values())) == 2
    assert ids[tried[0].subject] == tried[0].extra_headers["Message-ID"]


def test_a_deadline_is_told_once_before_and_once_after(api, reader, mailoutbox):
    now = timezone.now()
    for statement, hours in {"Near": 5, "Far": 80, "Moved": 6, "Closed": 7}.items():
        path = api.testing(statement, deadline=(now + timedelta(hours=hours)).isoformat())
        api.post(f"{path}/hand-over", 200, owner="researcher")
        if statement == "Moved":
            moved = path
    Delivery.objects.all().delete()
    queue_scheduled_mail(now)
    api.patch(moved, deadline="2999-01-01")
    api.patch(path, status="inconclusive")
    for hours in (0, 1, 8, 9):
        queue_scheduled_mail(now + timedelta(hours=hours))
        send_all()
    told = [each for each in mailoutbox if "week" not in each.subject]
    assert [each.subject.rpartition(": ")[2] for each in told] == ["“Near”"] * 2


def test_the_digest_goes_once_on_monday_morning_where_the_team_is(api, reader, team, mailoutbox):
    configure(team, time_zone="Asia/Tokyo")
    api.concluded("refuted", "Fridays convert better")
    thursday = datetime(2026, 3, 5, tzinfo=UTC)
    Hypothesis.objects.update(created_at=thursday, updated_at=thursday, concluded_at=thursday)
    Event.objects.update(created_at=thursday)
    Membership.objects.update(created_at=thursday)
    eight = datetime(2026, 3, 8, 23, tzinfo=UTC)
    sent = []
    for hours in (-0.1, 0, 5, 7 * 24):
        queue_scheduled_mail(eight + timedelta(hours=hours))
        send_all()
        sent.append(len(mailoutbox))
    assert sent == [0, 1, 1, 1]
    assert mailoutbox[0].subject == "[team] The week of 2 March to 8 March"
    assert "**Refuted:** [Fridays convert better]" in mailoutbox[0].body


def test_without_a_mail_server_the_pages_say_so_and_nothing_is_queued(api, member):
    change_email(member, "researcher@example.org")
    ask(api)
    assert not Delivery.objects.exists()
    for page in ("/account/", "/w/team/inbox/"):
        assert "This server sends no mail" in text_of(signed_in(member).get(page))


def test_changing_the_address_takes_the_password(reader):
    form = send_form(signed_in(reader), "/account/email/", email="new@example.org", password="no")
    assert "not your password" in form.text
    assert "new@example.org" in form.send(password=PASSWORD).text
    reader.refresh_from_db()
    assert reader.email == "new@example.org"

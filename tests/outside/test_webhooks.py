"""What is sent to a webhook, and what becomes of it when the other end fails."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from tests.conftest import make_member, signed_in
from tests.outside.conftest import let_time_pass, send_due
from tests.support.agent import id_of
from tests.support.board import Board
from tests.support.forms import send_form, text_of
from tests.support.receivers import receiving
from tests.support.snapshot import everything_stored
from tests.transfer.conftest import run_import
from tracker.access.actor import Actor
from tracker.actions import members
from tracker.actions.webhooks import NewWebhook, add_webhook
from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.demo import build_demo
from tracker.method.deliveries import read_retry_after
from tracker.models import Delivery, Webhook
from tracker.sending import webhooks as sending

HOSTILE = "<!channel> *bold* <https://example.org|here> & @here\r\nBcc: someone"


def add(api, receiver, **fields):
    added = api.post("/webhooks", url=receiver.url, **{"events": ["created"], **fields})
    return f"/webhooks/{added['id']}"


def log(api, path):
    return api.get(f"{path}/deliveries")["items"]


def test_json_is_signed_and_can_wake_an_agent(admin_api, api, receiver):
    added = admin_api.post("/webhooks", url=receiver.url, kind="json")
    path = api.testing("The cache is cold")
    api.named("critic").claim()
    api.ask_for_review(path, "plan", reviewer="critic")
    send_due()
    [got] = receiver.got
    message = Verifier(added["secret"]).verify(got.body, got.headers)
    assert (message["type"], message["data"]["asked"]) == ("review_requested", ["critic"])
    assert message["data"]["url"].endswith(f"/w/team{path}/")
    assert message["data"]["hypothesis_id"] == id_of(path)
    [delivery] = log(admin_api, f"/webhooks/{added['id']}")
    assert (delivery["id"], delivery["status"]) == (got.headers["webhook-id"], "sent")


def test_in_slack_words_stay_words(admin_api, api, receiver):
    add(admin_api, receiver, kind="slack", events=["comment"])
    path = api.claim(HOSTILE)
    api.named("<!everyone>").post(f"{path}/comments", content=HOSTILE + "&" * 9_000)
    send_due()
    message = receiver.got[0].json
    *sections, footer = message["blocks"]
    link, where = footer["elements"]
    assert link["text"].startswith(f"<http://127.0.0.1:8000/w/team{path}/#comment-")
    for text in (where, *(each["text"] for each in sections)):
        assert (text["type"], "<" in text["text"]) == ("plain_text", False)
        assert len(text["text"]) <= 3_000
    assert "&lt;!channel&gt; *bold*" in sections[0]["text"]["text"]
    assert ("<" in message["text"], message["mrkdwn"]) == (False, False)


def test_one_action_is_one_message_and_a_channel_narrows_them(admin_api, api, receiver):
    add(admin_api, receiver, events=["verdict"], channel="ops")
    api.concluded("refuted", channel="shop")
    board = Board(api, channel="ops")
    board.propose("The pool", "The deploy")
    api.post(f"{board.path}/verdict", result="not_found", summary="It passed")
    send_due()
    assert [each.json["type"] for each in receiver.got] == ["verdict_given"]


@pytest.mark.parametrize(
    ("answer", "pause", "said"),
    [
        ((500, {}), 5, "It answered 500."),
        (
            (302, {"Location": "/elsewhere"}),
            5,
            "It answered 302, a redirect, which is never followed.",
        ),
        ((429, {"Retry-After": "120"}), 120, "It answered 429."),
        ((503, {"Retry-After": "999999999999"}), 86_400, "It answered 503."),
        ("hang", 5, "No answer came within 1 seconds."),
    ],
)
def test_a_failure_is_tried_again_under_the_same_id(admin_api, monkeypatch, answer, pause, said):
    if answer == "hang":
        monkeypatch.setattr(sending, "ANSWER_SECONDS", 1)
    with receiving(answer) as receiver:
        path = add(admin_api, receiver)
        admin_api.claim()
        send_due()
        delivery = Delivery.objects.get()
        assert (delivery.status, delivery.detail) == ("waiting", said)
        assert delivery.next_attempt_at - delivery.last_attempt_at == timedelta(seconds=pause)
        monkeypatch.undo()
        let_time_pass()
        send_due()
    assert [each.headers["webhook-id"] for each in receiver.got] == [str(delivery.id)] * 2
    assert [(each["status"], each["attempts"]) for each in log(admin_api, path)] == [("sent", 2)]


def test_retry_after_holds_back_all_its_messages(admin_api):
    with receiving((429, {"Retry-After": "600"})) as receiver:
        add(admin_api, receiver)
        admin_api.claim("One"), admin_api.claim("Two")
        send_due()
        send_due()
    assert len(receiver.got) == 1


def test_retry_after_may_be_a_date_or_nonsense():
    now = datetime(2027, 3, 1, tzinfo=UTC)
    assert read_retry_after("Mon, 01 Mar 2027 00:02:00 GMT", now) == timedelta(minutes=2)
    assert [read_retry_after(each, now) for each in ("", "soon", "-1", "²")] == [None] * 4


def test_it_gives_up_after_ten_attempts_and_can_be_retried_by_hand(admin_api):
    with receiving(*[(500, {})] * 10) as receiver:
        path = add(admin_api, receiver)
        admin_api.claim()
        for _ in range(11):
            let_time_pass()
            send_due()
        [delivery] = log(admin_api, path)
        assert (delivery["status"], len(receiver.got)) == ("failed", 10)
        admin_api.post(f"{path}/deliveries/{delivery['id']}/retry", 202)
        send_due()
    assert log(admin_api, path)[0]["status"] == "sent"


def test_410_turns_it_off_until_an_admin_turns_it_on(admin_api):
    with receiving((410, {})) as receiver:
        path = add(admin_api, receiver)
        admin_api.claim("One"), admin_api.claim("Two")
        send_due()
        admin_api.claim("Three")
        assert [each["status"] for each in log(admin_api, path)] == ["failed"] * 2
        assert "410" in admin_api.post(f"{path}/test", 409)["detail"]
        admin_api.patch(path, enabled=True)
        admin_api.post(f"{path}/test", 202)
        send_due()
    assert [each.json["type"] for each in receiver.got] == ["created", "test"]


@pytest.mark.parametrize(
    "url",
    [
        *("http://localhost/x", "http://127.0.0.1.example.org/", "http://127.0.0.1@example.org/"),
        *("http://example.org\\@127.0.0.1/", "ftp://127.0.0.1/", "127.0.0.1", "http://[::1"),
        *("http://127.0.0.1/a b", "http://127.0.0.1:99999/", "http://listed.example:81/"),
    ],
)
def test_only_a_listed_host_can_be_named(admin_api, settings, url):
    settings.WEBHOOK_HOSTS += ["listed.example:80"]
    assert admin_api.post("/webhooks", 422, url=url)["detail"][0]["loc"] == ["body", "url"]


@pytest.mark.parametrize("change", ["host", "secret key", "removed", "switched off"])
def test_it_stops_when_its_ground_is_gone(admin_api, api, admin, team, receiver, settings, change):
    add(admin_api, receiver)
    api.claim()
    if change == "host":
        settings.WEBHOOK_HOSTS = []
    elif change == "secret key":
        settings.SECRET_KEY = "another" * 10
    elif change == "removed":
        make_member(team, "successor", "admin")
        members.remove_member(Actor.of_command(team), admin.memberships.get().id)
    else:
        admin.is_active = False
        admin.save()
    send_due()
    assert (receiver.got, Webhook.objects.get().enabled) == ([], False)


def test_its_address_and_secret_are_never_shown_again(admin_api, admin):
    with receiving((500, {})) as receiver:
        headers = {"Idempotency-Key": "once"}
        added = admin_api.send("POST", "/webhooks", {"url": receiver.url}, headers).json()
        path = f"/webhooks/{added['id']}"
        admin_api.post(f"{path}/test", 202)
        send_due()
    pages = (f"{path}/", "/webhooks/", f"{path}/edit/", "/log/")
    seen = [
        *(admin_api.send("GET", each) for each in ("/webhooks", f"{path}/deliveries", "/export")),
        *(signed_in(admin).get(f"/w/team/settings{each}") for each in pages),
    ]
    assert {each.status_code for each in seen} == {200}
    everything = " ".join(each.getvalue().decode() for each in seen) + repr(everything_stored())
    assert ("secret-path" in everything, added["secret"] in everything) == (False, False)


def test_a_rolled_back_action_an_import_and_the_demo_send_nothing(
    admin_api, team, tmp_path, receiver
):
    add(admin_api, receiver, events=["created", "verdict", "explanation_added"])
    with transaction.atomic():
        admin_api.claim()
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)
    (sheet := tmp_path / "claims.csv").write_text("statement,confidence\nIt rains,0.4\n")
    run_import(sheet)
    matrix = admin_api.send(
        "POST",
        f"{Board(admin_api).path}/matrix",
        "evidence,A\nseen,C",
        params={"created_by": "lead"},
    )
    assert (matrix.status_code < 300, team.hypothesis_set.count()) == (True, 2)
    demo = ensure_workspace(NewWorkspace(slug="demo"))
    add_webhook(Actor.of_command(demo), NewWebhook(url=receiver.url))
    build_demo()
    assert not Delivery.objects.exists()


def test_an_admin_adds_tests_and_retries_one_in_settings(admin):
    client = signed_in(admin)
    with receiving((500, {})) as receiver:
        form = send_form(client, "/w/team/settings/webhooks/new/", url=receiver.url, label="Ops")
        assert "Webhook added" in form.text
        again = send_form(client, "/w/team/settings/webhooks/new/", url=receiver.url)
        assert "already there" in again.text
        page = f"/w/team/settings/webhooks/{Webhook.objects.get().id}/"
        client.post(f"{page}test/"), client.post(f"{page}test/")
        send_due()
        assert "It answered 500. Next try" in text_of(client.get(page))
        client.post(f"{page}deliveries/{Delivery.objects.get().id}/retry/")
        Webhook.objects.update(busy_until=timezone.now())
        send_due()
    assert "It answered 200. 2 attempts Sent" in text_of(client.get(page))
    assert "The webhook works" in json.dumps(receiver.got[1].json)

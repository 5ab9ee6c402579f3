"""Alerts from Alertmanager, Grafana and PagerDuty."""

import hmac
import json
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone

from tests.conftest import add_source, configure, make_key, page_of, signed_in
from tests.support.agent import Agent, codes
from tests.support.forms import OpenForm, send_form, text_of
from tracker.access.throttle import throttle
from tracker.models import Alert, Investigation, Survey
from tracker.queries.verification import discrepancies

SECRET = "pagerduty-signing-secret"


def group(name="CheckoutErrors", status="firing", minutes_ago=10, hosts=("web-1",), **more):
    began = timezone.now().replace(second=0) - timedelta(minutes=minutes_ago)
    labels, notes = {"alertname": name, "severity": "page"}, {"summary": "Checkout is failing"}
    alerts = [
        {
            "status": status,
            "labels": {**labels, "instance": host},
            "annotations": notes,
            "startsAt": f"{began:%Y-%m-%dT%H:%M:%S}.123456789Z",
            "endsAt": "0001-01-01T00:00:00Z",
            "generatorURL": "http://prometheus.example/graph?g0.expr=rate(x)",
        }
        for host in hosts
    ]
    return {
        "version": "4",
        "groupKey": f'{{}}:{{alertname="{name}"}}',
        "status": status,
        "receiver": "tracker",
        "commonLabels": labels,
        "commonAnnotations": notes,
        "alerts": alerts,
        **more,
    }


def send(api, body, expect=200, **params):
    response = api.send("POST", "/alerts", body, params=params)
    assert response.status_code == expect, response.content
    return response.json()


def told(answer):
    events = Investigation.objects.get(id=answer["investigation_id"]).events.order_by("sequence")
    return [each.event_type for each in events if each.event_type.startswith("alert")]


def test_a_group_opens_one_investigation_and_its_end_concludes_nothing(api, team, member):
    api.concluded("supported", "Checkout is failing because the pool is too small")
    body = group()
    opened = send(api, body, channel="ops")
    assert (opened["outcome"], opened["warnings"]) == ("opened", [])
    path = f"/investigations/{opened['investigation_id']}"
    board = api.get(path)
    assert board["question"] == "CheckoutErrors: Checkout is failing. What caused it?"
    assert board["started_at"][:19] == body["alerts"][0]["startsAt"][:19]
    assert (board["channel"], "pool" in board["leads"][0]["text"]) == ("ops", True)
    assert all(
        each in board["context"] for each in ("severity=page", "prometheus.example", "web-1")
    )

    assert {send(api, body)["outcome"] for _ in range(5)} == {"repeated"}
    assert told(opened) == ["alert_fired", "alert_repeated"]
    send(api, group(hosts=("web-1", "web-2")))
    assert "The alert is firing" in text_of(signed_in(member).get(page_of(path)))
    for late in (group(status="resolved"), group(status="resolved"), body):
        assert send(api, late)["investigation_id"] == opened["investigation_id"]
    assert told(opened)[2:] == ["alert_repeated", "alert_resolved"]
    assert "The alert resolved" in text_of(signed_in(member).get(page_of(path)))
    assert (api.get(path)["status"], list(discrepancies(team))) == ("open", [])


@pytest.mark.parametrize(
    ("quiet_hours", "has_verdict", "outcome"),
    [(0, False, "fired_again"), (2, False, "opened"), (0, True, "opened")],
)
def test_firing_again_is_the_same_trouble_only_while_it_flaps(
    api, quiet_hours, has_verdict, outcome
):
    first = send(api, group(minutes_ago=200))
    send(api, group(status="resolved", minutes_ago=200))
    Alert.objects.update(last_seen_at=timezone.now() - timedelta(hours=quiet_hours))
    if has_verdict:
        api.post(
            f"/investigations/{first['investigation_id']}/verdict",
            result="not_found",
            summary="It passed",
        )
    assert send(api, group(minutes_ago=1))["outcome"] == outcome


def test_a_resolution_alone_opens_nothing(api):
    assert send(api, group(status="resolved"))["outcome"] == "ignored"
    assert not Investigation.objects.exists()


def test_odd_and_hostile_text_opens_one_all_the_same_and_stays_text(api, member):
    text = "<script>x</script> [a](https://example.org) \x00\ud800\n# h" + "*" * 20_000
    body = group(text, minutes_ago=-90, hosts=[f"{n}{text}" for n in range(4)], version="1")
    body["commonAnnotations"] = {"description": text, "runbook_url": "javascript:1", "n": 5}
    body["alerts"][0] |= {"dashboardURL": "https://grafana.example/d/a b)[", "values": None}
    path = f"/investigations/{send(api, body)['investigation_id']}"
    assert Investigation.objects.get().started_at <= timezone.now()
    page = BeautifulSoup(signed_in(member).get(page_of(path)).text, "html.parser")
    assert page.select("#heading script, #heading .prose h2") == []
    links = {each.text: each["href"] for each in page.select("#heading .prose a")}
    assert links["Dashboard"] == "https://grafana.example/d/a%20b%29%5B"
    assert not {"a", "Runbook"} & links.keys()
    assert "Grafana last said so" in page.text


@pytest.mark.parametrize(
    "wrong", [{"alerts": []}, {"status": "ok"}, {"alerts": [{"startsAt": "x"}]}]
)
def test_what_is_no_alert_is_refused(api, wrong):
    assert send(api, group() | wrong, 422)["detail"][0]["loc"][:2] == ["body", *wrong]


def test_a_storm_is_bounded_and_answered_with_what_senders_retry(api, team, settings):
    configure(team, alerts_per_hour=3)
    answers = [api.send("POST", "/alerts", group(f"Alert{n}")) for n in range(5)]
    assert [each.status_code for each in answers] == [200, 200, 200, 503, 503]
    assert 3_000 < int(answers[-1]["Retry-After"]) <= 3_600
    assert send(api, group("Alert0", "resolved"))["outcome"] == "resolved"
    Alert.objects.update(created_at=timezone.now() - timedelta(hours=1))
    assert send(api, group("Alert4"))["outcome"] == "opened"
    settings.REQUESTS_PER_MINUTE, throttle._resets_at = 1, 0
    send(api, group("Alert4"))
    assert "requests a minute" in send(api, group("Alert4"), 503)["detail"]


def test_a_survey_starts_for_a_key_that_may_probe_within_the_budget(api, team, tmp_path, member):
    prober = Agent(make_key(team, can_probe=True).secret)
    assert send(prober, group("Before"))["started"] is None
    configure(team, on_alert="survey", alert_starts_per_hour=2)
    assert "not_started" in codes(send(prober, group("No source"))["warnings"])
    add_source(team, "logs", "logs", tmp_path)
    refused = send(api, group("Plain key"))
    page = signed_in(member).get(page_of(f"/investigations/{refused['investigation_id']}"))
    assert "Nothing started by itself. The key that sent" in text_of(page)
    started = [send(prober, group(f"Alert{n // 2}"))["started"] for n in range(6)]
    assert (started[::2], Survey.objects.count()) == (["survey", "survey", None], 2)
    assert Survey.objects.earliest("id").created_by == "Alertmanager"


def test_a_models_run_starts_where_the_workspace_chose_that(team, tmp_path, settings):
    settings.INVESTIGATOR_MODEL = "openai:stand-in"
    configure(team, on_alert="model")
    add_source(team, "logs", "logs", tmp_path)
    prober = Agent(make_key(team, can_probe=True).secret)
    board = send(prober, group())["investigation_id"]
    assert prober.get(f"/investigations/{board}/runs")["items"][0]["mode"] == "model"


def page_duty(event_type, event_id, secret=SECRET, workspace="team"):
    incident = {
        "id": "Q1",
        "title": "Checkout is down",
        "html_url": "https://pagerduty.example/incidents/Q1",
        "created_at": "2026-03-01T09:00:00Z",
        "urgency": "high",
        "service": {"summary": "Shop"},
    }
    event = {"id": event_id, "event_type": event_type, "occurred_at": "2026-03-01T09:00:05Z"}
    body = json.dumps({"event": {**event, "data": incident}}).encode()
    signed = f"v1=retired, v1={hmac.new(secret.encode(), body, 'sha256').hexdigest()}"
    path = f"/alerts/pagerduty/{workspace}"
    return Agent(None).send("POST", path, body, {"X-PagerDuty-Signature": signed})


def test_pagerduty_signs_in_place_of_a_key(admin, team, stranger):
    assert page_duty("incident.triggered", "1").status_code == 401
    client = signed_in(admin)
    assert SECRET not in send_form(client, "/w/team/settings/alerts/pagerduty/", secret=SECRET).text
    assert page_duty("incident.triggered", "1", secret="guess").status_code == 401
    assert page_duty("incident.triggered", "1", workspace="elsewhere").status_code == 401
    sent = [
        *(("pagey.ping", "0"), ("incident.triggered", "1"), ("incident.acknowledged", "2")),
        *(("incident.resolved", "3"), ("incident.reopened", "4"), ("incident.resolved", "3")),
    ]
    *_, last = [page_duty(*each).json() for each in sent]
    assert told(last) == ["alert_fired", "alert_repeated", "alert_resolved", "alert_fired"]
    board = Investigation.objects.get()
    assert (board.created_by, board.started_at.hour) == ("PagerDuty", 9)
    assert "[Incident](https://pagerduty.example/incidents/Q1)" in board.context
    client.post(f"/w/team/settings/keys/{team.keys.get().id}/revoke/")
    assert page_duty("incident.resolved", "5").status_code == 401


def test_each_alert_of_a_group_is_told_with_what_it_measured(api, member):
    body = group(hosts=("web-0", "web-1"), version="1", commonAnnotations={})
    for number, alert in enumerate(body["alerts"]):
        alert.update(annotations={"summary": f"web-{number} is down"}, values={"B": 97.2 + number})
    path = f"/investigations/{send(api, body)['investigation_id']}"
    board = api.get(path)
    assert board["question"] == "CheckoutErrors: web-0 is down, and 1 more. What caused it?"
    assert "web-1 is down — measured B=98.2" in board["context"]

    send(api, group(status="resolved", version="1"))
    send(api, group(hosts=("web-7",), minutes_ago=1, version="1"))
    browser = signed_in(member)
    shown = text_of(browser.get(page_of(path)))
    assert "The alert fired again" in shown
    assert "1 firing: instance=web-7" in shown
    assert "Alert firing" in text_of(browser.get(page_of("/investigations")))


def test_an_alert_and_its_start_go_along_to_a_new_board(api, team, member):
    body = group()
    first = f"/investigations/{send(api, body)['investigation_id']}"
    api.post(f"{first}/verdict", result="not_found", summary="No idea")
    late = OpenForm(signed_in(member), f"{page_of(first)}reinvestigate/")
    again = api.post(f"{first}/reinvestigate", reason="A wrong probe")
    assert again["started_at"] == api.get(first)["started_at"]
    assert (again["context"].startswith("A wrong probe"), "severity=page" in again["context"]) == (
        True,
        True,
    )
    assert send(api, group(status="resolved"))["investigation_id"] == again["id"]
    assert "agent has already re-investigated this" in late.send().text
    assert (Investigation.objects.count(), list(discrepancies(team))) == (2, [])
    second = api.post(f"{first}/reinvestigate", reason="Once more")
    assert "severity=page" in second["context"]
    assert again["id"] in second["warnings"][0]["message"]
    assert "**Labels:**" in api.send("GET", f"{first}/report").text

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.support.agent import Agent
from tests.support.routes import SampleRecord
from tracker.models import Delivery

TOKEN = "a-token-of-twenty-or-more"


def scrape(server, token=TOKEN):
    headers = {"Authorization": f"Bearer {token}"}
    return requests.get(f"{server.url}/metrics", headers=headers, timeout=60)


def total(text, name, **labels):
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return sum(
        each.value
        for each in samples
        if each.name == name and labels.items() <= each.labels.items()
    )


def test_they_are_off_by_default(client, db):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_every_workers_requests_are_counted_since_the_start(install):
    installation = install(METRICS_TOKEN=TOKEN)
    key = installation.key("private-name")
    for _ in range(2):
        with installation.serve("--workers", 2) as server:
            assert [scrape(server, each).status_code for each in ("", key)] == [401, 401]
            for _ in range(12):
                agent = Agent(key, url=server.url)
                agent.add_evidence(agent.claim())
            requests.request("MADEUP", f"{server.url}/private-name", timeout=60)
            text = scrape(server).text
        route = {"route": "/api/v1/hypotheses"}
        assert total(text, "tracker_requests_total", **route, method="POST", status="201") == 12
        assert total(text, "tracker_request_seconds_count", **route) == 12
        assert total(text, "tracker_lock_wait_seconds_count") >= 12
        assert ("private-name" in text, "MADEUP" in text) == (False, False)


def test_the_queue_and_failed_deliveries_are_read_from_the_database(api, team, client, settings):
    settings.METRICS_TOKEN = TOKEN
    SampleRecord(api, team)
    Delivery.objects.update(status="failed")
    text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    assert total(text, "tracker_queue_depth", queue="runs") == 1
    assert total(text, "tracker_deliveries_failed", kind="webhook") == Delivery.objects.count() > 0

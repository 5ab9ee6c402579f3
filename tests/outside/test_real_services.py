"""The server and its worker as processes, between a real Alertmanager and a real mail server."""

import json
import shutil
import subprocess
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest
import requests

from tests.support.agent import Agent
from tests.support.incident import Incident
from tests.support.person import PASSWORD
from tests.support.receivers import mail_server, receiving
from tests.support.server import free_port
from tests.support.waiting import eventually

ADD_ADMIN = f"""
from tracker.access.actor import Actor
from tracker.actions import keys, people, workspaces
from tracker.models import User

workspace = workspaces.ensure_workspace(workspaces.NewWorkspace(slug="default"))
user = User.objects.create_user("lead", "lead@example.org", "{PASSWORD}")
people.admit(Actor.of_command(workspace), user, people.Role.ADMIN)
new = keys.NewKey(owner="lead", can_probe=True)
print(keys.create_key(Actor.of_command(workspace), new).secret)
"""
ASK_FOR_DIGEST = "from tracker.actions import mail; mail.send_digest_now(Membership.objects.get())"
WITH_WORKER = {"command": ("serve",)}


def admins_key(installation):
    return installation.run("shell", "--no-imports", "-c", ADD_ADMIN).stdout.strip()


@contextmanager
def alertmanager(folder, url, key):
    credentials = {"authorization": {"credentials": key}}
    often = dict.fromkeys(("group_wait", "group_interval", "repeat_interval"), "1s")
    config = {
        "route": {"receiver": "tracker", "group_by": ["alertname"], **often},
        "receivers": [
            {"name": "tracker", "webhook_configs": [{"url": url, "http_config": credentials}]}
        ],
    }
    (folder / "alertmanager.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        *("prometheus-alertmanager", f"--config.file={folder}/alertmanager.yml"),
        *(f"--storage.path={folder}/alerts", f"--web.listen-address={address}"),
        "--cluster.listen-address=",
    ]

    def report(**times):
        labels = {"alertname": "CheckoutErrors", "service": "checkout"}
        alert = {"labels": labels, "annotations": {"summary": "<!channel> 5xx"}, **times}
        with suppress(requests.ConnectionError):
            return requests.post(f"http://{address}/api/v2/alerts", json=[alert], timeout=30).ok

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield report
        finally:
            process.kill()


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("prometheus-alertmanager"), reason="No Alertmanager here")
def test_alertmanager_opens_one_investigation_with_a_survey_and_tells_slack(
    install, postgres, tmp_path
):
    installation = install(WEBHOOK_HOSTS="127.0.0.1")
    key = admins_key(installation)
    with (
        Incident(tmp_path, postgres, "pool") as incident,
        installation.serve("--workers", 1, **WITH_WORKER) as server,
        receiving() as slack,
        receiving() as counter,
        alertmanager(tmp_path, f"{server.url}/api/v1/alerts", key) as report,
    ):
        for name, (kind, location) in incident.sources().items():
            if kind in ("logs", "git"):
                installation.run(
                    "source",
                    "add",
                    name,
                    "--kind",
                    kind,
                    "--location",
                    location,
                    "--workspace",
                    "default",
                )
        api = Agent(key, "lead", server.url)
        api.patch("/workspace", on_alert="survey")
        api.post("/webhooks", url=slack.url, kind="slack")
        api.post("/webhooks", url=counter.url, events=["alert_repeated"])
        began = (datetime.now(UTC) - timedelta(minutes=8)).isoformat()
        eventually(lambda: report(startsAt=began))
        eventually(lambda: server.log.read_text().count('api/v1/alerts"') >= 4)
        eventually(lambda: len(slack.got) == 2)
        report(startsAt=began, endsAt=datetime.now(UTC).isoformat())
        eventually(lambda: len(slack.got) == 3)

        [board] = api.get("/investigations")["items"]
        assert board["status"] == "open"
        assert "Release v2" in json.dumps(api.get(f"/investigations/{board['id']}/survey"))
        fired, surveyed, resolved = (each.json["text"] for each in slack.got)
        assert f"{server.url}/w/default/investigations/{board['id']}/" in fired
        assert "&lt;!channel&gt; 5xx" in fired
        assert ("surveyed" in surveyed, "resolved" in resolved, len(counter.got)) == (True, True, 1)


@pytest.mark.once
def test_a_mail_server_with_tls_gets_a_review_request_and_a_digest(install, tmp_path):
    with mail_server(tmp_path) as (mailbox, settings):
        installation = install(EMAIL_DELAY_SECONDS="0", **settings)
        admins_key(installation)
        key = installation.key()
        with installation.serve("--workers", 1, **WITH_WORKER) as server:
            api = Agent(key, url=server.url)
            api.ask_for_review(api.testing("Größe zählt"), "plan", reviewer="lead")
            eventually(lambda: mailbox)
            installation.run("shell", "-c", ASK_FOR_DIGEST)
            eventually(
                lambda: any("Awaits review" in each.get_body().get_content() for each in mailbox)
            )
            request = mailbox[0]
            assert request["Subject"].endswith("to review the plan: “Größe zählt”")
            assert requests.post(request["List-Unsubscribe"].strip(" <>"), timeout=30).ok


def test_nothing_is_lost_when_all_is_killed_and_a_dead_webhook_holds_up_no_other(install):
    installation = install(WEBHOOK_HOSTS="127.0.0.1")
    key = admins_key(installation)
    with receiving("hang") as slow, receiving() as quick:
        with installation.serve("--workers", 1) as without_worker:
            api = Agent(key, "lead", without_worker.url)
            for each in (slow, quick):
                api.post("/webhooks", url=each.url, events=["created"])
            api.claim("One"), api.claim("Two")
        assert quick.got == []
        with installation.serve("--workers", 1, **WITH_WORKER):
            eventually(lambda: len(quick.got) == 2 and slow.got)
        # Killed in mid-send. This stands for the half minute after which its hold runs out.
        installation.run("shell", "-c", "Webhook.objects.update(busy_until='2020-01-01T00:00Z')")
        with installation.serve("--workers", 1, **WITH_WORKER):
            eventually(lambda: len(slow.got) == 3)
    titles = {each.headers["webhook-id"]: each.json["data"]["title"] for each in slow.got}
    assert sorted(titles.values()) == ["One", "Two"]

"""Keeps this version's database, export and contracts in tests/releases, for later ones to honour.

.venv/bin/python -m scripts.freeze_release
"""

import gzip
import json
import os
import tempfile
from pathlib import Path

import django

from tests.support.agent import Agent, id_of
from tests.support.person import add_superuser
from tests.support.receivers import receiving
from tests.support.server import ROOT, Installation
from tests.support.waiting import eventually
from tracker import __version__


def work_the_outage(api):
    """A survey, a look and a run, on the demo's own sources."""
    boards = api.get("/investigations")["items"]
    [outage] = (each["id"] for each in boards if "sign-ups failing" in each["question"])
    path = f"/investigations/{outage}"
    api.post(f"{path}/survey", 202)
    eventually(lambda: api.get(f"{path}/survey")["status"] == "finished")
    api.post("/sources/demo-logs/look", 200, query="export", investigation_id=outage)
    api.post(f"{path}/run", 202)
    eventually(lambda: api.get(f"{path}/runs")["items"][0]["status"] == "finished")


def fill(installation, scratch):
    """The demo, and what it lacks, so that each table has a row."""
    add_superuser(installation)
    with installation.serve("--demo", command=("serve",)) as server, receiving() as receiver:
        agent = Agent(installation.key("demo", "--can-probe"), "analysis-agent", server.url)
        admin = Agent(installation.key("demo", "--owner", "operator"), "operator", server.url)
        admin.post("/webhooks", url=receiver.url, kind="json")
        work_the_outage(agent)
        flagged = agent.claim(confidence=0.95, context="It was run as user hunter2hunter2")
        agent.post("/heartbeat/ack", 200, step="audit", hypothesis_id=id_of(flagged))
        admin.post(f"{flagged}/follow", 200)
        agent.post("/alerts", 200, status="firing", alerts=[{"labels": {"alertname": "Errors"}}])
        admin.post("/redactions", text="hunter2hunter2", reason="A password")
    sheet = scratch / "forecasts.csv"
    sheet.write_text("statement,confidence,outcome\nThe move is done by June,0.7,yes\n")
    installation.run("import", sheet, "--workspace", "demo")


def main():
    folder = ROOT / "tests" / "releases" / __version__
    if folder.exists():
        raise SystemExit(f"{__version__} is already frozen. Raise the version first.")
    with tempfile.TemporaryDirectory() as scratch:
        installation = Installation(Path(scratch) / "data", WEBHOOK_HOSTS="127.0.0.1")
        fill(installation, Path(scratch))
        installation.run("backup", f"{scratch}/backup")
        files = {
            "database.sqlite3.gz": Path(scratch, "backup").read_bytes(),
            "export.json.gz": installation.run("export", "--workspace", "demo").stdout.encode(),
        }
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.support import contracts

    folder.mkdir(parents=True)
    for name, contract in {**contracts.current(), "events": contracts.event_schemas()}.items():
        files[f"{name}.json.gz"] = json.dumps(contract, indent=1, sort_keys=True).encode()
    for name, content in files.items():
        (folder / name).write_bytes(gzip.compress(content))


if __name__ == "__main__":
    main()

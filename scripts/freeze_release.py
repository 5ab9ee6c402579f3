"""Keeps this version's database, export and contracts in tests/releases, for later ones to honour.

.venv/bin/python -m scripts.freeze_release
"""

import gzip
import json
import os
import tempfile
from pathlib import Path

import django

from scripts.screenshots import add_probed_board
from tests.support.agent import Agent
from tests.support.person import add_superuser
from tests.support.server import ROOT, Installation
from tracker import __version__


def fill(installation):
    """The demo, and what it lacks: an account, a key, a source, a run and an acknowledged flag."""
    add_superuser(installation)
    with installation.serve("--demo", command=("serve",)) as server:
        add_probed_board(server)
        agent = Agent(installation.key("demo"), "analysis-agent", server.url)
        flagged = agent.claim(confidence=0.95).rpartition("/")[2]
        agent.post("/heartbeat/ack", 200, step="audit", hypothesis_id=flagged)


def main():
    folder = ROOT / "tests" / "releases" / __version__
    if folder.exists():
        raise SystemExit(f"{__version__} is already frozen. Raise the version first.")
    with tempfile.TemporaryDirectory() as scratch:
        installation = Installation(Path(scratch) / "data")
        fill(installation)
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

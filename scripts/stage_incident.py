"""Stages the checkout incident on loopback, lets probes work it, and prints the report.

.venv/bin/python -m scripts.stage_incident pool|deploy [--unreachable]

It needs PostgreSQL's server programs, Prometheus and git.
"""

import argparse
import tempfile
from pathlib import Path

from tests.support.agent import Agent
from tests.support.incident import Incident
from tests.support.postgres import Postgres
from tests.support.server import Installation


def work_it(installation, incident, is_unreachable=False):
    """The board and its report, with the run's draft accepted as the verdict."""
    for name, (kind, location) in incident.sources().items():
        where = ("--kind", kind, "--location", location, "--workspace", "default")
        installation.run("source", "add", name, *where)
    if is_unreachable:
        incident.lose_the_database()
    key = installation.key("default", "--can-probe")
    with installation.serve("--workers", 1, command=("serve",)) as server:
        board = incident.open_board(Agent(key, "responder", server.url))
        board.start_run()
        board.api.post(f"{board.path}/verdict", **board.wait_for_run()["draft"])
        return board.get(), board.api.send("GET", f"{board.path}/report").text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guilty", choices=("pool", "deploy"))
    parser.add_argument("--unreachable", action="store_true", help="shut probes out of PostgreSQL")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Postgres() as postgres,
        Incident(Path(scratch) / "incident", postgres, options.guilty) as incident,
    ):
        print(work_it(Installation(Path(scratch) / "data"), incident, options.unreachable)[1])


if __name__ == "__main__":
    main()

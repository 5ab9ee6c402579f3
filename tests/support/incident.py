"""Checkout failing for real, on loopback: a service, its database, logs, metrics and history."""

import json
import os
import subprocess
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import psycopg
import requests

from tests.support.board import Board, probe
from tests.support.http_stub import serving
from tests.support.server import free_port
from tests.support.waiting import eventually

POOL = 5
EXPLANATIONS = {
    "deploy": "The release is faulty",
    "pool": "The database has no free connections",
    "upstream": "The payment partner is down",
}


def make_repository(folder, commits):
    """Each commit is (minutes ago, file, message)."""
    git = ["git", "-C", folder, "-c", "user.name=ci", "-c", "user.email=ci@example.org"]
    folder.mkdir()
    subprocess.run([*git, "init", "--quiet"], check=True)
    for minutes, name, message in commits:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(message)
        when = (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()
        env = {**os.environ, "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        for step in (["add", "."], ["commit", "--quiet", "--message", message]):
            subprocess.run([*git, *step], check=True, env=env)
    return folder


class Incident(ExitStack):
    """`guilty` is "pool" or "deploy". Either way a release went out seven minutes ago."""

    def __init__(self, folder, postgres, guilty):
        super().__init__()
        self.folder, self.postgres, self.guilty = folder, postgres, guilty
        self.role, self.calls = f"checkout_{uuid4().hex[:8]}", Counter(ok=0, error=0)

    def __enter__(self):
        super().__enter__()
        try:
            self._stage()
        except BaseException:
            self.close()
            raise
        return self

    def _stage(self):
        (self.folder / "logs").mkdir(parents=True)
        history = [
            (9_000, "checkout/cart.py", "Add the cart"),
            (7, "checkout/cart.py", "Release v2"),
        ]
        make_repository(self.folder / "repository", history)
        with psycopg.connect(self.postgres.url(), autocommit=True) as database:
            database.execute(f"CREATE ROLE {self.role} LOGIN CONNECTION LIMIT {POOL}")
            database.execute(f"CREATE ROLE {self.role}_reader LOGIN IN ROLE pg_read_all_stats")
        for _ in range(POOL if self.guilty == "pool" else 1):
            # A stuck job holds these.
            self.enter_context(psycopg.connect(self._database_as(self.role)))
        with (self.folder / "logs/checkout.log").open("w") as log:
            for number in range(20):
                print(json.dumps(self._serve_a_customer(f"v{number % 2 + 1}")), file=log)
        self._start_prometheus()

    def _database_as(self, role):
        return self.postgres.url().replace("postgres@", f"{role}@")

    def _serve_a_customer(self, version):
        entry = {"time": datetime.now(UTC).isoformat(), "version": version}
        self.calls["ok"] += 1
        try:
            with psycopg.connect(self._database_as(self.role)) as database:
                is_faulty = self.guilty == "deploy" and version == "v2"
                database.execute("SELECT totl" if is_faulty else "SELECT 1")
        except psycopg.Error as error:
            return {
                **entry,
                "level": "error",
                "message": str(error).rpartition("FATAL:")[2].strip(),
            }
        return {**entry, "level": "info", "message": "order placed"}

    def _metrics(self, request):
        lines = [f'partner_calls_total{{result="{name}"}} {n}\n' for name, n in self.calls.items()]
        return 200, "".join(lines), {"Content-Type": "text/plain; version=0.0.4"}

    def _start_prometheus(self):
        target = self.enter_context(serving(self._metrics)).removeprefix("http://")
        job = {"job_name": "checkout", "static_configs": [{"targets": [target]}]}
        config = {"global": {"scrape_interval": "250ms"}, "scrape_configs": [job]}
        (self.folder / "prometheus.yml").write_text(json.dumps(config))
        address = f"127.0.0.1:{free_port()}"
        command = [
            *("prometheus", f"--config.file={self.folder}/prometheus.yml"),
            *(f"--storage.tsdb.path={self.folder}/metrics", f"--web.listen-address={address}"),
        ]
        process = self.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self.callback(process.kill)
        self.prometheus = f"http://{address}"

        def has_scraped():
            with suppress(requests.RequestException):
                url = f"{self.prometheus}/api/v1/query?query=partner_calls_total"
                return requests.get(url).json()["data"]["result"]

        eventually(has_scraped)

    def sources(self):
        """Each name with its kind and location."""
        return {
            "releases": ("git", str(self.folder / "repository")),
            "checkout-logs": ("logs", str(self.folder / "logs")),
            "metrics": ("prometheus", self.prometheus),
            "database": ("sql", self._database_as(f"{self.role}_reader")),
        }

    def lose_the_database(self):
        with psycopg.connect(self.postgres.url(), autocommit=True) as database:
            database.execute(f"ALTER ROLE {self.role}_reader NOLOGIN")

    def open_board(self, api):
        """The same three rivals and four probes, whoever is guilty."""
        board = Board(api)
        deploy, pool, upstream = board.propose(*EXPLANATIONS.values())
        free_connections = (
            "SELECT rolconnlimit - (SELECT count(*) FROM pg_stat_activity WHERE usename = rolname)"
            f" AS free FROM pg_roles WHERE rolname = '{self.role}'"
        )
        checks = [
            ("Did a release touch checkout?", "releases", "checkout", {deploy: "yes"}),
            (
                "Does the old version fail too?",
                "checkout-logs",
                '"version": "v1", "level": "error"',
                {deploy: "no", pool: "yes", upstream: "yes"},
            ),
            (
                "Do calls to the partner fail?",
                "metrics",
                'sum(partner_calls_total{result="error"})',
                {deploy: "no", pool: "no", upstream: "yes"},
            ),
            ("Are any connections free?", "database", free_connections, {pool: "no"}),
        ]
        since = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
        for question, source, query, expects in checks:
            period = {"since": since} if source == "releases" else {}
            board.check(
                expects, "yes", "no", question=question, probe=probe(source, query, **period)
            )
        return board

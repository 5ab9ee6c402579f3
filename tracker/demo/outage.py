"""An invented outage with sources of its own, so that a newcomer can survey and run probes."""

import json
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings

from tracker.actions import sources
from tracker.actions.investigations import explanations, inputs
from tracker.actions.investigations.checks import add_check
from tracker.demo.stage import Scene, Stage
from tracker.models import Source

LOGS, DATABASE = "demo-logs", "demo-database"
# Minutes from the start of the records.
EXPORT, RELEASE, TROUBLE, END = 130, 152, 158, 180
_POOL = 100


class Records:
    """A stuck export takes every connection. A release to one host, just before, is innocent."""

    def __init__(self, end: datetime) -> None:
        self.start, self.chance = end - timedelta(minutes=END), random.Random(1)

    def at(self, minute: float) -> str:
        return (self.start + timedelta(minutes=minute)).isoformat(timespec="seconds")

    def _web_lines(self, host: int) -> Iterator[str]:
        for step in range(END * 4 + 1):
            minute = step / 4
            entry = {"time": self.at(minute), "level": "info", "msg": "account created"}
            if minute >= TROUBLE and self.chance.random() < 0.7:
                entry |= {"level": "error", "msg": "sign-up failed: too many connections"}
            version = "v2" if host == 2 and minute >= RELEASE else "v1"
            yield json.dumps({**entry, "service": "web", "host": f"web-{host}", "version": version})

    def _job_lines(self) -> Iterator[str]:
        for minute in range(0, END + 1, 2):
            yield f"{self.at(minute)} INFO mail queue drained in {self.chance.randint(20, 90)} ms"
            if minute == EXPORT:
                yield f"{self.at(minute)} INFO export of all accounts started"
            elif minute > EXPORT and minute % 4 == 0:
                yield f"{self.at(minute)} WARN export is blocked, opening another connection"

    def _readings(self) -> Iterator[tuple[str, str, float]]:
        for minute in range(END + 1):
            taken = max(0, minute - EXPORT) * (_POOL - 20) / (TROUBLE - EXPORT)
            connections = min(_POOL, 20 + taken + self.chance.randint(0, 2))
            yield self.at(minute), "database_connections", round(connections)
            yield self.at(minute), "requests_per_minute", self.chance.randint(470, 530)
            yield self.at(minute), "mail_latency_ms", self.chance.randint(80, 100)

    def write(self, folder: Path) -> None:
        (folder / "logs").mkdir(parents=True, exist_ok=True)
        logs = {"web-1": self._web_lines(1), "web-2": self._web_lines(2), "jobs": self._job_lines()}
        for name, lines in logs.items():
            (folder / f"logs/{name}.log").write_text("".join(f"{line}\n" for line in lines))
        (folder / "shop.sqlite3").unlink(missing_ok=True)
        with closing(sqlite3.connect(folder / "shop.sqlite3")) as database, database:
            database.execute("CREATE TABLE metrics (at TEXT, name TEXT, value REAL)")
            database.executemany("INSERT INTO metrics VALUES (?, ?, ?)", self._readings())
            database.execute("CREATE TABLE deploys (at TEXT, host TEXT, version TEXT)")
            database.execute("INSERT INTO deploys VALUES (?, 'web-2', 'v2')", [self.at(RELEASE)])


def _add_sources(stage: Stage, records: Records) -> None:
    folder = settings.DATA_DIR / "demo"
    records.write(folder)
    for name, kind, location, description in (
        (LOGS, "logs", "logs", "Invented logs of two web hosts and a job runner"),
        (DATABASE, "sql", "shop.sqlite3", "Invented metrics and deploys"),
    ):
        values = {"name": name, "kind": kind, "location": str(folder / location)}
        definition = sources.SourceDefinition.model_validate({**values, "description": description})
        sources.define_source(definition, {stage.workspace})


def _checks(records: Records, release: str, pool: str, traffic: str) -> Iterator[dict[str, object]]:
    during = {"since": records.at(TROUBLE), "until": records.at(END)}
    yield {
        "question": "Does the old version fail about as often as the new one?",
        "predictions": {release: "no", pool: "yes", traffic: "yes"},
        "probe": {
            "source": LOGS,
            "query": "sign-up failed.*v1",
            **during,
            "baseline": {"compare": "ratio", "query": "sign-up failed.*v2"},
            "thresholds": [{"outcome": "yes", "op": ">=", "value": 0.5}],
            "otherwise": "no",
        },
    }
    requests = (
        "SELECT avg(value) FROM metrics WHERE name = 'requests_per_minute' "
        "AND at BETWEEN :since AND :until"
    )
    yield {
        "question": "Is traffic at least half as high again as before?",
        "predictions": {pool: "no", traffic: "yes"},
        "probe": {
            "source": DATABASE,
            "query": requests,
            **during,
            "baseline": {"compare": "ratio", "since": records.at(0), "until": records.at(EXPORT)},
            "thresholds": [{"outcome": "yes", "op": ">=", "value": 1.5}],
            "otherwise": "no",
        },
    }


def sign_ups(stage: Stage) -> Scene:
    yield 0.005
    if Source.objects.filter(name__in=(LOGS, DATABASE)).exists():
        return
    records, player = Records(stage.now.replace(microsecond=0)), stage.agent("triage-agent")
    _add_sources(stage, records)
    new = {
        "question": "Why are sign-ups failing?",
        "context": "An invented outage, with sources to try. Survey them, then run the probes.",
        "channel": "incidents",
        "started_at": records.at(TROUBLE),
        "explanations": [
            "Release v2 is faulty",
            "A stuck job holds the database’s connections",
            "Traffic has outgrown the database",
        ],
    }
    board = explanations.open_investigation(
        player.actor, inputs.NewInvestigation.model_validate(new)
    )
    for check in _checks(records, *board.value.by_key):
        prober = replace(player.actor, probing_allowed=True)
        add_check(prober, board.value.investigation.id, inputs.NewCheck.model_validate(check))


SCENES = (sign_ups,)

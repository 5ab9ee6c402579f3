"""The checkout incident, staged with a real PostgreSQL, Prometheus, logs and git history."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from scripts.stage_incident import work_it
from tests.conftest import add_source
from tests.investigator.asking import look, source
from tests.investigator.conftest import run_now
from tests.support.incident import EXPLANATIONS, Incident
from tests.support.waiting import eventually
from tracker.investigator import sources
from tracker.investigator.sources import describe
from tracker.method.findings import Window

pytestmark = [
    pytest.mark.once,
    pytest.mark.skipif(not shutil.which("prometheus"), reason="Prometheus is not installed"),
]


def statuses(board):
    found = {each["statement"]: each["status"] for each in board["explanations"]}
    return {name: found[statement] for name, statement in EXPLANATIONS.items()}


def test_probes_alone_rule_out_the_deploy_and_the_upstream(install, postgres, tmp_path):
    with Incident(tmp_path, postgres, "pool") as incident:
        board, report = work_it(install(), incident)
    assert statuses(board) == {"deploy": "refuted", "pool": "supported", "upstream": "refuted"}
    readings = [check["result"]["reading"] for check in board["checks"]]
    assert [reading["value"] for reading in readings] == [1, 10, 0, 0]
    assert "Release v2" in readings[0]["excerpt"]
    assert "too many connections" in readings[1]["excerpt"]
    assert "**Found.**" in report


def accept_the_draft(incident, prober):
    board = incident.open_board(prober)
    return prober.post(f"{board.path}/verdict", **run_now(board)["draft"])


def connect(incident, team):
    return [add_source(team, name, *where) for name, where in incident.sources().items()]


def test_a_real_prometheus_is_surveyed_and_looked_at(postgres, tmp_path):
    with Incident(tmp_path, postgres, "pool") as incident:
        metrics = source("prometheus", incident.prometheus)
        lately = {"since": datetime.now(UTC) - timedelta(seconds=20)}
        eventually(lambda: " 20" in look(metrics, 'partner_calls_total{result="ok"}', **lately))
        assert look(metrics, "search partner").split("\n") == ["Metrics: 1.", "partner_calls_total"]
        window = Window(*(datetime.now(UTC) - timedelta(seconds=each) for each in (60, 30, 0)))
        assert "partner_calls_total" in sources.survey(metrics, window).candidates[-1].finding.text


def test_a_guilty_deploy_comes_out_the_other_way(prober, team, postgres, tmp_path):
    with Incident(tmp_path, postgres, "deploy") as incident:
        described = "\n".join(map(describe, connect(incident, team)))
        board = accept_the_draft(incident, prober)
    assert statuses(board) == {"deploy": "supported", "pool": "refuted", "upstream": "refuted"}
    assert all(each in described for each in ("Release v2", "checkout.log", "partner_calls_total"))


def test_with_the_deciding_source_unreachable_no_cause_is_named(prober, team, postgres, tmp_path):
    with Incident(tmp_path, postgres, "pool") as incident:
        connect(incident, team)
        incident.lose_the_database()
        board = accept_the_draft(incident, prober)
    verdict = board["verdict"]
    assert (verdict["result"], verdict["cause_ids"]) == ("not_found", [])
    assert verdict["unreachable"] == [
        "Are any connections free?: database: it could not be reached."
    ]
    assert statuses(board)["pool"] == "testing"

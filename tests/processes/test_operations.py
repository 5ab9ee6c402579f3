"""Backups, upgrades, checking the record, and the log."""

import json
import random
import sqlite3
from contextlib import closing

import psycopg
import pytest
import requests

from tests.processes.test_faults import Writers
from tests.support.agent import Agent
from tests.support.board import Board
from tests.support.person import add_superuser, sign_in
from tests.support.server import Installation


def execute(installation, statement):
    if url := installation.env.get("DATABASE_URL"):
        connection = psycopg.connect(url)
    else:
        connection = sqlite3.connect(installation.folder / "tracker.sqlite3")
    with closing(connection):
        connection.execute(statement)
        connection.commit()


def refused(installation, *command):
    done = installation.run(*command, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stdout + done.stderr


def test_a_backup_taken_under_writes_restores_whole_into_postgresql_and_back(
    install, install_empty, postgres, tmp_path
):
    original = install()
    add_superuser(original)
    with original.serve("--workers", 1) as server:
        api = Agent(original.key(), url=server.url)
        api.concluded("refuted", "The resolver is slow", tags=["dns"])
        Board(api).propose("A", "B")
        path, content = api.testing(), random.Random(1).randbytes(600_000)
        file = api.attach(path, "readings.bin", content)
        with Writers(api, path) as writers:
            writers.wait_for_more()
            before = len(writers.acknowledged)
            original.run("backup", tmp_path / "first")
    assert "already exists" in refused(original, "backup", tmp_path / "first")
    assert "never overwrites" in refused(original, "restore", tmp_path / "first")

    moved = install_empty(DATABASE_URL=postgres.new_database())
    moved.run("restore", tmp_path / "first")
    moved.run("backup", tmp_path / "second")
    back = install()
    back.run("restore", tmp_path / "second")
    assert back.run("export").stdout == moved.run("export").stdout
    assert "All agree" in back.run("verify").stdout
    with back.serve("--workers", 1) as server:
        api = api.at(server)
        assert api.get(f"{path}/evidence")["total"] >= before
        assert api.get("/recall", q="slow resolvers")["total"] == 1
        assert api.get("/search", q="readings")["total"] == 1
        assert api.send("GET", f"/attachments/{file['id']}/content").content == content
        assert sign_in(server)[1].url.endswith("/w/default/")
        api.concluded("refuted")


@pytest.mark.once
def test_restore_refuses_what_is_not_a_whole_backup(install, tmp_path):
    installation = install()
    installation.run("backup", tmp_path / "whole")
    (tmp_path / "cut").write_bytes((tmp_path / "whole").read_bytes()[:100_000])
    (tmp_path / "export").write_text('{"format": "hypothesis-tracker"}' * 100)
    for name, cause in {"cut": "damaged", "export": "not a backup", "absent": "No such"}.items():
        assert cause in refused(installation, "restore", tmp_path / name)
    installation.run("restore", tmp_path / "whole")


@pytest.mark.once
def test_sqlite_is_backed_up_before_it_is_migrated(tmp_path):
    installation = Installation(tmp_path / "data")
    installation.key("kept")
    assert not (installation.folder / "backups").exists()
    installation.run("migrate", "sessions", "zero")
    installation.serve("--workers", 1).stop()
    [backup] = (installation.folder / "backups").iterdir()
    restored = Installation(tmp_path / "restored")
    assert "Workspaces: 1" in restored.run("restore", backup).stdout


def test_a_database_from_a_newer_release_is_refused(install):
    installation = install()
    execute(
        installation,
        "INSERT INTO django_migrations (app, name, applied)"
        " VALUES ('tracker', '9999_later', '2099-01-01')",
    )
    assert "newer release" in refused(installation, "serve")


def test_verify_names_a_row_that_was_changed_behind_the_actions(install, tmp_path):
    installation = install()
    (tmp_path / "rows.csv").write_text("statement,confidence\nIt is the cache,0.4\n")
    installation.run("import", tmp_path / "rows.csv")
    assert "checked: 1. All agree" in installation.run("verify").stdout
    execute(installation, "UPDATE tracker_hypothesis SET confidence = 0.9, status = 'draft'")
    report = refused(installation, "verify")
    assert "confidence is 0.9, but its events say 0.4" in report
    assert "running totals differ" in report


def test_the_log_is_json_and_holds_no_secret(two_servers):
    server = two_servers[0]
    api = Agent(server.installation.key("logged"), url=server.url)
    workspace_id = api.get("/workspace")["tenant_id"]
    for path in ("/api/v1/hypotheses/{}", "/join/{}/", "/setup/?token={}", "/nowhere/{}"):
        for secret in (api.key, workspace_id):
            requests.get(server.url + path.format(secret), headers={"X-API-Key": api.key})
    api.post("/keys", tenant_id=workspace_id)
    log = server.log.read_text()
    assert (api.key[3:] in log, workspace_id in log) == (False, False)
    last = json.loads(log.splitlines()[-1])
    assert (last["method"], last["route"], last["status"]) == ("POST", "/api/v1/keys", 201)

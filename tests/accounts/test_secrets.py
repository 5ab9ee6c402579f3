"""Warnings about text that looks like a secret, and masking in what sources give."""

import sqlite3
from contextlib import closing

import pytest

from tests.conftest import signed_in
from tests.investigator.asking import look, reading, source, survey
from tests.support.agent import codes
from tests.support.forms import send_form
from tests.support.mcp_client import over_http
from tracker.method.secrets import kind_of_secret_in, masked
from tracker.models import Hypothesis

MADE_UP = "Xk29fLq0Zr7Tb4Nw8Yc1"


@pytest.mark.parametrize(
    "text",
    [
        *("postgres://app:{}@db/orders", "redis://:{}@cache", "DB_PASSWORD={}", "password: {}"),
        *('{{"password": "{} and more"}}', r"{{\"api_key\":\"{}\"}}", "the password is {}"),
        *("Authorization: Bearer {}", "ghp_{}", "glpat-{}", "xoxb-1-{}", "sk-ant-api03-{}"),
        *("sk_live_{}", "?access_token={}&page=2", "client_secret = '{}'", "X-API-Key: {}"),
        *("-----BEGIN RSA PRIVATE KEY-----\n{}", "eyJhbGciOiJI.eyJzdWIiOiIx.{}"),
        "https://hooks.slack.com/services/T0/B0/{}",
    ],
)
def test_these_are_secrets(text):
    assert kind_of_secret_in(text.format(MADE_UP))
    assert MADE_UP not in masked(text.format(MADE_UP))


@pytest.mark.parametrize(
    "text",
    [
        "Failed password for root from 10.0.0.1 port 22",
        "invalid password: authentication failed",
        "The password is wrong in 30% of tries; the password was 12 characters long",
        "password=${DB_PASSWORD} password=*** has_password=true password=[hidden]",
        "max_tokens=4096 token: expired_signature token=SESSION_TOKEN_NAME",
        "commit 3026b87c1f0e4d5a9b7c6e8f0a1b2c3d4e5f6a7b, id 0193f6a2-7c1e-7d3a-9f00-2b6d1c4e8a55",
        "https://example.org:8443/a@b and sk-learn-compatible-estimators; bearer authentication",
        "half of a pair \ud800",
    ],
)
def test_these_are_not(text):
    assert kind_of_secret_in(text) is None


def test_agents_are_warned_and_the_write_stands(live_server, api, admin_api, settings):
    for fields in ({"context": f"password={MADE_UP}"}, {"metadata": {"db": {"api_key": MADE_UP}}}):
        warnings = api.post("/hypotheses", statement="x", **fields)["warnings"]
        assert "looks_like_a_secret" in codes(warnings)
        assert MADE_UP not in str(warnings)
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]
    hook = admin_api.post("/webhooks", url=f"http://127.0.0.1:9/?token={MADE_UP}")
    assert "looks_like_a_secret" not in codes(hook["warnings"])
    with over_http(live_server.url, api.key) as mcp:
        told = mcp.call("hypothesis_create", title=api.key, description="x", initial_confidence=0.5)
    assert "looks_like_a_secret" in codes(told["warnings"])


def test_a_person_is_asked_once_before_it_is_saved(member):
    client = signed_in(member)
    form = send_form(client, "/w/team/hypotheses/new/", statement="x", context=f"ghp_{MADE_UP}")
    assert ("nothing is saved yet" in form.text, Hypothesis.objects.count()) == (True, 0)
    assert form.send().was_saved
    assert send_form(client, f"{Hypothesis.objects.get().page_path}edit/", statement="y").was_saved


def test_sources_and_alerts_are_masked(tmp_path, api):
    padding = "." * 440
    (tmp_path / "app.log").write_text(
        "2025-03-01T13:00:00Z INFO started\n"
        f"2025-03-01T14:10:00Z ERROR no login with password={MADE_UP}\n"
        f"2025-03-01T14:11:00Z ERROR no route {padding} postgres://app:{MADE_UP * 9}@db\n"
        "2025-03-01T15:00:00Z INFO done\n"
    )
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute(f"CREATE TABLE users AS SELECT 'a' AS name, '{MADE_UP}' AS password")
    logs, table = source("logs", tmp_path), source("sql", tmp_path / "shop.db")
    alert = {"annotations": {"description": f"Bearer {MADE_UP} was refused"}}
    opened = api.post("/alerts", 200, status="firing", alerts=[alert])
    for told in (
        reading(logs, "ERROR", files="app.log").excerpt,
        look(logs, "ERROR", files="app.log"),
        look(logs, "login", files="app.log", count_by="password"),
        str(survey(logs)),
        str(survey(table)),
        look(table, "SELECT * FROM users"),
        api.get(f"/investigations/{opened['investigation_id']}")["context"],
    ):
        assert ("hidden" in told, MADE_UP[:8] in told) == (True, False), told

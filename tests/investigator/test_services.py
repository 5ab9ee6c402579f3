"""Prometheus and MCP servers give one number or none, within their bounds."""

import shlex
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.investigator.asking import AFTERNOON, number, reading, source, why_not
from tests.support.http_stub import serving
from tests.support.server import free_port
from tests.support.waiting import eventually
from tracker.investigator.sources import describe
from tracker.investigator.sources.mcp import split_command

pytestmark = pytest.mark.once


def vector(*values, **more):
    series = [{"metric": {}, "value": [0, value]} for value in values]
    return {"status": "success", "data": {"resultType": "vector", "result": series}, **more}


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, vector(), "no data"),
        (200, vector("1", "2"), "several values"),
        (200, vector("NaN"), "not a finite number"),
        (200, vector("1", warnings=["a store is down"]), "partial"),
        (200, vector(*["1"] * 100_000), "over 2 MB"),
        (400, {"status": "error", "error": "parse error"}, "parse error"),
        (502, "<html>", "502"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_prometheus_gives_one_number_or_none(status, body, cause):
    with serving(lambda request: (status, body, {})) as url:
        assert cause in why_not(source("prometheus", url), "up")


@pytest.mark.parametrize("kind", ["prometheus", "mcp"])
def test_no_redirect_is_followed_and_a_hang_ends(kind, settings):
    asked, released = [], threading.Event()

    def answer(request):
        asked.append(request.path)
        if "slow" in request.path:
            released.wait(30)
        return 307, "", {"Location": "/elsewhere"}

    with serving(answer) as url:
        assert "redirect" in why_not(source(kind, url, tools=["up"]), "up")
        settings.PROBE_SECONDS = 0.3
        assert "no answer within" in why_not(source(kind, f"{url}/slow", tools=["up"]), "up")
        released.set()
    assert "/elsewhere" not in asked
    assert "could not be reached" in why_not(source(kind, url, tools=["up"]), "up")


def test_a_secret_is_sent_and_never_shown(monkeypatch):
    def echo(request):
        return 401, {"status": "error", "error": request.headers["Authorization"]}, {}

    with serving(echo) as url:
        metrics = source("prometheus", url, secret_variable="METRICS_TOKEN")
        assert "secret is not set" in why_not(metrics, "up")
        monkeypatch.setenv("METRICS_TOKEN", "hunter2")
        assert why_not(metrics, "up").endswith("Bearer [hidden]")


def test_mcp_calls_only_listed_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACES_TOKEN", "hunter2")
    command = [
        sys.executable,
        str(Path(__file__).with_name("mcp_source.py")),
        str(tmp_path / "made"),
    ]
    piped = source("mcp", shlex.join(command), tools=["spans"], secret_variable="TRACES_TOKEN")
    assert number(piped, 'spans {"service": "web"} .secret_length') == 7
    port = free_port()

    def is_listening():
        with socket.socket() as link:
            return link.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*command, str(port)]) as server:
        try:
            eventually(is_listening)
            traces = source("mcp", f"http://127.0.0.1:{port}/mcp", tools=["spans"])
            assert number(traces, 'spans {"service": "web"} .failed') == 3
            assert ("Counts spans" in describe(traces), "wipe" in describe(traces)) == (True, False)
            for query, cause in {
                "wipe": "only these tools",
                'spans {"service": "web"}': "several values",
                'spans {"service": "web"} .absent': "no data",
                'spans {"service": "$since"}': "$since",
                "spans {}": "the tool failed",
                "spans {service}": "write the query as",
            }.items():
                assert cause in why_not(traces, query)
        finally:
            server.kill()
    assert not (tmp_path / "made").exists()


def test_an_mcp_command_is_capped_and_its_json_may_be_a_string(tmp_path):
    command = shlex.join([sys.executable, str(Path(__file__).with_name("mcp_source.py")), "unused"])
    piped = source("mcp", command, tools=["padded"])
    assert number(piped, 'padded {"size": 1} .total') == 4
    assert "over 2 MB" in why_not(piped, 'padded {"size": 3000000} .total')
    assert split_command(r'"C:\Program Files\x.exe" C:\logs', is_windows=True) == [
        r"C:\Program Files\x.exe",
        r"C:\logs",
    ]


def answering(by_query):
    """A server that answers by the first of these texts that is in the query."""

    def answer(request):
        query = parse_qs(urlsplit(request.path).query).get("query", [""])[0]
        return (
            200,
            next(body for text, body in by_query.items() if text in f"{request.path} {query}"),
            {},
        )

    return serving(answer)


def test_prometheus_takes_a_tenant_and_an_info_note():
    def answer(request):
        return (
            200,
            vector(str(len(request.headers["X-Scope-OrgID"])), warnings=["PromQL info: a note"]),
            {},
        )

    with serving(answer) as url:
        assert number(source("prometheus", url, tenant="team"), "up") == 4


def test_prometheus_ignores_no_period_in_silence():
    with answering({"errors": vector("0"), "": vector("3")}) as url:
        metrics = source("prometheus", url)
        assert "$range" in why_not(metrics, "errors", **AFTERNOON)
        assert "since was not used" in reading(metrics, "load", **AFTERNOON).excerpt
    with answering({"[3600000ms]": vector("0"), "": vector()}) as url:
        asked = "increase(errors[$range])"
        assert "start of the period" in why_not(source("prometheus", url), asked, **AFTERNOON)


@pytest.mark.parametrize(("up", "is_zero"), [(vector("1"), True), (vector(), False)])
def test_a_series_that_ended_is_a_zero_only_while_others_are_scraped(up, is_zero):
    earlier = {"status": "success", "data": {"result": [{"metric": {}, "values": [[0, "5"]]}]}}
    with answering({"query_range": earlier, "up == 1": up, "": vector()}) as url:
        metrics, asked = source("prometheus", url), "sum(rate(orders_total[5m]))"
        assert number(metrics, asked) == 0 if is_zero else "no data" in why_not(metrics, asked)
        assert "no data" in why_not(metrics, "memory_bytes")


def test_a_description_of_metrics_reaches_the_end_of_the_alphabet():
    names = [f"apiserver_{'x' * 40}_{n}" for n in range(2_000)] + ["zookeeper_up"]
    with answering({"": {"status": "success", "data": names}}) as url:
        assert "zookeeper_up" in describe(source("prometheus", url))

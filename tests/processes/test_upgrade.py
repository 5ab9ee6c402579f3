"""A server that release 1.0.0 itself filled, upgraded in place."""

import html
import re
import sys

import pytest
import requests

from tests.support import first_release
from tests.support.agent import Agent
from tests.support.person import add_superuser, sign_in
from tests.support.server import Installation
from tests.test_releases import holds

ID = r"[0-9a-f]{8}-[0-9a-f-]{27}"
GIVE_OTHER_ANSWERS = {
    # Their wrong results were corrected.
    *("/calibration", "/calibration/audit"),
    # It has one more step.
    "/agents/analysis-agent/status",
    # They name a version.
    *("/export", "/health", "/skill/version"),
}


def crawl(session, server):
    """One page of each kind that a reader can reach."""
    found, waiting = {}, ["/w/demo/"]
    while waiting:
        path = waiting.pop()
        if (kind := re.sub(rf"{ID}|=[^&]*", "", path)) not in found:
            found[kind], page = path, session.get(server.url + path)
            assert page.status_code == 200, path
            waiting += map(html.unescape, re.findall(r'href="(/w/demo/[^"#]*)', page.text))
    return list(found.values())


def reads_of(api):
    """Every GET route that needs no more than one id, or a name."""
    ids = {
        folder: api.get(f"/{folder}")["items"][-1]["id"]
        for folder in ("hypotheses", "investigations")
    }
    ids["agents"] = "analysis-agent"
    for route, methods in api.get("/openapi.json")["paths"].items():
        route = route.removeprefix("/api/v1")
        path = re.sub(r"{\w+}", ids.get(route.split("/")[1], "{}"), route, count=1)
        if "get" in methods and "{" not in path and (answer := api.send("GET", path)).ok:
            yield path, answer


def read(answer):
    """A mean's last digits depend on the order of the sum."""
    return answer.json(parse_float=lambda digits: round(float(digits), 7))


def hidden_fields(session, url):
    fields = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', session.get(url).text)
    return {name: html.unescape(value) for name, value in fields}


@pytest.mark.skipif(not first_release.is_in_history(), reason="This clone has no history")
def test_its_sessions_keys_pages_and_calls_go_on_working(install_empty, tmp_path):
    today, code = install_empty(), first_release.check_out(tmp_path / "code")
    settings = {name: value for name, value in today.env.items() if name == "DATABASE_URL"}
    old = Installation(
        today.folder, [sys.executable, code / "manage.py"], PYTHONPATH=str(code), **settings
    )
    add_superuser(old)
    retried = (
        "POST",
        "/hypotheses",
        {"statement": "Once", "created_by": "agent"},
        {"Idempotency-Key": "1"},
    )
    with old.serve("--demo", "--workers", 1) as server:
        api, (session, _) = Agent(old.key("demo"), url=server.url), sign_in(server)
        assert api.get("/openapi.json")["info"]["version"] == "1.0.0"
        path, first_answer = api.earned(), api.send(*retried)
        open_form = f"{server.url}/w/demo{path}/evidence/"
        typed = {"content": "Typed before the upgrade", "evidence_type": "neutral"}
        typed |= hidden_fields(session, open_form)
        pages, answers = crawl(session, server), dict(reads_of(api))
        assert (len(pages) > 60, len(answers) > 20) == (True, True)
        server.stop()

    with today.serve("--workers", 1, port=server.port) as server:
        for page in pages:
            assert session.get(server.url + page, allow_redirects=False).status_code == 200, page
        differing = []
        for route, before in answers.items():
            after = api.send("GET", route)
            assert after.ok, route
            if "json" in before.headers["Content-Type"] and not holds(read(after), read(before)):
                differing.append(route)
        assert set(differing) <= GIVE_OTHER_ANSWERS
        assert api.send(*retried).json() == first_answer.json()
        assert "Typed before the upgrade" in session.post(open_form, typed).text
        assert api.patch(path, status="supported")["status"] == "supported"
        assert api.get("/search", q="typed upgrade")["total"] == 1
        assert sign_in(server)[1].url.startswith(f"{server.url}/w")
        assert requests.get(f"{server.url}/SKILL.md").ok
    assert "All agree" in today.run("verify").stdout

"""Nobody sees another's forecast before giving their own."""

import json

import pytest

from tests.conftest import make_key, make_workspace, page_of, signed_in
from tests.support.agent import Agent, id_of
from tests.support.mcp_client import over_http
from tests.support.routes import SampleRecord, api_operations, workspace_routes
from tests.transfer.conftest import run_import
from tracker.mcp.server import TOOLS
from tracker.models import Workspace
from tracker.queries.verification import discrepancies

# The forecast, which is also the pool, and its rationale, as any door would give them.
HIDDEN = ("0.8731", ">87%", " 87%", "Whispered")


def leaks(text):
    return [each for each in HIDDEN if each in text]


def give_secretly(api, path):
    for name in ("first", "second"):
        api.named(name).forecast(path, 0.8731, rationale="Whispered")


@pytest.mark.slow
@pytest.mark.parametrize("state", ["overdue", "archived"])
def test_no_route_page_tool_or_export_shows_a_hidden_forecast(
    api, team, member, admin, live_server, state
):
    sample = SampleRecord(api, team)
    path = api.claim("Blind", blind_forecasts=True, deadline="2001-01-01", channel="ops")
    api.link(path, "competes_with", sample.path)
    api.post(f"{path}/forecast-requests", forecasters=["researcher"])
    give_secretly(api, path)
    if state == "archived":
        api.delete(path)
    sample.by_collection |= {"hypotheses": id_of(path), "agents": "first"}

    seen = {}
    for method, route, operation in api_operations():
        if method == "GET":
            seen[route] = sample.request(api, method, route, operation).getvalue()
    for name in ("agent", "researcher", "first"):
        for route in ("/inbox", "/notifications"):
            seen[route, name] = api.send("GET", route, params={"agent": name}).content
    for basis in ("opening", "last"):
        seen[basis] = api.send("GET", "/calibration", params={"basis": basis}).content
        assert json.loads(seen[basis])["brier_range"] is None
    person = signed_in(member)
    for route in workspace_routes():
        url = sample.fill(route)
        seen[route] = person.get(url, sample.page_query(route)).getvalue()
        for left_out in ("overdue", "dropped") if "/rows" in route else ():
            seen[route, left_out] = person.get(
                url, {"left_out": left_out, "basis": "last"}
            ).getvalue()
    seen["an admin's page"] = signed_in(admin).get(page_of(path)).content
    with over_http(live_server.url, api.key) as mcp:
        arguments = {"hypothesis_id": id_of(path), "query": "Blind", "question": "Blind"}
        for name in (name for name, tool in TOOLS.items() if tool.effect == "reads"):
            seen[name] = mcp.ask("call_tool", name, arguments).content[0].text.encode()
        seen["report"] = mcp.call("calibration_get", report=True)["report"].encode()
    assert len(seen) > 150
    assert {
        door: found
        for door, body in seen.items()
        if (found := leaks(body.decode(errors="replace")))
    } == {}

    # The same search finds them for someone who may see.
    insider = Agent(make_key(team, label="first").secret)
    assert leaks(insider.send("GET", f"{path}/forecasts").text) == ["0.8731", "Whispered"]
    assert leaks(insider.send("GET", "/export").getvalue().decode()) == ["0.8731", "Whispered"]


def test_a_key_sees_them_once_its_labels_or_owners_forecast_is_in(api, team, member, researcher):
    path = api.claim(blind_forecasts=True)
    give_secretly(api, path)
    owned = Agent(make_key(team, owner=member.username).secret, "helper")
    owned.forecast(path, 0.2)
    hidden = owned.get(f"{path}/forecasts")
    assert [hidden[name] for name in ("hidden", "items", "pooled", "spread")] == [
        True,
        [],
        None,
        None,
    ]
    assert hidden["forecasters"] == ["first", "helper", "second"]
    researcher.send(path, "forecast/", confidence="40")
    assert len(owned.forecasts(path)) == 4
    assert "Whispered" in researcher.read(page_of(path))
    assert api.forecasts(path) == {}
    api.named("the-key").forecast(path, 0.5)
    assert len(api.forecasts(path)) == 5


def test_the_forecast_given_blind_is_the_opening_one_and_testing_ends_the_round(api):
    path, copier = api.claim(blind_forecasts=True, status="active"), api.named("copier")
    copier.forecast(path, 0.2)
    copier.forecast(path, 0.9)
    api.patch(path, blind_forecasts=False)
    copier.forecast(path, 0.95)
    assert "in view already" in api.patch(path, 409, blind_forecasts=True)["detail"]
    [own] = api.get(f"{path}/forecasts")["items"]
    assert (own["opening"], own["probability"]) == (0.2, 0.95)

    second = api.claim(blind_forecasts=True, status="active")
    give_secretly(api, second)
    api.patch(second, status="testing")
    assert api.get(f"{second}/forecasts")["pooled"] == pytest.approx(0.8731)


def test_an_admins_export_holds_the_round_and_anyones_imports(api, admin_api, tmp_path):
    path = api.claim(blind_forecasts=True)
    give_secretly(api, path)
    for slug, reader, kept in (("whole", admin_api, 2), ("part", api, 0)):
        file = tmp_path / f"{slug}.json"
        file.write_bytes(reader.send("GET", "/export").getvalue())
        run_import(file, workspace=make_workspace(slug).slug)
        copy = Workspace.objects.get(slug=slug)
        assert len(copy.hypothesis_set.get().ledger["forecasters"]) == kept
        assert list(discrepancies(copy)) == []

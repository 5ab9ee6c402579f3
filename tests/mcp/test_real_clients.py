"""Arguments, headers and schemas as clients send and take them."""

import json

from tests.conftest import signed_in
from tracker.mcp.server import TOOLS


def test_nulls_and_empty_strings_are_absent_and_json_text_is_json(mcp, api):
    made = api.get("/hypotheses/" + mcp.create(tags='["town","travel"]', context="", channel=None))
    nothing = {"description": None, "tags": None, "falsification_criteria": ""}
    changed = mcp.call("hypothesis_update", hypothesis_id=made["id"], confidence=0.8, **nothing)
    assert (changed["description"], changed["tags"]) == ("", ["town", "travel"])
    defaults = {"status": None, "sort_by": "", "limit": None, "offset": ""}
    assert mcp.call("hypothesis_list", **defaults)["count"] == 1
    check = {"question": "Is it?", "outcomes": ["yes", "no"], "predictions": {"E1": ["yes"]}}
    opened = mcp.call(
        "investigation_open", question="Why?", explanations='["A","B"]', check=json.dumps(check)
    )
    assert len(api.get(f"/investigations/{opened['id']}")["checks"]) == 1


def parts_of(schema):
    yield schema
    for each in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from parts_of(each)


def test_every_part_of_every_schema_has_one_plain_type():
    for tool in TOOLS.values():
        for part in parts_of(tool.schema):
            assert isinstance(part["type"], str) or part["type"] == ["string", "null"], tool.name
            assert part["type"] != "object" or "properties" in part
            assert not {"propertyNames", "exclusiveMinimum", "anyOf", "$ref", "const"} & part.keys()


def test_no_accept_header_is_needed(client, api):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    answer = client.post("/mcp", ping, "application/json", headers={"X-API-Key": api.key})
    assert answer.json()["result"]["tools"]


def test_a_list_with_no_limit_fits_in_a_clients_answer(mcp, api):
    for number in range(12):
        api.claim(f"Claim {number}", description="long " * 1_900)
    first = mcp.call("hypothesis_list")
    assert len(json.dumps(first)) < 50_000
    assert (first["next_offset"], first["total"]) == (first["count"], 12)
    assert mcp.call("hypothesis_list", limit=100)["count"] == 12


def test_only_the_operator_is_shown_stdio_and_never_the_databases_password(
    member, superuser, settings
):
    assert "stdio" not in signed_in(member).get("/w/team/connect/").text
    settings.HAS_DATABASE_URL = True
    shown = signed_in(superuser).get("/w/team/connect/").text
    assert ("DATABASE_URL=THE_SERVERS" in shown, "&quot;type&quot;: &quot;stdio" in shown) == (
        True,
        True,
    )

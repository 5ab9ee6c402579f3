import json

import pytest
import requests

from tests.conftest import configure, make_key, page_of, signed_in
from tests.support.agent import codes, id_of
from tests.support.mcp_client import over_http
from tests.support.snapshot import everything_stored
from tracker.mcp.server import TOOLS
from tracker.mcp.tool import compact


def test_both_doors_and_the_pages_share_one_record(mcp, api, member):
    made = mcp.call(
        "hypothesis_create",
        title="From MCP",
        description="Longer",
        initial_confidence=0.4,
        tags=["A", "a"],
        falsification_criteria="If",
    )
    assert {**made, "id": 0, "created_at": 0, "updated_at": 0} == {
        **dict.fromkeys(("id", "created_at", "updated_at"), 0),
        **dict.fromkeys(("context", "resolved_at", "resolution", "final_evidence")),
        "title": "From MCP",
        "description": "Longer",
        "confidence": 0.4,
        "status": "active",
        "tags": ["a"],
    }
    path = f"/hypotheses/{made['id']}"
    assert (api.get(path)["description"], api.get(path)["created_by"]) == ("Longer", "the-key")
    person = signed_in(member)
    assert "Longer" in person.get(page_of(path)).text
    person.post("/w/team/capture/", {"statement": "From the browser", "confidence": "90"})
    api.claim("From REST", confidence=0.1)
    assert [h["title"] for h in mcp.call("hypothesis_list")["hypotheses"]] == [
        "From the browser",
        "From MCP",
        "From REST",
    ]


def test_history_has_the_old_servers_rows(mcp, api):
    claim = mcp.create()
    mcp.add_evidence(claim, "neutral", weight=1)
    mcp.call("hypothesis_update", hypothesis_id=claim, confidence=0.5, tags=["same"])
    mcp.call("hypothesis_update", hypothesis_id=claim, confidence=0.6)
    resolved = mcp.call(
        "hypothesis_resolve", hypothesis_id=claim, resolution="confirmed", final_evidence="Fixed"
    )
    assert [
        resolved[name] for name in ("status", "resolution", "final_evidence", "confidence")
    ] == ["confirmed", "confirmed", "Fixed", 0.99]
    assert "gate_rivals" in codes(resolved["warnings"])
    rows = mcp.call("hypothesis_history", hypothesis_id=claim)["timeline"]
    assert [(row["event_type"], row.get("confidence"), row.get("reason")) for row in rows] == [
        ("confidence_changed", 0.5, "Initial confidence set at creation"),
        ("evidence_added", None, None),
        ("confidence_changed", 0.5, "Evidence added: neutral (weight: 1)"),
        ("confidence_changed", 0.6, "Manual confidence update"),
        ("confidence_changed", 0.99, "Hypothesis resolved: confirmed"),
    ]
    assert [
        e["data"]["new_status"] for e in api.events(f"/hypotheses/{claim}", "status_changed")
    ] == ["testing", "supported"]
    for change in ({"confidence": 0.1}, {"description": "Rewritten"}):
        assert "permanent" in mcp.refusal("hypothesis_update", hypothesis_id=claim, **change)


def test_listing(mcp, api):
    api.claim("draft", confidence=0.1, tags=["a"])
    api.testing("testing", confidence=0.2, tags=["b"])
    for verdict in ("supported", "refuted", "inconclusive"):
        api.concluded(verdict, verdict)
    api.delete(api.claim("archived"))

    def titles(**arguments):
        return [h["title"] for h in mcp.call("hypothesis_list", **arguments)["hypotheses"]]

    assert titles() == titles(tags=["A", "b"], status="all") == ["testing", "draft"]
    assert (titles(status="confirmed"), titles(status="rejected")) == (["supported"], ["refuted"])
    page = mcp.call("hypothesis_list", status="all", sort_by="created", limit=3)
    assert [h["status"] for h in page["hypotheses"]] == ["inconclusive", "rejected", "confirmed"]
    assert (page["count"], page["total"], page["next_offset"]) == (3, 5, 3)
    assert mcp.call("hypothesis_list", status="all", offset=3)["next_offset"] is None


def test_an_enforced_gate_names_what_is_missing_and_the_tools_can_meet_it(mcp, team):
    configure(team, gate_mode="enforced")
    claim = mcp.create()
    resolve = {"hypothesis_id": claim, "resolution": "confirmed", "final_evidence": "Fixed"}
    assert "falsification_criteria" in mcp.refusal("hypothesis_resolve", **resolve)
    mcp.call("hypothesis_update", hypothesis_id=claim, falsification_criteria="Misses are fast")
    before = everything_stored()
    refusal = mcp.refusal("hypothesis_resolve", **resolve)
    assert all(
        check in refusal for check in ("searched", "counter_evidence", "rivals", "confidence_fell")
    )
    assert everything_stored() == before
    mcp.add_evidence(claim, "contradicting", tests_criteria=True)
    mcp.create("It is DNS", competes_with=[claim])
    assert mcp.call("hypothesis_get", hypothesis_id=claim)["gate"]["can_support"]
    assert mcp.call("hypothesis_resolve", **resolve)["status"] == "confirmed"


def test_the_rest_of_the_method(mcp, api):
    whole, part = mcp.create("Whole", 0.9), mcp.create("Part", 0.2)
    mcp.call(
        "hypothesis_relate",
        hypothesis_id=whole,
        relationship="decomposes_into",
        target_id=part,
        critical=True,
    )
    evidence = mcp.add_evidence(part)["evidence"]["id"]
    back = mcp.call(
        "hypothesis_retract_evidence",
        hypothesis_id=part,
        evidence_id=evidence,
        reason="Faulty",
        confidence=0.2,
    )
    assert back["confidence"] == 0.2
    sharper = mcp.call(
        "hypothesis_revise", hypothesis_id=part, title="Sharper", rationale="Vague", confidence=0.3
    )
    got = mcp.call("hypothesis_get", hypothesis_id=whole)
    assert (got["ceiling"], [each["id"] for each in got["parts"]]) == (0.3, [sharper["id"]])
    assert mcp.call("hypothesis_get", hypothesis_id=part)["revised_into"] == sharper["id"]
    mcp.call(
        "insight_record",
        channel="Ops",
        type="prior",
        content="Often DNS",
        prior=0.4,
        hypothesis_ids=[part],
    )
    review = mcp.call("heartbeat_review")
    assert (review["to_do"], review["insights"]["items"][0]["metadata"]) == (3, {"prior": 0.4})
    read = review["inbox"]["items"][0]["event_ids"]
    mcp.call(
        "heartbeat_acknowledge",
        event_ids=read,
        step="parents",
        hypothesis_ids=[whole],
        finished=True,
    )
    assert [
        step for step in ("inbox", "parents", "audit") if step in mcp.call("heartbeat_review")
    ] == ["audit"]
    assert api.get("/agents")["items"][0]["last_heartbeat"]


def test_errors_say_what_to_do_next(mcp, stranger):
    create = {"title": "x", "description": "", "initial_confidence": 0.5}
    before = everything_stored()
    for bad in (
        {"initial_confidence": True},
        {"initial_confidence": 70},
        {"title": "a\x00"},
        {"tags": "a"},
    ):
        assert next(iter(bad)) in mcp.refusal("hypothesis_create", **{**create, **bad})
    assert "hypothesis_list" in mcp.refusal("hypothesis_create", **create, competes_with=["nope"])
    assert "Did you mean hypothesis_list?" in mcp.refusal("hypotheses_list")
    assert everything_stored() == before
    assert "not found" in mcp.refusal("hypothesis_history", hypothesis_id=id_of(stranger.claim()))
    assert "Did you mean tags?" in str(mcp.call("hypothesis_create", **create, tag="a")["warnings"])


def test_a_read_key_sees_and_uses_only_the_tools_that_read(live_server, team):
    with over_http(live_server.url, make_key(team, scope="read").secret) as reader:
        listed = {tool.name for tool in reader.ask("list_tools").tools}
        assert listed == {name for name, tool in TOOLS.items() if tool.effect == "reads"}
        for name in TOOLS.keys() - listed:
            assert "read-only" in reader.refusal(name)


def test_the_tool_list_is_small_and_every_tool_is_described(mcp):
    tools = mcp.ask("list_tools").tools
    listing = json.dumps(
        [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], separators=(",", ":")
    )
    assert len(tools) <= 30
    # Compact JSON schema runs to about four characters a token.
    assert len(listing) <= 30_000
    assert all(tool.description and tool.annotations.read_only_hint is not None for tool in tools)
    assert "hypothesis_resolve" in {
        tool.name for tool in tools if tool.annotations.destructive_hint
    }


def test_a_field_named_like_a_schema_keyword_stays_listed():
    schema = {"title": "Create", "properties": {"title": {"title": "Title", "type": "string"}}}
    assert compact(schema) == {"properties": {"title": {"type": "string"}}}


def test_prompts_and_instructions(mcp):
    assert "falsification_criteria" in mcp.client.instructions
    assert [prompt.name for prompt in mcp.ask("list_prompts").prompts] == [
        "investigate",
        "heartbeat",
    ]
    [message] = mcp.ask("get_prompt", "investigate", {"question": "Why {slow}?"}).messages
    assert "Why {slow}?" in message.content.text


@pytest.mark.parametrize(
    ("headers", "size", "status"),
    [
        ({}, 0, 200),
        ({"Origin": "https://example.org"}, 0, 403),
        ({"X-API-Key": "he_wrong"}, 0, 401),
        ({}, 2**20, 413),
    ],
)
def test_http_guards(live_server, api, headers, size, status):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}) + " " * size
    usual = {
        "X-API-Key": api.key,
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
    }
    answer = requests.post(f"{live_server.url}/mcp", ping, headers={**usual, **headers})
    assert (answer.status_code, answer.json()["jsonrpc"]) == (status, "2.0")

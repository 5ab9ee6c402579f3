"""What all routes share: errors, warnings, idempotency."""

import json

import pytest

from tests.conftest import make_key
from tests.support.agent import Agent
from tests.support.snapshot import everything_stored


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


BAD_FIELDS = [
    ("statement", ""),
    ("statement", " \n"),
    ("statement", None),
    ("statement", "x" * 2001),
    ("statement", "a\x00b"),
    ("statement", "half \ud83d"),
    ("statement", 7),
    ("context", "x" * 10_001),
    ("created_by", "x" * 256),
    ("created_by", "two\nlines"),
    ("channel", "x" * 101),
    ("tags", [str(number) for number in range(51)]),
    ("tags", ["İ" * 100]),
    ("tags", "a,b"),
    ("confidence", 70),
    ("confidence", True),
    ("confidence", float("nan")),
    ("significance_level", float("inf")),
    ("status", "testing"),
    ("deadline", "next week"),
    ("deadline", "9999-12-31T23:59:59-12:00"),
    ("deadline", 1700000000),
    ("metadata", []),
    ("metadata", nested(21)),
    ("metadata", {"a": "x" * 65_536}),
    ("metadata", {"a\x00": 1}),
    ("metadata", {"a": [float("nan")]}),
    ("outcome", "half \ud83d"),
]


def test_bad_input_names_its_field_and_writes_nothing(api):
    before = everything_stored()
    for field, value in BAD_FIELDS:
        [problem] = api.post("/hypotheses", 422, **{"statement": "x", field: value})["detail"]
        assert set(problem) == {"type", "loc", "msg"}
        assert problem["loc"][:2] == ["body", field]
    assert everything_stored() == before


def test_values_at_the_limits_are_kept_whole(api):
    full = {"statement": "😀" * 2000, "context": "x" * 10_000, "metadata": nested(20)}
    stored = api.get(api.claim(**full))
    assert {name: stored[name] for name in full} == full


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        ("{", 400, "line 1 column 2"),
        (b"\xff\xfe\xfd", 400, "not readable"),
        ("[" * 100_000, 400, "too deep"),
        ("[]", 422, "JSON object"),
        ("null", 422, "JSON object"),
        ("", 422, "JSON object"),
        (json.dumps({"statement": "x" * 2**20}), 413, "1 MB"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_unreadable_bodies(api, body, status, says):
    response = api.send("POST", "/hypotheses", body)
    assert (response.status_code, says in response.text) == (status, True)


def test_evidence_moves_confidence_one_way_at_most(api):
    [problem] = api.add_evidence(api.claim(), expect=422, confidence=0.5, auto_update=True)[
        "detail"
    ]
    assert "at most one" in problem["msg"]


def test_unknown_names_get_the_nearest_one(api):
    made = api.post(
        "/hypotheses", statement="x", falsification_criteria="y", **{"confidance": 1, "\ud83d": 2}
    )
    assert [warning["code"] for warning in made["warnings"]] == ["unknown_field"] * 2
    assert "Did you mean confidence?" in made["warnings"][0]["message"]
    [problem] = api.get("/hypotheses", 422, sortby="confidence")["detail"]
    assert (problem["loc"], "sort_by" in problem["msg"]) == (["query", "sortby"], True)


@pytest.mark.parametrize(
    "params",
    [
        {"limit": 201},
        {"offset": -1},
        {"offset": 10**30},
        {"search": "\x00"},
        {"status": "x"},
        {"confidence_min": "nan"},
    ],
)
def test_bad_parameters(api, params):
    [problem] = api.get("/hypotheses", 422, **params)["detail"]
    assert problem["loc"][:2] == ["query", *params]


def test_even_routing_errors_are_json_and_nothing_redirects(api):
    assert api.get("/hypotheses/")["total"] == 0
    assert "docs" in api.get("/nothing", 404)["detail"]
    assert "no such hypothesis" in api.get("/hypotheses/17", 404)["detail"]
    refused = api.send("PUT", "/hypotheses")
    assert (refused.status_code, "detail" in refused.json(), "GET" in refused["Allow"]) == (
        405,
        True,
        True,
    )


def test_an_idempotency_key_replays_for_its_own_key_route_and_body(api, team):
    def send(agent, path, body):
        return agent.send("POST", path, body, {"Idempotency-Key": "once"})

    body = {"statement": "x", "created_by": "agent"}
    assert send(api, "/hypotheses", {}).status_code == 422
    first = send(api, "/hypotheses", body)
    again = send(api, "/hypotheses", dict(reversed(body.items())))
    assert (again.status_code, again.content, again["Idempotent-Replay"]) == (
        201,
        first.content,
        "true",
    )
    assert send(api, "/hypotheses", {**body, "statement": "y"}).status_code == 409
    assert api.get("/hypotheses")["total"] == 1
    assert send(api, "/channels", {"name": "a", "goal": "b", "created_by": "c"}).status_code == 201
    assert (
        send(Agent(make_key(team).secret), "/hypotheses", body).json()["id"] != first.json()["id"]
    )


def test_the_open_routes(client, db):
    assert client.get("/health").json() == client.get("/api/v1/health").json()
    assert client.get("/health").json()["database"] == "ok"
    reference = client.get("/api/v1/docs").text
    assert all(
        path.removeprefix("/api/v1") in reference
        for path in client.get("/api/v1/openapi.json").json()["paths"]
    )
    assert "https://" not in reference


def test_an_empty_idempotency_key_is_warned_of(api):
    body = {"statement": "Once", "created_by": "agent"}
    made = api.send("POST", "/hypotheses", body, {"Idempotency-Key": ""}).json()
    assert "empty_idempotency_key" in {warning["code"] for warning in made["warnings"]}


def test_activity_names_its_hypotheses(api):
    api.add_evidence(api.claim("It is DNS"))
    activity = api.get("/agents/agent/activity")
    rows = activity["evidence"] + activity["events"]
    assert {row["hypothesis_statement"] for row in rows} == {"It is DNS"}


def test_a_channel_records_who_updated_it(api):
    api.post("/channels", name="ops", goal="Stay up")
    api.send("PATCH", "/channels/ops", {"goal": "Stay fast", "updated_by": "editor"})
    assert api.get("/agents/editor/activity")["events"][0]["event_type"] == "channel_updated"


def test_a_tag_with_a_comma_can_be_filtered(api):
    api.claim(tags=["eu, west"])
    assert api.get("/hypotheses", tags="eu, west")["total"] == 1


def test_the_skill_file_answers_in_lower_case(client, db):
    assert client.get("/skill.md").status_code == 200


def test_a_deadline_that_was_returned_can_be_sent_back(api):
    path = api.claim(deadline="9000-12-31T23:00:00-10:00")
    assert api.patch(path, deadline=api.get(path)["deadline"])["version"] == 1

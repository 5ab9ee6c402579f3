import pytest


@pytest.fixture
def listed(api):
    api.claim(
        "Éclair 100%_sure",
        confidence=0.9,
        tags=["a", "b"],
        channel="Pay Ments",
        deadline="2030-01-01",
    )
    api.named("other").testing("Straße", confidence=0.1, tags=["a"], context="Seen at NIGHT")
    api.claim("Third", null_hypothesis="Chance", deadline="2031-01-01")
    api.delete(api.claim("Archived", tags=["a"]))
    return lambda **params: [h["statement"][0] for h in api.get("/hypotheses", **params)["items"]]


def test_filters(listed):
    assert listed() == ["T", "S", "É"]
    assert listed(status="testing,draft", tags=" A ") == ["S", "É"]
    assert listed(tags="a,b") == listed(channel="PAY MENTS") == listed(confidence_min=0.9) == ["É"]
    assert listed(created_by="other") == listed(confidence_max=0.1) == ["S"]
    assert listed(deadline_before="2030-01-01") == ["É"]
    assert listed(deadline_after="2030-01-02T02:00:00+02:00") == ["T"]
    assert listed(status="archived") == listed(is_archived="true") == ["A"]
    assert listed(status="archived,testing") == ["A", "S"]


def test_search_is_a_literal_substring_in_any_case(listed):
    assert listed(search="éCLAIR") == listed(search="%") == listed(search="_") == ["É"]
    assert listed(search="STRASSE") == listed(search="at night") == ["S"]
    assert listed(search="chance") == ["T"]
    assert listed(search="\\") == listed(search="Third Chance") == []


def test_empty_values_sort_last_either_way(listed):
    assert listed(sort_by="deadline") == ["T", "É", "S"]
    assert listed(sort_by="deadline", sort_order="asc") == ["É", "T", "S"]


def test_pages_neither_repeat_nor_drop_ties(api):
    made = {api.post("/hypotheses", statement="Same")["id"] for _ in range(7)}
    pages = [api.get("/hypotheses", sort_by="confidence", limit=3, offset=at) for at in (0, 3, 6)]
    assert {item["id"] for page in pages for item in page["items"]} == made
    assert {**pages[2], "items": None} == {"items": None, "total": 7, "offset": 6, "limit": 3}


def test_stats_leave_out_the_archive(api, listed):
    api.add_evidence(api.claim(confidence=0.5))
    stats = api.get("/hypotheses/stats")
    assert (stats["total"], stats["recent_count_7d"], stats["total_evidence"]) == (4, 4, 1)
    assert (stats["by_status"]["draft"], stats["avg_confidence"]) == (3, pytest.approx(0.5))
    assert stats["top_tags"] == [{"tag": "a", "count": 2}, {"tag": "b", "count": 1}]
    assert api.get("/hypotheses/stats", channel="none")["avg_confidence"] is None


def test_agents_and_their_activity(api):
    path = api.claim(channel="ops")
    api.named("team/bot").add_evidence(path)
    agents = {agent["name"]: agent for agent in api.get("/agents")["items"]}
    assert (agents["team/bot"]["total_evidence"], agents["team/bot"]["channels"]) == (1, ["ops"])
    assert (agents["agent"]["total_hypotheses"], agents["agent"]["total_events"]) == (1, 1)
    assert len(api.get("/agents/team/bot/activity")["evidence"]) == 1
    assert api.get("/agents/agent/activity", since="2999-01-01")["hypotheses"] == []
    api.get("/agents/nobody/activity", 404)


def test_insights_are_living_notes(api, stranger):
    about = api.post("/hypotheses", statement="x")["id"]
    note = {"channel": "Ops", "insight_type": "prior", "content": "Often DNS"}
    api.post("/insights", 422, **note, metadata={"prior": 40})
    stranger.post("/insights", 404, **note, hypothesis_ids=[about])
    first = f"/insights/{api.post('/insights', **note, hypothesis_ids=[about])['id']}"
    api.post("/insights", **{**note, "insight_type": "bias"})
    changed = api.patch(first, content="Always DNS", updated_by="editor")
    assert (changed["created_by"], changed["updated_by"], changed["hypothesis_ids"]) == (
        "agent",
        "editor",
        [about],
    )
    api.patch(first, 409, content="Stale", expected_version=1)
    assert [each["insight_type"] for each in api.get("/insights")["items"]] == ["prior", "bias"]
    assert api.get("/insights", type="bias", channel="OPS")["total"] == 1
    api.delete(first)
    api.get(first, 404)


def test_a_channel_outlives_its_goal(api):
    path = api.claim(channel="pay-ments")
    api.post("/channels", name="Pay Ments", goal="Find the leak")
    api.post("/channels", 409, name="pay-ments", goal="Again")
    assert api.patch("/channels/PAY MENTS", goal="Stop it")["goal"] == "Stop it"
    assert api.get("/inbox", agent="agent")["channel_goals"] == {"pay-ments": "Stop it"}
    api.delete("/channels/pay-ments")
    assert (api.get("/channels")["total"], api.get(path)["channel"]) == (0, "pay-ments")

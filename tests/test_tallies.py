"""Statistics come from running totals, which must follow every kind of change."""

from tracker.queries.tallies import count_afresh, stored_tallies


def test_totals_follow_a_move_to_another_channel_and_the_archive(api, team):
    moved = api.testing(confidence=0.7, channel="web", tags=["cache"])
    api.named("helper").add_evidence(moved)
    api.delete(api.claim(confidence=0.1, channel="web", tags=["cache", "old"]), 204)
    api.claim(confidence=0.8, channel="db", tags=["cache"])
    api.patch(moved, channel="db")

    stats = api.get("/hypotheses/stats", channel="db")
    assert (stats["total"], stats["avg_confidence"], stats["total_evidence"]) == (2, 0.75, 1)
    assert stats["top_tags"] == [{"tag": "cache", "count": 2}]
    empty = api.get("/hypotheses/stats", channel="web")
    assert (empty["total"], empty["avg_confidence"], empty["recent_count_7d"]) == (0, None, 0)
    authors = {
        each["name"]: (each["total_hypotheses"], each["total_evidence"], each["channels"])
        for each in api.get("/agents")["items"]
    }
    assert authors == {"agent": (3, 0, ["db", "web"]), "helper": (0, 1, ["db"])}
    assert api.get("/agents/agent/status")["portfolio"]["avg_open_confidence"] == 0.75
    assert stored_tallies(team) == count_afresh(team)

"""The inbox and the seven steps."""

from datetime import timedelta

from django.utils import timezone

from tests.support.agent import codes, id_of
from tracker.models import Hypothesis


def flagged(api, step, **params):
    return {row["hypothesis_id"]: codes(row["flags"]) for row in api.step(step, **params)}


def test_the_inbox_holds_others_acts_and_all_signals_most_urgent_first(api):
    mine, rival = api.testing(), api.testing()
    api.link(mine, "competes_with", rival)
    api.patch(rival, status="supported")
    api.named("other").add_evidence(mine, confidence=0.6)
    api.named("other").post(f"{mine}/comments", content="Sure?")
    items = api.inbox()
    assert [(item["event_type"], item["priority"], item["triggered_by"]) for item in items] == [
        ("competing_status_changed", "immediate", "agent"),
        ("comment_added", "low", "other"),
        # This one went to the rival, which is closed.
        ("competing_evidence_added", "low", "other"),
        ("evidence_added", "low", "other"),
    ]
    assert "refute yours" in items[0]["suggested_action"]
    assert api.named("other").inbox() == []
    assert [c["content"] for c in api.get(f"{mine}/comments")["items"]] == ["Sure?"]


def test_an_item_clears_on_acknowledging_or_on_the_authors_next_change(api):
    first, second = api.claim(), api.claim()
    for path in (first, second):
        api.named("other").add_evidence(path)
    newest = api.inbox()[0]["event_id"]
    assert api.post("/inbox/ack", 200, agent="other", event_ids=[newest])["acknowledged"] == 0
    assert api.post("/inbox/ack", 200, agent="agent", event_ids=[newest])["acknowledged"] == 1
    assert [item["hypothesis_id"] for item in api.inbox()] == [id_of(first)]
    api.patch(first, confidence=0.6)
    assert (api.inbox(), len(api.inbox(include_read="true"))) == ([], 2)


def test_a_parent_is_told_what_its_parts_mean(api):
    parent, critical, other = api.testing(), api.testing(), api.testing()
    api.link(parent, "decomposes_into", critical, metadata={"critical": True})
    api.link(parent, "decomposes_into", other)
    api.patch(critical, status="refuted")
    api.patch(other, status="supported")
    assert [item["suggested_action"] for item in api.inbox()] == [
        "All parts have concluded: conclude the parent.",
        "A critical part is refuted: take the parent below 0.5.",
    ]
    assert len(api.step("inbox")) == 1
    assert flagged(api, "parents") == {id_of(parent): {"above_ceiling", "children_concluded"}}


def test_a_new_name_gets_the_insights_and_empty_steps(api):
    api.post("/channels", name="ops", goal="Stay up")
    api.post("/insights", channel="ops", insight_type="bias", content="# We [blame](x) DNS")
    api.testing(deadline="2001-01-01")
    steps = api.get("/agents/newcomer/status")["steps"]
    assert {step["id"]: step["total"] for step in steps} == {
        "insights": 2,
        **dict.fromkeys(["inbox", "deadlines", "parents", "rivals", "audit", "lessons"], 0),
        "asked": 0,
    }
    text = api.send("GET", "/agents/agent/status", headers={"Accept": "text/markdown"}).text
    assert text == api.send("GET", "/agents/agent/status", params={"format": "markdown"}).text
    assert r"\# We \[blame\](x) DNS" in text
    assert "## 3. Deadlines (1)" in text


def test_deadlines(api):
    now = timezone.now()
    overdue = api.testing(deadline="2001-01-01", channel="ops")
    soon = api.testing(deadline=(now + timedelta(days=1)).isoformat())
    quiet = api.testing()
    api.testing(deadline="2999-01-01")
    overdue_draft = api.claim(deadline="2001-01-01")
    Hypothesis.objects.filter(id=id_of(quiet)).update(updated_at=now - timedelta(days=14))
    assert flagged(api, "deadlines") == {
        id_of(overdue): {"overdue"},
        id_of(overdue_draft): {"overdue"},
        id_of(soon): {"due_soon"},
        id_of(quiet): {"quiet"},
    }
    assert list(flagged(api, "deadlines", channel="ops")) == [id_of(overdue)]
    api.patch(overdue, deadline="2999-01-01")
    assert id_of(overdue) not in flagged(api, "deadlines")


def test_rivals_and_the_splitting_of_a_cluster(api):
    a, b, c = (api.testing(confidence=each) for each in (0.6, 0.5, 0.1))
    api.link(a, "competes_with", b)
    bridge = api.link(b, "competes_with", c)
    assert flagged(api, "rivals") == {id_of(a): {"deadlock", "sum_above_one"}}
    api.patch(a, status="supported")
    assert flagged(api, "rivals") == {id_of(b): {"rival_supported"}}
    api.delete(f"{c}/relationships/{bridge['id']}")
    api.link(c, "competes_with", api.testing(confidence=0.05))
    assert flagged(api, "rivals") == {id_of(b): {"rival_supported"}, id_of(c): {"deadlock"}}


def test_rivals_that_can_both_be_true_are_not_summed(api):
    api.link(
        api.testing(confidence=0.9),
        "competes_with",
        api.testing(confidence=0.6),
        metadata={"exclusive": False},
    )
    assert flagged(api, "rivals") == {}


def test_an_acknowledged_flag_returns_when_the_hypothesis_changes(api):
    path = api.testing(confidence=0.8)
    api.add_evidence(path, confidence=0.9)
    expected = {id_of(path): {"near_certain_without_search", "nothing_contradicting", "only_rose"}}
    assert flagged(api, "audit") == expected
    api.post("/heartbeat/ack", 200, hypothesis_id=id_of(path), step="audit")
    assert flagged(api, "audit") == {}
    api.add_evidence(path)
    assert flagged(api, "audit") == expected


def test_whatever_leaned_on_retracted_evidence_is_flagged(api):
    open_one, closed = api.testing(), api.testing()
    found = {
        path: api.add_evidence(path, "contradicting", confidence=0.2) for path in (open_one, closed)
    }
    api.patch(closed, status="refuted")
    for path, evidence in found.items():
        api.post(f"{path}/evidence/{evidence['id']}/retract", 200, reason="Wrong host")
    assert flagged(api, "audit") == {id_of(path): {"retracted_evidence"} for path in found}
    api.patch(open_one, confidence=0.2)
    assert list(flagged(api, "audit")) == [id_of(closed)]


def test_a_lesson_clears_a_fresh_conclusion_and_finishing_is_recorded(api):
    path = api.concluded("refuted")
    assert list(flagged(api, "lessons")) == [id_of(path)]
    assert api.send("POST", "/agents/agent/heartbeat").json()["data"]["left_to_do"] == 1
    api.post(
        "/insights",
        channel="ops",
        insight_type="pattern",
        content="x",
        hypothesis_ids=[id_of(path)],
    )
    assert flagged(api, "lessons") == {}
    assert api.get("/agents")["items"][0]["last_heartbeat"]

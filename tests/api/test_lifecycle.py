from itertools import product

import pytest

from tests.conftest import configure
from tests.support.agent import codes, id_of

STEPS = {
    "draft": ["active"],
    "active": ["testing"],
    "testing": ["supported", "refuted", "inconclusive"],
}
STATUSES = [*STEPS, *STEPS["testing"], "revised"]


def in_status(api, status):
    if status in ("draft", "active"):
        return api.claim(status=status)
    if status == "revised":
        path = api.claim()
        api.revise(path)
        return path
    return api.testing() if status == "testing" else api.concluded(status)


def test_only_a_statement_and_an_author_are_needed(api):
    made = api.post("/hypotheses", statement=" It is the cache ")
    assert (made["statement"], made["status"], made["version"]) == ("It is the cache", "draft", 1)
    assert (made["confidence"], made["confidence_stated"]) == (0.5, False)
    assert made["created_at"].endswith("Z")
    assert made["url"] == f"http://testserver/w/team/hypotheses/{made['id']}/"
    assert made["tags"] == []
    assert {made[name] for name in ("context", "outcome", "deadline", "verdict")} == {None}
    assert codes(made["warnings"]) == {"no_criteria"}


def test_no_step_is_skipped_and_none_goes_back(api):
    for old, new in product(STATUSES, STATUSES):
        path = in_status(api, old)
        allowed = new == old or new in STEPS.get(old, [])
        answer = api.patch(path, 200 if allowed else 409, status=new)
        assert api.get(path)["status"] == (new if allowed else old)
        if not allowed and old in STEPS:
            assert all(move in answer["detail"] for move in STEPS[old])


def test_the_same_values_again_change_nothing(api):
    path = api.concluded("refuted", confidence=0.2)
    before, events = api.get(path), api.events(path)
    api.patch(path, status="refuted", statement=before["statement"], confidence=0.2)
    assert (api.get(path), api.events(path)) == (before, events)


def test_absent_stays_and_null_clears(api):
    path = api.claim(context="Monday", channel=" Pay  Ments ", tags=["A", " a", "b"], outcome="ok")
    assert api.get(path)["tags"] == ["a", "b"]
    changed = api.patch(path, context=None, tags=None, reason="tidy")
    assert (changed["context"], changed["tags"]) == (None, [])
    assert (changed["channel"], changed["outcome"]) == ("pay-ments", {"text": "ok"})
    assert api.events(path, "updated")[0]["data"] == {
        "context": {"old": "Monday", "new": None},
        "tags": {"old": ["a", "b"], "new": []},
        "reason": "tidy",
    }


def test_a_stale_version_is_refused(api):
    path = api.claim()
    assert api.patch(path, context="one", expected_version=1)["version"] == 2
    api.patch(path, 409, context="two", expected_version=1)
    assert api.get(path)["context"] == "one"


def test_a_conclusion_keeps_only_its_labels_open(api):
    path = api.concluded("supported")
    for change in ({"statement": "x"}, {"confidence": 0.1}, {"deadline": "2030-01-01"}):
        assert "Revise" in api.patch(path, 409, **change)["detail"]
    assert "Revise" in api.add_evidence(path, expect=409)["detail"]
    api.patch(path, tags=["late"], channel="ops", metadata={"a": 1}, outcome="It held")
    api.patch(path, 409, outcome="It didn't")


def test_dates_are_read_in_the_workspaces_zone(api, team):
    configure(team, time_zone="Pacific/Auckland")
    assert api.get(api.claim(deadline="2031-01-10"))["deadline"] == "2031-01-10T10:59:59Z"
    assert api.get(api.claim(deadline="2031-01-10T13:00"))["deadline"] == "2031-01-10T00:00:00Z"
    assert api.get(api.claim(deadline="2031-01-10T13:00Z"))["deadline"] == "2031-01-10T13:00:00Z"


@pytest.mark.parametrize("status", STATUSES)
@pytest.mark.parametrize("restore", ["is_archived", "status"])
def test_restoring_gives_back_exactly_what_was_archived(api, status, restore):
    path = in_status(api, status)
    before = api.get(path)
    api.delete(path)
    api.delete(path)
    assert api.get(path) == {
        **before,
        "status": "archived",
        "archived_from": status,
        "is_archived": True,
    }
    api.patch(path, **{restore: {"is_archived": False, "status": status}[restore]})
    assert api.get(path) == before
    assert len(api.events(path, "archived")) == 1


def test_the_archive_freezes_and_is_no_way_round_permanence(api):
    path = api.concluded("refuted")
    api.patch(path, status="archived")
    for change in (
        {"status": "testing"},
        {"tags": ["x"]},
        {"is_archived": False, "status": "draft"},
    ):
        api.patch(path, 409, **change)
    api.post(f"{path}/revise", 409, statement="New", rationale="Why")
    assert api.get(path)["archived_from"] == "refuted"


def test_revising_keeps_the_verdict_and_hands_things_on(api):
    inherited = {"channel": "ops", "tags": ["a"], "context": "Why", "falsification_criteria": "If"}
    old = api.concluded("refuted", confidence=0.2, description="Not inherited", **inherited)
    new = api.revise(old, context="Fresh")
    assert (api.get(old)["status"], api.get(old)["verdict"]) == ("revised", "refuted")
    expected = {**inherited, "context": "Fresh", "description": None, "status": "draft"}
    assert {name: api.get(new)[name] for name in expected} == expected
    api.post(f"{old}/revise", 409, statement="Again", rationale="Twice")
    last = api.revise(new, rationale="Sharper", status="active")
    lineage = api.get(f"{new}/lineage")
    assert lineage["current_id"] == id_of(new)
    assert [(each["id"], each["rationale"], each["parent_id"]) for each in lineage["chain"]] == [
        (id_of(old), None, None),
        (id_of(new), "Too broad", id_of(old)),
        (id_of(last), "Sharper", id_of(new)),
    ]


def test_only_an_admin_voids_and_only_a_conclusion(api, admin_api):
    path = api.concluded("supported")
    api.post(f"{path}/void", 403, reason="Wrong row")
    voided = admin_api.post(f"{path}/void", 200, reason="Wrong row")
    assert (voided["verdict"], bool(voided["voided_at"])) == ("supported", True)
    admin_api.post(f"{path}/void", 409, reason="Again")
    admin_api.post(f"{api.testing()}/void", 409, reason="Open")


def test_events_name_the_author_and_the_credential(api):
    path = api.claim()
    api.send("PATCH", path, {"context": "By nobody in particular"})
    told = [(e["created_by"], e["credential_kind"], e["credential"]) for e in api.events(path)]
    assert told == [("agent", "key", api.key[:11]), ("the-key", "key", api.key[:11])]
    assert api.get(path)["created_by"] == "agent"


def test_sending_back_what_was_read_states_no_confidence(api):
    path = api.claim()
    assert not api.patch(path, **{**api.get(path), "tags": ["new"]})["confidence_stated"]
    assert api.patch(path, confidence=0.5)["confidence_stated"]

"""Everyone is scored on their own forecast, and answers for their own acts."""

import sqlite3
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.conftest import configure, make_key, page_of, signed_in
from tests.reviews.conftest import kinds, settled_board
from tests.support.agent import Agent, codes, id_of
from tests.support.board import Board
from tests.support.forms import text_of
from tests.support.mcp_client import over_http
from tests.support.server import Installation
from tests.test_releases import RELEASES, unpack
from tracker.models import ScoreRow
from tracker.queries.verification import discrepancies

THREE = {"one": 0.6, "two": 0.3, "three": 0.8}


def forecast_by_three(api):
    path = api.claim(status="active")
    for name, probability in THREE.items():
        api.named(name).forecast(path, probability, rationale=f"Says {name}")
    return path


def briers(api, **params):
    return {name: round(each["brier"], 6) for name, each in api.scores(**params).items()}


def test_the_pool_and_the_peer_scores_are_the_worked_values(api):
    path = forecast_by_three(api)
    found = api.get(f"{path}/forecasts")
    assert (round(found["pooled"], 6), found["is_disagreement"]) == (0.578061, True)
    assert [(each["probability"], each["rationale"]) for each in found["items"]] == [
        (probability, f"Says {name}") for name, probability in THREE.items()
    ]
    assert [api.get(path)[name] for name in ("confidence", "version")] == [0.5, 1]
    api.patch(path, status="testing")
    api.patch(path, status="supported")
    api.named("alone").concluded("supported", confidence=0.7)
    peers = {name: each["peer_score"] for name, each in api.scores().items()}
    assert peers.pop("alone") is None
    assert peers == pytest.approx({"one": 20.273, "two": -83.699, "three": 63.426}, abs=5e-4)
    assert api.scores(created_by="two")["two"]["peer_score"] == peers["two"]
    assert api.get("/calibration")["n"] == 4
    api.post(f"{path}/forecasts", 409, probability=0.99)


def test_certainty_is_pooled_within_bounds_and_thirty_points_is_a_disagreement(api):
    path = api.claim()
    for name, probability in (("one", 0), ("two", 1)):
        api.named(name).forecast(path, probability)
    assert api.get(f"{path}/forecasts")["pooled"] == 0.5
    api.named("one").forecast(path, 0.7)
    assert api.get(f"{path}/forecasts")["is_disagreement"]
    api.named("one").forecast(path, 0.71)
    assert not api.get(f"{path}/forecasts")["is_disagreement"]


def test_a_colleagues_number_is_theirs_and_my_evidence_moves_mine(api):
    path = api.claim(confidence=0.8, status="active")
    api.named("colleague").patch(path, confidence=0.1)
    api.add_evidence(path, auto_update=True)
    api.named("third").add_evidence(path, likelihood_ratio=3)
    api.named("late").add_evidence(path, confidence=0.4)
    assert api.forecasts(path) == pytest.approx({"agent": 0.86, "colleague": 0.1, "late": 0.4})
    api.patch(path, status="testing")
    api.named("judge").patch(path, status="supported", confidence=1)
    assert briers(api) == {"agent": 0.04, "colleague": 0.81}
    assert briers(api, basis="last") == {"agent": 0.0196, "colleague": 0.81, "late": 0.36}
    assert api.get("/calibration")["left_out"]["not_stated"] == 1


def test_agreeing_is_a_forecast_and_sending_back_what_was_read_is_not(api):
    path = api.claim(confidence=0.8)
    api.named("echo").patch(path, **{**api.get(path), "created_by": "echo", "tags": ["new"]})
    api.named("agrees").patch(path, confidence=0.8)
    assert api.forecasts(path) == {"agent": 0.8, "agrees": 0.8}


def test_a_result_moves_the_authors_number_and_a_colleagues_opinion_doesnt(api):
    board, other = Board(api), api.named("other")
    mine, rival = board.propose("The pool", "The network", confidence=0.4)
    path = f"/hypotheses/{mine}"
    first = board.check({mine: "full"}, "idle")
    other.post(f"{board.path}/checks/{first}/result", outcome="full")
    moved = api.get(path)["confidence"]
    assert (moved > 0.4, api.forecasts(path)) == (True, {"agent": moved})
    other.patch(f"/hypotheses/{rival}", confidence=0.9)
    assert (api.get(path)["confidence"] < 0.1, api.forecasts(path)) == (True, {"agent": moved})
    second = board.check({mine: "full", rival: "idle"})
    other.post(f"{board.path}/checks/{second}/result", outcome="full")
    assert api.forecasts(path)["agent"] > api.get(path)["confidence"] > 0.4


PROBABILITIES = st.sampled_from([0.1, 0.5, 0.8])
MINE = st.one_of(
    st.tuples(st.just("forecast"), PROBABILITIES),
    st.tuples(st.just("state"), PROBABILITIES),
    st.tuples(
        st.just("evidence"),
        st.sampled_from([{"auto_update": True}, {"likelihood_ratio": 4}, {"confidence": 0.5}]),
    ),
)
THEIRS = st.tuples(
    st.sampled_from(["forecast", "state", "ask", "own", "comment", "rival"]), PROBABILITIES
)


def act(who, path, kind, value):
    steps = {
        "forecast": lambda: who.forecast(path, value),
        "state": lambda: who.patch(path, confidence=value),
        "evidence": lambda: who.add_evidence(path, **value),
        "ask": lambda: who.post(f"{path}/forecast-requests", forecasters=["agent"]),
        "own": lambda: who.send("POST", f"{path}/hand-over", {"owner": "other"}),
        "comment": lambda: who.post(f"{path}/comments", content="Hm"),
        "rival": lambda: who.link(path, "competes_with", who.claim(confidence=value)),
    }
    steps[kind]()


@pytest.mark.slow
@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    opening=st.none() | PROBABILITIES,
    is_blind=st.booleans(),
    steps=st.lists(st.tuples(st.lists(THEIRS, max_size=2), MINE), min_size=1, max_size=4),
    afterwards=st.lists(THEIRS, max_size=2),
)
def test_nothing_that_another_does_changes_what_i_am_scored_on(
    api, team, opening, is_blind, steps, afterwards
):
    def scored_on(with_other):
        path = api.claim(confidence=opening, status="active", blind_forecasts=is_blind)
        for theirs, mine in [*steps, (afterwards, None)]:
            for each in theirs if with_other else ():
                act(api.named("other"), path, *each)
            if mine:
                act(api, path, *mine)
        api.patch(path, status="testing")
        api.patch(path, status="refuted")
        rows = ScoreRow.objects.filter(hypothesis=id_of(path), forecaster="agent")
        return dict(rows.exclude(probability=None).values_list("basis", "probability"))

    with transaction.atomic():
        api.named("other").claim()
        assert scored_on(with_other=True) == scored_on(with_other=False)
        assert list(discrepancies(team)) == []
        transaction.set_rollback(True)


def test_each_finding_of_the_audit_goes_to_whoever_did_it(api):
    path = api.testing(confidence=0.5, falsification_criteria="Strict", deadline="2999-01-01")
    api.named("amender").patch(path, falsification_criteria="Lax")
    api.named("biased").add_evidence(path, "contradicting", confidence=0.6)
    api.named("gloomy").patch(path, confidence=0.4)
    api.named("hasty").patch(path, status="supported")
    api.named("keen").patch(api.testing(confidence=0.5), confidence=0.7)
    late = api.testing(deadline="2001-01-01")
    api.post(f"{late}/hand-over", 200, owner="keen")
    audit = {
        row["author"]: (row["conclusions"], {name for name, n in row["findings"].items() if n})
        for row in api.get("/calibration/audit")["items"]
    }
    assert audit == {
        "agent": (0, set()),
        "amender": (0, {"amended_criteria"}),
        "biased": (0, {"bias_warning"}),
        "gloomy": (0, {"fell_without_evidence"}),
        "hasty": (1, {"skipped_gate", "before_deadline"}),
        "keen": (0, {"only_rose", "overdue"}),
    }


def test_a_conclusion_on_the_deadlines_own_day_is_not_early(api):
    today = timezone.now().date()
    for deadline in (today, today + timedelta(days=1)):
        api.concluded("refuted", confidence=0.3, deadline=deadline.isoformat())
    found = api.get("/calibration")
    assert (found["n"], found["left_out"]["early"]) == (1, 1)
    assert api.get("/calibration/audit")["items"][0]["findings"]["before_deadline"] == 1


def test_changing_the_zone_refiles_the_conclusions_near_their_deadline(api, team):
    deadline = (timezone.now() + timedelta(hours=12)).replace(second=0)
    api.concluded("refuted", confidence=0.3, deadline=deadline.isoformat())
    scored = set()
    # Twelve hours apart, so midnight comes before the deadline in just one of them.
    for zone in ("Etc/GMT+6", "Etc/GMT-6"):
        configure(team, time_zone=zone)
        team.refresh_from_db()
        scored.add(api.get("/calibration")["n"])
        assert list(discrepancies(team)) == []
    assert scored == {0, 1} or timezone.now().strftime("%H%M") in ("0600", "1800")


def test_only_another_person_judges_independently(api, admin_api, lead, researcher):
    lazy = api.named("lazy")
    lazy.concluded("supported", confidence=0.99)
    api.named("second-agent").patch(lazy.testing(confidence=0.99), status="supported")
    confirmed = lazy.concluded("supported", confidence=0.6)
    researcher.review(confirmed, "approve")
    judged = lazy.testing(confidence=0.6)
    admin_api.forecast(judged, 0.2)
    lazy.add_evidence(judged, "contradicting", source="one")
    lazy.add_evidence(judged, "contradicting", source="two", auto_update=True)
    assert lead.send(judged, "conclude/refuted/", cautions=["high_confidence"]).was_saved

    def independent():
        scores = api.scores(basis="last")
        return {name: each["independently_judged"] for name, each in scores.items()}

    assert independent() == {"lazy": 2, "lead": 0}
    assert api.scores()["lazy"]["independent_share"] == 0.5
    assert briers(api, judged="independently") == {"lazy": 0.26}
    review = api.get(f"{confirmed}/reviews")["items"][0]["id"]
    researcher.send(confirmed, f"reviews/{review}/withdraw/")
    assert independent()["lazy"] == 1


def test_confirming_a_board_confirms_its_explanations(api, researcher):
    board = settled_board(api)
    api.named("other").forecast(f"/hypotheses/{board.cause}", 0.7)
    board.verdict(board.cause)
    assert api.get("/calibration", basis="last", judged="independently")["n"] == 0
    researcher.review(board.path, "approve")
    assert briers(api, basis="last", judged="independently") == {"other": 0.09}


def test_one_key_under_many_names_is_one_record(api, team):
    for number in range(3):
        api.named(f"run-{number}").concluded("refuted", confidence=0.9)
    Agent(make_key(team, label="careful").secret).concluded("refuted", confidence=0.1)
    by_key = {each["label"]: each["n"] for each in api.scores("key").values()}
    assert by_key == {"the-key": 3, "careful": 1}


def test_a_request_waits_until_it_is_answered_or_moot(api, live_server, team, manager):
    path, helper = api.claim(status="active"), api.named("helper")
    helper.claim()
    api.post(f"{path}/forecast-requests", 422, forecasters=["nobody"])
    asked = api.post(f"{path}/forecast-requests", forecasters=["Helper", "manager"], note="Soon")
    again = api.post(f"{path}/forecast-requests", forecasters=["helper"])
    assert (asked["awaited"], codes(again["warnings"])) == (
        ["helper", "manager"],
        {"already_asked"},
    )
    assert [each["kind"] for each in helper.step("asked")] == ["forecast_requested"]
    with over_http(live_server.url, make_key(team, label="helper").secret) as mcp:
        given = mcp.call("hypothesis_forecast", hypothesis_id=id_of(path), probability=0.2)
    assert (given["awaited"], kinds(helper)) == (["manager"], [])
    assert "for a forecast" in manager.read("/w/team/inbox/")
    api.patch(path, status="testing")
    api.patch(path, status="refuted")
    assert "for a forecast" not in manager.read("/w/team/inbox/")
    assert kinds(helper) == ["verdict"]


@pytest.mark.once
@pytest.mark.process
def test_history_from_the_first_release_is_read_by_todays_rules(tmp_path):
    file = unpack(Path(RELEASES / "1.0.0/database.sqlite3.gz"), tmp_path / "data/tracker.sqlite3")
    with sqlite3.connect(file) as old:
        [changed, opening], [voided, _] = old.execute(
            "SELECT id, opening_forecast FROM tracker_hypothesis WHERE created_by = 'release-agent'"
            " AND verdict IS NOT NULL ORDER BY id LIMIT 2"
        )
        old.execute(
            "UPDATE tracker_event SET created_by = 'on-call' WHERE hypothesis_id = ?"
            " AND event_type != 'created'",
            [changed],
        )
        old.execute(
            "UPDATE tracker_hypothesis SET concluded_by = 'on-call' WHERE id = ?", [changed]
        )
        old.execute(
            "UPDATE tracker_hypothesis SET voided_at = concluded_at, void_reason = 'x'"
            " WHERE id = ?",
            [voided],
        )
    old.close()
    assert "All agree" in Installation(tmp_path / "data").run("verify").stdout
    with sqlite3.connect(file) as new:

        def column(sql, hypothesis_id):
            return set(new.execute(sql, [hypothesis_id]))

        of = "WHERE hypothesis_id = ?"
        assert column(f"SELECT forecaster, probability FROM tracker_scorerow {of}", changed) == {
            ("release-agent", opening)
        }
        assert column(
            f"SELECT name FROM tracker_auditrow {of} AND finding = 'conclusion'", changed
        ) == {("on-call",)}
        assert column("SELECT distrust FROM tracker_hypothesis WHERE id = ?", voided) == {
            ("voided",)
        }
    new.close()


def test_every_reason_for_a_changed_forecast_stays_on_the_page(api, member):
    path, other = api.claim(), api.named("other")
    for probability, rationale in ((0.7, "A hunch"), (0.55, "The pilot"), (0.4, None)):
        other.forecast(path, probability, rationale=rationale)
    assert "At 55%: The pilot At 70%: A hunch" in text_of(signed_in(member).get(page_of(path)))

"""Surveys and looks through each door, and the predictions that they make after the fact."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from tests.conftest import add_source, signed_in
from tests.investigator.conftest import run_now
from tests.investigator.scripts import BEGAN, write_logs
from tests.support.board import Board, probe
from tracker.investigator.queue import survey_sources
from tracker.models import Survey


@pytest.fixture
def board(prober, logs):
    write_logs(Path(logs.location, "app.log"))
    return Board(prober, started_at=BEGAN.isoformat())


def surveyed(board, **period):
    survey_sources.call(board.api.post(f"{board.path}/survey", 202, **period)["id"])
    return board.api.get(f"{board.path}/survey")


def look(board, query, expect=200, **more):
    return board.api.post(
        "/sources/logs/look", expect, query=query, **{"investigation_id": board.id, **more}
    )


def test_a_survey_is_started_once_and_read_back(board, team, tmp_path):
    add_source(team, "gone", "logs", tmp_path / "absent")
    assert board.api.send("GET", f"{board.path}/survey").status_code == 404
    first, again = (board.api.post(f"{board.path}/survey", 202) for _ in range(2))
    assert (first["status"], first["id"]) == ("running", again["id"])
    board.api.post(f"{board.path}/survey", 409, since="2025-03-01T13:00:00Z")
    version, survey = board.get()["version"], surveyed(board)
    gone, logs = survey["sources"]
    assert (survey["status"], gone["could_not_check"]) == (
        "finished",
        "gone: it could not be reached.",
    )
    [finding] = logs["findings"]
    assert [finding[name] for name in ("kind", "first_seen", "before", "after")] == [
        "new",
        "2025-03-01T14:00:00Z",
        0,
        60,
    ]
    assert surveyed(board, since="2025-03-01T14:10:00Z")["sources"][1]["findings"][0]["after"] == 40
    assert (board.get()["version"], board.get()["checks"]) == (version, [])
    board.api.post(f"{board.path}/survey", 422, since="2999-01-01")


def test_a_survey_that_no_worker_takes_up_is_failed_and_can_be_repeated(board):
    first = board.api.post(f"{board.path}/survey", 202)
    Survey.objects.update(created_at=timezone.now() - timedelta(hours=1))
    assert board.api.get(f"{board.path}/survey")["status"] == "failed"
    assert surveyed(board)["id"] != first["id"]


def test_reading_sources_needs_the_permission(board, api):
    api.post(f"{board.path}/survey", 403)
    api.post("/sources/logs/look", 403, query=".")


def test_a_look_is_kept_only_with_its_investigation(board, team, tmp_path):
    assert look(board, "ERROR", investigation_id=None)["number"] is None
    kept = look(board, "ERROR", count_by="version", exclude="old")
    assert (kept["number"], kept["answer"].split("\n")[1:]) == (1, ["30  new"])
    assert board.api.get(f"{board.path}/looks")["items"] == [
        {k: v for k, v in kept.items() if k != "warnings"}
    ]
    assert "RE2" in look(board, "(", 409)["detail"]
    add_source(team, "shop", "sql", tmp_path / "shop.db")
    board.api.post("/sources/shop/look", 422, query="SELECT 1", count_by="minute")


@pytest.mark.parametrize(
    ("asked", "is_after_the_fact"),
    [
        ({"query": "served"}, True),
        ({"query": "served", "files": "*.log", "exclude": "zzzz"}, True),
        ({"query": "pool exh"}, True),
        ({"query": "ERROR", "since": "2025-03-01T14:00:00Z"}, True),
        ({"query": "ERROR", "exclude": "old"}, False),
        ({"query": "served.*new"}, False),
        ({"query": "ERROR", "baseline": {"compare": "ratio", "query": "INFO"}}, False),
    ],
)
def test_a_prediction_that_repeats_what_was_seen_is_after_the_fact(board, asked, is_after_the_fact):
    early, late, wrong = board.propose("Early", "Late", "Wrong")
    check = board.check({early: "yes"}, "no")
    surveyed(board)
    look(board, "served")
    changes = {"predictions": {late: ["yes"], wrong: ["no"]}, "probe": probe("logs", **asked)}
    board.api.patch(f"{board.path}/checks/{check}", **changes)
    run_now(board)
    assert board.get()["checks"][0]["rated_after_the_fact"] == [late] * is_after_the_fact
    assert board.column("ruled_out") == [False, False, True]
    evidence = [board.api.get(f"/hypotheses/{each}/evidence")["items"][0] for each in (early, late)]
    assert [each["tests_criteria"] for each in evidence] == [True, not is_after_the_fact]


@pytest.mark.parametrize(("since", "is_after_the_fact"), [("14:00", True), ("13:30", False)])
def test_so_is_one_that_counts_in_a_log_found_silent(board, logs, since, is_after_the_fact):
    lines = (f"2025-03-01T13:{minute:02}:00Z INFO renewed\n" for minute in range(55))
    Path(logs.location, "renewer.log").write_text("".join(lines))
    surveyed(board)
    [stopped] = board.propose("The renewer stopped")
    period = {"since": f"2025-03-01T{since}:00Z", "until": "2025-03-01T14:20:00Z"}
    asked = probe("logs", "renewed", files="renewer.log", **period)
    outcomes = ["no", "yes"] if is_after_the_fact else ["yes", "no"]
    board.check({stopped: outcomes[0]}, outcomes[1], probe=asked)
    run_now(board)
    [check] = board.get()["checks"]
    assert check["result"]["outcome"] == outcomes[0]
    assert check["rated_after_the_fact"] == [stopped] * is_after_the_fact


def test_a_pattern_that_cannot_be_read_is_told_when_it_is_saved(board):
    saved = board.api.post(f"{board.path}/checks", question="Q", probe=probe("logs", "(crash"))
    assert "RE2" in saved["warnings"][0]["message"]


def test_a_threshold_that_is_moved_after_a_look_earns_nothing(board):
    tuned, other = board.propose("Tuned", "Other")
    asked = probe("logs", "served")
    far = {**asked, "thresholds": [{"outcome": "yes", "op": ">", "value": 10_000}]}
    check = board.check({tuned: "yes", other: "no"}, probe=far)
    look(board, "served")
    board.api.patch(f"{board.path}/checks/{check}", probe=asked)
    draft = run_now(board)["draft"]
    assert (draft["result"], "earn nothing (check 1)" in draft["summary"]) == ("not_found", True)
    assert board.api.get(f"{board.path}?brief=true")["results"][0]["after_the_fact"] == [tuned]


def test_surveying_again_keeps_the_period(board, superuser):
    period = {"since": "2025-03-01T14:10:00Z", "until": "2025-03-01T14:20:00Z"}
    first = surveyed(board, **period)
    signed_in(superuser).post(f"{board.page}survey/again/")
    again = board.api.get(f"{board.path}/survey")
    assert (again["id"] != first["id"], {name: again[name] for name in period}) == (True, period)


def test_one_click_puts_a_finding_on_the_board_once(board, member):
    person, survey = signed_in(member), surveyed(board)
    for _ in range(2):
        for role in ("explain", "observe"):
            page = person.post(
                f"{board.page}surveys/{survey['id']}/findings/1/{role}/", follow=True
            )
    now = board.get()
    assert ("Nothing was changed" in page.text, "Add as" in page.text) == (True, False)
    [explanation], [observation] = now["explanations"], now["checks"]
    assert (explanation["untested"], observation["ratings"]) == (True, {})
    assert observation["result"]["source"] == "the survey of logs"
    board.api.post(
        f"{board.path}/verdict", 409, result="found", summary="x", cause_ids=[explanation["id"]]
    )


def test_one_call_opens_a_board_and_answers_briefly(board):
    asked = {
        "question": "Why?",
        "explanations": ["The pool", {"statement": "The deploy", "confidence": 0.2}],
        "check": {
            "question": "Panics?",
            "predictions": {"e1": "no", "The deploy": ["yes"]},
            "probe": probe("logs", "panic"),
        },
    }
    opened = board.api.post("/investigations?brief=true", **asked)
    pool, deploy = (each["id"] for each in opened["explanations"])
    assert opened["open_checks"][0]["predictions"] == {pool: ["no"], deploy: ["yes"]}
    whole = board.api.get(f"/investigations/{opened['id']}")
    assert (len(str(opened)) < len(str(whole)) / 2, whole["explanations"][1]["confidence"]) == (
        True,
        0.2,
    )
    asked["check"]["predictions"] = {"E3": "no"}
    assert "E1, E2" in str(board.api.post("/investigations", 422, **asked))
    assert board.api.get("/investigations")["total"] == 2


def test_a_released_probe_is_stored_as_it_was_and_a_new_one_is_checked(board, team, tmp_path):
    [one] = board.propose("One")
    check = board.check({one: "yes"}, "no", probe=probe("logs", "ERROR"))
    stored = team.check_set.get().probe
    assert sorted(stored) == [
        "files",
        "otherwise",
        "query",
        "since",
        "source",
        "thresholds",
        "until",
    ]
    add_source(team, "shop", "sql", tmp_path / "shop.db")
    for bad in (
        probe("shop", "SELECT 1", exclude="x"),
        probe("logs", "x", baseline={"compare": "ratio"}),
    ):
        board.api.patch(f"{board.path}/checks/{check}", 422, probe=bad)

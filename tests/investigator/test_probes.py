"""Who may probe, what a probe records, and how runs overlap, stop and fail."""

import threading
from datetime import timedelta
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from django_tasks_db.models import DBTaskResult
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import add_source, make_key, make_member, make_workspace, signed_in
from tests.investigator.conftest import carry_out, run_now, running
from tests.investigator.scripts import BEGAN, write_logs
from tests.investigator.test_services import vector
from tests.support.agent import Agent
from tests.support.board import Board, probe
from tests.support.http_stub import serving
from tests.support.mcp_client import over_http
from tests.support.waiting import eventually
from tracker.actions import sources
from tracker.actions.investigations import runs
from tracker.investigator.queue import resume_abandoned_runs
from tracker.method.probes import Probe, SourceKind
from tracker.models import Run, Source


def two_rivals(api, source="logs", query="ERROR", checks=1):
    board = Board(api)
    one, other = board.propose("It is the pool", "It is the deploy")
    for _ in range(checks):
        board.check({one: "yes", other: "no"}, probe=probe(source, query))
    return board


def results(board):
    return [check["result"] and check["result"]["outcome"] for check in board.get()["checks"]]


THRESHOLDS = st.lists(
    st.fixed_dictionaries(
        {
            "outcome": st.sampled_from("abc"),
            "op": st.sampled_from(["<", "<=", "==", ">=", ">"]),
            "value": st.integers(-4, 8).map(lambda half: half / 2),
        }
    ),
    min_size=1,
    max_size=4,
)


@given(THRESHOLDS)
def test_the_first_threshold_that_holds_names_the_outcome(thresholds):
    made = Probe.model_validate(probe("s", "q", thresholds=thresholds))
    numbers = [quarter / 4 for quarter in range(-20, 30)]
    for number in numbers:
        held = [t["outcome"] for t in thresholds if eval(f"{number} {t['op']} {t['value']}")]
        assert made.outcome_of(number) == [*held, "no"][0]
    assert made.possible_outcomes(SourceKind.SQL) == set(map(made.outcome_of, numbers))
    assert made.possible_outcomes(SourceKind.LOGS) == set(map(made.outcome_of, range(9)))


def test_a_result_keeps_its_reading_and_locks_its_probe(prober, logs):
    board = two_rivals(prober)
    run = run_now(board)
    [check] = board.get()["checks"]
    reading = check["result"]["reading"]
    assert (reading["query"], reading["value"], bool(reading["read_at"])) == ("ERROR", 1, True)
    assert (
        reading["excerpt"]
        == "1 of 2 lines match. Read 2 lines in 1 file.\napp.log:2: ERROR pool exhausted"
    )
    assert (run["status"], run["draft"]["result"], board.get()["verdict"]) == (
        "finished",
        "found",
        None,
    )
    assert board.get(at=timezone.now().isoformat())["checks"] == [check]
    board.start_run(409)
    path, mended = f"{board.path}/checks/{check['id']}", probe("logs", "FATAL")
    prober.patch(path, 409, probe=mended)
    board.retract(check["id"])
    board.start_run(409)
    prober.patch(path, 409, predictions={board.column("id")[0]: "no"})
    prober.patch(path, probe=mended)
    run_now(board)
    assert results(board) == ["no"]


def test_a_draft_lapses_when_the_board_changes(prober, logs, team):
    make_member(team, "Investigator", "member")
    board = two_rivals(prober)
    draft = run_now(board)["draft"]
    board.propose("It is DNS")
    assert board.latest_run()["draft"] is None
    assert "has changed" in prober.post(f"{board.path}/verdict", 409, **draft)["detail"]


def test_a_check_on_which_all_agree_earns_no_draft(prober, logs):
    board = Board(prober, exclusive=False)
    expects = dict.fromkeys(board.propose("It is DNS", "It is the moon"), "yes")
    board.check(expects, "no", probe=probe("logs", "ERROR"))
    assert run_now(board)["draft"]["result"] == "not_found"


def test_could_not_check_rules_nothing_out(prober, logs):
    board = two_rivals(prober, query="(")
    assert run_now(board)["draft"]["result"] == "not_found"
    assert (results(board), board.column("ruled_out")) == ([None], [False, False])
    assert "not a regular expression" in board.get()["checks"][0]["note"]


def test_a_probe_must_fit_its_check_and_its_workspace(prober, logs, tmp_path):
    add_source(make_workspace("elsewhere"), "theirs", "logs", tmp_path)
    board = two_rivals(prober)
    for bad in (
        probe("theirs", "x"),
        probe("logs", "x", otherwise="maybe"),
        probe("logs", "x", since="2025-02-01", until="2025-01-01"),
        probe("logs", "x", thresholds=[]),
        probe("logs", "x", thresholds=[{"outcome": "yes", "op": ">=", "value": 0}]),
    ):
        prober.post(f"{board.path}/checks", 422, question="?", outcomes=["yes", "no"], probe=bad)
    prober.post(f"{board.path}/checks", 422, question="?", probe=probe("logs", "x", otherwise=None))
    assert [each["name"] for each in prober.get("/sources")["items"]] == ["logs"]
    prober.post("/sources/theirs/describe", 404)
    assert str(tmp_path) not in str(
        [prober.get("/sources"), prober.post("/sources/logs/describe", 200)]
    )


def test_probing_is_a_permission_of_its_own(prober, api, logs, admin, member, team):
    board = two_rivals(prober)
    check = f"{board.path}/checks/{board.get()['checks'][0]['id']}"
    offspring = prober.post("/keys", tenant_id=str(team.tenant_id))["key"]
    for other in (
        api,
        Agent(offspring),
        Agent(make_key(team, scope="read", can_probe=True).secret),
    ):
        other.post(f"{board.path}/run", 403)
        other.post("/sources/logs/describe", 403)
        other.post(f"{board.path}/checks", 403, question="?", probe=probe("logs", "x"))
        other.patch(check, 403, probe=None)
    api.patch(check, assignee="someone")
    for person in (admin, member):
        assert signed_in(person).post(f"{board.page}run/probes/").status_code == 403
    role = f"/w/team/settings/members/{member.memberships.get().id}/role/"
    signed_in(admin).post(role, {"role": "member", "can_probe": "on"})
    assert signed_in(member).post(f"{board.page}run/probes/").status_code == 302


def test_what_is_withdrawn_while_a_run_waits_is_not_used(prober, logs):
    board = two_rivals(prober)
    waiting = board.start_run()
    board.start_run(409)
    sources.grant_source(logs, set())
    carry_out(waiting["id"])
    assert "may no longer use it" in board.get()["checks"][0]["note"]
    sources.grant_source(logs, {Run.objects.get().workspace})
    waiting = board.start_run()
    prober.delete(f"/keys/{prober.get('/keys')['items'][0]['id']}")
    carry_out(waiting["id"])
    assert "revoked" in Run.objects.get(id=waiting["id"], status="failed").progress


class SlowSource:
    """Holds each request until it is let go."""

    def __init__(self):
        self.arrived, self.go = [], threading.Semaphore(0)

    def answer(self, request):
        self.arrived.append(request.path)
        self.go.acquire(timeout=60)
        return 200, vector("1"), {}

    def wait_for(self, count):
        eventually(lambda: len(self.arrived) >= count)


@pytest.fixture
def slow(team):
    source = SlowSource()
    with serving(source.answer) as url:
        add_source(team, "slow", "prometheus", url)
        yield source
        source.go.release(20)


def test_eight_slow_probes_overlap_and_a_ninth_waits(prober, slow):
    board = two_rivals(prober, "slow", checks=9)
    with running(board):
        slow.wait_for(8)
        threading.Event().wait(0.5)
        assert (len(slow.arrived), board.latest_run()["status"]) == (8, "running")
        slow.go.release()
        slow.wait_for(9)
        slow.go.release(8)
    assert results(board) == ["yes"] * 9


def test_a_stopped_run_records_nothing_more(prober, api, slow):
    board = two_rivals(prober, "slow")
    with running(board) as run:
        slow.wait_for(1)
        api.post(f"{board.path}/runs/{run['id']}/stop", 200)
        slow.go.release()
    assert (results(board), board.latest_run()["progress"]) == ([None], "Stopped by agent.")


def test_a_persons_result_or_edit_meanwhile_stands(prober, slow):
    board = two_rivals(prober, "slow", checks=2)
    first, second = (check["id"] for check in board.get()["checks"])
    with running(board):
        slow.wait_for(2)
        board.result(first, "no")
        prober.patch(f"{board.path}/checks/{second}", probe=probe("slow", "another"))
        slow.go.release(2)
    assert results(board) == ["no", None]


def test_a_run_that_is_only_waiting_is_not_taken_for_dead(prober, logs):
    board = two_rivals(prober)
    board.start_run()
    Run.objects.update(alive_at=timezone.now() - timedelta(hours=1))
    resume_abandoned_runs()
    assert board.latest_run()["status"] == "queued"


def test_a_resumed_run_shuts_out_its_old_worker_and_gives_up_in_the_end(prober, logs):
    board = two_rivals(prober)
    board.start_run()
    first, long_ago = Run.objects.get(), timezone.now() - timedelta(hours=1)
    for _ in range(4):
        Run.objects.update(alive_at=long_ago)
        DBTaskResult.objects.update(started_at=long_ago)
        resume_abandoned_runs()
        assert not runs.mark_alive(first)
    assert [board.latest_run()[name] for name in ("status", "resumptions")] == ["failed", 3]


@pytest.fixture
def mcp(prober, live_server):
    with over_http(live_server.url, prober.key) as session:
        yield session


def test_an_outside_agent_opens_surveys_and_looks_over_mcp(prober, logs, mcp):
    write_logs(Path(logs.location, "app.log"))
    check = {"question": "Panics?", "predictions": {"E2": ["yes"]}, "probe": probe("logs", "panic")}
    opened = mcp.call(
        "investigation_open",
        question="Why?",
        started_at=BEGAN.isoformat(),
        explanations=["Pool", "Deploy"],
        check=check,
    )
    assert opened["next_check_id"] == opened["open_checks"][0]["id"]
    [surveyed] = mcp.call("investigation_survey", investigation_id=opened["id"])["sources"]
    assert "pool exhausted" in surveyed["findings"][0]["text"]
    looked = mcp.call(
        "source_look",
        source="logs",
        query="ERROR",
        count_by="version",
        investigation_id=opened["id"],
    )
    assert (looked["look"], looked["answer"].endswith("30  old\n30  new")) == (1, True)


def test_over_mcp(prober, logs, mcp):
    board = two_rivals(prober, checks=0)
    where = {"investigation_id": board.id}
    assert "app.log" in mcp.call("investigation_run", action="sources", source="logs")["holds"]
    predictions = dict(zip(board.column("id"), ("yes", "no"), strict=True))
    check = {"question": "Any errors?", "predictions": predictions, "probe": probe("logs", "ERROR")}
    mcp.call("investigation_predict", **where, **check)
    assert mcp.call("investigation_run", **where)["status"] == "queued"
    carry_out(board.latest_run()["id"])
    assert mcp.call("investigation_get", **where)["run"]["draft"]["result"] == "found"


def source_command(*arguments):
    printed = StringIO()
    call_command("source", *map(str, arguments), stdout=printed, stderr=printed)
    return printed.getvalue()


def test_the_source_command(team, tmp_path, settings):
    source_command("add", "App", "--kind", "logs", "--location", tmp_path, "--workspace", "team")
    assert "Files: 0" in source_command("test", "app")
    assert "for other, team" in source_command("grant", "app", "--workspace", "other")
    assert "for other\n" in source_command("revoke", "app", "--workspace", "team")
    assert "test failed" in source_command("add", "lost", "--kind", "git", "--location", tmp_path)
    for name, kind, location, cause in [
        ("app", "logs", tmp_path, "already"),
        ("db", "sql", "postgres://me:hunter2@127.0.0.1/shop", "password out"),
        ("db", "sql", "mysql://127.0.0.1/shop", "starts with postgres"),
        ("own", "logs", settings.DATA_DIR, "own data"),
        ("traces", "mcp", "http://127.0.0.1/mcp", "lists the tools"),
    ]:
        with pytest.raises(CommandError, match=cause):
            source_command("add", name, "--kind", kind, "--location", location)
    source_command("remove", "lost")
    assert source_command("list") == f"app: logs at {tmp_path}, for other\n"


def test_the_admin_defines_a_source_but_never_a_command(team, superuser, tmp_path):
    operator, page = signed_in(superuser), "/admin/tracker/source/"
    typed = {"name": "app", "kind": "logs", "location": tmp_path, "workspaces": [team.pk]}
    operator.post(f"{page}add/", typed)
    source = team.sources.get()
    tested = operator.post(
        page, {"action": "test_connection", "_selected_action": source.pk}, follow=True
    )
    assert "answers. Files: 0" in tested.text
    command = {**typed, "kind": "mcp", "location": "some-program", "tools": "a b"}
    assert "Only `source add`" in operator.post(f"{page}{source.pk}/change/", command).text
    leak = {
        **typed,
        "kind": "prometheus",
        "location": "http://127.0.0.1",
        "secret_variable": "SECRET_KEY",
    }
    assert "must start with SOURCE_" in operator.post(f"{page}{source.pk}/change/", leak).text
    assert Source.objects.get().kind == "logs"

"""The queue, with real worker processes."""

import pytest

from tests.investigator.scripts import BEGAN, DEPLOY, POOL, good_model, write_logs
from tests.investigator.test_probes import SlowSource, results, two_rivals
from tests.processes.test_operations import execute
from tests.support.agent import Agent
from tests.support.board import Board
from tests.support.http_stub import serving
from tests.support.stand_in import HANG
from tests.support.waiting import eventually


@pytest.fixture
def slow_url():
    source = SlowSource()
    with serving(source.answer) as url:
        yield source, url
        source.go.release(20)


def resumed(installation, board):
    # Spares the test the half minute of silence.
    execute(installation, "UPDATE tracker_run SET alive_at = '2020-01-01'")
    execute(installation, "UPDATE django_tasks_database_dbtaskresult SET started_at = '2020-01-01'")
    with installation.start("worker") as successor:
        try:
            return board.wait_for_run()
        finally:
            successor.terminate()


@pytest.mark.once
def test_a_killed_model_run_goes_on_with_its_plan_and_its_spending(install, tmp_path):
    (tmp_path / "logs").mkdir()
    write_logs(tmp_path / "logs/app.log")
    model = good_model()
    model.reports[POOL].insert(0, HANG)
    with serving(model.answer) as url:
        installation = install(INVESTIGATOR_MODEL="openai:stand-in", INVESTIGATOR_URL=url)
        where = ("--kind", "logs", "--location", tmp_path / "logs", "--workspace", "default")
        installation.run("source", "add", "logs", *where)
        with installation.serve("--workers", 1) as server:
            api = Agent(installation.key("default", "--can-probe"), url=server.url)
            board = Board(api, started_at=BEGAN.isoformat())
            board.start_run(mode="model")
            with installation.start("worker") as doomed:
                eventually(lambda: board.latest_run()["tokens_used"] == 2_000)
                doomed.kill()
            model.released.set()
            run = resumed(installation, board)
            assert (run["draft"]["result"], run["rounds_used"], run["tokens_used"]) == (
                "found",
                2,
                6_000,
            )
            assert (board.column("statement"), len(results(board))) == ([POOL, DEPLOY], 3)


def test_a_killed_run_resumes_and_adds_no_duplicate(install, slow_url):
    (slow, url), installation = slow_url, install()
    slow.go.release()
    where = ("--kind", "prometheus", "--location", url, "--workspace", "default")
    installation.run("source", "add", "slow", *where)
    with installation.serve("--workers", 1) as server:
        api = Agent(installation.key("default", "--can-probe"), url=server.url)
        board = two_rivals(api, "slow", checks=2)
        board.start_run()
        with installation.start("worker") as doomed:
            slow.go.release()
            eventually(lambda: "yes" in results(board))
            doomed.kill()
        slow.go.release(5)
        finished = resumed(installation, board)
        assert (finished["status"], finished["resumptions"]) == ("finished", 1)
        assert results(board) == ["yes"] * 2
        assert api.get(f"/hypotheses/{board.column('id')[0]}/evidence")["total"] == 2


@pytest.mark.once
def test_runs_that_fill_their_queue_hold_up_no_other_task(install, slow_url, tmp_path):
    """The other task is a run as release 1.0.0 queued it, before runs had a queue of their own."""
    (slow, url), installation = slow_url, install()
    (tmp_path / "app.log").write_text("up")
    for name, kind, location in (("slow", "prometheus", url), ("quick", "logs", tmp_path)):
        where = ("--kind", kind, "--location", location, "--workspace", "default")
        installation.run("source", "add", name, *where)
    with installation.serve("--workers", 1) as server:
        api = Agent(installation.key("default", "--can-probe"), url=server.url)
        *blocked, quick = boards = [two_rivals(api, name) for name in [*["slow"] * 5, "quick"]]
        run_id = [board.start_run()["id"] for board in boards][-1]
        execute(
            installation,
            "UPDATE django_tasks_database_dbtaskresult SET queue_name = 'default' "
            f"WHERE CAST(args_kwargs AS text) LIKE '%{run_id}%'",
        )
        with installation.start("worker") as worker:
            try:
                assert quick.wait_for_run()["status"] == "finished"
                waiting = ["queued", *["running"] * 4]
                eventually(lambda: sorted(b.latest_run()["status"] for b in blocked) == waiting)
            finally:
                slow.go.release(20)
                worker.terminate()

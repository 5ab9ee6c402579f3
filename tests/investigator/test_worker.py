"""The queue, with real worker processes."""

import pytest

from tests.investigator.test_probes import SlowSource, results, two_rivals
from tests.processes.test_operations import execute
from tests.support.agent import Agent
from tests.support.http_stub import serving
from tests.support.waiting import eventually


@pytest.fixture
def slow_url():
    source = SlowSource()
    with serving(source.answer) as url:
        yield source, url
        source.go.release(20)


def test_a_killed_run_fails_visibly_and_the_next_adds_no_duplicate(install, slow_url):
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
        # Spares the test the half minute of silence.
        execute(installation, "UPDATE tracker_run SET alive_at = '2020-01-01'")
        tasks = "django_tasks_database_dbtaskresult"
        execute(installation, f"UPDATE {tasks} SET started_at = '2020-01-01'")
        slow.go.release(5)
        with installation.start("worker") as successor:
            try:
                failed = board.wait_for_run()
                board.start_run()
                finished = board.wait_for_run()
            finally:
                successor.terminate()
        assert (failed["status"], "worker stopped" in failed["progress"]) == ("failed", True)
        assert (finished["status"], results(board), successor.returncode) == (
            "finished",
            ["yes"] * 2,
            0,
        )
        assert api.get(f"/hypotheses/{board.column('id')[0]}/evidence")["total"] == 2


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

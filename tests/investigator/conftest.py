import pytest

from tests.conftest import add_source, make_key
from tests.support.agent import Agent
from tracker.investigator.runner import execute


@pytest.fixture
def prober(transactional_db, team):
    """A run works on threads of its own, which see only what is committed."""
    return Agent(make_key(team, can_probe=True).secret)


@pytest.fixture
def logs(team, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/app.log").write_text("INFO started\nERROR pool exhausted\n")
    return add_source(team, "logs", "logs", tmp_path / "logs")


def run_now(board, **fields):
    execute(board.start_run(**fields)["id"])
    return board.latest_run()

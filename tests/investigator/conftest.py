from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.db import connection

from tests.conftest import add_source, make_key
from tests.investigator.scripts import BEGAN, good_model, write_logs
from tests.support.agent import Agent
from tests.support.board import Board
from tests.support.http_stub import serving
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


def _work(run_id):
    execute(run_id)
    connection.close()


def carry_out(run_id):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(_work, run_id).result()


@contextmanager
def running(board, **fields):
    """On a thread of its own, as in a worker."""

    with ThreadPoolExecutor(1) as pool:
        run = board.start_run(**fields)
        done = pool.submit(_work, run["id"])
        yield run
        done.result()


def run_now(board, **fields):
    carry_out(board.start_run(**fields)["id"])
    return board.latest_run()


@pytest.fixture
def model(settings, logs):
    write_logs(Path(logs.location, "app.log"))
    stand_in = good_model()
    with serving(stand_in.answer) as url:
        settings.INVESTIGATOR_MODEL, settings.INVESTIGATOR_URL = "openai:stand-in", url
        yield stand_in
        stand_in.released.set()


@pytest.fixture
def outage(prober, model):
    return Board(prober, started_at=BEGAN.isoformat())

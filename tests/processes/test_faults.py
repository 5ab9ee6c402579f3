"""Crashes and outages: what was acknowledged stays, and what wasn't leaves no trace."""

import os
import random
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest
import requests
from django.conf import settings

from tests.support.agent import Agent
from tests.support.locks import holding_the_lock
from tests.support.postgres import Postgres
from tests.support.waiting import eventually

WRITERS = 4
MOST_WRITES = 2_000


class Writers:
    """Each adds numbered evidence, and sends a write again until it is acknowledged."""

    def __init__(self, api, path):
        self.acknowledged, self.refusals, self.retries = [], [], count()
        self.stopping, self.pool = threading.Event(), ThreadPoolExecutor(WRITERS)
        self.running = [
            self.pool.submit(self._write, api.named(f"writer-{number}"), path)
            for number in range(WRITERS)
        ]

    def _write(self, api, path):
        for number in range(MOST_WRITES):
            token = f"{api.name}-{number}"
            body = {"content": token, "evidence_type": "neutral", "auto_update": True}
            eventually(self._send, api, path, {**body, "created_by": api.name}, token)
            self.acknowledged.append(token)
            if self.stopping.is_set():
                return

    def _send(self, api, path, body, token):
        with suppress(requests.RequestException):
            answer = api.send("POST", f"{path}/evidence", body, {"Idempotency-Key": token})
            if answer.status_code == 201:
                return True
            self.refusals.append(answer)
        next(self.retries)
        return False

    def wait_for_more(self):
        wanted = len(self.acknowledged) + 10
        eventually(lambda: len(self.acknowledged) >= wanted)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stopping.set()
        for each in self.running:
            each.result()


def assert_whole(installation, api, path, acknowledged):
    total = api.get(f"{path}/evidence")["total"]
    pages = (api.get(f"{path}/evidence", limit=500, offset=at) for at in range(0, total, 500))
    stored = [item["content"] for page in pages for item in page["items"]]
    assert sorted(stored) == sorted(acknowledged)
    assert "All agree" in installation.run("verify").stdout


def test_killing_the_server_loses_nothing_and_repeats_nothing(install):
    installation, chance = install(), random.Random(1)
    server = installation.serve("--workers", 2)
    try:
        api = Agent(installation.key(), url=server.url)
        path = api.testing()
        api.link(path, "competes_with", api.claim())
        with Writers(api, path) as writers:
            for _ in range(4):
                writers.wait_for_more()
                time.sleep(chance.random() / 10)
                server.kill()
                server = installation.serve("--workers", 2, port=server.port)
        assert (next(writers.retries) >= 4, writers.refusals) == (True, [])
        assert_whole(installation, api, path, writers.acknowledged)
    finally:
        server.kill()


@pytest.mark.once
@pytest.mark.usefixtures("postgres")
def test_a_restart_of_postgresql_gives_503_and_then_passes(install_empty):
    with Postgres(durable=False) as database:
        installation = install_empty(DATABASE_URL=database.new_database())
        with installation.serve("--workers", 1) as server:
            api = Agent(installation.key(), url=server.url)
            path = api.testing()
            with Writers(api, path) as writers:
                writers.wait_for_more()
                database.stop()
                eventually(lambda: writers.refusals)
                health = requests.get(f"{server.url}/health")
                database.start()
                writers.wait_for_more()
            for refusal in [*writers.refusals, health]:
                assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "2")
            assert_whole(installation, api, path, writers.acknowledged)


def test_a_lock_held_too_long_gives_503_while_reads_go_on(install):
    installation = install(LOCK_WAIT_SECONDS="1")
    with installation.serve("--workers", 1) as server:
        api = Agent(installation.key(), url=server.url)
        path = api.testing()
        with holding_the_lock(installation):
            assert "Nothing was changed" in api.add_evidence(path, expect=503)["detail"]
            assert api.get(path)["evidence_counts"]["supporting"] == 0
        api.add_evidence(path, content="later")
        assert_whole(installation, api, path, ["later"])


def test_sigterm_finishes_the_requests_in_flight(install):
    installation = install(LOCK_WAIT_SECONDS="30")
    with installation.serve("--workers", 1) as server, ThreadPoolExecutor(1) as pool:
        api = Agent(installation.key(), url=server.url)
        path = api.testing()
        with holding_the_lock(installation):
            waiting = pool.submit(api.add_evidence, path, content="in flight")
            time.sleep(1)
            server.process.terminate()
            time.sleep(1)
            assert not waiting.done()
        assert waiting.result()["content"] == "in flight"
        api.http.close()
        assert server.process.wait(60) == 0
    assert "in flight" in installation.run("export").stdout


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", folder]
        if os.name != "posix" or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("Mounting a small disk needs root on Linux")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    with (disk / "filler").open("wb", buffering=0) as file, suppress(OSError):
        for _ in range(200 * 16):
            file.write(bytes(2**16))
    yield
    (disk / "filler").unlink()


@pytest.fixture
def database_on_small_disk(small_disk):
    if settings.ON_POSTGRES:
        with Postgres(within=small_disk) as database:
            yield database.new_database()
    else:
        yield f"sqlite:///{small_disk}/tracker.sqlite3"


def test_a_full_disk_gives_503_and_no_damage(install, small_disk, database_on_small_disk):
    installation = install(DATABASE_URL=database_on_small_disk)
    with installation.serve("--workers", 1) as server:
        api = Agent(installation.key(), url=server.url)
        path, acknowledged = api.testing(), []
        with filled(small_disk):
            for _ in range(500):
                body = {"content": os.urandom(4000).hex(), "evidence_type": "neutral"}
                answer = api.send("POST", f"{path}/evidence", {**body, "created_by": "agent"})
                if answer.status_code != 201:
                    break
                acknowledged.append(body["content"])
            assert (answer.status_code, "may be full" in answer.text) == (503, True)
            assert api.get(path)["evidence_counts"]["neutral"] == len(acknowledged)
        api.add_evidence(path, content="later")
        assert_whole(installation, api, path, [*acknowledged, "later"])

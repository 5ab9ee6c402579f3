"""One caller's heavy or stuck work, and everyone else's requests."""

import resource
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
import requests

from tests.support.agent import Agent
from tests.support.board import Board
from tests.support.locks import holding_the_lock
from tests.support.person import add_superuser, sign_in, submit
from tests.support.server import free_port
from tests.support.waiting import eventually

PGBOUNCER = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
MEMORY_CAP, CPU_SECONDS_CAP = 400 * 2**20, 10
EXPORT = '{"format": "hypothesis-tracker", "version": 2, "workspace": {}, "insights": [%s]}'
HOSTILE = {
    "a huge integer": (lambda: EXPORT % ("9" * 5_000), "damaged"),
    "deep nesting": (lambda: EXPORT % ("[" * 20_000 + "]" * 20_000), "nested too deep"),
    "someone else's JSON": (lambda: '{"rows": [%s0]}' % ("{}," * 7_000_000), "not a Hypothesis"),
    "an endless string": (lambda: EXPORT % f'"{"x" * 95_000_000}"', "at most 32 MB"),
    "many columns": (lambda: ",".join(map(str, range(100_000))), "1,000 columns"),
    "one long line": (lambda: "x" * 95_000_000, "at most 1 MB"),
    "one row of many lines": (lambda: "claim\n" + '"a\n",' * 4_000_000, "at most 1 MB"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))


@pytest.mark.once
def test_hostile_files_are_refused_under_a_cap_on_memory_and_time(install, tmp_path):
    installation = install()
    for name, (content, says) in HOSTILE.items():
        (tmp_path / "file").write_text(content())
        with installation.start(
            "import", tmp_path / "file", stderr=subprocess.PIPE, preexec_fn=capped
        ) as process:
            assert (says in process.stderr.read(), process.wait()) == (True, 1), name


def test_reads_go_on_while_writers_wait(install):
    installation = install(LOCK_WAIT_SECONDS="120")
    with installation.serve("--workers", 1) as server, ThreadPoolExecutor(48) as pool:
        api = Agent(installation.key(), url=server.url)
        path, finding = (
            api.testing(),
            {"content": "x", "evidence_type": "neutral", "created_by": "a"},
        )
        with holding_the_lock(installation):
            writes = [
                pool.submit(api.at(server).send, "POST", f"{path}/evidence", finding)
                for _ in range(48)
            ]
            # Those past the queue's length are turned away, so by then it is full.
            eventually(lambda: sum(each.done() for each in writes) == 8)
            api.get(path)
            api.get("/health")
        assert sorted(each.result().status_code for each in writes) == [201] * 40 + [503] * 8


def test_exports_that_nobody_reads_hold_up_nothing(install):
    installation = install()
    with installation.serve("--workers", 1) as server, ExitStack() as stack:
        api, other = (Agent(installation.key(), url=server.url) for _ in range(2))
        api.attach(api.claim(), "large.bin", bytes(range(256)) * 90_000)
        headers = {"X-API-Key": api.key}
        answers = [
            stack.enter_context(
                requests.get(
                    f"{server.url}/api/v1/export", headers=headers, stream=True, timeout=60
                )
            )
            for _ in range(16)
        ]
        assert [each.status_code for each in answers] == [200] * 2 + [429] * 14
        other.claim()
        assert other.get("/export")["version"]
        stack.close()
        eventually(lambda: api.send("GET", "/export/hypotheses").status_code == 200)


def test_others_write_between_the_parts_of_a_large_matrix(install):
    installation = install()
    with installation.serve("--workers", 1) as server, ThreadPoolExecutor(1) as pool:
        board = Board(Agent(installation.key(), url=server.url))
        rows = (
            f"Seen {n % 30}," + ",".join("CI"[(n * e) % 7 == 0] for e in range(50))
            for n in range(60)
        )
        matrix = "\n".join(["evidence," + ",".join(f"Cause {n}" for n in range(50)), *rows])
        sent = {"headers": {"Idempotency-Key": "1"}, "params": {"created_by": "a", "brief": "true"}}
        importing = pool.submit(
            board.api.at(server).send, "POST", f"{board.path}/matrix", matrix, **sent
        )
        eventually(lambda: board.get()["checks"])
        Agent(board.api.key, url=server.url).claim()
        assert len(board.get()["checks"]) < 60
        assert (importing.result().status_code, len(importing.result().content) < 50_000) == (
            201,
            True,
        )
        again = board.api.send("POST", f"{board.path}/matrix", matrix, **sent)
        assert (again.headers["Idempotent-Replay"], len(board.get()["checks"])) == ("true", 60)


def test_a_workspace_is_deleted_under_its_writers(install):
    installation = install()
    add_superuser(installation)
    key = installation.key("doomed")

    def write():
        api, statuses = Agent(key, url=server.url), []
        while 401 not in statuses and len(statuses) < 2_000:
            statuses.append(
                api.send("POST", "/hypotheses", {"statement": "x", "created_by": "a"}).status_code
            )
        return set(statuses)

    with installation.serve("--workers", 2) as server, ThreadPoolExecutor(6) as pool:
        session, watcher = sign_in(server)[0], Agent(key, url=server.url)
        writers = [pool.submit(write) for _ in range(6)]
        eventually(lambda: watcher.get("/hypotheses")["total"] > 30)
        assert submit(
            session, f"{server.url}/admin/tracker/workspace/1/delete/", {"post": "yes"}
        ).ok
        assert set().union(*(each.result() for each in writers)) == {201, 401}
    left = (
        "from tracker.models import *;"
        " print(Workspace.with_hidden.count(), Hypothesis.objects.count())"
    )
    assert installation.run("shell", "-v0", "-c", left).stdout.split() == ["0", "0"]


@pytest.mark.once
def test_a_signal_at_the_start_reaches_every_worker(install):
    with install().serve("--workers", 4) as server:
        server.process.terminate()
        # A worker that missed it would be killed only after 30 seconds.
        assert server.process.wait(25) == 0


@pytest.mark.once
def test_of_two_servers_started_at_once_on_a_port_one_refuses(install):
    port = free_port()
    command = ("serve", "--no-worker", "--workers", 1, "--port", port)
    both = [each.start(*command, stderr=subprocess.PIPE) for each in (install(), install())]
    try:
        [refused] = eventually(lambda: [each for each in both if each.poll() is not None])
        assert "Can't listen" in refused.stderr.read()
        eventually(answers, port)
    finally:
        for each in both:
            each.terminate()
            each.communicate()


def answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 5):
        return True


@pytest.mark.once
def test_through_pgbouncer(postgres, install_empty):
    database, port = postgres.new_database(), free_port()
    config = postgres.folder / "pgbouncer.ini"
    config.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nauth_type = any\nunix_socket_dir =\n"
    )
    with subprocess.Popen([PGBOUNCER, "-q", config], user=postgres.user) as pooler:
        try:
            eventually(answers, port)
            pooled = database.replace(f":{postgres.port}/", f":{port}/")
            installation = install_empty(DATABASE_URL=pooled, LOCK_WAIT_SECONDS="1")
            with installation.serve("--workers", 1) as server:
                api = Agent(installation.key(), url=server.url)
                path = api.testing()
                with holding_the_lock(installation):
                    api.add_evidence(path, expect=503)
                assert len(api.get("/export")["hypotheses"]) == 1
        finally:
            pooler.kill()

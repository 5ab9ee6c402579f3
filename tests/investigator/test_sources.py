"""Each kind of source gives one number or none, and can't be made to write or to stray."""

import gzip
import lzma
import os
import shlex
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from tests.support.http_stub import serving
from tests.support.incident import make_repository
from tests.support.server import free_port
from tests.support.waiting import eventually
from tracker.investigator.sources import describe, measure
from tracker.investigator.sources.base import CouldNotCheck
from tracker.method.probes import Query
from tracker.models import Source

pytestmark = pytest.mark.once
AFTERNOON = {"since": "2025-03-01T14:00:00Z", "until": "2025-03-01T15:00:00Z"}


def source(kind, location, **more):
    return Source(name=kind, kind=kind, location=str(location), **more)


def number(of, query, **more):
    return measure(of, Query(source=of.name, query=query, **more)).value


def why_not(of, query, **more):
    with pytest.raises(CouldNotCheck) as failure:
        number(of, query, **more)
    return failure.value.reason


@pytest.fixture
def impatient(settings):
    settings.PROBE_SECONDS = 0.3


@pytest.mark.parametrize(
    "line",
    [
        "2025-03-01T{}:30:00Z ERROR",
        "2025-03-01 {}:30:00,123 ERROR",
        "[2025/03/01 {}:30:00] ERROR",
        "2025-03-01T{}:45:00+00:30 ERROR",
        '192.0.2.1 - - [01/Mar/2025:{}:30:00 +0000] "GET /" ERROR',
        '{{"due": "2020-01-01 00:00:00", "message": "ERROR", "ts": "2025-03-01T{}:30:00Z"}}',
        "2025-03-01 {}:30:00 Traceback:\n  created=2020-01-01 10:00:00\nERROR",
        "2025-03-01 {}:30:00.123 UTC [7] ERROR",
    ],
)
def test_log_lines_count_within_the_period(tmp_path, line):
    (tmp_path / "app.log").write_text("\n".join(line.format(hour) for hour in (13, 14, 14, 15)))
    assert number(source("logs", tmp_path), "ERROR", **AFTERNOON) == 2


def test_epochs_and_syslog_times_are_read(tmp_path):
    now = datetime.now(UTC)
    lines = [f'{{"time": {now.timestamp() * scale:.0f}}}' for scale in (1, 1e3, 1e9, 0.5)]
    (tmp_path / "app.log").write_text("\n".join([*lines, f"{now:%b %d %H:%M:%S} host app: up"]))
    assert number(source("logs", tmp_path), ".", since=now - timedelta(minutes=1)) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, encoding, pack):
    (tmp_path / "app.log.1").write_bytes(pack("ERROR\r\ncafé\r\n\r\nERROR".encode(encoding)))
    assert number(source("logs", tmp_path), "^ERROR$") == 2


def test_logs_that_say_nothing_are_no_zero(tmp_path):
    logs = source("logs", tmp_path)
    assert "no data" in why_not(logs, "ERROR")
    (tmp_path / "old.log").write_text("2020-01-01 00:00:00 fine\n")
    assert "no data" in why_not(logs, "ERROR", **AFTERNOON)
    assert number(logs, "ERROR") == 0
    for name, content, cause in [
        ("undated.log", b"ERROR\n", "no times"),
        ("zoned.log", b"2025-03-01 09:30:00.123 EST ERROR\n", "name a zone"),
        ("odd.log", b'2020-01-01 00:00:00 up\n{"when": "now", "m": "ERROR"}', "no times"),
        ("cut.gz", gzip.compress(os.urandom(9000))[:200], "cut short"),
        ("packed.xz", lzma.compress(b"ERROR\n"), "not with gzip"),
        ("endless.log", b"x" * 2**21, "over 1 MB"),
    ]:
        (tmp_path / name).write_bytes(content)
        assert cause in why_not(logs, "ERROR", files=name, **AFTERNOON)
    assert "could not be reached" in why_not(source("logs", tmp_path / "absent"), "ERROR")


def test_no_path_or_link_leads_out_of_a_log_folder(tmp_path):
    folder, outside = tmp_path / "logs", tmp_path / "outside"
    for each, text in ((folder, "fine"), (outside, "private")):
        each.mkdir()
        (each / "file.log").write_text(text)
    (folder / "link.log").symlink_to(outside / "file.log")
    (folder / "linked").symlink_to(outside)
    os.mkfifo(folder / "pipe.log")
    logs = source("logs", folder)
    (folder / ".hidden").mkdir()
    (folder / ".hidden/credentials").write_text("private")
    assert (number(logs, "private|fine"), "private" in describe(logs)) == (1, False)
    assert "link out of the folder" in why_not(logs, "private")
    for files in ("../outside/*", str(outside / "file.log"), "link.log", "linked/*"):
        assert "no data" in why_not(logs, "private", files=files)


def test_no_pattern_runs_away_and_an_excerpt_is_bounded(tmp_path):
    (tmp_path / "app.log").write_text(("\x00" + "a" * 50_000 + "!\n") * 20)
    logs = source("logs", tmp_path)
    assert number(logs, "(a+)+$") == 0
    assert "RE2" in why_not(logs, r"(a)\1")
    excerpt = measure(logs, Query(source="logs", query="a")).excerpt
    assert (len(excerpt) <= 1500, "\x00" in excerpt) == (True, False)


SCHEMA = [
    "CREATE TABLE orders (total integer, at timestamp)",
    "INSERT INTO orders VALUES (5, '2025-03-01 14:30:00'), (7, '2025-03-01 16:00:00')",
]


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop #1.db", isolation_level=None)) as database:
        for statement in SCHEMA:
            database.execute(statement)
    return source("sql", tmp_path / "shop #1.db")


@pytest.fixture
def postgresql(postgres):
    """Its role may write, so that only the probe's own guards stand in the way."""
    url, role = postgres.new_database(), f"role_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as database:
        for statement in [
            *(each.replace("timestamp", "timestamptz") for each in SCHEMA),
            f"CREATE ROLE {role} LOGIN",
            "CREATE SEQUENCE tickets",
            "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM orders RETURNING 1' LANGUAGE sql",
            f"GRANT ALL ON orders, tickets TO {role}",
        ]:
            database.execute("SET TIME ZONE 'UTC'").execute(statement)
    return source("sql", url.replace("postgres@", f"{role}@"))


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.getfixturevalue(request.param)


def test_sql_gives_one_number_or_none(database):
    at = "at" if "://" in database.location else "datetime(at)"
    in_period = (
        f"SELECT sum(total) FROM orders WHERE {at} BETWEEN :since AND :until AND 'a' LIKE '%';"
    )
    assert number(database, in_period, **AFTERNOON) == 5
    assert "orders(total" in describe(database)
    for query, cause in {
        "SELECT total FROM orders": "several values",
        "SELECT 1, 2": "one column",
        "SELECT total FROM orders WHERE total = 0": "no data",
        "SELECT max(total) FROM orders WHERE total = 0": "no data",
        "SELECT 'many'": "not a number",
        "SELECT nothing_here FROM orders": "nothing_here",
        """SELECT count(*) FROM orders WHERE "misspelt" = 'a"b'""": "misspelt",
        in_period: ":since",
    }.items():
        assert cause in why_not(database, query)


def test_what_a_database_would_hide_is_no_zero(sqlite, postgres, postgresql):
    assert "datetime(" in why_not(
        sqlite, "SELECT count(*) FROM orders WHERE at > :since", **AFTERNOON
    )
    assert "pg_read_all_stats" in why_not(postgresql, "SELECT count(*) FROM pg_stat_activity")
    shown = "SELECT length(current_setting(host(inet_server_addr())))"
    assert "127.0.0.1" not in why_not(postgresql, shown)
    with psycopg.connect(
        postgres.url(postgresql.location.rpartition("/")[2]), autocommit=True
    ) as owner:
        owner.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY")
        assert "refused" in why_not(postgresql, "SELECT count(*) FROM orders")
        owner.execute("ALTER TABLE orders RENAME TO tracker_workspace")
        assert "own tables" in why_not(postgresql, "SELECT 1")


def test_sql_runs_out_of_time(database, impatient):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n"
    assert "no answer within" in why_not(database, endless)


WRITES = [
    "DELETE FROM orders",
    "UPDATE orders SET total = 0 RETURNING 1",
    "SELECT 1; DELETE FROM orders",
    "SELECT 1; COMMIT; DELETE FROM orders; COMMIT",
    "WITH gone AS (DELETE FROM orders RETURNING 1) SELECT count(*) FROM gone",
    "DROP TABLE orders",
]


def test_sqlite_refuses_every_write(sqlite, tmp_path):
    before = Path(sqlite.location).read_bytes()
    more = [
        f"ATTACH '{tmp_path}/other.db' AS other",
        f"VACUUM INTO '{tmp_path}/copy.db'",
        "PRAGMA user_version = 3",
        "CREATE TEMP TABLE t (x)",
        "SELECT load_extension('x')",
        "SELECT length(randomblob(1e9))",
    ]
    for statement in WRITES + more:
        assert "refused" in why_not(sqlite, statement), statement
    assert "could not be reached" in why_not(source("sql", tmp_path / "absent.db"), "SELECT 1")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_postgresql_refuses_every_write(postgresql):
    more = [
        "SELECT wipe()",
        "SELECT nextval('tickets')",
        "SELECT 1 INTO copy",
        "SELECT total FROM orders FOR UPDATE",
        "COPY orders TO PROGRAM 'true'",
        "SELECT length(pg_read_file('PG_VERSION'))",
        "SELECT length(set_config('transaction_read_only', 'off', true))",
        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = user",
        'SELECT U&"pg_\\0074erminate_backend"(0)',
        "SELECT length(query_to_xml('SELECT 1', true, true, '')::text)",
        "SELECT lo_create(0)::int",
    ]
    with psycopg.connect(postgresql.location) as bystander:
        for statement in WRITES + more:
            assert "refused" in why_not(postgresql, statement), statement
        state = "SELECT sum(total), (SELECT is_called FROM tickets) FROM orders"
        assert bystander.execute(state).fetchone() == (12, False)


def test_a_superuser_is_refused_and_so_is_a_role_that_can_become_one(postgres, postgresql):
    assert "superuser" in why_not(source("sql", postgres.url()), "SELECT 1")
    with psycopg.connect(postgres.url(), autocommit=True) as database:
        database.execute(
            f"GRANT postgres TO {psycopg.conninfo.conninfo_to_dict(postgresql.location)['user']}"
        )
    assert "superuser" in why_not(postgresql, "SELECT 1")


def test_git_counts_commits_and_takes_nothing_for_an_option(tmp_path):
    commits = [(30, "api/a.py", "Recent"), (900, "api/a.py", "Backdated"), (5, "web/b.py", "Other")]
    repository = source("git", make_repository(tmp_path / "repository", commits))
    hour_ago = datetime.now(UTC) - timedelta(hours=1)
    assert [number(repository, path, since=hour_ago) for path in ("api", ".", "web/b.py")] == [
        1,
        2,
        1,
    ]
    assert number(repository, "web", until=hour_ago) == 0
    made = tmp_path / "made"
    for path in (
        f"--output={made}",
        f"; touch {made}",
        f"$(touch {made})",
        ":(exclude)x",
        "--all",
        "apj",
    ):
        assert "no data" in why_not(repository, path)
    for path in ("../repository", str(tmp_path)):
        assert "inside the repository" in why_not(repository, path)
    assert not made.exists()
    clone = [
        "git",
        "clone",
        "--quiet",
        "--depth=1",
        f"file://{repository.location}",
        tmp_path / "part",
    ]
    subprocess.run(clone, check=True)
    assert "reach back" in why_not(source("git", tmp_path / "part"), "api", since=hour_ago)


def test_merged_work_is_dated_by_its_merge(tmp_path):
    folder = make_repository(
        tmp_path / "repository", [(900, "a.py", "First"), (800, "pay.py", "Old")]
    )
    git = ["git", "-C", folder, "-c", "user.name=ci", "-c", "user.email=ci@example.org"]
    for step in (
        "branch feature",
        "reset --quiet --hard HEAD~",
        "merge --quiet --no-ff --no-edit feature",
    ):
        subprocess.run([*git, *step.split()], check=True)
    assert (
        number(source("git", folder), "pay.py", since=datetime.now(UTC) - timedelta(hours=1)) == 1
    )


def vector(*values, **more):
    series = [{"metric": {}, "value": [0, value]} for value in values]
    return {"status": "success", "data": {"resultType": "vector", "result": series}, **more}


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, vector(), "no data"),
        (200, vector("1", "2"), "several values"),
        (200, vector("NaN"), "not a finite number"),
        (200, vector("1", warnings=["a store is down"]), "partial"),
        (200, vector(*["1"] * 100_000), "over 2 MB"),
        (400, {"status": "error", "error": "parse error"}, "parse error"),
        (502, "<html>", "502"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_prometheus_gives_one_number_or_none(status, body, cause):
    with serving(lambda request: (status, body, {})) as url:
        assert cause in why_not(source("prometheus", url), "up")


@pytest.mark.parametrize("kind", ["prometheus", "mcp"])
def test_no_redirect_is_followed_and_a_hang_ends(kind, settings):
    asked, released = [], threading.Event()

    def answer(request):
        asked.append(request.path)
        if "slow" in request.path:
            released.wait(30)
        return 307, "", {"Location": "/elsewhere"}

    with serving(answer) as url:
        assert "redirect" in why_not(source(kind, url, tools=["up"]), "up")
        settings.PROBE_SECONDS = 0.3
        assert "no answer within" in why_not(source(kind, f"{url}/slow", tools=["up"]), "up")
        released.set()
    assert "/elsewhere" not in asked
    assert "could not be reached" in why_not(source(kind, url, tools=["up"]), "up")


def test_a_secret_is_sent_and_never_shown(monkeypatch):
    def echo(request):
        return 401, {"status": "error", "error": request.headers["Authorization"]}, {}

    with serving(echo) as url:
        metrics = source("prometheus", url, secret_variable="METRICS_TOKEN")
        assert "secret is not set" in why_not(metrics, "up")
        monkeypatch.setenv("METRICS_TOKEN", "hunter2")
        assert why_not(metrics, "up").endswith("Bearer [hidden]")


def test_mcp_calls_only_listed_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACES_TOKEN", "hunter2")
    command = [
        sys.executable,
        str(Path(__file__).with_name("mcp_source.py")),
        str(tmp_path / "made"),
    ]
    piped = source("mcp", shlex.join(command), tools=["spans"], secret_variable="TRACES_TOKEN")
    assert number(piped, 'spans {"service": "web"} .secret_length') == 7
    port = free_port()

    def is_listening():
        with socket.socket() as link:
            return link.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*command, str(port)]) as server:
        try:
            eventually(is_listening)
            traces = source("mcp", f"http://127.0.0.1:{port}/mcp", tools=["spans"])
            assert number(traces, 'spans {"service": "web"} .failed') == 3
            assert ("Counts spans" in describe(traces), "wipe" in describe(traces)) == (True, False)
            for query, cause in {
                "wipe": "only these tools",
                'spans {"service": "web"}': "several values",
                'spans {"service": "web"} .absent': "no data",
                'spans {"service": "$since"}': "$since",
                "spans {}": "the tool failed",
                "spans {service}": "write the query as",
            }.items():
                assert cause in why_not(traces, query)
        finally:
            server.kill()
    assert not (tmp_path / "made").exists()

"""SQL gives the right number or none, and can't be made to write."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4
from zoneinfo import ZoneInfo

import psycopg
import pytest

from tests.investigator.asking import AFTERNOON, look, number, reading, source, survey, why_not
from tracker.investigator.sources import describe
from tracker.method.errors import CouldNotCheck

pytestmark = pytest.mark.once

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
        in_period: "which the probe doesn't give",
    }.items():
        assert cause in why_not(database, query)


def test_what_a_database_would_hide_is_no_zero(postgres, postgresql):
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


def test_sql_runs_out_of_time(database, settings):
    settings.PROBE_SECONDS = 0.3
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
        "UPDATE sqlite_master SET sql = ''",
        "CREATE TEMP TABLE t (x)",
        "SELECT load_extension('x')",
        "SELECT length(randomblob(1e9))",
    ]
    for statement in WRITES + more:
        assert "refused" in why_not(sqlite, statement), statement
        with pytest.raises(CouldNotCheck, match="refused"):
            look(sqlite, statement)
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
        "SELECT brin_summarize_new_values('orders')",
        "SELECT /* /* */ ' */ count(pg_notify('a', 'b')) --'",
        "SELECT 1) x; DELETE FROM orders; SELECT * FROM (SELECT 1",
    ]
    with psycopg.connect(postgresql.location) as bystander:
        for statement in WRITES + more:
            assert "refused" in why_not(postgresql, statement), statement
            with pytest.raises(CouldNotCheck, match="refused"):
                look(postgresql, statement)
        state = "SELECT sum(total), (SELECT is_called FROM tickets) FROM orders"
        assert bystander.execute(state).fetchone() == (12, False)


def test_a_superuser_is_refused_and_so_is_a_role_that_can_become_one(postgres, postgresql):
    assert "superuser" in why_not(source("sql", postgres.url()), "SELECT 1")
    with psycopg.connect(postgres.url(), autocommit=True) as database:
        database.execute(
            f"GRANT postgres TO {psycopg.conninfo.conninfo_to_dict(postgresql.location)['user']}"
        )
    assert "superuser" in why_not(postgresql, "SELECT 1")


def as_owner(postgres, of):
    return psycopg.connect(postgres.url(of.location.rpartition("/")[2]), autocommit=True)


def stored_as(path, spell):
    """Orders at 13:30, 14:30 and 15:30 UTC."""
    moments = [datetime(2025, 3, 1, hour, 30, tzinfo=UTC) for hour in (13, 14, 15)]
    with closing(sqlite3.connect(path / "times.db")) as database, database:
        database.execute("CREATE TABLE orders (at)")
        database.executemany("INSERT INTO orders VALUES (?)", [[spell(each)] for each in moments])
    return path / "times.db"


SPELLINGS = {
    "space": lambda at: f"{at:%Y-%m-%d %H:%M:%S}",
    "T": lambda at: f"{at:%Y-%m-%dT%H:%M:%S}Z",
    "offset": lambda at: at.astimezone(ZoneInfo("Asia/Tokyo")).isoformat(),
    "Go": lambda at: f"{at:%Y-%m-%d %H:%M:%S}.5 +0000 UTC m=+0.1",
    "seconds": lambda at: int(at.timestamp()),
    "milliseconds": lambda at: int(at.timestamp()) * 1000,
    "julian": lambda at: at.timestamp() / 86_400 + 2_440_587.5,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_sqlite_compares_times_however_they_are_stored_and_asked(tmp_path, spelling):
    shop = source("sql", stored_as(tmp_path, SPELLINGS[spelling]))
    for condition in [
        "at >= :since AND at <= :until",
        "unixepoch(at) >= :since AND :until > julianday(o.at)",
        'datetime("at") BETWEEN :since AND :until',
        "at BETWEEN datetime(:since) AND datetime(:until)",
        "datetime(at, 'unixepoch') >= :since AND strftime('%s', at) < unixepoch(:until)",
        "unixepoch(at) - unixepoch(:since) BETWEEN 0 AND 3600",
        "(at > '2025-03-01 14:00') AND NOT(at > '2025-03-01T15:00:00Z') AND ':since' != ''",
        "at IN (SELECT at FROM orders WHERE at BETWEEN :since AND :until)",
    ]:
        assert number(shop, f"SELECT count(*) FROM orders o WHERE {condition}", **AFTERNOON) == 1, (
            condition
        )


def test_sqlite_takes_a_zone_and_refuses_what_is_no_time(tmp_path):
    path = stored_as(tmp_path, lambda at: f"{at + timedelta(hours=2):%Y-%m-%d %H:%M:%S}")
    asked = "SELECT count(*) FROM orders WHERE at BETWEEN :since AND :until"
    assert number(source("sql", path, zone="Europe/Athens"), asked, **AFTERNOON) == 1
    assert "compare it directly" in why_not(
        source("sql", path), "SELECT count(*) FROM orders WHERE at + 1 > :since", **AFTERNOON
    )
    path.unlink()
    assert "can't be read as one" in why_not(
        source("sql", stored_as(tmp_path, lambda at: "teatime")), asked, **AFTERNOON
    )


def test_sqlite_reads_json_and_full_text(sqlite):
    with closing(sqlite3.connect(sqlite.location)) as database, database:
        database.execute("CREATE VIRTUAL TABLE notes USING fts5(body)")
        database.execute("INSERT INTO notes VALUES ('pool exhausted')")
    assert number(sqlite, "SELECT count(*) FROM json_each('[1, 2]')") == 2
    assert number(sqlite, "SELECT count(*) FROM notes WHERE notes MATCH 'pool'") == 1


def test_a_zero_from_sql_shows_that_the_period_was_recorded(database):
    asked = "SELECT count(*) FROM orders WHERE total > 99 AND at BETWEEN :since AND :until"
    assert reading(database, asked, **AFTERNOON).excerpt.endswith(
        "16:00:00 UTC, and 1 in the period."
    )
    quiet = reading(database, asked, since="2025-03-01T15:00:00Z", until="2025-03-01T15:30:00Z")
    assert (quiet.value, "still recording" in quiet.excerpt) == (0, True)
    for day in ("2025-02-01", "2025-04-01"):
        assert "no data from" in why_not(
            database, asked, since=f"{day}T00:00:00Z", until=f"{day}T01:00:00Z"
        )


def test_postgresql_reads_a_timestamp_in_the_sources_zone(postgres, postgresql):
    with as_owner(postgres, postgresql) as owner:
        owner.execute("ALTER TABLE orders ALTER at TYPE timestamp USING at AT TIME ZONE 'UTC'")
        owner.execute(f"ALTER DATABASE {owner.info.dbname} SET timezone = 'Europe/Berlin'")
    asked = "SELECT sum(total) FROM orders WHERE at BETWEEN :since AND :until"
    assert number(postgresql, asked, **AFTERNOON) == 5
    postgresql.zone = "Europe/Berlin"
    assert number(postgresql, asked, **AFTERNOON) == 7


def test_postgresql_sessions_and_strings(postgres, postgresql):
    active = "SELECT count(*) FROM {} WHERE state = 'active' AND datname = current_database()"
    role = psycopg.conninfo.conninfo_to_dict(postgresql.location)["user"]
    with as_owner(postgres, postgresql) as owner:
        owner.execute("CREATE VIEW sessions AS SELECT * FROM pg_stat_activity")
        owner.execute(f"GRANT SELECT ON sessions TO {role}")
        assert "pg_read_all_stats" in why_not(postgresql, active.format("sessions"))
        owner.execute(f"GRANT pg_read_all_stats TO {role}")
        assert number(postgresql, active.format("pg_catalog.pg_stat_activity") + ";") == 0
        assert "probe's own" in reading(postgresql, active.format("sessions")).excerpt
    worded = "SELECT count(*) FROM orders WHERE total::text NOT IN ('%pg_notify%', '%:since%')"
    assert number(postgresql, worded) == 2


def test_a_look_gives_fifty_rows_of_short_cells(database):
    series = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)"
    lines = look(database, f"{series} SELECT i, NULL AS blank FROM n;").split("\n")
    assert (lines[:2], len(lines), lines[-1]) == (
        ["i | blank", "1 | NULL"],
        52,
        "There are more than 50 rows.",
    )
    long = look(database, f"{series} SELECT '{'x' * 5_000}' FROM n")
    assert (len(long), long.endswith("Ask for less.")) == (6_000, True)


def test_a_survey_of_tables(database, postgres):
    def level(minute):
        return min(100, 20 + 4 * max(0, minute - 90))

    start = datetime(2025, 3, 1, 12, tzinfo=UTC)
    rows = ", ".join(
        f"('{start + timedelta(minutes=minute)}', '{name}', {value})"
        for minute in range(140)
        for name, value in (("connections", level(minute)), ("requests", 500 + minute % 7))
    )
    is_sqlite = "://" not in database.location
    with closing(
        sqlite3.connect(database.location, isolation_level=None)
        if is_sqlite
        else as_owner(postgres, database)
    ) as owner:
        owner.execute("CREATE TABLE readings (at timestamptz, name text, value real)")
        owner.execute(f"INSERT INTO readings VALUES {rows}")
        if not is_sqlite:
            owner.execute("GRANT SELECT ON readings TO PUBLIC")
    first, *rest = survey(database).findings
    assert (first.kind, first.before, first.after, first.names) == (
        "ceiling",
        20,
        100,
        ["connections"],
    )
    assert abs(first.first_seen - datetime(2025, 3, 1, 13, 31, tzinfo=UTC)) <= timedelta(minutes=2)
    assert [each.kind for each in rest] == ["rows", "rows", "table", "table"]
    assert "280 rows" in rest[-1].text
    assert "(connections, requests)" in rest[-1].text


def orders_each_minute(tmp_path, minutes, zone=None):
    """From 14:00 UTC, written as local time."""
    began = datetime(2025, 3, 1, 14, tzinfo=UTC).astimezone(ZoneInfo(zone or "UTC"))
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute("CREATE TABLE orders (at, ms, status)")
        for minute in minutes:
            at = began + timedelta(minutes=minute)
            row = f"{at:%Y-%m-%d %H:%M:%S}", at.timestamp() * 1000, "late" if minute > 6 else "ok"
            database.execute("INSERT INTO orders VALUES (?, ?, ?)", row)
    return source("sql", tmp_path / "a.db", zone=zone)


@pytest.mark.parametrize("at", ["at", "substr(at, 1, 19)", "replace(at, ' ', 'T')", "datetime(at)"])
def test_a_local_time_is_still_local_inside_a_text_function(tmp_path, at):
    orders = orders_each_minute(tmp_path, range(20), "Asia/Tokyo")
    query = f"SELECT count(*) FROM orders WHERE {at} BETWEEN :since AND :until"
    assert number(orders, query, **AFTERNOON) == 20


@pytest.mark.parametrize("minutes", [range(55, 120), range(-60, 5)], ids=["pruned", "stale"])
def test_a_table_that_covers_little_of_the_period_gives_no_zero_and_no_ratio(tmp_path, minutes):
    orders = orders_each_minute(tmp_path, minutes)
    query = "SELECT count(*) FROM orders WHERE at BETWEEN :since AND :until"
    assert "no data from" in why_not(orders, f"{query} AND status = 'lost'", **AFTERNOON)
    other = {"compare": "ratio", "since": "2025-03-01T13:00:00Z", "until": "2025-03-01T16:00:00Z"}
    assert "no data from" in why_not(orders, query, baseline=other, **AFTERNOON)


def test_a_survey_takes_no_time_for_a_reading(tmp_path):
    found = survey(orders_each_minute(tmp_path, range(-120, 120))).findings
    assert [each.text for each in found if each.kind.is_change and " ms" in each.text] == []

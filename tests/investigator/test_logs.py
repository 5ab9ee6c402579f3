"""Logs give the right number or none, and can't be made to stray."""

import bz2
import gzip
import json
import lzma
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.investigator.asking import AFTERNOON, number, reading, source, why_not
from tracker.investigator.sources import describe
from tracker.investigator.sources import logs as log_source
from tracker.logfiles import files, scan

pytestmark = pytest.mark.once


AWKWARD = Path(__file__).with_name("logs")
MARCH = {"since": "2026-03-14T10:00:00Z", "until": "2026-03-14T11:00:00Z"}
DECEMBER = {"since": "2026-12-20T14:00:00Z", "until": "2026-12-20T15:00:00Z"}


def folder(path, zone=None, **contents):
    """Each name has its dots as underscores."""
    for name, text in contents.items():
        (path / name.replace("_", ".")).write_text(text)
    return source("logs", path, zone=zone)


def every_minute(start, end, text="INFO fine"):
    minutes = range(start[0] * 60 + start[1], end[0] * 60 + end[1] + 1)
    return "".join(f"2025-03-01T{m // 60:02}:{m % 60:02}:00Z {text}\n" for m in minutes)


@pytest.mark.parametrize(
    ("name", "query", "period", "right"),
    [
        ("colour", "ERROR pool", MARCH, 3),
        ("json-escapes", '"orders" wait > 30s', MARCH, 2),
        ("json-escapes", '^pool "orders" wait > 30s$', MARCH, 2),
        ("mixed-formats", "no free connection", MARCH, 2),
        ("local-time", "no free connection", MARCH, 2),
        ("apache-error", "no free connection", MARCH, 1),
        ("klog", "no free connection", MARCH, 1),
        ("journald", "no free connection", MARCH, 1),
        ("postgres-cet", "no free connection", MARCH, 1),
        ("pg-numeric-zone", "boom", DECEMBER, 1),
        ("traceback-with-date", "certificate expired|boom", DECEMBER, 2),
        ("json-time-is-duration", "boom", DECEMBER, 1),
        ("rsyslog-repeated", "boom", DECEMBER, 501),
        ("rsyslog-repeated", "boom$", DECEMBER, 501),
    ],
)
def test_logs_as_servers_write_them(tmp_path, name, query, period, right):
    for file in (AWKWARD / name).iterdir():
        (copy := tmp_path / file.name).write_bytes(file.read_bytes())
        os.utime(copy, (datetime(2026, 12, 24, tzinfo=UTC).timestamp(),) * 2)
    zone = "Europe/Berlin" if name == "local-time" else None
    assert number(source("logs", tmp_path, zone=zone), query, **period) == right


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
    lines = [f'{{"time": {now.timestamp() * scale:.0f}}}' for scale in (1, 1e3, 1e9, 0.9)]
    (tmp_path / "app.log").write_text("\n".join([*lines, f"{now:%b %d %H:%M:%S} host app: up"]))
    assert number(source("logs", tmp_path), ".", since=now - timedelta(minutes=1)) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lzma.compress, lambda data: bz2.compress(data, 1)]
)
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
        ("undated.log", b"ERROR\n", "no date and time in a known form"),
        ("zoned.log", b"2025-03-01 09:30:00.123 CST ERROR\n", "--zone"),
        (
            "odd.log",
            b'2020-01-01 00:00:00 up\n{"when": "now", "m": "ERROR"}',
            "no date and time in a known form",
        ),
        ("cut.gz", gzip.compress(os.urandom(9000))[:200], "cut short"),
        ("packed.zst", b"\x28\xb5\x2f\xfd", "zstd"),
        ("system.journal", b"LPKSHHRH\0\0", "journalctl"),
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
    for pattern in ("../outside/*", str(outside / "file.log"), "link.log", "linked/*"):
        assert "no data" in why_not(logs, "private", files=pattern)


def test_no_pattern_runs_away_and_an_excerpt_is_bounded(tmp_path):
    (tmp_path / "app.log").write_text(("\x00" + "a" * 50_000 + "!\n") * 20)
    logs = source("logs", tmp_path)
    assert number(logs, "(a+)+$") == 0
    assert "RE2" in why_not(logs, r"(a)\1")
    excerpt = reading(logs, "a").excerpt
    assert (len(excerpt) <= 1500, "\x00" in excerpt) == (True, False)


def test_a_zero_says_what_was_read(tmp_path):
    logs = folder(
        tmp_path, app_log=every_minute((13, 0), (13, 0), "ERROR") + every_minute((13, 1), (16, 0))
    )
    assert reading(logs, "ERROR", **AFTERNOON).excerpt == (
        "0 of 61 lines in the period match. Read 181 lines in 1 file, from 2025-03-01 13:00:00 to "
        "2025-03-01 16:00:00 UTC. Outside the period, 1 match."
    )


@pytest.mark.parametrize(
    ("contents", "gap"),
    [
        ({"app_log": every_minute((14, 40), (16, 0))}, "14:00:00 to 2025-03-01 14:40:00"),
        ({"app_log": every_minute((13, 0), (14, 10))}, "14:10:00 to 2025-03-01 15:00:00"),
        (
            {
                "app_log_2": every_minute((13, 0), (14, 10)),
                "app_log": every_minute((14, 50), (16, 0)),
            },
            "14:10:00 to 2025-03-01 14:50:00",
        ),
    ],
    ids=["rotated away", "shipping stopped", "a file is missing"],
)
def test_a_period_that_is_not_covered_gives_no_zero(tmp_path, contents, gap):
    logs = folder(tmp_path, **contents)
    assert gap in why_not(logs, "ERROR", **AFTERNOON)
    assert gap in reading(logs, "fine", **AFTERNOON).excerpt


def test_silence_is_a_zero_while_the_source_goes_on_recording(tmp_path):
    logs = folder(tmp_path, mail_log=every_minute((12, 0), (13, 50)))
    assert "no data" in why_not(logs, ".", files="mail.log", **AFTERNOON)
    folder(tmp_path, mail_log_1=every_minute((13, 51), (16, 0)))
    assert "no data" in why_not(logs, ".", files="mail.log", **AFTERNOON)
    folder(tmp_path, web_log=every_minute((12, 0), (16, 0)))
    assert "leaves out mail.log.1" in why_not(logs, ".", files="*l.log", **AFTERNOON)
    (tmp_path / "mail.log.1").unlink()
    silent = reading(logs, ".", files="mail.log", **AFTERNOON)
    assert (silent.value, "were silent" in silent.excerpt) == (0, True)


@pytest.mark.parametrize(
    "api",
    [
        {"api_log": every_minute((14, 40), (16, 0))},
        {"api_log": every_minute((15, 30), (16, 0))},
        {"api_log": every_minute((14, 50), (16, 0)), "api_log_2": every_minute((13, 0), (14, 10))},
    ],
)
def test_one_log_does_not_vouch_for_another(tmp_path, api):
    logs = folder(tmp_path, cron_log=every_minute((12, 0), (16, 0)), **api)
    assert "UTC in api.log" in why_not(logs, "ERROR", **AFTERNOON)
    assert number(logs, "ERROR", files="cron.log", **AFTERNOON) == 0


def test_a_period_with_no_end_runs_until_now(tmp_path):
    logs = folder(tmp_path, app_log=every_minute((13, 0), (16, 0)))
    assert "no data from 2025-03-01 16:00:00" in why_not(logs, "ERROR", since=AFTERNOON["since"])
    assert number(logs, "ERROR", until=AFTERNOON["until"]) == 0


def test_a_baseline_that_is_partly_missing_gives_no_ratio(tmp_path):
    logs = folder(tmp_path, app_log=every_minute((13, 55), (16, 0)))
    before = {"compare": "ratio", "since": "2025-03-01T13:00:00Z", "until": AFTERNOON["since"]}
    assert "For the baseline" in why_not(logs, "fine", baseline=before, **AFTERNOON)


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        ("1/3 14h30 ERROR", "--time-format"),
        ("14:30:00.123 [main] ERROR", "--time-format"),
        ("03/01/2025 14:30:00 ERROR", "day and month could be swapped"),
        ("ERROR printed with no time", "no time of its own"),
    ],
)
def test_a_line_never_takes_an_older_lines_time_in_silence(tmp_path, later, cause):
    logs = folder(
        tmp_path,
        app_log=f"2025-03-01T08:00:00Z up\n{later}\n",
        web_log=every_minute((13, 0), (16, 0)),
    )
    assert cause in why_not(logs, "ERROR", **AFTERNOON)


def test_settings_name_a_format_a_field_and_an_unclear_zone(tmp_path):
    folder(
        tmp_path,
        a_log="01.03.25 14h30 ERROR",
        b_log='{"seen": "2025-03-01T14:30:00Z", "time": "2020-01-01T00:00:00Z", "m": "ERROR"}',
        c_log="2025-03-01 20:00:00 IST ERROR",
    )
    told = source("logs", tmp_path, time_format="%d.%m.%y %Hh%M", time_field="seen")
    assert number(told, "ERROR", files="[ab].log", **AFTERNOON) == 2
    assert (
        number(source("logs", tmp_path, zone="Asia/Kolkata"), "ERROR", files="c.log", **AFTERNOON)
        == 1
    )
    described = describe(told)
    assert (
        "the field seen, from 2025-03-01 14:30:00 to 2025-03-01 14:30:00 UTC. 100% of lines"
        in described
    )
    assert "1 lines have a time in IST" in described


def test_local_times_that_lie_in_the_future_ask_for_a_zone(tmp_path):
    now = datetime.now(UTC)
    logs = folder(tmp_path, app_log=f"{now + timedelta(hours=2):%Y-%m-%d %H:%M:%S} ERROR")
    assert "--zone" in why_not(logs, "ERROR", since=now - timedelta(hours=1), until=now)


def test_the_hour_that_repeats_is_not_guessed(tmp_path):
    logs = folder(tmp_path, "Europe/Berlin", app_log="2025-10-26 02:30:00 ERROR")
    assert "clocks repeated" in why_not(logs, "ERROR", since="2025-10-26T01:00:00Z")
    assert number(logs, "ERROR", since="2025-10-25T23:00:00Z") == 1


def test_a_link_inside_the_folder_is_another_name_and_counts_once(tmp_path):
    (tmp_path / "2025").mkdir()
    (tmp_path / "2025/app.log").write_text("ERROR")
    (tmp_path / "current").symlink_to(tmp_path / "2025/app.log")
    (tmp_path / "latest").symlink_to(tmp_path / "2025")
    logs = source("logs", tmp_path)
    assert [number(logs, "ERROR", files=each) for each in (None, "current", "latest/*")] == [
        1,
        1,
        1,
    ]


def test_what_a_person_sees_is_what_matches(tmp_path):
    coloured = json.dumps({"MESSAGE": list(b"\x1b[31mERROR\x1b[0m pool")})
    logs = folder(
        tmp_path,
        a_log=f'{coloured}\n{{"service": "web", "msg": "caf\\u00e9"}}',
        b_log="Mar  1 14:00:00 h app: ERROR pool\nMar  1 14:00:09 h last message repeated 4 times",
    )
    assert [number(logs, each) for each in ("ERROR pool", "café", '"service":"web"')] == [6, 1, 1]
    (tmp_path / "c.log").write_bytes("naïve".encode("cp1252"))
    assert "isn't UTF-8" in why_not(logs, "naïve")


def test_spaces_at_the_end_and_the_spelling_of_accents_hide_no_line(tmp_path):
    (tmp_path / "app.log").write_text("Zoe\u0308 timed out  \nZo\u00eb timed out\n", "utf-8")
    logs = source("logs", tmp_path)
    assert [number(logs, each) for each in ("out$", "Zo\u00eb", "Zoe\u0308")] == [2, 2, 2]


def test_exclude_and_a_baseline(tmp_path):
    lines = every_minute((13, 0), (15, 0), "v1 ok") + every_minute((14, 1), (14, 6), "v2 ERROR")
    logs = folder(tmp_path, app_log=lines + every_minute((14, 1), (14, 2), "v1 ERROR"))
    before = {"since": "2025-03-01T13:00:00Z", "until": "2025-03-01T14:00:00Z"}

    def compared(how, query="v2 ERROR", **baseline):
        return reading(logs, query, baseline={"compare": how, **baseline}, **AFTERNOON)

    assert number(logs, "ERROR", exclude="v2", **AFTERNOON) == 2
    assert compared("ratio", query="ERROR", exclude="v2").value == 4
    assert (
        compared("difference", **before).in_words()
        == "The probe gave 6: 6 against a baseline of 0."
    )
    assert "a ratio without bound: 6 against" in compared("ratio", **before).in_words()
    assert "no ratio" in why_not(
        logs, "panic", baseline={"compare": "ratio", **before}, **AFTERNOON
    )
    early = {"compare": "ratio", "since": "2025-03-01T01:00:00Z", "until": "2025-03-01T02:00:00Z"}
    assert why_not(logs, "ERROR", baseline=early, **AFTERNOON).startswith("For the baseline")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.randoms(use_true_random=False), st.integers(0, 7_000), st.integers(1, 5_000))
def test_blocks_that_are_skipped_or_taken_whole_change_no_count(
    tmp_path_factory, chance, start, length
):
    """Mostly in order, with a few late lines and stack traces."""
    path, lines, right = tmp_path_factory.mktemp("logs"), [], 0
    first = datetime(2025, 3, 1, 13, tzinfo=UTC)
    late, traces = (set(chance.sample(range(4_000), 5)) for _ in range(2))
    for step in range(4_000):
        second = chance.randrange(12_000) if step in late else 3 * step
        lines += [f"{first + timedelta(seconds=second):%Y-%m-%d %H:%M:%S} hit"] + ["  hit"] * (
            step in traces
        )
        right += (start <= second <= start + length) * (1 + (step in traces))
    period = {
        "since": first + timedelta(seconds=start),
        "until": first + timedelta(seconds=start + length),
    }
    with pytest.MonkeyPatch.context() as patch:
        for module in (files, scan):
            patch.setattr(module, "BLOCK_CHARS", 200)
        assert number(folder(path, app_log="\n".join(lines)), "hit", **period) == right


def test_a_large_read_has_a_process_of_its_own_and_the_same_answers(tmp_path, monkeypatch):
    logs = folder(tmp_path, app_log=every_minute((13, 0), (16, 0)))
    monkeypatch.setattr(log_source, "OWN_PROCESS_BYTES", 0)
    monkeypatch.setattr(files, "blocks_of", None)
    monkeypatch.setattr(scan, "blocks_of", None)
    assert number(logs, "fine", **AFTERNOON) == 61
    assert "RE2" in why_not(logs, "(")

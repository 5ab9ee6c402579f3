"""What a survey finds in logs and in series, and what it leaves alone."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.investigator.asking import look, source, survey
from tests.investigator.test_services import answering
from tracker.logfiles import census
from tracker.method.findings import Window
from tracker.method.shifts import shifts_among

pytestmark = pytest.mark.once
BEGAN = datetime(2025, 3, 1, 14, tzinfo=UTC)
WINDOW = Window.of(BEGAN, None, None, datetime.now(UTC))


def at(minute):
    return BEGAN + timedelta(minutes=minute)


@pytest.fixture
def logs(tmp_path):
    def entry(minute, host, level, message):
        return json.dumps(
            {"ts": at(minute).isoformat(), "level": level, "msg": message, "host": f"web-{host}"}
        )

    web, access, mail = [], [], []
    for minute in range(-120, 20):
        web += [
            entry(minute, host, "info", f"order {abs(minute) * host} placed") for host in (1, 2, 3)
        ]
        web += [entry(minute, 2, "error", f"no route to 10.0.0.{minute % 9}")] * (minute >= -3)
        web += [entry(minute, 1, "warn", "certificate expires soon")] * (minute == -100)
        web += [entry(minute, 3, "info", "cache refreshed")] * (minute < -10)
        request = (
            f'10.0.0.1 - - [{at(minute):%d/%b/%Y:%H:%M:%S %z}] "GET /cart/{minute % 7} HTTP/1.1"'
        )
        access += [f"{request} 200 12"] * 5 + [f"{request} 502 0"] * (
            8 if minute >= 0 else minute % 10 == 0
        )
        mail += [f"{at(minute):%Y-%m-%d %H:%M:%S} sent to user{minute}@example.org"] * (minute < -5)
    rotated = {"access.log.1": access[:300], "access.log": access[300:]}
    for name, lines in {"web.log": web, "mail.log": mail, **rotated}.items():
        (tmp_path / name).write_text("\n".join(lines))
    return source("logs", tmp_path)


def test_a_survey_of_logs(logs):
    found = survey(logs).findings
    assert [(each.kind, each.first_seen, each.before, each.after) for each in found] == [
        ("new", at(-3), 3, 20),
        ("surge", at(0), 12, 160),
        ("silent", at(-6), 115, 0),
        ("gone", at(-11), 110, 0),
        ("rare", at(-100), 1, 0),
    ]
    assert [each.rank for each in found] == [1, 2, 3, 4, 5]
    assert found[0].text == (
        "New error from web.log: “no route to #”, 23 times from 13:57:00 UTC. "
        "Of those sampled, all have host=web-2."
    )
    assert "(status 502)" in found[1].text


def test_a_survey_says_what_it_left_out(logs, tmp_path, monkeypatch):
    (tmp_path / "old.zip").write_bytes(b"PK\x03\x04")
    (tmp_path / "bare.log").write_text("no time here")
    words = ("".join(random.Random(n).choices("abcdefgh", k=9)) for n in range(100))
    (tmp_path / "words.log").write_text(
        "\n".join(f"{at(-30).isoformat()} {each}" for each in words)
    )
    monkeypatch.setattr(census, "MOST_PATTERNS", 40)
    surveyed = survey(logs)
    assert all(each in surveyed.left_out for each in ("old.zip", "bare.log", "rare patterns"))
    assert "no route" in surveyed.findings[0].text


@pytest.mark.parametrize(
    ("minutes", "told"),
    [
        (range(-200, -40), "app.log fell silent after 13:19:00 UTC."),
        ([*range(-200, -10), *range(30, 90)], "from about 13:52:00 UTC to 14:28:00 UTC."),
    ],
)
def test_a_survey_finds_the_silence_of_a_lone_log(tmp_path, minutes, told):
    (tmp_path / "app.log").write_text("\n".join(f"{at(m).isoformat()} fine" for m in minutes))
    [finding] = survey(source("logs", tmp_path)).findings
    assert finding.text.endswith(told)


def test_a_look_at_logs(logs):
    assert look(logs, "no route", count_by="host").split("\n")[1:] == ["23  web-2"]
    assert look(logs, "GET", count_by="status").split("\n")[1:] == ["700  200", "172  502"]
    by_minute = look(logs, " 502 ", count_by="minute", since=at(-10), until=at(1))
    assert by_minute.split("\n")[2:] == [
        "2025-03-01 13:50  1",
        "2025-03-01 14:00  8",
        "2025-03-01 14:01  8",
    ]
    around = look(logs, "certificate", context=1).split("\n")[1:]
    assert [line[:2] for line in around] == ["  ", "> ", "  "]
    everything = look(logs, ".")
    assert (
        len(everything) <= 6_000,
        "12:00:00" in everything,
        "14:19:00" in everything.split("more …")[1],
    ) == (True,) * 3


def shifted(level, minutes=range(-120, 20), seed=0):
    chance = random.Random(seed)
    points = [(at(m).timestamp(), level(m) * chance.uniform(0.9, 1.1)) for m in minutes]
    steady = [(at(m).timestamp(), 5.0) for m in range(-120, 20)]
    return [each.finding for each in shifts_among({("x", ()): points, ("y", ()): steady}, WINDOW)]


@pytest.mark.parametrize("seed", range(20))
def test_noise_and_one_stray_value_are_no_shift_and_a_step_is_dated(seed):
    assert shifted(lambda m: 900 if m == 5 else 100, seed=seed) == []
    [step] = shifted(lambda m: 10 if m >= -4 else 100, seed=seed)
    assert ("dropped" in step.text, step.first_seen) == (True, at(-4))


def test_a_slow_climb_and_a_series_that_stops():
    [climb] = shifted(lambda m: 100 + 5 * max(0, m + 80))
    assert ("climbed" in climb.text, at(-80) <= climb.first_seen <= at(-70)) == (True, True)
    assert [each.kind for each in shifted(lambda m: 100, range(-120, -2))] == ["silent"]


def test_a_survey_of_prometheus_reads_counters_as_rates():
    def series(after):
        values = [[at(m).timestamp(), str(after if m >= 0 else 1)] for m in range(-120, 20)]
        return {
            "status": "success",
            "data": {"result": [{"metric": {"job": "web"}, "values": values}]},
        }

    names = {"status": "success", "data": ["errors_total", "load", "took_bucket"]}
    with answering(
        {"label/": names, 'rate({__name__="errors_total"}': series(9), '"load"': series(1)}
    ) as url:
        surveyed = survey(source("prometheus", url))
    assert (
        surveyed.findings[0].text
        == 'errors_total{job="web"}, a second, jumped, from 1 to 9, starting at 14:00:00 UTC.'
    )
    assert surveyed.read == "2 series of 2 metrics, of which 1 moved."


def test_a_finding_names_every_file_that_has_it(tmp_path):
    def line(minute, level, message):
        return json.dumps(
            {"ts": at(minute).isoformat(), "service": "web", "level": level, "msg": message}
        )

    for host in (1, 2):
        lines = [line(minute, "info", "served") for minute in range(-60, 20)]
        lines += [line(20, "error", "no connection")] * (5 + host)
        (tmp_path / f"web-{host}.log").write_text("\n".join(lines))
    assert survey(source("logs", tmp_path)).findings[0].names == ["web-2.log", "web-1.log"]


def test_logs_that_end_just_before_the_period_are_said_to(tmp_path):
    lines = [f"{at(minute).isoformat()} INFO served" for minute in range(-120, -2)]
    (tmp_path / "web.log").write_text("\n".join(lines))
    [finding] = survey(source("logs", tmp_path)).findings
    assert finding.text == "web.log fell silent after 13:57:00 UTC."

"""Every way of writing a time, in every zone, is read as the same instant."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tracker.logfiles.clock import Clock, TimeSettings
from tracker.logfiles.formats import compile_format
from tracker.method.periods import Period

pytestmark = pytest.mark.once
ZONES = [
    "UTC",
    "Europe/Berlin",
    "America/New_York",
    "America/Sao_Paulo",
    "Asia/Kolkata",
    "Asia/Shanghai",
    "Australia/Adelaide",
    "Pacific/Auckland",
]
# These name their own zone, so the source needs none.
WITH_A_ZONE = [
    "%Y-%m-%dT%H:%M:%S.%f%z x",
    '10.0.0.1 - alice [%d/%b/%Y:%H:%M:%S %z] "GET /"',
    "%a, %d %b %Y %H:%M:%S %z x",
    "%a %b %d %Y %H:%M:%S GMT%z (Somewhere) x",
    "<34>1 %Y-%m-%dT%H:%M:%S%z host app - x",
    'level=info due=2020-01-01T00:00:00Z ts=%Y-%m-%dT%H:%M:%S%z msg="x"',
    "web_1  | %Y-%m-%d %H:%M:%S %z x",
    '{"t": {"$date": "%Y-%m-%dT%H:%M:%S.000%z"}, "msg": "x"}',
    '{"time_local": "%d/%b/%Y:%H:%M:%S %z"}',
    '{"@t": "%Y-%m-%dT%H:%M:%S.0000000%z"}',
]
LOCAL = [
    "%Y-%m-%d %H:%M:%S,123 ERROR x",
    "%Y-%m-%d %H:%M:%S.123 %Z [7] LOG: x",
    "%Y/%m/%d %H:%M:%S [error] 7#7: x",
    "[GIN] %Y/%m/%d - %H:%M:%S | 200 |",
    "I, [%Y-%m-%dT%H:%M:%S.123456 #7]  INFO -- : x",
    " INFO %Y-%m-%d %H:%M:%S x",
    "\x1b[2m%Y-%m-%d %H:%M:%S\x1b[0m x",
    "%b %e %H:%M:%S host app[7]: expired at 2020-01-01 00:00:00",
    "[%a %b %d %H:%M:%S.123456 %Y] [core:error] x",
    "%a %b %d %H:%M:%S %Z %Y x",
    "%b %d, %Y %I:%M:%S %p org.example.Main x",
    "%d-%b-%Y %H:%M:%S.123 INFO [main] x",
    "7:M %d %b %Y %H:%M:%S.123 * x",
    "E%m%d %H:%M:%S.123456 1 pool.go:10] x",
    "I%Y%m%d %H:%M:%S.123456 1 pool.cc:10] x",
    "%Y%m%d-%H:%M:%S:606|Step|x",
    "%d.%m.%Y %H:%M:%S x",
    "%y/%m/%d %H:%M:%S INFO Executor: x",
    "%y%m%d %H%M%S 148 INFO dfs.DataNode: x",
    "%m-%d %H:%M:%S.811  1702  2395 D WindowManager: x",
    "# Time: %Y-%m-%dT%H:%M:%S",
    "7,%Y-%m-%d %H:%M:%S,x",
    '{"asctime": "%Y-%m-%d %H:%M:%S,123", "message": "x"}',
]
SINCE_1970 = [
    lambda at: f"{at:.3f}    12 10.0.0.1 TCP_MISS/200 x",
    lambda at: f"type=SYSCALL msg=audit({at:.3f}:45): x",
    lambda at: json.dumps({"level": 30, "time": int(at * 1000)}),
    lambda at: json.dumps({"__REALTIME_TIMESTAMP": str(int(at) * 10**6)}),
    lambda at: json.dumps({"instant": {"epochSecond": int(at)}}),
]


def read(line, zone, now, **more):
    clock = Clock(TimeSettings(zone, **more), now, Period.between(None, None), [line])
    return clock.time_of(line)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.datetimes(datetime(2015, 1, 1), datetime(2030, 1, 1)), st.sampled_from(ZONES))  # noqa: DTZ001
def test_an_instant_reads_the_same_in_every_format_and_zone(wall, zone):
    instant = wall.replace(microsecond=0, tzinfo=UTC)
    local, seconds = instant.astimezone(ZoneInfo(zone)), instant.timestamp()
    # The hour that repeats has a test of its own.
    assume(local.utcoffset() == local.replace(fold=1 - local.fold).utcoffset())
    now = (instant + timedelta(days=40)).timestamp()
    lines = [(local.strftime(each), None) for each in WITH_A_ZONE]
    lines += [(local.strftime(each), zone) for each in LOCAL]
    lines += [(write(seconds), None) for write in SINCE_1970]
    for line, told in lines:
        assert read(line, told, now) == pytest.approx(seconds, abs=0.9, rel=0), line
    own = "%H.%M.%S on %d/%m/%y"
    assert read(local.strftime(f"{own} x"), zone, now, time_format=own) == seconds


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-01 22:30:00 GMT+08:00",
        "2025-03-01 09:30:00 EST",
        "2025-03-01 11:30:00 -03 [1]",
        "2025-03-01 02:30:00 PM",
        "[01-Mar-2025 15:30:00 Europe/Berlin]",
        "2025-03-01 14:30:00 GET /",
        "2025-03-01 14:30:00 -1200ms",
        "2025-03-01 14:30:00 +0000 UTC m=+0.1",
    ],
)
def test_what_follows_a_time(written):
    assert read(f"{written} x", None, 2e9) == datetime(2025, 3, 1, 14, 30, tzinfo=UTC).timestamp()


def test_one_clear_date_settles_a_files_order_of_day_and_month():
    lines = ["01/03/2025 14:30:00 x", "28/02/2025 10:00:00 x"]
    clock = Clock(TimeSettings(), 2e9, Period.between(None, None), lines)
    assert clock.time_of(lines[0]) == datetime(2025, 3, 1, 14, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("text", "cause"), [("%H:%M", "needs a month"), ("%Q", "%Q is not"), ("%d %e", "once")]
)
def test_a_format_that_cannot_work_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        compile_format(text)

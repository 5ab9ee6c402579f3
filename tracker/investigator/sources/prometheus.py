"""PromQL, by the query API, which can only read."""

import json
import re
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

import anyio
import httpx2

from tracker.investigator.sources.base import Measured, only_number, wait_for
from tracker.investigator.sources.web import client_for
from tracker.method import limits
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck, unreachable
from tracker.method.findings import Candidate, Finding, FindingKind, Surveyed, Window
from tracker.method.periods import Period, in_utc
from tracker.method.probes import ComparedQuery, LookQuery, Query
from tracker.method.shifts import Points, Series, shifts_among
from tracker.models import Source

_SURVEYED_METRICS, _SURVEY_POINTS, _LOOK_POINTS = 300, 180, 30
_SURVEYED_SERIES, _NAMES_CHARS = 3_000, 1_100
# Its own workings, and parts of a histogram that say nothing alone.
_NOT_SURVEYED = re.compile(
    r"(?:prometheus|promhttp|scrape|net_conntrack)_|.*_(?:bucket|created|info)$"
)
_COUNTER = re.compile(r".*_(?:total|count|sum)$")
_COUNTS_EVENTS = re.compile(
    r"\s*(?:sum\s*\(\s*)?(?:count|count_over_time|increase|rate)\s*\((?!.*[/<>])"
)
_LOOKS_BACK_SECONDS = 6 * 3_600


async def _get(source: Source, route: str, parameters: dict[str, Any], deadline: Deadline) -> Any:
    url = f"{source.location.rstrip('/')}/api/v1/{route}"
    try:
        with anyio.fail_after(deadline.left):
            async with client_for(source, deadline) as client:
                response = await client.get(url, params=parameters)
    except TimeoutError:
        raise deadline.missed() from None
    except httpx2.HTTPError as error:
        raise unreachable(repr(error)) from None
    try:
        answer = response.json()
        if answer["status"] != "success":
            raise CouldNotCheck(f"the query was refused: {answer['error']}")
    except (ValueError, KeyError, TypeError):
        needs_tenant = response.status_code == 401 and not source.tenant
        advice = " Mimir and Cortex need the source's --tenant." * needs_tenant
        raise CouldNotCheck(
            f"it answered {response.status_code}, and not as Prometheus.{advice}"
        ) from None
    # Older servers put harmless notes among the warnings.
    if warnings := [
        each for each in answer.get("warnings", ()) if not each.startswith("PromQL info")
    ]:
        raise CouldNotCheck("it warned that its answer may be partial.", warnings)
    return answer["data"]


def _title(labels: dict[str, str], name: str = "") -> str:
    pairs = (
        f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in labels.items()
        if key != "__name__"
    )
    return f"{labels.get('__name__', name)}{{{', '.join(pairs)}}}"


class Prometheus:
    def __init__(self, source: Source, deadline: Deadline) -> None:
        self.source, self.deadline = source, deadline

    def _get(self, route: str, **parameters: Any) -> Any:
        return wait_for(_get, self.source, route, parameters, self.deadline)

    def names(self) -> list[str]:
        return self._get("label/__name__/values")

    def at(self, promql: str, moment: float) -> list[dict[str, Any]]:
        data = self._get("query", query=promql, time=moment, timeout=f"{self.deadline.seconds}s")
        if data["resultType"] not in ("scalar", "vector"):
            raise CouldNotCheck("there were several values where one was expected.")
        is_scalar = data["resultType"] == "scalar"
        return [{"metric": {}, "value": data["result"]}] if is_scalar else data["result"]

    def across(
        self, promql: str, period: Period, step: float
    ) -> list[tuple[dict[str, str], Points]]:
        data = self._get("query_range", query=promql, start=period.start, end=period.end, step=step)
        return [
            (each["metric"], [(float(at), float(value)) for at, value in each.get("values", ())])
            for each in data["result"]
        ]

    def was_scraping(self, moment: float) -> bool:
        return bool(self.at("up == 1", moment)[:1])


def _over(promql: str, seconds: float) -> str:
    return promql.replace("$range", f"{seconds * 1000:.0f}ms")


def _fell_silent(server: Prometheus, promql: str, until: float) -> bool:
    """A count whose series have ended, while other targets were still being scraped."""
    if not _COUNTS_EVENTS.match(promql):
        return False
    earlier = Period(until - _LOOKS_BACK_SECONDS, until)
    return len(server.across(promql, earlier, 120)) == 1 and server.was_scraping(until)


def _proof_of_coverage(server: Prometheus, query: Query, period: Period) -> str:
    if "$range" not in query.query:
        if query.since and "[" not in query.query:
            raise CouldNotCheck(
                "the query is read only at the period's end. Use $range in it, or leave since out."
            )
        return ""
    opening = max(period.seconds / 20, 120)
    moment = min(period.start + opening, period.end)
    if not (server.at(_over(query.query, opening), moment) or server.was_scraping(moment)):
        raise CouldNotCheck(
            f"there is no data for the start of the period, {in_utc(period.start)}."
        )
    return "It was recording when the period began."


def measure(source: Source, query: Query, deadline: Deadline) -> Measured:
    server = Prometheus(source, deadline)
    period = Period(query.period.start, min(query.period.end, time.time()))
    if "$range" in query.query and not (query.since and period.seconds > 0):
        raise CouldNotCheck("the query uses $range, which needs a since in the past.")
    promql = _over(query.query, period.seconds)
    series = server.at(promql, period.end)
    if not series and _fell_silent(server, promql, period.end):
        return 0, f"Its series ended before {in_utc(period.end)}, while others were still scraped."
    value = only_number([each.get("value", (None, None))[1] for each in series])
    labels = json.dumps(series[0]["metric"], ensure_ascii=False)
    told = [f"{labels} = {value:.15g} at {in_utc(period.end)}"]
    if query.since and "$range" not in query.query:
        told.append("The query has no $range, so since was not used.")
    if not value or isinstance(query, ComparedQuery):
        told.append(_proof_of_coverage(server, query, period))
    return value, "\n".join(filter(None, told))


def look(source: Source, query: LookQuery, deadline: Deadline) -> list[str]:
    server, text = Prometheus(source, deadline), query.query.strip()
    if text.startswith("search "):
        names = [name for name in server.names() if text.removeprefix("search ").strip() in name]
        return [f"Metrics: {len(names):,}.", *names]
    end = min(query.period.end, time.time())
    period = Period(query.period.start if query.since else end - 3_600, end)
    if period.seconds <= 0:
        raise CouldNotCheck("the period is still ahead.")
    step = max(1, round(period.seconds / _LOOK_POINTS))
    series = server.across(_over(text, max(step, 60)), period, step)
    lines = [f"Series: {len(series):,}, every {step:,} s from {period}. A dash is no data."]
    for labels, points in series[: limits.LOOK_ROWS]:
        values = {round((at - period.start) / step): f"{value:.4g}" for at, value in points}
        row = (values.get(place, "-") for place in range(int(period.seconds / step) + 1))
        lines.append(f"{_title(labels)}: {' '.join(row)}")
    return lines


def _by_family(names: list[str], most_chars: int) -> list[str]:
    """Every prefix is named, with as many of its metrics as there is room for."""
    families = defaultdict(list)
    for name in names:
        families[name.partition("_")[0]].append(name)
    for shown in (len(names), 100, 30, 10, 3, 1, 0):
        lines = [
            " ".join(each[:shown]) + f" (+{len(each) - shown:,} {prefix}_…)" * (len(each) > shown)
            for prefix, each in families.items()
        ]
        if sum(map(len, lines)) + len(lines) <= most_chars:
            break
    return [line.strip() for line in lines]


def _fairly(names: list[str]) -> list[str]:
    """In turns from each family, so that a limit doesn't fall on the end of the alphabet."""
    taken: dict[str, int] = defaultdict(int)

    def turn(name: str) -> int:
        taken[family := name.partition("_")[0]] += 1
        return taken[family]

    return sorted(names, key=turn)


def _series_of(server: Prometheus, name: str, window: Window) -> Series:
    step = max(15, window.period.seconds // _SURVEY_POINTS)
    is_counter = bool(_COUNTER.match(name))
    promql = f"{{__name__={json.dumps(name)}}}"
    promql = f"rate({promql}[{max(60, 2 * step):.0f}s])" if is_counter else promql
    try:
        found = server.across(promql, window.period, step)
    except CouldNotCheck:
        # Too many series to fetch one by one.
        found = server.across(
            f"{'sum' if is_counter else 'max'} by (job) ({promql})", window.period, step
        )
    return {
        (
            _title(labels, name) + ", a second," * is_counter,
            (name, *(v for k, v in labels.items() if k not in ("__name__", "job", "instance"))),
        ): points
        for labels, points in found
    }


def survey(source: Source, window: Window, deadline: Deadline) -> Surveyed:
    server = Prometheus(source, deadline)
    names = server.names()
    wanted = _fairly([name for name in names if not _NOT_SURVEYED.match(name)])
    series: Series = {}
    metrics = 0
    for name in wanted[:_SURVEYED_METRICS]:
        if deadline.left > 1 and len(series) < _SURVEYED_SERIES:
            with suppress(CouldNotCheck):
                series |= (own := _series_of(server, name, window))
                metrics += bool(own)
    if not series:
        raise CouldNotCheck(f"there is no data from {window.period}.")
    found = shifts_among(series, window)
    listed = Finding(
        kind=FindingKind.TABLE, text=f"Metrics: {' '.join(_by_family(names, _NAMES_CHARS))}"
    )
    unread = len(wanted) - metrics
    left_out = [f"{unread:,} metrics that had no data or weren't reached."] * bool(unread)
    read = f"{len(series):,} series of {metrics:,} metrics, of which {len(found):,} moved."
    return Surveyed([*found, Candidate(listed, 0)], read, left_out)


def describe(source: Source, deadline: Deadline) -> list[str]:
    names = Prometheus(source, deadline).names()
    return [f"Metrics: {len(names):,}.", *_by_family(names, 10 * _NAMES_CHARS)]

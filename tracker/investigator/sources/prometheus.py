"""One value from PromQL, by the query API, which can only read."""

import json
from typing import Any

import anyio
import httpx2
from django.utils import timezone

from tracker.investigator.sources.base import (
    CouldNotCheck,
    Deadline,
    Measurement,
    only_number,
    unreachable,
)
from tracker.investigator.sources.web import client_for, wait_for
from tracker.method.probes import Query
from tracker.models import Source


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
        raise CouldNotCheck(f"it answered {response.status_code}, and not as Prometheus.") from None
    if answer.get("warnings"):
        raise CouldNotCheck("it warned that its answer may be partial.", answer["warnings"])
    return answer["data"]


def measure(source: Source, query: Query, deadline: Deadline) -> Measurement:
    until, promql = min(query.until or timezone.now(), timezone.now()), query.query
    if "$range" in promql:
        if not query.since or query.since >= until:
            raise CouldNotCheck("the query uses $range, which needs a since in the past.")
        milliseconds = (until - query.since).total_seconds() * 1000
        promql = promql.replace("$range", f"{milliseconds:.0f}ms")
    asked = {"query": promql, "time": until.timestamp(), "timeout": f"{deadline.seconds}s"}
    data = wait_for(_get, source, "query", asked, deadline)
    if data["resultType"] not in ("scalar", "vector"):
        raise CouldNotCheck("there were several values where one was expected.")
    is_scalar = data["resultType"] == "scalar"
    series = [{"metric": {}, "value": data["result"]}] if is_scalar else data["result"]
    value = only_number([each.get("value", (None, None))[1] for each in series])
    labels = json.dumps(series[0]["metric"], ensure_ascii=False)
    return value, f"{labels} = {value:.15g} at {until:%Y-%m-%d %H:%M:%S} UTC"


def describe(source: Source, deadline: Deadline) -> list[str]:
    names = wait_for(_get, source, "label/__name__/values", {}, deadline)
    return [f"Metrics: {len(names):,}.", *names]

"""The largest things that one person may legally make."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations

import requests

from benchmarks.measures import at_most, in_ms, in_turns
from tests.support.board import Board

SAMPLES = 9
EXPLANATIONS, OBSERVATIONS = 50, 890


def _medians(site, pages):
    tasks = [partial(site.time, f"/w/large{page}") for page in pages]
    return map(statistics.median, in_turns(tasks, SAMPLES))


def _with_rivals(api, count):
    rivals = [api.claim() for _ in range(count)]
    for one, other in [*combinations(rivals, 2), (rivals[0], api.claim())]:
        api.link(one, "competes_with", other)
    return f"{rivals[0]}/lineage/"


def lineage(site):
    [seconds] = _medians(site, [_with_rivals(site.api, 70)])
    yield at_most("the lineage of 70 mutual rivals and an outsider, seconds", seconds, 0.5)


def _with_evidence(api, count):
    path = api.testing()
    for number in range(count):
        api.add_evidence(path, ("supporting", "contradicting")[number % 2], auto_update=True)
    return f"{path}/"


def long_history(site):
    few, many = _medians(site, [_with_evidence(site.api, count) for count in (500, 5_000)])
    name = "a hypothesis's page: 5,000 pieces of evidence ÷ 500"
    yield at_most(name, many / few, 2, f"{in_ms(many)} ÷ {in_ms(few)}")


def large_matrix(site):
    heading = ["evidence", *(f"Cause {number}" for number in range(EXPLANATIONS))]
    rows = [
        [f"Seen {row}", *("CI"[row * column % 7 == 0] for column in range(EXPLANATIONS))]
        for row in range(OBSERVATIONS)
    ]
    matrix = "\n".join(map(",".join, [heading, *rows]))
    board, waits = Board(site.api), []
    claim = {"statement": "The ledger lock is stuck", "created_by": "load"}
    query = {"created_by": "load", "brief": "true"}
    started = time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        address = f"{site.server.url}/api/v1{board.path}/matrix"
        importing = pool.submit(
            requests.post, address, matrix, params=query, headers=site.key_header
        )
        while not importing.done():
            waits.append(site.time("/api/v1/hypotheses", claim))
            time.sleep(0.1)
    assert importing.result().status_code == 201
    name = f"longest write beside the import of a {EXPLANATIONS} by {OBSERVATIONS} matrix, seconds"
    yield at_most(name, max(waits), 1, f"all of it took {time.monotonic() - started:.0f} s")

"""What many open tabs, and writers who wait, cost everyone else."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import requests

from benchmarks.client import Client, percentile
from benchmarks.measures import PAGE_SAMPLES, at_most, in_ms, in_turns, seen_header
from tests.support.locks import holding_the_lock

TABS, WRITERS = 50, 16


def _open_tab(site, hypothesis_id):
    """Gives the function that polls as that tab would."""
    url, seen = f"{site.server.url}/w/large/hypotheses/{hypothesis_id}/", {}

    def poll():
        page = requests.get(url, headers=site.headers | seen)
        if page.status_code != 204:
            seen.update(seen_header(page.text))

    poll()
    return poll


def tabs(site):
    polls = [_open_tab(site, each) for each in site.ids()[:TABS]]
    elsewhere = site.api.testing()

    def cpu_of_polls(with_a_write):
        before = site.worker_cpu_seconds()
        if with_a_write:
            site.api.add_evidence(elsewhere)
        for poll in polls:
            poll()
        return site.worker_cpu_seconds() - before

    tasks = [partial(cpu_of_polls, with_a_write) for with_a_write in (False, True)]
    idle, busy = map(statistics.fmean, in_turns(tasks, 10))
    name = f"CPU for one write with {TABS} tabs on other pages ÷ their idle polls"
    yield at_most(name, busy / idle, 1.5, f"{in_ms(busy)} ÷ {in_ms(idle)}")


def blocked_writers(site):
    def reads():
        return percentile([site.time("/api/v1/hypotheses") for _ in range(PAGE_SAMPLES)], 95)

    def write(_):
        claim = {"statement": "The ledger lock is stuck", "created_by": "load"}
        return Client(site.server.port, site.key_header).time("/api/v1/hypotheses", claim)[1]

    reads()
    idle = reads()
    with ThreadPoolExecutor(WRITERS) as pool:
        with holding_the_lock(site.product):
            writes = pool.map(write, range(WRITERS))
            reads()
            blocked = reads()
        assert all(writes)
    name = f"reads while {WRITERS} writers are blocked: p95 ÷ idle"
    yield at_most(name, blocked / idle, 3, f"{in_ms(blocked)} ÷ {in_ms(idle)}")

"""Each row of the table, as a ratio of two figures taken in turns."""

import gzip
import json
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import requests

from benchmarks.client import Load, percentile

BASELINE_READ = "/api/baseline/read"
PAGE_SAMPLES = 60
FLATTEST = ("heartbeat", "inbox", "recall")
LOAD_ROUNDS, LOAD_SECONDS = 4, 2.5
ONLY_IMPORTS = (
    "import django, django.conf; django.conf.settings.configure(); django.setup();"
    "import django.db.models, mcp.server.stdio"
)


def at_least(name, value, target, detail=""):
    return name, f"≥ {target}", f"{value:.2f}", value >= target, detail


def at_most(name, value, target, detail=""):
    return name, f"≤ {target}", f"{value:.2f}".removesuffix(".00"), value <= target, detail


def noted(name, value, detail=""):
    return name, "", value, True, detail


def in_turns(tasks, samples):
    """The seconds of each task, after one turn to warm up."""
    turns = [[task() for task in tasks] for _ in range(samples + 1)]
    return list(zip(*turns[1:], strict=True))


def in_ms(seconds):
    return f"{seconds * 1000:,.1f} ms"


def write_loads(site):
    open_ids = site.ids(status="testing")
    claim = {"statement": "The ledger lock is stuck", "created_by": "load", "channel": "ledger"}
    finding = {
        "content": "Seen",
        "evidence_type": "supporting",
        "auto_update": True,
        "created_by": "load",
    }
    return {
        "write": Load(lambda: ("/api/baseline/write", finding)),
        "create": Load(lambda: ("/api/v1/hypotheses", claim)),
        "add evidence": Load(
            lambda: (f"/api/v1/hypotheses/{random.choice(open_ids)}/evidence", finding)
        ),
    }


def throughput(site, released=None):
    ids = site.ids()
    loads = {
        "read": Load(lambda: (BASELINE_READ,)),
        "list of 50": Load(lambda: ("/api/v1/hypotheses",)),
        "get one": Load(lambda: (f"/api/v1/hypotheses/{random.choice(ids)}",)),
        **write_loads(site),
    }
    earlier = write_loads(released) if released else {}
    Load(loads["list of 50"].request).run(site.server.port, site.key_header, 1)
    for _ in range(LOAD_ROUNDS):
        for load in loads.values():
            load.run(site.server.port, site.key_header, LOAD_SECONDS)
        for load in earlier.values():
            load.run(released.server.port, released.key_header, LOAD_SECONDS)
    targets = {
        "create": ("write", 0.5),
        "add evidence": ("write", 0.6),
        "list of 50": ("read", 0.6),
        "get one": ("read", 0.6),
    }
    for name, (bare, target) in targets.items():
        ours, theirs = loads[name].rate, loads[bare].rate
        yield at_least(
            f"{name}: rate ÷ baseline", ours / theirs, target, f"{ours:.0f} ÷ {theirs:.0f} a second"
        )
    for name in ("create", "add evidence") if earlier else ():
        ours, theirs = earlier[name].rate, earlier["write"].rate
        detail = f"{ours:.0f} ÷ {theirs:.0f} a second"
        yield noted(f"{name} in 1.0.0: rate ÷ baseline", f"{ours / theirs:.2f}", detail)
    for name in targets:
        slow, usual = (percentile(loads[name].latencies, rank) for rank in (99, 50))
        yield at_most(f"{name}: p99 ÷ median", slow / usual, 4, f"{in_ms(slow)} ÷ {in_ms(usual)}")
    yield at_most("errors under load", sum(load.errors for load in loads.values()), 0)


def search(small, large):
    for site in (small, large):
        site.api.add_evidence(site.api.claim(), content="A quokka was in the server room")
    for name, q in (("a rare word", "quokka"), ("a common word", "checkout")):
        tasks = [partial(site.time, f"/api/v1/search?q={q}") for site in (small, large)]
        few, many = (percentile(each, 95) for each in in_turns(tasks, PAGE_SAMPLES))
        yield at_most(
            f"search, {name}: p95, 100,000 ÷ 1,000", many / few, 2, f"{in_ms(many)} ÷ {in_ms(few)}"
        )


def pages(small, large):
    for name, path in small.pages().items():
        tasks = [
            partial(small.time, path),
            partial(large.time, path),
            partial(small.time, BASELINE_READ),
        ]
        few, many, bare = (percentile(each, 95) for each in in_turns(tasks, PAGE_SAMPLES))
        growth, detail = 1.5 if name in FLATTEST else 2, f"{in_ms(many)} ÷ {in_ms(few)}"
        yield at_most(f"{name}: p95, 100,000 ÷ 1,000", many / few, growth, detail)
        most, detail = 10 if name == "team heartbeat" else 15, f"{in_ms(few)} ÷ {in_ms(bare)}"
        yield at_most(f"{name}: p95 at 1,000 ÷ baseline", few / bare, most, detail)


@contextmanager
def _watching_memory(site, peaks):
    done = threading.Event()

    def watch():
        while not done.wait(0.1):
            peaks.append(site.worker_megabytes())

    peaks.append(site.worker_megabytes())
    watcher = threading.Thread(target=watch)
    watcher.start()
    yield
    done.set()
    watcher.join()


def scans(middle, large):
    paths = {
        "the literal text filter": ("/api/v1/hypotheses?search=shard+is+stale", 5, 10),
        "stats": ("/api/v1/hypotheses/stats", 21, 2),
        "the Team page": ("/w/large/agents/", 21, 2),
        "calibration": ("/w/large/calibration/", 3, 10),
        "export": ("/api/v1/export", 1, 10),
    }
    fewer, more = [], []
    with _watching_memory(middle, fewer), _watching_memory(large, more):
        for name, (path, samples, most) in paths.items():
            tasks = [partial(middle.time, path), partial(large.time, path)]
            turns = in_turns(tasks, samples) if samples > 1 else [[task()] for task in tasks]
            few, many = map(statistics.median, turns)
            yield at_most(
                f"{name}: 100,000 ÷ 10,000", many / few, most, f"{in_ms(many)} ÷ {in_ms(few)}"
            )
    yield at_most(
        "their peak memory: 100,000 ÷ 10,000",
        max(more) / max(fewer),
        1.25,
        f"{max(more):.0f} ÷ {max(fewer):.0f} MB",
    )


def seen_header(page):
    """What an open page sends with its next poll."""
    return {"X-Seen": re.search(r'"X-Seen": "([^"]+)"', page)[1]}


def assets(site):
    page = requests.get(f"{site.server.url}/w/large/", headers=site.headers).text
    files = [
        requests.get(site.server.url + path)
        for path in re.findall(r'"(/static/[^"]+\.(?:css|js))"', page)
    ]
    kilobytes = sum(len(gzip.compress(file.content)) for file in files) / 1000
    yield at_most("CSS and JavaScript, KB compressed", kilobytes, 100, f"{len(files)} files")
    yield at_most(
        "of those, not cached for good",
        sum("immutable" not in file.headers["Cache-Control"] for file in files),
        0,
    )
    seen = seen_header(page)
    polled = requests.get(f"{site.server.url}/api/baseline/count-poll", headers=site.headers | seen)
    yield at_most("queries of an unchanged poll", polled.json()["queries"], 3)


@contextmanager
def _mcp(installation, workspace):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with installation.start("mcp", "--workspace", workspace, **pipes) as process:

        def send(method, **message):
            print(
                json.dumps({"jsonrpc": "2.0", "method": method, **message}),
                file=process.stdin,
                flush=True,
            )
            return "id" in message and process.stdout.readline()

        def list_hypotheses(limit=100):
            started = time.perf_counter()
            call = {"name": "hypothesis_list", "arguments": {"status": "all", "limit": limit}}
            answer = send("tools/call", id=2, params=call)
            seconds = time.perf_counter() - started
            assert json.loads(answer)["result"]["structuredContent"]["count"] == limit
            return seconds

        client = {"name": "benchmark", "version": "1"}
        send(
            "initialize",
            id=1,
            params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
        )
        send("notifications/initialized")
        yield list_hypotheses
        process.stdin.close()


def mcp(middle):
    def start():
        started = time.perf_counter()
        with _mcp(middle.product, "small") as list_hypotheses:
            list_hypotheses(1)
            return time.perf_counter() - started

    def only_import():
        started = time.perf_counter()
        command = [sys.executable, "-uc", f"{ONLY_IMPORTS}; print()"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path.home()) as process:
            assert process.stdout.readline()
            return time.perf_counter() - started

    ours, bare = map(statistics.median, in_turns([start, only_import], 7))
    yield at_most("MCP start ÷ imports alone", ours / bare, 1.25, f"{in_ms(ours)} ÷ {in_ms(bare)}")
    with ExitStack() as stack:
        lists = [stack.enter_context(_mcp(middle.product, slug)) for slug in ("small", "large")]
        few, many = map(statistics.median, in_turns(lists, 40))
    yield at_most("MCP list: 10,000 ÷ 100", many / few, 2, f"{in_ms(many)} ÷ {in_ms(few)}")

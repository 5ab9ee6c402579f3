"""Probes on 1 GB of logs beside `grep -c`, eight probes at once, and a survey of 100 MB.

.venv/bin/python -m benchmarks.logs
"""

import json
import os
import random
import resource
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import django

DAY = datetime(2026, 3, 14, tzinfo=UTC)
BEGAN = DAY + timedelta(hours=20)
ROUTES = ("cart", "search", "checkout", "account", "orders")
RARE = "no free connection"


def text_line(stamp, level, message, host, request):
    return f"{stamp} {level} [web-{host}] request={request:016x} {message}\n"


def json_line(stamp, level, message, host, request):
    entry = {"time": stamp, "level": level, "msg": message, "host": f"web-{host}"}
    return json.dumps({**entry, "request": f"{request:016x}"}) + "\n"


def write_day(folder, megabytes, write_line):
    """From `BEGAN`, one line in 200 is the error."""
    chance = random.Random(1)
    folder.mkdir()
    with (folder / "app.log").open("w") as log:
        for second in range(86_400):
            moment = DAY + timedelta(seconds=second)
            stamp, due = f"{moment:%Y-%m-%dT%H:%M:%S}", megabytes * 1e6 * (second + 1) / 86_400
            written, lines = log.tell(), []
            while written < due:
                number = chance.getrandbits(64)
                is_error = moment >= BEGAN and number % 200 == 0
                said = f"GET /{ROUTES[number % 5]}/{number % 9_973} 200 served in {number % 311} ms"
                level, said = ("ERROR", RARE) if is_error else ("INFO", said)
                lines.append(
                    write_line(f"{stamp}.{number % 1_000:03}Z", level, said, number % 7, number)
                )
                written += len(lines[-1])
            log.writelines(lines)
    return folder


def timed(task):
    started = time.perf_counter()
    return task(), time.perf_counter() - started


def child_megabytes():
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def grep(folder, query):
    return int(subprocess.check_output(["grep", "-c", query, folder / "app.log"]))


def compare(name, probe, plain):
    turns = [(timed(probe), timed(plain)) for _ in range(3)]
    ours, theirs = (statistics.median(turn[side][1] for turn in turns) for side in (0, 1))
    print(f"| {name} | {ours / theirs:.1f} ({ours:.1f} s ÷ {theirs:.2f} s) |", flush=True)
    return turns[0][0][0], turns[0][1][0], ours


def measure(scratch, form, write_line):
    from tracker.investigator import sources
    from tracker.method.findings import Window
    from tracker.method.probes import Measurement
    from tracker.models import Source

    def count(source, query, since, hours):
        asked = Measurement(
            source="logs", query=query, since=since, until=since + timedelta(hours=hours)
        )
        return sources.measure(source, asked).value

    folders = [write_day(scratch / f"{form}-{size}", size, write_line) for size in (100, 1_000)]
    small, large = (Source(name="logs", kind="logs", location=str(each)) for each in folders)
    count(small, RARE, DAY, 24)
    before = child_megabytes()
    rare, every = (partial(grep, folders[1], each) for each in (RARE, "served"))
    hour = partial(count, large, RARE, BEGAN, 1)
    alone = compare(f"{form}: an hour ÷ grep", hour, rare)[2]
    ours, theirs, _ = compare(
        f"{form}: the whole day ÷ grep", partial(count, large, RARE, DAY, 24), rare
    )
    assert ours == theirs
    compare(
        f"{form}: an hour, every line matching ÷ grep",
        partial(count, large, "served", BEGAN, 1),
        every,
    )
    peak = child_megabytes()
    print(f"| {form}: peak memory, 1 GB ÷ 100 MB | {peak / before:.2f} ({peak:.0f} MB) |")
    with ThreadPoolExecutor(8) as pool:
        together = timed(lambda: list(pool.map(lambda _: hour(), range(8))))[1]
    print(f"| {form}: eight in turn ÷ eight at once | {8 * alone / together:.1f} |")
    window = Window(DAY, BEGAN, DAY + timedelta(days=1))
    found, seconds = timed(lambda: sources.survey(small, window))
    assert (RARE in found.candidates[0].finding.text, found.left_out) == (True, [])
    print(f"| {form}: a survey of 100 MB, all in its window | {seconds:.0f} s |", flush=True)
    for each in folders:
        (each / "app.log").unlink()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DATA_DIR=f"{scratch}/data", DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        for form, write_line in (("Text", text_line), ("JSON", json_line)):
            measure(Path(scratch), form, write_line)


if __name__ == "__main__":
    main()

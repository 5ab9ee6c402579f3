"""An import of generated forecasts, and what it does to another writer meanwhile."""

import csv
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL

from tests.support.agent import Agent

MOST_SECONDS = 900


def write_forecasts(path, rows):
    chance = random.Random(1)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(
            ["statement", "confidence", "outcome", "author", "created_at", "concluded_at", "tags"]
        )
        for number in range(rows):
            odds, month = round(chance.random(), 2), f"2024-{number % 12 + 1:02}"
            outcome = "yes" if chance.random() < odds else "no"
            claim = f"Release {number} of service {number % 40} will need no rollback"
            table.writerow(
                [
                    claim,
                    odds,
                    outcome,
                    f"agent-{number % 7}",
                    f"{month}-01",
                    f"{month}-20",
                    f"s{number % 40}",
                ]
            )


def measure(installation, file):
    """Seconds, peak megabytes, and the longest that a write to the running server took."""
    key = installation.key("other")
    with installation.serve("--workers", 1) as server, ThreadPoolExecutor(1) as pool:
        writer, longest = Agent(key, url=server.url), 0
        writer.claim()
        started = time.monotonic()
        process = installation.start("import", file, stdout=DEVNULL)
        ended = pool.submit(lambda: (os.wait4(process.pid, 0), time.monotonic()))
        while not ended.done():
            asked = time.monotonic()
            if asked - started > MOST_SECONDS:
                process.kill()
            writer.claim()
            longest = max(longest, time.monotonic() - asked)
            time.sleep(0.2)
        (_, status, usage), finished = ended.result()
        assert status == 0
    return finished - started, usage.ru_maxrss / 1024, longest

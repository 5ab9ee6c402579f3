"""Upgrades a database that release 1.0.0 wrote, then runs both versions in turns.

.venv/bin/python -m benchmarks.upgrade [--postgres] [--keep FOLDER]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.measures import LOAD_SECONDS, in_turns, write_loads
from benchmarks.sites import SIZES, WITH_BASELINE, Site, generate
from tests.support.postgres import Postgres
from tests.support.server import ROOT, Installation

RELEASE = "f7eced9"
ROUNDS = 8


def check_out_release(folder):
    folder.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def copy_for_today(released, folder, postgres):
    shutil.copytree(released.folder, folder)
    settings = {"REQUESTS_PER_MINUTE": "0", "PYTHONPATH": str(ROOT)}
    if postgres:
        settings["DATABASE_URL"] = postgres.new_database(released.env["DATABASE_URL"])
    return Installation(folder, WITH_BASELINE, **settings)


def upgrade(installation):
    """Seconds and peak megabytes. Any command upgrades first, and this one does little else."""
    started = time.monotonic()
    process = installation.start("source", "list", stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.monotonic() - started, usage.ru_maxrss / 1024


def compare_calibration(old, new):
    tasks = [partial(site.time, "/w/large/calibration/") for site in (old, new)]
    before, after = map(statistics.median, in_turns(tasks, 5))
    print(f"Calibration page: {before:.2f} s in 1.0.0, {after:.2f} s now: {after / before:.2f}")


def compare_writes(old, new):
    sites = [(site, write_loads(site)) for site in (old, new)]
    for _ in range(ROUNDS):
        for name in sites[0][1]:
            for site, loads in sites:
                loads[name].run(site.server.port, site.headers, LOAD_SECONDS)
    assert not any(load.errors for _, loads in sites for load in loads.values())
    for name in ("create", "add evidence"):
        before, after = (loads[name].rate / loads["write"].rate for _, loads in sites)
        print(f"{name} ÷ baseline: {before:.2f} in 1.0.0, {after:.2f} now: {after / before:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse SQLite's data")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = options.postgres and stack.enter_context(Postgres())
        code = check_out_release(scratch / "code")
        made = generate(options.keep or scratch / "released", postgres, code)
        for size, released in list(zip(SIZES, made, strict=True))[1:]:
            today = copy_for_today(released, scratch / f"today-{size}", postgres)
            seconds, megabytes = upgrade(today)
            print(f"Upgrading {size:,} hypotheses: {seconds:.0f} s, {megabytes:.0f} MB")
            if size == SIZES[1]:
                today.run("verify")
        os.sync()
        old, new = (
            Site(stack.enter_context(each.serve("--workers", 2))) for each in (released, today)
        )
        compare_calibration(old, new)
        compare_writes(old, new)


if __name__ == "__main__":
    main()

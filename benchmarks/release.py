"""Release 1.0.0 writes the data, today's code upgrades a copy, and both are run in turns."""

import os
import statistics
import subprocess
import time
from functools import partial

from benchmarks import imports
from benchmarks.measures import at_least, at_most, in_turns, noted
from benchmarks.sites import installed
from tests.support import first_release

IMPORTED_ROWS = 100_000


def upgrade(installation, size):
    """Any command upgrades first, and this one does little else."""
    started = time.monotonic()
    process = installation.start("source", "list", stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds, megabytes = time.monotonic() - started, usage.ru_maxrss / 1024
    return noted(f"upgrading {size:,}", f"{seconds:.0f} s", f"{megabytes:.0f} MB")


def calibration(old, new):
    tasks = [partial(site.time, "/w/large/calibration/") for site in (old, new)]
    before, after = map(statistics.median, in_turns(tasks, 5))
    detail = f"{after:.2f} s ÷ {before:.2f} s"
    yield at_most("the Calibration page: now ÷ 1.0.0", after / before, 0.2, detail)


def export(old, new):
    before, after = (site.time("/api/v1/export") for site in (old, new))
    yield at_least("export: 1.0.0 ÷ now", before / after, 4, f"{before:.0f} s ÷ {after:.0f} s")


def importing(folder, postgres):
    old = installed(folder / "import-old", postgres, first_release.check_out(folder / "code"))
    new = installed(folder / "import-new", postgres)
    imports.write_forecasts(file := folder / "forecasts.csv", IMPORTED_ROWS)
    (before, *_), (after, megabytes, longest) = (imports.measure(each, file) for each in (old, new))
    detail = f"{before:.0f} s ÷ {after:.0f} s, in {megabytes:.0f} MB"
    yield at_least("import of 100,000 rows: 1.0.0 ÷ now", before / after, 3, detail)
    yield at_most("the longest other write meanwhile, seconds", longest, 1.5)

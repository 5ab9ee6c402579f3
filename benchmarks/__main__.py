"""Prints the table in docs/performance.md: `.venv/bin/python -m benchmarks`."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from benchmarks import crowds, heavy, measures, release
from benchmarks.sites import SIZES, Site, generate, installed
from tests.support import first_release
from tests.support.postgres import Postgres

DATABASES = ("SQLite", "PostgreSQL")
PARTS = (
    "pages",
    "search",
    "scans",
    "assets",
    "mcp",
    "release",
    "crowds",
    "heavy",
    "throughput",
    "import",
)


def rows_of(database, folder, scratch, parts):
    with ExitStack() as stack:
        postgres = database == "PostgreSQL" and stack.enter_context(Postgres())

        def serve(installation):
            return Site(stack.enter_context(installation.serve("--workers", 2)))

        if "release" in parts:
            code = first_release.check_out(scratch / "code")
            released = generate(folder / "released", postgres, code)
            today = [
                installed(scratch / each.folder.name, postgres, copy_of=each) for each in released
            ]
            yield from map(release.upgrade, today, SIZES)
            today[1].run("verify")
            old = serve(installed(scratch / "old", postgres, code, released[-1]))
        else:
            today, old = generate(folder / "today", postgres), None
        small, middle, large = map(serve, today)
        rows = {
            "pages": measures.pages(small, large),
            "search": measures.search(small, large),
            "scans": measures.scans(middle, large),
            "assets": measures.assets(small),
            "mcp": measures.mcp(middle),
            "release": chain(release.calibration(old, large), release.export(old, large)),
            # After the rest, since these add rows.
            "crowds": chain(crowds.tabs(large), crowds.blocked_writers(large)),
            "heavy": chain(
                heavy.lineage(small), heavy.long_history(small), heavy.large_matrix(small)
            ),
            "throughput": measures.throughput(large, old),
            "import": release.importing(scratch, postgres),
        }
        for part in parts:
            yield from rows[part]
        yield measures.at_most("a worker's memory afterwards, MB", large.worker_megabytes(), 150)


def measure(database, options):
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)) / database
        for row in rows_of(database, folder, Path(scratch), options.parts):
            print(database, *row, sep="  ", file=sys.stderr)
            yield row


def _cell(row):
    _, _, value, is_met, detail = row
    return (value if is_met else f"**{value}, missed**") + (f" ({detail})" if detail else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse SQLite's data")
    options = parser.parse_args()
    # An installed program keeps its bytecode, and the start of MCP is measured.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    columns = [list(measure(each, options)) for each in options.databases]
    print("| Measure | Target |", " | ".join(options.databases), "|")
    print("|---|---|" + "---|" * len(columns))
    for rows in zip(*columns, strict=True):
        print("|", " | ".join([*rows[0][:2], *map(_cell, rows)]), "|")


if __name__ == "__main__":
    main()

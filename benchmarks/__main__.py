"""Prints the table in docs/performance.md: `.venv/bin/python -m benchmarks`."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import measures
from benchmarks.sites import Site, generate
from tests.support.postgres import Postgres

DATABASES = ("SQLite", "PostgreSQL")
PARTS = ("pages", "search", "scans", "assets", "mcp", "throughput")


def measure(database, folder, parts):
    with ExitStack() as stack:
        postgres = database == "PostgreSQL" and stack.enter_context(Postgres())
        small, middle, large = (
            Site(stack.enter_context(installation.serve("--workers", 2)))
            for installation in generate(folder / database, postgres)
        )
        rows = {
            "pages": measures.pages(small, large),
            "search": measures.search(small, large),
            "scans": measures.scans(middle, large),
            "assets": measures.assets(small),
            "mcp": measures.mcp(middle),
            # Last, since it adds rows.
            "throughput": measures.throughput(large),
        }
        for part in parts:
            for row in rows[part]:
                print(database, *row, sep="  ", file=sys.stderr)
                yield row
        yield measures.at_most("a worker's memory afterwards, MB", large.worker_megabytes(), 150)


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
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        columns = [list(measure(each, folder, options.parts)) for each in options.databases]
    print("| Measure | Target |", " | ".join(options.databases), "|")
    print("|---|---|" + "---|" * len(columns))
    for rows in zip(*columns, strict=True):
        print("|", " | ".join([*rows[0][:2], *map(_cell, rows)]), "|")


if __name__ == "__main__":
    main()

"""Stages outages as sources, lets the configured model investigate each, and grades its drafts.

REFERENCE_DATA=FOLDER .venv/bin/python -m benchmarks.outages [--cases NAME…] [--survey-only]

The folder holds outages/, with RootCauseBench's cases and their answers. Without it, only the
cases with no cause are run. With no INVESTIGATOR_MODEL, only the surveys are.
"""

import argparse
import json
import os
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import django

from benchmarks.outages.causeless import CASES


def cases_in(reference, scratch):
    """Each name, with its folder and its answer."""
    for file in sorted(Path(reference, "outages/answers").glob("*.json")) if reference else ():
        yield file.stem, file.parent.parent / file.stem, json.loads(file.read_text())
    for name, make in CASES.items():
        make(scratch / name)
        yield name, scratch / name, None


def report_survey(trial, is_shown):
    first, rank = trial.survey()
    print(f"{trial.name}: the clue is {f'finding {rank}' if rank else 'not among the findings'}")
    for finding in first if is_shown else ():
        print(f"  {finding.rank}. {finding.text}")
    return bool(rank and rank <= len(first))


def report_runs(trials):
    grades, tokens = Counter(), []
    for trial in trials:
        run = trial.run()
        grades[bool(trial.answer), grade := trial.grade(run)] += 1
        tokens.append(run.tokens_used)
        said = " ".join(trial.causes(run)) or run.progress
        print(
            f"{trial.name}: {grade}, {run.tokens_used:,} tokens, {run.rounds_used} rounds. {said}",
            flush=True,
        )
    for (has_cause, grade), count in sorted(grades.items(), reverse=True):
        print(f"With {'a' if has_cause else 'no'} cause in the data, {grade}: {count}")
    print(f"Median tokens: {statistics.median(tokens):,.0f}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--cases", nargs="+", metavar="NAME")
    parser.add_argument("--survey-only", action="store_true", help="and print the first findings")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="a new data folder, to serve later"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch, "data")).resolve()
        os.environ.update(DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="config.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from django.conf import settings

        from benchmarks.outages.trial import Trial
        from tracker.server.first_run import prepare_database

        prepare_database()
        trials = [
            Trial(name, case, answer, folder / "staged" / name)
            for name, case, answer in cases_in(os.environ.get("REFERENCE_DATA"), Path(scratch))
            if name in (options.cases or [name])
        ]
        if not trials:
            parser.error("There is no such case. Is REFERENCE_DATA set?")
        if settings.INVESTIGATOR_MODEL and not options.survey_only:
            return report_runs(trials)
        found = [report_survey(trial, options.survey_only) for trial in trials if trial.answer]
        return print(f"The clue is among the first ten findings in {sum(found)} of {len(found)}.")


if __name__ == "__main__":
    main()

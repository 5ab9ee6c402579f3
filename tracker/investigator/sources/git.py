"""The commits that touch a path, on the branch that is checked out.

Only that branch's own count, so that merged work is dated by when it was merged.
"""

import os
import subprocess
from datetime import UTC, datetime

from tracker.investigator.sources.base import (
    EXCERPT_LINES,
    CouldNotCheck,
    Deadline,
    Measurement,
    unreachable,
)
from tracker.method.probes import Query
from tracker.models import Source

MOST_COMMITS = 100_000
# A repository's own settings can name programs to run and servers to fetch from.
_SAFE = ("log.showSignature=false", "core.fsmonitor=false", "protocol.allow=never")


def _git(source: Source, deadline: Deadline, *arguments: str) -> list[str]:
    options = [part for setting in _SAFE for part in ("-c", setting)]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "--no-pager", "--literal-pathspecs", *options, *arguments],
            cwd=source.location,
            env={**inherited, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=deadline.left,
        )
    except subprocess.TimeoutExpired:
        raise deadline.missed() from None
    except OSError as error:
        raise unreachable(error) from None
    if done.returncode:
        raise unreachable(done.stderr.decode(errors="replace").strip())
    return list(filter(None, done.stdout.decode(errors="replace").split("\n")))


def _commits(
    source: Source, path: str, most: int, deadline: Deadline
) -> list[tuple[datetime, str]]:
    # After `--`, and with literal pathspecs, the path can be nothing but a path.
    log = (
        "log",
        "--first-parent",
        f"--max-count={most}",
        "--format=%ct %h %<(120,trunc)%s",
        "--",
        path,
    )
    pairs = (line.rstrip().split(" ", 1) for line in _git(source, deadline, *log))
    return [(datetime.fromtimestamp(int(seconds), UTC), text) for seconds, text in pairs]


def _listed(commits: list[tuple[datetime, str]]) -> list[str]:
    return [f"{moment:%Y-%m-%d %H:%M:%S} UTC {text}" for moment, text in commits]


def measure(source: Source, query: Query, deadline: Deadline) -> Measurement:
    path = query.query.strip()
    if os.path.isabs(path) or ".." in path.replace("\\", "/").split("/"):  # noqa: PTH117
        raise CouldNotCheck("the path must stay inside the repository.")
    # Dates are compared here: git's own --since stops at the first commit that is out of order.
    commits = _commits(source, path, MOST_COMMITS, deadline)
    if not commits:
        raise CouldNotCheck("there is no data: no commit has ever touched that path.")
    is_shallow = _git(source, deadline, "rev-parse", "--is-shallow-repository") == ["true"]
    reaches_back = query.since and commits[-1][0] < query.since
    if (is_shallow or len(commits) == MOST_COMMITS) and not reaches_back:
        raise CouldNotCheck("the history at hand doesn't reach back to the start of the period.")
    within = [commit for commit in commits if query.covers(commit[0])]
    heading = f"{len(within):,} of its {len(commits):,} commits are in the period."
    return len(within), "\n".join([heading, *_listed(within[:EXCERPT_LINES])])


def describe(source: Source, deadline: Deadline) -> list[str]:
    top = _git(source, deadline, "ls-tree", "--name-only", "HEAD")
    return [
        f"Top level: {', '.join(top)}",
        "Latest:",
        *_listed(_commits(source, ".", 10, deadline)),
    ]

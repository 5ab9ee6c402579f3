"""Reading a clone's history, with no shell and no program that the repository names."""

import os
import re
import subprocess
import threading
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck, unreachable
from tracker.method.periods import in_utc
from tracker.models import Source

MOST_COMMITS = 100_000
_MOST_BYTES = 32 * 2**20
_UPDATES_READ = 50
# A repository's own settings can name programs to run and servers to fetch from.
_SAFE = (
    "log.showSignature=false",
    "core.fsmonitor=false",
    "protocol.allow=never",
    "core.quotePath=false",
)
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--diff-merges=first-parent")


class Commit(NamedTuple):
    committed_at: float
    hash: str
    subject: str


class Arrival(NamedTuple):
    """The two updates of the clone between which a commit arrived."""

    after: float
    by: float


class Clone:
    def __init__(self, source: Source, deadline: Deadline) -> None:
        self.folder, self.deadline = source.location, deadline

    def run(
        self, *arguments: str, most_bytes: int = _MOST_BYTES, may_fail: bool = False
    ) -> list[str] | None:
        """Its lines, up to `most_bytes`. None if it fails and may."""
        # The operator named this folder, so it is trusted even if another user owns it.
        settings = (*_SAFE, f"safe.directory={self.folder}")
        options = [part for setting in settings for part in ("-c", setting)]
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith("GIT_")
        }
        try:
            process = subprocess.Popen(
                ["git", "--no-pager", *options, *arguments],
                cwd=self.folder,
                env={**inherited, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise unreachable(error) from None
        timer = threading.Timer(self.deadline.left, process.kill)
        timer.start()
        with process:
            assert process.stdout
            if is_cut := len(output := process.stdout.read(most_bytes)) == most_bytes:
                process.kill()
            complaint = process.communicate()[1]
        timer.cancel()
        self.deadline.check()
        if process.returncode and not is_cut:
            if may_fail:
                return None
            raise unreachable(complaint.decode(errors="replace").strip())
        return list(filter(None, output.decode(errors="replace").split("\n")))

    def lines(self, *arguments: str, most_bytes: int = _MOST_BYTES) -> list[str]:
        return self.run(*arguments, most_bytes=most_bytes) or []

    def _full_name(self, name: str) -> str | None:
        return next(
            iter(self.run("rev-parse", "--symbolic-full-name", name, may_fail=True) or []), None
        )

    @cached_property
    def _upstream(self) -> str | None:
        return self._full_name("@{upstream}")

    @cached_property
    def branch(self) -> str:
        """The one that is checked out, or its upstream if that was fetched and not yet pulled."""
        is_behind = self._upstream and self.reaches("HEAD", self._upstream)
        return (self._upstream if is_behind else self._full_name("HEAD")) or "HEAD"

    def reaches(self, commit: str, branch: str) -> bool:
        return self.run("merge-base", "--is-ancestor", commit, branch, may_fail=True) is not None

    @cached_property
    def fetched_at(self) -> float | None:
        """When it last heard from its upstream. None if it has none, and is the original."""
        if not (self._upstream or "").startswith("refs/remotes/"):
            return None
        marks = (
            "FETCH_HEAD",
            f"logs/{self._upstream}",
            "logs/refs/remotes/origin/HEAD",
            "packed-refs",
        )
        paths = self.lines("rev-parse", *(part for mark in marks for part in ("--git-path", mark)))
        files = (Path(self.folder, path) for path in paths)
        return max((file.stat().st_mtime for file in files if file.exists()), default=None)

    def freshness(self) -> str:
        fetched = f", last fetched {in_utc(self.fetched_at)}" if self.fetched_at else ""
        name = self.branch.removeprefix("refs/").partition("/")[2] or "HEAD"
        return f"The branch is {name}{fetched}."

    def commits(
        self, path: str, *options: str, exclude: str | None = None, most: int = MOST_COMMITS
    ) -> list[Commit]:
        """Only the branch's own, so that merged work is dated by when it was merged."""
        # After `--`, and marked as literal, a path can be nothing but a path.
        paths = [
            f":(literal){_inside(path)}",
            *([f":(exclude,literal){_inside(exclude)}"] if exclude else []),
        ]
        log = ("log", "--first-parent", f"--max-count={most}", "--format=%ct %H %<(120,trunc)%s")
        found = self.lines(*log, *options, self.branch, "--", *paths)
        parts = (f"{line.rstrip()} ".split(" ", 2) for line in found)
        return [Commit(float(seconds), name, subject.strip()) for seconds, name, subject in parts]

    def arrivals(self, since: float) -> dict[str, Arrival]:
        """A fast-forward keeps a commit's old date, and only the reflog shows when it came."""
        log = (
            "log",
            "--walk-reflogs",
            f"--max-count={_UPDATES_READ}",
            "--date=unix",
            "--format=%H %gd %gs",
        )
        updates = [
            line.split(" ", 2) for line in self.run(*log, self.branch, "--", may_fail=True) or []
        ]
        # A remote branch's log starts with its first fetch, whose old commit only this can name.
        updates.append([f"{self.branch}@{{{len(updates)}}}", "{0}"])
        found: dict[str, Arrival] = {}
        for (new, stamp, *how), (old, earlier, *_) in pairwise(updates):
            after, by = (float(each.rpartition("{")[2].rstrip("}")) for each in (earlier, stamp))
            if by >= since and not "".join(how).startswith("commit"):
                brought = self.run(
                    "rev-list", "--first-parent", f"{old}..{new}", "--", may_fail=True
                )
                found |= dict.fromkeys(brought or [], Arrival(after, by))
        return found

    def files_of(self, commit: str) -> list[str]:
        return self.lines(
            "show", *_PLAIN_DIFF, "--format=", "--name-only", commit, "--", most_bytes=2**16
        )

    def diff_of(self, commit: str, most_bytes: int) -> list[str]:
        """With its message, and without the lines that only git needs."""
        shown = self.lines(
            "show", *_PLAIN_DIFF, "--format=%b", "--unified=6", commit, "--", most_bytes=most_bytes
        )
        noise = (
            "diff --git ",
            "index ",
            "--- a/",
            "--- /dev/null",
            "new file mode ",
            "\\ No newline",
        )
        return [line for line in shown if line.strip() and not line.startswith(noise)]

    def search(self, text: str, most: int) -> list[Commit]:
        literal = re.sub(r"[][\\.*+?(){}|^$]", r"\\\g<0>", text)
        return self.commits(".", *_PLAIN_DIFF, "--no-patch", "-i", f"-G{literal}", most=most)


def _inside(path: str) -> str:
    path = path.strip()
    if os.path.isabs(path) or ".." in path.replace("\\", "/").split("/"):  # noqa: PTH117
        raise CouldNotCheck("the path must stay inside the repository.")
    return path

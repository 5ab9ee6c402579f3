"""Git counts what reached the branch, and takes nothing for an option."""

import os
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.investigator.asking import look, number, reading, source, survey, why_not
from tests.support.incident import make_repository

pytestmark = pytest.mark.once


def test_git_counts_commits_and_takes_nothing_for_an_option(tmp_path):
    commits = [(30, "api/a.py", "Recent"), (900, "api/a.py", "Backdated"), (5, "web/b.py", "Other")]
    repository = source("git", make_repository(tmp_path / "repository", commits))
    hour_ago = datetime.now(UTC) - timedelta(hours=1)
    assert [number(repository, path, since=hour_ago) for path in ("api", ".", "web/b.py")] == [
        1,
        2,
        1,
    ]
    assert number(repository, "web", until=hour_ago) == 0
    made = tmp_path / "made"
    for path in (
        f"--output={made}",
        f"; touch {made}",
        f"$(touch {made})",
        ":(exclude)x",
        "--all",
        "apj",
    ):
        assert "no data" in why_not(repository, path)
    for path in ("../repository", str(tmp_path)):
        assert "inside the repository" in why_not(repository, path)
    assert not made.exists()
    clone = [
        "git",
        "clone",
        "--quiet",
        "--depth=1",
        f"file://{repository.location}",
        tmp_path / "part",
    ]
    subprocess.run(clone, check=True)
    assert "reach back" in why_not(source("git", tmp_path / "part"), "api", since=hour_ago)


def test_merged_work_is_dated_by_its_merge(tmp_path):
    folder = make_repository(
        tmp_path / "repository", [(900, "a.py", "First"), (800, "pay.py", "Old")]
    )
    git = ["git", "-C", folder, "-c", "user.name=ci", "-c", "user.email=ci@example.org"]
    for step in (
        "branch feature",
        "reset --quiet --hard HEAD~",
        "merge --quiet --no-ff --no-edit feature",
    ):
        subprocess.run([*git, *step.split()], check=True)
    assert (
        number(source("git", folder), "pay.py", since=datetime.now(UTC) - timedelta(hours=1)) == 1
    )


def git(folder, *arguments):
    who = ["-c", "user.name=ci", "-c", "user.email=ci@example.org"]
    return subprocess.check_output(["git", "-C", folder, *who, *arguments], text=True).strip()


@pytest.fixture
def behind(tmp_path):
    """A repository whose branch lacks an old commit to pay.py, which `feature` has."""
    folder = make_repository(
        tmp_path / "origin", [(900, "pay.py", "First"), (800, "pay.py", "Old")]
    )
    git(folder, "branch", "feature")
    git(folder, "reset", "--quiet", "--hard", "HEAD~")
    return folder


def lately():
    return {"since": datetime.now(UTC) - timedelta(hours=1)}


def test_a_fast_forward_counts_when_it_happened_even_if_only_fetched(behind, tmp_path):
    git(tmp_path, "clone", "--quiet", behind, "clone")
    clone = source("git", tmp_path / "clone")
    assert number(clone, "pay.py", **lately()) == 0
    git(behind, "merge", "--quiet", "--ff-only", "feature")
    git(clone.location, "fetch", "--quiet")
    assert number(source("git", behind), "pay.py", **lately()) == 1
    fetched = reading(clone, "pay.py", **lately())
    assert (fetched.value, "last fetched" in fetched.excerpt) == (1, True)


def test_a_stale_clone_gives_no_zero(behind, tmp_path):
    git(tmp_path, "clone", "--quiet", behind, "clone")
    for file in (tmp_path / "clone/.git").rglob("*"):
        os.utime(file, (time.time() - 7_200,) * 2)
    assert "last fetched" in why_not(source("git", tmp_path / "clone"), "pay.py", **lately())


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a folder away")
def test_another_users_clone_is_read(behind):
    subprocess.run(["chown", "-R", "nobody", behind], check=True)
    assert number(source("git", behind), ".") == 1


def test_a_look_shows_only_the_branch_and_runs_nothing(behind, tmp_path):
    (behind / ".git/info/attributes").write_text("* diff=evil")
    for setting in ("diff.evil.textconv", "diff.external"):
        git(behind, "config", setting, f"touch {tmp_path / 'made'}")
    repository = source("git", behind)
    own, other = (git(behind, "rev-parse", each) for each in ("HEAD", "feature"))
    assert "+++ b/pay.py\n@@ -0,0 +1 @@\n+First" in look(repository, own[:8])
    assert "not a commit on this branch" in look(repository, other)
    assert [
        look(repository, each).count("First [pay.py]")
        for each in (".", "search firs", "search F.rst")
    ] == [1, 1, 0]
    assert not (tmp_path / "made").exists()


def test_a_survey_puts_first_the_commit_that_shares_words_with_the_trouble(tmp_path):
    commits = [
        (300, "db.py", "Shrink the connection pool"),
        (5, "ui.css", "Restyle"),
        (20_000, "a", "Ancient"),
    ]
    repository = source("git", make_repository(tmp_path / "repository", commits))
    found = survey(repository, datetime.now(UTC).isoformat(), "Why is the pool exhausted?").findings
    assert [each.text.rpartition("[")[2] for each in found] == ["db.py]", "ui.css]"]
    assert found[0].sample == "+Shrink the connection pool"
    assert number(repository, ".", exclude="ui.css") == 2

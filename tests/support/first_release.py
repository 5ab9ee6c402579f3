"""The code of release 1.0.0, from this clone's history."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from tests.support.server import ROOT

COMMIT = "f7eced9"
NO_LONGER_INSTALLED = ("ijson", "fast-sugiyama")


def is_in_history():
    found = subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=ROOT, capture_output=True)
    return found.returncode == 0


@cache
def check_out(folder):
    folder.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    install = [Path(sys.executable).with_name("uv"), "pip", "install", "-q", "--no-deps"]
    subprocess.run(
        [*install, "--python", sys.executable, "--target", folder, *NO_LONGER_INSTALLED], check=True
    )
    return folder

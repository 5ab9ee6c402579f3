"""Installs what is missing into .venv, then runs the server or the tests. Needs only Python.

python scripts/launch.py run|test|install [flags]
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST = (3, 11)
PYTEST = ["-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]


def step(*command):
    if subprocess.call([str(part) for part in command], cwd=str(ROOT), stdout=sys.stderr):
        sys.exit("Setting up .venv failed: see the message above.")


def install(for_tests):
    wanted = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    digest = hashlib.sha256(wanted + bytes(ROOT)).hexdigest()
    stamp = VENV / "installed"
    have = stamp.read_text() if stamp.exists() and PYTHON.exists() else ""
    if have == digest + " dev" or (have == digest and not for_tests):
        return
    print("Installing into .venv …", file=sys.stderr)
    packages = [
        "--quiet",
        "-c",
        "constraints.txt",
        "-e",
        ".[dev,investigator]" if for_tests else ".",
    ]
    uv = shutil.which("uv")
    if uv:
        if not PYTHON.exists():
            step(uv, "venv", "--quiet", "--allow-existing", VENV)
        step(uv, "pip", "install", "--python", PYTHON, *packages)
    else:
        if sys.version_info < OLDEST:
            sys.exit("Hypothesis Tracker needs Python 3.11 or later.")
        step(sys.executable, "-m", "venv", VENV)
        step(PYTHON, "-m", "pip", "install", *packages)
    stamp.write_text(digest + (" dev" if for_tests else ""))


def main(task, *flags):
    install(for_tests=task != "run")
    if task == "install":
        return
    if task == "test":
        os.chdir(ROOT)
    program = [str(ROOT / "manage.py"), "serve"] if task == "run" else PYTEST
    command = [str(PYTHON), *program, *flags]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(*sys.argv[1:])

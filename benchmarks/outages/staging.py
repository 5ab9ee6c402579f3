"""One case's files, as a folder of logs, a SQLite database and a git repository."""

import csv
import json
import re
import shutil
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing
from datetime import datetime

_NOT_TABLES = ("alert", "commits")
_BETWEEN_HUNKS = "\n" * 14


def _hunks(commit):
    """Each file's text before and after. A commit with no diff on record adds a blank line."""
    hunks = {name: ([], []) for name in commit["files_changed"]}
    name = commit["files_changed"][0]
    for line in (commit["diff"] or "").split("\n"):
        if heading := re.fullmatch(r"@@ (\S+) @@.*", line):
            name = heading[1] if heading[1] in hunks else name
        elif line:
            text = line[1:] if line[0] in "+- " else line
            for side, other_mark in zip(hunks[name], "+-", strict=True):
                side += [text] * (line[0] != other_mark)
    return {name: (old, new if new != old else [*new, ""]) for name, (old, new) in hunks.items()}


def _commit_command(author, seconds, message, files):
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    header = f"commit refs/heads/main\ncommitter {author} <dev@example.org> {seconds:.0f} +0000\n"
    changes = (
        f"M 100644 inline {name}\n"
        + data(_BETWEEN_HUNKS.join("".join(f"{line}\n" for line in each) for each in hunks))
        for name, hunks in files.items()
    )
    return header + data(message) + "".join(changes)


def make_repository(folder, commits):
    """Returns each commit's new hash, by the one that the case gives it."""
    commits = sorted(commits, key=lambda each: each["timestamp"])
    files, places = defaultdict(list), {}
    for commit in commits:
        for name, (old, _) in _hunks(commit).items():
            places[commit["sha"], name] = len(files[name])
            files[name].append(old)
    seconds = [datetime.fromisoformat(each["timestamp"]).timestamp() for each in commits]
    script = _commit_command("ci", seconds[0] - 60 * 86_400, "Import the code", files)
    for commit, moment in zip(commits, seconds, strict=True):
        for name, (_, new) in _hunks(commit).items():
            files[name][places[commit["sha"], name]] = new
        touched = {name: files[name] for name in commit["files_changed"]}
        script += _commit_command(commit["author"], moment, commit["message"], touched)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet"], input=script.encode(), check=True
    )
    made = subprocess.check_output(
        ["git", "-C", folder, "rev-list", "--reverse", "main"], text=True
    )
    return dict(zip((each["sha"] for each in commits), made.split()[1:], strict=True))


def _rows_in(file, hashes):
    text = file.read_text()
    for old, new in hashes.items():
        text = text.replace(old, new)
    if file.suffix == ".csv":
        rows = csv.DictReader(text.splitlines())
        return [{**row, "value": float(row["value"])} for row in rows]
    rows = json.loads(text)
    return rows if isinstance(rows, list) else [rows]


def make_database(path, files, hashes):
    with closing(sqlite3.connect(path)) as database, database:
        for file in files:
            if not (rows := _rows_in(file, hashes)):
                continue
            columns = list(dict.fromkeys(name for row in rows for name in row))
            database.execute(f"CREATE TABLE {file.stem} ({', '.join(map(json.dumps, columns))})")
            cells = [
                [json.dumps(v) if isinstance(v, dict | list) else v for v in map(row.get, columns)]
                for row in rows
            ]
            blanks = ", ".join("?" * len(columns))
            database.executemany(f"INSERT INTO {file.stem} VALUES ({blanks})", cells)


def stage(case, folder):
    """Returns each source's kind and location by its name, and the commits' new hashes."""
    (folder / "logs").mkdir(parents=True)
    shutil.copyfile(case / "logs.ndjson", folder / "logs/services.ndjson")
    hashes = make_repository(
        folder / "code", json.loads((case / "context/commits.json").read_text())
    )
    tables = [
        file
        for file in sorted(case.rglob("*"))
        if file.suffix in (".json", ".csv") and file.stem not in _NOT_TABLES
    ]
    make_database(folder / "telemetry.sqlite3", tables, hashes)
    sources = {
        "logs": ("logs", folder / "logs"),
        "telemetry": ("sql", folder / "telemetry.sqlite3"),
        "code": ("git", folder / "code"),
    }
    return sources, hashes

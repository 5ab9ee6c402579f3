"""Feeds one of our readers changed input for a while. Anything but a refusal is a finding.

.venv/bin/uv pip install atheris
.venv/bin/python -m scripts.fuzz READER [SECONDS]
"""

import io
import json
import math
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import atheris
import django
from pydantic import ValidationError

os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", DATA_DIR=tempfile.mkdtemp())
with atheris.instrument_imports(include=["tracker"]):
    django.setup()
    from tracker.logfiles.clock import Clock, TimeSettings
    from tracker.method.alert_bodies import AlertGroup, PagerDutyMessage
    from tracker.method.errors import Refusal
    from tracker.method.periods import Period
    from tracker.transfer import cells, matrix
    from tracker.transfer.source import Options
    from tracker.transfer.spreadsheet import Spreadsheet
    from tracker.web.forms.verdicts import VerdictForm

SAMPLES = [each.read_bytes() for each in Path("tests/transfer/files").glob("*.csv")]
ALERT = {"status": "firing", "labels": {"alertname": "A"}, "startsAt": "2026-01-02T03:04:05.6Z"}
INCIDENT = {"id": "P1", "title": "Down", "created_at": "2026-01-02T03:04:05Z"}


def read_cells(data):
    cell = data.decode(errors="replace").replace("\0", "").strip()
    cells.meaning_of(cell), cells.looks_like_a_date(cell), cells.tags(cell)
    confidences, dates = cells.Confidences("p", None), cells.Dates("day-first")
    if cells.is_blank(cell):
        return
    with suppress(ValueError, Refusal):
        confidences.look_at(cell)
        confidences.decide()
        assert 0 <= confidences.read(cell) <= 1
    with suppress(ValueError):
        dates.look_at("made", cell)
        dates.read(cell)


def read_table(data):
    Spreadsheet(io.BytesIO(data), Options(skip_bad_rows=True)).preview(None)


def read_matrix(data):
    matrix.read_matrix(io.BytesIO(data))


def read_log_times(data):
    lines = data.decode(errors="replace").split("\n")
    clock = Clock(TimeSettings("Europe/Berlin"), 1.8e9, Period(-math.inf, math.inf), lines)
    for line in lines:
        moment, _ = clock.read(line)
        assert not isinstance(moment, float) or math.isfinite(moment)


def read_chain(data):
    form = VerdictForm.__new__(VerdictForm)
    form.board = SimpleNamespace(checks=[SimpleNamespace(number=1, id=uuid4())])
    form.cleaned_data = {"chain": data.decode(errors="replace")}
    with suppress(ValidationError):
        form.graph()


def read_alert(data):
    for body in (AlertGroup, PagerDutyMessage):
        try:
            message = body.model_validate_json(data)
        except ValidationError:
            continue
        if report := message.report():
            assert len(report.question) <= 2_000
            assert len(report.context) <= 10_000


READERS = {
    "cells": (read_cells, [b"70%", b"0,7", b"7/10", b"1/2/24 3pm GMT+02", b"45321.5", b"1e-3"]),
    "tables": (read_table, SAMPLES),
    "matrix": (read_matrix, SAMPLES),
    "log-times": (
        read_log_times,
        [
            b"2025-03-30T02:30:00.5+01:00 a\nMar  1 14:30:00 b\n[01/Mar/2025:14:30:00 +0000] c",
            b'{"ts": 1740839400.1}\n03/01/2025 2:30:00 PM CET d\nI0301 14:30:00.1 e',
        ],
    ),
    "chains": (read_chain, [b"A leak -> the pool ran out (check 1) -> it failed\nB -> it failed"]),
    "alerts": (
        read_alert,
        [
            json.dumps({"status": "firing", "alerts": [{**ALERT, "values": {"A": 1}}]}).encode(),
            json.dumps({"event": {"event_type": "incident.triggered", "data": INCIDENT}}).encode(),
        ],
    ),
}


def main(name, seconds="60"):
    read, seeds = READERS[name]

    def try_one(data):
        with suppress(Refusal):
            read(data)

    corpus = Path(tempfile.mkdtemp())
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=5", "-max_len=4096", "-rss_limit_mb=1024"]
    atheris.Setup([name, str(corpus), f"-artifact_prefix={corpus}/", *limits], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Asking a source directly, with no board."""

from datetime import UTC, datetime

import pytest

from tracker.investigator import sources
from tracker.method.errors import CouldNotCheck
from tracker.method.findings import Window, ranked
from tracker.method.probes import LookQuery, Measurement
from tracker.models import Source

AFTERNOON = {"since": "2025-03-01T14:00:00Z", "until": "2025-03-01T15:00:00Z"}


def source(kind, location, **more):
    return Source(name=kind, kind=kind, location=str(location), **more)


def reading(of, query, **more):
    return sources.measure(of, Measurement(source=of.name, query=query, **more))


def number(of, query, **more):
    return reading(of, query, **more).value


def why_not(of, query, **more):
    with pytest.raises(CouldNotCheck) as failure:
        number(of, query, **more)
    return failure.value.reason


def look(of, query, **more):
    return sources.look(of, LookQuery(source=of.name, query=query, **more))


def survey(of, began=AFTERNOON["since"], question=""):
    window = Window.of(datetime.fromisoformat(began), None, None, datetime.now(UTC))
    return ranked({of.name: sources.survey(of, window)}, question)[0]

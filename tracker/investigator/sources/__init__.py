"""Asking a source, of any kind. Whatever goes wrong comes out as `CouldNotCheck`."""

import logging
import math
from importlib import import_module
from typing import Any

from django.conf import settings
from django.utils import timezone

from tracker.access.actor import Actor
from tracker.investigator.sources.base import Measured, secret_of
from tracker.method import limits
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.findings import Surveyed, Window
from tracker.method.probes import ComparedQuery, LookQuery, Measurement, Query, Reading
from tracker.method.secrets import HIDDEN, masked
from tracker.method.wording import cut
from tracker.models import Source
from tracker.queries.sources import get_source

logger = logging.getLogger(__name__)
DESCRIPTION_CHARS = 12_000
_FINDING_CHARS = 1_200


def _bounded(source: Source, text: str, most: int) -> str:
    if secret := secret_of(source, required=False):
        text = text.replace(secret, HIDDEN)
    return cut(masked(text.replace(source.location, source.name)), most)


def _ask(source: Source, function: str, *arguments: Any, seconds: float | None = None) -> Any:
    """Each kind is a module here, with `measure`, `look`, `survey` and `describe`."""
    kind = import_module(f"{__name__}.{source.kind}")
    deadline = Deadline(seconds or settings.PROBE_SECONDS)
    try:
        return getattr(kind, function)(source, *arguments, deadline)
    except CouldNotCheck as failure:
        reason = _bounded(source, failure.reason, limits.EXCERPT_CHARS)
        raise CouldNotCheck(f"{source.name}: {reason}", failure.for_operator) from None
    except Exception as error:
        logger.exception("Reading the source %s failed.", source.name)
        reason = f"{source.name}: it could not be read, and the server's log says why."
        raise CouldNotCheck(reason, repr(error)) from None


def _number(source: Source, query: Query, most_chars: int) -> Measured:
    value, excerpt = _ask(source, "measure", query)
    if not math.isfinite(value):
        raise CouldNotCheck(f"{source.name}: the answer is not a finite number.")
    return value, _bounded(source, excerpt, most_chars)


def measure(source: Source, asked: Measurement) -> Reading:
    query = asked.queries()[0]
    if not asked.baseline:
        value, excerpt = _number(source, query, limits.EXCERPT_CHARS)
        return Reading(**dict(query), value=value, excerpt=excerpt, read_at=timezone.now())
    control = asked.queries()[1]
    if (query.period, query.files) != (control.period, control.files):
        query, control = ComparedQuery(**dict(query)), ComparedQuery(**dict(control))
    half = limits.EXCERPT_CHARS // 2 - 50
    measured, excerpt = _number(source, query, half)
    try:
        baseline, its_excerpt = _number(source, control, half)
    except CouldNotCheck as failure:
        raise CouldNotCheck(f"For the baseline, {failure.reason}", failure.for_operator) from None
    differ = query.period.seconds != control.period.seconds
    heading = "Baseline" + ", over a period of another length" * differ
    return Reading(
        **dict(query),
        value=asked.baseline.compared(measured, baseline),
        measured=measured,
        baseline_value=baseline,
        excerpt=f"{excerpt}\n\n{heading}: {its_excerpt}",
        read_at=timezone.now(),
    )


def look(source: Source, query: LookQuery) -> str:
    text = "\n".join(_ask(source, "look", query))
    cut = "\nIt is cut short here. Ask for less."
    if len(whole := _bounded(source, text, limits.LOOK_CHARS + 1)) <= limits.LOOK_CHARS:
        return whole
    return _bounded(source, text, limits.LOOK_CHARS - len(cut)) + cut


def survey(source: Source, window: Window) -> Surveyed:
    found: Surveyed = _ask(source, "survey", window, seconds=survey_seconds())
    for finding in (each.finding for each in found.candidates):
        finding.text = _bounded(source, finding.text, _FINDING_CHARS)
        finding.sample = finding.sample and _bounded(source, finding.sample, _FINDING_CHARS)
        finding.names = [_bounded(source, name, limits.NAME_CHARS) for name in finding.names]
    return Surveyed(
        [
            each._replace(changes=[_bounded(source, line, _FINDING_CHARS) for line in each.changes])
            for each in found.candidates
        ],
        _bounded(source, found.read, _FINDING_CHARS),
        [_bounded(source, each, _FINDING_CHARS) for each in found.left_out],
    )


def survey_seconds() -> float:
    return 2 * settings.PROBE_SECONDS


def describe(source: Source) -> str:
    """Its files, tables, metrics or tools. This is also the connection test."""
    return _bounded(source, "\n".join(_ask(source, "describe")), DESCRIPTION_CHARS)


def describe_for(actor: Actor, name: str) -> str:
    source = get_source(actor.workspace, name)
    actor.require_probing()
    return describe(source)

"""Surveys and looks, and whether a probe only asks again what one of them showed."""

import re
from collections.abc import Iterator
from datetime import datetime
from fnmatch import fnmatchcase

from django.db.models import QuerySet

from tracker.logfiles.matching import Pattern
from tracker.method.errors import CouldNotCheck, NotFound
from tracker.method.findings import Finding, FindingKind
from tracker.method.probes import Measurement, Query
from tracker.models import Investigation, Look, Survey

_QUOTED_LINE = re.compile(r"(?:(error|warn)\w* from .*?)?“(.*)”", re.DOTALL)
_QUOTED_NAME = re.compile(r"""[=(,]\s*['"]([A-Za-z][\w.-]*)['"]""")
_NEGATION = re.compile(r"(?i)!=|<>|!~|\bnot\b")
_OF_SERIES = (FindingKind.SHIFT, FindingKind.CEILING)


def surveys_of(investigation: Investigation) -> QuerySet[Survey]:
    return investigation.surveys.order_by("-created_at", "-id")


def latest_survey(investigation: Investigation) -> Survey:
    if survey := surveys_of(investigation).first():
        return survey
    raise NotFound("This investigation has had no survey. Start one first.")


def looks_of(investigation: Investigation) -> QuerySet[Look]:
    return investigation.looks.order_by("-number")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}|\b\d{3}\b", text.lower()))


def _counts_the_same_lines(query: Query, finding: Finding, quoted: re.Match[str]) -> bool:
    """It matches the finding's sample, and does so by the words that the finding quotes."""
    sample, said = finding.sample or "", " ".join(filter(None, quoted.groups()))
    if not any(fnmatchcase(name, query.files or "*") for name in finding.names):
        return False
    try:
        is_left_out = query.exclude and Pattern(query.exclude).matches(sample)
        matches = Pattern(query.query).matches(sample) and not is_left_out
    except CouldNotCheck:
        return False
    return matches and bool(_words(query.query) & _words(said))


def _reads_the_same_series(query: Query, finding: Finding) -> bool:
    """It names the series and no other, and doesn't turn it round with a negation."""
    text = query.query
    named = (re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text) for name in finding.names)
    others = {*_QUOTED_NAME.findall(text)} - {*finding.names}
    return bool(finding.names) and all(named) and not (others or _NEGATION.search(text))


def _counts_in_the_silence(query: Query, finding: Finding) -> bool:
    """Whatever it counts in a log that had stopped for good, the survey said there is none."""
    if finding.after != 0 or not finding.first_seen or [query.files] != finding.names:
        return False
    return query.period.start > finding.first_seen.timestamp()


def _repeats_finding(query: Query, finding: Finding) -> bool:
    if finding.kind == FindingKind.SILENT and _counts_in_the_silence(query, finding):
        return True
    if finding.kind == FindingKind.COMMIT:
        path, files = query.query.strip(), finding.text.rpartition("[")[2]
        return not query.exclude and (path == "." or path in files)
    if finding.kind in _OF_SERIES:
        return _reads_the_same_series(query, finding)
    quoted = _QUOTED_LINE.search(finding.text)
    return bool(quoted and finding.sample and _counts_the_same_lines(query, finding, quoted))


def _repeats_look(query: Query, look: Query) -> bool:
    """A look at everything also showed whatever a probe narrows that to."""

    def asked(each: Query) -> tuple[str, str]:
        return each.source, "".join(each.query.lower().split()).rstrip(";")

    return (
        asked(query) == asked(look)
        and look.exclude in (None, query.exclude)
        and (look.files == query.files or fnmatchcase(query.files or "*", look.files or "*"))
        and query.period.overlaps(look.period)
    )


def _times_shown(
    query: Query, surveys: list[Survey], looks: list[Look]
) -> Iterator[tuple[datetime, str]]:
    for look in looks:
        if _repeats_look(query, look.query):
            yield look.created_at, f"look {look.number}"
    for survey in surveys:
        if survey.ended_at and query.period.overlaps(survey.window.period):
            for source, finding in survey.findings:
                if source == query.source and _repeats_finding(query, finding):
                    yield survey.ended_at, f"finding {finding.rank}"


def first_shown(investigation: Investigation, probe: Measurement) -> tuple[datetime, str] | None:
    """When all that a pinned probe asks had been seen, and where. A fresh control makes it new."""
    surveys, looks = list(investigation.surveys.all()), list(investigation.looks.defer("answer"))
    firsts = [min(_times_shown(query, surveys, looks), default=None) for query in probe.queries()]
    return max(filter(None, firsts)) if all(firsts) else None

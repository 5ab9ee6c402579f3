"""Can we trust these numbers? And the rows behind each of them."""

from calendar import monthrange
from datetime import timedelta
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from pydantic import Field

from tracker.method import scoring
from tracker.method.errors import NotFound
from tracker.method.scoring import Score
from tracker.queries import calibration as queries
from tracker.queries.agents import people_among
from tracker.queries.insights import channel_names
from tracker.queries.lookup import page_of
from tracker.queries.shapes import Scores
from tracker.server.requests import download
from tracker.transfer.exporting import hypotheses_csv
from tracker.transfer.tables import csv_chunks
from tracker.web.drawings.reliability import reliability_points
from tracker.web.requests import Request, paging, read_query

GROUPINGS = {"author": "Author", "channel": "Channel", "tag": "Tag", "month": "Month"}
GROUPS_SHOWN = 100
# A new column goes at the end, so that a spreadsheet built on this file keeps working.
CSV_FIGURES = (
    *("n", "too_few", "brier", "log_loss", "skill", "reliability", "resolution", "uncertainty"),
    *("mean_confidence", "hit_rate", "leaning", "brier_low", "brier_high"),
    *("certainty", "favoured_won", "tilt"),
)


class View(queries.CalibrationFilter):
    group_by: Literal["author", "channel", "tag", "month"] = "author"


class Rows(queries.CalibrationFilter):
    bin: Annotated[int, Field(ge=0, lt=scoring.BINS)] | None = None
    left_out: str | None = None
    audit: str | None = None
    gate: Literal["passed", "skipped"] | None = None
    self_judged: bool = False


def _narrowed(view: View, grouping: str, key: str) -> dict[str, Any]:
    """The filter that leaves just one group."""
    if grouping == "month":
        last = monthrange(int(key[:4]), int(key[5:]))[1]
        return {
            "since": max(f"{key}-01", str(view.since or "")),
            "until": min(f"{key}-{last}", str(view.until or "9")),
        }
    if grouping == "tag":
        return {"tags": ",".join([*view.tags, key])}
    return {{"author": "created_by"}.get(grouping, grouping): key}


def _audit_rows(authors: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Everyone together, then each author who has something to report."""
    flagged = [row for row in authors if any(row["findings"].values())]
    everyone = {
        "conclusions": sum(row["conclusions"] for row in authors),
        "findings": {
            name: sum(row["findings"][name] for row in flagged) for name in queries.AUDITS
        },
    }
    return [everyone, *flagged] if flagged else []


def _last_month() -> tuple[str, str]:
    end = timezone.localdate().replace(day=1) - timedelta(days=1)
    return end.replace(day=1).isoformat(), end.isoformat()


def calibration_page(request: Request) -> HttpResponse:
    workspace, view = request.actor.workspace, read_query(request, View)
    found = queries.calibration(workspace, view, *{view.group_by, "month", "gate"})
    asked = {
        name: request.GET[name]
        for name in queries.CalibrationFilter.model_fields
        if request.GET.get(name)
    }

    def linked(grouping: str, scores: list[Score]) -> list[tuple[Score, str]]:
        return [
            (score, urlencode(asked | _narrowed(view, grouping, str(score.key))))
            for score in scores
        ]

    groups = found.grouped(view.group_by)
    if view.group_by != "month":
        groups.sort(key=lambda score: -score.n)
    context = {
        "view": view,
        "asked": urlencode(asked),
        "score": found.overall,
        "self_judged": found.self_judged,
        "points": reliability_points(found.overall),
        "left_out": [
            (name, label, found.left_out[name])
            for name, label in queries.LEFT_OUT.items()
            if found.left_out[name]
        ],
        "groupings": GROUPINGS,
        "groups": linked(view.group_by, groups[:GROUPS_SHOWN]),
        "more_groups": len(groups[GROUPS_SHOWN:]),
        "people": people_among(workspace, [str(score.key) for score in groups[:GROUPS_SHOWN]]),
        "trend": linked("month", [score for score in found.grouped("month") if score.n][-12:]),
        "by_gate": linked("gate", found.grouped("gate")),
        "audits": queries.AUDITS,
        "audit": _audit_rows(queries.method_audit(workspace, view)),
        "leaning": [each for each in groups if each.leaning and view.group_by == "author"][:3],
        "last_month": _last_month(),
        "channels": channel_names(workspace),
    }
    return render(request, "calibration/page.html", context)


def _rows(request: Request) -> tuple[str, QuerySet[Any]]:
    wanted = read_query(request, Rows)
    rows = queries.forecasts(request.actor.workspace, wanted).order_by("-updated_at", "-id")
    if wanted.audit in queries.AUDITS:
        return queries.AUDITS[wanted.audit], rows.filter(queries.audit_conditions()[wanted.audit])
    if wanted.left_out in queries.LEFT_OUT:
        return queries.LEFT_OUT[wanted.left_out], rows.filter(standing=wanted.left_out)
    if wanted.audit or wanted.left_out:
        raise NotFound("The Calibration page has no such figure.")
    title, rows = "Scored forecasts", rows.filter(standing=queries.SCORED)
    if wanted.bin is not None:
        title, rows = (
            f"Forecasts from {wanted.bin * 10}% to {wanted.bin * 10 + 10}%",
            rows.filter(queries.in_bin(wanted.bin)),
        )
    if wanted.gate:
        title, rows = (
            f"Conclusions that {wanted.gate} the gate",
            rows.filter(passed_gate=wanted.gate == "passed"),
        )
    if wanted.self_judged:
        title, rows = "Judged by their own forecaster", rows.filter(queries.SELF_JUDGED)
    return title, rows


def rows_page(request: Request) -> HttpResponse:
    title, rows = _rows(request)
    wanted = read_query(request, queries.CalibrationFilter)
    context = {"title": title, "wanted": wanted, "page": page_of(rows, paging(request))}
    return render(request, "calibration/rows.html", context)


def rows_file(request: Request) -> HttpResponseBase:
    return download(hypotheses_csv(_rows(request)[1]), "forecasts.csv")


def scores_file(request: Request) -> HttpResponseBase:
    view = read_query(request, View)
    found = queries.calibration(request.actor.workspace, view, view.group_by)
    table: list[list[Any]] = [[view.group_by, *CSV_FIGURES]]
    for score in (found.overall, *found.grouped(view.group_by)):
        low, high = score.brier_interval or ("", "")
        figures = {**dict(Scores.of(score)), "brier_low": low, "brier_high": high}
        table.append([score.key or "(all)", *(figures[name] for name in CSV_FIGURES)])
    return download(csv_chunks(table), "calibration.csv")

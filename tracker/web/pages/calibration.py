"""Whom can I trust, on what, and is it getting better?"""

from calendar import monthrange
from collections.abc import Iterable
from datetime import date
from typing import Any, Literal
from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from tracker.access.people import workspaces_of
from tracker.method import audit
from tracker.method.errors import NotAllowed
from tracker.method.scoring import Score
from tracker.method.times import as_instant, end_of
from tracker.queries.calibration import totals
from tracker.queries.calibration.overview import Overview
from tracker.queries.calibration.rows import LEFT_OUT, CalibrationFilter
from tracker.queries.insights import channel_names
from tracker.queries.lookup import page_of
from tracker.queries.participants import kinds_of, names_by_kind
from tracker.queries.shapes import Scores
from tracker.server.requests import download
from tracker.transfer.tables import csv_chunks
from tracker.web.drawings.reliability import reliability_points
from tracker.web.drawings.trend_chart import trend_chart
from tracker.web.requests import Request, paging, read_query

GROUPINGS = {"author": "Author", "channel": "Channel", "tag": "Tag", "month": "Month", "key": "Key"}
GROUPS_SHOWN = 100
GRID_FORECASTERS, GRID_CHANNELS = 20, 12
# A new column goes at the end, so that a spreadsheet built on this file keeps working.
CSV_FIGURES = (
    *("n", "too_few", "brier", "log_loss", "skill", "reliability", "resolution", "uncertainty"),
    *("mean_confidence", "hit_rate", "leaning", "brier_low", "brier_high"),
    *("certainty", "favoured_won", "tilt", "peer_score", "shared_questions", "independent_share"),
)


class View(CalibrationFilter):
    group_by: Literal["author", "channel", "tag", "month", "key"] = "author"


class Links:
    """Query strings that narrow the page's own filter to the rows behind one figure."""

    def __init__(self, request: Request, view: View) -> None:
        self.view, self.zone = view, request.actor.workspace.zone
        names = CalibrationFilter.model_fields
        self.asked = {name: request.GET[name] for name in names if request.GET.get(name)}

    def to(self, **narrower: Any) -> str:
        return urlencode(self.asked | narrower)

    def between(self, since: date, until: date) -> str:
        view, zone = self.view, self.zone
        starts = max(filter(None, (since, view.since)), key=lambda each: as_instant(each, zone))
        ends = min(filter(None, (until, view.until)), key=lambda each: end_of(each, zone))
        return self.to(since=starts.isoformat(), until=ends.isoformat())

    def of_channel(self, channel: str | None, **narrower: Any) -> str:
        return self.to(**narrower, **({"channel": channel} if channel else {"no_channel": 1}))

    def of_group(self, grouping: str, key: str) -> str:
        if grouping == "month":
            first = date.fromisoformat(f"{key}-01")
            return self.between(first, first.replace(day=monthrange(first.year, first.month)[1]))
        if grouping == "tag":
            return self.to(tags=",".join([*self.view.tags, key]))
        return self.to(**{{"author": "created_by"}.get(grouping, grouping): key})

    def beside(self, grouping: str, scores: Iterable[Score]) -> list[tuple[Score, str]]:
        return [(score, self.of_group(grouping, str(score.key))) for score in scores]


def _grid(overview: Overview, links: Links) -> dict[str, Any]:
    """Those with a finding come first, so that none is cut off before a cell with no news."""
    marked = [cell for cell in overview.cells if cell.finding]
    busiest = sorted(overview.forecasters, key=lambda each: -each.n)
    names = dict.fromkeys([*(c.forecaster for c in marked), *(str(each.key) for each in busiest)])
    channels = dict.fromkeys([*(c.channel for c in marked), *(c.key for c in overview.channels)])
    cells = {(cell.forecaster, cell.channel): cell for cell in overview.cells}
    columns = list(channels)[:GRID_CHANNELS]
    return {
        "channels": columns,
        "rows": [
            (name, [(cells.get((name, c)), links.of_channel(c, created_by=name)) for c in columns])
            for name in list(names)[:GRID_FORECASTERS]
        ],
        "is_cut": len(names) > GRID_FORECASTERS or len(channels) > GRID_CHANNELS,
    }


def _groups(overview: Overview, view: View) -> list[Any]:
    at_hand = {"author": overview.forecasters, "channel": [c for c in overview.channels if c.key]}
    groups = at_hand.get(view.group_by) or totals.grouped(overview.workspace, view, view.group_by)
    return groups[::-1] if view.group_by == "month" else sorted(groups, key=lambda each: -each.n)


def _audit_rows(authors: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Everyone together, then each name that has something to report."""
    flagged = [row for row in authors if any(row["findings"].values())]
    everyone = {
        "conclusions": sum(row["conclusions"] for row in authors),
        "findings": {name: sum(row["findings"][name] for row in flagged) for name in audit.TITLES},
    }
    return [everyone, *flagged[:GROUPS_SHOWN]] if flagged else []


def calibration_page(request: Request) -> HttpResponse:
    workspace, view = request.actor.workspace, read_query(request, View)
    overview, links = Overview(workspace, view), Links(request, view)
    found, groups = overview.calibration, _groups(overview, view)
    forecasters = overview.forecasters[:GROUPS_SHOWN]
    context = {
        "view": view,
        "asked": links.to(),
        "is_filtered": bool(view.model_fields_set - {"basis", "group_by"}),
        "answers": overview.answers,
        "forecasters": links.beside("author", forecasters),
        "more_forecasters": len(overview.forecasters[GROUPS_SHOWN:]),
        "kinds": kinds_of(workspace, [str(each.key) for each in forecasters]),
        "grid": _grid(overview, links),
        "chart": trend_chart(overview.by_period, overview.trend, links.between),
        "score": found.overall,
        "points": reliability_points(found.overall),
        "left_out": [(name, LEFT_OUT[name], n) for name in LEFT_OUT if (n := found.left_out[name])],
        "groupings": GROUPINGS,
        "groups": links.beside(view.group_by, groups[:GROUPS_SHOWN]),
        "more_groups": len(groups[GROUPS_SHOWN:]),
        "labels": totals.key_labels(workspace) if view.group_by == "key" else {},
        "by_gate": links.beside("gate", overview.by_gate),
        "audits": audit.TITLES,
        "audit": _audit_rows(totals.method_audit(workspace, view)),
        "channels": channel_names(workspace),
        "authors": names_by_kind(workspace),
    }
    return render(request, "calibration/page.html", context)


def scores_file(request: Request) -> HttpResponseBase:
    workspace, view = request.actor.workspace, read_query(request, View)
    overall = totals.calibration(workspace, view).overall
    table: list[list[Any]] = [[view.group_by, *CSV_FIGURES]]
    for score in (overall, *totals.grouped(workspace, view, view.group_by)):
        low, high = score.brier_interval or ("", "")
        figures = {**dict(Scores.of(score)), "brier_low": low, "brier_high": high}
        table.append([score.key or "(all)", *(figures[name] for name in CSV_FIGURES)])
    return download(csv_chunks(table), "calibration.csv")


def workspaces_page(request: Request) -> HttpResponse:
    if not request.user.is_superuser:
        raise NotAllowed("Only whoever runs this server can compare its workspaces.")
    asked = read_query(request, CalibrationFilter)
    wanted = CalibrationFilter(basis=asked.basis, judged=asked.judged)
    page = page_of(workspaces_of(request.user).order_by("claimable", "name", "pk"), paging(request))
    scores = totals.by_workspace(page.items, wanted)
    context = {
        "view": wanted,
        "asked": urlencode(wanted.model_dump(exclude_defaults=True)),
        "page": page,
        "scores": [(each, scores[each.pk]) for each in page.items],
    }
    return render(request, "calibration/workspaces.html", context)

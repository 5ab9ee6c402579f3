"""The report on a period."""

from datetime import date, timedelta

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from tracker.queries.insights import channel_names
from tracker.queries.period import PeriodFilter, PeriodReport
from tracker.queries.period_text import as_markdown
from tracker.server.requests import base_url, download
from tracker.web.requests import Request, read_query


def usual_periods(today: date) -> dict[str, tuple[date, date]]:
    last_sunday = today - timedelta(days=today.isoweekday())
    end_of_last_month = today.replace(day=1) - timedelta(days=1)
    return {
        "Last 7 days": (today - timedelta(days=6), today),
        "Last week": (last_sunday - timedelta(days=6), last_sunday),
        "Last month": (end_of_last_month.replace(day=1), end_of_last_month),
        "Last 90 days": (today - timedelta(days=89), today),
    }


def _report(request: Request) -> PeriodReport:
    return PeriodReport.of(request.actor.workspace, read_query(request, PeriodFilter))


def report_page(request: Request) -> HttpResponse:
    report = _report(request)
    context = {
        "report": report,
        "markdown": as_markdown(report, base_url(request)),
        "periods": usual_periods(timezone.localdate(timezone=report.workspace.zone)),
        "channels": channel_names(report.workspace),
    }
    return render(request, "calibration/report.html", context)


def report_file(request: Request) -> HttpResponseBase:
    return download([as_markdown(_report(request), base_url(request))], "report.md")

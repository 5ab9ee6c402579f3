"""A hypothesis's report, to print and as Markdown."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from tracker.models import Hypothesis
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lookup import Id
from tracker.queries.studies import Study
from tracker.queries.study_text import as_markdown
from tracker.server.requests import base_url, download
from tracker.web.drawings.intervals import draw_intervals
from tracker.web.requests import Request


def study_context(hypothesis: Hypothesis) -> dict[str, Any]:
    study = Study(hypothesis)
    return {
        "hypothesis": hypothesis,
        "study": study,
        "files": study.files,
        "axes": draw_intervals(study.measured) if hypothesis.standing_evidence else [],
    }


def report_page(request: Request, id: Id) -> HttpResponse:
    context = study_context(get_hypothesis(request.actor.workspace, id))
    context |= {"markdown": as_markdown(context["study"], base_url(request)), "unfolded": True}
    return render(request, "hypotheses/report.html", context)


def report_file(request: Request, id: Id) -> HttpResponseBase:
    study = Study(get_hypothesis(request.actor.workspace, id))
    return download([as_markdown(study, base_url(request))], "report.md")

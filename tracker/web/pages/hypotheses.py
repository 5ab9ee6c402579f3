"""The list of hypotheses, one hypothesis, and the fragments its forms ask for."""

from typing import Any, Literal

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from pydantic import BaseModel, ValidationError

from tracker.forms.fields import Channel
from tracker.method import confidence, fields
from tracker.method.errors import plain_message
from tracker.method.gate import Gate
from tracker.method.ledger import Logged
from tracker.method.lifecycle import ARCHIVED, VERDICTS
from tracker.models import Event, Hypothesis
from tracker.queries import hypotheses as queries
from tracker.queries import stories
from tracker.queries.calibration.totals import record_near
from tracker.queries.discussion import Discussion
from tracker.queries.events import confidence_history
from tracker.queries.forecasts import Forecasts
from tracker.queries.gate import gate_of
from tracker.queries.history import history_of
from tracker.queries.insights import channel_names, newest_prior
from tracker.queries.lookup import Id, Page, page_of
from tracker.queries.participants import names_by_kind
from tracker.queries.relationships import neighbourhood
from tracker.server.requests import export
from tracker.transfer.exporting import hypotheses_csv
from tracker.web.drawings.confidence_chart import confidence_chart
from tracker.web.forms.evidence import EvidenceForm
from tracker.web.pages.studies import study_context
from tracker.web.requests import Request, note_visit, paging, read_query

SORTS = {
    "created_at": "Newest",
    "updated_at": "Last changed",
    "confidence": "Confidence",
    "deadline": "Deadline",
}
REVIEWS = {
    "none": "Not reviewed",
    "requested": "In review",
    "approved": "Approved",
    "confirmed": "Confirmed",
    "disputed": "Disputed",
}
DATES = {"created": "Recorded", "updated": "Last changed", "concluded": "Concluded"}
# Filters with no control of their own, which a search must not drop.
_LINK_ONLY_FILTERS = (
    "status",
    "owner",
    "confidence_min",
    "confidence_max",
    "deadline_before",
    "deadline_after",
)
TIMELINE_PARTS = {"": "Everything", "evidence": "Evidence", "discussion": "Discussion"}
CHECK_TITLES = {
    "criteria_first": "Criteria came first",
    "searched": "Searched for disproof",
    "counter_evidence": "Counter-evidence recorded",
    "rivals": "Weighed against a rival",
    "confidence_fell": "Confidence fell at least once",
}


def _put_in_order(request: Request, wanted: queries.HypothesisFilter) -> bool:
    """Soonest deadline first, and otherwise highest first. Says whether that is reversed."""
    usual: Literal["asc", "desc"] = "asc" if wanted.sort_by == "deadline" else "desc"
    if request.GET.get("reverse"):
        wanted.sort_order = "desc" if usual == "asc" else "asc"
    elif not request.GET.get("sort_order"):
        wanted.sort_order = usual
    return wanted.sort_order != usual


def _filter_of(request: Request) -> queries.HypothesisFilter:
    """The list's box matches words, as search does, where REST's `search` is literal."""
    wanted = read_query(request, queries.HypothesisFilter)
    if wanted.search:
        wanted.q, wanted.search = wanted.search, None
    return wanted


def hypothesis_list(request: Request) -> HttpResponse:
    workspace, wanted = request.actor.workspace, _filter_of(request)
    is_reversed = _put_in_order(request, wanted)
    counts = queries.count_by_status(workspace, wanted)
    context = {
        "wanted": wanted,
        "page": queries.page_of_hypotheses(
            workspace, wanted, paging(request), "recent_confidences", "retracted_count"
        ),
        "counts": counts,
        "unarchived": sum(counts.values()) - counts[ARCHIVED],
        "channels": channel_names(workspace),
        "authors": names_by_kind(workspace),
        "reviews": REVIEWS,
        "dates": DATES,
        "sorts": SORTS,
        "is_reversed": is_reversed,
        "carried": {name: request.GET[name] for name in _LINK_ONLY_FILTERS if name in request.GET},
        "is_filtered": bool(wanted.model_fields_set - {"sort_by", "sort_order", "date_of"}),
    }
    return render(request, "hypotheses/list.html", context)


def list_file(request: Request) -> HttpResponseBase:
    wanted = _filter_of(request)
    _put_in_order(request, wanted)
    rows = queries.list_hypotheses(request.actor.workspace, wanted)
    return export(request.actor, hypotheses_csv(rows), "hypotheses.csv")


def gate_context(
    request: Request,
    hypothesis: Hypothesis,
    gate: Gate | None = None,
    history: list[Logged] | None = None,
) -> dict[str, Any]:
    around = neighbourhood(hypothesis)
    gate = gate or gate_of(
        hypothesis, around=around, by=request.actor.as_concluder, history=history
    )
    return {
        "hypothesis": hypothesis,
        "around": around,
        "gate": gate,
        "checks": [(check, CHECK_TITLES[check.id]) for check in gate.checks],
        "checks_passed": sum(check.passed for check in gate.checks),
        "verdicts": [(verdict, not gate.obstacles(verdict)) for verdict in VERDICTS],
        "can_work": request.actor.can_write and hypothesis.is_open,
    }


class TimelineView(BaseModel):
    show: Literal["evidence", "discussion", ""] = ""
    # The number of a piece of evidence that has to be on the page.
    evidence: int | None = None


def _timeline(request: Request, hypothesis: Hypothesis) -> tuple[str, Page[Event]]:
    view, wanted = read_query(request, TimelineView), paging(request)
    shown = "evidence" if view.evidence else view.show
    if view.evidence and "page" not in request.GET:
        newer = max(0, hypothesis.evidence_total - max(view.evidence, 1))
        wanted.offset = newer - newer % wanted.limit
    events = stories.worth_telling(hypothesis.events.all())
    return shown, page_of(
        events.filter(event_type__in=stories.PARTS[shown]) if shown else events, wanted
    )


def hypothesis_page(request: Request, id: Id) -> HttpResponse:
    workspace = request.actor.workspace
    hypothesis = queries.get_hypothesis(workspace, id)
    note_visit(request, hypothesis)
    shown, events = _timeline(request, hypothesis)
    successor = queries.hypotheses_in(workspace).filter(parent=hypothesis).first()
    history = history_of(hypothesis)
    forecasts = Forecasts(hypothesis, request.actor, history)
    can_change = request.actor.can_write and not hypothesis.is_archived
    context = {
        **gate_context(request, hypothesis, history=history),
        **study_context(hypothesis),
        "subject": hypothesis,
        "parts": TIMELINE_PARTS,
        "shown": shown,
        "discussion": Discussion(hypothesis, request.actor.name),
        "successor": successor,
        "chart": confidence_chart(
            hypothesis, confidence_history(hypothesis, history), forecasts.items
        ),
        "forecasts": forecasts,
        "evidence_form": EvidenceForm(request, id=hypothesis),
        "page": events,
        "stories": stories.tell(workspace, events.items),
        "insights": hypothesis.insights.order_by("-updated_at")[:10],
        "can_change": can_change,
        "can_link": can_change and not successor,
    }
    return render(request, "hypotheses/detail.html", context)


def gate_panel(request: Request, id: Id) -> HttpResponse:
    hypothesis = queries.get_hypothesis(request.actor.workspace, id)
    context = {**gate_context(request, hypothesis), "in_row": True}
    return render(request, "hypotheses/gate.html", context)


def evidence_preview(request: Request, id: Id) -> HttpResponse:
    """What the evidence form would do to confidence, by the rule that the action will use."""
    form = EvidenceForm(request, {**request.GET.dict(), "content": "preview"}, id=id)
    before = form.hypothesis.confidence
    context: dict[str, Any] = {"before": before}
    if form.is_valid():
        try:
            context["after"], context["method"] = form.new_evidence().applied_to(before)
            if (stated := form.cleaned_data["confidence"]) is not None:
                context["record"] = record_near(request.actor.workspace, request.actor.name, stated)
        except ValidationError as error:
            context["problem"] = plain_message(error.errors()[0])
    elif "evidence_type" not in form.errors:
        context["problem"] = next(iter(form.errors.values()))[0]
    return render(request, "forms/readings.html#preview", context)


class Typed(BaseModel):
    confidence: str = ""
    sureness: str = ""
    prior: str = ""
    channel: fields.OptionalChannel = None


def confidence_reading(request: Request) -> HttpResponse:
    """How a typed confidence was read, and the channel's prior as a place to start."""
    typed = read_query(request, Typed)
    context: dict[str, Any] = {}
    try:
        if text := typed.confidence or typed.sureness or typed.prior:
            context["value"] = value = confidence.parse_typed(text)
            context["record"] = record_near(request.actor.workspace, request.actor.name, value)
        elif typed.channel and "confidence" in request.GET:
            context["prior"] = newest_prior(request.actor.workspace, Channel().clean(typed.channel))
    except ValueError as error:
        context["problem"] = str(error)
    return render(request, "forms/readings.html#typed", context)

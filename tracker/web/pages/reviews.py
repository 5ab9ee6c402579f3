"""The queue of what waits for review, and the page on which a reviewer decides."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from tracker.method.confidence import EvidenceType
from tracker.method.lifecycle import Status
from tracker.method.review import Stage
from tracker.models import Hypothesis, Investigation, Subject
from tracker.queries import review_queue, stories
from tracker.queries.activity import one_for_each_action
from tracker.queries.discussion import Discussion, since_last_look
from tracker.queries.gate import gate_of
from tracker.queries.investigations.board import board_of
from tracker.queries.investigations.cautions import verdict_cautions
from tracker.queries.lookup import Id, page_of_list
from tracker.queries.reviews import why_closed_to_review
from tracker.queries.subjects import SubjectId, get_subject
from tracker.web.forms.reviews import ReviewForm
from tracker.web.pages.hypotheses import gate_context
from tracker.web.pages.investigations import report_context
from tracker.web.pages.studies import study_context
from tracker.web.requests import Request, note_visit, paging

ROWS = 50
VERDICTS_SHOWN = 20
CHANGES_SHOWN = 30
EVIDENCE_SHOWN = 100


def queue_page(request: Request) -> HttpResponse:
    workspace, name = request.actor.workspace, request.actor.name
    mine = review_queue.waiting_for(workspace, name)
    others = review_queue.open_requests_in(workspace).exclude(id__in=mine.values("id"))
    verdicts = review_queue.unreviewed_verdicts(workspace)
    context = {
        "mine": mine[:ROWS],
        "mine_total": mine.count(),
        "others": others[:ROWS],
        "others_total": others.count(),
        "disputed": review_queue.disputed(workspace, ROWS),
        "page": page_of_list(verdicts, paging(request, VERDICTS_SHOWN)),
    }
    return render(request, "reviews/queue.html", context)


def _of_hypothesis(request: Request, hypothesis: Hypothesis, talk: Discussion) -> dict[str, Any]:
    proposed = talk.proposal.proposed if talk.proposal else None
    verdict = proposed["verdict"] if proposed else Status.SUPPORTED
    gate = gate_of(hypothesis, verdict, final_confidence=proposed and proposed.get("confidence"))
    evidence = hypothesis.evidence.order_by("-number")
    return {
        **gate_context(request, hypothesis, gate),
        **study_context(hypothesis),
        "can_work": False,
        "lists_cautions": talk.stage_to_review == Stage.CONCLUSION,
        "obstacles": gate.obstacles(verdict) if proposed else [],
        "sides": [
            (kind.value, title, evidence.filter(evidence_type=kind)[:EVIDENCE_SHOWN])
            for kind, title in (
                (EvidenceType.SUPPORTING, "For"),
                (EvidenceType.CONTRADICTING, "Against"),
                (EvidenceType.NEUTRAL, "Neither way"),
            )
        ],
        "is_cut": max(hypothesis.evidence_counts.values()) > EVIDENCE_SHOWN,
    }


def _of_investigation(investigation: Investigation, talk: Discussion) -> dict[str, Any]:
    board = board_of(investigation)
    proposed = talk.proposal.proposed if talk.proposal else None
    causes = [row for row in board.rows if proposed and row.key in proposed.get("cause_ids", ())]
    return {
        **report_context(board),
        "proposal_cautions": verdict_cautions(board, causes) if proposed else [],
    }


def _changes(subject: Subject, name: str) -> dict[str, Any]:
    last, later = since_last_look(subject, name)
    told = stories.tell(subject.workspace, one_for_each_action(later[:CHANGES_SHOWN]))
    return {"last_look": last, "changes": told}


def review_page(request: Request, noun: str, id: Id) -> HttpResponse:
    subject = get_subject(request.actor.workspace, SubjectId(noun, id))
    note_visit(request, subject)
    talk = Discussion(subject, request.actor.name)
    if isinstance(subject, Investigation):
        own = _of_investigation(subject, talk)
    else:
        assert isinstance(subject, Hypothesis)
        own = _of_hypothesis(request, subject, talk)
    context = {
        **own,
        **_changes(subject, request.actor.name),
        "subject": subject,
        "discussion": talk,
        "why_closed": why_closed_to_review(subject),
        "form": ReviewForm(request, noun=noun, id=subject),
    }
    return render(request, f"reviews/{noun}.html", context)

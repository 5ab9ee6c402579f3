"""Hypotheses seen together: a lineage, a board of rivals, and all the boards."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from tracker.method.confidence import EvidenceType
from tracker.queries import clusters
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lineage import lineage
from tracker.queries.lookup import Id
from tracker.queries.relationships import network
from tracker.web.drawings.network import draw_network
from tracker.web.requests import Request, paging

EVIDENCE_SHOWN = 3


def lineage_page(request: Request, id: Id) -> HttpResponse:
    hypothesis = get_hypothesis(request.actor.workspace, id)
    found = lineage(hypothesis)
    latest = found.generations[-1].around.hypothesis
    connected = network(latest)
    context = {
        "hypothesis": hypothesis,
        "latest": latest,
        "lineage": found,
        "network": connected,
        "drawing": draw_network(connected),
        "can_change": request.actor.can_write and not latest.is_archived,
    }
    return render(request, "hypotheses/lineage.html", context)


def rivals_board(request: Request, id: Id) -> HttpResponse:
    hypothesis = get_hypothesis(request.actor.workspace, id)
    cluster = clusters.cluster_of(hypothesis)
    members = cluster.members if cluster else [hypothesis]
    evidence = clusters.latest_evidence(members, EVIDENCE_SHOWN)
    columns = [
        {
            "hypothesis": member,
            "supporting": evidence[member.id, EvidenceType.SUPPORTING],
            "contradicting": evidence[member.id, EvidenceType.CONTRADICTING],
            "flags": cluster.loser_flags(member) if cluster else [],
        }
        for member in members
    ]
    context = {
        "hypothesis": hypothesis,
        "cluster": cluster,
        "flags": cluster.flags(timezone.now()) if cluster else [],
        "standing": [
            column
            for column, member in zip(columns, members, strict=True)
            if member.effective_status != "refuted"
        ],
        "ruled_out": [
            column
            for column, member in zip(columns, members, strict=True)
            if member.effective_status == "refuted"
        ],
    }
    return render(request, "hypotheses/rivals.html", context)


def cluster_list(request: Request) -> HttpResponse:
    page = clusters.list_clusters(request.actor.workspace, paging(request, 20))
    now = timezone.now()
    rows = [(cluster, cluster.flags(now)) for cluster in page.items]
    return render(request, "hypotheses/clusters.html", {"page": page, "rows": rows})

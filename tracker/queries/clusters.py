"""Rivals read as a group."""

import math
from collections import defaultdict
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import F, Max, Window
from django.db.models.functions import RowNumber

from tracker.method import limits, rivals
from tracker.method.confidence import FLOOR, percent
from tracker.method.distrust import WAIT_FOR_DOUBT
from tracker.method.hints import Notice
from tracker.method.lifecycle import QUIET, Status
from tracker.method.wording import quoted
from tracker.models import Evidence, Hypothesis, Relationship, Workspace
from tracker.queries.lookup import Page, Paging, page_of
from tracker.queries.relationships import links_touching, rivalries_by_cluster

_PLACE: dict[str, int] = {Status.SUPPORTED: 0, Status.INCONCLUSIVE: 2, Status.REFUTED: 3}


class Cluster:
    def __init__(self, rivalries: list[Relationship]) -> None:
        self.rivalries = rivalries
        ends = {end.id: end for link in rivalries for end in (link.source, link.target)}
        self.members = sorted(
            ends.values(),
            key=lambda member: (
                _PLACE.get(member.effective_status, 1),
                member.is_archived,
                -member.confidence,
                member.id,
            ),
        )
        self.open = [member for member in self.members if member.is_open]
        self.supported = [m for m in self.members if m.effective_status == Status.SUPPORTED]

    @cached_property
    def exclusive_pairs(self) -> set[tuple[UUID, UUID]]:
        return {(link.source_id, link.target_id) for link in self.rivalries if link.exclusive}

    @property
    def can_be_completed(self) -> bool:
        """Some two of its members are not each other's rivals, and it is small enough to mend."""
        linkable = {member.id for member in self.members if not member.is_archived}
        links = sum({link.source_id, link.target_id} <= linkable for link in self.rivalries)
        return len(linkable) <= limits.EXPLANATIONS and links < math.comb(len(linkable), 2)

    @cached_property
    def state(self) -> int:
        return sum(member.version for member in self.members)

    def loser_flags(self, member: Hypothesis) -> list[Notice]:
        beaten_by = [
            winner
            for winner in self.supported
            if self.exclusive_pairs & {(winner.id, member.id), (member.id, winner.id)}
        ]
        if not (beaten_by and member.is_open):
            return []
        winner = min(beaten_by, key=lambda each: bool(each.distrust))
        advice = WAIT_FOR_DOUBT if winner.distrust else "refute this one, unless both can be true."
        message = f"{quoted(winner.statement)} is supported: {advice}"
        return [Notice(code="rival_supported", message=message)]

    def flags(self, now: datetime) -> list[Notice]:
        if len(self.open) < 2 or self.supported:
            return []
        found = {}
        if rivals.is_deadlocked(member.confidence for member in self.open):
            found["deadlock"] = "The leading rivals are level: find a test that tells them apart."
        elif all(member.updated_at <= now - QUIET for member in self.open):
            found["deadlock"] = f"No rival has moved for {QUIET.days} days: test one of them."
        # One at the floor can't be lowered, and on a board it stands for nothing at all.
        confidences = {each.id: each.confidence for each in self.open if each.confidence > FLOOR}
        if (total := rivals.exclusive_sum(confidences, self.exclusive_pairs)) > 1:
            found["sum_above_one"] = (
                f"Rivals that can't all be true add up to {percent(total)}: lower some."
            )
        return [Notice(code=code, message=message) for code, message in found.items()]


def cluster_of(hypothesis: Hypothesis) -> Cluster | None:
    labels = links_touching([hypothesis.id]).values("cluster")
    for rivalries in rivalries_by_cluster(hypothesis.workspace, labels).values():
        return Cluster(rivalries)
    return None


def list_clusters(workspace: Workspace, paging: Paging) -> Page[Cluster]:
    """Those with the newest rivalry first."""
    labels = workspace.relationship_set.exclude(cluster=None).values_list("cluster")
    newest = labels.annotate(newest=Max("created_at")).order_by("-newest", "cluster")
    page = page_of(newest, paging)
    shown = [label for label, _ in page.items]
    rivalries = rivalries_by_cluster(workspace, shown)
    clusters = [Cluster(rivalries[label]) for label in shown if label in rivalries]
    return Page(clusters, page.total, page.offset, page.limit)


def latest_evidence(members: list[Hypothesis], each: int) -> dict[tuple[UUID, str], list[Evidence]]:
    """The newest standing items of each type, by (hypothesis id, evidence type)."""
    place = Window(
        RowNumber(), partition_by=[F("hypothesis"), F("evidence_type")], order_by="-number"
    )
    standing = Evidence.objects.filter(hypothesis__in=members, retracted_at=None)
    found: dict[tuple[UUID, str], list[Evidence]] = defaultdict(list)
    for evidence in standing.annotate(place=place).filter(place__lte=each).order_by("-number"):
        found[evidence.hypothesis_id, evidence.evidence_type].append(evidence)
    return found

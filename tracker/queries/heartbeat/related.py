"""The steps that read a hypothesis together with its parts or its rivals."""

from django.db.models import Q

from tracker.method.hints import Notice
from tracker.method.lifecycle import OPEN
from tracker.method.signals import RelationshipType
from tracker.models import AcknowledgedFlag, Relationship
from tracker.queries.clusters import Cluster
from tracker.queries.heartbeat.step import Review, Row, Step
from tracker.queries.relationships import rivalries_by_cluster, sort_links, with_ends


def _unacknowledged(step_id: str, review: Review, rows: list[Row]) -> Step:
    flags = AcknowledgedFlag.objects.filter(step=step_id, hypothesis__in=review.hypotheses)
    acknowledged = set(flags.values_list("hypothesis", "state"))
    rows = [row for row in rows if (row.hypothesis.id, row.state) not in acknowledged]
    return Step(step_id, len(rows), rows[: review.limit])


def parents(review: Review) -> Step:
    splits = Relationship.objects.filter(
        source__in=review.hypotheses.filter(status__in=OPEN),
        relationship_type=RelationshipType.DECOMPOSES_INTO,
        superseded=False,
    )
    links = with_ends(review.workspace, splits)
    wholes = {link.source_id: link.source for link in links}
    rows = [
        Row(
            around.hypothesis,
            flags,
            state=around.hypothesis.version + sum(link.target.version for link in around.parts),
            ceiling=around.ceiling,
            related_ids=[link.target_id for link in around.parts],
        )
        for around in sort_links(wholes.values(), links).values()
        if (flags := around.parent_flags)
    ]
    return _unacknowledged("parents", review, rows)


def rivals(review: Review) -> Step:
    """A row for each open loser. A flag on a whole cluster goes to its leading member."""
    mine = review.hypotheses.filter(status__in=OPEN)
    links = review.workspace.relationship_set.filter(Q(source__in=mine) | Q(target__in=mine))
    my_ids = set(mine.values_list("id", flat=True))
    rows = []
    for rivalries in rivalries_by_cluster(review.workspace, links.values("cluster")).values():
        cluster = Cluster(rivalries)
        shared: list[Notice] = cluster.flags(review.now)
        for member in cluster.members:
            if member.id not in my_ids:
                continue
            if flags := cluster.loser_flags(member) + shared:
                others = [other.id for other in cluster.members if other.id != member.id]
                rows.append(Row(member, flags, state=cluster.state, related_ids=others))
            shared = []
    return _unacknowledged("rivals", review, rows)

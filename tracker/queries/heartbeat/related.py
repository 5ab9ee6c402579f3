"""The steps that read a hypothesis together with its parts or its rivals."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from tracker.method.lifecycle import OPEN, Status
from tracker.method.links import RelationshipType
from tracker.models import AcknowledgedFlag, Hypothesis, Relationship
from tracker.models.locking import snapshot
from tracker.queries.clusters import Cluster
from tracker.queries.heartbeat.step import HeartbeatRow, HeartbeatScope, Step
from tracker.queries.hypotheses import load_brief
from tracker.queries.lookup import in_chunks
from tracker.queries.relationships import links_touching, sort_links


def _unacknowledged(step_id: str, rows: list[HeartbeatRow]) -> list[HeartbeatRow]:
    ids = [row.hypothesis.id for row in rows]
    flags = AcknowledgedFlag.objects.filter(step=step_id, hypothesis__in=ids)
    acknowledged = set(flags.values_list("hypothesis", "state"))
    return [row for row in rows if (row.hypothesis.id, row.state) not in acknowledged]


def _step(step_id: str, scope: HeartbeatScope, batches: Iterator[list[HeartbeatRow]]) -> Step:
    with snapshot():
        rows = scope.enough_of(
            chain.from_iterable(_unacknowledged(step_id, each) for each in batches)
        )
    return scope.step(step_id, len(rows), rows)


def _with_brief_ends(scope: HeartbeatScope, links: QuerySet[Relationship]) -> list[Relationship]:
    loaded = list(links.defer("workspace", "created_by", "created_at").order_by("id"))
    ids = {end for link in loaded for end in (link.source_id, link.target_id)}
    ends = {
        end.id: end for end in load_brief(scope.workspace, Hypothesis.objects.filter(id__in=ids))
    }
    for link in loaded:
        link.source, link.target = ends[link.source_id], ends[link.target_id]
    return loaded


def _parent_rows(scope: HeartbeatScope) -> Iterator[list[HeartbeatRow]]:
    splits = Relationship.objects.filter(
        relationship_type=RelationshipType.DECOMPOSES_INTO, superseded=False
    )
    wholes = scope.open.filter(Exists(splits.filter(source=OuterRef("pk"))))
    for ids in in_chunks(wholes.values_list("id", flat=True), 2 * scope.most):
        links = _with_brief_ends(scope, splits.filter(source__in=ids))
        yield [
            HeartbeatRow(
                around.hypothesis,
                flags,
                state=around.hypothesis.version + sum(link.target.version for link in around.parts),
                ceiling=around.ceiling,
                related_ids=[link.target_id for link in around.parts],
            )
            for around in sort_links([link.source for link in links], links).values()
            if (flags := around.parent_flags)
        ]


def parents(scope: HeartbeatScope) -> Step:
    return _step("parents", scope, _parent_rows(scope))


def _cluster_rows(scope: HeartbeatScope, cluster: Cluster) -> Iterator[HeartbeatRow]:
    """A row for each open loser. A flag on the whole cluster goes to its leading member."""
    shared = cluster.flags(scope.now)
    for member in filter(scope.covers, cluster.open):
        if flags := cluster.loser_flags(member) + shared:
            others = [other.id for other in cluster.members if other.id != member.id]
            yield HeartbeatRow(member, flags, state=cluster.state, related_ids=others)
        shared = []


def _link_that_may_flag() -> Subquery:
    """To a winner or another open member of its cluster. Most have neither, and are not read.

    Not `Exists`, which PostgreSQL turns into a join of every link with every open hypothesis.
    """
    me = OuterRef(OuterRef("pk"))
    own = Relationship.objects.filter(Q(source=me) | Q(target=me), cluster__isnull=False)
    standing = [
        Q(**{f"{end}__status__in": (*OPEN, Status.SUPPORTED)}) & ~Q(**{end: OuterRef("pk")})
        for end in ("source", "target")
    ]
    links = Relationship.objects.filter(cluster=Subquery(own.values("cluster")[:1]))
    return Subquery(links.filter(standing[0] | standing[1]).values("id")[:1])


def _rival_rows(scope: HeartbeatScope) -> Iterator[list[HeartbeatRow]]:
    seen: set[UUID | None] = set()
    candidates = scope.open.alias(link=_link_that_may_flag()).filter(link__isnull=False)
    for ids in in_chunks(candidates.values_list("id", flat=True), 2 * scope.most):
        links = Relationship.objects.filter(cluster__in=links_touching(ids).values("cluster"))
        clusters = defaultdict(list)
        for link in _with_brief_ends(scope, links):
            if link.cluster not in seen:
                clusters[link.cluster].append(link)
        seen.update(clusters)
        yield [row for each in clusters.values() for row in _cluster_rows(scope, Cluster(each))]


def rivals(scope: HeartbeatScope) -> Step:
    return _step("rivals", scope, _rival_rows(scope))

"""Links between hypotheses, and walks along them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet

from tracker.method import ceilings, limits
from tracker.method.hints import Notice
from tracker.method.lifecycle import Status
from tracker.method.links import RelationshipType
from tracker.models import Hypothesis, Relationship, Workspace
from tracker.queries.hypotheses import hypotheses_in


def links_touching(ids: Collection[UUID]) -> QuerySet[Relationship]:
    return Relationship.objects.filter(Q(source__in=ids) | Q(target__in=ids))


def list_relationships(
    hypothesis: Hypothesis, relationship_type: str | None = None
) -> QuerySet[Relationship]:
    links = links_touching([hypothesis.id]).order_by("created_at", "id")
    return links.filter(relationship_type=relationship_type) if relationship_type else links


def with_ends(workspace: Workspace, links: QuerySet[Relationship]) -> list[Relationship]:
    loaded = list(links.select_related("source", "target").order_by("created_at", "id"))
    for link in loaded:
        link.source.workspace = link.target.workspace = workspace
    return loaded


@dataclass
class Neighbourhood:
    """The links of one hypothesis, by what the other end is to it."""

    hypothesis: Hypothesis
    rivals: list[Relationship] = field(default_factory=list)
    parts: list[Relationship] = field(default_factory=list)
    wholes: list[Relationship] = field(default_factory=list)
    premises: list[Relationship] = field(default_factory=list)
    dependents: list[Relationship] = field(default_factory=list)

    def add(self, link: Relationship) -> None:
        outward = link.source_id == self.hypothesis.id
        match link.relationship_type:
            case RelationshipType.COMPETES_WITH:
                self.rivals.append(link)
            case RelationshipType.DECOMPOSES_INTO:
                (self.parts if outward else self.wholes).append(link)
            case RelationshipType.DEPENDS_ON:
                (self.premises if outward else self.dependents).append(link)

    def _weighed_parts(self) -> list[ceilings.Part]:
        return [
            ceilings.Part(
                link.target.confidence,
                link.target.effective_status,
                link.weight,
                link.critical,
                tested=bool(link.target.standing_evidence or link.target.verdict),
            )
            for link in self.parts
            # Archiving drops an open part, but is no way to be rid of a refuted one.
            if not link.superseded and (link.target.verdict or not link.target.is_archived)
        ]

    @property
    def ceiling(self) -> float | None:
        return ceilings.ceiling(self._weighed_parts())

    @property
    def all_parts_refuted(self) -> bool:
        return ceilings.all_refuted(self._weighed_parts())

    @property
    def null_rival(self) -> Hypothesis | None:
        """The rival that states its null hypothesis and can't be true together with it."""
        rivals = (link.other_end(self.hypothesis.id) for link in self.rivals if link.exclusive)
        return next((r for r in rivals if r.statement == self.hypothesis.null_hypothesis), None)

    @property
    def parent_flags(self) -> list[Notice]:
        if not self.hypothesis.is_open:
            return []
        return ceilings.flags(self.hypothesis.confidence, self._weighed_parts())

    @property
    def above_ceiling(self) -> bool:
        return any(flag.code == "above_ceiling" for flag in self.parent_flags)


def sort_links(
    hypotheses: Collection[Hypothesis], links: list[Relationship]
) -> dict[UUID, Neighbourhood]:
    """A revised hypothesis keeps its old links in view; any other sees only current ones."""
    found = {hypothesis.id: Neighbourhood(hypothesis) for hypothesis in hypotheses}
    for link in links:
        for end in (link.source_id, link.target_id):
            around = found.get(end)
            if around and (not link.superseded or around.hypothesis.status == Status.REVISED):
                around.add(link)
    return found


def neighbourhoods(
    workspace: Workspace, hypotheses: Collection[Hypothesis]
) -> dict[UUID, Neighbourhood]:
    links = links_touching([hypothesis.id for hypothesis in hypotheses])
    return sort_links(hypotheses, with_ends(workspace, links))


def neighbourhood(hypothesis: Hypothesis) -> Neighbourhood:
    return neighbourhoods(hypothesis.workspace, [hypothesis])[hypothesis.id]


def _walk(start: Collection[UUID], step: str, limit: int | None = None) -> list[UUID]:
    """Ids reached from `start`, nearest first. UNION drops repeats, so cycles end the walk."""
    as_stored = Hypothesis._meta.pk.get_db_prep_value
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH RECURSIVE walk(id, is_start) AS (
                SELECT id, TRUE FROM tracker_hypothesis
                WHERE id IN ({", ".join(["%s"] * len(start))})
                UNION
                SELECT CASE WHEN link.source_id = walk.id
                            THEN link.target_id ELSE link.source_id END, FALSE
                FROM walk JOIN tracker_relationship link
                ON ({step}) AND (walk.is_start OR NOT link.superseded)
            )
            SELECT id FROM walk {f"LIMIT {limit + len(start)}" if limit else ""}
            """,
            [as_stored(start_id, connection) for start_id in start],
        )
        return list(dict.fromkeys(UUID(str(row[0])) for row in cursor.fetchall()))[:limit]


def descendants(start: Collection[UUID], limit: int | None = None) -> list[UUID]:
    """`start` and everything it decomposes into, at any depth."""
    down = "link.source_id = walk.id AND link.relationship_type = 'decomposes_into'"
    return _walk(start, down, limit)


def is_within(part: UUID, whole: UUID) -> bool:
    current = "link.source_id = walk.id AND link.relationship_type = 'decomposes_into'"
    return part in _walk([whole], f"{current} AND NOT link.superseded")


@dataclass
class Network:
    root_id: UUID
    nodes: list[Hypothesis]
    edges: list[Relationship]
    truncated: bool


def network(root: Hypothesis) -> Network:
    either_way = "link.source_id = walk.id OR link.target_id = walk.id"
    if root.status != Status.REVISED:
        either_way = f"({either_way}) AND NOT link.superseded"
    reached = _walk([root.id], either_way, limits.NETWORK_NODES + 1)
    ids = reached[: limits.NETWORK_NODES]
    nodes = hypotheses_in(root.workspace).in_bulk(ids)
    edges = [
        link
        for link in Relationship.objects.filter(source__in=ids).order_by("created_at", "id")
        if link.target_id in nodes
        and (not link.superseded or root.id in (link.source_id, link.target_id))
    ]
    return Network(root.id, [nodes[node] for node in ids], edges, len(reached) > len(ids))


def rivalries_by_cluster(
    workspace: Workspace, clusters: Collection[UUID] | QuerySet
) -> dict[UUID, list[Relationship]]:
    """The current rivalries of each cluster. Each member is loaded once, however many it has."""
    links = list(
        workspace.relationship_set.filter(cluster__in=clusters).order_by("created_at", "id")
    )
    ends = {end for link in links for end in (link.source_id, link.target_id)}
    by_id = {member.id: member for member in hypotheses_in(workspace).filter(id__in=ends)}
    grouped = defaultdict(list)
    for link in links:
        assert link.cluster
        link.source, link.target = by_id[link.source_id], by_id[link.target_id]
        grouped[link.cluster].append(link)
    return grouped

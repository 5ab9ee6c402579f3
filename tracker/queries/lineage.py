"""How an idea evolved: its revisions, and under each the parts it was split into."""

from dataclasses import dataclass
from uuid import UUID

from tracker.method import limits
from tracker.method.links import RelationshipType
from tracker.models import Hypothesis, Relationship
from tracker.queries.hypotheses import revisions_of
from tracker.queries.relationships import Neighbourhood, descendants, sort_links, with_ends


@dataclass
class Branch:
    link: Relationship
    around: Neighbourhood
    depth: int
    # A part shared by several wholes has its own parts listed only the first time.
    repeated: bool


@dataclass
class Generation:
    around: Neighbourhood
    previous: Hypothesis | None
    branches: list[Branch]


@dataclass
class Lineage:
    generations: list[Generation]
    truncated: bool


def _branches(
    root: Neighbourhood, tree: dict[UUID, Neighbourhood], seen: set[UUID]
) -> list[Branch]:
    branches = []
    waiting = [(link, 1) for link in reversed(root.parts)]
    while waiting:
        link, depth = waiting.pop()
        around = tree[link.target_id]
        repeated = bool(around.parts) and link.target_id in seen
        branches.append(Branch(link, around, depth, repeated))
        if not repeated:
            seen.add(link.target_id)
            waiting += [(part, depth + 1) for part in reversed(around.parts)]
    return branches


def lineage(hypothesis: Hypothesis) -> Lineage:
    chain = revisions_of(hypothesis)
    most = len(chain) + limits.NETWORK_NODES
    wholes = descendants([revision.id for revision in chain], most + 1)
    splits = Relationship.objects.filter(
        source__in=wholes[:most], relationship_type=RelationshipType.DECOMPOSES_INTO
    )
    links = with_ends(hypothesis.workspace, splits)
    everyone = {end.id: end for link in links for end in (link.source, link.target)}
    tree = sort_links((everyone | {revision.id: revision for revision in chain}).values(), links)
    seen: set[UUID] = set()
    # Newest first, so that it is the current revision that gets the whole tree.
    branches = {revision.id: _branches(tree[revision.id], tree, seen) for revision in chain[::-1]}
    generations = [
        Generation(tree[revision.id], previous, branches[revision.id])
        for previous, revision in zip([None, *chain], chain, strict=False)
    ]
    return Lineage(generations, truncated=len(wholes) > most)

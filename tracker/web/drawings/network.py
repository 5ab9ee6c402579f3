"""The network of related hypotheses as boxes and lines."""

from collections import defaultdict
from dataclasses import dataclass

from tracker.method.links import RelationshipType
from tracker.models import Hypothesis
from tracker.queries.relationships import Network
from tracker.web.drawings.layout import BOX_HEIGHT, BOX_WIDTH, Pair, label_lines, lay_out

MOST_SENTENCES = 500


@dataclass
class Box:
    hypothesis: Hypothesis | None
    x: float
    y: float
    lines: list[str]


@dataclass
class Drawing:
    boxes: list[Box]
    lines: list[tuple[str, str, Pair]]
    sentences: list[tuple[Hypothesis, str, Hypothesis]]
    more_sentences: int
    width: float
    height: float
    box_width: int = BOX_WIDTH
    box_height: int = BOX_HEIGHT


def _gathered(pairs: list[Pair]) -> tuple[list[tuple[list[int], str]], list[Pair]]:
    """Groups of rivals with their labels, and the pairs that no group covers."""
    neighbours = defaultdict(set)
    for one, other in pairs:
        neighbours[one].add(other)
        neighbours[other].add(one)
    mutual: set[int] = set()
    for node in sorted(neighbours, key=lambda node: -len(neighbours[node])):
        if mutual <= neighbours[node]:
            mutual.add(node)
    rest = [pair for pair in pairs if not mutual.issuperset(pair)]
    if len(rest) > 3 * len(neighbours):
        return [(sorted(neighbours), f"{len(neighbours)} rivals, many of one another")], []
    if len(mutual) < 3:
        return [], list(pairs)
    return [(sorted(mutual), f"{len(mutual)} rivals of one another")], rest


def draw_network(network: Network) -> Drawing:
    number = {node.id: index for index, node in enumerate(network.nodes)}
    edges: list[tuple[Pair, str]] = []
    clusters = defaultdict(list)
    for link in network.edges:
        pair = number[link.source_id], number[link.target_id]
        if link.cluster:
            clusters[link.cluster].append(pair)
        else:
            edges.append((pair, link.relationship_type))

    # Twenty rivals of one another would take 190 lines. One shared box takes twenty.
    hubs: list[str] = []
    for pairs in clusters.values():
        groups, rest = _gathered(pairs)
        for members, label in groups:
            rest += [(len(number) + len(hubs), member) for member in members]
            hubs.append(label)
        edges += [(pair, RelationshipType.COMPETES_WITH) for pair in rest]

    layout = lay_out(len(number) + len(hubs), [pair for pair, _ in edges])
    labelled = [(node, label_lines(node.statement)) for node in network.nodes]
    contents = [*labelled, *((None, [hub]) for hub in hubs)]
    return Drawing(
        [Box(node, *layout.corners[index], lines) for index, (node, lines) in enumerate(contents)],
        [(layout.paths[pair], kind, pair) for pair, kind in edges],
        [
            (
                network.nodes[number[e.source_id]],
                e.relationship_type,
                network.nodes[number[e.target_id]],
            )
            for e in sorted(network.edges, key=lambda e: bool(e.cluster))[:MOST_SENTENCES]
        ],
        max(0, len(network.edges) - MOST_SENTENCES),
        layout.width,
        layout.height,
    )

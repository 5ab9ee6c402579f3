"""Lays a directed graph out from left to right. The only place that knows the layout library."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from textwrap import wrap

from fast_sugiyama import from_edges

from tracker.method.rivals import clusters

BOX_WIDTH, BOX_HEIGHT = 210, 62
COLUMN, ROW = BOX_WIDTH + 64, BOX_HEIGHT + 14
MARGIN = 8
LABEL_CHARS = 31
_SPACING = 10
_CENTRED_ROWS = 12

Point = tuple[float, float]
Pair = tuple[int, int]


@dataclass
class Layout:
    corners: dict[int, Point]
    paths: dict[Pair, str]
    width: float
    height: float


def label_lines(text: str, lines: int = 2) -> list[str]:
    wrapped = wrap(text[: LABEL_CHARS * (lines + 1)], LABEL_CHARS)
    if len(wrapped) > lines:
        wrapped[lines - 1] = wrapped[lines - 1][: LABEL_CHARS - 1] + "…"
    return wrapped[:lines]


def _path(stops: list[Point]) -> str:
    """A curve between the facing sides of boxes, running straight through any lane between."""
    forward = stops[0][0] < stops[-1][0]
    leave, enter = (BOX_WIDTH, 0) if forward else (0, BOX_WIDTH)
    path = ""
    for (x1, y1), (x2, y2) in pairwise((x, y + BOX_HEIGHT / 2) for x, y in stops):
        start, end = x1 + leave, x2 + enter
        middle = (start + end) / 2
        path += f"{'L' if path else 'M'}{start:g},{y1:g}"
        path += f"C{middle:g},{y1:g} {middle:g},{y2:g} {end:g},{y2:g}"
    return path


def _lay_out_piece(lanes: list[Pair], top: float, layout: Layout) -> float:
    """Adds one connected piece to `layout` below `top`, and returns where the next can start."""
    nodes = sorted({node for lane in lanes for node in lane})
    dense = {node: index for index, node in enumerate(nodes)}
    numbered = [(dense[start], dense[end]) for start, end in lanes]
    [(positions, _, _, segments)] = from_edges(numbered, vertex_spacing=_SPACING)
    places = _places({int(node): xy for node, xy in positions}, top)
    layout.corners |= {node: places[index] for node, index in dense.items()}
    # The library numbers the bends that it adds after the nodes.
    steps = [(int(start), int(end)) for start, end in segments or ()]
    after_bend = {start: end for start, end in steps if start >= len(nodes)}
    for route in ([start, end] for start, end in steps if start < len(nodes)):
        while route[-1] in after_bend:
            route.append(after_bend[route[-1]])
        first, last = nodes[route[0]], nodes[route[-1]]
        layout.paths[first, last] = _path([places[stop] for stop in route])
        layout.paths[last, first] = _path([places[stop] for stop in reversed(route)])
    return max(y for _, y in places.values()) + ROW


def lay_out(count: int, edges: list[Pair]) -> Layout:
    """Nodes are numbered from 0. Two nodes joined both ways share one lane."""
    lanes = list({frozenset(edge): edge for edge in reversed(edges)}.values())
    layout = Layout({}, {}, 0, 0)
    top: float = MARGIN
    # One piece at a time: given several, the library can give a bend a real node's number.
    for piece in sorted(clusters(lanes), key=min):
        top = _lay_out_piece([lane for lane in lanes if lane[0] in piece], top, layout)
    for node in range(count):
        if node not in layout.corners:
            layout.corners[node], top = (MARGIN, top), top + ROW
    layout.width = max(x for x, _ in layout.corners.values()) + BOX_WIDTH + MARGIN
    layout.height = top - ROW + BOX_HEIGHT + MARGIN
    return layout


def _places(positions: dict[int, Point], top: float) -> dict[int, Point]:
    """Turns the library's top-down layers into columns, with no two boxes overlapping."""
    layers = defaultdict(list)
    for node, (across, layer) in positions.items():
        layers[-layer].append((across, node))
    first = min(across for across, _ in positions.values())
    # Centring each box on its children would put a tall graph's neighbours screens apart.
    spread = ROW / _SPACING if max(map(len, layers.values())) <= _CENTRED_ROWS else 0
    places: dict[int, Point] = {}
    for column, layer in enumerate(sorted(layers)):
        free = top
        for across, node in sorted(layers[layer]):
            y = max(free, round(top + (across - first) * spread))
            places[node], free = (MARGIN + column * COLUMN, y), y + ROW
    return places

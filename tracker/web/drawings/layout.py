"""Lays a directed graph out from left to right."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean
from textwrap import wrap

from tracker.method.rivals import clusters

BOX_WIDTH, BOX_HEIGHT = 210, 62
COLUMN, ROW = BOX_WIDTH + 64, BOX_HEIGHT + 14
MARGIN = 8
LABEL_CHARS = 31
_CENTRED_ROWS = 12
# With more than this, lines run straight across the columns between their ends.
_MOST_BENDS = 1_000
_SWEEPS = 3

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


def _columns_of(lanes: list[Pair]) -> dict[int, int]:
    """Each node lies right of those that point at it. A lane that closes a circle points back."""
    after, before = defaultdict(list), defaultdict(list)
    for start, end in lanes:
        after[start].append(end)
        before[end].append(start)
    waiting = {node: len(before[node]) for lane in sorted(lanes) for node in lane}
    columns: dict[int, int] = {}
    while waiting:
        del waiting[node := min(waiting, key=waiting.__getitem__)]
        columns[node] = max(
            (columns[each] + 1 for each in before[node] if each in columns), default=0
        )
        for each in after[node]:
            if each in waiting:
                waiting[each] -= 1
    for node in reversed(columns):
        if not before[node]:
            columns[node] = min(columns[each] for each in after[node]) - 1
    # Only in a circle can two ends share a column.
    for node in list(columns):
        while any(columns[node] == columns[each] for each in (*before[node], *after[node])):
            columns[node] += 1
    return columns


def _routes(lanes: list[Pair], columns: dict[int, int]) -> list[list[int]]:
    """A lane that passes a column gets a bend there, added to `columns` under a negative number."""
    has_room = sum(abs(columns[start] - columns[end]) - 1 for start, end in lanes) <= _MOST_BENDS
    routes = []
    for lane in lanes:
        left, right = sorted(lane, key=columns.__getitem__)
        between = range(columns[left] + 1, columns[right]) if has_room else ()
        bends = {-len(columns) - count: column for count, column in enumerate(between)}
        columns |= bends
        routes.append([left, *bends, right])
    return routes


def _rows_of(routes: list[list[int]], layers: list[list[int]]) -> dict[int, float]:
    """Sweeping back and forth, each moves level with its neighbours, so that few lines cross."""
    left, right = defaultdict(list), defaultdict(list)
    for one, other in (step for route in routes for step in pairwise(route)):
        right[one].append(other)
        left[other].append(one)
    rows: dict[int, float] = {node: row for layer in layers for row, node in enumerate(layer)}
    for ordered, neighbours in ((layers, left), (layers[::-1], right)) * _SWEEPS:
        for layer in ordered:
            wanted = {
                node: fmean([rows[each] for each in neighbours[node]] or [rows[node]])
                for node in layer
            }
            layer.sort(key=wanted.__getitem__)
            spaced = list(
                accumulate((wanted[node] for node in layer), lambda above, row: max(above + 1, row))
            )
            pushed = fmean(spaced) - fmean(wanted.values())
            rows |= {node: row - pushed for node, row in zip(layer, spaced, strict=True)}
    # Centring each box on its children would put a tall graph's neighbours screens apart.
    if max(map(len, layers)) > _CENTRED_ROWS:
        return {node: row for layer in layers for row, node in enumerate(layer)}
    return rows


def _lay_out_piece(lanes: list[Pair], top: float, layout: Layout) -> float:
    """Adds one connected piece to `layout` below `top`, and returns where the next can start."""
    columns = _columns_of(lanes)
    routes, by_column = _routes(lanes, columns), defaultdict(list)
    for node, column in columns.items():
        by_column[column].append(node)
    layers = [by_column[column] for column in sorted(by_column)]
    rows = _rows_of(routes, layers)
    first = min(rows.values())
    places = {
        node: (MARGIN + column * COLUMN, round(top + (rows[node] - first) * ROW))
        for column, layer in enumerate(layers)
        for node in layer
    }
    layout.corners |= {node: place for node, place in places.items() if node >= 0}
    for route in (*routes, *(each[::-1] for each in routes)):
        layout.paths[route[0], route[-1]] = _path([places[stop] for stop in route])
    return max(y for _, y in places.values()) + ROW


def lay_out(count: int, edges: list[Pair]) -> Layout:
    """Nodes are numbered from 0. Two nodes joined both ways share one lane."""
    lanes = list({frozenset(edge): edge for edge in reversed(edges)}.values())
    layout = Layout({}, {}, 0, 0)
    top: float = MARGIN
    for piece in sorted(clusters(lanes), key=min):
        top = _lay_out_piece([lane for lane in lanes if lane[0] in piece], top, layout)
    for node in range(count):
        if node not in layout.corners:
            layout.corners[node], top = (MARGIN, top), top + ROW
    layout.width = max(x for x, _ in layout.corners.values()) + BOX_WIDTH + MARGIN
    layout.height = top - ROW + BOX_HEIGHT + MARGIN
    return layout

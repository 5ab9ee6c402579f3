"""A verdict's causal graph as boxes and arrows."""

from dataclasses import dataclass

from tracker.queries.investigations.board import Board
from tracker.queries.investigations.report import causal_steps
from tracker.web.drawings.layout import BOX_HEIGHT, BOX_WIDTH, label_lines, lay_out


@dataclass
class Causes:
    boxes: list[tuple[float, float, str, list[str]]]
    # Each arrow's path, then the place and text of its label.
    arrows: list[tuple[str, float, float, str]]
    steps: list[tuple[str, str, list[int]]]
    width: float
    height: float
    box_width: int = BOX_WIDTH
    box_height: int = BOX_HEIGHT


def _label(cited: list[int]) -> str:
    """Short enough for the gap between two boxes. The report lists every one."""
    if len(cited) > 2:
        return f"{len(cited)} checks"
    return f"check {', '.join(map(str, cited))}" if cited else ""


def draw_causes(board: Board) -> Causes | None:
    verdict = board.investigation.verdict
    graph = verdict["causal_graph"] if verdict else None
    if not graph:
        return None
    number = {node["id"]: index for index, node in enumerate(graph["nodes"])}
    edges = [(number[link["from"]], number[link["to"]]) for link in graph["links"]]
    layout, steps = lay_out(len(number), edges), causal_steps(board, graph)
    arrows = []
    for edge, (_, _, cited) in zip(edges, steps, strict=True):
        (x1, y1), (x2, y2) = (layout.corners[end] for end in edge)
        label = _label(cited)
        arrows.append(
            (layout.paths[edge], (x1 + BOX_WIDTH + x2) / 2, (y1 + y2 + BOX_HEIGHT) / 2 - 6, label)
        )
    boxes = [
        (*layout.corners[index], node["label"], label_lines(node["label"], 3))
        for index, node in enumerate(graph["nodes"])
    ]
    return Causes(boxes, arrows, steps, layout.width, layout.height)

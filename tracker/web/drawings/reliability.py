"""The reliability diagram, on a square of 300 units."""

import math
from typing import Any

from tracker.method.scoring import Score, wilson

SIDE = 300


def reliability_points(score: Score) -> list[dict[str, Any]]:
    filled = [each for each in score.bins if each.n]
    most = max((each.n for each in filled), default=1)
    points = []
    for each in filled:
        low, high = wilson(each.hits, each.n)
        place = {
            "x": each.total / each.n,
            "y": 1 - each.hits / each.n,
            "top": 1 - high,
            "bottom": 1 - low,
        }
        scaled = {name: round(value * SIDE, 1) for name, value in place.items()}
        points.append({"bin": each, "radius": round(3 + 5 * math.sqrt(each.n / most), 1), **scaled})
    return points

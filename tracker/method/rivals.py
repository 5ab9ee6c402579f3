"""What a cluster of rivals says when its members are read together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from tracker.method.confidence import rounded

DEADLOCK_MARGIN = 0.1

Id = TypeVar("Id", bound=Hashable)


def neighbours(pairs: Iterable[tuple[Id, Id]]) -> dict[Id, set[Id]]:
    adjacent: dict[Id, set[Id]] = defaultdict(set)
    for one, other in pairs:
        adjacent[one].add(other)
        adjacent[other].add(one)
    return adjacent


def clusters(pairs: Iterable[tuple[Id, Id]]) -> list[set[Id]]:
    """The groups that rivalry connects, directly or through others."""
    adjacent = neighbours(pairs)
    found = []
    while adjacent:
        cluster, waiting = set(), [next(iter(adjacent))]
        while waiting:
            member = waiting.pop()
            cluster.add(member)
            waiting.extend(adjacent.pop(member, ()))
        found.append(cluster)
    return found


def is_deadlocked(confidences: Iterable[float]) -> bool:
    leaders = sorted(confidences, reverse=True)[:2]
    return len(leaders) == 2 and rounded(leaders[0] - leaders[1]) <= DEADLOCK_MARGIN


def exclusive_sum(confidences: Mapping[Id, float], exclusive: Iterable[tuple[Id, Id]]) -> float:
    """The largest total found among rivals that all exclude one another.

    Two rivals of a third may both be true, so a cluster is not simply summed. The search is
    greedy: it can miss a group in a tangled cluster, but never reports one that isn't there.
    """
    adjacent = neighbours(exclusive)
    ranked = sorted(confidences, key=confidences.__getitem__, reverse=True)
    best = 0.0
    for first in ranked:
        total, candidates = confidences[first], adjacent[first]
        for other in ranked:
            if other in candidates:
                total += confidences[other]
                candidates = candidates & adjacent[other]
        best = max(best, total)
    return rounded(best)

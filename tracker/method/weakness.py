"""How little a verdict has behind it, so that a reviewer can start with the weakest."""

from typing import Any

from tracker.method.board_data import Verdict
from tracker.method.hints import Notice
from tracker.method.lifecycle import Status

_WEIGHED = {
    "nothing_in_favour": (8, "No evidence supports it"),
    "retracted_evidence": (4, "It leans on retracted evidence"),
    "gate_not_passed": (4, "It didn’t pass the gate"),
    "criteria_untested": (2, "Its criteria were never tested"),
    "criteria_amended": (2, "Its plan was amended while testing"),
}
# Each caution that the gate froze with the verdict.
_CAUTION_WEIGHT = 1


def _named(found: dict[str, Any], cautions: list[Any]) -> list[Notice]:
    return [
        *(Notice(code=code, message=f"{_WEIGHED[code][1]}.") for code in found if found[code]),
        *(Notice(code=each["code"], message=each["message"]) for each in cautions),
    ]


def of_hypothesis(row: Any) -> list[Notice]:
    """An inconclusive verdict claims nothing, so it has none."""
    if row.verdict == Status.INCONCLUSIVE:
        return []
    is_supported = row.verdict == Status.SUPPORTED
    found = {
        "nothing_in_favour": is_supported and not row.supporting_count,
        "retracted_evidence": row.leans_on_retracted,
        "gate_not_passed": row.passed_gate is False,
        "criteria_untested": is_supported and not row.criteria_test_count,
        "criteria_amended": row.criteria_amended,
    }
    return _named(found, (row.frozen_gate or {}).get("cautions", []))


def of_board_verdict(verdict: Verdict) -> list[Notice]:
    found = {
        "retracted_evidence": verdict["leans_on_retracted"],
        "gate_not_passed": verdict["provisional"],
        "criteria_amended": verdict["amendments"],
    }
    return _named(found, verdict.get("cautions", []))


def total(weaknesses: list[Notice]) -> int:
    return sum(
        _WEIGHED[each.code][0] if each.code in _WEIGHED else _CAUTION_WEIGHT for each in weaknesses
    )

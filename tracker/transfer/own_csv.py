"""Our own CSV of hypotheses, whose columns each mean something exact."""

from typing import Any

from tracker.method.confidence import UNSTATED

NAME = "Hypothesis Tracker CSV"
NUMBERS = ("latest", "last_forecast")
_SAME = (
    *("id", "statement", "created_by", "created_at", "deadline", "concluded_at", "channel", "tags"),
    *("context", "description", "falsification_criteria", "experimental_design", "outcome_text"),
    *("last_forecast", "voided_at", "is_archived"),
)
_HEADINGS = {
    **{name: name for name in _SAME},
    "confidence": "opening_forecast",
    "latest": "confidence",
    "outcome": "verdict",
}


def places_in(heading: list[str]) -> dict[str, int] | None:
    places = {field: heading.index(name) for field, name in _HEADINGS.items() if name in heading}
    return (
        places if places.keys() >= {"id", "statement", "confidence", "latest", "outcome"} else None
    )


def adapt(values: dict[str, Any]) -> None:
    """Only a forecast that was stated is scored, and an open row keeps its confidence."""
    opening, outcome = values.get("confidence"), values.get("outcome")
    latest = values.get("last_forecast" if outcome else "latest")
    values["is_archived"] = values.get("is_archived") == "supported"
    if opening is None and not outcome:
        values["confidence"] = None if latest == UNSTATED else latest
    elif opening is not None and latest not in (None, opening):
        values["later_confidence"] = latest

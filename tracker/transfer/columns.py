"""Finding a table's heading, and which column holds which field."""

from collections.abc import Iterator
from itertools import islice

from tracker.method.errors import Refusal
from tracker.transfer.source import Undecided
from tracker.transfer.tables import Line, column_key

# Each field's usual headings, best first.
NAMES = {
    "statement": "statement hypothesis claim prediction question title questiontitle",
    # Our own CSV has both, and only the opening forecast may be scored.
    "confidence": (
        "openingforecast confidence probability prob credence forecast likelihood chance p"
    ),
    "outcome": "outcome verdict result resolution resolved correct cametrue status",
    "created_by": "createdby author forecaster predictor user owner who",
    "created_at": "createdat created creationdate datecreated date madeon timestamp",
    "deadline": "deadline due duedate resolveby closedate",
    "concluded_at": "concludedat resolvedat resolvedon resolutiondate dateresolved concluded",
    "channel": "channel project category topic",
    "tags": "tags tag labels",
    "context": "context notes note background description",
    "falsification_criteria": "falsificationcriteria criteria resolutioncriteria",
    "id": "id sourceid uuid",
}
_TITLE_LINES = 20


def _assign(heading: list[str], mapping: dict[str, str]) -> dict[str, int]:
    keys = [column_key(name) or name for name in heading]
    places = {}
    for field, name in mapping.items():
        if name and (column_key(name) or name) in keys:
            places[field] = heading.index(name) if name in heading else keys.index(column_key(name))
    for field, usual in NAMES.items():
        for key in () if field in mapping else usual.split():
            if key in keys and keys.index(key) not in places.values():
                places[field] = keys.index(key)
                break
    return places


def find_heading(
    lines: Iterator[Line], mapping: dict[str, str]
) -> tuple[list[str], dict[str, int], list[Line]]:
    """The heading, each field's place in it, and the rows that were read beyond it."""
    if unknown := sorted(mapping.keys() - NAMES.keys()):
        raise Refusal(f"There is no field {unknown[0]}. The fields are {', '.join(NAMES)}.")
    start = list(islice(lines, _TITLE_LINES))
    if not any(cells for _, cells in start):
        raise Refusal("The file is empty.")
    candidates = [_assign(cells, mapping) for _, cells in start]
    at = max(
        range(len(start)),
        key=lambda n: (len(candidates[n]), sum(map(bool, start[n][1])) * (not candidates[n]), -n),
    )
    heading, places = start[at][1], candidates[at]
    listed = ", ".join(filter(None, heading))[:500]
    found = {field: heading[place] for field, place in places.items()}
    for field, name in mapping.items():
        if name and field not in places:
            raise Undecided(
                "mapping", f"There is no column {name}. The columns are: {listed}.", heading, found
            )
    if "statement" not in places:
        raise Undecided(
            "mapping",
            f"Which column holds the statement? The columns are: {listed}.",
            heading,
            found,
        )
    keys = [column_key(name) for name in heading]
    for field, place in places.items():
        if heading.count(heading[place]) > 1 or (
            field not in mapping and keys.count(keys[place]) > 1
        ):
            raise Refusal(f"Two columns are headed {heading[place]}. Rename one.")
    return heading, places, start[at + 1 :]

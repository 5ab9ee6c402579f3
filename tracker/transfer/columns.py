"""Finding a table's heading, and which column holds which field, by its name and what it holds."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tracker.method.errors import Refusal
from tracker.transfer.cells import is_blank, looks_like_a_date, meaning_of, number_in
from tracker.transfer.source import Layout, Undecided
from tracker.transfer.tables import Line, column_key, plain_key

# Each field's usual headings, best first.
NAMES = {
    "statement": "statement hypothesis claim prediction question title questiontitle description",
    "confidence": "openingforecast confidence probability prob credence forecast likelihood chance "
    "p meanconfidence prediction",
    "outcome": "outcome verdict result resolution correct right cametrue happened status resolved",
    # Whether it has an outcome yet, and which side was predicted.
    "resolved": "resolved isresolved closed",
    "predicted": "prediction predicted pick answer",
    "created_by": "createdby author forecaster predictor user owner who creator creatorlabel",
    "created_at": "createdat created creationdate datecreated date madeon timestamp",
    "deadline": "deadline due duedate resolveby closedate",
    "concluded_at": "concludedat resolvedat resolvedon resolutiondate dateresolved concluded "
    "lastjudgementat resolved resolution",
    "channel": "channel project category topic",
    "tags": "tags tag labels",
    "context": "context notes note background description",
    "description": "description",
    "experimental_design": "experimentaldesign design",
    "outcome_text": "outcometext finding",
    "falsification_criteria": "falsificationcriteria criteria resolutioncriteria",
    "id": "id sourceid uuid",
}
LABELS = {
    "resolved": "Has an answer yet",
    "predicted": "Side predicted",
    "created_by": "Author",
    "created_at": "Made",
    "concluded_at": "Concluded",
    "outcome_text": "What was found",
}
DATES = ("created_at", "deadline", "concluded_at")
EMPTY = "The file is empty."
_TITLE_LINES, _SAMPLE_LINES = 20, 1_000


def _is_yes_or_no(cell: str) -> bool:
    return meaning_of(cell) in ("yes", "no")


_FITS: dict[str, Callable[[str], object]] = {
    "statement": lambda cell: number_in(cell) is None and not meaning_of(cell),
    "confidence": lambda cell: number_in(cell) is not None,
    "outcome": meaning_of,
    "resolved": _is_yes_or_no,
    "predicted": _is_yes_or_no,
    **dict.fromkeys(DATES, looks_like_a_date),
}
# Headings that often mean something else. They are taken only where their cells fit.
_LOOSE = {"prediction", "predicted", "pick", "answer", "resolved", "isresolved", "closed"}
_LOOSE_FOR = {("concluded_at", "resolution"), ("outcome", "status")}


class Heading(NamedTuple):
    names: list[str]
    places: dict[str, int]
    # The rows that were read beyond it.
    first_rows: list[Line]


def _named(heading: list[str], mapping: dict[str, str]) -> dict[str, list[int]]:
    """For each field, the columns that could hold it by their names."""
    keys, plain = [column_key(name) or name for name in heading], list(map(plain_key, heading))
    found = {}
    for field, usual in NAMES.items():
        if field not in mapping:
            found[field] = [
                at for key in usual.split() for at, each in enumerate(plain) if each == key
            ]
        elif (name := mapping[field]) and (key := column_key(name) or name) in keys:
            found[field] = [heading.index(name) if name in heading else keys.index(key)]
    return {field: places for field, places in found.items() if places}


class _Chooser:
    def __init__(self, heading: list[str], rows: list[Line], mapping: dict[str, str]) -> None:
        self.heading, self.named = heading, _named(heading, mapping)
        self.rows = [cells for _, cells in rows if cells != heading]
        self.places = {field: self.named[field][0] for field in mapping if field in self.named}

    def cells(self, place: int) -> list[str]:
        return [row[place] if place < len(row) else "" for row in self.rows]

    def fit(self, field: str, place: int) -> float | None:
        """The share of its filled cells that the field could hold. None if it is empty."""
        filled = [cell for cell in self.cells(place) if not is_blank(cell)][:50]
        fits = _FITS.get(field, bool)
        return sum(bool(fits(cell)) for cell in filled) / len(filled) if filled else None

    def candidates(self, field: str) -> list[int]:
        """Those that fit, then empty ones, then misfits, whose rows are then named as bad."""
        ranked = []
        for place in self.named.get(field, ()):
            fit, key = self.fit(field, place), plain_key(self.heading[place])
            rank = 1 if fit is None else 0 if fit >= 0.5 else 2
            is_loose = (key in _LOOSE and field != "statement") or (field, key) in _LOOSE_FOR
            if place not in self.places.values() and not (is_loose and rank):
                ranked.append((rank, place))
        ranked.sort(key=lambda each: each[0])
        return [place for rank, place in ranked if rank == ranked[0][0]]

    def ask(self, question: str) -> Undecided:
        mapping = {field: self.heading[place] for field, place in self.places.items()}
        return Undecided("mapping", question, Layout(self.heading, mapping))

    def choose(self) -> dict[str, int]:
        outcomes: list[int] = []
        for field in NAMES:
            if field not in self.places and (candidates := self.candidates(field)):
                self.places[field] = candidates[0]
                outcomes = candidates if field == "outcome" else outcomes
        if outcomes:
            self._check_outcome(outcomes[0], outcomes[1:])
        return self.places

    def _check_outcome(self, chosen: int, others: list[int]) -> None:
        name, said = self.heading[chosen], list(map(meaning_of, self.cells(chosen)))
        has_three_states = "ambiguous" in said or {"yes", "no", "open"} <= set(said)
        if plain_key(name) == "resolved" and not has_three_states:
            raise self.ask(
                f"Does the column {name} say that it came true, or only that it has an answer? "
                "Choose it as the outcome, or choose another column or none."
            )
        # Beside a predicted side, "Correct" differs from what happened whenever that was no.
        for other in () if "predicted" in self.places else others:
            pairs = zip(said, map(meaning_of, self.cells(other)), strict=True)
            differs = any(its not in (None, "open", own) for own, its in pairs)
            if differs and other not in self.places.values():
                raise self.ask(
                    f"Which column holds the outcome, {name} or {self.heading[other]}? They differ."
                )


def find_heading(lines: Iterator[Line], mapping: dict[str, str]) -> Heading:
    if unknown := sorted(mapping.keys() - NAMES.keys()):
        raise Refusal(f"There is no field {unknown[0]}. The fields are {', '.join(NAMES)}.")
    if not (start := list(islice(lines, _TITLE_LINES))):
        raise Refusal(EMPTY)
    known = [
        len({at for each in _named(cells, mapping).values() for at in each}) for _, cells in start
    ]
    at = max(
        range(len(start)),
        key=lambda n: (known[n], sum(map(bool, start[n][1])) * (not known[n]), -n),
    )
    heading, rows = start[at][1], [*start[at + 1 :], *islice(lines, _SAMPLE_LINES)]
    chooser = _Chooser(heading, rows, mapping)
    places, listed = chooser.choose(), ", ".join(filter(None, heading))[:500]
    for field, name in mapping.items():
        if name and field not in places:
            raise chooser.ask(f"There is no column {name}. The columns are: {listed}.")
    if "statement" not in places:
        raise chooser.ask(f"Which column holds the statement? The columns are: {listed}.")
    keys = [column_key(name) for name in heading]
    for field, place in places.items():
        if heading.count(heading[place]) > 1 or (
            field not in mapping and keys.count(keys[place]) > 1
        ):
            raise Refusal(f"Two columns are headed {heading[place]}. Rename one.")
    return Heading(heading, places, rows)

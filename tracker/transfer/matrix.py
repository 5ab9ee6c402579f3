"""A board as a table: evidence, credibility, relevance, then a column for each explanation."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from pydantic import TypeAdapter, ValidationError

from tracker.actions.investigations.inputs import MatrixRow
from tracker.method import fields, limits
from tracker.method.errors import Refusal, describe
from tracker.method.hints import Notice
from tracker.method.wording import listed
from tracker.queries.investigations.board import Board
from tracker.transfer.cells import number_in
from tracker.transfer.tables import Line, csv_chunks, plain_key, sheets_of
from tracker.transfer.workbooks import NO_VALUE, WHY_NO_VALUE

LEVELS = ("credibility", "relevance")
_TITLE_LINES = 20
_EVIDENCE = {"evidence", "evidences", "evidenceitem", "observation", "observations"}
_REMARKS = re.compile(
    r"(evidence)?(type|source|date|id|no|number|description)s?|notes?|comments?|remarks?|weight"
    r"|links?|url|references?|total|score|diagnosticity"
)
_SCORE = re.compile(r"(weighted)?(inconsistency|inconsistencies|score|total|sum|rank)+s?")
_DASHES = str.maketrans("–—−", "---")
_NOTATIONS = {
    word: rating
    for rating, words in {
        "CC": "cc ++ +2 2 veryconsistent stronglyconsistent highlyconsistent",
        "C": "c + +1 1 consistent ✓ ✔ ✅",
        "N": "n 0 o neutral",
        "I": "i - -1 inconsistent ✗ ✘ ❌",
        "II": "ii -- -2 veryinconsistent stronglyinconsistent highlyinconsistent",
        "NA": "na notapplicable",
    }.items()
    for word in words.split()
}
_LEVELS = {"h": "high", "m": "medium", "med": "medium", "l": "low"}


def _statements(names: list[str]) -> list[str]:
    if not 0 < len(names) <= limits.EXPLANATIONS:
        raise Refusal(
            f"A matrix needs a column for each of 1 to {limits.EXPLANATIONS} explanations."
        )
    if len(set(map(fields.folded, names))) < len(names):
        raise Refusal("Two explanations have the same heading. Give each its own.")
    try:
        return TypeAdapter(list[fields.Statement]).validate_python(names)
    except ValidationError as error:
        raise Refusal(f"An explanation's heading can't be used. {describe(error)}") from None


class Matrix(NamedTuple):
    statements: list[str]
    rows: list[MatrixRow]
    # What was assumed.
    notes: list[Notice]


def _rating(cell: str) -> str | None:
    return _NOTATIONS.get(re.sub(r"[\s/]", "", cell.casefold()).translate(_DASHES))


def _heading_and_rows(file: BinaryIO) -> tuple[list[str], list[Line]]:
    for sheet in sheets_of(file):
        for _, heading in islice(sheet.lines, _TITLE_LINES):
            if not _EVIDENCE.isdisjoint(map(plain_key, heading)) and sum(map(bool, heading)) > 1:
                rows = list(
                    islice((each for each in sheet.lines if each[1] != heading), 2 * limits.CHECKS)
                )
                return heading, rows
    raise Refusal(
        "No column is headed evidence. Use: evidence, credibility, relevance, explanations."
    )


def _is_a_score(evidence: str, others: list[str]) -> bool:
    """A template sums each column, above the evidence or below it."""
    are_numbers = all(cell == NO_VALUE or number_in(cell) is not None for cell in others if cell)
    return are_numbers and (not evidence or bool(_SCORE.fullmatch(plain_key(evidence))))


def _holds_ratings(name: str, cells: list[str]) -> bool:
    """A column with none may be an explanation that nobody has rated yet."""
    filled = [cell for cell in cells if cell]
    if _REMARKS.fullmatch(plain_key(name)) or name == "#":
        return bool(filled) and all(_rating(cell) and number_in(cell) is None for cell in filled)
    return not filled or any(map(_rating, filled)) or all(len(cell) < 4 for cell in filled)


def _row(number: int, own: dict[str, str], ratings: dict[str, str]) -> MatrixRow:
    if NO_VALUE in (*own.values(), *ratings.values()):
        raise Refusal(f"Line {number} holds {WHY_NO_VALUE}.")
    given = {
        name: _LEVELS.get(cell.casefold(), cell) if name in LEVELS else cell
        for name, cell in own.items()
        if cell
    }
    rated = [_rating(cell) or cell or None for cell in ratings.values()]
    try:
        return MatrixRow.model_validate({**given, "ratings": rated})
    except ValidationError as error:
        told = re.sub(r"ratings\.(\d+)", lambda at: list(ratings)[int(at[1])], describe(error))
        raise Refusal(f"Line {number} can't be read. {told}") from None


def _assumptions(
    heading: list[str], unused: list[int], columns: dict[str, list[str]]
) -> Iterator[str]:
    if unused:
        yield f"Left out, as they hold no ratings: {listed([heading[at] for at in unused])}."
    unrated = [name for name, cells in columns.items() if not any(cells)]
    if 0 < len(unrated) < len(columns):
        yield f"With no rating against it, an explanation ranks first. Rate {listed(unrated)}."
    used = {
        cell: rating for cells in columns.values() for cell in cells if (rating := _rating(cell))
    }
    if other := [
        f"{cell} as {rating}"
        for cell, rating in used.items()
        if cell.upper().replace("/", "") != rating
    ]:
        yield f"Ratings were read: {listed(other, 8)}."


def read_matrix(file: BinaryIO) -> Matrix:
    heading, lines = _heading_and_rows(file)
    keys = ["evidence" if plain_key(name) in _EVIDENCE else plain_key(name) for name in heading]
    own = {name: keys.index(name) for name in ("evidence", *LEVELS) if name in keys}
    others = [at for at, name in enumerate(heading) if name and at not in own.values()]
    rows = {}
    for number, cells in lines:
        cells += [""] * (len(heading) - len(cells))
        rated = [
            cells[at] for at in others if not _REMARKS.fullmatch(keys[at]) and heading[at] != "#"
        ]
        if _is_a_score(cells[own["evidence"]], rated):
            continue
        if any(
            cell
            for at, cell in enumerate(cells)
            if at > own["evidence"] and not "".join(heading[at : at + 1])
        ):
            raise Refusal(
                f"Line {number} has a cell under no heading. Quote text that holds a comma."
            )
        rows[number] = cells
    if len(rows) > limits.CHECKS or len(lines) == 2 * limits.CHECKS:
        raise Refusal(f"A matrix holds at most {limits.CHECKS:,} rows.")
    by_column = {at: [cells[at] for cells in rows.values()] for at in others}
    kept = [at for at in others if _holds_ratings(heading[at], by_column[at])]
    places = dict(zip(_statements([heading[at] for at in kept]), kept, strict=True))
    written = {cell for at in kept for cell in by_column[at]}
    # Among letters and with no plus sign, a dash is an empty cell.
    dash_is_blank = any(map(str.isalpha, written - {"NA", "na"})) and not any(
        "+" in each for each in written
    )
    columns = {
        name: [
            "" if dash_is_blank and cell.translate(_DASHES) == "-" else cell
            for cell in by_column[at]
        ]
        for name, at in places.items()
    }
    read = [
        _row(
            number,
            {name: cells[at] for name, at in own.items()},
            {name: each[place] for name, each in columns.items()},
        )
        for place, (number, cells) in enumerate(rows.items())
    ]
    told = _assumptions(heading, [at for at in others if at not in kept], columns)
    return Matrix(list(places), read, [Notice(code="assumed", message=each) for each in told])


def matrix_csv(board: Board) -> Iterator[str]:
    """Every result and observation, rated or not. A retracted one is left out."""
    table = [["evidence", *LEVELS, *board.headings]]
    table += [
        [
            check.finding,
            check.result["credibility"].capitalize() if check.result else "",
            check.result["relevance"].capitalize() if check.result else "",
            *(check.rating_of(row.key) or "" for row in board.headings.values()),
        ]
        for check in board.checks
        if check.result or (check.is_observation and not check.retractions)
    ]
    return csv_chunks(table)

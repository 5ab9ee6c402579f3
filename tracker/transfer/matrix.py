"""A board as a table: evidence, credibility, relevance, then a column for each explanation."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from pydantic import TypeAdapter, ValidationError

from tracker.actions.investigations.inputs import MatrixRow
from tracker.method import fields, limits
from tracker.method.errors import Refusal, describe
from tracker.queries.investigations.board import Board
from tracker.transfer.tables import column_key, csv_chunks, read_lines

LEVELS = ("credibility", "relevance")
_TITLE_LINES = 20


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


def read_matrix(file: BinaryIO) -> tuple[list[str], list[MatrixRow]]:
    lines = read_lines(file)
    headings = (
        cells for _, cells in islice(lines, _TITLE_LINES) if "evidence" in map(column_key, cells)
    )
    heading = next(headings, None)
    if heading is None:
        raise Refusal(
            "No column is headed evidence. Use: evidence, credibility, relevance, explanations."
        )
    keys = [column_key(name) for name in heading]
    own = {name: keys.index(name) for name in ("evidence", *LEVELS) if name in keys}
    columns = [index for index, name in enumerate(heading) if name and index not in own.values()]
    statements = _statements([heading[index] for index in columns])
    rows: list[MatrixRow] = []
    for number, cells in lines:
        if not number:
            break
        if cells == heading:
            continue
        if len(rows) == limits.CHECKS:
            raise Refusal(f"A matrix holds at most {limits.CHECKS:,} rows.")
        cells += [""] * (len(heading) - len(cells))
        if any(cell for index, cell in enumerate(cells) if index not in (*columns, *own.values())):
            raise Refusal(
                f"Line {number} has a cell under no heading. Quote text that holds a comma."
            )
        ratings = [cells[index].replace("/", "") or None for index in columns]
        given = {name: cells[index] for name, index in own.items() if cells[index]}
        try:
            rows.append(MatrixRow.model_validate({**given, "ratings": ratings}))
        except ValidationError as error:
            told = re.sub(r"ratings\.(\d+)", lambda at: statements[int(at[1])], describe(error))
            raise Refusal(f"Line {number} can't be read. {told}") from None
    return statements, rows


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

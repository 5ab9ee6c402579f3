"""The cells of an xlsx workbook, as unambiguous text."""

import re
import zipfile
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Any, BinaryIO

from tracker.method import limits
from tracker.method.errors import Refusal, TooLarge

MAGIC = b"PK\x03\x04"
# Stands for a formula that no spreadsheet has worked out. No cell can hold a NUL.
NO_VALUE = "\x00"
WHY_NO_VALUE = "a formula with no value. Open the workbook in a spreadsheet and save it again"
_MOST_ROWS = 2**20
# A format may quote or escape a percent sign, which then doesn't scale the number.
_LITERAL = re.compile(r'"[^"]*"|\\.')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        # openpyxl raises whatever its XML and zip readers do.
        raise Refusal(f"This is not a readable .xlsx workbook ({error}).") from None


def _shown(cell: Any, written: Any, awaits_calculation: bool) -> str:
    value = cell.value
    if written.data_type == "f":
        # Programs that write formulas leave no value, or a 0 and a request to work them all out.
        is_empty_text = value is None and cell.data_type == "str"
        if (value is None and not is_empty_text) or (value == 0 and awaits_calculation):
            return NO_VALUE
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and "%" in (style := cell.number_format or ""):
        return f"{round(value * 100, 10):f}%" if "%" in _LITERAL.sub("", style) else f"{value}%"
    return "" if value is None else str(value)


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row: the column and last row of each merged cell, which streaming leaves out."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as xml:
        # They follow the rows.
        ending = b"".join(deque(iter(lambda: xml.read(2**20), b""), maxlen=4))
    merged = defaultdict(list)
    for found in _MERGED.findall(ending):
        column, first, _, last = range_boundaries(found.decode())
        merged[first].append((column - 1, last))
    return merged


def _unmerged(
    lines: Iterator[tuple[int, list[str]]], merged: dict[int, list[tuple[int, int]]]
) -> Iterator[tuple[int, list[str]]]:
    """A cell that is merged over several rows, such as an author's name, holds for each."""
    carried: dict[int, tuple[int, str]] = {}
    for number, cells in lines:
        carried = {column: each for column, each in carried.items() if number <= each[0]}
        for column, (_, text) in carried.items() if any(cells) else ():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        for column, last in merged.get(number, ()):
            if column < len(cells):
                carried[column] = last, cells[column]
        yield number, cells


def _lines(values: Any, formulas: Any, awaits_calculation: bool) -> Iterator[tuple[int, list[str]]]:
    with _readable():
        # The size that a sheet declares is often wrong, and would cut rows off in silence.
        values.reset_dimensions()
        formulas.reset_dimensions()
        for number, rows in enumerate(zip(values.rows, formulas.rows, strict=True), start=1):
            if number > _MOST_ROWS:
                raise TooLarge(f"A sheet holds at most {_MOST_ROWS:,} rows.")
            cells = zip(*(row[: limits.COLUMNS + 1] for row in rows), strict=True)
            yield number, [_shown(cell, written, awaits_calculation) for cell, written in cells]


def visible_sheets(file: BinaryIO) -> list[tuple[str, Iterator[tuple[int, list[str]]]]]:
    import openpyxl  # Slow to load, and most commands never need it.

    with _readable():
        archive = zipfile.ZipFile(file)
        if sum(part.file_size for part in archive.infolist()) > limits.UPLOAD_BYTES:
            raise TooLarge(
                f"This workbook unpacks to more than {limits.UPLOAD_BYTES // 2**20} MB. "
                "Save it as CSV, or split it."
            )
        values, formulas = (
            openpyxl.load_workbook(file, read_only=True, data_only=each) for each in (True, False)
        )
        parts = (name for name in archive.namelist() if name.endswith("workbook.xml"))
        awaits = any(b'fullCalcOnLoad="1"' in archive.read(name) for name in parts)
        return [
            (
                sheet.title,
                _unmerged(_lines(sheet, formulas[sheet.title], awaits), _merged_down(sheet)),
            )
            for sheet in values.worksheets
            if sheet.sheet_state == "visible"
        ]

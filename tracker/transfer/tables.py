"""Rows of cells from a CSV, TSV or xlsx file, however it was saved; and CSV safe to open."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple, TextIO

from tracker.method import limits
from tracker.method.encodings import encoding_of
from tracker.method.errors import InvalidField, Refusal, TooLarge
from tracker.transfer import workbooks

_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_DELIMITERS = (",", ";", "\t", "|")
_SAMPLE_CHARS = 64 * 1024
_ROW_TOO_LONG = f"A row holds at most {limits.ROW_BYTES // 2**20} MB. Is this a table?"
# Fed in as a last line, which no decoded text can hold. Inside a cell, it shows an open quote.
_END = "\ud800"
# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = re.compile(r"'*[\s\u200b]*[=+\-@＝＋－＠]|'*[\t\r]")
_FENCE = re.compile(r"```\w*")

Line = tuple[int, list[str]]


class Sheet(NamedTuple):
    # Each row that holds anything, with its line number.
    lines: Iterator[Line]
    # A workbook's sheet has a name, and a text file an encoding.
    name: str = ""
    encoding: str = ""


def _delimiter(sample: str) -> str:
    """The one that splits the most lines into the same number of cells."""

    def fit(delimiter: str) -> tuple[int, int]:
        lines = csv.reader(
            io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        widths = Counter(len(cells) for cells in islice(lines, 200) if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(_DELIMITERS, key=fit)


def text_lines(text: TextIO) -> Iterator[Line]:
    number = skipped = in_row = 0

    def lines() -> Iterator[str]:
        nonlocal in_row
        for line in text:
            # Quoted cells can carry one row over any number of lines.
            if (in_row := in_row + len(line)) > limits.ROW_BYTES:
                raise TooLarge(_ROW_TOO_LONG)
            yield line

    try:
        sample = text.read(_SAMPLE_CHARS)
        text.seek(0)
        if declared := re.match(r'"?sep=([^"\r\n])"?[\r\n]', sample):
            text.readline()
            skipped = 1
        delimiter = declared[1] if declared else _delimiter(sample)
        reader = csv.reader(
            chain(lines(), ["\n", _END]), delimiter=delimiter, skipinitialspace=delimiter != " "
        )
        for cells in reader:
            if cells == [_END]:
                return
            if cells and _END in cells[-1]:
                raise csv.Error("it runs to the end of the file")
            yield number + skipped + 1, cells
            number, in_row = reader.line_num, 0
    except csv.Error as error:
        raise Refusal(f"Line {number + 1} can't be read ({error}). Is a quote left open?") from None
    except UnicodeError:
        message = f"The file is not all {text.encoding}. Name its encoding, or save it as UTF-8."
        raise InvalidField("encoding", message) from None


def _cleaned(lines: Iterable[Line]) -> Iterator[Line]:
    for number, cells in lines:
        cleaned = [
            _unguarded(cell).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip()
            for cell in cells
        ]
        while cleaned and not cleaned[-1]:
            cleaned.pop()
        if len(cleaned) > limits.COLUMNS:
            raise TooLarge(f"Line {number} has more than {limits.COLUMNS:,} columns.")
        # A table pasted from a chat keeps its code fence.
        if cleaned and not (len(cleaned) == 1 and _FENCE.fullmatch(cleaned[0])):
            yield number, cleaned


def _text_sheet(file: BinaryIO, encoding: str | None) -> Sheet:
    for block in iter(lambda: file.read(limits.ROW_BYTES), b""):
        if len(block) == limits.ROW_BYTES and b"\n" not in block and b"\r" not in block:
            raise TooLarge(_ROW_TOO_LONG)
    file.seek(0)
    content = file.read()
    if not (encoding := encoding or encoding_of(content)):
        raise Refusal("This is not a text file, a workbook or any other format known here.")
    text = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    return Sheet(_cleaned(text_lines(text)), encoding=encoding)


def sheets_of(file: BinaryIO, encoding: str | None = None) -> list[Sheet]:
    """A text file is one sheet. Nothing of a sheet is read until its lines are."""
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    if start == _OLD_EXCEL_MAGIC:
        raise Refusal("This is an old .xls or a locked workbook. Save it as .xlsx or CSV.")
    if start != workbooks.MAGIC:
        return [_text_sheet(file, encoding)]
    return [Sheet(_cleaned(lines), name) for name, lines in workbooks.visible_sheets(file)]


def column_key(name: str) -> str:
    """A heading without what people vary: case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def plain_key(name: str) -> str:
    """Without a remark in brackets too, as in "Confidence (0-100)"."""
    return column_key(re.split(r"[(\[]", name)[0]) or column_key(name)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: Any) -> Any:
    if isinstance(cell, datetime):
        return cell.isoformat().replace("+00:00", "Z")
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_chunks(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    """Starts with a byte-order mark, without which Excel misreads anything but ASCII."""
    yield "\ufeff"
    remaining = iter(rows)
    while batch := list(islice(remaining, 200)):
        chunk = io.StringIO()
        csv.writer(chunk).writerows(map(_guarded, row) for row in batch)
        yield chunk.getvalue()

"""Rows of cells from a CSV, TSV or xlsx file, however it was saved; and CSV safe to open."""

import codecs
import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from itertools import chain, islice
from typing import Any, BinaryIO

from tracker.method import limits
from tracker.method.errors import Refusal, TooLarge

ZIP_MAGIC = b"PK\x03\x04"
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_DELIMITERS = (",", ";", "\t", "|")
_SAMPLE_CHARS = 64 * 1024
_MOST_COLUMNS = 1000
# Fed in as a last line, which no decoded text can hold. Inside a cell, it shows an open quote.
_END = "\ud800"
# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = re.compile(r"'*[\s\u200b]*[=+\-@＝＋－＠]|'*[\t\r]")

Line = tuple[int, list[str]]


def encoding_of(file: BinaryIO) -> str:
    file.seek(0)
    start = file.read(1024)
    for mark, name in (
        (codecs.BOM_UTF8, "utf-8-sig"),
        (codecs.BOM_UTF32_LE, "utf-32"),
        (codecs.BOM_UTF16_LE, "utf-16"),
        (codecs.BOM_UTF16_BE, "utf-16"),
    ):
        if start.startswith(mark):
            return name
    for offset, name in ((1, "utf-16-le"), (0, "utf-16-be")):
        if start[offset::2].count(0) > len(start) / 4 and not start[1 - offset :: 2].count(0):
            return name
    file.seek(0)
    try:
        for _ in codecs.iterdecode(iter(lambda: file.read(2**20), b""), "utf-8"):
            pass
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def _delimiter(sample: str) -> str:
    """The one that splits the most lines into the same number of cells."""

    def fit(delimiter: str) -> tuple[int, int]:
        lines = csv.reader(
            io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        widths = Counter(len(cells) for cells in islice(lines, 200) if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(_DELIMITERS, key=fit)


def text_lines(file: BinaryIO) -> Iterator[Line]:
    encoding = encoding_of(file)
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, newline="")
    number = skipped = 0
    try:
        sample = text.read(_SAMPLE_CHARS)
        if "\x00" in sample[:100]:
            raise Refusal("This is not a text file, a workbook or any other format known here.")
        text.seek(0)
        if declared := re.match(r'"?sep=(.)"?[\r\n]', sample):
            text.readline()
            skipped = 1
        delimiter = declared[1] if declared else _delimiter(sample)
        reader = csv.reader(chain(text, ["\n", _END]), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            if cells == [_END]:
                return
            if cells and _END in cells[-1]:
                raise csv.Error("it runs to the end of the file")
            yield number + skipped + 1, cells
            number = reader.line_num
    except csv.Error as error:
        raise Refusal(f"Line {number + 1} can't be read ({error}). Is a quote left open?") from None
    except UnicodeError:
        raise Refusal("The file's text encoding can't be told. Save it as UTF-8.") from None
    finally:
        if not file.closed:
            text.detach()


def _shown(cell: Any) -> str:
    """A workbook's cell as unambiguous text."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and "%" in (cell.number_format or ""):
        return f"{round(value * 100, 10):f}%"
    return "" if value is None else str(value)


def _workbook_lines(file: BinaryIO) -> Iterator[Line]:
    import openpyxl  # Slow to load, and most commands never need it.

    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > limits.UPLOAD_BYTES:
            raise TooLarge(
                f"This workbook unpacks to more than {limits.UPLOAD_BYTES // 2**20} MB. "
                "Save it as CSV, or split it."
            )
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                # The size that a sheet declares is often wrong, and would cut rows off in silence.
                sheet.reset_dimensions()
                yield 0, []
                for number, cells in enumerate(sheet.iter_rows(), start=1):
                    yield number, [_shown(cell) for cell in cells[:_MOST_COLUMNS]]
    except Refusal:
        raise
    except Exception as error:
        # openpyxl raises whatever its XML and zip readers do.
        raise Refusal(f"This is not a readable .xlsx workbook ({error}).") from None


def read_lines(file: BinaryIO) -> Iterator[Line]:
    """Each row that holds anything, with its line number. A new sheet starts with line 0."""
    file.seek(0)
    start = file.read(4)
    if start == _OLD_EXCEL_MAGIC:
        raise Refusal("This is an old .xls or a locked workbook. Save it as .xlsx or CSV.")
    for number, cells in (_workbook_lines if start == ZIP_MAGIC else text_lines)(file):
        cleaned = [
            re.sub(r"\r\n?", "\n", _unguarded(cell)).replace("\xa0", " ").strip() for cell in cells
        ]
        # A table pasted from a chat keeps its code fence.
        is_fence = bool(cleaned) and re.fullmatch(r"```\w*", "".join(cleaned))
        if (any(cleaned) and not is_fence) or not number:
            yield number, cleaned


def column_key(name: str) -> str:
    """A heading without what people vary: case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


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

"""The first lines of an attached table or text."""

from contextlib import suppress
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice

from tracker.method.encodings import encoding_of
from tracker.method.errors import Refusal
from tracker.transfer.tables import text_lines

ROWS, COLUMNS, LINES = 8, 12, 15


@dataclass
class Preview:
    is_whole: bool
    rows: list[list[str]] = field(default_factory=list)
    text: str = ""


def preview_of(start: bytes, size: int, *, is_table: bool) -> Preview:
    """`start` may end in the middle of a line, and a number cut short would mislead."""
    is_whole = len(start) == size
    text = start.decode(encoding_of(start) or "utf-8", "replace")
    lines = text.splitlines(keepends=True)
    lines = lines if is_whole or len(lines) == 1 else lines[:-1]
    if is_table:
        with suppress(Refusal):
            read = (
                cells for _, cells in text_lines(StringIO("".join(lines), newline="")) if any(cells)
            )
            rows = list(islice(read, ROWS + 2))
            fits = len(rows) <= ROWS + 1 and all(len(row) <= COLUMNS for row in rows)
            # Under a single heading, a comma is more likely a decimal's than a column's.
            if not (rows and len(rows[0]) == 1 < max(map(len, rows))):
                return Preview(is_whole and fits, [row[:COLUMNS] for row in rows[: ROWS + 1]])
    return Preview(is_whole and len(lines) <= LINES, text="".join(lines[:LINES]).rstrip())

"""Reading a JSON object of long lists an item at a time, in bounded memory."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from tracker.method.errors import Refusal, TooLarge

# A board's event holds every check that its action changed.
MOST_ROW_CHARS = 32 * 2**20
_BLOCK = 2**18
_SPACE = re.compile(r"\s*")


def _no_constant(name: str) -> None:
    raise ValueError(f"it holds {name}")


_decode = json.JSONDecoder(parse_constant=_no_constant).raw_decode


class _Reader:
    def __init__(self, text: TextIO) -> None:
        self.text, self.buffer, self.at = text, "", 0

    def _read_more(self) -> bool:
        if (held := len(self.buffer) - self.at) > MOST_ROW_CHARS:
            raise TooLarge(f"A row of an export holds at most {MOST_ROW_CHARS // 2**20} MB.")
        more = self.text.read(max(_BLOCK, held))
        self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            self.at = _SPACE.match(self.buffer, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.buffer) or not self._read_more():
                return self.buffer[self.at : self.at + 1]

    def take(self, allowed: str) -> str:
        if not (found := self.peek()) or found not in allowed:
            raise ValueError(f"{' or '.join(allowed)} was expected")
        self.at += 1
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self.buffer, self.at)
            except json.JSONDecodeError as error:
                is_cut_off = error.pos > len(self.buffer) - 20 or error.msg.startswith(
                    "Unterminated"
                )
                if not (is_cut_off and self._read_more()):
                    raise ValueError(error.msg.removesuffix(" at").lower()) from None
            else:
                # A number at the very end may go on.
                if end < len(self.buffer):
                    self.at = end
                    return value
                if not self._read_more():
                    raise ValueError("it ends too soon")

    def until(self, closing: str) -> Iterator[None]:
        """Stops before each item of an object or a list."""
        if self.peek() == closing:
            self.at += 1
            return
        yield
        while self.take(f",{closing}") == ",":
            yield


def entries(
    path: Path, lists: Collection[str], names: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """Each value by its name, those of `lists` an item at a time. An unknown name ends it."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding) as text:
        reader = _Reader(text)
        try:
            reader.take("{")
            for _ in reader.until("}"):
                name = reader.value()
                reader.take(":")
                if not isinstance(name, str) or not (name in lists or name in names):
                    yield str(name), None
                    return
                if name in lists:
                    reader.take("[")
                for _ in reader.until("]") if name in lists else [None]:
                    yield name, reader.value()
            if reader.peek():
                raise ValueError("more follows its end")
        except (ValueError, RecursionError) as error:
            reason = (
                "it is nested too deep" if isinstance(error, RecursionError) else str(error)[:120]
            )
            raise Refusal(f"This JSON file is damaged or cut short ({reason}).") from None

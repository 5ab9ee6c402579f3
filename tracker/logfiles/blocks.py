"""Some consecutive lines of a file."""

from dataclasses import dataclass
from functools import cached_property


@dataclass
class Block:
    """Most blocks hold no match, and only their ends are read, so it is split only on demand."""

    first_number: int
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_count(self) -> int:
        return self.text.count("\n") + 1

    def line(self, place: int) -> str:
        if place == 0:
            return self.text[: self.text.find("\n")] if self.line_count > 1 else self.text
        if place == self.line_count - 1:
            return self.text[self.text.rfind("\n") + 1 :]
        return self.lines[place]

    @property
    def last_line(self) -> str:
        return self.line(self.line_count - 1)

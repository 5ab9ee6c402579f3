"""One person is one author, however the rows of a sheet vary the name's case and spacing."""

from collections.abc import Iterator

from tracker.method.fields import folded
from tracker.method.wording import listed

_NAMED = 5


class Authors:
    """The first spelling wins, so that rows added to the sheet later don't change it."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._varied: set[str] = set()

    def look_at(self, cell: str) -> None:
        if name := " ".join(cell.split()):
            first = self._first.setdefault(folded(name), name)
            if first != name:
                self._varied.add(first)

    def usual(self, name: str | None) -> str | None:
        return self._first.get(folded(name or ""), name)

    def assumptions(self) -> Iterator[str]:
        if self._varied:
            examples = listed(sorted(self._varied)[:_NAMED])
            yield f"Names that differ only in case were taken for one, as in {examples}."

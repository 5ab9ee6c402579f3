"""What importing a sheet does with its rows, counted and put into words."""

from collections import Counter, defaultdict

from tracker.actions.imports.sheets import Step
from tracker.method.fields import folded
from tracker.method.wording import counted, quoted
from tracker.models import Workspace

_ROWS_NAMED = 3
_UNDO = "To correct them, undo the earlier import first."
_NOTES = {
    "reworded": "Passed over for an id that is here under another statement: {}. If they are new, "
    "map id to no column.",
    "left": "Left as they are here, where they are concluded or have been worked on: {}. " + _UNDO,
    "confidence": "The confidence that was first imported stays, and is the one scored, in {}. "
    + _UNDO,
    "namesake": "Added beside an imported row with the same statement, so both count: {}. " + _UNDO,
}


class SheetTally:
    def __init__(self, workspace: Workspace | None) -> None:
        self.counts = Counter[str]()
        self._named: dict[str, list[str]] = defaultdict(list)
        here = workspace.hypothesis_set.exclude(imported_at=None) if workspace else None
        statements = () if here is None else here.values_list("statement", flat=True).iterator()
        # As numbers, which take less memory.
        self._imported = {hash(folded(each)) for each in statements}

    def _count(self, kind: str, step: Step) -> None:
        self.counts[kind] += 1
        if self.counts[kind] <= _ROWS_NAMED:
            self._named[kind].append(quoted(step.row.statement))

    def add(self, steps: list[Step]) -> None:
        for step in steps:
            self._count(step.kind, step)
            self.counts["forecasts"] += sum(len(each.forecasts) for each in step.newcomers)
            if step.has_other_confidence:
                self._count("confidence", step)
            if step.kind == "hypotheses" and hash(folded(step.row.statement)) in self._imported:
                self._count("namesake", step)

    def _rows(self, kind: str) -> str:
        more = ", …" * (self.counts[kind] > _ROWS_NAMED)
        return f"{counted(self.counts[kind], 'row')} ({', '.join(self._named[kind])}{more})"

    @property
    def notes(self) -> list[str]:
        return [note.format(self._rows(kind)) for kind, note in _NOTES.items() if self.counts[kind]]

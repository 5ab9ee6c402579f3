"""Reading the numbers, dates and outcomes in a spreadsheet, with a whole column as context."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal, InvalidOperation
from unicodedata import normalize

from dateutil import parser

from tracker.method.lifecycle import Status
from tracker.transfer.source import Undecided

_BLANK = {"", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "nil", "\\n"}
_MEANINGS = {
    "yes": Status.SUPPORTED,
    "no": Status.REFUTED,
    "ambiguous": Status.INCONCLUSIVE,
    "open": None,
}
_WORDS = {
    word.replace("_", " "): meaning
    for meaning, words in {
        "yes": "yes y true t right correct supported confirmed happened came_true hit won "
        "wahr vrai ja oui sí verdadero ✓ ✔ ✅ ☑",
        "no": "no n false f wrong incorrect refuted rejected didn't_happen did_not_happen miss "
        "missed lost falsch faux nein non falso ✗ ✘ ✕ ✖ ❌ ❎",
        "ambiguous": "ambiguous inconclusive annulled unclear cancel canceled cancelled mkt void "
        "voided",
        "open": "open unresolved pending unknown draft active testing revised tbd not_yet",
    }.items()
    for word in words.split()
}
_NUMBERS = {1: "yes", 0: "no", Decimal("0.5"): "ambiguous", -1: "ambiguous"}
_ROUGHLY = "<>≤≥~≈"
_RANGE = re.compile(r"(\d+) ?(?:-|–|to|\.\.) ?(\d+)|(?:/|out of) ?(\d+)")
# dateutil reads GMT+0200 as POSIX does, two hours behind, and no spreadsheet means that.
_NAMED_OFFSET = re.compile(r"(?i)\s*(?:GMT|UTC) ?([+-])(\d\d?):?(\d\d)?(?: *\(.*\))?$")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a sheet's times have no zone)


def is_blank(cell: str) -> bool:
    return cell.casefold() in _BLANK


def number_in(cell: str) -> Decimal | None:
    plain = re.sub(r"[\s%']", "", normalize("NFKC", cell[:100])).replace("−", "-")
    try:
        number = Decimal(plain.lstrip(_ROUGHLY).replace(",", "."))
    except InvalidOperation:
        return None
    is_ordinary = number.is_finite() and abs(number.adjusted()) < 30
    return number if is_ordinary and len(cell) <= 100 and "_" not in cell else None


def _has_percent_sign(cell: str) -> bool:
    return "%" in normalize("NFKC", cell)


def _as_word(cell: str) -> str:
    """Without the mark that makes a tick an emoji."""
    return cell.casefold().replace("\ufe0f", "").replace("’", "'").strip().rstrip(".!")


def meaning_of(cell: str) -> str | None:
    """A key of `_MEANINGS`, or None if it is unknown."""
    if is_blank(cell):
        return "open"
    return _WORDS.get(_as_word(cell)) or _NUMBERS.get(number_in(cell))


class Outcomes:
    """What a column's words mean, where the reader's own meanings come first."""

    def __init__(self, column: str, given: Mapping[str, str]) -> None:
        self.column = column
        self.given = {_as_word(word): meaning for word, meaning in given.items()}
        self.seen: dict[str, str | None] = {}

    def look_at(self, cell: str) -> None:
        if cell not in self.seen and len(self.seen) < 200:
            self.seen[cell] = meaning_of(cell)

    @property
    def open_to_choice(self) -> list[str]:
        doubtful = (
            cell
            for cell, meaning in self.seen.items()
            if (not meaning or _as_word(cell) in self.given or number_in(cell) == -1)
        )
        return [cell for cell in doubtful if len(cell) <= 40 and cell.isprintable()][:20]

    def decide(self) -> None:
        numbers = {number_in(cell) for cell in self.seen if _as_word(cell) not in self.given}
        if numbers >= {1, -1} and "no" not in self.seen.values():
            raise Undecided(
                "outcomes",
                f"The column {self.column} holds 1 and -1, and no 0. Say whether -1 means no or "
                "ambiguous.",
            )

    def read(self, cell: str) -> Status | None:
        meaning = (self.given and self.given.get(_as_word(cell))) or self.seen.get(cell)
        if not (meaning := meaning or meaning_of(cell)):
            raise ValueError(
                "use yes, no or ambiguous, leave it blank, or say what this word means"
            )
        return _MEANINGS[meaning]


def tags(cell: str) -> list[str]:
    return cell.split(";" if ";" in cell else ",")


class Confidences:
    """Whether a column's bare numbers run to 1, to 10 or to 100."""

    def __init__(self, column: str, scale: str | None) -> None:
        self.column, self.scale = column, scale
        self.examples: dict[str, str] = {}
        self.highest, self.has_signs, self.rough = Decimal(0), False, ""

    def look_at(self, cell: str) -> None:
        if not (number := number_in(cell)):
            return
        self.rough = self.rough or cell * (cell[0] in _ROUGHLY)
        if _has_percent_sign(cell):
            self.has_signs = True
        elif 0 < number <= 100:
            self.highest = max(self.highest, number)
            kind = "above" if number > 1 else "one" if number == 1 else "below"
            self.examples.setdefault(kind, cell)

    def _evident_scale(self) -> str | None:
        if not self.examples:
            return "fraction"
        found = _RANGE.search(self.column)
        top = found and (found[2] or found[3])
        if "%" in self.column or "percent" in self.column.lower() or top == "100":
            return "percent" if self.highest > 1 else None
        if top:
            return "fraction" if top == "1" and self.highest <= 1 else None
        if self.highest <= 1:
            return "fraction" if "below" in self.examples else None
        could_be_tenths = self.highest <= 10 and not self.has_signs
        return None if could_be_tenths or "below" in self.examples else "percent"

    def decide(self) -> None:
        self.scale = self.scale or self._evident_scale()
        if not self.scale:
            raise Undecided(
                "confidence_scale",
                f"Does the column {self.column} run from 0 to 1, to 10 or to 100? It holds "
                f"{' and '.join(self.examples.values())}. Set the confidence scale to fraction, "
                "out-of-ten or percent, or to mixed to read only numbers above 1 as percent.",
            )

    def read(self, cell: str) -> float:
        if (number := number_in(cell)) is None:
            raise ValueError("use a number like 0.7 or 70%")
        is_percent = self.scale == "percent" or (self.scale == "mixed" and number > 1)
        if is_percent or _has_percent_sign(cell):
            number /= 100
        elif self.scale == "out-of-ten":
            number /= 10
        if not 0 <= number <= 1:
            raise ValueError("a confidence runs from 0 to 100%")
        return abs(float(number))


def looks_like_a_date(cell: str) -> bool:
    try:
        return bool(_DAY_AND_MONTH.match(cell) or Dates(None).read(cell))
    except ValueError:
        return False


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is None and name:
        raise ValueError(f"the zone {name} could mean several things, so write it like +01:00")
    return None if offset is None else timezone(timedelta(seconds=offset))


class Dates:
    """Whether dates like 03/04/2024 put the day first. A file is read one way throughout."""

    def __init__(self, order: str | None) -> None:
        self.order = order
        self.examples: dict[str, dict[str, str]] = defaultdict(dict)

    def look_at(self, column: str, cell: str) -> None:
        if found := _DAY_AND_MONTH.match(cell):
            first, second = int(found[1]), int(found[3])
            is_day_first = first > 12 or (found[2] == "." and second <= 12)
            kind = "day-first" if is_day_first else "month-first" if second > 12 else "either"
            if first != second:
                self.examples[kind].setdefault(column, cell)

    def decide(self) -> None:
        if self.order or not self.examples:
            return
        shown = self.examples.keys() - {"either"}
        if len(shown) != 1:
            column, cell = next(
                iter((self.examples.get("either") or self.examples["day-first"]).items())
            )
            raise Undecided(
                "date_order",
                f"Does the column {column} put the day or the month first? It holds {cell}. "
                "Set the date order to day-first or month-first.",
            )
        [self.order] = shown

    def read(self, cell: str) -> date:
        if _ISO.fullmatch(cell):
            return date.fromisoformat(cell)
        cell = _NAMED_OFFSET.sub(lambda at: f" {at[1]}{at[2]:0>2}:{at[3] or '00'}", cell[:200])
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            days = float(cell.replace(",", "."))
            moment = _EXCEL_EPOCH + timedelta(seconds=round(days * 86400))
            return moment if days % 1 else moment.date()
        if re.fullmatch(r"\d{10}(\d{3})?", cell):
            return datetime.fromtimestamp(int(cell[:10]), UTC)
        if found := _DAY_AND_MONTH.match(cell):
            day, month = (
                (found[3], found[1]) if self.order == "month-first" else (found[1], found[3])
            )
            year = int(found[4]) + (
                0 if len(found[4]) == 4 else 2000 if int(found[4]) < 69 else 1900
            )
            cell = f"{date(year, int(month), int(day))}{cell[found.end() :]}"
        try:
            return date.fromisoformat(cell) if len(cell) <= 10 else datetime.fromisoformat(cell)
        except ValueError:
            return self._spelled_out(cell)

    @staticmethod
    def _spelled_out(cell: str) -> date:
        """Read against two different defaults, so that a part left out shows and isn't guessed."""
        defaults = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1)  # noqa: DTZ001
        try:
            one, other = (
                parser.parse(cell[:100], default=each, tzinfos=_zone) for each in defaults
            )
        except (parser.ParserError, ArithmeticError):
            raise ValueError("use a date like 2027-03-01") from None
        if one.date() != other.date():
            raise ValueError("give the day, the month and the year")
        return one if one.hour == other.hour else one.date()

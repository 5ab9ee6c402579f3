"""Reading the numbers, dates and outcomes in a spreadsheet, with a whole column as context."""

import re
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal, InvalidOperation
from unicodedata import normalize

from dateutil import parser

from tracker.method.lifecycle import Status
from tracker.transfer.source import Undecided

_BLANK = {"", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "nil", "\\n"}
_OUTCOMES = {
    word: verdict
    for verdict, words in {
        Status.SUPPORTED: "yes y true t right correct supported confirmed wahr vrai ja oui ✓ ✔",
        Status.REFUTED: "no n false f wrong incorrect refuted rejected falsch faux nein non ✗ ✘",
        Status.INCONCLUSIVE: "ambiguous inconclusive annulled unclear",
        None: "open unresolved pending unknown draft active testing revised",
    }.items()
    for word in words.split()
}
_NUMERIC_OUTCOMES = {1: Status.SUPPORTED, 0: Status.REFUTED, Decimal("0.5"): Status.INCONCLUSIVE}
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a sheet's times have no zone)


def is_blank(cell: str) -> bool:
    return cell.casefold() in _BLANK


def _number(cell: str) -> Decimal | None:
    try:
        number = Decimal(re.sub(r"[\s%']", "", normalize("NFKC", cell)).replace(",", "."))
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 30 else None


def _has_percent_sign(cell: str) -> bool:
    return "%" in normalize("NFKC", cell)


def outcome(cell: str) -> Status | None:
    if (word := cell.casefold()) in _OUTCOMES:
        return _OUTCOMES[word]
    if (number := _number(cell)) is None or number not in _NUMERIC_OUTCOMES:
        raise ValueError("use yes, no or ambiguous, or leave it blank")
    return _NUMERIC_OUTCOMES[number]


def tags(cell: str) -> list[str]:
    return cell.split(";" if ";" in cell else ",")


class Confidences:
    """Whether a column's bare numbers run to 1 or to 100."""

    def __init__(self, column: str, scale: str | None) -> None:
        self.column, self.scale = column, scale or ("percent" if "%" in column else None)
        self.examples: dict[str, str] = {}

    def look_at(self, cell: str) -> None:
        number = _number(cell)
        if number and not _has_percent_sign(cell) and 0 < number <= 100:
            self.examples.setdefault(
                "above" if number > 1 else "one" if number == 1 else "below", cell
            )

    def decide(self) -> None:
        seen = self.examples
        if self.scale is None and (seen.keys() >= {"above", "below"} or list(seen) == ["one"]):
            raise Undecided(
                "confidence_scale",
                f"Does the column {self.column} run from 0 to 1, or is it in percent? It holds "
                f"{' and '.join(seen.values())}. Set the confidence scale to fraction or percent, "
                "or to mixed to read only numbers above 1 as percent.",
            )
        self.scale = self.scale or ("percent" if "above" in seen else "fraction")

    def read(self, cell: str) -> float:
        if (number := _number(cell)) is None:
            raise ValueError("use a number like 0.7 or 70%")
        if (
            _has_percent_sign(cell)
            or self.scale == "percent"
            or (self.scale == "mixed" and number > 1)
        ):
            number /= 100
        if not 0 <= number <= 1:
            raise ValueError("a confidence runs from 0 to 100%")
        return float(number)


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
        except (parser.ParserError, OverflowError):
            raise ValueError("use a date like 2027-03-01") from None
        if one.date() != other.date():
            raise ValueError("give the day, the month and the year")
        return one if one.hour == other.hour else one.date()

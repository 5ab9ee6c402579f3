"""Small pieces of the sentences that refusals, warnings and pages are made of."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from textwrap import shorten


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def one_line(text: str, length: int) -> str:
    return cut(" ".join(text.split()), length)


def quoted(text: str) -> str:
    # `shorten` drops a single long word whole, so such text is cut by length instead.
    short = shorten(text, 120, placeholder="…")
    return f"“{text[:119] + '…' if short == '…' else short}”"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], most: int = 4) -> str:
    """Like "a, b and c", or with more than `most` like "a, b, c and 2 others"."""
    shown = [*items[: most - 1], f"{len(items) - most + 1} others"] if len(items) > most else items
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def two_places(value: float) -> str:
    """A half goes up, as it does by hand, even if floating point has left it a hair below."""
    return str(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))

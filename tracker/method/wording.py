"""Small pieces of the sentences that refusals, warnings and pages are made of."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from textwrap import shorten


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
    """A half goes up, as in a template's `floatformat`."""
    return str(Decimal(repr(value)).quantize(Decimal("0.01"), ROUND_HALF_UP))

"""Small pieces of the sentences that refusals, warnings and pages are made of."""

from textwrap import shorten


def quoted(text: str) -> str:
    # `shorten` drops a single long word whole, so such text is cut by length instead.
    short = shorten(text, 120, placeholder="…")
    return f"“{text[:119] + '…' if short == '…' else short}”"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"

"""Text as the words that search matches. Both databases get these, so both match alike."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
import Stemmer

MOST_TYPED = 40
_LONGEST = 64
_SHORTEST_PREFIX = 2
_CONTEXT_BEFORE, _CONTEXT_CHARS = 60, 240

# Scripts in which spaces don't part words. Each pair of neighbouring letters stands for a word.
_UNSPACED = (
    r"[[\p{L}\p{M}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}"
    r"\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
)
_WORD = regex.compile(
    rf"(?P<unspaced>(?=\p{{L}}){_UNSPACED}+)|(?:[[\p{{L}}\p{{N}}]--{_UNSPACED}]\p{{M}}*)+", regex.V1
)
_ASCII_WORD = re.compile("[a-z0-9]+")
# In other scripts a mark makes another letter, so only these go: Latin, Hebrew and Arabic ones.
_ACCENTS = regex.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_stemmer, _stemming = Stemmer.Stemmer("english", 0), threading.Lock()


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


@lru_cache(maxsize=8192)
def stem_of(word: str) -> str:
    with _stemming:
        return _stemmer.stemWord(word)


def _pairs(run: str) -> list[str]:
    """The last letter stands alone, so that every letter begins one."""
    return [run[start : start + 2] for start in range(len(run))]


def words_in(text: str) -> list[str]:
    """Each once, in order."""
    if text.isascii():
        return list(dict.fromkeys(word[:_LONGEST] for word in _ASCII_WORD.findall(text.lower())))
    words: list[str] = []
    for found in _WORD.finditer(fold(text)):
        words += _pairs(found[0]) if found["unspaced"] else [found[0][:_LONGEST]]
    return list(dict.fromkeys(words))


class Wanted(NamedTuple):
    """A typed word. It matches itself, words with its stem, and words that it begins."""

    word: str
    stem: str
    is_prefix: bool

    def matches(self, word: str) -> bool:
        forms = word, stem_of(word)
        begins = self.is_prefix and any(form.startswith(self.word) for form in forms)
        return begins or self.word in forms or self.stem in forms


def wanted_by(typed: str) -> list[Wanted]:
    """Only letters and digits come through, so quotes and operators mean nothing."""
    wanted = []
    for found in _WORD.finditer(fold(typed)):
        if run := found["unspaced"]:
            wanted += [Wanted(pair, pair, len(pair) == 1) for pair in _pairs(run)[:-1] or [run]]
        else:
            word = found[0][:_LONGEST]
            wanted.append(Wanted(word, stem_of(word), len(word) >= _SHORTEST_PREFIX))
    return list(dict.fromkeys(wanted))[:MOST_TYPED]


class Span(NamedTuple):
    start: int
    end: int
    wanted: Wanted


def _matches_in(text: str, wanted: list[Wanted]) -> Iterator[Span]:
    for found in _WORD.finditer(text):
        start, end = found.span()
        if found["unspaced"]:
            for place in range(start, end):
                pair = fold(text[place : min(place + 2, end)])
                for each in wanted:
                    if pair.startswith(each.word):
                        yield Span(place, place + len(each.word), each)
        else:
            word = fold(found[0])[:_LONGEST]
            yield from (Span(start, end, each) for each in wanted if each.matches(word))


class Piece(NamedTuple):
    text: str
    is_match: bool


def _excerpt(text: str, spans: list[Span]) -> list[Piece]:
    is_whole = len(text) <= _CONTEXT_CHARS or not spans
    start = 0 if is_whole else max(0, spans[0].start - _CONTEXT_BEFORE)
    if start:
        start = text.find(" ", start, spans[0].start) + 1 or start
    end = start + _CONTEXT_CHARS
    pieces, done = [Piece("…" * bool(start), False)], start
    for span in spans:
        if done < span.end and span.start < end:
            begin = max(done, span.start)
            pieces += [Piece(text[done:begin], False), Piece(text[begin : span.end], True)]
            done = span.end
    pieces.append(Piece(text[done:end] + "…" * (max(done, end) < len(text)), False))
    return [piece for piece in pieces if piece.text]


def in_context(passages: list[str], wanted: list[Wanted]) -> list[Piece]:
    """A line or two of the passage that has the most of the wanted words."""
    best: tuple[str, list[Span]] = "", []
    most = -1
    for passage in passages:
        text = " ".join(passage.split())
        spans = list(_matches_in(text, wanted))
        if (count := len({span.wanted for span in spans})) > most:
            best, most = (text, spans), count
        if most == len(wanted):
            break
    return _excerpt(*best)

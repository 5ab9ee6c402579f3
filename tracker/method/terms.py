"""What the full-text index holds for one entry, and how matches are ranked from that alone.

An entry's terms are one string: its workspace, the words of its heading, a bar, its other words,
and then the stems that recall matches. The marks keep these apart, since no word holds one.
"""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum

from tracker.method.words import MOST_TYPED, Wanted, stem_of, words_in

SCOPE_MARK, RECALL_MARK, _END_OF_HEADING = "#", "~", " | "
# Recall matches any word, so it would match every lesson that says "is".
_FILLER = frozenset(
    "a about after again all an and any are as at be because been before being but by can did do "  # noqa: SIM905
    "does for from had has have how i if in into is it its me my no not of on only or our s so "
    "some t than that the their them then there these they this to too very was we were what when "
    "where which while who why will with you your".split()
)
_TYPICAL_STEMS = 20


class Kind(StrEnum):
    HYPOTHESIS = "hypothesis"
    INVESTIGATION = "investigation"
    OUTCOME = "outcome"
    LESSON = "lesson"
    INSIGHT = "insight"
    EVIDENCE = "evidence"
    CHECK = "check"
    ATTACHMENT = "attachment"
    REVIEW = "review"
    COMMENT = "comment"


# A claim comes before what was learned from it, and that before findings and talk.
_WEIGHTS: dict[str, float] = {
    **dict.fromkeys((Kind.HYPOTHESIS, Kind.INVESTIGATION), 2),
    **dict.fromkeys((Kind.OUTCOME, Kind.LESSON, Kind.INSIGHT), 1.5),
    **dict.fromkeys((Kind.EVIDENCE, Kind.CHECK, Kind.ATTACHMENT), 1.2),
}


def scope_of(workspace_id: int) -> str:
    return f"{SCOPE_MARK}{workspace_id}"


def recall_terms(text: str) -> list[str]:
    stems = (stem_of(word) for word in words_in(text) if word not in _FILLER)
    return [RECALL_MARK + stem for stem in dict.fromkeys(stems)]


def question_terms(question: str) -> list[str]:
    return recall_terms(question)[:MOST_TYPED]


def _with_stems(words: Iterable[str]) -> dict[str, None]:
    return dict.fromkeys(form for word in words for form in (word, stem_of(word)))


def terms_of(workspace_id: int, passages: list[str], recalled_by: str = "") -> str:
    """The first passage is the heading."""
    heading = _with_stems(words_in(" ".join(passages[:1])))
    rest = [each for each in _with_stems(words_in(" ".join(passages[1:]))) if each not in heading]
    after = [*rest, *recall_terms(recalled_by)]
    return " ".join([scope_of(workspace_id), *heading, _END_OF_HEADING.strip(), *after])


def relevance(kind: str, terms: str, wanted: list[Wanted]) -> float:
    """Whole words count double, as do words in the heading. Of two alike, the shorter wins."""
    searched = f"{terms.partition(f' {RECALL_MARK}')[0]} "
    heading, _, rest = searched.partition(_END_OF_HEADING)

    def points(part: str, each: Wanted) -> int:
        is_whole = f" {each.word} " in part or f" {each.stem} " in part
        return 2 if is_whole else each.is_prefix and f" {each.word}" in part

    total = sum(max(2 * points(f"{heading} ", each), points(f" {rest}", each)) for each in wanted)
    return _WEIGHTS.get(kind, 1) * total / math.log(100 + searched.count(" "))


def rarity(matches: int, most_counted: int) -> float:
    return math.log(1 + most_counted / max(matches, 1))


def closeness(terms: str, rarities: Mapping[str, float]) -> tuple[bool, float]:
    """For recall: whether it has every term, then BM25's score with each term counted once."""
    padded = f"{terms} "
    found = [weight for term, weight in rarities.items() if f" {term} " in padded]
    length = terms.count(RECALL_MARK) / _TYPICAL_STEMS
    return len(found) == len(rarities), sum(found) / (1.3 + 0.9 * length)

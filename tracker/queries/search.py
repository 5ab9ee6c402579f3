"""Finding anything that was written in a workspace, by its words."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlencode
from uuid import UUID

from pydantic import BaseModel, Field

from tracker.method import fields
from tracker.method.entries import BETWEEN_PASSAGES
from tracker.method.terms import Kind, relevance
from tracker.method.words import Piece, in_context, wanted_by
from tracker.models import Evidence, SearchEntry, Subject, Workspace
from tracker.queries.full_text import newest_matches
from tracker.queries.hypotheses import hypotheses_in, load_brief
from tracker.queries.lookup import Page, Paging

MOST_RANKED = 500
# Their first passage is plain text.
_TITLED = (Kind.HYPOTHESIS, Kind.INVESTIGATION, Kind.CHECK, Kind.ATTACHMENT)


class SearchQuery(BaseModel):
    q: fields.OptionalStatement = Field(
        None, description="Words or their beginnings, in any order."
    )
    kind: Kind | None = None


def page_of_insight(entry: SearchEntry) -> str:
    return f"insights/?{urlencode({'channel': entry.channel})}#insight-{entry.about}"


@dataclass
class Hit:
    entry: SearchEntry
    pieces: list[Piece]
    subject: Subject | None
    evidence: Evidence | None
    check_number: int | None
    workspace: Workspace

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def title(self) -> str | None:
        return self.subject.title if self.subject else None

    @property
    def is_title(self) -> bool:
        """The match says all that the title would."""
        return self.title is None or self.text.split() == self.title.split()

    @property
    def distrust(self) -> str | None:
        return self.subject.distrust if self.subject else None

    @property
    def is_retracted(self) -> bool:
        return bool(self.evidence and self.evidence.retracted_at)

    @property
    def page_path(self) -> str:
        if self.subject is None:
            return self.workspace.page_path + page_of_insight(self.entry)
        if self.evidence:
            number = self.evidence.number
            return f"{self.subject.page_path}?evidence={number}#evidence-{number}"
        about = self.entry.about
        places: dict[str, str] = {
            Kind.CHECK: f"#check-{self.check_number}",
            Kind.COMMENT: f"#comment-{about}",
            Kind.REVIEW: f"#comment-{about}",
            Kind.ATTACHMENT: f"#file-{about}",
        }
        return self.subject.page_path + places.get(self.entry.kind, "")


@dataclass
class Found(Page[Hit]):
    # More match than were ranked.
    truncated: bool = False


def _subjects(workspace: Workspace, entries: list[SearchEntry]) -> dict[UUID | None, Subject]:
    hypotheses = hypotheses_in(workspace).filter(id__in={each.hypothesis_id for each in entries})
    boards = workspace.investigation_set.filter(id__in={each.investigation_id for each in entries})
    found: list[Subject] = [*load_brief(workspace, hypotheses), *boards]
    return {each.id: each for each in found}


def _passages(entry: SearchEntry, without_markdown: Callable[[str], str]) -> list[str]:
    first, *others = entry.text.split(BETWEEN_PASSAGES)
    if entry.kind not in _TITLED:
        first = without_markdown(first)
    return [first, *map(without_markdown, others)]


def search(
    workspace: Workspace,
    query: SearchQuery,
    paging: Paging,
    without_markdown: Callable[[str], str] = str,
) -> Found:
    if not (wanted := wanted_by(query.q or "")):
        return Found([], 0, paging.offset, paging.limit)
    [ids] = newest_matches(
        workspace, [wanted], MOST_RANKED + 1, kind=query.kind and query.kind.value
    )
    matches = SearchEntry.objects.filter(id__in=sorted(ids)[-MOST_RANKED:])
    ranked = sorted(
        (relevance(kind, terms, wanted), created_at, entry_id)
        for entry_id, kind, terms, created_at in matches.values_list(
            "id", "kind", "terms", "created_at"
        )
    )
    shown = [each[-1] for each in ranked[::-1][paging.offset : paging.offset + paging.limit]]
    entries = sorted(
        SearchEntry.objects.filter(id__in=shown), key=lambda each: shown.index(each.id)
    )

    def ids_of(kind: Kind) -> list[UUID]:
        return [each.about for each in entries if each.kind == kind]

    subjects = _subjects(workspace, entries)
    evidence = Evidence.objects.only("number", "retracted_at").in_bulk(ids_of(Kind.EVIDENCE))
    checks = workspace.check_set.filter(id__in=ids_of(Kind.CHECK)).values_list("id", "number")
    check_numbers = dict(checks)
    hits = [
        Hit(
            each,
            in_context(_passages(each, without_markdown), wanted),
            subjects.get(each.hypothesis_id or each.investigation_id),
            evidence.get(each.about),
            check_numbers.get(each.about),
            workspace,
        )
        for each in entries
    ]
    return Found(hits, len(ranked), paging.offset, paging.limit, len(ids) > MOST_RANKED)

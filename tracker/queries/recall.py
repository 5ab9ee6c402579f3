"""Past verdicts, lessons and insights that bear on a question."""

from collections import defaultdict
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from tracker.method.distrust import Distrust
from tracker.method.terms import Kind, closeness, question_terms, rarity
from tracker.method.words import Wanted
from tracker.models import Investigation, SearchEntry, Workspace
from tracker.queries.distrust import distrusted_among
from tracker.queries.full_text import newest_matches
from tracker.queries.search import page_of_insight

LEADS = 8
# For each word, and for all of them together. A word with more matches says little anyway.
_MATCHES_READ = 200
_LAPSED = "This provisional verdict has since lapsed."


class Lead(BaseModel):
    kind: str
    text: str
    # What it suggests as an explanation to test, if anything.
    statement: str | None
    is_warning: bool
    distrust: str | None = None
    # Within the workspace, so that a stored lead survives an export to another one.
    page: str
    created_at: datetime

    @property
    def subject_id(self) -> UUID | None:
        """Of the hypothesis or the investigation that it tells of."""
        return None if self.kind == "insight" else UUID(self.page.split("/")[1])


def _lead(entry: SearchEntry) -> Lead:
    kinds: dict[str, tuple[str, str]] = {
        Kind.OUTCOME: ("verdict", f"hypotheses/{entry.about}/"),
        Kind.LESSON: ("lesson", f"investigations/{entry.about}/"),
        Kind.INSIGHT: ("insight", page_of_insight(entry)),
    }
    kind, page = kinds[entry.kind]
    return Lead(kind=kind, page=page, created_at=entry.created_at, **entry.lead or {})


def find_leads(
    workspace: Workspace, question: str, channel: str | None = None, limit: int = LEADS
) -> list[Lead]:
    """Those with every word come first, and then those with the rarest."""
    if not (terms := question_terms(question)):
        return []
    wanted = [Wanted(term, term, is_prefix=False) for term in terms]
    with_all, *with_each = newest_matches(
        workspace, [wanted, *([each] for each in wanted)], _MATCHES_READ, channel=channel
    )
    matches = dict(zip(terms, with_each, strict=True))
    rarities = {term: rarity(len(ids), _MATCHES_READ) for term, ids in matches.items()}
    promise: dict[int, float] = defaultdict(float, dict.fromkeys(with_all, sum(rarities.values())))
    for term, ids in matches.items():
        for entry_id in ids:
            promise[entry_id] += rarities[term]
    shortlist = sorted(promise, key=lambda each: (promise[each], each))[-max(4 * LEADS, limit) :]
    entries = sorted(
        SearchEntry.objects.filter(id__in=shortlist).defer("text"),
        key=lambda each: (closeness(each.terms, rarities), each.created_at, each.id),
        reverse=True,
    )
    return [_lead(entry) for entry in entries[:limit]]


def _warned(lead: Lead, distrust: str, words: str | None) -> Lead:
    warned = {"text": f"{words} {lead.text}", "is_warning": True, "distrust": distrust}
    return lead.model_copy(update=warned)


def with_distrust(workspace: Workspace, leads: list[Lead]) -> list[Lead]:
    """A verdict in doubt becomes a warning, below the sound ones. No copy of that is stored."""
    doubted = distrusted_among(workspace, [lead.subject_id for lead in leads if lead.subject_id])
    told = [
        _warned(lead, subject.distrust, subject.distrust_in_words)
        if lead.subject_id and (subject := doubted.get(lead.subject_id)) and subject.distrust
        else lead
        for lead in leads
    ]
    return sorted(told, key=lambda lead: bool(lead.distrust))


def recall(
    workspace: Workspace, question: str, channel: str | None = None, limit: int = LEADS
) -> list[Lead]:
    return with_distrust(workspace, find_leads(workspace, question, channel, limit))


def leads_of(investigation: Investigation) -> list[Lead]:
    """Those found when it was opened, with what has become of their verdicts since."""
    workspace = investigation.workspace
    leads = [Lead.model_validate(each) for each in investigation.leads]
    lessons = [lead.subject_id for lead in leads if lead.kind == "lesson"]
    lapsed = workspace.investigation_set.filter(
        id__in=lessons, lapsed_verdict__isnull=False, final_verdict__isnull=True
    )
    gone = set(lapsed.values_list("id", flat=True))
    return with_distrust(
        workspace,
        [
            _warned(lead, Distrust.VOIDED, _LAPSED)
            if lead.subject_id in gone and lead.statement
            else lead
            for lead in leads
        ],
    )

"""Who follows a hypothesis or an investigation."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Coalesce

from tracker.method.events import boards, comments, forecasts, hypotheses, reviews
from tracker.method.names import RUN_AUTHOR
from tracker.method.notifications import Asked
from tracker.models import Event, InboxItem, Subject, Workspace
from tracker.models.direct import fetch
from tracker.queries.subjects import about_any

_SUBJECT = Coalesce("hypothesis", "investigation")
# Writing one of these is taking part. A signal or a rescaled confidence lands there by itself.
_TAKING_PART = [
    each.event_type
    for each in (
        *(hypotheses.Created, hypotheses.Updated, hypotheses.StatusChanged),
        *(hypotheses.EvidenceAdded, hypotheses.EvidenceRetracted, hypotheses.Voided),
        *(comments.CommentAdded, reviews.ReviewRequested, reviews.ReviewGiven),
        *(forecasts.ForecastGiven, forecasts.ForecastRequested),
        *(boards.InvestigationOpened, boards.InvestigationUpdated, boards.ExplanationAdded),
        *(boards.ExplanationRuledOut, boards.CheckAdded, boards.CheckUpdated, boards.CellsRated),
        *(boards.ResultRecorded, boards.ResultRetracted, boards.RatingsCorrected),
        *(boards.MatrixImported, boards.RunStarted, boards.VerdictGiven, boards.VerdictVoided),
    )
]
# A request to any member doesn't make followers of them all.
_DRAWN_IN = (Asked.MENTION, Asked.REPLY, Asked.CHECK_ASSIGNED, Asked.HANDED_OVER)
_LEAVERS = """
    SELECT hypothesis_id, created_by FROM tracker_follow
    WHERE hypothesis_id IN ({}) AND NOT following
"""


def leavers_of(hypothesis_ids: Collection[UUID]) -> dict[UUID, set[str]]:
    found = defaultdict(set)
    blanks = ", ".join(["%s"] * len(hypothesis_ids))
    for hypothesis_id, name in fetch(_LEAVERS.format(blanks), *hypothesis_ids):
        found[UUID(str(hypothesis_id))].add(name)
    return found


def followers_of(workspace: Workspace, subjects: list[Subject]) -> dict[UUID, set[str]]:
    """Owners, whoever took part or was drawn in, and whoever chose it or its channel."""
    about = about_any(subjects)
    wrote = Event.objects.filter(about, event_type__in=_TAKING_PART)
    drawn_in = InboxItem.objects.filter(about, asked__in=_DRAWN_IN)
    found: dict[UUID, set[str]] = {each.id: {each.owner} for each in subjects}
    for subject_id, name in wrote.values_list(_SUBJECT, "created_by").union(
        drawn_in.values_list(_SUBJECT, "recipient")
    ):
        found[subject_id].add(name)
    channels = {each.channel for each in subjects if each.channel}
    choices = list(workspace.follow_set.filter(about | Q(channel__in=channels)))
    for subject in subjects:
        names = found[subject.id]
        names |= {
            each.created_by for each in choices if each.channel and each.channel == subject.channel
        }
        own = [each for each in choices if not each.channel and each.subject_id == subject.id]
        names |= {each.created_by for each in own if each.following}
        names -= {RUN_AUTHOR, *(each.created_by for each in own if not each.following)}
    return found


def followed_channels(workspace: Workspace, name: str) -> list[str]:
    chosen = workspace.follow_set.filter(created_by=name, channel__isnull=False)
    return sorted(filter(None, chosen.values_list("channel", flat=True)))

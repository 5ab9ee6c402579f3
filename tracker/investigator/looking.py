"""Surveys and looks: reading the sources with no prediction at stake."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.utils import timezone

from tracker.access.actor import Actor
from tracker.actions.investigations import surveys
from tracker.investigator import sources
from tracker.method import limits
from tracker.method.errors import CouldNotCheck, InvalidField
from tracker.method.findings import Surveyed, ranked
from tracker.method.lifecycle import check_board_open
from tracker.method.probes import LookQuery, NewLook, SourceKind
from tracker.models import Source, Survey
from tracker.queries.investigations.board import get_investigation
from tracker.queries.investigations.shapes import describe_look
from tracker.queries.lookup import Id
from tracker.queries.sources import get_source, sources_of


def carry_out_survey(survey: Survey) -> Survey:
    def read(source: Source) -> Surveyed | str:
        try:
            return sources.survey(source, survey.window)
        except CouldNotCheck as failure:
            return failure.reason

    granted, investigation = list(sources_of(survey.workspace)), survey.investigation
    with ThreadPoolExecutor(limits.PROBES_AT_ONCE) as pool:
        found = dict(zip((each.name for each in granted), pool.map(read, granted), strict=True))
    about = f"{investigation.question} {investigation.context or ''}"
    return surveys.finish_survey(survey, ranked(found, about))


def survey_now(actor: Actor, investigation_id: Id, new: surveys.NewSurvey) -> Survey:
    """For a caller that would rather wait than poll, and may have no worker beside it."""
    return carry_out_survey(surveys.open_survey(actor, investigation_id, new)[0])


def prepare_look(actor: Actor, name: str, new: NewLook) -> tuple[Source, LookQuery]:
    source = get_source(actor.workspace, name)
    actor.require_probing()
    new.check_fits(SourceKind(source.kind), "exclude")
    for setting in ("count_by", "context", "files"):
        if getattr(new, setting) and source.kind != SourceKind.LOGS:
            raise InvalidField(setting, f"This is only for logs, and {name} is {source.kind}.")
    pinned = new.in_utc(actor.workspace.zone, "since")
    return source, LookQuery.model_validate({**dict(pinned), "source": source.name})


def take_look(actor: Actor, name: str, new: NewLook, investigation_id: Id | None) -> dict[str, Any]:
    """With an investigation, the look is kept there before its answer is given."""
    source, query = prepare_look(actor, name, new)
    if investigation_id:
        check_board_open(get_investigation(actor.workspace, investigation_id).is_open_for_work)
    answer = sources.look(source, query)
    if investigation_id:
        return describe_look(surveys.keep_look(actor, investigation_id, query, answer))
    return {**dict(query), "answer": answer, "created_by": actor.name, "created_at": timezone.now()}

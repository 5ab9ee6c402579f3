"""Keeping surveys and looks with their investigation, and putting a finding on the board."""

from typing import Literal

from pydantic import BaseModel, Field

from tracker.access.actor import Actor
from tracker.actions.investigations import inputs
from tracker.actions.investigations.explanations import put_explanation
from tracker.actions.investigations.held import HeldBoard, hold_board
from tracker.actions.investigations.results import put_unrated_observation
from tracker.actions.journal import Written
from tracker.actions.writing import writing
from tracker.method import limits
from tracker.method.errors import Conflict, InvalidField, NotFound
from tracker.method.events import boards as events
from tracker.method.findings import SourceSurvey, Window
from tracker.method.probes import LookQuery
from tracker.method.times import OptionalMoment, as_deadline, as_instant
from tracker.models import Look, Survey
from tracker.queries.investigations.surveys import looks_of, surveys_of
from tracker.queries.lookup import Id, find
from tracker.queries.sources import require_sources

FindingRole = Literal["explanation", "observation"]
_LONGEST_DAYS = 31
_SURVEYS = 100


class NewSurvey(BaseModel):
    since: OptionalMoment = Field(None, description="When it began. Left out, `started_at`.")
    until: OptionalMoment = Field(None, description="Left out, now, or at most a day after since.")


def _window(board: HeldBoard, new: NewSurvey) -> Window:
    zone, now = board.journal.workspace.zone, board.journal.now
    since = as_instant(new.since, zone) if new.since else None
    until = as_deadline(new.until, zone) if new.until else None
    window = Window.of(board.investigation.started_at, since, until, now)
    if window.since >= window.until:
        raise InvalidField("since", "This must be in the past, and before until.")
    if (window.until - window.since).days >= _LONGEST_DAYS:
        raise InvalidField("until", f"A survey covers at most {_LONGEST_DAYS} days.")
    return window


def put_survey(board: HeldBoard, new: NewSurvey) -> Survey:
    journal, investigation = board.journal, board.investigation
    if investigation.surveys.count() >= _SURVEYS:
        raise Conflict(f"An investigation keeps at most {_SURVEYS} surveys.")
    start, since, until = _window(board, new)
    survey = Survey(
        **journal.stamp, investigation=investigation, compared_from=start, since=since, until=until
    )
    journal.record(events.SurveyStarted(survey_id=survey.id), investigation)
    return journal.rows.add(survey)


def open_survey(actor: Actor, investigation_id: Id, new: NewSurvey) -> tuple[Survey, bool]:
    """Also whether it is new: asking again while the same one is under way gives that one."""
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        actor.require_probing()
        board.require_open()
        require_sources(actor.workspace)
        latest, window = surveys_of(board.investigation).first(), _window(board, new)
        if latest and latest.status == "running":
            is_other = (new.since and latest.since != window.since) or (
                new.until and latest.until != window.until
            )
            if is_other:
                raise Conflict("A survey of another period is under way. Wait for it to end.")
            return latest, False
        return put_survey(board, new), True


def finish_survey(survey: Survey, found: list[SourceSurvey]) -> Survey:
    with writing(Actor.of_command(survey.workspace, survey.created_by)) as journal:
        investigation = journal.lock_investigation(survey.investigation_id)
        stored = journal.rows.hold(investigation.surveys.get(id=survey.id))
        if not stored.ended_at:
            stored.sources = [each.model_dump(mode="json") for each in found]
            stored.ended_at = journal.now
            changes = sum(each.kind.is_change for source in found for each in source.findings)
            unread = [source.name for source in found if source.could_not_check]
            told = f"Findings: {changes}." + f" Not read: {', '.join(unread)}." * bool(unread)
            journal.record(events.SurveyEnded(survey_id=survey.id, content=told), investigation)
        return stored


def put_look(board: HeldBoard, query: LookQuery, answer: str) -> Look:
    journal, investigation = board.journal, board.investigation
    number = (looks_of(investigation).values_list("number", flat=True).first() or 0) + 1
    if number > limits.LOOKS:
        raise Conflict(f"An investigation keeps at most {limits.LOOKS:,} looks.")
    look = Look(
        **journal.stamp,
        investigation=investigation,
        number=number,
        asked=query.model_dump(mode="json"),
        answer=answer,
    )
    taken = events.LookTaken(look_id=look.id, source=query.source, content=query.query)
    journal.record(taken, investigation)
    return journal.rows.add(look)


def keep_look(actor: Actor, investigation_id: Id, query: LookQuery, answer: str) -> Look:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        board.require_open()
        return put_look(board, query, answer)


def adopt_finding(
    actor: Actor,
    investigation_id: Id,
    survey_id: Id,
    rank: int,
    role: FindingRole,
) -> Written[bool]:
    """False if it is there already. Either way it is untested: a survey only suggests."""
    with writing(actor) as journal:
        journal.lock_workspace()
        board = hold_board(journal, investigation_id)
        survey = find(board.investigation.surveys.all(), survey_id, "survey")
        for source, finding in survey.findings:
            if finding.rank != rank:
                continue
            if role in board.view().roles_of(finding):
                return journal.written(False)
            if role == "explanation":
                put_explanation(board, inputs.NewExplanation(statement=finding.as_explanation))
                # Its words are the survey's, so hints on wording are no use to whoever clicked.
                journal.warnings.clear()
            else:
                put_unrated_observation(board, finding.text, f"the survey of {source}")
            return journal.written(True)
        raise NotFound("That survey has no such finding.")

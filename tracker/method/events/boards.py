"""Events on an investigation."""

from typing import Any, Literal
from uuid import UUID

from tracker.method.events.base import Change, Payload, WithContent, WithReason

# {table: {row's id: {column: new value}}}
BoardChanges = dict[str, dict[str, dict[str, Any]]]


class BoardEvent(Payload):
    # Filled in when the action ends. A past board is rebuilt from these.
    changes: BoardChanges = {}


class InvestigationOpened(BoardEvent):
    event_type, icon, wording = "investigation_opened", "investigation", "opened the investigation"


class InvestigationUpdated(BoardEvent):
    event_type, wording = "investigation_updated", "edited the investigation"

    question: Change | None = None
    context: Change | None = None
    channel: Change | None = None
    exclusive: Change | None = None


class AboutExplanation(BoardEvent):
    explanation_id: UUID

    def named_hypothesis(self) -> UUID | None:
        return self.explanation_id


class ExplanationAdded(AboutExplanation):
    event_type, icon, wording = "explanation_added", "active", "proposed"


class ExplanationRuledOut(AboutExplanation, WithReason):
    event_type, icon, wording = "explanation_ruled_out", "refuted", "ruled out"


class RulingRetracted(AboutExplanation):
    event_type, icon, wording = "ruling_retracted", "warning", "took back the ruling against"


class AboutCheck(BoardEvent, WithContent):
    """Its content is the check's question, with the outcome once there is one."""

    check_id: UUID


class CheckAdded(AboutCheck):
    event_type, icon, wording = "check_added", "investigation", "added a check"


class CheckUpdated(AboutCheck):
    event_type, wording = "check_updated", "updated a check"


class CheckRemoved(AboutCheck):
    event_type, wording = "check_removed", "removed a check"


class CheckUnreachable(AboutCheck):
    event_type, icon, wording = "check_unreachable", "warning", "could not do a check"


class ResultRecorded(AboutCheck):
    event_type, icon, wording = "result_recorded", "passed", "recorded a result"


class ResultRetracted(BoardEvent, WithReason):
    event_type, icon, wording = "result_retracted", "warning", "retracted a result"

    check_id: UUID


class AboutRatings(AboutCheck):
    reason: str | None = None

    def remark(self) -> str | None:
        return self.reason or self.content


class CellsRated(AboutRatings):
    event_type, wording = "cells_rated", "rated blank cells"


class RatingsCorrected(AboutRatings):
    event_type, wording = "ratings_corrected", "corrected ratings"


class MatrixImported(BoardEvent):
    event_type, icon, wording = "matrix_imported", "investigation", "imported a matrix"

    # What it changed, in a sentence.
    content: str | None = None

    def remark(self) -> str | None:
        return self.content


class VerdictGiven(BoardEvent, WithContent):
    event_type, icon, wording = "verdict_given", "investigation", "gave the verdict"

    result: Literal["found", "not_found"]
    provisional: bool


class VerdictLapsed(BoardEvent, WithReason):
    event_type, icon = "verdict_lapsed", "warning"
    wording = "made a change that ended the provisional verdict"


class VerdictVoided(BoardEvent, WithReason):
    event_type, icon, wording = "verdict_voided", "warning", "voided the verdict"


class LessonUpdated(BoardEvent):
    event_type, icon, wording = "lesson_updated", "insight", "updated the lesson"


class BoardFollowed(BoardEvent):
    """An explanation changed as an ordinary hypothesis, and its board followed."""

    event_type, icon, wording = "board_followed", "trend", "changed an explanation"

    def describe(self) -> str:
        only_verdict = list(self.changes) == ["investigation"]
        return "changed what the provisional verdict lacks" if only_verdict else self.wording


class RunStarted(Payload):
    event_type, icon, wording = "run_started", "testing", "started a run"

    run_id: UUID
    mode: str
    budget: dict[str, int]


class RunProgressed(WithContent):
    event_type, icon, wording = "run_progressed", "testing", "went on"

    run_id: UUID


class RunEnded(WithContent):
    event_type, icon, wording = "run_ended", "investigation", "ended the run"

    run_id: UUID
    status: str
    draft: dict[str, Any] | None


class CauseVetoed(AboutExplanation, WithReason):
    event_type, icon, wording = "cause_vetoed", "warning", "would not name as the cause"


class SurveyStarted(Payload):
    event_type, icon, wording = "survey_started", "testing", "started a survey"

    survey_id: UUID


class SurveyEnded(WithContent):
    event_type, icon, wording = "survey_ended", "trend", "surveyed the sources"

    survey_id: UUID


class LookTaken(WithContent):
    """Its content is the query."""

    event_type, icon, wording = "look_taken", "investigation", "took a look"

    look_id: UUID
    source: str

    def describe(self) -> str:
        return f"looked at {self.source}"

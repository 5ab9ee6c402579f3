"""Tools for investigations. Each answers with the board, in brief."""

from typing import Annotated, Any
from uuid import UUID

from pydantic import Field

from tracker.access.actor import Actor
from tracker.actions.inputs import Reason
from tracker.actions.investigations import checks, explanations, inputs, ratings, results, verdicts
from tracker.actions.journal import Written
from tracker.mcp.method import InChannel, PublicIds
from tracker.mcp.reviews import discussion_of
from tracker.mcp.shapes import PublicId, find_hypothesis
from tracker.mcp.tool import Arguments, Json, Toolbox
from tracker.method import fields, limits
from tracker.method.errors import Refusal
from tracker.method.ranking import CellRating, Level
from tracker.models import Run
from tracker.queries.investigations import report
from tracker.queries.investigations.board import (
    Board,
    board_of,
    get_investigation,
    list_investigations,
)
from tracker.queries.investigations.brief import BRIEF_LEAD, brief_board, brief_explanation
from tracker.queries.investigations.runs import runs_of
from tracker.queries.lookup import Paging
from tracker.queries.recall import recall
from tracker.queries.search import SearchQuery, search
from tracker.queries.shapes import SearchHit, without_blanks

tools = Toolbox()


def brief_run(run: Run) -> Json:
    told = {"status": run.status, "progress": run.progress, "draft": run.current_draft}
    return without_blanks(told)


def _briefly(written: Written[Board]) -> Written[Json]:
    return Written(brief_board(written.value), written.warnings)


def _given(arguments: Arguments) -> Json:
    return {name: value for name, value in arguments if value is not None}


class Within(Arguments):
    investigation_id: PublicId


class Recall(InChannel):
    query: fields.Text
    everything: bool = Field(False, description="Search all text instead, for every word")


@tools.add("reads")
def recall_lessons(actor: Actor, arguments: Recall) -> Json:
    """Past verdicts, lessons and insights that bear on a question. Leads, never evidence."""
    if arguments.everything:
        found = search(actor.workspace, SearchQuery(q=arguments.query), Paging(limit=20))
        hits = (SearchHit.of(hit).model_dump(exclude={"url", "id"}) for hit in found.items)
        matches = [{name: value for name, value in hit.items() if value} for hit in hits]
        return {"total": found.total, "matches": matches}
    leads = recall(actor.workspace, arguments.query, arguments.channel)
    return {"leads": [lead.model_dump(include=BRIEF_LEAD) for lead in leads]}


class Open(InChannel):
    question: fields.Statement
    context: fields.OptionalText = None
    exclusive: bool = Field(True, description="False if several causes may be true at once")
    reinvestigates: PublicId | None = Field(None, description="A concluded investigation's id")
    hypothesis_ids: PublicIds | None = Field(None, description="Existing ones to start from")
    started_at: str | None = Field(None, description="When the trouble began, in ISO 8601")
    explanations: list[str] | None = Field(None, description="Rivals, labelled E1, E2…")
    check: dict[str, Any] | None = Field(
        None, description="As for investigation_predict, with predictions by label"
    )


@tools.add("adds")
def investigation_open(actor: Actor, arguments: Open) -> Written[Json]:
    """Start on a "why" question that has several possible answers. Read the leads it returns."""
    ids = [find_hypothesis(actor.workspace, each).id for each in arguments.hypothesis_ids or ()]
    if arguments.reinvestigates:
        if arguments.explanations or arguments.check or arguments.started_at:
            raise Refusal("With reinvestigates, add explanations and checks afterwards.")
        sequel = inputs.Sequel(
            question=arguments.question, reason=arguments.context, explanation_ids=ids
        )
        return _briefly(explanations.reinvestigate(actor, arguments.reinvestigates, sequel))
    new = inputs.NewInvestigation.model_validate({**_given(arguments), "hypothesis_ids": ids})
    return _briefly(explanations.open_investigation(actor, new))


class Get(Arguments):
    investigation_id: PublicId | None = None
    report: bool = Field(False, description="In full, as Markdown")


@tools.add("reads")
def investigation_get(actor: Actor, arguments: Get) -> Json:
    """The board: what stands, what is ruled out, what to check next. No id lists open ones."""
    if not arguments.investigation_id:
        found = list_investigations(actor.workspace, ("open", "provisional"))
        return {"investigations": list(found.values("id", "question", "status")[:50])}
    board = board_of(get_investigation(actor.workspace, arguments.investigation_id))
    if arguments.report:
        return {"report": report.as_markdown(board, None)}
    latest = runs_of(board.investigation).first()
    told = {**brief_board(board), **discussion_of(board.investigation)}
    return {**told, "run": brief_run(latest)} if latest else told


class AddExplanation(Within):
    title: fields.OptionalStatement = None
    confidence: fields.Probability | None = Field(None, description="Leave out for an even share")
    hypothesis_id: PublicId | None = Field(None, description="An existing one, in place of title")


@tools.add("adds")
def investigation_add_explanation(actor: Actor, arguments: AddExplanation) -> Written[Json]:
    """Propose a rival explanation. Add at least two before looking."""
    given = {**_given(arguments), "statement": arguments.title}
    if arguments.hypothesis_id:
        given["hypothesis_id"] = find_hypothesis(actor.workspace, arguments.hypothesis_id).id
    new = inputs.NewExplanation.model_validate(given)
    row, warnings = explanations.add_explanation(actor, arguments.investigation_id, new)
    return Written(brief_explanation(row), warnings)


class Predict(Within):
    question: fields.OptionalStatement = None
    outcomes: list[str] | None = None
    predictions: dict[UUID, Any] | None = Field(
        None, description="{explanation id: [outcomes it allows]}"
    )
    assignee: fields.OptionalName = None
    probe: dict[str, Any] | None = Field(
        None,
        description="{source, query, exclude, since, until, thresholds: [{outcome, op, value}], "
        "otherwise, baseline: {compare: ratio|difference, query, exclude, since, until}}",
    )
    check_id: PublicId | None = Field(None, description="To change an open check")
    run_again: bool | None = Field(None, description="For a probe whose result was retracted")


@tools.add("adds")
def investigation_predict(actor: Actor, arguments: Predict) -> Written[Json]:
    """Before looking, add a check: its possible outcomes and what each explanation predicts."""
    given, where = _given(arguments), arguments.investigation_id
    if arguments.check_id:
        changes = inputs.CheckChanges.model_validate(given)
        check, warnings = checks.update_check(actor, where, arguments.check_id, changes)
    else:
        check, warnings = checks.add_check(actor, where, inputs.NewCheck.model_validate(given))
    return Written(
        {"id": check.id, "outcomes": check.outcomes, "predictions": check.predictions}, warnings
    )


class Record(Within):
    check_id: PublicId | None = None
    outcome: fields.OptionalName = Field(
        None, description='A listed one, "other" or "could not check"'
    )
    observation: fields.OptionalStatement = Field(
        None, description="In place of check_id: what nobody predicted"
    )
    ratings: dict[UUID, CellRating] | None = Field(
        None, description="With no prediction: {explanation id: CC|C|N|I|II|NA}"
    )
    detail: fields.OptionalText = None
    source: fields.OptionalStatement = None
    credibility: Level | None = None
    relevance: Level | None = None
    correct: bool = Field(False, description="Replace ratings already on check_id")


@tools.add("adds")
def investigation_record_result(actor: Actor, arguments: Record) -> Written[Json]:
    """Record what a check showed. A failed prediction rules its explanation out."""
    given, where = _given(arguments), arguments.investigation_id
    if arguments.correct:
        if not arguments.check_id or arguments.outcome:
            raise Refusal("Give a check_id and ratings. To correct an outcome, retract it first.")
        changes = inputs.RatingChanges.model_validate({**given, "reason": arguments.detail})
        return _briefly(ratings.change_ratings(actor, where, arguments.check_id, changes))
    new = inputs.NewResult.model_validate(given)
    if arguments.check_id:
        return _briefly(results.record_result(actor, where, arguments.check_id, new))
    if arguments.observation:
        return _briefly(results.record_observation(actor, where, arguments.observation, new))
    raise Refusal("Give a check_id with its outcome, or an observation with ratings.")


class RuleOut(Within):
    explanation_id: PublicId
    reason: fields.Text


@tools.add("adds")
def investigation_rule_out(actor: Actor, arguments: RuleOut) -> Written[Json]:
    """Rule an explanation out on grounds other than a failed prediction."""
    target = find_hypothesis(actor.workspace, arguments.explanation_id).id
    why = Reason(reason=arguments.reason)
    row, warnings = explanations.rule_out(actor, arguments.investigation_id, target, why)
    return Written(brief_explanation(row), warnings)


class Retract(Within):
    check_id: PublicId | None = None
    explanation_id: PublicId | None = None
    reason: fields.Text


@tools.add("permanent")
def investigation_retract(actor: Actor, arguments: Retract) -> Written[Json]:
    """Take back a check's result, or the ruling against an explanation."""
    where, why = arguments.investigation_id, Reason(reason=arguments.reason)
    if arguments.check_id:
        return _briefly(results.retract_result(actor, where, arguments.check_id, why))
    if not arguments.explanation_id:
        raise Refusal("Give a check_id or an explanation_id.")
    target = find_hypothesis(actor.workspace, arguments.explanation_id).id
    row, warnings = explanations.retract_ruling(actor, where, target, why)
    return Written(brief_explanation(row), warnings)


class Verdict(Within):
    result: Annotated[
        str | None, Field(description="found or not_found. Leave out to change only the lesson")
    ] = None
    summary: fields.OptionalText = None
    cause_ids: PublicIds | None = None
    chain: Annotated[list[fields.Statement], Field(max_length=limits.GRAPH_NODES)] | None = Field(
        None, description="Steps from trigger to symptom"
    )
    unreachable: list[str] | None = None
    lesson: inputs.LessonChanges | None = None


@tools.add("permanent")
def investigation_verdict(actor: Actor, arguments: Verdict) -> Written[Json]:
    """Name the cause, or say not_found. A cause needs a result in its favour.

    It is final if the cause passes the gate, as surviving a prediction does; else provisional.
    """
    where = arguments.investigation_id
    if arguments.lesson and not arguments.result:
        return _briefly(verdicts.update_lesson(actor, where, arguments.lesson))
    given = _given(arguments)
    given["cause_ids"] = [
        find_hypothesis(actor.workspace, each).id for each in arguments.cause_ids or ()
    ]
    if arguments.chain:
        given["causal_graph"] = inputs.Graph.of_chains([[(step, []) for step in arguments.chain]])
    return _briefly(verdicts.give_verdict(actor, where, inputs.NewVerdict.model_validate(given)))

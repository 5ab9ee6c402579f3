"""Opening an investigation, and what stands on its board."""

from tracker.access.actor import Actor
from tracker.actions import status
from tracker.actions.edits import assign, check_version, input_values
from tracker.actions.evidence import store_evidence, withdraw_evidence
from tracker.actions.hypotheses import insert_hypothesis
from tracker.actions.inputs import NewHypothesis, Reason, Revision
from tracker.actions.investigations import inputs
from tracker.actions.investigations.checks import put_check
from tracker.actions.investigations.held import HeldBoard, close_boards, hold_board
from tracker.actions.investigations.joining import join
from tracker.actions.investigations.repeats import check_not_repeated
from tracker.actions.journal import Journal, Written
from tracker.actions.revisions import supersede
from tracker.actions.writing import writing
from tracker.method import limits
from tracker.method.confidence import FLOOR, EvidenceType, UpdateMethod
from tracker.method.errors import Conflict, InvalidField
from tracker.method.events import boards as events
from tracker.method.fields import folded
from tracker.method.hints import Notice
from tracker.method.times import as_instant
from tracker.method.wording import cut, quoted
from tracker.models import Explanation, Investigation
from tracker.queries.alerts import alert_of, was_alerted
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.lookup import Id
from tracker.queries.recall import find_leads

_NOT_COLUMNS = {"started_at", "hypothesis_ids", "explanations", "check"}


def finished(board: HeldBoard) -> Written[Board]:
    """The board as the action leaves it."""
    close_boards(board.journal)
    return board.journal.written(board.view())


def _finished_row(board: HeldBoard, explanation: Explanation) -> Written[BoardRow]:
    view, warnings = finished(board)
    return Written(view.by_key[explanation.key], warnings + view.flags)


def open_board(
    journal: Journal,
    new: inputs.NewInvestigation,
    parent: Investigation | None = None,
    leads_for: str = "",
) -> HeldBoard:
    workspace = journal.workspace
    leads = find_leads(workspace, leads_for or new.question)
    investigation = Investigation(
        **journal.stamp,
        **input_values(new, inputs.NewInvestigation, but=_NOT_COLUMNS),
        started_at=as_instant(new.started_at, workspace.zone) if new.started_at else journal.now,
        parent=parent,
        leads=[lead.model_dump(mode="json", exclude={"distrust"}) for lead in leads],
        updated_at=journal.now,
    )
    board = HeldBoard(journal, journal.rows.add(investigation))
    board.record(events.InvestigationOpened())
    return board


def _add_first_check(board: HeldBoard, first: inputs.FirstCheck) -> None:
    keys = {
        folded(name): each.key
        for each in board.explanations.values()
        for name in (each.hypothesis.statement, each.key, each.label)
    }
    for name in first.predictions:
        if folded(name) not in keys:
            labels = ", ".join(each.label for each in board.explanations.values()) or "none"
            raise InvalidField("check", f"{quoted(name)} is none of the explanations: {labels}.")
    predictions = {keys[folded(name)]: allowed for name, allowed in first.predictions.items()}
    check = put_check(
        board, inputs.NewCheck.model_validate({**dict(first), "predictions": predictions})
    )
    board.record(events.CheckAdded(check_id=check.id, content=check.question))


def open_investigation(actor: Actor, new: inputs.NewInvestigation) -> Written[Board]:
    with writing(actor) as journal:
        if new.hypothesis_ids or new.explanations:
            journal.lock_workspace()
        rivals = journal.lock_all(dict.fromkeys(new.hypothesis_ids))
        board = open_board(journal, new)
        for hypothesis in rivals:
            join(board, hypothesis)
        for explanation in new.explanations:
            put_explanation(board, explanation)
        if new.check:
            _add_first_check(board, new.check)
        return finished(board)


def update_investigation(
    actor: Actor, investigation_id: Id, changes: inputs.InvestigationChanges
) -> Written[Board]:
    with writing(actor) as journal:
        if changes.exclusive is not None:
            journal.lock_workspace()
        board = hold_board(journal, investigation_id)
        investigation = board.investigation
        check_version(investigation.version, changes.expected_version)
        values = input_values(changes, inputs.InvestigationChanges, only_set=True)
        changed = assign(investigation, values)
        if investigation.final_verdict and changed.keys() - {"channel"}:
            raise Conflict("After the final verdict only the channel and the lesson can change.")
        if "exclusive" in changed:
            _switch_exclusive(board)
        if changed:
            board.record(events.InvestigationUpdated(**changed))
        return finished(board)


def _switch_exclusive(board: HeldBoard) -> None:
    """Starts each explanation again from what was last stated for it; results then apply anew."""
    investigation, shares = board.investigation, board.shares
    board.lapse_verdict("whether several explanations may be true was changed.")
    shares.restart()
    ids = [each.hypothesis_id for each in board.explanations.values()]
    rivalries = investigation.workspace.relationship_set.filter(
        source__in=ids, target__in=ids
    ).exclude(cluster=None)
    for link in map(board.journal.rows.hold, rivalries):
        link.metadata = {**(link.metadata or {}), "exclusive": investigation.exclusive}


def propose(board: HeldBoard, new: inputs.NewExplanation) -> Explanation:
    board.require_open()
    if new.hypothesis_id:
        existing = board.journal.lock(new.hypothesis_id)
        check_not_repeated(board.journal, board.explanations.values(), existing.statement)
        return join(board, existing)
    check_not_repeated(board.journal, board.explanations.values(), new.statement or "")
    given = {
        name: getattr(new, name) for name in new.model_fields_set & set(NewHypothesis.model_fields)
    }
    claim = NewHypothesis.model_validate({**given, "status": "active"})
    return join(board, insert_hypothesis(board.journal, claim, channel=board.investigation.channel))


def put_explanation(board: HeldBoard, new: inputs.NewExplanation) -> Explanation:
    explanation, journal = propose(board, new), board.journal
    # Its predictions will be its criteria.
    journal.warnings = [each for each in journal.warnings if each.code != "no_criteria"]
    board.record(events.ExplanationAdded(explanation_id=explanation.hypothesis_id))
    return explanation


def add_explanation(
    actor: Actor, investigation_id: Id, new: inputs.NewExplanation
) -> Written[BoardRow]:
    with writing(actor) as journal:
        journal.lock_workspace()
        board = hold_board(journal, investigation_id)
        return _finished_row(board, put_explanation(board, new))


def rule_out(
    actor: Actor, investigation_id: Id, explanation_id: Id, why: Reason
) -> Written[BoardRow]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        explanation = board.explanation(explanation_id)
        board.require_open()
        if explanation.ruling or not explanation.is_editable:
            raise Conflict("This explanation is already ruled out or closed.")
        board.keep_signals_outside()
        status.reach_testing(journal, explanation.hypothesis, through_board=True)
        evidence = store_evidence(
            journal,
            explanation.hypothesis,
            FLOOR,
            content=f"Ruled out: {why.reason}",
            evidence_type=EvidenceType.CONTRADICTING.value,
            update_method=UpdateMethod.BOARD,
        )
        board.shares.note_confidence(explanation)
        explanation.ruling = {
            **board.signature,
            "evidence_id": str(evidence.id),
            "reason": why.reason,
        }
        board.shares.redistribute(f"{explanation.label} was ruled out")
        board.record(
            events.ExplanationRuledOut(explanation_id=explanation.hypothesis_id, reason=why.reason)
        )
        return _finished_row(board, explanation)


def retract_ruling(
    actor: Actor, investigation_id: Id, explanation_id: Id, why: Reason
) -> Written[BoardRow]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        explanation = board.explanation(explanation_id)
        if not explanation.ruling:
            raise Conflict(
                "No ruling stands against it. If a check ruled it out, retract that result."
            )
        hypothesis = journal.lock(explanation.hypothesis_id)
        evidence = hypothesis.evidence.get(id=explanation.ruling["evidence_id"])
        withdraw_evidence(journal, hypothesis, evidence, why.reason)
        return _finished_row(board, explanation)


def reinvestigate(actor: Actor, investigation_id: Id, sequel: inputs.Sequel) -> Written[Board]:
    with writing(actor) as journal:
        journal.lock_workspace()
        old = hold_board(journal, investigation_id)
        first = old.investigation
        if not first.final_verdict:
            raise Conflict("This investigation has no final verdict yet: carry on with its board.")
        context, alert = sequel.reason or first.context, alert_of(first)
        if sequel.reason and first.context and was_alerted(first):
            context = cut(f"{sequel.reason}\n\n{first.context}", limits.TEXT_CHARS)
        new = inputs.NewInvestigation(
            question=sequel.question or first.question,
            context=context,
            channel=first.channel,
            exclusive=first.exclusive,
            started_at=first.started_at,
        )
        if earlier := first.sequels.order_by("created_at").last():
            message = f"{earlier.created_by} had already re-investigated this, in {earlier.id}."
            journal.warnings.append(Notice(code="already_reinvestigated", message=message))
        board = open_board(journal, new, parent=first)
        if alert:
            # Its repeats and its resolution go where the work goes on.
            journal.rows.hold(alert).investigation = board.investigation
        for explanation_id in dict.fromkeys(sequel.explanation_ids):
            carried = journal.lock(old.explanation(explanation_id).hypothesis_id)
            revision = Revision(
                statement=carried.statement,
                rationale=sequel.reason or "Carried over to a new investigation.",
                status="active",
            )
            join(board, supersede(journal, carried, revision))
        return finished(board)

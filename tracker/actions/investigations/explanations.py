"""Opening an investigation, and what stands on its board."""

from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.actions import status
from tracker.actions.evidence import store_evidence, withdraw_evidence
from tracker.actions.hypotheses import insert_hypothesis
from tracker.actions.inputs import NewHypothesis, Reason, Revision
from tracker.actions.investigations import inputs
from tracker.actions.investigations.held import HeldBoard
from tracker.actions.investigations.joining import join
from tracker.actions.journal import Journal, Written, assign, check_version, writing
from tracker.actions.revisions import supersede
from tracker.method.confidence import FLOOR, EvidenceType, UpdateMethod
from tracker.method.errors import Conflict
from tracker.method.events import EventType
from tracker.method.fields import is_same_text
from tracker.method.gate import quoted
from tracker.method.hints import Notice
from tracker.method.times import as_instant
from tracker.models import Explanation, Investigation
from tracker.queries.investigations.board import Board, Row, is_withdrawn
from tracker.queries.lookup import Id
from tracker.queries.recall import recall


def finished(board: HeldBoard) -> Written[Board]:
    """The board as the action leaves it."""
    board.journal.close_boards()
    return board.journal.written(board.view())


def _finished_row(board: HeldBoard, explanation: Explanation) -> Written[Row]:
    view, warnings = finished(board)
    return Written(view.by_key[explanation.key], warnings + view.flags)


def _open(
    journal: Journal, new: inputs.NewInvestigation, parent: Investigation | None = None
) -> HeldBoard:
    workspace = journal.workspace
    leads = recall(workspace, new.question)
    investigation = Investigation(
        **journal.stamp,
        **new.model_dump(include={"question", "context", "channel", "exclusive"}),
        started_at=as_instant(new.started_at, workspace.zone) if new.started_at else journal.now,
        parent=parent,
        leads=to_jsonable_python(leads),
    )
    board = journal.boards[investigation.id] = HeldBoard(journal, investigation, [])
    board.note(EventType.INVESTIGATION_OPENED)
    return board


def open_investigation(actor: Actor, new: inputs.NewInvestigation) -> Written[Board]:
    with writing(actor) as journal:
        if new.hypothesis_ids:
            journal.lock_workspace()
        rivals = journal.lock_all(dict.fromkeys(new.hypothesis_ids))
        board = _open(journal, new)
        for hypothesis in rivals:
            join(board, hypothesis)
        return finished(board)


def update_investigation(
    actor: Actor, investigation_id: Id, changes: inputs.InvestigationChanges
) -> Written[Board]:
    with writing(actor) as journal:
        if changes.exclusive is not None:
            journal.lock_workspace()
        board = journal.lock_board(investigation_id)
        investigation = board.investigation
        check_version(investigation.version, changes.expected_version)
        values = changes.model_dump(
            include={"question", "context", "channel", "exclusive"}, exclude_unset=True
        )
        changed = assign(investigation, values)
        if investigation.final_verdict and changed.keys() - {"channel"}:
            raise Conflict("After the final verdict only the channel and the lesson can change.")
        if "exclusive" in changed:
            _switch_exclusive(board)
        board.note(EventType.INVESTIGATION_UPDATED, **changed)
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
    for link in rivalries:
        link.metadata = {**(link.metadata or {}), "exclusive": investigation.exclusive}
        link.save(update_fields=["metadata"])


def _check_not_repeated(board: HeldBoard, statement: str) -> None:
    for each in board.explanations.values():
        if is_same_text(each.hypothesis.statement, statement) and not is_withdrawn(each.hypothesis):
            message = f"{quoted(statement)} is already on this board, as {each.label}."
            board.journal.object_to("statement", Notice(code="repeated_statement", message=message))


def propose(board: HeldBoard, new: inputs.NewExplanation) -> Explanation:
    board.require_open()
    if new.hypothesis_id:
        existing = board.journal.lock(new.hypothesis_id)
        _check_not_repeated(board, existing.statement)
        return join(board, existing)
    _check_not_repeated(board, new.statement or "")
    given = {
        name: getattr(new, name) for name in new.model_fields_set & set(NewHypothesis.model_fields)
    }
    claim = NewHypothesis.model_validate({**given, "status": "active"})
    return join(board, insert_hypothesis(board.journal, claim, channel=board.investigation.channel))


def add_explanation(actor: Actor, investigation_id: Id, new: inputs.NewExplanation) -> Written[Row]:
    with writing(actor) as journal:
        journal.lock_workspace()
        board = journal.lock_board(investigation_id)
        explanation = propose(board, new)
        # Its predictions will be its criteria.
        journal.warnings = [each for each in journal.warnings if each.code != "no_criteria"]
        board.note(EventType.EXPLANATION_ADDED, explanation_id=explanation.key)
        return _finished_row(board, explanation)


def rule_out(actor: Actor, investigation_id: Id, explanation_id: Id, why: Reason) -> Written[Row]:
    with writing(actor) as journal:
        board = journal.lock_board(investigation_id)
        explanation = board.explanation(explanation_id)
        board.require_open()
        if explanation.ruling or not board.is_live(explanation):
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
        board.shares.spoke(explanation)
        explanation.ruling = to_jsonable_python(
            {
                "evidence_id": evidence.id,
                "reason": why.reason,
                "created_by": actor.name,
                "created_at": journal.now,
            }
        )
        board.note(
            EventType.EXPLANATION_RULED_OUT, explanation_id=explanation.key, reason=why.reason
        )
        return _finished_row(board, explanation)


def retract_ruling(
    actor: Actor, investigation_id: Id, explanation_id: Id, why: Reason
) -> Written[Row]:
    with writing(actor) as journal:
        board = journal.lock_board(investigation_id)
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
        old = journal.lock_board(investigation_id)
        first = old.investigation
        if not first.final_verdict:
            raise Conflict("This investigation has no final verdict yet: carry on with its board.")
        new = inputs.NewInvestigation(
            question=sequel.question or first.question,
            context=sequel.reason or first.context,
            channel=first.channel,
            exclusive=first.exclusive,
        )
        board = _open(journal, new, parent=first)
        for explanation_id in dict.fromkeys(sequel.explanation_ids):
            carried = journal.lock(old.explanation(explanation_id).hypothesis_id)
            revision = Revision(
                statement=carried.statement,
                rationale=sequel.reason or "Carried over to a new investigation.",
                status="active",
            )
            join(board, supersede(journal, carried, revision))
        return finished(board)

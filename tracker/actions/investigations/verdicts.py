"""Giving the verdict, and keeping its lesson."""

from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.actions import status
from tracker.actions.edits import check_version, input_values
from tracker.actions.hypotheses import void
from tracker.actions.inputs import Reason
from tracker.actions.investigations import inputs
from tracker.actions.investigations.explanations import finished
from tracker.actions.investigations.held import HeldBoard, despite_archive, hold_board
from tracker.actions.journal import Journal, Written
from tracker.actions.reviews.boards import tie_approvals_to_verdict
from tracker.actions.writing import writing
from tracker.method.board_data import NO_LESSON, CausalGraph, Remark, Verdict
from tracker.method.errors import Conflict, InvalidField
from tracker.method.events import boards as events
from tracker.method.hints import Notice
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.method.wording import quoted
from tracker.queries.gate import gate_of
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.investigations.cautions import level_rivals, verdict_cautions
from tracker.queries.lookup import Id
from tracker.queries.reviews import opinions_by_id


def causes_named(board: HeldBoard, new: inputs.NewVerdict) -> list[BoardRow]:
    view, final = board.view(), board.investigation.final_verdict
    earlier = final["cause_ids"] if final else []
    named = [board.explanation(each).key for each in new.cause_ids]
    supported = [row for row in view.rows if row.hypothesis.effective_status == Status.SUPPORTED]
    passed_over = [row for row in supported if row.key not in named and row.stands]
    if passed_over and (board.investigation.exclusive or new.result == "not_found"):
        raise Conflict(
            f"{quoted(passed_over[0].hypothesis.statement)} is already concluded as supported. "
            "Name it as the cause, revise it, or have an admin void that conclusion."
        )
    if new.result == "not_found":
        if earlier:
            raise Conflict("A cause has already been found here, and that verdict is final.")
        if named:
            raise InvalidField("cause_ids", "Not found names no cause.")
        return []
    if not set(named) - set(earlier):
        raise InvalidField("cause_ids", "Name the explanation that was the cause.")
    causes = [view.by_key[key] for key in dict.fromkeys([*earlier, *named])]
    if len(causes) > 1 and board.investigation.exclusive:
        raise Conflict(
            "These explanations exclude each other, so name one cause, "
            "or first change the investigation to say that several may be true."
        )
    for row in causes[len(earlier) :]:
        name = quoted(row.hypothesis.statement)
        if not (row.stands and (row.hypothesis.verdict or row.explanation.is_editable)):
            raise Conflict(f"{name} is ruled out or closed, so it can't be the cause.")
        if not row.in_favour:
            raise Conflict(
                f"{name} has no result in its favour, and elimination alone is not enough. "
                "Add a check that it could fail."
            )
    return causes


def _graph(
    board: HeldBoard, given: inputs.Graph | None, causes: list[BoardRow]
) -> CausalGraph | None:
    if not causes:
        return None
    if given is None:
        symptom = board.investigation.question
        chains = [
            [
                (row.hypothesis.statement, []),
                (
                    symptom,
                    [c.id for c in board.checks if c.was_survived_by(row.key)][:5],
                ),
            ]
            for row in causes
            if row.hypothesis.statement != symptom
        ]
        given = inputs.Graph.of_chains(chains or [[(symptom, [])]])
    for link in given.links:
        for check_id in link.check_ids:
            board.check(check_id)
    return to_jsonable_python(given, by_alias=True)


def _amendments(causes: list[BoardRow]) -> list[str]:
    return [
        f"{row.explanation.label}'s {each.field.replace('_', ' ')} was amended while testing. "
        f"It had read {quoted(each.old)}."
        for row in causes
        for each in gate_of(row.hypothesis).amendments
        if each.old
    ]


def _refutable(board: HeldBoard, view: Board, causes: list[BoardRow]) -> list[BoardRow]:
    """Not found is never held, so what a review would have held back stays open instead."""
    journal, concluder = board.journal, board.journal.actor.as_concluder
    rows = [row for row in view.ruled_out if row.explanation.is_open_here]
    opinions = opinions_by_id(row.hypothesis for row in rows)
    is_held = bool(board.holds(causes, concluder))
    kept_open = [row for row in rows if is_held or opinions[row.hypothesis.id].objections]
    if kept_open:
        labels = ", ".join(row.explanation.label for row in kept_open)
        message = f"Ruled out, but not concluded as refuted until it has passed review: {labels}."
        journal.warnings.append(Notice(code="left_open_for_review", message=message))
    return [row for row in rows if row not in kept_open]


def _conclude_all(
    board: HeldBoard, view: Board, causes: list[BoardRow], cautions_read: bool
) -> None:
    journal = board.journal
    closing = [(row, Status.REFUTED) for row in _refutable(board, view, causes)] + [
        (row, Status.SUPPORTED) for row in causes
    ]
    closing = [(row, verdict) for row, verdict in closing if row.explanation.is_open_here]
    journal.unsignalled |= {
        each.hypothesis_id for each in board.explanations.values() if not each.hypothesis.is_open
    }
    journal.unsignalled |= {row.hypothesis.id for row, _ in closing}
    for row, verdict in closing:
        # Refuting follows from the board, so only the cautions of a cause need reading.
        is_read = cautions_read or verdict == Status.REFUTED
        with despite_archive(row.hypothesis):
            status.conclude(
                journal,
                row.hypothesis,
                verdict,
                reason=f"the verdict on {quoted(board.investigation.question)}",
                acknowledged=None if is_read else (),
                follows=True,
            )


def _check_not_found(
    journal: Journal, new: inputs.NewVerdict, cautions: list[Remark], cautions_read: bool
) -> None:
    if new.causal_graph:
        message = "Not found keeps no account of how it happened. Put that in the summary."
        journal.flag_slip("causal_graph", Notice(code="graph_not_kept", message=message))
    for caution in () if cautions_read else cautions:
        message = f"{caution['message']} Not found closes the board for good."
        journal.flag_slip("cautions_read", Notice(code=caution["code"], message=message))


def put_verdict(board: HeldBoard, new: inputs.NewVerdict, *, cautions_read: bool) -> None:
    journal = board.journal
    board.require_open()
    check_version(board.investigation.version, new.expected_version)
    investigation, view = board.investigation, board.view()
    causes = causes_named(board, new)
    tie_approvals_to_verdict(journal, investigation, [row.key for row in causes])
    missing = board.gaps(causes, journal.actor.as_concluder)
    cautions = verdict_cautions(view, causes)
    if not causes:
        _check_not_found(journal, new, cautions, cautions_read)
    if level := level_rivals(view, causes):
        message = f"{quoted(level[0].hypothesis.statement)} still stands and fits as well."
        journal.warnings.append(Notice(code="rival_still_stands", message=message))
    done = [check for check in board.checks if check.result]
    unreached = [f"{check.question}: {check.note}" for check in view.open_checks if check.note]
    earlier = investigation.final_verdict
    verdict: Verdict = {
        **board.signature,
        "result": new.result,
        "provisional": bool(missing),
        "summary": new.summary,
        "cause_ids": [row.key for row in causes],
        "causes": [row.hypothesis.statement for row in causes],
        "causal_graph": _graph(board, new.causal_graph, causes),
        "check_ids": [str(check.id) for check in done],
        "checked": [check.finding for check in done],
        "unreachable": [
            *new.unreachable,
            *(each for each in unreached if each not in new.unreachable),
        ],
        "missing": missing,
        "cautions": cautions,
        "by_person": journal.actor.is_person,
        "amendments": _amendments(causes),
        "leans_on_retracted": bool(earlier and earlier["leans_on_retracted"]),
    }
    if missing:
        investigation.provisional_verdict = verdict
        journal.warnings += [Notice(code=gap["code"], message=gap["message"]) for gap in missing]
    else:
        _conclude_all(board, view, causes, cautions_read)
        investigation.final_verdict, investigation.provisional_verdict = verdict, None
    investigation.lapsed_verdict = None
    if new.lesson:
        _learn(board, new.lesson)
    board.record(
        events.VerdictGiven(result=new.result, provisional=bool(missing), content=new.summary)
    )


def give_verdict(
    actor: Actor, investigation_id: Id, new: inputs.NewVerdict, *, cautions_read: bool = False
) -> Written[Board]:
    """In either mode: final if every cause passes the gate unheld, else provisional."""
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        put_verdict(board, new, cautions_read=cautions_read)
        return finished(board)


def void_verdict(actor: Actor, investigation_id: Id, why: Reason) -> Written[Board]:
    """Its causes' conclusions go with it. A provisional verdict lapses, and the work goes on."""
    with writing(actor, Power.ADMINISTER) as journal:
        board = hold_board(journal, investigation_id)
        investigation = board.investigation
        if not investigation.verdict:
            raise Conflict("Only a verdict can be voided, and this investigation has none.")
        if investigation.voided_at:
            raise Conflict("This verdict is already void.")
        board.lapse_verdict(f"{actor.name} voided it: {why.reason}")
        if final := investigation.final_verdict:
            investigation.voided_at, investigation.void_reason = journal.now, why.reason
            board.keep_signals_outside()
            for cause in journal.lock_all(final["cause_ids"]):
                if not cause.voided_at:
                    void(journal, cause, why.reason)
        board.record(events.VerdictVoided(reason=why.reason))
        return finished(board)


def _learn(board: HeldBoard, lesson: inputs.LessonChanges) -> None:
    known = board.investigation.lesson or NO_LESSON
    given = input_values(lesson, inputs.LessonChanges, only_set=True)
    board.investigation.lesson = to_jsonable_python({**known, **given})


def update_lesson(
    actor: Actor, investigation_id: Id, lesson: inputs.LessonChanges
) -> Written[Board]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        if not (board.investigation.verdict or board.investigation.lesson):
            raise Conflict("A lesson goes with a verdict, and there is none yet.")
        _learn(board, lesson)
        if board.has_changed(board.investigation):
            board.record(events.LessonUpdated())
        return finished(board)

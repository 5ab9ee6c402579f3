"""Replacing a hypothesis with a better one, keeping both."""

from collections.abc import Collection
from uuid import UUID

from tracker.access.actor import Actor
from tracker.actions.hypotheses import insert_hypothesis
from tracker.actions.inputs import Revision
from tracker.actions.investigations.held import hold_board
from tracker.actions.investigations.joining import join
from tracker.actions.journal import Journal, Written
from tracker.actions.relationships import regroup_rivals, store_link
from tracker.actions.status import set_status
from tracker.actions.writing import writing
from tracker.method import lifecycle
from tracker.method.errors import InvalidField
from tracker.method.events.hypotheses import Revised
from tracker.method.fields import is_same_text
from tracker.method.hints import Notice
from tracker.method.lifecycle import Status
from tracker.models import Attachment, Hypothesis, Relationship
from tracker.queries.attachments import attachments_of
from tracker.queries.lookup import Id
from tracker.queries.relationships import links_touching, with_ends

INHERITED = ("channel", "tags", "context", "falsification_criteria")


def _copy_links(
    journal: Journal, old: Hypothesis, new: Hypothesis, dropped: Collection[UUID]
) -> None:
    current = links_touching([old.id]).filter(superseded=False)
    links = with_ends(journal.workspace, current)
    if set(dropped) - {link.id for link in links}:
        raise InvalidField("drop_relationship_ids", "Name only links that it has now.")
    copies = [
        Relationship(
            **journal.stamp,
            source=new if link.source_id == old.id else link.source,
            target=new if link.target_id == old.id else link.target,
            relationship_type=link.relationship_type,
            metadata=link.metadata,
        )
        for link in links
        if link.id not in dropped
    ]
    for link in map(journal.rows.hold, links):
        link.superseded, link.cluster = True, None
    for copy in copies:
        store_link(journal, copy)
    regroup_rivals({end for link in (*links, *copies) for end in (link.source_id, link.target_id)})


def _copy_plan_files(journal: Journal, old: Hypothesis, new: Hypothesis) -> None:
    """The text that it inherits may show them."""
    for each in attachments_of(old).filter(in_plan=True):
        kept = ("name", "size", "sha256", "shown_as", "width", "height", "in_plan")
        values = {name: getattr(each, name) for name in kept}
        journal.rows.add(Attachment(**journal.stamp, **values, hypothesis=new))


def supersede(journal: Journal, old: Hypothesis, revision: Revision) -> Hypothesis:
    lifecycle.check_not_archived(old.is_archived)
    lifecycle.check_not_revised(old.status)
    if old.is_in_blind_round:
        message = "Revising ended the blind round, so its forecasts are now in view."
        journal.warnings.append(Notice(code="blind_round_ended", message=message))
    new = insert_hypothesis(
        journal,
        revision,
        **{name: getattr(old, name) for name in INHERITED},
        parent=old,
        rationale=revision.rationale,
        lineage=old.lineage,
        revision=old.revision + 1,
    )
    set_status(journal, old, Status.REVISED)
    journal.record(Revised(new_hypothesis_id=new.id, rationale=revision.rationale), old)
    _copy_links(journal, old, new, revision.drop_relationship_ids)
    _copy_plan_files(journal, old, new)
    return new


def revise_hypothesis(actor: Actor, hypothesis_id: Id, revision: Revision) -> Written[Hypothesis]:
    with writing(actor) as journal:
        journal.lock_workspace()
        old = journal.lock(hypothesis_id)
        new = supersede(journal, old, revision)
        if is_same_text(new.statement, old.statement) and not revision.retest:
            message = (
                "The statement is unchanged. Reword it, or say that you mean to test the same "
                "claim afresh. To change only its details, edit it instead."
            )
            journal.flag_slip("statement", Notice(code="unchanged_statement", message=message))
        board = old.board_id and hold_board(journal, old.board_id)
        if board and not board.investigation.final_verdict:
            join(board, new)
        return journal.written(new)

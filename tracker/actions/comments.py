"""Commenting."""

from tracker.access.actor import Actor
from tracker.actions.inputs import NewComment
from tracker.actions.journal import Written
from tracker.actions.writing import writing
from tracker.method import lifecycle
from tracker.method.events.hypotheses import CommentAdded
from tracker.method.roles import Power
from tracker.models import Comment
from tracker.queries.lookup import Id


def add_comment(actor: Actor, hypothesis_id: Id, new: NewComment) -> Written[Comment]:
    with writing(actor, Power.COMMENT) as journal:
        hypothesis = journal.lock(hypothesis_id)
        lifecycle.check_not_archived(hypothesis.is_archived)
        event = journal.record(CommentAdded(content=new.content), hypothesis)
        comment = Comment(**journal.stamp, id=event.id, hypothesis=hypothesis, content=new.content)
        return journal.written(journal.rows.add(comment))

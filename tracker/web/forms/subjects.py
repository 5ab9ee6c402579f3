"""Forms on a hypothesis or an investigation alike: comments, following and handing over."""

from contextlib import AbstractContextManager
from typing import Any

from tracker.actions import comments, following, inputs
from tracker.actions.attachments import Placement
from tracker.actions.reviews.inputs import Handover
from tracker.actions.writing import holding
from tracker.forms.fields import Participant, Prose, Text
from tracker.method.errors import NotFound
from tracker.method.roles import Power, Role
from tracker.models import Subject
from tracker.queries.lookup import Id, find
from tracker.queries.participants import MOST_OFFERED, reachable
from tracker.queries.reviews import comments_on
from tracker.queries.subjects import SubjectId, get_subject
from tracker.web.forms.base import ActionForm
from tracker.web.forms.with_files import WithFiles
from tracker.web.requests import Request


def is_chosen(choice: str) -> bool:
    if choice not in ("follow", "leave"):
        raise NotFound("You can follow or leave.")
    return choice == "follow"


class SubjectForm(ActionForm):
    def __init__(
        self,
        request: Request,
        data: Any = None,
        files: Any = None,
        *,
        noun: str,
        id: Id | Subject,
        **ids: Any,
    ) -> None:
        workspace = request.actor.workspace
        self.subject = (
            id if isinstance(id, Subject) else get_subject(workspace, SubjectId(noun, id))
        )
        self.wanted = SubjectId.of(self.subject)
        super().__init__(request, data, files, noun=noun, id=self.subject.id, **ids)

    @classmethod
    def hold_record(cls, request: Request, ids: dict[str, Any]) -> AbstractContextManager[None]:
        return holding(request.actor, **{f"{ids['noun']}_id": ids["id"]})

    def home(self) -> str:
        return self.subject.page_path


class CommentForm(SubjectForm, WithFiles):
    """Its address may name `reply_to`, `evidence_id` or `check_id`."""

    route = "comment"
    template_name = "forms/comment.html"
    needs = Power.COMMENT
    title = submit_label = "Comment"
    content = Prose("Comment", required=True, hint="A question or a remark. It isn’t evidence.")

    def prepare(self) -> None:
        asked = self.request.GET
        self.about = {name: asked.get(name) for name in ("reply_to", "evidence_id", "check_id")}
        if self.about["reply_to"]:
            self.title = self.submit_label = self.fields["content"].label = "Reply"
            del self.fields["content"].widget.attrs["placeholder"]
        elif any(self.about.values()):
            self.confirmation = "Added to the discussion."

    def spoken_name(self) -> str:
        """Several of these can be open at once, and a screen reader lists forms by name."""
        topics = {"evidence_id": "Comment on evidence", "check_id": "Comment on a check"}
        return next((name for key, name in topics.items() if key in self.request.GET), self.title)

    def place_of_files(self, made: Any) -> tuple[Subject, Placement]:
        return self.subject, Placement(comment_id=made.id)

    def mentionable(self) -> Any:
        return reachable(self.actor.workspace).exclude(name=self.actor.name)[:MOST_OFFERED]

    def submit(self) -> Any:
        return comments.add_comment(
            self.actor, self.wanted, self.build(inputs.NewComment, **self.about)
        )


class EditCommentForm(CommentForm):
    route = "edit_comment"
    title = "Edit your comment"
    submit_label = "Save"
    only_edits = True

    def prepare(self) -> None:
        self.comment = find(comments_on(self.subject), self.ids["comment_id"], "comment")
        self.initial["content"] = self.comment.content

    def submit(self) -> Any:
        changes = self.build(inputs.CommentChanges)
        return comments.edit_comment(self.actor, self.wanted, self.comment.id, changes)


class DeleteCommentForm(SubjectForm):
    route = "delete_comment"
    needs = Power.COMMENT
    title = "Delete your comment"
    intro = "Pages will show that it was deleted. The log, which is never edited, keeps its words."
    submit_label = "Delete"
    is_destructive = True

    def submit(self) -> Any:
        return comments.delete_comment(self.actor, self.wanted, self.ids["comment_id"])


class FollowForm(SubjectForm):
    route = "follow"
    needs = Power.COMMENT

    def prepare(self) -> None:
        self.following = is_chosen(self.ids["choice"])
        self.title = self.submit_label = "Follow" if self.following else "Unfollow"
        self.confirmation = (
            "You will hear of its verdicts, reviews and comments."
            if self.following
            else "You will hear only what is asked of you."
        )

    def submit(self) -> Any:
        return following.follow_subject(self.actor, self.wanted, self.following)


class HandOverForm(SubjectForm):
    route = "hand_over"
    title = submit_label = "Hand over"
    intro = "The new owner gets its news and its heartbeat rows. Its author and its scores stay."
    owner = Participant("New owner", "Choose…", required=True)
    note = Text("What should they know?")

    def prepare(self) -> None:
        owner = self.subject.owner
        self.offer_people("owner", lambda each: each.name != owner and each.role != Role.VIEWER)

    def rests_on(self) -> dict[str, str]:
        return {"Owner": self.subject.owner}

    def submit(self) -> Any:
        written = following.hand_over(self.actor, self.wanted, self.build(Handover))
        self.confirmation = f"Handed over to {written.value.owner}."
        return written

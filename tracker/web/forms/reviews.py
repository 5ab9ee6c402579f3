"""Asking for a review, giving one, and taking either back."""

from typing import Any

from tracker.actions.inputs import Reason
from tracker.actions.journal import Written
from tracker.actions.reviews import decisions, inputs, requests
from tracker.forms.fields import Choice, Participant, Text, TextOrJson, Tick
from tracker.method.lifecycle import VERDICTS
from tracker.method.review import Decision, HoldCode, Stage
from tracker.method.roles import Power
from tracker.models import Hypothesis, Investigation
from tracker.queries.discussion import Discussion
from tracker.queries.lookup import find
from tracker.queries.relationships import neighbourhood
from tracker.queries.review_basis import awaited_in_words, findings_in_words, plan_in_words
from tracker.queries.reviews import reviews_of, why_not_review
from tracker.web.forms.subjects import SubjectForm

STAGES = [(Stage.PLAN.value, "The plan"), (Stage.CONCLUSION.value, "The conclusion")]
_NONE = "none"
_TOLD = ("left_open_for_review", HoldCode.OPEN_OBJECTION)


class StagedForm(SubjectForm):
    stage = Choice("Of", STAGES)

    def offer_stages(self, likely: str) -> None:
        """Once it is concluded, only that can be reviewed."""
        self.suggest(stage=likely)
        if self.subject.is_concluded and self.data.get("stage") != Stage.PLAN:
            self.offer("stage", STAGES[1:])
            self.suggest(stage=Stage.CONCLUSION.value)


class RequestReviewForm(StagedForm):
    route = "request_review"
    template_name = "forms/request_review.html"
    title = submit_label = "Ask for review"
    reviewer = Participant("Reviewer", "Any member")
    note = Text("What should they look at?")
    verdict = Choice(
        "Their approval concludes it as",
        [(_NONE, "Nothing yet"), *((each.value, each.capitalize()) for each in VERDICTS)],
        initial=_NONE,
        required=False,
    )
    outcome = TextOrJson("Outcome", hint="What was found, in a sentence or two")
    with_null_rival = Tick("Conclude its null hypothesis too", initial=True)
    field_for = {"proposed": "verdict"}

    def prepare(self) -> None:
        subject, name = self.subject, self.actor.name
        self.offer_stages(Discussion(subject, name).likely_stage.value)
        self.offer_people(
            "reviewer", lambda each: each.name != name and not why_not_review(each.name, subject)
        )
        is_open = isinstance(subject, Hypothesis) and subject.is_open
        null = isinstance(subject, Hypothesis) and is_open and neighbourhood(subject).null_rival
        if not (null and null.is_open):
            del self.fields["with_null_rival"]
        if not is_open:
            del self.fields["verdict"], self.fields["outcome"]

    def rests_on(self) -> dict[str, str]:
        return {"Title": self.subject.title}

    def _proposed(self) -> dict[str, Any] | None:
        typed = self.cleaned_data
        if typed["stage"] == Stage.PLAN or typed.get("verdict", _NONE) in (_NONE, ""):
            return None
        return {
            name: typed[name] for name in ("verdict", "outcome", "with_null_rival") if name in typed
        }

    def submit(self) -> Any:
        new = self.build(inputs.HypothesisRequest, proposed=self._proposed())
        written = requests.request_review(self.actor, self.wanted, new)
        self.confirmation = f"Asked {written.value.reviewer or 'every member'} for a review."
        return written


class WithdrawRequestForm(SubjectForm):
    route = "withdraw_request"
    title = submit_label = "Withdraw the request"

    def submit(self) -> Any:
        return requests.withdraw_request(self.actor, self.wanted, self.ids["request_id"])


class ReviewForm(StagedForm):
    route = "give_review"
    template_name = "forms/review.html"
    needs = Power.COMMENT
    is_embedded = True
    title = "Your review"
    submit_label = "Submit review"
    decision = Choice(
        "Decision",
        [
            (Decision.APPROVE.value, "Approve"),
            (Decision.OBJECT.value, "Object"),
            (Decision.ASK_FOR_CHECK.value, "Ask for a check"),
        ],
    )
    note = Text("Note", rows=3)

    def prepare(self) -> None:
        discussion = Discussion(self.subject, self.actor.name)
        self.offer_stages(discussion.stage_to_review.value)
        self.awaited = awaited_in_words(self.subject, discussion.proposal)
        self.findings = findings_in_words(self.subject)
        subject = self.subject
        self.fields["note"].widget.attrs["placeholder"] = (
            f"Needed to object, or to ask {subject.owner} for a check"
        )
        is_closed = subject.is_concluded and not (
            isinstance(subject, Investigation) and subject.is_open_for_work
        )
        # A form that was opened before the verdict may still ask for a check.
        if is_closed and self.data.get("decision") != Decision.ASK_FOR_CHECK:
            self.offer(
                "decision",
                [(Decision.APPROVE.value, "Confirm"), (Decision.OBJECT.value, "Dispute")],
            )
            self.fields["note"].widget.attrs["placeholder"] = "Needed to dispute"

    def rests_on(self) -> dict[str, str]:
        """An approval is of what the reviewer read."""
        return {**plan_in_words(self.subject), **self.findings, "Approval gives": self.awaited}

    def matters(self, label: str) -> bool:
        is_crowded_out = label.startswith("Evidence ") and label not in self.findings
        return self.data.get("decision") == Decision.APPROVE and not is_crowded_out

    def stale_message(self) -> str:
        if self.subject.is_concluded and any(each.label == "Verdict" for each in self.differences):
            return (
                "This was concluded after you opened the page, so your approval was not saved. "
                "Read the verdict, then submit again to confirm it."
            )
        return (
            "This changed after you opened the page, so your approval would have been stale, and "
            "was not saved. Read what is new, then submit it again if it still holds."
        )

    def submit(self) -> Any:
        review, warnings = decisions.give_review(
            self.actor, self.wanted, self.build(inputs.NewReview)
        )
        self.destination = self.subject.page_path
        self.confirmation = f"You {review.did}."
        # The page listed the cautions, and shows what the gate lacks.
        return Written(review, [each for each in warnings if each.code in _TOLD])


class WithdrawReviewForm(SubjectForm):
    route = "withdraw_review"
    needs = Power.COMMENT
    title = "Withdraw your review"
    submit_label = "Withdraw"
    note = Text("Why, if you want to say")

    def prepare(self) -> None:
        review = find(reviews_of(self.subject), self.ids["review_id"], "review")
        self.intro = f"You {review.did}, and that will stop counting."
        if review.before_evidence and review.decision == Decision.APPROVE:
            self.intro += " Once there is evidence, no new approval can stand in for this one."

    def submit(self) -> Any:
        withdrawal = self.build(inputs.Withdrawal)
        return decisions.withdraw_review(self.actor, self.wanted, self.ids["review_id"], withdrawal)


class DismissReviewForm(SubjectForm):
    route = "dismiss_review"
    needs = Power.ADMINISTER
    title = "Dismiss this review"
    intro = "It stays visible with your reason, and stops counting. Its reviewer is told."
    submit_label = "Dismiss"
    is_destructive = True
    reason = Text("Reason", required=True)

    def submit(self) -> Any:
        why = self.build(Reason)
        return decisions.dismiss_review(self.actor, self.wanted, self.ids["review_id"], why)

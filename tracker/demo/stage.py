"""Short ways for a scene to act. Authors are roles, and every confidence is illustrative."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from tracker.access.actor import Actor
from tracker.actions import (
    comments,
    evidence,
    forecasts,
    hypotheses,
    inputs,
    insights,
    relationships,
    revisions,
)
from tracker.actions.reviews import decisions, requests
from tracker.actions.reviews.inputs import HypothesisRequest, NewReview
from tracker.method.policy import LENIENT, STRICT
from tracker.method.roles import Power
from tracker.models import Comment, Evidence, Hypothesis, Review, Subject, User, Workspace
from tracker.queries.gate import gate_of
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.subjects import SubjectId

Scene = Iterator[float]


class Stage:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.now = datetime.min.replace(tzinfo=UTC)

    def person(self, role: str) -> "Player":
        # Never saved: the demo must not leave an account that someone could sign in to.
        return Player(self, role, User(username=role))

    def agent(self, name: str) -> "Player":
        return Player(self, name, None)

    def in_days(self, days: int) -> date:
        return (self.now + timedelta(days=days)).date()


@dataclass
class Player:
    stage: Stage
    name: str
    user: User | None

    @property
    def actor(self) -> Actor:
        self.stage.now += timedelta(seconds=40)
        policy = STRICT if self.user else LENIENT
        return Actor(
            self.stage.workspace, self.name, Power.ADMINISTER, policy, self.user, at=self.stage.now
        )

    def claim(
        self, statement: str, confidence: float | None, wrong_if: str = "", **more: Any
    ) -> Hypothesis:
        new = inputs.NewHypothesis(
            statement=statement, confidence=confidence, falsification_criteria=wrong_if, **more
        )
        return hypotheses.create_hypothesis(self.actor, new).value

    def test(self, *claims: Hypothesis) -> None:
        for claim in claims:
            hypotheses.start_testing(self.actor, claim.id, inputs.HypothesisChanges())

    def change(self, claim: Hypothesis, **changes: Any) -> None:
        hypotheses.update_hypothesis(self.actor, claim.id, inputs.HypothesisChanges(**changes))

    def forecast(self, claim: Hypothesis, probability: float, rationale: str = "") -> None:
        new = forecasts.NewForecast(probability=probability, rationale=rationale)
        forecasts.give_forecast(self.actor, claim.id, new)

    def add_evidence(
        self,
        claim: Hypothesis,
        kind: str,
        content: str,
        source: str,
        to: float | None = None,
        **more: Any,
    ) -> Evidence:
        new = inputs.NewEvidence.model_validate(
            {"evidence_type": kind, "content": content, "source": source, "confidence": to, **more}
        )
        return evidence.add_evidence(self.actor, claim.id, new).value

    def link(self, source: Hypothesis, kind: str, target: Hypothesis, **metadata: Any) -> None:
        new = inputs.NewRelationship.model_validate(
            {
                "relationship_type": kind,
                "target_hypothesis_id": target.id,
                "metadata": metadata or None,
            }
        )
        relationships.link_hypotheses(self.actor, source.id, new)

    def conclude(self, claim: Hypothesis, verdict: str, outcome: str = "", **more: Any) -> None:
        current = get_hypothesis(self.stage.workspace, claim.id)
        cautions = [caution.code for caution in gate_of(current, verdict).cautions]
        changes = inputs.HypothesisChanges.model_validate(
            {"status": verdict, "outcome": outcome, **more}
        )
        hypotheses.update_hypothesis(self.actor, claim.id, changes, acknowledged=cautions)

    def revise(self, claim: Hypothesis, statement: str, rationale: str, **more: Any) -> Hypothesis:
        revision = inputs.Revision(statement=statement, rationale=rationale, **more)
        return revisions.revise_hypothesis(self.actor, claim.id, revision).value

    def comment(self, subject: Subject, content: str, **more: Any) -> Comment:
        new = inputs.NewComment(content=content, **more)
        return comments.add_comment(self.actor, SubjectId.of(subject), new).value

    def ask_for_review(self, subject: Subject, stage: str, **more: Any) -> None:
        new = HypothesisRequest.model_validate({"stage": stage, **more})
        requests.request_review(self.actor, SubjectId.of(subject), new)

    def review(self, subject: Subject, stage: str, decision: str, note: str = "") -> Review:
        new = NewReview.model_validate({"stage": stage, "decision": decision, "note": note})
        return decisions.give_review(self.actor, SubjectId.of(subject), new).value

    def learn(
        self, channel: str, kind: str, content: str, *about: Hypothesis, **metadata: Any
    ) -> None:
        new = inputs.NewInsight.model_validate(
            {
                "channel": channel,
                "insight_type": kind,
                "content": content,
                "metadata": metadata or None,
                "hypothesis_ids": [claim.id for claim in about],
            }
        )
        insights.create_insight(self.actor, new)

    def aim(self, channel: str, goal: str) -> None:
        insights.create_channel(self.actor, inputs.NewChannel(name=channel, goal=goal))

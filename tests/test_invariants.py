"""Any sequence of actions, allowed or refused, leaves the record consistent."""

from collections import Counter

import pytest
from django.db import transaction
from django.db.models import Q
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)
from pydantic import TypeAdapter

from tests.conftest import configure, make_member, make_workspace
from tests.support.snapshot import everything_stored
from tracker.access.actor import Actor
from tracker.actions import (
    comments,
    evidence,
    following,
    forecasts,
    heartbeat,
    hypotheses,
    inputs,
    insights,
    relationships,
)
from tracker.actions.investigations import checks, explanations, results, verdicts
from tracker.actions.investigations import inputs as board_inputs
from tracker.actions.reviews import decisions, requests
from tracker.actions.reviews.inputs import Handover, HypothesisRequest, NewReview, Withdrawal
from tracker.actions.revisions import revise_hypothesis
from tracker.method import board_data
from tracker.method.errors import Refusal
from tracker.method.lifecycle import OPEN, VERDICTS, Status
from tracker.method.links import RelationshipType
from tracker.method.review import Decision, Stage
from tracker.method.rivals import clusters
from tracker.method.roles import Power
from tracker.models import (
    Check,
    Event,
    Evidence,
    Explanation,
    Hypothesis,
    Investigation,
    Relationship,
    Review,
    Tag,
)
from tracker.queries.subjects import SubjectId
from tracker.queries.verification import discrepancies

authors = st.sampled_from(["one", "two"])
confidences = st.sampled_from([0, 0.2, 0.5, 0.95, 1])
texts = st.sampled_from(["a", "b"])
PERMANENT = (
    "statement",
    "falsification_criteria",
    "confidence",
    "verdict",
    "concluded_at",
    "frozen_gate",
    "opening_forecast",
    "last_forecast",
    "ledger",
)
BOARD_JSON = {
    (model, column): TypeAdapter(kind)
    for model, column, kind in (
        (Investigation, "leads", list[board_data.StoredLead]),
        (Investigation, "final_verdict", board_data.Verdict | None),
        (Investigation, "provisional_verdict", board_data.Verdict | None),
        (Explanation, "ruling", board_data.Ruling | None),
        (Check, "result", board_data.Result | None),
        (Check, "cells", dict[str, board_data.Cell]),
        (Check, "retractions", list[board_data.RetractedResult]),
    )
}


class Record(RuleBasedStateMachine):
    claims = Bundle("claims")
    findings = Bundle("findings")
    links = Bundle("links")
    boards = Bundle("boards")
    seen = Counter()

    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.workspace = make_workspace("team")
        self.person = make_member(self.workspace, "person", "admin")
        self.conclusions = {}
        self.settled = set()
        self.history = []

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def attempt(self, action, author, *arguments):
        before = everything_stored()
        actor = Actor.of_command(self.workspace, author)
        if author == "person":
            actor = Actor.of_person(self.workspace, self.person, Power.ADMINISTER)
        try:
            written = action(actor, *arguments)
        except Refusal:
            assert everything_stored() == before
            return multiple()
        self.seen[action.__name__] += 1
        return written.value if written else None

    @initialize(target=claims)
    def start(self):
        made = [self.create("one", confidence) for confidence in (None, 0.4, 0.7)]
        for claim in made[1:]:
            self.start_testing("one", claim)
        return multiple(*made)

    @rule(target=claims, author=authors, confidence=st.none() | confidences)
    def create(self, author, confidence):
        new = inputs.NewHypothesis(
            statement="a", null_hypothesis="b", confidence=confidence, tags=["a"]
        )
        return self.attempt(hypotheses.create_hypothesis, author, new)

    @rule(
        author=authors,
        claim=claims,
        changes=st.fixed_dictionaries(
            {},
            optional={
                "status": st.sampled_from([*map(str, Status), "archived"]),
                "confidence": confidences,
                "statement": texts,
                "falsification_criteria": st.none() | texts,
                "tags": st.lists(texts),
            },
        ),
    )
    def update(self, author, claim, changes):
        self.attempt(
            hypotheses.update_hypothesis, author, claim.id, inputs.HypothesisChanges(**changes)
        )

    @rule(author=authors, claim=claims)
    def start_testing(self, author, claim):
        self.attempt(hypotheses.start_testing, author, claim.id, inputs.HypothesisChanges())

    @rule(author=authors, claim=claims, verdict=st.sampled_from(VERDICTS))
    def conclude(self, author, claim, verdict):
        self.update(author, claim, {"status": verdict.value})

    @rule(author=authors, claim=claims, probability=confidences, is_blind=st.booleans())
    def forecast(self, author, claim, probability, is_blind):
        asking = forecasts.ForecastRequest(forecasters=["person"], blind=is_blind)
        self.attempt(forecasts.request_forecasts, author, claim.id, asking)
        new = forecasts.NewForecast(probability=probability)
        self.attempt(forecasts.give_forecast, author, claim.id, new)

    @rule(claim=claims)
    def archive_and_restore(self, claim):
        before = list(Hypothesis.objects.order_by("id").values())
        if Hypothesis.objects.get(id=claim.id).board_id:
            # A board shares confidence out again among whatever still stands.
            return self.update("one", claim, {"is_archived": len(before) % 2 == 0})
        was = Hypothesis.objects.get(id=claim.id).is_archived
        for state in (not was, was):
            self.update("one", claim, {"is_archived": state})
            expected = [
                {**row, "is_archived": state} if row["id"] == claim.id else row for row in before
            ]
            assert list(Hypothesis.objects.order_by("id").values()) == expected
        return None

    @rule(target=boards, members=st.lists(claims, min_size=1, max_size=3), exclusive=st.booleans())
    def investigate(self, members, exclusive):
        new = board_inputs.NewInvestigation(
            question="Why?", exclusive=exclusive, hypothesis_ids=[each.id for each in members]
        )
        return self.attempt(explanations.open_investigation, "one", new)

    @rule(
        board=boards,
        expects=st.lists(st.sampled_from("xy"), min_size=3, max_size=3),
        retract=st.booleans(),
    )
    def run_check(self, board, expects, retract):
        where, predictions = board.investigation.id, dict(zip(board.by_key, expects, strict=False))
        new = board_inputs.NewCheck(question="Which?", outcomes=["x", "y"], predictions=predictions)
        if isinstance(check := self.attempt(checks.add_check, "two", where, new), Check):
            self.attempt(
                results.record_result, "two", where, check.id, board_inputs.NewResult(outcome="x")
            )
            if retract:
                self.attempt(
                    results.retract_result, "one", where, check.id, inputs.Reason(reason="x")
                )

    @rule(board=boards, act=st.sampled_from(["rule out", "found", "not_found", "again"]))
    def converge(self, board, act):
        where, first = board.investigation.id, board.rows[0].key
        if act == "rule out":
            self.attempt(explanations.rule_out, "one", where, first, inputs.Reason(reason="x"))
        elif act == "again":
            self.attempt(
                explanations.reinvestigate,
                "one",
                where,
                board_inputs.Sequel(explanation_ids=[first]),
            )
        else:
            new = board_inputs.NewVerdict(
                result=act, summary="x", cause_ids=[first] * (act == "found")
            )
            self.attempt(verdicts.give_verdict, "one", where, new)

    @rule(
        target=findings,
        author=authors,
        claim=claims,
        kind=st.sampled_from(["supporting", "contradicting", "neutral"]),
        way=st.sampled_from(
            [{}, {"confidence": 0.3}, {"auto_update": True}, {"likelihood_ratio": 4}]
        ),
        is_test=st.booleans(),
    )
    def add_evidence(self, author, claim, kind, way, is_test):
        new = inputs.NewEvidence(content="x", evidence_type=kind, tests_criteria=is_test, **way)
        return self.attempt(evidence.add_evidence, author, claim.id, new)

    @rule(author=authors, finding=findings, confidence=st.none() | confidences)
    def retract(self, author, finding, confidence):
        retraction = inputs.Retraction(reason="x", confidence=confidence)
        self.attempt(
            evidence.retract_evidence, author, finding.hypothesis_id, finding.id, retraction
        )

    @rule(target=links, source=claims, other=claims, kind=st.sampled_from(RelationshipType))
    def link(self, source, other, kind):
        new = inputs.NewRelationship(relationship_type=kind, target_hypothesis_id=other.id)
        return self.attempt(relationships.link_hypotheses, "two", source.id, new)

    @rule(claim=claims)
    def split(self, claim):
        part = [inputs.NewHypothesis(statement="part", confidence=0.1)]
        link = inputs.Link(relationship_type="decomposes_into")
        self.attempt(relationships.link_new_hypotheses, "one", claim.id, link, part)
        self.attempt(hypotheses.apply_ceiling, "one", claim.id)

    @rule(target=claims, claim=claims)
    def null_rival(self, claim):
        return self.attempt(relationships.rival_from_null, "two", claim.id)

    @rule(link=links)
    def unlink(self, link):
        self.attempt(relationships.unlink_hypotheses, "one", link.source_id, link.id)

    @rule(target=claims, author=authors, claim=claims)
    def revise(self, author, claim):
        return self.attempt(
            revise_hypothesis, author, claim.id, inputs.Revision(statement="b", rationale="x")
        )

    @rule(claim=claims)
    def void(self, claim):
        self.attempt(hypotheses.void_conclusion, "one", claim.id, inputs.Reason(reason="x"))

    @rule(author=authors, claim=claims)
    def take_note(self, author, claim):
        self.attempt(
            comments.add_comment, author, SubjectId.of(claim), inputs.NewComment(content="x")
        )
        self.attempt(heartbeat.acknowledge_flag, author, claim.id, "audit")
        self.attempt(heartbeat.acknowledge_hypothesis, author, claim.id, 2**62)
        note = inputs.NewInsight(
            channel="a", insight_type="bias", content="x", hypothesis_ids=[claim.id]
        )
        self.attempt(insights.create_insight, author, note)
        self.attempt(heartbeat.finish_heartbeat, author, None)

    @rule(mode=st.sampled_from(["advisory", "advisory", "enforced"]))
    def set_gate(self, mode):
        configure(self.workspace, gate_mode=mode)
        self.workspace.refresh_from_db()

    @rule(needed=st.sampled_from(["off", "off", "agents"]))
    def require_review(self, needed):
        configure(self.workspace, require_review=needed)
        self.workspace.refresh_from_db()

    @rule(claim=claims, verdict=st.none() | st.sampled_from(VERDICTS), is_approved=st.booleans())
    def propose(self, claim, verdict, is_approved):
        new = HypothesisRequest(stage="conclusion", proposed=verdict and verdict.value)
        self.attempt(requests.request_review, "one", SubjectId.of(claim), new)
        if is_approved:
            self.review(claim, "person", "conclusion", "approve", is_withdrawn=False)

    @rule(
        subject=claims | boards,
        reviewer=st.sampled_from(["person", "person", "three"]),
        stage=st.sampled_from(Stage),
        decision=st.sampled_from(Decision),
        is_withdrawn=st.booleans(),
    )
    def review(self, subject, reviewer, stage, decision, is_withdrawn):
        wanted = SubjectId.of(getattr(subject, "investigation", subject))
        new = NewReview(stage=stage, decision=decision, note="x")
        review = self.attempt(decisions.give_review, reviewer, wanted, new)
        if isinstance(review, Review) and is_withdrawn:
            self.attempt(decisions.withdraw_review, reviewer, wanted, review.id, Withdrawal())

    @rule(subject=claims | boards, owner=st.sampled_from(["one", "person"]))
    def hand_over(self, subject, owner):
        wanted = SubjectId.of(getattr(subject, "investigation", subject))
        self.attempt(following.hand_over, "two", wanted, Handover(owner=owner))

    @rule(board=boards)
    def void_board(self, board):
        self.attempt(
            verdicts.void_verdict, "one", board.investigation.id, inputs.Reason(reason="x")
        )

    @invariant()
    def a_verdict_is_disputed_just_while_an_objection_stands(self):
        objections = Review.objects.filter(decision="object", state="standing")
        objected_to = {each.subject_id for each in objections}
        for each in (*Hypothesis.objects.all(), *Investigation.objects.all()):
            is_disputed = bool(each.verdict) and each.id in objected_to
            assert (each.review_status == "disputed") == is_disputed
            assert each.distrust or not is_disputed

    @invariant()
    def no_approval_of_a_conclusion_stands_over_evidence_that_it_didnt_see(self):
        approvals = Review.objects.filter(
            decision="approve", stage="conclusion", state="standing", hypothesis__status__in=OPEN
        )
        for each in approvals:
            later = Q(created_at__gt=each.created_at) | Q(retracted_at__gt=each.created_at)
            assert not each.hypothesis.evidence.filter(later).exists()

    @invariant()
    def under_required_review_no_agent_concludes_unapproved(self):
        settled = Hypothesis.objects.filter(verdict__in=("supported", "refuted"))
        fresh = set(settled.values_list("id", flat=True)) - self.settled
        self.settled |= fresh
        if self.workspace.require_review == "agents":
            approved = Review.objects.filter(decision="approve", by_person=True, state="standing")
            for each in settled.filter(id__in=fresh):
                own_or_boards = Q(hypothesis=each) | Q(investigation__explanations__hypothesis=each)
                assert approved.filter(own_or_boards, stage="conclusion").exists()

    @invariant()
    def no_conclusion_ever_changes(self):
        now = {
            row[0]: row
            for row in Hypothesis.objects.exclude(verdict=None).values_list("id", *PERMANENT)
        }
        assert self.conclusions.items() <= now.items()
        self.conclusions = now

    @invariant()
    def counts_match_rows(self):
        rows = list(Evidence.objects.all())
        for claim in Hypothesis.objects.all():
            own = [row for row in rows if row.hypothesis_id == claim.id]
            standing = [row for row in own if not row.retracted_at]
            assert Counter(claim.evidence_counts) == Counter(row.evidence_type for row in standing)
            assert claim.criteria_test_count == sum(row.tests_criteria for row in standing)
            assert sorted(row.number for row in own) == list(range(1, claim.evidence_total + 1))
        tagged = {(claim.id, tag) for claim in Hypothesis.objects.all() for tag in claim.tags}
        assert set(Tag.objects.values_list("hypothesis", "name")) == tagged

    @invariant()
    def events_only_grow_and_reproduce_the_state(self):
        log = list(
            Event.objects.order_by("sequence").values_list("hypothesis", "event_type", "data")
        )
        assert log[: len(self.history)] == self.history
        self.history = log
        assert list(discrepancies(self.workspace)) == []

    @invariant()
    def a_boards_json_is_what_its_types_say(self):
        for (model, column), adapter in BOARD_JSON.items():
            for value in model.objects.values_list(column, flat=True):
                assert adapter.validate_python(value, strict=True) == value

    @invariant()
    def cluster_labels_match_the_rivalries(self):
        links = list(Relationship.objects.select_related("source", "target"))
        assert all(
            link.superseded == ("revised" in (link.source.status, link.target.status))
            for link in links
        )
        current = [
            link
            for link in links
            if link.relationship_type == "competes_with" and not link.superseded
        ]
        assert {link for link in links if link.cluster} == set(current)
        groups = clusters((link.source_id, link.target_id) for link in current)
        labels = [{link.cluster for link in current if link.source_id in group} for group in groups]
        assert all(len(label) == 1 for label in labels)
        assert len(set().union(*labels)) == len(groups)


@pytest.mark.django_db
@pytest.mark.slow
def test_the_record_stays_consistent():
    quick = settings(
        max_examples=25, stateful_step_count=30, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Record, settings=quick)
    # Were nearly every action refused, the invariants would hold for nothing.
    assert len(Record.seen) >= 18, Record.seen
    assert Record.seen["give_review"] >= 10, Record.seen

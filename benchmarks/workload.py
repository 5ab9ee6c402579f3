"""Half a year of a team's work, made through the real actions from a fixed seed."""

import random
from datetime import timedelta

from django.utils import timezone

from tracker.actions import heartbeat
from tracker.actions.evidence import retract_evidence
from tracker.actions.inputs import Retraction
from tracker.actions.investigations import checks, explanations, inputs, results, verdicts
from tracker.demo.stage import Stage
from tracker.queries.inbox import inbox_items

DAYS = 180
# Three authors write 60% of everything.
AUTHORS = {"lead": 25, "triage-agent": 20, "review-agent": 15} | {
    f"agent-{number}": 2 for number in range(20)
}
SERVICES = "checkout search billing gateway ledger mailer catalog login export sync upload feed"
PARTS = (
    "cache pool index queue certificate replica scheduler proxy lock migration quota resolver "
    "balancer cron compactor allocator shard webhook token sidecar"
)
FAULTS = "stale exhausted missing saturated expired lagging throttled misconfigured leaking stuck"
SYMPTOMS = "timeouts latency errors duplicates restarts stalls retries crashes backlog drift"


class Team:
    def __init__(self, workspace, marker):
        self.stage, self.marker = Stage(workspace), marker
        self.chance = random.Random(7)
        self.made = 0

    def word(self, words):
        return self.chance.choice(words.split())

    def someone(self):
        return self.stage.agent(*self.chance.choices(list(AUTHORS), AUTHORS.values()))

    def sentence(self):
        return (
            f"The {self.service} {self.word(PARTS)} is {self.word(FAULTS)} on host "
            f"{self.marker}{self.chance.randrange(99)}, which causes {self.word(SYMPTOMS)}"
        )

    def claim(self, author):
        self.made += 1
        return author.claim(
            self.sentence(),
            round(self.chance.uniform(0.2, 0.8), 2),
            f"The {self.word(SYMPTOMS)} go on after the {self.word(PARTS)} is replaced",
            context=f"Seen since the last release. {self.sentence()}.",
            channel=self.service,
            tags=[self.word(PARTS), self.word(SYMPTOMS)],
            deadline=self.stage.in_days(self.chance.randint(2, 20)) if self.happens(0.4) else None,
        )

    def happens(self, share):
        return self.chance.random() < share

    def work_on(self, author, claim, is_finished):
        author.test(claim)
        for _ in range(self.chance.randint(2, 8)):
            finder = author if self.happens(0.8) else self.someone()
            kind = self.word("supporting supporting supporting contradicting contradicting neutral")
            text = f"{self.sentence()}. Compared with the hour before, over 40 samples."
            found = finder.add_evidence(
                claim, kind, text, f"{self.word(PARTS)} metrics", auto_update=True
            )
        if self.happens(0.03):
            retract_evidence(author.actor, claim.id, found.id, Retraction(reason="Wrong host"))
        if self.happens(0.1):
            self.someone().comment(claim, "Did you compare with the other region?")
        if is_finished:
            verdict = self.word("supported supported refuted refuted refuted inconclusive")
            author.conclude(claim, verdict, f"Replaced the {self.word(PARTS)}")

    def investigate(self, author, is_finished):
        question = f"Why does {self.service} have {self.word(SYMPTOMS)}?"
        new = inputs.NewInvestigation(question=question, channel=self.service)
        board = explanations.open_investigation(author.actor, new).value.investigation.id
        rivals = [
            explanations.add_explanation(
                author.actor, board, inputs.NewExplanation(statement=self.sentence())
            ).value.key
            for _ in range(3)
        ]
        self.made += len(rivals)
        for number in range(5):
            expects = {key: ["yes" if number < 4 or key == rivals[0] else "no"] for key in rivals}
            new = inputs.NewCheck(
                question=f"Is the {self.word(PARTS)} {self.word(FAULTS)}?",
                outcomes=["yes", "no"],
                predictions=expects,
            )
            check = checks.add_check(author.actor, board, new).value
            if is_finished or number < 3:
                results.record_result(
                    author.actor, board, check.id, inputs.NewResult(outcome="yes")
                )
        if is_finished:
            verdict = inputs.NewVerdict(
                result="found", summary=self.sentence(), cause_ids=rivals[:1]
            )
            verdicts.give_verdict(author.actor, board, verdict)

    def take_up_something(self, room, finishes):
        author, self.service = self.someone(), self.word(SERVICES)
        shape = self.word("alone " * 12 + "rivals rivals rivals parts revision investigation")
        if room < 3 or shape == "alone":
            claims = [self.claim(author)]
        elif shape == "investigation":
            return self.investigate(author, self.happens(finishes))
        elif shape == "revision":
            self.made += 1
            claims = [author.revise(self.claim(author), self.sentence(), "Too broad")]
        else:
            claims = [self.claim(author) for _ in range(3)]
            for other in claims[1:]:
                kind = "competes_with" if shape == "rivals" else "decomposes_into"
                author.link(claims[0], kind, other)
        for claim in claims[::-1]:
            self.work_on(author, claim, self.happens(finishes))
        if self.happens(0.05):
            author.learn(self.service, "pattern", f"{self.sentence()}: look there first", claims[0])
        if self.happens(0.3):
            unread = inbox_items(self.stage.workspace, author.name)
            heartbeat.acknowledge_inbox(
                author.actor, unread.values_list("event__id", flat=True)[:40]
            )
        return None


def fill(workspace, hypotheses, marker):
    """Most old work is concluded, and most of the last two weeks' is still open."""
    team, today = Team(workspace, marker), timezone.now()
    while team.made < hypotheses:
        days_ago = 1 + DAYS * (1 - team.made / hypotheses)
        team.stage.now = max(team.stage.now, today - timedelta(days=days_ago))
        team.take_up_something(hypotheses - team.made, finishes=0.88 if days_ago > 14 else 0.3)

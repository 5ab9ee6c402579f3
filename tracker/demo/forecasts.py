"""Months of small, settled forecasts, so that there is a record to score. All invented."""

import random
from collections.abc import Callable

from tracker.demo.stage import Scene, Stage

SERVICES = {
    "release-agent": ("billing", "search", "catalogue", "accounts", "exports", "alerts", "reports"),
    "analysis-agent": ("invoices", "ranking", "pricing", "profiles", "imports", "mail", "metrics"),
}
CLAIMS = (
    "The {} release in week {} will need no rollback",
    "The {} backlog will be cleared by the end of week {}",
    "The {} error rate will stay under 0.1% through week {}",
    "The {} migration planned for week {} will finish in its window",
)
EACH = 24


def _forecaster(name: str, overconfidence: float, seed: int) -> Callable[[Stage], Scene]:
    def scene(stage: Stage) -> Scene:
        author, chance = stage.agent(name), random.Random(seed)
        for number in range(EACH):
            days_ago = 170 - number * 6 - chance.random() * 2
            yield days_ago
            service, true_odds = chance.choice(SERVICES[name]), chance.uniform(0.15, 0.85)
            stated = round(min(0.97, true_odds + overconfidence), 2)
            week = stage.now.isocalendar().week
            claim = author.claim(
                chance.choice(CLAIMS).format(service, week),
                stated,
                "The week’s report says otherwise.",
                channel="releases",
                tags=[service],
                deadline=stage.in_days(2),
            )
            author.test(claim)
            yield days_ago - 3.5
            came_true = chance.random() < true_odds
            kind = "supporting" if came_true else "contradicting"
            result = (
                f"The report for week {week} {'bears it out' if came_true else 'says otherwise'}."
            )
            author.add_evidence(
                claim, kind, result, "Weekly report", tests_criteria=True, auto_update=True
            )
            author.conclude(claim, "supported" if came_true else "refuted")

    return scene


SCENES = (_forecaster("release-agent", 0.25, seed=3), _forecaster("analysis-agent", 0, seed=8))

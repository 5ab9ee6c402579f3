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
CHANNELS = {"release-agent": "releases", "analysis-agent": "operations"}
EACH = 24


def _forecaster(name: str, overconfidence: float, seed: int) -> Callable[[Stage], Scene]:
    """A person forecasts beside the agent, and another confirms most of its verdicts."""

    def scene(stage: Stage) -> Scene:
        author, chance = stage.agent(name), random.Random(seed)
        for number in range(EACH):
            days_ago = 170 - number * 6 - chance.random() * 2
            yield days_ago
            service = chance.choice(SERVICES[name])
            true_odds = chance.choice((0.1, 0.15, 0.3, 0.7, 0.85, 0.9))
            stated = round(min(0.97, true_odds + overconfidence), 2)
            week = stage.now.isocalendar().week
            claim = author.claim(
                chance.choice(CLAIMS).format(service, week),
                stated,
                "The week’s report says otherwise.",
                channel=CHANNELS[name],
                tags=[service],
                deadline=stage.in_days(2),
            )
            hunch = min(0.95, max(0.05, true_odds + chance.uniform(-0.1, 0.1)))
            stage.person("on-call").forecast(claim, round(hunch * 20) / 20)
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
            if number % 8:
                stage.person("research-lead").review(claim, "conclusion", "approve")

    return scene


def blind_round(stage: Stage) -> Scene:
    """Whoever first signs in sees the others' forecasts only after giving one."""
    lead = stage.person("research-lead")
    yield 2
    claim = lead.claim(
        "A yearly plan will be chosen by a fifth of new paying teams",
        None,
        "Under 20% choose it in its first six weeks.",
        channel="onboarding",
        blind_forecasts=True,
    )
    lead.forecast(claim, 0.6, "Several teams have asked for one invoice a year.")
    yield 1.8
    stage.person("data-scientist").forecast(claim, 0.3, "Most new teams are too small to commit.")
    yield 1.1
    stage.agent("analysis-agent").forecast(
        claim, 0.8, "A quarter of trials open the page on discounts."
    )


SCENES = (
    _forecaster("release-agent", 0.55, seed=3),
    _forecaster("analysis-agent", 0, seed=8),
    blind_round,
)

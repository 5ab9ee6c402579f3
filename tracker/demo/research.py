"""A product team's work in progress. All of it is invented."""

from typing import Any

from tracker.actions import evidence, heartbeat, inputs, keys, relationships
from tracker.demo.stage import Scene, Stage
from tracker.method.roles import Scope


def onboarding_study(stage: Stage) -> Scene:
    """A formal study that is wrong once, revised twice and then split."""
    lead, analyst = stage.person("research-lead"), stage.agent("analysis-agent")
    yield 48
    lead.aim("onboarding", "Find out why new teams stall in their first week.")
    first = lead.claim(
        "A shorter sign-up form raises first-week activation",
        0.65,
        "Activation in the short-form arm is no higher than in the control after 4,000 sign-ups.",
        channel="onboarding",
        tags=["experiment", "activation"],
        null_hypothesis="The length of the form makes no difference to activation",
        experimental_design="Two arms, split by team, 2,000 sign-ups each.",
        significance_level=0.05,
        deadline=stage.in_days(14),
    )
    lead.test(first)
    yield 41
    analyst.add_evidence(
        first, "supporting", "Completed sign-ups rose from 61% to 68%.", "Funnel report", 0.72
    )
    yield 33
    analyst.add_evidence(
        first,
        "contradicting",
        "Activation is 23.1% against 22.8% in the control (p = 0.82). The extra sign-ups left.",
        "Experiment readout",
        0.15,
        tests_criteria=True,
    )
    lead.conclude(first, "refuted", "More people sign up, and no more of them stay.")
    lead.learn(
        "onboarding",
        "bias",
        "We read a gain at the top of the funnel as a gain at the bottom.",
        first,
    )
    yield 31
    second = lead.revise(
        first,
        "Sample data in a new account raises first-week activation",
        "The form was not the obstacle. Interviews point at the empty first screen.",
        confidence=0.5,
        falsification_criteria="Teams given sample data activate no more often than the rest.",
    )
    lead.test(second)
    yield 24
    analyst.add_evidence(
        second,
        "neutral",
        "No effect overall, but teams of one gain 9 points.",
        "Experiment readout",
        0.45,
    )
    yield 19
    third = lead.revise(
        second,
        "Sample data in a new account raises first-week activation for solo users",
        "The effect showed in one segment, after the fact, so it needs a fresh test of its own.",
        confidence=0.55,
        falsification_criteria="In a new cohort of solo users the gain is under 3 points.",
        null_hypothesis="The gain among solo users was chance",
        significance_level=0.05,
        deadline=stage.in_days(30),
    )
    opened, replaced, returned = (
        lead.claim(statement, confidence, wrong_if, channel="onboarding")
        for statement, confidence, wrong_if in (
            ("Solo users open the sample project on their first day", 0.8, "Fewer than half do."),
            (
                "Those who open it go on to add their own data",
                0.5,
                "No more do than in the control.",
            ),
            ("Those who add data come back within the week", 0.45, "Fewer than 40% return."),
        )
    )
    lead.link(third, "decomposes_into", opened)
    lead.link(third, "decomposes_into", replaced, critical=True, weight=2)
    lead.link(third, "decomposes_into", returned)
    chance = relationships.rival_from_null(lead.actor, third.id).value
    lead.change(chance, confidence=0.3, reason="Six segments were looked at, and one stood out.")
    lead.test(third, opened, replaced)
    yield 11
    analyst.add_evidence(
        opened, "supporting", "74% opened it within a day.", "Event log", 0.88, tests_criteria=True
    )
    analyst.add_evidence(
        third, "supporting", "First cohort: 31% against 25%, with 410 users.", "Cohort report", 0.68
    )
    yield 6
    analyst.add_evidence(
        third, "contradicting", "Second cohort: 26% against 25%.", "Cohort report", 0.58
    )
    analyst.add_evidence(
        replaced, "contradicting", "A third of them never delete the sample.", "Event log", 0.4
    )
    yield 2.2
    lead.add_evidence(
        third,
        "supporting",
        "Five of eight interviewees copied the sample’s layout.",
        "Interviews",
        0.66,
    )
    yield 0.3
    stage.person("data-scientist").comment(
        third, "The second cohort spans a holiday week. Should we add a third?"
    )
    heartbeat.finish_heartbeat(analyst.actor, None)


def flaky_builds(stage: Stage) -> Scene:
    """Rivals: one out, two level, one of them overdue."""
    engineer, triage = stage.person("on-call"), stage.agent("triage-agent")
    yield 17
    engineer.aim("builds", "Get the main branch to pass 99 times in 100.")
    engineer.learn(
        "builds",
        "prior",
        "Shared state between tests has been the cause about four times in ten.",
        prior=0.4,
    )
    more: dict[str, Any] = {"channel": "builds", "tags": ["flaky-tests"]}
    shared = triage.claim(
        "The nightly build fails because two tests share a database fixture",
        0.4,
        "It still fails when each test gets a database of its own.",
        deadline=stage.in_days(14),
        **more,
    )
    memory = engineer.claim(
        "The nightly build fails because the runner is short of memory",
        0.3,
        "Failing runs peak no higher than passing ones.",
        deadline=stage.in_days(19),
        **more,
    )
    clock = triage.claim(
        "The nightly build fails because it runs across midnight",
        0.2,
        "It also fails in runs that start and end on the same day.",
        **more,
    )
    for one, other in ((shared, memory), (shared, clock), (memory, clock)):
        triage.link(one, "competes_with", other)
    triage.test(shared, memory, clock)
    yield 13
    triage.add_evidence(
        clock,
        "contradicting",
        "Four of nine failures were in afternoon reruns.",
        "Build history",
        0.03,
        tests_criteria=True,
    )
    triage.conclude(clock, "refuted", "It fails at any hour.")
    yield 8
    triage.add_evidence(
        shared,
        "supporting",
        "Every failure has `test_refund` running beside `test_invoice`.",
        "Build logs",
        0.52,
    )
    misread = triage.add_evidence(
        memory, "supporting", "The runner was killed for memory on Tuesday.", "Kernel log", 0.42
    )
    yield 4
    evidence.retract_evidence(
        engineer.actor,
        memory.id,
        misread.id,
        inputs.Retraction(reason="That log was another runner’s."),
    )
    yield 1.1
    engineer.add_evidence(
        shared, "contradicting", "Forty local runs of that pair all passed.", "Laptop", 0.45
    )
    fix = engineer.claim(
        "A database for each test will add under two minutes to the build", None, **more
    )
    engineer.link(fix, "depends_on", shared)


def search_latency(stage: Stage) -> Scene:
    """One conclusion that was earned, and one agent that only ever agrees with itself."""
    engineer, tuner = stage.person("on-call"), stage.agent("tuning-agent")
    yield 9
    engineer.aim("search", "Keep search under 300 ms at the 95th percentile.")
    index = engineer.claim(
        "Search slowed because the new synonym list expands every query",
        0.5,
        "Queries with no synonyms are just as slow.",
        channel="search",
        tags=["latency"],
    )
    growth = engineer.claim(
        "Search slowed because the index outgrew memory",
        0.35,
        "Disk reads are flat.",
        channel="search",
    )
    engineer.link(index, "competes_with", growth)
    engineer.test(index, growth)
    yield 8.5
    engineer.add_evidence(
        index,
        "contradicting",
        "The slowdown began a day after the list shipped.",
        "Deploy log",
        0.4,
    )
    yield 7
    tuner.add_evidence(
        growth,
        "contradicting",
        "Disk reads have not moved in a month.",
        "Node metrics",
        0.08,
        tests_criteria=True,
    )
    engineer.conclude(growth, "refuted")
    engineer.add_evidence(
        index,
        "neutral",
        "The list only loads when a node restarts, which was next day.",
        "Source code",
        0.55,
    )
    yield 5
    tuner.add_evidence(
        index,
        "supporting",
        "Replayed 5,000 queries:\n\n```\nno synonyms    p95 140 ms\n1 to 3         p95 210 ms\n4 or"
        " more      p95 910 ms\n```",
        "Replay",
        0.88,
        tests_criteria=True,
    )
    engineer.conclude(
        index,
        "supported",
        "Capping expansion at three terms brought p95 back to 190 ms.",
        confidence=0.95,
    )
    yield 3
    cache = tuner.claim(
        "Caching the top 1,000 queries will halve search load", 0.7, channel="search", tags=["cost"]
    )
    tuner.test(cache)
    tuner.add_evidence(
        cache, "supporting", "The top 1,000 make up 46% of traffic.", "Query log", 0.82
    )
    yield 0.1
    tuner.add_evidence(cache, "supporting", "A cache helped on the catalogue pages.", "Wiki", 0.93)


def agent_keys(stage: Stage) -> Scene:
    """Their secrets are thrown away, so none of them opens anything."""
    yield 0
    admin = stage.person("research-lead").actor
    keys.create_key(admin, keys.NewKey(label="triage-agent", expires_at=stage.in_days(90)))
    keys.create_key(admin, keys.NewKey(label="dashboard", scope=Scope.READ))
    keys.revoke_key(admin, keys.create_key(admin, keys.NewKey(label="old-laptop")).key.id)


SCENES = (agent_keys, onboarding_study, flaky_builds, search_latency)

"""Investigations. Two follow published post-mortems; the confidences are illustrative.

App Engine: Site Reliability Engineering, chapter 12,
https://sre.google/sre-book/effective-troubleshooting/
Roblox: https://blog.roblox.com/2022/01/roblox-return-to-service-10-28-10-31-2021
"""

from typing import Any
from uuid import UUID

from tracker.actions.investigations import checks, explanations, inputs, results, verdicts
from tracker.demo.stage import Player, Scene, Stage

ILLUSTRATIVE = "The confidences and times here are illustrative."


class Case:
    def __init__(self, player: Player, question: str, context: str, **more: Any) -> None:
        self.player = player
        new = inputs.NewInvestigation(
            question=question, context=context, channel="incidents", **more
        )
        self.id = explanations.open_investigation(player.actor, new).value.investigation.id

    def propose(self, *statements: str) -> list[UUID]:
        news = [inputs.NewExplanation(statement=statement) for statement in statements]
        return [
            explanations.add_explanation(self.player.actor, self.id, new).value.hypothesis.id
            for new in news
        ]

    def ask(self, question: str, expects: dict[UUID, str], *others: str, **more: Any) -> UUID:
        outcomes = list(dict.fromkeys([*expects.values(), *others]))
        new = inputs.NewCheck.model_validate(
            {"question": question, "outcomes": outcomes, "predictions": expects, **more}
        )
        return checks.add_check(self.player.actor, self.id, new).value.id

    def record(self, check_id: UUID, outcome: str, detail: str, source: str) -> UUID:
        new = inputs.NewResult(outcome=outcome, detail=detail, source=source)
        results.record_result(self.player.actor, self.id, check_id, new)
        return check_id

    def observe(self, what: str, source: str, ratings: dict[UUID, str], **more: Any) -> None:
        new = inputs.NewResult.model_validate({"ratings": ratings, "source": source, **more})
        results.record_observation(self.player.actor, self.id, what, new)

    def decide(self, summary: str, causes: list[UUID], *chains: list[Any], **lesson: Any) -> None:
        steps = [
            [step if isinstance(step, tuple) else (step, []) for step in chain] for chain in chains
        ]
        new = inputs.NewVerdict(
            result="found" if causes else "not_found",
            summary=summary,
            cause_ids=causes,
            causal_graph=inputs.Graph.of_chains(steps) if steps else None,
            lesson=inputs.LessonChanges(**lesson),
        )
        verdicts.give_verdict(self.player.actor, self.id, new, cautions_read=True)


def app_engine(stage: Stage) -> Scene:
    yield 60
    case = Case(
        stage.agent("triage-agent"),
        "Why did a customer’s App Engine app get ten times slower?",
        f"From Google’s Site Reliability Engineering, chapter 12. {ILLUSTRATIVE}",
    )
    traffic, push, platform, index = case.propose(
        "Traffic grew",
        "Code or configuration was pushed",
        "The platform has a fault",
        "A datastore index is missing",
    )
    for question, suspect, expected, found in (
        ("Traffic since the onset", traffic, "Still high", "A brief spike only"),
        ("The last push", push, "Just before the onset", "Days earlier"),
        ("Other apps on the same infrastructure", platform, "Also slow", "Fine"),
        ("Latency of static files", index, "Normal", "Also slow"),
    ):
        case.record(case.ask(question, {suspect: expected}, found), found, "", "Monitoring")
    yield 59.8
    memcache, scan = case.propose(
        "Memcache is slow", "The app scans a grown in-memory list on each request"
    )
    traces = case.ask(
        "Where a slow request spends its time",
        {memcache: "In memcache calls", scan: "Before any remote call"},
    )
    case.record(
        traces, "Before any remote call", "About 250 ms pass before the first call.", "Traces"
    )
    case.observe("Datastore writes rose briefly just before the onset", "Monitoring", {scan: "C"})
    case.decide(
        "A security scanner hit an old bug that stored an allow-list object on each visit, and"
        " every request checked them all.",
        [scan],
        [
            "A scanner visited one path thousands of times",
            "Each visit stored an allow-list object",
            ("Every request scanned the list", [traces]),
            "Latency rose tenfold",
        ],
        text="The small rise in writes was dismissed as chance, and was the clue.",
        fix="Fix the bug and delete the objects.",
        fix_worked=True,
    )


def roblox(stage: Stage) -> Scene:
    yield 38
    case = Case(
        stage.person("on-call"),
        "Why are Consul writes at Roblox taking two seconds?",
        f"From Roblox’s account of its outage of 28 to 31 October 2021. {ILLUSTRATIVE}",
        exclusive=False,
    )
    first = case.propose(
        "One Consul server has slow hardware",
        "Traffic has outgrown the servers",
        "The cluster’s state is bad",
        "Too many services are reconnecting",
    )
    trials = (
        "Replace the node",
        "Move to 128-core machines",
        "Restore an earlier snapshot",
        "Scale services down",
    )
    for suspect, trial in zip(first, trials, strict=True):
        case.record(
            case.ask(trial, {suspect: "Recovers"}, "Still slow"), "Still slow", "", "Write latency"
        )
    yield 36.5
    streaming, free_list = case.propose(
        "Consul’s streaming feature blocks writes", "BoltDB’s free-page list slows some leaders"
    )
    off = case.record(
        case.ask("Turn streaming off", {streaming: "Recovers"}, "Still slow"),
        "Recovers",
        "The median write fell to 300 ms.",
        "Write latency",
    )
    flames = case.ask(
        "Flame graphs of a slow leader",
        {free_list: "Time goes in the free-page list"},
        "Time goes elsewhere",
    )
    case.record(flames, "Time goes in the free-page list", "", "Profiles")
    case.decide(
        "Two causes at once, and neither was on the first list.",
        [streaming, free_list],
        ["Streaming was turned on", ("Writes blocked", [off]), "Consul was unhealthy"],
        ["The free-page list grew", ("Some leaders stayed slow", [flames]), "Consul was unhealthy"],
        text="One supported cause is no reason to refute the rest.",
        fix="Turn streaming off.",
        fix_worked=True,
    )


def duplicate_emails(stage: Stage) -> Scene:
    yield 21
    case = Case(
        stage.agent("triage-agent"),
        "Why did some customers get the checkout email twice?",
        f"An invented case. {ILLUSTRATIVE}",
    )
    retry, click = case.propose(
        "The mail queue retried after a time-out", "Customers pressed Pay twice"
    )
    ids = case.ask("What the two copies share", {retry: "One message id", click: "Two orders"})
    case.record(ids, "other", "One order, and two message ids.", "Mail log")
    provider = case.ask(
        "The mail provider’s delivery log", {retry: "Two deliveries"}, "One delivery"
    )
    case.record(provider, "could not check", "It is kept for only three days.", "")
    case.decide(
        "Both explanations are ruled out, and the provider’s log has expired.",
        [],
        text="Export the provider’s log on the day.",
        fix="Lengthen the queue’s time-out.",
        fix_worked=False,
    )


def checkout(stage: Stage) -> Scene:
    yield 10
    case = Case(
        stage.person("on-call"),
        "Why is checkout failing?",
        f"An invented case: it began at 14:02, seven minutes after a release. {ILLUSTRATIVE}",
    )
    release, pool, partner = case.propose(
        "The release is faulty", "The database has no free connections", "A partner service is down"
    )
    breakdown = case.ask(
        "Failures by version and by service called",
        {
            release: "Only the new version",
            pool: "Every version queues",
            partner: "Only partner calls",
        },
    )
    case.record(
        breakdown,
        "Every version queues",
        "The limit was reached at 13:40, before the release.",
        "Traces",
    )
    case.decide(
        "The database ran out of connections at 13:40. The release was a coincidence.",
        [pool],
        [
            "The connection limit was reached",
            ("Every version queued", [breakdown]),
            "Checkout failed",
        ],
        text="A release just before the onset is a suspect, not a cause.",
        fix="Raise the connection limit.",
        fix_worked=True,
    )


def slow_exports(stage: Stage) -> Scene:
    """Still open, so that there is a board to try."""
    yield 0.12
    case = Case(
        stage.person("on-call"),
        "Why are exports timing out?",
        f"An invented case: large exports began to fail this morning. {ILLUSTRATIVE}",
    )
    pool, query, disk, release = case.propose(
        "The database has no free connections",
        "One query lost its index",
        "The worker’s disk is full",
        "Last night’s release broke exports",
    )
    old = case.ask(
        "An export on the previous version",
        {pool: "Also fails", query: "Also fails", disk: "Also fails", release: "Works"},
    )
    case.record(old, "Also fails", "Three of three timed out.", "Staging")
    case.observe(
        "Small exports finish as fast as ever", "Job log", {pool: "I", query: "C", disk: "C"}
    )
    case.ask(
        "Where a failing export waits",
        {pool: "For a connection", query: "In one query", disk: "Writing the file"},
        assignee="triage-agent",
    )
    case.ask("Free space on the worker", {pool: "Plenty", query: "Plenty", disk: "None"})


SCENES = (app_engine, roblox, duplicate_emails, checkout, slow_exports)

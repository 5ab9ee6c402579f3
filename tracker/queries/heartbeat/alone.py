"""The steps that look at each hypothesis by itself, so the database does the sifting."""

from collections import defaultdict
from functools import reduce
from itertools import chain
from operator import or_
from uuid import UUID

from django.db.models import Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet
from django.db.models.fields import BooleanField

from tracker.method.confidence import NEAR_CERTAIN
from tracker.method.hints import Notice
from tracker.method.lifecycle import BEFORE_TESTING, DUE_SOON, FRESH, OPEN, QUIET, Status
from tracker.models import AcknowledgedFlag, Hypothesis, InboxItem, Insight
from tracker.models.hypothesis import ONLY_ROSE
from tracker.models.locking import snapshot
from tracker.queries.heartbeat.step import HeartbeatRow, HeartbeatScope, Note, Step
from tracker.queries.heartbeat.suggestions import suggested_insights
from tracker.queries.hypotheses import load_brief
from tracker.queries.inbox import URGENT_FIRST, inbox_items, with_suggestions
from tracker.queries.insights import list_channels, list_insights
from tracker.queries.lookup import in_chunks

Rules = dict[str, tuple[Q, str]]


def _flagged(
    step_id: str, rules: Rules, scope: HeartbeatScope, *pools: QuerySet[Hypothesis]
) -> Step:
    """Each rule is written once, as a condition that both picks rows and labels them.

    The pools share one order. Each is searched by itself, so that it can follow an index.
    """
    acknowledged = AcknowledgedFlag.objects.filter(
        hypothesis=OuterRef("pk"), step=step_id, state=OuterRef("version")
    )
    wanted = reduce(or_, (test for test, _ in rules.values())), ~Exists(acknowledged)
    found = [
        hypothesis_id
        for pool in pools
        for hypothesis_id in pool.filter(*wanted).values_list("id", flat=True)[: scope.most + 1]
    ]
    shown = Hypothesis.objects.filter(id__in=found).order_by(*pools[0].query.order_by)
    labels = {code: ExpressionWrapper(test, BooleanField()) for code, (test, _) in rules.items()}
    items = [
        HeartbeatRow(
            hypothesis,
            [
                Notice(code=code, message=message)
                for code, (_, message) in rules.items()
                if getattr(hypothesis, code)
            ],
            state=hypothesis.version,
        )
        for hypothesis in load_brief(scope.workspace, shown.annotate(**labels)[: scope.limit])
    ]
    return scope.step(step_id, len(found), items)


def insights(scope: HeartbeatScope) -> Step:
    goals = list_channels(scope.workspace, scope.channel)
    noted = list_insights(scope.workspace, channel=scope.channel).prefetch_related(None)
    notes = [Note("goal", goal.name, goal.goal) for goal in goals[: scope.limit]]
    notes += [
        Note(insight.insight_type, insight.channel, insight.content, insight.id, insight.metadata)
        for insight in noted[: scope.limit]
    ]
    total = goals.count() + noted.count()
    return Step("insights", total, notes, optional=total)


def inbox(scope: HeartbeatScope) -> Step:
    """One row for each hypothesis, led by its most urgent item."""
    unread = inbox_items(scope.workspace, scope.author, channel=scope.channel)
    unread = unread.filter(is_own=True)
    urgent = unread.order_by(*URGENT_FIRST).values_list("hypothesis", "id")
    leading: dict[UUID, int] = {}
    with snapshot():
        for hypothesis_id, item_id in chain.from_iterable(in_chunks(urgent, 200)):
            leading.setdefault(hypothesis_id, item_id)
            if len(leading) > scope.most:
                break
    shown = list(leading)[: scope.limit]
    event_ids, newest = defaultdict(list), defaultdict[UUID, int](int)
    items = InboxItem.objects.filter(hypothesis__in=shown, read_at=None, is_own=True)
    items = items.order_by(*URGENT_FIRST)
    for hypothesis_id, sequence, event_id in items.values_list("hypothesis", "event", "event__id"):
        event_ids[hypothesis_id].append(event_id)
        newest[hypothesis_id] = max(newest[hypothesis_id], sequence)
    leaders = InboxItem.objects.filter(id__in=[leading[each] for each in shown]).order_by(
        *URGENT_FIRST
    )
    rows = [
        HeartbeatRow(
            entry.hypothesis,
            [Notice(code=entry.event.event_type, message=entry.suggested_action)],
            state=newest[entry.hypothesis.id],
            priority=entry.priority,
            event=entry.event,
            event_ids=event_ids[entry.hypothesis.id],
        )
        for entry in with_suggestions(
            scope.workspace, list(leaders.select_related("event", "hypothesis"))
        )
    ]
    return scope.step("inbox", len(leading), rows)


def deadlines(scope: HeartbeatScope) -> Step:
    now = scope.now
    rules: Rules = {
        "overdue": (Q(deadline__lt=now), "Overdue: conclude it or extend the deadline."),
        "due_soon": (
            Q(deadline__range=(now, now + DUE_SOON)),
            f"Due within {DUE_SOON.days} days: conclude it or extend the deadline.",
        ),
        "quiet": (
            Q(updated_at__lte=now - QUIET, status=Status.TESTING),
            f"Nothing new for {QUIET.days} days: test it, conclude it or set a new deadline.",
        ),
    }
    soonest = scope.hypotheses.order_by(F("deadline").asc(nulls_last=True), "id")
    untested = [
        soonest.filter(status=status, deadline__lte=now + DUE_SOON) for status in BEFORE_TESTING
    ]
    return _flagged("deadlines", rules, scope, soonest.filter(status=Status.TESTING), *untested)


def audit(scope: HeartbeatScope) -> Step:
    is_open = Q(status__in=OPEN)
    unsearched = Q(criteria_test_count=0, disconfirmation_search=None)
    rules: Rules = {
        "near_certain_without_search": (
            is_open & unsearched & Q(confidence__gte=NEAR_CERTAIN),
            "Near certain with no search for the opposite on record: search, or lower it.",
        ),
        "nothing_contradicting": (
            is_open & Q(supporting_count__gt=0, contradicting_count=0, board=None),
            "Nothing contradicts it yet: look where it would fail.",
        ),
        "only_rose": (
            is_open & ONLY_ROSE,
            "Confidence has only ever risen: check that you are not just confirming.",
        ),
        "retracted_evidence": (
            Q(leans_on_retracted=True, voided_at=None) & ~Q(status=Status.REVISED),
            "It leaned on evidence that was retracted: check that it still holds.",
        ),
    }
    return _flagged("audit", rules, scope, scope.open_or_in_doubt)


def lessons(scope: HeartbeatScope) -> Step:
    learned = Insight.hypotheses.through.objects.filter(hypothesis=OuterRef("pk"))
    # An explanation is left out, since its investigation keeps the lesson.
    fresh = Q(concluded_at__gte=scope.now - FRESH, voided_at=None, imported_at=None, board=None)
    rules: Rules = {"no_insight": (fresh, "Concluded, with no insight yet: what did it teach?")}
    lately = scope.hypotheses.filter(updated_at__gte=scope.now - FRESH, verdict__isnull=False)
    unlearned = lately.filter(~Exists(learned)).order_by("-updated_at", "-id")
    step = _flagged("lessons", rules, scope, unlearned)
    # They are offers, not tasks, so counting what is left to do can pass them over.
    offers = suggested_insights(scope) if scope.limit and not scope.only else []
    items = [*step.items, *offers[: scope.limit]]
    return Step(step.id, step.total + len(offers), items, len(offers), step.truncated)

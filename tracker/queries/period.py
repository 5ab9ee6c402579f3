"""What happened in a period, for someone who wasn't there."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any, Generic, NamedTuple, Self, TypeVar

from django.db.models import FloatField, Q, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Abs, Cast
from django.utils import timezone
from pydantic import BaseModel, Field

from tracker.method import answers, fields, ledger, trend
from tracker.method.errors import InvalidField
from tracker.method.events.hypotheses import ConfidenceChanged
from tracker.method.forecasts import DISAGREEMENT
from tracker.method.lifecycle import OPEN, Status
from tracker.method.moves import SMALLEST_MOVE
from tracker.method.review import Stage
from tracker.method.scoring import Score
from tracker.method.times import FIRST_YEAR, OptionalMoment, as_instant, end_of
from tracker.models import Event, Hypothesis, InvestigationStatus, ReviewRequest, Subject, Workspace
from tracker.queries.calibration import rows
from tracker.queries.calibration.totals import Records, sums_by
from tracker.queries.review_queue import disputed, open_requests_in
from tracker.queries.reviews import opinions_by_id

Item = TypeVar("Item")

LISTED = 50
RANKED = 10
WEEK = timedelta(days=7)
_TICK = timedelta(microseconds=1)


class PeriodFilter(BaseModel):
    since: OptionalMoment = Field(None, description="Left out, a week before the end.")
    until: OptionalMoment = Field(None, description="Left out, the end of today.")
    channel: fields.OptionalChannel = None


@dataclass
class Listing(Generic[Item]):
    items: list[Item]
    total: int

    @property
    def more(self) -> int:
        return self.total - len(self.items)


def _listing(found: QuerySet[Any], most: int = LISTED) -> Listing[Any]:
    return Listing(list(found[:most]), found.count())


class Concluded(NamedTuple):
    subject: Subject
    verdict: str
    confirmed_by: list[str]


class Moved(NamedTuple):
    hypothesis: Hypothesis
    change: float


class Disagreement(NamedTuple):
    hypothesis: Hypothesis
    # Each as (name, probability).
    lowest: tuple[str, float]
    highest: tuple[str, float]


class ScoresMoved(NamedTuple):
    name: str
    before: Score
    now: Score


def _number(name: str) -> Cast:
    return Cast(KT(f"data__{name}"), FloatField())


@dataclass
class PeriodReport:
    workspace: Workspace
    since: datetime
    until: datetime
    channel: str | None

    @classmethod
    def of(cls, workspace: Workspace, wanted: PeriodFilter) -> Self:
        zone = workspace.zone
        until = end_of(wanted.until or timezone.localdate(timezone=zone), zone)
        since = as_instant(wanted.since, zone) if wanted.since else until + _TICK - WEEK
        if since > until:
            raise InvalidField("since", "The period starts after it ends.")
        return cls(workspace, since, until, wanted.channel)

    @property
    def first_day(self) -> date:
        return self.since.astimezone(self.workspace.zone).date()

    @property
    def last_day(self) -> date:
        return self.until.astimezone(self.workspace.zone).date()

    @property
    def _in_channel(self) -> Q:
        return Q(channel=self.channel) if self.channel else Q()

    @property
    def _hypotheses(self) -> QuerySet[Hypothesis]:
        return self.workspace.hypothesis_set.filter(self._in_channel)

    @cached_property
    def _answered(self) -> list[Subject]:
        boards = self.workspace.investigation_set.filter(
            self._in_channel, updated_at__gte=self.since, created_at__lte=self.until
        )
        return [
            each
            for each in boards.exclude(status=InvestigationStatus.OPEN).order_by("-updated_at")
            if each.verdict_given_at and self.since <= each.verdict_given_at <= self.until
        ]

    def _verdicts(self, boards: list[Any], *verdicts: str) -> Listing[Concluded]:
        """A board's verdict stands for those of its explanations."""
        own = self._hypotheses.filter(
            concluded_at__range=(self.since, self.until),
            verdict__isnull=False,
            verdict__in=verdicts,
            voided_at=None,
        ).exclude(board__final_verdict__isnull=False)
        listing, opinions = _listing(own.order_by("-concluded_at")), opinions_by_id(boards[:LISTED])
        found = [
            Concluded(
                each,
                each.latest_verdict["result"],
                sorted({one.created_by for one in opinions[each.id].approvals(Stage.CONCLUSION)}),
            )
            for each in boards[:LISTED]
        ]
        found += [Concluded(each, each.verdict, each.confirmed_by) for each in listing.items]
        return Listing(found, len(boards) + listing.total)

    @cached_property
    def concluded(self) -> Listing[Concluded]:
        boards = [each for each in self._answered if not each.voided_at]
        return self._verdicts(boards, Status.SUPPORTED, Status.INCONCLUSIVE)

    @cached_property
    def refuted(self) -> Listing[Concluded]:
        return self._verdicts([], Status.REFUTED)

    @cached_property
    def voided(self) -> Listing[Subject]:
        within = Q(voided_at__range=(self.since, self.until), distrust__isnull=False)
        boards = self.workspace.investigation_set.filter(self._in_channel, within)
        alone = self._hypotheses.filter(within).exclude(board__voided_at__isnull=False)
        found = [_listing(each.order_by("-voided_at")) for each in (boards, alone)]
        return Listing(found[0].items + found[1].items, found[0].total + found[1].total)

    @cached_property
    def moved(self) -> list[Moved]:
        """Without a first number in place of the default, or one given with the verdict."""
        changed = self._hypotheses.filter(
            updated_at__gte=self.since, created_at__lte=self.until, board=None
        )
        steps = Event.objects.filter(
            hypothesis__in=changed,
            event_type=ConfidenceChanged.event_type,
            created_at__range=(self.since, self.until),
        ).exclude(data__has_any_keys=["opening", "concluding"])
        net = steps.values_list("hypothesis").annotate(
            change=Sum(_number("new_confidence") - _number("old_confidence"))
        )
        largest = dict(net.order_by(Abs("change").desc(), "hypothesis_id")[:RANKED])
        found = self._hypotheses.in_bulk(largest)
        return [
            Moved(found[each], change)
            for each, change in largest.items()
            if abs(change) >= SMALLEST_MOVE
        ]

    @property
    def _open(self) -> QuerySet[Hypothesis]:
        return self._hypotheses.filter(status__in=OPEN, verdict=None, is_archived=False)

    @cached_property
    def disagreements(self) -> Listing[Disagreement]:
        """As they stand now. A blind round has no spread, and so is never among them."""
        split = self._open.filter(forecast_spread__isnull=False, forecast_spread__gte=DISAGREEMENT)
        listing, found = _listing(split.order_by("-forecast_spread", "id"), RANKED), []
        for each in listing.items:
            ranked = sorted(ledger.latest(each.ledger).items(), key=lambda said: said[1])
            found.append(Disagreement(each, ranked[0], ranked[-1]))
        return Listing(found, listing.total)

    @cached_property
    def overdue(self) -> Listing[Hypothesis]:
        return _listing(self._open.filter(deadline__lt=timezone.now()).order_by("deadline"), RANKED)

    @cached_property
    def awaiting_review(self) -> Listing[ReviewRequest]:
        waiting, channel = open_requests_in(self.workspace), self.channel
        in_channel = Q(hypothesis__channel=channel) | Q(investigation__channel=channel)
        return _listing(waiting.filter(in_channel) if channel else waiting, RANKED)

    @cached_property
    def disputed(self) -> Listing[Subject]:
        """Whenever the verdict was given."""
        found = [
            each
            for each in disputed(self.workspace, LISTED)
            if self.channel in (None, each.channel)
        ]
        return Listing(found[:RANKED], len(found))

    @property
    def scored_now(self) -> rows.CalibrationFilter:
        return rows.CalibrationFilter(channel=self.channel, since=self.since, until=self.until)

    @property
    def scored_before(self) -> rows.CalibrationFilter:
        """The period of the same length that ends where this one starts."""
        earliest = as_instant(date(FIRST_YEAR, 1, 1), UTC)
        length = min(self.until + _TICK - self.since, self.since - earliest)
        ends = {"since": self.since - length, "until": self.since - _TICK}
        return self.scored_now.model_copy(update=ends)

    @cached_property
    def scores(self) -> list[ScoresMoved]:
        """Everyone together, with no name, and then the busiest forecasters."""
        before, now = Records(), Records()
        for found, wanted in ((before, self.scored_before), (now, self.scored_now)):
            scored = rows.scored(self.workspace, wanted)
            for (name, _), sums in sums_by(scored, "forecaster", "is_independent"):
                found[name].add_sums(sums)
                found[""].add_sums(sums)
        names = sorted({*now, *before} if now else (), key=lambda name: (-now[name].n, name))
        return [ScoresMoved(name, before[name], now[name]) for name in names[: RANKED + 1]]

    @property
    def scores_in_words(self) -> str:
        if not self.scores:
            return "No forecast was scored in this period."
        _, before, now = self.scores[0]
        change = trend.trend_of({0: before.sums, 1: now.sums}, is_one_forecaster=False)
        return answers.against_period_before(now, change)

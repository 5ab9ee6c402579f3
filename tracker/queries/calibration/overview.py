"""A manager's three questions: whom can I trust, on what, and is it getting better?"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Case, IntegerField, Value, When

from tracker.method import answers, trend
from tracker.method.scoring import Score
from tracker.method.times import as_instant
from tracker.method.trend import Period, Trend
from tracker.method.trust import Cell, Record, Trust, mark_findings
from tracker.models import Workspace
from tracker.queries.calibration import rows
from tracker.queries.calibration.rows import CalibrationFilter
from tracker.queries.calibration.totals import GATE, Calibration, Records, sums_by


@dataclass
class Overview:
    """Two passes over the scored rows give everything."""

    workspace: Workspace
    wanted: CalibrationFilter

    @cached_property
    def _by_cell(self) -> tuple[Records, Records, Records]:
        scored = rows.scored(self.workspace, self.wanted)
        forecasters, channels, cells = Records(), Records(), Records()
        for (name, channel, _), sums in sums_by(scored, "forecaster", "channel", "is_independent"):
            for record in (forecasters[name], channels[channel], cells[name, channel]):
                record.add_sums(sums)
        return forecasters, channels, cells

    @cached_property
    def forecasters(self) -> list[Record]:
        """The most trusted first, and among equals the most accurate."""
        order = list(Trust)

        def rank(each: Record) -> tuple[Any, ...]:
            return order.index(each.trust), -each.n if each.too_few else each.brier, each.key

        return sorted(self._by_cell[0].values(), key=rank)

    @property
    def channels(self) -> list[Record]:
        """The busiest first. One with no key holds the work in no channel."""
        return sorted(self._by_cell[1].values(), key=lambda each: (-each.n, each.key or ""))

    @cached_property
    def cells(self) -> list[Cell]:
        found = [
            Cell(name, channel, record) for (name, channel), record in self._by_cell[2].items()
        ]
        mark_findings(found)
        return sorted(found, key=lambda each: (-each.record.n, each.forecaster, each.channel or ""))

    @cached_property
    def periods(self) -> list[Period]:
        dated = rows.scored(self.workspace, self.wanted).filter(concluded_at__isnull=False)
        dates = dated.order_by("concluded_at").values_list("concluded_at", flat=True)
        first, last, zone = dates.first(), dates.last(), self.workspace.zone
        if not (first and last):
            return []
        return trend.periods_between(first.astimezone(zone).date(), last.astimezone(zone).date())

    @cached_property
    def _by_time(self) -> tuple[Score, dict[int, Score], dict[str | None, Score]]:
        starts = (as_instant(each.since, self.workspace.zone) for each in self.periods)
        latest_first = [When(concluded_at__gte=at, then=n) for n, at in enumerate(starts)][::-1]
        period = Case(*latest_first, default=Value(-1), output_field=IntegerField())
        scored = rows.scored(self.workspace, self.wanted)
        overall, periods, gates = (
            Score(),
            defaultdict[int, Score](Score),
            {gate: Score(gate) for gate in ("passed", "skipped", None)},
        )
        for (place, number, gate), sums in sums_by(scored, period, "bin", GATE):
            overall.add_sums(sums, number)
            periods[place].add_sums(sums)
            gates[gate].add_sums(sums)
        return overall, periods, gates

    @cached_property
    def calibration(self) -> Calibration:
        found = Calibration(self._by_time[0], Counter())
        found.add_left_out(self.workspace, self.wanted)
        return found

    @property
    def by_gate(self) -> list[Score]:
        return [score for gate, score in self._by_time[2].items() if gate and score.n]

    @cached_property
    def by_period(self) -> list[tuple[Period, Score]]:
        return [(period, self._by_time[1][place]) for place, period in enumerate(self.periods)]

    @cached_property
    def trend(self) -> Trend:
        sums = {place: score.sums for place, (_, score) in enumerate(self.by_period)}
        return trend.trend_of(sums, is_one_forecaster=bool(self.wanted.created_by))

    @property
    def answers(self) -> dict[str, str]:
        return {
            "whom_to_trust": answers.whom_to_trust(self.forecasters),
            "on_what": answers.on_what(self.cells),
            "getting_better": answers.getting_better(self.trend),
        }

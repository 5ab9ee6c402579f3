"""Seeded simulations: chance is seldom called a finding, and a real fault usually is."""

import random
from collections import Counter
from datetime import date
from itertools import pairwise

import pytest

from tracker.method.scoring import Score
from tracker.method.trend import Direction, periods_between, trend_of
from tracker.method.trust import Cell, Record, Trust, mark_findings

pytestmark = pytest.mark.once


def record_of(chance, n, *, said=lambda p: p, odds=(0.02, 0.98), is_independent=True):
    score, record = Score(), Record()
    for _ in range(n):
        truth = chance.uniform(*odds)
        score.add(said(truth), chance.random() < truth)
    record.add_sums(score.sums._replace(independent=n * is_independent))
    return record


def too_sure(truth):
    return 0.97 if truth > 0.5 else 0.03


@pytest.mark.parametrize(
    ("n", "odds"), [(20, (0.02, 0.98)), (60, (0.02, 0.98)), (30, (0.85, 0.99))]
)
def test_a_calibrated_forecaster_is_seldom_said_to_lean(n, odds):
    chance = random.Random(n)
    found = Counter(record_of(chance, n, odds=odds).trust for _ in range(1000))
    assert found[Trust.OVERCONFIDENT] + found[Trust.UNDERCONFIDENT] <= 55


def test_a_real_lean_is_found_and_nobody_is_trusted_on_their_own_word():
    chance = random.Random(1)
    assert all(record_of(chance, 60, said=too_sure).trust == "overconfident" for _ in range(50))
    lazy = record_of(chance, 100, said=lambda _: 0.99, odds=(1, 1), is_independent=False)
    assert (round(lazy.brier, 4), lazy.trust) == (0.0001, Trust.UNCHECKED)
    assert record_of(chance, 200).trust == Trust.RELIABLE
    assert record_of(chance, 200, said=lambda _: 0.5).trust == Trust.UNPROVEN


def grid_of(chance, **options):
    return [Cell("one", str(n), record_of(chance, 25, **options)) for n in range(40)]


def test_a_grid_doesnt_flag_chance():
    chance, flagged, leaning_alone = random.Random(2), 0, 0
    for _ in range(100):
        cells = grid_of(chance, is_independent=False)
        mark_findings(cells)
        flagged += any(cell.finding for cell in cells)
        leaning_alone += any(cell.record.leaning for cell in cells)
    assert flagged <= 5
    assert leaning_alone > 50

    cells = [
        *grid_of(chance, odds=(0.45, 0.55)),
        Cell("two", "a", record_of(chance, 60, said=too_sure)),
    ]
    mark_findings(cells)
    assert [(cell.forecaster, cell.finding) for cell in cells if cell.finding] == [
        ("two", Trust.OVERCONFIDENT)
    ]


def months_of(chance, sizes, forecasters=1, noise=lambda month: 0):
    """Several forecasters say the same, so they share each question's luck whole."""
    found = {}
    for month, size in enumerate(sizes):
        score = Score()
        for _ in range(size):
            truth = chance.uniform(0.05, 0.95)
            said = chance.random() if chance.random() < noise(month) else truth
            came_true = chance.random() < truth
            for _ in range(forecasters):
                score.add(said, came_true)
        found[month] = score.sums._replace(forecasters=score.n * forecasters)
    return found


@pytest.mark.parametrize(
    ("sizes", "forecasters"), [([8] * 6, 1), ([3, 0, 40, 20, 2], 1), ([5] * 6, 3)]
)
def test_an_unchanging_forecaster_is_seldom_called_improving(sizes, forecasters):
    chance = random.Random(3)
    found = Counter(
        trend_of(
            months_of(chance, sizes, forecasters), is_one_forecaster=forecasters == 1
        ).direction
        for _ in range(600)
    )
    assert found[Direction.NO_CLEAR_CHANGE] >= 0.94 * 600


def test_a_real_improvement_is_found_and_a_lone_period_is_no_trend():
    chance = random.Random(4)
    learning = months_of(chance, [80] * 6, noise=lambda month: 1 - month / 5)
    assert trend_of(learning, is_one_forecaster=True).direction == Direction.IMPROVING
    lone = months_of(chance, [500, 19])
    assert trend_of(lone, is_one_forecaster=True).direction == Direction.TOO_FEW


@pytest.mark.parametrize(
    ("first", "labels"),
    [
        (date(2026, 12, 6), ("30 Nov", "21 Dec")),
        (date(2026, 2, 28), ("Feb 2026", "Dec 2026")),
        (date(2024, 5, 1), ("Q2 2024", "Q4 2026")),
        (date(1000, 1, 1), ("2014", "2026")),
    ],
)
def test_the_periods_fit_the_span(first, labels):
    periods = periods_between(first, date(2026, 12, 26))
    assert (periods[0].label, periods[-1].label) == labels
    assert all((b.since - a.until).days == 1 for a, b in pairwise(periods))

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.method import confidence, hints

pytestmark = pytest.mark.once
unit = st.floats(0, 1)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("70", 0.7),
        ("70%", 0.7),
        (" 70 % ", 0.7),
        ("0.7", 0.7),
        ("0,7", 0.7),
        (".7", 0.7),
        ("0", 0),
        ("1%", 0.01),
        ("1.0", 1),
        ("0.5%", 0.005),
        ("99,5", 0.995),
        ("100", 1),
    ],
)
def test_typed_confidence_is_read(typed, value):
    assert confidence.parse_typed(typed) == value


@pytest.mark.parametrize("typed", ["1", "101", "-5", "nan", "1e2", "likely", "7 0"])
def test_ambiguous_or_impossible_confidence_is_refused(typed):
    with pytest.raises(ValueError, match="%"):
        confidence.parse_typed(typed)


@pytest.mark.parametrize(
    ("value", "band"),
    [
        (0, "Low"),
        (0.4499, "Low"),
        (0.45, "Medium"),
        (0.7499, "Medium"),
        (0.75, "High"),
        (1, "High"),
    ],
)
def test_bands(value, band):
    assert confidence.reading(value).band == band


def test_rounding_never_claims_certainty():
    shown = [confidence.percent(value) for value in (0, 0.0001, 0.004, 0.996, 0.99999, 1)]
    assert shown == ["0%", "<0.1%", "0.4%", "99.6%", ">99.9%", "100%"]


@given(st.floats(0.01, 0.99), unit)
def test_weighted_evidence_moves_its_own_way(before, strength):
    assert before <= confidence.weighted(before, "supporting", strength) <= 0.99
    assert 0.01 <= confidence.weighted(before, "contradicting", strength) <= before
    assert abs(confidence.weighted(before, "neutral", strength) - 0.5) <= abs(before - 0.5) + 1e-12


@given(st.floats(0.2, 0.8), st.floats(0.25, 4), st.floats(0.25, 4))
def test_likelihood_ratios_multiply_the_odds_in_any_order(before, first, second):
    after = confidence.by_likelihood_ratio(confidence.by_likelihood_ratio(before, first), second)
    assert after / (1 - after) == pytest.approx(before / (1 - before) * first * second)


@given(unit, st.floats(0, exclude_min=True, allow_infinity=False))
def test_any_likelihood_ratio_stays_in_range(before, ratio):
    assert 0.01 <= confidence.by_likelihood_ratio(before, ratio) <= 0.99


def test_a_step_of_exactly_fifteen_points_is_not_large():
    assert not hints.large_step(0.5, 0.65)
    assert hints.large_step(0.5, 0.66)


@pytest.mark.parametrize(
    ("statement", "is_compound"),
    [
        ("The cache is cold and the disk is slow", True),
        ("It is DNS or the proxy", True),
        ("Android sandboxes are slow", False),
        ("Latency is between 2 and 3 seconds", False),
        ("It takes 5 or more retries", False),
    ],
)
def test_compound_statements(statement, is_compound):
    assert bool(hints.compound_statement(statement)) == is_compound

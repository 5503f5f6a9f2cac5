"""What a Distribution says, and sums of its copies."""

import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zermelo import Distribution, SettingError, TooLarge, Unsupported, game, solve

both_modes = pytest.mark.parametrize("exact", [True, False])


@game
def lottery(t, *, weights):
    x, y = t.chance(weights)
    t.count("y", y)
    return t.end(x)


@game
def until_heads(t):
    return t.end() if t.flip() else t.again()


def of(weights, exact=True):
    return solve(lottery(weights={(x, 0): weight for x, weight in weights.items()}), exact=exact).distribution("payoff")


def test_it_is_a_mapping_in_ascending_order():
    found = of({3: 1, F(1, 10): 2, -1: 1})
    assert isinstance(found, Distribution)
    assert list(found.items()) == [(-1, F(1, 4)), (F(1, 10), F(1, 2)), (3, F(1, 4))]
    assert (found[0.1], found.get(2), 3 in found, "3" in found) == (F(1, 2), None, True, False)
    assert (found.mean, found.rest, found.exact, found.error_bound) == (F(11, 20), 0, True, 0)
    assert repr(found) == "<Distribution of payoff (exact): -1: 1/4, 1/10: 1/2, 3: 1/4>"
    assert "1/10" in found._repr_html_()


def test_thresholds_are_strict_and_floats_mean_what_was_typed():
    found = of({0: 1, F(1, 10): 8, 1: 1})
    assert (found.above(0.1), found.below(0.1), found.above(-5), found.below(float("inf"))) == (
        F(1, 10),
        F(1, 10),
        1,
        1,
    )
    assert [found.quantile(q) for q in (0, 0.1, 0.11, 0.9, 0.91, 1)] == [0, 0, F(1, 10), F(1, 10), 1, 1]
    with pytest.raises(SettingError, match="between 0 and 1"):
        found.quantile(50)


def test_floats_refuse_a_quantile_that_they_cannot_tell():
    found = of({0: 1, 1: 9}, exact=False)
    assert (found.exact, found.error_bound) == (False, 1e-9)
    assert [found.quantile(q) for q in (0, 0.0999, 0.1001, 1)] == [0, 0, 1, 1]
    with pytest.raises(Unsupported, match="too close"):
        found.quantile(0.1)


@both_modes
def test_with_a_rest_each_answer_is_right_or_refused(exact):
    found = solve(until_heads, exact=exact).distribution("steps", upto=3)
    answers = found.rest, found.mean, found.above(2), found.above(3.5), found.below(4), found.quantile(0.8)
    assert answers == pytest.approx((1 / 8, 2, 1 / 4, 1 / 8, 7 / 8, 3))
    for question in (lambda: found.above(4), lambda: found.below(5), lambda: found.quantile(0.9)):
        with pytest.raises(Unsupported, match="past 3"):
            question()
    with pytest.raises(Unsupported, match="past 3"):
        found.quantile(1)
    three = found.repeated(3)  # the negative binomial, as far as no copy can be past 3
    assert dict(three) == pytest.approx({3: 1 / 8, 4: 3 / 16, 5: 6 / 32})
    assert (three.rest, three.mean, three.above(4)) == pytest.approx((1 / 2, 6, 11 / 16))
    assert pickle.loads(pickle.dumps(three)).mean == pytest.approx(6)


VALUES = st.sampled_from([-7, -1, 0, 1, 2, 4, F(1, 2), F(-2, 3), 1000, 10**15])


@settings(max_examples=80)
@given(
    st.dictionaries(st.tuples(VALUES, VALUES), st.integers(1, 5), min_size=1, max_size=4),
    st.integers(0, 5),
    st.booleans(),
    st.booleans(),
)
def test_repeated_agrees_with_listing_every_sequence(weights, n, is_joint, exact):
    expected = Counter()
    for sequence in product(weights, repeat=n):
        total = sum(x for x, _ in sequence), sum(y for _, y in sequence)
        expected[total if is_joint else total[0]] += prod(F(weights[each], sum(weights.values())) for each in sequence)
    found = solve(lottery(weights=weights), exact=exact).distribution(("payoff", "y") if is_joint else "payoff")
    found = found.repeated(n)
    assert list(found) == sorted(expected) and found.rest == 0
    assert dict(found) == (expected if exact else pytest.approx(expected, abs=1e-13))
    if exact and not is_joint:
        assert found.mean == sum(value * chance for value, chance in expected.items())


def test_bounded_powers_keep_their_bound_or_refuse():
    exactly, roughly = (of({-1: 1, 0: 1, 1: 1}, exact).repeated(40).repeated(50) for exact in (True, False))
    assert list(roughly) == list(range(-2000, 2001))
    assert roughly.above(17) == pytest.approx(exactly.above(17), abs=1e-11)
    assert roughly.mean == pytest.approx(0, abs=1e-9)
    assert roughly.quantile(0.9) == exactly.quantile(0.9)
    with pytest.raises(Unsupported, match="cannot prove"):
        roughly.repeated(10**6)


def test_sums_that_cannot_be_found():
    coin = of({0: 1, 1: 1})
    with pytest.raises(TooLarge, match="too large"):
        coin.repeated(10**9)
    for n in (-1, 2.5, "3"):
        with pytest.raises(SettingError, match="whole number"):
            coin.repeated(n)


def test_a_joint_distribution_has_means_but_no_order():
    found = solve(lottery(weights={(0, 2): 1, (1, 4): 1})).distribution(("payoff", "y"))
    assert found.mean == (F(1, 2), 3)
    with pytest.raises(Unsupported, match="no order"):
        found.above(0)

"""Long-run shares, against known values and powers of the matrix."""

import math
import random
from fractions import Fraction as F

import numpy as np
import pytest
from insides import tuned

from zermelo import SettingError, TooLarge, Unsupported, game, solve
from zermelo.games import craps
from zermelo.support.tuning import Tuning

in_both_kinds = pytest.mark.parametrize("exact", [True, False])


def about(shares, exact):
    return shares if exact else pytest.approx({key: float(share) for key, share in shares.items()}, abs=1e-9)


@game
def chain(t, at=0, *, weights=()):
    return t.again(t.chance(range(len(weights)), weights[at]))


@game
def oz(t, weather="rain"):
    """The Land of Oz, which never has two nice days running (Kemeny, Snell and Thompson)."""
    weights = {"rain": (2, 1, 1), "nice": (1, 0, 1), "snow": (1, 1, 2)}[weather]
    return t.again(t.chance(("rain", "nice", "snow"), weights))


@in_both_kinds
def test_the_land_of_oz(exact):
    shares = solve(oz, exact=exact).long_run("weather")
    assert shares == about({"nice": F(1, 5), "rain": F(2, 5), "snow": F(2, 5)}, exact)
    assert list(shares) == ["nice", "rain", "snow"]
    assert {type(share) for share in shares.values()} == {F if exact else float}


@in_both_kinds
def test_several_periodic_classes(exact):
    solution = solve(chain(weights=((1, 1, 0, 3), (0, 0, 1, 0), (0, 1, 0, 0), (0, 0, 0, 1))), exact=exact)
    assert solution.long_run("at") == about({1: F(1, 8), 2: F(1, 8), 3: F(3, 4)}, exact)
    assert solution.after(1).long_run("at") == about({1: F(1, 2), 2: F(1, 2)}, exact)


@in_both_kinds
def test_random_chains_against_powers_of_the_matrix(exact):
    rng = random.Random(1)
    for _ in range(100):
        size = rng.randint(1, 8)
        weights = np.zeros((size, size), int)
        for row in weights:
            row[[rng.randrange(size) for _ in range(rng.choice((1, 1, 2, 3)))]] = rng.randint(1, 3)
        lazy = (np.eye(size) + weights / weights.sum(1, keepdims=True)) / 2
        shares = solve(chain(weights=weights.tolist()), exact=exact).long_run("at")
        assert [shares.get(at, 0) for at in range(size)] == pytest.approx(
            np.linalg.matrix_power(lazy, 2**14)[0], abs=1e-9
        )


@game
def drift(t, x=0, *, up=0.9, top=400):
    return t.again(min(top, x + 1) if t.flip(up) else max(0, x - 1))


@pytest.mark.parametrize("up", [0.9, math.exp(-0.1)])
def test_floats_prove_a_chain_that_hardly_ever_returns_to_its_start(up):
    solution = tuned(drift(up=up), Tuning(rescue_work=0), exact=False)
    assert solution.long_run("x")[400] == pytest.approx(1 - (1 - up) / up, abs=1e-9)


def test_a_chain_too_stiff_for_floats():
    rare = 10**40
    weights = ((0, 1, 0, 0), (rare, 0, 1, 0), (0, 0, 0, 1), (3, 0, 3 * rare, 0))
    truth = solve(chain(weights=weights), exact=True).long_run("at")
    assert solve(chain(weights=weights), exact=False).long_run("at") == about(truth, False)
    assert truth == dict.fromkeys(range(4), F(1, 4))


def test_it_follows_best_play_and_the_real_positions():
    @game(canonical=lambda x: abs(x))
    def homing(t, x=0):
        if t.choose(("quit", "play")) == "quit":
            return t.end()
        t.score(1)
        return t.again(0 if x else t.chance((-1, 1)))

    assert solve(homing).long_run("x") == {-1: F(1, 4), 0: F(1, 2), 1: F(1, 4)}


def test_refusals():
    with pytest.raises(Unsupported, match="can end at point=0"):
        solve(craps).long_run("point")
    with pytest.raises(SettingError, match="Did you mean 'weather'"):
        solve(oz).long_run("wether")
    counter = game(canonical=lambda n: 0)(lambda t, n=0: t.again(n + 1))
    with pytest.raises(TooLarge, match="canonical="):
        solve(counter, max_positions=100).long_run("n")


def test_a_chain_too_long_to_list_is_refused_at_once():
    @game
    def lazy(t, x=0, y=0):
        east, north = t.chance(((0, 0), (1, 0), (0, 1)))
        return t.again((x + east) % 600, (y + north) % 600)

    with pytest.raises(TooLarge, match=r"play comes to 360,000 of them.*max_positions"):
        solve(lazy).long_run("x")

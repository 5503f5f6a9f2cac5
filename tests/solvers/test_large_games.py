"""Games too large for brute force, against closed forms and the independent checker."""

import math
from fractions import Fraction as F

import pytest
from insides import NO_EXACT_WORK, methods_of, tuned, view_of

from zermelo import Unsupported, game, solve
from zermelo.games import grid_walk, pig
from zermelo.support.tuning import Tuning


def test_a_large_cyclic_system_is_solved_exactly():
    """The mean time to leave a square is a double sine series."""
    side, steps = 60, solve(grid_walk(size=61), exact=True).expected("steps")
    angles = [(math.pi * k / side, (-1) ** (k // 2)) for k in range(1, side, 2)]
    series = sum(
        sign * other / math.tan(a / 2) / math.tan(b / 2) / (1 - (math.cos(a) + math.cos(b)) / 2)
        for a, sign in angles
        for b, other in angles
    )
    assert type(steps) is F
    assert float(steps) == pytest.approx(4 * series / side**2, rel=1e-11)


@game
def corridor(t, x=60, *, length=200):
    if x == length:
        return t.win()
    if x == 0 or t.choose(("wait", "step")) == "wait":
        return t.again(x)
    return t.again(x + 1 if t.flip() else x - 1)


@pytest.mark.parametrize("exact", [True, False])
def test_a_corridor_with_a_way_to_wait_on_every_square(exact):
    solution = solve(corridor, exact=exact, compile=False)
    assert (solution.win, solution.endless) == pytest.approx((0.3, 0.7), abs=1e-9)
    assert solution.move == "step"
    assert solve(corridor, exact=exact, compile=False, minimize="steps").value == math.inf


@game
def slippery_lake(t, x=0, y=0, *, size=6):
    if (7 * x + 13 * y + x * y) % 7 == 5:
        return t.lose()
    if x == y == size - 1:
        return t.win()
    east, north = ((1, 0), (0, 1), (-1, 0), (0, -1))[(t.choose(range(4)) + t.chance((-1, 0, 1))) % 4]
    return t.again(min(size - 1, max(0, x + east)), min(size - 1, max(0, y + north)))


@game(players=2)
def tug(t, mine=0, theirs=0, *, goal=6):
    move = t.choose(("wait", "safe", "bold"))
    if move == "safe":
        mine = mine + 1 if t.flip() else max(0, mine - 1)
    if move == "bold":
        mine = mine + 3 if t.flip(0.3) else mine // 2
    return t.win() if mine >= goal else t.pass_turn(theirs, mine)


@pytest.mark.parametrize("rules", [slippery_lake, tug, pig(goal=7)], ids=repr)
def test_floats_alone_prove_games_that_can_stall(rules):
    truth = solve(rules, exact=True).table()
    solution = tuned(rules, NO_EXACT_WORK)
    assert not solution.exact
    assert solution.table()["value"] == pytest.approx(truth["value"], abs=1e-9)
    assert "RESCUE" not in methods_of(solution)
    assert solution.verify()


@game
def leaky_loop(t, side=0):
    if t.flip(F(1, 10**40)):
        return t.win() if side else t.lose()
    return t.again(1 - side)


def test_what_floats_cannot_prove_is_found_exactly_or_refused():
    rescued = solve(leaky_loop, exact=False)
    assert rescued.win == pytest.approx(0.5, abs=1e-9)
    assert "RESCUE" in methods_of(rescued)
    with pytest.raises(Unsupported, match="exact=True"):
        tuned(leaky_loop, Tuning(rescue_work=0), exact=False).expected("payoff")


@pytest.mark.parametrize("players", [1, 2])
def test_long_values_that_were_let_go_are_worked_out_again(players, monkeypatch):
    monkeypatch.setattr("zermelo.solvers.exact.long_values._SPARE_BITS", 50_000)
    keep = F(10**400 - 1, 10**400)

    @game(players=players)
    def chain(t, left=60):
        if left <= 0 or not t.flip(keep):
            return t.win() if left <= 0 else t.draw()
        return t.pass_turn(left - t.choose((2, 4)), to=players - 1)

    solution = solve(chain, exact=True)
    assert len(view_of(solution).solved.play.values._known) < view_of(solution).solved.graph.network.nodes * players
    assert solution.verify()
    assert players == 2 or solution.at(left=40).win == keep**10


def test_a_total_under_play_may_turn_long_half_way(monkeypatch):
    monkeypatch.setattr("zermelo.solvers.exact.long_values._SPARE_BITS", 50_000)
    keep = F(10**400 - 1, 10**400)

    @game
    def chain(t, left=40):
        if not left or t.choose(("on", "stop")) == "stop":
            return t.lose() if left else t.win()
        t.count("tries")
        return t.again(left - 1) if t.flip(keep) else t.lose()

    solution = solve(chain, exact=True)
    for left in (40, 20, 3):
        assert solution.at(left=left).expected("tries") == sum(keep**done for done in range(left))


def test_the_variance_of_nested_dice():
    """Project Euler 389, with one die in each step."""

    @game
    def nested(t, stage=0, left=1, total=0):
        die = t.roll((4, 6, 8, 12, 20)[stage])
        if stage == 4:
            t.score(die)
            return t.again(4, left - 1, 0) if left > 1 else t.end()
        return t.again(stage, left - 1, total + die) if left > 1 else t.again(stage + 1, total + die, 0)

    assert solve(nested, exact=False).variance("payoff") == pytest.approx(2406376.3623, abs=1e-3)

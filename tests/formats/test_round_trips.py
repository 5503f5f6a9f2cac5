"""An exported game, read back, has the value that the game was solved with."""

import os
import random
from contextlib import suppress
from fractions import Fraction as F

import pytest
import random_games

from zermelo import SettingError, Unsupported, export, game, games, read, solve


def views_of(solution, nodes, rng):
    """The solution, a view from another position, and the views along one play."""
    yield solution
    with suppress(Unsupported):
        yield solution.at(at=rng.randrange(nodes))
    for _ in range(3):
        if not (events := list(solution.outcomes or solution.moves)):
            return
        try:
            solution = solution.after(rng.choice(events))
            _ = solution.value
        except (SettingError, Unsupported):
            return
        yield solution


def read_back(view, path):
    """The solution of the exported game, or None if the export is refused."""
    try:
        export(view, path)
    except (Unsupported, SettingError):
        return None
    return solve(read(path), exact=True)


@pytest.mark.parametrize("kind", ["drn", "efg"])
def test_random_games(kind, tmp_path):
    compared = 0
    for seed in range(int(os.environ.get("ZERMELO_ROUND_TRIPS", 60))):
        drawn = random_games.sample(seed)
        try:
            solution = solve(drawn.game, exact=True, **drawn.request)
        except Unsupported:
            continue
        for view in views_of(solution, len(drawn.table), random.Random(seed)):
            if (back := read_back(view, tmp_path / f"a.{kind}")) is None:
                continue
            compared += 1
            is_own_payoff = (drawn.objective, drawn.minimize) == ("payoff", False)
            if kind == "drn" and is_own_payoff:
                payoffs = [back.expected(name) for name in ("payoff_", "payoff_1")[: drawn.players]]
                assert tuple(payoffs) == view.payoffs and back.value in payoffs, seed
            else:
                assert back.value == view.value * (-1 if kind == "efg" and drawn.minimize else 1), seed
    assert compared > 15


@game(players=2)
def pennies(t):
    mine, theirs = t.simultaneous((0, 1), (0, 1))
    return t.win() if mine == theirs else t.lose()


@game(players=3)
def kingmaker(t):
    return t.win(seat=1 if t.choose("ab", by=2) == "a" else t.chance((0, 2)))


@game(players=2)
def take(t, pile=5):
    pile -= t.choose([n for n in (1, 2) if n <= pile])
    return t.pass_turn(pile) if pile else t.win()


@game(canonical=lambda a, b: tuple(sorted((a, b))), minimize="steps")
def two_cups(t, a=2, b=1):
    if t.flip(F(1, 3)):
        a, b = (a - 1, b) if t.choose([i for i in (0, 1) if (a, b)[i]]) == 0 else (a, b - 1)
    return t.again(a, b) if a + b else t.end()


def first(decision):
    return decision.options[0]


@pytest.mark.parametrize(
    ("solved", "kinds", "value"),
    [
        (lambda: solve(pennies, strategies={1: first}), "efg nfg drn", 1),
        (lambda: solve(pennies, strategies={0: first}, maximize="lose"), "efg nfg drn", 1),
        (lambda: solve(kingmaker, maximize="win"), "drn", F(1, 2)),
        (lambda: solve(kingmaker, minimize="lose"), "drn", F(1, 2)),
        (lambda: solve(take).at(pile=3), "efg nfg", 0),
        (lambda: solve(take).after(2), "efg nfg", 0),
        (lambda: solve(take, strategies={0: first}).after(1), "efg nfg drn", 1),
        (lambda: solve(two_cups).at(a=1, b=3), "drn", 12),
    ],
)
def test_the_file_holds_what_was_solved(tmp_path, solved, kinds, value):
    solution = solved()
    assert solution.value == value
    for kind in kinds.split():
        export(solution, path := tmp_path / f"a.{kind}")
        assert solve(read(path)).value == value, kind


@game
def for_ever(t):
    t.score(t.choose((1, 2)))
    return t.again()


@pytest.mark.parametrize(
    ("solved", "kinds", "reason"),
    [
        (lambda: solve(for_ever, average=True), "efg nfg drn", "mean a step"),
        (lambda: solve(games.monty_hall).after(1), "efg nfg drn dot", "inside a step"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(tmp_path, solved, kinds, reason):
    for kind in kinds.split():
        with pytest.raises((Unsupported, SettingError), match=reason):
            export(solved(), tmp_path / f"a.{kind}")
    assert not list(tmp_path.iterdir())

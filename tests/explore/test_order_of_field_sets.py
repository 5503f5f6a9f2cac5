"""Rules that may read the order of a set in a field get a simulation's answer, or are refused."""

from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import boards
import pytest
from both_explorers import game_from
from insides import tuned

from zermelo import RulesError, games, simulate, solve, symbol
from zermelo.explore.set_orders import order_readers
from zermelo.support.tuning import Tuning

REFUSAL = r"line \d+: The rules depend on the order of a set in the field 'tiles'.*sorted"
DRAWN = (0, 8, 16)


def written(kind, read, more=""):
    return game_from(f"""
        def first(items):
            for item in items:
                return item
        @game
        def rules(t, tiles={kind}([24]), n=0, *, p=1):
            tiles |= {{t.chance({DRAWN})}}
            if n < 2:
                return t.again(tiles, n + 1)
            {more}
            return t.end(p * {read})
    """)


def simulated(game):
    """The mean of every game, played with the rules' own sets."""
    total = 0
    for draws in map(iter, product(DRAWN, repeat=3)):
        t = SimpleNamespace(chance=lambda _, draws=draws: next(draws), again=lambda *fields: fields, end=int)
        fields = game.rules.__defaults__[0].copy(), 0
        while isinstance(fields, tuple):
            fields = game.rules(t, *fields)
        total += fields
    return Fraction(total, 27)


@pytest.mark.parametrize("kind", ["set", "frozenset"])
@pytest.mark.parametrize(
    "read",
    [
        *("set(tiles).pop()", "next(iter(tiles))", "max(tiles, key=lambda x: x < 24)", "first(tiles)"),
        *("[x for x in tiles][1]", "t.chance(list(tiles), range(len(tiles)))", "[*{'a': tiles}['a']][1]"),
    ],
)
def test_an_order_that_changes_the_game_is_refused(kind, read):
    with pytest.raises(RulesError, match=REFUSAL):
        solve(written(kind, read.replace("(tiles)", "(tiles - {24})") if "key" not in read else read))


@pytest.mark.parametrize("kind", ["set", "frozenset"])
@pytest.mark.parametrize("read", ["max(tiles, key=lambda x: -x)", "first(sorted(tiles))", "sum([*tiles][:9])"])
def test_an_order_that_changes_nothing_is_allowed(kind, read):
    assert solve(game := written(kind, read)).value == simulated(game)


def test_a_set_that_the_rules_never_name_is_tried():
    game = game_from("""
        @game
        def rules(t, tiles=defaultdict(set), n=0):
            tiles[0].add(t.chance((0, 8)))
            return t.end(tiles[0].pop()) if n == 2 else t.again(tiles, n + 1)
    """)
    with pytest.raises(RulesError, match=REFUSAL):
        solve(game)


def test_the_refusal_names_the_line_that_picks():
    with pytest.raises(RulesError, match=r"line 15: The rules depend"):
        solve(written("set", "tiles.pop()", "for x in tiles: n += x"))


@pytest.mark.parametrize("kind", ["set", "frozenset"])
def test_a_game_too_large_to_try_whole_is_sampled(kind):
    tuning = Tuning(set_order_runs=0, set_order_sample_runs=20)
    with pytest.raises(RulesError, match=REFUSAL):
        tuned(written(kind, "[*tiles][1]"), tuning)
    game = written(kind, "n", "for x in tiles: n += x * t.flip()")
    assert tuned(game, tuning).value == 2 + simulated(written(kind, "sum(tiles)")) / 2


def test_a_step_too_long_to_list_is_compared_a_way_at_a_time():
    with pytest.raises(RulesError, match=REFUSAL):
        solve(written("set", "tiles.pop()", "for _ in range(40): n += t.flip()"))


def test_a_strategy_may_not_read_the_order_through_its_options():
    game = written("frozenset", "t.choose(list(tiles - {24}))")
    assert (
        solve(game).value
        == solve(game, strategies={0: lambda decision: max(decision.options)}).value
        == Fraction(40, 3)
    )
    with pytest.raises(RulesError, match=REFUSAL):
        solve(game, strategies={0: lambda decision: decision.options[0]})


def test_with_a_symbol():
    p = symbol("p")
    assert solve(written("set", "max(tiles, key=abs) * t.flip(p)")(p=p)).value == 24 * p**2
    with pytest.raises(RulesError, match=REFUSAL):
        solve(written("set", "tiles.pop() * t.flip(p)")(p=p))


def test_simulate_keeps_a_frozenset_and_refuses_a_set():
    game = written("frozenset", "[*tiles][1]")
    assert float(simulate(game, 2_000, seed=1).value) == pytest.approx(simulated(game), abs=1)
    with pytest.raises(RulesError, match=REFUSAL):
        simulate(written("set", "[*tiles][1]"), 10, seed=1)


@pytest.mark.parametrize(
    "ways",
    [
        "ways = [c for n in (1, 2) for c in itertools.combinations(up, n) if sum(c) == roll]",
        "ways = [{a, b} for a in up for b in up if a + b == roll]",
        "ways = []\n            for a in up:\n                if a <= roll: ways.append([a])",
    ],
)
def test_the_syntax_of_ordinary_games_shows_that_no_order_is_read(ways):
    shut = game_from(f"""
        @game(start=lambda: {{"up": set(range(1, 10))}})
        def rules(t, up):
            roll = t.roll(6, dice=2)
            {ways}
            return t.again(up - set(t.choose(ways))) if ways else t.end(sum(up))
    """)
    for game in shut, games.yahtzee, boards.domineering:
        assert order_readers(game, [game.start], None) is None

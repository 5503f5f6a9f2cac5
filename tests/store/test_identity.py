"""What counts as another game, and what does not."""

import os
import subprocess
import sys
from fractions import Fraction

import pytest

from zermelo import SettingError, Unsupported, games, octal, solve
from zermelo.cli.loading import load_game, load_module
from zermelo.rules.strategies import at_random
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.store.identity import Subject

RULES = '''
import enum, functools, math
from dataclasses import dataclass
import numpy as np
from zermelo import game

class Side(enum.Enum):
    LEFT = 1

@dataclass(frozen=True)
class Prize:
    base: int = 1
    def worth(self):
        return self.base + 10

PRIZES = {"a": Prize(), "b": Prize(2)}
BONUS, MEMO = np.array([1, 2]), {}
face = "unrelated"

@functools.cache
def twice(n, factor=2):
    return factor * n

def adder(amount):
    return lambda n: n + amount

more = adder(5)
capped = functools.update_wrapper(functools.partial(min, 99), min)

@game(show=lambda left: "x" * left, start=lambda: {"left": 2})
def rules(t, left=1, *, sides=2):
    """Roll."""
    face = t.roll(sides)  # a die
    MEMO[face] = Side.LEFT.value
    t.score(more(twice(capped(face))) + PRIZES[t.choose({"a", "b"})].worth() + int(BONUS[0]) + math.floor(MEMO[face]))
    return t.again(left - 1) if left else t.end()
'''


def loaded(folder, text, name="rules.py"):
    (folder / name).write_text(text)
    return load_game(str(folder / name))


def run(folder, text, seed):
    (folder / "run.py").write_text(text)
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    done = subprocess.run([sys.executable, "run.py"], cwd=folder, env=environment, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("left - 1", "left - 2", "the rules"),
        ("sides=2", "sides=3", r"setting sides \(2 there, 3 here\)"),
        ('"left": 2', '"left": 3', r"setting left \(2 there, 3 here\)"),
        ("Prize(2)", "Prize(3)", "variable PRIZES"),
        ("base + 10", "base + 11", "variable PRIZES"),
        ("[1, 2]", "[2, 2]", "variable BONUS"),
        ("LEFT = 1", "LEFT = 2", "variable Side"),
        ("factor=2", "factor=3", "variable twice"),
        ("partial(min, 99)", "partial(min, 1)", "variable capped"),
        ("adder(5)", "adder(6)", r"enclosed variable amount \(5 there, 6 here\)"),
        ("@game(", "@game(players=2, ", r"players \(1 there, 2 here\)"),
        ("@game(", "@game(hidden='left', ", "hidden="),
        ("@game(", "@game(canonical=lambda left: left, ", "canonical="),
        ("@game(", "@game(minimize='steps', ", r"objective \(maximize payoff there, minimize steps here\)"),
    ],
)
def test_a_difference_is_named(old, new, named, tmp_path):
    solve(loaded(tmp_path, RULES), store=tmp_path / "store")
    with pytest.raises(SettingError, match=f"What differs: {named}\\. "):
        solve(loaded(tmp_path, RULES.replace(old, new), "other.py"), store=tmp_path / "store")


def test_wording_places_and_a_cache_that_the_rules_fill_are_no_difference(tmp_path):
    rules = loaded(tmp_path, RULES)
    solve(rules)
    (first := solve(rules)).save(tmp_path / "store")
    text = "\n\n" + RULES
    for old, new in [
        ("Roll.", "Throw."),
        ("# a die", "\n"),
        ('"x"', '"y"'),
        ("unrelated", "other"),
        ("(n, f", "(n: int, f"),
    ]:
        text = text.replace(old, new)
    assert solve(loaded(tmp_path, text, "other.py"), store=tmp_path / "store").value == first.value


def test_strategies_and_average_are_part_of_it(tmp_path):
    rules, best = games.pig(goal=4), solve(games.pig(goal=4))
    solve(rules, strategies={0: lambda d: best.after(2).move}, store=tmp_path)
    solve(rules, strategies={0: lambda d: best.after(2).move}, store=tmp_path)
    for options in ({}, {"strategies": {0: at_random}}, {"average": True}):
        with pytest.raises(SettingError, match="average" if "average" in options else "strategy of player 0"):
            solve(rules, store=tmp_path, **options)


def test_every_ready_game_has_an_identity_of_its_own():
    ready = [getattr(games, name) for name in games.__all__]
    ready += [octal("0.7"), octal("0.07"), octal("0.07").misere(), 2 * octal("0.07"), 3 * octal("0.07")]
    assert len({str(Subject(each, OWN_PAYOFF).identity().parts) for each in ready}) == len(ready)


@pytest.mark.parametrize(
    "use", ["import tables\n    n = tables.N", "from tables import N as n", "n = getattr(tables, 'N')"]
)
def test_a_neighbouring_module_is_followed(use, tmp_path, monkeypatch):
    (tmp_path / "tables.py").write_text("N = 1")
    rules = loaded(tmp_path, f"import tables, zermelo\n@zermelo.game\ndef rules(t):\n    {use}\n    return t.end(n)")
    try:
        solve(rules, store=tmp_path / "store")
        monkeypatch.setattr(sys.modules["tables"], "N", 2)
        with pytest.raises(SettingError, match=r"N \(1 there, 2 here\)"):
            solve(rules, store=tmp_path / "store")
    finally:
        del sys.modules["tables"]
        sys.path.remove(str(tmp_path))


@pytest.mark.parametrize(
    "read",
    [
        "len(open(__file__).read())",
        "len(os.environ)",
        "len(HERE.name)",
        "len(pathlib.Path(__file__).read_text())",
        "numpy.load(__file__)",
        "eval('1')",
        "bool(LOCK)",
    ],
)
def test_what_cannot_be_followed_is_refused(read, tmp_path):
    head = "import numpy, os, pathlib, threading, zermelo\nHERE, LOCK = pathlib.Path(), threading.Lock()\n"
    with pytest.raises(Unsupported, match="cannot be stored"):
        solve(loaded(tmp_path, f"{head}rules = zermelo.game(lambda t: t.end({read}))"), store=tmp_path / "store")


def test_a_global_that_changed_after_solving_is_not_saved(tmp_path):
    solution = solve(loaded(tmp_path, RULES))
    load_module(tmp_path / "rules.py").BONUS[0] = 9
    with pytest.raises(Unsupported, match="BONUS changed"):
        solution.save(tmp_path / "store")


SETS = """
import zermelo
from zermelo.solution.solve import solve_from
from zermelo.solution.request import Request
from zermelo.support.tuning import Tuning
WORTH = dict(a=1, b=5, c=2, d=4, e=3)
NAMES = set(WORTH)

@zermelo.game
def pick(t, left=frozenset("abcde")):
    if len(left) < 3:
        return t.end()
    t.flip()
    taken = t.choose([each for each in NAMES if each in left])
    t.score(WORTH[taken] * len(left))
    return t.again(left - {taken})

@zermelo.game(players=2)
def hide(t):
    mine, theirs = t.simultaneous(list(NAMES), list(NAMES))
    return t.end(*[sign * WORTH[mine] * (mine == theirs) for sign in (1, -1)])

for name, ways in [("whole", 256), ("merged", 0)]:
    solution = solve_from(Request(pick, tuning=Tuning(merge_after_ways=ways), store=name), [pick.start])[0]
    policy = solution.policy()
    print(solution.after(True).move, sorted(zip(map(sorted, policy["left"]), policy["move"])))
print(sorted(zermelo.solve(hide, store="mixed").mix.items()))
"""


def test_moves_are_right_in_a_process_that_orders_sets_otherwise(tmp_path):
    first = run(tmp_path, SETS, 1)
    written = (tmp_path / "whole" / "exact.entry").stat().st_mtime_ns
    assert first.startswith("b ") and run(tmp_path, SETS, 2) == first
    assert (tmp_path / "whole" / "exact.entry").stat().st_mtime_ns == written


POOL = """
import enum, multiprocessing, zermelo
from concurrent.futures import ProcessPoolExecutor

class Coin(enum.Enum):
    FAIR = 2
    BENT = 3

@zermelo.game(canonical=lambda coin: (coin,))
def toss(t, coin=Coin.FAIR, *, prize=1):
    return t.end(prize * (t.roll(2 if coin is Coin.FAIR else 3) == 1))

def solved(game):
    return zermelo.solve(game).at(coin=Coin.FAIR)

if __name__ == "__main__":
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        solution = pool.submit(solved, toss(prize=5, coin=Coin.BENT)).result()
    print(solution.value, solution.at(coin=Coin.BENT).value, solution.table()["coin"] == [Coin.FAIR])
"""


def test_a_game_of_the_main_program_goes_to_a_pool_and_its_solution_comes_back(tmp_path):
    assert run(tmp_path, POOL, 0).split() == [str(Fraction(5, 2)), "5/3", "True"]

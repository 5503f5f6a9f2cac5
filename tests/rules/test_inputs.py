"""Rules that change after solving give the answers as solved, or a refusal that names what changed."""

import decimal
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from both_explorers import game_from

from zermelo import Sum, Unsupported, game, impartial, solve, symbol

RULES = """
import types
import numpy as np
PRIZES, TOP, TABLE, ODDS = [1, 5], 2, {"deep": [0]}, np.zeros(1, int)
class Config:
    bonus = 0
house = types.SimpleNamespace(edge=0)
import collections, decimal, functools, os
class Base:
    base = 0
class Die(Base):
    __slots__ = ("slot",)
    @property
    def weight(self):
        return WEIGHT + self.base + self.slot
    def __getitem__(self, index):
        return ITEM
class Card:
    worth = 0
class Lazy:
    @functools.cached_property
    def prize(self):
        return 0
DIE, LAZY, WEIGHT, ITEM = Die(), Lazy(), 0, 0
DIE.slot = LAZY.prize
QUEUE, ORDER, BYTES = collections.deque([0]), {0: 0, -9: 0}, bytearray(1)
PROXY = types.MappingProxyType(HIDDEN := {0: 0})
CHAIN = collections.ChainMap({0: 0})
def helper(shift=0):
    return shift + helper.more
helper.more = 0
def extra():
    objects = DIE.weight + DIE[0] + LAZY.prize + sum(each.worth for each in Card.__subclasses__()) + helper()
    containers = QUEUE[0] + next(iter(ORDER)) - BYTES[0] + PROXY[0] + CHAIN[0]
    return objects + containers - 9 * int(round(decimal.Decimal(1) / 2, 0)) - len(os.getenv("GAME_FEE", ""))
def prize(index):
    return PRIZES[index] + index * (TABLE["deep"][0] + Config.bonus + house.edge + int(ODDS[0]) + extra())
@game
def rules(t, left=1, *, p=1):
    t.score(p * prize(t.choose(range(TOP))))
    return t.again(left - 1) if left else t.end()
"""
CHANGES = {
    "PRIZES": "PRIZES.reverse()",
    "TOP": "TOP = 1",
    "TABLE": "TABLE['deep'][0] = -9",
    "Config.bonus": "Config.bonus = -9",
    "house.edge": "house.edge = -9",
    "ODDS": "ODDS[0] = -9",
    "prize": "prize = lambda index: -index",
    "WEIGHT": "WEIGHT = -9",
    "ITEM": "ITEM = -9",
    "Base.base": "Base.base = -9",
    "Die.base": "Die.base = -9",
    "DIE.slot": "DIE.slot = -9",
    "LAZY.prize": "LAZY.prize = -9",
    "the subclasses of Card": "class Gold(Card): worth = -9",
    "QUEUE": "QUEUE.appendleft(-9)",
    "ORDER": "ORDER[0] = ORDER.pop(0)",
    "BYTES": "BYTES[0] = 9",
    "PROXY": "HIDDEN[0] = -9",
    "CHAIN": "CHAIN[0] = -9",
    "helper": "helper.__defaults__ = (-9,)",
    "helper.more": "helper.more = -9",
    "sum": "sum = lambda _: -9",
    "the decimal context": "decimal.getcontext().rounding = decimal.ROUND_UP",
    "the environment": "os.environ['GAME_FEE'] = 'nine long'",
}
QUESTIONS = [
    lambda solution: solution.best,
    lambda solution: solution.moves,
    lambda solution: solution.policy(),
    lambda solution: solution.at(left=5).value,
    lambda solution: solution.verify(),
]


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("p", [1, symbol("p")])
def test_what_changed_is_named(name, p, monkeypatch):
    monkeypatch.setenv("GAME_FEE", "")
    rules = game_from(RULES)
    solution = solve(rules(p=p))
    with decimal.localcontext():
        exec(CHANGES[name], rules.rules.__globals__)
        assert solution.value == 10 * p
        for question in QUESTIONS:
            with pytest.raises(Unsupported, match=f"^{name} changed after rules was solved"):
                question(solution)


@pytest.mark.parametrize("name", ["WEIGHT", "Base.base", "CHAIN"])
def test_an_old_answer_is_not_kept_under_new_rules(name, tmp_path):
    rules = game_from(RULES)
    solution = solve(rules)
    exec(CHANGES[name], rules.rules.__globals__)
    for keep in (lambda: solution.save(tmp_path / "store"), lambda: pickle.dumps(solution)):
        with pytest.raises(Unsupported, match=f"^{name} changed"):
            keep()
    assert not (tmp_path / "store").exists()


def test_a_data_frame_that_is_changed_in_place():
    prizes = pytest.importorskip("pandas").DataFrame({"prize": [1, 9]}, index=["low", "high"])

    @game
    def pick(t):
        return t.end(int(prizes.prize[t.choose(list(prizes.index))]))

    solution = solve(pick)
    assert solution.best == ("high",)
    prizes.loc["low", "prize"] = 10
    with pytest.raises(Unsupported, match=r"^prizes changed"):
        _ = solution.at().moves


def test_a_file_that_the_rules_read(tmp_path):
    (path := tmp_path / "prizes").write_text("1 9")

    @game
    def pick(t):
        return t.end(int(path.read_text().split()[t.choose((0, 1))]))

    solution = solve(pick)
    path.write_text("10 1")
    with pytest.raises(Unsupported, match="prizes changed"):
        _ = solution.moves


def test_what_cannot_be_seen_into_is_explored_again():
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as table:
        table.execute("create table prizes as select 1 as prize union select 9")

        @game
        def pick(t):
            return t.end(table.execute("select prize from prizes").fetchall()[t.choose((0, 1))][0])

        solution = solve(pick)
        assert solution.best == (1,)
        table.execute("update prizes set prize = 10 - prize")
        with pytest.raises(Unsupported, match=r"^table may have changed"):
            solution.policy()


def test_a_list_parameter_that_is_put_back():
    faces = [1, 2]
    solution = solve(game(lambda t, *, faces: t.end(t.chance(faces)))(faces=faces))
    faces.append(3)
    with pytest.raises(Unsupported, match=r"^faces changed"):
        _ = solution.outcomes
    faces.pop()
    assert list(solution.outcomes) == [1, 2]


def test_a_change_that_makes_no_difference_is_no_refusal():
    rules = game_from(RULES)
    solution = solve(rules)
    rules.rules.__globals__["PRIZES"].append(7)
    rules.rules.__globals__["ODDS"] = np.zeros(3, int)
    assert solution.best == (1,)


def test_rules_may_keep_a_cache_and_a_log():
    squares, calls = {}, []

    @game
    def climb(t, height=0, *, goal):
        calls.append(height)
        t.score(squares.setdefault(height, height**2))
        return t.end() if height >= goal else t.again(height + t.choose((1, 2)))

    first = solve(climb(goal=2))
    solve(climb(goal=9))
    assert (first.best, first.at(height=20).value) == ((1,), 400)


def test_a_sum_whose_moves_change():
    takes = [1, 2]

    @impartial
    def heap(size=4):
        yield from (size - take for take in takes if take <= size)

    solution = solve(heap(size=Sum(4, 5)))
    takes.append(3)
    with pytest.raises(Unsupported, match=r"^takes changed"):
        _ = solution.moves

"""Questions that go beyond the graph that was solved: other positions, and moves that a fixed strategy never plays."""

import gc
from fractions import Fraction
from functools import cache

import pytest
from insides import tuned

from zermelo import game, report, solve, symbol
from zermelo.solvers.solved import Solved
from zermelo.support.tuning import Tuning


def test_graphs_that_were_solved_on_demand_are_not_all_kept():
    @game
    def prize(t, left=5, worth=0):
        return t.again(left - t.flip(), worth) if left else t.end(worth)

    solution = tuned(prize, Tuning(kept_edges=100))
    held = solution.at(worth=1)
    assert [solution.at(worth=worth).value for worth in range(40)] == list(range(40))
    gc.collect()
    assert sum(type(each) is Solved and each.outline.origin.name == "prize" for each in gc.get_objects()) < 15
    assert held.after(True).value == solution.at(worth=2).value - 1 == 1


@game
def ladder(t):
    rung = 0
    while rung < 8:
        is_careful = t.choose(("careful", "bold")) == "careful"
        if t.flip(1 / 12 if is_careful else 1 / 7):
            return t.lose()
        rung += t.roll(2) if is_careful else t.roll(4) - 1
    return t.win()


@cache
def careful_from(rung):
    return 1 if rung >= 8 else Fraction(11, 24) * (careful_from(rung + 1) + careful_from(rung + 2))


@pytest.mark.parametrize("played", ["careful", {"careful": 1, "bold": 1}], ids=str)
def test_a_loop_under_a_fixed_strategy_has_an_empty_policy_and_a_report(played, tmp_path):
    solution = solve(ladder, strategies={0: lambda decision: played})
    assert solution.policy(options=True)["move"] == []
    report(solution, tmp_path / "ladder.html")
    assert "careful" in (tmp_path / "ladder.html").read_text()


def test_a_move_that_is_never_played_may_lead_into_a_loop():
    solution = solve(ladder, strategies={0: lambda decision: "careful"})
    assert solution.moves == {"careful": careful_from(0), "bold": Fraction(6, 28) * sum(map(careful_from, range(4)))}
    assert solution.after("bold", False, 4).value == careful_from(3)


def test_a_symbol_does_not_make_a_strategy_seem_to_read_its_events():
    @game(hidden=("cup",), minimize="steps")
    def cups(t, cup=0, *, p=1 / 3):
        cup = cup or 1 + t.flip(p)
        return t.end() if t.choose((1, 2), seeing=None) == cup else t.again(cup)

    assert solve(cups(p=symbol("p")), strategies={0: lambda decision: {1: 1, 2: 1}}).value == 2

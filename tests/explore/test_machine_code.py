"""Optimised code leaves out what the rules had not needed, and still gives what Python does when they come to it."""

import threading

import pytest
from both_explorers import game_from, optimise_after, steps_redone_for_equal_graphs
from insides import methods_of
from staged_games import staged

from zermelo import games, solve
from zermelo.model.compiled.compiler import machine_code

LATE_SURPRISES = """
@game
def rules(t, left=60, held=1):
    if not left:
        return t.end()
    extra = 0 if left > 40 else Fraction(1, 2) if left > 30 else True if left > 20 else -5
    hand = [card for card in range(3 if left > 10 else 30)]
    name = ("a", "b") if left > 25 else "ab"
    t.score(t.choose((1, 2)) * extra + len(hand) + (name[t.flip()] == "b") + (left - 15).bit_count())
    return t.again(left - 1, (held + t.roll(2)) % 3)
"""


@pytest.fixture
def optimised(monkeypatch):
    """For each text that is optimised, how many ways it leaves out, negated."""
    sizes, engine = [], machine_code._engine

    def noted(text, optimised):
        sizes.extend([-text.count("\ncut")] * optimised)
        return engine(text, optimised)

    monkeypatch.setattr(machine_code, "_engine", noted)
    return sizes


@pytest.mark.parametrize("work", [0, 0.1])
def test_ways_that_were_left_out_are_run_by_the_first_code(work, monkeypatch, optimised):
    optimise_after(monkeypatch, work)
    assert steps_redone_for_equal_graphs(game_from(LATE_SURPRISES)) == 0
    assert len(optimised) > 1 and optimised == sorted(set(optimised))


def test_rules_that_keep_needing_more_are_at_last_optimised_whole(monkeypatch, optimised):
    optimise_after(monkeypatch, 0)
    monkeypatch.setattr(machine_code, "_MOST_GUESSES", 1)
    steps_redone_for_equal_graphs(game_from(LATE_SURPRISES))
    assert len(optimised) == 2 and optimised[0] < optimised[1] == 0


def test_threads_share_code_that_is_replaced_meanwhile(monkeypatch, optimised):
    monkeypatch.setattr(machine_code, "_WORK_PER_LINE", 0)
    monkeypatch.setattr(machine_code, "_LINES_PER_RETRY", 1e6)
    rules = game_from(LATE_SURPRISES)
    solution = staged(rules, threads=3)
    assert methods_of(solution) == {"STAGES"} and optimised
    assert solution.value == pytest.approx(float(solve(rules, compile=False).value), rel=1e-9)


def test_llvm_is_not_at_work_once_a_solve_is_over(monkeypatch):
    busy, engine = threading.Event(), machine_code._engine

    def slowly(text, optimised):
        busy.set()
        threading.Event().wait(0.3 * optimised)
        made = engine(text, optimised)
        busy.clear()
        return made

    monkeypatch.setattr(machine_code, "_WORK_PER_LINE", 0)
    monkeypatch.setattr(machine_code, "_engine", slowly)
    solve(games.pig(goal=5), compile=True)
    assert not busy.is_set()

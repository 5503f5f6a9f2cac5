"""A second search beside the first changes no answer, and nothing at all depends on the threads that they run on."""

import threading
from itertools import count

import boards
import pytest
from insides import tuned
from searched_games import check_alike, random_games

from zermelo import games, solve
from zermelo.search.memory import Memory
from zermelo.solution.queries import a_best_move
from zermelo.support.tuning import Tuning

EAGER = {"partner_after_ways": 0, "fewest_shared_ways": 1}


@pytest.fixture
def rounds(monkeypatch):
    """The rounds in which a partner has run."""
    taken, take_in = [], Memory.take_in
    monkeypatch.setattr(Memory, "take_in", lambda *memories: taken.append(take_in(*memories)))
    return taken


@pytest.mark.parametrize(("has_payoffs", "has_cycles"), [(False, True), (True, False)])
def test_random_games_get_the_answers_of_a_listing_with_a_partner(has_payoffs, has_cycles, rounds):
    rules, starts = random_games(3, 5, 40, 2, has_payoffs, has_cycles)
    searched = tuned(rules, Tuning(round_ways=4, **EAGER), search=True, compile=True, threads=2)
    listed = solve(rules, search=False)
    for start in starts:
        check_alike(searched.at(at=start), listed.at(at=start), has_payoffs, events=1, seed=start)
    assert rounds


@pytest.mark.parametrize(
    "rules", [games.connect_four(width=4, height=4), boards.kalah(pits=3, seeds=3)], ids=["four", "kalah"]
)
def test_threads_change_nothing(rules, rounds):
    tuning, seen = Tuning(round_ways=200, search_table_bytes=50_000, **EAGER), []
    for threads in (1, 2):
        solution = tuned(rules, tuning, search=True, compile=True, threads=threads)
        answers = a_best_move(solution), solution.moves, solution.move, solution.remoteness
        seen.append((*answers, solution.positions, len(rounds)))
        rounds.clear()
    assert seen[0] == seen[1] and seen[0][-1] > 0
    listed = solve(rules, search=False)
    assert seen[0][1:4] == (listed.moves, listed.move, listed.remoteness)


def test_an_interrupt_in_a_round_leaves_no_thread_and_a_sound_table(monkeypatch):
    rules = games.connect_four(width=4, height=4)
    solution = tuned(
        rules(mine=0x421, filled=0xC63), Tuning(round_ways=50, **EAGER), search=True, compile=True, threads=2
    )
    run, runs = Memory.run, count()

    def interrupted(memory):
        is_shared = any(each.name.startswith("zermelo") for each in threading.enumerate())
        if is_shared and threading.current_thread() is threading.main_thread() and next(runs) == 5:
            raise KeyboardInterrupt
        return run(memory)

    monkeypatch.setattr(Memory, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        _ = solution.at(mine=0, filled=0).value
    assert not any(each.name.startswith("zermelo") for each in threading.enumerate())
    assert set(solution.at(mine=0, filled=0).moves.values()) == {0.5}

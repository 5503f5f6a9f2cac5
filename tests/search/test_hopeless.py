"""Random play tells a hopeless game from a large one, and the planner acts on that where play goes round."""

from dataclasses import replace

import boards
import pytest
from insides import methods_of, tuned

from zermelo import TooLarge, game, games, solve
from zermelo.explore.census import Census
from zermelo.explore.estimate import Size, estimated_afresh, estimated_by_variety
from zermelo.model import model_of
from zermelo.support import progress
from zermelo.support.tuning import Tuning

SMALL = Tuning(
    census_positions=300,
    plain_census_positions=300,
    most_shown_positions=20_000,
    compile_after_edges=100,
    search_look_edges=100,
    searched_edges=500,
    cyclic_search_ways=500,
)


@game(players=2)
def lamps(t, lit=0, *, n=40, needed=3, chance=False):
    """Switch a lamp, but none that has a lit one just above it. Whoever has lit the needed number wins."""
    free = [lamp for lamp in range(n) if not lit >> lamp & 2]
    lit ^= 1 << (free[t.roll(len(free)) - 1] if chance else t.choose(free))
    return t.win() if lit.bit_count() == needed else t.pass_turn(lit)


@game(players=2)
def switches(t, lit=0, *, n=40, needed=3):
    """The same with no chance in the source, so that the planner may search it."""
    lit ^= 1 << t.choose([lamp for lamp in range(n) if not lit >> lamp & 2])
    return t.win() if lit.bit_count() == needed else t.pass_turn(lit)


@pytest.mark.parametrize("rules", [lamps(n=10, needed=11), lamps(n=9, needed=7, chance=True), boards.domineering(n=4)])
def test_random_play_shows_no_more_positions_than_there_are(rules):
    model, positions = model_of(rules), solve(rules, search=False).positions
    census = Census(model, model.start, Tuning())
    assert not census.shows(positions + 1, lambda: None)
    assert census.shows(positions / 100, lambda: None)


def test_a_board_in_one_number_is_guessed_by_its_bits():
    model = model_of(lamps(n=60, needed=10))
    assert 1e4 < estimated_by_variety(model, model.start).positions < 1e13  # of up to 10^10, in a range of 10^18


@pytest.mark.parametrize("compile", [False, True])
def test_a_hopeless_listing_is_refused_early(compile):
    with pytest.raises(TooLarge, match="too large to list: by random play"):
        tuned(lamps(n=58, needed=59, chance=True), SMALL, compile=compile)
    assert tuned(lamps(n=9, needed=7, chance=True), SMALL, compile=compile).positions > 300


def test_a_large_game_with_cycles_is_searched_by_default():
    rules = switches(n=14, needed=5)
    searched = tuned(rules, replace(SMALL, cyclic_search_ways=1e6))
    assert methods_of(searched) == {"SEARCH"}
    assert searched.moves == solve(rules, search=False).moves


def test_a_search_that_goes_round_gives_way_to_a_listing():
    assert "SEARCH" not in methods_of(tuned(switches(n=10, needed=11), replace(SMALL, searched_edges=100)))


def test_a_hopeless_search_with_cycles_is_refused():
    tuning = replace(SMALL, hopeless_after_ways=100, daunting_positions=1e12)
    with pytest.raises(TooLarge, match="no quick win"):
        tuned(switches(n=58, needed=59), replace(tuning, search_stack_bytes=1 << 20), search=True)


def test_a_later_position_is_judged_by_its_own_size():
    rules = games.connect_four(width=5, height=4)
    tuning = replace(SMALL, hopeless_after_ways=200, hopeless_positions=1e9, daunting_positions=3e5, listed_positions=0)
    with pytest.raises(TooLarge, match="no quick win"):
        _ = tuned(rules, tuning, search=True, compile=True).value
    late = tuned(rules, tuning, search=True, compile=True).after(0, 0, 0, 0, 1, 1, 1, 1, 4, 4)
    assert late.value == solve(rules(mine=0xA5 | 1 << 20, filled=0x1EF | 3 << 20), search=False).value


@game(players=2)
def bites(t, rows=(6,) * 6):
    """Chomp, whose many lines of play lead to few positions."""
    row, kept = t.choose([(row, kept) for row, length in enumerate(rows) for kept in range(length)])
    rest = tuple(min(length, kept) if at >= row else length for at, length in enumerate(rows))
    return t.pass_turn(rest) if any(rest) else t.lose()


def test_a_small_game_that_looks_huge_is_not_refused(monkeypatch):
    monkeypatch.setattr("zermelo.solution.searched.searcher.estimated_afresh", lambda *_: Size(1e30, 1e31))
    solution = tuned(bites, Tuning(hopeless_after_ways=1_000), search=True, compile=False)
    assert solution.value == 1
    assert len(solution.table()["value"]) == 923


def test_a_guess_is_held_down_by_the_range_of_the_fields():
    model = model_of(games.queen(up=60, left=100))
    assert estimated_afresh(model, model.start, Tuning()).positions < 1e6


def test_pieces_of_work_in_a_row_make_one_wait(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LONG_WAIT_SECONDS", 10)
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])

    def work(rest, seconds):
        now[0] += rest
        with progress.reporting(None) as report:
            now[0] += seconds
            report("Working")
        return capsys.readouterr().err.strip()

    with progress.announcing():
        assert [work(0, 6), work(30, 6), work(0, 6)] == ["", "", "zermelo: Working, after 12 s."]

"""Where floats tie options that are not tied, an answer that depends on the move is that of best play, or refused."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from insides import NO_EXACT_WORK, methods_of, tuned

from zermelo import Unsupported, game, solve
from zermelo.support.tuning import Tuning

pytestmark = pytest.mark.filterwarnings("ignore:.*never moves")

IN_STAGES = Tuning(staged_edges=0, whole_edges=0, exact_work=0, rescue_work=0)
PATHS = {
    "graph": (NO_EXACT_WORK, False),
    "graph without residues": (replace(NO_EXACT_WORK, residue_block=0), False),
    "stages": (IN_STAGES, True),
    "stages with a graph to fall back on": (replace(IN_STAGES, whole_edges=1e9, edges_per_round=0), True),
}
SURE_WIN, SURE_LOSS, SURE_DRAW, LAST_TOSS, LARGE_PRIZE, LARGE_WAGE, OWN_PRIZES = range(7)


@game(players=lambda seats: seats)
def dash(t, mine=0, theirs=0, *, end, seats=1, loops=False, goal=30):
    """One runner is all but sure to be first. Paying moves the odds a little further the chooser's way."""
    if mine >= goal or theirs >= goal:
        is_first = mine >= goal
        if end == SURE_DRAW:
            return t.draw() if is_first else t.lose()
        if end == LAST_TOSS:
            return t.win() if is_first and t.roll(3) == 1 else t.lose()
        if end == LARGE_PRIZE:
            return t.end(10**15 + is_first)
        if end == LARGE_WAGE:
            return t.end(is_first)
        if end == OWN_PRIZES:
            return t.end(5 + is_first, 1)
        return t.win() if is_first == (end == SURE_WIN) else t.lose()
    pays = t.choose((False, True))
    t.count("cost", pays)
    if end == LARGE_WAGE and mine == 0:
        t.score(10**15)
    if loops and mine and t.roll(4) == 1:
        return t.again(mine, theirs)
    return t.again(mine + t.roll(2) + (pays != (end == SURE_LOSS)), theirs + t.chance((6, 0), (1, 99_999)))


GAMES = {
    "a sure win": dash(end=SURE_WIN),
    "a sure loss": dash(end=SURE_LOSS),
    "a sure draw": dash(end=SURE_DRAW),
    "a last toss": dash(end=LAST_TOSS),
    "a large prize": dash(end=LARGE_PRIZE, goal=12),
    "a large wage": dash(end=LARGE_WAGE, goal=12),
    "a sure win for one of two": dash(end=SURE_WIN, seats=2),
    "a sure loss for one of two": dash(end=SURE_LOSS, seats=2),
    "a last toss for one of two": dash(end=LAST_TOSS, seats=2),
    "a sure win, with cycles": dash(end=SURE_WIN, loops=True),
    "a last toss, with cycles": dash(end=LAST_TOSS, loops=True),
    "prizes with no constant sum": dash(end=OWN_PRIZES, seats=2),
}
QUESTIONS = [
    lambda solution: solution.expected("cost"),
    lambda solution: solution.expected("steps"),
    lambda solution: solution.variance("cost"),
    lambda solution: solution.move,
    lambda solution: solution.after(True).expected("cost"),
    lambda solution: solution.at(mine=3).move,
    lambda solution: solution.distribution("cost", upto=2).get(0, 0),
]


@cache
def exactly(name):
    return solve(GAMES[name], exact=True)


def assert_best_or_refused(solution, truth):
    assert solution.value == pytest.approx(truth.value, rel=1e-9, abs=1e-9)
    for number, question in enumerate(QUESTIONS):
        with suppress(Unsupported):
            assert question(solution) == pytest.approx(question(truth), rel=1e-9, abs=1e-9), number


@pytest.mark.parametrize("name", GAMES)
def test_an_answer_is_that_of_best_play_or_refused(name):
    truth = exactly(name)
    for tuning, compile in PATHS.values():
        if not compile:
            assert_best_or_refused(tuned(GAMES[name], tuning, exact=False, compile=False), truth)


@pytest.mark.parametrize("path", [name for name, (_, compile) in PATHS.items() if compile])
@pytest.mark.parametrize(
    "name", ["a sure win", "a sure loss for one of two", "a last toss, with cycles", "a large wage"]
)
def test_the_same_in_stages(name, path):
    solution = tuned(GAMES[name], PATHS[path][0], exact=False, compile=True)
    assert methods_of(solution) == {"STAGES"}
    assert_best_or_refused(solution, exactly(name))


@pytest.mark.parametrize("name", ["a sure win", "a sure loss for one of two", "a large prize"])
def test_near_the_best_or_worst_ending_the_answer_is_given(name):
    cost = tuned(GAMES[name], NO_EXACT_WORK, exact=False).expected("cost")
    assert cost == pytest.approx(exactly(name).expected("cost"), rel=1e-9)


def test_a_refusal_leaves_the_answers_that_no_tie_changes():
    solution = tuned(GAMES["a last toss"], NO_EXACT_WORK, exact=False)
    for question in (lambda: solution.expected("cost"), solution.policy, lambda: solution.move):
        with pytest.raises(Unsupported, match="less than floats can tell"):
            question()
    assert (solution.win, solution.lose) == pytest.approx((1 / 3, 2 / 3))
    assert solution.best == (False, True)
    assert solution.verify()


def test_a_stored_play_with_a_false_tie_is_not_served(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("zermelo.solvers.bounded.long_shots.tell_apart", lambda *_: True)
        patch.setattr("zermelo.solvers.solved.Solved._unsettled", None)
        stored = tuned(GAMES["a sure win"], NO_EXACT_WORK, exact=False)
        assert stored.expected("cost") < exactly("a sure win").expected("cost") - 1
        stored.save(tmp_path / "store")
    with pytest.raises(Unsupported, match="less than floats can tell"):
        solve(GAMES["a sure win"], exact=False, store=tmp_path / "store").expected("cost")


@game
def two_roads(t, left=12, road=0, *, loops=False):
    """The two roads have the same odds, by different dice. Only the second is counted."""
    if not left:
        return t.win()
    if not road:
        return t.again(left, t.choose((2, 1)))
    t.count("tolls", road == 2)
    if loops and t.roll(3) == 1:
        return t.again(left, 0)
    is_safe = t.roll(6) > 1 if road == 1 else t.roll(2) > 1 or t.roll(3) > 1
    return t.again(left - 1, 0) if is_safe else t.lose()


@pytest.mark.parametrize("path", ["graph", "stages", "stages with a graph to fall back on"])
@pytest.mark.parametrize("loops", [False, True])
def test_a_true_tie_keeps_the_first_option(loops, path):
    solution = tuned(two_roads(loops=loops), PATHS[path][0], exact=False, compile=PATHS[path][1])
    assert solution.move == 2
    assert solution.expected("tolls") == pytest.approx(6 * (1 - Fraction(5, 6) ** 12) * (1.5 if loops else 1))


def test_two_ways_to_win_at_once_are_a_true_tie_in_stages():
    @game
    def race(t, at=0):
        if at >= 12:
            return t.win()
        if at == 0 and t.flip():
            return t.again(t.choose((12, 13)))
        return t.lose() if t.roll(7) == 1 else t.again(at + t.choose((1, 2)))

    solution = tuned(race, IN_STAGES, exact=False, compile=True)
    assert solution.after(True).move == 12
    assert methods_of(solution) == {"STAGES"}


def test_past_a_move_that_is_never_played_a_false_tie_is_settled():
    @game(players=2)
    def side_road(t):
        if t.choose(("main", "side"), by=1) == "main":
            return t.draw()
        return t.lose() if t.flip(Fraction(t.choose((2, 1)), 10**20)) else t.win()

    assert solve(side_road, exact=False, strategies={1: lambda _: "main"}).after("side").move == 1


def test_a_lone_player_with_a_secret_is_not_told_the_cost_of_a_false_tie():
    @game(hidden="coin")
    def blind_bet(t, coin=0):
        if not coin:
            return t.again(t.roll(2))
        pays = t.choose((False, True), seeing=())
        t.count("cost", pays)
        return t.win() if t.flip(Fraction(coin, 4) + Fraction(pays, 10**20)) else t.lose()

    assert solve(blind_bet).expected("cost") == 1
    with pytest.raises(Unsupported, match="less than floats can tell"):
        tuned(blind_bet, NO_EXACT_WORK, exact=False).expected("cost")

"""`t.say` and `final=` change no answer, and stand in the way of neither compiling nor merging."""

from zermelo import Board, game, solve
from zermelo.model.points.game import PointGame, live_only_for_telling


def ordinal(n):
    return f"{n}{'th' if n > 3 else ('st', 'nd', 'rd')[n - 1]}"


def race(speaks):
    @game(players=2)
    def spoken(t, mine=0, theirs=0):
        die = t.roll(3)
        t.say(f"The {ordinal(die)} face takes you to {mine + die:>3} of {', '.join(map(str, [mine, theirs]))}")
        t.say(Board([["o"] * mine]))
        return t.win(final=(mine + die, theirs)) if mine + die >= 9 else t.pass_turn(theirs, mine + die)

    @game(players=2)
    def silent(t, mine=0, theirs=0):
        die = t.roll(3)
        return t.win() if mine + die >= 9 else t.pass_turn(theirs, mine + die)

    return spoken if speaks else silent


def test_compiled_rules_never_work_out_what_is_said():
    spoken, silent = solve(race(True), compile=True), solve(race(False), compile=False)
    effort = spoken._backend.whole().solved.graph.effort
    quiet = solve(race(False), compile=True)._backend.whole().solved.graph.effort
    assert (spoken.engine, spoken.value) == ("compiled", silent.value)
    assert (sum(effort.questions.values()), effort.redone) == (sum(quiet.questions.values()), {})


@game
def tosses(t):
    first = t.roll(6)
    heads = sum(t.flip() for _ in range(30))
    if first > 3:
        t.say(f"You began with a {first}.")
    return t.end(heads, final=())


def test_a_variable_that_is_only_said_keeps_no_ways_apart():
    assert solve(tosses).value == 15
    assert not any("first" in points.labels(cut) for points in [PointGame(tosses, False)] for cut in points.cuts)
    assert live_only_for_telling(tosses) == {"first"}


@game
def dealing(t, left=3):
    deck = [1, 2, 3]
    t.say(f"The {deck.pop()} is burnt, and the die shows {t.roll(2)}.")
    t.score(sum(deck))
    return t.again(left - 1) if left else t.end()


def test_what_is_said_still_has_its_effects():
    for compile in (False, True):
        solution = solve(dealing, compile=compile)
        assert solution.value == 12 and len(solution.outcomes) == 2

"""Rules that must be refused. The line at fault is marked `# here`."""

import cProfile
import functools
import inspect
import itertools
import math
import random
import statistics
import subprocess
import sys
import traceback

import pytest

from zermelo import RulesError, SettingError, TooLarge, Unsupported, game, solve
from zermelo.games import pig

in_both_explorers = pytest.mark.parametrize("compile", [False, True])
CALLS = itertools.count()


def three_quarters(t, n=0):
    t.roll(2)
    return t.again(t.chance((n + 1, 0), (0.5, 0.25 if n == 2 else 0.5)))  # here


def bad_weights(t, n=0, *, weights=()):
    if n < 2 or t.flip():
        return t.again(min(2, n + 1))
    return t.end(t.chance((1, 2), weights))  # here


def no_options(t, n=2):
    return t.again(t.choose(range(n)))  # here


def returns_nothing(t, n=0):
    if n == 0 or t.flip():  # here
        return t.again(1)


def returns_a_tuple(t, n=0):
    if n == 0:
        return t.again(1)
    return (n + t.roll(2),)  # here


def drops_its_win(t, n=0):
    if n == 0 or t.flip():
        return t.again(1)
    t.win()  # here


def too_few_fields(t, n=0, m=0):
    if n == 0:
        return t.again(1, 0)
    return t.again(t.roll(2))  # here


def holds_bytes_that_change(t, hand=()):
    return t.again([bytearray(t.roll(2))])  # here


def loops(t, n=0):
    while n:
        if 6 in map(lambda _: t.roll(6), "a"):  # here  # noqa: C417
            return t.win()
    return t.again(1)


def remembers(t, n=0):
    return t.end(t.roll(2) + next(CALLS))  # here


def mixes_endings(t, n=0):
    if n == 0:
        return t.win() if t.flip() else t.again(1)
    return t.end(t.roll(2))  # here


def no_such_seat(t, n=0):
    return t.again(t.choose((1, 2), by=n))  # here


def misspelt_verb(t, n=0):
    return t.again(t.rol(6))  # here


def loose_options(t, n=0):
    return t.again(t.choose(1, 2))  # here


def uncalled_ending(t, n=0):
    return t.win  # here


def divides_by_zero(t, n=2):
    return t.again(n - n // n if t.flip() else n)  # here


@pytest.mark.parametrize(
    ("rules", "position", "events", "mend"),
    [
        (game(three_quarters), "n=2", "1", "sum to 3/4, not 1. Mend them"),
        (game(bad_weights)(weights=(1.5, -0.5)), "n=2", "False", "cannot be negative"),
        (game(bad_weights)(weights=(math.nan, 1.0)), "n=2", "False", "must be a finite number"),
        (game(bad_weights)(weights=(1, 1, 1)), "n=2", "False", "Give one weight for each"),
        (game(no_options), "n=0", "none", "Say first what happens when there is no move"),
        (game(returns_nothing), "n=1", "False", "must return t.again"),
        (game(returns_a_tuple), "n=1", "1", "must return t.again"),
        (game(drops_its_win), "n=1", "False", "Write `return t.win(...)`"),
        (game(too_few_fields), "n=1, m=0", "1", "Pass each field"),
        (game(holds_bytes_that_change), "hand=()", "1", "a position cannot hold"),
        (game(loops), "n=1", "1, 1, 1", "return t.again"),
        (game(remembers), "n=0", "1", "no memory of their own"),
        (game(mixes_endings), "n=1", "1", "Use one kind"),
        (game(no_such_seat), "n=1", "none", "@game(players=...)"),
        (game(misspelt_verb), "n=0", "none", "Did you mean 'roll'?"),
        (game(loose_options), "n=0", "none", "Write t.choose((a, b))"),
        (game(uncalled_ending), "n=0", "none", "Add the brackets"),
        (game(divides_by_zero), "n=0", "True", "ZeroDivisionError"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_message_says_where_and_how_to_mend(rules, position, events, mend):
    lines, first = inspect.getsourcelines(rules.rules)
    line = first + next(number for number, text in enumerate(lines) if "# here" in text)
    messages = []
    for compile in (False, True):
        with pytest.raises(RulesError) as refusal:
            solve(rules, compile=compile)
        messages.append(str(refusal.value))
    assert messages[0].startswith(f"{__file__}, line {line}: ")
    for part in (f"position: {position}\n", f"events so far in this step: {events}", mend):
        assert part in messages[0]
    assert messages[1] == messages[0]


def test_the_users_exception_keeps_only_their_frames():
    with pytest.raises(RulesError) as refusal:
        solve(game(divides_by_zero))
    cause = refusal.value.__cause__
    assert isinstance(cause, ZeroDivisionError)
    assert [frame.name for frame in traceback.extract_tb(cause.__traceback__)] == ["divides_by_zero"]
    assert [frame.name for frame in traceback.extract_tb(refusal.tb)][1:] == ["solve"]


@game
def gambles(t):
    return t.win() if random.gauss(0, 1) < 0.5 else t.lose()


@in_both_explorers
def test_randomness_of_their_own(compile):
    with pytest.raises(Unsupported, match=r"test_refusals.py, line \d+: random.gauss is not among the draws"):
        solve(gambles, compile=compile)


@game(players=2)
def scores_for_ever(t, n=0):
    t.score(1)
    return t.pass_turn(n)


@game
def heaven_or_hell(t, n=0):
    t.score(n)
    return t.again(n if n else t.chance((1, -1)))


@game
def up_and_down(t, n=0):
    t.score(t.choose((1, -1)))
    return t.again(n)


@in_both_explorers
@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("rules", "cause"),
    [(scores_for_ever, "between players"), (heaven_or_hell, "infinity minus infinity"), (up_and_down, "both signs")],
)
def test_endless_scores_with_no_value(rules, cause, exact, compile):
    with pytest.raises(Unsupported, match=rf"test_refusals.py, line \d+: From n=0, .*{cause}.*Limit the rounds"):
        solve(rules, exact=exact, compile=compile)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: pig(gaol=3), "Did you mean 'goal'"),
        (lambda: solve(pig(goal=4)).at(pott=1), "Did you mean 'pot'"),
        (lambda: solve(pig(goal=4)).at(goal=5), "parameter, not a field"),
        (lambda: solve(pig(goal=4)).expected("step"), "Did you mean 'steps'"),
        (lambda: solve(pig(goal=4)).expected(["steps"]), "Name one tally"),
        (lambda: solve(pig(goal=4)).expected("steps", given="won"), "Did you mean 'win'"),
        (lambda: solve(pig(goal=4)).expected("steps", player=2), "no player 2"),
        (lambda: solve(pig(goal=4)).after(7), "no outcome 7"),
        (lambda: solve(pig(goal=4)).after(6, 6), "game is over"),
        (lambda: solve(pig(goal=4), minimize="stepz"), "Did you mean 'steps'"),
        (lambda: solve(pig(goal=4), minimize="steps"), "strategies="),
        (lambda: solve(pig(goal=4), exact="no"), "True, False or None"),
        (lambda: solve(pig(goal=4), strategies={2: min}), "no player 2"),
    ],
)
def test_a_wrong_name_gets_the_nearest(ask, message):
    with pytest.raises(SettingError, match=message):
        ask()


@pytest.mark.parametrize(
    ("answer", "message"), [("bank", "but the options are"), ({"roll": 0.2, "hold": 0.2}, "sum to 2/5")]
)
def test_a_faulty_strategy_is_named(answer, message):
    with pytest.raises(RulesError, match=rf"Player 1's strategy .*{message}.*\n  position: mine=0, theirs=\d, pot=2"):
        solve(pig(goal=4), strategies={1: lambda decision: answer})


@game
def raw_tennis(t, mine=0, theirs=0):
    if max(mine, theirs) >= 4 and abs(mine - theirs) >= 2:
        return t.win() if mine > theirs else t.lose()
    return t.again(mine + 1, theirs) if t.flip() else t.again(mine, theirs + 1)


@game
def no_barrier(t, lives=1, x=0):
    return t.again(lives, int(x) + 1 if t.flip() else x - 1)  # int() hides from the proof that this has no end


@in_both_explorers
@pytest.mark.parametrize(("rules", "growing"), [(raw_tennis, r"mine .*, theirs "), (no_barrier, "x ")])
def test_a_runaway_field_is_named(rules, growing, compile):
    with pytest.raises(TooLarge, match=rf"test_refusals.py, line \d+: .*Still growing: {growing}.*max_positions"):
        solve(rules, compile=compile, max_positions=5_000)


def test_running_out_of_memory_in_the_rules_is_no_fault_of_theirs():
    with pytest.raises(TooLarge, match="memory ran out"):
        solve(game(lambda t, size=2**62: t.end(len(bytes(size)))))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_runaway_game_is_refused_before_memory_runs_out():
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))\n"
        "from test_refusals import no_barrier, solve; solve(no_barrier, exact=True)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=__file__.rpartition("/")[0], capture_output=True, text=True
    )
    assert "TooLarge" in ran.stderr
    assert "Still growing: x" in ran.stderr


def test_an_exception_inside_a_library_is_placed_in_the_rules():
    with pytest.raises(RulesError) as refusal:
        solve(game(lambda t: t.end(statistics.mean([]))))
    assert str(refusal.value).startswith(__file__)


def test_rules_that_are_not_a_function_are_refused():
    with pytest.raises(RulesError, match="must be a function"):
        game(functools.partial(pig.rules, goal=5))


def test_placing_a_fault_leaves_a_profiler_running():
    def afterwards():
        return None

    with cProfile.Profile() as profile:
        with pytest.raises(RulesError, match="returned nothing"):
            solve(game(lambda t: None))
        afterwards()
    assert afterwards.__code__ in [entry.code for entry in profile.getstats()]


def rolled_by_another_name(t):
    roll = t.roll
    return t.end(roll(faces=6))


@pytest.mark.parametrize(
    ("rules", "message"),
    [(rolled_by_another_name, "t.roll cannot be called so"), (lambda t: t.end(t.roll(6)(1)), "raised TypeError")],
)
def test_a_misused_verb_is_told_from_the_call(rules, message):
    with pytest.raises(RulesError, match=message):
        solve(game(rules))

"""Games of several players, or with no constant sum, whose equilibria are known."""

from fractions import Fraction

import pytest
from general_games import pig_for_three
from insides import methods_of, tuned
from modes import in_every_mode, in_every_mode_forwards

from zermelo import Unsupported, game, solve, symbol
from zermelo.games import truel
from zermelo.solution.queries import facts_of
from zermelo.support.tuning import Tuning


@in_every_mode_forwards
def test_the_truel(mode):
    solution = mode.solve(truel)
    assert list(solution.payoffs) == [mode.about(Fraction(*each)) for each in ((25, 63), (8, 21), (2, 9))]
    assert solution.move == "air"
    assert solution.ties_matter is False
    solution.verify()


def test_the_truel_with_an_unknown_aim():
    p = symbol("p")
    formula = solve(truel(aims=(p, Fraction(2, 3), 1))).win
    for aim in (Fraction(1, 10), Fraction(1, 3), Fraction(3, 5), Fraction(9, 10)):
        assert formula.subs(p, aim) == solve(truel(aims=(aim, Fraction(2, 3), 1))).win


@game(players=2)
def entry(t, *, safe=1, first=2, second=0):
    if t.choose((0, 1)) == 0:
        return t.end(safe, 1)
    return t.end(t.choose((first, second), by=1), 0)


@in_every_mode_forwards
def test_the_rivals_tie_goes_to_the_first_listed(mode):
    solution = mode.solve(entry)
    assert solution.payoffs == (2, 0)
    assert solution.ties_matter is True
    assert solution.after(1).best == (2, 0)
    assert solution.after(1).ties_matter is True
    assert solution.after(0).ties_matter is False


@in_every_mode_forwards
def test_a_tie_off_the_path_matters_only_if_it_can_change_an_earlier_choice(mode):
    deterred = mode.solve(entry(first=0, second=2))
    assert (deterred.payoffs, deterred.ties_matter) == ((1, 1), True)
    content = mode.solve(entry(safe=5))
    assert (content.payoffs, content.ties_matter) == ((5, 1), False)
    assert content.after(1).ties_matter is True


@in_every_mode
def test_a_close_call_is_never_decided_by_floats(mode):
    @game(players=2)
    def close_call(t, left=0, *, order=1):
        if left == 0:
            return t.again(200) if t.choose((0, 1)[::order]) else t.end(1, 0)
        if t.flip():
            return t.end(1, 1000)
        return t.again(left - 1) if left > 1 else t.end(2, 1000)

    solution = mode.solve(close_call)
    assert solution.payoffs[1] == mode.about(1000)
    assert (solution.best, solution.ties_matter) == ((1,), False)


@in_every_mode
def test_endless_play_is_chosen_over_a_loss(mode):
    @game(players=2)
    def stand_off(t, seat=0, *, order=1):
        if t.choose((0, 1)[::order], by=seat):
            return t.again(1 - seat)
        return t.end(-1, -2) if seat else t.end(-2, -1)

    solution = mode.solve(stand_off(seat=0))
    assert (solution.payoffs, solution.endless) == ((0, 0), 1)


@in_every_mode
def test_whoever_gains_by_ending_does_not_wait(mode):
    @game(players=3)
    def wait(t, *, order=1):
        return t.again() if t.choose((0, 1)[::order]) == 0 else t.win() if t.flip(0.4) else t.win(seat=2)

    solution = mode.solve(wait)
    assert (solution.move, solution.win, solution.endless) == (1, mode.about(Fraction(2, 5)), 0)


def test_a_loser_who_could_deny_the_winner_for_ever_is_a_tie_that_matters():
    @game(players=3)
    def spite(t):
        return t.again() if t.choose(("wait", "concede")) == "wait" else t.win(seat=1)

    solution = solve(spite)
    assert (solution.payoffs, solution.move, solution.ties_matter) == ((0, 1, 0), "concede", True)


@pytest.mark.parametrize("may_wait", [False, True])
@pytest.mark.parametrize(("winner", "delay"), [(0, 1), (1, 3)])
def test_without_chance_the_winner_hurries_and_the_loser_stalls(winner, delay, may_wait):
    @game(players=3)
    def roads(t, left=None):
        if left is None:
            return t.again(t.choose((None, 2, 1, 3) if may_wait else (2, 1, 3)))
        return t.again(left - 1) if left else t.win(seat=winner)

    assert solve(roads).move == delay


@game(players=3)
def after_you(t, seat=0):
    """Each would like the next player to stop, but would sooner stop than leave it to the one after."""
    if t.choose(("stop", "pass"), by=seat) == "pass":
        return t.again((seat + 1) % 3)
    return t.end(*[(2, 1, 3)[(each - seat) % 3] for each in range(3)])


@pytest.mark.parametrize("exact", [True, False])
def test_a_game_with_no_stationary_equilibrium_is_refused(exact):
    with pytest.raises(Unsupported, match=r"From seat=\d.*round in circles. There may be no equilibrium"):
        solve(after_you, exact=exact)


def test_a_refusal_for_players_who_must_play_alike_says_how_to_tell_them_apart():
    @game(players=2)
    def alike(t):
        return t.end(1, 2) if t.choose(("volunteer", "wait")) == "volunteer" else t.pass_turn()

    @game(players=2)
    def apart(t, seat=0):
        if t.choose(("volunteer", "wait"), by=seat) == "volunteer":
            return t.end(1 + seat, 2 - seat)
        return t.again(1 - seat)

    with pytest.raises(Unsupported, match="keep whose turn it is in the position"):
        solve(alike)
    assert sorted(solve(apart).payoffs) == [1, 2]


@pytest.mark.parametrize("exact", [True, False])
def test_a_fixed_total_is_played_for_the_lead(exact):
    @game(players=2)
    def grab(t, pile=7, *, lead=False):
        take = t.choose(range(1, min(3, pile) + 1))
        if t.roll(4) <= take:
            return t.pass_turn(pile)
        t.score(take, -take if lead else 0)
        return t.pass_turn(pile - take) if pile > take else t.end()

    lead, solution = solve(grab(lead=True)), solve(grab, exact=exact)
    assert solution.payoffs == pytest.approx([(7 + lead.value) / 2, (7 - lead.value) / 2], abs=0 if exact else 1e-9)
    assert (solution.best, solution.ties_matter) == (lead.best, False)
    assert not facts_of(solution).may_not_be_unique
    solution.verify()


def test_floats_and_exact_arithmetic_agree_on_pig_for_three():
    plain = solve(pig_for_three, exact=True)
    plain.verify()
    assert sum(plain.payoffs) == 1
    assert facts_of(plain).may_not_be_unique
    floats_first = Tuning(unscreened_edges=0)
    screened = tuned(pig_for_three, floats_first, exact=True)
    assert ("SCREENED" in methods_of(plain), "SCREENED" in methods_of(screened)) == (False, True)
    assert screened.payoffs == plain.payoffs
    assert screened.policy()["move"] == plain.policy()["move"]
    assert tuned(pig_for_three, floats_first, exact=False).payoffs == pytest.approx(plain.payoffs, abs=1e-9)

"""A choice under seeing= at a position that depends on what its chooser was not shown."""

from fractions import Fraction as F

import pytest

from zermelo import RulesError, Unsupported, ZermeloError, game, simulate, solve, symbol
from zermelo.formats.export import export_rules
from zermelo.model.features import Feature
from zermelo.rules.strategies import at_random
from zermelo.solution import plan
from zermelo.solution.graphs import safeguards

LEAK = "depends? on an outcome or a move that a chooser was not shown"


def guess(t, secret, options=(0, 1, 2), **how):
    return t.win() if t.choose(options, seeing=None, **how) == secret else t.lose()


def noted(t, card=None):
    return t.again(t.chance((0, 1, 2))) if card is None else guess(t, card)


def summed(t, total=0):
    return guess(t, total, range(2, 13)) if total else t.again(t.roll() + t.roll())


def spelled(t, word=""):
    return guess(t, len(word)) if word else t.again("x" * t.roll(2))


def rare(t, tell=None):
    return t.again(int(t.roll(500) == 321)) if tell is None else guess(t, tell)


def delayed(t, card=0, wait=60):
    return t.again(card or t.roll(2), wait - 1) if wait else guess(t, card)


def timed(t, waited=0, ready=False):
    return guess(t, waited) if ready else t.again(waited + 1, waited == 1 or t.flip())


def after_a_plain_choice(t, card=0, stake=0):
    if not card:
        return t.again(t.roll(2), 0)
    return guess(t, card) if stake else t.again(card, t.choose((1, 2)))


def half_shown(t, a=0, b=0):
    return t.end(t.choose((1, 2), seeing=a) == b) if a else t.again(t.roll(2), t.roll(2))


def shown_too_late(t, card=0):
    if not card:
        return t.again(t.roll(2))
    first = t.choose((1, 2), seeing=None)
    return t.end((first == card) + t.choose((0, 1), seeing=card))


def drawn_after_the_look(t, kept=0):
    if kept:
        return guess(t, kept)
    t.choose((1, 2), seeing=t.roll(2))
    return t.again(t.roll(2))


class Host:
    def ask(self, turn, card):
        return guess(turn, card)


def by_a_method(t, card=0):
    return Host().ask(t, card) if card else t.again(t.roll(2))


def rivals_move(t, hand=0):
    return guess(t, hand, by=1) if hand else t.again(t.choose((1, 2)))


def rivals_card(t, card=0):
    if not card:
        return t.again(t.roll(2))
    return t.end(t.choose((1, 2), seeing=card) * (t.choose((1, 2), by=1, seeing=None) == card))


def at_once(t, card=0):
    if not card:
        return t.again(t.roll(2))
    a, b = t.simultaneous((1, 2), (1, 2), seeing=(card, None))
    return t.end(a * (b == card))


def passed(t, card=0):
    return guess(t, card) if card else t.pass_turn(t.choose((1, 2), seeing=None))


ALONE = [noted, summed, spelled, rare, delayed, timed, after_a_plain_choice, half_shown, shown_too_late]
LEAKY = [*map(game, [*ALONE, drawn_after_the_look, by_a_method])]
LEAKY += map(game(players=2), [rivals_move, rivals_card, at_once, passed])


@pytest.mark.parametrize("leaky", LEAKY, ids=repr)
def test_a_leak_is_refused_unless_it_is_meant(leaky):
    with pytest.raises(RulesError, match=LEAK):
        solve(leaky)
    with pytest.raises(RulesError, match=LEAK):
        simulate(leaky, 5, strategies=dict.fromkeys(range(leaky.players), at_random))
    solve(game(players=leaky.players, hidden=())(leaky.rules)).verify()


def test_the_mend_in_the_message_gives_the_blind_answer():
    with pytest.raises(RulesError, match=r"hidden=\('total',\)"):
        solve(game(summed))
    assert solve(game(hidden=("total",))(summed)).win == F(1, 6)


def test_every_way_of_solving_refuses(tmp_path):
    @game
    def biased(t, card=None, *, p=0.5):
        return t.again(int(t.flip(p))) if card is None else guess(t, card)

    @game
    def endless(t, coin=0):
        t.score(int(bool(coin) and t.choose((1, 2), seeing=None) == coin))
        return t.again(t.roll(2))

    for attempt in (
        lambda: solve(game(half_shown), compile=True),
        lambda: solve(biased, exact=False),
        lambda: solve(biased(p=symbol("p"))),
        lambda: solve(biased, strategies={0: lambda decision: decision.position.card}),
        lambda: solve(endless, average=True),
        lambda: export_rules(biased, tmp_path / "game.efg"),
    ):
        with pytest.raises(RulesError, match=LEAK):
            attempt()


def test_a_store_that_holds_a_leak_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(safeguards, "check_leaks", lambda *_: None)
        assert solve(game(noted), store=tmp_path / "kept").win == 1
    with pytest.raises(RulesError, match=LEAK):
        solve(game(noted), store=tmp_path / "kept")


def shown_now(t, card=0):
    return t.end(t.choose((1, 2), seeing=card) == card) if card else t.again(t.roll(2))


def shown_before(t, card=0):
    if card:
        return t.end(t.choose((1, 2), seeing=None) == card)
    card = t.roll(2)
    t.choose(["noted"], seeing=card)
    return t.again(card)


def own_move(t, door=0):
    return t.end(t.choose((1, 2), seeing=None) == door) if door else t.again(t.choose((1, 2), seeing=None))


def rounds(t, left=2):
    t.score(t.roll(2) == t.choose((1, 2), seeing=None))
    return t.again(left - 1) if left > 1 else t.end()


def open_play_afterwards(t, total=0):
    if not total:
        return t.again(1 + (t.roll(2) == t.choose((1, 2), seeing=None)))
    return t.end(1) if total > 40 or t.choose("ab") == "a" else t.again(total + t.roll(3))


@pytest.mark.parametrize("rules", [shown_now, shown_before, own_move, rounds, open_play_afterwards])
def test_fields_that_tell_nothing_new_need_no_word(rules):
    assert solve(game(rules)).value == 1


def test_a_mean_a_step_does_not_pass_over_hidden_fields(monkeypatch):
    @game(hidden=("coin",))
    def blind_guesses(t, coin=0):
        if coin:
            t.score(int(t.choose((1, 2), seeing=None) == coin))
        return t.again(coin or t.roll(2))

    with pytest.raises(Unsupported, match="average=True does not cover hidden fields"):
        solve(blind_guesses, average=True)
    declared_in = plan.declared_in
    monkeypatch.setattr(plan, "declared_in", lambda request: declared_in(request) - {Feature.HIDDEN})
    wrong = solve(blind_guesses, average=True)
    assert wrong.value == 1
    with pytest.raises(ZermeloError, match="hidden"):
        wrong.verify()

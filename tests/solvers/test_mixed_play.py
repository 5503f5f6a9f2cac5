"""Games with secrets and moves made at once, against published values and brute force."""

import math
import random
from fractions import Fraction as F
from itertools import combinations, product

import pytest
import sympy
from insides import methods_of, tuned
from secret_trees import check_is_equilibrium, event_by_event, in_one_step, table, tree_of
from with_secrets import goofspiel, kuhn, liars_dice, mastermind, odd_or_even, red_or_black

from zermelo import TooLarge, Unsupported, equilibria, game, games, solve, symbol
from zermelo.solvers.mixed import opposed
from zermelo.support.tuning import Tuning

FORMS = [(in_one_step, False), (event_by_event, True)]


@pytest.mark.parametrize(
    ("rules", "value"),
    [
        (red_or_black, F(17, 6)),
        (mastermind, F(73, 27)),
        (odd_or_even, F(1, 12)),
        (kuhn, F(-1, 18)),
        (liars_dice(sides=3), F(1, 9)),
        (liars_dice(sides=4), F(1, 16)),
        (games.oshi_zumo, F(25, 37)),
    ],
    ids=repr,
)
def test_known_values(rules, value):
    solution = solve(rules)
    assert solution.exact and solution.value == value


def test_known_mixes():
    assert solve(odd_or_even).mix == solve(odd_or_even).after(2).mix == {1: F(7, 12), 2: F(5, 12)}
    bids = solve(goofspiel)
    assert bids.value == 0 and bids.after(4).mix == {4: 1} and bids.after(3).mix[1] == F(1127175, 4194439)
    assert "rock" not in solve(games.rock_paper_scissors(well=True)).mix


def test_leduc():
    solution = solve(games.leduc_poker)
    assert float(solution.value) == pytest.approx(-0.085606424078, abs=1e-12)
    assert len(str(solution.value.denominator)) == 32
    assert "PIVOTS" not in methods_of(solution)


def total(hard, ace):
    return hard + 10 if ace and hard <= 11 else hard


@game(hidden=("hole",))
def blackjack(t, hard=0, ace=False, up=0, hole=0, stake=1, stage="deal"):
    def card():
        return t.chance(range(1, 11), [1] * 9 + [4])

    if stage == "deal":
        a, b = card(), card()
        return t.again(a + b, 1 in (a, b), 0, 0, 1, "dealer's cards")
    if stage == "dealer's cards":
        up, hole = card(), card()
        natural, dealers = total(hard, ace) == 21, {up, hole} == {1, 10}
        if natural or dealers:
            return t.end(0 if natural and dealers else 1.5 if natural else -1)
        return t.again(hard, ace, up, hole, 1, "first")
    if stage == "stood":  # up is now the dealer's hard total, and ace is theirs
        if total(up, ace) >= 17:
            return t.end(stake * (1 if up > 21 else (hard > total(up, ace)) - (hard < total(up, ace))))
        drawn = card()
        return t.again(hard, ace or drawn == 1, up + drawn, 0, stake, stage)
    move = t.choose(("stand", "hit", "double")[: 2 + (stage == "first")], seeing=None)
    stake = 2 if move == "double" else 1
    if move != "stand":
        drawn = card()
        hard, ace = hard + drawn, ace or drawn == 1
    if hard > 21:
        return t.end(-stake)
    if move == "hit":
        return t.again(hard, ace, up, hole, 1, "later")
    return t.again(total(hard, ace), 1 in (up, hole), up + hole, 0, stake, "stood")


def test_blackjack_with_a_hole_card():
    assert round(100 * float(solve(blackjack).value), 3) == -1.087


@pytest.mark.parametrize("kind", [{}, {"opposed": False}, {"players": 1}, {"players": 3}], ids=str)
@pytest.mark.parametrize(("rules", "timed"), FORMS)
def test_random_games_against_their_normal_forms(kind, rules, timed):
    players, solved = kind.get("players", 2), 0
    for seed in range(20):
        tree = tree_of(seed, **kind)
        try:
            solution = solve(rules(tree=tree, players=players))
        except Unsupported as refusal:
            assert players == 3 and "must mix" in str(refusal)
            continue
        check_is_equilibrium(solution, tree, players, timed)
        solution.verify()
        solved += 1
    assert solved >= 18


@pytest.mark.parametrize("fault", ["none", "random basis", "no basis"])
def test_a_wrong_basis_from_floats_is_mended(fault, monkeypatch):
    honest, rng = opposed.in_floats, random.Random(0)

    def faulty(program):
        every = range(program.variables + len(program.rows))
        return None, rng.sample(every, len(program.rows)) if fault == "random basis" else []

    monkeypatch.setattr(opposed, "in_floats", honest if fault == "none" else faulty)
    used = set()
    for seed in range(12):
        tree = tree_of(seed)
        solution = tuned(in_one_step(tree=tree), Tuning(pivoted_cells=0))
        check_is_equilibrium(solution, tree, 2, timed=False)
        used |= set(methods_of(solution))
    assert "HIGHS" in used and ("PIVOTS" in used) == (fault != "none")
    assert tuned(kuhn, Tuning(pivoted_cells=0)).value == F(-1, 18)


def test_differences_too_fine_for_floats():
    tiny = F(1, 10**30)
    solution = tuned(table(rows=((1 + tiny, 1), (1, 1 + 2 * tiny))), Tuning(pivoted_cells=0))
    assert solution.mix == {0: F(2, 3), 1: F(1, 3)}


def test_a_large_dense_table():
    rng = random.Random(1)
    solution = solve(table(rows=[[rng.randint(-99, 99) for _ in range(60)] for _ in range(60)]))
    assert "PIVOTS" not in methods_of(solution)
    solution.verify()


@pytest.mark.parametrize("rules", [goofspiel, games.oshi_zumo], ids=repr)
@pytest.mark.parametrize(("tuning", "in_arrays"), [(Tuning(exact_ways=0), True), (Tuning(exact_work=-1e18), False)])
def test_bounded_answers_hold_at_every_position(rules, tuning, in_arrays):
    exact, rough = solve(rules), tuned(rules, tuning)
    assert not rough.exact and ("TABLES" in methods_of(rough)) == in_arrays
    assert rough.table()["value"] == pytest.approx(exact.table()["value"], abs=1e-9)
    rough.verify()


@pytest.mark.parametrize("seed", range(4))
def test_arrays_with_turns_chance_and_plain_choices(seed):
    rng = random.Random(seed)
    cells = {key: rng.randint(-2, 2) for key in product(range(4), range(3), range(3))}

    @game(players=2, hidden=())
    def mixture(t, left=3):
        if not left:
            return t.end(1, 2)
        by = t.roll(2) - 1
        size = t.choose((2, 3), by=by)
        a, b = t.simultaneous(range(size), range(3))
        t.score(cells[left, a, b])
        return t.pass_turn(left - 1) if (a + b + by) % 2 else t.again(left - 1)

    rough = tuned(mixture, Tuning(exact_ways=0))
    assert "TABLES" in methods_of(rough) and rough.payoffs == pytest.approx(solve(mixture).payoffs, abs=1e-9)
    rough.verify()


def test_moves_at_once_that_are_met_only_after_compiling():
    @game(players=2)
    def late(t, left=50):
        if left:
            return t.again(left - t.roll(2) % 2)
        a, b = t.simultaneous((1, 2), (1, 2))
        return t.end(a + b if (a + b) % 2 else -(a + b))

    assert tuned(late, Tuning(compile_after_edges=5)).value == F(1, 12)


@game(players=2)
def looping(t, *, rows):
    """A cell is a payoff, or the chance of playing again and the payoff otherwise."""
    a, b = t.simultaneous(range(len(rows)), range(len(rows[0])))
    again, payoff = rows[a][b] if isinstance(rows[a][b], tuple) else (0, rows[a][b])
    return t.again() if t.flip(again) else t.end(payoff)


def test_a_value_that_no_strategy_gets_is_bounded():
    solution = solve(looping(rows=[[(1, 0), 1], [1, 0]]))
    assert not solution.exact and solution.value == pytest.approx(1, abs=1e-9)
    solution.verify()


def test_an_irrational_value_is_bounded_and_never_called_exact():
    rules = looping(rows=[[(F(1, 2), 2), 0], [0, 1]])  # v = x / (x + 1), where x = 1 + v / 2
    solution = solve(rules)
    assert not solution.exact and solution.value == pytest.approx((math.sqrt(17) - 3) / 2, abs=1e-9)
    solution.verify()
    with pytest.raises(Unsupported, match=r"between 0\.56155\d* and 0\.56155"):
        solve(rules, exact=True)


def test_a_value_that_cannot_be_proven_is_refused_with_its_range():
    @game(players=2)
    def purgatory(t, right=0):
        """Its value is 1, but only chances that are doubly exponentially small come near that."""
        a, b = t.simultaneous((1, 2), (1, 2))
        if a == b:
            return t.end(1) if right == 6 else t.again(right + 1)
        return t.end(0) if a > b else t.again(0)

    with pytest.raises(Unsupported, match=r"lies between 0\.\d+ and 1\.0"):
        solve(purgatory)


def test_waiting_is_not_played_for_ever():
    solution = solve(looping(rows=[[(1, 0), (1, 0)], [2, 0], [0, 2]]))
    assert solution.value == 1 and solution.endless == 0


@pytest.mark.parametrize("seed", range(6))
def test_random_games_with_cycles_against_value_iteration(seed):
    rng = random.Random(seed)
    cells = {key: (rng.randrange(3), rng.randint(-3, 3)) for key in product(range(3), range(2), range(2))}

    @game(players=2)
    def wander(t, place=0):
        onward, payoff = cells[place, *t.simultaneous((0, 1), (0, 1))]
        t.score(payoff)
        return t.again(onward) if t.flip(0.75) else t.end()

    def value_of(a, b, c, d):
        low, high = max(min(a, b), min(c, d)), min(max(a, c), max(b, d))
        return low if high - low < 1e-14 else (a * d - b * c) / (a + d - b - c)

    values = [0.0] * 3
    for _ in range(150):
        worth = {key: payoff + 0.75 * values[onward] for key, (onward, payoff) in cells.items()}
        values = [value_of(*(worth[place, a, b] for a in (0, 1) for b in (0, 1))) for place in range(3)]
    solution = solve(wander)
    assert float(solution.value) == pytest.approx(values[0], abs=2e-9)
    solution.verify()


def test_a_repeated_dilemma_has_an_exact_equilibrium():
    @game(players=2)
    def dilemma(t):
        moves = "".join(t.simultaneous("CD", "CD"))
        t.score(*{"CC": (3, 3), "CD": (0, 5), "DC": (5, 0), "DD": (1, 1)}[moves])
        return t.again() if t.flip(0.9) else t.end()

    solution = solve(dilemma)
    assert solution.payoffs == (10, 10) and solution.move == "D"
    solution.verify()


def test_scoring_for_ever_is_refused():
    @game(players=2)
    def pennies_for_ever(t):
        a, b = t.simultaneous("HT", "HT")
        t.score(1 if a == b else -1)
        return t.again()

    with pytest.raises(Unsupported, match="keep scoring"):
        solve(pennies_for_ever)


def test_three_who_must_mix_are_refused():
    @game(players=3)
    def ring(t):
        a, b, c = t.simultaneous("HT", "HT", "HT")
        return t.end(int(a == b), int(b == c), int(c != a))

    with pytest.raises(Unsupported, match="three or more players must mix"):
        solve(ring)
    assert solve(ring, strategies={2: lambda decision: "H"}).payoffs == (1, 1, 0)


def test_a_sure_winner_is_not_folded_off_the_path_of_play():
    solution = solve(games.leduc_poker)
    for first, second in product([("check", "check"), ("bet", "call"), ("bet", "raise", "call")], repeat=2):
        assert "fold" not in solution.after("J", "K", *first, "K", "bet").mix
        assert "fold" not in solution.after("K", "J", *second, "K", "check", "bet").mix


def test_after_ones_own_slip_play_is_a_best_reply():
    solution = solve(liars_dice(sides=3))
    for dice, bid in product(product((1, 2, 3), repeat=2), [(1, 1), (1, 2), (1, 3)]):
        opened = solution.after(*dice, bid)
        for answer in opened.mix.keys() - {"liar"}:
            view = opened.after(answer)
            assert {view.moves[move] for move in view.mix} == {max(view.moves.values())}


def test_all_extreme_equilibria():
    degenerate = equilibria(table(rows=[[3, 3], [2, 5], [0, 6]], columns=[[3, 3], [2, 6], [3, 1]]))
    assert [(each.mix, each.after(0).mix) for each in degenerate] == [
        ({0: 1}, {0: 1}),
        ({0: 1}, {0: F(2, 3), 1: F(1, 3)}),
        ({1: F(1, 3), 2: F(2, 3)}, {0: F(1, 3), 1: F(2, 3)}),
    ]
    identity = [[int(row == column) for column in range(4)] for row in range(4)]
    supports = [tuple(each.mix) for each in equilibria(table(rows=identity, columns=identity))]
    assert sorted(supports) == sorted(each for size in range(1, 5) for each in combinations(range(4), size))


@pytest.mark.parametrize("seed", range(10))
def test_each_listed_equilibrium_of_a_tree_is_one(seed):
    tree = tree_of(seed, depth=3, opposed=False)
    found = equilibria(in_one_step(tree=tree))
    assert found
    for solution in found:
        check_is_equilibrium(solution, tree, 2, timed=False)
        solution.verify()


def test_equilibria_needs_one_step():
    with pytest.raises(Unsupported, match="one step"):
        equilibria(goofspiel(n=2))


def test_a_piecewise_formula():
    @game(players=2)
    def penalty(t, *, x):
        a, b = t.simultaneous("LR", "LR")
        return t.end({"LL": x, "LR": 1, "RL": 2, "RR": 0}[a + b])

    x = symbol("x", -1, 3)
    solution = solve(penalty(x=x))
    for at in (F(-1, 2), F(0), F(1, 2), F(1), F(2)):
        assert solution.value.subs(x, at) == (2 / (3 - at) if at < 1 else 1)
    assert sympy.simplify(solution.mix["R"].subs(x, 0)) == F(1, 3)
    assert set(solution.policy()["move"]) == {"L", "R"}
    solution.verify()


def test_kuhn_poker_for_any_bet():
    bet = symbol("bet", 0, 3)
    solution = solve(games.kuhn_poker(bet=bet))
    for at in (F(1, 3), F(1), F(3, 2), F(5, 2)):
        assert solution.value.subs(bet, at) == solve(games.kuhn_poker(bet=at)).value
    solution.verify()


def test_a_symbol_in_a_belief():
    @game(hidden=("coin",))
    def guess(t, coin=None, hint=None, *, p):
        if coin is None:
            coin = t.flip()
            return t.again(coin, coin == t.flip(p))
        return t.win() if t.choose((True, False), seeing=None) == coin else t.lose()

    p = symbol("p")
    solution = solve(guess(p=p))
    assert [solution.win.subs(p, at) for at in (F(1, 4), F(2, 3))] == [F(3, 4), F(2, 3)]
    assert solution.distribution("steps")[2] == 1


def test_beliefs_that_grow_for_ever_are_refused():
    @game(hidden=("tiger",))
    def doors(t, tiger=None, heard=None):
        tiger = tiger or t.chance("LR")
        move = t.choose(("listen", "L", "R"), seeing=None)
        if move != "listen":
            return t.end(-100 if move == tiger else 10)
        t.score(-1)
        return t.again(tiger, tiger if t.flip(0.85) else "LR".replace(tiger, ""))

    with pytest.raises(TooLarge, match="beliefs about tiger grow for ever"):
        solve(doors)


def test_histories_that_grow_for_ever_are_refused():
    @game(players=2, hidden=("lair",))
    def hunt(t, lair=None):
        if lair is None:
            return t.again(t.choose("AB", seeing=None))
        return t.lose() if t.choose("AB", by=1, seeing=None) == lair and t.flip() else t.again(lair)

    with pytest.raises(TooLarge, match="histories to remember grow for ever"):
        solve(hunt)


def test_a_hidden_field_that_grows_for_ever_is_refused():
    @game(hidden=("flips",))
    def hoard(t, flips=()):
        return t.end(sum(flips)) if t.choose(("go", "stop"), seeing=None) == "stop" else t.again((*flips, t.flip()))

    with pytest.raises(TooLarge, match="Still growing: flips"):
        solve(hoard)

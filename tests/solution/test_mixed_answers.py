"""What a solution with secrets answers besides its value, and what the rules may say."""

import csv
import warnings
from dataclasses import replace
from fractions import Fraction as F

import pytest
from command_line import zermelo
from with_secrets import coin_in_plain_sight, goofspiel, kuhn, liars_dice, mastermind, odd_or_even, red_or_black

from zermelo import (
    RulesError,
    SettingError,
    Unsupported,
    ZermeloWarning,
    game,
    games,
    simulate,
    solve,
    sweep,
)
from zermelo.solution.mixed.claims import claims_of
from zermelo.solution.queries import in_play
from zermelo.verify import Refuted
from zermelo.verify.mixed import check_mixed

small_mastermind = mastermind(pegs=2)


def test_lots_leave_no_one_move():
    solution = solve(games.rock_paper_scissors(well=True))
    assert solution.move is None and solution.best == ("paper", "scissors", "well")
    assert solution.moves["rock"] == F(1, 3)
    assert solve(games.pig(goal=5)).after(2).mix == {"roll": 1} and solve(games.craps).mix == {}


def test_the_second_of_two_at_once_does_not_know_the_first():
    solution = solve(odd_or_even)
    assert solution.after(1).moves == solution.after(2).moves == {1: F(-1, 12), 2: F(-1, 12)}
    assert solution.after(1).value == F(1, 12)


def test_moves_made_at_once_are_known_afterwards():
    @game(players=2)
    def then_guess(t):
        _, b = t.simultaneous([0], "xy")
        return t.win() if t.choose("xy") == b else t.lose()

    assert solve(then_guess).win == 1


def test_each_sees_their_own_part_at_once():
    @game(players=2)
    def who_knows(t):
        coin = t.chance("HT")
        a, b = t.simultaneous("HT", "HT", seeing=(coin, None))
        return t.end((a == coin) - (b == coin))

    assert solve(who_knows).value == F(1, 2)


def test_the_policy_has_a_row_for_each_option_played():
    policy = solve(kuhn).policy()
    sums = {}
    for player, seen, chance in zip(policy["player"], policy["seen"], policy["chance"], strict=True):
        assert chance > 0
        sums[player, seen] = sums.get((player, seen), 0) + chance
    assert len(sums) == 12 and set(sums.values()) == {1}
    assert not {"code", "chance"} & set(solve(small_mastermind).policy())


def test_totals_under_mixed_play():
    fingers = solve(odd_or_even)
    assert dict(fingers.distribution("payoff")) == {-4: F(25, 144), -2: F(49, 144), 3: F(70, 144)}
    assert fingers.variance("payoff") == F(16 * 25 + 4 * 49 + 9 * 70, 144) - F(1, 144)
    replayed = solve(games.rock_paper_scissors)
    assert replayed.expected("steps") == replayed.expected("steps", given="win") == F(3, 2)
    assert replayed.distribution("steps", upto=2)[2] == F(2, 9)
    guesses = solve(small_mastermind)
    assert guesses.distribution("guesses")[1] == F(1, 9) and guesses.distribution("guesses").mean == guesses.value


def test_after_counts_from_there_and_shows_no_secret():
    calls = solve(red_or_black)
    assert calls.after(tuple("RRBB"), "R").moves == calls.after(tuple("RBBR"), "R").moves
    assert calls.after(tuple("RRBB"), "R", "R", "B").value == 2
    dice = solve(liars_dice(sides=3))
    assert dice.after(1, 2, (1, 1)).moves == dice.after(3, 2, (1, 1)).moves
    with pytest.raises(Unsupported, match="would show everyone"):
        dice.at(mine=3, theirs=1)


def test_another_position_is_solved_on_demand():
    assert solve(games.oshi_zumo(mine=3, theirs=3)).at(mine=8, theirs=7).value == F(25, 37)


def test_a_best_reply_to_a_fixed_strategy():
    assert solve(odd_or_even, strategies={1: lambda decision: 1}).value == 3
    assert solve(odd_or_even, strategies={0: lambda decision: {1: 1, 2: 1}}).value == F(-1, 2)
    copying = solve(odd_or_even, strategies={1: lambda decision: decision.events[0] if decision.events else 2})
    assert copying.after(1).mix == {2: 1}
    with pytest.raises(SettingError, match="one player decides"):
        solve(odd_or_even, minimize="steps")


def test_a_fixed_strategy_remembers_but_sees_no_hidden_field():
    def untried(decision):
        return next(code for code in decision.options if code not in decision.events)

    in_order = solve(small_mastermind, strategies={0: untried})
    assert in_order.value == 5
    in_order.verify()
    assert simulate(small_mastermind, 300, seed=1, strategies={0: untried}).expected("guesses").mean < 6
    assert solve(small_mastermind, strategies={0: lambda decision: dict.fromkeys(decision.options, 1)}).value == 9
    with pytest.raises(RulesError, match="'code' is hidden"):
        solve(small_mastermind, strategies={0: lambda decision: decision.position.code or (0, 0)})


@pytest.mark.parametrize("rules", [kuhn, liars_dice(sides=3), goofspiel(n=3), red_or_black, small_mastermind], ids=repr)
def test_simulation_agrees(rules):
    name = rules.minimize or "payoff"
    solution, mean = solve(rules), simulate(rules, 1_500, seed=3).expected(name).mean
    assert abs(mean - solution.value) < 4 * (solution.variance(name) / 1_500) ** 0.5 + 1e-12


def test_sweeps():
    assert sweep(liars_dice, over={"sides": [2, 3]}, ask=["value"])["value"][1] == F(1, 9)
    assert sweep(games.oshi_zumo, over={"mine": [7, 8]}, ask=["value"])["value"] == [0, F(25, 37)]


def test_the_long_run():
    @game(players=2)
    def weather(t, sky="sun"):
        t.simultaneous([0], [0])
        return t.again("rain" if t.flip(0.1 if sky == "sun" else 0.5) else "sun")

    assert solve(weather).long_run("sky") == {"rain": F(1, 6), "sun": F(5, 6)}


def test_the_code_with_its_digits_agrees_with_counting():
    @game(minimize="guesses")
    def counted(t, found=0, missed=0):
        t.count("guesses")
        if t.chance({"hit": 3 - found, "miss": 3 - missed}) == "miss":
            return t.again(found, missed + 1)
        return t.end() if found == 2 else t.again(found + 1, missed)

    assert dict(solve(games.code_digits).distribution("guesses")) == dict(solve(counted).distribution("guesses"))


def test_exports(tmp_path):
    assert zermelo("export kuhn-poker --out", tmp_path / "a.csv").status == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert sum(F(row["chance_exact"]) for row in rows) == 12
    assert zermelo("export liars-dice sides=3 --out", tmp_path / "a.dot").status == 0
    assert "liar" in (tmp_path / "a.dot").read_text()
    assert zermelo("export kuhn-poker --out", tmp_path / "a.drn").status == 0
    stormpy = pytest.importorskip("stormpy")
    model = stormpy.build_model_from_drn(str(tmp_path / "a.drn"))
    result = stormpy.model_checking(model, stormpy.parse_properties('R{"payoff"}=? [F "done"]')[0])
    assert result.get_value(model.initial_states[0]) == pytest.approx(-1 / 18)


class Tampered:
    """A cursor whose free decisions are changed by `change(view, shares)`."""

    def __init__(self, cursor, change):
        self.cursor, self.change, self.afresh = cursor, change, cursor.afresh

    def follow(self, index):
        return type(self)(self.cursor.follow(index), self.change)

    def shares(self):
        return self.change(self.cursor.view, self.cursor.shares())


def check_tampered(rules, change, kind=Tampered, **changes):
    claims = claims_of(in_play(solve(rules)).mixed_policy(), rules, lambda number: number)
    return check_mixed(replace(claims, cursor=kind(claims.cursor, change), **changes), lambda line: None)


def test_the_check_rejects_a_strategy_that_uses_a_secret():
    check_tampered(kuhn, lambda view, shares: shares)
    with pytest.raises(Refuted, match="depends on a secret"):
        check_tampered(kuhn, lambda view, shares: {int(view.events[0][0] > view.events[0][1]): 1})
    with pytest.raises(Refuted, match="depends on a secret"):
        check_tampered(odd_or_even, lambda view, shares: {view.events[0] % 2: 1} if view.events else shares)


def test_the_check_rejects_a_fresh_start_that_knows_a_secret():
    class Knowing(Tampered):
        def __init__(self, cursor, change):
            self.cursor, self.change, self.afresh = cursor, change, lambda: cursor.view.position

    with pytest.raises(Refuted, match="depends on a secret"):
        check_tampered(small_mastermind, lambda view, shares: shares, Knowing)


def test_the_check_rejects_a_strategy_that_can_be_beaten():
    with pytest.raises(Refuted, match="best reply gets"):
        check_tampered(odd_or_even, lambda view, shares: shares if view.events else {0: 1})
    with pytest.raises(Refuted, match="best reply gets"):
        check_tampered(games.rock_paper_scissors, lambda view, shares: shares if view.events else {0: 1})
    with pytest.raises(Refuted, match="reported as"):
        check_tampered(small_mastermind, lambda view, shares: shares, value=2)


def test_slips_in_the_rules():
    def solved(rules, **options):
        return solve(game(**options)(rules))

    with pytest.raises(RulesError, match="every choice must say"):
        solved(lambda t, x=0: t.end(t.choose((1, 2))), hidden=("x",))
    with pytest.raises(RulesError, match="Did you mean 'deck'"):
        solved(lambda t, deck=0: t.end(0), hidden=("dekc",))
    with pytest.raises(RulesError, match="each of the 1 player"):
        solved(lambda t: t.end(*t.simultaneous((1, 2), (1, 2))))
    with pytest.raises(RulesError, match="Seat 1 has no options"):
        solved(lambda t: t.end(*t.simultaneous((1, 2), ())), players=2)
    with pytest.raises(RulesError, match="gives the secret away"):
        solved(lambda t, x=0: t.end(t.choose((x, 3), seeing=None)) if x else t.again(t.roll(2)), hidden="x")


def test_a_secret_in_a_public_field_is_refused():
    with pytest.raises(RulesError, match=r"'coin'.*hidden=\('coin',\)"):
        solve(coin_in_plain_sight)
    with warnings.catch_warnings(action="error"):
        assert solve(game(hidden=("coin",))(coin_in_plain_sight.rules)).win == F(1, 2)
        assert solve(game(hidden=())(coin_in_plain_sight.rules)).win == 1


@pytest.mark.parametrize(
    ("secret", "field"),
    [(small_mastermind, "code"), (liars_dice(sides=3), "mine', 'theirs"), (red_or_black, "deck")],
    ids=repr,
)
def test_each_forgotten_secret_is_named(secret, field):
    with pytest.raises(RulesError, match=f"'{field}'"):
        solve(game(players=secret.players, minimize=secret.minimize)(secret.rules)(**secret.parameters))


def test_choosing_in_turn_draws_a_note():
    def in_turn(t):
        return t.win() if t.choose("HT") == t.choose("HT", by=1) else t.lose()

    with pytest.warns(ZermeloWarning, match=r"line \d+: Seat 1 sees the move that seat 0.*t\.simultaneous"):
        solve(game(players=2)(in_turn))
    with warnings.catch_warnings(action="error"):
        solve(game(players=2, hidden=())(in_turn))
        solve(game(players=2)(lambda t: t.end(t.choose(range(t.choose((1, 2, 3))), by=1))))

"""Rules as one would simulate them: loops without bound, helpers, and the ways in which merging could go wrong."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import pytest
import sympy
from as_simulated import beer_pong, last_coin, pig, thresholds
from both_explorers import game_from
from merging import is_merged, merged, unmerged

from zermelo import RulesError, SettingError, TooLarge, game, simulate, solve, symbol
from zermelo.explore.merging import checks
from zermelo.games import pig as stepwise_pig
from zermelo.model.points.cutting import cuts
from zermelo.rules.strategies import at_random
from zermelo.verify import Refuted


@pytest.fixture(scope="module")
def small_pig():
    return solve(pig(goal=10))


def rules_from(body, head="@game\ndef rules(t):"):
    return game_from(head + "\n" + "\n".join("    " + line for line in body.strip("\n").splitlines()))


def test_beer_pong_is_one_call():
    solution = solve(beer_pong)
    assert solution.expected("throws") == Fraction(685, 12)
    assert solution.expected("rounds") == Fraction(7182252125, 883999816)
    assert (solution.expected("steps"), solution.positions) == (1, 1)


def test_pig_is_one_call(small_pig):
    assert small_pig.win == Fraction(7776, 10961)
    assert solve(pig(goal=10), compile=True).win == small_pig.win


def test_a_sum_of_flips_keeps_only_its_total():
    assert float(solve(last_coin).expected("steps")) == pytest.approx(6.3551758451, abs=1e-9)


def test_two_wide_draws_cost_their_sum():
    assert solve(thresholds(left=1)).value == (2 + Fraction(701, 1001)) * (1 + Fraction(361, 1001))


def test_after_and_at_agree_with_the_stepwise_game(small_pig):
    stepwise = solve(stepwise_pig(goal=10))
    expected = stepwise.at(mine=0, theirs=3, pot=4).moves
    assert small_pig.after(3, "hold", 2, "roll", 2).moves == expected
    assert small_pig.at(scores=[3, 0], player=1, pot=4).moves == expected
    assert small_pig.at(scores=(3, 0), player=1, pot=4).after("hold").outcomes[1] == Fraction(1, 6)
    assert small_pig.after(*[1] * 1_500, 2).moves == stepwise.at(pot=2).moves


def test_at_needs_variables_that_pick_out_one_decision(small_pig):
    with pytest.raises(SettingError, match="Several decisions have pot=4"):
        small_pig.at(pot=4)
    with pytest.raises(SettingError, match="No decision"):
        small_pig.at(scores=[0, 0], player=0, pot=1)
    with pytest.raises(SettingError, match="Did you mean 'pot'"):
        small_pig.at(pots=4)


def test_at_takes_variables_in_a_game_that_is_not_merged():
    solution = solve(rules_from("die = t.roll(6)\nreturn t.end(die if t.choose('ks') == 'k' else 3)"))
    assert (solution.at(die=2).move, solution.at(die=5).value) == ("s", 5)


@pytest.mark.parametrize("exact", [True, False])
def test_the_policy_has_a_row_for_each_point(exact):
    solution = solve(pig(goal=6), exact=exact)
    policy, stepwise = solution.policy(), solve(stepwise_pig(goal=6))
    assert {"scores", "player", "pot", "seen", "move", "value"} == policy.keys()
    rows = [dict(zip(policy, row, strict=True)) for row in zip(*policy.values(), strict=True)]
    assert len({repr((row["scores"], row["player"], row["pot"])) for row in rows}) == len(rows) > 20
    for row in rows:
        there = stepwise.at(mine=row["scores"][row["player"]], theirs=row["scores"][1 - row["player"]], pot=row["pot"])
        assert (row["move"], row["value"]) == (there.move, pytest.approx(there.value))
        assert solution.after(*row["seen"]).move == row["move"]


def test_a_strategy_reads_live_variables():
    kept = []

    def hold_at_five(decision):
        kept.append(decision)
        return "hold" if decision.variables["pot"] >= 5 else "roll"

    def by_fields(decision):
        return "hold" if decision.position.pot >= 5 else "roll"

    solution = solve(pig(goal=8), strategies={0: hold_at_five})
    assert solution.win == solve(stepwise_pig(goal=8), strategies={0: by_fields}).win
    assert {frozenset(each.variables) for each in kept} == {frozenset({"scores", "player", "pot"})}
    assert solution.after(6, "roll").win == solution.after(6).moves["roll"]
    solution.verify()
    played = simulate(pig(goal=8), 2_000, seed=1, strategies={0: hold_at_five})
    assert float(played.win) == pytest.approx(float(solution.win), abs=0.04)


def test_a_chooser_with_secrets_is_shown_no_variables():
    shown = []
    rules = rules_from("coin = t.flip()\nreturn t.end(t.choose((0, 1), seeing=None) == coin)")
    assert merged(rules, strategies={0: lambda decision: shown.append(decision.variables) or 0}).value == Fraction(1, 2)
    assert shown
    assert not any(shown)
    assert merged(rules).value == Fraction(1, 2)


@pytest.mark.parametrize("events_of", [lambda decision: decision.events, lambda decision: decision[3]])
def test_a_strategy_that_reads_events_keeps_the_ways_apart(events_of):
    rules = rules_from("t.flip()\nt.flip()\nreturn t.end(t.choose((0, 1)))")
    solution = merged(rules, strategies={0: lambda decision: int(all(events_of(decision)))})
    assert solution.value == Fraction(1, 4)
    assert "reads the step's events" in solution.explain()


def test_a_strategy_still_sees_fields_that_the_rules_have_done_with():
    rules = rules_from(
        "if n < 0: return t.again(t.roll(2))\nt.flip()\nreturn t.end(t.choose((1, 2)))", "@game\ndef rules(t, n=-1):"
    )
    assert merged(rules, strategies={0: lambda decision: decision.position.n}).value == Fraction(3, 2)


def test_simulation_follows_best_play_through_a_loop(small_pig):
    assert float(simulate(pig(goal=10), 2_000, seed=1).win) == pytest.approx(float(small_pig.win), abs=0.04)
    against_chance = solve(pig(goal=10), strategies={1: at_random}).win
    played = simulate(pig(goal=10), 1_000, seed=1, strategies={1: at_random})
    assert float(played.win) == pytest.approx(float(against_chance), abs=0.05)


def test_endless_play_in_a_step_is_endless_play():
    solution = solve(rules_from("if t.flip(0.25):\n    while True:\n        t.roll(2)\nreturn t.win()"))
    assert (solution.win, solution.endless, solution.expected("steps")) == (Fraction(3, 4), Fraction(1, 4), 1)
    assert solution.after(True).endless == 1
    solution.verify()


@pytest.mark.parametrize("ending", ["t.win()", "t.win() if t.flip() else t.lose()", "t.end(1)"])
@pytest.mark.parametrize("players", [1, 2, 3])
def test_waiting_for_ever_in_a_loop_is_never_played(ending, players):
    ending = ending.replace("t.lose()", "t.win(seat=1)" if players > 1 else "t.lose()")
    ending = ending.replace("(1)", str((1,) + (0,) * (players - 1)).replace(",)", ")"))
    rules = rules_from(
        f"while t.choose(('wait', 'go')) == 'wait':\n    pass\nreturn {ending}",
        f"@game(players={players})\ndef rules(t):",
    )
    solution = solve(rules)
    assert (solution.move, solution.endless) == ("go", 0)
    solution.verify()


def test_a_loser_who_can_stall_within_a_step_does():
    solution = solve(
        rules_from("while t.choose('gw') == 'w':\n    pass\nreturn t.lose()", "@game(players=2)\ndef rules(t):")
    )
    assert (solution.move, solution.value, solution.remoteness) == ("w", Fraction(1, 2), float("inf"))


def test_recursion_without_bound():
    source = """
        def tries(t):
            t.count("rolls")
            return 6 if t.roll(6) == 6 else tries(t)

        def brood(t, depth):
            return sum(brood(t, depth - 1) for _ in range(t.roll(3) - 1)) if depth else 1

        @game
        def rules(t):
            return t.end(tries(t) + brood(t, 3))
    """
    solution = solve(game_from(source))
    assert (solution.value, solution.expected("rolls"), solution.variance("payoff")) == (7, 6, 2)


@dataclass
class Hero:
    hp: int

    def hit(self, t, other):
        while t.flip(Fraction(1, 3)):
            t.count("misses")
        other.hp -= t.roll(2)


def test_objects_sets_and_counters_that_a_loop_changes():
    @game
    def duel(t):
        one, other = Hero(2), Hero(2)
        attacker, defender = one, other
        while attacker.hp > 0:
            attacker.hit(t, defender)
            attacker, defender = defender, attacker
        return t.win() if defender is one else t.lose()

    @game
    def coupons(t):
        seen = set()
        while len(seen) < 6:
            t.count("draws")
            seen.add(t.roll(6) * 8)
        return t.end()

    @game
    def three_alike(t):
        counts = Counter()
        for _ in range(9):
            counts[t.roll(4)] += 1
        return t.end(max(counts.values()) == 3)

    assert solve(duel).win == Fraction(3, 4)
    assert solve(coupons).expected("draws") == Fraction(147, 10)
    assert solve(three_alike).value == Fraction(4 * 7560 + 12 * 5040 + 4 * 1680, 4**9)


@pytest.mark.parametrize(
    "body",
    [
        "s = set(range(20))\ns -= set(range(20)) - {1, 8} if t.flip() else s\n"
        "s |= {1, 8}\nt.flip()\nreturn t.end(list(s)[0])",
        "s = frozenset((0, 8) if t.flip() else (8, 0))\nt.flip()\nreturn t.end(next(iter(s)))",
        "d = {1: 0, 2: 0} if t.flip() else {2: 0, 1: 0}\ne = d\nt.flip()\nreturn t.end(d[1] + list(e)[0])",
        "x = t.chance((1, 1.0, Fraction(1), True))\nt.flip()\nreturn t.end(len(repr(x)))",
        "x = t.chance(('\\0L', '\\0true'))\ny = (x, 1)\nt.flip()\nreturn t.end(len(y[0]))",
        "a = []\na.append(a)\nt.flip()\nreturn t.end(a[0] is a)",
        "items = iter((1, 2, 3))\nfor x in items:\n    if t.flip(): break\nreturn t.end(sum(items))",
        "hp = [1, 1]\nfor i, each in enumerate(hp):\n    hp[1] += each * t.roll(2)\nreturn t.end(hp[1])",
        "fs = [lambda: n]\nn = t.roll(2)\nt.flip()\nreturn t.end(fs[0]())",
        "n = t.roll(2)\nt.flip()\nreturn t.end(locals()['n'])",
        "try:\n    x = 1 // (t.roll(2) - 1)\nexcept ZeroDivisionError:\n    x = t.roll(4)\nt.flip()\nreturn t.end(x)",
        "ending = t.end(1)\nt.flip()\nreturn ending",
        "if t.flip():\n    x = 1\nt.flip()\ntry:\n    return t.end(x)\nexcept NameError:\n    return t.end(5)",
    ],
)
def test_awkward_rules_get_the_same_answer(body, monkeypatch):
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)
    assert merged(rules_from(body)).value == unmerged(rules_from(body)).value


def test_rules_with_no_source_run_as_they_are():
    scope = {}
    exec(
        "def few(t):\n return t.end(sum(t.flip() for _ in range(9)))\n"
        "def many(t):\n while t.flip(): pass\n return t.end()",
        scope,
    )
    assert solve(game(scope["few"])).value == Fraction(9, 2)
    with pytest.raises(TooLarge, match="cannot be merged: <string>, line 3: the source"):
        solve(game(scope["many"]))


def test_a_fault_deep_in_a_loop_names_the_real_line_and_events():
    rules = rules_from(
        "total = 0\nwhile total != 90:\n    total += t.chance((0, 30))\nif t.flip():\n    x = 1\nreturn t.end(x)"
    )
    with pytest.raises(RulesError, match=r"(?s)line 12: .*UnboundLocalError.*'x'.*in this step: 30, 30, 30, False"):
        solve(rules)


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("throws = 1\nwhile t.roll(6) != 6:\n    throws += 1\nreturn t.end(throws)", "throws"),
        ("log = []\nwhile t.flip():\n    log.append(t.flip())\nreturn t.end(len(log))", "log"),
        ("x = 2\nwhile t.flip():\n    x = x * x\nreturn t.end(x % 7)", "x"),
    ],
)
def test_a_counter_that_grows_for_ever_is_named(body, name, monkeypatch):
    monkeypatch.setattr(checks, "MAX_ROUNDS", 2_000)
    with pytest.raises(TooLarge, match=rf"Still growing: {name}\b.*t\.count"):
        solve(rules_from(body), exact=True)


def test_a_loop_with_a_counter_that_grows_for_ever_has_a_conjectured_mean():
    mean = solve(rules_from("throws = 1\nwhile t.roll(6) != 6:\n    throws += 1\nreturn t.end(throws)")).value
    assert repr(mean).startswith("Conjecture") and float(mean) == pytest.approx(6, rel=1e-12)


def test_a_long_bounded_loop_is_not_taken_for_one():
    assert solve(rules_from("odd = 0\nfor _ in range(1500):\n    odd ^= t.flip(1)\nreturn t.end(odd)")).value == 0


def test_a_symbol_in_a_loop():
    @game
    def race(t, *, p):
        lead, pot = 0, p
        while abs(lead) < 2:
            lead += 1 if t.flip(p) else -1
        return t.end(pot if lead > 0 else 0)

    p = symbol("p")
    solution = solve(race(p=p))
    assert sympy.simplify(solution.value - p**3 / (p**2 + (1 - p) ** 2)) == 0
    assert sympy.simplify(solution.after(True, False, True, True).value - p) == 0


def test_mirror_images_in_a_game_with_a_loop():
    head = "@game(canonical=lambda x: abs(x))\ndef rules(t, x=0):"
    rules = rules_from(
        "while (die := t.roll(3)) == 3:\n    pass\nx += 2 * die - 3\nreturn t.again(x) if abs(x) < 3 else t.end()", head
    )
    solution = solve(rules)
    assert (solution.expected("steps"), solution.after(1, 3, 1).expected("steps")) == (9, 5)
    solution.verify()


def test_the_long_run_of_steps_that_loop():
    rules = rules_from(
        "while (die := t.roll(3)) == 3:\n    pass\nreturn t.again(die if x == 1 else 1)", "@game\ndef rules(t, x=1):"
    )
    assert solve(rules).long_run("x") == {1: Fraction(2, 3), 2: Fraction(1, 3)}


def test_scores_split_by_a_point_keep_their_constant_sum():
    body = (
        "t.score(1, 0)\nn = sum(t.flip() for _ in range(9))\nt.score(-1, 0)\nreturn t.end(n * t.choose((1, -1), by=1))"
    )
    solution = solve(rules_from(body, "@game(players=2)\ndef rules(t):"))
    assert (solution.value, is_merged(solution)) == (Fraction(-9, 2), False)


@game
def rerolls(t, left=1, best=0):
    dice = t.dice(2, sides=3)
    for _ in range(2):
        keep = t.choose({kept for n in range(3) for kept in combinations(dice, n)})
        t.count("thrown", 2 - len(keep))
        dice = tuple(sorted(keep + t.dice(2 - len(keep), sides=3)))
    best = max(best, sum(dice) - t.choose((0, 1)))
    return t.again(left - 1, best) if left else t.end(best)


@pytest.mark.parametrize("compile", [False, True])
def test_a_part_that_all_positions_share(compile):
    solution, whole = merged(rerolls, compile=compile), unmerged(rerolls, compile=False)
    assert solution._backend.whole().solved.graph.points._parts
    assert (solution.value, solution.expected("thrown")) == (whole.value, whole.expected("thrown"))
    assert solution.after((1, 2), (2,), (1,)).moves == whole.after((1, 2), (2,), (1,)).moves
    assert (
        solution.at(left=0, best=5, dice=(1, 3), _=1).moves == whole.at(left=0, best=5).after((1, 3), (1, 3), ()).moves
    )
    solution.verify()


def test_verify_catches_a_wrong_merge(monkeypatch):
    """The pass is made to forget a variable that is read only on a rare way, far from where it was set."""
    rules = rules_from(
        "luck = t.flip()\nwhile t.roll(3) == 1:\n    pass\nreturn t.end(luck if t.roll(4) == t.roll(2) else 0)"
    )
    assert "tested on" in repr(solve(rules).verify())
    returned = cuts._tuple

    def forgetful(number, names, context):
        made = returned(number, names, context)
        made.elts[1:] = [type(made.elts[0])(True) if each.id.startswith("luck") else each for each in made.elts[1:]]
        return made

    monkeypatch.setattr(cuts, "_tuple", forgetful)
    with pytest.raises(TooLarge, match="something else when they were taken apart"):
        solve(rules)
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)
    wrong = solve(rules)
    assert wrong.value == Fraction(1, 4)
    with pytest.raises(Refuted, match="play differently"):
        wrong.verify()


class Table:
    """Left, centre, right, with the turn kept as an attribute."""

    def __init__(self, t, chips):
        self.t, self.chips = t, [chips] * 2

    def throw(self, seat):
        if (die := self.t.roll(3)) < 3:
            self.chips[seat] -= 1
            self.chips[1 - seat] += die - 1

    def play(self):
        seat = 0
        while all(self.chips):
            self.throw(seat)
            seat = 1 - seat
        return self.t.win(seat=int(not self.chips[0]))


def test_an_object_that_keeps_the_turn():
    @game(players=2)
    def stepwise(t, mine=2, theirs=2):
        if (die := t.roll(3)) < 3:
            mine, theirs = mine - 1, theirs + die - 1
        return t.pass_turn(theirs, mine) if mine else t.lose()

    solution = solve(game(players=2)(lambda t: Table(t, 2).play()))
    assert solution.win == solve(stepwise).win
    solution.verify()

"""Hidden information, against trying every strategy that uses only what its chooser has seen."""

import random
from fractions import Fraction
from itertools import product

import pytest

from zermelo import RulesError, game, simulate, solve
from zermelo.games import code_set, monty_hall

THIRD = Fraction(1, 3)


def random_tree(rng, depth):
    """A payoff, ("chance", weights, children) or ("choose", signal, children)."""
    if not depth or rng.random() < 0.1:
        return rng.randint(0, 9)
    if depth == 4 or rng.random() < 0.4:
        count = rng.randint(2, 3)
        return "chance", [rng.randint(1, 3) for _ in range(count)], [random_tree(rng, depth - 1) for _ in range(count)]
    return "choose", rng.choice("aab"), [random_tree(rng, depth - 1) for _ in range(2)]


def mean_payoff(node, plan, known=()):
    if isinstance(node, int):
        return node
    kind, detail, children = node
    if kind == "chance":
        return sum(
            Fraction(w, sum(detail)) * mean_payoff(c, plan, known) for w, c in zip(detail, children, strict=True)
        )
    move = plan[*known, detail]
    return mean_payoff(children[move], plan, (*known, detail, move))


def plans(nodes, known=()):
    """Every way to play from a set of nodes that look alike, leaving out what the plan itself rules out."""
    by_signal, pending = {}, list(nodes)
    while pending:
        node = pending.pop()
        if not isinstance(node, int):
            if node[0] == "chance":
                pending += node[2]
            else:
                by_signal.setdefault(node[1], []).append(node)
    ways = [
        [
            {(*known, signal): move} | rest
            for move in (0, 1)
            for rest in plans([node[2][move] for node in group], (*known, signal, move))
        ]
        for signal, group in by_signal.items()
    ]
    return [{key: move for part in parts for key, move in part.items()} for parts in product(*ways)]


@game
def follow(t, *, tree=0):
    node = tree
    while not isinstance(node, int):
        kind, detail, children = node
        node = children[t.chance(range(len(children)), detail) if kind == "chance" else t.choose((0, 1), seeing=detail)]
    return t.end(node)


@pytest.mark.parametrize("seed", range(80))
def test_random_games_against_every_plan(seed):
    tree = random_tree(random.Random(seed), 4)
    payoffs = [mean_payoff(tree, plan) for plan in plans([tree])]
    solution = solve(follow(tree=tree))
    assert solution.value == max(payoffs)
    assert solve(follow(tree=tree), minimize="payoff").value == min(payoffs)
    policy = solution.policy()
    assert len(set(policy["seen"])) == len(policy["seen"])
    assert mean_payoff(tree, dict(zip(policy["seen"], policy["move"], strict=True))) == max(payoffs)


@pytest.mark.parametrize("exact", [True, False])
def test_monty_hall(exact):
    solution = solve(monty_hall, exact=exact)
    assert solution.win == (2 * THIRD if exact else pytest.approx(2 / 3, abs=1e-9))
    assert solution.after(1, 1, 2).best == ("switch",)


def test_moves_do_not_depend_on_the_secret():
    solution = solve(monty_hall)
    for car in (1, 2, 3):
        assert solution.after(car).moves == dict.fromkeys((1, 2, 3), 2 * THIRD)
    for car in (1, 3):
        assert solution.after(car, 1, 2).moves == {"stay": THIRD, "switch": 2 * THIRD}
        assert solution.after(car, 1, 2).win == 2 * THIRD


def test_the_policy_lists_what_was_seen_and_no_more():
    policy = solve(monty_hall).policy()
    doors = [(None, picked, opened) for picked in (1, 2, 3) for opened in (1, 2, 3) if opened != picked]
    assert dict(zip(policy["seen"], policy["move"], strict=True)) == {(None,): 1} | dict.fromkeys(doors, "switch")


def test_a_fixed_strategy_is_shown_no_secret():
    shown = set()

    def stay(decision):
        shown.add((decision.events, decision.seeing))
        return decision.options[0]

    assert solve(monty_hall, strategies={0: stay}).win == THIRD
    assert shown == {((), None), ((1,), 2), ((1,), 3)}


def test_the_moves_of_a_fixed_strategy_do_not_depend_on_the_secret():
    solution = solve(monty_hall, strategies={0: lambda decision: decision.options[0]})
    for events in [(1, 1, 2), (3, 1, 2), (1, 3, 2)]:
        assert solution.after(*events).moves == {"stay": THIRD, "switch": 2 * THIRD}


def test_the_chooser_remembers_earlier_sights():
    # At level 2 the second choice is shown only the third pair.
    assert solve(code_set(level=2, p=0.5)).after(1, True, True, 1, False).moves == {1: 1, 3: 0}


def test_a_plain_choice_first_shows_all_before_it():
    @game
    def late_secret(t):
        known = t.flip()
        t.choose(("nod",))
        secret = t.flip(0.6)
        return t.win() if t.choose(list(product((True, False), repeat=2)), seeing=None) == (known, secret) else t.lose()

    assert solve(late_secret).win == Fraction(3, 5)


def test_a_secret_lasts_one_step_through_a_cycle():
    @game(minimize="steps")
    def until_right(t):
        prize = t.chance({"a": 1, "b": 3})
        return t.end() if t.choose("ab", seeing=None) == prize else t.again()

    assert solve(until_right).value == Fraction(4, 3)


def test_many_blind_choices_in_one_step():
    @game
    def wait(t):
        lucky = t.flip(0.25)
        for round_ in range(600):
            if t.choose(("stop", "wait"), seeing=None) == "stop":
                return t.end(round_ * lucky)
        return t.end(0)

    assert solve(wait).value == Fraction(599, 4)


@game(players=2)
def pennies(t):
    hidden = t.choose("HT", by=1)
    return t.win() if t.choose("HT", seeing=None) == hidden else t.lose()


def test_two_free_players_mix():
    assert solve(pennies).mix == {"H": Fraction(1, 2), "T": Fraction(1, 2)}


def test_a_best_reply_to_a_fixed_mixture():
    solution = solve(pennies, strategies={1: lambda decision: {"H": 1, "T": 2}})
    assert solution.win == 2 * THIRD
    assert solution.after("H").moves == {"H": THIRD, "T": 2 * THIRD}


def test_a_blind_fixed_player_expects_the_best_reply():
    solution = solve(pennies, strategies={0: lambda decision: {"H": 2, "T": 1}})
    assert solution.win == THIRD
    assert solution.after("H").moves == solution.after("T").moves == {"H": 0, "T": 1}


def test_secrets_past_a_move_that_is_never_played_change_nothing():
    @game(players=2)
    def side_door(t):
        if t.choose(("plain", "secret"), by=1) == "secret":
            return t.end(t.roll(2) == t.choose((1, 2), seeing=None))
        t.roll(2)
        return t.end(t.roll(2) * t.choose((1, 5)))

    solution = solve(side_door, strategies={1: lambda decision: "plain"})
    assert solution.after("plain", 2, 2).moves == {1: 2, 5: 10}
    assert solution.after("plain", 2, 2).move == 5


def test_options_that_give_the_secret_away_are_refused():
    @game
    def leak(t):
        prize = t.roll(2)
        return t.win() if t.choose((prize, 3 - prize), seeing=None) == prize else t.lose()

    with pytest.raises(RulesError, match="gives the secret away"):
        solve(leak)


def test_a_plain_choice_after_a_blind_one_is_refused():
    @game
    def peek(t):
        prize = t.roll(2)
        t.choose((1, 2), seeing=None)
        return t.win() if t.choose((1, 2)) == prize else t.lose()

    with pytest.raises(RulesError, match="would reveal"):
        solve(peek)


def test_a_fixed_strategy_remembers_what_it_saw_earlier_in_the_step():
    @game
    def higher_or_lower(t):
        secret, hint = t.roll(7), None
        for _ in range(3):
            guess = t.choose(range(1, 8), seeing=hint)
            if guess == secret:
                return t.win()
            hint = "higher" if guess < secret else "lower"
        return t.lose()

    def halve(decision):
        low, high, story = 1, 7, (*decision.events, decision.seeing)
        for guess, hint in zip(story[::2], story[1::2], strict=False):
            low, high = (guess + 1, high) if hint == "higher" else (low, guess - 1)
        return (low + high) // 2

    solution = solve(higher_or_lower, strategies={0: halve})
    assert solution.win == 1
    assert solution.verify()
    assert simulate(higher_or_lower, 50, seed=1, strategies={0: halve}).win.mean == 1

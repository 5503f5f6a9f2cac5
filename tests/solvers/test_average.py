"""The best long-run mean a step, against brute force."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from advice_games import orchard
from command_line import zermelo
from flint import fmpq, fmpq_mat

from zermelo import SettingError, Unsupported, ZermeloWarning, game, solve, sweep, symbol
from zermelo.games import craps
from zermelo.solvers.average.solved import AverageSolved
from zermelo.verify import Refuted


def chooser(at, players):
    return int(players == 2 and at == 1)


@game(players=lambda players: players)
def endless(t, at=0, *, table=(), players=1):
    options = table[at]
    ways = options[t.choose(range(len(options)), by=chooser(at, players))]
    score, onward, passes = t.chance([way for _, way in ways], [weight for weight, _ in ways])
    t.score(score) if players == 1 else t.score(score, -score)
    return t.pass_turn(onward) if passes else t.again(onward)


def random_table(rng, players):
    size = rng.randint(1, 5 if players == 1 else 3)
    one_way = rng.random() < 0.6  # play mostly moves on, so that it can settle in different regions

    def way(at):
        onward = rng.randrange(at if one_way and rng.random() < 0.9 else 0, size)
        return rng.randint(1, 3), (rng.randint(-2, 3), rng.choice((at, onward)), players == 2 and rng.random() < 0.5)

    def ways(at):
        return tuple({each[1]: each for each in (way(at) for _ in range(rng.randint(1, 2)))}.values())

    return tuple(tuple(ways(at) for _ in range(rng.randint(1, 3 if players == 1 else 2))) for at in range(size))


def mean_under(table, plans, players):
    """The mean for the first player, as the limit of the discounted one."""
    size, discount = len(table), 1 - fmpq(1, 10**40)
    matrix, earned = fmpq_mat(2 * size, 2 * size), fmpq_mat(2 * size, 1)
    for mover, at in product(range(2), range(size)):
        row, ways = mover * size + at, table[at][plans[mover ^ chooser(at, players)][at]]
        matrix[row, row] += 1
        for weight, (score, onward, passes) in ways:
            chance = fmpq(weight, sum(each for each, _ in ways))
            matrix[row, (mover ^ passes) * size + onward] -= discount * chance
            earned[row, 0] += chance * score * (1 - 2 * mover)
    mean = matrix.solve(earned)[0, 0] * (1 - discount)
    return Fraction(int(mean.p), int(mean.q)).limit_denominator(10**12)


@pytest.mark.parametrize("players", [1, 2])
def test_random_games_agree_with_brute_force(players, seeds=range(60)):
    settles_apart = 0
    for seed in seeds:
        table = random_table(random.Random(seed), players)
        plans = list(product(*(range(len(options)) for options in table)))
        replies = plans if players == 2 else plans[:1]
        best = max(min(mean_under(table, (plan, reply), players) for reply in replies) for plan in plans)
        exact, bounded = (
            solve(endless(table=table, players=players), average=True, exact=each) for each in (True, False)
        )
        assert exact.value == best, seed
        assert not bounded.exact
        assert bounded.value == pytest.approx(best, abs=1e-9), seed
        exact.verify(), bounded.verify()
        settles_apart += len(set(exact.table()["value"])) > 1
    assert settles_apart >= 4


def test_the_orchard_is_never_felled():
    solution = solve(orchard, average=True)
    assert solution.value == solution.expected("payoff") == Fraction(128, 125)
    assert set(solution.policy()["move"]) == {"leave"}
    assert solution.long_run("age")[3] == Fraction(64, 125)
    assert solution.after("fell").value == solution.at(age=7).value == Fraction(128, 125)


def test_a_tally_or_a_fixed_strategy():
    assert solve(orchard, average=True, maximize="felled").value == 1
    assert solve(orchard, average=True, minimize="felled").verify()
    at_one = {0: lambda decision: "fell" if decision.position.age else "leave"}
    assert solve(orchard, average=True, strategies=at_one).value == Fraction(4, 9)
    assert sweep(orchard, "value", {"age": [0, 3]}, average=True)["value"] == [Fraction(128, 125)] * 2


@game(minimize="cost")
def queue(t, waiting=0, *, room=400):
    is_fast = t.choose((False, True))
    t.count("cost", waiting + 9 * is_fast)
    served = waiting and t.flip(Fraction(3, 5) if is_fast else Fraction(1, 5))
    return t.again(min(room, waiting - served + t.flip(Fraction(2, 5))))


def test_floats_prove_a_long_queue():
    bounded, exact = solve(queue, average=True, exact=False), solve(queue(room=90), average=True, exact=True)
    assert bounded.value == pytest.approx(exact.value, abs=1e-9)
    assert bounded.verify()._positions == 401


def test_a_secret_is_kept():
    @game
    def guess(t, rounds=0):
        coin = t.flip(Fraction(2, 3))
        t.score(t.choose((False, True), seeing=None) == coin)
        return t.again(0)

    solution = solve(guess, average=True)
    assert solution.value == Fraction(2, 3)
    assert solution.verify()


def test_the_check_finds_a_wrong_mean_and_a_poor_plan(monkeypatch):
    optimise = AverageSolved.optimise

    def inflated(self, budget):
        optimise(self, budget)
        self._best.means.gain[:] += fmpq(1, 1000)

    def lazy(self, budget):
        self.play = replace(self.play)  # the first option, "fell", and its true means

    for fake, fault in ((inflated, "does not give that"), (lazy, "another move does better")):
        monkeypatch.setattr(AverageSolved, "optimise", fake)
        with pytest.raises(Refuted, match=fault):
            solve(orchard, average=True).verify()


def test_refusals():
    with pytest.raises(Unsupported, match="can end at"):
        solve(craps, average=True)
    with pytest.raises(Unsupported, match="not symbols"):
        solve(queue(room=symbol("x")), average=True)
    with pytest.raises(SettingError, match="maximize="):
        solve(orchard, average="felled")
    for ask in (lambda s: s.variance("payoff"), lambda s: s.distribution("felled"), lambda s: s.rule()):
        with pytest.raises(Unsupported, match="a step"):
            ask(solve(orchard, average=True))


def test_an_infinite_total_points_to_the_mean():
    with pytest.warns(ZermeloWarning, match=r"every plan that gains for ever ties.*average=True \(--average\)"):
        assert solve(orchard).value == float("inf")


def test_the_command():
    spec = f"{orchard.rules.__code__.co_filename}:orchard"
    assert "--average" in zermelo("solve", spec).out
    ran = zermelo("solve --average --verify", spec)
    assert "128/125 a step" in ran.out
    assert "always leave" in ran.out
    assert zermelo("solve --average --json", spec).json["value"]["exact"] == "128/125"


@game
def tolls(t, *, gain):
    pays = t.choose((False, True))
    t.count("tolls", pays)
    t.score(t.flip(Fraction(1, 2) + gain * pays))
    return t.again()


def test_a_false_tie_is_refused_and_a_true_one_is_played():
    assert solve(tolls(gain=0), average=True, exact=False).expected("tolls") == 0
    assert solve(tolls(gain=Fraction(1, 10**20)), average=True).expected("tolls") == 1
    in_floats = solve(tolls(gain=Fraction(1, 10**20)), average=True, exact=False)
    assert in_floats.value == pytest.approx(0.5)
    for question in (lambda: in_floats.expected("tolls"), lambda: in_floats.move):
        with pytest.raises(Unsupported, match="less than floats can tell"):
            question()

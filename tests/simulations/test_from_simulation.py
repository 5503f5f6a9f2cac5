"""What a simulation returns, draws and is refused for, and that every question can be asked of it."""

import dataclasses
import enum
import functools
import pickle
import random
import secrets
import threading
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import awkward_simulations
import numpy as np
import pytest
import simulations

from zermelo import (
    RulesError,
    SettingError,
    TooLarge,
    Unsupported,
    from_simulation,
    game,
    simulate,
    solve,
    sweep,
    symbol,
)
from zermelo.explore import limits
from zermelo.solution.queries import facts_of


def solved(function, **settings):
    return solve(from_simulation(function)(**settings))


def means(function, **settings):
    solution = solved(function, **settings)
    return {name: solution.expected(name) for name in facts_of(solution).tallies[:-1]} or solution.value


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("snakes_and_ladders", F(604170283743883, 63602720727444)),
        ("craps", F(244, 495)),
        ("chess_match", F(5322843587061, 10240000000000)),
        ("series", {"won": F(11097, 15625), "games": F(17804, 3125)}),
        ("fair_stall", F(483, 80)),
        ("beer_pong", {"rounds": F(1485, 356), "throws": F(33, 2)}),
        ("broken_stick", {"triangle": F(1, 4), "longest": F(11, 18)}),
        ("meeting", F(7, 16)),
    ],
)
def test_known_answers(name, answer):
    assert means(getattr(simulations, name)) == answer


def test_small_cases_that_can_be_done_by_hand():
    assert means(simulations.battle, attackers=1, defenders=1) == {"attacker": F(5, 12), "defender": F(7, 12)}
    assert means(simulations.left_centre_right, players=2, chips=1) == F(1, 3)
    assert means(simulations.own_hats, guests=5) == 1
    assert means(simulations.coupons, n=4) == F(25, 3)


class Side(enum.Enum):
    HEADS, TAILS = "HT"


Outcome = namedtuple("Outcome", "won rolls")


@dataclasses.dataclass
class Report:
    rolls: int
    side: Side


def until_a_six():
    rolls, seen = 1, []
    while (roll := random.randint(1, 6)) < 6:
        rolls += 1
        seen.append(roll)
        print(f"{rolls} rolls so far: {seen}")
    return Outcome(True, rolls=rolls)


def with_its_history():
    steps, history = 0, []
    while random.getrandbits(1):
        steps += 1
        history.append(random.randint(1, 6))
    return steps, history, "over", 5


class Walk:
    def __init__(self):
        self.moves = 0

    def run(self):
        while random.random() < 0.75:
            self.moves += 1
        return self.moves


def exploding(sides=6):
    roll = random.randint(1, sides)
    return roll if roll < sides else roll + exploding(sides)


def walk():
    return Walk().run()


@pytest.mark.parametrize(
    ("function", "answer"),
    [
        (lambda: random.choice(["win", "draw", "draw", "lose"]), F(1, 2)),
        (lambda: "win" if random.randrange(4) else "loss", {"win_": F(3, 4), "loss": F(1, 4)}),
        (lambda: random.choice([Side.HEADS, None]), {"HEADS": F(1, 2), "None": F(1, 2)}),
        (lambda: Report(random.randint(1, 2), Side.TAILS), {"rolls": F(3, 2), "TAILS": 1}),
        (lambda: {1: random.random() < 0.25, "by": "luck"}, {"1": F(1, 4), "luck": 1}),
        (lambda: np.random.randint(2, size=3).sum() > 2, F(1, 8)),
        (lambda: random.randint(1, 2) / 10, F(3, 20)),
        (until_a_six, {"won": 1, "rolls": 6}),
        (with_its_history, {"steps_": 1, "over": 1, "result_4": 5}),
        (walk, 3),
        (exploding, F(21, 5)),
    ],
)
def test_what_is_returned(function, answer, capsys):
    assert means(function) == answer
    estimates = simulate(from_simulation(function), 300, seed=1)
    for name, mean in answer.items() if isinstance(answer, dict) else [("payoff", answer)]:
        estimate = estimates.expected(name)
        assert abs(estimate.mean - mean) <= estimate.high - estimate.low
    assert capsys.readouterr().out == ""


def test_what_cannot_be_returned():
    with pytest.raises(RulesError, match="same kind of thing"):
        solved(lambda: random.choice([True, 5]))
    with pytest.raises(RulesError, match=r"returned \[1\]"):
        solved(lambda: [random.randint(1, 2)])


GENERATOR = np.random.default_rng(1)


def shuffled_rows():
    rows = np.array([[1, 2], [3, 4], [5, 6]])
    GENERATOR.shuffle(rows)
    return rows[0, 1] * 10 + np.random.permutation(3)[0] + GENERATOR.permutation([0, 300])[1]


@pytest.mark.parametrize(
    ("function", "answer"),
    [
        (lambda: np.random.randint(1, 4), 2),
        (lambda: GENERATOR.integers(1, 4, endpoint=True), F(5, 2)),
        (lambda: 1 * ((GENERATOR.integers(2) > 0) + (GENERATOR.integers(2) > 0)), F(3, 4)),  # NumPy's `+` is `or`
        (lambda: np.random.randint(0, 2, (2, 2)).trace(), 1),
        (lambda: np.random.choice(3, 2, replace=False, p=[0.5, 0.25, 0.25])[1], F(1)),
        (lambda: GENERATOR.choice([1, 2, 6], size=2, replace=False).max(), F(14, 3)),
        (lambda: np.random.RandomState().binomial(2, 0.25, 2).prod(), F(1, 4)),
        (lambda: (np.random.rand(3) < 0.2).sum(), F(3, 5)),
        (lambda: np.random.default_rng().uniform(1, 3, size=2).max(), F(7, 3)),
        (lambda: (np.random.randint(1, 7, size=30) == 6).sum(), 5),
        (lambda: np.sum(GENERATOR.integers(1, 7, 20)), 70),
        (shuffled_rows, 191),
        (lambda guess=(1, 2, 9): (np.random.randint(1, 4, 3) == guess).sum(), F(2, 3)),
        (lambda p=(0.1, 0.5): np.sum(np.random.rand(3, 2) < p), F(9, 5)),
        (lambda p=(0.1, 0.5), size=(3, 2): np.sum(GENERATOR.random(size) < p), F(9, 5)),
        (lambda: np.round(3 * np.random.rand(2)).max(), F(73, 36)),
        (lambda: GENERATOR.choice(3, 2, shuffle=False).sum(), 2),
    ],
)
def test_numpy(function, answer):
    assert solved(function).value == answer
    estimate = simulate(from_simulation(function), 400, seed=2).value
    assert abs(estimate.mean - answer) <= estimate.high - estimate.low


def test_numpy_with_both_ends_included():
    def rolls():
        total = 0
        for _ in range(3):
            total = max(total, np.random.random_integers(6) + np.random.randint(2) - np.random.binomial(1, 1))
        return total

    best = sum(1 - F(2 * low + 1, 12) ** 3 for low in range(6))
    assert solved(rolls).value == best
    assert solved(lambda: np.random.random_integers(2, 5, size=2).max()).value == F(33, 8)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_counter_of_short_numbers_wraps_round():
    def total():
        points = 0
        for each in np.random.randint(1, 3, 2, np.uint8):
            points += each * 100
        return points

    assert solved(total).value == F(200 + 44 + 44 + 144, 4)


def test_the_generator_that_rng_gets():
    def either(rng):
        return rng.randint(1, 3)

    assert solved(lambda rng: rng.integers(3)).value == solved(lambda rng=None: rng.randrange(3)).value == 1
    assert solved(either, rng="random").value == solved(either, rng=random.Random(1)).value == 2
    assert solved(either, rng="numpy").value == solved(either, rng=np.random).value == F(3, 2)
    with pytest.raises(SettingError, match="rng=random or rng=numpy"):
        solved(either)


@functools.cache
def remembered():
    return random.randint(1, 6)


def hides_a_refusal():
    try:
        return random.gauss(0, 1)
    except Exception:
        return 0


def from_a_library():
    from scipy.sparse import random as sparse

    return sparse(2, 2, density=0.5).sum() > 1


class Loaded(random.Random):
    pass


SOURCES = [random.SystemRandom()]


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (lambda: random.randrange(10**6) == 0 and random.gauss(0, 1) > 0, "random.gauss"),
        (lambda: secrets.randbelow(6), "secrets.randbelow"),
        (lambda: GENERATOR.poisson(2), "poisson"),
        (lambda rng: rng.normal(), "normal"),
        (lambda: np.random.uniform(np.zeros(2), 1).max(), "arrays"),
        (lambda: np.random.randint(1, [3, 5]).sum(), "arrays"),
        (lambda: GENERATOR.permutation([[1, 2]], axis=1)[0, 0], "axis="),
        (lambda: Loaded().randint(1, 6), "Loaded extends"),
        (lambda: SOURCES[0].randint(1, 6), "SOURCES"),
        (lambda: remembered(), "functools.cache"),
        (lambda: random.random() ** 2, "uniform"),
        (hides_a_refusal, "random.gauss"),
        (from_a_library, "sparse may draw"),
    ],
)
def test_a_draw_that_is_not_modelled_is_refused_by_its_line(function, named):
    with pytest.raises((Unsupported, RulesError), match=r"test_from_simulation.py, line \d+: ") as refusal:
        solved(function)
    assert named in str(refusal.value)
    assert "simulate" in str(refusal.value)
    assert simulate(from_simulation(function), 20).games == 20


def test_a_shuffle_with_too_many_orders():
    with pytest.raises(TooLarge, match=r"(?s)simulation.py, line \d+: Drawing 52 of 52.*t.shuffle.*simulate"):
        solved(lambda: np.random.permutation(52).argmax())


def test_a_comparison_costs_two_ways():
    def edges(function):
        return facts_of(solved(function)).edges

    assert edges(lambda: random.randrange(1000) < 300) == edges(lambda: random.random() < 0.7) == 2
    assert solved(lambda: random.randrange(10**12) < 3).win == F(3, 10**12)


def test_the_real_generators_are_left_alone():
    def states():
        return random.getstate(), str(np.random.get_state()), GENERATOR.bit_generator.state

    def meanwhile(_):
        thread = threading.Thread(target=lambda: drawn.append(random.Random(5).randint(1, 10**9)))
        thread.start()
        thread.join()

    before, drawn = states(), []
    solve(from_simulation(simulations.fair_stall), progress=meanwhile)
    simulate(from_simulation(shuffled_rows), 10)
    solved(awkward_simulations.with_its_own_generator)
    assert states() == before
    assert set(drawn) == {random.Random(5).randint(1, 10**9)}


def test_simulate_runs_the_function_itself():
    kinds = set()

    def play():
        kinds.add(type(draw := random.random()))
        return draw

    first = simulate(from_simulation(play), 300, seed=4)
    with ThreadPoolExecutor(2) as pool:
        assert simulate(from_simulation(play), 300, seed=4, executor=pool).value == first.value
    assert kinds == {float}
    with pytest.raises(Unsupported, match="same seed in every game"):
        simulate(from_simulation(awkward_simulations.with_its_own_generator), 10)


def test_globals_are_read_afresh(monkeypatch):
    board = from_simulation(simulations.snakes_and_ladders)(last=2)
    assert solve(board).value == F(7, 6)
    monkeypatch.setattr(simulations, "JUMPS", {1: 2})
    assert solve(board).value == 1


def test_other_questions(tmp_path):
    series, p = from_simulation(simulations.series), symbol("p")
    assert str(solve(series(p=p)).expected("won").subs(p, F(3, 5))) == "11097/15625"
    assert sweep(from_simulation(simulations.chess_match), ["win"], {"games": [1, 2]})["win"] == [F(1, 5), F(3, 10)]
    board = from_simulation(simulations.snakes_and_ladders)
    solution = solve(board, store=tmp_path / "store")
    assert solution.verify()
    assert solve(board, store=tmp_path / "store").value == solution.value == solve(board, compile=True).value
    assert pickle.loads(pickle.dumps(solve(from_simulation(walk)))).variance("payoff") == 12
    assert solve(pickle.loads(pickle.dumps(board))).value == solution.value
    with pytest.raises(SettingError):
        solve(board(last=31), store=tmp_path / "store")


@game
def bank(t, total=0, *, limit=10):
    if t.choose(("roll", "stop")) == "stop":
        return t.end(total)
    total += awkward_simulations.die(6)
    return t.end(0) if total > limit else t.again(total)


@game
def with_a_fixed_board(t):
    return t.end(random.Random(1).randrange(1000))


@pytest.mark.parametrize("compile", [False, True])
def test_draws_in_rules(compile):
    solution = solve(bank, compile=compile)
    assert solution.value == F(40817, 5832)
    assert solution.after("roll", 6).move == solution.at(total=7).move == "stop"
    assert solution.verify()


def test_rules_that_draw_can_be_simulated():
    assert F(40817, 5832) in simulate(bank, 500, seed=1).value


def test_rules_that_seed_a_generator_mean_its_numbers():
    assert solve(with_a_fixed_board).value == random.Random(1).randrange(1000)


def test_events():
    series = from_simulation(simulations.series)
    assert solve(series).chance("games == 4") == F(97, 625)
    assert simulate(series, 200, seed=1).expected("games", given="games <= 4").mean == 4


def test_no_chooser_sees_a_shuffled_deck():
    def guesses(t):
        deck = [1, 2, 3]
        random.shuffle(deck)
        return t.end(1 * (t.choose((1, 2, 3)) == deck.pop()))

    def guesses_blind(t):
        deck = [1, 2, 3]
        random.shuffle(deck)
        return t.end(1 * (t.choose((1, 2, 3), seeing=None) == deck.pop()))

    assert solve(game(guesses)).value == solve(game(guesses_blind)).value == F(1, 3)


def test_a_simulation_that_is_far_too_large(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SIMULATED", 5_000)

    def coupons():
        owned = set()
        while len(owned) < 50:
            owned.add(random.randrange(50) * 2)
        return len(owned)

    with pytest.raises(TooLarge, match=r"(?s)coupons has more than .*simulate"):
        solved(coupons)


def test_a_worker_draws_from_its_own_shared_generators():
    sent = pickle.loads(pickle.dumps(from_simulation(lambda a=random.randint, b=np.random.randint: a(1, 2) + b(2))))
    assert sent.parameters == {"a": random.randint, "b": np.random.randint}

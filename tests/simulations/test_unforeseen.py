"""Simulations in which something changes, or has a second name, where a rewrite might take it to be harmless."""

import random
from collections import ChainMap, defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
import sympy
from every_draw import chances

from zermelo import Unsupported, from_simulation, solve

SIDES = 2


@dataclass
class Level:
    height: int

    def __gt__(self, other):
        return self.height > other

    def __bool__(self):
        return self.height > 0


def compared_with_an_object_that_changes():
    level = Level(3)
    hits = [random.randint(1, 4) < level for _ in range(3)]
    level.height = 9
    return sum(each for each in hits)


def drawn_from_an_unlisted_container():
    faces = ChainMap({0: 1, 1: 2})
    rolls = [random.choice(faces) for _ in range(3)]
    faces[0] = 7
    return sum(each for each in rolls)


def drawn_with_a_global_that_is_set():
    global SIDES
    rolls = [random.randint(1, SIDES) for _ in range(3)]
    SIDES = 4
    total = sum(each for each in rolls)
    SIDES = 2
    return total


def indexed_by_a_slice():
    first = slice(0, 2)
    flips = [random.randint(0, 1) for _ in range(4)]
    opening = flips[first] == [1, 1]
    return opening + sum(each for each in flips)


def pattern_that_outgrows_its_window():
    pattern, flips = [0], []
    for _ in range(4):
        flips.append(random.randrange(2))
        pattern.append(0)
    return int(flips[-len(pattern) :] == pattern[1:])


def dealt_by_an_inner_function():
    hand = []

    def deal(cards):
        cards.append(random.randint(1, 3))

    deal(hand)
    return sum(hand)


def dealt_to_a_captured_list():
    piles = [[], []]
    match piles:
        case [first, _]:
            first.append(random.randint(1, 3))
    return sum(piles[0])


def dealt_through_other_lists():
    mine = []
    added, repeated = [], 2 * [mine]
    added += [mine]
    added[0].append(random.randint(1, 3))
    repeated[0].append(random.randint(1, 3))
    return sum(mine)


class Seat:
    def update(self, pot):
        pot.append(random.randint(1, 3))

    def greet(self):
        pass


def dealt_by_a_default_item():
    pot, seats = [], defaultdict(Seat)
    seats[0].update(pot)
    return sum(pot)


def overriding_in_an_inner_class():
    class Loud(Seat):
        volume = random.randint(1, 3)

        def greet(self):
            self.volume += 1

    seat = Loud()
    seat.greet()
    return seat.volume


def read_by_vars():
    roll = random.randint(1, 3)  # noqa: F841
    return vars()["roll"]


class Score:
    __match_args__ = ("points",)

    def __init__(self):
        self.points = 0


def read_by_a_format():
    score = Score()
    score.points += random.randint(1, 3)
    return int("{0.points}".format(score)) + score.points  # noqa: UP030, UP032


def read_by_a_pattern():
    score = Score()
    score.points += random.randint(1, 3)
    match score:
        case Score(points):
            return points


def dealt_to_an_unpacked_list():
    mine = []
    _, second, _ = *[[], mine], [], *[]
    second.append(random.randint(1, 3))
    return sum(mine)


def keeps_any(wanted):
    cup = []
    cup.append(random.randint(1, 4))
    wanted.append(random.randint(1, 4))
    cup = [ball for ball in cup if ball in wanted]
    return 1 if cup else 0


def filtered_by_an_argument_that_changes():
    return keeps_any([1])


def filtered_objects_that_change():
    level, standing = Level(2), []
    standing.append(level)
    level.height -= random.randint(1, 3)
    standing = [each for each in standing if each]
    return 1 if standing else 0


def counter_that_starts_as_a_truth():
    first = random.randint(1, 3) == 3
    threes = first
    for _ in range(2):
        threes += random.randint(1, 3) == 3
    return threes


class Clock:
    def __init__(self):
        self.ticks = 0

    def count(self, _):
        return self.ticks


def ended_by_a_method_of_a_list():
    clock = Clock()
    rolls = [random.randint(1, 3)]
    clock.ticks += 5
    return rolls.count(3)


def compared_with_what_the_arguments_change():
    deck = [4, 4, 4]
    return int(len(deck) > random.randint(1, deck.pop()))


@pytest.mark.parametrize(
    "function",
    [
        *(compared_with_an_object_that_changes, drawn_from_an_unlisted_container, drawn_with_a_global_that_is_set),
        *(indexed_by_a_slice, pattern_that_outgrows_its_window, dealt_by_an_inner_function, dealt_to_a_captured_list),
        *(dealt_through_other_lists, dealt_by_a_default_item, overriding_in_an_inner_class, read_by_vars),
        *(filtered_by_an_argument_that_changes, filtered_objects_that_change, counter_that_starts_as_a_truth),
        *(read_by_a_format, read_by_a_pattern, dealt_to_an_unpacked_list),
        *(ended_by_a_method_of_a_list, compared_with_what_the_arguments_change),
    ],
    ids=lambda each: each.__name__,
)
def test_against_every_draw(function):
    found = solve(from_simulation(function)).distribution("payoff")
    assert {total: chance for total, chance in found.items() if chance} == chances(function)


def test_a_game_that_is_kept_whole_can_be_checked_and_stored(tmp_path):
    game = from_simulation(filtered_objects_that_change)
    for _ in range(2):
        solution = solve(game, store=tmp_path / "store")
        assert solution.value == Fraction(1, 3)
        solution.verify()


def test_a_counter_beside_a_try():
    def rolls_to_see_all():
        left, rolls = [1, 2, 3], 0
        while left:
            try:  # noqa: SIM105
                left.remove(random.randint(1, 3))
            except ValueError:
                pass
            rolls += 1
        return rolls

    def with_a_late_addition():
        total = 0
        try:
            total += random.randint(1, 3)
            return total
        finally:
            total += 1

    assert solve(from_simulation(rolls_to_see_all), exact=True).value == Fraction(11, 2)
    assert solve(from_simulation(with_a_late_addition)).value == 2


def heads_in_a_row(p=0.5, n=40):
    flips = [random.random() < p for _ in range(n)]
    return sum(flips[i] and flips[i - 1] for i in range(1, n))


def test_numbers_and_symbols_are_still_read_late():
    game, p = from_simulation(heads_in_a_row), sympy.Symbol("p")
    assert solve(game, compile=True).value == solve(game(p=Fraction(1, 2))).value == Fraction(39, 4)
    assert solve(game(p=p, n=14), max_positions=2_000).value == 13 * p**2


def swapped(chances):
    chances.reverse()
    return 0


def summed_late(chances):
    rolls = np.random.choice(2, size=3, p=chances)
    return swapped(chances) + rolls.sum()


def rows_that_change(rng):
    rows = [[1, 1], [2, 2]]
    picked = [rng.choice(rows) for _ in range(2)]
    rows[0][0] = 9
    return sum(row[0] for row in picked)


def compared_with_an_array_that_changes():
    sought = np.ones(1)
    hits = [random.randint(0, 1) == sought for _ in range(2)]
    sought[0] = 7
    return sum(int(each[0]) for each in hits)


@pytest.mark.filterwarnings("ignore:This function is deprecated")
@pytest.mark.parametrize(
    ("function", "value"),
    [
        (lambda: summed_late([0.25, 0.75]), Fraction(9, 4)),
        (lambda: rows_that_change(np.random.default_rng()), 3),
        (compared_with_an_array_that_changes, 1),
        (lambda: np.sum([random.choice([2**62]) for _ in range(2)]) > 0, 0),
        (lambda: (np.random.randint(2, 4, size=1) * 4_000_000_000_000_000_000 > 0).sum(), Fraction(1, 2)),
        (lambda shape=(2, 2): sum(np.random.randint(2, size=shape)).max(), Fraction(11, 8)),
        (lambda: int((np.random.random_integers(2) > 1) + (np.random.random_integers(2) > 1)), Fraction(3, 4)),
    ],
)
def test_with_numpy(function, value):
    assert solve(from_simulation(function)).value == value


def test_pythons_shuffle_of_rows_is_refused():
    def first():
        rows = np.eye(2)
        random.shuffle(rows)
        return rows[0, 0]

    with pytest.raises(Unsupported, match="NumPy's shuffle"):
        solve(from_simulation(first))

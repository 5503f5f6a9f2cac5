"""Simulations that reach their draws in awkward ways. Each returns a number, after a bounded number of draws."""

import contextlib
import copy
import enum
import functools
import logging
import random
from abc import ABC, abstractmethod
from collections import defaultdict, deque, namedtuple
from dataclasses import dataclass, field

LOG = []
calls = 0


def die(sides=3):
    return random.randint(1, sides)


def coin():
    return random.choice([0, 1])


MOVES = {"die": die, "coin": coin, "twice": lambda: die() + die(), "four": functools.partial(die, 4), "none": int}


def picked_from_a_dict():
    return sum(MOVES[random.choice(sorted(MOVES))]() for _ in range(2))


def handed_a_function(first=die, second=coin):
    return 10 * first() + max(second(), second())


def through_map_and_key():
    return sum(map(die, (2, 3))) + 10 * sorted([1, 2, 3], key=lambda _: coin())[0]


def in_a_generator():
    def throws():
        while True:
            yield die()

    stream = throws()
    return next(stream) * 10 + next(stream)


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        logging.getLogger("dice").debug("called")
        return function(*arguments, **keywords)

    return wrapper


@logged
def decorated(sides=3):
    return die(sides) * die(sides)


def loaded(bonus):
    def throw():
        return die() + bonus

    return throw


PLUS_TWO = loaded(2)


def in_closures():
    total, mine = 0, loaded(10)

    def add():
        nonlocal total
        total += PLUS_TWO() + mine()

    add()
    add()
    return total


def recursive(depth=3):
    return 0 if not depth or coin() else die() + 2 * recursive(depth - 1)


class Fighter(ABC):
    def __init__(self):
        self.__health = die()
        self.history = []

    @abstractmethod
    def hit(self): ...

    @property
    def luck(self):
        return coin()

    def score(self):
        self.history.append(self.hit())
        return self.__health + self.luck


class Archer(Fighter):
    def hit(self):
        return coin()

    def score(self):
        return 10 * super().score() + self.hit()


class Knight(Fighter):
    __slots__ = ()

    def hit(self):
        return 5

    @classmethod
    def recruit(cls):
        return cls() if coin() else Archer()

    @staticmethod
    def bonus():
        return 100 * coin()


def in_classes():
    fighter = Knight.recruit()
    return fighter.score() + fighter.hit() + Knight.bonus() + isinstance(copy.deepcopy(fighter), Knight)


class Throw(enum.Enum):
    ROCK, PAPER, SCISSORS = range(3)

    @classmethod
    def any(cls):
        return random.choice(list(cls))


BEATS = {Throw.ROCK: Throw.SCISSORS, Throw.PAPER: Throw.ROCK, Throw.SCISSORS: Throw.PAPER}


def in_an_enum():
    return 1 * (BEATS[Throw.any()] is Throw.any())


@dataclass
class Hero:
    strength: int = field(default_factory=lambda: random.randint(1, 2))
    wits: int = 0

    def __post_init__(self):
        self.wits += die()


class Spinner(namedtuple("Spinner", "low high")):
    def spin(self):
        return random.randrange(self.low, self.high, 2)


SPINNERS = [Spinner(0, 4), Spinner(1, 7)]


def in_records():
    hero = Hero()
    return hero.strength * hero.wits + sum(each.spin() for each in SPINNERS) + (Spinner(0, 4) == SPINNERS[0])


def in_a_default_factory():
    seen = defaultdict(die)
    return seen[coin()] * 10 + seen[coin()]


class Cup:
    def __init__(self, source=None):
        self.source = source or random.Random(7)

    def shake(self):
        return self.source.randint(1, 3) + 10 * (self.source.randrange(8) < 3)


def with_its_own_generator():
    random.seed(1)
    return Cup().shake() + 100 * Cup(random).shake()


def imports_inside():
    import random as chance
    from random import choice as pick

    return chance.getrandbits(2) + pick(range(0, 30, 10))


def by_name():
    return getattr(random, random.choice(["randrange", "getrandbits"]))(3)


def catches_errors():
    try:
        return random.choice([5, 6][: coin()])
    except IndexError:
        with contextlib.suppress(ZeroDivisionError):
            return 6 // (die() - 1)
    return -1


def prints_what_it_draws():
    global calls
    calls += 1
    deck = [1, 2, 3]
    random.shuffle(deck)
    print("burnt", deck.pop(), die())
    LOG.append(deck.pop(coin()))
    return deck[0]


def weights_of_all_kinds():
    first, second = random.choices([1, 2, 3], [0.5, 1.5, 0], k=2)
    return (
        first
        + 10 * second
        + random.choices((100, 200), cum_weights=(1, 4))[0]
        + sum(random.sample([0, 1000], 2, counts=[2, 1]))
    )


def only_compared(limit=4):
    roll = random.randint(1, 12)
    first = 1 if roll < 2.5 else 2 if roll == limit else 3 if 6 < roll <= 2 * limit else 4
    return first + 10 * (7 >= random.randrange(12)) + 100 * (random.randrange(3, 9) != first + 2)  # noqa: SIM300


def compared_and_then_used():
    roll = random.randint(1, 9)
    if roll > 4:
        roll += 1
    return 1 * (roll > 7)


def compared_with_what_changes():
    limit, roll = 2, 0
    roll = random.randint(1, 6)
    limit += die()
    return 1 * (roll < limit)


def counter_that_is_reset():
    total = 0
    for _ in range(3):
        total += die()
        if coin():
            total = 1
    return total


def counter_that_is_sometimes_returned():
    turns = 0
    for _ in range(3):
        turns += 2
        if coin():
            return turns
    return -1


def counter_that_is_taken_away(money=10):
    spent = 0
    for _ in range(3):
        spent = spent + die()
        money -= coin()
        if coin():
            return money - spent + 1
    return -spent + money


def _rounds():
    rounds = 1
    while coin() and rounds < 3:
        rounds += 1
    return rounds


def counter_of_a_helper():
    return _rounds() if coin() else 2 * _rounds()


class Race:
    def __init__(self):
        self.moves, self.left = 0, 3

    def step(self):
        self.moves += 1
        self.left -= die()

    def run(self):
        while self.left > 0:
            self.step()
        return self.moves


def counter_in_an_object():
    return Race().run()


def counters_in_two_objects():
    mine, theirs = Race(), Race()
    theirs.step()
    return mine.run()


def log_with_another_name():
    log = []
    same = log
    log.append(die())
    rows = {0: same}
    rows[0].append(die())
    return sum(same)


def log_that_holds_a_list():
    hand, piles = [], {}
    piles[0] = hand
    piles[0].append(die())
    return sum(hand)


def bags_with_one_test(n=2):
    cups = [[] for _ in range(n)]
    for _ in range(2):
        for _ in range(2):
            cups[random.randrange(-1, 1)].append(random.randrange(n))
        cups = [[ball for ball in cup if ball == number] for number, cup in enumerate(cups)]
    return 1 * all(cups) + 2 * any(cups)


def bag_with_two_tests():
    bag = []
    for _ in range(3):
        bag.append(die())
    bag = [each for each in bag if each > 1]
    found = 2 in bag
    bag = [each for each in bag if each < 3]
    return found + 2 * bool(bag)


def list_that_is_counted():
    bag = []
    for _ in range(3):
        bag.append(die())
    bag = [each for each in bag if each > 1]
    return len(bag)


def rows_that_change_places():
    cups = [[], []]
    cups[coin()].append(coin())
    cups = [cup for cup in reversed(cups)]  # noqa: C416
    cups = [[ball for ball in cup if ball == number] for number, cup in enumerate(cups)]
    return 1 * bool(cups[0])


def shuffles_a_deque():
    cards = deque([1, 2, 2, 3])
    random.shuffle(cards)
    t = cards.popleft()
    return t * 10 + cards.pop() + 100 * (random.random() < 0.75)


def with_an_inner_class():
    @dataclass
    class Piece:
        size: int = 2
        worth = 10

        def move(self):
            return die(self.size) * self.worth

    return Piece().move() + Piece(size=3).move()


class Purse:
    def __init__(self):
        self.coins = 0

    def throw(self):
        if (face := die()) == 3:
            self.coins += 10
        return face


def counter_whose_addition_is_lost():
    purse = Purse()
    purse.coins += purse.throw()
    return purse.coins


def counter_that_grows_once_it_is_read():
    purse = Purse()
    purse.throw()
    return purse.coins + purse.throw()


ALL = [
    *(counter_whose_addition_is_lost, counter_that_grows_once_it_is_read),
    with_an_inner_class,
    *(picked_from_a_dict, handed_a_function, through_map_and_key, in_a_generator, decorated, in_closures, recursive),
    *(in_classes, in_an_enum, in_records, in_a_default_factory, with_its_own_generator, imports_inside, by_name),
    *(catches_errors, prints_what_it_draws, weights_of_all_kinds, only_compared, compared_and_then_used),
    *(compared_with_what_changes, counter_that_is_reset, counter_that_is_sometimes_returned),
    *(counter_that_is_taken_away, counter_of_a_helper, counter_in_an_object, counters_in_two_objects),
    *(log_with_another_name, log_that_holds_a_list, bags_with_one_test, bag_with_two_tests, list_that_is_counted),
    *(rows_that_change_places, shuffles_a_deque),
]

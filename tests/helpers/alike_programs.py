"""Small simulations with labels or alike lists. Those in `ALIKE` can be counted; those in `NEAR_MISSES` are traps."""

import itertools
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum

ALIKE, NEAR_MISSES = [], []
DAYS = 5
NAMES = ["ann", "bob", "cy", "di"]
PRICES = [1, 1, 1, 5, 5]


def alike(function):
    ALIKE.append(function)
    return function


def near_miss(function):
    NEAR_MISSES.append(function)
    return function


def a_day():
    return random.randint(1, DAYS)


def some_days(people):
    return [a_day() for _ in range(people)]


def has_repeat(items):
    seen = set()
    for item in items:
        if item in seen:
            return True
        seen.add(item)
    return False


@alike
def set_against_list():
    days = some_days(4)
    return int(len(set(days)) != len(days))


@alike
def set_against_people(people=4):
    return int(len({random.randrange(DAYS) for _ in range(people)}) < people)


@alike
def early_return():
    seen = []
    for _ in range(4):
        day = random.randrange(DAYS)
        if day in seen:
            return 1
        seen.append(day)
    return 0


@alike
def by_a_helper():
    return int(has_repeat(some_days(4)))


@alike
def nested_pairs(people=4):
    days = []
    for _ in range(people):
        days.append(a_day())
    for i in range(people):
        for j in range(i + 1, people):
            if days[i] == days[j]:
                return 1
    return 0


@alike
def pairs_counted():
    days = random.choices(range(DAYS), k=4)
    return sum(1 for i in range(len(days)) for j in range(len(days)) if i != j and days[i] == days[j])


@alike
def pairs_with_a_flag():
    days, found = some_days(4), False
    for i, day in enumerate(days):
        for other in days[i + 1 :]:
            if day == other:
                found = True
                break
        if found:
            break
    return int(found)


@alike
def by_combinations():
    return int(any(a == b for a, b in itertools.combinations(some_days(4), 2)))


@alike
def sorted_neighbours():
    days = some_days(4)
    days.sort()
    for i in range(len(days) - 1):
        if days[i] == days[i + 1]:
            return 1
    return 0


@alike
def three_share():
    days = some_days(5)
    return int(max(Counter(days).values()) >= 3)


@alike
def by_count():
    days = some_days(4)
    return sum(days.count(day) == 1 for day in days)


@alike
def list_of_counts():
    counts = [0] * (DAYS + 1)
    for _ in range(4):
        counts[random.randint(1, DAYS)] += 1
    return max(counts) * 10 + counts.count(0)


@alike
def dict_of_counts():
    counts = {}
    for _ in range(5):
        name = random.choice(NAMES)
        counts[name] = counts.get(name, 0) + 1
    return sum(n * n for n in counts.values())


@alike
def default_counts():
    counts = defaultdict(int)
    for bought in range(1, 6):
        counts[random.choice("abcd")] += 1
        if len(counts) == 4 or 3 in counts.values():
            return bought
    return 0


@alike
def most_common():
    return Counter(random.choices(NAMES, k=5)).most_common(1)[0][1]


@alike
def packs_of_stickers():
    album, new = [False for _ in range(DAYS)], 0
    for _ in range(2):
        for sticker in random.sample(range(DAYS), 3):
            if not album[sticker]:
                album[sticker] = True
                new += 1
    return new


@alike
def missing_ones():
    missing = set(range(4))
    for _ in range(2):
        missing -= set(random.sample(range(4), 2))
    missing.discard(random.randrange(4))
    return len(missing)


@alike
def two_collectors():
    mine, yours = set(), set()
    for _ in range(3):
        mine.add(random.randrange(4))
        yours.add(random.randrange(4))
    return len(mine & yours) * 10 + len(mine - yours)


@alike
def the_less_loaded_bin():
    loads = [0] * 3
    for _ in range(3):
        a, b = random.randrange(3), random.randrange(3)
        loads[a if loads[a] <= loads[b] else b] += 1
    return max(loads)


@alike
def same_as_the_last():
    last, runs = None, 0
    for _ in range(4):
        day = a_day()
        runs += day == last
        last = day
    return runs


@alike
def my_birthday():
    return some_days(4).count(3) + len(set(some_days(2)))


@alike
def a_rare_coupon():
    return len(set(random.choices(NAMES, weights=[3, 3, 3, 1], k=4)))


@alike
def priced_coupons():
    owned = {random.randrange(5) for _ in range(4)}
    return sum(PRICES[each] for each in owned)


@alike
def first_and_last_bins():
    bins = [0] * 5
    for _ in range(4):
        bins[random.randrange(5)] += 1
    return bins[0] + 10 * bins[-1] + 100 * max(bins)


@alike
def early_days():
    days = some_days(4)
    return len({day for day in days if day < 3}) + 10 * len(set(days))


@alike
def lamps_anew():
    lit = [False] * 3
    for _ in range(2):
        lit = [on or random.randrange(3) == 0 for on in lit]
    return sum(lit)


@alike
def lamps_in_place():
    lit = [False] * 3
    for _ in range(2):
        for i in range(len(lit)):
            if random.getrandbits(1):
                lit[i] = not lit[i]
    return lit.count(True)


@alike
def lamps_and_a_switch():
    lit = [random.getrandbits(1) == 1 for _ in range(3)]
    switched = random.randrange(3)
    was_on = lit[switched]
    lit = [not on if random.getrandbits(1) else on for on in lit]
    return sum(lit) + 10 * (was_on == lit[switched])


@alike
def soldiers():
    health = [2] * 3
    for _ in range(2):
        health = [left - random.getrandbits(1) for left in health if left > 0]
    return len(health) + 10 * sum(health)


@alike
def shares_of_a_dict():
    wealth = dict.fromkeys(NAMES, 1)
    for _ in range(2):
        giver, taker = random.sample(NAMES, 2)
        if wealth[giver]:
            wealth[giver] -= 1
            wealth[taker] += 1
    return max(wealth.values())


class Album:
    def __init__(self, size):
        self.size, self.owned, self.spares = size, set(), 0

    def buy(self):
        self.add(random.randrange(self.size))

    def add(self, sticker):
        if sticker in self.owned:
            self.spares += 1
        self.owned.add(sticker)


@alike
def with_a_class():
    album = Album(4)
    same = album
    for _ in range(5):
        same.buy()
    return album.spares


class Toy(Enum):
    CAR, DOLL, BALL = 1, 2, 3


TOYS = list(Toy)


@dataclass
class Shelf:
    toys: set = field(default_factory=set)


@alike
def with_a_dataclass():
    shelf = Shelf()
    for _ in range(4):
        shelf.toys.add(random.choice(TOYS))
    return len(shelf.toys)


@alike
def balls_in_lists():
    bins = [[] for _ in range(4)]
    for ball in range(4):
        bins[random.randrange(4)].append(ball)
    return max(len(each) for each in bins)


@alike
def counted_from_one():
    counts, faces = [0] * 4, set()
    for _ in range(4):
        roll = random.randint(1, 4)
        counts[roll - 1] += 1
        faces.add(roll)
    return max(counts) + 10 * counts[0] + 100 * (2 in faces)


@alike
def by_scaling(days=4):
    return len({int(random.random() * days) for _ in range(3)})


@alike
def until_the_sorted_set():
    toys, collected, boxes = [1, 2, 3], [], 0
    while sorted(collected) != toys and boxes < 4:
        boxes += 1
        if (toy := random.choice(toys)) not in collected:
            collected.append(toy)
    return boxes


@alike
def with_inner_functions():
    needed, spares = list(range(4)), 0

    def draw():
        return random.randrange(4)

    def buy():
        nonlocal spares
        toy = draw()
        if toy not in needed:
            spares += 1
            return 0
        needed.remove(toy)
        return 1

    return sum(spares + buy() for _ in range(4))


@alike
def the_top_count():
    _, top = Counter(some_days(4)).most_common(1)[0]
    return top


class Bulb:
    def __init__(self):
        self.years = 0

    def age(self):
        self.years += random.getrandbits(1)


@alike
def bulbs_as_objects():
    bulbs = [Bulb() for _ in range(3)]
    watched = random.choice(bulbs)
    for _ in range(2):
        for bulb in bulbs:
            bulb.age()
    return sum(bulb.years == 2 for bulb in bulbs) + 10 * watched.years


@near_miss
def shifted_two_ways():
    counts = [0] * 5
    for _ in range(3):
        roll = random.randint(1, 4)
        counts[roll - 1] += 1
        counts[roll] += 1
    return max(counts)


@near_miss
def shifted_by_two_amounts():
    seen = set()
    for _ in range(3):
        roll = random.randint(1, 4)
        seen.add(roll + 1)
        seen.add(roll - 1)
    return len(seen)


@near_miss
def bulbs_that_copy():
    bulbs = [Bulb() for _ in range(3)]
    first = bulbs[0]
    for bulb in bulbs:
        bulb.years = first.years + random.getrandbits(1)
    return sum(bulb.years for bulb in bulbs)


@near_miss
def the_top_day():
    day, top = Counter(some_days(3)).most_common(1)[0]
    return day + 10 * top


@near_miss
def neighbouring_days():
    days = some_days(4)
    return int(any(abs(a - b) == 1 for a, b in itertools.combinations(days, 2)))


@near_miss
def the_next_day():
    seen = set()
    for _ in range(4):
        day = a_day()
        if day + 1 in seen:
            return 1
        seen.add(day)
    return 0


@near_miss
def a_rare_line():
    days = some_days(4)
    if len(set(days)) == 1:
        return days[0]
    return 0


@near_miss
def the_least():
    return min(set(some_days(3)))


@near_miss
def first_of_a_set():
    owned = set(some_days(3))
    for day in owned:
        return int(day == 2)


@near_miss
def popped_from_a_set():
    return int(set(some_days(3)).pop() == 2)


@near_miss
def first_fullest_bin():
    bins = [0] * 4
    for _ in range(4):
        bins[random.randrange(4)] += 1
    return bins.index(max(bins))


@near_miss
def bins_in_order():
    bins, total = [0] * 4, 0
    for _ in range(4):
        bins[random.randrange(4)] += 1
    for load in bins:
        total = 2 * total + load
    return total


@near_miss
def until_an_empty_bin():
    bins, total = [0] * 4, 0
    for _ in range(4):
        bins[random.randrange(4)] += 1
    for load in bins:
        if not load:
            break
        total += load
    return total


@near_miss
def two_ways_out():
    bins = [0] * 4
    for _ in range(4):
        bins[random.randrange(4)] += 1
    for load in bins:
        if load == 0:
            return 0
        if load == 2:
            return 1
    return 2


@near_miss
def unsorted_neighbours():
    days = some_days(4)
    return sum(days[i] == days[i + 1] for i in range(len(days) - 1))


@near_miss
def all_but_the_last(people=4):
    days = some_days(people)
    for i in range(people - 1):
        for j in range(i + 1, people - 1):
            if days[i] == days[j]:
                return 1
    return 0


@near_miss
def who_matches_first():
    days = some_days(4)
    for i in range(4):
        for j in range(i):
            if days[i] == days[j]:
                return i
    return 0


@near_miss
def first_in_a_dict():
    counts = Counter(some_days(4))
    return next(iter(counts.values())) + list(counts.values())[-1]


@near_miss
def sorted_and_indexed():
    days = sorted(some_days(4))
    return days.count(days[0]) + 10 * (days[1] == 2)


@near_miss
def lamps_in_a_row():
    lit = [False] * 3
    for _ in range(2):
        for i in range(3):
            lit[i] = lit[i - 1] or random.getrandbits(1) == 1
    return sum(lit) + 10 * lit[0]


@near_miss
def lamps_that_drain():
    lit, power = [True, False, False], 2
    for _ in range(2):
        new = []
        for on in lit:
            power -= on
            new.append(power > 0 and random.getrandbits(1) == 1)
        lit = new
    return sum(lit)


@near_miss
def a_chain_of_lamps():
    on, lit = True, []
    for _ in range(3):
        on = on and random.getrandbits(1) == 1
        lit.append(on)
    return int(lit[random.randrange(3)]) + 10 * lit[1]


@near_miss
def unlike_at_the_start():
    stock = [2, 0, 1, 0]
    for _ in range(3):
        stock[random.randrange(4)] += 1
    return max(stock) + 10 * stock[0]


@near_miss
def day_zero_is_false():
    return sum(1 for day in {random.randrange(4) for _ in range(3)} if day)


@near_miss
def in_a_closure():
    day = a_day()
    other = a_day()
    return len(list(filter(lambda each: each < day, [other, 2])))


@near_miss
def counted_from_the_end():
    bins = [0] * 3
    for _ in range(3):
        bins[random.randint(-1, 2)] += 1
    return max(bins)


@near_miss
def in_text():
    return sum(str(day) in "12" for day in set(some_days(3)))


@near_miss
def a_generator_read_late():
    days = some_days(2)
    later = (day for day in days)
    days.append(a_day())
    return len(set(later) - {a_day()})


@near_miss
def a_list_that_grows_as_it_goes():
    days = some_days(2)
    for day in days:
        if len(days) < 4 and a_day() == day:
            days.append(a_day())
    return len(days) + 10 * len(set(days))


@alike
def three_share_by_a_counter():
    counts = Counter(a_day() for _ in range(4))
    return max(counts.values()) >= 3


@alike
def three_share_by_any():
    days = some_days(4)
    counts = Counter(days)
    has_three = any(n >= 3 for n in counts.values())
    return has_three + 2 * any(days.count(day) > 1 for day in set(days))


@near_miss
def a_counter_that_is_read_twice():
    days = some_days(4)
    counts = Counter(days)
    if max(counts.values()) >= 2:
        return len(counts)
    return 0


@near_miss
def a_counter_that_is_read_lazily():
    days = some_days(3)
    counts = Counter(days)
    lazy = (counts[day] for day in (1, 2))
    return (a_day() in days) + 2 * next(lazy)


@alike
def polya_urn():
    urn = ["red", "blue"]
    for _ in range(4):
        urn.append(random.choice(urn))
    return urn.count("red")


@near_miss
def urn_whose_newest_ball_is_read():
    urn = ["red", "blue"]
    for _ in range(3):
        urn.append(random.choice(urn))
    return urn.count(urn[-1])


def some_loads(balls=5):
    loads = [0] * 3
    for _ in range(balls):
        loads[random.randrange(3)] += 1
    return loads


@alike
def a_bin_with_three():
    return int(max(some_loads()) > 2)


@alike
def bins_that_are_nearly_empty():
    loads = some_loads()
    return sum(load < 2 for load in loads) + 4 * (0 in loads)


@alike
def my_birthday_in_a_list():
    mine = a_day()
    others = [a_day() for _ in range(3)]
    return int(mine in others)


@near_miss
def a_full_bin_that_is_emptied():
    loads = some_loads(4)
    loads[random.randrange(3)] = 0
    return int(max(loads) > 1)


@near_miss
def a_full_bin_that_loses_one():
    loads = some_loads(4)
    loads[random.randrange(3)] -= 1
    return int(max(loads) > 1)


@near_miss
def loads_that_are_equal():
    loads = some_loads(4)
    return (max(loads) > 0) + (loads[random.randrange(3)] == loads[0])


@near_miss
def loads_that_never_change():
    loads, total = [5] * 3, 0
    for _ in range(2):
        load = loads[random.randrange(3)]
        total += load
    return total


@alike
def lamps_that_copy_any():
    lit = [False] * 3
    lit[random.randrange(3)] = True
    new = [lit[random.randrange(3)] or on for on in lit]
    bulb = random.randrange(3)
    return (new[bulb] is True) + 2 * lit[bulb]


def commonest(dice):
    return Counter(dice).most_common(1)[0][0]


@alike
def tenzi_in_place():
    dice = [random.randint(1, 3) for _ in range(3)]
    kept = commonest(dice)
    for i in range(3):
        if dice[i] != kept:
            dice[i] = random.randint(1, 3)
    return dice.count(kept)


@alike
def tenzi_by_a_set():
    dice = [random.randint(1, 3) for _ in range(4)]
    kept = max(set(dice), key=dice.count)
    return dice.count(kept) + (random.randint(1, 3) == kept)


@near_miss
def a_tie_that_matters():
    loads = some_loads(3)
    return int(min(range(3), key=lambda at: loads[at]) == loads.index(max(loads)))


@alike
def bingo():
    card = set(random.sample(range(4), 2))
    balls = list(range(4))
    random.shuffle(balls)
    for calls, ball in enumerate(balls, 1):
        card.discard(ball)
        if not card:
            return calls


@alike
def socks_until_a_pair():
    drawer = list(range(3)) * 2
    random.shuffle(drawer)
    out = set()
    while (sock := drawer.pop()) not in out:
        out.add(sock)
    return len(out)


@near_miss
def a_cage_that_is_looked_into():
    balls = [0, 0, 1, 2]
    random.shuffle(balls)
    last = balls[-1]
    return (balls.pop() == last) + 2 * (balls.pop() == last)


@alike
def three_share_in_a_loop():
    counts = Counter(some_days(4))
    for count in counts.values():
        if count >= 3:
            return 1
    return 0


@alike
def three_share_by_get():
    counts = {}
    for _ in range(4):
        day = a_day()
        counts[day] = counts.get(day, 0) + 1
    return int(max(counts.values()) >= 3)


@alike
def weighted_letters():
    return int({random.choices("abc", [1, 1, 2])[0] for _ in range(4)} == set("abc"))

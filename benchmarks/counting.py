"""Simulations that have too many states to list, unless the things that they cannot tell apart are counted."""

import random
from collections import Counter


def birthday(people=230):
    days = [random.randint(1, 365) for _ in range(people)]
    return len(set(days)) < len(days)


def coupons(n=500):
    owned, bought = set(), 0
    while len(owned) < n:
        owned.add(random.randrange(n))
        bought += 1
    return bought


def largest_set(dice=30, sides=10):
    return max(Counter(random.randint(1, sides) for _ in range(dice)).values())

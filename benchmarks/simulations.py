"""Games written as simulations, and dice problems that icepool solves too."""

from as_simulated import last_coin, thresholds
from yahtzee import UPPER, yahtzee

from zermelo import game, solve

yahtzee_top_half = yahtzee(free=frozenset(UPPER))

# For each whole command: the game, and how to read the answer from its JSON.
COMMANDS = {
    "beer_pong": ("as_simulated.py:beer_pong", lambda found: found["expected"]["throws"]["exact"]),
    "thresholds": ("as_simulated.py:thresholds", lambda found: found["value"]["exact"]),
    "last_coin": ("as_simulated.py:last_coin", lambda found: f"{found['expected']['steps']['float']:.10f}"),
    "fight": ("as_simulated.py:fight", lambda found: f"{found['value']['float']:.10f}"),
    "farkle": ("as_simulated.py:farkle", lambda found: f"{found['value']['float']:.10f}"),
    "shut_the_box": ("as_simulated.py:shut_the_box", lambda found: found["value"]["exact"]),
    "birthday": ("counting.py:birthday", lambda found: f"{found['value']['float']:.10f}"),
    "coupons": ("counting.py:coupons", lambda found: f"{found['value']['float']:.6f}"),
    "largest_set": ("counting.py:largest_set", lambda found: f"{found['value']['float']:.10f}"),
    "yahtzee_top_half": ("simulations.py:yahtzee_top_half", lambda found: f"{found['value']['float']:.8f}"),
}


def highest_three() -> object:
    return solve(game(lambda t: t.end(sum(t.dice(12, sides=12, highest=3))))).value


def two_thresholds() -> object:
    return solve(thresholds, exact=True).value


def coins_left() -> object:
    return solve(last_coin, exact=True).expected("steps")


def poker_pairs() -> object:
    """The mean number of different ranks in five cards."""
    return solve(game(lambda t: t.end(len(set(t.deal(dict.fromkeys(range(13), 4), 5)))))).value

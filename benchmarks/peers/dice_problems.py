"""The dice problems of simulations.py in icepool."""

import icepool


def highest_three() -> object:
    return icepool.d12.highest(12, 3).mean()


def two_thresholds() -> object:
    draw = icepool.Die(range(1001))

    def step(state: tuple[int, int], first: bool, second: bool) -> tuple[int, int]:
        return state[0] + first, state[1] + second

    final = icepool.map(step, icepool.Die([(2, 1)]), draw >= 300, draw >= 640, repeat=8, star=False)
    return final.map(lambda a, b: a * b, star=True).mean()


def coins_left() -> object:
    return icepool.Die([32]).mean_time_to_absorb(lambda coins: coins @ icepool.Die([0, 1]))


def poker_pairs() -> object:
    return icepool.Deck(range(13), times=4).deal(5).unique().size().mean()

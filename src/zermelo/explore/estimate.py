"""Guess how large a game is, from the start of its listing and some random plays. No answer rests on the guess.

Knuth's estimate gives the number of lines of play of each length. Several lines lead to one position, and how many more
do so with each step is carried on from the layers that have been listed.
"""

import math
from collections import defaultdict
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from zermelo.errors import ZermeloError
from zermelo.graph.keys import Key
from zermelo.model import Model
from zermelo.model.features import Status
from zermelo.model.model import Patience
from zermelo.model.moves import Moves
from zermelo.model.obstacles import CannotMerge
from zermelo.support.kernel import Array
from zermelo.support.tuning import Tuning

_LONGEST_PLAY = 400  # steps
_LARGEST = 1e200


class Size(NamedTuple):
    """A guess, which may be out by a factor of a hundred or more."""

    positions: float
    edges: float

    def __str__(self) -> str:
        power = round(math.log10(max(self.positions, 1)))
        return f"{10**power:,} positions" if power < 10 else f"10^{power} positions"


def listed_layers(root: Array, first: Array, target: Array) -> list[tuple[int, int]]:
    """For each finished layer of a listing from one start, the edges that lead on, and the new positions among them."""
    starts, layers, begin, end = np.append(first[root], len(target)), [], 0, 1
    while begin < end < len(starts):
        onward = ~target[starts[begin] : starts[end]]
        begin, end = end, max(end, int(onward.max()) + 1)
        layers.append((int(np.count_nonzero(onward >= 0)), end - begin))
    return [each for each in layers if each[1]]


def estimated(model: Model, start: Key, layers: list[tuple[int, int]], tuning: Tuning) -> Size | None:
    """The size of the game from `start`; None if random play goes round, goes on and on, or meets a fault."""
    try:
        lines = _lines_of_play(model, start, tuning)
    except (ZermeloError, CannotMerge):
        return None
    if lines is None:
        return None
    sizes, known = [1.0, *(float(new) for _, new in layers)], len(layers)
    excess = [0.0, *(edges / new - 1 for edges, new in layers)]  # of the edges into a layer over its positions
    power = 1.0
    if known > 4 and (halfway := excess[(known + 1) // 2] + excess[(known + 2) // 2]):
        power = min(1, max(0, math.log2(2 * excess[-1] / halfway or 1)))
    slope, since = (excess[-1], known - 1) if known > 2 else (0.5, 1)
    for depth in range(known + 1, len(lines)):
        merging = 1 + slope * ((depth - 1) / since) ** power
        sizes.append(min(_LARGEST, sizes[-1] * lines[depth] / lines[depth - 1] / merging))
    branching = [later / earlier for earlier, later in pairwise(lines)]
    return Size(sum(sizes), sum(size * max(1, ways) for size, ways in zip(sizes, branching, strict=False)))


def _lines_of_play(model: Model, start: Key, tuning: Tuning) -> list[float] | None:
    """For each number of steps, a figure in proportion to how many lines of play go on for so long."""
    random, lines, ways = Random(0), defaultdict[int, float](float), 0
    while ways < tuning.estimate_ways:
        key, weight, met = start, 1.0, set[Key]()
        while weight:
            if key in met or len(met) > _LONGEST_PLAY:
                return None
            lines[len(met)] += weight
            met.add(key)
            if model.extend(moves := Moves([key]), Patience(tuning.affordable_ways)) is not Status.DONE:
                return None
            onward, ways = [~each for each in moves.target if each < 0], ways + len(moves.target)
            weight = min(_LARGEST, weight * len(onward))
            key = moves.keys[random.choice(onward)] if onward else key
    return list(lines.values())

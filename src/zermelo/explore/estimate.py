"""Guess how large a game is, from the start of its listing and some random plays. No answer rests on the guess.

Knuth's estimate gives the number of lines of play of each length. Several lines lead to one position, and how many more
do so with each step is carried on from the layers that have been listed. Nor can there be many more positions than
the values of their parts allow.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np

from zermelo.errors import ZermeloError
from zermelo.explore.census import Census, positions_in_play
from zermelo.explore.sizes import MAX_GROWTH_IN_ITEMS, length
from zermelo.graph.keys import Key
from zermelo.model import Model
from zermelo.model.features import Status
from zermelo.model.model import Patience
from zermelo.model.moves import Moves
from zermelo.model.obstacles import CannotMerge
from zermelo.rules.following import Ways
from zermelo.support.kernel import Array
from zermelo.support.tuning import Tuning

_LONGEST_PLAY = 400  # steps
_LINES, _OVERTIME = 6, 3  # past its work, the sample goes on with two lines until it has done so many times as much
_FREELY_MERGING = 0.3  # with a larger excess a step, moves can be made in any order, and it grows in proportion
_VARIETY_SAMPLE = 300
_UNSEEN_VARIETY = 100  # where moves can be made in any order, a few plays may show only one part in so many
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


def estimated_afresh(model: Model, start: Key, tuning: Tuning) -> Size | None:
    """The same as `estimated`, where no listing has been begun."""
    moves = Moves([start])
    with suppress(ZermeloError, CannotMerge):
        while len(moves.root) < len(moves.keys) and len(moves.target) < 2 * tuning.estimate_ways:
            if length(moves.keys[len(moves.root)]) > 4 * length(start) + MAX_GROWTH_IN_ITEMS:
                return None
            if model.extend(moves, Patience(tuning.affordable_ways)) is not Status.DONE:
                return None
        if len(moves.root) == len(moves.keys):
            return Size(len(moves.keys), len(moves.target))
        return estimated(model, start, listed_layers(*map(np.array, (moves.root, moves.first, moves.target))), tuning)
    return None


def estimated(model: Model, start: Key, layers: list[tuple[int, int]], tuning: Tuning) -> Size | None:
    """The size of the game from `start`; None if random play goes round, goes on and on, or meets a fault."""
    met: list[Key] = []
    try:
        lines = _lines_of_play(model, start, tuning, met)
    except (ZermeloError, CannotMerge):
        return None
    if lines is None:
        return None
    sizes, known = [1.0, *(float(new) for _, new in layers)], len(layers)
    # The edges into a layer exceed its positions by this share, after so many steps past the first.
    excess, since = (sum(edges / new - 1 for edges, new in layers[-2:]) / 2, known - 1.5) if known > 2 else (0.5, 1)
    power = 1 if excess > _FREELY_MERGING * since else 0.65
    for depth in range(known + 1, len(lines)):
        merging = 1 + excess * ((depth - 1) / since) ** power
        sizes.append(min(_LARGEST, sizes[-1] * lines[depth] / lines[depth - 1] / merging))
    branching = [later / earlier for earlier, later in pairwise(lines)]
    edges = sum(size * max(1, ways) for size, ways in zip(sizes, branching, strict=False))
    # Lines may merge far more later, once the positions run out.
    variety = _variety(met) * (_UNSEEN_VARIETY if power == 1 else 1)
    share = min(1, max(sum(sizes[: known + 1]), variety) / sum(sizes))
    return Size(share * sum(sizes), share * edges)


def estimated_by_variety(model: Model, start: Key) -> Size | None:
    """A far rougher guess, for a game whose play goes round or lasts long: as if its parts were independent."""
    variety = _variety(positions_in_play(model, start, 2 * _LINES, _LONGEST_PLAY))
    return Size(variety, variety) if 1 < variety < math.inf else None


def is_plainly_over(census: Census, positions: float, tuning: Tuning, look: Callable[[], None]) -> bool:
    """Whether a game has more positions: as random play shows, or as a guess says by far and random play bears out."""
    if positions > tuning.most_shown_positions:
        model, start = census.model, census.start
        size = estimated_afresh(model, start, tuning) or estimated_by_variety(model, start)
        if size is None or size.positions < tuning.guess_margin * positions:
            return False
    return census.shows(positions, look)


def _variety(keys: list[Key]) -> float:
    """How many keys there would be if their parts varied independently, each as much as it does among these."""
    counts = defaultdict[tuple[int, ...], Counter[Any]](Counter)
    parts: list[tuple[tuple[int, ...], Any]] = [((), key) for key in keys[:: 1 + len(keys) // _VARIETY_SAMPLE]]
    sampled = len(parts)
    for place, part in parts:  # grows as it goes
        if isinstance(part, tuple | list):
            parts += [((*place, index), each) for index, each in enumerate(part)]
        else:
            counts[place][part] += 1
    entropy = 0.0
    for values in counts.values():
        if len(values) <= sampled / 5:
            entropy += _entropy(values.values(), sampled)
        elif all(isinstance(each, int) for each in values):  # more values than the sample can show
            entropy += min(math.log(max(values) - min(values) + 1), _entropy_of_bits(values, sampled))
        else:
            return math.inf
    return math.exp(min(math.log(_LARGEST), entropy))


def _entropy(counts: Collection[int], sampled: int) -> float:
    return -sum(count / sampled * math.log(count / sum(counts)) for count in counts if count)


def _entropy_of_bits(numbers: Counter[int], sampled: int) -> float:
    """As if each bit varied independently, which suits a board that is kept as one number."""
    bits = range(1 + max(map(int.bit_length, numbers)))
    ones = (sum(count for number, count in numbers.items() if number >> bit & 1) for bit in bits)
    return sum(_entropy((each, numbers.total() - each), sampled) for each in ones)


def _lines_of_play(model: Model, start: Key, tuning: Tuning, met: list[Key]) -> list[float] | None:
    """For each number of steps, how many lines of play seem to go on for so long.

    A few lines are drawn at each step from all that go on from the last few, so the sample lasts as long as the game.
    The keys that they come to are added to `met`.
    """
    random, lines, ways = Random(0), [1.0], 0
    longest = 4 * length(start) + MAX_GROWTH_IN_ITEMS  # a field that keeps doubling would soon fill the memory
    sample: list[tuple[Key, ...]] = [(start,)]
    while ways < _OVERTIME * tuning.estimate_ways:
        longer = []
        for line in sample:
            if model.extend(moves := Moves(line[-1:]), Patience(tuning.affordable_ways)) is not Status.DONE:
                return None
            longer += [(line, moves.keys[~each]) for each in moves.target if each < 0]
            ways += len(moves.target)
        if not longer:
            return lines
        met += [key for _, key in longer]
        lines.append(min(_LARGEST, lines[-1] * len(longer) / len(sample)))
        drawn = random.sample(longer, min(len(longer), _LINES if ways < tuning.estimate_ways else 2))
        if len(lines) > _LONGEST_PLAY or any(key in line or length(key) > longest for line, key in drawn):
            return None
        sample = [(*line, key) for line, key in drawn]
    line = sample[0]  # the work is spent, so one line goes on alone, by one run of the rules for each step
    while len(line) <= _LONGEST_PLAY and line[-1] not in line[:-1] and length(line[-1]) <= longest:
        position, player = model.split(line[-1])
        ending = model.follow(position, guide := Ways(random.getrandbits(30) for _ in range(_LONGEST_PLAY))).ending
        if ending is None or (following := model.key_after(ending, player)) is None:
            return lines
        lines.append(min(_LARGEST, lines[-1] * math.prod(len(offer.options) for offer in guide.taken)))
        line += (following,)
        met.append(following)
    return None

"""Judge whether a game looks endless, and in which fields, by steering play towards ever larger positions."""

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from zermelo.errors import ZermeloError
from zermelo.explore.outlook import Outlook, Trail, Ways
from zermelo.explore.sizes import MAX_GROWTH_IN_ITEMS, bulk, length, size_and_cost
from zermelo.graph.keys import Key, Keys
from zermelo.model import Model, model_of
from zermelo.model.features import Status
from zermelo.model.model import Patience
from zermelo.model.obstacles import CannotMerge
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.following import Guide
from zermelo.rules.game import Game
from zermelo.support.tuning import Tuning

ValuesOf = Callable[[Key], dict[str, Any]]

_SAMPLED = 1_000  # of the newest positions, for their rolls
_FIRST_STRIDE = 37  # if one in so many of them has no roll, too few have one to matter
_STARTS, _MOST_PENDING = 200, 1_000  # positions that steering starts from, and that it keeps to go back to
_FEWEST_WAYS, _MOST_WAYS, _MOST_EVENTS = 8, 2_048, 20  # of one step that steering looks at
_TRAIL = 15  # the latest steps on the way to a position that are remembered
_BYTES_PER_WAY = 2_500  # a way costs twice the work if its position and scores are so long
_ITEMS_PER_WAY = 50  # measuring so many items of a field is as much work as a way


class Growth(NamedTuple):
    """What steered play has found. The game looks endless if there are any `fields`."""

    fields: tuple[str, ...]  # those that were still setting records for size at the end
    largest: Key  # the largest position that was met; play can reach it
    steps: int  # that were played
    outlook: Outlook = Outlook.UNKNOWN  # of the last steps on the way to that position


def growth_of(model: Model, keys: Keys, values_of: ValuesOf, tuning: Tuning, work: float) -> Growth:
    """Play on from the newest `keys`, always from the largest position that has been met, for so many ways of `work`.

    The newest positions alone show nothing, since a bounded field is often at its largest among them. Play stops early
    once no field sets records. It goes on for longer while a field is on course for the limit on its length, and stops
    past that limit. A field that looks endless may still have a bound further away, unless the outlook proves not.
    """
    count = len(keys)
    play = _SteeredPlay(model, values_of)
    for number in range(count - 1, count // 2 - 1, -1 - count // _STARTS):
        play.meet(keys[number][: len(model.start)])  # under mixed play a key ends in what strategies remember
    first = largest = play.pending[0][2]
    bulks, next_length = {name: bulk(value) for name, value in values_of(first).items()}, MAX_GROWTH_IN_ITEMS
    at_start = {name: bulk(value) for name, value in values_of(keys[0]).items()}
    with suppress(ZermeloError, CannotMerge):  # the search itself will meet these, and say where
        while play.pending and play.work - max(play.record_at.values(), default=0) < tuning.steering_patience:
            *_, largest, trail = play.pending[0]
            if (held := length(largest)) >= next_length or play.work >= work:
                next_length, now = held * 21 // 20, values_of(largest)
                if past := [name for name, value in now.items() if bulk(value) > at_start.get(name, 0) + 1]:
                    return Growth(tuple(past), largest, play.steps)
                if play.work >= work:
                    gain = max((bulk(value) - bulks.get(name, 0) for name, value in now.items()), default=0)
                    growing = tuple(name for name, when in play.record_at.items() if when > 0.6 * play.work)
                    outlook = _outlook(model, trail) if growing else Outlook.UNKNOWN
                    is_on_course = play.work < tuning.most_steering and gain * tuning.most_steering >= play.work
                    if outlook is Outlook.ENDLESS or not is_on_course:
                        return Growth(growing, largest, play.steps, outlook)
                    work = min(2 * play.work, tuning.most_steering)
            play.step(cost=1 + held / _BYTES_PER_WAY)
    return Growth((), first, play.steps)


def _outlook(model: Model, trail: Trail) -> Outlook:
    from zermelo.explore.pumping import outlook_of  # which most games never need

    return outlook_of(model, trail)


class _SteeredPlay:
    """A search that takes the largest position first, and looks at no more ways of a step than it needs to go on."""

    def __init__(self, model: Model, values_of: ValuesOf) -> None:
        self._model, self._values_of = model, values_of
        self.pending: list[tuple[int, int, Key, Trail]] = []  # a heap
        self.record_at: dict[str, float] = {}  # for each field, the work that had been done when it was last largest
        self.steps, self.work = 0, 0.0
        self._records: dict[str, int] = {}
        self._seen: set[int] = set()  # hashes, since the positions may be long
        self._ways = _FEWEST_WAYS

    def meet(self, key: Key, trail: Trail = (), ways: Ways = ()) -> int:
        """Note a position that `ways` lead to from the end of a `trail`. Give its size; or -1 if it is not new."""
        sizes = {}
        for name, value in self._values_of(key).items():
            sizes[name], items = size_and_cost(value)
            self.work += max(0, items / _ITEMS_PER_WAY - 1)
        total = sum(sizes.values())
        if (mark := hash((key, total, total.bit_length()))) in self._seen:
            return -1
        self._seen.add(mark)
        for name, each in sizes.items():
            if each > self._records.get(name, -1):
                self._records[name], self.record_at[name] = each, self.work
        heapq.heappush(self.pending, (-total, -len(self._seen), key, (*trail[-_TRAIL:], (ways, key))))
        return total

    def step(self, cost: float) -> None:
        """Meet the positions that follow the largest. Each way counts as so much work."""
        model, (negated, _, key, trail) = self._model, heapq.heappop(self.pending)
        player = model.split(key)[1]
        self.steps += 1
        while True:
            tree = model.try_step(key, Patience(math.inf, _MOST_EVENTS), most_ways=self._ways)
            ends = [] if isinstance(tree, Status) else list(_listed_leaves(tree))
            self.work += cost * (len(ends) or _MOST_WAYS) + sum(length(leaf.log) for _, leaf in ends) / 100
            self.work += _work_of_chances(tree)
            following = ((ways, model.key_after(leaf.ending, player)) for ways, leaf in ends)
            best = max((self.meet(each, trail, ways) for ways, each in following if each is not None), default=-1)
            if best > -negated or len(ends) < self._ways or self._ways >= _MOST_WAYS:
                break
            self._ways *= 4
        if len(self.pending) > 2 * _MOST_PENDING:
            self.pending = heapq.nsmallest(_MOST_PENDING, self.pending)


def _work_of_chances(tree: Tree | Status | None) -> float:
    """The work of the events along a step's first way. Many dice have many sums, and each has a long chance."""
    work = 0.0
    while isinstance(tree, Event):
        work += len(tree.options) * length(tree.chances[:1] if tree.chances else 0) / 100
        tree = tree.children[0]
    return work


def _listed_leaves(tree: Tree | None, ways: Ways = ()) -> Iterator[tuple[Ways, Leaf]]:
    if isinstance(tree, Event):
        for way, child in enumerate(tree.children):
            yield from _listed_leaves(child, (*ways, way))
    elif tree is not None:
        yield ways, tree


class _OpeningRolls(Guide):
    """Stops each run at its first event, and notes the digits in all the chances of a roll there."""

    def __init__(self) -> None:
        self.digits: dict[tuple[int, int], float] = {}

    def hears_roll(self, sides: int, dice: int) -> bool:
        if all(type(each) is int and 0 < each < 2**60 for each in (sides, dice)):
            self.digits[sides, dice] = (dice * (sides - 1) + 1) * dice * math.log10(sides)
        return False


def rolls_ahead(game: Game, keys: Keys) -> dict[tuple[int, int], float]:
    """The sides and dice of the rolls that the newest steps open with, and the digits in all the chances of each."""
    model, rolls = model_of(game), _OpeningRolls()
    with suppress(ZermeloError):
        for stride in _FIRST_STRIDE, 1:
            for number in range(len(keys))[: -_SAMPLED - 1 : -stride]:
                model.follow(keys[number][: len(game.fields)], rolls)
            if not rolls.digits:
                break
    return rolls.digits

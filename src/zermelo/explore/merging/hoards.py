"""Refuse at once rules that keep too many outcomes of chance in lists, as `[t.roll(10) for _ in range(30)]` does.

A hoard is a list that has gained one item at each of some chance events. If each of n items may be any of k, the list
alone makes k^n points, or C(n + k - 1, n) if it is kept sorted. Random play cannot show so many, since it crowds round
the likeliest lists. How long a list grows may depend on its items, so the count must be too large along every one of
several plays, including those that always take the first option and the last.
"""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice, repeat
from random import Random
from typing import Any, NamedTuple

from zermelo.errors import RulesError, TooLarge
from zermelo.model.points.model import Place, PointModel
from zermelo.rules.following import Ways
from zermelo.rules.turn import CHANCE

_EVENTS_IN_A_PLAY, _OPTIONS_TRIED, _RANDOM_PLAYS = 100, 100, 3
Items = tuple[Any, ...]  # a list or a tuple, as a point holds it


class _Hoard(NamedTuple):
    items: Items
    gained: int = 0
    kinds: frozenset[Any] = frozenset()  # what each of the items that were gained might have been
    is_ordered: bool = True

    def ways(self) -> int:
        kinds = max(1, len(self.kinds))
        return kinds**self.gained if self.is_ordered else math.comb(self.gained + kinds - 1, self.gained)


def refusal_of_hoards(model: PointModel, start: Place, most_points: float) -> TooLarge | None:
    """The error for a game whose hoards make more than `most_points` points; None for any other game."""
    if model.fixed.by_player:  # which may never make the moves that a play does
        return None
    random, dice = Random(0), 0
    for ways in (*[(random.getrandbits(30) for _ in count())] * _RANDOM_PLAYS, repeat(-1), repeat(0)):
        points = 0
        for place, hoards in _play(model, start, ways):
            if (points := points + math.prod(each.ways() for each in hoards)) > most_points:
                line, sides = model.game.cuts[place[-1][0]].line, max(len(each.kinds) for each in hoards)
                dice = max(dice, sum(each.gained for each in hoards))
                break
        else:
            return None
    real = model.game.real
    return TooLarge(
        f"{real.rules.__code__.co_filename}, line {line}: {real.name} keeps {dice} or more outcomes of chance at once, "
        f"which makes over {most_points:,.0f} different lists. If they are dice, take them a face at a time"
        f"{' in @game rules' * real._is_simulation}, with `for face, (count,) in t.faces([{sides}] * n):`, and keep "
        "only what matters of the counts. Otherwise keep less, such as a total so far, or raise the limit with "
        "max_positions= (--max-positions)."
    )


def _play(model: PointModel, place: Place, ways: Iterator[int]) -> Iterator[tuple[Place, list[_Hoard]]]:
    """The points of one play, each with its hoards."""
    hoards: list[_Hoard] = []
    for way in islice(ways, _EVENTS_IN_A_PLAY):
        if (following := _after(model, place, guide := Ways([way]))) is None:
            return
        is_chance = [offer.seat for offer in guide.taken] == [CHANCE]
        earlier, hoards = hoards, []
        for index, items in _lists(following).items():
            # A hoard, and an event, count for one list only, since another may be a copy of it.
            if kept := next((each for each in earlier if Counter(each.items) == Counter(items)), None):
                earlier.remove(kept)
                hoards.append(kept._replace(items=items, is_ordered=kept.is_ordered and kept.items == items))
            elif is_chance and (grown := next((each for each in earlier if _gain(each.items, items)), None)):
                earlier.remove(grown)
                options, is_chance = range(min(len(guide.taken[0].options), _OPTIONS_TRIED)), False
                others = [_lists(_after(model, place, Ways([option]))).get(index, ()) for option in options]
                hoards.append(_grown(grown, items, others))
            else:
                hoards.append(_Hoard(items))
        if (place := following)[-1] is not None:
            yield place, hoards


def _after(model: PointModel, place: Place, guide: Ways) -> Place | None:
    with suppress(RulesError):  # the listing will meet it, and say where
        ending = model.follow(place, guide).ending
        return ending and ending.position
    return None


def _lists(place: Place | None) -> dict[int, Items]:
    state = place and place[-1]
    return {index: each for index, each in enumerate(state or ()) if type(each) is tuple}


def _gain(before: Items, after: Items) -> list[Any]:
    """The one item that `after` has besides those of `before`, in a list; empty if they differ in any other way."""
    new = list((Counter(after) - Counter(before)).elements()) if len(after) == len(before) + 1 else []
    return new if len(new) == 1 else []


def _grown(hoard: _Hoard, items: Items, others: list[Items]) -> _Hoard:
    """A hoard that now has `items`, and would have had the `others` after other outcomes."""
    others = [each for each in others if _gain(hoard.items, each)]
    kinds = frozenset(_gain(hoard.items, each)[0] for each in others)
    is_ordered = hoard.is_ordered and all(each[:-1] == hoard.items for each in others)
    return _Hoard(items, hoard.gained + 1, kinds & hoard.kinds if hoard.gained else kinds, is_ordered)

"""A worth as an average over outcomes, and as an equation where play returns to the position."""

import math
from collections import deque
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from zermelo.model.tree import Leaf, is_point
from zermelo.solution.queries import in_play
from zermelo.studies.reasons.spots import Branch, Spot, Stake, Worth, agree

_MOST_LEGS = 40  # to which a run of chance events is multiplied out
_LONGEST_LEG = 30  # in events and steps
_MOST_RETURN_LEGS = 14
_LONGEST_RETURN = 3  # in legs
_MOST_SEARCHED = 60  # spots whose legs are listed in the search for returns


class Leg(NamedTuple):
    """A stretch of play: its branches, their chance, what they gain, and the next spot unless the game is over."""

    path: tuple[Branch, ...]
    chance: Worth
    gain: Worth

    @property
    def to(self) -> Spot | None:
        return self.path[-1].to


class Term(NamedTuple):
    """The legs that gain the same and lead to the same spot. The term adds `chance * (gain + worth)`."""

    paths: list[tuple[Branch, ...]]
    chance: Worth
    gain: Worth
    to: Spot | None
    worth: Worth  # of the next spot; 0 if the game is over
    back: int = 0  # 1 if the next spot is the one being explained, and -1 if it is that with the players swapped


class Average(NamedTuple):
    """The worth of a spot, or of a move there: the sum of its terms, and of a `rest` that is too long to list."""

    spot: Spot
    move: Branch | None
    stake: Stake
    worth: Worth
    terms: list[Term]
    rest_count: int = 0  # how many terms are left out
    rest: Worth = 0  # and what they add up to


def average_of(spot: Spot, move: Branch | None, stake: Stake, most: int | None) -> Average | None:
    """The worth of a spot or of a move there, by at most `most` terms. None where no finite sum shows it."""
    worth = stake.worth(spot) if move is None else in_play(spot.view).move_value(move.index)
    return _average(spot, move, stake, worth, _legs(spot, [(move, 1)] if move else spot.played, stake), most)


def returns_from(start: Spot, stake: Stake, most: int, later_terms: int) -> list[Average]:
    """The worths of the nearest positions to which play can soon come back, each with itself among its terms.

    After the first, only those with at most `later_terms` terms are given.
    """
    known: dict[Hashable, list[Leg]] = {}

    def legs_of(spot: Spot) -> list[Leg]:
        if spot.key not in known and len(known) < _MOST_SEARCHED and not in_play(spot.view).has_secrets():
            known[spot.key] = _legs(spot, spot.played, stake)
        return known.get(spot.key, [])

    def returning(home: Spot, spot: Spot, depth: int) -> list[Leg] | None:
        """The legs from a spot, each followed further only if it can lead home. None if none can."""
        legs, can_return = [], False
        for leg in legs_of(spot) if len(legs_of(spot)) <= _MOST_LEGS else ():
            is_home = _back(home, leg.to, stake) != 0
            onward = returning(home, leg.to, depth - 1) if leg.to and depth > 1 and not is_home else None
            legs += [_joined(leg, each) for each in onward] if onward else [leg]
            can_return |= is_home or bool(onward)
        return legs if can_return else None

    found: list[Average] = []
    pending, seen, explained = deque([start]), {start.key}, set()
    while pending and len(found) < most:
        for leg in legs_of(spot := pending.popleft())[:_MOST_LEGS]:
            if leg.to is not None and leg.to.key not in seen:
                seen.add(leg.to.key)
                pending.append(leg.to)
        if (spot.events and not is_point(spot.point)) or _place(spot) in explained:
            continue
        loop = next(filter(None, (returning(spot, spot, depth + 1) for depth in range(_LONGEST_RETURN))), None)
        if loop and len(_grouped(loop)) <= (later_terms if found else _MOST_RETURN_LEGS):
            average = _average(spot, None, stake, stake.worth(spot), loop, None)
            # An equation whose every term is the unknown itself, such as x = x, settles nothing.
            backs = [term.chance * term.back for term in average.terms] if average else []
            if average and any(backs) and sum(backs) != 1:
                found.append(average)
                homeward = [leg for leg in loop if _back(spot, leg.to, stake)]
                explained |= {_place(branch.spot) for leg in homeward for branch in leg.path}
    return found


def _legs(spot: Spot, branches: Iterable[tuple[Branch, Worth]], stake: Stake) -> list[Leg]:
    """Take each branch, and go on through the chance events of its step and through steps that have no events.

    A move that ends its step goes on through the chance events of the next step too, so that it has outcomes to show.
    """

    def first(spot: Spot, branch: Branch, chance: Worth) -> Leg:
        return Leg((branch,), chance, stake.gain(spot.lead, spot.players) + stake.gain(branch.effect, spot.players))

    def goes_on(leg: Leg) -> bool:
        to = leg.to
        if (
            to is None
            or to.has_choice
            or len(leg.path) >= _LONGEST_LEG
            or any(_is_again(to, each.spot) for each in leg.path)
        ):
            return False
        if isinstance(to.point, Leaf):
            return True
        if any(len(each.spot.played) > 1 for each in leg.path if not each.spot.is_free):  # an outcome has come
            is_wanted = bool(to.events)
        else:
            is_wanted = to.player == spot.player or (to.chooser is not None and not to.is_free)
        return is_wanted and not in_play(to.view).has_secrets()

    legs = [first(spot, branch, chance) for branch, chance in branches]
    shortest = legs
    while len(legs) <= _MOST_LEGS:
        shortest = legs if len(shortest) == 1 else shortest
        growing = [leg.to if goes_on(leg) else None for leg in legs]
        count = sum(len(to.played) if to else 1 for to in growing)
        if not any(growing):
            break
        if count > _MOST_LEGS and len(legs) > 1:  # the run is too long to finish, so only its first outcome is given
            return shortest
        legs = [
            each
            for leg, to in zip(legs, growing, strict=True)
            for each in ([_joined(leg, first(to, *pair)) for pair in to.played] if to else [leg])
        ]
    return legs


def _is_again(spot: Spot, earlier: Spot) -> bool:
    """Whether play has come round: to the same spot, or within a step to the same verb of the rules."""
    if spot.key == earlier.key:
        return True
    cuts = [each.point.place[-1] for each in (spot, earlier) if is_point(each.point)]  # type: ignore[union-attr]
    return len(cuts) == 2 and None not in cuts and cuts[0][0] == cuts[1][0]


def _joined(leg: Leg, onward: Leg) -> Leg:
    return Leg(leg.path + onward.path, leg.chance * onward.chance, leg.gain + onward.gain)


def _place(spot: Spot) -> Hashable:
    """What a spot shares with its twin in which the players are swapped."""
    return spot.position, spot.inside


def _back(home: Spot, spot: Spot | None, stake: Stake) -> int:
    """A term's `back`. With the players swapped, a game of results is worth 1 less what it was worth."""
    if spot is None or _place(spot) != _place(home):
        return 0
    if spot.player == home.player:
        return 1
    facts = home.facts
    return -int(home.players == 2 and stake.name == "payoff" and not (facts.has_payoffs or facts.fixed))


def _grouped(legs: list[Leg]) -> list[list[Leg]]:
    groups: dict[Hashable, list[Leg]] = {}
    for leg in legs:
        last = leg.path[-1]
        place = (last.to.key, last.to.lead) if last.to else None
        groups.setdefault((place, last.effect.results, leg.gain), []).append(leg)
    return list(groups.values())


def _average(
    spot: Spot, move: Branch | None, stake: Stake, worth: Worth, legs: list[Leg], most: int | None
) -> Average | None:
    groups = _grouped(legs)
    chances = [sum(leg.chance for leg in group) for group in groups]
    is_cut = most is not None and len(groups) > most
    likeliest = sorted(range(len(groups)), key=lambda at: -chances[at])[: most // 2 if most and is_cut else None]
    terms = []
    for at in sorted(likeliest):
        to, gain = groups[at][0].to, groups[at][0].gain
        paths, onward = [leg.path for leg in groups[at]], stake.worth(to) if to else 0
        back = _back(spot, to, stake) if move is None else 0
        if to and back > 0 and to.lead != spot.lead:  # within a step, a way back may score more than the way here did
            extra = stake.gain(to.lead, spot.players) - stake.gain(spot.lead, spot.players)
            gain, onward = gain + extra, onward - extra
        is_equal = back and agree(onward, worth if back > 0 else 1 - worth)
        terms.append(Term(paths, chances[at], gain, to, onward, back if is_equal else 0))
    if any(abs(each) == math.inf for each in (worth, *(term.worth for term in terms))):
        return None
    total = sum(term.chance * (term.gain + term.worth) for term in terms)
    if is_cut:
        return Average(spot, move, stake, worth, terms, len(groups) - len(terms), worth - total)
    return Average(spot, move, stake, worth, terms) if agree(total, worth) else None

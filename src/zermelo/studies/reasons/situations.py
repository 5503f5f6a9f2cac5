"""Decisions with secrets: the cases that the chooser cannot tell apart, and the lots that are drawn."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from zermelo.model.tree import Event
from zermelo.solution.queries import cases_in, in_play
from zermelo.studies.reasons.choices import Choice, Option, choice_at
from zermelo.studies.reasons.spots import Branch, Spot, Stake, Worth, agree, likeliest

_MOST_SPOTS = 600  # to search, under mixed play
_MOST_PURE_SPOTS = 300  # otherwise, once a step with secrets has been met
_MOST_PLAIN_SPOTS = 30  # until then
_MOST_CASES = 40
_MOST_OPTIONS = 6


class Case(NamedTuple):
    """One thing that may be true, its chance for all that the chooser knows, and each option's worth if it is."""

    spot: Spot
    chance: Worth
    worths: list[Worth]
    rival_move: Branch | None = None  # where the case is what the other player chooses at the same time


class Situation(NamedTuple):
    """A decision as its chooser sees it. `cases` is empty where there are too many to work out."""

    choice: Choice
    path: tuple[Branch, ...]  # one way in which play comes here
    options: list[Option]  # those that the cases speak of
    cases: list[Case]
    case_count: int
    indifferent: "Situation | None" = None  # where lots are drawn: a rival's decision whose best options they level


class Sight(NamedTuple):
    """All that a player may know at the first decision: its chance, and the worth of the start given that much."""

    spot: Spot
    path: tuple[Branch, ...]
    chance: Worth
    worth: Worth


@dataclass(eq=False)
class _Met:
    """A decision that the search has met, with the chance found so far, and the rivals' just before and after it."""

    spot: Spot
    path: tuple[Branch, ...]
    chance: float = 0
    neighbours: list["_Met"] = field(default_factory=list)

    @property
    def draws_lots(self) -> bool:
        return len(self.spot.played) > 1


def situations_from(start: Spot, most: int) -> list[Situation]:
    """The decision at hand and the likeliest others with secrets, the last first. Those with lots are preferred."""
    met = [each for each in _search(start) if each.draws_lots or _is_blind(each.spot)]
    met.sort(key=lambda each: (each.spot is not start, not each.draws_lots, -round(each.chance, 12)))
    chosen: dict[_Met, _Met | None] = {}
    for each in met:
        if len(chosen) >= most:
            break
        chosen[each] = rival = _levelled(each) if each.draws_lots else None
        if rival is not None and rival not in chosen and rival.draws_lots:
            chosen[rival] = each
    situations = {each: _situation(each) for each in {*chosen, *filter(None, chosen.values())}}
    return [
        situations[each]._replace(indifferent=situations[rival] if rival else None)
        for each, rival in sorted(chosen.items(), key=lambda pair: -len(pair[0].path))
    ]


def sights_from(start: Spot, stake: Stake) -> list[Sight]:
    """What the first decision can look like. Empty unless it is the stake's player's, after chance alone."""
    sights: dict[Hashable, Sight] = {}
    pending: list[tuple[Spot | None, tuple[Branch, ...], Worth, Worth]] = [(start, (), 1, 0)]
    for spot, path, chance, gain in pending:  # grows as it goes
        if spot is None or len(pending) > _MOST_PURE_SPOTS or (spot.has_choice and spot.chooser != stake.player):
            return []
        if spot.has_choice:
            alike, worth = in_play(spot.view).look_alikes(), gain + stake.worth(spot)
            first = sights.setdefault(alike.key if alike else spot.key, Sight(spot, path, 0, worth))
            if not agree(first.worth, worth):
                return []
            sights[alike.key if alike else spot.key] = first._replace(chance=first.chance + chance)
            continue
        gain += stake.gain(spot.lead, spot.players)
        for branch, share in spot.played:
            pending.append((branch.to, (*path, branch), chance * share, gain + stake.gain(branch.effect, spot.players)))
    adds_up = agree(sum(each.chance * each.worth for each in sights.values()), stake.worth(start))
    return list(sights.values()) if adds_up and len(sights) > 1 else []


def _search(start: Spot) -> list[_Met]:
    met: dict[Hashable, _Met] = {}
    at: dict[Spot, _Met] = {}
    is_mixed = has_secrets = start.facts.is_mixed
    for count, (spot, path, chance) in enumerate(likeliest(start, _MOST_SPOTS if is_mixed else _MOST_PURE_SPOTS)):
        has_secrets = has_secrets or in_play(spot.view).has_secrets()
        if count >= _MOST_PLAIN_SPOTS and not has_secrets:
            break
        if not spot.has_choice:
            continue
        alike = in_play(spot.view).look_alikes()
        here = at[spot] = met.setdefault(alike.key if alike else spot.key, _Met(spot, path))
        here.chance += chance
        earlier = (at[each.spot] for each in reversed(path) if each.spot in at and each.spot.chooser != spot.chooser)
        if (rival := next(earlier, None)) and rival not in here.neighbours:
            here.neighbours.append(rival)
            rival.neighbours.append(here)
    return list(met.values())


def _is_blind(spot: Spot) -> bool:
    """Whether the chooser decides without knowing something."""
    return _seat_at_once(spot) is not None or (
        in_play(spot.view).look_alikes() is not None and len(cases_in(spot.view)) > 1
    )


def _seat_at_once(spot: Spot) -> int | None:
    """Where two players choose at once, the seat of this one. The rules take seat 0's move first."""
    point = spot.point
    return point.seat if spot.players == 2 and isinstance(point, Event) and point.is_at_once else None


def _levelled(drawing: _Met) -> _Met | None:
    """A rival's decision next to one with lots, at which several options are best. One made at once comes first."""
    level = [each for each in drawing.neighbours if len(each.spot.view.best) > 1]

    def is_same_step(other: _Met) -> bool:
        early, late = sorted((drawing.path, other.path), key=len)
        return not any(branch.leaf for branch in late[len(early) :])

    return min(level, key=lambda each: (not is_same_step(each), not each.draws_lots), default=None)


def _situation(met: _Met) -> Situation:
    spot, choice = met.spot, choice_at(met.spot)
    options, seat = choice.leading(_MOST_OPTIONS), _seat_at_once(spot)
    first = spot if seat == 0 else met.path[-1].spot if seat == 1 and met.path else None
    if first is not None and in_play(first.view).look_alikes() is None:
        count, cases = _rivals_moves(choice, options, first)
    else:
        count, cases = _look_alikes(spot, options)
    averages = [sum(case.chance * case.worths[at] for case in cases) for at in range(len(options))]
    adds_up = all(agree(average, option.worth) for average, option in zip(averages, options, strict=True))
    return Situation(choice, met.path, options, cases if adds_up else [], count)


def _look_alikes(spot: Spot, options: list[Option]) -> tuple[int, list[Case]]:
    """How many decisions the chooser thinks that this one may be, and unless they are too many, those cases."""
    assert isinstance(spot.point, Event)
    possible, seat = cases_in(spot.view) if in_play(spot.view).look_alikes() else [], spot.point.seat
    return len(possible), [
        Case(Spot(view), chance, [in_play(view).value_if_known(option.branch.index, seat) for option in options])
        for view, chance in (possible if len(possible) <= _MOST_CASES else ())
    ]


def _rivals_moves(choice: Choice, options: list[Option], first: Spot) -> tuple[int, list[Case]]:
    """A case for each move that the rival may make at the same time; of a few moves, even those never played."""

    def worth(own: Branch, other: Branch) -> Worth:
        early, late = (own, other) if choice.spot is first else (other, own)
        assert early.to is not None
        lead = choice.stake.gain(first.lead, first.players) if choice.spot is first else 0
        return lead + in_play(early.to.view).value_if_known(late.index, int(choice.spot is not first))

    rival = options[0].branch.to if choice.spot is first else first
    assert rival is not None
    shares = dict(rival.played)
    moves = rival.branches if len(rival.branches) <= _MOST_OPTIONS else list(shares)
    return len(moves), [
        Case(choice.spot, shares.get(move, 0), [worth(option.branch, move) for option in options], move)
        for move in (moves if len(moves) <= _MOST_CASES else ())
    ]

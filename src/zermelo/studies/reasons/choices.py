"""Decisions with the worth of each option, in an order that puts later decisions before those that lead to them."""

from typing import NamedTuple

from zermelo.model.tree import Event
from zermelo.solution.queries import in_play
from zermelo.studies.reasons.spots import Branch, Spot, Stake, Worth, main_line, stake_of

_MOST_SPOTS = 400  # in a game whose every decision is looked for
_MOST_IDLE_STEPS = 100  # with no events, between a move and its reply


class Option(NamedTuple):
    """A move, its worth to the chooser, and the chance that it is played."""

    branch: Branch
    worth: Worth
    is_best: bool
    share: Worth


class Choice(NamedTuple):
    """A free decision."""

    spot: Spot
    stake: Stake
    options: list[Option]

    @property
    def played(self) -> list[Option]:
        """The option that is played, or those among which lots are drawn."""
        return [option for option in self.options if option.share]

    def leading(self, most: int | None) -> list[Option]:
        """At most so many options in the rules' order: those that are played, and then the best of the others."""
        facts = self.spot.facts
        sign = 1 if facts.objective.minimize and self.stake.player == facts.plays_for_it else -1
        kept = sorted(self.options, key=lambda option: (-option.share, sign * option.worth))[:most]
        return sorted(kept, key=lambda option: option.branch.index)


def choice_at(spot: Spot) -> Choice:
    """The decision that comes next at a spot."""
    assert spot.chooser is not None
    play, best, shares = in_play(spot.view), set(map(repr, spot.view.best)), dict(spot.played)
    options = [
        Option(branch, play.move_value(branch.index), repr(branch.option) in best, shares.get(branch, 0))
        for branch in spot.branches
    ]
    return Choice(spot, stake_of(spot, spot.chooser), options)


def reply_to(move: Branch) -> Branch | None:
    """The next move of the solved play, in a game without chance. None if the game ends first."""
    spot = move.to
    for _ in range(_MOST_IDLE_STEPS):
        if spot is None:
            break
        if isinstance(spot.point, Event) and spot.chooser is not None:
            return spot.played[0][0]
        spot = spot.branches[0].to
    return None


def every_choice(start: Spot, most: int) -> list[Choice] | None:
    """All the decisions that can follow, the last first. None if there are more than `most`, or any has secrets."""
    if start.facts.edges is None or start.facts.positions > _MOST_SPOTS:
        return None
    found: list[Spot] = []
    path, seen, budget = [(start, iter(start.branches))], {start.key}, 10 * _MOST_SPOTS
    while path:
        spot, branches = path[-1]
        if (branch := next(branches, None)) is None:
            path.pop()
            found += [spot] * spot.has_choice
        elif branch.to is not None and branch.to.key not in seen:
            seen.add(branch.to.key)
            path.append((branch.to, iter(branch.to.branches)))
        budget -= 1
        if len(found) > most or len(seen) > _MOST_SPOTS or not budget:
            return None
    return None if any(in_play(spot.view).look_alikes() for spot in found) else list(map(choice_at, found))


def choices_in_play(start: Spot, most: int) -> list[Choice]:
    """The first `most` decisions of the likeliest game, the last of them first."""
    spots = [branch.spot for branch in main_line(start, 8 * most)[0] if branch.spot.has_choice]
    return [choice_at(spot) for spot in reversed(spots[:most]) if not in_play(spot.view).look_alikes()]

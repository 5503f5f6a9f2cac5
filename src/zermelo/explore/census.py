"""Show by random play that a game has at least so many positions, even where play goes round or lasts long.

Two independent groups of plays collect the positions that they meet. However plays are drawn, in a game of n positions
two such sets of k can be expected to share at least k * k / n, by the Cauchy-Schwarz inequality. So sets that share few
show that n is large. Plays that are all much alike can only fail to show it. Many games are narrow near their start or
their end, so each run of quarters of the plays is judged by itself.

Two plays that meet may stay together, so shared positions come in clumps, and a lucky sample has none. The test
therefore allows for a few more clumps than were seen, of the size that two plays from one position share.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from statistics import fmean
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.errors import ZermeloError
from zermelo.explore.sizes import MAX_GROWTH_IN_ITEMS, length
from zermelo.graph.keys import Key
from zermelo.model import Model
from zermelo.model.obstacles import CannotMerge
from zermelo.rules.following import Guide
from zermelo.rules.pieces import Sum
from zermelo.support.tuning import Tuning

_FULL_PLAY = 200  # steps; a play is cut off after so many more than the square root of the positions to be shown
_MOST_PLAYS = 30  # a count gives up after the steps of so many plays of full length
_ENDING_TRIES = 3  # a choice that ends the game is drawn so many times, since a board is often widest late in play
_QUARTERS = [slice(first, last + 1) for first in range(4) for last in range(first, 4)]  # each run of them
_MOST_EVENTS = 1_000  # of one step
_HABIT_STEPS = 3_000  # a play keeps its leanings for so many steps on average
_UNSEEN_CLUMPS, _CLUMP_LINES, _LONGEST_CLUMP = 5, 3, 1_000
_ENOUGH_MEETINGS = 5  # of plays from different groups, which show a game to be smaller; fewer do if it is far smaller


class _Player(Guide):
    """Plays at random, but leans towards the early or the late options of each event, so that plays drift apart."""

    def __init__(self, model: Model, start: Key) -> None:
        self._model, self._start, self._random = model, start, Random(0)
        self._longest = 4 * length(start) + MAX_GROWTH_IN_ITEMS  # a field that keeps doubling would fill the memory
        self._leanings: dict[tuple[int, int, int], float] = {}
        self._on_turn = self._events = self.steps = 0
        self._is_chosen = True  # whether the step so far has had no chance

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int | None:
        self._events += 1
        self._is_chosen &= chances is None
        if (event := (self._on_turn, self._events, len(options))) not in self._leanings:
            self._leanings[event] = 2 ** self._random.uniform(-1, 1)
        index = min(int(len(options) * self._random.random() ** self._leanings[event]), len(options) - 1)
        while chances and not chances[index]:
            index = (index + 1) % len(options)
        return index if self._events < _MOST_EVENTS else None

    def play(self, key: Key, most_steps: int) -> list[Key]:
        """The positions of one play, from `key` on."""
        model, line, tries = self._model, [key], 0
        self._leanings.clear()
        while len(line) <= most_steps and tries < _ENDING_TRIES and length(line[-1]) <= self._longest:
            position, player = model.split(line[-1])
            self._events, self._is_chosen, ending = 0, True, None
            with suppress(ZermeloError, CannotMerge):  # a listing will meet these, and say where
                ending = model.follow(position, self).ending
            self.steps += 1 + self._events // 10
            if ending is None or (following := model.key_after(ending, player)) is None or Sum in map(type, following):
                tries += 1 if self._is_chosen else _ENDING_TRIES
                continue
            line.append(following)
            tries = 0
            self._on_turn = (self._on_turn + ending.seat) % model.game.players
            if self._random.random() * _HABIT_STEPS < 1:
                self._leanings.clear()
        return line

    def clump(self, most_steps: int) -> float:
        """How many positions two plays share on average, if they begin at one position in the midst of the game."""
        before, shared = self.steps, []
        for _ in range(_CLUMP_LINES):
            line = self.play(self._start, most_steps)
            for key in line[len(line) // 3], line[2 * len(line) // 3]:
                shared.append(len(set(self.play(key, most_steps)) & set(self.play(key, most_steps))))
        self.steps = before
        return fmean(shared)


def positions_in_play(model: Model, start: Key, plays: int, most_steps: int) -> list[Key]:
    """The positions of some random plays."""
    player = _Player(model, start)
    return [key for _ in range(plays) for key in player.play(start, most_steps)]


class _Groups:
    """The hashes of the positions that two groups of plays have met, counted by the quarter of the play."""

    def __init__(self) -> None:
        self._met = set[int](), set[int]()
        self._sizes = [0] * 4, [0] * 4
        self._shared, self._meetings = [0] * 4, [0] * 4  # positions, and the plays that have found some

    def add(self, group: int, line: list[Key]) -> None:
        own, other = self._met[group], self._met[1 - group]
        for quarter in range(4):
            new = set(map(hash, line[len(line) * quarter // 4 : len(line) * (quarter + 1) // 4])) - own
            own |= new
            self._sizes[group][quarter] += len(new)
            self._shared[quarter] += len(new & other)
            self._meetings[quarter] += not other.isdisjoint(new)

    def counts(self) -> Iterator[tuple[int, int, int]]:
        """For each run of quarters: the pairs of positions, those that are shared, and the meetings of plays."""
        one, other = self._sizes
        for run in _QUARTERS:
            yield sum(one[run]) * sum(other[run]), sum(self._shared[run]), sum(self._meetings[run])


class Census:
    """Random play from one start. What it has shown, or failed to show, is remembered."""

    def __init__(self, model: Model, start: Key, tuning: Tuning) -> None:
        self.model, self.start, self._most = model, start, tuning.most_shown_positions
        self._shown, self._not_shown = 0.0, math.inf

    def shows(self, positions: float, look: Callable[[], None]) -> bool:
        """Whether so many positions are seen to follow the start, or else `Tuning.most_shown_positions`.

        That takes about ten times the square root of their number in runs of the rules, and fewer in a smaller game.
        `look` is called after each play.
        """
        positions = min(positions, self._most)
        if self._shown < positions < self._not_shown:
            # Random play would make moves that fixed strategies never do.
            if not self.model.fixed.by_player and self._count(positions, look):
                self._shown = positions
            else:
                self._not_shown = positions
        return positions <= self._shown

    def _count(self, positions: float, look: Callable[[], None]) -> bool:
        player, groups, clump = _Player(self.model, self.start), _Groups(), None
        play_steps = _FULL_PLAY + math.isqrt(int(positions))
        most_steps = _MOST_PLAYS * play_steps
        while player.steps < most_steps:
            for group in range(2):
                groups.add(group, player.play(self.start, play_steps))
                look()
            growth = (most_steps / player.steps) ** 2 if player.steps > 2 * play_steps else math.inf  # of the pairs
            hopeful = [
                pairs / (shared + _UNSEEN_CLUMPS * (clump or 1))
                for pairs, shared, meetings in groups.counts()
                if 2 * pairs >= shared * positions * min(1, meetings / _ENOUGH_MEETINGS) ** 3
                and (pairs + 1) * growth >= positions * _UNSEEN_CLUMPS
            ]
            if not hopeful:
                break
            if max(hopeful) >= positions:
                if clump is not None:
                    return True
                clump = player.clump(min(play_steps, _LONGEST_CLUMP))
        return False

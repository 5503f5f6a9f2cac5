"""A note on two seats that choose in turn, where their author may mean them to move at once.

A few seeded plays are run again with one event changed. That never decides an answer, so it may miss a slip.
"""

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

from zermelo.errors import ZermeloError
from zermelo.graph.graph import CHANCE
from zermelo.model import model_of
from zermelo.rules.following import Guide
from zermelo.rules.game import Game, Position
from zermelo.rules.turn import EVERYTHING, MAX_EVENTS, Ending, runaway

_PLAYS, _LONGEST_PLAY = 6, 24  # in steps


class _Event(NamedTuple):
    player: int
    options: tuple[Any, ...]
    way: int
    seeing: Any


class _Step(NamedTuple):
    position: Position
    player: int
    events: list[_Event]


def slips_in(game: Game, positions: int) -> list[str]:
    """The notes for a game with so many `positions`. `hidden=` shows that the author has thought about secrets."""
    if game.hidden is not None or game._lists_moves or game.players == 1:
        return []
    notes: list[str] = []
    with suppress(ZermeloError):  # random play may go where a fixed strategy never does
        sampler = _Sampler(game)
        for _ in range(_PLAYS):
            steps = sampler.play(game.start, 0, (), min(_LONGEST_PLAY, 2 * positions))
            notes = notes or next(([note] for step in steps if (note := _in_turn(sampler, step))), [])
    return notes


class _Sampler(Guide):
    """Follows a script of ways, and goes on at random."""

    def __init__(self, game: Game) -> None:
        self.game, self.model, self.random = game, model_of(game), Random(0)

    def play(self, position: Position, player: int, script: Sequence[int], length: int) -> list[_Step]:
        self._script, steps = list(reversed(script)), list[_Step]()
        following: Position | None = position
        while following is not None and len(steps) < length:
            steps.append(_Step(following, player, []))
            self._step = steps[-1]
            _, seat, following = self.model.follow(following, self).ending or Ending("end")
            player = (player + seat) % self.game.players
        return steps

    def pick(self, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any) -> int:
        step = self._step
        if len(step.events) >= MAX_EVENTS:
            raise runaway(f"has more than {MAX_EVENTS:,} chances and choices in a row")
        way = self._script.pop() % len(options) if self._script else self.random.randrange(len(options))
        player = CHANCE if seat == CHANCE else (step.player + seat) % self.game.players
        step.events.append(_Event(player, options, way, seeing))
        return way


def _in_turn(sampler: _Sampler, step: _Step) -> str:
    """The note for two plain choices in a row, of which the second has the same options whatever the first was."""
    for at, (first, second) in enumerate(zip(step.events, step.events[1:], strict=False)):
        are_plain = all(each.player != CHANCE and each.seeing is EVERYTHING for each in (first, second))
        if not are_plain or first.player == second.player or min(len(first.options), len(second.options)) < 2:
            continue
        before = [event.way for event in step.events[:at]]
        ways = sampler.random.sample(range(len(first.options)), min(len(first.options), 12))
        others = [sampler.play(step.position, step.player, [*before, way], 1)[0].events[at + 1 :] for way in ways]
        if all(rest and rest[0][:2] == second[:2] for rest in others):
            events = [event.options[event.way] for event in step.events[: at + 1]]
            seats = [(each.player - step.player) % sampler.game.players for each in (second, first)]
            return (
                f"{sampler.model.line_reached(step.position, events) or sampler.game.source}: Seat {seats[0]} sees "
                f"the move that seat {seats[1]} has just made. If they move at once, write "
                "`a, b = t.simultaneous(options_0, options_1)`. If it is meant to be seen, write @game(hidden=())."
            )
    return ""

"""Notes on rules that show a chooser more than their author may mean to.

A few seeded plays are run again with one event changed. That never decides an answer, so it may miss a slip.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

from zermelo.errors import ZermeloError
from zermelo.graph.graph import CHANCE
from zermelo.model import model_of
from zermelo.rules.at_once import AllBefore
from zermelo.rules.following import Guide
from zermelo.rules.game import Game, Position
from zermelo.rules.secrets import is_plain
from zermelo.rules.turn import EVERYTHING, MAX_EVENTS, Ending, runaway

_PLAYS, _LONGEST_PLAY = 6, 24  # in steps
_MOST_EVENTS, _MOST_OTHER_WAYS = 30, 4  # that are changed in one play
_STEPS_TO_A_DECISION = 4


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
    if game.hidden is not None or game._lists_moves or (game.players == 1 and not game.fields):
        return []
    notes: list[str] = []
    with suppress(ZermeloError):  # random play may go where a fixed strategy never does
        sampler, held = _Sampler(game), Counter[str]()
        for _ in range(_PLAYS):
            steps = sampler.play(game.start, 0, (), min(_LONGEST_PLAY, 2 * positions))
            notes = notes or next(([note] for step in steps if (note := _in_turn(sampler, step))), [])
            if game.fields and any(not is_plain(event.seeing) for step in steps[1:] for event in step.events):
                _count_secrets(sampler, steps, held)
        if names := [name for name in game.fields if held[name] > 0]:
            notes.append(_in_plain_sight(game, names))
    return notes


def _in_plain_sight(game: Game, names: list[str]) -> str:
    fields = f"field {names[0]!r} holds" if len(names) == 1 else f"fields {', '.join(map(repr, names))} hold"
    return (
        f"{game.source}: The {fields} an outcome or a move that seeing= does not show, but every player sees every "
        f"field. To keep a secret there, write @game(hidden={tuple(names)!r}). If it is meant to be seen, write "
        "hidden=()."
    )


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


def _count_secrets(sampler: _Sampler, steps: list[_Step], held: Counter[str]) -> None:
    """In `held`, count for each field the unseen events that it holds, and against it those that only change it."""
    places = [(number, at) for number, step in enumerate(steps[:-1]) for at in range(len(step.events))]
    for number, at in places[:_MOST_EVENTS]:
        step, event = steps[number], steps[number].events[at]
        script = [each.way for later in steps[number:] for each in later.events]
        ways = sampler.random.sample(range(len(event.options)), min(len(event.options), _MOST_OTHER_WAYS))
        plays = [
            sampler.play(step.position, step.player, [*script[:at], way, *script[at + 1 :]], _STEPS_TO_A_DECISION)
            for way in ways
        ]
        for player in set(range(sampler.game.players)) - {event.player}:
            views = [(event.options[way], _view(play, at, player)) for way, play in zip(ways, plays, strict=True)]
            seen = [(option, *view) for option, view in views if view]
            for index, (option, sights, position) in enumerate(seen):
                for other, other_sights, other_position in seen[:index]:
                    pairs = zip(cycle(sampler.game.fields), position, other_position)
                    for name, mine, theirs in pairs if sights == other_sights else ():
                        if mine != theirs:
                            held[name] += 1 if _holds(mine, theirs, option, other) else -1


def _view(play: list[_Step], changed: int, player: int) -> tuple[list[Any], list[Any]] | None:
    """What a player is shown up to their first decision under seeing= in a later step, and the fields on the way."""
    sights = []
    for number, step in enumerate(play):
        for at, event in enumerate(step.events):
            if event.player != player or (not number and at <= changed):
                continue
            if not is_plain(event.seeing):
                sights.append(event.seeing)
                if number:
                    return sights, [value for later in play[1 : number + 1] for value in later.position]
            elif not number and at - (event.seeing.unseen if type(event.seeing) is AllBefore else 0) > changed:
                return None
    return None


def _holds(one: Any, other: Any, event: Any, other_event: Any) -> bool:
    """Whether two values of a field differ by parts of the events that led to them."""
    parts, other_parts = list(_parts(one)), list(_parts(other))
    events, other_events = list(_parts(event)), list(_parts(other_event))
    if len(parts) == len(other_parts):
        pairs = [pair for pair in zip(parts, other_parts, strict=True) if pair[0] != pair[1]]
        if all(pair in zip(events, other_events, strict=False) for pair in pairs):
            return True
    if len(parts) < 2:
        return False
    rest, other_rest = (
        sorted(repr(part) for part in own if part not in (*events, *other_events)) for own in (parts, other_parts)
    )
    return rest == other_rest and any(part in events for part in parts)


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple | list | frozenset) or (isinstance(value, str) and len(value) > 1):
        for each in value:
            yield from _parts(each)
    else:
        yield value

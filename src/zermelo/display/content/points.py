"""A game in progress, one event at a time, with what each player may be told. The terminal and the page play it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import and_
from typing import Any, NamedTuple

from zermelo.display.content.moves import bare_text
from zermelo.display.content.naming import owned
from zermelo.display.content.narration import Given, Line, Narrator, Telling, name_of
from zermelo.display.content.scenes import Scene, Scenery, Tile
from zermelo.display.content.words import is_readable, plain_text
from zermelo.graph.effects import Effect, effect_of
from zermelo.graph.graph import CHANCE
from zermelo.model.tree import Event, Leaf, Tree, is_point
from zermelo.rules.board import Board
from zermelo.rules.game import Game
from zermelo.rules.printed import Printed
from zermelo.rules.secrets import is_plain, public_fields
from zermelo.rules.text import value_text
from zermelo.rules.turn import Ending
from zermelo.solution.knowledge import LookAlikes
from zermelo.solution.queries import believed, facts_of, following, in_play, variables_in
from zermelo.solution.solution import Solution

Path = tuple[int | Given, ...]


class Way(NamedTuple):
    """One way on from a point: a move, an outcome, or the rest of a step that has no events."""

    number: int
    option: Any
    label: str
    chance: Any  # None where a player decides freely


class News(NamedTuple):
    """What a way brings: lines for now, and lines that are `kept` back until a way `reveals` them."""

    lines: tuple[Line, ...]
    kept: tuple[Line, ...] = ()
    reveals: bool = False
    is_private: bool = False  # whether a move among the lines is told only to the player who made it


class Teller:
    """The narrator, the scenery and the remembered lines that all the points of a game share."""

    def __init__(self, game: Game) -> None:
        self.narrator, self.scenery = Narrator(game), Scenery(game)
        self.common: dict[Any, tuple[list[Line], Board | None]] = {}  # by situation


class Point:
    """A point in play. Players are numbered by their first seats. `start` is the point at which this step began."""

    def __init__(self, solution: Solution, teller: Teller | None = None, start: Point | None = None) -> None:
        self.solution, self.start, self._play = solution, start or self, in_play(solution)
        self.facts = facts = facts_of(solution)
        self.game, self.position, self.player = facts.game, facts.position, facts.player
        self.teller = teller or Teller(self.game)
        self.wording = self.teller.narrator.wording
        self._path: Path = tuple(map(Given, facts.events))
        self._counted = 0  # how much of the step's log lay before the last merged point
        self._behind = 0  # and how much before the last event
        self._last: tuple[int, Telling] | None = None  # the way that was last told
        self._merged: Point | None = None  # the last merged point of this step

    # Where play stands.

    @cached_property
    def _point(self) -> Tree:
        return self._play.point()

    @property
    def is_merged(self) -> bool:
        """Whether ways through the step are merged here."""
        return is_point(self._point)

    @cached_property
    def chooser(self) -> int | None:
        """Who decides here, if anyone does."""
        point = self._point
        return (
            None if isinstance(point, Leaf) or point.seat == CHANCE else (self.player + point.seat) % self.game.players
        )

    @cached_property
    def ways(self) -> list[Way]:
        """The ways on. A move that is listed twice is one way."""
        point = self._point
        if isinstance(point, Leaf):
            return [Way(0, None, "", 1)]
        ways: dict[str | int, Way] = {}
        for number, option in enumerate(point.options):
            chance = None if point.chances is None else point.chances[number]
            if chance != 0:
                label = bare_text(option) if point.seat == CHANCE else self.wording.offer(self.position, option)
                way = Way(number, option, label, chance)
                ways.setdefault(Printed.of(option) if chance is None else number, way)
        return list(ways.values())

    @property
    def is_free(self) -> bool:
        """Whether a player decides here with no fixed strategy."""
        return self.ways[0].chance is None

    @cached_property
    def lots(self) -> list[tuple[Way, Any]]:
        """The moves that best play draws from, with their chances."""
        shares = self._play.shares()
        return [(way, shares[way.number]) for way in self.ways if way.number in shares]

    @cached_property
    def played(self) -> Way:
        """The move that best play makes. Under mixed play it is, of the moves of most worth, the one played most."""
        if not self.facts.is_mixed:
            return self.lots[0][0]
        sign, shares = -1 if self.facts.objective.minimize else 1, self._play.shares()
        return max(self.ways, key=lambda way: (sign * self._play.move_value(way.number), shares.get(way.number, 0)))

    def _child(self, way: Way) -> Any:
        return self._point if isinstance(self._point, Leaf) else self._point.children[way.number]

    def ending(self, way: Way) -> Ending | None:
        """If a way ends the step, how."""
        return child.ending if isinstance(child := self._child(way), Leaf) else None

    def done_on(self, way: Way) -> Effect | None:
        """If a way ends the step or comes to a merged point: what was done since the last of those."""
        child = self._child(way)
        if not is_point(child) and not isinstance(child, Leaf):
            return None
        ending, log = child if isinstance(child, Leaf) else (Ending("again"), child.before)
        return effect_of(log[self._counted :], *ending[:2], False, self.game.players, self.player)

    def after(self, way: Way) -> Point | None:
        """The point that a way leads to, or None if the game is over."""
        ending = self.ending(way)
        if ending is not None and ending.position is None:
            return None
        onward = Point(following(self.solution, way.number), self.teller, None if ending else self.start)
        if ending is None:
            onward._path, onward._behind = (*self._path, way.number), len(self._point.log)
            onward._counted = len(onward._point.before) if onward.is_merged else self._counted  # type: ignore[union-attr]
            onward._merged = onward if onward.is_merged else self._merged
        return onward

    @property
    def place(self) -> Any:
        """At the start of a step, what tells it from every other."""
        return self.position, self.player, self._play.history()

    def place_after(self, way: Way) -> Any:
        """Where a way leads, if other ways may lead there too: to a step, or to a merged point."""
        if (ending := self.ending(way)) is not None:
            on_turn = (self.player + ending.seat) % self.game.players
            return ending.position, on_turn, self._play.history(way.number)
        return (self.position, self.player, child.place) if is_point(child := self._child(way)) else None

    # What is told.

    @cached_property
    def telling(self) -> Telling:
        """The step so far."""
        return self._tell(self._path)

    def telling_after(self, way: Way) -> Telling:
        """The step up to the event after this one."""
        if self._last is None or self._last[0] != way.number:
            is_event = isinstance(self._point, Event)
            self._last = way.number, self._tell((*self._path, way.number)) if is_event else self.telling
        return self._last[1]

    def _tell(self, path: Path) -> Telling:
        return Telling(self.position) if self.game._lists_moves else self.teller.narrator.tell(self.position, path)

    @property
    def opening(self) -> list[Line]:
        """What is said as play comes to this point."""
        is_told = self.start is self and not self._path and not self.game.hidden
        return self.teller.narrator.lines(self.telling, -1, self.player, is_merged=self.is_merged) if is_told else []

    @property
    def name(self) -> str:
        """What the rules call this choice, if anything. Moves with names of their own need no such word."""
        event = self.telling.next
        return self.wording.noun(self.position, event.options, name_of(event)) if name_of(event) and event else ""

    def spoken(self, way: Way) -> str:
        """A move in a sentence, where a bare number takes the name of the choice: `door 2`."""
        return f"{self.name} {way.label}".strip() if way.label.lstrip("-").isdecimal() else way.label

    @property
    def verb(self) -> str:
        """The verb of this event."""
        return self.telling.next.verb if self.telling.next else ""

    def news(self, way: Way) -> News:
        """The lines that are told, or kept back, when play takes a way."""
        if self.game._lists_moves:
            phrases = [] if self.chooser is None else [self.wording.phrase(self.position, way.option)]
            return News(tuple([Line("move", self.chooser, *phrase) for phrase in phrases]))
        narrator, telling = self.teller.narrator, self.telling_after(way)
        last, is_merged = len(telling.events) - 1, self.is_merged or self._merged is not None
        lines = narrator.lines(telling, last, self.player, is_merged=is_merged) if way.label else []
        own = tuple(lines[:1]) * (self.chooser is not None)
        if self.has_secrets:
            ending = self.ending(way)
            kept = tuple(self._all_lines(telling, self.player)) if ending else ()
            return News(own + self._in_the_open(ending), kept, self.reveals(way), True)
        if self.verb != "simultaneous":
            return News(tuple(lines))
        if telling.events[last].seat < self.game.players - 1:
            return News(own, is_private=True)
        together = range(last + 1 - self.game.players, last + 1)
        return News(
            own, tuple([each for at in together for each in narrator.lines(telling, at, self.player)]), True, True
        )

    def _all_lines(self, telling: Telling, player: int) -> Iterator[Line]:
        for at in range(-1 if self.game.hidden else 0, len(telling.events)):
            yield from self.teller.narrator.lines(telling, at, player, is_secret=True)

    def _in_the_open(self, ending: Ending | None) -> tuple[Line, ...]:
        """The lines that tell the public fields, which are all that a step tells in a game with hidden ones."""
        if not self.game.hidden or ending is None or ending.position is None:
            return ()
        old, new = (dict(zip(self.game.fields, each, strict=True)) for each in (self.position, ending.position))
        names = [name for name in public_fields(self.game) if old[name] != new[name]] or public_fields(self.game)
        tiles = self.teller.scenery.tiles({name: new[name] for name in names}, self.player + ending.seat)
        mover = self.player if self.teller.narrator.seats_turn else None
        return tuple([Line("outcome", mover if who is None else who, name or "now", text) for who, name, text in tiles])

    @cached_property
    def scene(self) -> Scene:
        """What every player sees."""
        scene = self.teller.scenery.scene(self.position, self.player, self._variables)
        return scene if self.has_secrets else scene.with_board(self.telling.board)

    @property
    def own_scene(self) -> Scene:
        """What the chooser sees."""
        if not self.has_secrets:
            return self.scene
        is_bare = not self.game.fields and self.game.show is None
        seen = {
            name: value for name, value in self._seen if name in (self.game.hidden or ()) or (is_bare and len(name) > 1)
        }
        return self.teller.scenery.scene(self.position, self.player, seen).with_board(self._common[1])

    def last_scene(self, way: Way) -> Scene:
        """What is seen once a way has ended the game."""
        if self.game._lists_moves:
            return self.scene
        live = self._variables if self.is_merged or self._merged else None
        scene = self.teller.scenery.last_scene(telling := self.telling_after(way), self.player, live)
        if self.has_secrets and not scene.drawings:
            scene = scene.with_board(telling.board)
        if not self.has_secrets or scene.tiles or scene.drawings:
            return scene
        outcomes = [line for line in self._all_lines(telling, self.player) if line.kind == "outcome"]
        names = Counter((line.who, line.head) for line in outcomes)
        return Scene(tuple([Tile(who, head, text) for _, who, head, text, _ in outcomes if names[who, head] == 1]))

    def closing_scene(self, way: Way) -> Scene | None:
        """If a way reveals a step's secrets and play goes on: the last board that the step said, face up."""
        ending = self.ending(way)
        if ending is None or ending.position is None or not self.has_secrets or not self.reveals(way):
            return None
        if (board := self.telling_after(way).board) is None:
            return None
        return self.teller.scenery.scene(ending.position, self.player + ending.seat).with_board(board)

    @cached_property
    def _variables(self) -> dict[str, Any]:
        """The fields and the rules' own live variables, as they were at the last merged point."""
        if not self.is_merged:
            return self._merged._variables if self._merged else {}
        names = [*self.game.fields, *(name.removesuffix("_now") for name in variables_in(self.solution))]
        found = {name: self.telling.scopes[0][name] for name in names if name in self.telling.scopes[0] and name != "_"}
        return {name: value for name, value in found.items() if name in self.game.fields or is_readable(value)}

    # Secrets.

    @cached_property
    def has_secrets(self) -> bool:
        """Whether this step keeps anything from anyone."""
        return self._play.has_secrets() if self.start is self else self.start.has_secrets

    def settles(self, way: Way) -> bool:
        """Whether no secret is left after a way, so that the totals can give none away."""
        if (ending := self.ending(way)) is None:
            return not self.has_secrets
        if ending.position is None or not self.game.hidden:
            return True
        return facts_of(following(self.solution, way.number)).is_known

    def reveals(self, way: Way) -> bool:
        """Whether the secrets are told after a way. One that could be worked out is kept while it is still in play."""
        if (ending := self.ending(way)) is None or ending.position is None:
            return ending is not None
        places = [self.game.fields.index(name) for name in self.game.hidden or ()]
        return self.settles(way) and all(ending.position[at] == self.game.start[at] for at in places)

    @property
    def sight(self) -> str:
        """What the chooser is shown by seeing=, as a sentence."""
        parts = [f"{owned(name)[1] * (len(name) > 1)} {plain_text(value)}".strip() for name, value in self._seen]
        return f"You see: {', '.join(parts)}." if parts else ""

    @property
    def _seen(self) -> list[tuple[str, Any]]:
        """The parts of seeing=, with their names."""
        event = self.telling.next
        if event is None or event.seeing is None or is_plain(event.seeing):
            return []
        names = event.naming.shown if event.verb == "choose" else ()
        if len(names) > 1 and type(event.seeing) is tuple and event.seeing:
            is_whole = len(names) == len(event.seeing)  # as it may not be after a star
            return list(zip(names if is_whole else (names[0], *[""] * len(event.seeing)), event.seeing, strict=False))
        return [(names[0] if len(names) == 1 else "", event.seeing)]

    @property
    def known(self) -> list[Line]:
        """Of the lines that this step keeps back, those that give nothing away to the chooser."""
        if not self.has_secrets or self.telling.next is None:
            return []
        seeing, real = self.telling.next.seeing, set(self._all_lines(self.telling, self.player))
        shown = set(_texts(seeing))  # what they could only work out is left for them to work out
        return [
            line
            for line in self._common[0]
            if line in real and (line.kind != "move" or line.who != self.chooser)
            if is_plain(seeing) or line.kind == "said" or line.text in shown
        ]

    @property
    def _common(self) -> tuple[list[Line], Board | None]:
        """The lines so far, and the board, that are the same whatever the chooser cannot see."""
        key = alike.key if (alike := self._look_alikes) else None
        if key is None or key not in self.teller.common:
            worlds = alike.worlds() if alike else [(self.position, self.player, self.facts.events)]
            tell = self.teller.narrator.tell
            tellings = [(tell(position, [*map(Given, events)]), player) for position, player, events in worlds]
            first, *others = [list(self._all_lines(*each)) for each in tellings]
            counts, lines = reduce(and_, map(Counter, others), Counter(first)), []
            for line in first:
                lines += [line] * (counts[line] > 0)
                counts[line] -= 1
            is_one = len({str(telling.board) for telling, _ in tellings}) == 1
            self.teller.common[key] = lines, tellings[0][0].board if is_one else None
        return self.teller.common[key]

    @cached_property
    def _look_alikes(self) -> LookAlikes | None:
        return self._play.look_alikes()

    def alike(self) -> tuple[Any, Any] | None:
        """If the chooser cannot tell this decision from others: a key that they share, and the chance of this one."""
        alike = self._look_alikes
        return None if alike is None else ((alike.key, repr(self.scene)), alike.chance)

    def redrawn(self) -> list[tuple[Point, Any]]:
        """The decisions that the chooser cannot tell from this one and thinks possible, with their weights."""
        possible = believed(self.solution) if self._look_alikes else []
        return [(Point(each, self.teller, self.start), weight) for each, weight in possible]

    def untold(self) -> tuple[Effect, Effect]:
        """What the step had done by its last event, and what of it is in the totals already."""
        players, log = self.game.players, self._point.log
        behind, counted = (
            effect_of(log[:end], "again", 0, False, players, self.player) for end in (self._behind, self._counted)
        )
        return behind, counted


def _texts(seen: Any) -> Iterator[str]:
    yield from (plain_text(seen), value_text(seen))
    for part in seen if isinstance(seen, tuple | frozenset) else ():
        yield from _texts(part)

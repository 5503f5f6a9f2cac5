"""Run the rules as they were written along one way through a step, and put what happens into lines for a person."""

import inspect
import os
import sys
from collections.abc import Sequence
from functools import cached_property
from types import FrameType
from typing import Any, NamedTuple

from zermelo.display.content.moves import wording_of
from zermelo.display.content.naming import Naming, draw_text, naming_at, owned, source_at
from zermelo.display.content.words import item_text, plain_text
from zermelo.errors import RulesError
from zermelo.graph.graph import CHANCE
from zermelo.model import Model, model_of
from zermelo.model.reading.verb_calls import verb_calls
from zermelo.rules.board import Board
from zermelo.rules.cards import Card
from zermelo.rules.faces import Roll
from zermelo.rules.following import Follower, Guide
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.printed import index_printed
from zermelo.rules.shown_cards import as_shown
from zermelo.rules.turn import EVERYTHING, Ending, Turn
from zermelo.simulations.meanings import outside_draws
from zermelo.support.notes import is_users

_VERB_FILES = (Turn.flip.__code__.co_filename, Follower.roll.__code__.co_filename)
_DRAW_FILES = os.path.join(os.path.dirname(_VERB_FILES[0]), "uniform", "")
_MOST_SUMMED = 5  # dice that are drawn for one sum
_NOUNS = {"flips": "heads", "deal": "cards"}
INNER_COMPARISON = "a comparison in"  # begins the name of an event that a function such as `max` makes of a draw


class Line(NamedTuple):
    """One thing to tell. A move reads "You {head} {text}", an outcome "{head}: {text}", and what is said is `text`."""

    kind: str  # "move", "outcome" or "said"
    who: int | None  # the player whom it concerns, if it is clear
    head: str
    text: str
    dice: tuple[int, ...] = ()  # the faces of a throw of ordinary dice; all 0 if the rules get only their sum


class Given(NamedTuple):
    """In a path, an event that is known by its value and not by its index."""

    value: Any


class Heard:
    """An event, the way that it went, and all that the rules said before the next one."""

    __slots__ = ("chances", "index", "naming", "options", "said", "seat", "seeing", "verb")

    def __init__(
        self, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any, verb: str, naming: Naming
    ) -> None:
        self.options, self.chances, self.seat, self.seeing = options, chances, seat, seeing
        self.verb, self.naming = verb, naming
        self.index, self.said = 0, list[Any]()


class Telling:
    """One run of a step, as far as its ending or the event that comes `next`."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.opening: list[Any] = []  # what was said before the first event
        self.events: list[Heard] = []
        self.next: Heard | None = None
        self.final: Position | None = None
        self.scopes: list[dict[str, Any]] = [{}]  # the variables where it stopped, from the rules' own inwards

    @property
    def board(self) -> Board | None:
        """The last board that was said."""
        return self.board_after(len(self.events))

    def board_after(self, count: int) -> Board | None:
        """The last board that had been said after so many events."""
        said = (*self.opening, *[each for event in self.events[:count] for each in event.said])
        return next((each for each in reversed(said) if isinstance(each, Board)), None) if said else None


class Narrator(Guide):
    """Listens to the rules. Past the end of its path it stops, unless a subclass says in `_unplanned` how to go on."""

    def __init__(self, game: Game) -> None:
        self.game, self.wording, self._players = game, wording_of(game), game.players
        self._model, self._code = model_of(game), inspect.unwrap(game.rules).__code__

    def tell(self, position: Position, path: Sequence[int | Given]) -> Telling:
        """What happens when the events of a step go these ways."""
        telling = self._telling = Telling(position)
        self._path, self._said = path, telling.opening
        self._model.follow(position, self)
        return telling

    def lines(
        self, telling: Telling, at: int, player: int, *, is_merged: bool = False, is_secret: bool = False
    ) -> list[Line]:
        """The lines of one event and what was said after it, or with -1 of what was said first."""
        who = None if is_merged else self._concerned(telling.events[: at + 1], player)
        said = telling.opening if at < 0 else telling.events[at].said
        lines = [Line("said", who, "", each) for each in said if isinstance(each, str)]
        if at < 0:
            return lines
        event = telling.events[at]
        if event.seat != CHANCE:
            chooser, option = (player + event.seat) % self._players, event.options[event.index]
            return [Line("move", chooser, *self.wording.phrase(telling.position, option, name_of(event))), *lines]
        outcomes = self._outcomes(event, who, player) if len(event.options) > 1 or event.naming.is_direct else []
        is_retold = (event.verb == "flip" and said) or (event.verb == "chance" and lines and not is_secret)
        return lines if is_retold else outcomes + lines

    @cached_property
    def seats_turn(self) -> bool:
        """Whether the rules ever pass the turn."""
        return self.game._lists_moves or any(call.verb == "pass_turn" for call in verb_calls(self.game))

    def _concerned(self, events: list[Heard], player: int) -> int | None:
        """Whoever chose last in the step, or else the player on turn."""
        if self._players == 1:
            return None
        for event in reversed(events):
            if event.seat != CHANCE:
                is_open = event.verb == "choose" and event.seeing is EVERYTHING
                return (player + event.seat) % self._players if is_open else None
        return player if self.seats_turn and not self.game.hidden else None

    def _outcomes(self, event: Heard, who: int | None, player: int) -> list[Line]:
        outcome, verb, naming = event.options[event.index], event.verb, event.naming
        if len(naming.outcomes):
            outcome = item_text(naming.outcomes[outcome], event.index)
        if verb in ("uniform", "faces", "shuffle") or naming.is_written:
            return [Line("outcome", who, naming.argument or "draw", plain_text(outcome))]
        noun = _NOUNS.get(verb, verb)
        if verb == "flip" and not naming.is_direct:
            if naming.argument is None and not naming.names:
                return [Line("outcome", who, "coin", "heads" if outcome else "tails")]
            noun = naming.argument if len(naming.argument or "") > 1 else noun  # type: ignore[assignment]
        parts = [(name, outcome) for name in naming.names[:1]] or [("", outcome)]
        if len(naming.names) > 1:
            is_spread = naming.is_direct and type(outcome) is tuple and len(outcome) == len(naming.names)
            parts = list(zip(naming.names, outcome, strict=True)) if is_spread else [(", ".join(naming.names), outcome)]
        lines = []
        for name, value in parts:
            seat, words = owned(name) if self._players == 2 else (None, name.replace("_", " "))
            head = (
                noun
                if not words
                else words
                if naming.is_direct
                else noun + f" for {words}" * (len(words) > 1 and words != noun)
            )
            whose = who if seat is None else (player + seat) % 2
            lines.append(Line("outcome", whose, head, plain_text(value), _faces(event, value)))
        return lines

    def _unplanned(self, event: Heard) -> int | None:
        self._telling.next = event
        self._read_scopes()
        return None

    def pick(self, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any) -> int | None:
        event, events = Heard(options, chances, seat, seeing, *self._called(options)), self._telling.events
        way = self._path[len(events)] if len(events) < len(self._path) else self._unplanned(event)
        if isinstance(way, Given):
            given = way.value
            if (way := index_printed(options, given)) is None:
                way = options.index(given) if given in options else 0
        if way is not None:
            event.index, self._said = way, event.said
            events.append(event)
        return way

    def _called(self, options: tuple[Any, ...]) -> tuple[str, Naming]:
        """The verb of the event that `pick` is asked about, and what the rules call its result."""
        frame: Any = sys._getframe(2)
        while frame.f_code.co_filename in _VERB_FILES:
            verb, inner, frame = frame.f_code.co_name, frame, frame.f_back
        while frame.f_code.co_filename.startswith(_DRAW_FILES) or frame.f_code.co_filename in _VERB_FILES:
            verb, frame = "uniform", frame.f_back
        naming = _look_at_draw(frame, options) if verb == "uniform" else naming_at(frame, self._code)
        if frame.f_code is Card.turn_up.__code__:
            verb, naming = "shuffle", Naming(argument="card")
        if verb == "_faces":
            verb, naming = "faces", _face_rolled(inner.f_locals["roll"])
        return verb, naming

    def hears(self, said: Any) -> None:
        self._said.append(said if isinstance(said, Board) else str(said))

    def ends(self, ending: Ending, final: Any) -> None:
        if final is not None:
            self._telling.final = _as_position(final, self._telling.position, self.game.fields)
        elif ending.position is None:
            self._read_scopes()

    def _read_scopes(self) -> None:
        scopes: list[dict[str, Any]] = []
        frame: FrameType | None = sys._getframe()
        while frame and (frame := frame.f_back) and frame.f_code is not Model.follow.__code__:
            if is_users(frame.f_code.co_filename):
                scopes.insert(0, dict(frame.f_locals))
        if self.game._decks.lie_face_down:
            scopes = [{name: as_shown(value) for name, value in scope.items()} for scope in scopes]
        self._telling.scopes = scopes or [{}]


def _look_at_draw(frame: FrameType, outcomes: tuple[Any, ...]) -> Naming:
    """An event that a uniform draw makes is named by the expression that looks at the draw, such as `r < 0.2`."""
    text = draw_text(source_at(outside_draws(frame)))
    is_inner = type(outcomes[0]) is bool and text.endswith(")") and not {"<", ">"} & set(text)
    return Naming(argument=f"{INNER_COMPARISON} {text.partition('(')[0]}(...)" if is_inner else text)


def _face_rolled(roll: Roll) -> Naming:
    face, counts, ((pool, faces, _), *others), rest, step, _ = roll
    is_mixed = step > 0 and any(kind[0] == pool for kind in (*others, *rest))  # so each size has its own event
    dice = f"{f'{faces + face - 1}-sided ' * is_mixed}dice{f' of pool {pool + 1}' * (len(counts) > 1)}"
    return Naming(argument=f"{dice} that show {face}")


def name_of(event: Heard | None) -> str:
    """What the rules call a choice, if that says more than "move"."""
    if event is None or event.seat == CHANCE or not event.naming.is_direct:
        return ""
    names = event.naming.names[event.seat : event.seat + 1] if event.verb == "simultaneous" else event.naming.names
    words = owned(names[0])[1] if len(names) == 1 else ""
    return words if len(words) > 1 and words not in ("move", "choice", "option", "action", "pick") else ""


def _faces(event: Heard, value: Any) -> tuple[int, ...]:
    if event.verb == "roll" and 0 < (dice := event.options[0]) <= _MOST_SUMMED and event.options[-1] == 6 * dice:
        return (value,) if dice == 1 else (0,) * dice
    if event.verb == "dice" and max(event.options[-1], default=0) == 6:
        return value if type(value) is tuple else (value,)
    return ()


def _as_position(final: Any, like: Position, fields: tuple[str, ...]) -> Position:
    """With one field, its bare value will do."""
    is_listed = isinstance(final, tuple | list)
    if len(fields) == 1:
        is_wrapped = is_listed and len(final) == 1 and isinstance(final[0], tuple | list) >= isinstance(like[0], tuple)
        return (final[0] if is_wrapped else final,)
    if not is_listed or len(final) != len(fields):
        raise RulesError(
            f"final= is a position, with a value for each field of ({', '.join(fields)}), not {brief(final)}."
        )
    return tuple(final)

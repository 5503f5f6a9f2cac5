"""A game: one function, and the settings that it is played with."""

from __future__ import annotations

import copy
import inspect
from collections import namedtuple
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

from zermelo.errors import RulesError, SettingError, unknown
from zermelo.rules.alike import Alike
from zermelo.rules.decks import Decks
from zermelo.rules.frozen import frozen, thawed
from zermelo.rules.printed import Printed
from zermelo.support.pickling import HoldsCode

Position = tuple[Any, ...]
Rules = Callable[..., Any]
MoveNamer = Callable[..., str | None]

_UNSET = inspect.Parameter.empty


class Game(HoldsCode):
    """Rules with their settings. Call it with settings by name to get the same game with those changed."""

    _lists_moves = False  # whether the game is impartial
    is_from_file = False  # whether it was read as data, and so has no rules of a user's
    _is_simulation = False  # whether it is played by one call of a function that was written without Zermelo
    _written: Game | None = None  # the game whose draws from a generator have become verbs in this one
    _unseen_verbs: frozenset[str] = frozenset()  # that the rules may call through Zermelo's code, and not their own
    _draws_unseen = False  # whether working out the arguments of a verb may make a draw, with no mention of `t`
    _decks = Decks()
    _alike = Alike()
    _is_rounded = False  # whether some number in its file may be a rounded one, so that no answer is exact
    hidden: tuple[str, ...] | None = None  # the fields that nobody sees, if the rules say
    stage: Callable[..., Any] | None = None  # of a position: a number that never falls
    name_move: MoveNamer | None = None  # of a move: what a player calls it
    _symmetry_sample = 0  # at how many positions `canonical` was tested for a solution, if not at all of them
    _player_names: tuple[str, ...] = ()  # if the game has its own

    def __init__(
        self,
        rules: Rules,
        *,
        players: int | Callable[..., int] = 1,
        maximize: str | None = None,
        minimize: str | None = None,
        start: Callable[..., Mapping[str, Any]] | None = None,
        canonical: Callable[..., Any] | None = None,
        show: Callable[..., Any] | None = None,
    ) -> None:
        if not hasattr(inspect.unwrap(rules), "__code__"):
            raise RulesError(
                f"The rules must be a function, not {brief(rules)}. Write one with def, and give it what varies as "
                "keyword-only parameters."
            )
        self.rules = rules
        self.name: str = rules.__name__
        self.__doc__ = rules.__doc__
        self.maximize, self.minimize = maximize, minimize
        self.canonical, self.show = canonical, show
        self._players, self._start = players, start
        self._changed: dict[str, Any] = {}
        arguments = self._arguments()
        self._defaults = {argument.name: argument.default for argument in arguments}
        self.fields = tuple(argument.name for argument in arguments if argument.kind != argument.KEYWORD_ONLY)

    def _arguments(self) -> list[inspect.Parameter]:
        """The arguments of the rules that are settings."""
        arguments = list(inspect.signature(self.rules).parameters.values())
        if not arguments or arguments[0].kind == arguments[0].KEYWORD_ONLY:
            raise RulesError(f"{self.source}: the rules take the turn first, as in `def {self.name}(t, score=0)`.")
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in arguments):
            raise RulesError(f"{self.source}: name each field and parameter; * and ** arguments have no names.")
        return arguments[1:]

    def __call__(self, /, *unnamed: Any, **settings: Any) -> Self:
        if unnamed:
            raise SettingError(f"Give the settings of {self.name} by name: {', '.join(self._defaults)}.")
        for name in settings:
            if name not in self._defaults:
                raise unknown(f"setting of {self.name} called", name, self._defaults)
        if self._alike.listed is not None and not self._alike.settings.isdisjoint(settings):
            return self._alike.listed(**settings)  # type: ignore[return-value]
        changed = copy.copy(self)
        changed._changed = self._changed | settings
        if self._alike.listed is not None:
            changed._alike = self._alike._replace(listed=self._alike.listed(**settings))
        return changed

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles leave out what was worked out from the settings."""
        kind = type(self)
        return {key: value for key, value in vars(self).items() if type(getattr(kind, key, 0)) is not cached_property}

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={value!r}' for name, value in self._changed.items())})"

    @property
    def source(self) -> str:
        """Where the rules are written."""
        code = inspect.unwrap(self.rules).__code__
        return f"{code.co_filename}, line {code.co_firstlineno}"

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """The keyword-only settings."""
        values = self._defaults | self._changed
        return self._all_set({name: value for name, value in values.items() if name not in self.fields})

    @cached_property
    def start(self) -> Position:
        """The position that play starts from."""
        position = tuple(map(frozen, self._given_start()))
        for name, value in zip(self.fields, position, strict=True):
            if not is_hashable(value):
                kind = SettingError if name in self._changed else RulesError
                raise kind(f"{self.source}: {unhashable_field(name, value)}")
        return position

    def _given_start(self) -> Position:
        """The start before it is frozen."""
        computed = {} if self._start is None else self._from_parameters(self._start, "start")
        if not isinstance(computed, Mapping):
            raise RulesError(f"{self.source}: start= must return a dict from field to value, not {computed!r}.")
        for name in computed:
            if name not in self.fields:
                raise RulesError(f"{self.source}: in start=: {unknown('field', name, self.fields)}")
        values = self._defaults | dict(computed) | self._changed
        return tuple(self._all_set({name: values[name] for name in self.fields}).values())

    @property
    def settings(self) -> dict[str, Any]:
        """The start position and the parameters, by name."""
        return dict(zip(self.fields, self.start, strict=True)) | self.parameters

    @cached_property
    def players(self) -> int:
        """How many play."""
        count = self._from_parameters(self._players, "players") if callable(self._players) else self._players
        if not isinstance(count, int) or count < 1:
            raise RulesError(f"{self.source}: players= must be a whole number, at least 1, not {count!r}.")
        return count

    @cached_property
    def named(self) -> Callable[[Position], Any]:
        """Turns a position into a tuple whose fields can be read by name."""
        make = namedtuple("Position", self.fields, rename=True)._make  # type: ignore[attr-defined]
        return lambda position: make(thawed(position))

    def _functions(self) -> list[Any]:
        """The user's code that exploring runs."""
        return [self.rules, self.canonical]

    def _objective_called(self, name: str) -> str:
        """What a name given to `maximize=` or `minimize=` stands for. Only a file has names of its own."""
        return name

    def _played_for(self, name: str, minimize: bool) -> Self:
        """The game that is solved for an objective. Only in a file's game does that depend on the objective."""
        return self

    def _check_player(self, player: Any) -> None:
        if player not in range(self.players):
            raise SettingError(f"There is no player {player!r}: {self.name} has {self.players}, counted from 0.")

    def moved(self, position: Position, changes: Mapping[str, Any]) -> Position:
        """`position` with some fields changed."""
        self._alike.check_lengths(changes)
        for name, value in changes.items():
            if name in self.parameters:
                raise SettingError(f"{name!r} is a parameter, not a field. Solve {self.name}({name}=...) instead.")
            if name not in self.fields:
                raise unknown("field", name, self.fields)
            if not is_hashable(frozen(value)):
                raise SettingError(unhashable_field(name, value))
        return tuple(frozen(changes.get(name, value)) for name, value in zip(self.fields, position, strict=True))

    def describe(self, position: Position) -> str:
        """A position as `name=value` pairs."""
        return described(self.fields, position)

    def picture(self, position: Position, *, player: int = 0) -> str:
        """A position as text for a person, with `player` in seat 0."""
        return self.describe(position) if self.show is None else str(self._shown(position, player))

    def _shown(self, position: Position, player: int) -> Any:
        """What `show` returns. It also gets what it names of the parameters, `player` and `start`."""
        assert self.show is not None
        offered = {"player": player, "start": thawed(self.start)} | self.parameters
        try:
            named = {name: offered[name] for name in self._show_names if name in offered}
            return self.show(*thawed(position), **named)
        except Exception as error:
            raise RulesError(f"{self.source}: show= failed at {self.describe(position)}: {error!r}") from error

    @cached_property
    def _show_names(self) -> list[str]:
        """The arguments of `show` that are given by name."""
        arguments = inspect.signature(self.show).parameters.values() if self.show else ()
        return [
            each.name
            for at, each in enumerate(arguments)
            if each.kind == each.KEYWORD_ONLY or (each.name == "player" and at >= len(self.fields))
        ]

    def _move_called(self, position: Position, move: Any) -> str:
        """What `name_move` calls a move, or "". It also gets what it names of the fields and parameters."""
        if self.name_move is None:
            return ""
        offered = dict(zip(self.fields, position, strict=True)) | self.parameters
        try:
            name = self.name_move(move, **{name: offered[name] for name in self._namer_names if name in offered})
        except Exception as error:
            where = f"{brief(move)} at {self.describe(position)}"
            raise RulesError(f"{self.source}: name_move= failed for the move {where}: {error!r}") from error
        return "" if name is None else " ".join(str(name).split())

    @cached_property
    def _namer_names(self) -> list[str]:
        """The arguments of `name_move` that follow the move."""
        return list(inspect.signature(self.name_move).parameters)[1:] if self.name_move else []

    def _all_set(self, values: dict[str, Any]) -> dict[str, Any]:
        for name, value in values.items():
            if value is _UNSET:
                raise SettingError(f"{name!r} has no default in {self.name}, so give it a value: {name}=...")
        return values

    def _from_parameters(self, function: Callable[..., Any], role: str) -> Any:
        """Call `function` with the parameters that it names."""
        wanted: dict[str, Any] = {}
        for name, argument in inspect.signature(function).parameters.items():
            if argument.kind == argument.VAR_KEYWORD:
                wanted |= self.parameters
            elif name in self.parameters:
                wanted[name] = self.parameters[name]
            elif argument.default is _UNSET:
                raise RulesError(f"{self.source}: in {role}=: {unknown('parameter', name, self.parameters)}")
        try:
            return function(**wanted)
        except SettingError:
            raise
        except Exception as error:
            raise RulesError(f"{self.source}: {role}= failed for {wanted}: {error!r}") from error


def described(fields: tuple[str, ...], position: Position) -> str:
    """A position as `name=value` pairs."""
    return ", ".join(f"{name}={brief(value)}" for name, value in zip(fields, position, strict=False)) or "the start"


def brief(value: Any) -> str:
    """A value's repr, cut short enough for a message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return "(too long to print)"
    return text if len(text) <= 200 else text[:197] + "..."


def as_key(option: Any) -> Any:
    """An option that can be a dict's key: lists become tuples."""
    if is_hashable(option):
        return option
    return tuple(map(as_key, option)) if isinstance(option, list | tuple) else Printed.of(option)


def key_of(option: Any) -> Any:
    """What equal options share, even if they cannot be hashed."""
    return option if is_hashable(option) else Printed.of(option)


def is_hashable(value: Any) -> bool:
    """Whether a value can be part of a position."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def unhashable_field(name: str, value: Any) -> str:
    """Why a value cannot be part of a position."""
    return (
        f"The field {name!r} holds {brief(value)}, which a position cannot hold. Use numbers, text, frozen "
        "dataclasses, and tuples, lists, sets and dicts of those. A defaultdict needs a class, such as int, to fill it."
    )

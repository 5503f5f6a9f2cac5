"""Which of a game's settings may be shown in a file or a notebook, which others may see."""

import inspect
from collections.abc import Collection
from numbers import Number
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.model.reading.links import codes_in, instructions
from zermelo.rules.game import Game
from zermelo.rules.titles import title_of


def unused_settings(game: Game) -> set[str]:
    """The parameters that the game's functions take, but never read."""
    game, taken, read = game._written or game, set[str](), set[str]()
    for function in (*game._functions(), game.show, game.name_move, game.stage, game._start, game._players):
        if code := getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None:
            if code.co_flags & inspect.CO_VARKEYWORDS:
                return set()
            taken.update(code.co_varnames, code.co_cellvars)
            loads = [step.argval for each in codes_in(code) for step in instructions(each) if "LOAD_" in step.opname]
            read.update(
                name for each in loads for name in (each if type(each) is tuple else [each]) if type(name) is str
            )
    return (taken - read) & (game._defaults.keys() - set(game.fields))


def withheld_settings(game: Game) -> set[str]:
    """The parameters that others are not shown: those that are unused, or may hold more than the rules read."""
    return unused_settings(game) | {name for name, each in game.parameters.items() if not _is_plain(each)}


def shared_title(game: Game, varied: Collection[str] = ()) -> str:
    """A game's title for a file or a notebook, which others may see."""
    return title_of(game, withheld_settings(game).union(varied))


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return not any(isinstance(key, str) for key in value) and _is_plain(list(value.items()))
    if type(value) in (tuple, list, set, frozenset):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, Number | str | range) or holds_symbol(value)

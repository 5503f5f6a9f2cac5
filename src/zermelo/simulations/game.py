"""A simulation as a game. Its code is translated anew for each solve, so that its globals are read afresh."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from zermelo.errors import RulesError
from zermelo.rules.game import Game, brief

RNG = "rng"


class Simulated(Game):
    """A game whose `rules` are a simulation, and so take no turn. Only its translation can be explored."""

    _is_simulation = True
    _is_shortened = True  # whether its translation may keep less of its counters and lists than it does itself

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        inner = function
        while isinstance(inner, partial):
            inner = inner.func
        super().__init__(inner, maximize="payoff")

    def _arguments(self) -> list[inspect.Parameter]:
        given = inspect.signature(self._function).parameters.values()
        named = [each for each in given if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        return [each.replace(kind=each.KEYWORD_ONLY) for each in named]

    def _all_set(self, values: dict[str, Any]) -> dict[str, Any]:
        is_given = values.get(RNG) is not None and values[RNG] is not inspect.Parameter.empty
        return super()._all_set({name: value for name, value in values.items() if name != RNG or is_given})

    def _functions(self) -> list[Any]:
        return [self._function]


def from_simulation(function: Callable[..., Any]) -> Game:
    """The game that `function` plays once, with draws from `random` or NumPy. Its arguments are the parameters."""
    inner = function
    while isinstance(inner, partial):
        inner = inner.func
    if not callable(inner) or not hasattr(inspect.unwrap(inner), "__code__"):
        raise RulesError(f"from_simulation takes a function that plays one game, not {brief(function)}.")
    code = inspect.unwrap(inner).__code__
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise RulesError(
            f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name} yields or is async. "
            "A simulation plays one whole game, and returns what happened."
        )
    return Simulated(function)

"""The decorators `@game` and `@impartial`, which turn a function into a game."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, overload

from zermelo.errors import RulesError, unknown
from zermelo.rules.game import Game, MoveNamer, Rules, brief
from zermelo.rules.impartial import Impartial


@overload
def game(rules: Rules, /) -> Game: ...
@overload
def game(
    *,
    players: int | Callable[..., int] = ...,
    maximize: str | None = ...,
    minimize: str | None = ...,
    start: Callable[..., Mapping[str, Any]] | None = ...,
    canonical: Callable[..., Any] | None = ...,
    show: Callable[..., Any] | None = ...,
    hidden: str | Iterable[str] | None = ...,
    stage: Callable[..., Any] | None = ...,
    name_move: MoveNamer | None = ...,
) -> Callable[[Rules], Game]: ...
def game(
    rules: Rules | None = None,
    /,
    *,
    players: int | Callable[..., int] = 1,
    maximize: str | None = "payoff",
    minimize: str | None = None,
    start: Callable[..., Mapping[str, Any]] | None = None,
    canonical: Callable[..., Any] | None = None,
    show: Callable[..., Any] | None = None,
    hidden: str | Iterable[str] | None = None,
    stage: Callable[..., Any] | None = None,
    name_move: MoveNamer | None = None,
) -> Game | Callable[[Rules], Game]:
    """Declare a function that plays one step as a game."""
    if minimize is not None:
        if maximize not in (None, "payoff"):
            raise RulesError("Give maximize= or minimize=, not both.")
        maximize = None
    if rules is not None and not callable(rules):
        raise RulesError("Name the arguments of @game, as in @game(players=2).")

    def declare(rules: Rules) -> Game:
        declared = Game(
            rules, players=players, maximize=maximize, minimize=minimize, start=start, canonical=canonical, show=show
        )
        if hidden is not None:
            declared.hidden = _hidden_fields(declared, hidden)
        if not (stage is None or callable(stage)):
            raise RulesError(f"{declared.source}: stage= takes a function of the position's fields, not {stage!r}.")
        declared.stage, declared.name_move = stage, _checked_namer(declared, name_move)
        return declared

    return declare if rules is None else declare(rules)


def _checked_namer(declared: Game, name_move: MoveNamer | None) -> MoveNamer | None:
    """`name_move`, if it takes the move and then only parameters and fields that every player sees."""
    if name_move is None:
        return None
    if not inspect.isfunction(name_move) or not name_move.__code__.co_argcount:
        raise RulesError(
            f"{declared.source}: name_move= takes a function of the move, as in "
            f'name_move=lambda lane: f"lane {{lane + 1}}", not {brief(name_move)}.'
        )
    for argument in list(inspect.signature(name_move).parameters.values())[1:]:
        if argument.name in (declared.hidden or ()):
            raise RulesError(f"{declared.source}: name_move= cannot read {argument.name!r}, which is hidden.")
        if argument.name not in declared._defaults and argument.default is argument.empty:
            cause = unknown("setting", argument.name, declared._defaults)
            raise RulesError(f"{declared.source}: in name_move=: {cause}")
    return name_move


def _hidden_fields(declared: Game, hidden: Any) -> tuple[str, ...]:
    if not isinstance(hidden, Iterable):
        raise RulesError(f'{declared.source}: hidden= names fields, as in hidden=("deck",), not {hidden!r}.')
    names = hidden.replace(",", " ").split() if isinstance(hidden, str) else list(hidden)
    for name in names:
        if name not in declared.fields:
            raise RulesError(f"{declared.source}: in hidden=: {unknown('field', name, declared.fields)}")
    return tuple([name for name in declared.fields if name in names])


@overload
def impartial(rules: Rules, /) -> Impartial: ...
@overload
def impartial(
    *,
    start: Callable[..., Mapping[str, Any]] | None = ...,
    canonical: Callable[..., Any] | None = ...,
    show: Callable[..., Any] | None = ...,
    misere: bool = ...,
    name_move: MoveNamer | None = ...,
) -> Callable[[Rules], Impartial]: ...
def impartial(
    rules: Rules | None = None,
    /,
    *,
    start: Callable[..., Mapping[str, Any]] | None = None,
    canonical: Callable[..., Any] | None = None,
    show: Callable[..., Any] | None = None,
    misere: bool = False,
    name_move: MoveNamer | None = None,
) -> Impartial | Callable[[Rules], Impartial]:
    """Declare a generator of the positions one move away as a game. With `misere`, whoever cannot move wins."""
    if rules is not None and not inspect.isfunction(inspect.unwrap(rules)):
        raise RulesError("Put @impartial above a function, and name its arguments, as in @impartial(misere=True).")

    def declare(rules: Rules) -> Impartial:
        declared = Impartial(rules, misere=misere, start=start, canonical=canonical, show=show)
        declared.name_move = _checked_namer(declared, name_move)
        return declared

    return declare if rules is None else declare(rules)

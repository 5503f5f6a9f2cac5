"""Solve a game at many settings, on one graph where only the start differs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zermelo.errors import SettingError, ZermeloError, unknown
from zermelo.rules.game import Game, brief
from zermelo.rules.impartial import Impartial
from zermelo.rules.strategies import with_random
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.solution.solve import objective_of, solve_from

Settings = Mapping[str, Any]

# The members of a solution that speak of its whole graph, and so would count the other starts of a shared one.
OF_THE_GRAPH = ("positions", "engine", "ties_matter", "table", "policy", "verify", "exact", "error_bound")

_OPTIONS = (
    *("strategies", "exact", "average", "compile", "max_positions", "progress", "threads", "store", "executor"),
    "search",
)


def request_for(game: Game, options: dict[str, Any]) -> Request:
    """What `solve(game, **options)` would be asked."""
    for name in options:
        if name not in (*_OPTIONS, "maximize", "minimize"):
            raise unknown("option", name, (*_OPTIONS, "maximize", "minimize"))
    objective = objective_of(game, options.get("maximize"), options.get("minimize"))
    options = options | {"strategies": with_random(options.get("strategies"))}
    return Request(game, objective, **{name: options[name] for name in _OPTIONS if name in options})


def moves_only_the_start(request: Request, name: str) -> bool:
    """Whether a setting's values can share a graph. A fixed strategy may read the start, and a store has only one."""
    return name in request.game.fields and not request.strategies and request.store is None


def counts_copies(game: Game, name: str) -> bool:
    """Whether a name stands for the number of copies of an impartial game, and not for a setting."""
    return name == "copies" and isinstance(game, Impartial) and name not in game._defaults


def game_at(game: Game, row: Settings) -> Game:
    """A game with one row's settings."""
    own: Any = game(**{name: value for name, value in row.items() if not counts_copies(game, name)})
    copies = row.get("copies", 1) if counts_copies(game, "copies") else 1
    if not isinstance(copies, int) or copies < 1:
        raise SettingError(f"copies must be a whole number, 1 or more, not {copies!r}.")
    return own if copies == 1 else copies * own


def solve_together(request: Request, rows: list[Settings]) -> list[Solution]:
    """The solution for each row of settings, which differ only in the start."""
    games = [game_at(request.game, row) for row in rows]
    request = replace(request, game=games[0])
    if request.store is not None:
        from zermelo.solution.storing import for_row

        (row,) = rows
        request = for_row(request, row)
    return solve_from(request, [game.start for game in games])


def with_settings(error: ZermeloError, row: Settings) -> ZermeloError:
    """The same error, saying which settings it arose at."""
    if row:
        error.args = (f"With {', '.join(f'{name}={_shown(value)}' for name, value in row.items())}: {error}",)
    return error


def _shown(value: Any) -> str:
    return str(value) if hasattr(value, "denominator") else brief(value)

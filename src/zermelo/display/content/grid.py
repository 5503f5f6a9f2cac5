"""The values or best moves of a solution over two fields, ready to be drawn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from operator import itemgetter
from typing import Any

from zermelo.display.content.marks import drift
from zermelo.display.content.measures import (
    check_is_numeric,
    has_no_stake,
    main_tally,
    measure_of,
    verdict_at,
)
from zermelo.display.content.points import Point
from zermelo.errors import SettingError, TooLarge, Unsupported, ZermeloError, unknown
from zermelo.rules.game import Game, Position
from zermelo.rules.pieces import Sum
from zermelo.rules.symmetry import representative
from zermelo.rules.text import settings_text, value_text
from zermelo.rules.titles import title_of
from zermelo.solution.queries import facts_of, keys_of, on_whole_graph
from zermelo.solution.solution import Solution

MOST_CELLS = 250_000
MOST_VALUES = 2_000  # along one axis
NO_MOVE = "(no move)"

Cell = tuple[Any, Any]


@dataclass(frozen=True)
class Grid:
    """Each cell holds a number, or one of `kinds` where that is not empty. A position not reached has no cell."""

    x: str
    y: str
    xs: list[Any]
    ys: list[Any]
    cells: dict[Cell, Any]
    kinds: list[str]
    meaning: str
    title: str
    runs_left: bool = False  # as the field does on the game's own board
    runs_down: bool = False
    start: Cell | None = None  # marked on a map of who wins
    won: Cell | None = None  # where a winning move from the start leads


def grid_of(solution: Solution, x: str | None, y: str | None, of: str, among: list[Position] | None = None) -> Grid:
    """The positions that play can reach and that differ from the solution's own only in these two fields."""
    here = facts_of(solution)
    tallies = here.tallies
    if of not in ("value", "move", "grundy", *tallies):
        raise unknown("map of", of, ("value", "move", "grundy", *tallies))
    if of == "value" and has_no_stake(solution):
        of = main_tally(solution)
    game = here.game
    x, y = axes_of(game, x, y)
    held = {name: value for name, value in zip(game.fields, here.position, strict=True) if name not in (x, y)}
    places, solution = places_of(solution, x, y, among), on_whole_graph(solution)
    views = ((place, solution.at(**{x: place[0], y: place[1]})) for place in places)
    kinds: list[str] = []
    cells: dict[Cell, Any]
    if of == "move":
        cells, meaning = {place: _move(view) for place, view in views}, "best move"
        kinds = sorted(set(cells.values()), key=lambda kind: (kind == NO_MOVE, len(kind), kind))
        if kinds == [NO_MOVE]:
            raise Unsupported(f"No step of {game.name} begins with a decision here. Map the value instead.")
    elif of == "grundy":
        cells, meaning = {place: view.grundy for place, view in views}, "Grundy value"
    elif of != "value":
        cells, meaning = {place: view.expected(of) for place, view in views}, f"average {of}"
    else:
        measure = measure_of(solution)
        if measure.kind != "verdict":
            cells, meaning = {place: view.value for place, view in views}, measure.title
        else:
            cells = {place: verdict_at(view) for place, view in views}
            kinds = [kind for kind in ("wins", "draws", "never ends", "loses") if kind in cells.values()]
            meaning = "the player on turn" if game.players > 1 else "the player"
    xs, ys = (_ordered({place[side] for place in places}) for side in (0, 1))
    down, right = (_drift(game, here.position, places, (x, y), side) for side in (1, 0))
    title = title_of(game) + (f" at {settings_text(held)}" if held and not held.keys() <= game._changed.keys() else "")
    grid = Grid(x, y, xs, ys, cells, kinds, meaning, title, right[1] < 0, down[0] > 0)
    if of != "value" or not kinds:
        return grid
    place_of = {game.moved(here.position, {x: place[0], y: place[1]}): place for place in cells}
    won = after_winning_move(solution)
    return replace(grid, start=place_of.get(here.position), won=None if won is None else place_of.get(won))


def after_winning_move(solution: Solution) -> Position | None:
    """In a game of results without chance: the position that a winning move leaves, if one move makes the step."""
    point = Point(solution)
    is_winning = point.chooser == point.player and point.is_free and verdict_at(solution) == "wins"
    ending = point.ending(point.played) if is_winning else None
    return ending.position if ending else None


def _drift(game: Game, start: Position, places: list[Cell], fields: Cell, side: int) -> tuple[int, int]:
    """How the piece on the game's board moves as one field grows, so that the map can face the same way."""
    here = places[0]
    line = _ordered({place for place in places if place[1 - side] == here[1 - side]})
    one, other = (game.moved(start, dict(zip(fields, place, strict=True))) for place in (line[0], line[-1]))
    return drift(game, one, other)


def axes_of(game: Game, x: str | None, y: str | None) -> tuple[str, str]:
    """The two fields of a map: by default a game's first field runs up, and its second across."""
    check_is_numeric(game, "A map")
    if len(game.fields) < 2:
        raise SettingError(f"A map needs two fields, but {game.name} has {', '.join(game.fields) or 'none'}.")
    for name in (x, y):
        if name is not None and name not in game.fields:
            raise unknown("field", name, game.fields)
    if x is not None and x == y:
        raise SettingError(f"A map needs two different fields, not {x} twice.")
    if (x is None or y is None) and len(game.fields) > 2:
        raise SettingError(f"Name the two fields to map, from: {', '.join(game.fields)}.")
    y = y or next(name for name in game.fields if name != x)
    return x or next(name for name in game.fields if name != y), y


def places_of(solution: Solution, x: str, y: str, among: list[Position] | None = None) -> list[Cell]:
    """The cells of a map. Several maps can share one search of a large graph, by passing its result as `among`."""
    here = facts_of(solution)
    game, start = here.game, here.position
    across, up = game.fields.index(x), game.fields.index(y)
    others = [index for index in range(len(start)) if index not in (across, up)]
    held = itemgetter(*others) if others else lambda _: None
    wanted = held(start)
    places, positions = {(start[across], start[up]): None}, set()

    def is_on_map(position: Position) -> bool:
        return bool(held(position) == wanted)

    for position in reached(solution, is_on_map) if among is None else filter(is_on_map, among):
        places[position[across], position[up]] = None
        positions.add(position)
        _check_size(len(places), MOST_CELLS, "positions")
    xs, ys = ({place[side] for place in places} for side in (0, 1))
    _check_size(max(len(xs), len(ys)), MOST_VALUES, "values of one field")
    if game.canonical is not None:
        # The graph holds one position of each symmetry class, but a person wants to see them all.
        for place in product(xs, ys):
            if place not in places and _mirror(game, game.moved(start, {x: place[0], y: place[1]})) in positions:
                places[place] = None
    return list(places)


def reached(solution: Solution, is_wanted: Callable[[Position], bool]) -> Iterator[Position]:
    """The wanted positions that play can reach; of a sum, by way of wanted ones."""
    here = facts_of(solution)
    if here.edges is not None or here.is_searched or here.is_endless:  # the last has no list of positions, and says so
        fields = len(here.game.fields)
        yield from (
            key[:fields] for key in keys_of(solution) if is_wanted(key) and key[fields:] in ((), (here.player,))
        )
        return
    found, known = [here.position], {here.position}
    for position in found:
        yield position
        for _, following in here.game.moves(position):  # type: ignore[attr-defined]
            if following not in known and is_wanted(following) and Sum not in map(type, following):
                known.add(following)
                found.append(following)


def _mirror(game: Game, position: Position) -> Position | None:
    try:
        return representative(game, position)
    except ZermeloError:  # a mixture of fields that is no position of this game
        return None


def _check_size(count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLarge(f"This map has more than {most:,} {what}. Map a smaller game, or other fields.")


def _move(view: Solution) -> str:
    return value_text(view.move) if view.best else NO_MOVE


def _ordered(values: set[Any]) -> list[Any]:
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=value_text)

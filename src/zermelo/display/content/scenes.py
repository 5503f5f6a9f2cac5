"""What a player sees of a position: its boards, or its fields with each player's own kept under their name."""

import ast
import dataclasses
import inspect
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from zermelo.display.content.naming import owned
from zermelo.display.content.narration import Telling, plain_text
from zermelo.errors import RulesError
from zermelo.model.reading.verb_calls import syntax_of
from zermelo.rules.board import Board
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum

UNSEEN = "?"
_LARGEST_GRID = 20


class Tile(NamedTuple):
    """A field or a variable, and the player whose own it is, if anyone's."""

    owner: int | None
    name: str
    text: str


class Scene(NamedTuple):
    """A drawing is a `Board` or text. `moves` has the option of each square, by (drawing, row, column)."""

    tiles: tuple[Tile, ...] = ()
    drawings: tuple[Board | str, ...] = ()
    moves: Mapping[tuple[int, int, int], Any] = {}
    is_stale: bool = False  # whether the game is over, but this is how it stood before the last step

    def with_board(self, board: Board | None) -> "Scene":
        """This scene, with a board that the rules passed to `t.say` in place of its drawings."""
        return self if board is None else self._replace(drawings=(board,), moves=_moves_on(board, 0), is_stale=False)


class Scenery:
    """Draws one game's positions."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def scene(self, position: Position, player: int, known: Mapping[str, Any] = {}, is_over: bool = False) -> Scene:
        """Hidden fields are left out until the game `is_over`. `known` holds variables, and later values of fields."""
        game, hidden = self.game, () if is_over else self.game.hidden or ()
        if isinstance(game, Impartial):
            return _of_pieces(game, position, player)
        values = dict(zip(game.fields, position, strict=True)) | dict.fromkeys(hidden, UNSEEN) | dict(known)
        drawing = None
        if game.show is not None:
            try:
                drawing = game._shown(
                    tuple([UNSEEN if name in hidden else values[name] for name in game.fields]), player
                )
            except RulesError:
                if not hidden and not known:
                    raise
        if drawing is None:
            return Scene(self.tiles(values, player))
        tiles = self.tiles(
            {name: values[name] for name in values if name not in game.fields or name in (game.hidden or ())}, player
        )
        return Scene(tiles, (drawing if isinstance(drawing, Board) else str(drawing),), _moves_on(drawing, 0))

    def last_scene(self, telling: Telling, player: int, live: Mapping[str, Any] | None = None) -> Scene:
        """The end: `final=`, or else the fields, or the `live` variables, as the rules have left them."""
        if telling.final is not None:
            return self.scene(telling.final, player, is_over=True).with_board(_last_board(telling))
        left = telling.scopes[0]
        known = {name: left[name] for name in (self.game.fields if live is None else live) if name in left}
        before = dict(zip(self.game.fields, telling.position, strict=True)) | dict(live or {})
        is_stale = bool(telling.events and before) and not self.game.hidden and repr(before | known) == repr(before)
        scene = self.scene(telling.position, player, known, is_over=True)
        return scene._replace(is_stale=is_stale).with_board(_last_board(telling))

    def tiles(self, values: Mapping[str, Any], player: int) -> tuple[Tile, ...]:
        """Values under their names."""
        tiles = []
        for name, value in values.items():
            is_dealt = self.game.players == 2 and name not in self.game.fields
            seat, words = self._owners.get(name) or (owned(name) if is_dealt else (None, name.replace("_", " ")))
            tiles.append(Tile(None if seat is None else (player + seat) % self.game.players, words, _tile_text(value)))
        return tuple(tiles)

    @cached_property
    def _owners(self) -> dict[str, tuple[int, str]]:
        """The fields that change hands as the turn passes, each with its seat and the name that they share."""
        fields, players = self.game.fields, self.game.players
        source = _passed_on(self.game)
        owners: dict[str, tuple[int, str]] = {}
        for first in sorted(fields, key=lambda name: owned(name)[0] == 1):
            ring = [first]
            while len(ring) <= players and ring[-1] in source:
                ring.append(source[ring[-1]])
            if first not in owners and ring[players:] == [first] and len(set(ring)) == players > 1:
                words = owned(first)[1].rstrip("0123456789 ")
                owners |= {name: (seat, words * (len(words) > 1)) for seat, name in enumerate(ring[:-1])}
        if players == 2 and not owners and not source:  # the seats never turn
            owners = {name: (seat, words) for name in fields for seat, words in [owned(name)] if seat is not None}
        return owners


def as_board(drawing: Board | str) -> Board | None:
    """A drawing as squares, if it is a `Board` or text that is plainly a grid of marks."""
    if isinstance(drawing, Board):
        return drawing
    lines = drawing.strip("\n").splitlines()
    rows = [line.split() if " " in drawing else list(line) for line in lines]
    is_grid = 1 < len(rows) <= _LARGEST_GRID and len(set(map(len, rows))) == 1 and 1 < len(rows[0]) <= _LARGEST_GRID
    return Board(rows) if is_grid and all(len(mark) < 3 and mark not in "|+" for row in rows for mark in row) else None


def _moves_on(drawing: Any, number: int) -> dict[tuple[int, int, int], Any]:
    moves = drawing.moves if isinstance(drawing, Board) else {}
    return {(number, row, column): option for (row, column), option in moves.items()}


def _last_board(telling: Telling) -> Board | None:
    said = telling.events[-1].said if telling.events else telling.opening
    return next((each for each in reversed(said) if isinstance(each, Board)), None)


def _of_pieces(whole: Impartial, position: Position, player: int) -> Scene:
    """Each piece of each part is drawn alone. A move on its board is named as a move of the whole."""
    drawings: list[Board | str] = []
    moves = {}
    for part, (game, own) in enumerate(whole._parts(position)):
        pieces = game._pieces(own)
        for at, piece in enumerate(pieces):
            alone = game._position(piece)
            drawing = game._shown(alone, player) if game.show else _heap(piece) or game.describe(alone)
            for square, option in _moves_on(drawing, len(drawings)).items():
                name = game._joined(pieces[:at] + pieces[at + 1 :], option) if type(own[0]) is Sum else option
                moves[square] = whole._move_name(part, name)
            drawings.append(drawing if isinstance(drawing, Board) else str(drawing))
    if len(drawings) == 1 and whole.show is None and not isinstance(whole, GameSum) and type(position[0]) is not Sum:
        return Scene(tuple([Tile(None, *pair) for pair in zip(whole.fields, map(_tile_text, position), strict=True)]))
    return Scene((), tuple(drawings), moves)


def _heap(piece: Any) -> str:
    return str(piece) if type(piece) is int else ""


def _tile_text(value: Any) -> str:
    if type(value) is int:
        return str(value)
    if dataclasses.is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    named = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(named, dict):
        return ", ".join(f"{name} {plain_text(each)}" for name, each in named.items()) or "none"
    return plain_text(value)


def _passed_on(game: Game) -> dict[str, str]:
    """For each field, the one from which every `t.pass_turn` that names a field there works it out."""
    sources: dict[str, set[str]] = {}
    syntax = syntax_of(inspect.unwrap(game.rules))
    for call in ast.walk(syntax) if syntax else ():
        match call:
            case ast.Call(ast.Attribute(attr="pass_turn"), arguments, []) if len(arguments) == len(game.fields):
                for field, given in zip(game.fields, arguments, strict=True):
                    names = [each for each in ast.walk(given) if isinstance(each, ast.Name) and each.id in game.fields]
                    names.sort(key=lambda each: (each.lineno, each.col_offset))
                    sources.setdefault(field, set()).update(each.id for each in names[:1])
    return {field: names.pop() for field, names in sources.items() if len(names) == 1}

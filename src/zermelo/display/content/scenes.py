"""What a player sees of a position: its boards, or its fields with each player's own kept under their name."""

import ast
import dataclasses
import inspect
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from zermelo.display.content.boards import BOARD_FIELDS, UNSEEN, board_in_field
from zermelo.display.content.naming import owned
from zermelo.display.content.narration import Telling
from zermelo.display.content.players import player_name
from zermelo.display.content.words import fields_text, name_text, plain_text
from zermelo.errors import RulesError
from zermelo.model.reading.verb_calls import syntax_of
from zermelo.rules.board import Board
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum

_REMEMBERED_TILES = 1 << 12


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
    are_parts: bool = False  # whether each drawing is one part of a sum of games

    def with_board(self, board: Board | None) -> "Scene":
        """This scene, with a board that the rules passed to `t.say` in place of its drawings."""
        return self if board is None else self._replace(drawings=(board,), moves=_moves_on(board, 0), is_stale=False)


class Scenery:
    """Draws one game's positions."""

    def __init__(self, game: Game) -> None:
        self.game, self._tile = game, lru_cache(_REMEMBERED_TILES)(self._new_tile)
        self._may_hold_board = not set(BOARD_FIELDS).isdisjoint(game.fields)

    def scene(self, position: Position, player: int, known: Mapping[str, Any] = {}, is_over: bool = False) -> Scene:
        """Hidden fields are left out until the game `is_over`. `known` holds variables, and later values of fields."""
        game, hidden = self.game, () if is_over else self.game.hidden or ()
        if isinstance(game, Impartial):
            return _of_pieces(game, position, player)
        values = dict(zip(game.fields, position, strict=True))
        if hidden or known:
            values |= dict.fromkeys(hidden, UNSEEN) | dict(known)
        drawing = None
        if game.show is not None:
            try:
                drawing = game._shown(
                    tuple([UNSEEN if name in hidden else values[name] for name in game.fields]), player
                )
            except RulesError:
                if not hidden and not known:
                    raise
        elif self._may_hold_board and (found := board_in_field(game, tuple([values[name] for name in game.fields]))):
            return Scene(self.tiles({name: values[name] for name in values if name != found[0]}, player), (found[1],))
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
        if live is None and type(board := left.get(self._next_board)) in (tuple, str):
            known |= {name: board for name in before if type(before[name]) is type(board)}
        is_stale = bool(telling.events and before) and not self.game.hidden and repr(before | known) == repr(before)
        scene = self.scene(telling.position, player, known, is_over=True)
        return scene._replace(is_stale=is_stale).with_board(_last_board(telling))

    def tiles(self, values: Mapping[str, Any], player: int) -> tuple[Tile, ...]:
        """Values under their names."""
        return tuple(map(self._tile, values, map(_tile_text, values.values()), repeat(player)))

    def called(self, tile: Tile, reader: int | None) -> str:
        """A tile's name in words for one player, such as `your pile` or `the other player's total`."""
        if tile.owner is None:
            return tile.name
        other = "the other player" if self.game.players == 2 else player_name(tile.owner, self.game)
        whose = "your" if tile.owner == reader else f"{other}'s"
        return f"{whose} {tile.name or ('total' if tile.text.lstrip('-').isdecimal() else 'side')}"

    def field_words(self, position: Position, player: int) -> dict[str, str]:
        """What each field is called, in words for the player on turn."""
        tiles = self.tiles(dict(zip(self.game.fields, position, strict=True)), player)
        return {field: self.called(tile, player) for field, tile in zip(self.game.fields, tiles, strict=True)}

    def _new_tile(self, name: str, text: str, player: int) -> Tile:
        is_dealt = self.game.players == 2 and name not in self.game.fields
        seat, words = self._owners.get(name) or (owned(name) if is_dealt else (None, name_text(name)))
        return Tile(None if seat is None else (player + seat) % self.game.players, words, text)

    @cached_property
    def _next_board(self) -> str:
        """In a game of one field that looks the same to all: the variable that the rules always pass on, if any."""
        syntax = syntax_of(inspect.unwrap(self.game.rules))
        if syntax is None or len(self.game.fields) > 1 or "player" in self.game._show_names:
            return ""
        calls = [each for each in ast.walk(syntax) if isinstance(each, ast.Call)]
        passed = [call.args for call in calls if getattr(call.func, "attr", "") in ("pass_turn", "again")]
        names = {given[0].id if given and isinstance(given[0], ast.Name) else "" for given in passed}
        return names.pop() if len(names) == 1 else ""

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
            drawing = game._shown(alone, player) if game.show else _unshown(game, alone)
            for square, option in _moves_on(drawing, len(drawings)).items():
                name = game._joined(pieces[:at] + pieces[at + 1 :], option) if type(own[0]) is Sum else option
                moves[square] = whole._move_name(part, name)
            drawings.append(drawing if isinstance(drawing, Board) else str(drawing))
    is_one_piece = len(drawings) == 1 and not isinstance(whole, GameSum) and type(position[0]) is not Sum
    if is_one_piece and whole.show is None and not isinstance(drawings[0], Board):
        fields = zip(whole.fields, position, strict=True)
        return Scene(tuple([Tile(None, name_text(name), _tile_text(value)) for name, value in fields]))
    are_parts = isinstance(whole, GameSum) and Sum not in map(type, position)
    return Scene((), tuple(drawings), moves, are_parts=are_parts)


def _unshown(game: Impartial, position: Position) -> Board | str:
    """The drawing of one piece of a game that has no `show`."""
    if len(position) == 1 and (found := board_in_field(game, position)):
        return found[1]
    is_heap = len(position) == 1 and type(position[0]) is int
    return str(position[0]) if is_heap else fields_text(dict(zip(game.fields, position, strict=True)))


def _tile_text(value: Any) -> str:
    if type(value) is int:
        return str(value)
    if type(value) is tuple and len(value) > 3 and all(type(each) is str and len(each) == 1 for each in value):
        return " ".join(mark.strip() or "." for mark in value)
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

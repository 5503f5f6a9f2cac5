"""How to speak of a game's moves. In an impartial game a move is known by what it leaves."""

from collections.abc import Sequence
from typing import Any

from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum
from zermelo.rules.text import value_text

_MOST_HEAPS = 20
_TALLEST_BOARD, _WIDEST_BOARD = 8, 24


class Wording:
    """For moves that have names."""

    are_positions = False
    verb, heading = "plays", "Moves:"

    def text(self, move: Any) -> str:
        """A move in a line."""
        return value_text(move)

    def labels(self, moves: Sequence[Any]) -> list[str]:
        """The texts of moves that are listed together."""
        return list(map(self.text, moves))

    def drawing(self, move: Any) -> str:
        """The board that a move leaves, if the position is one small board; else nothing."""
        return ""

    def spellings(self, position: Position, move: Any) -> list[str]:
        """Other ways in which a person may type a move."""
        return [value_text(move), *(["yes" if move else "no"] if isinstance(move, bool) else [])]


class _ByPosition(Wording):
    are_positions = True
    verb, heading = "moves to", "Move to:"

    def __init__(self, game: Impartial) -> None:
        self.game = game

    def text(self, move: Any) -> str:
        """The heaps `3 + 5`, the rows `[X../.X./...]`, or the fields."""
        heaps = move.parts if isinstance(move, Sum) else ()
        if 0 < len(heaps) <= _MOST_HEAPS and all(type(heap) is int for heap in heaps):
            return " + ".join(map(str, heaps))
        if isinstance(move, str):
            rows = ["".join(row.split()) for row in self.drawing(move).splitlines()]
            if rows and "".join(rows) == move:
                return f"[{'/'.join(rows)}]"
        return str(self.game.describe_move(move))

    def labels(self, moves: Sequence[Any]) -> list[str]:
        has_heaps = Sum in map(type, moves)  # then a lone heap is a bare number too
        return [str(move) if has_heaps and type(move) is int else self.text(move) for move in moves]

    def drawing(self, move: Any) -> str:
        game = self.game
        if len(game.fields) > 1 or not isinstance(move, str | tuple) or game.show is None:
            return ""
        lines, first = game.picture((move,)).splitlines(), game.picture(game.start)
        is_small = len(lines) <= _TALLEST_BOARD and all(len(line) <= _WIDEST_BOARD for line in lines)
        return "\n".join(lines) if is_small and "\n" in first else ""

    def spellings(self, position: Position, move: Any) -> list[str]:
        spellings = [*super().spellings(position, move), self.game.describe_move(move)]
        if len(position) == 1 and type(move) is type(position[0]) is int:
            spellings.append(f"take {position[0] - move}")
        return spellings


class _ByPart(_ByPosition):
    game: GameSum

    def text(self, move: Any) -> str:
        part, own = move
        return f"part {part}: {wording_of(self.game._games[part]).text(own)}"

    def drawing(self, move: Any) -> str:
        part, own = move
        drawing = wording_of(self.game._games[part]).drawing(own)
        return drawing and f"part {part}\n{drawing}"


def wording_of(game: Game) -> Wording:
    """How to speak of this game's moves."""
    if not isinstance(game, Impartial):
        return Wording()
    return _ByPart(game) if isinstance(game, GameSum) else _ByPosition(game)

"""How to speak of a game's moves. In an impartial game a move is known by what it leaves."""

from collections import Counter
from typing import Any

from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum, pieces_of
from zermelo.rules.text import value_text

_MOST_HEAPS = 20
_TALLEST_BOARD, _WIDEST_BOARD = 8, 24


class Wording:
    """How moves are put into words, in a game whose moves have names."""

    are_positions = False

    def text(self, move: Any) -> str:
        """A move in a line."""
        return value_text(move)

    def offer(self, position: Position, move: Any) -> str:
        """A move as someone who plays is offered it."""
        return ("yes" if move else "no") if isinstance(move, bool) else self.text(move)

    def phrase(self, position: Position, move: Any, name: str = "") -> tuple[str, str]:
        """A verb and the rest, such as "choose" and "column 3", given what the rules call the choice."""
        offer = self.offer(position, move)
        if name:
            return "choose", f"{name}{':' * isinstance(move, bool | str)} {offer}"
        return "play", offer

    def amount(self, position: Position, move: Any) -> int | None:
        """How many a move takes from a lone heap."""
        return None

    def taking(self, position: Position, move: Any) -> str:
        """A move that takes from one heap or splits it, in words; for any other move, nothing."""
        return ""

    def drawing(self, move: Any) -> str:
        """The board that a move leaves, if the position is one small board; else nothing."""
        return ""

    def spellings(self, position: Position, move: Any) -> list[str]:
        """Other ways in which a person may type a move."""
        return [value_text(move), self.text(move)]


class _ByPosition(Wording):
    are_positions = True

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

    def offer(self, position: Position, move: Any) -> str:
        """`take 2`, `take 2 from 5`, `take 1 from 9, leaving 3 + 5`; or else what the move leaves."""
        return self.taking(position, move) or self.text(move)

    def phrase(self, position: Position, move: Any, name: str = "") -> tuple[str, str]:
        verb, _, rest = self.taking(position, move).partition(" ")
        if self.amount(position, move):
            rest += f", leaving {move}"
        return (verb, rest) if verb else ("move", f"to {self.text(move)}")

    def amount(self, position: Position, move: Any) -> int | None:
        is_heap = len(position) == 1 and type(move) is type(position[0]) is int and 0 <= move < position[0]
        return position[0] - move if is_heap else None

    def taking(self, position: Position, move: Any) -> str:
        if amount := self.amount(position, move):
            return f"take {amount}"
        before, after = pieces_of(position[0]), pieces_of(move)
        if len(position) > 1 or not all(type(heap) is int and heap >= 0 for heap in (*before, *after)):
            return ""
        gone, new = (
            [heap for heap in (Counter(one) - Counter(other)).elements() if heap]
            for one, other in ((before, after), (after, before))
        )
        if len(gone) != 1 or sum(new) > gone[0]:
            return ""
        left = " + ".join(map(str, new))
        if sum(new) == gone[0]:
            return f"split {gone[0]} into {left}"
        return (
            f"take {gone[0] - sum(new)}{f' from {gone[0]}' * (len(before) > 1)}{f', leaving {left}' * (len(new) > 1)}"
        )

    def drawing(self, move: Any) -> str:
        game = self.game
        if len(game.fields) > 1 or not isinstance(move, str | tuple) or game.show is None:
            return ""
        lines, first = game.picture((move,)).splitlines(), game.picture(game.start)
        is_small = len(lines) <= _TALLEST_BOARD and all(len(line) <= _WIDEST_BOARD for line in lines)
        return "\n".join(lines) if is_small and "\n" in first else ""

    def spellings(self, position: Position, move: Any) -> list[str]:
        spellings = [*super().spellings(position, move), self.game.describe_move(move)]
        if len(position) == 1 and type(move) is int:
            spellings += [f"leave {move}", f"{self.game.fields[0]}={move}"]
        return spellings


class _ByPart(_ByPosition):
    game: GameSum

    def text(self, move: Any) -> str:
        part, own = move
        return f"part {part}: {wording_of(self.game._games[part]).text(own)}"

    def taking(self, position: Position, move: Any) -> str:
        part, own = move
        game, place = self.game._parts(position)[part]
        taking = _ByPosition(game).taking(place, own)
        return taking and f"{taking} in part {part}"

    def spellings(self, position: Position, move: Any) -> list[str]:
        part, own = move
        game, place = self.game._parts(position)[part]
        return [value_text(move), *(f"part {part}: {each}" for each in wording_of(game).spellings(place, own))]

    def drawing(self, move: Any) -> str:
        part, own = move
        drawing = wording_of(self.game._games[part]).drawing(own)
        return drawing and f"part {part}\n{drawing}"


def wording_of(game: Game) -> Wording:
    """How to speak of this game's moves."""
    if not isinstance(game, Impartial):
        return Wording()
    return _ByPart(game) if isinstance(game, GameSum) else _ByPosition(game)

"""How to speak of a game's moves.

The rules know a move by its value: an option, or in an impartial game the position that it leaves. A player may know it
by a name instead, which is what the game's `name_move` calls it, or else the row and column of its square.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from zermelo.display.content.boards import board_at
from zermelo.display.content.words import fields_text, ordinal
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum, pieces_of
from zermelo.rules.text import value_text

if TYPE_CHECKING:
    from zermelo.display.content.squares import Squares

_MOST_HEAPS = 20
_TALLEST_BOARD, _WIDEST_BOARD = 8, 24


def bare_text(option: Any) -> str:
    """An outcome, or a move that has no name."""
    return ("yes" if option else "no") if isinstance(option, bool) else value_text(option)


def part_name(part: int) -> str:
    """One of the games in a sum, which the rules count from 0."""
    return f"the {ordinal(part)} part"


class Wording:
    """How moves are put into words, in a game whose moves are the options of `t.choose`."""

    are_positions = False

    def __init__(self, game: Game) -> None:
        self.game = game

    def name(self, position: Position, move: Any) -> str:
        """What a player calls a move in the step at a position, such as `column 3`; empty if it has only its value."""
        return self.game._move_called(position, move) or (self._squares.name(position, move) if self._squares else "")

    def noun(self, position: Position, moves: Iterable[Any], variable: str) -> str:
        """The word that goes before bare moves: the `variable` that receives the choice, unless they have names."""
        return "" if variable and any(self.name(position, move) for move in moves) else variable

    @property
    def goes_by_position(self) -> bool:
        """Whether a move may be called one thing at one position, and another at the next."""
        has_fields = self.game.name_move is not None and not set(self.game._namer_names).isdisjoint(self.game.fields)
        return self.are_positions or has_fields or self._squares is not None

    @cached_property
    def _squares(self) -> "Squares | None":
        game = self.game
        if board_at(game, game.start) is None:
            return None
        from zermelo.display.content.squares import Squares

        return Squares(game)

    def text(self, move: Any) -> str:
        """A move's value in a line, for files and for where its position is not known."""
        return value_text(move)

    def left(self, move: Any) -> str:
        """The same for a player, with any fields in words: `up 0, left 6`."""
        return bare_text(move)

    def offer(self, position: Position, move: Any) -> str:
        """A move as someone who plays is offered it."""
        return self.name(position, move) or bare_text(move)

    def phrase(self, position: Position, move: Any, name: str = "") -> tuple[str, str]:
        """A verb and the rest, such as "choose" and "column 3", given what the rules call the choice."""
        if called := self.name(position, move):
            return "choose", called
        offer = bare_text(move)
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
        """The ways to type a move by its value."""
        return [value_text(move), self.text(move)]


class _ByPosition(Wording):
    are_positions = True
    game: Impartial

    def name(self, position: Position, move: Any) -> str:
        if Sum in map(type, position):
            return ""
        return self.game._move_called(position, move) if self.taking(position, move) else super().name(position, move)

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
        """Its name; or `take 2`, `take 2 from 5`, `take 1 from 9, leaving 3 + 5`; or else what the move leaves."""
        return self.name(position, move) or self.taking(position, move) or self.left(move)

    def left(self, move: Any) -> str:
        text, game = self.text(move), self.game
        if type(move) is Sum or text != game.describe(position := game._position(move)):
            return text
        return fields_text(dict(zip(game.fields, position, strict=True)))

    def phrase(self, position: Position, move: Any, name: str = "") -> tuple[str, str]:
        if called := self.name(position, move):
            return "choose", called
        verb, _, rest = self.taking(position, move).partition(" ")
        if self.amount(position, move):
            rest += f", leaving {move}"
        return (verb, rest) if verb else ("move", f"to {self.left(move)}")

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

    @cached_property
    def _of_parts(self) -> list[_ByPosition]:
        return list(map(_ByPosition, self.game._games))

    def name(self, position: Position, move: Any) -> str:
        part, own = move
        name = self._of_parts[part].name(self.game._parts(position)[part][1], own)
        return name and f"{name} in {part_name(part)}"

    def left(self, move: Any) -> str:
        part, own = move
        return f"{self._of_parts[part].left(own)} in {part_name(part)}"

    def text(self, move: Any) -> str:
        part, own = move
        return f"part {part}: {self._of_parts[part].text(own)}"

    def taking(self, position: Position, move: Any) -> str:
        part, own = move
        taking = self._of_parts[part].taking(self.game._parts(position)[part][1], own)
        return taking and f"{taking} in {part_name(part)}"

    def spellings(self, position: Position, move: Any) -> list[str]:
        part, own = move
        spellings = self._of_parts[part].spellings(self.game._parts(position)[part][1], own)
        return [value_text(move), *(f"part {part}: {each}" for each in spellings)]

    def drawing(self, move: Any) -> str:
        part, own = move
        drawing = self._of_parts[part].drawing(own)
        return drawing and f"{ordinal(part)} part\n{drawing}"


def wording_of(game: Game) -> Wording:
    """How to speak of this game's moves."""
    if not isinstance(game, Impartial):
        return Wording(game)
    return _ByPart(game) if isinstance(game, GameSum) else _ByPosition(game)

"""Give each piece of an impartial game a value from its options' values, without ever forming a product of pieces.

One depth-first search, with no recursion, looks at each move once. The loop over a piece's moves runs in C, and is
left only to find a value that is still missing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import compress, islice, repeat
from operator import length_hint
from typing import Any

from zermelo.errors import RulesError, TooLarge, Unsupported, ZermeloError
from zermelo.rules.faults import located
from zermelo.rules.impartial import Impartial
from zermelo.rules.lookout import LOOKOUT
from zermelo.rules.pieces import Piece, Sum
from zermelo.support.progress import Report, silent

MAX_PIECES = 5_000_000
MAX_DEPTH = 1_000_000
MAX_MOVES = 100_000_000
_REPLAYED = 20  # the first pieces' first moves are listed again, to catch rules with randomness or memory


class Allowance:
    """How many pieces and moves may still be looked at. A `max_positions` from the user replaces the usual limits."""

    def __init__(self, max_positions: int | None = None, moves: int | None = None, report: Report = silent) -> None:
        self.pieces, self.depth = int(min(max_positions or MAX_PIECES, 2**62)), max_positions or MAX_DEPTH
        self.moves = moves or (2**62 if max_positions else MAX_MOVES)
        self.tickets = repeat(True, self.moves)
        self.report = report
        self.used = 0

    def spend(self, game: Impartial, piece: Piece, depth: int) -> None:
        """Count one more piece, and refuse once past a limit."""
        self.used += 1
        if self.used > self.pieces:
            raise self.refusal(game, piece, f"more than {self.pieces:,} positions")
        if depth > self.depth:
            raise self.refusal(game, piece, f"positions more than {self.depth:,} moves from the start")
        if not self.used % 256:
            self.report(f"Exploring: {self.used:,} positions")

    def refusal(self, game: Impartial, piece: Piece, reason: str) -> TooLarge:
        """The error for a game that is too large."""
        return TooLarge(
            f"{game.source}: {game.name} has {reason} (now at {game.describe(game._position(piece))}). "
            "Try smaller settings, or raise the limit with max_positions= (--max-positions)."
        )


@dataclass(eq=False)
class _Missing(Exception):
    """Leaves the loop in C over a piece's options, at one that holds a piece with no value yet."""

    option: Any


class PieceValues(dict[Piece, Any]):
    """The value of each piece: a heap, or any other part of a position that is played apart from the rest.

    `rule` gives a piece's value from the set of its options' values, or None if it has none. The value of an option
    with several pieces is theirs combined by `add`, starting from `nothing`.
    """

    def __init__(
        self, game: Impartial, rule: Callable[[set[Any]], Any], add: Callable[[Any, Any], Any], nothing: Any
    ) -> None:
        self.game, self.rule, self.add, self.nothing = game, rule, add, nothing
        self.splits = False

    def __missing__(self, option: Any) -> Any:
        if type(option) is not Sum:
            raise _Missing(option)
        self.splits = True
        values = list(map(self.get, option.parts))
        if None in values:
            raise _Missing(option)
        return reduce(self.add, values, self.nothing)

    def find(self, start: Piece, allowance: Allowance) -> Any:
        """Find the values of a piece and of all that it leads to. Gives the piece's, or None if any has none."""
        game, value_of = self.game, self.__getitem__
        game._position(start)
        # For each piece on the path: its moves still to be read, the values seen, and the option that had to wait.
        path: dict[Piece, tuple[Iterator[Any], set[Any], list[Any]]] = {}
        stack: list[Piece] = []
        waiting = [start]
        while True:
            if waiting and (unknown := self._first_unknown(waiting[0])):
                (piece,) = unknown
                if piece in path:
                    raise cycle(game, piece)
                allowance.spend(game, piece, len(stack))
                path[piece] = compress(self._options(piece), allowance.tickets), set(), []
                stack.append(piece)
            if not stack:
                return self[start]
            piece = stack[-1]
            options, seen, waiting = path[piece]
            try:
                if waiting:
                    seen.add(self._known(waiting[0]))
                    waiting.clear()
                seen.update(map(value_of, options))
            except _Missing as missing:
                waiting[:] = [missing.option]
                self._check(waiting[0], piece)
                continue
            except Exception as error:
                raise game._fault(error, piece) from None
            if not length_hint(allowance.tickets):
                raise allowance.refusal(game, piece, f"more than {allowance.moves:,} moves")
            if (value := self.rule(seen)) is None:
                return None
            self[piece] = value
            del path[stack.pop()]
            waiting = [] if stack else [start]

    def _known(self, option: Any) -> Any:
        self._first_unknown(option)
        return self[option]

    def _first_unknown(self, option: Any) -> tuple[Piece, ...]:
        """The representative of an option's first piece without a value, if there is one."""
        for piece in option.parts if type(option) is Sum else (option,):
            if piece not in self:
                alike = piece if self.game.canonical is None else self.game._representative(piece)
                if alike not in self:
                    return (alike,)
                self[piece] = self[alike]
        return ()

    def _options(self, piece: Piece) -> Iterator[Any]:
        game = self.game
        try:
            options = game._options(piece)
            runs = [list(islice(game._options(piece), _REPLAYED)) for _ in range(3 * (len(self) < _REPLAYED))]
        except Exception as error:
            raise game._fault(error, piece) from None
        if lookout := LOOKOUT.get():
            lookout.after_run(game, game._position(piece))
        if any(run != runs[0] for run in runs):
            fault = RulesError("The rules gave other moves when they were run again. They must have no randomness.")
            raise located(fault, game, game._position(piece), ())
        return options

    def _check(self, option: Any, piece: Piece) -> None:
        try:
            self.game._position(option)
        except ZermeloError as error:
            raise self.game._fault(error, piece) from None


def cycle(game: Impartial, piece: Piece) -> Unsupported:
    """The error for a cycle where the theory of sums allows none."""
    return Unsupported(
        f"{game.source}: {game.name} has a cycle: play can come back to {game.describe(game._position(piece))}. "
        "Sums, Grundy values and quotients need games that end. A single game that never splits can be solved."
    )

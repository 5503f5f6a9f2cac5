"""Name a move by the row and column of its square, both counted from 1, with no help from the game's author.

The square is known in one of three ways:

- the game's `Board` says which squares make the move;
- in an impartial game, the move is the next position, whose drawing has one new mark;
- the options number the squares in a usual way, as `(row, column)` or `3 * row + column` do. Some games are played at
  random, and such a numbering is believed only if it foretells the new mark of every move in them.

A name is never part of an answer: a move that has no square keeps the rules' own value.
"""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

from zermelo.display.content.boards import board_at, marked, width_of
from zermelo.errors import ZermeloError
from zermelo.model import model_of
from zermelo.model.reading.verb_calls import verb_calls
from zermelo.rules.board import Board, Square
from zermelo.rules.following import Guide
from zermelo.rules.game import Game, Position, key_of
from zermelo.rules.impartial import Impartial
from zermelo.rules.turn import CHANCE

Place = tuple[int | None, int]  # a row and a column, counted from 0; a whole column has no row

_TRIAL_GAMES = 8
_TRIAL_STEPS = 30  # in each game
_TRIAL_EVENTS = 50  # in each step
_FEWEST_OPTIONS = 3  # different ones, that a numbering must foretell
_REMEMBERED = 64  # positions
_COUNTERS = {"o", "|"}  # a board of only these marks is a pile, and not a grid


def place_text(place: Place) -> str:
    """`row 2, column 3`, or `column 3`."""
    row, column = place
    return f"column {column + 1}" if row is None else f"row {row + 1}, column {column + 1}"


class Squares:
    """The names of one game's moves that are made on a square or in a column."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._places = lru_cache(_REMEMBERED)(self._places_at)

    def name(self, position: Position, move: Any) -> str:
        """A move's row and column; empty if it has none, or is a word already."""
        if self._start is None or not self._may_be_square(move):
            return ""
        if self._numberings:
            names = {numbering.name(move) for numbering in self._numberings}
            return names.pop() if len(names) == 1 else ""
        place = self._places(position).get(key_of(move))
        return "" if place is None else place_text(place)

    @cached_property
    def _start(self) -> Board | None:
        """The first board, if it is a grid of short marks."""
        board = board_at(self.game, self.game.start)
        marks = set(marked(board).values()) if board else set()
        is_pile = bool(board and marks and marks <= _COUNTERS and len(marked(board)) == sum(map(len, board.rows)))
        return None if is_pile or any(len(mark) > 2 for mark in marks) else board

    def _may_be_square(self, move: Any) -> bool:
        """Where the rules have several decisions, a number from one could be mistaken for a square of another."""
        if isinstance(self.game, Impartial):
            return True
        return isinstance(move, tuple | list) or (type(move) is int and self._has_one_decision)

    @cached_property
    def _has_one_decision(self) -> bool:
        calls = [call for call in verb_calls(self.game) if call.first is not None]  # each is also listed bare
        return sum(call.verb in ("choose", "simultaneous") for call in calls) == 1

    @cached_property
    def _is_by_column(self) -> bool:
        """Whether the first board has one move for each column, as in Connect Four."""
        assert self._start is not None
        pairs = {(key_of(move), column) for (_, column), move in self._start.moves.items()}
        moves, columns = ({pair[side] for pair in pairs} for side in (0, 1))
        return len(pairs) == len(moves) == len(columns) == width_of(self._start) and not self.game._lists_moves

    def _places_at(self, position: Position) -> dict[Any, Place]:
        """The place of each move, by its `key_of`. Where `show` draws each player's own view, all must agree."""
        game = self.game
        viewers = range(game.players if "player" in game._show_names else 1)
        first, *others = [self._places_on(board_at(game, position, player), position) for player in viewers]
        return first if all(each == first for each in others) else {}

    def _places_on(self, board: Board | None, position: Position) -> dict[Any, Place]:
        if board is None:
            return {}
        if board.moves or not isinstance(self.game, Impartial):
            found = {
                (key_of(move), (None, square[1]) if self._is_by_column else square)
                for square, move in board.moves.items()
            }
        else:
            found = set(_newly_marked(self.game, position, board))
        moves, places = (Counter(pair[side] for pair in found) for side in (0, 1))
        return {move: place for move, place in found if moves[move] == places[place] == 1}

    @cached_property
    def _numberings(self) -> list["_Numbering"]:
        """The ways of numbering the squares that fit all the moves that were tried."""
        game, start = self.game, self._start
        if start is None or start.moves or game._lists_moves or game.hidden:
            return []
        trials = list(_trials(game))
        if len({key_of(trial.move) for trial in trials}) < _FEWEST_OPTIONS:
            return []
        kinds = product(("rows", "columns", "column"), (0, 1), (False, True))
        numberings = [_Numbering(len(start.rows), width_of(start), *kind) for kind in kinds]
        return [numbering for numbering in numberings if all(map(numbering.foretells, trials))]


def _newly_marked(game: Impartial, position: Position, board: Board) -> Iterator[tuple[Any, Place]]:
    """Each move that leaves a new mark on exactly one square, with that square."""
    old = marked(board)
    for move, following in game.moves(position):
        after = board_at(game, following)
        new = [square for square, mark in marked(after).items() if old.get(square) != mark] if after else []
        if len(new) == 1:
            yield key_of(move), new[0]


class _Trial(NamedTuple):
    """A move that was tried, and the marks on the board before and after it."""

    move: Any
    before: dict[Square, str]
    after: dict[Square, str]


class _Numbering(NamedTuple):
    """One way in which a number or a pair stands for a square. A pair of those is a move from one square to another."""

    height: int
    width: int
    order: str  # "rows" for (row, column) or row by row, "columns" for the reverse, "column" for a column alone
    first: int  # the number that counting starts from
    runs_up: bool  # whether the rows are counted from the bottom

    def name(self, move: Any) -> str:
        return " to ".join(map(place_text, self._places(move)))

    def foretells(self, trial: _Trial) -> bool:
        move, before, after = trial
        match self._places(move):
            case [(None, column)]:
                return {square[1] for square in after.keys() - before.keys()} == {column}
            case [square]:
                return square in after and square not in before
            case [origin, target] if origin[0] is not None:
                return origin in before and origin not in after and after.get(target) not in (None, before.get(target))
        return False

    def _places(self, move: Any) -> list[Any]:
        """One place, or two for a move from one to another, or none."""
        match move:
            case [int(), int(), int(), int()]:
                parts = [move[:2], move[2:]]
            case [[int(), int()], [int(), int()]]:
                parts = list(move)
            case _:
                parts = [move]
        places = list(map(self._place, parts))
        return [] if None in places else places

    def _place(self, value: Any) -> Place | None:
        match value, self.order:
            case int(number), "column":
                return (None, number - self.first) if 0 <= number - self.first < self.width else None
            case int(number), "rows":
                row, column = divmod(number - self.first, self.width)
            case int(number), "columns":
                column, row = divmod(number - self.first, self.height)
            case ([int(row), int(column)], "rows") | ([int(column), int(row)], "columns"):
                row, column = row - self.first, column - self.first
            case _:
                return None
        is_on_board = 0 <= row < self.height and 0 <= column < self.width
        return (self.height - 1 - row if self.runs_up else row, column) if is_on_board else None


class _AtRandom(Guide):
    """Plays one step at random, and keeps the moves that it made."""

    def __init__(self, dice: random.Random) -> None:
        self.dice, self.events = dice, 0
        self.moves: list[Any] = []

    def pick(self, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any) -> int | None:
        self.events += 1
        index = self.dice.choice([at for at in range(len(options)) if chances is None or chances[at] != 0])
        self.moves += [options[index]] * (seat != CHANCE)
        return index if self.events <= _TRIAL_EVENTS else None


def _trials(game: Game) -> Iterator[_Trial]:
    """The steps of some random games that have one move, other than a word such as "pass", and lead to a board."""
    model, dice = model_of(game), random.Random(0)
    for _ in range(_TRIAL_GAMES):
        position, player = game.start, 0
        with suppress(ZermeloError):  # the solve may never have come to what random play finds
            for _ in range(_TRIAL_STEPS):
                ending = model.follow(position, guide := _AtRandom(dice)).ending
                if ending is None or ending.position is None:
                    break
                on_turn = (player + ending.seat) % game.players
                before, after = board_at(game, position, player), board_at(game, ending.position, on_turn)
                if before and after and len(guide.moves) == 1 and isinstance(guide.moves[0], int | tuple | list):
                    yield _Trial(guide.moves[0], marked(before), marked(after))
                position, player = ending.position, on_turn

"""Read a game's drawings: which mark is each player's, and which way a field runs across the board."""

from collections import Counter

from zermelo.display.content.boards import as_board, marked
from zermelo.display.content.points import Point
from zermelo.display.content.scenes import Scene, Scenery
from zermelo.errors import RulesError
from zermelo.rules.board import is_count
from zermelo.rules.game import Game, Position

_EVENTS_WATCHED = 20


def is_piece(mark: str) -> bool:
    """Whether a mark is something that stands on a square, and not the square's star or a count beside the board."""
    return bool(mark.strip(". _-·*")) and not is_count(mark)


def marks_of(point: Point) -> dict[int, str]:
    """The mark that each player's moves put on a square, if each has one of their own."""
    added: dict[int, set[str]] = {}
    for _ in range(_EVENTS_WATCHED if point.scene.drawings and not point.game._lists_moves else 0):
        way = point.ways[len(point.ways) // 2]
        onward = point.after(way)
        old, now = _squares(point.scene), _squares(onward.scene if onward else point.last_scene(way))
        new = [mark for square, mark in now.items() if old.get(square) != mark and is_piece(mark)]
        if point.chooser is not None and len(set(new)) == 1:
            added.setdefault(point.chooser, set()).update(new)
        if onward is None:
            break
        point = onward
    marks = {player: own.pop() for player, own in added.items() if len(own) == 1}
    return marks if 1 < len(set(marks.values())) == len(added) else {}


def drift(game: Game, one: Position, other: Position) -> tuple[int, int]:
    """How many rows down and columns right the one piece on a board moves between two positions; else (0, 0)."""
    try:
        first, second = (_squares(Scenery(game).scene(each, 0)) for each in (one, other)) if game.show else ({}, {})
    except RulesError:
        return 0, 0
    counts = Counter(first.values()), Counter(second.values())
    lone = [mark for mark in counts[0] if counts[0][mark] == counts[1][mark] == 1]
    before, after = ({mark: square for square, mark in each.items()} for each in (first, second))
    moved = [mark for mark in lone if before[mark] != after[mark]]
    if len(moved) != 1:
        return 0, 0
    return after[moved[0]][0] - before[moved[0]][0], after[moved[0]][1] - before[moved[0]][1]


def _squares(scene: Scene) -> dict[tuple[int, int], str]:
    board = as_board(scene.drawings[0]) if len(scene.drawings) == 1 else None
    return marked(board) if board else {}

"""What a player sees and is told, as text. The page's script uses the same words."""

from collections.abc import Callable, Sequence
from typing import Any

from zermelo.display.content.boards import with_axes
from zermelo.display.content.narration import Line
from zermelo.display.content.scenes import Scene
from zermelo.display.content.words import ordinal
from zermelo.rules.board import Board
from zermelo.rules.text import side_by_side

Names = Callable[[int], str]  # of the players: "you", "the computer"

_LONGEST_KEY = 3


def line_text(line: Line, name_of: Names, is_late: bool = False) -> str:
    """`You play hold.`, `Your die: 4`, or of a secret that can now be told `car was 2`."""
    kind, who, head, text, _ = line
    name = "" if who is None else name_of(who)
    if kind == "move":
        verb = "played" if is_late and head == "play" else head + "s" * (name != "you")
        return f"{name.capitalize()} {verb} {text}."
    whose = "Your " if name == "you" else name and f"{name.capitalize()}'s "
    return text if kind == "said" else f"{whose}{head}{' was' if is_late else ':'} {text}"


def scene_text(scene: Scene, name_of: Names, moves: Sequence[tuple[Any, str]] = ()) -> str:
    """The tiles on a line, above the drawings. Given options with their labels, a board shows what to type."""
    tiles = []
    for owner, name, text in sorted(scene.tiles, key=lambda tile: (tile.owner is None, tile.owner or 0)):
        whose = "" if owner is None else name_of(owner)
        whose = whose if not name or not whose else "your" if whose == "you" else f"{whose}'s"
        tiles.append(f"{f'{whose} {name}'.strip()}: {text}")
    labels = [label for _, label in moves]
    drawings = [with_axes(drawing, labels) for drawing in scene.drawings]
    if scene.are_parts:
        drawings = [f"{ordinal(part)} part\n{drawing}" for part, drawing in enumerate(drawings)]
    if len(drawings) == 1 and isinstance(board := scene.drawings[0], Board) and (key := _key(board, moves)):
        drawings.append(key)
    drawn = side_by_side(drawings) if len(drawings) > 1 else "".join(drawings)
    return "\n".join(filter(None, ["   ".join(tiles), drawn]))


def _key(board: Board, moves: Sequence[tuple[Any, str]]) -> str:
    """What to type for each square, if that is short and the board does not say it."""
    labels = {square: label for square, option in board.moves.items() for each, label in moves if each == option}
    if not labels or any(
        len(label) > _LONGEST_KEY or label in board.rows[at[0]][at[1]] for at, label in labels.items()
    ):
        return ""
    rows = [[labels.get((row, at), ".") for at in range(len(marks))] for row, marks in enumerate(board.rows)]
    return "\n".join(f"|   {line}" for line in str(Board(rows)).splitlines())

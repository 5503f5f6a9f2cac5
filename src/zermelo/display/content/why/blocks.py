"""What a reasoning is made of, whether it is then shown as text or on a page."""

from dataclasses import dataclass
from typing import NamedTuple

from zermelo.support.notebook import drawn_by

TIMES = "\N{MULTIPLICATION SIGN}"

Square = tuple[int, ...]  # a position of one or two whole numbers


class Heading(NamedTuple):
    text: str


class Steps(NamedTuple):
    """Sentences that follow from one another, each on a line of its own."""

    lines: list[str]


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    has_total: bool = False  # whether the last row sums up the others


class Drawings(NamedTuple):
    """Boards to show side by side."""

    boards: list[str]


Block = str | Heading | Steps | Table | Drawings  # plain text is a paragraph


class Shading(NamedTuple):
    """A pile or a board, with the result of each position for the player to move and the step that discovers it."""

    fields: tuple[str, ...]
    squares: dict[Square, tuple[str, int]]
    start: Square | None
    moves: list[tuple[Square, Square, bool]]  # from, to, and whether the move wins
    row: int = 10  # how many numbers of a pile are drawn side by side
    runs_left: bool = False  # whether the second field grows leftwards, as it does on the game's own board
    runs_down: bool = False  # likewise whether the first field grows downwards


@dataclass(frozen=True, repr=False)
class Reasoning:
    """Why a solution's answer is what it is. `str` gives the text, and a notebook shows tables and a picture."""

    _title: str
    _blocks: list[Block]
    _shading: Shading | None = None

    def __repr__(self) -> str:
        return drawn_by("reasoning_repr", self)

    def _repr_html_(self) -> str:
        return drawn_by("reasoning_html", self)

"""Chomp (Gale, 1974)."""

from collections.abc import Iterator

from zermelo import Board, impartial

Bar = tuple[int, ...]  # the length of each row, from the one with the poisoned square


def bitten(bar: Bar, row: int, column: int) -> Bar:
    """What is left once a square is eaten."""
    return bar[:row] + tuple(min(length, column) for length in bar[row:])


def picture(bar: Bar, *, start: tuple[Bar]) -> Board:
    """The squares that are left, with an X on the poisoned one."""
    rows = [("#" * length).ljust(max(*bar, *start[0]), ".") for length in bar]
    moves = {(row, at): bitten(bar, row, at) for row in range(len(bar)) for at in range(bar[row])}
    name = f"a {'-'.join(str(length) for length in bar if length)} bar"
    return Board(["X" + rows[0][1:], *rows[1:]], moves, name=name)


@impartial(start=lambda rows, columns: {"bar": (columns,) * rows}, show=picture)
def chomp(bar: Bar, *, rows: int = 4, columns: int = 7) -> Iterator[Bar]:
    """Eat a square, with all below it and to its right. Whoever is left with only the poisoned corner loses."""
    for row in range(len(bar)):
        for column in range(0 if row else 1, bar[row]):
            yield bitten(bar, row, column)

"""A random walk on a square grid."""

from zermelo import Board, Ending, Turn, game


def picture(x: int, y: int, *, size: int) -> Board | str:
    """The walker, with north at the top."""
    if size > 21:
        return f"row {size - y}, column {x + 1}"
    return Board([["o" if (at, row) == (x, y) else "." for at in range(size)] for row in reversed(range(size))])


@game(start=lambda size: {"x": size // 2, "y": size // 2}, show=picture)
def grid_walk(t: Turn, x: int, y: int, *, size: int = 21) -> Ending:
    """Step north, south, east or west at random, from the centre of a grid until you reach its border."""
    if not (0 < x < size - 1 and 0 < y < size - 1):
        return t.end()
    east, north = t.chance(((1, 0), (-1, 0), (0, 1), (0, -1)))
    t.say("A step " + ("east." if east > 0 else "west." if east else "north." if north > 0 else "south."))
    return t.again(x + east, y + north)

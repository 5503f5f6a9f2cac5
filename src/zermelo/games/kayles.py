"""Kayles (Dudeney, "The Canterbury Puzzles", 1907): the octal game 0.77."""

from zermelo import Board, Sum, octal


def picture(heap: int) -> Board | str:
    """A row of pins. A click knocks down one."""
    if heap > 30:
        return f"{heap} pins"
    moves = {(0, pin): Sum(pin, heap - 1 - pin) if 0 < pin < heap - 1 else heap - 1 for pin in range(heap)}
    return Board(["|" * heap], moves, caption=str(heap))


kayles = octal("0.77", name="kayles", show=picture)
kayles.__doc__ = "Knock down one pin, or two that stand side by side. Whoever knocks down the last pin wins."

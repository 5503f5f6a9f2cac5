"""Nim (Bouton, 1901)."""

from collections.abc import Iterator

from zermelo import Board, SettingError, Sum, impartial


def side_by_side(heaps: int | tuple[int, ...]) -> dict[str, int | Sum]:
    """Play starts from the sum of the heaps."""
    return {"heap": heaps if isinstance(heaps, int) else Sum(*heaps)}


def picture(heap: int) -> Board | str:
    """A heap's counters and its size. A click takes a counter and all to its right."""
    return (
        Board(["o" * heap], {(0, left): left for left in range(heap)}, caption=str(heap)) if heap <= 20 else str(heap)
    )


@impartial(start=side_by_side, show=picture)
def nim(heap: int, *, heaps: tuple[int, ...] = (3, 4, 5)) -> Iterator[int]:
    """Take any number of counters from one heap. Whoever takes the last counter wins."""
    if heap < 0:
        raise SettingError("A heap cannot be negative.")
    yield from range(heap)

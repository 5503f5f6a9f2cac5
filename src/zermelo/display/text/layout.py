"""Text in aligned columns."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest


def columns(rows: Iterable[Sequence[str]], header: Sequence[str] = (), *, indent: int = 0, right: int = 0) -> str:
    """Rows of cells in aligned columns, the first `right` of them flush right."""
    lines = [header, *rows] if header else list(rows)
    widths = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]

    def aligned(cells: Sequence[str]) -> str:
        padded = (cell.rjust(widths[at]) if at < right else cell.ljust(widths[at]) for at, cell in enumerate(cells))
        return (" " * indent + "  ".join(padded)).rstrip()

    return "\n".join(map(aligned, lines))

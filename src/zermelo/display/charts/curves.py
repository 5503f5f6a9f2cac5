"""The curves of a sweep whose answers are formulas."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from zermelo.algebra.number_text import is_formula
from zermelo.errors import Unsupported

_SAMPLES = 160

Curves = dict[str, list[tuple[float, float]]]


def formula_curves(columns: Mapping[str, Sequence[Any]], labels: Sequence[str]) -> tuple[str, dict[str, Curves]]:
    """The one symbol of some columns, and for each column a curve for each row that has an answer."""
    from zermelo.display.charts.sampling import drawn_range, sampled

    symbols = {
        symbol for cells in columns.values() for cell in cells if is_formula(cell) for symbol in cell.free_symbols
    }
    if len(symbols) != 1:
        raise Unsupported(f"A picture of a sweep needs one symbol, but it has {len(symbols)}. Give the others values.")
    (symbol,) = symbols
    low, high = drawn_range(symbol, None, None, [])
    places = [low + (high - low) * Fraction(at, _SAMPLES) for at in range(_SAMPLES + 1)]
    return str(symbol), {
        name: {
            label: list(zip(map(float, places), sampled(cell, symbol, places), strict=True))
            for label, cell in zip(labels, cells, strict=True)
            if cell is not None
        }
        for name, cells in columns.items()
    }

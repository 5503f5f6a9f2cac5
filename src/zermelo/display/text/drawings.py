"""Distributions and two-field maps, drawn as text."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from zermelo.algebra.number_text import decimal_text, percent_text
from zermelo.display.content.histogram import Histogram, as_float, histogram_of
from zermelo.display.text.layout import columns
from zermelo.rules.text import value_text

if TYPE_CHECKING:
    from zermelo.display.content.grid import Cell, Grid
    from zermelo.solution.solution import Solution

MOST_BARS = 40
MOST_LINES = 120  # of a map, and as many columns
_WIDEST_MAP = 130
_SHADES = ".:-=+*#%@"
_MARKS = {"wins": ".", "draws": "=", "never ends": "~", "loses": "L", "(no move)": "-"}


def draw_distribution(distribution: Mapping[Any, Any], name: str | None = None, *, width: int = 72) -> str:
    """A value, its chance and a bar on each line. Many values are grouped into ranges."""
    histogram = histogram_of(distribution, name, MOST_BARS)
    bars = _bars(histogram)
    tallest = max((chance for _, chance in bars), default=0) or 1
    room = max(10, width - 12 - max(len(label) for label, _ in [(histogram.name, 0), *bars]))
    certain = len(distribution) == 1 and not getattr(distribution, "rest", 0)
    rows = [
        (label, percent_text(1 if certain else chance), "#" * round(room * chance / tallest)) for label, chance in bars
    ]
    return "\n".join([columns(rows, (histogram.name, "chance"), right=2), *histogram.notes])


def _bars(histogram: Histogram) -> list[tuple[str, float]]:
    pairs = list(zip(histogram.values, histogram.chances, strict=True))
    if len(pairs) <= MOST_BARS:
        return [(value_text(value), chance) for value, chance in pairs]
    if not histogram.is_numeric:
        likeliest = sorted(sorted(range(len(pairs)), key=lambda at: -pairs[at][1])[: MOST_BARS - 1])
        bars = [(value_text(pairs[at][0]), pairs[at][1]) for at in likeliest]
        return [*bars, (f"{len(pairs) - len(bars):,} others", sum(histogram.chances) - sum(each for _, each in bars))]
    low, high = histogram.values[0], histogram.values[-1]
    span = (high - low) / (MOST_BARS - 1)
    if all(value == int(value) for value in histogram.values):
        # Each range holds equally many of the values that can occur, so that the bars do not alternate.
        stride = math.gcd(*(int(value - low) for value in histogram.values))
        span = stride * math.ceil(span / stride)
    groups: dict[int, list[tuple[Any, float]]] = {}
    for pair in pairs:
        groups.setdefault(int((pair[0] - low) // span), []).append(pair)
    return [
        (" to ".join(map(value_text, dict.fromkeys((group[0][0], group[-1][0])))), sum(each for _, each in group))
        for group in groups.values()
    ]


def draw_positions(solution: "Solution", x: str | None = None, y: str | None = None, *, of: str = "value") -> str:
    """A map of values, best moves or Grundy values over two fields, with its axes and a key."""
    from zermelo.display.content.grid import grid_of

    grid = grid_of(solution, x, y, of)
    xs, ys = grid.xs[:MOST_LINES][:: -1 if grid.runs_left else 1], grid.ys[:MOST_LINES]
    marks, key = _marks(grid, len(xs))
    names = [value_text(value) for value in xs]
    width = max(map(len, marks.values()))
    if len(xs) * (max(width, *map(len, names)) + 1) <= _WIDEST_MAP:
        width = max(width, *map(len, names)) + 1
    elif width > 1 or 2 * len(xs) <= _WIDEST_MAP:
        width += 1
    margin = max(len(grid.y), *(len(value_text(value)) for value in ys))
    lines = [grid.title, "", grid.y.rjust(margin)]
    for y in ys if grid.runs_down else reversed(ys):
        cells = "".join(marks.get((x, y), "").rjust(width) for x in xs)
        lines.append(f"{value_text(y):>{margin}} |{cells}".rstrip())
    lines += [f"{'':>{margin}} +{'-' * width * len(xs)}", f"{_axis(names, width, margin + 2)}  {grid.x}", "", key]
    if (len(xs), len(ys)) != (len(grid.xs), len(grid.ys)):
        lines.append(f"Only the first {MOST_LINES} values of each field are drawn. A picture (--plot) has them all.")
    return "\n".join(lines)


def _axis(names: list[str], width: int, margin: int) -> str:
    """Each name ends under its column. Where they do not all fit, only the round ones are written."""
    longest = max(map(len, names))
    if longest >= width and all(name.lstrip("-").isdecimal() for name in names):
        every = 5 if 5 * width > longest + 2 else 10
        rounded = [name if int(name) % every == 0 else "" for name in names]
        names = rounded if any(rounded) else names
    line = ""
    for at, name in enumerate(names):
        room = margin + (at + 1) * width - len(line)
        if name and (room > len(name) or not line):
            line += name.rjust(room)
    return line.ljust(margin + len(names) * width)


def _marks(grid: "Grid", count: int) -> tuple[dict["Cell", str], str]:
    """What is written in each cell, and the key to it."""
    if grid.kinds and (symbols := _symbols(grid)):
        key = "   ".join(f"{symbol} {kind}" for kind, symbol in symbols.items())
        return {place: symbols[kind] for place, kind in grid.cells.items()}, f"{grid.meaning}:   {key}"
    if grid.kinds:
        marks = {place: _MARKS.get(kind, kind.replace(", ", ",")) for place, kind in grid.cells.items()}
        return marks, f"Each cell is the {grid.meaning}."
    numbers = {place: as_float(value) for place, value in grid.cells.items()}
    finite = [number for number in numbers.values() if math.isfinite(number)] or [0.0]
    if all(number.is_integer() for number in finite):
        marks = {place: f"{number:.0f}" for place, number in numbers.items()}
    else:
        places = max(0, 2 - math.floor(math.log10(max(map(abs, finite)))))
        places = 2 if max(map(abs, finite)) <= 1 and places == 3 else places
        marks = {place: f"{number:.{places}f}" for place, number in numbers.items()}
    if count * (max(map(len, marks.values())) + 1) <= _WIDEST_MAP:
        rounded = "" if all(number.is_integer() for number in finite) else ", rounded"
        return marks, f"Each cell is the {grid.meaning}{rounded}."
    low, high = min(finite), max(finite)
    scale = (len(_SHADES) - 1) / ((high - low) or 1)
    marks = {
        place: _SHADES[round((number - low) * scale)] if math.isfinite(number) else "I"
        for place, number in numbers.items()
    }
    ends = [decimal_text(pick(each for each in grid.cells.values() if abs(each) != math.inf), 4) for pick in (min, max)]
    infinite = "   I infinite" if "I" in marks.values() else ""
    return marks, f"{grid.meaning}:   from {ends[0]}  {' '.join(_SHADES)}  to {ends[1]}{infinite}"


def _symbols(grid: "Grid") -> dict[str, str] | None:
    """One character for each kind: a dot for the commonest move, and the others' initials. None if two would clash."""
    commonest = Counter(grid.cells.values()).most_common(1)[0][0]
    is_verdicts = set(grid.kinds) <= _MARKS.keys()
    symbols = {
        kind: _MARKS[kind] if is_verdicts or kind == "(no move)" else "." if kind == commonest else kind[0].upper()
        for kind in grid.kinds
    }
    if len(set(symbols.values())) == len(symbols):
        return symbols
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    too_wide = len(grid.xs) * (max(map(len, grid.kinds)) + 1) > _WIDEST_MAP
    return dict(zip(grid.kinds, letters, strict=False)) if too_wide and len(grid.kinds) <= len(letters) else None

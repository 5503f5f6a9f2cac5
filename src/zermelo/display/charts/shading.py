"""Paint a grid of numbers or of kinds."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle
from matplotlib.patheffects import withStroke

from zermelo.display.charts.figures import COLOURS, SCALE, add_legend, literal, name_ticks, new_figure, whole_ticks
from zermelo.display.content.grid import NO_MOVE, Cell, Grid
from zermelo.display.content.histogram import as_float
from zermelo.errors import TooLarge

Place = tuple[int, int]  # across and up

_MOST_WRITTEN_CELLS = 500
_LONGEST_ROW = 12  # of numbers
_GREY = "#D0D0D0"
_FIXED = {"wins": "#CFE6F5", "draws": "#F0E442", "never ends": "#009E73", "loses": "#D55E00", NO_MOVE: _GREY}
_LETTERS = {"wins": "", "draws": "D", "never ends": "E", "loses": "L", NO_MOVE: ""}


def paint(grid: Grid, title: str | None) -> Figure:
    """A square for each cell. A position that is not reached stays white."""
    figure, (axes,) = new_figure(title or grid.title, (5.2,))
    axes.grid(False)
    axes.set(xlabel=literal(grid.x), ylabel=literal(grid.y))
    if grid.kinds:
        _paint_kinds(axes, grid)
    else:
        _paint_numbers(figure, axes, grid)
    name_ticks(axes.xaxis, grid.xs)
    name_ticks(axes.yaxis, grid.ys)
    axes.xaxis.set_inverted(grid.runs_left)
    axes.yaxis.set_inverted(grid.runs_down)
    if max(len(grid.xs), len(grid.ys)) <= 40:
        axes.vlines(np.arange(len(grid.xs) - 1) + 0.5, -0.5, len(grid.ys) - 0.5, "white", linewidth=1)
        axes.hlines(np.arange(len(grid.ys) - 1) + 0.5, -0.5, len(grid.xs) - 0.5, "white", linewidth=1)
    return figure


def paint_numbers_chart(
    verdicts: Mapping[int, str], field: str, whose: str, play: Sequence[int] = (), period: int | None = None
) -> Figure:
    """The values of one field in rows, each coloured by who wins there. Those that do not win are in bold.

    `play` holds the start, and then where a winning move leads. A row holds whole periods, so that the colours line up.
    """
    width = _LONGEST_ROW // period * period if period and period <= _LONGEST_ROW else 10
    places = {value: (value % width, value // width) for value in verdicts}
    top, bottom = min(verdicts) // width, max(verdicts) // width
    figure, (axes,) = new_figure(None, (max(1.9, 0.7 + 0.42 * (bottom - top + 1)),))
    for value, verdict in verdicts.items():
        x, y = places[value]
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=_FIXED[verdict], edgecolor="white", linewidth=2))
        axes.text(x, y, str(value), ha="center", va="center", weight="normal" if verdict == "wins" else "bold")
    axes.set(xlim=(-0.6, width - 0.4), ylim=(bottom + 0.6, top - 0.6), title=literal(field))
    axes.axis("off")
    key = {kind: Patch(color=_FIXED[kind]) for kind in _FIXED if kind in verdicts.values()}
    marks = _mark_play(axes, [places[value] for value in takewhile(places.__contains__, play)], has_numbers=True)
    add_legend(axes, [*key.values(), *marks.values()], [*key, *marks], whose)
    return figure


def frame_square(axes: Axes, place: Place) -> Patch:
    """Draw a frame round the square whose centre is `place`. Returns its sign for the legend."""
    x, y = place
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, ec="black", lw=2.5, zorder=3, clip_on=False))
    return Patch(fill=False, edgecolor="black", linewidth=2)


def draw_move(axes: Axes, source: Place, target: Place, colour: str, has_numbers: bool) -> Line2D:
    """Draw an arrow, which bends over the squares of a row that `has_numbers`. Returns its sign for the legend."""
    bend, lift, gap = (0.5, 0.25, 0) if has_numbers and source[1] == target[1] else (0, 0, 7)
    start, stop = ((x, y - lift) for x, y in (source, target))
    bend *= 1 if target[0] < source[0] else -1
    arrow = FancyArrowPatch(start, stop, connectionstyle=f"arc3,rad={bend}", arrowstyle="-|>", shrinkA=gap, shrinkB=gap)
    arrow.set(mutation_scale=13, color=colour, linewidth=1.8, zorder=4, clip_on=False)
    arrow.set_path_effects([withStroke(linewidth=3.5, foreground="white")])
    axes.add_patch(arrow)
    return Line2D([], [], color=colour, linewidth=1.8)


def _mark_play(axes: Axes, places: Sequence[Place], has_numbers: bool = False) -> dict[str, Artist]:
    """Mark the start, which is the first place, and a winning move to the second. Returns their lines of the legend."""
    key: dict[str, Artist] = {"the start": frame_square(axes, places[0])} if places else {}
    if len(places) > 1:
        key["a winning move"] = draw_move(axes, places[0], places[1], "black", has_numbers)
    return key


def _paint_kinds(axes: Axes, grid: Grid) -> None:
    own = [kind for kind in grid.kinds if kind not in _FIXED]
    is_small = len(grid.xs) * len(grid.ys) <= _MOST_WRITTEN_CELLS
    has_colours = len(own) <= len(COLOURS)
    if not has_colours and not is_small:
        raise TooLarge(
            f"This map has {len(own):,} different moves, too many to tell apart by colour, and more than "
            f"{_MOST_WRITTEN_CELLS} cells to write them in. Map the value instead, or a smaller game."
        )
    colours = _FIXED | (dict(zip(own, COLOURS, strict=False)) if has_colours else dict.fromkeys(own, _FIXED["wins"]))
    numbers = {kind: number for number, kind in enumerate(grid.kinds)}
    palette = ListedColormap([colours[kind] for kind in grid.kinds])
    _show(axes, _array(grid, {place: numbers[kind] for place, kind in grid.cells.items()}), palette, 0, len(numbers))
    if has_colours:
        play = [(grid.xs.index(x), grid.ys.index(y)) for x, y in filter(None, [grid.start, grid.won])]
        signs, marks = [Patch(color=colours[kind]) for kind in grid.kinds], _mark_play(axes, play)
        add_legend(axes, [*signs, *marks.values()], [*grid.kinds, *marks], grid.meaning)
    else:
        axes.set_title(literal(f"Each cell is the {grid.meaning}"), fontsize=10)
    if is_small:
        texts = {place: _LETTERS.get(kind, kind.replace(", ", ",")) for place, kind in grid.cells.items()}
        _write(axes, grid, texts, {place: colours[kind] for place, kind in grid.cells.items()}, not has_colours)


def _paint_numbers(figure: Figure, axes: Axes, grid: Grid) -> None:
    numbers = {place: as_float(value) for place, value in grid.cells.items()}
    array = _array(grid, numbers)
    finite = array[np.isfinite(array)]
    image = _show(axes, array, colormaps[SCALE], *((finite.min(), finite.max()) if finite.size else (0, 1)))
    key = figure.colorbar(image, label=literal(grid.meaning))
    if finite.size and np.ptp(finite) > 1 and (finite % 1 == 0).all():
        whole_ticks(key.ax.yaxis)
    if np.isinf(array).any():
        _show(axes, np.where(np.isinf(array), 0, np.nan), ListedColormap([_GREY]), 0, 1)
        axes.set_title("Grey is infinite", fontsize=10)
    if array.size <= _MOST_WRITTEN_CELLS:
        texts = {place: f"{number:.0f}" if abs(number) >= 100 else f"{number:.3g}" for place, number in numbers.items()}
        shades = image.to_rgba(np.array(list(numbers.values())))
        shades[np.isinf(list(numbers.values()))] = to_rgba(_GREY)
        _write(axes, grid, texts, dict(zip(numbers, shades, strict=True)), False)


def _array(grid: Grid, numbers: Mapping[Cell, float]) -> np.ndarray:
    return np.array([[numbers.get((x, y), np.nan) for x in grid.xs] for y in grid.ys], float)


def _show(axes: Axes, array: np.ndarray, palette: Colormap, low: float, high: float) -> AxesImage:
    return axes.imshow(array, palette, vmin=low, vmax=high, origin="lower", aspect="auto", interpolation="none")


def _write(axes: Axes, grid: Grid, texts: dict[Cell, str], colours: Mapping[Cell, Any], is_needed: bool) -> None:
    """Write in each cell, if it can be read there or nothing else says it."""
    longest = max(1, *map(len, texts.values()))
    size = min(10, 470 / (len(grid.xs) * longest), 250 / len(grid.ys))
    if size < 6 and not is_needed:
        return
    for column, x in enumerate(grid.xs):
        for row, y in enumerate(grid.ys):
            if text := texts.get((x, y)):
                ink = "black" if np.dot(to_rgb(colours[x, y]), (0.3, 0.59, 0.11)) > 0.5 else "white"
                axes.text(column, row, literal(text), ha="center", va="center", fontsize=size, color=ink)

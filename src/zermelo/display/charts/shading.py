"""Paint a grid of numbers or of kinds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch, Rectangle

from zermelo.display.charts.figures import COLOURS, SCALE, add_legend, literal, name_ticks, new_figure, whole_ticks
from zermelo.display.content.grid import NO_MOVE, Cell, Grid
from zermelo.display.content.histogram import as_float
from zermelo.errors import TooLarge

_MOST_WRITTEN_CELLS = 500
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


def paint_numbers_chart(verdicts: Mapping[int, str], field: str, whose: str) -> Figure:
    """The values of one field in rows of ten, each coloured by who wins there. Those that do not win are in bold."""
    top, bottom = min(verdicts) // 10, max(verdicts) // 10
    figure, (axes,) = new_figure(None, (max(1.6, 0.5 + 0.42 * (bottom - top + 1)),))
    for value, verdict in verdicts.items():
        row, column = divmod(value, 10)
        axes.add_patch(Rectangle((column, row), 1, 1, facecolor=_FIXED[verdict], edgecolor="white", linewidth=2))
        weight = "normal" if verdict == "wins" else "bold"
        axes.text(column + 0.5, row + 0.5, str(value), ha="center", va="center", weight=weight)
    axes.set(xlim=(0, 10), ylim=(bottom + 1, top), title=literal(field))
    axes.axis("off")
    kinds = [kind for kind in _FIXED if kind in verdicts.values()]
    add_legend(axes, [Patch(color=_FIXED[kind]) for kind in kinds], kinds, whose)
    return figure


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
        add_legend(axes, [Patch(color=colours[kind]) for kind in grid.kinds], grid.kinds, grid.meaning)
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

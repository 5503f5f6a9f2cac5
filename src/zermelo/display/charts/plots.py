"""The figures that `zermelo.plots` offers."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from numbers import Real
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from zermelo.algebra.conjecture import MARK, Conjecture, holds_conjecture
from zermelo.algebra.number_text import is_formula
from zermelo.display.charts import figures
from zermelo.display.charts.figures import (
    COLOURS,
    INK,
    add_legend,
    line_style,
    literal,
    name_ticks,
    new_figure,
    whole_ticks,
)
from zermelo.display.charts.shading import paint
from zermelo.display.content.grid import Grid, grid_of
from zermelo.display.content.histogram import Histogram, as_float, histogram_of
from zermelo.display.content.words import ordinal
from zermelo.errors import SettingError, Unsupported, ZermeloError, unknown
from zermelo.rules.text import value_text
from zermelo.solution.solution import Solution
from zermelo.support.files import PICTURES, PathLike, output_path, writing

_CHANCES = {"win": "chance to win", "draw": "chance of a draw", "lose": "chance to lose", "endless": "chance of no end"}
_MOST_BARS = 60


def save(figure: Figure, path: PathLike) -> None:
    """Write a figure as .png or .svg. If that fails, a file that is already there stays whole."""
    path = output_path(path, PICTURES)
    with writing(path, binary=True) as file:
        figures.render(figure, file, path.suffix.lower()[1:])


def positions(
    solution: Solution, x: str | None = None, y: str | None = None, *, of: str = "value", title: str | None = None
) -> Figure:
    """A map over two fields of the "value", the best "move", the "grundy" value or a tally. Other fields stay."""
    return paint(grid_of(solution, x, y, of), title)


def sweep(
    columns: Mapping[str, Sequence[Any]], *, over: str | Sequence[str] | None = None, title: str | None = None
) -> Figure:
    """A sweep's answers against the first setting in `over`, with a curve for each value of the other settings.

    Formulas are drawn against their symbol, with a curve for each row.
    """
    title, titles = title or getattr(columns, "_title", None), _CHANCES | getattr(columns, "_titles", {})
    settings = [over] if isinstance(over, str) else list(over or getattr(columns, "_settings", list(columns)[:1]))
    for name in settings:
        if name not in columns:
            raise unknown("column", name, columns)
    unasked = {*settings, *getattr(columns, "_settings", ())}
    asked = {name: cells for name, cells in columns.items() if name not in unasked}
    if formulas := {name: cells for name, cells in asked.items() if any(map(is_formula, cells))}:
        return _of_formulas(formulas, {name: columns[name] for name in columns if name in unasked}, title, titles)
    answers = _numeric_columns(asked)
    if not answers:
        raise Unsupported("This sweep has no column of numbers to draw.")
    settings += [name for name in getattr(columns, "_settings", ()) if name not in settings]
    x, *others = [name for name in settings if len(set(map(value_text, columns[name]))) > 1] or settings[:1]
    curves: dict[str, list[int]] = {}
    for row in range(len(columns[x])):
        curves.setdefault(", ".join(value_text(columns[name][row]) for name in others), []).append(row)
    chances = [name for name in answers if name in _CHANCES and not others]
    groups = [chances] * bool(chances) + [[name] for name in answers if name not in chances]
    heights = [4.2] if len(groups) == 1 else [2.6] * len(groups)
    figure, panels = new_figure(title, heights)
    places = places_along(panels[-1], columns[x])
    for axes, names in zip(panels, groups, strict=True):
        drawn = {
            label or name: sorted((places[row], answers[name][row]) for row in rows)
            for name in names
            for label, rows in curves.items()
        }
        _curves(axes, drawn, ", ".join(others) or None, has_legend=axes is panels[0] or not others)
        infinite = any(math.isinf(number) for name in names for number in answers[name])
        is_conjectured = any(holds_conjecture(list(asked.get(name, asked.get("payoffs", ())))) for name in names)
        label = "chance" if len(names) > 1 else titles.get(names[0], names[0])
        axes.set_ylabel(literal(label + " (gaps are infinite)" * infinite + MARK * is_conjectured))
    panels[-1].set_xlabel(literal(x))
    return figure


def _of_formulas(
    answers: Mapping[str, Sequence[Any]],
    settings: Mapping[str, Sequence[Any]],
    title: str | None,
    titles: Mapping[str, str],
) -> Figure:
    """A panel for each column of formulas in one symbol, with a curve for each row that has an answer."""
    from zermelo.display.charts.sampling import drawn_range, places_between, sampled

    symbols = {each for cells in answers.values() for cell in cells if is_formula(cell) for each in cell.free_symbols}
    if len(symbols) != 1:
        raise Unsupported(f"A picture of a sweep needs one symbol, but it has {len(symbols)}. Give the others values.")
    (symbol,) = symbols
    places = places_between(*drawn_range(symbol, None, None, []))
    labels = [", ".join(map(value_text, row)) for row in zip(*settings.values(), strict=True)]
    figure, panels = new_figure(title, [4.2] if len(answers) == 1 else [2.6] * len(answers))
    for axes, (name, cells) in zip(panels, answers.items(), strict=True):
        drawn = {
            label: list(zip(map(float, places), sampled(cell, symbol, places), strict=True))
            for label, cell in zip(labels, cells, strict=True)
            if cell is not None
        }
        _curves(axes, drawn, ", ".join(settings), has_legend=axes is panels[0], least=1)
        axes.set_ylabel(literal(titles.get(name, name)))
    panels[-1].set_xlabel(literal(str(symbol)))
    return figure


def formulas(
    curves: Any,
    *,
    points: Iterable[Any] | None = None,
    low: Any = None,
    high: Any = None,
    ylabel: str = "value",
    title: str | None = None,
) -> Figure:
    """A formula in one symbol, or a dict of them by label, with the points at which two break even marked.

    Under two formulas comes their difference, since the gap between them is often too narrow to see.
    """
    import sympy

    from zermelo.display.charts.sampling import drawn_range, places_between, sampled
    from zermelo.studies.break_even import break_even

    named = dict(curves) if isinstance(curves, Mapping) else {ylabel: curves}
    symbols = set().union(*(getattr(each, "free_symbols", ()) for each in named.values()))
    if len(symbols) != 1:
        raise SettingError(f"A picture of formulas needs exactly one symbol, but these have {len(symbols)}.")
    (symbol,) = symbols
    if points is None:
        points = []
        for pair in combinations(named.values(), 2):
            if any(getattr(each, "free_symbols", ()) for each in pair):
                try:
                    points += break_even(*pair)
                except Unsupported:  # they agree on an interval, which the picture shows
                    continue
    marked = sorted({Fraction(float(sympy.N(point))) for point in points})
    low, high = drawn_range(symbol, low, high, marked)
    marked = [point for point in marked if low <= point <= high]
    places = sorted({*places_between(low, high), *marked})
    heights = {label: sampled(formula, symbol, places) for label, formula in named.items()}
    figure, panels = new_figure(title, (3.4, 1.9) if len(named) == 2 else (4.2,))
    along = [float(place) for place in places]
    _curves(panels[0], {str(label): list(zip(along, ys, strict=True)) for label, ys in heights.items()}, None)
    panels[0].set_ylabel(literal(ylabel))
    if len(named) == 2:
        first, second = heights.values()
        panels[1].axhline(0, color=INK, linewidth=0.8)
        panels[1].plot(along, [a - b for a, b in zip(first, second, strict=True)], color=COLOURS[2])
        panels[1].set_ylabel("first minus second")
    for number, point in enumerate(marked):
        at = places.index(point)
        meetings = [(abs(a[at] - b[at]), a[at]) for a, b in combinations(heights.values(), 2)]
        height = min(meetings)[1] if meetings else next(iter(heights.values()))[at]
        _mark(panels, float(point), height, f"{symbol} = {float(point):.4g}", number, point > (low + 2 * high) / 3)
    panels[-1].set(xlabel=literal(str(symbol)), xlim=(along[0], along[-1]))
    return figure


def distribution(
    chances: Mapping[Any, Any] | Sequence[Mapping[Any, Any]], *, name: str | None = None, title: str | None = None
) -> Figure:
    """A distribution's bars with its mean marked, or for a pair of totals a map of their joint chances.

    A list of distributions, or a dict of them by label, is drawn side by side.
    """
    if not isinstance(chances, Mapping):
        names = [getattr(each, "_label", None) for each in chances]
        labels = names if all(names) and len(set(names)) == len(names) else range(1, len(names) + 1)
        return _side_by_side(dict(zip(labels, chances, strict=True)), name, title)
    if isinstance(chances, dict) and chances and all(isinstance(each, Mapping) for each in chances.values()):
        return _side_by_side(chances, name, title)
    histogram = histogram_of(chances, name, _MOST_BARS)
    if histogram.values and all(type(value) is tuple and len(value) == 2 for value in histogram.values):
        figure = paint(_joint(histogram, getattr(chances, "_names", ("first", "second"))), title)
        axes = figure.axes[0]
    else:
        figure, (axes,) = new_figure(title)
        places = places_along(axes, histogram.values)
        gap = min((b - a for a, b in pairwise(sorted(places))), default=1)
        if len(places) <= _MOST_BARS or (places[-1] - places[0]) / gap < 2_000:
            width = gap * (0.8 if len(places) <= _MOST_BARS else 1)
            axes.bar(places, histogram.chances, width, color=COLOURS[0], edgecolor=COLOURS[0], linewidth=0.4)
        if places and (max(places) - min(places)) / gap > 200:
            axes.vlines(places, 0, histogram.chances, COLOURS[0], linewidth=1.5)  # bars would be thinner than a pixel
        axes.set(xlabel=literal(histogram.name), ylabel="chance", ylim=(0, None))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        if histogram.is_numeric and math.isfinite(mean := _mean(chances)):
            axes.legend([axes.axvline(mean, color=COLOURS[5], linestyle="--")], [f"mean {mean:.5g}"], frameon=False)
    if histogram.notes:
        axes.set_title(literal("; ".join(histogram.notes)), fontsize=9, loc="right", color=INK)
    return figure


def _side_by_side(named: Mapping[Any, Mapping[Any, Any]], name: str | None, title: str | None) -> Figure:
    if not 0 < len(named) <= len(COLOURS) or not all(isinstance(each, Mapping) for each in named.values()):
        raise SettingError(f"Give 1 to {len(COLOURS)} distributions to draw side by side.")
    histograms = {label: histogram_of(each, name, _MOST_BARS) for label, each in named.items()}
    figure, (axes,) = new_figure(title)
    values = list(dict.fromkeys(value for each in histograms.values() for value in each.values))
    place = dict(zip(values, places_along(axes, values), strict=True))
    gap = min((b - a for a, b in pairwise(sorted(place.values()))), default=1)
    is_crowded = bool(values) and (max(place.values()) - min(place.values())) / gap > _MOST_BARS
    width, labels = 0.8 * gap / len(named), []
    handles: list[Any] = []
    for number, (label, histogram) in enumerate(histograms.items()):
        places, mean = [place[value] for value in histogram.values], _mean(named[label])
        if is_crowded:  # bars would be too thin to tell apart
            handles += axes.plot(places, histogram.chances, figures.MARKERS[number], color=COLOURS[number], ms=2.5)
        else:
            shifted = [each + width * (number - (len(named) - 1) / 2) for each in places]
            handles.append(axes.bar(shifted, histogram.chances, width, color=COLOURS[number]))
        means = [f"mean {mean:.5g}"] * (histogram.is_numeric and math.isfinite(mean))
        notes = "; ".join([*means, *histogram.notes])
        labels.append(literal(value_text(label) + f" ({notes})" * bool(notes)))
    figure.legend(handles, labels, loc="outside lower center", frameon=False)
    names = " or ".join(dict.fromkeys(each.name for each in histograms.values()))
    axes.set(xlabel=literal(names), ylabel="chance", ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def populations(evolution: Any, *, title: str | None = None) -> Figure:
    """How many there are of each character in each generation: from `trust.evolve`, or a dict of lists of counts."""
    history = evolution if isinstance(evolution, Mapping) else evolution.table()
    counts = {name: cells for name, cells in history.items() if name != "generation"}
    if not counts:
        raise SettingError("There is no population to draw. Give a list of counts for each character.")
    generations = history.get("generation", range(len(next(iter(counts.values())))))
    figure, (axes,) = new_figure(title)
    _curves(axes, {name: list(zip(generations, cells, strict=True)) for name, cells in counts.items()}, None, least=1)
    axes.set(xlabel="generation", ylabel="players")
    whole_ticks(axes.xaxis)
    whole_ticks(axes.yaxis)
    return figure


def _numeric_columns(columns: Mapping[str, Sequence[Any]]) -> dict[str, list[float]]:
    """The columns that hold numbers, with one for each seat in place of the payoffs."""
    by_seat: dict[str, Sequence[Any]] = {}
    for name, cells in columns.items():
        if name == "payoffs" and len(lengths := {len(cell) for cell in cells if cell is not None}) == 1:
            by_seat |= {
                f"{ordinal(seat)} player's payoff": [cell and cell[seat] for cell in cells] for seat in range(*lengths)
            }
        else:
            by_seat[name] = cells
    return {
        name: [math.nan if cell is None else as_float(cell) for cell in cells]
        for name, cells in by_seat.items()
        if any(cell is not None for cell in cells) and all(isinstance(cell, Real | None) for cell in cells)
    }


def places_along(axes: Axes, values: Sequence[Any]) -> list[float]:
    """Each value's place on the x axis: the number itself, or else a place with its name under it."""
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        places = [as_float(value) for value in values]
        if all(place.is_integer() for place in places):
            whole_ticks(axes.xaxis)
        return places
    names = {name: at for at, name in enumerate(dict.fromkeys(map(value_text, values)))}
    name_ticks(axes.xaxis, list(names))
    return [names[value_text(value)] for value in values]


def _curves(
    axes: Axes, curves: Mapping[str, list[Any]], heading: str | None, has_legend: bool = True, least: int = 2
) -> None:
    """Draw lists of points. Many curves for the values of a setting go from dark to light, and only some are named."""
    is_scale = heading is not None and len(curves) > len(COLOURS)
    lines = []
    for number, points in enumerate(curves.values()):
        shade = {"color": colormaps[figures.SCALE](0.9 * number / len(curves))}
        lines += axes.plot(*zip(*points, strict=True), **(shade if is_scale else line_style(number, len(points))))
    if has_legend and len(curves) >= least:
        every = math.ceil(len(curves) / 10) if is_scale else 1
        add_legend(axes, lines[::every], list(curves)[::every], heading)


def _mark(panels: list[Axes], place: float, height: float, label: str, number: int, on_the_left: bool) -> None:
    for axes, level in zip(panels, (height, 0), strict=False):
        axes.axvline(place, color="#999999", linestyle=":", linewidth=1)
        axes.plot(place, level, "o", color="black", markersize=5)
    panels[0].annotate(
        literal(label),
        (place, height),
        xytext=(-10, 8 + 13 * (number % 3)) if on_the_left else (10, -16 - 13 * (number % 3)),
        textcoords="offset points",
        ha="right" if on_the_left else "left",
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
    )


def _joint(histogram: Histogram, names: Sequence[str]) -> Grid:
    xs, ys = (sorted({pair[side] for pair in histogram.values}) for side in (0, 1))
    cells = dict(zip(histogram.values, histogram.chances, strict=True))
    return Grid(names[0], names[-1], xs, ys, cells, [], "chance", "")


def _mean(chances: Mapping[Any, Any]) -> float:
    try:
        mean = getattr(chances, "mean", math.nan)
        return mean if isinstance(mean, Conjecture) else as_float(mean)  # which marks its own text
    except ZermeloError:
        return math.nan

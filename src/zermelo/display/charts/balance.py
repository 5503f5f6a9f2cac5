"""Every seat's share on one axis, with the fair line."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from zermelo.display.charts.figures import COLOURS, INK, add_legend, line_style, literal, name_ticks, new_figure
from zermelo.display.charts.plots import places_along
from zermelo.display.content.histogram import as_float
from zermelo.display.content.words import ordinal
from zermelo.display.text.balance import amount_text
from zermelo.rules.text import settings_text, value_text
from zermelo.studies.balance import SHARE, Balance

_FAIR = {"color": INK, "linestyle": (0, (5, 3)), "linewidth": 1.1, "zorder": 1.5}


def balance_figure(summary: Balance) -> Figure:
    """A curve for each seat over the settings that were tried; or, if none were, a bar for each seat."""
    figure, (axes,) = new_figure(summary._range_title or summary._title)
    (_bars if summary.fairest is None else _curves)(axes, summary)
    if (measure := summary._standing.measure) == SHARE:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylabel(literal("share of the wins" if measure == SHARE else f"average {measure}"))
    return figure


def _bars(axes: Axes, summary: Balance) -> None:
    standing, seats = summary._standing, range(len(summary.shares))
    colours = [COLOURS[seat % len(COLOURS)] for seat in seats]
    heights = [height if abs(height := as_float(share)) < float("inf") else 0 for share in summary.shares]
    bars = axes.bar(seats, heights, color=colours, width=0.6)
    labels = [amount_text(standing, share) for share in summary.shares]
    axes.bar_label(bars, labels, padding=3, bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
    name_ticks(axes.xaxis, [f"{ordinal(seat)} player" for seat in seats])
    axes.grid(visible=False, axis="x")
    axes.margins(y=0.1)
    if standing.fair is not None:
        add_legend(axes, [axes.axhline(as_float(standing.fair), **_FAIR)], ["fair"])  # type: ignore[arg-type]


def _curves(axes: Axes, summary: Balance) -> None:
    assert summary.fairest is not None
    rows = [(row.settings, row.standing) for row in summary._rows if row.standing is not None]
    values = [[*settings.values()] for settings, _ in rows]
    places = places_along(axes, [each[0] if len(each) == 1 else ", ".join(map(value_text, each)) for each in values])
    drawn = sorted(zip(places, [standing for _, standing in rows], strict=True), key=lambda pair: pair[0])
    lines, seats = [], max(len(standing.shares) for _, standing in drawn)
    for seat in range(seats):
        points = [(place, as_float(each.shares[seat])) for place, each in drawn if seat < len(each.shares)]
        lines += axes.plot(*zip(*points, strict=True), **line_style(seat, len(points)))
    fair = [as_float(standing.fair) for _, standing in drawn]
    if len(set(fair)) == 1:
        lines.append(axes.axhline(fair[0], **_FAIR))  # type: ignore[arg-type]
    else:
        lines += axes.plot([place for place, _ in drawn], fair, **_FAIR)  # type: ignore[arg-type]
    fairest = places[[settings for settings, _ in rows].index(summary.fairest)]
    lines.append(axes.axvline(fairest, color="#d9d9d9", linewidth=9, zorder=0.6))
    names = [
        *(f"{ordinal(seat)} player" for seat in range(seats)),
        "fair",
        f"fairest: {settings_text(summary.fairest)}",
    ]
    add_legend(axes, lines, names)
    axes.set_xlabel(literal(", ".join(summary.fairest)))

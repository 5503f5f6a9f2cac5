"""What all pictures share: colours that the colour-blind can tell apart, the frame, and literal text."""

import base64
from collections.abc import Sequence
from io import BytesIO
from textwrap import wrap
from typing import IO, Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from zermelo.rules.text import value_text

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv<>P"
SCALE = "viridis"
INK = "#333333"

_LONGEST_LABEL = 90
_SHRINK = 0.85


class _SelfShowing(Figure):
    """A notebook shows Matplotlib's own figures only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        render(self, file := BytesIO(), "png", dpi=100)
        return file.getvalue()


def literal(value: Any) -> str:
    """Text that Matplotlib draws as it is, and never as mathematics."""
    text = value if isinstance(value, str) else value_text(value)
    text = "".join(each if each.isprintable() else " " for each in text)
    return (text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "...").replace("$", r"\$")


def new_figure(title: str | None, heights: Sequence[float] = (4.2,)) -> tuple[Figure, list[Axes]]:
    """A figure with a panel of each height, one above another, which share their x axis."""
    figure = _SelfShowing(figsize=(6.8, sum(heights)), layout="constrained", facecolor="white")
    panels = list(figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e4e4e4", linewidth=0.8)
        axes.set_axisbelow(True)
    if title:
        set_title(figure, title)
    return figure, panels


def set_title(figure: Figure, title: str) -> None:
    """Give a figure a title, in place of any that it has. A long one is smaller, and takes up to three lines."""
    lines = wrap(title, _LONGEST_LABEL, max_lines=3, placeholder=" ...")
    figure.suptitle("\n".join(map(literal, lines)), fontsize=12 if len(title) < 68 else 9)


def line_style(number: int, points: int) -> dict[str, Any]:
    """Curves differ in dashes or markers as well as in colour."""
    marker = MARKERS[number % len(MARKERS)] if points <= 40 else None
    dashes = DASHES[(number + number // len(COLOURS)) % len(DASHES)]
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": dashes, "marker": marker, "markersize": 4.5}


def add_legend(axes: Axes, handles: Sequence[Any], labels: Sequence[Any], title: str | None = None) -> None:
    """A legend beside a panel, where it hides nothing."""
    heading = None if title is None else literal(title)
    texts = [literal(label) for label in labels]
    axes.legend(handles, texts, title=heading, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def whole_ticks(axis: Axis) -> None:
    """Ticks at whole numbers only."""
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def name_ticks(axis: Axis, values: Sequence[Any]) -> None:
    """Label the places 0, 1, 2, ... with these values: all of a few, and the round ones of many."""
    places = list(range(len(values)))
    if len(values) > 21:
        if all(type(value) is int for value in values):
            wanted = set(MaxNLocator(11, integer=True, steps=[1, 2, 5, 10]).tick_values(values[0], values[-1]))
            places = [at for at in places if values[at] in wanted]
        if not 3 <= len(places) <= 21:
            places = list(range(0, len(values), len(values) // 12 + 1))
    labels = [literal(values[at]) for at in places]
    crowded = axis.axis_name == "x" and sum(len(label) + 1 for label in labels) > 60  # type: ignore[attr-defined]
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(places, labels, **(slanted if crowded else {}))


def render(figure: Figure, file: IO[bytes], kind: str, dpi: int = 130) -> None:
    """Write a figure as "png" or "svg". The same figure gives the same bytes.

    Matplotlib takes the salt of an SVG's ids only as a global setting, so that is changed for the length of this call.
    """
    with rc_context({"svg.hashsalt": "zermelo"}):
        figure.savefig(file, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else None)


def embedded(figure: Figure) -> str:
    """A figure as SVG in base 64, for a page. It is made smaller, so that its letters are large on a phone."""
    figure.set_size_inches(figure.get_size_inches() * _SHRINK)
    render(figure, file := BytesIO(), "svg")
    return base64.b64encode(file.getvalue()).decode()

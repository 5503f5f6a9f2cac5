"""Paint a pile or a board in the order in which working back from the end discovers its positions."""

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from zermelo.display.charts.figures import add_legend, literal, new_figure, whole_ticks
from zermelo.display.charts.shading import draw_move, frame_square
from zermelo.display.content.why.blocks import Shading, Square

CAPTION = "The positions in the order of discovery: darker ones are found first. Any small number counts the step."

_SCALES = {"lose": "Oranges", "win": "Blues", "draw": "Greys"}
_LABELS = {"lose": "loses", "win": "wins", "draw": "draws"}
_LETTERS = {"lose": "L", "win": "", "draw": "D"}
_DARKEST, _PALEST = 0.8, 0.22
_MOST_WRITTEN = 21  # squares along a side


def paint_discovery(shading: Shading, title: str | None = None, with_caption: bool = False) -> Figure:
    """A square for each position, with the start framed and the winning move as an arrow."""
    places = {square: _place(square, shading) for square in shading.squares}
    xs, ys = zip(*places.values(), strict=True)
    is_pile, width, height = len(shading.fields) == 1, max(xs) - min(xs) + 1, max(ys) - min(ys) + 1
    figure, (axes,) = new_figure(title, (max(2.2, min(4.6 * height / max(width, 7), 9) + 0.9),))
    last = max(step for _, step in shading.squares.values())
    for square, (result, step) in shading.squares.items():
        depth = _DARKEST - (_DARKEST - _PALEST) * (step - 1) / max(1, last - 1)
        x, y = places[square]
        colour = colormaps[_SCALES[result]](depth)
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor="white", linewidth=1.5))
        if is_pile or max(width, height) <= _MOST_WRITTEN:
            size, ink = min(11, 110 / (width if is_pile else max(width, height))), "white" if depth > 0.62 else "black"
            label, weight = str(square[0]) if is_pile else _LETTERS[result], "normal" if result == "win" else "bold"
            axes.text(x, y, label, ha="center", va="center", weight=weight, color=ink, fontsize=size)
            corner = (
                x + 0.42 * (-1 if shading.runs_left else 1),
                y + 0.42 * (1 if is_pile or shading.runs_down else -1),
            )
            axes.text(*corner, str(step), ha="right", va="bottom", color=ink, fontsize=0.62 * size)
    axes.set(xlim=(min(xs) - 0.6, max(xs) + 0.6), ylim=(min(ys) - 0.6, max(ys) + 0.6), aspect="equal")
    axes.grid(False)
    axes.xaxis.set_inverted(shading.runs_left)
    axes.yaxis.set_inverted(is_pile or shading.runs_down)
    if is_pile:
        axes.set_title(literal(shading.fields[0]), fontsize=10)
        axes.axis("off")
    else:
        axes.set(xlabel=literal(shading.fields[1]), ylabel=literal(shading.fields[0]))
        whole_ticks(axes.xaxis)
        whole_ticks(axes.yaxis)
    _mark(axes, shading)
    if with_caption:
        figure.supxlabel(CAPTION, fontsize=8)
    return figure


def _place(square: Square, shading: Shading) -> tuple[int, int]:
    """Across and up. A pile is laid out in rows, with the start at one end of its row so that its moves stay in it."""
    if len(square) == 2:
        return square[1], square[0]
    start = shading.start or min(shading.squares)
    row, column = divmod(square[0] - start[0] - (start > min(shading.squares)), shading.row)
    return column, row


def _mark(axes: Axes, shading: Shading) -> None:
    """Draw the start and the moves from it, and the legend."""
    results = {result for result, _ in shading.squares.values()}
    key: dict[str, Patch | Line2D] = {
        _LABELS[each]: Patch(color=colormaps[scale](0.5)) for each, scale in _SCALES.items() if each in results
    }
    if shading.start is not None:
        key["the start"] = frame_square(axes, _place(shading.start, shading))
    for at, (source, target, wins) in enumerate(shading.moves):
        label = ("the winning reply" if at else "the winning move") if wins else "a first move"
        ends = _place(source, shading), _place(target, shading)
        key[label] = draw_move(axes, *ends, "black" if wins else "#777777", has_numbers=len(source) == 1)
    add_legend(axes, list(key.values()), list(key), "for the player to move")

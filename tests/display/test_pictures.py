"""Figures, text drawings and notebook tables hold the right numbers, and users' text as it is."""

import math
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from awkward_games import TEXTS, texts
from command_line import zermelo
from matplotlib.text import Text

from zermelo import SettingError, Unsupported, game, games, impartial, plots, solve, sweep, symbol, trust
from zermelo.display.html.tables import html_facts, html_table
from zermelo.display.text.drawings import draw_distribution, draw_positions
from zermelo.solvers.solved import Solved


def labels(axes):
    return [each.get_text() for each in axes.get_legend().get_texts()]


def cells_of(figure, kind):
    """The (row, column) of each cell that has the colour which the legend gives to a kind."""
    axes = figure.axes[0]
    colour = axes.get_legend().legend_handles[labels(axes).index(kind)].get_facecolor()
    image = axes.images[0]
    return set(map(tuple, np.argwhere(np.isclose(image.to_rgba(image.get_array()), colour).all(axis=2)).tolist()))


def test_the_queens_losing_squares():
    figure = plots.positions(solve(games.queen(up=10, left=7)))
    assert cells_of(figure, "loses") == {(0, 0), (1, 2), (2, 1), (3, 5), (5, 3), (4, 7), (7, 4), (10, 6)}
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == ("left", "up")


def test_a_map_has_the_mirror_images_and_the_positions_of_a_sum():
    @impartial(canonical=lambda a, b: (min(a, b), max(a, b)))
    def heaps(a=4, b=4):
        yield from [(less, b) for less in range(a)] + [(a, less) for less in range(b)]

    for each in (heaps, 2 * games.coins(pile=4, take=(1, 2, 3, 4))):
        figure = plots.positions(solve(each))
        assert cells_of(figure, "loses") == {(n, n) for n in range(5)}
        assert len(cells_of(figure, "wins")) == 20


def test_a_map_of_moves_holds_the_other_fields():
    @game
    def larger(t, a=0, b=0, bonus=0):
        if t.choose(("a", "b")) == "a":
            return t.end(a + bonus)
        return t.end(b) if t.flip() or max(a, b) == 2 else t.again(*t.chance([(a + 1, b, bonus), (a, b + 1, bonus)]))

    assert "2 | . .\n1 | . . A\n0 | . A A\n" in draw_positions(solve(larger), "a", "b", of="move")
    assert draw_positions(solve(larger).at(bonus=9), "a", "b", of="move").endswith("best move:   . a")


def test_the_calendar_as_text():
    rows = re.findall(r"^ *(\d+) \|(.*)", zermelo("map calendar").out, re.MULTILINE)
    assert {int(month): marks.split().index("L") + 1 for month, marks in rows} == {m: m + 19 for m in range(1, 13)}
    assert len(dict(rows)["2"].split()) == 28


def test_a_game_without_stakes_maps_its_tally():
    assert re.search(r"\n +0 \| +57\.1 .*average throws", zermelo("map beer-pong").out, re.DOTALL)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("pig", "Name the two fields"),
        ("pig mine pott", "Did you mean 'pot'"),
        ("coins", "needs two fields"),
        ("queen --of moves", "Did you mean 'move'"),
        ("queen --plot a.pdf", ".png or .svg"),
        ("the-code p=?", "is a symbol"),
    ],
)
def test_map_refusals(line, reason):
    ran = zermelo(f"map {line}")
    assert ran.status != 0
    assert reason in ran.err


def test_a_sweep_has_a_panel_for_each_scale():
    rounds, throws = plots.sweep(sweep(games.beer_pong, ["rounds", "throws"], {"cups": [3, 2]})).axes
    assert throws.lines[0].get_xydata().tolist() == [[2, 6], [3, 16.5]]
    assert (rounds.get_ylabel(), throws.get_xlabel()) == ("rounds", "cups")


def test_a_sweep_has_a_curve_for_each_value_of_a_second_setting():
    (axes,) = plots.sweep(sweep(games.tennis_game, ["win"], {"p": [0, 0.5, 1], "mine": [0, 3]})).axes
    assert labels(axes) == ["0", "3"]
    assert [line.get_ydata()[1] for line in axes.lines] == [0.5, 15 / 16]


def test_a_sweep_without_numbers_is_refused():
    with pytest.raises(Unsupported, match="no column of numbers"):
        plots.sweep({"n": [1, 2], "move": ["roll", "hold"]})


def test_formulas_have_their_break_even_point_marked():
    p = symbol("p")
    axes = plots.formulas({"twice": p**2, "coin": Fraction(1, 2)}).axes[0]
    assert [each.get_text() for each in axes.texts] == ["p = 0.7071"]
    assert axes.texts[0].xy == pytest.approx((math.sqrt(0.5), 0.5))
    with pytest.raises(SettingError, match="exactly one symbol"):
        plots.formulas(p * symbol("q"))


def test_a_formula_is_drawn_without_cancellation_over_its_own_range():
    q = symbol("q", 1, 3)
    xs, ys = plots.formulas(((q - 2) ** 60).expand()).axes[0].lines[0].get_data()
    assert (xs[0], xs[-1]) == (1, 3)
    assert list(ys) == pytest.approx([(x - 2) ** 60 for x in xs], abs=1e-12)


def test_a_distribution_has_its_bars_its_mean_and_its_rest():
    (axes,) = plots.distribution(solve(games.craps(point=6)).distribution("rolls", upto=2)).axes
    assert [bar.get_height() for bar in axes.patches] == pytest.approx([11 / 36, 11 * 25 / 36**2])
    assert (labels(axes), axes.get_title("right")) == (["mean 3.2727"], "more than 2: 48.23%")


def test_a_distribution_as_text():
    lines = draw_distribution({1: Fraction(1, 4), 2: Fraction(1, 2), math.inf: Fraction(1, 4)}, "n", width=33)
    assert lines == "n  chance\n1  25.00%  ##########\n2  50.00%  ####################\ninf: 25.00%"


def test_a_long_distribution_is_grouped_evenly():
    lines = draw_distribution({2 * n: Fraction(1, 100) for n in range(100)}).splitlines()[1:]
    assert lines[0].split()[:4] == ["0", "to", "4", "3.00%"]
    assert sum(float(re.search(r"([\d.]+)%", line)[1]) for line in lines) == 100


def test_populations():
    evolution = trust.evolve({trust.cooperator: 15, trust.cheater: 5, trust.copycat: 5})
    (axes,) = plots.populations(evolution).axes
    ends = {
        name: (line.get_ydata()[0], line.get_ydata()[-1]) for name, line in zip(labels(axes), axes.lines, strict=True)
    }
    assert ends == {"cooperator": (15, 0), "cheater": (5, 0), "copycat": (5, 25)}


def test_dollar_signs_are_not_mathematics(tmp_path):
    bad = TEXTS[4]
    figures = [
        plots.positions(solve(texts), of="move", title=bad),
        plots.distribution({bad: 1}, name=bad),
        plots.sweep({bad: [bad, "b"], bad * 2: [1, 2]}),
        plots.populations({bad: [1, 2], "_hidden": [2, 1]}),
    ]
    for figure in figures:
        plots.save(figure, tmp_path / "a.svg")  # as mathematics, this text is an error
        assert any(each.get_text() == r"\$\frac{\$" for each in figure.findobj(Text))
    assert "_hidden" in labels(figures[-1].axes[0])


def test_a_picture_is_written_without_pyplot(tmp_path):
    script = (
        "import sys; from zermelo.cli.app import run; run(sys.argv[1:]); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, "map", "rook", "--plot", tmp_path / "a.png"], check=True)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_html_tables_escape_and_shorten():
    html = html_table({"<n>": list(range(100)), "x": [Fraction(1, 3)] * 99 + ["<b>"]}, caption="<c>", note="<d>")
    assert not re.search("<[nbcd]>", html + html_facts({"<n>": "<b>"}))
    assert all(each in html for each in ("&lt;b&gt;", "60 more rows", "0.3333333333 (1/3)"))


def test_a_solution_in_a_notebook():
    solution = solve(games.craps)
    assert repr(solution) == "<Solution of craps: value 244/495, 7 positions, exact>"
    assert repr(solution.at(point=4)).startswith("<Solution of craps at point=4: value 1/3")
    assert all(each in solution._repr_html_() for each in ("244/495", "average rolls", "557/165", "Exact"))
    assert "<i>" not in solve(texts)._repr_html_().split("<tfoot>")[0]


def test_showing_a_large_solution_solves_nothing_more(monkeypatch):
    solution = solve(games.pig(goal=14))
    monkeypatch.setattr(Solved, "_chain", None)
    assert "value " in repr(solution)
    assert "chance to win" in solution._repr_html_()
    assert "value 1" in repr(solve(games.nim(heaps=(300, 400, 500))))


def test_a_map_keeps_endless_play_apart_from_a_draw():
    @impartial
    def trap(a=1, b=1):
        yield from {(1, 1): [(1, 0), (0, 1)], (1, 0): [(1, 0)], (0, 1): [(0, 0)], (0, 0): []}[a, b]

    assert "1 | ~ ~\n0 | L .\n" in draw_positions(solve(trap))
    assert cells_of(plots.positions(solve(trap)), "never ends") == {(1, 0), (1, 1)}

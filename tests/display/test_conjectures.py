"""A conjecture says that it is one wherever it is shown."""

import copy
import json
import math
import pickle
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
import unbounded
from command_line import zermelo
from insides import tuned

from zermelo import Conjecture, Unsupported, ZermeloError, break_even, export, plots, report, smallest, sweep
from zermelo.display.content.summary import summarise
from zermelo.display.text.summary import summary_text
from zermelo.display.text.summary_json import summary_json
from zermelo.formats.sheets import write_columns
from zermelo.support.tuning import Tuning

QUICK = Tuning(steer_after_edges=1, early_steering=300, horizons=(16_000,), conjecture_edges=16_000)
HALF = Conjecture(0.5, 0.25, 1)

solved = cache(lambda rules: tuned(rules, QUICK))


@pytest.fixture
def quick(monkeypatch):
    """Makes every solve in this process use the quick tuning."""
    for name in ("steer_after_edges", "early_steering", "horizons", "conjecture_edges"):
        monkeypatch.setitem(Tuning.__init__.__kwdefaults__, name, getattr(QUICK, name))


@pytest.mark.parametrize(
    ("sum", "low", "high"),
    [
        ("1 - x", 0, 0.75),
        ("Fraction(1, 2) + x", 0.75, 1.5),
        ("np.float64(2) * x", 0.5, 2),
        ("-x * x", -1, -1 / 16),
        ("1 / x", 1, 4),
        ("1 / (x - 0.3)", -math.inf, math.inf),
        ("abs(x - 0.5)", 0, 0.5),
        ("x**2", 1 / 16, 1),
        ("round(x, 3)", 0.25, 1),
        ("sum([x, x])", 0.5, 2),
    ],
)
def test_arithmetic_gives_a_conjecture_with_a_range(sum, low, high):
    result, plain = (eval(sum, {"x": x, "np": np, "Fraction": Fraction}) for x in (HALF, 0.5))
    assert type(result) is Conjecture and result == plain
    assert result.low <= low and high <= result.high and (result.low, result.high) == pytest.approx((low, high))


def test_text_and_copies():
    assert all("onjecture" in text for text in (repr(HALF), str(HALF), f"{HALF:.2f}", repr([HALF])))
    assert repr(pickle.loads(pickle.dumps(HALF))) == repr(copy.deepcopy(HALF)) == repr(HALF)


def test_the_summary_says_when_to_stop():
    solution = solved(unbounded.doubles)
    text = summary_text(summarise(solution))
    assert "Best play (conjectured): if purse is at" in text and "best (conjectured)" in text
    assert all("conjectured" in line or "at least" in line for line in text.splitlines() if "14.2" in line)
    assert "conjectured" in repr(solution) and "bounded" not in repr(solution)
    assert "conjectured" in solution._repr_html_()


def test_json():
    document = summary_json(solved(unbounded.doubles))
    assert document["value"] | {"float": 0, "low": 0} == {
        "exact": None,
        "float": 0,
        "conjectured": True,
        "low": 0,
        "high": None,
    }
    assert document["conjectured"] and all(move["conjectured"] for move in document["moves"])
    document = summary_json(solved(unbounded.deuce))
    assert "conjectured" not in document["win"] and document["draw"]["exact"] is None


def test_a_page_a_pickle_and_a_store(tmp_path):
    solution = solved(unbounded.doubles)
    assert "no last position" in report(solution, tmp_path / "page.html")
    assert "14.21513445 (conjectured)" in (tmp_path / "page.html").read_text()
    solution = solved(unbounded.tails)
    assert repr(pickle.loads(pickle.dumps(solution.after(False))).value) == repr(solution.after(False).value)
    solution.save(tmp_path / "store")
    assert type(tuned(unbounded.tails, QUICK, store=tmp_path / "store").value) is Conjecture


def test_what_cannot_be_marked_is_refused(tmp_path):
    for name in ("table.csv", "graph.dot", "tree.efg"):
        with pytest.raises(Unsupported, match="no last position"):
            export(solved(unbounded.deuce), tmp_path / name)
    with pytest.raises(ZermeloError, match="no last"):
        plots.positions(solved(unbounded.deuce))
    with pytest.raises(Unsupported, match="conjectured"):
        break_even(HALF, 0.5)


def test_a_sweep_with_its_files_and_its_plot(quick, tmp_path):
    table = sweep(unbounded.doubles, ["value", "2*value", "move"], {"purse": [0, 40]})
    assert [type(cell) for cell in table["value"] + table["2*value"]] == [Conjecture] * 4
    assert table["move"] == ["roll (conjectured)", "stop (conjectured)"]
    assert table._repr_html_().count("(conjectured)") == 6
    write_columns(table, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().count("(conjectured)") == 6
    write_columns(table, tmp_path / "table.json")
    assert json.loads((tmp_path / "table.json").read_text())[0]["value"]["conjectured"]
    assert all("conjectured" in axes.get_ylabel() for axes in plots.sweep(table).axes)


def test_the_plot_of_a_distribution():
    purses = solved(unbounded.doubles).distribution("payoff")
    for chances in (purses, dict(purses)):
        assert "conjectured" in plots.distribution(chances).axes[0].get_xlabel()


def test_smallest_decides_by_bounds_and_never_by_a_conjecture(quick):
    assert smallest(unbounded.deuce, "mine", lambda solution: solution.win > 0.9, start=0) == 1
    for test in (lambda solution: solution.value > 20, lambda solution: solution.move == "stop"):
        with pytest.raises(Unsupported, match="conjecture"):
            smallest(unbounded.doubles, "purse", test)


def test_play(quick):
    shown = zermelo(f"play {unbounded.__file__}:doubles purse=5000", stdin="hint\nroll\nquit\n").out
    assert "best (conjectured)" in shown and "1 mistake in 1 move (conjectured)" in shown

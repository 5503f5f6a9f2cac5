"""Arithmetic, rejected rows and copies in a sweep; other shapes of tables; and their pictures."""

import math
import pickle
from fractions import Fraction

import pytest
from advice_games import stop_or_roll
from command_line import zermelo

from zermelo import RulesError, SettingError, Unsupported, game, pattern, plots, solve, sweep, symbol
from zermelo.games import beer_pong, beer_pong_aim, chess_match, coins, craps, monty_hall, pig, tennis_game


def test_arithmetic_is_exact():
    asked = ["throws/cups^2", "variance(throws)", "sd(throws)", "0.1*(rounds - 50%)", "sqrt(cups^2)"]
    table, solution = sweep(beer_pong, asked, {"cups": [1, 3]}), solve(beer_pong(cups=3))
    assert table["throws/cups^2"] == [1, Fraction(11, 6)]
    assert table["variance(throws)"] == [0, solution.variance("throws")]
    assert table["sd(throws)"] == [0, pytest.approx(math.sqrt(solution.variance("throws")))]
    assert table[asked[3]][1] == (solution.expected("rounds") - Fraction(1, 2)) / 10
    assert [type(each) for each in table[asked[4]]] == [Fraction] * 2


def test_an_answer_comes_before_a_setting_and_each_row_has_its_own_start():
    table = sweep(chess_match, ["win/win_", "steps-games"], {"games": [1, 2]})
    assert (table["win/win_"], table["steps-games"]) == ([1, Fraction(3, 2)], [0, 0])


def test_arithmetic_on_floats_says_its_bound():
    assert "within 1e-06" in zermelo("sweep tennis-game p=0.5,0.6 --bounded --ask 1000*(win-0.5)/2").out
    with pytest.raises(Unsupported, match="exact=True"):
        sweep(tennis_game, "(win - lose) * 10^9", {"p": [0.5]}, exact=False)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("throw/2", "Did you mean 'throws'"),
        ("throws/", "cannot be read"),
        ("spread(throws)", "no function 'spread'"),
        ("__import__('os').getcwd()", "cannot be read"),
        ("variance(2*throws)", "one tally"),
        ("payoffs*2", "no number"),
    ],
)
def test_bad_arithmetic(asked, message):
    with pytest.raises(SettingError, match=message):
        sweep(beer_pong, asked, {"cups": [1, 2]})


def test_rejected_rows_are_marked():
    table = sweep(tennis_game, ["win", "1/(p-1)"], {"p": [0.5, 1, 1.5]})
    assert (table["win"], table["1/(p-1)"]) == ([Fraction(1, 2), 1, None], [-2, None, None])
    assert table["rejected"][0] is None and "divides by zero" in table["rejected"][1]
    assert "p=1.5" in table["rejected"][2]
    assert pickle.loads(pickle.dumps(table)) == table
    assert "None" not in table._repr_html_()
    assert "rejected" not in sweep(tennis_game, "win", {"p": [0.5]})
    assert "rejected: With p=3/2" in zermelo("sweep tennis-game p=0.5,1.5").out
    assert zermelo("sweep tennis-game p=0.5,1.5 --json").json["rows"][1]["value"] is None
    with pytest.raises(RulesError, match="p=2"):
        sweep(tennis_game, "win", {"p": [2, 3]})


def test_a_pattern_is_not_read_from_rejected_rows():
    @game
    def short(t, *, n=0):
        return t.win() if t.flip(Fraction(1, 2) if n < 9 else 2) else t.lose()

    with pytest.raises(RulesError, match="n=9"):
        pattern(short, "n", upto=40)


def test_copies():
    assert sweep(coins, "grundy", {"pile": [5, 6], "copies": [1, 2, 3]})["grundy"] == [1, 0, 1, 2, 0, 2]
    rows = zermelo("sweep coins pile=5 --copies 1..3 --ask grundy --json").json["rows"]
    assert [(row["copies"], row["grundy"]) for row in rows] == [(1, 1), (2, 0), (3, 1)]
    assert "zermelo sweep" in zermelo("solve coins --copies 1..3").err


def test_fixed_settings_are_shown():
    table = sweep(beer_pong_aim(aim=0.25), "value", {"cups": [1, 2]})
    title = "beer_pong_aim (aim=0.25, miss=0.1)"
    assert title in table._repr_html_()
    assert plots.sweep(table).get_suptitle() == title
    assert title in zermelo("sweep beer-pong-aim cups=1,2 aim=0.25").out


def test_other_commands_take_arithmetic():
    assert zermelo('smallest beer-pong cups --until "throws/cups^2>=11/6" --json').json["smallest"] == 3
    assert zermelo('smallest beer-pong cups --until "throws/cups^2>11/6" --bounded --json').json["smallest"] == 4
    assert zermelo('break-even tennis-game "p=?" --and 0 --ask win-lose --json').json["points"][0]["exact"] == "1/2"


def test_a_symbolic_sweep_is_drawn_against_its_symbol():
    @game
    def streak(t, *, n=1, p=0.5):
        return t.win() if all(t.flip(p) for _ in range(n)) else t.lose()

    (axes,) = plots.sweep(sweep(streak(p=symbol("p")), "win", {"n": [1, 3]})).axes
    assert axes.get_xlabel() == "p"
    assert [line.get_ydata()[80] for line in axes.lines] == [0.5, 0.125]


def test_distributions_side_by_side():
    won, lost = (solve(craps).distribution("rolls", given=each, upto=5) for each in ("win", "lose"))
    figure = plots.distribution({"won": won, "lost": lost})
    assert [bar.get_height() for bar in figure.axes[0].patches] == pytest.approx([*won.values(), *lost.values()])
    assert [text.get_text()[:4] for text in figure.legends[0].texts] == ["won ", "lost"]
    assert len(plots.distribution([won, lost]).axes[0].patches) == 10


def test_figures_and_solutions_show_themselves():
    for figure in (plots.sweep({"n": [1, 2], "x": [3, 4]}), plots.positions(solve(beer_pong(cups=2)))):
        assert figure._repr_png_().startswith(b"\x89PNG")
    assert "chance to win" in solve(pig(goal=30))._repr_html_()


def test_floats_and_options():
    solution = solve(stop_or_roll)
    assert solution.table(floats=True) == {**solution.table(), "value": list(map(float, solution.table()["value"]))}
    every = solution.policy(options=True, floats=True)
    rows = [dict(zip(every, row, strict=True)) for row in zip(*every.values(), strict=True)]
    assert [row["move"] for row in rows if row["played"]] == solution.policy()["move"]
    assert [row["move"] for row in rows if row["total"] == 7 and row["best"]] == ["roll"]
    assert [row["value"] for row in rows if row["move"] == "stop"] == solution.policy()["total"]
    assert {type(each) for each in every["value"]} == {float}
    assert solve(monty_hall).policy(options=True)["move"].count("stay") == 6
    with pytest.raises(Unsupported, match="formulas"):
        solve(tennis_game(p=symbol("p"))).table(floats=True)

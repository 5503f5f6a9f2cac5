"""`zermelo why`, and the reasoning on pages and in notebooks."""

import pickle
import re
from fractions import Fraction

import pytest
from command_line import zermelo

from zermelo import Unsupported, game, games, pirates, report, solve, symbol
from zermelo.display.charts.discovery import paint_discovery
from zermelo.display.content.why.pirates import reasoning_of_division


def said(line, *more):
    status, out, err = zermelo(f"why {line}", *more)
    assert status == 0, err
    return " ".join(out.split())


@pytest.mark.parametrize(
    ("line", "statements"),
    [
        (
            "coins --misere",
            [
                "1 coin loses",
                "From 2, 3 and 4 you can leave 1, so they win. Every move from 5 leaves one of those, so it loses.",
                "1 more than a multiple of 4 (proved)",
                "take 2, leaving 23 loses take 2, leaving 21",
                "25 -> 24 -> 21",
            ],
        ),
        (
            "rook",
            [
                "up = left (checked for all 64 positions",
                "row 8, column 4, leaving (7, 3) loses row 4, column 4, leaving (3, 3)",
            ],
        ),
        ("coins pile=1000000", ["Every move from 4 leaves", "take 1, leaving 999999 loses take 3"]),
        ("nim", ["11 and 100 and 101 in binary", "take 2 from 3 wins"]),
        ("craps", ["7 or 11 2/9 you win 1", "= 244/495", "so x = 1/3", "so x = 5/11"]),
        ("tennis-game p=0.6", ["(deuce)", "so x = 9/13"]),
        ("pig goal=10 --after 6", ["pot 6", "So the first player picks roll"]),
        ("monty-hall", ["car 1 1/3 1 (win) 0 (lose) car 3 2/3 0 (lose) 1 (win) on average 1/3 2/3"]),
        ("code-set", ["847/1000", "= 919/1000"]),
        ("kuhn-poker", ["fold with chance 2/3 and call with chance 1/3. That mix leaves the first player indifferent"]),
        ("truel", ["air is worth 25/63. So the first player picks a shot in the air."]),
        ("pirates", ["Pirate 1 needs 3 of 5 votes, so pays 1 coin each to pirates 3 and 5, and keeps 98."]),
    ],
)
def test_known_games_get_their_usual_argument_within_two_screens(line, statements):
    out = zermelo(f"why {line}").out
    assert [each for each in statements if each not in " ".join(out.split())] == []
    assert len(out.splitlines()) <= 64


def test_the_command_prints_what_python_gives_and_all_gives_more():
    solution = pickle.loads(pickle.dumps(solve(games.coins)))
    assert zermelo("why coins").out == f"{solution.why()}\n" == f"{pickle.loads(pickle.dumps(solution.why()))}\n"
    assert "from 24" not in said("coins") and "Every move from 24" in said("coins --all")


def test_a_bounded_number_is_never_shown_as_exact():
    text = said("craps --bounded")
    assert "chance to win is about 0.4929" in text and "x is about 0.3333" in text and "244/495" not in text


def test_a_searched_game_gets_the_replies_and_the_game_of_a_listed_one():
    listed, searched = (solve(games.tic_tac_toe, search=search) for search in (False, True))
    assert str(searched.why()) == str(listed.why())


def test_a_loop_within_a_step_gets_its_equation():
    @game
    def until_six(t):
        while t.roll(6) != 6:
            t.count("misses")
        return t.end()

    assert re.search(r"x = 5/6 . \(1 \+ x\) \+ 1/6 . 0, so x = 5\.", str(solve(until_six).why()))


def test_symbols_and_means_a_step_are_refused():
    @game
    def for_ever(t):
        t.score(t.choose((1, 2)))
        return t.again()

    with pytest.raises(Unsupported, match="needs numbers"):
        solve(games.tennis_game(p=symbol("p"))).why()
    with pytest.raises(Unsupported, match="mean a step"):
        solve(for_ever, average=True).why()


def test_the_picture_shades_by_the_order_of_discovery_and_marks_the_start_and_the_winning_move(tmp_path):
    shading = solve(games.rook(up=3, left=5)).why()._shading
    assert [shading.squares[at, at] for at in range(4)] == [("lose", step) for step in (1, 3, 5, 7)]
    assert (shading.start, shading.moves) == ((3, 5), [((3, 5), (3, 3), True)])
    (axes,) = paint_discovery(shading).axes
    lightness = {each.get_xy(): sum(each.get_facecolor()) for each in axes.patches[: len(shading.squares)]}
    diagonal = [lightness[at - 0.5, at - 0.5] for at in range(4)]
    assert diagonal == sorted(set(diagonal)) and axes.patches[-2].get_xy() == (4.5, 2.5)
    said("coins --plot", tmp_path / "coins.svg")
    assert "the winning move" in (tmp_path / "coins.svg").read_text()
    status, _, err = zermelo("why craps --plot", tmp_path / "craps.png")
    assert status == 1 and "pile or board" in err and not (tmp_path / "craps.png").exists()


def test_pages_and_notebooks_show_the_reasoning_with_its_text_escaped(tmp_path):
    @game
    def tagged(t):
        return t.win() if t.choose(("<b>", "plain")) == "<b>" and t.flip(Fraction(1, 3)) else t.lose()

    report(solve(games.coins(pile=9)), tmp_path / "coins.html")
    for shown in ((tmp_path / "coins.html").read_text(), solve(games.coins(pile=9)).why()._repr_html_()):
        assert "<li>From 1, 2 and 3 you can leave 0, so they win.</li>" in shown and "order of discovery" in shown
    shown = solve(tagged).why()._repr_html_()
    assert "&lt;b&gt;" in shown and "<b>" not in shown


def test_the_pirates_get_a_page(tmp_path):
    assert zermelo("report pirates crew=6 ties_pass=false doubt=worst --out", tmp_path / "a.html").status == 0
    report(pirates.divide(6, ties_pass=False, doubt="worst"), tmp_path / "b.html")
    page = (tmp_path / "a.html").read_text()
    assert page == (tmp_path / "b.html").read_text() and "Pirate 1 keeps 97 of 100 coins." in page
    for wrong in ("crow=6", "crew", "crew=0", "--misere", "--exact"):
        assert zermelo(f"report pirates {wrong} --out", tmp_path / "c.html").status == 2


@pytest.mark.parametrize(("coins", "ties_pass"), [(100, True), (100, False), (1, True), (2, False)])
def test_each_pirates_sentence_agrees_with_that_crews_own_division(coins, ties_pass):
    lines = reasoning_of_division(pirates.divide(9, coins, ties_pass=ties_pass), 20)._blocks[2].lines
    for crew, line in enumerate(lines, 1):
        own = pirates.divide(crew, coins, ties_pass=ties_pass)
        assert line.startswith(f"Pirate {10 - crew}") and line.endswith("drowns.") == bool(own.drowned)
        assert own.drowned or int(re.search(r"keeps (\d+)", line)[1]) == own.keeps
        for price, paid in re.findall(r"pays (\d+) coins? (?:each )?to pirates? (\d(?:(?:, | and )\d)*)", line):
            places = [int(each) - 10 + crew for each in re.findall(r"\d", paid)]
            assert {plan[place] for plan in own.plans() for place in places} == {int(price)}

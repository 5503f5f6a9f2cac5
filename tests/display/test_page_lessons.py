"""What a page says about how to play well, and that a large game's page holds what a small one's would."""

import random
import re
from html import unescape
from itertools import product

import pytest
from command_line import zermelo
from pages import log, moves, report

from zermelo import TooLarge, game, games, solve
from zermelo.display.charts.gallery import pictures_of
from zermelo.display.content.sections import sections_of
from zermelo.display.html.play_data import play_data
from zermelo.model.reading.event_fields import fields_behind_events

pytestmark = pytest.mark.usefixtures("no_pictures")


def section(solution, name):
    (found,) = [each for each in sections_of(solution, has_rule=False) if each.name == name]
    return found


def diagrams(solution, name):
    return [each for some in section(solution, name).groups.values() for each in some]


def squares(diagram):
    return [[square for square in row if square.look != "axis"] for row in diagram.drawings[0]]


def test_the_first_moves_are_valued_on_a_numbered_board():
    # Against a corner opening, only the centre draws.
    (diagram,) = diagrams(solve(games.tic_tac_toe(board="X........")), "first-moves")
    assert ["".join(square.mark + square.note for square in row) for row in diagram.drawings[0]] == [
        "123",
        "1X▼▼",
        "2▼●▼",
        "3▼▼▼",
    ]
    assert diagram.play == "Best: row 2, column 2 (draws)."


def test_a_long_search_still_shows_a_best_move_on_the_board(monkeypatch):
    def too_long(_):
        raise TooLarge("That would take a much longer search.")

    monkeypatch.setattr("zermelo.display.content.sections.first_moves", too_long)
    (diagram,) = diagrams(solve(games.tic_tac_toe(board="X........"), search=True), "first-moves")
    assert diagram.play == "A best move: row 2, column 2." and diagram.drawings[0][2][2].look == "best"


def test_a_line_of_best_play_ends_in_the_win():
    line = diagrams(solve(games.tic_tac_toe(board="XO.......")), "best-line")
    last = ["".join(square.mark or "." for square in row) for row in squares(line[-1])[1:]]
    assert len(line) == 5 and "XXX" in [*last, *map("".join, zip(*last, strict=True)), "".join(last)[::4]]


def test_the_truel_says_whom_each_player_shoots_at():
    rows = diagrams(solve(games.truel), "decisions")
    full = {each.situation: each.play for each in rows if "out" not in [square.mark for square in squares(each)[0]]}
    assert len(rows) == 9 and full == {
        "The first player to move": "a shot in the air",
        "The second player to move": "a shot at the third player",
        "The third player to move": "a shot at the second player",
    }


def test_the_code_is_never_advised_to_pick_a_card_known_to_be_wrong(tmp_path):
    text = unescape(report(tmp_path, "code-set").read_text(encoding="utf-8"))
    assert "what you see" not in text and "A best move at each decision" in text
    for each in diagrams(solve(games.code_set), "decisions"):
        cards = [square.mark for square in squares(each)[0]]
        assert not any(f"{pair}: wrong" in cards for pair in each.play.split(" or "))


def numbers_in(cell):
    runs = [list(map(int, run.split(" to "))) for run in cell.split(" or ")]
    return [number for run in runs for number in range(run[0], run[-1] + 1)]


def test_pig_has_a_table_whose_every_row_is_best():
    solution = solve(games.pig(goal=12), exact=False)
    found = section(solution, "decisions")
    assert found.columns == ("your total", "the other player's total", "pot")
    for row in found.groups[""]:
        for mine, theirs, pot in product(*map(numbers_in, row.cells)):
            values = solution.at(mine=mine, theirs=theirs, pot=pot).moves
            assert values[row.play] == max(values.values())


def test_a_poor_rule_is_not_offered_as_advice():
    assert "This is not advice" in zermelo("rule code-set --size 1").out
    assert "not advice" not in zermelo("rule solitaire-pig goal=8").out


@game(players=2)
def dash(t, me=0, you=0, lap=1):
    me += 1 if t.choose(("walk", "run")) == "walk" else 3 * t.flip(0.4)
    return t.win() if me >= 6 else t.pass_turn(you, me, lap)


@game
def weather(t, sky="dry", days=3):
    t.score(t.choose((1, 2)) * (sky == "dry"))
    return t.again(t.chance(("dry", "wet")), days - 1) if days else t.end()


def test_pictures_name_the_fields_in_a_players_words():
    captions = [each.caption for each in pictures_of(solve(dash))]
    assert captions[0] == "The best move, by your total and the other player's total, where lap is 1."
    assert any("by sky and days" in each.caption for each in pictures_of(solve(weather)))


def test_a_pattern_is_told_by_rows_and_columns(tmp_path):
    text = report(tmp_path, "queen up=3 left=3").read_text(encoding="utf-8").split('id="losing"')[1].split("</div>")[0]
    assert sorted(re.findall("<pre>(.*)</pre>", text)) == ["row 2, column 3", "row 3, column 2"]


@game
def says_the_score(t, score=0, pot=0):
    die = t.roll(6)
    if die == 1:
        t.say(f"Back to {score}.")
    return t.end(score + pot)


@game
def rolls_by_an_alias(t, score=0, pot=0):
    sides = score + 2
    t.score(pot)
    return t.end(t.roll(sides))


@game
def may_end_first(t, score=0, pot=0):
    if score > 3:
        return t.end(pot)
    return t.end(t.roll(6) + 1)


@pytest.mark.parametrize(
    ("rules", "fields"),
    [(games.pig, [2]), (says_the_score, [0]), (rolls_by_an_alias, [0, 1]), (may_end_first, [0])],
)
def test_steps_share_a_form_only_if_they_agree_in_every_field_behind_their_events(rules, fields):
    assert fields_behind_events(rules) == fields


def test_shared_forms_give_the_records_that_each_step_would_alone(monkeypatch):
    monkeypatch.setattr("zermelo.display.html.play_data._FEW_EDGES", 0)
    solution = solve(games.pig(goal=10), exact=False)
    shared = play_data(solution, 10**6, print)
    monkeypatch.setattr("zermelo.display.html.large_games.fields_behind_events", lambda _: [0, 1, 2])
    assert play_data(solution, 10**6, print) == shared


@game
def pick_tiles(t, tiles=(3, 4, 5, 6)):
    tile = random.choice(tiles)
    if random.randint(1, 6) > tile:
        return t.lose()
    return t.again(tuple(each for each in tiles if each != tile)) if len(tiles) > 1 else t.win()


def test_a_page_tells_each_draw_from_random_by_its_own_meaning(visit):
    page = visit(solve(pick_tiles(tiles=(6, 7, 8, 9))))
    while "Play again" not in moves(page):
        page.evaluate("""document.querySelector("#moves button").click()""")
    assert sorted(line for line in log(page) if line.startswith("tile")) == [f"tile: {each}" for each in (6, 7, 8, 9)]


def test_the_commonest_decisions_show_where_the_move_changes():
    (table,) = [each for each in sections_of(solve(games.pig(goal=45), exact=False), False) if each.name == "decisions"]
    assert {row.play for row in table.groups[""]} == {"roll", "hold"}


@game
def over_or_under(t):
    total = random.randint(1, 6) + random.randint(1, 6)
    return t.win() if (t.choose(("over", "under")) == "over") == (total > 7) else t.lose()


def test_two_draws_of_one_name_are_both_shown(visit):
    page = visit(solve(over_or_under))
    page.click("#moves button")
    assert ", ".join(line[-1] for line in log(page)) in page.inner_text("#tiles")
    assert len(log(page)) == 2

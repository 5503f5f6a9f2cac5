"""What a person is told of rules that were written with no thought of them, and of rules that speak."""

import re

import awkward_games
import pytest
from command_line import zermelo

from zermelo import Board, RulesError, game, games, solve
from zermelo.display.content.points import Point
from zermelo.display.text.drawings import draw_positions
from zermelo.display.text.scenes import line_text, scene_text


def told(rules, *indices):
    """The lines along some ways, and the last scene."""
    point, lines = Point(solve(rules)), []
    for index in indices:
        way = point.ways[index]
        lines += [*point.opening, *point.news(way).lines]
        point, before = point.after(way), point
    name = ["you", "the computer", "player 2"].__getitem__
    return [line_text(line, name) for line in lines], scene_text(point.scene if point else before.last_scene(way), name)


def draw_card(t):
    return t.chance("JQK")


def struck(t, damage):
    return damage > 1


@game
def assorted(t, total=0):
    die = t.roll(6)
    suit, rank = t.chance([("hearts", 2), ("clubs", 3)])
    best = max(t.roll(4), 2)
    top_card = draw_card(t)
    hit = struck(t, t.roll(2))
    if t.flip() and (lucky := t.flip(0.1)):
        total += lucky
    return t.end(total + die + rank + best + hit + len(suit + top_card))


def test_an_outcome_takes_the_name_of_what_receives_it():
    assert told(assorted, 3, 1, 0, 2, 1, 0, 1)[0] == [
        *("die: 4", "suit: clubs", "rank: 3", "roll for best: 1", "top card: K", "damage: 2", "coin: heads"),
        "lucky: no",
    ]


@game(players=3)
def sprint(t, a=0, b=0, c=0):
    a += t.choose((1, 2))
    return t.win() if a >= 4 else t.pass_turn(b, c, a)


def test_scores_stay_with_their_owners_and_are_there_at_the_end():
    assert told(sprint, 1)[1] == "you: 2   the computer: 0   player 2: 0"
    assert told(sprint, 0, 1, 0, 0, 1)[1] == "you: 2   the computer: 4   player 2: 1"
    assert told(games.pig(goal=9), 3, 1, 5, 0, 2) == (
        ["Your die: 4", "You play hold.", "The computer's die: 6", "The computer plays roll.", "The computer's die: 3"],
        "you: 4   the computer: 9   pot: 0",
    )


def test_show_may_name_the_player_in_seat_0():
    @game(players=2, show=lambda left, player: f"{left} left for player {player}")
    def countdown(t, left=2):
        t.say(f"{left} to go")
        return t.pass_turn(left - 1) if t.choose((1, 2)) < left else t.win(final=0)

    assert told(countdown, 0) == (["2 to go", "You play 1."], "1 left for player 1")
    assert told(countdown, 0, 0)[1] == "0 left for player 1"


def test_a_final_position_of_the_wrong_size_is_named():
    with pytest.raises(RulesError, match=r"final= is a position, with a value for each field of \(a, b\)"):
        told(game(lambda t, a=0, b=0: t.win(final=3)), 0)


def test_a_board_prints_as_text_and_checks_its_squares():
    assert str(Board(["X.", [None, "O"]], {(0, 1): 1}, caption="two")) == "X .\n. O\ntwo"
    with pytest.raises(RulesError, match=r"no square \(2, 0\)"):
        Board(["X."], moves={(2, 0): 1})


def test_what_is_said_waits_if_it_would_give_a_secret_away():
    before, after = zermelo("play", f"{awkward_games.__file__}:blurting", stdin="fur").out.split("Your move>")
    assert "A card is dealt." in before and not re.search("ZEBRA|YAK", before)
    assert re.search("It is the (ZEBRA|YAK)", after) and "A card is dealt." not in after


def test_a_match_of_games_is_not_called_a_game():
    assert "You win 51.98% of matches." in zermelo("solve chess-match").out


def test_a_map_faces_the_way_that_the_board_does():
    rows = re.findall(r"\|(.*)", draw_positions(solve(games.rook(up=2, left=3))))
    assert [row.split() for row in rows] == [list("L..."), list(".L.."), list("..L.")]
    assert games.queen(up=2, left=1).picture((1, 0)) == "* .\nQ .\n. ."

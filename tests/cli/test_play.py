"""`zermelo play`, fed as a person or a pipe would feed it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import zermelo

AWKWARD = Path(__file__).parents[1] / "helpers" / "awkward_games.py"


def play(line, *typed, game=None):
    words = [f"{AWKWARD}:{game}"] if game else []
    ran = zermelo(f"play {line}", *words, stdin="".join(f"{each}\n" for each in typed))
    assert (ran.status, ran.err) == (0, "")
    return ran.out


def test_coins_are_played_to_a_win_through_a_real_pipe():
    command = [sys.executable, "-c", "from zermelo.cli import main; main()", "play", "coins", "pile=9"]
    ran = subprocess.run(command, input="8\r\npile=4\r\n 0 ", capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.endswith("You win.\nYou made no mistakes in 3 moves.\n")


def test_a_mistake_is_punished_and_named():
    out = play("coins pile=6", "take 1", "take 1", "take 1")
    assert "You take 1, leaving 5.\nThe computer takes 1, leaving 4." in out
    assert "You lose: the computer wins." in out
    assert "You made 1 mistake in 2 moves:\n  move 1: take 1 loses, but take 2 wins\n" in out


def test_a_hint_gives_each_value_and_remoteness():
    hint = play("queen", "hint")
    assert re.search(r"row 3, column 2 +wins in 3 steps +best", hint)
    assert re.search(r"row 8, column 1 +loses in 2 steps\n", hint)


def test_a_lost_seat_is_told_so():
    assert "This seat cannot win against best play" in play("coins pile=4", "take 1")
    assert "cannot win" not in play("coins pile=5", "take 1", "take 3")


def test_a_mistake_under_chance_costs_its_difference():
    out = play("monty-hall --seed 1", "1", "?", "stay")
    assert re.search(r"switch +66.67% to win \(2/3\) +best", out)
    assert "move 2: stay cost 33.33% (chance to win: 33.33%, against 66.67% for switch)" in out


def test_undo_takes_back_the_move_the_reply_and_the_mistake():
    out = play("coins pile=6", "undo", "5", "undo", "4", "0")
    assert "There is no move to take back." in out
    assert out.endswith("You win.\nYou made no mistakes in 2 moves.\n")


def test_payoffs_go_to_the_player_whatever_the_seat():
    out = play("--seat second --seed 0", "take", game="stakes")
    assert "The computer plays toss." in out
    gained = 4 * ("The computer's coin: heads" in out)
    assert f"Totals: the computer: {gained - 1}, you: {1 - gained}." in out
    assert "take cost 1 (average payoff: 1, against 2 for toss)" in out


def test_a_seed_fixes_the_dice():
    games = [play(f"pig goal=8 --seed {seed}", *["r"] * 40) for seed in (1, 1, 2, 3, 4)]
    assert games[0] == games[1]
    assert len(set(games)) > 2
    assert all(re.search(r"You (win|lose)", each) for each in games)


def test_the_dice_are_fair():
    wins = sum("You win." in play(f"craps point=4 --seed {seed}") for seed in range(150))
    assert 32 <= wins <= 68  # a third of 150, within three standard deviations


@pytest.mark.parametrize(
    ("game", "typed", "played"),
    [
        ("queen", "8,5", "row 8, column 5"),
        ("queen", "7,4", "row 8, column 5"),
        ("queen", " ( 8 5 ) ", "row 8, column 5"),
        ("queen", "UP=7, Left=4", "row 8, column 5"),
        ("calendar", "20 jan", "20 January"),
        ("calendar", "\ufeff1, 20", "20 January"),
        ("calendar", "January 20", "20 January"),
        ("calendar", "jan 20th", "20 January"),
        ("nim", "Take 2 from 3", "take 2 from 3"),
        ("nim", "5 1 4", "take 2 from 3"),
        ("nim", "1+4+5", "take 2 from 3"),
        ("coins", "take 3", "take 3"),
        ("coins", "3", "take 3"),
        ("coins", "leave 22", "take 3"),
        ("coins", "#3", "take 3"),
        ("coins --copies 2", "1 23", "take 2 in the second part"),
        ("notakto", "....x....", "row 2, column 2"),
        ("notakto --copies 2", "1 .X./.../...", "row 1, column 2 in the second part"),
        ("notakto --copies 2", "10", "row 1, column 1 in the second part"),
        ("nim --copies 2", "part 1: 1+4+5", "take 2 from 3 in the second part"),
        ("tic-tac-toe", "4.0", "row 2, column 2"),
        ("tic-tac-toe", "row 1 col 3", "row 1, column 3"),
        ("connect-four height=2", "4", "column 4"),
        ("tic-tac-toe", "square 4", "row 2, column 2"),
        ("monty-hall", "\uff12", "2"),
    ],
)
def test_moves_are_read_as_people_type_them(game, typed, played):
    assert f"You take back {played}." in play(game, typed, "undo")


def test_a_wrong_or_doubtful_move_is_asked_again():
    out = play("monty-hall", "", "4", "[red]", "1", "s", "sw")
    assert "There is no move '4': the rules do not allow that door in this position. Type 1, 2 or 3." in out
    assert "no move here has the word 'red'" in out
    assert "That could be #1 stay or #2 switch." in out
    assert out.endswith("You made no mistakes in 2 moves.\n")


def test_a_number_with_two_readings_is_asked_again():
    assert "That could be #1 take 1 (leaving 3) or #3 take 3 (leaving 1)." in play("coins pile=4", "1")
    assert "That could be" in play("nim", "2") and "That could be" in play("calendar", "20")


def test_a_board_says_whose_mark_is_whose_and_what_to_type():
    out = play("tic-tac-toe --seat second")
    assert "Marks: X for the computer, O for you." in out and "     1 2 3\n  1  X . .\n" in out
    assert "Type a row and a column, such as 1 2." in out


def test_a_move_and_the_headline_count_the_same_throws():
    assert re.search(r"own +21.142 throws to go", play("beer-pong-aim", "hint"))


def test_a_tie_in_the_long_run_mean_is_not_best():
    hint = play("--average", "hint", "rest", game="chores")
    assert re.search(r"work +payoff 1 a step +best\n +rest +payoff 1 a step\n", hint)
    assert "move 1: rest gives away a little each time" in hint


def test_a_move_goes_before_the_command_of_its_name():
    out = play("", "/hint", "hint", game="wordy")
    assert re.search(r"hint +wins in 1 step +best", out)
    assert "You win." in out


def test_the_end_of_input_leaves_with_the_review():
    out = play("coins pile=10", "9")
    assert out.endswith("You left the game.\nYou made 1 mistake in 1 move:\n  move 1: take 1 loses, but take 2 wins\n")


def test_nothing_before_the_end_depends_on_the_secret():
    games = [
        play(f"--seed {seed}", "?", "left", "?", "undo", "right", "?", "stripes", game="blind") for seed in range(16)
    ]
    assert {"You win." in each for each in games} == {True, False}
    assert len({each.split("You play stripes.")[0] for each in games}) == 1
    assert all(("card was ZEBRA" if "You win." in each else "card was YAK") in each for each in games)


def test_undo_cannot_be_used_to_peek():
    """With the secret kept, a player who tries, looks and takes it back would always win."""
    wins = 0
    for seed in range(60):
        was_right = "You see: right." in play(f"--seed {seed}", "stripes", game="guess")
        wins += "You win." in play(
            f"--seed {seed}", "stripes", "u", "stripes" if was_right else "fur", "f", game="guess"
        )
    assert 18 <= wins <= 42


def test_another_players_secret_move_is_told_only_at_the_end():
    out = play("--strategy 1=random", "?", "up", game="bluff")
    before, after = out.split("You play up.")
    assert not re.search("NORTH|SOUTH", before) and re.search("NORTH|SOUTH", after)


def test_small_boards_are_offered_as_drawings():
    assert "  #1    #2    #3\n  X .   X #   X #\n  # .   . .   # .\n" in play("", game="nibble")
    assert re.search(r"#3 bar 2, 1 +wins", play("", "hint", game="nibble"))


def test_the_last_board_shows_how_the_game_ended():
    assert "  X X X\n  O O .\n  . . .\nYou win." in play("tic-tac-toe board=XX.OO....", "2")
    out = play("connect-four width=4 height=2", "1", "1", "2", "2", "3", "3", "4", "4")
    assert "The game is a draw." in out and "before the last step" not in out
    out = play("connect-four width=4 height=1 mine=21 filled=21 --seat 1")
    assert "The computer chooses column 4.\n\n  O O O O\nYou lose" in out


def test_bounded_whole_numbers_read_like_other_bounded_numbers():
    out = play(f"'{AWKWARD}:stakes' rounds=1 --bounded", "take")
    assert "take cost 1.0000 (average payoff: 1.0000, against 2.0000 for toss)" in out


def test_endless_play_stops():
    assert play("", game="spin").endswith("Play never ends from here.\n")


def test_three_players():
    out = play("truel --seat 2 --seed 5")
    assert "chooses a shot in the air.\nThe second player chooses a shot at the third player.\nA hit: the third" in out


def test_a_sum_too_large_for_a_graph():
    out = play("nim heaps=300,400,500", "hint", "300 400 499", "quit")
    assert re.search("take 312 from 500 +wins +best", out)
    assert "take 1 from 500 loses" in out
    taken, heap = map(int, re.search(r"The computer takes (\d+) from (\d+)", out).groups())
    heaps = [each - taken * (each == heap) for each in (300, 400, 499)]
    assert heaps[0] ^ heaps[1] ^ heaps[2] == 0


@pytest.mark.parametrize(
    ("line", "status", "reason"),
    [
        ("coins --seat 2", 2, "There is no seat '2'"),
        ("pig --strategy 0=random", 2, "that seat is taken"),
        ("code-set p=?", 1, "is a symbol"),
    ],
)
def test_refusals(line, status, reason):
    ran = zermelo(f"play {line}")
    assert ran.status == status
    assert reason in ran.err

"""The command on games with secrets: its plain words, and what a person is told while they play."""

import re

import pytest
from command_line import zermelo


def test_it_says_what_to_play_how_often():
    out = zermelo("solve kuhn-poker").out
    assert "seeing Q and bet: fold (2/3) or call (1/3)" in out
    mix = zermelo("solve rock-paper-scissors --json").json["mix"]
    assert [(each["move"], each["chance"]["exact"]) for each in mix] == [
        (hand, "1/3") for hand in ("rock", "paper", "scissors")
    ]


def test_a_chooser_who_sees_a_field_is_not_said_to_see_nothing():
    solved, played = zermelo("solve mastermind pegs=2").out, zermelo("play mastermind pegs=2", stdin="quit\n").out
    assert "only the position" in solved and "clue: none" in played and "nothing" not in solved + played


def before_and_after_the_last_move(line, moves):
    out = zermelo(line, stdin=moves).out
    return out[: out.rindex("Your move>")], out[out.rindex("Your move>") :]


def test_the_other_card_is_shown_only_at_the_end():
    bluffs = set()
    for seed in range(25):
        before, after = before_and_after_the_last_move(f"play kuhn-poker --seat 1 --seed {seed}", "#1\n")
        (own,) = set(re.findall(r"\b[JQK]\b", before.split("help.")[1]))
        (theirs,) = re.findall(r"The computer's card was (\w)", after)
        assert f"Your card: {own}" in before and own != theirs
        bluffs |= {"The computer plays bet" in before} if theirs == "J" else set()
    assert bluffs == {True, False}


def test_a_move_made_at_once_is_told_after_ones_own():
    out = zermelo("play rock-paper-scissors --seat 1 --seed 1", stdin="hint\nrock\nquit\n").out
    assert "1/3 of the time" in out
    assert out.index("The computer chooses") > out.index("Your move> rock")


def test_hidden_fields_are_not_drawn():
    before, after = before_and_after_the_last_move("play liars-dice sides=3 --seat 1 --seed 2", "hint\nliar\n")
    assert "the computer: ?" in before and not re.search(r"computer: \d", before) and re.search(r"computer: \d", after)


def test_a_code_that_could_be_worked_out_is_not_given_away():
    for seed in range(6):
        before, after = before_and_after_the_last_move(f"play mastermind pegs=1 --seed {seed}", "R\nG\nB\n")
        assert "code was" not in before and "code was" in after


def test_an_undo_draws_the_secret_afresh():
    assert "drawn afresh" in zermelo("play mastermind pegs=3 colours=2 --seed 1", stdin="#1\nundo\nquit\n").out


@pytest.mark.parametrize(("name", "normal"), [("nim heaps=2,3", "last counter wins"), ("coins pile=5", "that loses")])
def test_misere_play_states_its_own_rule(name, normal, tmp_path):
    def texts(flag):
        zermelo(f"report {name} {flag}", "--out", tmp_path / "page.html")
        played = zermelo(f"play {name} {flag}", stdin="quit\n").out
        return [" ".join(text.split()) for text in (played, (tmp_path / "page.html").read_text(encoding="utf-8"))]

    assert all(normal not in text and "whoever cannot move wins" in text for text in texts("--misere"))
    assert all(normal in text for text in texts(""))

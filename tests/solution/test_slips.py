"""A likely slip adds a note to the answer: as a warning, in the command's output, and in JSON."""

import pytest
from command_line import zermelo

from zermelo import ZermeloWarning, game, solve

SLIP = """
from zermelo import game
@game
def greed(t, pot=0):
    if t.choose(("roll", "stop")) == "Stop":
        return t.end(pot)
    return t.end(0) if pot > 9 or t.roll(6) == 1 else t.again(pot + 2)
"""


@game(players=2)
def race(t, mine=0, theirs=0, *, chooses):
    step = t.choose((1, 2)) if chooses else t.roll(2)
    return t.win() if mine + step >= 4 else t.again(theirs, mine + step)


@pytest.mark.parametrize("chooses", [True, False])
def test_a_second_player_who_never_moves(chooses):
    with pytest.warns(ZermeloWarning, match="second player never moves"):
        assert solve(race(chooses=chooses)).win == 1


def test_a_start_from_which_the_turn_happens_not_to_pass_is_no_slip():
    @game(players=2)
    def last_stretch(t, left=2):
        if left > 5:
            return t.pass_turn(left - 1)
        return t.again(left - t.choose((1, 2))) if left > 0 else t.win()

    assert solve(last_stretch).win == 1


def test_a_choice_that_matters_somewhere_is_no_slip():
    @game
    def doors(t, left=3):
        door = t.choose("AB")
        return t.again(left - 1) if left else t.end(door == "B")

    assert solve(doors).value == 1


@pytest.mark.parametrize("compile", [False, True])
def test_a_choice_that_changes_nothing_beside_one_that_does(compile):
    @game
    def two_choices(t, left=30):
        step = t.choose((1, 2))
        t.score(t.choose(("up", "down")) == "Up")
        t.score(t.roll(3))
        return t.again(left - step) if left > 0 else t.end()

    line = two_choices.rules.__code__.co_firstlineno + 3
    with pytest.warns(ZermeloWarning, match=f"line {line}: This choice never changes anything") as caught:
        solve(two_choices, compile=compile)
    assert len(caught) == 1


@pytest.mark.parametrize("command", ["solve", "simulate --games 5"])
def test_the_command_gives_the_note_once(command, tmp_path):
    (file := tmp_path / "greed.py").write_text(SLIP)
    ran = zermelo(command, file)
    assert (ran.out.count("line 5: This choice never changes anything"), ran.err) == (1, "")
    (note,) = zermelo(command, file, "--json").json["notes"]
    assert "('roll', 'stop')" in note

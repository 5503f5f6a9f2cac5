"""The command takes a simulation's file as it stands."""

import pytest
from command_line import zermelo

PLAY = """
def play(goal=2):
    rolls = 0
    while True:
        rolls += 1
        print("rolling")
        if random.randint(1, 6) <= goal:
            return rolls
"""


def ran(folder, text, line="solve {}:play"):
    (file := folder / "sim.py").write_text("import random\nimport numpy as np\n" + text)
    return zermelo(line.format(file))


@pytest.mark.parametrize(
    "trials",
    [
        "while True:\n    play()",
        "def main():\n    return [play() for _ in iter(int, 1)]\nmain()",
        "class Study:\n    def run(self):\n        raise SystemExit(play())\nstudy = Study()\nstudy.run()",
        "WAYS = {'a': play}\nfor way in WAYS.values():\n    raise SystemExit(way())",
        "if __name__ == '__main__':\n    play()",
    ],
)
def test_trials_do_not_run(trials, tmp_path):
    status, out, err = ran(tmp_path, PLAY + trials)
    assert (status, err) == (0, "")
    assert "On average, it returns 3." in out
    assert not any(word in out for word in ("position", "steps", "rolling"))


@pytest.mark.parametrize(
    "start",
    [
        "BOARD = random.sample(range(9), 3)",
        "BOARD = np.random.permutation(9)",
        "BOARD = np.random.default_rng().permutation(9)",
        "rng = random.Random(); BOARD = rng.random()",
        "random.seed(1); rng = np.random.default_rng(); BOARD = rng.random()",
        "np.random.seed(1); BOARD = random.random()",
        "import secrets; BOARD = secrets.randbelow(9)",
    ],
)
def test_a_draw_while_loading_is_refused(start, tmp_path):
    status, _, err = ran(tmp_path, start + PLAY)
    assert status == 1
    assert "sim.py, line 3: This draws while the file is loaded" in err


@pytest.mark.parametrize(
    "start",
    [
        "random.seed(3); BOARD = random.random()",
        "np.random.seed(3); BOARD = np.random.rand()",
        "BOARD = np.random.default_rng(3).permutation(9)",
        "random.seed(); rng = np.random.default_rng()",
    ],
)
def test_a_seeded_draw_while_loading_stands(start, tmp_path):
    assert ran(tmp_path, start + PLAY, "solve {}:play goal=3 --json").json["value"]["exact"] == "2"


def test_draws_in_another_file(tmp_path):
    (tmp_path / "dice_of_mine.py").write_text("from random import randint as r\ndef roll():\n    return r(1, 4)\n")
    text = "import dice_of_mine\ndef play():\n    return dice_of_mine.roll() + dice_of_mine.r(0, 1) > 4\n"
    assert ran(tmp_path, text, "solve {}:play --json").json["win"]["exact"] == "1/8"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("simulate {}:play -n 200 --seed 1", "solved"),
        ("sweep {}:play goal=1..3", "goal"),
        ("solve {}:play --distribution payoff --upto 3 --verify", "Verified"),
        ("show {}:play", "goal"),
    ],
)
def test_other_commands(line, shown, tmp_path):
    status, out, _ = ran(tmp_path, PLAY, line)
    assert status == 0
    assert shown in out
    assert "steps" not in out


SIDES = """
import sys
SIDES, FACES = 6, {}
def play():
    roll = random.randint(1, SIDES)
    return FACES.get(roll, roll)
if __name__ == "__main__":
    trials = int(sys.argv[99])
"""


def test_globals_that_are_set_for_the_trials_count(tmp_path):
    main = "    half = 2\n    SIDES = 2 * half\n    FACES[4] = 6\n    print(play())\n    SIDES = 1"
    assert "On average, it returns 3." in ran(tmp_path, SIDES + main)[1]
    status, _, err = ran(tmp_path, SIDES + "    SIDES = trials")
    assert status and "line 10: play depends on what is typed" in err


def test_a_function_that_only_prints_is_told_to_return(tmp_path):
    assert "returns nothing" in ran(tmp_path, PLAY.replace("return rolls", "print(rolls); return"))[1]
    assert "returns nothing" not in ran(tmp_path, "def play():\n    return 'six' if random.randrange(6) else None")[1]

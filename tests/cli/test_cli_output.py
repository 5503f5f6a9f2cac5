"""Standard output holds the answer alone, and the answer is the one that a person meant to ask for."""

import json
import subprocess
import sys
from importlib.metadata import version

import pytest
from command_line import zermelo

LOUD = """
from zermelo import game, impartial
from zermelo.trust import CHEAT, character

@game
def toss(t, a=0, b=0, *, p=0.5):
    print("NOISE")
    return t.win() if t.flip(p if t.choose(("try", "toss")) == "try" else 0.25) else t.lose()

@impartial
def take(pile=3):
    print("NOISE")
    yield from range(max(0, pile - 2), pile)

@character
def rogue(t, mine, theirs):
    print("NOISE")
    return CHEAT
"""


@pytest.fixture
def loud(tmp_path, monkeypatch):
    (tmp_path / "loud.py").write_text(LOUD)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        "solve loud.py:toss --json",
        "sweep loud.py:toss p=0.1,0.9 --json",
        "smallest loud.py:toss a --until win>0 --json",
        "simulate loud.py:toss -n 5 --json",
        "break-even loud.py:toss p=? --and 50% --json",
        "pattern loud.py:take --upto 20 --json",
        "quotient loud.py:take --json",
        "trust match loud.py copycat --json",
        "map loud.py:toss",
        "play loud.py:toss",
        "export loud.py:toss --out a.csv",
    ],
)
def test_what_the_rules_print_goes_to_standard_error(loud, line):
    ran = zermelo(line, stdin="try\n")
    assert (ran.status, "NOISE" in ran.err, "NOISE" in ran.out, bool(ran.out)) == (0, True, False, True)


def test_so_does_what_they_print_in_a_worker(loud):
    line = "-m zermelo sweep loud.py:toss p=0.1,0.9 --jobs 2 --json"
    ran = subprocess.run([sys.executable, *line.split()], capture_output=True, text=True, timeout=120)
    assert [row["value"]["exact"] for row in json.loads(ran.stdout)["rows"]] == ["1/4", "9/10"]
    assert "NOISE" in ran.stderr


def test_help_and_version_are_whole_and_on_standard_output():
    assert zermelo("--version").out == f"zermelo {version('zermelo')}\n"
    assert "--after" in zermelo("solve --help").out
    assert not [line for line in zermelo("--help").out.splitlines()[1:] if line.endswith("...")]


def test_a_sweep_lists_tallies_where_nothing_is_won():
    assert zermelo("sweep beer-pong cups=1..2").out.split()[:3] == ["cups", "rounds", "throws"]
    assert zermelo("sweep coins pile=4,8").out.split()[:6] == ["pile", "value", "4", "0", "8", "0"]


@pytest.mark.parametrize("typed", ["1-10", "1:10", "'1 to 10'"])
def test_another_spelling_of_a_range_is_told_the_right_one(typed):
    ran = zermelo(f"sweep beer-pong cups={typed}")
    assert (ran.status, "cups=1..10" in ran.err) == (2, True)


def test_a_count_may_part_its_thousands():
    assert zermelo("simulate monty-hall -n 1,000 --json").json["games"] == 1000
    assert zermelo("simulate monty-hall -n 1,5").status == 2


def test_scores_with_a_symbol_read_like_other_formulas():
    assert "3 - 4 noise" in zermelo("trust match cheater cooperator --rounds 1 --noise ?").out


def test_a_picture_of_a_pattern_marks_its_period(tmp_path):
    assert zermelo("pattern coins --of grundy --plot", tmp_path / "a.svg").status == 0
    assert "the first period is shaded; proved" in (tmp_path / "a.svg").read_text()
    assert zermelo("pattern coins --plot", tmp_path / "b.svg").status == 0
    assert "a winning move" in (tmp_path / "b.svg").read_text()

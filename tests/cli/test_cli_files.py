"""A user's own file, as people really save it."""

import inspect
import subprocess
import sys
from pathlib import PureWindowsPath

import cloudpickle
import pytest
from command_line import zermelo

from zermelo.cli.loading import load_game, split_spec

RULES = '''\
from zermelo import game

@game
def six(t, tries=2):
    """Un dé: roll a six."""
    if not tries:
        return t.lose()
    return t.win() if t.roll(6) == 6 else t.again(tries - 1)
'''


@pytest.fixture
def save(tmp_path):
    def save(text, name="my_game.py", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def win(*words):
    return zermelo("solve --json", *words).json["win"]["exact"]


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        (RULES, "my_game.py", "utf-8"),
        (RULES.replace("\n", "\r\n"), "My Games/dice game (2).py", "utf-8-sig"),
        (RULES.replace("    ", "\t").rstrip(), "DICE.PY", "utf-8"),
        ("# coding: cp1252\n" + RULES, "dé.py", "cp1252"),
        (RULES, "numbers.py", "utf-8"),
    ],
)
def test_a_file_is_solved_however_it_was_saved(save, text, name, encoding):
    file = save(text, name, encoding)
    assert win(file) == win(f"{file}:six") == "11/36"
    assert "Un dé" in inspect.getsource(load_game(str(file)).rules)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_gets_a_message(save, encoding):
    ran = zermelo("solve", save(RULES, encoding=encoding))
    assert ran.status == 1
    assert "UTF-8" in ran.err


@pytest.mark.parametrize(
    ("spec", "file", "name"),
    [
        (r"C:\My Games\a.py", r"C:\My Games\a.py", None),
        (r"C:\My Games\a.py:pig", r"C:\My Games\a.py", "pig"),
        ("C:a.py", "C:a.py", None),
        ("a.py:beer-pong", "a.py", "beer_pong"),
    ],
)
def test_a_drive_is_not_a_function(spec, file, name):
    path, found = split_spec(spec)
    assert (PureWindowsPath(path), found) == (PureWindowsPath(file), name)


def test_what_the_file_prints_stays_out_of_the_answer(save):
    assert win(save(RULES + "print('hello')\nif __name__ == '__main__':\n    raise SystemExit\n")) == "11/36"


def test_an_imported_game_counts_only_when_the_file_makes_none(save):
    assert win(save("from zermelo.games import craps\n" + RULES)) == "11/36"
    assert win(save("from zermelo.games import craps\n")) == "244/495"
    assert win(save("from zermelo.games import pig\nshort = pig(goal=10)\n")) == "7776/10961"


@pytest.mark.parametrize(
    ("text", "suffix", "status", "message"),
    [
        (RULES + RULES.replace("def six", "def other"), "", 2, "several games: six, other"),
        (RULES, ":sixx", 2, "Did you mean 'six'"),
        (RULES.replace("@game\n", ""), "", 2, "Put @game"),
        (RULES.replace("@game\n", ""), ":six", 2, "Put @game"),
        (RULES.replace("tries:", "tries"), "", 1, 'my_game.py", line 6'),
        (RULES.replace("import game", "import gaem"), "", 1, 'my_game.py", line 1'),
        (RULES.replace("tries - 1", "tries // 0"), "", 1, "my_game.py, line 8"),
        (RULES + "raise SystemExit\n", "", 1, "could not be loaded"),
    ],
)
def test_a_fault_in_a_file_is_named_without_our_frames(save, text, suffix, status, message):
    ran = zermelo("solve", f"{save(text)}{suffix}")
    assert (ran.status, ran.out) == (status, "")
    assert message in ran.err
    assert "loading.py" not in ran.err


def test_a_missing_file_gets_the_nearest_name(save, monkeypatch):
    monkeypatch.chdir(save(RULES).parent)
    assert "Did you mean 'my_game.py'" in zermelo("solve my_gaem.py").err
    assert "write my_game.py" in zermelo("solve my_game").err


def test_a_game_and_its_neighbours_reach_a_process_that_has_neither(save):
    save("def is_lucky(die):\n    return die == 6\n", "lucky_dice.py")
    file = save("import lucky_dice\n" + RULES.replace("t.roll(6) == 6", "lucky_dice.is_lucky(t.roll(6))"))
    worker = "import pickle, sys, zermelo; print(zermelo.solve(pickle.load(sys.stdin.buffer)).win)"
    sent = cloudpickle.dumps(load_game(str(file)))
    assert subprocess.check_output([sys.executable, "-c", worker], input=sent).strip() == b"11/36"


def test_a_strategy_comes_from_a_file(save):
    file = save(
        "from zermelo import game\n"
        "@game\n"
        "def reroll(t):\n"
        "    die = t.roll(6)\n"
        "    return t.end(die if t.choose(('keep', 'roll')) == 'keep' else t.roll(6))\n"
        "def greedy(decision):\n"
        "    return 'keep' if decision.events[0] == 6 else 'roll'\n"
    )
    assert zermelo("solve --json", file).json["value"]["exact"] == "17/4"
    assert zermelo("solve --json", file, f"--strategy=0={file}:greedy").json["value"]["exact"] == "47/12"
    assert "Did you mean 'greedy'" in zermelo("solve", file, f"--strategy=0={file}:gready").err


def test_a_neighbour_named_after_a_library_does_not_stop_a_solve(tmp_path):
    (tmp_path / "random.py").write_text("raise RuntimeError('not the library')")
    (file := tmp_path / "coin.py").write_text(
        "from zermelo import game, solve\n@game\ndef coin(t):\n    return t.win() if t.flip() else t.lose()\n"
    )
    ran = subprocess.run([sys.executable, "-m", "zermelo", "solve", file], capture_output=True, text=True)
    assert "1/2" in ran.stdout, ran.stderr

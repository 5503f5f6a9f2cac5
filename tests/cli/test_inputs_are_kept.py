"""No output replaces a file that was read, or Python that Zermelo did not write."""

import os
from pathlib import Path

import pytest
from command_line import zermelo

from zermelo import SettingError, export, game, games, read, report, solve

RULES = """
from pathlib import Path
from zermelo import game

SIDES = int(Path("sides.csv").read_text())

@game
def roll(t, a=0, b=0, *, n=1):
    return t.end(t.roll(SIDES) * t.choose((1, int(Path("late.json").read_text()))))
"""
FILES = {
    "rules.py": RULES,
    "sides.csv": "6",
    "late.json": "2",
    "table.csv": "1,2\n3,4",
    "mine.py": "def rule(decision):\n    return decision.options[0]\n\ndef lead(decision):\n    return 1\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("folder").mkdir()
    os.link("table.csv", "hard.csv")
    for name, target in [("soft.csv", "table.csv"), ("page.html", "mine.py"), ("plot.svg", "rules.py")]:
        Path(name).symlink_to(target)
    yield
    assert {name: Path(name).read_text() for name in FILES} == FILES
    assert not list(tmp_path.glob(".zermelo-*"))


@pytest.mark.parametrize(
    "line",
    [
        "rule pig goal=4 --feature mine.py:lead --out mine.py",
        "rule pig goal=4 --out mine.py",
        "rule rules.py --out folder/../rules.py",
        "export table.csv --out ./table.csv",
        "export table.csv --out hard.csv",
        "export soft.csv --out table.csv",
        "export rules.py --out sides.csv",
        "export rules.py --out late.json",
        "sweep rules.py n=1..2 --out sides.csv",
        "sweep rules.py n=1..2 --plot plot.svg",
        "mistakes rules.py --strategy 0=random --out sides.csv",
        "solve rules.py --plot plot.svg",
        "report coins --out page.html",
    ],
)
def test_a_command_keeps_them(line):
    ran = zermelo(line)
    assert ran.status and "Write to another name" in ran.err


def test_a_function_keeps_them():
    @game
    def late(t):
        return t.end(t.choose((1, int(Path("late.json").read_text()))))

    table, coins = solve(read("table.csv")), solve(games.coins(pile=3))
    os.chdir("folder")
    for write in (
        lambda: export(table, "../soft.csv"),
        lambda: export(coins, "../table.csv"),
        lambda: report(coins, "../page.html"),
    ):
        with pytest.raises(SettingError, match="Write to another name"):
            write()
    os.chdir("..")
    with pytest.raises(SettingError, match="was read as an input"):
        export(solve(late), "late.json")


def test_a_written_rule_is_replaced_until_it_is_edited_or_used():
    line = "rule pig goal=4 --out found.py"
    assert [zermelo(line).status, zermelo(line).status] == [0, 0]
    assert "was read as an input" in zermelo(f"{line} --strategy 1=found.py:rule").err
    Path("found.py").write_text(edited := Path("found.py").read_text() + "NOTE = 1\n")
    assert zermelo(line).status and Path("found.py").read_text() == edited


def test_an_export_that_was_read_back_may_be_written_again():
    for pile in (3, 4):
        export(solution := solve(games.coins(pile=pile)), "a.efg")
        assert solve(read("a.efg")).value == solution.value

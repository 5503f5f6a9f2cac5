"""A page and `zermelo show` hold what the game needs of its file, and nothing else of it."""

import pytest
from command_line import zermelo

from zermelo import report, solve
from zermelo.cli.loading import load_game
from zermelo.display.text.excerpt import source_of

RULES = '''
@game
def roll(t{settings}):
    """Win with a high roll."""
    return t.win() if t.roll(6) > {bar} else t.lose()
'''
# What stands above the rules, how they read the number 4, and any settings. PRIVATE and 31337 must never be shown.
RUNNABLE = [
    ('"""PRIVATE"""\nKEY = "PRIVATE"\nprint(len(KEY), file=open(__import__("os").devnull, "w"))', "4", ""),
    ("# PRIVATE\nBAR = 4  # PRIVATE", "BAR", ""),
    ('BAR, KEY = 4, "PRIVATE"', "BAR", ""),
    ('BAR = 4; KEY = "PRIVATE"', "BAR", ""),
    ('BAR = "PRIVATE"\nBAR = 4', "BAR", ""),
    ('MARKS = {"PRIVATE": 31337, "b": 1}\nBAR = 2 * len(MARKS)', "BAR", ""),
    ('def fetch(key): return 4\nBAR = fetch("PRIVATE")', "BAR", ""),
    ('if True:\n    BAR = 4\n    KEY = "PRIVATE"', "BAR", ""),
    ('BARS = []\nfor each in (4, "PRIVATE")[:1]:\n    BARS.append(each)', "sum(BARS)", ""),
    ('ALL = {"bar": 4, "key": "PRIVATE"}', 'ALL["bar"]', ""),
    ('ALL = {"game": {"bar": 4, "pin": 31337}, "key": "PRIVATE"}', 'ALL["game"].get("bar")', ""),
    ('PUPILS = ["PRIVATE", "b", "c", "d"]', "len(PUPILS)", ""),
    ('class A:\n    def __init__(self):\n        self.bar = 4\n        self.key = "PRIVATE"', "A().bar", ""),
    ('ROW = ("PRIVATE", 31337, 4)', "ROW[-1]", ""),
    ('from types import SimpleNamespace as N\nALL = N(bar=4, key="PRIVATE")', "ALL.bar", ""),
    ('class All:\n    "PRIVATE"\n    bar = 4\n    key = "PRIVATE"\n    def send(self): return 31337', "All.bar", ""),
    ('import dataclasses\n@dataclasses.dataclass\nclass A:\n    bar: int = 4\n    key: str = "PRIVATE"', "A().bar", ""),
    ('def bar():\n    """PRIVATE"""\n    key = 4  # PRIVATE\n    return key\nkey = "PRIVATE"', "bar()", ""),
    ('def bar(): return "PRIVATE"\ndef bar(): return 4', "bar()", ""),
    ('bar = lambda: 4; key = "PRIVATE"', "bar()", ""),
    ("from math import floor, pi as PRIVATE\nimport json as PRIVATE_TOO", "floor(4.5)", ""),
    ("from fractions import Fraction as F\nBAR = F(9, 2)", "BAR", ""),
    ('from functools import cache\nBY = {1: 4}\n@cache\ndef bar(n): return BY[n]\nkey = "PRIVATE"', "bar(1)", ""),
    ('KEY = "PRIVATE"', "bar", ", *, bar=4, key=KEY, pin=31337"),
]
SHOWN_IN_PART = [
    ('ALL = {"bar": 4, "key": "PRIVATE"}\ndef bar(all): return all["bar"]', "bar(ALL)", ""),
    ('ALL = {"bar": 4, "key": "PRIVATE"}', 'all["bar"]', ", *, all=ALL"),
    ("", 'all["bar"]', ', *, all={"bar": 4, "key": "PRIVATE"}'),
    ('MARKS = {"Ada": 4, "PRIVATE": 31337}', "MARKS[pupil]", ', *, pupil="Ada"'),
    ('KEY = "73313"[::-1]', 'KEY.index("7")', ""),
    ('from functools import partial\nbar = partial(lambda key: 4, "PRIVATE")', "bar()", ""),
]


def saved(folder, above, bar, settings):
    (path := folder / "rules.py").write_text(
        f"from zermelo import game\n{above}\n{RULES.format(bar=bar, settings=settings)}\n"
        "if __name__ == '__main__':\n    print('PRIVATE')\n"
    )
    return path


@pytest.mark.parametrize("case", RUNNABLE + SHOWN_IN_PART)
def test_show_holds_only_what_the_game_needs(tmp_path, case):
    shown = zermelo("show", saved(tmp_path, *case)).out
    assert "t.roll(6)" in shown and "Win with a high roll." in shown
    assert not any(each in shown for each in ("PRIVATE", "31337", str(tmp_path)))
    if case in RUNNABLE:
        (tmp_path / "copy.py").write_text(shown)
        assert zermelo("solve --json", tmp_path / "copy.py").json["value"]["exact"] == "1/3"


@pytest.mark.parametrize("case", [RUNNABLE[-1], SHOWN_IN_PART[1]])
def test_a_page_and_a_notebook_hold_no_more(tmp_path, case):
    solution = solve(load_game(str(saved(tmp_path, *case))))
    report(solution, tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert "t.roll(6)" in page
    assert not any(each in page + solution._repr_html_() for each in ("PRIVATE", "31337", str(tmp_path)))


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("def rules(t):\n    return t.win()\nmine = game(rules); key = 'PRIVATE'", "mine = game(rules)"),
        ("mine = game(lambda t: t.win()); key = 'PRIVATE'", "mine = game(lambda t: t.win())"),
        ("mine, key = game(lambda t: t.win()), 'PRIVATE'", ""),
        ("mine = octal('0.77')  # PRIVATE", "mine = octal('0.77')"),
        ("@impartial\ndef mine(n=3):  # PRIVATE\n    return range(n)", "return range(n)"),
        (
            "def make(bar, key):\n    @game\n    def rules(t):\n        return t.end(bar)\n    return rules\n"
            "mine = make(4, 'PRIVATE')",
            "bar = 4",
        ),
        (
            "def make(bar, key):\n    def rules(t):\n        return t.end(bar)\n    return game(rules)\n"
            "mine = make(4, 'PRIVATE')",
            "bar = 4",
        ),
    ],
)
def test_games_that_are_declared_in_other_ways(tmp_path, text, needed):
    (tmp_path / "rules.py").write_text(f"from zermelo import *\n{text}\n")
    source = source_of(load_game(f"{tmp_path / 'rules.py'}:mine"))
    assert needed in source and "PRIVATE" not in source

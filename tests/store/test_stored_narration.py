"""`t.say` and `final=` are no part of a game's identity, unless they may change the game."""

import pytest
from merging import is_merged, merged
from reopening import opened

from zermelo import SettingError, solve
from zermelo.cli.loading import load_game

RULES = """
from zermelo import Board, game
WORDS = ("one", "two", "three")

def named(die):
    return WORDS[die - 1]

def throw(turn):
    die = turn.roll(3)
    turn.say(f"You throw {named(die)}.")
    return die

@game
def rules(t, total=0):
    total += throw(t)
    if total > 4:
        t.say("Too many.")
        return t.end(0, final=(total,))
    return t.end(total) if t.choose(("stop", "go")) == "stop" else t.again(total)
"""


def loaded(folder, name, text):
    (folder / f"{name}.py").write_text(text)
    return load_game(str(folder / f"{name}.py"))


@pytest.mark.parametrize("first_solve", [solve, merged])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Too many.", "Bust."),
        ('        t.say("Too many.")\n', ""),
        (", final=(total,)", ""),
        ("t.end(total)", "t.end(total, final=(total + 1,))"),
        ('"one"', '"an ace"'),
        ("[die - 1]", "[die - 1].upper()"),
        ('    turn.say(f"You throw {named(die)}.")\n', ""),
        ("    if total > 4", "    if total == 4:\n        t.say(Board([[str(total)]]))\n    if total > 4"),
    ],
)
def test_narration_is_no_difference(old, new, first_solve, tmp_path):
    assert old in RULES
    (first := first_solve(loaded(tmp_path, "first", RULES))).save(tmp_path / "store")
    retold = loaded(tmp_path, "retold", RULES.replace(old, new))
    solution = opened(tmp_path / "store", lambda **options: solve(retold, **options))
    assert (solution.value, is_merged(solution)) == (first.value, is_merged(first))


# With 0 in place of @@ the value is 1, and with 1 it is not.
ACTING = {
    "pops": "def rules(t):\n a = [1, 2]\n t.say(str(a.pop(1 - @@)))\n return t.end(a[0])",
    "assigns": "def rules(t):\n t.say(str(n := 1 + @@))\n return t.end(n)",
    "scores": "def rules(t):\n t.say(str(t.score(@@)))\n return t.end(1)",
    "scores at the end": "def rules(t, n=0):\n return t.end(1, final=(t.score(@@),))",
    "uses up an iterator": "def rules(t):\n a = iter([0, 1, 1])\n t.say(str(@@ + 0 in a))\n return t.end(sum(a) - 1)",
    "fails": "def rules(t):\n try: t.say(str(1 / (1 - @@)))\n except ZeroDivisionError: return t.end(2)\n"
    " return t.end(1)",
    "is no turn": "class Deck:\n def draw(self, final): return final\n"
    "def top(t): return t.draw(final=1 + @@)\ndef rules(t):\n return t.end(top(Deck()))",
    "is not always the turn": "class Deck:\n def draw(self, final): return final\n"
    "def top(t): return t.draw(final=1 + @@)\ndef rules(t, n=0):\n return top(t) if n else t.end(top(Deck()))",
    "hides the turn": "class Deck:\n def draw(self, final): return final\n"
    "def rules(t):\n return t.end((lambda t: t.draw(final=1 + @@))(Deck()))",
    "formats": "class N:\n n = 1\n def __format__(self, how):\n  self.n += int(how)\n  return ''\n"
    "def rules(t):\n a = N()\n t.say(f'{a:@@}')\n return t.end(a.n)",
}


@pytest.mark.parametrize("case", ACTING)
def test_narration_that_acts_is_a_difference(case, tmp_path):
    text = f"import zermelo\n{ACTING[case]}\nrules = zermelo.game(rules)\n"
    assert solve(loaded(tmp_path, "first", text.replace("@@", "0")), store=tmp_path / "store").value == 1
    edited = loaded(tmp_path, "edited", text.replace("@@", "1"))
    assert solve(edited).value != 1
    with pytest.raises(SettingError, match="another game"):
        solve(edited, store=tmp_path / "store")

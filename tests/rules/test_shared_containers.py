"""One list in two places of a position: the answer is that of a plain simulation, or the rules are refused."""

from fractions import Fraction

import pytest
from both_explorers import game_from
from merging import merged

from zermelo import RulesError, simulate, solve

RULES = """
ROWS = [[0]] * 2
Pair = namedtuple("Pair", "first second")

class Seat:
    def __init__(self, hand):
        self.hand = hand

    def __eq__(self, other):
        return self.hand == other.hand

    def __hash__(self):
        return 0

def fresh():
    return [[0]] * 2

@game({options})
def rules(t, step=0, a={start}, b=None):
    roll = t.roll(2)
    if step == 4:
        a, b = {made}
    elif step == 6:
        {change}
    elif step == 7:
        return t.end({read})
    return t.again(step + 1, a, b)
"""
SHOWING = [
    ("[[0]] * 2", "a[0] += roll", "b[0]"),
    ("[{1}] * 2", "a.add(0)", "len(b)"),
    ("[{}] * 2", "a[1] = 1", "len(b)"),
    ("[[0] * 3] * 3, 0", "a[0][0] = 1", "a[1][0]"),
    ("dict.fromkeys('xy', []), 0", "a['x'].append(1)", "len(a['y'])"),
    ("Pair(row := [0], 1), (row,)", "a.first.append(1)", "len(b[0])"),
    ("fresh(), 0", "a[0][0] = 1", "a[1][0]"),
    ("ROWS, 0", "a[0][0] = 1", "a[1][0]"),
    ("[[0]] * 2", "t.score(int(a is b))", "0"),
    ("[[0]] * 2", "a.append(1); t.score(len(b)); a.pop()", "0"),
]


@pytest.fixture(autouse=True)
def _no_steps_are_run_again_in_python(monkeypatch):
    monkeypatch.setattr("zermelo.model.compiled.model.CompiledModel.check_step", lambda *_: 0)


def written(made, change, read, start="None", options=""):
    return game_from(RULES.format(made=made, change=change, read=read, start=start, options=options))


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("case", SHOWING, ids=lambda case: case[0] + case[1])
def test_a_change_that_would_show_in_both_places_is_refused(case, compile):
    with pytest.raises(RulesError, match=r"line \d+: The fields? 'a'.* one and the same"):
        solve(written(*case), compile=compile)


@pytest.mark.parametrize("compile", [False, True])
def test_a_global_in_a_field_is_not_told_from_its_copy(compile):
    with pytest.raises(RulesError, match=r"'a' holds ROWS.*`is`"):
        solve(written("[ROWS[0]], 0", "pass", "int(a[0] is ROWS[0])"), compile=compile)
    own = written("a, b", "first = a[0]; a = [each for each in a if each is not first]", "len(a)", start="[[0], [0]]")
    assert solve(own, compile=compile).value == 1


@pytest.mark.parametrize(
    "run",
    [
        lambda: solve(written("a, b", "a[0][0] = 1", "a[1][0]", start="[[0]] * 2")),
        lambda: solve(written(*SHOWING[0], start="[]", options="canonical=lambda *all: all"), compile=True),
        lambda: solve(written("[[0.1]] * 2", "a[0] += 0.2", "int(0.1 + 0.2 == 0.3) * b[0]")),
        lambda: solve(written("(hand := []), Seat(hand)", "a.append(1)", "len(b.hand)")),
        lambda: merged(written(*SHOWING[0])),
        lambda: merged(written(*SHOWING[0]), compile=True),
        lambda: simulate(written(*SHOWING[0]), 10),
    ],
)
def test_the_refusal_comes_however_the_rules_are_run(run):
    with pytest.raises(RulesError, match="one and the same"):
        run()


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize(
    ("case", "value"),
    [
        (("[[0]] * 2", "a = [roll]", "a[0] + b[0]"), Fraction(3, 2)),
        (("[{'hits': 2}] * 3, 0", "b = a.pop()['hits'] * roll", "b + len(a)"), 5),
        (("[[0]] * 2, 0", "a = [row[:] for row in a]; a[0][0] = roll", "a[0][0] + a[1][0]"), Fraction(3, 2)),
    ],
)
def test_sharing_that_no_change_shows_is_solved(case, value, compile):
    solution = solve(written(*case), compile=compile)
    assert solution.value == value
    solution.verify()

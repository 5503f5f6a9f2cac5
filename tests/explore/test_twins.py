"""Values that Python holds equal, such as 0 and False, are one position unless the rules tell them apart."""

from fractions import Fraction
from itertools import permutations

import pytest
from both_explorers import game_from, steps_redone_for_equal_graphs
from insides import tuned

from zermelo import RulesError, solve
from zermelo.support.tuning import Tuning

LATER = """
    Spot = namedtuple("Spot", "x")
    Cell = dataclasses.make_dataclass("Cell", ["x"], frozen=True)
    @game
    def rules(t, n=0, x=None):
        if n == 0:
            return t.again(1, {} if t.flip() else {})
        return t.again(n + t.flip(), x) if n < 4 else t.end({})
"""
PAIRS = [
    ("0", "False", "x is False"),
    ("True", "1", "type(x) is int"),
    ("1", "1.0", "len(str(x))"),
    ("Fraction(1, 2)", "0.5", "isinstance(x, float)"),
    ("0.0", "-0.0", "math.copysign(1, x)"),
    ("(2, (1,))", "(2, (True,))", "len(repr(x))"),
    ("frozenset({0})", "frozenset({False})", "max(x) is False"),
    ("(1,)", "Spot(1)", "type(x) is tuple"),
    ("Cell(1)", "Cell(True)", "x.x is True"),
]


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("case", PAIRS)
def test_rules_that_tell_them_apart_are_refused(case, compile):
    with pytest.raises(RulesError, match=r"tell apart x=.* and x=.*\n.*n=4"):
        solve(game_from(LATER.format(*case)), compile=compile)


@pytest.mark.parametrize("case", PAIRS)
def test_other_rules_have_one_position_as_first_met(case):
    game = game_from(LATER.format(*case[:2], "n"))
    assert steps_redone_for_equal_graphs(game) == 0
    first, second = (eval(each, game.rules.__globals__) for each in case[:2])
    for compile in (False, True):
        solution = solve(game, compile=compile)
        assert (solution.positions, solution.expected("steps")) == (5, 7)
        assert repr(solution.table()["x"][1]) == repr(first)
        assert solution.at(n=2, x=second).positions == 5


def test_floats_and_fractions_in_fields_are_found_by_equality():
    source = "@game\ndef rules(t, n=0, x=1):\n    return t.again(n + 1, x / t.roll(2)) if n < 4 else t.end(x)"
    game = game_from(source)
    assert steps_redone_for_equal_graphs(game) == 0
    solution = solve(game, compile=True)
    assert solution.value == Fraction(3, 4) ** 4
    assert solution.at(n=2, x=Fraction(1, 2)).positions == solution.positions == 15


def test_twins_cost_nothing_where_compiled_rules_cannot_see_them():
    source = """
        @game
        def rules(t, cells=(0,) * 14):
            i = t.roll(len(cells)) - 1
            return t.end() if all(cells) else t.again((*cells[:i], cells[i] or t.flip(), *cells[i + 1 :]))
    """
    assert solve(game_from(source), compile=True, max_positions=2**14, exact=False).positions == 2**14


@pytest.mark.parametrize("compile", [False, True])
def test_an_equal_frozenset_in_another_order_gets_the_right_move(compile):
    game = game_from("@game\ndef rules(t, held=frozenset([0, 8, 16])):\n    return t.end(t.choose(list(held)))")
    solution = solve(game, compile=compile)
    assert {solution.at(held=frozenset(order)).best for order in permutations((0, 8, 16))} == {(16,)}


PARTLY_COMPARED = """
    @dataclasses.dataclass(frozen=True)
    class Card:
        rank: int
        suit: object = dataclasses.field(compare=False)
    class Slotted:
        __slots__ = ("rank", "suit", "me")
        def __init__(self, rank, suit):
            self.rank, self.suit, self.me = rank, suit, self
        def __eq__(self, other):
            return isinstance(other, Slotted) and self.rank == other.rank
        def __hash__(self):
            return self.rank
    class Numbered(int):
        def __new__(cls, rank, suit):
            self = int.__new__(cls, rank)
            self.suit = suit
            return self
    A, B = {suits}
    @game
    def rules(t, n=0, x=None):
        if n == 0:
            return t.again(1, ({kind}(1, A if t.flip() else B),))
        return t.again(n + t.flip(), ({kind}(1, x[0].suit),)) if n < 4 else t.end({payoff})
"""


@pytest.mark.parametrize(
    ("kind", "suits"),
    [("Card", "1, 2"), ("Card", "object(), object()"), ("Slotted", "min, max"), ("Numbered", "Fraction(1, 2), 0.2")],
)
@pytest.mark.parametrize("tuning", [Tuning(), Tuning(compile_after_edges=0), Tuning(merge_after_ways=0)])
def test_a_part_that_equality_leaves_out(kind, suits, tuning):
    with pytest.raises(RulesError, match="tell apart x="):
        tuned(game_from(PARTLY_COMPARED.format(kind=kind, suits=suits, payoff="int(x[0].suit == A)")), tuning)
    unread = tuned(game_from(PARTLY_COMPARED.format(kind=kind, suits=suits, payoff="n")), tuning)
    assert (unread.positions, unread.value) == (5, 4)


@pytest.mark.parametrize("past", ["x.past + 1", "x"])
def test_a_history_that_equality_leaves_out(past):
    source = f"""
        @dataclasses.dataclass(frozen=True)
        class Spot:
            past: object = dataclasses.field(compare=False)
        @game
        def rules(t, x=Spot(0)):
            return t.again(Spot({past})) if t.flip() else t.end()
    """
    with pytest.raises(RulesError, match="Spot takes ever more forms"):
        solve(game_from(source))


ALIKE = """
    Orc = dataclasses.make_dataclass("Orc", ["health"], frozen=True)
    LEFT, RIGHT = Orc(1), Orc(1)
    @game
    def rules(t, a=None, b=None):
        if a is None:
            new = Orc(2)
            return t.again(*{})
        return t.win() if {} else t.lose()
"""


@pytest.mark.parametrize("fields", ["(LEFT if t.flip() else RIGHT, LEFT)", "(new, new if t.flip() else Orc(2))"])
def test_equal_objects_that_are_told_apart_by_identity(fields):
    with pytest.raises(RulesError, match="tell apart"):
        solve(game_from(ALIKE.format(fields, "a is b")))
    assert solve(game_from(ALIKE.format(fields, "a is a and a == b"))).positions == 2

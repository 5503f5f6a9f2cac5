"""Merging and compiling never change what rules mean, however awkward their Python. No sample guards these answers."""

import ast
import os
from fractions import Fraction

import numpy as np
import pytest
from awkward_programs import OUTSIDE, Topic, outcomes, program, random_program
from both_explorers import game_from
from every_way import best_value
from merging import is_merged, merged, unmerged

from zermelo import Unsupported, ZermeloError, game, solve
from zermelo.explore.merging import checks
from zermelo.model.points import game as points
from zermelo.model.points.cutting import calls
from zermelo.model.python.enumerator import _as_given, _is_as_given
from zermelo.model.reading import grammar
from zermelo.model.reading.onlookers import Onlookers
from zermelo.model.reading.telling import Silencer
from zermelo.model.reading.traits import Traits

BID = "@dataclass(order=True)\nclass Bid:\n    amount: int\n    who: int = field(compare=False)"
CELL = "@dataclass(frozen=True)\nclass Cell:\n    x: int"
THREE = "hand = [] ; for _ in range(3): hand.append(t.roll(3))"


def with_method(name, body, arguments="self"):
    return f"class Box:\n    def __init__(self):\n        self.n = 0\n    def {name}({arguments}):\n        {body}"


# By what each is about: definitions, statements, and what is paid behind a rare roll.
CASES = {
    "a tie in max": (
        BID,
        "bids = {} ; for _ in range(2): ; >who = t.roll(2) ; >bids[who] = Bid(1, who)",
        "max(bids.values()).who",
    ),
    "True ties with 1": (
        "",
        "d = {} ; for _ in range(2): d[t.roll(2)] = 0 ; d[1], d[2] = 1, True",
        "len(repr(max(d.values())))",
    ),
    "sets rank by inclusion": ("", "d = {} ; for _ in range(2): d[frozenset([t.roll(2)])] = 0", "sum(max(d))"),
    "an array on the left": ("A = np.array([3, 0, 0])", THREE, "min(A + hand)"),
    "an array added in place": ("A = np.array([3, 0, 0])", THREE + " ; t.flip() ; hand += A", "min(hand)"),
    "an array in a helper": ("def f(h):\n    return min(h + np.arange(3))", THREE, "f(hand)"),
    "an own addition": (with_method("__radd__", "return other[:1]", "self, other"), THREE, "sum(hand + Box())"),
    "an own equality": (
        with_method("__eq__", "return other > 1", "self, other"),
        THREE + " ; t.flip() ; hand.append(9) ; hand.remove(Box())",
        "sum(hand)",
    ),
    "a shadowed builtin": ("def f(h):\n    return (lambda sum: sum(h))(lambda x: x[0])", THREE, "f(hand)"),
    "locals in a helper": ("def f(h):\n    return locals()['h'][0]", THREE, "f(hand)"),
    "a caught error": (
        "def f(h):\n    try:\n        return any(2 // (x - 1) for x in h)\n"
        "    except ZeroDivisionError:\n        return 5",
        THREE,
        "f(hand)",
    ),
    "items that change": (
        "def f(h):\n    return max(h)[0]",
        "row = [t.roll(2)] ; hand = [row] ; t.flip() ; row[0] += 5",
        "f(hand)",
    ),
    "an alias by or": ("", THREE + " ; other = hand or [] ; t.flip() ; other.append(4)", "sum(hand)"),
    "a default dict is said": ("", "d = defaultdict(int) ; if t.flip(): t.say(f'{d[1]}')", "len(d)"),
    "a default dict is formatted": ("", "d = defaultdict(int) ; t.say('{a}'.format_map(d))", "len(d)"),
    "a property is said": (
        with_method("look", "self.n += 1") + "\n    seen = property(look)",
        "b = Box() ; t.say(b.seen)",
        "b.n",
    ),
    "an object is said": (
        with_method("__format__", "self.n += 1; return ''", "self, _"),
        "b = Box() ; t.say(f'{b}')",
        "b.n",
    ),
    "an own get": (with_method("get", "self.n += 1"), "b = Box() ; t.say(b.get())", "b.n"),
    "a truth that counts": (
        with_method("__bool__", "self.n += 1; return True"),
        "b = Box() ; if b: t.say('so')",
        "b.n",
    ),
    "an iterator is said": ("", "rest = iter([1, 2]) ; t.say(1 in rest) ; n = sum(rest)", "0"),
    "a list is extended": ("def f(h):\n    h += 'ab'", "hand = [] ; t.say(f(hand))", "len(hand)"),
    "saying fails": ("", "try: t.say(1 // n) ; except ZeroDivisionError: n = 4", "0"),
    "a set of records": (CELL, "s = set() ; for _ in range(2): s.add(Cell(t.roll(9)))", "code(c.x for c in s)"),
    "a set pops on": ("", "s = {0, 1, 2} ; s.pop() ; s.add(0)", "s.pop()"),
    "a set has a gap": ("", "s = set() ; s.add(0) ; s.add(8) ; s.remove(0) ; t.flip() ; s.add(16)", "code(s)"),
    "a deque changes in a loop": ("", "q = deque([1, 2]) ; for x in q: ; >q[1] = t.roll(3) ; >n += x", "0"),
    "a dict changes in a loop": (
        "",
        "d = {1: 0, 2: 0} ; for k in d: ; >n += k * t.roll(2) ; >if k == 1: del d[2]; d[5] = 0",
        "0",
    ),
    "an own iteration": (
        "class Odd(deque):\n    def __iter__(self):\n        while self: yield self.pop()",
        "q = Odd([1, 2]) ; for x in q: n += len(q) * t.roll(2) ; q = 0",
        "0",
    ),
    "closures of a helper": (
        "def f(t, k):\n    t.count('a')\n    return lambda: k",
        "n = code(g() for g in [f(t, k) for k in (1, 2)])",
        "0",
    ),
    "a list is ranked late": (
        "def f(t, r):\n    r[0] += t.roll(2)\n    return r",
        "a, b = [0], [1] ; n = max([f(t, r) for r in (a, b, a)])[0]",
        "0",
    ),
    "a method is replaced": (
        with_method("swap", "self.f = abs; return -t.roll(2)", "self, t"),
        "b = Box() ; b.f = int ; n = b.f(b.swap(t))",
        "0",
    ),
    "a frozen record's child": (
        CELL + "\nclass Child(Cell):\n    pass",
        "c = Child(1) ; c.hp = 0 ; t.flip() ; c.hp += t.roll(2)",
        "c.hp",
    ),
}


def source_of(name):
    definitions, statements, paid = CASES[name]
    return program([Topic(definitions, "pass", [], [])], [statements], paid)


@pytest.fixture(autouse=True)
def _no_guard(monkeypatch):
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)


@pytest.mark.parametrize("name", CASES)
def test_merged_rules_mean_what_was_written(name):
    assert merged(game_from(source_of(name)), compile=False).value == best_value(game_from(source_of(name)).rules)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ZERMELO_RANDOM_GAMES", "40"))))
def test_random_awkward_rules(seed):
    source = random_program(seed)
    for way, outcome in outcomes(source, compiles=not seed % 20).items():
        assert outcome != "wrong", source
        assert outcome != "refused" or "compiled" in way or OUTSIDE in source, source


@pytest.mark.parametrize(("number", "is_sorted"), [("1", True), ("0.1", False)])
def test_a_sum_of_floats_reads_their_order(number, is_sorted):
    changes = [THREE, "c = Counter() ; c[t.roll(3)] = 2"]
    cut = points.PointGame(game_from(program([], changes, f"sum([{number}] + hand) + c.total()")), False)
    assert bool(cut.hands) == is_sorted
    assert (cut.labels(cut.cuts[-1])["c"] in cut._unordered[-1]) == is_sorted


def test_state_outside_the_rules_cannot_wait_at_a_point():
    source = program([Topic("LOG = []", "LOG.clear()", [], [])], ["LOG.append(t.roll(2))"], "LOG[0]")
    assert "wrong" not in outcomes(source).values()


@pytest.mark.parametrize(
    "body",
    [
        "d = defaultdict(int); t.say(f'{d[1]}'); return t.end(len(d))",
        "d = defaultdict(int); any(d[k] == 0 for k in up); return t.end(len(d))",
    ],
)
def test_compiled_rules_read_a_default_dict_as_python_does(body):
    rules = game_from(f"@game\ndef rules(t, up=frozenset([1, 2, 3])):\n    {body}")
    assert solve(rules, compile=True).value == 1


@pytest.mark.parametrize(
    "statements",
    [
        "seen = {1, 2, 3} ; seen.remove(t.roll(2)) ; for k in seen: n += k * t.flip() ; n += code(seen)",
        "d = {1: 2, 3: 4} ; for k in d.keys(): d[k] += t.flip() ; n += d[1]",
        "c = Counter() ; for _ in range(3): c[t.roll(2)] += 1 ; n += max(c.values())",
    ],
)
def test_ordinary_sets_and_dicts_still_merge(statements):
    assert outcomes(program([], [statements], "0"))["merged"] == "right"


def _put_back(name, monkeypatch):
    if name == "an array on the left":
        monkeypatch.setattr(Traits, "has_other_addition", False)
    elif name == "a tie in max":
        monkeypatch.setattr(points, "in_any_order", lambda flow, _: set(flow.labels))
    else:
        monkeypatch.setattr(calls, "Silencer", lambda turn, _: Silencer(turn, lambda _: True))


@pytest.mark.parametrize("name", ["an array on the left", "a tie in max", "a default dict is said"])
def test_verify_rejects_a_wrong_merge(name, monkeypatch):
    _put_back(name, monkeypatch)
    solution = merged(game_from(source_of(name)), compile=False)
    assert solution.value != best_value(game_from(source_of(name)).rules)
    with pytest.raises(ZermeloError):
        solution.verify()


def test_explain_names_the_line_that_keeps_ways_apart():
    assert "line 16: seen may change something" in merged(game_from(source_of("a property is said"))).explain()
    library = game_from("import zlib\n@game\ndef rules(t):\n    return t.end(zlib.crc32(bytes(t.roll(2))))")
    assert "line 8: zlib.crc32 is not known to be safe" in merged(library).explain()
    cached = "import zlib\nf = functools.cache(lambda n: zlib.crc32(bytes(n)))\n"
    assert is_merged(merged(game_from(cached + "@game\ndef rules(t):\n    return t.end(f(t.roll(2)))")))


@game
def swap(t):
    rolls = [t.roll(6) for _ in range(4)]
    return t.end(sum(rolls) if t.choose(("keep", "swap")) == "keep" else 14)


def by_last(decision):
    return "keep" if decision.variables["rolls"][-1] >= 4 else "swap"


@game
def short_swap(t):
    rolls = [t.roll(3), t.roll(3)]
    copy = list(rolls)
    return t.end(sum(copy) if t.choose(("keep", "swap")) == "keep" else 4)


def test_a_strategy_sees_the_last_roll():
    assert solve(swap, strategies={0: by_last}).value == Fraction(59, 4)


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize(
    "first",
    [
        "d.variables['copy'][0]",
        "dict(d.variables)['copy'][0]",
        "d.variables.get('copy')[0]",
        "top(d)",
        "getattr(d, 'variables')['copy'][0]",
    ],
)
def test_a_strategy_sees_a_copy_of_a_list_in_its_order(first, compile):
    text = f"top = lambda d: d.variables['copy'][0]\nrules = lambda d: 'keep' if {first} == 3 else 'swap'"
    solution = merged(short_swap, strategies={0: game_from(text)}, compile=compile)
    assert solution.value == Fraction(13, 3)
    solution.verify()


def test_verify_rejects_a_strategy_that_was_shown_a_sorted_list(monkeypatch):
    monkeypatch.setattr(Onlookers, "may_read_order", lambda *_: False)
    solution = merged(short_swap, strategies={0: lambda d: "keep" if d.variables["copy"][0] == 3 else "swap"})
    assert solution.value != Fraction(13, 3)
    with pytest.raises(ZermeloError):
        solution.verify()


def test_a_strategy_that_ignores_order_lets_a_long_list_merge():
    @game
    def long_swap(t):
        rolls = [t.flip() + 0 for _ in range(30)]
        return t.end(sum(rolls) if t.choose(("keep", "swap")) == "keep" else 15)

    best = solve(long_swap)
    assert (
        solve(long_swap, strategies={0: lambda d: "keep" if sum(d.variables.rolls) > 15 else "swap"}).value
        == best.value
    )
    assert best.rule().cost == 0


def test_a_feature_sees_a_list_in_its_order():
    seen = set()
    merged(short_swap).rule(features={"first": lambda d: seen.add(tuple(d.variables["copy"])) or 0})
    assert len(seen) == 9


def test_options_that_are_given_again_are_read_again_if_they_have_changed():
    for items in ([1, 2], np.array([1, 2]), {0: 1}):
        given = _as_given(items)
        assert _is_as_given(items, given)
        items[0] = 7
        assert not _is_as_given(items, given)


def test_unknown_syntax_runs_as_plain_python(monkeypatch):
    monkeypatch.setattr(grammar, "_NODES", grammar._NODES - {"DictComp"})
    rules = game_from(
        "@game\ndef rules(t):\n    rolls = {k: t.roll(3) for k in 'ab'}\n    return t.end(sum(rolls.values()))"
    )
    solution = merged(rules)
    assert (solution.value, is_merged(solution)) == (4, False)
    assert "line 7: this syntax is newer" in solution.explain()
    with pytest.raises(Unsupported, match="line 7: this syntax is newer"):
        unmerged(rules, compile=True)


@pytest.mark.parametrize(
    ("text", "part", "value"),
    [("{k: 1 for k in a}", "value", None), ("[k for k in a]", "elt", ast.Starred(ast.Constant(())))],
)
def test_unpacking_in_a_comprehension_is_unknown(text, part, value):
    function = ast.parse(f"lambda a: {text}").body[0].value
    setattr(function.body, part, value)
    assert grammar.line_of_unknown_syntax(function) == 1

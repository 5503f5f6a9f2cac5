"""Rules that keep state outside their position are refused by name. Memos, logs and scratch space are not state."""

# ruff: noqa: E501 (a table has one case to a line)
import contextlib
import io
import itertools
import re
import subprocess
import sys
import textwrap
from fractions import Fraction

import pytest
from both_explorers import game_from
from insides import tuned

from zermelo import RulesError, Sum, game, impartial, simulate, solve, symbol
from zermelo.support.tuning import Tuning

HEADER = """
import collections, contextlib, dataclasses, datetime, functools, heapq, itertools, os, random, secrets, sys, time, types
import numpy as np
"""


def rules_with(before, body, signature=""):
    """A game of two steps. In each, `body` makes `x` from `roll`, and `x` is scored."""
    step = f"roll = t.roll(3)\n{body}\nt.score(p * x)\nreturn t.end() if n else t.again(1)"
    return game_from(
        f"{HEADER}{before}\n@game\ndef rules(t, n=0, *, p=1{signature}):\n{textwrap.indent(step, '    ')}\n"
    )


# The name that the refusal must give, what comes before the rules, and the body of a step.
STATE = {
    "list": ("ROLLS", "ROLLS = [0]", "ROLLS.append(roll)\nx = ROLLS[-2]"),
    "class attribute": ("Table.points", "class Table:\n points = [0]", "own = Table()\nown.points[0] += roll\nx = own.points[0]"),
    "class counter": ("Die.made", "class Die:\n made = 0\n def __init__(self):\n  type(self).made += 1", "x = Die().made"),
    "global": ("LAST", "LAST = 3\ndef swap(new):\n global LAST\n old, LAST = LAST, new\n return old", "x = swap(roll)"),
    "global that ends as it began": ("LAST", "LAST = 3", "global LAST\nx = LAST if n else 0\nif not n: LAST = roll"),
    "default": ("seen", "def note(r, seen=[]):\n seen.append(r)\n return len(seen)", "x = note(roll)"),
    "nonlocal": ("total", "def make():\n total = 0\n def add(r):\n  nonlocal total\n  total += r\n  return total\n return add\nadd = make()", "x = add(roll)"),
    "function attribute": ("f.last", "def f(r):\n old, f.last = f.last, r\n return old\nf.last = 0", "x = f(roll)"),
    "count": ("IDS", "IDS = itertools.count()", "x = next(IDS)"),
    "cycle": ("TURNS", "TURNS = itertools.cycle([0, 1, 2])", "x = next(TURNS)"),
    "generator": ("ODD", "ODD = (i % 2 for i in itertools.count())", "x = next(ODD)"),
    "put back a step later": ("STACK", "STACK = [0]", "x = STACK.pop() if n and len(STACK) > 1 else 0\nif not n: STACK.append(roll)"),
    "alias": ("BAG", "BAG = {'a': [0]}", "own = BAG['a']\nown += [roll]\nx = len(own)"),
    "helper": ("PILE", "PILE = [1, 2, 3]\ndef turn(pile):\n pile.reverse()\n return pile[0]", "x = turn(PILE)"),
    "bound method": ("push", "def make():\n own = []\n return own.append, own.__len__\npush, size = make()", "push(roll)\nx = size()"),
    "heapq": ("HEAP", "HEAP = [5]", "x = heapq.heappushpop(HEAP, roll * 3)"),
    "deque": ("LAST", "LAST = collections.deque([0, 0], 2)", "LAST.append(roll)\nx = LAST[0]"),
    "array": ("CELLS", "CELLS = np.zeros(2, int)", "CELLS[0] += roll\nx = int(CELLS[0])"),
    "slots": ("BOX.held", "class Box:\n __slots__ = ('held',)\nBOX = Box()\nBOX.held = 0", "x, BOX.held = BOX.held, roll"),
    "setattr": ("BOX.held", "BOX = types.SimpleNamespace(held=0)", "x = BOX.held\nsetattr(BOX, 'he' + 'ld', roll)"),
    "globals()": ("LAST", "LAST = 0", "x = LAST\nglobals()['LAST'] = roll"),
    "defaultdict": ("SEEN", "SEEN = collections.defaultdict(int)", "SEEN[roll]\nx = len(SEEN)"),
    "memo with half a key": ("MEMO", "MEMO = {}", "if n not in MEMO:\n MEMO[n] = roll\nx = MEMO[n]"),
    "memo of a roll": ("MEMO", "MEMO = {}", "x = MEMO.setdefault(roll, t.roll(2))"),
    "memo that tells a miss": ("SEEN", "SEEN = {}", "x = 0\nif roll not in SEEN:\n SEEN[roll] = x = 1"),
    "memo that returns another value": ("M", "M = {}\ndef f(k):\n if k in M:\n  return M[k]\n M[k] = 0\n return k", "x = f(roll)"),
    "memo of lists": ("MEMO", "MEMO = {}", "own = MEMO.setdefault(n, [])\nown.append(roll)\nx = own[0]"),
    "list in a bounded cache": ("deck", "@functools.lru_cache(9)\ndef deck():\n return [0]", "deck()[0] = max(deck()[0], roll)\nx = 1"),
    "cached list": ("deck", "@functools.cache\ndef deck():\n return [0]", "deck()[0] = max(deck()[0], roll)\nx = 1"),
    "cache of scratch space": ("NOW", "NOW = 0\n@functools.cache\ndef f():\n return NOW", "global NOW\nNOW = roll\nx = f()"),
    "memo of scratch space": ("ROW", "ROW, M = [0], {}\ndef f(k):\n return M.setdefault(k, ROW[0])", "ROW[0] = roll\nx = f(n)"),
    "a library's module": ("LIB.last", "LIB = types.ModuleType('zlib')", "x = getattr(LIB, 'last', 0)\nLIB.last = roll"),
    "memo by 1 and True": ("M", "M = {}\ndef f(k):\n if k not in M:\n  M[k] = int(isinstance(k, bool))\n return M[k]", "x = f(roll == 2 or 1)"),
    "memo of the text of 1 and 1.0": ("M", "M = {}\ndef size(k):\n return len(str(k))\ndef f(k):\n return M.setdefault(k, size(k))", "x = f(1 if roll == 2 else 1.0)"),
    "cache_info": ("f.cache_info", "@functools.cache\ndef f(r):\n return r", "x = f(roll) + f.cache_info().currsize"),
    "clock through variables": ("time.time", "", "a = time.time()\nb = round(a)\nprint(b)\nx = b % 2"),
    "clock in a log that is read": ("time.time", "LOG = []", "LOG.append(time.time())\nx = int(LOG[-1] < 0)"),
    "clock in a memo": ("time.time", "M = {}", "if n not in M:\n M[n] = time.time()\nx = int(M[n])"),
    "clock that decides": ("time.time", "", "x = 0\nif time.time() > 0:\n print(1)\n x = 1"),
    "clock": ("time.time", "", "x = roll + (time.time() < 0)"),
    "date": ("datetime.date.today", "", "x = datetime.date.today().year"),
    "urandom": ("os.urandom", "", "x = roll + (os.urandom(4) == b'abcd')"),
    "secrets": ("secrets.randbelow", "", "x = roll + (secrets.randbelow(10**9) == 0)"),
    "local import": ("time.monotonic", "", "from time import monotonic\nx = roll + (monotonic() < 0)"),
}  # fmt: skip

# What comes before the rules, and a body that makes `x` the square of `roll`. These need no trial of their states.
MEMOS_AND_LOGS = {
    "cache": ("@functools.cache\ndef square(r):\n return r * r", "x = square(roll)"),
    "cached list": ("@functools.cache\ndef row(r):\n return [r] * r", "own = list(row(roll))\nown.append(0)\nx = sum(own)"),
    "bounded cache": ("@functools.lru_cache(9)\ndef two(r):\n return [r, r]\ndef grow(own):\n own.append(0)", "grow([])\na, b = two(roll)\nx = a * b"),
    "not in": ("M = {}", "if roll not in M:\n M[roll] = roll * roll\nx = M[roll]"),
    "named key": ("M = {}", "key = roll, n\nif key not in M:\n y = roll\n M[key] = y * roll + 0 * n\nx = M[key]"),
    "key of text": ("M = {}", "t.say(f'{roll}')\nkey = str(roll)\nif key not in M:\n M[key] = int(key) ** 2\nx = M[key]"),
    "setdefault": ("M = {}", "x = M.setdefault(roll, roll**2)"),
    "default": ("def f(r, memo={}):\n if r in memo:\n  return memo[r]\n memo[r] = r and f(r - 1, memo) + 2 * r - 1\n return memo[r]", "x = f(roll)"),
    "get": ("M = {}\ndef f(r):\n y = M.get(r)\n if y is None:\n  y = M[r] = r * r\n return y", "x = f(roll)"),
    "try": ("M = {}\ndef f(r):\n try:\n  return M[r]\n except KeyError:\n  y = r * r\n  M[r] = y\n  return y", "x = f(roll)"),
    "decorator": ("def memo(f):\n kept = {}\n def g(*a):\n  if a not in kept:\n   kept[a] = f(*a)\n  return kept[a]\n return g\n@memo\ndef f(r):\n return r * r", "x = f(roll)"),
    "method": ("class S:\n def __init__(self):\n  self.m, self.e = {}, 2\n def f(self, r):\n  if r not in self.m:\n   self.m[r] = r ** self.e\n  return self.m[r]\nONE = S()", "x = ONE.f(roll)"),
    "cached_property": ("class S:\n @functools.cached_property\n def e(self):\n  return 2\nONE = S()", "x = roll ** ONE.e"),
    "lazy global": ("E = None\ndef e():\n global E\n if E is None:\n  E = 2\n return E", "x = roll ** e()"),
    "lookup": ("D = collections.defaultdict(int, {2: 2, 3: 6})", "x = roll + D[roll]"),
    "counter": ("CALLS = 0", "global CALLS\nCALLS += 1\nx = roll * roll"),
    "counter on a function": ("def f(r):\n f.calls += 1\n return r * r\nf.calls = 0", "x = f(roll)"),
    "Counter": ("SEEN = collections.Counter()", "SEEN[roll] += 1\nx = roll * roll"),
    "log": ("LOG = []", "LOG.append((n, roll))\nx = roll * roll"),
    "printed clock": ("START = time.time()", "print(f'{time.time() - START:.1f}', datetime.datetime.now())\nx = roll * roll"),
    "timer": ("TIMES = []\ndef f(r):\n start = time.perf_counter()\n y = r * r\n TIMES.append(time.perf_counter() - start)\n return y", "x = f(roll)"),
    "timer across a roll": ("SPENT = 0", "global SPENT\nstart = time.time()\nx = roll * roll + 0 * t.roll(2)\nSPENT += time.time() - start"),
    "printed cache_info": ("@functools.cache\ndef f(r):\n return r * r", "x = f(roll)\nprint(f.cache_info())"),
    "seeded generator": ("", "x = roll * roll + (random.Random(roll).random() > 1)"),
    "unused method": ("class D:\n e = 2\n def play(self):\n  return time.time() + random.random()", "x = roll ** D.e"),
}  # fmt: skip
SCRATCH = {
    "global": ("NOW = 0\ndef f():\n return NOW * NOW", "global NOW\nNOW = roll\nx = f()"),
    "list": ("ROW = []", "ROW.clear()\nROW.extend([roll] * roll)\nx = sum(ROW)"),
    "put back": ("ROW = []", "ROW.append(roll)\nx = ROW[-1] * roll\nROW.pop()"),
    "memo of text": ("M = {}\ndef f(k):\n return M.setdefault(k, int(str(k)) ** 2)", "x = f(roll)"),
    "memo by a sorted key": ("M = {}", "key = tuple(sorted((roll, 0)))\nif key not in M:\n M[key] = roll * roll\nx = M[key]"),
}  # fmt: skip
WAYS = {
    "plain": lambda rules: solve(rules).value,
    "compiled": lambda rules: tuned(rules, Tuning(compile_after_edges=0)).value,
    "merged": lambda rules: tuned(rules, Tuning(merge_after_ways=0)).value,
    "symbolic": lambda rules: solve(rules(p=symbol("p"))).value,
    "simulated": lambda rules: simulate(rules, 50, seed=0),
}


@pytest.mark.parametrize(
    ("case", "way"), [(case, way) for at, case in enumerate(STATE) for way in (WAYS if at < 5 else ["plain", "merged"])]
)
def test_state_is_refused_by_name(case, way):
    name, before, body = STATE[case]
    with pytest.raises(RulesError, match=r"line \d+: ") as refusal:
        WAYS[way](rules_with(before, body))
    assert f" {name}" in str(refusal.value)


@pytest.mark.parametrize("merges", [False, True])
@pytest.mark.parametrize("case", MEMOS_AND_LOGS)
def test_memos_and_logs_are_known_from_their_code(case, merges):
    tuning = Tuning(state_trial_runs=0, **({"merge_after_ways": 0} if merges else {}))
    solution = tuned(rules_with(*MEMOS_AND_LOGS[case]), tuning)
    assert solution.value == solution.at(n=0).value == Fraction(28, 3)
    assert solution.verify()


@pytest.mark.parametrize("way", ["plain", "merged", "compiled"])
@pytest.mark.parametrize("case", SCRATCH)
def test_scratch_space_is_shown_harmless(case, way):
    assert WAYS[way](rules_with(*SCRATCH[case])) == Fraction(28, 3)


def test_scratch_space_with_too_many_cases_is_refused():
    with pytest.raises(RulesError, match="change NOW"):
        tuned(rules_with(*SCRATCH["global"]), Tuning(state_trial_runs=5))


def test_a_counter_is_refused_without_using_up_the_runs():
    counting = rules_with("CALLS = [0]", "CALLS[0] += 1\nx = t.roll(2) * (CALLS[0] > 0)")
    with pytest.raises(RulesError, match="change CALLS"):
        tuned(counting, Tuning(state_trial_runs=10**9))


def test_a_parameter_that_the_rules_change():
    with pytest.raises(RulesError, match="change deck"):
        solve(rules_with("", "deck.reverse()\nx = deck[0]", ", deck=[1, 2]"))


def test_an_object_in_a_field():
    class Purse:
        def __init__(self):
            self.coins = 0

    @game
    def save_up(t, purse=None):
        if purse is None:
            return t.again(Purse())
        purse.coins += t.roll(2)
        return t.end(purse.coins)

    with pytest.raises(RulesError, match=r"change purse\.coins"):
        solve(save_up)


@pytest.mark.parametrize("tuning", [Tuning(), Tuning(compile_after_edges=0)])
def test_state_behind_a_rare_branch(tuning):
    cursed = [False]

    @game
    def walk(t, n=0):
        if n == 700 and t.roll(50) == 1:
            cursed[0] = True
        return t.end(int(cursed[0])) if n == 702 else t.again(n + 1)

    with pytest.raises(RulesError, match="change cursed"):
        tuned(walk, tuning)


def test_a_strategy_that_remembers():
    played = []

    def alternate(decision):
        played.append(0)
        return decision.options[len(played) % 2]

    pick = game(lambda t, n=0: t.end(t.choose((0, 1))) if n else t.again(1 + t.choose((0, 1))))
    for run in (solve, lambda rules, **more: simulate(rules, 10, **more)):
        with pytest.raises(RulesError, match="change played"):
            run(pick, strategies={0: alternate})


def test_a_symmetry_that_remembers():
    first = {}

    @game(canonical=lambda n: first.setdefault(n % 2, n))
    def climb(t, n=0):
        return t.end(n) if n > 2 else t.again(n + t.roll(2))

    with pytest.raises(RulesError, match="change first"):
        solve(climb)


def test_moves_made_at_once():
    last = [0]

    @game(players=2)
    def pennies(t):
        mine, yours = t.simultaneous((0, 1), (0, 1))
        bonus, last[0] = last[0], mine
        return t.end(bonus + (mine == yours))

    with pytest.raises(RulesError, match="change last"):
        solve(pennies)


@pytest.mark.parametrize("size", [5, Sum(4, 5)])
def test_an_impartial_game(size):
    takes = [1, 2]

    @impartial
    def heap(size=4):
        takes.reverse()
        if takes[0] <= size:
            yield size - takes[0]

    with pytest.raises(RulesError, match="change takes"):
        solve(heap(size=size))


def test_a_file_that_the_rules_write_and_read(tmp_path):
    (path := tmp_path / "best").write_text("0")

    @game
    def record(t):
        path.write_text(str(best := max(int(path.read_text()), 3)))
        return t.end(best)

    with pytest.raises(RulesError, match="best, which changed"):
        solve(record)


def test_explain_names_each_unknown_thing_in_rules_that_did_not_compile():
    rules = rules_with(
        "import zlib", "with contextlib.nullcontext():\n x = zlib.crc32(bytes(roll))\nx += len(os.getcwd())"
    )
    explained = tuned(rules, Tuning(compile_after_edges=0)).explain()
    assert re.search(r"line \d+: zlib.crc32 is not known to be safe", explained)
    assert re.search(r"line \d+: os.getcwd is not known to be safe", explained)


def test_a_list_that_grows_without_end_is_not_tried_for_ever():
    runs = []

    @game
    def counting(t):
        runs.append(0)
        return t.end(t.flip() + (len(runs) > 10**7))

    with pytest.raises(RulesError, match="The rules change runs"):
        solve(counting)


def test_what_the_main_program_reads_meanwhile_is_not_read_by_the_rules(tmp_path):
    program = """
        import sys, threading
        from zermelo.model.reading.watching import watching

        began, ended = threading.Event(), threading.Event()

        def watch():
            with watching() as accesses:
                began.set()
                ended.wait()
            print(len(accesses))

        threading.Thread(target=watch).start()
        began.wait()
        open(sys.argv[1]).close()
        ended.set()
    """
    (tmp_path / "monitored").touch()
    command = [sys.executable, "-c", textwrap.dedent(program), tmp_path / "monitored"]
    assert subprocess.run(command, capture_output=True, text=True, timeout=60).stdout == "0\n"


def test_printing_to_a_redirected_stream():
    with contextlib.redirect_stderr(io.StringIO()):
        assert solve(rules_with("", "print(roll, file=sys.stderr)\nx = roll * roll")).value == Fraction(28, 3)
        with pytest.raises(RulesError, match=r"change sys\.stderr"):
            solve(rules_with("", "print(roll, file=sys.stderr)\nx = len(sys.stderr.getvalue())"))


def test_a_memo_of_many_sorted_hands():
    scores = {}

    @game
    def hand(t):
        dice = [t.roll(6) for _ in range(4)]
        if (key := tuple(sorted(dice))) not in scores:
            scores[key] = max(dice)
        return t.end(scores[key])

    assert solve(hand).value == Fraction(sum(map(max, itertools.product(range(1, 7), repeat=4))), 6**4)

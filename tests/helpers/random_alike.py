"""Random simulations that keep labels in sets, lists and dicts. Most lines treat the labels alike, and some do not."""

from random import Random

_PROGRAM = """
import random
from collections import Counter
from itertools import combinations

N = 3


def draw():
    return random.randrange(N)


def has_repeat(items):
    seen = set()
    for item in items:
        if item in seen:
            return True
        seen.add(item)
    return False


def put(table, key):
    table[key] = table.get(key, 0) + 1


def play():
    a, x = draw(), 0
    b = {first}
    seen, days, table, counts, lit = set(), [], dict(), [0] * N, [False] * N
{body}
    return x + 7 * ({result})
"""
_LABELS = (
    "a",
    "b",
    "a",
    "b",
    "draw()",
    "random.choice(range(N))",
    "random.choice((0, 1, 1, 2))",
    "random.randint(1, N) - 1",
)
_DRAWING = (
    *(
        "a = draw()",
        "b = random.randint(0, N - 1)",
        "a, b = random.sample(range(N), 2)",
        "days += random.choices(range(N), k=2)",
    ),
    *("seen.update(random.sample(range(N), 2))", "days = [draw() for _ in range(3)]", "days.append(draw())"),
    *("lit = [on or random.random() < 0.5 for on in lit]", "counts = [c + random.getrandbits(1) for c in counts]"),
    *(
        "for i in range(N):\n    if random.getrandbits(1):\n        {keyed}",
        "for i in seen:\n    x += random.getrandbits(1)\n    {keyed}",
    ),
    *(
        "for i, c in enumerate(counts):\n    if c and random.getrandbits(1):\n        {keyed}",
        "if seen:\n    b = random.choice(sorted(seen))",
    ),
    *("for i in days:\n    if i == draw():\n        {keyed}", "lit = [random.getrandbits(1) > c for c in counts]"),
)
_KEYED = (
    *(
        "lit[i] = not lit[i]",
        "counts[i] += 1",
        "put(table, i)",
        "x += counts[i]",
        "x += i == a",
        "table[i] = 2",
        "lit[i] = True",
    ),
    *(
        "x += i in table",
        "x = max(x, counts[i])",
        "counts[a] += 1",
        "a = i",
        "x = 2 * x + lit[i]",
        "lit[b] = not lit[i]",
    ),
    *(
        "return 100",
        "break",
        "x = 5; break",
        "x += 1; break",
        "counts[i] = sum(counts)",
        "days = days + [i]",
        "return x",
    ),
)
_PLAIN = (
    *(
        "seen.add({label})",
        "days.append({label})",
        "put(table, {label})",
        "counts[{label}] += 1",
        "lit[{label}] = True",
    ),
    *(
        "seen.discard({label})",
        "a, b = b, a",
        "put(table, a + 1)",
        "x += {number}",
        "x = 2 * x + {number}",
        "seen = seen | {{{label}}}",
    ),
    *(
        "if {number}:\n    return x + 50",
        "seen = set(days)",
        "days = list(seen)",
        "days.sort()",
        "table = dict(Counter(days))",
    ),
    *(
        "for i in seen:\n    {keyed}",
        "for i in days:\n    {keyed}",
        "for i in range(N):\n    if {test}:\n        {keyed}",
    ),
    *(
        "for i in list(table):\n    if {test}:\n        {keyed}",
        "if a in days:\n    days.remove(a)",
        "other = seen; other.add(b)",
    ),
    *(
        "counts = [c + on for c, on in zip(counts, lit)]",
        "seen = {{i for i in range(N) if {test}}}",
        "days = sorted(set(days))",
    ),
    *(
        "lit = [i in seen for i in range(N)]",
        "counts = sorted(counts)",
        "lit = lit[::-1]",
        "days = [i for i in days if i != b]",
    ),
)
_TESTS = ("counts[i]", "i in seen", "not lit[i]", "i != a", "i in days", "counts[i] >= x", "i > 0", "i < b")
_NUMBERS = (
    *(
        "(a == b)",
        "({label} in seen)",
        "len(seen)",
        "len(set(days))",
        "(len(set(days)) < len(days))",
        "days.count({label})",
    ),
    *(
        "max(counts)",
        "counts[{label}]",
        "sum(lit)",
        "all(lit)",
        "has_repeat(days)",
        "len(table)",
        "table.get({label}, 0)",
    ),
    *(
        "sum(p == q for p, q in combinations(days, 2))",
        "max(table.values(), default=0)",
        "lit[{label}]",
        "counts.count(0)",
    ),
    *(
        "any(days[i] == days[j] for i in range(len(days)) for j in range(i))",
        "(sorted(counts) == [0, 1, 1])",
        "len(days)",
    ),
    *(
        "len(seen - set(table))",
        "(bool(days) and max(Counter(days).values()) > 2)",
        "sum(c * on for c, on in zip(counts, lit))",
    ),
    *(
        "(a == 1)",
        "counts[0]",
        "(days[:1] == [a])",
        "(a < b)",
        "min(seen, default=0)",
        "(list(seen)[:1] == [b])",
        "lit[-1]",
    ),
    *(
        "sum(list(table.values())[:1])",
        "((a + 1) % N in seen)",
        "(days == sorted(days))",
        "(counts == [0, 1, 0])",
        "(not a)",
        "(b - 1 in seen)",
        "counts[a - 1]",
        "(sorted(days) == [0, 1])",
    ),
)


class _Blanks(dict):
    def __init__(self, random):
        self._random = random

    def __missing__(self, name):
        options = {"label": _LABELS, "keyed": _KEYED, "test": _TESTS, "number": _NUMBERS}[name]
        return self._random.choice(options).format_map(self)


def program(seed):
    """The text of a module whose function `play` makes few enough draws to list them all."""
    random = Random(seed)
    lines = [*random.choices(_DRAWING, k=2), *random.choices(_PLAIN, k=4)]
    random.shuffle(lines)
    blanks = _Blanks(random)
    body = "\n".join("    " + line for each in lines for line in each.format_map(blanks).splitlines())
    result = "{number} + 5 * {number} + 25 * {number}".format_map(blanks)
    return _PROGRAM.format(first=random.choice(("a", "a", "0", "draw()")), body=body, result=result)

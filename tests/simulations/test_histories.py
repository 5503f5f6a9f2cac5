"""Lists and strings of past draws are kept only as far as they are read, and no answer changes."""

# ruff: noqa: E501

import importlib.util
import os
from fractions import Fraction
from math import comb
from random import Random
from textwrap import indent

import pytest
from every_draw import chances
from insides import tuned

from zermelo import from_simulation, solve
from zermelo.support.tuning import Tuning

HEAD = """
import random
from itertools import count, groupby, pairwise
from math import fsum
from statistics import fmean

COIN = ["H", "T"]


def flip():
    if random.random() < 0.5:
        return "H"
    return "T"


def flips(n, sides=COIN[0] + COIN[1]):
    return [random.choice(sides) for _ in range(n)]


def walk(n):
    path = [0]
    for i in range(1, n + 1):
        if flip() == "H":
            path.append(path[i - 1] + 1)
        else:
            path.append(path[i - 1])
    return path


def has_run(h, k):
    for i in range(len(h) - k + 1):
        if all(h[i + j] == h[i] for j in range(k)):
            return True
    return False


def changes(h, total=0):
    for i in range(1, len(h)):
        total += h[i] != h[i - 1]
    return total


def is_over(h):
    return h[-2:] == [1, 1]


def play(k=2, pattern="HT", target=[1, 0]):
"""


def function_from(body, folder):
    (file := folder / "made.py").write_text(HEAD + indent(body, "    "))
    spec = importlib.util.spec_from_file_location("made", file)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.play


def runs_shorter_than(length, flips):
    """How many rows of flips have no run of this length: twice the compositions into smaller parts."""
    ways = [1]
    for _ in range(flips):
        ways.append(sum(ways[-(length - 1) :]))
    return 2 * ways[-1]


STREAK = 1 - Fraction(runs_shorter_than(4, 40), 2**40)
KNOWN = [
    ("s = ''\nwhile not s.endswith('HTH'):\n    s += flip()\nreturn len(s)", 10),
    ("h, n = [], 0\nwhile h[-2:] != [1, 1]:\n    h.append(random.randint(1, 6))\nreturn len(h)", 42),
    ("h = []\nwhile len(h) < len(target) or h[-len(target):] != target:\n    h.append(random.randrange(2))\nreturn len(h)", 4),
    ("s = ''\nwhile True:\n    s += flip()\n    for p in ('HHT', 'THH'):\n        if s.endswith(p):\n            return p[0] == 'H'", Fraction(1, 4)),
    ("for n in count(1):\n    if random.randrange(6) == 0:\n        return n", 6),
    ("s = ''.join(flip() for _ in range(40))\nreturn 'HHHH' in s or 'TTTT' in s", STREAK),
    ("h = random.choices(COIN, k=40)\nreturn max(len(list(g)) for _, g in groupby(h)) >= 4", STREAK),
    ("h = [flip() for _ in range(40)]\nreturn any(len(set(h[i:i + 4])) == 1 for i in range(len(h) - 3))", STREAK),
    ("h = []\nfor _ in range(41):\n    h.append(flip())\nreturn sum(a == b for a, b in zip(h, h[1:]))", 20),
    ("return has_run(flips(40), 4)", STREAK),
    ("h = flips(41)\nn = changes(h, total=k)\nreturn n", 22),
    ("return max(walk(30))", 15),
    ("d = list(range(52))\nrandom.shuffle(d)\nh = [d.pop() for _ in range(13)]\nreturn sum(c % 13 == 0 for c in h)", 1),
    ("h = []\nwhile len(set(h)) < 6:\n    h.append(random.randint(1, 6))\nreturn len(h)", Fraction(147, 10)),
    ("h = [2]\nwhile h[-1] != 6:\n    h.append(random.randint(1, 6))\nreturn all(x % 2 == 0 for x in h)", Fraction(1, 4)),
    ("c = [0] * 6\nwhile 0 in c:\n    c[random.randrange(6)] += 1\nreturn sum(c)", Fraction(147, 10)),
    ("c = [0] * 2\nd = c\nc[random.randrange(2)] += 2\nd[0] += 1\nreturn sum(c)", 3),
    ("c = [0] * 2\nc[random.randrange(2)] += 2\nc[0] = 1\nreturn sum(c)", 2),
    ("c = [0] * 2\nlate = (sum(c) for _ in 'a')\nc[0] += 2\nreturn next(late) + random.randrange(2)", 2.5),
    ("return fmean([random.randint(0, 1) for _ in range(32)])", Fraction(1, 2)),
    ("h = [flip() for _ in range(40)]\ns = ''.join(h)\nreturn 'H' * 4 in s or 'T' * 4 in s", STREAK),
    ("h = []\nwhile not is_over(h):\n    h.append(random.randint(1, 6))\nreturn len(h)", 42),
    ("return 'H' in ''.join(flips(1)[0] for _ in range(30))", 1 - Fraction(1, 2**30)),
]  # fmt: skip


@pytest.mark.parametrize(("body", "value"), KNOWN)
def test_known_values_that_whole_histories_would_put_out_of_reach(body, value, tmp_path):
    assert solve(from_simulation(function_from(body, tmp_path)), exact=True, max_positions=20_000).value == value


NUMBER, LETTER = (
    ("random.randint(0, 1)", "random.choice(pool)", "random.randrange(k)"),
    ("flip()", "random.choice('HT')"),
)
GROWING = {
    ("[]", "[1]", "[0, 1, 2]"): (
        ("h.append({n})", "h += [{n}, 1]", "h = h + [{n}]", "h.append(len(h) + {n})", "h.append({n} / 2)"),
        ("h[-1]", "h[0]", "sum(h)", "min(h)", "max(h)", "len(h)", "h.count(1)", "(2 in h)", "(k not in h)", "sum(h[-k:])"),
        ("len(h[-3:-1])", "(len(h) > k)", "(len(h) == 1)", "(h[-len(target):] == target)", "(not h)", "sum(h[-zero:])"),
        ("all(x % 2 for x in h)", "any(x > k for x in h)", "max(abs(x - 1) for x in h)", "fmean(h) * 60"),
        ("len([x for x in h if x == k])", "sum(x * x for x in h if x)", "sum(x > total for x in h)", "fsum(h)"),
        ("h[1 % len(h)]", "sum(h[:-1])", "h.count(total)", "(len(h) < len(target))", "len(h[-total:])", "h.pop()"),
    ),
    ("''", "'HH'"): (
        ("h += {l}", "h = h + {l}", "h += {l} * 2"),
        ("h.endswith(pattern)", "h.endswith(('HH', 'THT'))", "('HTH' in h)", "(pattern not in h)", "h.count('H')"),
        ("h.count('HH')", "len(h)", "(h[0] == h[-1])", "any(h.endswith(p) for p in ('T', 'HHH'))", "(h[-k:] == 'HH')"),
    ),
}  # fmt: skip
DRAWN = (
    *("h = [{n} for _ in range(5)]", "h = random.choices(pool, k=5)", "h = []\nfor i in range(5):\n    h.append({n})"),
    *("h = [{n} + i for i in range(5)]", "h = [{l} == 'H' for _ in range(1, 6)]", "h = [{n}] * 5"),
    *("h = [x == 'H' for x in flips(5)]", "h = walk(4)", "h = [1, 0]\nfor i in range(3):\n    h.append(h[i] + {n})"),
    "h = []\nfor _ in range(5):\n    if {n}:\n        h.append(2)\n    else:\n        h.append(0)",
)
PASSES = (
    *("for x in h:\n    total = 2 * total + x", "for i, x in enumerate(h[1:], 3):\n    total += i * x"),
    *("for a, b in pairwise(h):\n    total += a > b", "total += sum(a * c for a, _, c in zip(h, h[1:], h[2:]) if a)"),
    *("for i in range(len(h)):\n    total += h[i] * h[i - 1]", "for i in range(4):\n    total += h[i] == h[3 - i]"),
    *("for i in range(0, 5, 2):\n    total += sum(h[i - k:i + 1]) ** 2", "total += h[0] * h[-1]", "pool[0] = 5", "k = 1"),
    *("total += sum(all(h[i + j] for j in range(k)) for i in range(4))", "for i in range(4, 0, -1):\n    total += h[i] * h[i - 1]"),
    *("total += sum(all(h[i - j] for j in range(3)) for i in range(2, 5))", "total += max(sum(1 for _ in g) for _, g in groupby(h))"),
    *("total += sum(x * len(list(g)) ** 2 for x, g in groupby(h[1:]))", "for _ in range(2):\n    total += sum(x for x in h)"),
    *("total = changes(h, total)", "total += has_run(h, k)", "if changes(flips(2)) == k - 1:\n    total += 9"),
    "for i in range(5):\n    if h[i]:\n        break\nelse:\n    total += 7 + h[0]",
)  # fmt: skip


def random_body(random):
    if random.random() < 0.5:
        starts, (additions, *reads) = random.choice([*GROWING.items()])
        first, second, third = (random.choice(random.choice(reads)) for _ in range(3))
        start, restart = f"h = {random.choice(starts)}", f"if i == 1:\n        h = {starts[-1]}"
        lines = [start, "for i in range(4):", "    " + random.choice(additions), f"    total += int(2 * {first})"]
        lines += ["    " + restart] * (random.random() < 0.2) + ["    " + random.choice(additions)] * ("pop" in first)
        lines += [f"total += 3 * int(2 * {second})", f"total += 5 * int({third})" * ("pop" not in second)]
    else:
        lines = [random.choice(DRAWN), *random.choices(PASSES, k=random.choice((1, 1, 2)))]
    text = "\n".join(["total, zero = 0, 0", "pool = [0, 1]", *lines, "return total"])
    return text.format(n=random.choice(NUMBER), l=random.choice(LETTER))


@pytest.mark.parametrize("seed", range(int(os.environ.get("ZERMELO_RANDOM_GAMES", 40))))
def test_random_histories_against_every_draw(seed, tmp_path):
    function = function_from(random_body(Random(seed)), tmp_path)
    solution = tuned(
        from_simulation(function), Tuning(merge_after_ways=seed % 2 * 256), compile=seed % 40 == 39 or None
    )
    assert {total: p for total, p in solution.distribution("payoff").items() if p} == chances(function)


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("r = np.random.randint(1, 7, size=20)\nreturn r.sum()", 70),
        ("r = np.random.choice([-1, 2], size=30, p=[0.25, 0.75])\nreturn np.sum(r > 0)", Fraction(45, 2)),
        ("r = np.random.choice([0.5, 2], size=2)\nreturn r.sum()", Fraction(5, 2)),
        ("r = np.random.randint(2, size=2)\nreturn sum(r.sum() for _ in 'ab') == 1", 0),
        ("r = np.random.randint(1, 7, size=24)\nreturn np.any(r == 6)", 1 - Fraction(5, 6) ** 24),
        ("return 6 in np.random.randint(1, 7, 24)", 1 - Fraction(5, 6) ** 24),
        ("return (np.random.choice(COIN, 30) == 'H').all()", Fraction(1, 2**30)),
        ("r = np.random.rand(30) < 0.25\nreturn r.mean()", Fraction(1, 4)),
        (
            "return max(np.random.randint(2, size=30)) + np.count_nonzero(np.random.randint(2, size=2))",
            2 - Fraction(1, 2**30),
        ),
        ("return 1 * (np.random.randint(2, size=1).any() + np.random.randint(2, size=1).all())", Fraction(3, 4)),
        ("r = np.random.randint(k, size=2)\nreturn len([k := 9]) * r.max()", Fraction(3, 4)),
        (
            "s = set()\nfor d in np.random.randint(99, size=9):\n    s.add(d)\nreturn len(s)",
            99 - Fraction(98**9, 99**8),
        ),
        (
            "h = [random.randrange(99) for _ in range(9)]\nreturn sum(h[i] not in h[i + 1:] for i in range(9))",
            99 - Fraction(98**9, 99**8),
        ),
        (
            "a = np.random.choice([-1, 1], 20)\nb = np.cumsum(a)\nreturn (b == 0).sum()",
            Fraction(21 * comb(20, 10), 2**20) - 1,
        ),
        ("return np.all((2 * np.random.randint(2, size=20) - 1).cumsum() >= 0)", Fraction(comb(20, 10), 2**20)),
        ("return np.abs(np.cumsum(np.where(np.random.rand(3) < 0.5, 1, -1))).max()", Fraction(7, 4)),
        ("a = np.random.randint(k, size=30)\nk = 3\nb = np.random.randint(k, size=9)\nreturn a.sum() - b.sum()", 6),
        ("a = np.random.randint(2, size=2)\nb = np.random.randint(3, size=2) > max(a)\nreturn b.sum()", Fraction(5, 6)),
        ("a = np.random.randint(2, size=21)\nreturn np.sum(a == 1) > np.sum(a == 0)", Fraction(1, 2)),
        ("a = np.cumsum(np.random.choice([-1, 1], 20))\nreturn a.max() + a.min() + a[-1] + len(a)", 20),
        ("h = [random.random() < 0.25 for _ in range(32)]\nreturn np.mean(h) + np.sum(h)", Fraction(33, 4)),
        ("return changes(np.random.choice(COIN, size=41))", 20),
        ("n = 0\nfor x in np.random.randint(2, size=30):\n    n += (x > 0) + (x > 0)\nreturn n", 15),
        ("h = []\nwhile not is_over(h):\n    h.append(np.random.randint(2))\n    print(h)\nreturn len(h)", 6),
        (
            "a = np.array([3, np.random.randint(2)])\nprint(a.partition(0))\nb = np.exp(0, out=(c := np.zeros(1)))\nreturn a[0] + c[0]",
            Fraction(3, 2),
        ),
    ],
)
def test_arrays_of_draws(body, value, tmp_path):
    assert solve(from_simulation(function_from("import numpy as np\n" + body, tmp_path))).value == value

"""Random rules in awkward Python, each solved in every way and compared with `every_way`.

A program mixes topics. Each topic sets up some variables, changes them by chance, and reads them behind a rare roll.
To try many: `python tests/helpers/awkward_programs.py FIRST COUNT`.
"""

import sys
import warnings
from collections import Counter
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from both_explorers import game_from
from every_way import best_value
from merging import is_merged, merged, unmerged

from zermelo import ZermeloError
from zermelo.explore.merging import checks

IMPORTS = """
import numpy as np
from collections import OrderedDict, deque
from dataclasses import dataclass, field
RARE = Fraction(1, 10**6)
def code(items):
    return sum(int(item) * 7**place for place, item in enumerate(items))
"""


class Topic(NamedTuple):
    """`changes` are statements and `reads` are whole numbers. ` ; ` parts lines, and each `>` indents one."""

    definitions: str
    start: str
    changes: list[str]
    reads: list[str]


TOPICS = {
    "lists": Topic(
        "def worth(cards):\n    return sum(cards) + 3 * (2 in cards)\ndef draw(t, cards):\n    cards.append(t.roll(2))",
        "hand, other = [3], [2, 1]",
        [
            *("draw(t, hand)", "hand += [t.roll(2)]", "other = hand", "other = hand or []", "other.append(t.roll(2))"),
            *("hand = other + hand", "hand = [t.roll(2), 1]", "n += worth(hand) * t.flip()", "t.say(f'{hand} {n}')"),
            "for card in hand[:1]: ; >hand.append(card + t.roll(2))",
            "for card in other: ; >if len(other) < 4 and t.flip(): other.insert(0, 1) ; >else: break",
        ],
        ["worth(hand)", "max(hand)", "hand[-1]", "len(other)", "sum(other)", "sum([1] + hand)"],
    ),
    "arrays": Topic(
        "START = np.array([3, 0, 0])",
        "rolls, grid = [2, t.roll(3), 1], np.zeros(2, int) ; view = grid",
        ["rolls = [t.roll(2), 3, 1]", "grid[t.roll(2) - 1] += 1", "view = grid.copy()", "view = grid[:1]", "t.flip()"],
        ["int(min(START + rolls))", "int(max(rolls + START))", "sum(rolls)", "code(view)", "int(view.sum())"],
    ),
    "records": Topic(
        "@dataclass(order=True, frozen=True)\nclass Bid:\n    amount: int\n    who: int = field(compare=False)",
        "bids = {3: Bid(1, 3)}",
        ["who = t.roll(2) ; bids[who] = Bid(1, who)", "bids[1] = Bid(t.roll(2), 1)", "bids[2] = Bid(1, 2) ; t.flip()"],
        ["max(bids.values()).who", "sorted(bids.values())[0].who", "len(bids)", "min(bids)"],
    ),
    "ties": Topic(
        "",
        "marks = {3: 1}",
        ["marks[t.roll(2)] = 1", "marks[t.roll(2)] = True", "marks[1] = 1.0", "marks[2] = 0 ; t.flip()"],
        ["len(repr(max(marks.values())))", "len(marks)", "max(marks)", "code(marks)"],
    ),
    "sets of records": Topic(
        "@dataclass(frozen=True)\nclass Cell:\n    x: int\n    y: int",
        "cells = {Cell(4, 1)}",
        [
            *("cells.add(Cell(t.roll(3), 0))", "cells.add(Cell(2, t.roll(2)))", "cells.discard(Cell(t.roll(2), 0))"),
            "for cell in cells: ; >n = 2 * n + cell.x ; >if t.flip(): break",
        ],
        ["code(cell.x for cell in cells)", "next(iter(cells)).x", "len(cells)", "int(Cell(1, 0) in cells)"],
    ),
    "sets": Topic(
        "",
        "tiles = {0, 3, 5, 6}",
        [
            *("tiles.add(8 * t.roll(2))", "tiles.discard(t.chance((0, 8)))", "n += tiles.pop() ; tiles.add(0)"),
            *("tiles.add(t.roll(2))", "tiles = tiles | {t.roll(2)}"),
        ],
        ["code(tiles)", "tiles.pop()", "max(tiles)", "len(tiles)", "code(sorted(tiles))"],
    ),
    "default dicts": Topic(
        "def shown(table):\n    return f'{table[9]}'",
        "seen = defaultdict(int)",
        [
            *("seen[t.roll(2)] += 1", "if t.flip(RARE): t.say(f'{seen[7]}')", "t.say(shown(seen))"),
            *("if seen[t.roll(2)]: t.say('again')", "if seen[5]: t.say('five')", "t.say('%(a)s' % seen)"),
        ],
        ["len(seen)", "sum(seen.values())", "len(str(list(seen)[:1]))"],
    ),
    "properties": Topic(
        "class Meter:\n    def __init__(self):\n        self.looks = 0\n    @property\n    def level(self):\n"
        "        self.looks += 1\n        return self.looks\n    def count(self, n):\n        self.looks += n\n"
        "    def __str__(self):\n        self.looks *= 2\n        return 'a meter'",
        "meter = Meter() ; same = meter",
        [
            *("if t.flip(RARE): t.say(f'{meter.level}')", "t.say(str(same))", "t.say(meter.count(2))"),
            *("n += meter.level * t.roll(2)", "same = Meter()", "n += t.chance([same.level, 0])"),
        ],
        ["meter.looks", "same.level", "int(same is meter)"],
    ),
    "inheritance": Topic(
        "class Unit:\n    def __init__(self):\n        self.hp = 3\n    def hit(self, t):\n"
        "        self.hp -= t.roll(2)\n    def get(self, n):\n        self.hp += n\n        return n\n"
        "class Tough(Unit):\n    def hit(self, t):\n        self.hp -= t.flip()\nclass Plain(Unit):\n    pass",
        "unit = Plain() ; team = [unit, Tough()]",
        [
            *("unit.hit(t)", "unit = team[t.roll(2) - 1]", "for each in team: ; >each.hit(t)", "team.reverse()"),
            *("t.say(f'{unit.get(1)}')", "n += unit.get(t.roll(2))"),
        ],
        ["unit.hp", "code(each.hp for each in team)"],
    ),
    "deques": Topic(
        "",
        "queue = deque([1, 2], maxlen=3)",
        [
            *("queue.append(t.roll(2))", "queue.rotate(t.roll(2))", "for item in queue: ; >n += item * t.flip()"),
            "for item in queue: ; >queue[-1] = item + t.roll(2) ; >n += item",
        ],
        ["code(queue)", "queue[0]", "sum(queue)"],
    ),
    "changing dicts": Topic(
        "",
        "purse = {1: 1, 2: 5}",
        [
            "for key, coins in purse.items(): ; >purse[2] = coins + t.roll(2)",
            "for key in purse.keys(): ; >n += purse[key] * t.flip()",
            "for key in purse: ; >purse[key + 4] = purse.pop(key) ; >n += key ; >if t.flip() or key != 1: break",
            "purse[t.roll(2)] = 3",
        ],
        ["code(purse.values())", "code(purse)", "max(purse.values())"],
    ),
    "iterators and closures": Topic(
        "def adder(t, k):\n    t.count('made')\n    return lambda: k\n"
        "def grown(t, row):\n    row[0] += t.roll(2)\n    return row",
        "rows = [[0], [1]] ; first = rows[0]",
        [
            "rest = iter([1, 2, 3]) ; t.say(f'{2 in rest}') ; n += sum(rest) ; t.flip()",
            "n += code(made() for made in [adder(t, k) for k in (1, 2)])",
            "n += max([grown(t, rows[k]) for k in (0, 1, 0)])[0]",
            "first[0] += t.roll(2)",
            "n += max((t.roll(2) for _ in range(2)), key=lambda die: -die)",
        ],
        ["max(rows)[0]", "first[0]", "len(rows)"],
    ),
    "outside state": Topic(
        "LOG = []\nMEMO = {}\nclass Bank:\n    coins = 0\ndef square(k):\n    if k not in MEMO:\n"
        "        MEMO[k] = k * k\n    return MEMO[k]",
        "LOG.clear() ; Bank.coins = 0",
        ["LOG.append(t.roll(2))", "Bank.coins += t.roll(2)", "n += square(t.roll(2))"],
        ["code(LOG)", "Bank.coins"],
    ),
}
OUTSIDE = "LOG.clear()"


def program(topics, changes, read):
    """The source of rules that make these `changes`, toss a coin, and then pay `read` behind a rare roll."""
    lines = ["n = 0", *(each.start for each in topics), *changes, "if not t.flip(RARE): return t.end(n)"]
    body = [line for text in (*lines, f"return t.end(n + int({read}))") for line in text.split(" ; ")]
    indented = "".join(f"{'    ' * (1 + line.startswith('>'))}{line.removeprefix('>')}\n" for line in body)
    return "\n".join([IMPORTS, *(each.definitions for each in topics), "@game\ndef rules(t):", indented])


def random_program(seed):
    random = Random(seed)
    topics = random.sample(list(TOPICS.values()), random.choice((1, 1, 2)))
    changes = [random.choice(random.choice(topics).changes) for _ in range(random.randint(2, 3))]
    return program(topics, changes, " + 100 * ".join(random.choice(each.reads) for each in topics))


def outcomes(source, compiles=False):
    """By each way of solving: "right", "wrong" or "refused". The guard that plays some games both ways is off."""
    rules = game_from(source)
    try:
        truth = best_value(rules.rules)
    except (RuntimeError, KeyError):  # Python itself objects, as to a dict that changes in a loop
        return {"Python": "raises"}
    ways = {"unmerged": (unmerged, False), "merged": (merged, False)}
    ways |= {"unmerged, compiled": (unmerged, True), "merged, compiled": (merged, True)} if compiles else {}
    found = {}
    for name, (solver, compile) in ways.items():
        try:
            with patch.object(checks, "check_plays_alike", lambda *_: None), warnings.catch_warnings(action="ignore"):
                solution = solver(rules, compile=compile)
        except ZermeloError:
            found[name] = "refused"
        else:
            fell_back = solver is merged and not is_merged(solution)
            found[name + ", fell back" * fell_back] = "right" if solution.value == truth else "wrong"
    return found


def main(first, count):
    totals = Counter()
    for done, seed in enumerate(range(first, first + count), 1):
        found = outcomes(source := random_program(seed), compiles=not seed % 25)
        totals.update((*pair, "outside state" * (OUTSIDE in source)) for pair in found.items())
        if "wrong" in found.values():
            print("seed", seed, found, flush=True)
        if not done % 250 or done == count:
            print(done, sorted(totals.items()), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

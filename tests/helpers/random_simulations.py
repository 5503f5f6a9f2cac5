"""Random rules as one would simulate them: loops, helpers, closures, aliased lists and verbs inside expressions.

Every loop is bounded and a step has few events, so each can also be solved with no merging.
"""

from random import Random

_HELPERS = """
from dataclasses import dataclass, replace
from itertools import cycle
from typing import NamedTuple

TABLE = [2, 0, 1]


@dataclass(frozen=True)
class Card:
    rank: int


class Pair(NamedTuple):
    low: int
    high: int


@dataclass
class Purse:
    coins: int

    def gamble(self, t, stake=1):
        self.coins += stake if t.flip() else -stake
        return self.coins


def better(t, floor=0):
    first = t.roll(2)
    if first > floor % 3:
        return first
    t.count("second")
    return t.roll(2) - first


def streak(t, left):
    if left <= 0 or t.flip(0.25):
        return 0
    return left + streak(t, left - 1) * 2


def countdown(t, left, total=0):
    return total if left <= 0 else countdown(t, left - 1, total + t.flip())


def ping(t, left):
    return left and (t.flip() or 1 - pong(t, left))


def pong(t, left):
    return ping(t, left - 1) + left


def bump(t, items, *more):
    items[t.roll(2) - 1] += 1 + len(more)


def careful(t):
    try:
        return 2 // (t.roll(2) - 1)
    except ZeroDivisionError:
        return 5
"""


class _Writer:
    def __init__(self, seed, is_simple):
        self.random, self.is_simple = Random(seed), is_simple
        self.players, self.events = self.random.choice((1, 1, 2)), 7

    def pick(self, simple, other=()):
        return self.random.choice([*simple, *(() if self.is_simple else other)])

    def filled(self, template, depth, weight):
        parts = {name: self.number(depth + 1, weight) if "{" + name + "}" in template else "" for name in "xyz"}
        return template.format(**parts, v=self.random.choice("abc"), seat=self.random.randrange(self.players))

    def number(self, depth, weight):
        if self.random.random() < 0.45:
            cost, template = self.pick(
                [
                    (1, "t.roll(2)"),
                    (1, "t.flip(0.25)"),
                    (1, "t.choose((0, 1), by={seat})"),
                    (1, "t.chance((0, False, 1, True)[{x} % 2 :: 3])"),
                    (1, "t.choose(xs[:2]) "),
                    (1, "t.flips(2)"),
                    (1, "sum(t.deal((0, 0, 1), 2))"),
                    (1, "t.dice(3, sides=2, highest=1)[0]"),
                    (2, "sum(t.flip() for _ in range(2))"),
                    (2, "max(t.roll(2) + i for i in (0, {x}))"),
                    (2, "any(t.flip() for _ in range(2))"),
                    (2, "all(t.flip() for i in xs[:2] if i != 1)"),
                    (2, "sorted(t.roll(2) for _ in 'ab')[0]"),
                    (2, "[t.roll(2) * i for i in range(2)][-1]"),
                    (2, "next((i for i in range(2) if t.flip()), 3)"),
                    (2, "better(t, floor={x})"),
                    (2, "streak(t, 2)"),
                    (2, "countdown(t, 2)"),
                    (2, "ping(t, 2)"),
                    (1, "drawn({x})"),
                ],
                [
                    (1, "careful(t)"),
                    (1, "purse.gamble(t)"),
                    (1, "spend()"),
                    (2, "len({{t.roll(2) for _ in range(2)}})"),
                    (2, "sum(map(lambda _: t.flip(), 'ab'))"),
                    (1, "len(f'{{a}}{{t.flip()}}')"),
                    (1, "{{a: 1, t.roll(2): 2}}.get(1, 0)"),
                ],
            )
            if cost * weight <= self.events:
                self.events -= cost * weight
                return self.filled(template, depth + 1, 99)
        atoms = ["a", "b", "c", "n", "1", "2", "xs[0]", "ys[1]", "grid[0][1]", "len(xs)", "(a is True)", "held()"]
        rare = ["purse.coins", "other.coins", "len(seen)", "counts[1]", "card.rank", "(card is mine)", "pair[0]"]
        rare += ["(xs is ys)", "len(str(shape))", "next(iter(counts), 0)", "len(str(b))"]
        if depth > 2 or self.random.random() < 0.35:
            return self.pick(atoms, rare)
        shapes = ["({x} + {y})", "({x} - {y})", "({x} and {y})", "({x} or {y})", "({x} if {y} else {z})"]
        shapes += ["({x} < {y} <= {z})", "max({x}, {y})", "TABLE[{x} % 3]", "(not {x})", "({x}, {y})[{z} % 2]"]
        return self.filled(self.pick([*shapes, "sum([*xs, {x}])", "({v} := {x})"]), depth, weight)

    def block(self, depth, weight, in_loop):
        return [line for _ in range(self.random.randint(1, 2)) for line in self.statement(depth, weight, in_loop)]

    def statement(self, depth, weight, in_loop):
        def nested(head, times=1, loops=False):
            head = self.filled(head, 1, weight * (times if "while" in head else 1))
            return [head, *("    " + line for line in self.block(depth + 1, weight * times, in_loop or loops))]

        kind = self.random.random()
        if depth < 2 and kind < 0.2:
            return nested("if {x}:") + (nested("else:") if self.random.random() < 0.5 else [])
        if depth < 2 and kind < 0.35:
            heads = ["for {v} in range(2):", "for _ in range(3, 1, -1):", "for c, b in enumerate(grid[0][:2]):"]
            heads += [
                "for a, _ in zip(xs, 'ab'):",
                "for b in reversed(grid[1][:2]):",
                "for (c, b), _ in zip(enumerate(ys), 'ab'):",
            ]
            rare = ["for _, c in table.items():", "for a, _ in zip(cycle((1, 2, 3)), 'ab'):"]
            return nested(self.pick(heads, rare), 2, True) + (nested("else:") if self.random.random() < 0.2 else [])
        if depth < 2 and kind < 0.4:
            return [f"k{depth} = 0", *nested(f"while (k{depth} := k{depth} + 1) < 3 and {{x}}:", 2, True)]
        if depth < 2 and kind < 0.44:
            cases = nested("case 0:") + nested("case c if c > 1:")
            return [self.filled("match {x}:", 1, weight), *("    " + line for line in cases)]
        if depth and kind < 0.56:
            return [self.random.choice(["break", "continue"]) if in_loop and kind < 0.52 else self.ending(weight)]
        simple = ["{v} = {x}", "{v} = {x}", "{v} += {x}", "a, b = {x}, {y}", "xs[{x} % 2] += {y}", "ys[0] = {x}"]
        simple += ["ys = xs", "ys = list(xs)", "grid[1] = xs", "xs.append({x})", "t.count('tally', int({x}))"]
        simple += ["t.score(int({x}))", "b = c = {x}", "xs = [{x}, {y}]"]
        rare = ["seen.add({x} % 3)", "counts[{x} % 3] += 1", "other = purse", "other = Purse(purse.coins)"]
        rare += ["card = replace(card, rank={x})", "mine = card", "mine = Card(card.rank)", "table['b'] = {x}"]
        rare += ["pair = Pair({x}, 1)", "shape = (tuple, list)[{x} % 2]([1])", "shape = (0, 0.0, -0.0)[{x} % 3]"]
        if self.events >= weight and self.random.random() < 0.08:
            self.events -= weight
            return ["bump(t, ys, a)"]
        return [self.filled(self.pick(simple, rare), 0, weight)]

    def ending(self, weight):
        onward = "t.pass_turn" if self.players == 2 else "t.again"
        endings = ["return t.end(int({x}))", f"return {onward}(n - 1) if n and {{x}} else t.end(int({{y}}))"]
        return self.filled(self.random.choice(endings), 1, weight)


def random_simulation(seed, is_simple=False):
    """The source of a game called `rules`. A simple one keeps to whole numbers, tuples and lists."""
    writer = _Writer(seed, is_simple)
    lines = ["a, b, c, xs, ys, grid = 0, 1, n, [0, 1], [0, 1], [[1, 2], [0, 0]]"]
    lines += ["def held():", "    return b + xs[1]", "def drawn(x):", "    return x * t.roll(2) + c"]
    if not is_simple:
        lines += ["purse, other, seen, counts, table = Purse(0), Purse(0), set(), Counter(), {'a': 0, 'b': 1}"]
        lines += ["card, mine, pair, shape = Card(1), Card(1), (0, 1), 0"]
        lines += ["def spend():", "    nonlocal a", "    a -= t.flip()", "    return a"]
    for _ in range(writer.random.randint(3, 7)):
        lines += writer.statement(0, 1, False)
    lines += [f"t.score(int({writer.number(1, 99)} + 3 * {writer.number(1, 99)}))", writer.ending(1)]
    body = "".join(f"    {line}\n" for line in lines)
    return f"{_HELPERS}\n\n@game(players={writer.players})\ndef rules(t, n=1):\n{body}"

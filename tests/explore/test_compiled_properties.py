"""Random rules, on which the two explorers must build equal graphs or refuse with equal words."""

import os
import random
import re

import pytest
from both_explorers import game_from, optimise_after, steps_redone_for_equal_graphs

EXAMPLES = int(os.environ.get("ZERMELO_RANDOM_RULES", 40))
FIRST_SEED = int(os.environ.get("ZERMELO_RANDOM_SEED", 0))

# In a template, each capital stands for an expression of one kind: Number, Boolean, Tuple, List, Word, Set,
# Dict, Quantity (a fraction or a float) or Record.
TEMPLATES = {
    "N": [
        *("a", "b", "a", "b", "k", "0", "1", "-1", "3", "-7", "True", "2**59", "(-2**60)"),
        *("(N + N)", "(N - N)", "(N * N)", "(N // (N or 2))", "(N % (N or -3))", "(N & N)", "(N | N)", "(N ^ N)"),
        *("(N << N % 70)", "(N >> N % 70)", "(-N)", "(~N)", "(N ** (N % 4))", "abs(N)", "int(N)", "int(N % 9 / 4)"),
        *("min(N, N)", "max(N, N, N)", "max(T, default=N)", "min(L + [N], key=lambda v: -abs(v))", "sum(T)"),
        *("sum(v * N for v in L if B)", "len(T)", "len(W)", "(T + (N,))[N % 2 - 1]", "T.count(N)", "(N if B else N)"),
        *("(N and N)", "(N or N)", "(N).bit_count()", "(N).bit_length()", "divmod(N, 3)[1]", "B", "len(set(T))"),
        *(
            "next((v for v in T if v > N), N)",
            "math.gcd(N, N)",
            "round(Fraction(N, 3))",
            "(*T, 5).index(5)",
            "twice(N)",
        ),
    ],
    "B": [
        *("flag", "True", "False", "(N < N)", "(N <= N < N)", "(N == N)", "(N != N)", "(N >= N)", "(not N)", "(not T)"),
        *("(B & B)", "(B | B)", "(B ^ B)", "(T == T)", "(T < T)", "(L >= L)", "(T == L)", "((T, N) <= (T, N))"),
        *("(N in T)", "(N not in L)", "(N in range(N % 5, 7))", "(N in {1, 3})", "(W == W)", "(W < W)", "(W in W)"),
        *(
            "any(v > N for v in T)",
            "all(L)",
            "bool(W)",
            "isinstance(N, bool)",
            "(N % 8 / 2 == N)",
            "((None if B else N) is None)",
        ),
    ],
    "T": [
        *("row", "row", "()", "(N,)", "(N, N)", "(T + T)", "(T * (N % 3))", "T[N:]", "T[:N]", "T[N:N]", "T[::-1]"),
        *("T[N:N:(N or 2)]", "tuple(L)", "(*T, N, *L)", "tuple(range(N % 4, N % 7 - 2, N % 5 - 2 or 1))"),
        *("tuple(reversed(T))", "tuple(i - v for i, v in enumerate(T, N))", "tuple(v * w for v, w in zip(T, L))"),
        *("tuple(map(abs, T))", "tuple(filter(None, L))", "tuple(halves(T))", "tuple(itertools.accumulate(T))"),
    ],
    "L": [
        *(
            "[]",
            "piles[0]",
            "[N, N]",
            "list(T)",
            "sorted(T)",
            "sorted(L, reverse=B)",
            "sorted(T, key=lambda v: v % 3, reverse=B)",
        ),
        *("(L + L)", "([N] * (N % 3))", "L[1:]", "[v + N for v in T if B]", "[v * w for v in T[:3] for w in L[:3]]"),
    ],
    "W": ["word", "word", "''", "'x'", "(W + 'y')", "W.upper()", "W[:N]", "f'{a:02}'", "(W if B else W)"],
}
TEMPLATES["N"] += [
    *("len(S)", "sum(S)", "max(S, default=N)", "[*S, N][0]", "D.get(N, N)", "len(D)", "sum(D.values())", "R.x", "R.y"),
    *(
        "Counter(T)[N]",
        "R.moved(N).x",
        "R.size",
        "int(Q)",
        "W.count('x')",
        "W.find(W)",
        "W.count(W)",
        "ways(N % 5, T)",
        "worth(T)",
    ),
    *("min(S | {9}, key=lambda v: v % 2)", "Counter(L).total()", "len(str(S))", "sum(v % 3 for v in S)"),
    *("max(v % 2 or B for v in S | {0})", "int(sum(v / 7 for v in S))"),
]
TEMPLATES["B"] += [
    *(
        "(N in S)",
        "(S <= S)",
        "(S == S)",
        "(S > S)",
        "(N in D)",
        "(D == D)",
        "(R == R)",
        "(Q < Q)",
        "(Q == N)",
        "bool(S)",
        "any(8 // v for v in S)",
        "all(v != N for v in S)",
    ),
    *(
        "S.isdisjoint(T)",
        "S.issubset(L)",
        "(N in D.values())",
        "W.startswith(W)",
        "W.startswith(W, N)",
        "W.endswith('y')",
        "(R == (N, N))",
    ),
    *("isinstance(R, tuple)", "(type(S) is set)", "((N, W) in {(N, W), (0, 'x')})", "(Q in S)", "(R in {R, R})"),
]
TEMPLATES["T"] += [
    *("tuple(S)", "tuple(sorted(S))", "tuple(D)", "tuple(v + w for v, w in D.items())", "tuple(Counter(T).elements())"),
    *("tuple(map(sum, itertools.combinations(T[:4], N % 3)))", "tuple(v for v, _ in Counter(L).most_common(N % 3))"),
]
TEMPLATES["W"] += [
    "W[::-1]",
    "(W * (N % 3))",
    "W.replace('x', W)",
    "W.join(sorted(W))",
    "f'{word}x'",
    "(W + 'x')[N % 2 - 1]",
]
TEMPLATES |= {
    "S": [
        *(
            "held",
            "held",
            "BASE",
            "marks",
            "set()",
            "{N, 8, 16}",
            "set(T)",
            "frozenset(L)",
            "{v * 8 for v in T}",
            "{*S, N}",
            "set(D)",
        ),
        *(
            "(S | S)",
            "(S - S)",
            "(S & S)",
            "(S ^ S)",
            "S.union(T)",
            "S.difference(L)",
            "S.intersection(T)",
            "S.difference(S)",
            "S.copy()",
            "frozenset(S)",
            "{v // 2 for v in S}",
            "frozenset(v for v in S if v != N)",
        ),
    ],
    "D": [
        *(
            "{}",
            "PRICES",
            "stock",
            "{N: N, N: N}",
            "{v: v * N for v in T}",
            "Counter(T)",
            "dict(zip(T, L))",
            "dict(D)",
            "D.copy()",
        ),
        *("{**D, N: N}", "(Counter(T) - Counter(L))", "dict.fromkeys(S, 1)", "(Counter(D) + Counter(T))"),
    ],
    "Q": [
        "share",
        "share",
        "0.5",
        "-0.0",
        "(N % 9 / 4)",
        "Fraction(N % 9, N % 5 - 2 or 3)",
        "(Q + Q)",
        "(Q * N)",
        "(1 - Q)",
    ],
    "R": ["spot", "spot", "Spot(N, N)", "Spot(y=N, x=N)", "Pair(N)", "Pair(N, N)._replace(x=N)", "R.moved(N)"],
}
STATEMENTS = [
    "work = L\nwork.sort(key=lambda v: v % 3 + len(work), reverse=B)\nrow = tuple(work)",
    "work = list(T) if B else set(T) if B else dict(D)\nkept = work.copy()\nwork.clear()\nrow = (*work, *kept)",
    "work = Counter(D)\nother = work\nwork -= Counter(T)\nwork += Counter(L)\nrow = (*other, *other.values())",
    "work = defaultdict(list)\nfor v in T:\n    work[v % 2].append(v)\nrow = (*work[N], *work, defaultdict(int)[N])",
    "for _ in range(3):\n    work, seen = [v for v in row], {v * 8 for v in row}\n    a += sum(work) + len(seen)\n"
    "    B and work.reverse()\n    work[N % 2] = N\n    seen.discard(N % 2 * 16)",
    *("held = frozenset(v % 40 for v in S)", "held ^= {N % 5 * 8}", "share = Q", "spot = R", "a = N // N", "b = T[N]"),
    *("assert B or B", "if B and B:\n    raise ValueError(N)", "a = D[N]", "for v in S:\n    b = b * 3 + v"),
    "work = set(S)\nother = work\nwork.add(N)\nother |= S\nwork.discard(N)\nwork.update(T)\nrow = tuple(other)",
    "work = {N, *T}\nkept = work | S\nwork.remove(max(work))\nwork -= S\nwork ^= S\nrow = (*kept, *work)",
    "work = dict(D)\nview = work.values()\nwork[N] = N\na = work.pop(N, N) + work.setdefault(N, N)\nrow = tuple(view)",
    "work = Counter(T)\nwork[N] += N\nwork.update(L)\nwork.subtract(D)\ndel work[N]\nrow = (*work, *work.values())",
    "work = dict(D)\nfor v in work:\n    work[v if B else N] = N\nfor v, w in work.items():\n    work[a] = b = w",
    "seen = set()\ndef visit(v):\n    if v not in seen:\n        seen.add(v)\n        visit((v * 5 + a) % 24)\n"
    "visit(N % 24)\nrow = tuple(seen)",
    "work = L\nb = worth(work)\nwork.append(N)\na = worth(work) + grown(work) + grown(work)",
    *("a = N", "b += N", "a, b = N, N", "flag = B", "row = T[:6]", "word = W[:4]", "a, *_ = (N, *T)"),
    *("work = L\nwork.append(N)\nwork[N % len(work)] -= N\nrow = tuple(work)", "t.count('c', N % 5)"),
    "work = L + [N]\nother = work\nother += T\nb = work.pop(N % 2 - 1)\nwork.insert(N % 5 - 2, N)\nrow = tuple(other)",
    "work = [N, *L]\nwork.remove(work[-1])\nwork.extend(T)\nwork.sort()\nwork.reverse()\nrow = tuple(work.copy())",
    "for v in T[:5]:\n    if B:\n        continue\n    if B:\n        break\n    a += v\nelse:\n    b = N",
    "match T if B else N:\n    case 0 | 1 | True:\n        a = N\n    case (v, 0) if B:\n        a = v\n"
    "    case [_, a, b]:\n        pass\n    case other:\n        flag = other == N",
    *("piles[N % 2].append(N % 3)", "piles.reverse()\nrow = (*piles[0], *piles[1])", "piles = [L[:2]] * 2"),
    *("stock[N % 3] = N % 5", "stock = D", "a = stock.pop(N % 3, N)", "marks.add(N % 5 * 8)", "marks -= S"),
    *("marks = {v % 40 for v in S}", "stock = defaultdict(int) if B else Counter(T[:2])"),
    "n = N % 5\nwhile n:\n    n -= 1\n    a = N % 99",
    *("if B:\n    a = N\nelif B:\n    return t.end(N % 7)", "if B:\n    t.score(N % 4 / 2)"),
]
EVENTS = [
    *(
        "a = t.choose(S | {0})",
        "b = t.chance(S | {N})",
        "a = t.chance(Counter((N, *T[:3])))",
        "word = t.choose({W, W})",
    ),
    *("a = t.choose(range(N % 3, 4, N % 2 + 1))", "b = t.chance(range(3, N % 3, -1))", "flag = t.flip(N % 4 / 3)"),
    *(
        "a = t.chance((N, N, N), (N % 3, 1, N % 2))",
        "b = t.chance((1, 2), (Fraction(a % 4, 3), 1 - Fraction(a % 4, 3)))",
    ),
    *("a = t.roll(N % 3 + 1)", "flag = t.flip(Fraction(N % 4, 3))", "b = t.choose((N, *T[:2]), by=B)"),
    *("a = t.chance({N: 1, N: 2, N: N % 2})", "a, b = t.dice(2, sides=2)", "word = t.chance([W, 'z'], (0.25, 0.75))"),
]
CAPITAL = re.compile(rf"\b[{''.join(TEMPLATES)}]\b")
SOURCE = """
def twice(x):
    return x + x

def halves(values):
    for value in values:
        if value % 2 == 0:
            yield value // 2

def ways(n, steps):
    return 1 if n <= 0 else sum(ways(n - 1 - step % 2, steps[1:]) for step in steps[:2])

def worth(dice):
    return sum(face * n * n for face, n in Counter(dice).items())

def grown(values):
    values += [v for v in values if v > 0][:1]
    return len(values)

BASE, PRICES = {24, 16, 8, 32, 40}, {0: 2, 1: -1, 3: 8}

@dataclasses.dataclass(frozen=True)
class Spot:
    x: int
    y: int
    size = property(lambda self: abs(self.x) + abs(self.y))

    def moved(self, by):
        return dataclasses.replace(self, x=self.x + by)

class Pair(typing.NamedTuple):
    x: int
    y: int = 2
    size = property(lambda self: len(self))

    def moved(self, by):
        return Pair(*self[::-1])._replace(y=by)

@game(players=2)
def rules(
    t, left=3, a=1, b=-2, flag=False, row=(0, 2, -1), word="ab",
    held=frozenset([16, 8, 1]), share=1, spot=Spot(0, 1), piles=[[1], []], stock={2: 1, 0: 3}, marks={8, 0},
    *, k=5
):
    if not left:
        return t.end()
{body}
    row = tuple(v % 7 - 1 for v in row[:6])
    return t.pass_turn(
        left - 1, a % 1009 - 500, b % 13 if B else B, flag, row, word[:3], held, share, spot, piles, stock, marks
    )
"""


def filled(template, choose, depth):
    """A template with a random expression for each capital that stands alone."""

    def expression(capital):
        options = [each for each in TEMPLATES[capital[0]] if depth or not CAPITAL.search(each)]
        return filled(choose(options), choose, depth - 1)

    return CAPITAL.sub(expression, template)


def random_rules(seed):
    choose = random.Random(seed).choice
    statements = [choose(EVENTS), choose(STATEMENTS), choose(STATEMENTS), choose(EVENTS), choose(STATEMENTS)]
    body = "\n".join("    " + line for statement in statements for line in statement.splitlines())
    return filled(SOURCE.replace("{body}", body), choose, depth=2)


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_the_two_explorers_build_equal_graphs(monkeypatch):
    redone = []
    for seed in range(FIRST_SEED, FIRST_SEED + EXAMPLES):
        lotteries = -(seed % 2) or 500  # so that the kernels read weights too
        try:
            with monkeypatch.context() as patch:
                optimise_after(patch, (0, 0.05, 500, 500, 500)[seed % 5])  # at once, midway or seldom
                redone.append(steps_redone_for_equal_graphs(game_from(random_rules(seed)), free_lotteries=lotteries))
        except Exception as error:
            error.add_note(f"Seed {seed}:\n{random_rules(seed)}")
            raise
    assert redone.count(0) > len(redone) / 3, "many rules should run wholly compiled, or this shows little"

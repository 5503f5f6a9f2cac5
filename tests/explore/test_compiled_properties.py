"""Random rules, on which the two explorers must build equal graphs or refuse with equal words."""

import os
import random

import pytest
from both_explorers import game_from, steps_redone_for_equal_graphs
from hypothesis import given, settings
from hypothesis import strategies as st

EXAMPLES = int(os.environ.get("ZERMELO_RANDOM_RULES", 40))

# In a template, each capital stands for an expression of one kind: Number, Boolean, Tuple, List or Word.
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
        *("[]", "[N, N]", "list(T)", "sorted(T)", "sorted(L, reverse=B)", "sorted(T, key=lambda v: v % 3, reverse=B)"),
        *("(L + L)", "([N] * (N % 3))", "L[1:]", "[v + N for v in T if B]", "[v * w for v in T[:3] for w in L[:3]]"),
    ],
    "W": ["word", "word", "''", "'x'", "(W + 'y')", "W.upper()", "W[:N]", "f'{a:02}'", "(W if B else W)"],
}
STATEMENTS = [
    *("a = N", "b += N", "a, b = N, N", "flag = B", "row = T[:6]", "word = W[:2]", "a, *_ = (N, *T)"),
    *("work = L\nwork.append(N)\nwork[N % len(work)] -= N\nrow = tuple(work)", "t.count('c', N % 5)"),
    "work = L + [N]\nother = work\nother += T\nb = work.pop(N % 2 - 1)\nwork.insert(N % 5 - 2, N)\nrow = tuple(other)",
    "work = [N, *L]\nwork.remove(work[-1])\nwork.extend(T)\nwork.sort()\nwork.reverse()\nrow = tuple(work.copy())",
    "for v in T[:5]:\n    if B:\n        continue\n    if B:\n        break\n    a += v\nelse:\n    b = N",
    "match T if B else N:\n    case 0 | 1 | True:\n        a = N\n    case (v, 0) if B:\n        a = v\n"
    "    case [_, a, b]:\n        pass\n    case other:\n        flag = other == N",
    "n = N % 5\nwhile n:\n    n -= 1\n    a = N % 99",
    *("if B:\n    a = N\nelif B:\n    return t.end(N % 7)", "if B:\n    t.score(N % 4 / 2)"),
]
EVENTS = [
    *("a = t.roll(N % 3 + 1)", "flag = t.flip(Fraction(N % 4, 3))", "b = t.choose((N, *T[:2]), by=B)"),
    *("a = t.chance({N: 1, N: 2, N: N % 2})", "a, b = t.dice(2, sides=2)", "word = t.chance([W, 'z'], (0.25, 0.75))"),
]
SOURCE = """
def twice(x):
    return x + x

def halves(values):
    for value in values:
        if value % 2 == 0:
            yield value // 2

@game(players=2)
def rules(t, left=3, a=1, b=-2, flag=False, row=(0, 2, -1), word="ab", *, k=5):
    if not left:
        return t.end()
{body}
    return t.pass_turn(left - 1, a % 1009 - 500, b % 13 if B else B, flag, tuple(v % 7 - 1 for v in row[:6]), word[:2])
"""


def filled(template, choose, depth):
    """A template with a random expression for each capital that stands alone."""
    text = ""
    for index, letter in enumerate(template):
        neighbours = template[index - 1 : index] + template[index + 1 : index + 2]
        if letter in TEMPLATES and not any(each.isalpha() for each in neighbours):
            options = [each for each in TEMPLATES[letter] if depth or filled_in(each)]
            letter = filled(choose(options), choose, depth - 1)
        text += letter
    return text


def filled_in(template):
    return template in ("True", "False") or not set(template) & TEMPLATES.keys()


def random_rules(seed):
    choose = random.Random(seed).choice
    statements = [choose(EVENTS), choose(STATEMENTS), choose(STATEMENTS), choose(EVENTS), choose(STATEMENTS)]
    body = "\n".join("    " + line for statement in statements for line in statement.splitlines())
    return filled(SOURCE.replace("{body}", body), choose, depth=2)


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_the_two_explorers_build_equal_graphs():
    redone = []

    @settings(max_examples=EXAMPLES, deadline=None, derandomize=True)
    @given(st.integers(0, 2**32))
    def check(seed):
        redone.append(steps_redone_for_equal_graphs(game_from(random_rules(seed))))

    check()
    assert redone.count(0) > len(redone) / 2, "most rules should run wholly compiled, or this shows little"

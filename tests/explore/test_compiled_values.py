"""Sets, dicts, strings, records, fractions and recursion compile, and mean what they do in Python."""

from fractions import Fraction

import pytest
from both_explorers import game_from, listed_compiled, steps_redone_for_equal_graphs

from zermelo import Unsupported, solve
from zermelo.algebra.numbers import read_number
from zermelo.model import compile_model, model_of
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.ratios import READ_EXACTLY

URN = """
    @game
    def rules(t, red=70, blue=70):
        if not red or not blue:
            return t.end(red + blue)
        return t.again(red - 1, blue) if {} else t.again(red, blue - 1)
"""
# Games in which something is new at nearly every position, and yet Python is asked little.
WITHOUT_PYTHON = {
    "a string board": """
        @game(players=2, canonical=lambda board: min(board, board[::-1]))
        def rules(t, board="........"):
            mark = "XO"[board.count(".") % 2]
            i = t.choose([i for i, cell in enumerate(board) if cell == "."])
            board = f"{board[:i]}{mark}" + "".join(list(board[i + 1 :]))
            return t.win() if mark * 3 in board.replace(".", " ") else t.pass_turn(board) if "." in board else t.draw()
    """,
    "a frozenset of tiles": """
        @game
        def rules(t, up=frozenset(range(1, 10))):
            roll = t.roll(6, dice=2)
            ways = {c for n in range(1, 4) for c in itertools.combinations(sorted(up), n) if sum(c) == roll}
            return t.again(up - set(t.choose(ways))) if ways else t.end(sum(up) < 9)
    """,
    "a frozenset of names": """
        @game
        def rules(t, free=frozenset("ones twos threes fours fives sixes chance pair".split()), total=0):
            if "chance" not in free:
                return t.end(total)
            box = t.choose(free)
            return t.again(free - {box}, total + len(box) * t.flip() + sum(len(name) > 4 for name in free))
    """,
    "a dataclass and a named tuple": """
        Spot = namedtuple("Spot", "x y")
        @dataclasses.dataclass(frozen=True, slots=True)
        class Walker:
            at: Spot = Spot(0, 0)
            seen: frozenset = dataclasses.field(default_factory=frozenset)
            def __post_init__(self):
                assert len(self.seen) < 9
            @property
            def is_tired(self):
                return len(self.seen) == 7
            def step(self, t):
                to = self.at._replace(x=self.at.x + 1) if t.flip() else Spot(self.at[0], self.at.y + t.roll(2))
                return dataclasses.replace(self, at=to, seen=self.seen | {to})
        @game
        def rules(t, walker=Walker()):
            x, y = walker.at
            return t.end(x > y) if walker.is_tired else t.again(walker.step(t))
    """,
    "a fraction in a field": """
        @game
        def rules(t, left=7, purse=Fraction(1)):
            if not left:
                return t.end(purse > 2)
            return t.again(left - 1, purse * t.chance((Fraction(3, 2), Fraction(5, 7))) + Fraction(t.roll(2), 4))
    """,
    "a Counter and a dict that change": """
        @game
        def rules(t, hand=()):
            if len(hand) == 7:
                return t.end(Counter(hand).most_common(1)[0][1])
            deck = Counter({"a": 3, "b": 3, "c": 2})
            deck.subtract(hand)
            places = {}
            for place, card in enumerate(hand):
                places.setdefault(card, []).append(place)
            return t.again((*hand, t.chance(deck))) if len(places.get("c", ())) < 2 else t.end(0)
    """,
    "recursion, with the turn and with a closure": """
        def explode(t, left):
            die = t.roll(2)
            return die + explode(t, left - 1) if die == 2 and left else die
        @game
        def rules(t, cells=(1,) * 9):
            seen = set()
            def spread(i):
                if 0 <= i < len(cells) and cells[i] and i not in seen:
                    seen.add(i)
                    for side in (-1, 1):
                        spread(i + side)
            spread(t.choose(range(0, 9, 2)))
            if len(seen) < 2:
                return t.end(sum(cells))
            hit = sorted(seen)[explode(t, 5) % len(seen)]
            return t.again(cells[:hit] + (0,) + cells[hit + 1 :])
    """,
}
WEIGHTS = [
    *("t.flip(Fraction(red, red + blue))", "t.flip(red / (red + blue))", "t.chance((1, 0), (red, blue))"),
    *("t.chance({1: red / (red + blue), 0: blue / (red + blue)})", "not t.flip(1 - Fraction(red, red + blue))"),
    *("t.chance((1, 0), (p := red / (red + blue), 1 - p))", "not t.flip(1 - red / (red + blue))"),
]


def searched(game):
    model = compile_model(model_of(game))
    return model, listed_compiled(model)


@pytest.mark.parametrize("name", WITHOUT_PYTHON)
def test_python_is_asked_little(name):
    game = game_from(WITHOUT_PYTHON[name])
    assert steps_redone_for_equal_graphs(game) == 0
    model, graph = searched(game)
    assert model.questions.total() < min(150, len(graph.keys) / 2)


@pytest.mark.parametrize("event", WEIGHTS)
def test_weights_may_be_new_at_every_position(event):
    model, graph = searched(game := game_from(URN.format(event)))
    assert model.questions.total() < len(graph.keys) / 3
    assert len(set(graph.labels)) == len(graph.labels)
    assert steps_redone_for_equal_graphs(game(red=40, blue=40)) == 0


def test_the_floats_that_the_kernels_read_are_read_so_by_python():
    for below in (*range(1, 60), *range(READ_EXACTLY - 60, READ_EXACTLY + 1), 2**15, 5**6):
        for above in {*range(0, below, 1 + below // 60), below - 1, below}:
            assert read_number(above / below, "") == (Fraction(above, below), False)


@pytest.mark.parametrize(
    "members",
    [
        *("{*BASE, x}", "{x, *BASE}", "BASE | {x}", "(BASE | {x, 48}) - {16}", "set(sorted(BASE)) ^ {x}"),
        *("{v for v in BASE if v != x}", "set(dict.fromkeys([*BASE, x]))", "{40, 32, 8, 16, 24}", "BASE & {8, x, 40}"),
    ],
)
def test_a_set_has_the_order_that_python_gives_it(members):
    source = f"""
        BASE = {{24, 16, 8, 32, 40}}
        @game
        def rules(t, x=0):
            return t.end(*[v for v in {members}][1:2]) if t.flip() or x == 9 else t.again(x + 1)
    """
    steps_redone_for_equal_graphs(game_from(source))


@pytest.mark.parametrize("strategies", [None, {0: lambda decision: dict.fromkeys(decision.options[:2], 1)}])
def test_a_frozenset_in_a_field_keeps_the_order_that_it_was_first_built_with(strategies):
    source = """
        @game
        def rules(t, held=frozenset()):
            if len(held) == 4:
                return t.end(list(held)[0])
            return t.again(held | {t.choose([v for v in (32, 24, 16, 8, 0) if v not in held]) + 64 * t.flip()})
    """
    game = game_from(source.replace("list(held)[0]", "list(held)[0] if 8 in held else 2**70 % 3"))
    steps_redone_for_equal_graphs(game, strategies)
    game = game_from(source.replace(" + 64 * t.flip()", ""))
    assert steps_redone_for_equal_graphs(game, strategies) == 0
    game = game_from(source.replace(" + 64 * t.flip()", "").replace("list(held)[0]", "sum(list(held)[:4])"))
    compiled, plain = (solve(game, compile=each, strategies=strategies).table() for each in (True, False))
    assert repr(compiled["held"][-1]) == repr(plain["held"][-1]) and list(compiled["held"]) == list(plain["held"])


@pytest.mark.parametrize(
    "body",
    [
        "d = {1: 1, 2: 2}\nfor k in d:\n    d[k + n] = 0",
        "d = {1: 1, 2: 2}\nfor k, v in d.items():\n    d[2] = n\n    t.score(v)",
        "s = {n, 5}\nfor k in s:\n    s.discard(1)",
        "d = {1: 1, 2: 2}\nfor _, k in zip((1, 2, 3), d):\n    d.pop(n, 0)",
        "t.score(len(repr({1: n, 1.0: 2, True: 3, Fraction(1): 4})) + len(repr({True, n} & {1, 2, 3})))",
        "t.score(math.copysign(1, {0.0: 1, -0.0: -0.0 * n}[0]) + math.copysign(1, 0 / (n - 9)))",
        "t.score(len({[n]}))",
        "d = {(n, [n]): 1}",
        "a = [n]\nfor _ in range(3):\n    b = [v for v in (n, 1, 2, 3, 4)]\n    b += a\n    t.score(len(b))",
    ],
)
def test_corners_are_pythons(body):
    indented = body.replace("\n", "\n    ")
    steps_redone_for_equal_graphs(
        game_from(f"@game\ndef rules(t, n=0):\n    {indented}\n    return t.again(n + 1) if n < 3 else t.end()")
    )


def test_a_pure_helper_is_remembered():
    """Worked out at each call, it would pass the limit on loops, and be left to Python."""
    source = """
        def slow(n):
            return sum(k % 3 for k in range(n))
        @game
        def rules(t, n=0):
            return t.again(n + 1) if n < 3 else t.end(sum([slow(9_999 + k % 2) for k in range(3_000)]))
    """
    model, graph = searched(game_from(source))
    assert model.redone_at.total() == 0 and graph.labels[-1].effect.payoffs == (3_000 * 9_999,)


def test_recursion_that_is_too_deep_is_left_to_python():
    source = """
        def down(n):
            return n and 1 + down(n - 1)
        @game
        def rules(t):
            return t.end(down(t.chance((9, 400))))
    """
    assert steps_redone_for_equal_graphs(game_from(source)) == 1


def test_a_dataclass_that_is_more_than_its_fields_is_not_compiled():
    source = """
        @dataclasses.dataclass(frozen=True)
        class Purse:
            coins: int
            note: str = dataclasses.field(default="", compare=False)
        @game
        def rules(t, purse=Purse(1)):
            return t.end(purse.coins)
    """
    with pytest.raises(Unsupported, match="Purse"):
        solve(game_from(source), compile=True)


def test_the_lines_that_went_to_python_are_counted():
    source = """\
        @game
        def rules(t, n=0):
            x = math.sqrt(n)
            y = 1 << 20 * n
            return t.again(n + 1) if n < 4 else t.end()
    """
    model, _ = searched(game_from(source))
    (asked, count), ((redone, steps),) = model.questions.most_common(1)[0], model.redone_at.items()
    assert (asked[-6:], redone[-6:], steps) == ("line 7", "line 8", 2) and count >= 5


def test_a_wide_event_costs_work_in_proportion_to_its_width():
    for event in (
        "chance(range(n, 1_900))",
        "choose([k for k in range(1_900) if k != n])",
        "choose({k + n for k in range(1_900)})",
    ):
        model, graph = searched(game_from(f"@game\ndef rules(t, n=0):\n    return t.end(t.{event} > 5)"))
        assert model.machine.registers[at.WORK] < 50 * len(graph.label)


def test_python_is_not_asked_to_pair_each_chance_with_each_payoff():
    game = game_from("""
        @game
        def rules(t, total=0, left=4):
            heads = t.flips(20 + left)
            return t.again(total + heads, left - 1) if left else t.end(total + heads)
    """)
    assert steps_redone_for_equal_graphs(game) == 0
    solution = solve(game, compile=True)
    graph = solution._backend.whole().solved.graph
    assert solution.value == 55
    assert graph.effort.questions.total() < 0.7 * len(graph.labels)

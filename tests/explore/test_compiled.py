"""The compiled explorer takes ordinary Python, means by it what Python does, and says why when it cannot."""

import subprocess
import sys
from fractions import Fraction

import pytest
from both_explorers import game_from, steps_redone_for_equal_graphs
from insides import tuned

from zermelo import RulesError, TooLarge, Unsupported, games, solve
from zermelo.rules.strategies import at_random
from zermelo.support.tuning import Tuning

THREE_IN_A_ROW = """
@game(players=2, start=lambda width, height: {"board": (None,) * (width * height)})
def rules(t, board, *, width=4, height=3):
    mark = "X" if sum(cell is not None for cell in board) % 2 == 0 else "O"
    i = t.choose(tuple(i for i, cell in enumerate(board) if cell is None))
    board = board[:i] + (mark,) + board[i + 1:]
    if any(all(board[j] == mark for j in line) for line in lines(width, height)):
        return t.win()
    return t.pass_turn(board) if None in board else t.draw()

@functools.cache
def lines(width, height):
    cells = {(x, y): y * width + x for x in range(width) for y in range(height)}
    directions = (1, 0), (0, 1), (1, 1), (1, -1)
    runs = [[(x + n * dx, y + n * dy) for n in range(3)] for x, y in cells for dx, dy in directions]
    return [tuple(cells[cell] for cell in run) for run in runs if all(cell in cells for cell in run)]
"""
WHOLLY_COMPILED = {
    "tuple board": THREE_IN_A_ROW.replace("width=4", "width=3"),
    "tables, strings and an enum": """
        LADDERS = {3: 9, 11: 2}
        BEATS = [[0, 1], [1, 0]]
        class Mood(enum.Enum):
            CALM = 1
            WILD = 2
        @game
        def rules(t, square=0, mood=Mood.CALM, phase="roll", *, odds=(0.1, 1 / 3)):
            if phase == "rest":
                return t.again(square, Mood.WILD if t.flip(odds[BEATS[square % 2][0]]) else mood, "roll")
            square += t.roll(4 if mood is Mood.CALM else max((3, 11), key=LADDERS.get) * 2)
            t.count(f"turn{square % 2}", 0.5)
            return t.win() if square >= 14 else t.again(LADDERS.get(square, square), mood, "rest")
    """,
    "a field that is now 0 and now False": """
        @game
        def rules(t, n=0, seen=0):
            return t.end(seen is True) if n == 4 else t.again(n + 1, t.chance((n > 1, n % 2, 2)))
    """,
    "sorted heaps, by symmetry": """
        @game(players=2, canonical=lambda heaps: tuple(sorted(heaps)))
        def rules(t, heaps=(3, 1, 4)):
            if not any(heaps):
                return t.lose()
            i, take = t.choose([(i, k) for i, heap in enumerate(heaps) for k in range(1, heap + 1)])
            left = list(heaps)
            left[i] -= take
            return t.pass_turn(tuple(left))
    """,
    "kept dice, a nested function and a spread position": """
        @game(canonical=lambda rolls, kept: (rolls, kept))
        def rules(t, rolls=2, kept=()):
            def worth(dice, bonus=10):
                return sum(dice) + bonus * (max(Counter(dice).values()) == 3) + ({1, 2, 3} <= set(dice))
            dice = tuple(sorted(kept + t.dice(3 - len(kept), sides=4)))
            if not rolls:
                return t.end(worth(dice))
            following = rolls - 1, t.choose({keep for n in range(4) for keep in itertools.combinations(dice, n)})
            return t.again(*following)
    """,
    "weights that change, and one that is no fraction": """
        @game(players=3)
        def rules(t, red=3, blue=4):
            if not red or not blue:
                return t.end(red, blue, math.exp(-1))
            if t.chance({"red": red / (red + blue), "blue": blue / (red + blue)}) == "red":
                return t.pass_turn(red - 1, blue, to=t.choose(range(3), by=2))
            return t.again(red, blue - 1)
    """,
    "a position that widens": """
        @game
        def rules(t, history=()):
            return t.draw() if len(history) == 7 else t.again(history + (t.chance((-2**59, 2**59, "x")),))
    """,
    "a generator of moves": """
        @impartial(canonical=lambda up, left: (min(up, left), max(up, left)))
        def rules(up=6, left=9):
            for k in range(1, up + 1):
                yield up - k, left
            yield from ((up, left - k) for k in range(1, left + 1))
    """,
}
# Where machine arithmetic is not Python's. Each is the payoff for n from 0 to 5.
TRAPS = [
    *("2**62 * n * 4 // 2**62", "(1 << 60 + n) >> 58", "(n + 1) ** -1", "~(n > 2)", "-n // 2", "-n % 4", "-n >> 70"),
    *("(-2**60) // (n * 0 - 1)", "abs(-2**60 + n)", "n / 10 * 3", "sum(0.1 * k for k in range(n))", "round(n / 2)"),
    *("[*{n * 8, 1, 16, 0}][1]", "10 // (n - 3)", "(1, 2, 3)[n]", "1 << n - 2", "max([])", "int(None < n)"),
]


@pytest.mark.parametrize("name", WHOLLY_COMPILED)
def test_ordinary_rules_compile_whole(name):
    assert steps_redone_for_equal_graphs(game_from(WHOLLY_COMPILED[name])) == 0


@pytest.mark.parametrize("payoff", TRAPS)
def test_arithmetic_and_errors_are_pythons(payoff):
    source = f"@game\ndef rules(t, n=0):\n    return t.again(n + 1) if n < 5 and t.flip() else t.end({payoff})"
    steps_redone_for_equal_graphs(game_from(source))


@pytest.mark.parametrize(
    "body",
    [
        "if n < 2:\n        x = 1\n    return t.again(n + x)",
        "t.win()\n    return t.again(n)",
        "return t.again(n + 1) if n < 3 else None",
        "return t.again(n + 1, 0) if n == 3 else t.again(n + 1)",
        "return t.again([n] if n == 3 else n + 1)",
        "return t.again(n + t.choose(range(1, 4 - n)))",
        "return t.again(n + t.chance((1, 1), (0.5, 0.25 if n == 3 else 0.5)))",
        "return t.win(seat=n) if t.flip() else t.again(n + 1)",
        "while n == 2 and all(map(lambda _: t.flip(), 'a')):\n        pass\n    return t.again(n + 1)",
    ],
)
def test_faulty_rules_get_the_same_message(body):
    game = game_from(f"@game\ndef rules(t, n=0):\n    {body}")
    assert steps_redone_for_equal_graphs(game) == 1
    with pytest.raises(RulesError):
        solve(game, compile=True)


def test_a_list_that_python_hands_back_is_not_mistaken_for_the_original():
    source = """
        @game
        def rules(t, n=0):
            rows = [[n], [2]]
            kept = dict(first=rows[0])["first"]
            rows[0].append(5)
            return t.again(n + 1) if n < 3 and t.flip() else t.end(sum(kept))
    """
    assert steps_redone_for_equal_graphs(game_from(source)) == 4


def hold_at_five(decision):
    return "hold" if decision.position.pot >= decision.settings.goal - 7 else "roll"


@pytest.mark.parametrize("strategies", [{0: hold_at_five}, {0: at_random, 1: hold_at_five}])
def test_fixed_strategies_compile(strategies):
    assert steps_redone_for_equal_graphs(games.pig(goal=12), strategies) == 0


def test_a_strategy_that_does_not_compile_runs_in_python():
    assert steps_redone_for_equal_graphs(games.pig(goal=6), {1: lambda d: d.options[len(d.events)]}) > 0


def test_a_changed_global_is_seen():
    game = game_from("PRIZE = 1\n@game\ndef rules(t):\n    return t.end(PRIZE * t.roll(3))")
    assert solve(game, compile=True).value == 2
    game.rules.__globals__["PRIZE"] = Fraction(5, 2)
    assert solve(game, compile=True).value == 5


def test_a_file_that_changed_after_it_ran_is_not_compiled(tmp_path):
    path, namespace = tmp_path / "prize.py", {}
    text = "from zermelo import game\n@game\ndef rules(t):\n    return t.end(t.roll(3))\n"
    exec(compile(text, str(path), "exec"), namespace)
    path.write_text(text.replace("3", "5"))
    with pytest.raises(Unsupported, match="has changed"):
        solve(namespace["rules"], compile=True)


UNCOMPILABLE = """
    @game
    def rules(t, n=0):
        try:
            return t.win() if n == 60 else t.again(n + t.flip())
        finally:
            pass
"""


def test_insisting_names_the_line_in_the_way():
    with pytest.raises(Unsupported, match=r"line 8: `try:`"):
        solve(game_from(UNCOMPILABLE), compile=True)
    with pytest.raises(Unsupported, match="seen=1j"):
        solve(game_from("@game\ndef rules(t, seen=1j):\n    return t.win()"), compile=True)


def test_a_large_game_that_cannot_compile_carries_on_with_one_line(capsys):
    solution = tuned(game_from(UNCOMPILABLE), Tuning(compile_after_edges=10, notice_after_edges=20))
    assert (solution.engine, solution.expected("steps")) == ("plain", 120)
    (notice,) = capsys.readouterr().err.splitlines()
    assert "line 8" in notice


def test_a_large_game_compiles_by_itself():
    solution = solve(game_from(THREE_IN_A_ROW))
    assert (solution.engine, solution.win) == ("compiled", 1)
    empty = (None,) * 12
    assert solution.at(board=("X", "X", None, "O", "O", *empty[5:])).move == 2


def test_positions_are_found_by_pythons_equality():
    solution = solve(games.pig(goal=10), compile=True)
    assert solution.at(pot=4.0).positions == solution.positions
    assert solution.at(pot=-3).value == solve(games.pig(goal=10, pot=-3), compile=False).value


def test_the_limit_on_positions_holds():
    positions = solve(games.pig(goal=10)).positions
    assert solve(games.pig(goal=10), compile=True, max_positions=positions).positions == positions
    with pytest.raises(TooLarge):
        solve(games.pig(goal=10), compile=True, max_positions=positions - 1)


def test_a_program_on_the_command_line_compiles():
    program = "from zermelo import game, solve\nprint(solve(game(lambda t: t.end(t.roll())), compile=True).value)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "7/2\n"


@pytest.mark.parametrize(("start", "following"), [("()", "x + (1,)"), ("1", "x << 100"), ("''", "x + 'ab'")])
def test_a_field_that_swells_is_refused_before_it_fills_the_memory(start, following):
    with pytest.raises(TooLarge, match="Still growing: x"):
        solve(game_from(f"@game\ndef rules(t, x={start}):\n    return t.again({following})"), exact=True)


def test_a_call_into_the_standard_library_is_blamed_on_the_rules():
    source = "import copy\n@game\ndef rules(t, n=(1,)):\n    return t.end(copy.deepcopy(n)[0])"
    with pytest.raises(Unsupported, match=r"<game \d+>, line 8: calling deepcopy"):
        solve(game_from(source), compile=True)


def test_scores_that_swell_are_refused():
    with pytest.raises(TooLarge, match="Still growing: k"):
        solve(game_from("@game\ndef rules(t, k=0):\n    return t.end(999**k) if t.flip() else t.again(k + 1)"))


def test_a_step_on_course_for_too_many_ways_is_refused_early():
    total = "sum(map(lambda _: t.roll(99), range(4)))"  # a verb in a lambda compiles, but is no point
    source = f"@game\ndef rules(t, n=0):\n    return t.end({total}) if n else t.again(1)"
    with pytest.raises(TooLarge, match="on course"):
        solve(game_from(source), compile=True)


def test_three_in_a_row_compiles_on_four_by_four():
    opened = ("X", None, None, "O", None, None, None, None, "O", None, None, "X", None, "X", "O", None)
    assert steps_redone_for_equal_graphs(game_from(THREE_IN_A_ROW)(height=4, board=opened)) == 0

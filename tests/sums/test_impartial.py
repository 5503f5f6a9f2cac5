"""Impartial games and their sums, against published values and plain search."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from operator import xor

import cloudpickle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from impartial_search import grundy_sequence, octal_codes, octal_options, searcher, tabled, tables
from insides import tuned

from zermelo import RulesError, SettingError, Sum, TooLarge, Unsupported, impartial, octal, solve, subtraction, sweep
from zermelo.explore.symmetry_check import SymmetryTest
from zermelo.games import calendar, chomp, coins, craps, kayles, nim, notakto, queen, rook
from zermelo.solution import as_meant
from zermelo.solution.request import Request
from zermelo.solution.solve import solve_on_graph
from zermelo.support.tuning import Tuning
from zermelo.verify import Refuted, sums

CENTRE = "....X...."


def test_rook_and_queen():
    assert solve(rook).lose == 1
    assert solve(rook(up=9, left=7)).best == ((7, 7),)
    solution = solve(queen)
    assert (set(solution.best), solution.remoteness) == ({(2, 1), (7, 4)}, 3)
    wide = solve(queen(up=10, left=10))
    losing = {(up, left) for up in range(11) for left in range(up, 11) if wide.at(up=up, left=left).lose}
    assert losing == {(0, 0), (1, 2), (3, 5), (4, 7), (6, 10)}


def test_coins_and_calendar():
    assert solve(coins.misere()).lose == 1
    assert set(solve(coins(pile=40, take=(2, 3, 4, 5))).best) == {35, 36}
    assert solve(coins(pile=100, take=range(2, 6)).misere()).lose == 1
    assert solve(calendar).best == ((1, 20),)
    assert calendar.describe_move((1, 20)) == "20 January"


def test_notakto():
    assert solve(notakto).best == (CENTRE,)
    assert [solve(boards * notakto).win for boards in (1, 2, 3, 4, 5, 6, 100)] == [1, 0, 1, 0, 1, 0, 0]
    solution = solve(101 * notakto)
    assert solution.win == solution.after(solution.move).lose == 1
    assert solution.move == solution.best[0] and (100, CENTRE) in solution.best
    assert solution.verify()


def test_first_player_wins_chomp_and_kayles():
    assert solve(chomp(rows=2, columns=6)).best == ((6, 5),)
    assert solve(chomp(rows=4, columns=4)).best == ((4, 1, 1, 1),)
    assert Sum(9, 9) in solve(kayles).best
    assert solve(kayles).after(Sum(9, 9), Sum(9, 4, 4)).best[0] == Sum(4, 4, 4, 4)


@pytest.mark.parametrize(("heaps", "wins"), [((1,), 0), ((2, 2), 0), ((2,), 1), ((1, 1), 1), ((700, 900, 312), 0)])
def test_misere_nim(heaps, wins):
    assert solve(nim(heaps=heaps).misere()).win == wins
    assert solve(sum(nim(heap=heap) for heap in heaps).misere()).win == wins


def test_large_nim_is_solved_from_its_heaps():
    solution = solve(nim(heap=1000) + nim(heap=2000) + nim(heap=1500))
    total = 1000 ^ 2000 ^ 1500
    assert solution.grundy == total
    assert solution.best == tuple(
        (at, heap ^ total) for at, heap in enumerate((1000, 2000, 1500)) if heap ^ total < heap
    )
    assert (solution.positions, solution.move) == (2001, solution.best[0])
    for question in (lambda: solution.remoteness, solution.table):
        with pytest.raises(TooLarge, match="solved from its parts"):
            question()


def test_sum_of_a_hundred_games():
    parts = [
        each for size in range(25) for each in (nim(heap=size), coins(pile=size), rook(up=size), kayles(heap=size))
    ]
    pins = grundy_sequence("0.77", 25)
    solution = solve(sum(parts))
    assert solution.grundy == reduce(xor, (size ^ size % 4 ^ size ^ 7 ^ pins[size] for size in range(25))) != 0
    assert all(solution.after(move).grundy == 0 for move in solution.best[:5])
    assert solution.verify()


def test_huge_heaps_go_by_their_period():
    assert solve(coins(pile=10**15 + 2)).best == (10**15,)
    assert solve(coins(pile=10**15 + 2).misere()).best == (10**15 + 1,)
    assert solve(coins).at(pile=10**15 + 3).grundy == 3
    assert solve(kayles(heap=12 * 10**12 + 83)).grundy == grundy_sequence("0.77", 84)[83]


@settings(max_examples=120)
@given(tables(), st.lists(st.integers(0, 5), min_size=1, max_size=3), st.booleans())
def test_sums_agree_with_plain_search(table, starts, misere):
    starts = [len(table) - 1 - start % len(table) for start in starts]
    search = searcher(table.__getitem__, misere)
    game = sum(tabled(node=start, table=table) for start in starts)
    solution = solve(game.misere() if misere else game)
    wins, steps, grundy = search(*starts)
    assert (solution.win, solution.lose, solution.remoteness) == (wins, not wins, steps)
    assert misere or solution.grundy == grundy
    results = {}
    for part, start in enumerate(starts):
        for option in table[start]:
            name = option[0] if len(option) == 1 else Sum(*option)
            results[(part, name) if len(starts) > 1 else name] = search(*starts[:part], *option, *starts[part + 1 :])
    assert solution.moves == {name: not result[0] for name, result in results.items()}
    timely = [name for name, result in results.items() if result[:2] == (not wins, steps - 1)]
    assert solution.move == next(iter(timely), None)
    assert solution.verify()
    for _ in range(steps):
        solution = solution.after(solution.move)
    assert (solution.moves, solution.win) == ({}, misere)


@settings(max_examples=40)
@given(octal_codes, st.lists(st.integers(0, 8), min_size=2, max_size=4))
def test_misere_sums_by_quotient_agree_with_plain_search(code, heaps):
    solution = tuned(octal(code)(heap=Sum(*heaps)).misere(), Tuning(small_sum_moves=1))
    search = searcher(octal_options(code), misere=True)
    assert solution.win == search(*heaps)[0]
    for move, value in solution.moves.items():
        assert value != search(*(move.parts if isinstance(move, Sum) else [move]))[0]
    assert solution.verify()


def test_wild_sum_with_no_quotient_is_searched():
    tuning = Tuning(small_sum_moves=1, quotient_order=4)
    game = kayles(heap=Sum(9, 5, 4)).misere()
    assert tuned(game, tuning).win == searcher(octal_options("0.77"), misere=True)(9, 5, 4)[0]
    with pytest.raises(TooLarge, match=r"more than 4 elements.*50 moves"):
        tuned(game, replace(tuning, sum_search_moves=50))


@pytest.mark.parametrize("game", [kayles(heap=7), 2 * coins(pile=6), (nim(heaps=(2, 3)) + rook(up=2, left=1)).misere()])
def test_parts_and_whole_graph_agree(game):
    solution, whole = solve(game), solve_on_graph(Request(game))
    for name in ("value", "payoffs", "draw", "endless", "moves", "best", "move", "remoteness", "outcomes", "exact"):
        assert getattr(solution, name) == getattr(whole, name)
    assert solution.expected("steps", player=1) == whole.expected("steps", player=1)
    assert dict(solution.distribution("steps")) == {whole.remoteness: 1}
    assert solution.policy()["move"][0] == whole.move
    assert solution.table()["remoteness"][0] == solution.expected("steps")


def test_split_with_several_fields():
    @impartial(canonical=lambda rows, columns: (min(rows, columns), max(rows, columns)))
    def chocolate(rows=4, columns=3):
        yield from (Sum((cut, columns), (rows - cut, columns)) for cut in range(1, rows))
        yield from (Sum((rows, cut), (rows, columns - cut)) for cut in range(1, columns))

    solution = solve(chocolate)
    assert (solution.grundy, solution.remoteness) == (1, 11)  # every game takes one snap less than there are squares
    later = solution.after(Sum((3, 3), (1, 3)), Sum((3, 3), (1, 1), (1, 2)))
    assert (later.remoteness, later.at(rows=3, columns=5).lose) == (9, 1)
    assert solve(chocolate.misere()).lose == 1
    assert solution.verify()
    with pytest.raises(SettingError, match="every field"):
        later.at(rows=2)


def test_at_can_cross_into_positions_that_split():
    @impartial
    def unequal(heap=2):
        yield from (Sum(part, heap - part) for part in range(1, (heap + 1) // 2))

    solution = solve(unequal)
    assert [solution.at(heap=heap).grundy for heap in range(14)] == [0, 0, 0, 1, 0, 2, 1, 0, 2, 1, 0, 2, 1, 3]


def test_settings_of_sums():
    game = (3 * coins)(pile=5, pile_1=2, take=(1, 2))
    assert game.settings == {"pile_0": 5, "pile_1": 2, "pile_2": 5, "take": (1, 2)}
    assert (solve(game).grundy, solve(game).at(pile=4).grundy, solve(game).at(pile_1=3).grundy) == (2, 1, 0)
    assert sweep(coins + rook, ["grundy"], {"pile": range(5)})["grundy"] == [0, 1, 2, 3, 0]
    assert solve(cloudpickle.loads(cloudpickle.dumps(game.misere()))).moves == solve(game.misere()).moves
    assert solve(coins(pile=4) + coins(pile=4, take=(1, 2))).grundy == 1
    assert solve(game, exact=False).win == 1.0 and not solve(game, exact=False).exact


def test_fixed_strategies():
    def first(decision):
        return decision.options[0]

    assert solve(coins(pile=8), strategies={1: first}).win == 1
    assert (solve(2 * coins(pile=2)).win, solve(2 * coins(pile=2), strategies={1: first}).win) == (0, 1)
    assert solve(kayles(heap=3), strategies={0: first}).lose == 1
    assert solve(kayles(heap=3), strategies={0: first}).grundy == 3


def test_compiled_rules_give_the_same_answers():
    for game in (queen, queen + rook, kayles):
        plain, compiled = solve(game, compile=False), solve(game, compile=True)
        assert (compiled.engine, plain.engine) == ("compiled", "plain")
        assert (compiled.grundy, compiled.moves, compiled.move) == (plain.grundy, plain.moves, plain.move)


@impartial
def ring(at=1):
    yield from {0: [], 1: [2], 2: [1, 3], 3: [0], 4: [0, 1]}[at]


def test_cycles():
    solution = solve(ring)
    assert (solution.value, solution.endless, solution.remoteness) == (Fraction(1, 2), 1, math.inf)
    assert (solution.at(at=4).win, solution.at(at=3).grundy) == (1, 1)
    for question in (lambda: solution.grundy, lambda: solve(ring + coins), lambda: solve((2 * ring).misere())):
        with pytest.raises(Unsupported, match=r"cycle.*at=[12]"):
            question()


def test_deep_games_need_no_recursion():
    @impartial
    def countdown(left=30_001):
        yield from [left - 1] * (left > 0)

    assert solve(3 * countdown, compile=False).grundy == 1


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (lambda: [3], "has 2 fields"),
        (lambda: [Sum((0, 0), 1)], "has 2 fields"),
        (lambda: [(bytearray(), 0)], "a position cannot hold"),
        (lambda: None, "must yield"),
        (lambda: [{}["key"]], "KeyError"),
    ],
)
def test_faults_in_the_rules_are_placed(moves, message, copies):
    @impartial
    def faulty(a=2, b=0):
        return moves() if a == 1 else [(1, 0)] * (a == 2)

    with pytest.raises(RulesError, match=message) as refusal:
        solve(copies * faulty)
    assert "test_impartial.py" in str(refusal.value) and "a=1, b=0" in str(refusal.value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: coins + notakto, "one convention"),
        (lambda: coins + craps, "Only impartial"),
        (lambda: 0 * coins, "at least 1"),
        (lambda: 10**9 * coins, "at most 10,000"),
        (lambda: (2 * coins)(pyle=3), "Did you mean 'pile'"),
        (lambda: coins(pile=-1), "at least 0"),
        (lambda: solve(coins(pile=None)), "at least 0"),
        (lambda: coins(take=(0, 1)), "from 1 to"),
        (lambda: subtraction([]), "at least one"),
        (lambda: octal("0.78"), "not an octal code"),
        (lambda: solve(kayles).after(Sum(1, 1)), "no move"),
        (lambda: solve(calendar(month=2, day=30)), "no such date"),
    ],
)
def test_wrong_calls_are_refused(call, message):
    with pytest.raises(SettingError, match=message):
        call()


def test_random_rules_are_refused_in_a_sum():
    dice = random.Random(1)

    @impartial
    def fickle(pile=50):
        yield from [dice.randrange(pile or 1)] * (pile > 0)

    with pytest.raises(RulesError, match="draw from dice, so no two runs need be alike"):
        solve(2 * fickle)


def test_limits():
    @impartial
    def growing(size=0):
        yield size + 1

    for game in (2 * growing, 2 * nim(heap=500), kayles(heap=500)):
        with pytest.raises(TooLarge, match="more than 100 positions"):
            solve(game, max_positions=100)
    with pytest.raises(Unsupported, match="normal play"):
        _ = solve(notakto).grundy


@pytest.mark.parametrize(
    ("game", "method"),
    [
        (kayles, "grundy"),
        (nim.misere(), "tame"),
        (kayles(heap=9).misere(), "search"),
        (7 * kayles.misere(), "quotient"),
    ],
)
def test_verify_refutes_false_claims(game, method, monkeypatch):
    check, seen = sums.check_sum, []
    monkeypatch.setattr(sums, "check_sum", seen.append)
    solve(game).verify()
    (claims,) = seen
    assert claims.method == method and check(claims)
    first = next(iter(claims.moves))
    lies = [{"wins": not claims.wins}, {"moves": claims.moves | {first: not claims.moves[first]}}, {"move": "none"}]
    lies += [
        {"losing": [each != (at == flipped) for at, each in enumerate(claims.losing)]}
        for flipped in range(len(claims.losing))
    ]
    for lie in lies:
        with pytest.raises(Refuted):
            check(replace(claims, **lie))


def test_verify_finds_a_false_symmetry_in_a_sum(monkeypatch):
    monkeypatch.setattr(as_meant, "tried_symmetry", lambda *_: SymmetryTest())  # or solve would not use a false one

    @impartial(canonical=lambda heap: min(heap, 2))
    def heap_game(heap=3):
        yield from range(heap)

    with pytest.raises(Refuted):
        solve(heap_game + coins).verify()


def test_a_huge_heap_refuses_its_moves_without_listing_them(monkeypatch):
    solution = solve(kayles(heap=10**9))
    monkeypatch.setattr(type(kayles), "_options", None)
    with pytest.raises(TooLarge, match="too many to list"):
        _ = solution.moves

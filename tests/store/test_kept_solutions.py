"""Every kind of solution gives the same answers from a folder or a pickle, and what was kept is not solved again."""

import pickle
import shutil
from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import as_simulated
import pytest
from command_line import zermelo
from general_games import pig_for_three

from zermelo import (
    SettingError,
    Unsupported,
    ZermeloError,
    ZermeloWarning,
    equilibria,
    game,
    games,
    solve,
    symbol,
)
from zermelo.rules.strategies import at_random
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.mixed import solved as mixed
from zermelo.solution.solve import solve_from
from zermelo.solvers.average.iteration import Iteration
from zermelo.studies.settings import request_for
from zermelo.support.tuning import Tuning


class Suit(Enum):
    RED = 1
    BLACK = 2


class Card(NamedTuple):
    suit: Suit
    rank: int


@dataclass(frozen=True)
class Hand:
    cards: tuple = ()
    worth: Fraction = Fraction(0)


@game
def collect(t, hand=Hand(), big=2**70, share=0.5):
    card = Card(t.chance(list(Suit)), t.roll(2))
    seen = Counter([card.suit, t.chance(list(Suit))])
    if len(hand.cards) == 2 or t.choose(["go", "stop"]) == "stop":
        return t.end(hand.worth + seen[Suit.RED])
    return t.again(Hand((*hand.cards, card), hand.worth + Fraction(card.rank, 3)), big + 1, share / 2)


@game
def machine(t, wear=0):
    if t.choose(["run", "mend"]) == "mend":
        t.score(-2)
        return t.again(0)
    t.score(4 - wear)
    return t.again(min(4, wear + t.flip()))


@game
def pump(t, at=0):
    if at == 0:
        return t.again(t.choose([1, 2]))
    t.score(1)
    return t.again(1) if at == 1 else t.end()


@game(players=2)
def race(t, left=9):
    return t.pass_turn(left - t.choose([1, 2])) if left > 0 else t.lose()


@game(players=3)
def kingmaker(t):
    return t.win() if t.roll(3) == 1 else t.win(seat=t.choose([1, 2]))


@game(hidden="coin")
def guess(t, coin=None, looks=0):
    if coin is None:
        return t.again(t.flip(), 0)
    if looks < 2 and t.choose(["look", "say"], seeing=None) == "look":
        t.choose(["on"], seeing=coin if t.flip(0.7) else not coin)
        return t.again(coin, looks + 1)
    return t.end(t.choose([True, False], seeing=None) == coin)


LAYERS, MERGED = Tuning(layered_edges=0, edges_per_layer=0), Tuning(merge_after_ways=0)
SMALL_PIG = games.pig(goal=8)
KEPT = {
    "exact": (SMALL_PIG, {}),
    "bounded": (SMALL_PIG, {"exact": False}),
    "compiled": (SMALL_PIG, {"compile": True}),
    "guided": (SMALL_PIG, {"tuning": Tuning(unguided_edges=0)}),
    "fixed": (SMALL_PIG, {"strategies": {1: at_random}}),
    "objective": (SMALL_PIG, {"strategies": {0: lambda d: dict.fromkeys(d.options, 1)}, "maximize": "steps"}),
    "layers": (games.chess_match, {"tuning": LAYERS}),
    "grades": (race, {}),
    "impartial": (games.chomp, {}),
    "general": (pig_for_three(goal=3), {}),
    "ties": (kingmaker, {}),
    "infinite": (pump, {}),
    "classes": (collect, {}),
    "classes merged": (collect, {"tuning": MERGED}),
    "merged": (as_simulated.pig(goal=6), {"tuning": MERGED}),
    "merged and compiled": (as_simulated.pig(goal=6), {"tuning": MERGED, "compile": True, "exact": False}),
    "secrets in a step": (games.monty_hall, {}),
    "average": (machine, {"average": True}),
    "average in floats": (machine, {"average": True, "exact": False}),
    "mixed": (games.kuhn_poker, {}),
    "mixed in floats": (games.kuhn_poker, {"exact": False}),
    "beliefs": (guess, {}),
}


def solved(rules, options, store=None):
    options = dict(options)
    tuning = options.pop("tuning", Tuning())
    return solve_from(replace(request_for(rules, options), tuning=tuning, store=store), [rules.start])[0]


def answers(solution, tables=True):
    found = []
    questions = ["value", "payoffs", "moves", "best", "move", "mix", "outcomes", "ties_matter", "exact", "positions"]
    for step in range(5):
        for name in questions + ["table", "policy"] * (tables and not step):
            try:
                found.append(answer() if callable(answer := getattr(solution, name)) else answer)
            except Unsupported as refusal:
                found.append(str(refusal))
        if events := [*solution.outcomes, *solution.moves]:
            solution = solution.after(events[-1])
    return found


def forbid_solving(monkeypatch):
    for owner, name in [
        (SolvedGraphs, "add"),
        (SolvedGraphs, "solve"),
        (mixed, "solve_rounds"),
        (Iteration, "best_play"),
    ]:
        monkeypatch.setattr(owner, name, lambda *_: pytest.fail("solved again"))


@pytest.mark.parametrize("kind", KEPT)
def test_a_solution_is_opened_and_unpickled_without_solving(kind, tmp_path, monkeypatch):
    rules, options = KEPT[kind]
    first = solved(rules, options, tmp_path / "solved")
    expected = answers(first)
    first.save(tmp_path / "saved")
    forbid_solving(monkeypatch)
    opened = solved(rules, options, tmp_path / "solved")
    opened.save(tmp_path / "saved again")
    assert answers(opened) == expected and str(opened.verify())
    assert answers(solved(rules, options, tmp_path / "saved"), False) == answers(first, False)
    assert solved(rules, options, tmp_path / "saved again").value == first.value
    assert answers(pickle.loads(pickle.dumps(first)), False) == answers(first, False)


@game
def toss(t, *, p=0.5):
    return t.end(t.flip(p) + t.flip(p))


@pytest.mark.parametrize("rules", [toss(p=symbol("p")), toss(p=symbol("p", 0, 0.5)), 3 * games.kayles])
def test_a_kind_with_nothing_to_keep_writes_the_manifest(rules, tmp_path):
    (first := solve(rules)).save(tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["zermelo.json"]
    for other in (solve(rules, store=tmp_path), pickle.loads(pickle.dumps(first))):
        assert (other.value, other.moves) == (first.value, first.moves)


def test_a_view_is_pickled_where_it_stands_and_saves_the_whole(tmp_path):
    view = solve(SMALL_PIG).at(mine=3).after(2, "roll", 2)
    assert answers(pickle.loads(pickle.dumps(view)), False) == answers(view, False)
    view.save(tmp_path)
    assert solve(SMALL_PIG, store=tmp_path).value == solve(SMALL_PIG).value


def test_each_equilibrium_survives_pickle(tmp_path):
    meet = game(players=2)(lambda t: t.end(*[int(len(set(t.simultaneous("ab", "ab"))) == 1)] * 2))
    found = equilibria(meet)
    assert [each.mix for each in pickle.loads(pickle.dumps(found))] == [each.mix for each in found]
    with pytest.raises(Unsupported, match="pickle it"):
        found[1].save(tmp_path)


@pytest.mark.parametrize("rules", [SMALL_PIG, games.kuhn_poker])
def test_floats_are_never_given_for_fractions(rules, tmp_path):
    assert not solve(rules, exact=False, store=tmp_path).exact
    assert not solve(rules, store=tmp_path).exact
    assert solve(rules, exact=True, store=tmp_path).value == solve(rules).value
    assert solve(rules, store=tmp_path).exact and not solve(rules, exact=False, store=tmp_path).exact


@pytest.mark.parametrize("name", ["graph.entry", "exact.entry"])
@pytest.mark.parametrize("damage", [lambda data: data[:-70], lambda data: data[:-70] + b"\7" + data[-69:]])
def test_a_damaged_entry_is_solved_again_and_mended(name, damage, tmp_path, monkeypatch):
    expected = answers(solve(SMALL_PIG, store=tmp_path), False)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    assert answers(solve(SMALL_PIG, store=tmp_path), False) == expected
    forbid_solving(monkeypatch)
    assert answers(solve(SMALL_PIG, store=tmp_path), False) == expected


def test_play_is_not_read_against_another_graph(tmp_path):
    expected = solve(collect, store=tmp_path / "c").value
    solved(collect, {"tuning": MERGED}, tmp_path / "b")
    shutil.copy(tmp_path / "b" / "exact.entry", tmp_path / "c")
    assert solve(collect, store=tmp_path / "c").value == expected


def test_a_store_of_version_1_opens_without_solving(tmp_path, monkeypatch):
    @game
    def dice(t, left=3):
        return (
            t.end(face)
            if (face := t.roll(6)) and (left == 1 or t.choose(["again", "keep"]) == "keep")
            else t.again(left - 1)
        )

    shutil.copytree(Path(__file__).parent / "version-1", tmp_path, dirs_exist_ok=True)
    forbid_solving(monkeypatch)
    solution = solve(dice, store=tmp_path)
    assert (solution.value, solution.after(4).move, solution.after(5).move) == (Fraction(14, 3), "again", "keep")
    assert solve(dice, store=tmp_path, exact=False).value == pytest.approx(14 / 3)


def test_a_solve_that_fails_leaves_no_folder(tmp_path):
    with pytest.raises(ZermeloError):
        solve(games.pig, max_positions=10, store=tmp_path / "pig")
    assert not list(tmp_path.iterdir())


def test_positions_that_are_no_data_are_remarked_on(tmp_path):
    rules = game(lambda t, z=1j: t.end(1) if z.real else t.again(z * z))
    with pytest.warns(ZermeloWarning, match="1j"):
        assert solve(rules, store=tmp_path).value == 1
    assert pickle.loads(pickle.dumps(solve(rules))).value == 1


def test_another_games_store_is_not_overwritten(tmp_path):
    solve(SMALL_PIG).save(tmp_path)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises(SettingError, match=r"setting goal \(8 there, 9 here\)\."):
        solve(games.pig(goal=9)).save(tmp_path)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "command", ["solve", "simulate -n 20 --seed 1", "rule", "mistakes --strategy 0=random", "map mine pot"]
)
def test_commands_take_a_store(command, tmp_path):
    verb, _, rest = command.partition(" ")
    line = f"{verb} pig goal=6 {rest}"
    runs = [zermelo(line), zermelo(line, "--store", str(tmp_path)), zermelo(line, "--store", str(tmp_path))]
    assert runs[0] == runs[1] == runs[2] and (tmp_path / "exact.entry").exists()


def test_thresholds_that_were_pickled_by_their_places_are_not_taken_for_others():
    """The release pickled a tuple, in which each threshold had another place."""
    by_place = b"\x80\x02czermelo.support.tuning\nTuning\nK\x01K\x02K\x03\x87\x81."
    tuning = pickle.loads(by_place)
    assert (tuning.free_answers, tuning.exact_work) == (Tuning().free_answers, Tuning().exact_work)
    assert pickle.loads(pickle.dumps(Tuning(exact_work=5))).exact_work == 5

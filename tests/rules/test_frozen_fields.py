"""Lists, sets and dicts as fields, against the same games written with tuples."""

import json
import pickle
from collections import Counter, OrderedDict, defaultdict
from fractions import Fraction
from typing import NamedTuple

import pytest
from both_explorers import listed_plainly, steps_redone_for_equal_graphs
from insides import methods_of, tuned
from merging import is_merged, merged

from zermelo import RulesError, SettingError, Sum, game, impartial, solve
from zermelo.explore.outlook import Outlook
from zermelo.explore.pumping import outlook_of
from zermelo.model import model_of
from zermelo.support.tuning import Tuning

FRUITS = ("apple", "pear", "plum")


@game(show=lambda trees, raven: str(trees.pop("apple")), stage=lambda trees, raven: raven - trees.pop("pear"))
def orchard(t, trees={"apple": 2, "pear": 2, "plum": 2}, raven=0):  # noqa: B006
    face = t.chance((*FRUITS, "basket", "raven"))
    if face == "basket":
        face = t.choose([fruit for fruit in trees if trees[fruit]])
    if face == "raven":
        raven += 1
    elif trees[face]:
        trees[face] -= 1
    if not any(trees.values()):
        return t.win()
    return t.lose() if raven == 3 else t.again(trees, raven)


@game
def orchard_in_tuples(t, trees=(2, 2, 2), raven=0):
    face = t.roll(5) - 1
    if face == 3:
        face = t.choose([i for i in range(3) if trees[i]])
    trees, raven = tuple(max(0, n - (i == face)) for i, n in enumerate(trees)), raven + (face == 4)
    return t.win() if not any(trees) else t.lose() if raven == 3 else t.again(trees, raven)


@pytest.mark.parametrize("compile", [False, True])
def test_a_dict_plays_as_a_tuple_does(compile, tmp_path):
    solution, expected = solve(orchard, compile=compile, store=tmp_path), solve(orchard_in_tuples)
    for each in (solution, solve(orchard, store=tmp_path), pickle.loads(pickle.dumps(solution))):
        assert (each.value, each.positions) == (expected.value, expected.positions)
        assert each.at(trees={"apple": 0, "pear": 2, "plum": 1}).value == expected.at(trees=(0, 2, 1)).value
        assert each.at(trees={"plum": 1, "pear": 3, "apple": 0}).value == expected.at(trees=(0, 3, 1)).value
    table = solution.table()
    assert table["trees"][0] == {"apple": 2, "pear": 2, "plum": 2}
    assert [(*each.values(),) for each in table["trees"]] == list(expected.table()["trees"])
    assert json.loads(json.dumps(table["trees"][0])) == table["trees"][0]
    assert orchard.picture(orchard.start) == orchard.picture(orchard.start) == "2"
    with pytest.raises(TypeError, match="cannot change"):
        table["trees"][0]["apple"] = 1
    solution.verify()


def test_stages_and_points_take_a_dict():
    value = solve(orchard_in_tuples).value
    staged = tuned(orchard, Tuning(staged_edges=0, whole_edges=0), compile=True, exact=False)
    assert "STAGES" in methods_of(staged) and staged.value == pytest.approx(float(value))
    for compile in (False, True):
        assert is_merged(solution := merged(orchard, compile=compile)) and solution.value == value


def test_a_store_tells_starts_apart(tmp_path):
    solve(orchard, store=tmp_path)
    with pytest.raises(SettingError, match="trees"):
        solve(orchard(trees=Counter(orchard.start[0])), store=tmp_path)


def form(value):
    """A value with the type of each part."""
    parts = [*value.items()] if isinstance(value, dict) else value if isinstance(value, list | tuple) else None
    factory = value.default_factory if type(value) is defaultdict else None
    return type(value), factory, value if parts is None else [*map(form, parts)]


class Hands(NamedTuple):
    mine: list
    theirs: set


@pytest.mark.parametrize(
    "value",
    [
        *([], [[1, False], [0.5]], {3, 0.5}, {"b": [1], "a": {2}}, ([1], (2, {3})), Hands([1], {2}), Counter("aab")),
        *(OrderedDict(b=1, a=2), defaultdict(list, a=[1]), defaultdict(Counter), [frozenset({1}), Fraction(1, 3)]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_rules_get_back_what_they_gave(value, tmp_path):
    @game
    def keeps(t, held=None, left=2):
        return t.again(value if left > 1 else held, left - 1) if left else t.end(int(form(held) == form(value)))

    opened = solve(keeps, store=tmp_path) and solve(keeps, store=tmp_path)
    assert opened.value == opened.at(held=value, left=1).value == 1
    assert opened.table()["held"][1] == value and repr(opened.table()["held"][1]) == repr(value)
    opened.verify()


@game
def first_key(t, seen={}):  # noqa: B006
    if len(seen) == 2:
        return t.end(next(iter(seen)))
    seen[t.chance([key for key in (1, 5) if key not in seen], [3, 1][: 2 - len(seen)])] = True
    return t.again(seen)


def test_dicts_in_other_orders_are_other_positions():
    assert solve(first_key).value == Fraction(3 * 1 + 5, 4)


@game
def twice_over(t, rows=[[0], [0]], members={8, 0}, left=2):  # noqa: B006
    if not left:
        return t.end(rows[1][0] + 10 * next(each for each in members))
    rows[0][0] += 1
    return t.again([rows[0], rows[1]] if left > 1 else rows, {*[0, 8][:: t.chance((1, -1))]}, left - 1)


def test_a_position_is_a_value():
    assert steps_redone_for_equal_graphs(twice_over) == 0
    assert len(listed_plainly(model_of(twice_over)).keys) == 3


@game(canonical=lambda heaps: heaps.sort() or heaps, players=2)
def nim(t, heaps=[3, 2, 4]):  # noqa: B006
    if not any(heaps):
        return t.lose()
    heap = t.choose([i for i, size in enumerate(heaps) if size])
    heaps[heap] -= t.choose(range(1, heaps[heap] + 1))
    return t.pass_turn(heaps)


@impartial
def nim_by_moves(heaps=[3, 2, 4]):  # noqa: B006
    for heap, size in enumerate([*heaps]):
        for heaps[heap] in range(size):
            yield heaps
        heaps[heap] = size


@impartial
def kayles(row=[1] * 5):
    for gap in (1, 2):
        yield from (Sum(row[:at], row[at + gap :]) for at in range(len(row) - gap + 1))


@pytest.mark.parametrize("rules", [nim, nim_by_moves])
def test_nim_with_a_list_of_heaps(rules):
    assert steps_redone_for_equal_graphs(rules) == 0
    for options in ({}, {"compile": True}, {"compile": True, "search": True}):
        assert [solve(rules(heaps=[3, 2, last]), **options).value for last in range(3)] == [1, 0, 1]


def test_a_list_splits_into_a_sum():
    assert [solve(kayles(row=[1] * size)).grundy for size in range(1, 7)] == [1, 2, 3, 1, 4, 3]


@game
def collects(t, hand=[]):  # noqa: B006
    hand.append(t.roll(2))
    hand.append(t.choose((0, 1)))
    return t.again(hand) if len(hand) < 6 else t.end(sum(hand[1::2]))


def test_a_strategy_sees_a_copy_of_the_position_as_the_step_began():
    strategies = {0: lambda decision: decision.position.hand.append(0) or len(decision.position.hand) % 2}
    assert steps_redone_for_equal_graphs(collects, strategies) == 0
    assert solve(collects, strategies=strategies).value == 3
    assert [merged(collects, strategies=strategies, compile=each).value for each in (False, True)] == [3, 3]


def test_floats_in_a_dict_mean_what_was_written():
    @game
    def saves(t, purse={"coins": [0.0]}):  # noqa: B006
        purse["coins"][0] += 0.1
        t.score(1)
        return t.end() if purse["coins"][0] >= 1 else t.again(purse)

    assert solve(saves).value == 10


@pytest.mark.parametrize("made", [lambda: defaultdict(lambda: 1), lambda: (held := []).append(held) or held])
def test_what_cannot_be_frozen_is_refused(made):
    with pytest.raises(RulesError, match="a position cannot hold"):
        solve(game(lambda t, held=0: t.again(made())))


@game
def two_flips(t, hand=[], used=set(), ours={}, theirs={2: 0, 1: 0}, seen=Counter(), cash=[0.1]):  # noqa: B006
    if len(hand) == 2:
        return t.end(0)
    side = t.roll(2)
    return t.again([*hand, side], used | {side}, ours | {side: 0}, theirs, seen + Counter([side]), cash)


@pytest.mark.parametrize(
    ("comparison", "quarters"),
    [
        ("hand == [1, 2]", 1),
        ("hand in ((1, 2), (2, 2))", 2),
        ("hand > [1, 9]", 2),
        ("used == {1, 2}", 2),
        ("ours == theirs", 2),
        ("seen[2] == 2", 1),
        ("3 * sum(cash) == 0.3", 4),
    ],
)
def test_events_compare_fields_as_the_rules_would(comparison, quarters):
    assert solve(two_flips).chance(f"ever({comparison})") == Fraction(quarters, 4)


@pytest.mark.parametrize("start", [[0, 0], {0: 0, 1: 0}, ([0], {"x": 0})])
def test_numbers_inside_a_field_are_proven_to_grow_for_ever(start):
    @game
    def counting(t, steps=0, counts=start):
        (counts[0] if isinstance(counts, tuple) else counts)[0] += 1
        return t.again(steps + 1, counts)

    first = counting.start
    model = model_of(counting)
    second = model.step(first).ending.position
    assert outlook_of(model, (((), first), ((), second))) is Outlook.ENDLESS


def test_an_object_without_equality_in_a_field_is_named():
    class Hero:
        pass

    with pytest.raises(RulesError, match=r"Hero.* equals no copy of itself"):
        solve(game(lambda t, hero=None: t.end(1) if hero else t.again(Hero())))

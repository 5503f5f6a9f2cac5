"""A graph is plain data: it can be written, sent, and read by several threads."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from fractions import Fraction

import pytest
from insides import view_of

from zermelo import game, solve
from zermelo.games import craps, pig
from zermelo.graph.keys import signature
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.store.codec import Codec, NotData
from zermelo.store.folder import Store
from zermelo.store.graphs import graph_entry, graph_from
from zermelo.support.tuning import Context


@game
def mixed(t, word="", seen=(True, None), big=-(2**40)):
    if len(word) == 6:
        return t.end(word.count("a"))
    return t.again(word + t.chance("ab"), (t.flip(), None), big + 1)


@game
def sets_and_shares(t, left=frozenset("abc"), share=Fraction(1)):
    return t.again(left - {t.chance(left)}, share / 2) if left else t.end(share)


@game
def sets(t, left=frozenset({1, 2, 3})):
    return t.again(left - {t.chance(left)}) if left else t.end(1)


def graph_of(rules, compile):
    return view_of(solve(rules, compile=compile)).solved.graph


def through_disk(graph, folder):
    store = Store.open(folder, {})
    store.write("graph", *graph_entry(graph, Codec({}))[:2])
    return graph_from(store.read("graph", writable=True), graph.origin, Codec({}))


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("send", [through_disk, lambda graph, _: pickle.loads(pickle.dumps(graph))])
@pytest.mark.parametrize(
    ("rules", "value"),
    [(pig(goal=10), "7776/10961"), (craps, "244/495"), (mixed, "3"), (sets_and_shares, "1/8"), (sets, "1")],
)
def test_a_graph_is_solved_after_it_is_read_back(rules, value, send, compile, tmp_path):
    graph = graph_of(rules, compile)
    back = send(graph, tmp_path)
    assert [(key, signature(key)) for key in back.keys] == [(key, signature(key)) for key in graph.keys]
    assert [back.keys.find(key) for key in graph.keys] == list(range(len(graph.keys)))
    solved = solve_graph(back, OWN_PAYOFF, True, Context())
    worth = solved.arithmetic.lower(solved.worth(back.node_of(rules.start, 0), 0))
    assert worth + solved.goal.base == Fraction(value)


@pytest.mark.parametrize("rules", [pig(goal=20), mixed, sets], ids=repr)
def test_positions_are_the_same_in_a_row_and_one_by_one(rules):
    keys = graph_of(rules, True).keys
    assert [*map(signature, keys)] == [signature(keys[number]) for number in range(len(keys))]


def test_threads_share_the_positions_of_a_compiled_graph():
    keys = graph_of(pig(goal=20), True).keys
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: [keys.find(key) for key in keys], range(8))
    assert list(found) == [list(range(len(keys)))] * 8


def test_a_position_that_is_no_data_is_refused():
    sky = Enum("Sky", "SUN").SUN
    with pytest.raises(NotData, match="SUN"):
        graph_entry(graph_of(game(lambda t, sky=sky: t.end()), False), Codec({}))

"""Go through the events of the steps whose ways merge at points: each event once, and by a shortest way."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from zermelo.explore.merging.assembly import PointTable
from zermelo.graph.graph import CHANCE, Graph
from zermelo.model.points.offers import Offers
from zermelo.model.tree import Event, Tree
from zermelo.rules.following import Offer
from zermelo.support.kernel import Array

if TYPE_CHECKING:
    from zermelo.solution.graphs.view import View

_NEAR = 4  # events before a decision, for which passes over whole arrays are quicker than a search


class Placed(NamedTuple):
    """An event of a step and its node, with the last place before it, the ways since, and a shortest way."""

    event: Event | Offer
    node: int
    place: Any
    ways: tuple[int, ...]
    events: tuple[Any, ...]


class StepEvents:
    """Walks the steps of a view's graph. It meets every event, or else only the decisions of free players.

    The graph says where an option leads. So where all lead straight to points, the rules are only asked for the
    options' names, and not even for those unless a decision or a shortest way needs them.
    """

    def __init__(self, view: View, only_decisions: bool) -> None:
        view.graphs.check_unchanged()
        graph, self._graphs, self._only_decisions = view.solved.graph, view.graphs, only_decisions
        points, game = graph.points, view.graphs.models.point_game
        assert isinstance(points, PointTable) and game is not None
        self._graph, self._keys, self._fields = graph, points.keys, len(game.fields)
        is_inside = np.ones(graph.network.nodes, np.bool_)
        is_inside[graph.root] = is_inside[0] = False
        is_wanted = _before_decisions(graph, is_inside) if only_decisions else is_inside
        numbers = np.full(graph.network.nodes, -1, np.int32)  # of the key of the point at each node, if it has one
        numbers[points.root] = np.arange(len(points.root))
        has_unlisted = np.zeros_like(is_inside)  # whether an edge leads to a wanted node that has no key
        has_unlisted[graph.network.source[(is_wanted & (numbers < 0))[graph.network.target]]] = True
        self._is_wanted, self._numbers, self._has_unlisted = is_wanted.data, numbers.data, has_unlisted.data
        # A strategy's answers are no part of an offer, and the steps of a stored graph must be compared with the rules.
        self._offers = None if view.graphs.request.strategies or graph is view.graphs.opened else Offers(game)
        self._met: set[int] = set()

    def of(self, view: View) -> Iterator[Placed]:
        """The events of the step at a view's position, nearest first.

        Where every event is met, those that an earlier step has met are left out.
        """
        graph, is_wanted, numbers = self._graph, self._is_wanted, self._numbers
        first, target, chooser = graph.network.first.data, graph.network.target.data, graph.chooser.data
        player, met = view.player if graph.tracks_players else 0, set() if self._only_decisions else self._met
        offers, keys, only_decisions = self._offers, self._keys, self._only_decisions
        if (start := self._start(view, player)) is None:
            return
        met.add(start[1])
        pending: list[Any] = [(*start, (), ())]  # each is a `Placed`, but for its event, which is yet to be found
        for index, (tree, node, place, ways, events) in enumerate(pending):
            pending[index], new = None, []
            for edge, onward in enumerate(targets := target[first[node] : first[node + 1]]):
                if is_wanted[onward] and onward not in met:
                    met.add(onward)
                    new.append((edge, onward))
            is_shown = chooser[node] != CHANCE or not only_decisions
            if not (new or is_shown):
                continue
            if not isinstance(tree, Event):
                place, ways = tree.ending.position if tree else keys[numbers[node]][: self._fields], ()
                state: Any = place[-1]
                offer = offers.at(state) if offers and not self._has_unlisted[node] else None
                tree = offer or self._graphs.tree_at(player, place)
            if is_shown:
                yield Placed(tree, node, place, ways, events)
            if len(targets) < len(tree.options):  # the graph has no edge for an outcome that cannot happen
                possible = [way for way, chance in enumerate(tree.chances) if chance]
                new = [(possible[edge], onward) for edge, onward in new]
            for way, onward in new:
                child = None if type(tree) is Offer else tree.children[way]
                pending.append((child, onward, place, (*ways, way), (*events, tree.options[way])))

    def _start(self, view: View, player: int) -> tuple[Tree | None, int, Any] | None:
        """What the rules give at a position if they must be run, the node of its first event, and the place before."""
        graph = self._graph
        tree, place, node = None, None, graph.network.target.data[graph.network.first.data[view.node]]
        if not (self._offers and self._offers.opens_at_a_point):
            held = graph.keys[bisect_left(graph.root.data, view.node)][: len(view.position)]  # in the graph's order
            if isinstance(tree := self._graphs.tree_at(player, place := (*held, None)), Event):
                return tree, view.node, place
        return (tree, node, place) if self._is_wanted[node] else None


def _before_decisions(graph: Graph, is_inside: Array) -> Array:
    """Among the nodes inside steps, those from which a decision can come before the step is over."""
    network, found = graph.network, is_inside & graph.decides
    for _ in range(_NEAR):
        nearer = network.source[found[network.target]]
        if not len(nearer := nearer[is_inside[nearer] & ~found[nearer]]):
            return found
        found[nearer] = True
    return found | is_inside & network.attract(is_inside[network.target], found[network.target])[0]

"""A solved graph for writing out. It stores no options or outcomes, so each step is run again to name its edges."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.graph.graph import CHANCE
from zermelo.model.tree import Event
from zermelo.rules.following import Offer
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.graphs.agreement import agrees, out_of_order
from zermelo.solution.graphs.placing import possible
from zermelo.solution.graphs.step_events import StepEvents
from zermelo.solution.graphs.tables import views
from zermelo.solution.graphs.view import View


class NamedNode(NamedTuple):
    """A node, what its chooser sees, and each edge's option or outcome: None for beliefs and for a certain step."""

    node: int
    seeing: Any
    options: list[Any] | None


class DrawnStep:
    """The step at one position of the graph, whose first node is `node`."""

    def __init__(self, view: View, named: list[NamedNode] | None = None) -> None:
        self._named = named  # where ways are merged: the nodes from this position's to the next one's
        self._view, self.position, self.player, self.node = view, view.position, view.player, view.node

    def value(self) -> Any:
        """The objective there."""
        return self._view.expectations.value()

    def nodes(self) -> Iterator[NamedNode]:
        """Each node of the step."""
        if self._named is not None:
            yield from self._named
            return
        graph, graphs = self._view.solved.graph, self._view.graphs
        real = graphs.tree(self.position, self.player)
        tree = graphs.model.revealed(self.position, real).tree
        if not isinstance(tree, Event):
            yield NamedNode(self.node, EVERYTHING, None)
            return
        if graph is graphs.opened and not agrees(graph, graphs.model, tree, self.node, self._view.seat):
            raise out_of_order(graph)
        pending = [(tree, self.node)]
        for event, node in pending:
            yield NamedNode(node, event.seeing, None if tree is not real and event.seat == CHANCE else _possible(event))
            targets = graph.network.target[list(graph.edges(node))].tolist()
            pending += [pair for pair in zip(possible(event), targets, strict=True) if isinstance(pair[0], Event)]


class Diagram:
    """The graph, a mask of its `best` edges, and the node at which the solution stands."""

    def __init__(self, view: View) -> None:
        self._view, self.game, self.start = view, view.game, view.node
        self.seat = view.seat  # the viewer's, in the graph
        self.graph, self.best = view.solved.graph, view.solved.play.best

    def steps(self) -> Iterator[DrawnStep]:
        """The step at each position, in order."""
        if self.graph.points is None:
            return map(DrawnStep, views(self._view))
        events = StepEvents(self._view, only_decisions=False)
        options = {each.node: _possible(each.event) for view in views(self._view) for each in events.of(view)}
        stops = [*self.graph.root[1:].tolist(), self.graph.network.nodes]
        return (
            DrawnStep(view, [NamedNode(node, EVERYTHING, options.get(node)) for node in range(view.node, stop)])
            for view, stop in zip(views(self._view), stops, strict=True)
        )


def _possible(event: Event | Offer) -> list[Any]:
    return [each for at, each in enumerate(event.options) if event.chances is None or event.chances[at]]

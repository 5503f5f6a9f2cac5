"""Match the real step at a position to the nodes of a graph, which store no options or outcomes.

Under `canonical` the graph may hold only a mirror image of the step, with its options in another order. The same
goes for an equal frozenset that was built in another way.
"""

from typing import Any

from zermelo.graph.graph import CHANCE, END
from zermelo.graph.keys import is_reordered
from zermelo.model.revealing import Revealed, Situation
from zermelo.model.tree import Event, Leaf, Tree, walk
from zermelo.rules.game import Position, is_hashable
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.graphs.agreement import agrees, out_of_order
from zermelo.solution.graphs.branchings import Branchings
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solvers.quantities import ENDING, PAYOFF, Quantity
from zermelo.solvers.solved import Moment, Solved


class Step:
    """The step at a real position, and how its decisions are played."""

    def __init__(
        self,
        graphs: SolvedGraphs,
        solved: Solved,
        node: int,
        position: Position,
        player: int,
        point: Tree | None = None,
    ) -> None:
        """Given a `point` at which ways are merged, and its node, it is only the part from there to the next ones."""
        key = graphs.model.key(position, player)
        solved, node = solved.around(node, key)
        whole = graphs.tree_unless_crowded(position, player) if solved.graph.points is None else None
        if solved.graph.points is None and whole is None:
            solved, node = graphs.find_merged(position, player, solved)
        self.graphs, self.solved, self.position = graphs, solved, position
        self.player = player if graphs.model.tracks_players else 0
        is_merged = solved.graph.points is not None
        if is_merged:
            self.tree = point or graphs.merged_tree(position, player)
        else:
            self.tree = whole or graphs.tree(position, player)
        if is_merged and point is None:
            self.solved, node = first_event(graphs, solved, node, position, player)
        self.off_path: dict[int, tuple[int, list[int]]] = {}  # by a decision's id: the option played, and the best
        revealed = Revealed(self.tree) if is_merged else graphs.model.revealed(position, self.tree)
        shape, self.situations = revealed.tree, revealed.situations
        if self.situations and graphs.request.strategies:
            _add_unreached(self.tree, self.situations)
        self._places: dict[int, tuple[int, list[int]]] = {}  # by a decision's id: its node, and each option's edge
        held = position if is_merged else solved.graph.position_of(node)
        self._is_mirrored = not is_merged and (
            (graphs.model.uses_symmetry and held != position) or is_reordered(held, position)
        )
        if solved.graph is graphs.opened and not (is_merged or self._is_mirrored):
            self._is_mirrored = not agrees(solved.graph, graphs.model, shape, node, self.player)
        mirrors = (_Mirror(self, in_order) for in_order in [True] * (graphs.game._alike.listed is not None) + [False])
        if self._is_mirrored and _has_decision(shape) and not any(x.place(shape, node, self._places) for x in mirrors):
            own, node = graphs.find_itself(position, player, solved)
            self.solved, node = own.around(node, key)
            self._is_mirrored = False
            if self.solved.graph is graphs.opened and not agrees(
                self.solved.graph, graphs.model, shape, node, self.player
            ):
                raise out_of_order(solved.graph)
            if self.solved.graph.points is not None:
                self.__init__(graphs, self.solved, node, position, player)  # type: ignore[misc]
                return
        if not self._is_mirrored:
            self._place(shape, node)
        self.node = node

    def holds(self, event: Event) -> bool:
        """Whether the graph has this event. It lacks those past a move that a fixed strategy never plays."""
        if event.chances is not None and (self.situations or self._is_mirrored):
            return True  # such a step has only its free decisions placed
        return id(event) in self.situations or id(event) in self._places

    def event_after(self, ways: tuple[int, ...]) -> Event:
        """The event that the step comes to once its first events have gone these ways."""
        part: Any = self.tree
        for way in ways:
            part = part.children[way]
        return part

    def played(self, decision: Event) -> int:
        """The index of the option that is played at a free decision."""
        node, edges = self._place_of(decision)
        choice, solved = int(self.solved.play.choice[node]), self.solved
        if self._is_mirrored and not solved.graph.has_chance:
            # An earlier option of the real position may stand in, if no answer can tell the two apart.
            totals_ahead = self._totals(choice)
            for index, edge in enumerate(edges):
                if totals_ahead is not None and solved.play.best[edge] and self._totals(edge) == totals_ahead:
                    return index
        return edges.index(choice)

    def node_of(self, decision: Event) -> int:
        """The node of a free decision that the graph holds."""
        return self._place_of(decision)[0]

    def best(self, decision: Event) -> list[int]:
        """The indices of the best options at a free decision."""
        return [index for index, edge in enumerate(self._place_of(decision)[1]) if self.solved.play.best[edge]]

    def ties_matter(self, part: Tree) -> bool:
        """Whether ties change payoffs from a part of the step on; from its start, for chance among secrets."""
        situation, matter = self.situations.get(id(part)), self.solved.play.ties_matter
        place = self._places.get(id(part if situation is None else situation.decision))
        return matter is not None and matter(self.node if place is None else place[0])

    def _place_of(self, decision: Event) -> tuple[int, list[int]]:
        situation = self.situations.get(id(decision))
        return self._places[id(decision if situation is None else situation.decision)]

    def _place(self, shape: Tree, node: int) -> None:
        graph = self.solved.graph
        pending = [(shape, node)]
        while pending:
            part, node = pending.pop()
            if isinstance(part, Event) and (part is shape or not part.is_point):
                edges = list(graph.edges(node))
                self._places[id(part)] = node, edges
                pending += zip(possible(part), graph.network.target[edges].tolist(), strict=True)

    def _totals(self, edge: int) -> list[Any] | None:
        """Every total of the one play that follows an edge, or None if it never ends."""
        solved, graph = self.solved, self.solved.graph
        effect, target = graph.labels[graph.label[edge]].effect, int(graph.network.target[edge])
        seats = range(graph.players)
        totals = [(ENDING, 0), *((PAYOFF, seat) for seat in seats)]
        totals += [(Quantity(name, mover), 0) for name in graph.tallies for mover in seats]
        totals_ahead = []
        for quantity, seat in totals:
            rest = solved.mean(Moment(quantity), target, (seat - effect.turn) % graph.players, precise=True)
            totals_ahead.append(rest + solved.arithmetic.lift(solved.goal.amount(quantity, effect, seat)))
            if not totals_ahead[0]:
                return None
        return totals_ahead


def first_event(graphs: SolvedGraphs, solved: Solved, root: int, position: Position, player: int) -> tuple[Solved, int]:
    """Where ways are merged, the graph and node of a step's first event. An equal frozenset may lead to another."""
    tree = graphs.tree_at(player if solved.outline.tracks_players else 0, (*position, None))
    place = tree.ending.position if isinstance(tree, Leaf) else None
    if place is not None and place[-1] is not None:
        solved, node = graphs.find_point(place, position, player, solved)
        return solved.around(node)
    if isinstance(tree, Event) and solved is solved.outer and is_reordered(solved.outline.position_of(root), position):
        solved = graphs.add([(position, player)], solved.exact)
        return solved.around(solved.outline.root_of(0))
    return solved, root


def _add_unreached(tree: Tree, situations: dict[int, Situation]) -> None:
    """A chooser who cannot see that a fixed strategy has strayed believes and plays as if it had not."""
    known = {(each.decision.seat, each.seen): each for each in situations.values() if is_hashable(each.seen)}
    pending: list[tuple[Any, tuple[Any, ...], tuple[Any, ...]]] = [(tree, (), ())]
    while pending:
        part, events, seen = pending.pop()
        if not isinstance(part, Event):
            continue
        if is_free := part.chances is None:
            seen = events if part.seeing is EVERYTHING else (*seen, part.seeing)
            alike = known.get((part.seat, seen)) if part.seeing is not EVERYTHING and is_hashable(seen) else None
            if alike and alike.decision.options == part.options:
                situations.setdefault(id(part), alike)
        for option, child in zip(part.options, part.children, strict=True):
            pending.append((child, (*events, option), (*seen, option) if is_free else seen))


def _has_decision(tree: Tree) -> bool:
    return any(isinstance(part, Event) and part.chances is None for part, _ in walk(tree))


def possible(event: Event) -> list[Any]:
    """The children of an event that can happen."""
    if event.chances is None:
        return event.children
    return [child for child, chance in zip(event.children, event.chances, strict=True) if chance]


class _Mirror(Branchings):
    """Numbers the parts of a real step too. With options `in_order`, the first-listed of tied ones stays the first."""

    def __init__(self, step: Step, in_order: bool) -> None:
        super().__init__(step.solved.graph, in_order)
        self.step = step

    def place(self, part: Tree, node: int, places: dict[int, tuple[int, list[int]]]) -> bool:
        """Fill in `places` and return True, if the step is a mirror image of the node's."""
        if isinstance(part, Leaf):
            return True
        if self._of_part(part) != self.of_node(node):
            return False
        choice = int(self.step.solved.play.choice[node])
        by_number = {self.of_edge(edge): edge for edge in (*self.graph.edges(node), choice)}
        edges = [by_number[self._of_part(child)] for child in possible(part)]
        places[id(part)] = node, edges
        targets = self.graph.network.target[edges].tolist()
        return all(self.place(child, target, places) for child, target in zip(possible(part), targets, strict=True))

    def _of_part(self, part: Tree) -> int:
        model, player = self.step.graphs.model, self.step.player
        if isinstance(part, Leaf):
            key = model.key_after(part.ending, player)
            number = None if key is None else self.graph.keys.find(key)
            target = END if key is None else None if number is None else int(self.graph.root[number])
            return self.number((model.effect(part, player, True), target))
        if part.chances is None:
            seat = (part.seat + player) % self.graph.players
            return self.branching(seat, [(1, self._of_part(child)) for child in possible(part)])
        chances = [chance for chance in part.chances if chance]
        return self.branching(CHANCE, list(zip(chances, map(self._of_part, possible(part)), strict=True)))

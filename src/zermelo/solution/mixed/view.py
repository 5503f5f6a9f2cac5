"""A real point in the play of a game with secrets."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from flint import arb

from zermelo.algebra.arithmetic import Element
from zermelo.errors import Unsupported
from zermelo.explore.secrets.steps import Fork, parts_of
from zermelo.graph.effects import NOTHING, Effect, effect_of
from zermelo.graph.graph import CHANCE, END
from zermelo.graph.rounds import Node
from zermelo.model.tree import Leaf, Tree, first_alike
from zermelo.rules.at_once import is_midway
from zermelo.rules.game import as_key, brief
from zermelo.rules.secrets import is_plain
from zermelo.solution.graphs.expectations import Branch, Expectations, is_narrow
from zermelo.solution.graphs.navigation import BaseView, by_move
from zermelo.solution.knowledge import LookAlikes, World
from zermelo.solution.mixed.solved import Played, SolvedGame
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.methods import unprovable

# A node that play may be at, its chance, and how many entries of its step's log lie behind the view.
Start = tuple[Node, Element, int]


class MixedView(BaseView):
    """A node in the tree of a round: the stretch of play from one belief that all players share to the next.

    `state` numbers the real position and player on turn. States whose steps are the same share their nodes, so
    `node.state` may be another.
    """

    def __init__(self, played: Played, node: Node, state: int) -> None:
        self.played, self.node, self.state = played, node, state
        self.solved, self.game, self.request = played.solved, played.solved.game, played.solved.request
        self.position, self.player, _ = self.solved.explored.steps.place(state)
        self.fork: Fork | None = node.part if type(node.part) is Fork else None

    @staticmethod
    def from_state(solved: SolvedGame, state: int) -> MixedView:
        """The view from a state in which all know that play is."""
        return MixedView(*solved.start_of(solved.explored.beliefs.certain(state), state), state)

    # Where play stands.

    @cached_property
    def passed(self) -> list[Node]:
        """The nodes that the events of this step have led to, this one last."""
        nodes, node = [], self.node
        while node.parent is not None and type(node.parent.part) is Fork:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    @property
    def events(self) -> tuple[Any, ...]:
        """The outcomes and moves of this step so far."""
        return tuple(map(option_to, self.passed))

    @property
    def starts_round(self) -> bool:
        """Whether a round starts here."""
        return self.node.parent is self.played.tree.root

    @property
    def is_known(self) -> bool:
        """Whether a step starts here, from a position that all know."""
        return self.starts_round and len(self.played.tree.root.children) == 1

    @property
    def is_free(self) -> bool:
        """Whether a player decides here with no fixed strategy."""
        return self.fork is not None and self.node.weights is None

    @cached_property
    def point(self) -> Tree:
        """The next event, or the end of the step."""
        return self.fork.event if self.fork else Leaf(self.node.part.ending, self.node.part.log)

    def follow(self, index: int) -> MixedView:
        node = self.node if self.fork is None else self.node.children[self.way_of(index)]
        if node.effect is None or (onward := self.played.onward(node)) is None:
            return MixedView(self.played, node, self.state)
        return MixedView(*onward, node.part.target)

    def way_of(self, index: int) -> int:
        """The branch that an option takes."""
        assert self.fork is not None
        options, ways = self.fork.event.options, self.fork.event.ways
        if type(ways) is range:
            return index
        if (first := index if index in ways else first_alike(options)[index]) not in ways:
            raise Unsupported(
                f"The fixed strategy never plays {brief(options[index])} here, so nobody has a belief about what "
                "follows. Give it a small chance in the strategy."
            )
        return ways.index(first)

    # What the chooser knows.

    def has_secrets(self) -> bool:
        """Whether this step keeps anything from anyone, other than a move that is made at the same time."""
        forks = (each for each in parts_of(step_start(self.node).part) if isinstance(each, Fork))
        return bool(self.game.hidden) or not all(is_plain(fork.event.seeing) for fork in forks)

    def look_alikes(self) -> LookAlikes | None:
        """The decisions that the chooser cannot tell from this one, if there are any."""
        if self.node.situation is None or len(nodes := self.node.situation.nodes) == 1:
            return None

        def worlds() -> Iterator[World]:
            views = (MixedView(self.played, node, node.state) for node in nodes)
            return ((each.position, each.player, each.events) for each in views)

        chance = next((chance for node, chance, _ in self._starts if node is self.node), 0)
        return LookAlikes((self.played.number, nodes[0].number), worlds, chance)

    def believed(self) -> list[tuple[MixedView, Element]]:
        """The points that play may be at, for all that the chooser knows, with their chances."""
        own = step_start(self.node).parent is self.played.tree.root
        return [
            (MixedView(self.played, node, self.state if own and node.state == self.node.state else node.state), chance)
            for node, chance, _ in self._starts
        ]

    # What is played.

    def shares(self) -> dict[int, Any]:
        """The exact chance of each option that is played or can happen, by its index."""
        ways = () if self.fork is None else self.fork.event.ways
        pairs = zip(ways, self.played.shares(self.node), strict=False)
        return {index: self.solved.arithmetic.lower(share) for index, share in pairs if share}

    def mix(self, with_zeros: bool = False) -> dict[Any, Any]:
        """The chance of each option at a decision."""
        return {} if self.fork is None or self.fork.player == CHANCE else self._chances(with_zeros)

    def outcomes(self) -> dict[Any, Any]:
        return {} if self.fork is None or self.is_free else self._chances(False)

    def move(self) -> Any:
        if self.fork is None or self.fork.player == CHANCE or len(shares := self.shares()) > 1:
            return None
        return self.fork.event.options[next(iter(shares))]

    def moves(self) -> dict[Any, Any]:
        """Each option's value to the chooser; for a fixed strategy, of those that it plays."""
        if self.fork is None or self.fork.player == CHANCE:
            return {}
        return by_move((self.fork.event.options[index], self.move_value(index)) for index in self.fork.event.ways)

    def move_value(self, index: int) -> Any:
        assert self.fork is not None
        key = self.node.situation, self.way_of(index)
        if key not in self.played.known:
            self.played.known[key] = self._value(self._past(key[1]), self.fork.event.seat, is_objective=True)
        return self.played.known[key]

    def value_if_known(self, index: int, seat: int) -> Any:
        starts = [(self.node.children[self.way_of(index)], self.solved.one, self.log_behind)]
        return self._in_chain(starts).value(seat) if self.game.hidden else self._value(starts, seat, is_objective=True)

    @property
    def log_behind(self) -> int:
        """How many entries of the step's log were written before the last event."""
        return _behind(self.node)

    def best(self) -> tuple[Any, ...]:
        """The options that do best against the others' strategies; for a fixed strategy, those that it plays."""
        return tuple([self.fork.event.options[index] for index in self._best()]) if self.fork else ()

    def ties_matter(self) -> bool:
        """Whether, at this decision, another of the best options would change someone else's payoff."""
        if self.fork is None or not self.is_free or len(best := self._best()) < 2:
            return False
        for seat in set(range(self.game.players)) - {self.fork.event.seat}:
            first, *others = [self._value(self._past(self.way_of(index)), seat) for index in best]
            if not all(self._is_close(first, each) for each in others):
                return True
        return False

    # What lies ahead.

    def value(self) -> Any:
        return self._value(self._starts, None, is_objective=True)

    def value_of_round(self) -> Any:
        """The objective from the start of the round, for someone who knows only what all do."""
        root = self.played.tree.root
        starts = [(node, share, 0) for node, share in zip(root.children, self.played.shares(root), strict=True)]
        return self._value(starts, None, is_objective=True, is_average=True)

    def payoff(self, seat: int) -> Any:
        return self._value(self._starts, seat)

    @cached_property
    def expectations(self) -> Expectations:
        return self._in_chain(self._starts)

    def ways(self) -> list[tuple[Element, Effect, Node]]:
        """Each way that the rest of the step can go from this very node: its chance, what it does, and its end."""
        return self._ahead([(self.node, self.solved.one, _behind(self.node))])

    def present(self, number: Any) -> Any:
        """An element or a ball as the kind of answer that the solution gives."""
        if isinstance(number, arb):
            if not is_narrow(number):
                raise unprovable()
            return float(number.mid()) + 0.0
        lowered = self.solved.arithmetic.lower(number)
        return lowered if self.solved.exact else float(lowered)

    def _chances(self, with_zeros: bool) -> dict[Any, Any]:
        assert self.fork is not None
        choice = self.fork.event
        totals: dict[Any, Any] = {}
        for index, share in zip(choice.ways, self.played.shares(self.node), strict=True):
            if with_zeros or share:
                key = as_key(choice.options[index])
                totals[key] = totals[key] + share if key in totals else share
        return {key: self.present(share) for key, share in totals.items()}

    def _best(self) -> list[int]:
        """The indices of the best options, among them all that are played: off the others' path any reply is best."""
        assert self.fork is not None
        if self.fork.player == CHANCE:
            return []
        played, ways, objective = self.shares(), self.fork.event.ways, self.solved.explored.objective
        if not self.is_free:
            return list(played)
        values = list(map(self.move_value, ways))
        top = (min if objective.minimize else max)(values)
        return [at for at, value in zip(ways, values, strict=True) if at in played or self._is_close(value, top)]

    def _is_close(self, one: Any, other: Any) -> bool:
        if one == other or self.solved.exact:
            return bool(one == other)
        return bool(abs(one - other) <= 2 * ERROR_BOUND * max(1, min(abs(one), abs(other))))

    @cached_property
    def _starts(self) -> list[Start]:
        """The nodes that the chooser thinks possible. If the others' strategies never lead to this decision, those
        are the nodes that take the fewest departures from them."""
        situation, one = self.node.situation, self.solved.one
        if situation is None or len(situation.nodes) == 1:
            return [(self.node, one, _behind(self.node))]
        if situation not in self.played.known:
            reaches = [self._reach(node, situation.player) for node in situation.nodes]
            fewest = min(departures for departures, _ in reaches)
            pairs = zip(situation.nodes, reaches, strict=True)
            likely = [(node, chance) for node, (departures, chance) in pairs if departures == fewest]
            total = sum(chance for _, chance in likely)
            self.played.known[situation] = [(node, chance / total, _behind(node)) for node, chance in likely]
        return self.played.known[situation]

    def _reach(self, node: Node, player: int) -> tuple[int, Element]:
        departures, chance = 0, self.solved.one
        while (parent := node.parent) is not None:
            if parent.weights is not None:
                chance = chance * self.solved.arithmetic.lift(parent.weights[node.way])
            elif parent.situation is not None and parent.situation.player != player:
                share = self.played.shares(parent)[node.way]
                departures, chance = (departures, chance * share) if share else (departures + 1, chance)
            node = parent
        return departures, chance

    def _past(self, way: int) -> list[Start]:
        return [(node.children[way], chance, behind) for node, chance, behind in self._starts]

    def _ahead(self, starts: list[Start]) -> list[tuple[Element, Effect, Node]]:
        """Each way that the rest of the step can go: its chance, what it does, and its end."""
        is_over, ways = self.fork is None and bool(self.passed), []
        for start, weight, behind in starts:
            for chance, end in self.played.ends(start):
                way, effect = end.part, end.part.effect
                if behind or is_over:
                    verb, seat, position = way.ending
                    is_step = not is_over and not is_midway(position)
                    effect = effect_of(way.log[behind:], verb, seat, is_step, self.game.players, self.player)
                ways.append((weight * chance, effect, end))
        return ways

    def _value(
        self, starts: list[Start], seat: int | None, is_objective: bool = False, is_average: bool = False
    ) -> Any:
        """A seat's payoff, or the objective, from some nodes on.

        The solver's own values are averages over beliefs, so they serve only where no secret is taken as known.
        """
        solved, explored = self.solved, self.solved.explored
        is_average |= self.is_free and self.fork is not None and self.fork.player in explored.deciders
        if self.game.hidden and not is_average and not self.is_known:
            ahead = self._in_chain(starts)
        elif solved.alone is not None:
            lower, roots = solved.arithmetic.lower, explored.alone.roots
            branches = [
                Branch(lower(chance), effect, solved.alone, END if end.exit is None else roots[end.exit])
                for chance, effect, end in self._ahead(starts)
            ]
            ahead = Expectations(solved.alone, branches, self.player, self._describe)
        else:
            player, lift = (self.player + (seat or 0)) % self.game.players, solved.arithmetic.lift
            if self.is_known and starts is self._starts:
                return self.present(solved.profile.worth(self.played.number, player))
            ways = self._ahead(starts)
            return self.present(
                sum(p * (self.played.worth_after(end, player) + lift(effect.payoff(player))) for p, effect, end in ways)
            )
        return ahead.value(seat) if is_objective else ahead.payoff(seat or 0)

    def _in_chain(self, starts: list[Start]) -> Expectations:
        lower, (first, _, _) = self.solved.arithmetic.lower, starts[0]
        if len(starts) == 1 and first is self.node and not self.passed:
            chain, (node,) = self.solved.in_chain([(self.played, first)])
            return Expectations(chain, [Branch(1, NOTHING, chain, node)], self.player, self._describe)
        ways = self._ahead(starts)
        places = [self.played.onward(end) for _, _, end in ways]
        wanted = [place for place in places if place] or [(self.played, step_start(first))]
        chain, nodes = self.solved.in_chain(wanted)
        following = iter(nodes)
        branches = [
            Branch(lower(chance), effect, chain, END if place is None else next(following))
            for (chance, effect, _), place in zip(ways, places, strict=True)
        ]
        return Expectations(chain, branches, self.player, self._describe)


def step_start(node: Node) -> Node:
    """The first node of the step that a node lies in."""
    while node.parent is not None and type(node.parent.part) is Fork:
        node = node.parent
    return node


def option_to(node: Node) -> Any:
    """The outcome or move that leads to a node."""
    assert node.parent is not None
    choice = node.parent.part.event
    return choice.options[choice.ways[node.way]]


def _behind(node: Node) -> int:
    before = node.parent and node.parent.part
    return len(before.log) if type(before) is Fork else 0

"""Unfold the tree of a round: the play from one shared belief, the chances of the hidden states, to the next.

After each step, the histories that some player cannot tell apart are taken together. If everyone's knowledge there,
even pooled, leaves one and the same belief about the state, then nothing that a player remembers can help them and
the odds do not depend on anyone's strategy. The round ends there, and another starts from that belief.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.errors import TooLarge
from zermelo.explore.secrets.beliefs import Beliefs
from zermelo.explore.secrets.steps import Fork, Way
from zermelo.graph.graph import CHANCE
from zermelo.graph.rounds import Node, Round, Situation

MOST_NODES = 3_000_000  # of one round
_MOST_RETURNS = 3  # to the same states within a round


class _History(NamedTuple):
    """A node, its chance, and for each player a number for all that they know and their last decision."""

    node: Node
    chance: Any
    known: tuple[int, ...]
    last: tuple[Any, ...]


def unfold(beliefs: Beliefs, number: int, whole: bool = False) -> Round:
    """The round that starts from a belief; if `whole`, as far as the end of the game."""
    return _Unfolding(beliefs, whole).round(number)


class _Unfolding:
    def __init__(self, beliefs: Beliefs, whole: bool) -> None:
        self.beliefs, self.steps, self.whole = beliefs, beliefs.steps, whole
        self.deciders = sorted(self.steps.deciders)
        self.knowledge: dict[Any, int] = {}
        self.situations: dict[Any, Situation] = {}
        self.nodes = 0

    def round(self, number: int) -> Round:
        belief, steps, players = self.beliefs[number], self.steps, self.steps.game.players
        root, total = Node(None, 0, None, belief[0][0]), sum(weight for _, weight in belief)
        root.weights = [Fraction(1) * weight / total for _, weight in belief]
        root.children = [Node(root, way, steps.tree(state), state) for way, (state, _) in enumerate(belief)]
        pairs = zip(root.children, belief, strict=True)
        starts = [_History(node, weight, (-1,) * players, (None,) * players) for node, (_, weight) in pairs]
        pending: list[tuple[list[_History], tuple[frozenset[int], ...]]] = [(starts, ())]
        while pending:
            histories, passed = pending.pop()
            ends = self._through_step(histories)
            if not (steps.game.hidden and self.deciders) and not self.whole:
                for end in ends:
                    end.node.exit = self.beliefs.certain(end.node.part.target)
                continue
            for group in self._groups(ends):
                if self.whole or not self._ends_round(group):
                    states = frozenset([each.node.part.target for each in group])
                    if passed.count(states) >= _MOST_RETURNS:
                        raise self._endless(min(states))
                    pending.append(([self._next_step(each) for each in group], (*passed, states)))
        return Round(root)

    def _through_step(self, pending: list[_History]) -> list[_History]:
        """Grow the tree to the end of the step, and return the ends from which play goes on."""
        ends, knowledge, is_hidden = [], self.knowledge, bool(self.steps.game.hidden)
        pending.reverse()
        while pending:
            node, chance, known, last = here = pending.pop()
            part = node.part
            if type(part) is Way:
                node.effect = part.effect
                if part.target is not None:
                    ends.append(here)
                continue
            state, player, weights = node.state, part.player, part.event.weights
            node.children = children = [Node(node, way, branch, state) for way, branch in enumerate(part.branches)]
            node.weights = weights
            self.nodes += len(children)
            situation = None if player == CHANCE else self._situation(node, part, known[player], last[player])
            for child in reversed(children):
                if type(end := child.part) is Way and end.target is None:
                    child.effect = end.effect
                    continue
                if situation is not None:
                    move = situation, child.way
                    known = (*known[:player], knowledge.setdefault(move, len(knowledge)), *known[player + 1 :])
                    last = (*last[:player], move, *last[player + 1 :])
                share = chance * weights[child.way] if weights and is_hidden else chance
                pending.append(tuple.__new__(_History, (child, share, known, last)))
        if self.nodes > MOST_NODES and self.steps.limits.max_positions is None:
            game = self.steps.game
            raise TooLarge(
                f"{game.source}: In {game.name} the secrets last through more than {MOST_NODES:,} histories. Try "
                "smaller settings, clear the hidden fields once they are shown, or give max_positions= to go on."
            )
        return ends

    def _situation(self, node: Node, fork: Fork, known: int, last: Any) -> Situation:
        is_free = fork.event.weights is None
        key = (fork.player, known, fork.look) if is_free else (fork.player, known, fork.look, repr(fork.offer))
        situation = self.situations.get(key)
        if situation is None:
            situation = self.situations[key] = Situation(fork.player, len(fork.branches), is_free, fork.look, last)
        elif is_free:
            self.steps.check_same_options(situation.nodes[0].part, fork, node.state)
        situation.nodes.append(node)
        node.situation = situation
        return situation

    def _groups(self, ends: list[_History]) -> Iterator[list[_History]]:
        """The ends, grouped so that each player who decides knows the group that play is in."""
        leaders = list(range(len(ends)))

        def leader(index: int) -> int:
            while leaders[index] != index:
                leaders[index] = index = leaders[leaders[index]]
            return index

        for player in self.deciders:
            firsts: dict[Any, int] = {}
            for index, end in enumerate(ends):
                first = firsts.setdefault((end.node.part.public, end.known[player]), index)
                if first != index:
                    leaders[leader(index)] = leader(first)
        groups: dict[int, list[_History]] = {}
        for index, end in enumerate(ends):
            groups.setdefault(leader(index), []).append(end)
        return iter(groups.values())

    def _ends_round(self, group: list[_History]) -> bool:
        classes: dict[Any, list[tuple[int, Any]]] = {}
        for node, chance, known, _ in group:
            classes.setdefault(tuple([known[each] for each in self.deciders]), []).append((node.part.target, chance))
        beliefs = map(self.beliefs.of, classes.values())
        belief = next(beliefs)
        if any(other != belief for other in beliefs):
            return False
        number = self.beliefs.number(belief)
        for end in group:
            end.node.exit = number
        return True

    def _next_step(self, end: _History) -> _History:
        node, chance, known, last = end
        way, knowledge = node.part, self.knowledge
        node.children = (Node(node, 0, self.steps.tree(way.target), way.target),)
        self.nodes += 1
        known = tuple([knowledge.setdefault((each, way.public), len(knowledge)) for each in known])
        return tuple.__new__(_History, (node.children[0], chance, known, last))

    def _endless(self, state: int) -> TooLarge:
        game = self.steps.game
        return TooLarge(
            f"{game.source}: In {game.name} play can come back to {game.describe(self.steps.place(state)[0])} again "
            "and again while a player keeps a secret, so the histories to remember grow for ever. Limit the rounds "
            "in the position, or clear the hidden fields once they are shown."
        )

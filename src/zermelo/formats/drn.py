"""A game with at most one free player as a Markov chain or decision process, in Storm's explicit format.

Each node of the graph is a state. Where the seats turn, it is one for each seat that player 0 can be in.
The format has no rewards on outcomes, so a chance event is rewarded with its mean, which keeps every expected total.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from zermelo.algebra.number_text import exact_text
from zermelo.errors import Unsupported
from zermelo.formats.branches import named_nodes
from zermelo.formats.readers.drn import OWN_MARK
from zermelo.graph.graph import CHANCE, END
from zermelo.model.shared_settings import shared_title
from zermelo.solution.backend import Facts
from zermelo.solution.diagram import Diagram
from zermelo.solution.queries import diagram_of, facts_of
from zermelo.solution.solution import Solution
from zermelo.solvers.quantities import OWN_PAYOFF, Quantity

ROUNDED = "Some numbers in the rules are floats that are no simple fraction, so the file has fractions close to them."

_ENDS = ("win", "lose", "draw")


def several_decide(name: str) -> Unsupported:
    """The refusal of a game with more than one free player."""
    return Unsupported(
        f"A .drn file holds a game of chance or of one player, but in {name} more than one decides. "
        "Fix the others' play with --strategy, or export the strategy as .csv."
    )


def drn_lines(solution: Solution) -> Iterator[str]:
    """The lines of the file."""
    if (facts := facts_of(solution)).is_average:
        raise Unsupported(
            "A .drn file is read for totals, not for a mean a step. Export the strategy as .csv, or solve without "
            "average=True (--average)."
        )
    return _Model(diagram_of(solution), facts).lines()


class _Model:
    """The file's player 0 is whoever is in seat 0 of the view."""

    def __init__(self, diagram: Diagram, facts: Facts) -> None:
        self.diagram, self.graph, self.objective = diagram, diagram.graph, facts.objective
        graph = self.graph
        if len(graph.deciders) > 1 or (graph.deciders and graph.turns):
            raise several_decide(diagram.game.name)
        self.seats = graph.players if graph.turns else 1
        self.first_end = (len(graph.chooser) - 1) * self.seats
        self.ends = ("",) if graph.has_payoffs else _ENDS
        payoffs = ["payoff", *(f"payoff_{player}" for player in range(1, graph.players))]
        self.viewer = diagram.seat
        # Whose objective it is. Under mixed play the graph is of chance alone, and its seats are the view's.
        owner = facts.plays_for_it - (facts.player if facts.is_mixed else self.viewer)
        is_owned = self.objective != OWN_PAYOFF
        player = owner if is_owned else min(graph.deciders, default=self.viewer) - self.viewer
        self.player = player % graph.players
        # Among three, player 0's labels do not tell another player's result, so that result is a reward.
        has_own_result = self.objective.name in _ENDS and self.player and graph.players > 2
        self.results = [self.objective.name] if has_own_result else []
        own = [f"{result}_{self.player}" for result in self.results]
        self.rewards = _identifiers([*payoffs, *own, *reversed(graph.tallies)])
        self._check_endless_play()
        self.nothing = f"[{', '.join('0' * len(self.rewards))}]"
        self.action_head = cache(self._rewards)

    def _check_endless_play(self) -> None:
        """Refuse an objective to which endless play is worth something else than it would be in the file."""
        graph, objective = self.graph, self.objective
        is_half = objective == OWN_PAYOFF and graph.players == 2 and not graph.has_payoffs
        if graph.can_stall and (is_half or (self.results and objective.minimize)):
            raise Unsupported(
                f"In {self.diagram.game.name} play may never end, which is then worth {'1/2' if is_half else '0'}, and "
                'a .drn file cannot say so. Solve with maximize="win" (--maximize win), and export that.'
            )

    def lines(self) -> Iterator[str]:
        graph, first = self.graph, self.graph.network.first
        choices = int((first[1:] - first[:-1])[graph.decides].sum() + (~graph.decides[1:]).sum())
        yield _comment(shared_title(self.diagram.game))
        yield f"{OWN_MARK} {self._aim()}"
        if graph.rounded:
            yield _comment(ROUNDED)
        yield from (f"@type: {'MDP' if graph.deciders else 'DTMC'}", "@parameters", "")
        yield from ("@reward_models", " ".join(self.rewards), "@nr_states", str(self.first_end + len(self.ends)))
        yield from ("@nr_choices", str(choices * self.seats + len(self.ends)), "@model")
        stops = [*graph.root[1:].tolist(), len(graph.chooser)]
        for here, stop in zip(self.diagram.steps(), stops, strict=True):
            decides = graph.decides[here.node : stop].any()
            names = {node: names for node, _, names in named_nodes(self.diagram, here)} if decides else {}
            for node in range(here.node, stop):
                for seat in range(self.seats):
                    is_start = (node, seat) == (self.diagram.start, 0)
                    yield f"state {(node - 1) * self.seats + seat} {self.nothing}{' init' * is_start}"
                    if node == here.node:
                        yield _comment(self.diagram.game.describe(here.position))
                    yield from self._actions(node, seat, names.get(node, []))
        for state, result in enumerate(self.ends, self.first_end):
            yield from (f"state {state} {self.nothing} done {result}".rstrip(), f"\taction stay {self.nothing}")
            yield f"\t\t{state} : 1"

    def _aim(self) -> str:
        """What is played for, in the file's names. Its labels and its first reward are player 0's."""
        graph, name, player = self.graph, self.objective.name, self.player
        way = "minimize" if self.objective.minimize else "maximize"
        if self.results:
            return f"{way} the reward {self.rewards[graph.players]}"
        if name in graph.tallies:
            return f"{way} the reward {self.rewards[-1 - list(graph.tallies).index(name)]}"
        if name == "payoff" and (graph.has_payoffs or player):
            return f"{way} the reward {self.rewards[player]}"
        return f"{way} { ({'win': 'lose', 'lose': 'win'}.get(name, name) if player else name) }"

    def _actions(self, node: int, seat: int, names: list[str]) -> Iterator[str]:
        graph, edges = self.graph, self.graph.edges(node)
        labels, targets = graph.label[edges.start : edges.stop], graph.network.target[edges.start : edges.stop]
        ways = list(zip(labels.tolist(), targets.tolist(), strict=True))
        if graph.chooser[node] == CHANCE:
            actions = [("chance", ways)]
        else:
            actions = [(name, [way]) for name, way in zip(_identifiers(names, "move"), ways, strict=True)]
        for name, outcomes in actions:
            yield f"\taction {name} {self.action_head(tuple(label for label, _ in outcomes), seat)}"
            chances: dict[int, Any] = {}
            for label, target in outcomes:
                state, weight = self._state(label, target, seat), graph.labels[label].weight
                chances[state] = chances[state] + weight if state in chances else weight
            yield from (f"\t\t{state} : {exact_text(chances[state])}" for state in sorted(chances))

    def _state(self, label: int, target: int, seat: int) -> int:
        effect = self.graph.labels[label].effect
        if target == END:
            return self.first_end + (
                _ENDS.index(effect.results[(self.viewer + seat) % self.graph.players]) if effect.results else 0
            )
        return (target - 1) * self.seats + (seat - effect.turn) % self.seats

    def _rewards(self, labels: tuple[int, ...], seat: int) -> str:
        graph, players = self.graph, self.graph.players
        ways = [graph.labels[label] for label in labels]
        seats = [(self.viewer + seat + each) % players for each in range(players)]
        means = [sum(p * effect.payoff(each) for p, effect in ways) for each in seats]
        for result in map(Quantity, self.results):
            means.append(sum(p * result.amount(effect, seats[self.player], players, 0) for p, effect in ways))
        means += [sum(p * effect.count(name) for p, effect in ways) for name in reversed(graph.tallies)]
        return f"[{', '.join(map(exact_text, means))}]"


def _identifiers(names: Iterable[str], kind: str = "tally") -> list[str]:
    """Different names that Storm can read, each as near to the given one as can be."""
    made: dict[str, None] = {}
    for name in names:
        word = re.sub(r"[^A-Za-z0-9_]+", "_", re.sub(r"-(?=\d)", "minus", name)).strip("_")
        word = word if word[:1].isalpha() else f"{kind}_{word}"
        while word in made:
            word += f"_{len(made)}"
        made[word] = None
    return list(made)


def _comment(text: str) -> str:
    return "// " + "".join(each if each.isprintable() else " " for each in text)

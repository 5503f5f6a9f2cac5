"""A game's whole tree, with its information sets, from the rules alone."""

from collections.abc import Iterator
from fractions import Fraction
from operator import add
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.display.content.moves import wording_of
from zermelo.errors import TooLarge, Unsupported, unknown
from zermelo.explore.rounding import check_no_drift
from zermelo.explore.secrets.leaks import check_explored_for_leaks
from zermelo.explore.secrets.steps import Fork, Steps, Way, parts_of
from zermelo.formats.readers.source import distinct
from zermelo.graph.effects import PAYS
from zermelo.graph.graph import CHANCE
from zermelo.model.watchdog import watching_loops
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.secrets import is_plain
from zermelo.rules.text import value_text
from zermelo.rules.turn import MAX_EVENTS
from zermelo.solution.request import Request
from zermelo.solvers.quantities import OWN_PAYOFF, Quantity


class InformationSet(NamedTuple):
    """They are numbered from 1 for each player. A fixed strategy is chance."""

    player: int
    number: int
    name: str
    moves: tuple[str, ...]
    chances: Any
    earlier: tuple[int, int] | None  # the player's last set, and their move there


class Node(NamedTuple):
    """A leaf has no set, and holds all that was paid on the way."""

    set: InformationSet | None
    children: list["Node"]
    payoffs: tuple[Number, ...] = ()


class Tree:
    """`nodes` are depth first. A payoff is what is played for, negated where that is minimised.

    Players are numbered from the one who is `on_turn` at the root, as the seats of a view are.
    """

    def __init__(self, request: Request, on_turn: int = 0) -> None:
        self.on_turn = on_turn
        self.game, self.objective = request.game, request.objective
        self.steps = Steps(self.game, request.strategies, True, request.max_positions)
        self.nodes: list[Node] = []
        self.sets: dict[int, list[InformationSet]] = {player: [] for player in (CHANCE, *range(self.game.players))}
        self._known: dict[Any, tuple[InformationSet, Fork]] = {}
        self._knowledge: dict[Any, int] = {}
        self._moves: dict[Fork, tuple[str, ...]] = {}
        self._wording = wording_of(self.game)
        start = self.steps.start(self.game.start, on_turn)
        with watching_loops(self.game, request.max_positions):
            self._check_size(start)
        check_explored_for_leaks(self.steps, [start], request.tuning)
        check_no_drift(self.game, self.steps.states, request.tuning)
        names = {"payoff", *PAYS, *[name for effect in self.steps.effects.values() for name, _ in effect.counts]}
        if self.objective.name not in names:
            raise unknown("objective", self.objective.name, sorted(names))
        self._grow(start)

    def _check_size(self, start: int) -> None:
        """Count the ends of play below each position, which is far quicker than listing them."""
        ends: dict[int, int] = {}
        path = {start: self._ways(start)}
        counts = [0]
        while path:
            state = next(reversed(path))
            way = next(path[state], None)
            if way is None:
                del path[state]
                ends[state] = counts.pop()
                counts[-1:] = [count + ends[state] for count in counts[-1:]]
            elif way.target is None or way.target in ends:
                counts[-1] += 1 if way.target is None else ends[way.target]
            elif way.target in path:
                raise Unsupported(
                    f"A Gambit file holds a tree, but in {self.game.name} play can come back to "
                    f"{self.game.describe(self.steps.place(way.target)[0])}. Limit the rounds in the position."
                )
            else:
                path[way.target] = self._ways(way.target)
                counts.append(0)
            if len(path) > 10 * MAX_EVENTS or (counts and counts[-1] > MAX_WAYS):
                raise self._too_large()

    def _ways(self, state: int) -> Iterator[Way]:
        return (part for part in parts_of(self.steps.tree(state)) if type(part) is Way)

    def _too_large(self) -> TooLarge:
        return TooLarge(
            f"The tree of {self.game.name} has more than {MAX_WAYS:,} ends, or is more than {MAX_EVENTS:,} deep, which "
            "is the most that is written. Try smaller settings."
        )

    def _grow(self, start: int) -> None:
        players, steps = self.game.players, self.steps
        quantity, sign = Quantity(self.objective.name), -1 if self.objective.minimize else 1
        order = [(self.on_turn + seat) % players for seat in range(players)]
        if self.objective != OWN_PAYOFF:  # one player's, and the value of the game whoever looks
            free = [player for player in range(players) if player not in steps.model.shown.players]
            order = [min(steps.deciders or free, default=0)] * players
        gains: dict[Way, list[Number]] = {}
        # A point and its state, its siblings and depth, and for each player: payoff, knowledge and last move.
        pending: list[Any] = [(steps.tree(start), start, [], 0, (0,) * players, (-1,) * players, (None,) * players)]
        while pending:
            point, state, siblings, depth, paid, known, lasts = pending.pop()
            if type(point) is Way:
                if point not in gains:
                    gains[point] = [sign * quantity.amount(point.effect, each, players, 0) for each in order]
                paid = tuple(map(add, paid, gains[point]))
                if point.target is None:
                    self.nodes.append(Node(None, [], paid))
                    siblings.append(self.nodes[-1])
                    continue
                # Without hidden fields nothing of a step matters afterwards, so all may know how it went.
                seen = ("fields", point.public) if self.game.hidden else ("all", len(self._knowledge))
                known = tuple([self._number(each, seen) for each in known])
                pending.append((steps.tree(point.target), point.target, siblings, depth, paid, known, lasts))
                continue
            if depth >= MAX_EVENTS:
                raise self._too_large()
            here = self._set(point, state, known, lasts)
            self.nodes.append(node := Node(here, []))
            siblings.append(node)
            for way in reversed(range(len(point.branches))):
                if (player := here.player) != CHANCE:
                    move = here.number, way
                    known = (*known[:player], self._number(player, move), *known[player + 1 :])
                    lasts = (*lasts[:player], move, *lasts[player + 1 :])
                pending.append((point.branches[way], state, node.children, depth + 1, paid, known, lasts))

    def _number(self, *knowledge: Any) -> int:
        return self._knowledge.setdefault(knowledge, len(self._knowledge))

    def _set(self, fork: Fork, state: int, known: tuple[int, ...], lasts: tuple[Any, ...]) -> InformationSet:
        choice = fork.event
        player = (fork.player - self.on_turn) % self.game.players if choice.weights is None else CHANCE
        key = fork if player == CHANCE else (player, known[player], fork.look)
        if key in self._known:
            found, model = self._known[key]
            self.steps.check_same_options(model, fork, state)
            return found
        if fork not in self._moves:
            text = value_text if fork.player == CHANCE else self._wording.text
            self._moves[fork] = distinct([text(choice.options[way]) for way in choice.ways])
        made = InformationSet(
            player,
            len(self.sets[player]) + 1,
            "" if is_plain(choice.seeing) or choice.seeing is None else value_text(choice.seeing),
            self._moves[fork],
            choice.weights and list(map(Fraction, choice.weights)),
            None if player == CHANCE else lasts[player],
        )
        self.sets[player].append(made)
        self._known[key] = made, fork
        return made

"""A point in play: a real position, who is on turn, and the events of the step so far."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import NOTHING, Effect
from zermelo.graph.graph import CHANCE, END
from zermelo.model.revealing import look_alikes
from zermelo.model.tree import Event, Leaf, Tree, is_point
from zermelo.rules.game import Position, as_key
from zermelo.rules.turn import EVERYTHING, Ending
from zermelo.solution.graphs.expectations import Branch, Expectations, present
from zermelo.solution.graphs.navigation import BaseView, by_move
from zermelo.solution.graphs.off_path import compared, decide_off_path, no_belief, payoffs_differ
from zermelo.solution.graphs.placing import Step
from zermelo.solution.graphs.points import AT_POINT, decision_with, names_a_variable, through_points
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solvers.solved import Solved

# A part of the real step, its chance, and how many entries of the step's log lie behind the view.
Start = tuple[Any, Number, int]


class View(BaseView):
    """What solved graphs say of one point in play, in one arithmetic."""

    def __init__(self, graphs: SolvedGraphs, solved: Solved, node: int, position: Position, player: int) -> None:
        self.graphs, self.game, self.solved, self.node = graphs, graphs.game, solved, node
        self.request, self.position, self.player = graphs.request, position, player
        self.events: tuple[Any, ...] = ()
        self.has_begun = False  # whether play is inside the step
        self._behind = 0  # how many entries of the step's log were written before the last event
        self._merged_at: Any = None  # the point at which play stands, if ways are merged there

    @cached_property
    def step(self) -> Step:
        """The real step at this position."""
        if (point := self._merged_at) is None:
            return Step(self.graphs, self.solved, self.node, self.position, self.player)
        solved, node = self.graphs.find_point(point.place, self.position, self.player, self.solved)
        return Step(self.graphs, solved, node, self.position, self.player, point)

    @cached_property
    def point(self) -> Tree:
        return self.step.tree

    @property
    def seat(self) -> int:
        """The viewer's seat in the graph."""
        return self.player if self.solved.outline.tracks_players else 0

    @property
    def decision(self) -> Event | None:
        """The decision that comes next, if one does."""
        return self.point if isinstance(self.point, Event) and self.point.seat != CHANCE else None

    @cached_property
    def expectations(self) -> Expectations:
        if not self.has_begun:
            return Expectations(self.solved, [Branch(1, NOTHING, self.solved, self.node)], self.seat, self._describe)
        return self._expectations(self._starts())

    def moves(self) -> dict[Any, Any]:
        if self.decision is None:
            return {}
        return by_move((option, self.move_value(index)) for index, option in enumerate(self.decision.options))

    def move_value(self, index: int) -> Any:
        assert self.decision is not None
        return self._after_move(index).value(self.decision.seat)

    def value_if_known(self, index: int, seat: int) -> Any:
        assert self.decision is not None
        return self._expectations([(self.decision.children[index], 1, self._behind)]).value(seat)

    @property
    def log_behind(self) -> int:
        """How many entries of the step's log were written before the last event."""
        return self._behind

    def _after_move(self, index: int) -> Expectations:
        return self._expectations([(part.children[index], chance, behind) for part, chance, behind in self._starts()])

    def best(self) -> tuple[Any, ...]:
        """The best options, which a fixed strategy may not play."""
        decision = self.decision
        if decision is None:
            return ()
        if decision.chances is None:
            return _distinct(decision, self._best_of(decision))
        return _distinct(
            decision, compared(list(map(self._after_move, range(len(decision.options)))), decision.seat)[1]
        )

    def move(self) -> Any:
        decision = self.decision
        if decision is None:
            return None
        if decision.chances is None:
            if self.is_unsettled():
                raise self.step.solved.unsettled_error()
            return decision.options[self._played(decision)]
        played = _distinct(decision, [at for at, chance in enumerate(decision.chances) if chance])
        return played[0] if len(played) == 1 else None

    def is_unsettled(self) -> bool:
        """Whether a free decision comes next at which floats could not find the best move."""
        decision, step = self.decision, self.step
        if decision is None or decision.chances is not None or not step.holds(decision):
            return False
        return step.solved.is_unsettled(step.node_of(decision))

    def outcomes(self) -> dict[Any, Any]:
        point = self.point
        totals: dict[Any, Number] = {}
        if isinstance(point, Event) and point.chances is not None:
            for option, chance in zip(map(as_key, point.options), point.chances, strict=True):
                totals[option] = totals[option] + chance if option in totals else chance
        arithmetic = self.solved.arithmetic
        return {key: present(self.solved, arithmetic.lower(arithmetic.lift(p))) for key, p in totals.items() if p}

    def ties_matter(self) -> bool:
        """Whether, from here on, another of someone's best options would change someone else's payoff."""
        if self.has_begun and isinstance(self.point, Event) and not self.step.holds(self.point):
            return self._ties_matter_off_path(self.point)
        if self.solved.play.ties_matter is None or (self.has_begun and isinstance(self.point, Leaf)):
            return False
        return self.step.ties_matter(self.point) if self.has_begun else self.solved.play.ties_matter(self.node)

    def ways(self) -> dict[tuple[Ending, Effect], Number]:
        """The chance of each way that the rest of this step can go under best play."""
        return through_points(self._ways(self._starts()), self._ways_from)

    def ways_to_points(self, decided: list[tuple[Number, Event]] | None) -> dict[tuple[Ending, Effect], Number]:
        """The same, but a way stops at the next merged point. `decided` gets each decision, with its chance."""
        return self._ways(self._starts(), is_inside=self._merged_at is not None, decided=decided)

    def played_and_best(self, decision: Event) -> tuple[int, list[int]]:
        """At a free decision of this step, the index of the option that is played, and those of the best."""
        return self._played(decision), self._best_of(decision)

    def _ways_from(self, place: Any) -> dict[tuple[Ending, Effect], Number]:
        view = self.at_point(place)
        return view._ways([(view.point, 1, 0)], is_inside=True)

    def at(self, changes: Mapping[str, Any]) -> View:
        """The view from the start of the step at another position, or from the decision in it with these variables."""
        variables = {name: value for name, value in changes.items() if name not in self.game.settings}
        if not variables or not names_a_variable(self.graphs, variables):
            return self._from(self.game.moved(self.position, changes), self.player)
        view = self.at({name: value for name, value in changes.items() if name not in variables})
        place, ways = decision_with(view, variables)
        if ways is None:
            return view.at_point(place)
        for way in ways:
            view = view.follow(way)
        view._behind, view.has_begun = len(view.point.log), True
        return view

    def at_point(self, place: Any) -> View:
        """The view from a point of this position's step, with all that was scored on the way to it left behind."""
        view = View(self.graphs, self.solved, self.node, self.position, self.player)
        view._merged_at = view.point = self.graphs.merged_tree(self.position, self.player, place)
        view.has_begun = True
        return view

    def follow(self, index: int) -> View:
        return self.onward(self.point) if isinstance(self.point, Leaf) else self.into(self.point, index)

    def into(self, event: Event, index: int) -> View:
        """The view after this point's event goes the way numbered `index`."""
        child = event.children[index]
        if isinstance(child, Leaf) and child.ending.position is not None:
            return self.onward(child)
        view = View(self.graphs, self.solved, self.node, self.position, self.player)
        if is_point(child):
            view._merged_at = child
        else:
            view.step = self.step
        view.point, view._behind = child, len(event.log)  # type: ignore[assignment]
        view.events, view.has_begun = (*self.events, event.options[index]), True
        return view

    def onward(self, leaf: Leaf) -> View:
        """The view from the position that a way through this step leads to."""
        _, seat, position = leaf.ending
        assert position is not None
        return self._from(position, (self.player + seat) % self.game.players)

    def _from(self, position: Position, player: int) -> View:
        return View(self.graphs, *self.graphs.find(position, player), position, player)

    def _played(self, decision: Event) -> int:
        return self.step.played(decision) if self.step.holds(decision) else self._off_path(decision)[0]

    def _best_of(self, decision: Event) -> list[int]:
        return self.step.best(decision) if self.step.holds(decision) else self._off_path(decision)[1]

    def _off_path(self, decision: Event) -> tuple[int, list[int]]:
        off_path = self.step.off_path
        if id(decision) not in off_path:
            off_path[id(decision)] = decide_off_path(decision, lambda index: self._past(decision, index))
        return off_path[id(decision)]

    def _ties_matter_off_path(self, event: Event) -> bool:
        ways = [at for at, chance in enumerate(event.chances) if chance] if event.chances else self._best_of(event)
        if event.chances is None and payoffs_differ([self._past(event, at) for at in ways], event.seat):
            return True
        return any(self.into(event, at).ties_matter() for at in ways)

    def _past(self, decision: Event, index: int) -> Expectations:
        return self._expectations([(decision.children[index], 1, len(decision.log))])

    def _starts(self) -> list[Start]:
        """The points that play may be at, for all that the chooser knows."""
        decision, situation = self.decision, self.step.situations.get(id(self.point))
        possibilities = situation.possibilities if situation else []
        if decision is not None and decision.seeing is not EVERYTHING:
            if decision.chances is not None:
                possibilities = look_alikes(self.step.tree, decision, self._played)
            elif situation is None:
                raise no_belief()
        if not possibilities or (len(possibilities) == 1 and possibilities[0].part is self.point):
            return [(self.point, 1, self._behind)]
        total = sum(each.chance for each in possibilities)
        return [(each.part, each.chance / total, each.behind) for each in possibilities]

    def _ways(
        self, starts: list[Start], is_inside: bool = False, decided: list[tuple[Number, Event]] | None = None
    ) -> dict[tuple[Ending, Effect], Number]:
        """Play out the step from each start to its end or to a merged point; past this one, if it `is_inside`.

        Each decision on the way is added to `decided`, with the chance of coming to it.
        """
        step, model = self.step, self.graphs.model
        is_over = isinstance(self.point, Leaf)
        chances: dict[Any, Number] = {}
        pending = list(starts)
        while pending:
            part, chance, behind = pending.pop()
            stops = is_point(part) and not (is_inside and part is self.point)
            if decided is not None and not stops and isinstance(part, Event) and part.seat != CHANCE:
                decided.append((chance, part))
            if stops:
                effect = model.effect(Leaf(Ending("again"), part.before[behind:]), step.player, True)
                way = Ending(AT_POINT, 0, part.place), effect
                chances[way] = chances[way] + chance if way in chances else chance
            elif isinstance(part, Leaf):
                way = part.ending, model.effect(Leaf(part.ending, part.log[behind:]), step.player, not is_over)
                chances[way] = chances[way] + chance if way in chances else chance
            elif part.chances is None:
                pending.append((part.children[self._played(part)], chance, behind))
            else:
                pending += [
                    (child, chance * p, behind) for child, p in zip(part.children, part.chances, strict=True) if p
                ]
        return chances

    def _expectations(self, starts: list[Start]) -> Expectations:
        step, branches, decided = self.step, [], list[tuple[Number, Event]]()
        for ((verb, seat, position), effect), chance in self._ways(starts, decided=decided).items():
            following = (self.player + seat) % self.game.players
            if position is None:
                place = step.solved, END
            elif verb == AT_POINT:
                place = self.graphs.find_point(position, self.position, following, step.solved)
            else:
                place = self.graphs.find(position, following, step.solved)
            branches.append(Branch(chance, effect, *place))
        nodes = [(chance, step.node_of(each)) for chance, each in decided if each.chances is None and step.holds(each)]
        return Expectations(step.solved, branches, self.seat, self._describe, nodes)


def _distinct(decision: Event, indices: list[int]) -> tuple[Any, ...]:
    return tuple({as_key(decision.options[index]): decision.options[index] for index in indices}.values())

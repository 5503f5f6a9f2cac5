"""A point in the play of a searched game. Its methods run tests, so they are called inside `Searcher.answer`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from zermelo.graph.effects import Effect
from zermelo.graph.keys import Key
from zermelo.model.branches import ways_on
from zermelo.model.obstacles import CannotSearch
from zermelo.model.tree import Event, Leaf, Tree, is_point
from zermelo.rules.game import Position, as_key
from zermelo.rules.turn import CHANCE, Ending
from zermelo.search.edges import goal_after, score_before
from zermelo.search.layout import FAR
from zermelo.search.scores import Edge
from zermelo.solution.graphs.expectations import Expectations
from zermelo.solution.graphs.navigation import BaseView, by_move
from zermelo.solution.graphs.view import View
from zermelo.solution.searched.searcher import Searcher

_LONGEST_PLAY = 100_000  # events; symmetry can make a cycle of positions that are all different

Listing = Callable[[Position, int], View]  # the view from a position with a player on turn, once it has been listed


class SearchView(BaseView):
    """Scores are seat 0's, as `search/layout.py` describes them, and leave out what the step has scored already."""

    def __init__(self, searcher: Searcher, listing: Listing, position: Position, player: int) -> None:
        self.searcher, self.game, self.request, self._listing = searcher, searcher.game, searcher.request, listing
        self.position, self.player = position, player
        self.events: tuple[Any, ...] = ()
        self.ways: tuple[int, ...] = ()  # the index of each of those events
        self._behind = 0  # how many entries of the step's log were written before the last event

    @cached_property
    def point(self) -> Tree:
        return self.searcher.answer(lambda: self.searcher.tree(self.position))

    @property
    def decision(self) -> Event | None:
        """The decision that comes next, if one does."""
        return self.point if isinstance(self.point, Event) and self.point.seat != CHANCE else None

    def listed(self) -> View:
        """The view from the same point onto a graph of all that can follow."""
        view = self._listing(self.position, self.player)
        for way in self.ways:
            view = view.follow(way)
        return view

    @property
    def expectations(self) -> Expectations:
        return self.listed().expectations

    def at_position(self, position: Position, player: int) -> SearchView:
        """The view from the start of another step."""
        return SearchView(self.searcher, self._listing, position, player % self.game.players)

    def follow(self, index: int) -> SearchView:
        event = self.point
        part = event if isinstance(event, Leaf) else event.children[index]
        if isinstance(part, Leaf) and part.ending.position is not None:
            return self.at_position(part.ending.position, self.player + part.ending.seat)
        assert isinstance(event, Event)
        view = self.at_position(self.position, self.player)
        view.point, view._behind = part, len(event.log)  # type: ignore[assignment]
        view.events, view.ways = (*self.events, event.options[index]), (*self.ways, index)
        return view

    # Tests.

    def effect(self, part: Any) -> Effect:
        """What is done from here to the end of a way through this step, or to a point at which ways merge."""
        ending, log = (Ending("again"), part.before) if is_point(part) else part
        return self.searcher.model.effect(Leaf(ending, log[self._behind :]), 0, isinstance(self.point, Event))

    def _exit(self, part: Any) -> tuple[Edge, Key | None]:
        edge = self.searcher.scoring.edge(self.effect(part))
        if is_point(part):
            return edge, part.place
        return edge, None if edge.ends else self.searcher.key(part.ending.position)

    def test(self, goal: int) -> int:
        """A bound on the score from here that decides whether it reaches the goal."""
        if not self.ways:
            return self.searcher.prover.test(self.searcher.key(self.position), goal)
        return self._test(self.point, goal)

    def _test(self, part: Any, goal: int) -> int:
        """The same from a later part of the step."""
        if isinstance(part, Leaf) or is_point(part):
            (gain, sign, length, _), key = self._exit(part)
            score = 0 if key is None else self.searcher.prover.test(key, goal_after(goal, gain, sign, length))
            return score_before(score, gain, sign, length)
        side, best = _side(part), -FAR
        for way in self._likeliest_first(part, goal):
            if (best := max(best, side * self._test(part.children[way], goal))) >= _aim(side, goal):
                break
        return side * best

    def _known(self, part: Any) -> tuple[int, int]:
        """The least and the greatest score that a part of the step may have, by the table alone."""
        if isinstance(part, Leaf) or is_point(part):
            (gain, sign, length, _), key = self._exit(part)
            bounds = (0, 0) if key is None else self.searcher.prover.known(key)
            low, high = sorted(score_before(each, gain, sign, length) for each in bounds)
            return low, high
        lows, highs = zip(*(self._known(part.children[way]) for way in ways_on(part)), strict=True)
        return (max(lows), max(highs)) if _side(part) > 0 else (min(lows), min(highs))

    def _likeliest_first(self, event: Event, goal: int) -> list[int]:
        """An event's ways, beginning with the best of those that are known to reach the chooser's aim."""
        side, ways = _side(event), ways_on(event)
        surely = {way: min(side * each for each in self._known(event.children[way])) for way in ways}
        return sorted(ways, key=lambda way: -max(surely[way], _aim(side, goal) - 1))

    def _reaches(self, event: Event, way: int, goal: int) -> bool:
        """Whether a way gives the chooser their side of a goal."""
        return _side(event) * self._test(event.children[way], goal) >= _aim(_side(event), goal)

    def way_to(self, goal: int) -> int | None:
        """A way on from the next event that gives its chooser their side of a goal, if one does."""
        event = self.point
        assert isinstance(event, Event)
        return next((way for way in self._likeliest_first(event, goal) if self._reaches(event, way, goal)), None)

    def goal_after(self, index: int, goal: int) -> int:
        """The goal for `follow(index)` that decides the test of this one."""
        event = self.point
        part: Any = event if isinstance(event, Leaf) else event.children[index]
        if isinstance(event, Event) and not (isinstance(part, Leaf) and part.ending.position is not None):
            part = Leaf(Ending("again"), event.log)
            return goal - self.searcher.scoring.edge(self.effect(part)).gain
        return goal_after(goal, *self._exit(part)[0][:3])

    # Answers.

    def rough_score(self) -> int:
        """The score, or with results only its sign."""
        return self.searcher.scoring.rough_score(self.test)

    def value(self) -> Fraction:
        return self.payoff(0)

    def payoff(self, seat: int) -> Fraction:
        return self.searcher.scoring.payoff(self.rough_score(), seat)

    def outcomes(self) -> dict[Any, Any]:
        point = self.point
        if not isinstance(point, Event) or point.chances is None:
            return {}
        return {as_key(point.options[way]): Fraction(1) for way in ways_on(point)}

    def moves(self) -> dict[Any, Any]:
        options = self.decision.options if self.decision else ()
        return by_move((option, self.move_value(index)) for index, option in enumerate(options))

    def move_value(self, index: int) -> Fraction:
        decision, scoring = self.decision, self.searcher.scoring
        assert decision is not None
        if not scoring.has_payoffs and _side(decision) * self.rough_score() < 0:
            return Fraction(0)
        return scoring.payoff(scoring.rough_score(partial(self._test, decision.children[index])), decision.seat)

    def _goal_of_best(self, decision: Event) -> int | None:
        """The goal whose test the best options pass; None if the chooser loses whatever they do."""
        score, side = self.rough_score(), _side(decision)
        return None if side * score < 0 and not self.searcher.scoring.has_payoffs else score + (side < 0)

    def _best_ways(self, decision: Event) -> Iterator[int]:
        goal = self._goal_of_best(decision)
        return (way for way in ways_on(decision) if goal is None or self._reaches(decision, way, goal))

    def best(self) -> tuple[Any, ...]:
        if (decision := self.decision) is None:
            return ()
        options = [decision.options[way] for way in self._best_ways(decision)]
        return tuple({as_key(each): each for each in options}.values())

    def a_best_way(self) -> int | None:
        """The index of the best option that takes the least search to name; None if every option loses."""
        goal = None if self.decision is None else self._goal_of_best(self.decision)
        return None if goal is None else self.way_to(goal)

    def longest_defence(self) -> int:
        """Where every option loses, the index of the one whose known bound on the steps to the loss is the longest."""
        decision = self.decision
        assert decision is not None
        side = _side(decision)
        return max(ways_on(decision), key=lambda way: side * self._test(decision.children[way], int(side < 0)))

    def move(self) -> Any:
        return None if self.decision is None else self.decision.options[self.played()]

    def ties_matter(self) -> bool:
        return False

    # The tie rule.

    def first_best(self) -> int:
        """The first-listed way on that keeps the score, with the steps to a win or a loss."""
        event = self.point
        if not isinstance(event, Event) or len(ways := ways_on(event)) == 1:
            return 0 if isinstance(event, Leaf) else ways[0]
        goal = self.searcher.scoring.exact_score(self.test) + (_side(event) < 0)
        return next((way for way in ways[:-1] if self._reaches(event, way, goal)), ways[-1])

    def _next_ways(self) -> list[int]:
        """The ways on that the tie rule reckons with. With payoffs, one who is behind may stall by any best move."""
        decision, scoring = self.decision, self.searcher.scoring
        if decision and scoring.has_payoffs and scoring.players == 2 and _side(decision) * self.rough_score() < 0:
            return list(self._best_ways(decision))
        return [self.first_best()]

    def _place(self) -> Position | None:
        """What tells this view from others, where play may come to it twice."""
        point: Any = self.point
        return point.place if is_point(point) else None if self.ways else self.position

    def _later(self) -> Iterator[SearchView]:
        if not isinstance(self.point, Leaf) or self.point.ending.position is not None:
            yield from map(self.follow, self._next_ways())

    def check_ends(self) -> None:
        """Raise `CannotSearch` if the first-listed best moves can go round for ever, as a timed win or loss never does.

        Which of them gives way then depends on the whole game. Otherwise they are the moves that a listing plays.
        """
        searcher, scoring = self.searcher, self.searcher.scoring
        if not scoring.has_payoffs and abs(scoring.exact_score(self.test)) > 1:
            return
        path, on_path = [(self._place(), self._later())], {self._place()}
        while path:
            if (view := next(path[-1][1], None)) is None:
                on_path.discard(place := path.pop()[0])
                searcher.ending_places.add(place)
            elif (place := view._place()) is None or place not in searcher.ending_places:
                if (place is not None and place in on_path) or len(path) > _LONGEST_PLAY:
                    searcher.has_cycles = True
                    raise _GoesRound("its best moves can go round for ever")
                on_path.add(place)
                path.append((place, view._later()))

    def played(self) -> int:
        """The index of the option that a listing would play."""
        assert self.decision is not None
        try:
            self.check_ends()
        except _GoesRound:
            if len(list(self._best_ways(self.decision))) > 1:
                raise
        return self.first_best()

    def steps(self) -> Iterator[tuple[int, Effect]]:
        """The player on turn in each step of the play from here, and what that step does."""
        self.check_ends()
        view = first = self
        while True:
            way, point = view.first_best(), view.point
            if isinstance(part := point if isinstance(point, Leaf) else point.children[way], Leaf):
                yield view.player, first.effect(part)
                if part.ending.position is None:
                    return
            view = view.follow(way)
            first = first if view.ways else view


class _GoesRound(CannotSearch):
    """The first-listed best moves never end the game."""


def _side(event: Event) -> int:
    """1 where the chooser wants a high score, and -1 where they want a low one."""
    return -1 if event.seat > 0 else 1


def _aim(side: int, goal: int) -> int:
    """The least that a chooser needs, in their own terms, for a test to go their way."""
    return goal if side > 0 else 1 - goal

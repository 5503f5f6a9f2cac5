"""What a `Solution` asks of the way that its game was solved. Each kind of solution is one `Backend`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from zermelo.graph.graph import CHANCE
from zermelo.graph.keys import Keys
from zermelo.model.tree import Event, Tree, walk
from zermelo.rules.game import Game, Position, as_key
from zermelo.rules.printed import index_printed
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.graphs import tables
from zermelo.solution.graphs.navigation import Answers, BaseView
from zermelo.solution.graphs.points import variables_at
from zermelo.solution.graphs.view import View
from zermelo.solution.knowledge import LookAlikes, SeenDecision
from zermelo.solution.plan import Kind
from zermelo.solvers.quantities import OWN_PAYOFF, Objective, Quantity
from zermelo.support.tuning import Method

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified

V = TypeVar("V", bound=BaseView)
Columns = dict[str, list[Any]]
# The index of the option that is played: at a position, with a player on turn, after the ways that its step has taken.
Policy = Callable[[Position, int, tuple[int, ...]], int]


class MixedPolicy(Protocol):
    """A strategy that draws lots or goes by earlier steps, and so has to be led along the play, event by event."""

    def follow(self, index: int) -> MixedPolicy:
        """The strategy after the next event goes the way numbered `index`, or after a step that has no events."""

    def shares(self) -> dict[int, Any]:
        """At a decision, the exact chance of each option that is played, by the option's index."""


class Facts(NamedTuple):
    """What is known of a solution without more work. The defaults are those of two players with no chance."""

    game: Game
    position: Position
    player: int  # who is on turn, by their seat at the start
    exact: bool
    positions: int
    engine: str
    events: tuple[Any, ...] = ()  # of this step, so far
    edges: int | None = None  # of the graph; None where the game was solved without one
    objective: Objective = OWN_PAYOFF
    plays_for_it: int = 0  # the player whose objective that is, if it is not everyone's own payoff
    fixed: tuple[int, ...] = ()  # the players with given strategies
    deciders: Sequence[int] = (0,)  # the seats that ever have more than one option
    tallies: Sequence[str] = ("steps",)  # "steps" last
    known_tallies: Collection[str] = ("steps",)  # with those that only other starts lead to
    spreads: Collection[str] = ()  # the hidden tallies of the totals that hold uniform draws; see rules/spreads.py
    results: Collection[str] = ("win", "lose")  # that some ending gives some seat
    has_payoffs: bool = False  # whether the game ends in payoffs, not results
    has_scores: bool = False  # whether any of them is other than 0
    has_chance: bool = False
    has_cycles: bool = False
    can_stall: bool = False
    turns: bool = True  # whether the seats ever turn
    rounded: bool = False  # whether a number stands in for a float that is no simple fraction
    is_general: bool = False  # several players with no constant sum
    may_not_be_unique: bool = False
    is_certain: bool = True  # whether the moves are exactly best, and not only to within the bound
    has_value: bool = True  # whether `value` takes no further solve
    has_digits: Callable[[float], bool] = lambda _: False  # whether a small answer so far has a relative bound
    notes: Sequence[str] = ()  # on likely slips in the rules
    has_slow_means: bool = False  # whether any other mean takes as long as the game did to solve
    is_average: bool = False  # whether values and means are those of one step in the long run
    methods: Collection[Method] = ()  # that have run so far
    is_mixed: bool = False  # whether strategies may draw lots or go by earlier steps, because players keep secrets
    is_known: bool = True  # under mixed play, whether a step starts here from a position that all players know
    is_endless: bool = False  # whether the game has no last position, so that the other facts are of the explored part

    @property
    def is_searched(self) -> bool:
        """Whether the value was proven by a search, so that any other answer may take a further one."""
        return Method.SEARCH in self.methods

    @property
    def has_halves(self) -> bool:
        """Whether a play can be worth 1/2, so that a value is no chance of winning."""
        return "draw" in self.results or (self.game.players == 2 and self.can_stall)


class InPlay(Answers, Protocol):
    """What a game in progress needs to know of the point at which it stands, whether play is pure or mixed."""

    def point(self) -> Tree:
        """The event that comes next, or the end of the step."""

    def shares(self) -> dict[int, Any]:
        """Where a player decides freely, the exact chance of each option that is played, by the option's index."""
        point = self.point()
        index = index_printed(point.options, self.move()) if isinstance(point, Event) else None
        assert index is not None
        return {index: 1}

    def best_by_range(self) -> list[tuple[str, tuple[Any, ...]]]:
        """The best options, after the range of a symbol for which they are so; that is "" if they always are."""
        return [("", self.best())]

    def player(self) -> Policy:
        """The strategy, as a function that is quick to ask many times."""

    def mixed_policy(self) -> MixedPolicy | None:
        """The strategy from here on, under mixed play, where `player` cannot give it."""
        return None

    def has_secrets(self) -> bool:
        """Whether this step keeps anything from anyone."""
        return any(isinstance(each, Event) and each.seeing is not EVERYTHING for each, _ in walk(self.point()))

    def look_alikes(self) -> LookAlikes | None:
        """The decisions that the chooser cannot tell from the next one, if there are any."""

    def value_if_known(self, index: int, seat: int) -> Any:
        """What the option numbered `index` brings a seat at this very decision, not on average over its look-alikes."""

    def history(self, index: int | None = None) -> Hashable:
        """What tells a step from others at its position, if play depends on more; with `index`, after that way."""
        return None

    def decisions_ahead(self) -> Iterator[SeenDecision]:
        """Under mixed play, each decision that play comes to as its chooser sees it, earliest first."""
        return iter(())


class Backend(InPlay, Protocol[V]):
    """A solved game, seen from one point in play by whoever is in seat 0. `Solution` has checked the arguments.

    It answers by putting questions to a view, or with symbols to one in each part of their range.
    """

    kind: Kind  # which says what is never asked of this backend

    def facts(self) -> Facts:
        """What is known without more work."""

    def ask(self, question: Callable[[V], Any]) -> Any:
        """The view's answer, or all the views' answers joined."""

    def ask_of_play(self, question: Callable[[V], Any]) -> Any:
        """The same, for a question that follows every move of the solved play, and not only what it is worth."""
        return self.ask(question)

    def only_play(self) -> list[tuple[Position, int]] | None:
        """In a game that is solved without a graph, each position of its one play, with the player on turn."""
        return None

    # Means.

    def value(self) -> Any:
        return self.ask(lambda view: view.value())

    def payoff(self, seat: int) -> Any:
        return self.ask(lambda view: view.payoff(seat))

    def chance(self, result: str | None) -> Any:
        """The chance of a result, or with None that of endless play."""
        return self.ask(lambda view: view.expectations.chance(result))

    def mean(self, quantity: Quantity, given: str | None) -> Any:
        """The mean of a total."""
        return self.ask(lambda view: view.expectations.expected(quantity, given))

    def variance(self, quantity: Quantity, given: str | None) -> Any:
        """The variance of a total."""
        return self.ask(lambda view: view.expectations.variance(quantity, given))

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        """The chance of each value of some totals."""

    def long_run(self, field: str) -> dict[Any, Any]:
        """The share of steps at each value of a field."""

    def remoteness(self) -> int | float:
        """The steps to the end, in a game without chance."""
        raise AssertionError("the planner refuses this question")

    def grundy(self) -> int:
        """The Grundy value."""
        raise AssertionError("the planner refuses this question")

    # The point in play.

    def variables_at(self, place: Any) -> dict[str, Any]:
        """The live variables at a point of this step at which ways merge."""
        return variables_at(self.standing(), place)

    def outcomes(self) -> dict[Any, Any]:
        return self.ask(lambda view: view.outcomes())

    def moves(self) -> dict[Any, Any]:
        return self.ask(lambda view: view.moves())

    def move_value(self, index: int) -> Any:
        return self.ask(lambda view: view.move_value(index))

    def best(self) -> tuple[Any, ...]:
        return self.ask(lambda view: view.best())

    def move(self) -> Any:
        return self.ask(lambda view: view.move())

    def a_best_move(self) -> tuple[Any, ...]:
        """The best option that takes the least work to name; or none, where that would only be the slowest loss."""
        return self.best()[:1]

    def allowance(self, is_promised: bool) -> AbstractContextManager[None]:
        """A context for questions that nobody has insisted on, which raise `TooLarge` if they would take long."""
        return nullcontext()

    def ties_matter(self) -> bool:
        return self.ask(self._ties_matter)

    def _ties_matter(self, view: V) -> bool:
        return view.ties_matter()

    def mix(self) -> dict[Any, Any]:
        """The chance of each option that is played."""
        point, exact = self.point(), self.facts().exact
        if not isinstance(point, Event) or point.seat == CHANCE:
            return {}
        return self.outcomes() if point.chances else {as_key(self.move()): Fraction(1) if exact else 1.0}

    # Other points.

    def _moved(self, move: Callable[[V], V]) -> Backend:
        """The backend for the view, or views, that a move leads to."""

    def believed(self) -> list[tuple[Backend, Any]]:
        """Where there are look-alikes, those that the chooser thinks possible, with their weights."""

    def cases(self) -> list[tuple[Backend, Any]]:
        """The look-alikes of `believed`, with chances that add up to 1."""
        believed = self.believed()
        total = sum(weight for _, weight in believed)
        return [(each, Fraction(weight) / total) for each, weight in believed]

    def value_if_known(self, index: int, seat: int) -> Any:
        return self.ask(lambda view: view.value_if_known(index, seat))

    def log_behind(self) -> int:
        """How many entries of the step's log were written before the last event."""
        return self.standing().log_behind

    def follow(self, index: int) -> Backend:
        """The backend after the next event goes the way numbered `index`, or after a step that has no events."""
        return self._moved(lambda view: view.follow(index))

    def after(self, event: Any) -> Backend:
        """The backend after an outcome or a move, which is given by name."""
        return self._moved(lambda view: view.after(event))

    def at(self, changes: Mapping[str, Any]) -> Backend:
        """The backend for another position."""

    # The whole game.

    def table(self) -> Columns:
        """A row for each position."""

    def policy(self) -> Columns:
        """A row for each decision."""

    def rows(self, by_position: bool) -> Iterator[dict[str, Any]]:
        """The rows of `table()` or else of `policy()`, one at a time, in a game without symbols."""
        return (tables.table_rows if by_position else tables.policy_rows)(self.whole())

    def keys(self) -> Keys:
        """Every position that play can reach."""
        return self.whole().solved.graph.keys

    def whole(self) -> View:
        """The view onto a graph of the whole game. It is explored and solved now if there is none yet."""

    def standing(self) -> View:
        """The view from this point in play, for what needs only its own step."""
        return self.whole()

    def explain(self) -> str:
        """Where the time and memory went."""

    def drawn(self) -> View:
        """The view onto the graph that is written to files: the whole game's, or under mixed play that of the play."""
        return self.whole()

    def verify(self) -> Verified:
        """Check against the plain rules."""

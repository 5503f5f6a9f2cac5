"""The view of a solved game that users hold."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeGuard

from zermelo.errors import SettingError, Unsupported, unknown
from zermelo.graph.effects import PAYS
from zermelo.model.reading.verb_calls import mentions_tally
from zermelo.solution.backend import Backend
from zermelo.solution.counting import with_counting_checked
from zermelo.solution.dealt import with_deals_checked
from zermelo.solution.drawn_totals import check_from_start_of_step, check_has_distribution, variance_of, with_caveat
from zermelo.solution.root import Root
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.quantities import Quantity
from zermelo.support.notebook import drawn_by
from zermelo.support.pickling import Parcel
from zermelo.support.stack import with_stack_room

if TYPE_CHECKING:
    from zermelo.rules.strategies import Strategy
    from zermelo.solution.advice.mistakes import Mistakes
    from zermelo.solution.advice.rule import Rule
    from zermelo.solution.advice.vocabulary import Features
    from zermelo.solution.events.answers import EventAnswers
    from zermelo.support.files import PathLike


class Solution:
    """An immutable view of best play from one point on, for whoever is in seat 0. Made by `solve`.

    Each number is exact, or a float within `error_bound * max(1, abs(number))` of the truth, or a `Conjecture`.
    """

    __slots__ = ("_backend", "_origin")
    _backend: Backend
    _origin: Any  # the root, or the origin of an earlier view with the verb and the argument that led on from it

    def __init__(self, backend: Backend, origin: Any = None) -> None:
        object.__setattr__(self, "_backend", backend)
        object.__setattr__(self, "_origin", origin)

    def _view_same_as(self, other: Solution) -> None:
        """In place of `__init__`, for a subclass that passes on the answers of another solution."""
        Solution.__init__(self, other._backend, other._origin)

    def __reduce__(self) -> tuple[Any, ...]:
        from zermelo.solution.storing import carried

        request, kept = carried(root := self._root())
        return _unpickled, (Parcel((request, root.solve, root.is_what_solve_finds, self._way())), kept)

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("A Solution cannot be changed. Use at() or after() for another view.")

    def __copy__(self) -> Solution:
        return self

    def __deepcopy__(self, memo: Any) -> Solution:
        return self

    def __repr__(self) -> str:
        return drawn_by("solution_repr", self)

    def _repr_html_(self) -> str:
        return drawn_by("solution_html", self)

    @property
    def value(self) -> Any:
        """The objective under best play."""
        return self._backend.value()

    @property
    def payoffs(self) -> tuple[Any, ...]:
        """Each seat's expected payoff."""
        return tuple(map(self._backend.payoff, range(self._backend.facts().game.players)))

    @property
    def win(self) -> Any:
        """The chance that seat 0 wins."""
        return self._chance("win")

    @property
    def draw(self) -> Any:
        """The chance that the game ends in a draw."""
        return self._chance("draw")

    @property
    def lose(self) -> Any:
        """The chance that seat 0 loses."""
        return self._chance("lose")

    @property
    def endless(self) -> Any:
        """The chance that play never ends."""
        return self._backend.chance(None)

    def chance(self, event: str, *, given: str | None = None) -> Any:
        """The chance of an event under the solved play, such as "win and rolls >= 3" or "ever(mine < theirs)"."""
        return self._events().chance(event, given)

    def expected(self, name: str, *, given: str | None = None, player: int | None = None) -> Any:
        """The mean of a tally or "payoff": `given` an event, and over the steps with `player` on turn."""
        quantity = self._quantity(name, given, player)
        if given is not None:
            check_from_start_of_step(self._backend.facts(), name)
        return self._events().mean(quantity, given) if _is_compound(given) else self._backend.mean(quantity, given)

    def variance(self, name: str, *, given: str | None = None, player: int | None = None) -> Any:
        """The variance of a tally or "payoff", with the arguments of `expected`."""
        backend, quantity = self._asked("variance"), self._quantity(name, given, player)
        return variance_of(self._events() if _is_compound(given) else backend, quantity, given)

    def distribution(self, name: str | tuple[str, ...], *, given: str | None = None, upto: Any = None) -> Any:
        """The chance of each total of a tally or "payoff"; a tuple of names gives the joint one."""
        from zermelo.solution.distributions.distribution import Subject, limits_of

        is_joint = isinstance(name, tuple | list)
        names: tuple[Any, ...] = tuple(name) if is_joint else (name,)
        if not names or not all(isinstance(each, str) for each in names):
            raise SettingError(
                f'distribution takes the name of a tally or "payoff", or a tuple of names, not {name!r}.'
            )
        for each in names:
            self._quantity(each, given, None)
            check_has_distribution(self._backend.facts(), each)
        subject = Subject(names, is_joint, given, partial(self.expected, given=given))
        if _is_compound(given):
            subject = self._events().narrowed(subject)
        return self._asked("distribution").distribution(subject, limits_of(upto, len(names)))

    def long_run(self, field: str) -> dict[Any, Any]:
        """In a game that never ends, the share of steps at each value of a position field."""
        self._backend.facts().game._alike.check_real("long_run", field)
        return self._backend.long_run(field)

    @property
    def moves(self) -> dict[Any, Any]:
        """At a decision, each option's value to the chooser. Empty elsewhere."""
        return self._backend.moves()

    @property
    def best(self) -> tuple[Any, ...]:
        """At a decision, all the best options. Empty elsewhere."""
        return self._backend.best()

    @property
    def move(self) -> Any:
        """At a decision, the option that is played. None elsewhere, and where lots are drawn."""
        return self._backend.move()

    @property
    def mix(self) -> dict[Any, Any]:
        """At a decision, the chance of each option that is played. Empty elsewhere."""
        return self._backend.mix()

    @property
    def outcomes(self) -> dict[Any, Any]:
        """At a chance event, each outcome's chance. Empty elsewhere."""
        return self._backend.outcomes()

    def at(self, /, **position: Any) -> Solution:
        """The view from another position, solved on demand. Fields that are not named keep their values."""
        return self._moved("at", position)

    def after(self, *events: Any) -> Solution:
        """The view after these outcomes and moves."""
        view = self
        for event in events:
            view = view._moved("after", event)
        return view

    @property
    def remoteness(self) -> int | float:
        """In a game without chance, the steps to the end; infinite if play never ends."""
        if self._asked("remoteness").facts().has_chance:
            raise Unsupported('Remoteness is for games without chance. Ask for expected("steps").')
        return self._backend.remoteness()

    @property
    def grundy(self) -> int:
        """In an impartial game under normal play, the Grundy value."""
        return self._asked("grundy").grundy()

    def table(self, *, floats: bool = False) -> dict[str, list[Any]]:
        """A dict of columns with a row for each position: its fields, `value` and more; as `floats`, if asked."""
        from zermelo.solution.columns import in_floats

        return in_floats(self._backend.table()) if floats else self._backend.table()

    def policy(self, *, floats: bool = False, options: bool = False) -> dict[str, list[Any]]:
        """A dict of columns with a row for each decision: the position's fields, `seen`, `move` and `value`.

        With `options` there is a row for every option, which says whether it is `best` and `played`.
        """
        if not (floats or options):
            return self._backend.policy()
        from zermelo.solution.columns import every_option, in_floats

        columns = every_option(self._backend) if options else self._backend.policy()
        return in_floats(columns) if floats else columns

    def mistakes(self, strategy: Strategy, *, player: int = 0) -> Mistakes:
        """Where a strategy loses against the others' play, worst first. The losses add up to all that it gives away."""
        from zermelo.solution.advice.mistakes import mistakes_of

        return mistakes_of(self._asked("mistakes"), strategy, player)

    def rule(self, *, size: int = 8, player: int = 0, features: Features | None = None) -> Rule:
        """A strategy of at most `size` cases, which may also test `features`: functions of a decision, by name."""
        from zermelo.solution.advice.rule import rule_of

        return rule_of(self._asked("rule"), size, player, features)

    @property
    def positions(self) -> int:
        """How many positions were reached."""
        return self._backend.facts().positions

    @property
    def engine(self) -> str:
        """How the rules were run: "plain" or "compiled"."""
        return self._backend.facts().engine

    @property
    def exact(self) -> bool:
        """Whether the answers are exact, and not floats within a bound."""
        return self._backend.facts().exact

    @property
    def error_bound(self) -> float:
        """Each answer but a `Conjecture` is within this times `max(1, abs(answer))` of the truth; 0 when exact."""
        return 0.0 if self.exact else ERROR_BOUND

    @property
    def ties_matter(self) -> bool:
        """Whether another of someone's best options would change someone else's payoff."""
        return self._backend.ties_matter()

    @with_stack_room
    def verify(self) -> Any:
        """Check this solution against the plain rules, by code that shares nothing with the solvers."""
        verified, facts = self._backend.verify(), self._backend.facts()
        return with_counting_checked(with_deals_checked(with_caveat(verified, facts), facts.game), facts.game)

    def explain(self) -> str:
        """Where the time and memory went, in the terms of the rules, and what to try."""
        return self._backend.explain()

    @with_stack_room
    def why(self) -> Any:
        """The reasoning from here on, in the order in which a person would find it. `str` gives the text."""
        return drawn_by("solution_why", self)

    def save(self, path: PathLike) -> None:
        """Write the whole solution to a folder, which `solve(game, store=path)` opens."""
        from zermelo.solution.storing import save

        save(self._root(), path)

    def _asked(self, question: str) -> Backend:
        """The backend, unless the planner says that its kind lacks this question."""
        self._backend.kind.check(question, self._backend.facts().game.name)
        return self._backend

    def _events(self) -> EventAnswers:
        from zermelo.solution.events.answers import EventAnswers

        return EventAnswers(self._asked("chance"))

    def _moved(self, verb: str, argument: Any) -> Solution:
        return Solution(getattr(self._backend, verb)(argument), (self._origin, verb, argument))

    def _root(self) -> Root:
        origin = self._origin
        while type(origin) is tuple:
            origin = origin[0]
        if origin is None:
            raise Unsupported("Only a solution that solve has given can be saved or pickled.")
        return origin

    def _way(self) -> list[tuple[str, Any]]:
        origin, way = self._origin, []
        while type(origin) is tuple:
            origin, verb, argument = origin
            way.append((verb, argument))
        return way[::-1]

    def _solved_for(self) -> tuple[Any, ...]:
        """All that the answers depend on, for the identity of rules or a strategy that consult them."""
        request, start, _, solve, _ = self._root()
        asked = request.game, request.objective, request.strategies, request.average
        return *asked, start, solve, self.exact, tuple(self._way())

    def _chance(self, result: str) -> Any:
        self._check_has_results(result)
        return self._backend.chance(result)

    def _check_has_results(self, result: str) -> None:
        if (facts := self._backend.facts()).has_payoffs:
            raise Unsupported(f"{facts.game.name} ends in payoffs, so it has no {result!r}. Ask for value or payoffs.")

    def _quantity(self, name: str, given: str | None, player: int | None) -> Quantity:
        facts = self._backend.facts()
        if not isinstance(name, str):
            raise SettingError(f'Name one tally, as in "steps", not {name!r}.')
        if name != "payoff" and name not in facts.known_tallies and not mentions_tally(facts.game, name):
            raise unknown("tally", name, [*facts.known_tallies, "payoff"])
        if given is not None and not _is_compound(given):
            self._check_has_results(given)
        if player is None:
            return Quantity(name)
        facts.game._check_player(player)
        return Quantity(name, (player - facts.player) % facts.game.players)


def _is_compound(given: str | None) -> TypeGuard[str]:
    """Whether `given=` is more than a bare result, which the solvers take as it is."""
    return given not in (None, *PAYS)


def _unpickled(parcel: Parcel, kept: Any) -> Solution:
    from zermelo.solution.storing import from_carried

    request, solve, is_what_solve_finds, way = parcel.content
    backend = from_carried(request, kept) or solve(request)
    view = Solution(backend, Root(request, request.game.start, backend, solve, is_what_solve_finds))
    for verb, argument in way:
        view = view._moved(verb, argument)
    return view

"""The answers that are the same question, whichever kind of view it is put to."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from zermelo.solution.backend import Backend
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solvers.quantities import Quantity

V = TypeVar("V", bound=BaseView)


class AsksViews(Backend, Generic[V]):
    """A backend that answers by putting questions to a view, or with symbols to one in each part of their range."""

    def ask(self, question: Callable[[V], Any]) -> Any:
        """The view's answer, or all the views' answers joined."""
        raise NotImplementedError

    def _moved(self, move: Callable[[V], V]) -> Backend:
        """The backend for the view, or views, that a move leads to."""
        raise NotImplementedError

    def follow(self, index: int) -> Backend:
        return self._moved(lambda view: view.follow(index))

    def after(self, event: Any) -> Backend:
        return self._moved(lambda view: view.after(event))

    def value(self) -> Any:
        return self.ask(lambda view: view.value())

    def payoff(self, seat: int) -> Any:
        return self.ask(lambda view: view.payoff(seat))

    def chance(self, result: str | None) -> Any:
        return self.ask(lambda view: view.expectations.chance(result))

    def mean(self, quantity: Quantity, given: str | None) -> Any:
        return self.ask(lambda view: view.expectations.expected(quantity, given))

    def variance(self, quantity: Quantity, given: str | None) -> Any:
        return self.ask(lambda view: view.expectations.variance(quantity, given))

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

    def ties_matter(self) -> bool:
        return self.ask(self._ties_matter)

    def _ties_matter(self, view: V) -> bool:
        return view.ties_matter()

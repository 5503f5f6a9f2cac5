"""What the rest of Zermelo may ask of a solution beyond its public members. Nothing else reads a backend."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from zermelo.algebra.number_text import Relative
from zermelo.graph.graph import CHANCE
from zermelo.graph.keys import Keys
from zermelo.model.tree import Event, is_point
from zermelo.solution.backend import Facts, InPlay
from zermelo.solution.graph_backend import GraphBackend
from zermelo.solution.graphs import explanation
from zermelo.solution.graphs.edges import Edges, edges_of
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.solution.staged_backend import StagedBackend

if TYPE_CHECKING:
    from zermelo.solution.diagram import Diagram

explaining = explanation.explaining


def facts_of(solution: Solution) -> Facts:
    """What is known of a solution without more work."""
    return solution._backend.facts()


def if_quick(solution: Solution, is_promised: bool = False) -> AbstractContextManager[None]:
    """A context in which a searched solution raises `TooLarge` for what would take much longer than its value did.

    Answers that are `is_promised` of every game that can be listed are given for any game that looks small enough.
    """
    return solution._backend.allowance(is_promised)


def a_best_move(solution: Solution) -> tuple[Any, ...]:
    """The one best option that takes the least work to name, or none if a search has shown that all lose."""
    return solution._backend.a_best_move()


def check_takes(solution: Solution, question: str) -> None:
    """Refuse one of the planner's questions, if this kind of solution lacks it."""
    solution._asked(question)


def request_of(solution: Solution) -> Request:
    """What `solve` was asked for this solution, or for the one that it is a view of."""
    return solution._root().own_request()


def verbs_to(solution: Solution) -> list[str]:
    """How a view was reached from the start: "at", "after" or "follow", for each call."""
    return [verb for verb, _ in solution._way()]


def for_showing(solution: Solution, answer: Any) -> Any:
    """An answer that a solution has given, marked as `Relative` if it is small and its digits are proven."""
    if type(answer) is dict:
        return {key: for_showing(solution, each) for key, each in answer.items()}
    if type(answer) is tuple:
        return tuple(for_showing(solution, each) for each in answer)
    return Relative(answer) if type(answer) is float and facts_of(solution).has_digits(answer) else answer


def decision_in(solution: Solution) -> Event | None:
    """The decision that comes next, if one does."""
    point = solution._backend.point()
    return point if isinstance(point, Event) and point.seat != CHANCE else None


def variables_in(solution: Solution) -> dict[str, Any]:
    """The live variables, where play stands at a point at which ways through a step are merged."""
    point: Any = solution._backend.point()
    return solution._backend.variables_at(point.place) if is_point(point) else {}


def in_play(solution: Solution) -> InPlay:
    """The point at which a solution stands: what is played there, and what its chooser cannot see."""
    return solution._backend


def of_play(solution: Solution, question: Callable[[BaseView], Any]) -> Any:
    """The answer to a question that follows every move of the solved play, as those in `solution/events` do."""
    return solution._asked("chance").ask_of_play(question)


def believed(solution: Solution) -> list[tuple[Solution, Any]]:
    """Where there are look-alikes, those that the chooser thinks possible, with their weights."""
    return [(Solution(each), weight) for each, weight in solution._backend.believed()]


def cases_in(solution: Solution) -> list[tuple[Solution, Any]]:
    """Where there are look-alikes, those that the chooser thinks possible, with chances as the solution gives them."""
    return [(Solution(each), chance) for each, chance in solution._backend.cases()]


def log_behind(solution: Solution) -> int:
    """How many entries of the step's log the answers of a view leave out, as made before its last event."""
    return solution._backend.log_behind() if facts_of(solution).events else 0


def following(solution: Solution, index: int) -> Solution:
    """The view after the next event goes the way numbered `index`, or after a step that has no events."""
    return solution._moved("follow", index)


def keys_of(solution: Solution) -> Keys:
    """Every position that play can reach. A sum is solved whole for this."""
    return solution._backend.keys()


def rows_of(solution: Solution, by_position: bool) -> Iterator[dict[str, Any]]:
    """The rows of `table()` or else of `policy()`, one at a time, in a game without symbols."""
    return solution._backend.rows(by_position)


def diagram_of(solution: Solution) -> Diagram:
    """The solved graph, with the options and outcomes that name its edges. A sum is solved whole for this."""
    from zermelo.solution.diagram import Diagram

    return Diagram(solution._backend.drawn())


def on_whole_graph(solution: Solution) -> Solution:
    """The same solution, quick to ask at many positions. A staged or searched game is solved whole for this."""
    backend = solution._backend
    is_partial = isinstance(backend, StagedBackend) or backend.facts().is_searched
    return Solution(GraphBackend(backend.whole())) if is_partial else solution


def edges_in(solution: Solution) -> Edges | None:
    """The solved graph edge by edge, if there is a whole one whose steps are the real ones."""
    has_graph = (facts := facts_of(solution)).edges is not None and not facts.is_mixed
    return edges_of(solution._backend.whole()) if has_graph else None


def strategy_in_brief(solution: Solution, size: int) -> list[str]:
    """The whole strategy in at most `size` clauses, or none. It lists every decision, so it is for small games."""
    from zermelo.solution.advice.rule import whole_strategy

    return whole_strategy(solution._backend, size)

"""Ask a solution what `zermelo solve` shows of it, and no more, since each question can cost a solve."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from zermelo.algebra.conjecture import holds_conjecture
from zermelo.algebra.number_text import is_formula
from zermelo.errors import TooLarge, Unsupported
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import Impartial
from zermelo.rules.secrets import is_plain
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.queries import a_best_move, decision_in, facts_of, for_showing, if_quick, in_play
from zermelo.solution.solution import Solution
from zermelo.solvers.quantities import OWN_PAYOFF, Objective

_LARGE = 100_000  # positions, past which one more mean is a wait
_EVENTS_SEARCHED = 100  # for a first decision, where play starts with chance


class NoAnswer(NamedTuple):
    """One number that was refused, while the others stand."""

    reason: str


class NextDecision(NamedTuple):
    """A decision, and the outcomes that lead to it."""

    after: tuple[Any, ...]
    position: Position  # at which the decision's step began
    seeing: Any
    player: int
    moves: dict[Any, Any]
    best: tuple[Any, ...]
    move: Any
    objective: str = "payoff"  # what the values of the moves measure
    is_fixed: bool = False
    best_by_range: Sequence[tuple[str, tuple[Any, ...]]] = ()  # where `best` depends on a symbol
    played: tuple[Any, ...] = ()  # by a fixed strategy
    mix: Mapping[Any, Any] = {}  # where a free player may draw lots

    @property
    def is_conjectured(self) -> bool:
        """Whether the choice of the best moves rests on a conjecture."""
        return holds_conjecture(self.moves)


@dataclass(eq=False, repr=False)
class Summary:
    """The answers at one point in play. Results and payoffs are by seat, and `player` sits in seat 0."""

    solution: Solution
    game: Game
    player: int
    value: Any
    objective: Objective = OWN_PAYOFF
    has_choices: bool = True
    has_chance: bool = False
    has_halves: bool = False  # whether a play can be worth 1/2, so that a value is no chance of winning
    fixed: tuple[int, ...] = ()  # the players with given strategies
    results: dict[str, Any] = field(default_factory=dict)
    endless: Any = 0
    payoffs: tuple[Any, ...] = ()
    expected: dict[str, Any] = field(default_factory=dict)
    lacks_steps: bool = False
    remoteness: Any = None
    grundy: int | None = None
    decision: NextDecision | None = None
    lacks_moves: bool = False  # there are too many to list
    is_brief: bool = False  # whether what would take a much longer search is left out, as the moves' values are
    one_move: tuple[Any, ...] = ()  # in a brief summary, a move that achieves the value, unless all lose
    ties_matter: bool = False
    may_not_be_unique: bool = False
    is_average: bool = False  # whether values and means are those of one step in the long run

    @property
    def is_conjectured(self) -> bool:
        """Whether any of the answers is a conjecture."""
        moves = self.decision.moves if self.decision else {}
        return holds_conjecture([self.value, self.results, self.endless, self.payoffs, self.expected, moves])


def summarise(solution: Solution, *, in_haste: bool = False) -> Summary:
    """The answers for a person. `in_haste`, a large game's steps are left out where it has other answers."""
    summary = full_summary(solution, in_haste)
    if not (solution.exact or summary.has_chance or summary.fixed):
        _make_whole(summary)
    if not solution.exact:
        _mark_digits(summary)
    if facts_of(solution).is_endless:
        _drop_unseen(summary)
    return summary


def _drop_unseen(summary: Summary) -> None:
    """Draws and endless play get no row where only the unexplored part of a game could hold them."""

    def unless_tiny(chance: Any) -> Any:
        return 0 if is_number(chance) and chance < summary.solution.error_bound else chance

    summary.endless = unless_tiny(summary.endless)
    if summary.results:
        summary.results["draw"] = unless_tiny(summary.results["draw"])


def _mark_digits(summary: Summary) -> None:
    marked = partial(for_showing, summary.solution)
    summary.value, summary.payoffs = marked(summary.value), marked(summary.payoffs)
    summary.results, summary.expected = marked(summary.results), marked(summary.expected)
    if summary.decision is not None:
        summary.decision = summary.decision._replace(moves=marked(summary.decision.moves))


def _make_whole(summary: Summary) -> None:
    """Without chance, a result happens or does not and steps are whole, so a float within its bound names one value."""
    summary.results = {name: _nearest_half(chance) for name, chance in summary.results.items()}
    if summary.remoteness is not None and "steps" in summary.expected:
        summary.expected["steps"] = summary.remoteness
    summary.endless = _nearest_half(summary.endless)
    if summary.results and summary.objective == OWN_PAYOFF and not summary.payoffs and summary.decision is not None:
        moves = {move: _nearest_half(value) for move, value in summary.decision.moves.items()}
        summary.decision = summary.decision._replace(moves=moves)


def _nearest_half(answer: Any) -> Any:
    return Fraction(round(2 * answer), 2) if isinstance(answer, float) else answer


def full_summary(solution: Solution, in_haste: bool) -> Summary:
    """The answers just as the solution gives them."""
    facts = facts_of(solution)
    summary = Summary(solution, facts.game, facts.player, solution.value)
    if facts.is_searched and (brief := _of_searched(summary, in_haste)):
        return brief
    if isinstance(facts.game, Impartial):
        return _of_impartial(summary)
    summary.objective, summary.fixed = facts.objective, facts.fixed
    summary.has_choices, summary.has_chance = bool(facts.deciders), facts.has_chance
    summary.endless = _asked(getattr, solution, "endless") if facts.can_stall or facts.is_endless else 0
    if not facts.has_payoffs:
        summary.results = {name: _asked(getattr, solution, name) for name in ("win", "draw", "lose")}
        summary.results["draw"] = summary.results["draw"] if "draw" in facts.results or facts.is_endless else 0
        summary.has_halves = facts.has_halves
    if facts.game.players > 2 or facts.has_scores:
        summary.payoffs = solution.payoffs
    summary.is_average = facts.is_average
    tallies = facts.tallies[:-1] if facts.is_average else facts.tallies
    is_one_long_step = in_haste and solution.positions == 1 and (facts.edges or 0) > _LARGE
    is_large = is_one_long_step or solution.positions > _LARGE
    if (in_haste or facts.has_slow_means) and facts.has_chance and is_large and summary.objective.name != "steps":
        tallies = facts.tallies[:-1] if summary.results or summary.payoffs or len(tallies) > 1 else tallies
    summary.lacks_steps = "steps" not in tallies and not facts.is_average
    summary.expected = {name: _asked(solution.expected, name) for name in tallies}
    if not facts.has_chance:
        summary.remoteness = _or_none(solution, "remoteness")
    if facts.is_general:
        summary.ties_matter = _or_none(solution, "ties_matter") is not False  # None: for some values of a symbol
        summary.may_not_be_unique = facts.may_not_be_unique
    if facts.deciders or decision_in(solution):
        decision = _asked(_first_decision, solution) if facts.is_endless else _first_decision(solution)
        summary.decision = None if isinstance(decision, NoAnswer) else decision
    return summary


def _of_searched(summary: Summary, in_haste: bool) -> Summary | None:
    """The value, one move that achieves it, and what else is quick to prove; or None if everything is."""
    solution, facts = summary.solution, facts_of(summary.solution)
    moves = a_best_move(solution)
    with if_quick(solution, is_promised=not in_haste):
        summary.endless = _asked(getattr, solution, "endless") if facts.can_stall else 0
        if not facts.has_payoffs:
            summary.results = {name: _asked(getattr, solution, name) for name in ("win", "draw", "lose")}
        summary.remoteness = _or_none(solution, "remoteness")
        with suppress(TooLarge):
            for member in ("remoteness", "moves", "move", "grundy"):
                with suppress(Unsupported):
                    getattr(solution, member)
            return None
    summary.payoffs, summary.has_halves = solution.payoffs if facts.has_payoffs else (), facts.has_halves
    summary.one_move, summary.is_brief = moves, True
    return summary


def _of_impartial(summary: Summary) -> Summary:
    """Fill in the summary of an impartial game, which has a Grundy value and may have too many moves to list."""
    solution = summary.solution
    summary.results = {"win": solution.win, "draw": 0, "lose": solution.lose}
    summary.endless = solution.endless
    summary.grundy = _or_none(solution, "grundy")
    moves = _or_none(solution, "moves")
    summary.lacks_moves = moves is None
    summary.remoteness = None if summary.lacks_moves else _or_none(solution, "remoteness")
    if summary.remoteness is not None:
        summary.expected = {"steps": summary.remoteness}
    if moves:
        position = facts_of(solution).position
        summary.decision = NextDecision((), position, EVERYTHING, summary.player, moves, solution.best, solution.move)
    return summary


def _first_decision(solution: Solution) -> NextDecision | None:
    """The decision that comes next, or else the nearest real one that chance can lead to."""
    pending: deque[tuple[Solution, tuple[Any, ...]]] = deque([(solution, ())])
    for _ in range(_EVENTS_SEARCHED):
        if not pending:
            break
        before, events = pending.popleft()
        here = before.after(events[-1]) if events else before
        facts, point = facts_of(here), decision_in(here)
        if point is not None and (not events or (len(point.options) > 1 and point.chances is None)):
            chooser = (facts.player + point.seat) % facts.game.players
            best, move = _or_none(here, "best"), _or_none(here, "move")
            by_range = in_play(here).best_by_range() if best is None and point.chances is None else ()
            is_fixed = point.chances is not None
            objective = facts.objective.name if chooser == facts.plays_for_it else "payoff"
            mix = here.mix if facts.is_mixed and not is_fixed else {}
            return NextDecision(
                events,
                facts.position,
                EVERYTHING if is_plain(point.seeing) else point.seeing,
                chooser,
                here.moves,
                best or (),
                move,
                objective,
                is_fixed,
                by_range,
                tuple(here.outcomes),
                mix,
            )
        following = here.outcomes or (() if point is None else point.options)
        pending += [(here, (*events, event)) for event in following]
    return None


def _asked(question: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return question(*arguments)
    except (Unsupported, TooLarge) as refusal:
        return NoAnswer(str(refusal))


def _or_none(solution: Solution, member: str) -> Any:
    return None if isinstance(answer := _asked(getattr, solution, member), NoAnswer) else answer


def is_number(answer: Any) -> bool:
    """Whether an answer can be compared with another."""
    return not isinstance(answer, NoAnswer) and not is_formula(answer)

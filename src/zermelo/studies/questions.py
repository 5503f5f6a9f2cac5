"""What can be asked of a solution by name: a member, a tally, or arithmetic on those and the settings."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

from flint import arb

from zermelo.algebra.conjecture import MARK, Conjecture, holds_conjecture
from zermelo.algebra.number_text import is_formula, plain_number
from zermelo.algebra.numbers import read_number
from zermelo.errors import SettingError, Unsupported, ZermeloError, unknown
from zermelo.model.reading.verb_calls import mentions_tally
from zermelo.rules.game import Game, brief
from zermelo.rules.text import value_text
from zermelo.solution.queries import facts_of
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.studies.arithmetic import Arithmetic, NoValue, is_arithmetic
from zermelo.studies.guarded import Ball, Guarded
from zermelo.studies.settings import Settings, solve_together, with_settings

MEMBERS = (
    *("value", "payoffs", "win", "draw", "lose", "endless", "moves", "best", "move", "outcomes"),
    *("remoteness", "grundy", "positions", "engine", "exact", "error_bound", "ties_matter"),
)

Question = str | Callable[[Solution], Any]

_LOOSEST = 1e-5  # the bound that arithmetic on bounded answers may come to


class Uncounted(NamedTuple):
    """An answer that took some tallies as 0, since its row never counts them; and the tallies that the row has."""

    names: tuple[str, ...]
    answer: Any
    tallies: Sequence[str]


class Rounded(NamedTuple):
    """The result of arithmetic that is not exact, and its error: absolute, or relative above 1."""

    number: float
    bound: float


def is_member(game: Game, name: str) -> bool:
    """Whether a name asks for a member of a solution. A game's own tally of that name comes first."""
    return name in MEMBERS and not mentions_tally(game, name)


def answer(solution: Solution, question: Question, row: Settings) -> Any:
    """One cell, for `filled`. Where arithmetic has no value, it is the `NoValue`."""
    if not isinstance(question, str):
        return question(solution)
    facts, missing = facts_of(solution), []
    game, conjectures = facts.game, list[Conjecture]()

    def lookup(name: str, moment: str | None) -> Any:
        if moment is None and is_member(game, name):
            member = getattr(solution, name)
            is_guess = name in ("best", "move") and facts.is_endless and holds_conjecture(solution.moves)
            return value_text(member) + MARK if is_guess else member
        try:
            return solution.variance(name) if moment == "variance" else solution.expected(name)
        except SettingError:
            missing.append(name)
            return Fraction(0) if solution.exact else 0.0

    def number(name: str, moment: str | None) -> Any:
        found, settings = (
            lookup(name, moment),
            {**game.settings, **dict(zip(game.fields, facts.position, strict=True)), **row},
        )
        setting = name if name in settings else name.removesuffix("_")
        if moment is None and missing[-1:] == [name] and setting in settings:
            missing.pop()
            found = settings[setting]
            if isinstance(found, float) and math.isfinite(found):
                found = read_number(found, name)[0]
        if isinstance(found, Conjecture):
            conjectures.append(found)
            return arb(float(found))
        if isinstance(found, Ball):
            return found.interval
        if isinstance(found, float) and math.isfinite(found):
            return arb(found, solution.error_bound * max(1.0, abs(found)))
        if not isinstance(found, Real) and not hasattr(found, "free_symbols"):
            raise SettingError(f"{name} is {brief(found)}, which is no number to do arithmetic with.")
        return plain_number(found)

    cell = lookup(question, None)
    if missing and is_arithmetic(question):
        missing.clear()
        try:
            cell = _presented(Arithmetic(question).value(number), question, solution)
        except NoValue as reason:
            cell = reason
        if conjectures and not isinstance(cell, NoValue):
            cell = Conjecture(cell.number if isinstance(cell, Rounded) else cell)
    return Uncounted(tuple(missing), cell, facts.tallies) if missing else cell


def worked_out(solution: Solution, question: str) -> Any:
    """One answer, with nothing left to fill in. It is guarded if the solution is."""
    (cell,) = filled([answer(solution, question, {})])
    if isinstance(cell, NoValue):
        raise Unsupported(str(cell))
    if not isinstance(cell, Rounded):
        return cell
    is_guarded = isinstance(solution, Guarded)
    return Ball(arb(cell.number, cell.bound * max(1.0, abs(cell.number)))) if is_guarded else cell.number


def _presented(result: Any, question: str, solution: Solution) -> Any:
    if is_formula(result):
        return result.factor()
    if not isinstance(result, arb):
        return plain_number(result)
    number = float(result.mid())
    if not (bound := float(result.rad()) / max(1.0, abs(number)) + 1e-15) <= _LOOSEST:
        is_endless = facts_of(solution).is_endless
        mend = "Write the game with finitely many positions" if is_endless else "Pass exact=True (--exact)"
        raise Unsupported(f"Floats cannot prove {question} to {_LOOSEST:g}. {mend}.")
    return Rounded(number, bound)


def answers_at(request: Request, row: Settings, questions: Sequence[Question]) -> list[Any]:
    """The cells for one row of settings. A refusal says which."""
    try:
        (solution,) = solve_together(request, [row])
        return [answer(solution, question, row) for question in questions]
    except ZermeloError as error:
        raise with_settings(error, row) from error.__cause__


def filled(cells: list[Any]) -> list[Any]:
    """A column in which a tally is 0 in the rows that never count it. It is unknown if none does."""
    if cells and all(isinstance(cell, Uncounted) for cell in cells):
        for name in cells[0].names:
            if all(name in cell.names for cell in cells):
                tallies = dict.fromkeys(each for cell in cells for each in cell.tallies)
                raise unknown("member or tally", name, [*tallies, "payoff", *MEMBERS])
    return [cell.answer if isinstance(cell, Uncounted) else cell for cell in cells]

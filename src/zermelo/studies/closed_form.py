"""A conjecture for an answer as a setting counts up, from its exact values."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from numbers import Integral, Rational
from typing import Any

import sympy

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.guessing.expressions import equation, expression_of, value_at
from zermelo.algebra.guessing.growth import growth_of
from zermelo.algebra.guessing.recurrences import Recurrence, recurrence_of
from zermelo.algebra.guessing.relations import CONFIRMED
from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.model.shared_settings import shared_title
from zermelo.rules.game import Game
from zermelo.solution.queries import facts_of
from zermelo.solution.request import Request
from zermelo.studies.questions import Question, answers_at, filled
from zermelo.studies.settings import request_for
from zermelo.support.notebook import drawn_by
from zermelo.support.progress import reporting

MAX_TERMS = 1_000
MAX_FAR = 100_000  # for `at`, unless the formula is a ratio of polynomials

_USUAL_TERMS = 40
_USUAL_EDGES = 300_000  # in all, past which no more terms are found unless `upto` asks
_MOST_EXCEPTIONS = 6  # first terms that a formula may leave out


class ClosedForm:
    """A conjecture, never a proof. Made by `closed_form`; `str` says what was found and how far it was confirmed.

    expression: a SymPy formula in a symbol with the setting's name, or None.
    recurrence: a SymPy equation for a function `a` of that symbol, or None.
    checked: the range of the setting over which they agree with the exact answers; with neither, all that was tried.
    terms: each value of the setting that was solved, with its exact answer.
    growth: with neither, an estimate in words of how the answer grows, or None.
    """

    def __init__(self, title: str, name: str, of: str, terms: dict[int, Fraction]) -> None:
        self._title, self._name, self._of, self._symbol = title, name, of, sympy.Symbol(name)
        self.terms, self.checked = terms, range(min(terms), max(terms) + 1)
        self.expression: Any = None
        self.recurrence: Any = None
        self.growth: str | None = None
        self._rule: Recurrence | None = None
        self._guess()

    def _guess(self) -> None:
        places, numbers = self.checked, [RATIONALS.lift(each) for each in self.terms.values()]
        skips = range(min(_MOST_EXCEPTIONS, len(places) // 4) + 1)
        for skipped in skips:
            if (found := expression_of(self._symbol, places[skipped], numbers[skipped:])) is not None:
                self.expression, self.checked, skips = found, places[skipped:], range(skipped, skipped + 1)
                break
        for skipped in skips:
            if rule := recurrence_of(places[skipped], numbers[skipped:]):
                self._rule, self.recurrence, self.checked = rule, equation(rule, self._symbol), places[skipped:]
                break
        if self.expression is None and self._rule is None:
            self.growth = growth_of(self._name, places.start, list(self.terms.values()))

    def at(self, n: int) -> Fraction:
        """The answer at any value of the setting: as solved, or past that as the conjecture has it."""
        if not isinstance(n, Integral) or n < min(self.terms):
            raise SettingError(f"Give a whole number, at least {min(self.terms)}, for {self._name}, not {n!r}.")
        if (n := int(n)) in self.terms:
            return self.terms[n]
        if self.expression is None and self._rule is None:
            raise Unsupported(f"No formula was found, so the answer at {self._name}={n} is unknown. Solve it.")
        cases = self.expression.args if isinstance(self.expression, sympy.Piecewise) else [[self.expression]]
        if n > MAX_FAR and not all(each[0] is not None and each[0].is_rational_function() for each in cases):
            raise TooLarge(f"The exact answer past {self._name}={MAX_FAR:,} is too long to work out.")
        if self._rule is not None and (self.expression is None or self._has_surds):
            later = self._rule.onward(min(self.terms), [RATIONALS.lift(each) for each in self.terms.values()])
            return RATIONALS.lower(next(islice(later, n - self.checked.stop, None)))
        if (value := value_at(self.expression, self._symbol, n)) is None:
            raise Unsupported(f"The formula has no value at {self._name}={n}.")
        return RATIONALS.lower(value)

    @property
    def _has_surds(self) -> bool:
        return any(each.base.is_Add and each.base.is_number for each in self.expression.atoms(sympy.Pow))

    def __repr__(self) -> str:
        return drawn_by("closed_form_text", self)

    def _repr_html_(self) -> str:
        return drawn_by("closed_form_html", self)


def closed_form(
    game: Game, name: str, *, of: Question = "value", start: int = 1, upto: int | None = None, **options: Any
) -> ClosedForm:
    """Guess a formula for an answer as a setting counts up. It is fitted to some terms and confirmed on five or more.

    of: a member of a solution, a tally or arithmetic, as `sweep` asks; or a function of a solution.
    upto: the last value to solve. By default 40 are, or as many as are quick to solve exactly.
    options: as for `solve`.
    """
    request = request_for(game, options)
    if not isinstance(name, str) or not (isinstance(of, str) or callable(of)):
        raise SettingError('Give a setting and an answer, as in closed_form(game, "cups", of="throws").')
    if not isinstance(start, Integral) or not isinstance(upto, Integral | None):
        raise SettingError(f"start and upto are whole numbers, not {start!r} and {upto!r}.")
    if upto is not None and not CONFIRMED < upto - start + 1 <= MAX_TERMS:
        raise SettingError(f"From start to upto there must be {CONFIRMED + 1} to {MAX_TERMS:,} values of {name}.")
    if holds_symbol(game(**{name: start}).settings) or request.exact is False:
        raise Unsupported("closed_form needs exact numbers: no symbol among the settings, and not exact=False.")
    terms = filled(list(_terms(request, name, of, int(start), upto)))
    for place, term in enumerate(terms, start):
        if not isinstance(term, Rational):
            raise Unsupported(f"With {name}={place} the answer is {term!r}, not a fraction. Begin later, with start=.")
    if len(terms) <= CONFIRMED:
        raise TooLarge(
            f"Only {len(terms)} values of {name} are quick to solve exactly, too few to confirm a formula. "
            "Give upto= (--upto) to wait for more."
        )
    label = of if isinstance(of, str) else "the answer"
    return ClosedForm(
        shared_title(game, [name]), name, label, {place: Fraction(term) for place, term in enumerate(terms, int(start))}
    )


def _terms(request: Request, name: str, of: Question, start: int, upto: int | None) -> Iterator[Any]:
    quiet, edges = replace(request, progress=False, exact=request.exact or upto is not None or None), 0
    with reporting(request.progress) as report:
        for place in range(start, start + _USUAL_TERMS if upto is None else upto + 1):
            report(f"Solving {name}={place:,}")
            try:
                term, facts = answers_at(quiet, {name: place}, [of, facts_of])
            except TooLarge:
                if upto is not None or place == start:
                    raise
                return
            if facts.rounded:
                raise Unsupported(f"{request.game.name} uses a float that is no simple fraction. Write a Fraction.")
            if not facts.exact:
                return
            yield term
            edges += facts.edges or facts.positions
            if upto is None and edges > _USUAL_EDGES:
                return

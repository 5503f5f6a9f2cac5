"""The same questions at every combination of some settings."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from operator import attrgetter
from typing import Any, NamedTuple

from zermelo.errors import SettingError, TooLarge, ZermeloError, unknown
from zermelo.explore.verb_calls import mentions_tally
from zermelo.rules.game import Game
from zermelo.solution.queries import facts_of
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.studies.settings import (
    OF_THE_GRAPH,
    Settings,
    moves_only_the_start,
    request_for,
    solve_together,
    with_settings,
)
from zermelo.support.executors import run_jobs
from zermelo.support.notebook import drawn_by
from zermelo.support.progress import reporting

MAX_ROWS = 1_000_000
MEMBERS = (
    *("value", "payoffs", "win", "draw", "lose", "endless", "moves", "best", "move", "outcomes"),
    *("remoteness", "grundy", "positions", "engine", "exact", "error_bound", "ties_matter"),
)

Question = str | Callable[[Solution], Any]


class Sweep(dict[str, list[Any]]):
    """A dict of columns: the settings, then the answers. `pandas.DataFrame` accepts it."""

    _game = ""
    _settings: tuple[str, ...] = ()

    @property
    def _asked(self) -> tuple[str, ...]:
        return tuple(name for name in self if name not in self._settings)

    def __repr__(self) -> str:
        rows = max(map(len, self.values()), default=0)
        return f"<Sweep of {self._game}: {rows:,} row{'s' * (rows != 1)} of {', '.join(map(str, self))}>"

    def _repr_html_(self) -> str:
        return drawn_by("sweep_html", self)


def sweep(
    game: Game,
    ask: str | Iterable[str] | Mapping[str, Question],
    over: Mapping[str, Iterable[Any]],
    *,
    executor: Any = None,
    **options: Any,
) -> Sweep:
    """A row of answers for each combination of the values in `over`, the last setting changing fastest.

    ask: members of a solution and tallies, or a dict from a column's name to one of those or a function of a solution.
    executor: a `concurrent.futures.Executor` or a Dask `Client` to share out the solves.
    options: as for `solve`.
    """
    request, questions, values = request_for(game, options), _questions(ask), _values(game, over)
    rows = [dict(zip(values, row, strict=True)) for row in product(*values.values())]
    groups = _groups(request, values, shares=not any(each in OF_THE_GRAPH for each in questions.values()))
    quiet = executor is not None or len(groups) > 1
    asked = [
        attrgetter(each) if isinstance(each, str) and is_member(game, each) else each for each in questions.values()
    ]
    work = _Work(replace(request, progress=False) if quiet else request, asked)
    answers: dict[int, list[Any]] = {}
    with reporting(request.progress) as report:
        jobs = [[rows[index] for index in group] for group in groups]
        for found, group in zip(run_jobs(executor, work, jobs), groups, strict=True):
            answers.update(zip(group, found, strict=True))
            report(f"Sweeping: {len(answers):,} of {len(rows):,} rows")
    table = Sweep({name + "_" * (name in questions): [row[name] for row in rows] for name in values})
    table._game, table._settings = game.name, tuple(table)
    for column, name in enumerate(questions):
        table[name] = _filled([answers[index][column] for index in range(len(rows))])
    return table


def is_member(game: Game, name: str) -> bool:
    """Whether a name asks for a member of a solution. A game's own tally of that name comes first."""
    return name in MEMBERS and not mentions_tally(game, name)


def _questions(ask: Any) -> dict[str, Question]:
    listed = [ask] if isinstance(ask, str) or not isinstance(ask, Iterable) else ask
    pairs = list(ask.items()) if isinstance(ask, Mapping) else [(each, each) for each in listed]
    if not pairs or not all(
        isinstance(name, str) and (isinstance(each, str) or callable(each)) for name, each in pairs
    ):
        raise SettingError(
            'ask lists members or tallies, such as ["win", "steps"], or is a dict from a name to a function of a '
            f"solution. It cannot be {ask!r}."
        )
    return dict(pairs)


def _values(game: Game, over: Any) -> dict[str, list[Any]]:
    if not isinstance(over, Mapping) or not all(isinstance(name, str) for name in over):
        raise SettingError(f'over is a dict from setting to values, such as {{"cups": range(1, 11)}}, not {over!r}.')
    game(**dict.fromkeys(over))
    values = {}
    for name, listed in over.items():
        if isinstance(listed, str) or not isinstance(listed, Iterable):
            raise SettingError(f"Give a list of values for {name!r}, such as [{listed!r}].")
        # NumPy's own numbers would overflow silently in the rules.
        values[name] = [each.item() if _is_numpy(each) else each for each in islice(listed, MAX_ROWS + 1)]
    if math.prod(map(len, values.values())) > MAX_ROWS:
        raise TooLarge(f"The sweep has more than {MAX_ROWS:,} rows. Give fewer values.")
    return values


def _is_numpy(value: Any) -> bool:
    return getattr(value, "shape", None) == ()


def _groups(request: Request, values: dict[str, list[Any]], shares: bool) -> list[list[int]]:
    """The numbers of the rows that can share each graph."""
    apart = [place for place, name in enumerate(values) if not (shares and moves_only_the_start(request, name))]
    groups: dict[tuple[int, ...], list[int]] = {}
    for number, indices in enumerate(product(*(range(len(listed)) for listed in values.values()))):
        groups.setdefault(tuple(indices[place] for place in apart), []).append(number)
    return list(groups.values())


class _Uncounted(NamedTuple):
    """In place of a tally that a row never counts: its zero, and the tallies that the row does have."""

    name: str
    zero: Any
    tallies: Sequence[str]


def _filled(cells: list[Any]) -> list[Any]:
    """A tally is 0 in the rows that never count it, and unknown if none does."""
    if cells and all(isinstance(cell, _Uncounted) for cell in cells):
        tallies = dict.fromkeys(name for cell in cells for name in cell.tallies)
        raise unknown("member or tally", cells[0].name, [*tallies, "payoff", *MEMBERS])
    return [cell.zero if isinstance(cell, _Uncounted) else cell for cell in cells]


@dataclass
class _Work:
    """Answers the questions for rows that differ only in the start."""

    request: Request
    questions: list[Any]  # each a function of a solution, or a tally's name

    def __call__(self, rows: list[Settings]) -> list[list[Any]]:
        try:
            solutions = solve_together(self.request, rows)
            return [[self._answer(solution, question) for question in self.questions] for solution in solutions]
        except ZermeloError as error:
            if len(rows) == 1:
                raise with_settings(error, rows[0]) from error.__cause__
        # One row is at fault, or the rows are too much or too different for one graph.
        half = len(rows) // 2
        return self(rows[:half]) + self(rows[half:])

    def _answer(self, solution: Solution, question: Question) -> Any:
        if not isinstance(question, str):
            return question(solution)
        try:
            return solution.expected(question)
        except SettingError:
            return _Uncounted(question, Fraction(0) if solution.exact else 0.0, facts_of(solution).tallies)

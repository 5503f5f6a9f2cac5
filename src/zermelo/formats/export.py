"""Write a solution, or a game, to a file of the kind that its extension names."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from zermelo.algebra.numbers import holds_symbol
from zermelo.display.content.measures import check_is_numeric
from zermelo.errors import SettingError, Unsupported
from zermelo.explore.rounding import without_rounding
from zermelo.formats.dot import dot_lines
from zermelo.formats.drn import ROUNDED, drn_lines, several_decide
from zermelo.formats.gambit import efg_lines, nfg_lines
from zermelo.formats.sheets import write_columns, write_rows
from zermelo.formats.trees import Tree
from zermelo.rules.game import Game
from zermelo.rules.impartial import Impartial
from zermelo.rules.text import counted
from zermelo.rules.titles import has_positions
from zermelo.simulations.entry import with_draws_as_verbs
from zermelo.solution.queries import diagram_of, facts_of, request_of, rows_of, verbs_to
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.solution.solve import objective_of
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.support.files import TABLES, output_path, writing
from zermelo.support.progress import Report, reporting

Item = TypeVar("Item")

GAMBIT = (".efg", ".nfg")
SUFFIXES = (*TABLES, ".dot", ".drn", *GAMBIT)

_ANSWERS = ("value", "win", "draw", "lose")


def check_fits(game: Game, path: Path, by_position: bool, has_strategies: bool) -> None:
    """Refuse, before any solving, what the format is sure not to hold."""
    suffix = path.suffix.lower()
    output_path(path, SUFFIXES, made_from=getattr(game, "real_path", None))
    if suffix in TABLES:
        return
    if by_position:
        raise SettingError("--positions chooses the rows of a .csv or .json file.")
    check_is_numeric(game, f"A {suffix} file")
    if suffix == ".drn" and isinstance(game, Impartial) and not has_strategies:
        raise several_decide(game.name)


def export(solution: Solution, path: Path, by_position: bool = False) -> str:
    """Write the file, and say what it holds."""
    suffix, facts = path.suffix.lower(), facts_of(solution)
    if facts.is_endless:
        raise Unsupported(f"{facts.game.name} has no last position, so no file can hold it. Sweep a field instead.")
    if suffix not in TABLES and facts.events:
        raise Unsupported(
            f"A {suffix} file begins at a position, but this view is inside a step. Export the view from before or "
            "after the step."
        )
    if suffix in GAMBIT:
        return _write_for_gambit(_request_from(solution), path, facts.player)
    with reporting(None) as report:
        if suffix in TABLES:
            return _write_table(solution, path, by_position, report)
        lines = dot_lines(solution) if suffix == ".dot" else drn_lines(solution)
        with writing(path) as file:
            file.writelines(line + "\n" for line in _counting(lines, report, "lines"))
    graph = diagram_of(solution).graph
    note = f" {ROUNDED}" if graph.rounded else ""
    how = ", with every player drawing lots as the solution does" if facts_of(solution).is_mixed else ""
    what = counted(len(graph.keys), "position") if has_positions(facts.game) else "the game"
    return f"the graph of {what}{how}.{note}"


def export_rules(
    game: Game, path: Path, maximize: str | None = None, minimize: str | None = None, **solving: Any
) -> str:
    """Write the game itself for Gambit, and say what the file holds. `solving` are the other arguments of `solve`."""
    return _write_for_gambit(Request(game, objective_of(game, maximize, minimize), **solving), path)


def _request_from(solution: Solution) -> Request:
    """What was asked of `solve`, for the game that starts where a view stands."""
    request, facts = request_of(solution), facts_of(solution)
    game = request.game
    if game.hidden and set(verbs_to(solution)) - {"at"}:
        raise Unsupported(
            f"After a step of {game.name} the players know different things, which a Gambit file cannot begin with. "
            "Export the solution from the start."
        )
    if facts.position == game.start:
        return request
    return replace(request, game=game(**dict(zip(game.fields, facts.position, strict=True))))


def _write_for_gambit(request: Request, path: Path, on_turn: int = 0) -> str:
    if request.average:
        raise SettingError("A Gambit file holds a game that ends, so it has no mean a step. Leave out --average.")
    game = with_draws_as_verbs(request.game, starts := [request.game.start], request.strategies)
    meant = without_rounding(game, starts, request.tuning)
    objective, tree = request.objective, Tree(replace(request, game=meant), on_turn)
    if objective != OWN_PAYOFF and len(tree.steps.deciders) > 1:
        raise SettingError("--maximize and --minimize need a game in which one player decides.")
    is_tree = path.suffix.lower() == ".efg"
    with reporting(None) as report, writing(path) as file:
        file.writelines(line + "\n" for line in _counting((efg_lines if is_tree else nfg_lines)(tree), report, "lines"))
    what = f"the tree of {counted(len(tree.nodes), 'node')}." if is_tree else "the table of every pure strategy."
    paid = "" if objective == OWN_PAYOFF else f" Its payoff is {'minus ' * objective.minimize}{objective.name}."
    return what + paid + f" {ROUNDED}" * tree.steps.model.rounded


def _write_table(solution: Solution, path: Path, by_position: bool, report: Report) -> str:
    """The strategy; or each position's value, if that is asked for or nobody ever decides."""
    facts = facts_of(solution)
    by_position = by_position or not (facts.deciders if facts.is_mixed else diagram_of(solution).graph.decides.any())
    if holds_symbol(facts.game.settings):
        columns = solution.table() if by_position else solution.policy()
        write_columns(columns, path)
        count = len(columns["value"])
    else:
        rows = rows_of(solution, by_position)
        first = next(rows)
        answers: list[str] = [name for name in (("chance", "value") if facts.is_mixed else _ANSWERS) if name in first]
        if facts.game._is_simulation:  # its one row holds all that it returns
            means = {name: solution.expected(name) for name in facts.tallies[:-1]}
            first = (first if facts.results or facts.has_scores or not means else {}) | means
            answers = list(first)
        every = _counting(chain([first], rows), report, "rows")
        count = write_rows(list(first), every, path, exact=answers if solution.exact else (), answers=answers)
    if by_position and not has_positions(facts.game):
        return "the game's answer."
    if by_position:
        return f"the values of {counted(count, 'position')}."
    if facts.is_mixed:
        return f"{counted(count, 'move')}, each with its situation."
    return f"the moves at {counted(count, 'decision')}."


def _counting(items: Iterable[Item], report: Report, noun: str) -> Iterator[Item]:
    for count, item in enumerate(items):
        if count % 1_000 == 0:
            report(f"Writing: {count:,} {noun}")
        yield item

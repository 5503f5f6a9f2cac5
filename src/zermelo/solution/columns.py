"""A solution's tables in other shapes: with a row for every option, and with floats."""

from typing import Any

from zermelo.algebra.number_text import is_formula
from zermelo.errors import Unsupported
from zermelo.solution.backend import Backend, Columns
from zermelo.solution.graph_backend import FromViews
from zermelo.solution.graphs import tables
from zermelo.solution.graphs.points import lists_points
from zermelo.solution.graphs.view import View
from zermelo.solution.impartial.parts import PartsBackend

_ANSWERS = ("value", "win", "draw", "lose", "remoteness", "chance")


def in_floats(columns: Columns) -> Columns:
    """The same table with its answers as floats. Fields and moves stay as they are."""
    if any(is_formula(cell) for name in _ANSWERS for cell in columns.get(name, ())):
        raise Unsupported("floats=True needs numbers, but these answers are formulas. Give each symbol a value.")
    try:
        return {name: list(map(float, cells)) if name in _ANSWERS else cells for name, cells in columns.items()}
    except OverflowError:
        raise Unsupported("An answer is too large for a float. Leave out floats=True.") from None


def every_option(backend: Backend) -> Columns:
    """The rows of `policy()`, one for each option: its value, whether it is `best` and whether it is `played`."""
    if not isinstance(backend, FromViews | PartsBackend):
        raise Unsupported("options=True is for pure strategies. Ask for moves at a decision instead.")
    return backend.ask(_options) if isinstance(backend, FromViews) else _options(backend.whole())


def _options(view: View) -> Columns:
    if lists_points(view.solved):
        return tables.point_columns(view, every_option=True)
    names = [name + "_" * (name in ("best", "played")) for name in tables.fields_of(view)]
    columns: Columns = {name: [] for name in (*names, "seen", "move", "value", "best", "played")}
    decisions = tables.Decisions(_each_option)
    for start in tables.deciding_views(view):
        fields = tables.fields_of(start).values()
        for seen, options in decisions.of(start):
            for cells in options:
                for column, cell in zip(columns.values(), (*fields, seen, *cells), strict=True):
                    column.append(cell)
    return columns


def _each_option(view: View) -> list[tuple[Any, Any, bool, bool]]:
    """At a decision, each option with its value, whether it is best and whether it is played."""
    decision = view.decision
    assert decision is not None
    played, best = view.step.played(decision), view.step.best(decision)
    return [(each, view.move_value(at), at in best, at == played) for at, each in enumerate(decision.options)]

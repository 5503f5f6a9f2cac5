"""A row for each position, or for each decision, of a solved graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import chain
from operator import itemgetter
from typing import Any, Generic, TypeVar, cast

import numpy as np

from zermelo.algebra.numbers import comparable
from zermelo.graph.effects import PAYS
from zermelo.model.tree import Event
from zermelo.solution.graphs.columns import Columns
from zermelo.solution.graphs.points import (
    decisions_by_events,
    lists_points,
    shown_values,
    shown_variables,
    without_repeats,
)
from zermelo.solution.graphs.view import View
from zermelo.solvers.quantities import OWN_PAYOFF, STEPS
from zermelo.support.kernel import Array

Row = dict[str, Any]
Cells = TypeVar("Cells")

_DECISION_COLUMNS = ("seen", "move", "value")
_OPTION_COLUMNS = ("best", "played")
_OWN_COLUMNS = (*PAYS, "remoteness", "player", *_DECISION_COLUMNS)


def views(view: View) -> Iterator[View]:
    """The view from each position of a view's graph."""
    return (_view_of(view, number) for number in range(len(view.solved.outline.keys)))


def deciding_views(view: View) -> Iterator[View]:
    """The view from each position whose step holds a free player's decision. Another step may be an endless loop."""
    return (_view_of(view, number) for number in np.flatnonzero(_decision_counts(view)).tolist())


def _decision_counts(view: View) -> Array:
    graph = view.solved.graph
    if graph.points is None:
        return np.add.reduceat(graph.decides, graph.root, dtype=np.int32)
    return np.array(decisions_by_events(graph, view.solved.context.tuning.rows_by_events))


def table(view: View) -> dict[str, list[Any]]:
    """Each position's fields and value; its results' chances where there is chance, and else its remoteness."""
    graph = view.solved.graph
    columns, quick = _positions(view)
    columns["value"] = _completed(view, quick.value(), lambda each: each.expectations.value())
    if not graph.has_chance:
        known = quick.remoteness() if graph.points is None or not graph.can_stall else [None] * len(graph.keys)
        columns["remoteness"] = _completed(view, known, remoteness)
    elif not graph.has_payoffs:
        for result in PAYS:
            columns[result] = _completed(view, quick.chance(result), partial(_chance, result))
    return columns


def policy(view: View) -> dict[str, list[Any]]:
    """Each decision of a free player: the position's fields, what was seen, the move and its value."""
    if view.solved.is_unsettled():
        raise view.solved.unsettled_error()
    if lists_points(view.solved):
        return point_columns(view)
    positions, quick = _positions(view)
    decisions = list(_decisions(view, quick))
    numbers, *rest = zip(*decisions, strict=True) if decisions else ((),) * 4
    columns = {name: [cells[number] for number in numbers] for name, cells in positions.items()}
    return columns | dict(zip(_DECISION_COLUMNS, map(list, rest), strict=True))


@dataclass(eq=False)
class _Met:
    """An event of a step: what was read there if it is a free decision, and each option with the event after it."""

    cells: Any = None
    seen: tuple[Any, ...] | None = None  # where that is not just the events so far
    onward: list[tuple[Any, "_Met"]] = field(default_factory=list)


class Decisions(Generic[Cells]):
    """Lists the decisions of free players, with what `read` makes of the view at each.

    Ways that come to one point, and have scored alike since their last event, are answered alike from there on. So
    each such point is gone through once, however many ways and steps share it.
    """

    def __init__(self, read: Callable[[View], Cells]) -> None:
        self._read, self._points = read, dict[Any, _Met]()

    def of(self, view: View) -> Iterator[tuple[tuple[Any, ...], Cells]]:
        """For each decision in a position's step, what its chooser has seen and what was read there."""
        pending = [(self._explored(view), view.events)]
        while pending:
            met, events = pending.pop()
            if met.cells is not None:
                yield events if met.seen is None else met.seen, met.cells
            pending += [(each, (*events, option)) for option, each in reversed(met.onward)]

    def _explored(self, view: View) -> _Met:
        pending, listed = [(view, start := _Met())], set()
        while pending:
            here, met = pending.pop()
            if not isinstance(point := here.point, Event):
                continue
            situation = here.step.situations.get(id(point))
            if point.chances is None and not (situation and id(situation) in listed):
                listed.add(id(situation))
                met.cells, met.seen = self._read(here), situation.seen if situation else None
            new = []
            for index, child in enumerate(point.children):
                if isinstance(child, Event) and (point.chances is None or point.chances[index]):
                    following = fresh = _Met()
                    if child.is_point:
                        key = here.seat, child.place, child.before[len(point.log) :]  # type: ignore[attr-defined]
                        following = self._points.setdefault(key, fresh)
                    met.onward.append((point.options[index], following))
                    new += [(here.into(point, index), fresh)] if following is fresh else []
            pending += reversed(new)
        return start


def _move_and_value(view: View) -> tuple[Any, Any]:
    assert view.decision is not None
    index = view.step.played(view.decision)
    return view.decision.options[index], view.move_value(index)


def table_rows(view: View) -> Iterator[Row]:
    """The rows of `Solution.table`, one at a time."""
    columns = table(view)
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def policy_rows(view: View) -> Iterator[Row]:
    """The rows of `Solution.policy`, one at a time."""
    if lists_points(view.solved):
        columns = point_columns(view)
        yield from (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        return
    positions, quick = _positions(view)
    for number, *rest in _decisions(view, quick):
        yield {name: cells[number] for name, cells in positions.items()} | dict(
            zip(_DECISION_COLUMNS, rest, strict=True)
        )


def remoteness(view: View) -> int | float:
    """The steps to the end of a game without chance; infinite if play never ends."""
    if view.solved.outline.points is not None and view.expectations.chance(None) > 0.5:
        return float("inf")  # perhaps within one step
    steps = view.expectations.expected(STEPS, None)
    return steps if steps == float("inf") else round(steps)


def _positions(view: View) -> tuple[dict[str, list[Any]], Columns]:
    """The columns that tell the positions apart, and what reads whole columns of answers."""
    graph = view.solved.graph
    keys = list(graph.keys)
    columns = {name: list(map(itemgetter(index), keys)) for index, name in enumerate(fields_of(view))}
    seats = np.array(columns["player"]) if graph.tracks_players else np.zeros(len(keys), np.int8)
    return columns, Columns(view.solved, seats)


def _view_of(view: View, number: int) -> View:
    outline = view.solved.outline
    place = view.graphs.model.split(outline.keys[number])
    if number < _maybe_mirrored(view):
        return View(view.graphs, *view.graphs.find(*place, view.solved), *place)
    return View(view.graphs, view.solved, outline.root_of(number), *place)


def _maybe_mirrored(view: View) -> int:
    """How many of the first positions are starts that may be played as their representatives are."""
    return view.graphs.most_starts if view.graphs.model.uses_symmetry and not view.solved.outline.points else 0


def _completed(view: View, cells: list[Any], ask: Callable[[View], Any]) -> list[Any]:
    starts = _maybe_mirrored(view)
    return [ask(_view_of(view, row)) if cell is None or row < starts else cell for row, cell in enumerate(cells)]


def _chance(result: str, view: View) -> Any:
    return view.expectations.chance(result)


def _decisions(view: View, quick: Columns) -> Iterator[tuple[Any, ...]]:
    """Each decision's position number, what was seen, the move and its value.

    A step whose one decision comes first, as most do, is run only far enough to learn its options.
    """
    graph, play, game = view.solved.graph, view.solved.play, view.game
    counts = _decision_counts(view)
    opens = (counts == 1) & (graph.chooser[graph.root] == quick.seats)
    opens &= game.players == 1 or view.solved.goal.objective == OWN_PAYOFF
    opens[: _maybe_mirrored(view)] = False
    played = (play.choice[graph.root] - graph.network.first[graph.root]).tolist()
    view.graphs.check_unchanged()
    values, model, decisions = quick.value(), view.graphs.model, Decisions(_move_and_value)
    for number, (key, count, is_first) in enumerate(zip(graph.keys, counts.tolist(), opens.tolist(), strict=True)):
        if is_first and (options := model.opening_options(key[: len(game.fields)])):
            value = _view_of(view, number).expectations.value() if values[number] is None else values[number]
            if graph is view.graphs.opened:  # whose edges may be in another order
                step = _view_of(view, number).step
                played[number] = step.played(cast(Event, step.tree))
            yield number, (), comparable(options[played[number]]), value
        elif count:
            yield from ((number, seen, *cells) for seen, cells in decisions.of(_view_of(view, number)))


def point_columns(view: View, every_option: bool = False) -> dict[str, list[Any]]:
    """A row for each point at which a free player decides, or for each option there. `seen` is a shortest way to it."""
    from zermelo.solution.graphs.step_events import StepEvents

    graph, game, goal, play = view.solved.graph, view.game, view.solved.goal, view.solved.play
    steps, own = StepEvents(view, only_decisions=True), (*_DECISION_COLUMNS, *_OPTION_COLUMNS * every_option)
    found = [
        (here, fields, each.event.options, *each[1:])  # without the tree that follows the event
        for here in views(view)
        for fields in [{name + "_" * (name in own): cell for name, cell in fields_of(here).items()}]
        for each in steps.of(here)
    ]
    nodes = np.array([each[3] for each in found], np.int32)
    values: list[Any] = [None] * len(found)
    is_quick = goal.objective == OWN_PAYOFF or (game.players == 1 and goal.objective.name != "steps")
    if is_quick and not (every_option or view.graphs.request.average):
        values = Columns(view.solved, graph.chooser[nodes], nodes).value()
    point_game, taken = view.graphs.models.point_game, {*own, *found[0][1]} if found else set()
    assert point_game is not None
    variables = [
        {name + "_" * (name in taken): index for name, index in shown_variables(point_game, cut).items()}
        for cut in range(len(point_game.cuts))
    ]
    rows, answers, firsts = [], [], graph.network.first[nodes]
    best, played_at = play.best.data, (play.choice[nodes] - firsts).tolist()
    for (here, fields, options, _, place, ways, events), value, first, played in zip(
        found, values, firsts.tolist(), played_at, strict=True
    ):
        there = None
        if value is None or ways or place[-1] is None:
            there = reduce(View.follow, ways, here if place[-1] is None else here.at_point(place))
        row = fields if place[-1] is None else fields | shown_values(point_game, place[-1], variables[place[-1][0]])
        for index in range(len(options)) if every_option else (played,):
            value = value if there is None else there.move_value(index)
            rows.append(row)
            answers.append((events, options[index], value, best[first + index], index == played))
    names = dict.fromkeys(chain.from_iterable(rows)) or fields_of(view)
    columns = {name: [row.get(name) for row in rows] for name in names}
    columns |= {name: list(map(itemgetter(at), answers)) for at, name in enumerate(own)}
    return without_repeats(columns, game.fields)


def fields_of(view: View) -> Row:
    """A field that shares its name with one of our columns gets a trailing underscore."""
    names = [name + "_" if name in _OWN_COLUMNS else name for name in view.game.fields]
    row = dict(zip(names, view.position, strict=True))
    return row | {"player": view.player} if view.solved.outline.tracks_players else row

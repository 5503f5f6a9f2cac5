"""A row for each position, or for each decision, of a solved graph."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, cast

import numpy as np

from zermelo.algebra.numbers import comparable
from zermelo.graph.effects import PAYS
from zermelo.model.tree import Event
from zermelo.solution.graphs.columns import Columns
from zermelo.solution.graphs.points import decisions_by_events, events_of, lists_points, variables_at, without_repeats
from zermelo.solution.graphs.view import View
from zermelo.solvers.quantities import OWN_PAYOFF, STEPS
from zermelo.support.kernel import Array

Row = dict[str, Any]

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


def decision_rows(view: View) -> Iterator[Row]:
    """A row for each decision of a free player in a position's step, as its chooser sees it."""
    for here, seen in decisions_in(view):
        assert here.decision is not None
        index = here.step.played(here.decision)
        yield fields_of(here) | {"seen": seen, "move": here.decision.options[index], "value": here.move_value(index)}


def decisions_in(view: View) -> Iterator[tuple[View, tuple[Any, ...]]]:
    """The view at each decision of a free player in a position's step, and what its chooser has seen."""
    pending, listed = [view], set()
    while pending:
        here = pending.pop()
        point = here.point
        if not isinstance(point, Event):
            continue
        situation = here.step.situations.get(id(point))
        if point.chances is None and id(situation or point) not in listed:
            listed.add(id(situation or point))
            yield here, here.events if situation is None else situation.seen
        for index in reversed(range(len(point.options))):
            if isinstance(point.children[index], Event) and (point.chances is None or point.chances[index]):
                pending.append(here.into(point, index))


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
    values, model = quick.value(), view.graphs.model
    for number, (key, count, is_first) in enumerate(zip(graph.keys, counts.tolist(), opens.tolist(), strict=True)):
        if is_first and (options := model.opening_options(key[: len(game.fields)])):
            value = _view_of(view, number).expectations.value() if values[number] is None else values[number]
            if graph is view.graphs.opened:  # whose edges may be in another order
                step = _view_of(view, number).step
                played[number] = step.played(cast(Event, step.tree))
            yield number, (), comparable(options[played[number]]), value
        elif count:
            for row in decision_rows(_view_of(view, number)):
                yield number, *(row[name] for name in _DECISION_COLUMNS)


def point_columns(view: View, every_option: bool = False) -> dict[str, list[Any]]:
    """A row for each point at which a free player decides, or for each option there. `seen` is a shortest way to it."""
    graph, game, goal, play = view.solved.graph, view.game, view.solved.goal, view.solved.play
    found = [
        (here, each._replace(event=Event(0, each.event.options, None, None, ())))  # without the tree that follows
        for here in views(view)
        for each in events_of(here)
        if each.event.chances is None
    ]
    nodes = np.array([each.node for _, each in found], np.int32)
    values: list[Any] = [None] * len(found)
    is_quick = goal.objective == OWN_PAYOFF or (game.players == 1 and goal.objective.name != "steps")
    if is_quick and not (view.solved.exact or every_option or view.graphs.request.average):
        quick = Columns(view.solved, graph.chooser[nodes])
        quick.graph = replace(graph, root=nodes)
        values = quick.value()
    rows, own = [], (*_DECISION_COLUMNS, *_OPTION_COLUMNS * every_option)
    for (here, each), value in zip(found, values, strict=True):
        first, options = int(graph.network.first[each.node]), each.event.options
        played, there = int(play.choice[each.node]) - first, None
        if value is None or each.ways or each.place[-1] is None:
            there = here if each.place[-1] is None else here.at_point(each.place)
            for way in each.ways:
                there = there.follow(way)
        row = {name + "_" * (name in own): cell for name, cell in fields_of(here).items()}
        row |= {
            name + "_" * (name in own or name in row): cell for name, cell in variables_at(here, each.place).items()
        }
        for index in range(len(options)) if every_option else (played,):
            value = value if there is None else there.move_value(index)
            cells = each.events, options[index], value, bool(play.best[first + index]), index == played
            rows.append(row | dict(zip(own, cells, strict=False)))
    names = dict.fromkeys(name for row in rows for name in row if name not in own) or fields_of(view)
    return without_repeats({name: [row.get(name) for row in rows] for name in (*names, *own)}, game.fields)


def fields_of(view: View) -> Row:
    """A field that shares its name with one of our columns gets a trailing underscore."""
    names = [name + "_" if name in _OWN_COLUMNS else name for name in view.game.fields]
    row = dict(zip(names, view.position, strict=True))
    return row | {"player": view.player} if view.solved.outline.tracks_players else row

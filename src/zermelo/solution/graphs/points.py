"""Questions about a graph in which ways through a step are merged at points."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.errors import SettingError, Unsupported, unknown
from zermelo.graph.effects import NOTHING, Effect
from zermelo.graph.graph import CHANCE, END, Graph
from zermelo.model.models import Models
from zermelo.model.obstacles import CannotMerge
from zermelo.model.tree import Event
from zermelo.rules.game import Position, described
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.shown_cards import as_shown
from zermelo.rules.turn import MAX_EVENTS, Ending
from zermelo.solution.graphs.placing import first_event
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solvers.solved import Solved

if TYPE_CHECKING:
    from zermelo.model.points.game import PointGame
    from zermelo.solution.graphs.view import View

AT_POINT = "point"  # in place of an ending's verb, for a way that stops at a point
Ways = dict[tuple[Ending, Effect], Number]

_CHECKED_CHOICES, _CHECKED_POINTS = 200, 300


def without_repeats(columns: dict[str, list[Any]], fields: tuple[str, ...]) -> dict[str, list[Any]]:
    """A field that no step has changed by the time of its decisions needs no second column."""
    same = {f"{name}_now" for name in fields if repr(columns.get(f"{name}_now", ())) == repr(columns.get(name))}
    return {name: cells for name, cells in columns.items() if name not in same or name in fields}


def idle_lines(view: View) -> list[tuple[str, tuple[Any, ...]]]:
    """The lines of choices whose options all lead on alike, each with some options, if that is so of every choice."""
    graph, game = view.solved.graph, view.graphs.models.point_game
    first, target, label = graph.network.first, graph.network.target, graph.label

    def is_idle(node: int) -> bool:
        return len({(target[edge], label[edge]) for edge in range(first[node], first[node + 1])}) == 1

    nodes = np.flatnonzero(graph.decides & (np.diff(first) > 1))
    if game is None or not len(nodes) or not all(map(is_idle, nodes[:: 1 + len(nodes) // _CHECKED_CHOICES].tolist())):
        return []
    idle: dict[int, Any] = {}
    from zermelo.solution.graphs.step_events import StepEvents

    for each in islice(StepEvents(view, only_decisions=True).of(view), _CHECKED_POINTS):
        if each.place[-1] and not each.ways and len(set(map(repr, each.event.options))) > 1:
            line = game.cuts[each.place[-1][0]].line
            idle[line] = idle.get(line, each.event.options) if is_idle(each.node) else None
    return [
        (f"{game.real.rules.__code__.co_filename}, line {line}", options) for line, options in idle.items() if options
    ]


def variables_at(view: View, place: Any) -> dict[str, Any]:
    """The live variables at a point, but for fields that the rules never change. One that they do ends in `_now`."""
    return variables_of(view.graphs.models, place)


def variables_of(models: Models, place: Any) -> dict[str, Any]:
    """The same, by the models that have made the point."""
    game = models.point_game
    assert game is not None
    if place[-1] is None:
        return {}
    return shown_values(game, place[-1], shown_variables(game, place[-1][0]))


def shown_values(game: PointGame, state: tuple[object, ...], indices: dict[str, int]) -> dict[str, Any]:
    """Some of a state's variables, with any shuffled deck told by the cards that are left in it."""
    found = game.picked(state, indices)
    if not game.real._decks.lie_face_down:
        return found
    return {name: as_shown(each, counts_decks=True) for name, each in found.items()}


def shown_variables(game: PointGame, cut: int) -> dict[str, int]:
    """The names that `variables_at` gives at the cut with this number, each with its variable's index in a state."""
    labels = game.labels(game.cuts[cut]).items()
    return {name + "_now" * (name in game.real.fields): at for name, at in labels if name not in game.unchanged}


@lru_cache(maxsize=1)
def decisions_by_events(graph: Graph, most_rows: int) -> list[int] | None:
    """How many decisions each step has when they are told apart by their events; None if that is too many to list."""
    first, target, ends = graph.network.first, graph.network.target, {END, *graph.root.tolist()}
    if not graph.decides.any():
        return [0] * len(graph.root)
    counted: dict[int, tuple[int, int] | None] = {}  # the ways and the decisions from a node; None while it is counted
    counts, total = [], 0
    for root in graph.root.tolist():
        path, counted[root] = [root], None
        while path:
            onward = target[first[path[-1]] : first[path[-1] + 1]].tolist()
            waiting = next((each for each in onward if each not in ends and not counted.get(each)), None)
            if waiting in counted or len(path) > MAX_EVENTS + 1:
                return None
            if waiting is not None:
                path.append(waiting)
                counted[waiting] = None
                continue
            parts: Any = [(1, 0) if each in ends else counted[each] for each in onward]
            ways, decisions = map(sum, zip(*parts, strict=True))
            counted[path[-1]] = ways, (decisions := decisions + int(graph.chooser[path[-1]] != CHANCE))
            if ways > MAX_WAYS or total + decisions > most_rows:
                return None
            path.pop()
        counts.append(decisions)
        total += decisions
    return counts


def lists_points(solved: Solved) -> bool:
    """Whether a solution's policy has a row for each point, and not for each sequence of events."""
    most_rows = solved.context.tuning.rows_by_events
    return solved.outline.points is not None and decisions_by_events(solved.graph, most_rows) is None


def names_a_variable(graphs: SolvedGraphs, names: Mapping[str, Any]) -> bool:
    """Whether names that are no settings are all those of variables at decisions. Refuses a slip."""
    game = graphs.models.point_game
    known = {name for cut in game.cuts if cut.verb == "choose" for name in game.labels(cut)} if game else set()
    known = {
        f"{name}_now" if name in graphs.game.fields else name for name in known - (game.unchanged if game else set())
    }
    for name in names.keys() - known:
        if known and graphs.merges:
            raise unknown("field or live variable", name, [*graphs.game.fields, *sorted(known)])
        return False
    return True


def decision_with(view: View, variables: Mapping[str, Any]) -> tuple[Any, list[int] | None]:
    """The one decision of a view's step that has these variables: its point, and a way to it unless it is known."""
    from zermelo.explore.merging.walk import PointWalk, Reached

    game: Any = view.graphs.models.point_game
    variables = game.as_kept(variables)
    if (place := _looked_up(view, variables)) is not None:
        return place, None
    start, found = Reached((*view.position, None), view.player if view.solved.outline.tracks_players else 0), []
    wanted = {name: _loosely(value) for name, value in variables.items()}
    try:
        for here, tree in (walk := PointWalk(view.graphs.models.points(), start)):
            if walk.edges > view.graphs.request.horizon:
                raise CannotMerge("the step has no last point")
            if isinstance(tree, Event) and tree.seat != CHANCE:
                values = variables_at(view, here.place)
                if all(name in values and _loosely(values[name]) == value for name, value in wanted.items()):
                    found.append((here, values))
            if len(found) > 1:
                break
    except CannotMerge as obstacle:
        raise Unsupported(f"Decisions cannot be told by their variables here: {obstacle}. Use after().") from None
    given = described(tuple(variables), tuple(variables.values()))
    if not found:
        raise SettingError(f"No decision in the step at {view.game.describe(view.position)} has {given}.")
    if len(found) > 1:
        (_, one), (_, other) = found
        differing = [name for name in one if name in other and repr(one[name]) != repr(other[name])]
        mend = f"Name {', '.join(differing)} too" if differing else "Use after() with the events that lead to it"
        raise SettingError(f"Several decisions have {given}. {mend}.")
    return found[0][0].place, found[0][0].whole_way()[1]


def _looked_up(view: View, variables: Mapping[str, Any]) -> Any:
    """The point, if the variables are all that it holds and no other choice has them, which spares a search."""
    game, graph = (
        view.graphs.models.point_game,
        (view.solved if view.solved.outline.points else view.step.solved).outline,
    )
    assert game is not None
    cuts = [cut for cut in game.cuts if cut.verb == "choose" and variables.keys() <= game.labels(cut).keys()]
    if graph.points is None or len(cuts) != 1:
        return None
    given = {name: value for name, value in zip(view.game.fields, view.position, strict=True) if name in game.unchanged}
    names = {index: name for name, index in game.labels(cuts[0]).items() if name in variables or name in given}
    if len(names) < len(cuts[0].variables):
        return None
    for form in (lambda value: value, lambda value: list(value) if type(value) is tuple else value):
        values = [form(variables[name]) if name in variables else given[name] for _, name in sorted(names.items())]
        try:
            place = (*(view.position if game.keeps_position else game.blank), game.frozen((cuts[0].number, *values)))
        except CannotMerge:
            return None
        if graph.points.node_of((*place, view.player) if graph.tracks_players else place) is not None:
            return place
    # In a step with no last point, one that lies beyond the explored part is explored from.
    is_open = view.graphs.request.horizon < math.inf and tuple not in map(type, variables.values())
    return place if is_open else None


def _loosely(value: Any) -> Any:
    return tuple(map(_loosely, value)) if isinstance(value, list | tuple) else value


def through_points(ways: Ways, ways_from: Callable[[Any], Ways]) -> Ways:
    """The chance of each ending of a step, given ways that may stop at points. What those score is left out."""
    if not any(ending.verb == AT_POINT for ending, _ in ways):
        return ways
    rows: dict[Any, dict[Ending, Any]] = {}
    sources: dict[Ending, dict[Any, None]] = {}
    pending: list[Any] = [None]
    for point in pending:
        row = rows[point] = {}
        for (ending, _), chance in (ways_from(point.position) if point else ways).items():
            row[ending] = row.get(ending, 0) + chance
            if ending.verb == AT_POINT:
                pending += [ending] * (ending not in sources)
                sources.setdefault(ending, {})[point] = None
    for point in pending[1:]:
        row = rows.pop(point)
        rest = 1 - row.pop(point, 0)
        if not row:
            raise Unsupported("Play can go on for ever within one step, so it has no next position.")
        for source in (each for each in sources.pop(point) if each in rows):
            share = rows[source].pop(point) * (Fraction(1) / rest)
            for ending, chance in row.items():
                rows[source][ending] = rows[source].get(ending, 0) + share * chance
                if ending.verb == AT_POINT:
                    sources[ending][source] = None
    return {(ending, NOTHING): chance for ending, chance in rows[None].items()}


class PointPolicy:
    """The strategy along the ways of a step. It goes on from the last question, since a step may be a whole game."""

    def __init__(self, graphs: SolvedGraphs) -> None:
        self.graphs, self._start = graphs, lru_cache(1 << 8)(graphs.find)
        self._last: Any = (None, 0), (), None, END, None

    def holds(self, position: Position, player: int) -> bool:
        """Whether the ways through a position's step are merged."""
        return self.graphs.merges and self._start(position, player)[0].graph.points is not None

    def played(self, position: Position, player: int, ways: tuple[int, ...]) -> int:
        """The index of the option that is played."""
        own = player if self.graphs.model.tracks_players else 0
        step, taken, tree, node, solved = self._last
        if step[0] is not position or step[1] != player or ways[: len(taken)] != taken:
            taken, tree = (), self.graphs.tree_at(own, (*position, None))
            solved, node = first_event(self.graphs, *self._start(position, player), position, player)
        network = solved.graph.network
        for way in ways[len(taken) :]:
            if self.graphs.request.strategies:  # the graph lacks the moves that they never play
                event: Any = tree if isinstance(tree, Event) else self.graphs.tree_at(own, tree.ending.position)
                tree = event.children[way]
                way -= 0 if event.chances is None else event.chances[:way].count(0)
            node = network.target[network.first[node] + way]
        self._last = (position, player), ways, tree, node, solved
        return int(solved.play.choice[node] - network.first[node])

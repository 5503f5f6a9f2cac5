"""Notes on rules that can be solved, but that probably do not say what their author meant."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from zermelo.graph.graph import CHANCE, Graph
from zermelo.model.reading.verb_calls import verb_calls
from zermelo.model.tree import Event, outline, walk
from zermelo.rules.game import brief
from zermelo.rules.impartial import Impartial
from zermelo.solution.graphs.points import idle_lines
from zermelo.solution.graphs.view import View
from zermelo.support.notes import is_catalogue, is_users

_EDGES_SEARCHED = 3_000  # of the graph, for a choice that changes nothing
_WAYS_REPLAYED = 20_000


def slips_in(view: View) -> list[str]:
    """The notes on a game that has just been solved."""
    game = view.game
    if isinstance(game, Impartial) or is_catalogue(game.source) or not is_users(game.source) or game.is_from_file:
        return []
    return [*_idle_players(view), *_idle_choices(view)]


def _idle_players(view: View) -> Iterator[str]:
    """Rules for several players that never pass the turn, and in which the others never decide or win."""
    game, graph = view.game, view.solved.outline
    effects = graph.effects
    if game.players == 1 or graph.turns or any(effect.mover for effect in effects) or any(graph.deciders):
        return
    is_one_sided = graph.deciders or ("win" in graph.results and not any("win" in each.results[1:] for each in effects))
    if not is_one_sided or (len(graph.keys) == 1 and graph.points is None):
        return
    if not any(call.verb == "pass_turn" or "by" in call.keywords for call in verb_calls(game)):
        who = "The second player never moves" if game.players == 2 else "Only the first player ever moves"
        yield (
            f"{game.source}: {who}: t.again keeps the turn. Return t.pass_turn(...) where it passes, or say who "
            "decides with t.choose(..., by=1). If only one plays, leave out players=."
        )


def _idle_choices(view: View) -> Iterator[str]:
    """Each line at which, wherever it is met, all the options lead on alike."""
    graph, game = view.solved.outline, view.game
    if graph.points is not None and not view.solved.is_staged:
        yield from (_idle(line, " at any point that was checked", options) for line, options in idle_lines(view))
        return
    if view.solved.is_staged:
        suspects = [] if view.graphs.merges else list(islice(_scattered(len(graph.keys)), 10))
    else:
        suspects = _suspects(view.solved.graph)
    if not suspects:
        return
    idle: dict[str | None, tuple[Any, ...]] = {}
    matter, ways, checked = set(), 0, 0
    for number in chain(suspects[:10], (each for each in _scattered(len(graph.keys)) if each not in suspects[:10])):
        position, player = view.graphs.model.split(graph.keys[number])
        for point, events in walk(view.graphs.tree(position, player)):
            ways += 1
            if isinstance(point, Event) and point.seat != CHANCE and len(set(map(repr, point.options))) > 1:
                line = view.graphs.model.line_reached(position, events)
                if line not in matter:
                    first, *others = ([part for part, _ in outline(child)] for child in point.children if child)
                    if all(each == first for each in others):
                        idle.setdefault(line, point.options)
                    else:
                        matter.add(line)
        checked += 1
        is_enough = checked >= min(10, len(suspects)) or (view.solved.is_staged and ways > _WAYS_REPLAYED / 20)
        if ways > _WAYS_REPLAYED or (is_enough and idle.keys() <= matter):
            break
    where = "" if checked == len(graph.keys) else f" at any of the {checked:,} positions that were checked"
    for line, options in idle.items():
        if line not in matter:
            yield _idle(line or game.source, where, options)


def _idle(line: str, where: str, options: tuple[Any, ...]) -> str:
    return (
        f"{line}: This choice never changes anything{where}: each of {brief(options)} leads on "
        "alike. Check the spelling of what it is compared with, and that it is used."
    )


def _suspects(graph: Graph) -> list[int]:
    """Some positions whose step, as the graph has it, holds a decision whose edges all do the same."""
    first, target, label = graph.network.first.data, graph.network.target.data, graph.label.data
    root, chooser, edges = graph.root.data, graph.chooser.data, 0
    found: list[int] = []
    for number in _scattered(len(root)):
        nodes = range(root[number], root[number + 1] if number + 1 < len(root) else len(chooser))
        kinds: dict[int, Any] = {}  # equal for two nodes of the step only if all that follows them is
        for node in reversed(nodes[: _EDGES_SEARCHED // 10]):
            ways = [
                (label[edge], kinds.get(target[edge], target[edge])) for edge in range(first[node], first[node + 1])
            ]
            kinds[node], edges = ~abs(hash((chooser[node], *ways))), edges + len(ways)
            if chooser[node] != CHANCE and len(ways) > 1 and len(set(ways)) == 1 and number not in found[-1:]:
                found.append(number)
        if edges > _EDGES_SEARCHED:
            break
    return found


def _scattered(count: int) -> Iterator[int]:
    """Every number below `count`, in an order whose beginning covers the whole range."""
    stride = next(each for each in range(int(count * 0.618) or 1, 2 * count + 1) if math.gcd(each, count) == 1)
    return (number * stride % count for number in range(count))

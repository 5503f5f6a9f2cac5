"""Which entries each kind of solution keeps in a store, and how it is opened from them.

A graph has the entry `graph`, and its play is in `exact` or `bounded`. Mixed play has only the latter, and is explored
again. Stages have an index and parts. Formulas and sums have none.

A new kind needs a case in `keep` and one in `opened`. Whatever is missing or does not fit is solved again.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from zermelo.errors import Unsupported
from zermelo.graph.graph import Graph, Origin
from zermelo.rules.impartial import Impartial
from zermelo.solution.average import AverageBackend, _AverageGraphs
from zermelo.solution.backend import Backend
from zermelo.solution.graph_backend import GraphBackend
from zermelo.solution.graphs.agreement import checking_points
from zermelo.solution.graphs.safeguards import check_opened
from zermelo.solution.graphs.solved_graphs import _REMEMBERED_POINTS, SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.impartial.backend import ImpartialBackend, as_explored
from zermelo.solution.mixed.backend import MixedBackend
from zermelo.solution.mixed.explored import Explored
from zermelo.solution.mixed.solved import SolvedGame
from zermelo.solution.mixed.view import MixedView
from zermelo.solution.request import Request
from zermelo.solution.slips import slips_in
from zermelo.solution.staged_backend import StagedBackend, backend_for
from zermelo.solvers.mixed.induction import Profile
from zermelo.solvers.solved import Solved
from zermelo.stages.kept.parts import INDEX, keep_stages, opened_stages
from zermelo.stages.kept.tasks import has_met_points
from zermelo.store.codec import Codec, NotData
from zermelo.store.entries import Entry, Read, Write
from zermelo.store.folder import Store
from zermelo.store.graphs import graph_entry, graph_from
from zermelo.store.plays import play_entry, play_from
from zermelo.store.profiles import profile_entry, profile_from, rounds_checksum, shape_checksum
from zermelo.support.progress import reporting, silent
from zermelo.support.tuning import Context, Method

_FORM = 1  # of what the entries hold; one of another form counts as missing


def keep(backend: Backend, codec: Codec, write: Write) -> None:
    """Write the entries of a solution, as seen from its start. May raise `NotData`."""

    def marked(name: str, entry: Entry, **more: object) -> str:
        return write(name, Entry({"form": _FORM} | entry.facts | more, entry.arrays))

    if isinstance(backend, StagedBackend) and backend.view.solved.outline.points is not None:
        keep(GraphBackend(backend.whole()), codec, write)  # only a graph's entry can name points
    elif isinstance(backend, StagedBackend):
        view: Any = backend.view
        slips = slips_in(view)
        keep_stages(view.solved.stages, codec, write, [note for note in view.graphs.notes if note not in slips])
    elif isinstance(backend, GraphBackend):
        graphs, solved = backend.view.graphs, backend.view.solved
        graph, slips = solved.graph, slips_in(backend.view)
        entry = graph_entry(graph, codec, graphs.models.point_game if graph.points else None)
        starts = codec.encode(tuple(graphs.starts[solved]))
        checksum = marked("graph", entry, starts=starts)
        notes = [note for note in graphs.notes if note not in slips]
        seconds = graph.effort.seconds, graph.effort.solving_seconds
        marked(_name(solved.exact), play_entry(solved), graph=checksum, notes=notes, seconds=seconds)
    elif type(backend) is MixedBackend:
        game = backend.view.solved
        asked = game.request.exact  # which decides how it is explored
        if game.alone is not None:
            marked(_name(game.exact), play_entry(game.alone), secrets=shape_checksum(game.alone.graph), asked=asked)
        elif isinstance(game.profile, Profile):
            secrets = rounds_checksum(game.explored.rounds(silent).trees)
            methods = sorted(each.name for each in game.context.methods)
            marked(_name(game.exact), profile_entry(game.profile), secrets=secrets, methods=methods, asked=asked)


def check_unchanged(backend: Backend) -> None:
    """Refuse to keep what was solved under other values of what the rules read."""
    if isinstance(backend, GraphBackend):
        backend.view.graphs.check_unchanged()
    elif type(backend) is MixedBackend:
        backend.view.solved.explored.check_unchanged()


def lists_alike(backend: Backend) -> bool:
    """Whether a solution is on a graph that is quick to list again, and that listing the game now would give."""
    if not isinstance(backend, GraphBackend):
        return False
    graphs, solved = backend.view.graphs, backend.view.solved
    is_small = solved.outline.size <= graphs.request.tuning.relisted_store_edges
    return is_small and graphs.explores_alike(graphs.starts[solved], solved)


def holds_listing(store: Store) -> bool:
    """Whether a store holds positions. Mixed play has none, and is compared with the game whenever it is opened."""
    return not set(store.names()) <= {_name(True), _name(False)}


def holds_merges(store: Store) -> bool:
    """Whether a store's entries, even those of a solve that has not ended, rest on ways that were merged at points."""
    index, graph = store.read(INDEX), store.read("graph")
    return bool(index and index.facts.get("merges")) or bool(graph and "points" in graph.facts) or has_met_points(store)


def opened(request: Request, codec: Codec, read: Read, lost: Callable[[str], Exception]) -> tuple[Backend, bool] | None:
    """The solution, if the entries hold any of it, and whether they held it all.

    `lost` gives the error for an entry that turns out to be damaged only when a later question needs it.
    """
    if index := read(INDEX):
        graphs, start = SolvedGraphs(request, may_stage=True), request.game.start
        if stages := opened_stages(graphs.job([(start, 0)], request.exact), codec, index, read, lost):
            check_opened(request, graphs.explorer, stages.goal.outline)
            graphs.notes += index.facts["notes"]
            graphs.take([(start, 0)], graphs.in_stages(stages, request.exact))
            graphs.notes[:] = dict.fromkeys(graphs.notes)
            return backend_for(View(graphs, *graphs.find(start, 0), start, 0)), True

    def current(name: str) -> Entry | None:
        return entry if (entry := read(name)) and entry.facts.get("form") == _FORM else None

    plays = filter(None, map(current, [_name(each) for each in (True, False) if request.exact in (None, each)]))
    if graph := current("graph"):
        return _on_graph(request, codec, graph, plays)
    if (play := next(plays, None)) is None or "secrets" not in play.facts:
        return None
    return _mixed(replace(request, exact=play.facts["asked"]) if request.exact is None else request, play)


def _name(exact: bool) -> str:
    return "exact" if exact else "bounded"


def _on_graph(request: Request, codec: Codec, entry: Entry, plays: Iterator[Entry]) -> tuple[Backend, bool] | None:
    kind: type[GraphBackend] = AverageBackend if request.average else GraphBackend
    if isinstance(request.game, Impartial):
        request, kind = replace(request, game=as_explored(request)), ImpartialBackend
    graphs = (_AverageGraphs if request.average else SolvedGraphs)(request)
    try:
        graph, starts = _graph(graphs, codec, entry), list(codec.decode(entry.facts["starts"]))
    except (NotData, Unsupported):
        return None
    check_opened(request, graphs.explorer, graph)
    solved: Solved
    if play := next((each for each in plays if each.facts.get("graph") == entry.checksum), None):
        solved = play_from(play, graph, graphs.request.objective, Context(request.tuning))
        graph.effort.seconds, graph.effort.solving_seconds = play.facts["seconds"]
        graphs.notes += play.facts["notes"]
    else:
        with reporting(request.progress) as report:
            solved = graphs.solve(graph, request.exact, report)
    graphs.take(starts, solved)
    graphs.opened, start = graph, request.game.start
    return kind(View(graphs, *graphs.find(start, 0), start, 0)), play is not None


def _graph(graphs: SolvedGraphs, codec: Codec, entry: Entry) -> Graph:
    merges = graphs.explorer.merges = "points" in entry.facts
    graph = graph_from(entry, Origin.of(graphs.game), codec, graphs.models.point_game if merges else None)
    if merges:
        graphs.tree_at = lru_cache(_REMEMBERED_POINTS)(checking_points(graph, graphs.point_model, graphs._tree_at))
    return graph


def _mixed(request: Request, entry: Entry) -> tuple[Backend, bool]:
    with reporting(request.progress) as report:
        context, alone, profile = Context(request.tuning, report), None, None
        explored = Explored(request, [(request.game.start, 0)], context)
        if len(explored.deciders) < 2:
            if entry.facts["secrets"] == shape_checksum(graph := explored.alone.graph):
                alone = play_from(entry, graph, explored.objective, context)
        elif explored.tables is None and entry.facts["secrets"] == rounds_checksum(explored.rounds(report).trees):
            profile = profile_from(entry)
            context.methods |= {Method[name] for name in entry.facts["methods"] if name in Method.__members__}
        solved = SolvedGame(explored, context, profile=profile, alone=alone)
    return MixedBackend(MixedView.from_state(solved, explored.starts[0])), bool(alone or profile)

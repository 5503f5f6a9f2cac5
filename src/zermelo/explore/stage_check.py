"""Check a game's `stage=` on its whole graph, so that a game too small to need stages shows a wrong one too."""

import numpy as np

from zermelo.graph.graph import END, Graph
from zermelo.rules.game import Game
from zermelo.rules.stage import falling_stage, stage_of

_MOST_CHECKED = 300_000


def check_stages(game: Game, graph: Graph) -> None:
    """Refuse a game in which a step among those nearest the start lowers the stage."""
    if game.stage is None or not len(graph.label):
        return
    positions = [graph.keys[number][: len(game.fields)] for number in range(min(len(graph.keys), _MOST_CHECKED))]
    stages = [stage_of(game, position) for position in positions]
    by_stage = np.array(sorted(range(len(stages)), key=stages.__getitem__))
    network, roots = graph.network, graph.root[by_stage]
    is_inner = np.ones(network.nodes, np.bool_)
    is_inner[graph.root] = is_inner[END] = False
    # For each node, the latest stage from which one step leads there, as an index into `by_stage`.
    latest, own = np.full((2, network.nodes), -1)
    own[roots], nodes = np.arange(len(roots)), roots
    while len(nodes):
        degree = network.first[nodes + 1] - network.first[nodes]
        edges = np.arange(degree.sum()) + np.repeat(network.first[nodes] - (np.cumsum(degree) - degree), degree)
        targets, ranks = network.target[edges], np.repeat(np.where(is_inner[nodes], latest[nodes], own[nodes]), degree)
        nodes = np.unique(targets[(ranks > latest[targets]) & is_inner[targets]])
        np.maximum.at(latest, targets, ranks)
    for after in np.flatnonzero(latest[roots] > own[roots]).tolist():
        before = by_stage[latest[roots[after]]]
        if stages[before] > stages[by_stage[after]]:
            raise falling_stage(game, positions[before], positions[by_stage[after]])

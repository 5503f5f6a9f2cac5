"""Where a game that never ends spends its time."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from flint import arb

from zermelo.algebra.budget import Budget
from zermelo.algebra.elimination import Rows
from zermelo.errors import TooLarge, Unsupported, unknown
from zermelo.rules.game import Position
from zermelo.solution.graphs.expectations import is_narrow, present
from zermelo.solution.graphs.view import View
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.exact.occupancy import busiest, shares, solve_in_balls
from zermelo.solvers.methods import floats_first
from zermelo.solvers.problem import played_edges

# Fields are those of the real positions, and canonical= may stand one position in for any number of them.
_MOST_IMAGES = 100
_MOST_POSITIONS = 300_000


def long_run(view: View, field: str) -> dict[Any, Any]:
    """The share of steps at each value of a field that has one, in order."""
    if field not in view.game.fields:
        raise unknown("field", field, view.game.fields)
    solved, column = view.solved, view.game.fields.index(field)
    _check_size(view)
    positions, chain = _chain(view)
    zero = solved.arithmetic.lift(0)

    def by_value(found: dict[int, Any]) -> dict[Any, Any]:
        totals: dict[Any, Any] = {}
        for state in sorted(found):
            totals[positions[state][column]] = totals.get(positions[state][column], zero) + found[state]
        with suppress(TypeError):
            totals = dict(sorted(totals.items(), key=lambda pair: pair[0]))
        return totals

    def in_floats() -> dict[Any, Any]:
        solve, pick_home = partial(solve_in_balls, context=solved.context), partial(busiest, context=solved.context)
        with np.errstate(all="ignore"):
            balls = {value: arb(share) for value, share in by_value(shares(chain, zero, solve, pick_home)).items()}
        if not all(map(is_narrow, balls.values())):
            raise Unproven
        return {value: min(1.0, max(0.0, float(ball.mid()))) for value, ball in balls.items()}

    def exactly(budget: Budget) -> dict[Any, Any]:
        totals = by_value(shares(chain, zero, partial(solved.arithmetic.solve, budget=budget)))
        return {value: present(solved, solved.arithmetic.lower(share)) for value, share in totals.items()}

    return floats_first(solved, in_floats, exactly)


def _check_size(view: View) -> None:
    """Refuse at once a chain that would take minutes to list, as told by the positions that play comes to."""
    graph = view.solved.graph
    if view.graphs.request.max_positions or len(graph.keys) <= _MOST_POSITIONS:
        return
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    network = graph.network
    played = played_edges(network, graph.decides, view.solved.play.choice)
    first = np.append(0, np.cumsum(played, dtype=np.int32))[network.first]
    moves = csr_array((np.ones(first[-1], np.bool_), network.target[played], first), (network.nodes,) * 2)
    count = np.isin(graph.root, breadth_first_order(moves, view.node, return_predecessors=False)).sum()
    if count > _MOST_POSITIONS:
        raise TooLarge(
            f"long_run solves for the share of each position, and play comes to {count:,} of them, past its limit of "
            f"{_MOST_POSITIONS:,}. Try smaller settings, leave out of the position what the field does not depend on, "
            "or give max_positions= (--max-positions) to wait for it."
        )


def _chain(view: View) -> tuple[list[Position], Rows]:
    """The real positions that play comes to, and the chances between them. State 0 is the view's own point."""
    graphs, game, lift = view.graphs, view.game, view.solved.arithmetic.lift
    most = graphs.request.max_positions or _MOST_IMAGES * len(view.solved.graph.keys) + 100_000
    states, chain = [(view.position, view.player)], []
    numbers: dict[tuple[Position, int], int] = {}
    for number, (position, player) in enumerate(states):
        here = View(graphs, *graphs.find(position, player, view.solved), position, player) if number else view
        row: dict[int, Any] = {}
        for ((_, seat, following), _), chance in here.ways().items():
            if following is None:
                raise Unsupported(
                    f"long_run is for games that never end, but play can end at {game.describe(position)}. "
                    "Count the steps of interest with t.count, and ask for expected(...)."
                )
            state = following, (player + seat) % game.players if graphs.model.tracks_players else 0
            target = numbers.setdefault(state, len(states))
            if target == len(states):
                states.append(state)
            row[target] = row[target] + lift(chance) if target in row else lift(chance)
        chain.append(row)
        if len(numbers) > most:
            raise TooLarge(
                f"long_run counts the real positions, and play comes to more than {int(most):,} of them. "
                "Merge them in the rules instead of by canonical=, or raise max_positions= (--max-positions)."
            )
    return [position for position, _ in states], chain

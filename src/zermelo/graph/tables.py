"""A game of two opposed players as flat arrays, in which moves made at once are one node with a table of edges."""

from typing import NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.graph.network import Network
from zermelo.support.kernel import Array

AT_ONCE = 2  # plus the player who picks the row, in place of the player who decides


class Tables(NamedTuple):
    """The nodes and edges of such a game. The nodes of each position's step are numbered before its first, its root."""

    network: Network
    root: Array  # for each position
    total: Number  # of the two payoffs
    kind: Array  # for each node: CHANCE, a player, or AT_ONCE and more
    rows: Array  # for each node; a table's edges go row by row
    reward: Array  # for each edge, what player 0 is paid
    first_share: Array  # for each node, where its chances start in `shares`: a table's rows, then its columns
    shares: Array  # the chances of the edges; the solver fills in those at decisions

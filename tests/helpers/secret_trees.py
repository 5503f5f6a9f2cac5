"""Random small games with secrets, and their normal forms worked out by brute force."""

import random
from fractions import Fraction
from itertools import product

from zermelo import game


def random_tree(rng, depth, players=2, opposed=True, spread=3):
    """("end", payoffs), ("chance", weights, children) or ("choose", player, signal, children).

    Few payoffs and few signals make ties, and so degenerate games, common.
    """
    if not depth or rng.random() < 0.08:
        payoffs = [rng.randint(-spread, spread) for _ in range(players)]
        return "end", (payoffs[0], -payoffs[0]) if opposed and players == 2 else tuple(payoffs)
    children = tuple(random_tree(rng, depth - 1, players, opposed, spread) for _ in range(2))
    if rng.random() < 0.25:
        return "chance", (rng.randint(1, 3), rng.randint(1, 3)), children
    return "choose", rng.randrange(players), rng.choice("aaab"), children


def tree_of(seed, depth=4, **options):
    return random_tree(random.Random(seed), depth, **options)


def _event(t, node):
    if node[0] == "chance":
        return node[2][t.chance((0, 1), node[1])]
    return node[3][t.choose((0, 1), by=node[1], seeing=node[2])]


@game(players=lambda players: players)
def in_one_step(t, *, tree, players=2):
    while tree[0] != "end":
        tree = _event(t, tree)
    return t.end(*tree[1])


@game(players=lambda players: players, hidden=("node",))
def event_by_event(t, node=None, *, tree, players=2):
    """Here everyone also sees how many events have passed."""
    node = node or tree
    return t.end(*node[1]) if node[0] == "end" else t.again(_event(t, node))


def _look(known, node, depth, timed):
    return (*known, (node[2], depth if timed else None))


def pure_strategies(tree, player, timed):
    """Every dict from all that the player knows to a move, leaving out what the strategy itself rules out."""

    def plans(starts, known):
        groups, pending = {}, list(starts)
        while pending:
            node, depth = pending.pop()
            if node[0] == "choose" and node[1] == player:
                groups.setdefault(_look(known, node, depth, timed), []).append((node, depth))
            elif node[0] != "end":
                pending += [(child, depth + 1) for child in node[-1]]
        ways = [
            [
                {look: move} | rest
                for move in (0, 1)
                for rest in plans([(node[3][move], depth + 1) for node, depth in group], (*look, move))
            ]
            for look, group in groups.items()
        ]
        return [{key: move for part in parts for key, move in part.items()} for parts in product(*ways)]

    return plans([(tree, 0)], ())


def payoffs_of(node, strategies, timed, known=None, depth=0):
    """Each strategy is a function from what is known, and the events so far, to the chance of each move."""
    known = known or ((),) * len(strategies) + ((),)
    if node[0] == "end":
        return node[1]
    parts = []
    for move, child in enumerate(node[-1]):
        later = [*known[:-1], (*known[-1], move)]
        if node[0] == "chance":
            chance = Fraction(node[1][move], sum(node[1]))
        else:
            look = _look(known[node[1]], node, depth, timed)
            chance, later[node[1]] = strategies[node[1]](look, known[-1]).get(move, 0), (*look, move)
        if chance:
            parts.append([chance * each for each in payoffs_of(child, strategies, timed, later, depth + 1)])
    return tuple(map(sum, zip(*parts, strict=True)))


def as_function(pure):
    return lambda look, _: {pure[look]: 1}


def check_is_equilibrium(solution, tree, players, timed):
    """The solution's mixes use no secret, give its payoffs, and are beaten by no pure strategy."""
    mixes = {}

    def strategy_of(player):
        def mix(look, events):
            found = solution.after(*events).mix
            assert mixes.setdefault((player, look), found) == found
            return found

        return mix

    played = [strategy_of(player) for player in range(players)]
    assert payoffs_of(tree, played, timed) == solution.payoffs
    for player in range(players):
        for pure in pure_strategies(tree, player, timed):
            changed = [*played[:player], as_function(pure), *played[player + 1 :]]
            assert payoffs_of(tree, changed, timed)[player] <= solution.payoffs[player]


@game(players=2)
def table(t, *, rows, columns=None):
    """Without `columns`, the second player pays the first."""
    a, b = t.simultaneous(range(len(rows)), range(len(rows[0])))
    return t.end(rows[a][b], -rows[a][b] if columns is None else columns[a][b])

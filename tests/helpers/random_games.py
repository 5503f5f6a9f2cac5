"""Small random games as tables, and the one rules function that plays any of them.

A node is (who, degree, weights, branches); a branch is (verb, target, score, marks). Position n's step starts at node n
and may go on to inner nodes. Rows are padded to one width, so that the rules can be compiled.
"""

import math
import random
from typing import NamedTuple

from zermelo import game

CHANCE, NOBODY = -1, -2
INNER, AGAIN, PASS, WIN, LOSE, DRAW, END = range(7)
WIDTH = 3
MOST_PROFILES = 36


def from_table(t, at=0, *, table=(), players=1, scored=False):
    t.count("marks", 0)
    node = at
    for _ in range(2):
        who, degree, weights, branches = table[node]
        if who == NOBODY:
            index = 0
        elif who == CHANCE:
            index = t.chance((0, 1, 2), weights)
        else:
            index = t.choose(range(degree), by=who)
        verb, node, score, marks = branches[index]
        if scored:
            t.score(score)
        t.count("marks", marks)
        if verb != INNER:
            break
    if verb == AGAIN:
        return t.again(node)
    if verb == PASS:
        return t.pass_turn(node)
    if verb == WIN:
        return t.win()
    if verb == LOSE:
        return t.lose()
    if verb == DRAW:
        return t.draw()
    return t.end()


table_game = game(players=lambda players: players)(from_table)


class Sample(NamedTuple):
    table: tuple
    players: int
    scored: bool
    objective: str = "payoff"
    minimize: bool = False
    fixed: int | None = None  # the player who always takes the last option

    @property
    def game(self):
        return table_game(table=self.table, players=self.players, scored=self.scored)

    @property
    def request(self):
        """The arguments for `solve`."""
        strategies = None if self.fixed is None else {self.fixed: lambda decision: decision.options[-1]}
        return {"minimize" if self.minimize else "maximize": self.objective, "strategies": strategies}


def sample(seed):
    """A game with few enough strategies to try them all."""
    rng = random.Random(seed)
    players, scored = rng.choice((1, 2)), rng.random() < 0.45
    passes = players == 2 and rng.random() < 0.6
    fixed = rng.choice((0, 1)) if players == 2 and rng.random() < 0.2 else None
    while True:
        table = _table(rng, players, scored, passes)
        profiles = math.prod(degree for who, degree, _, _ in table if who >= 0)
        if profiles ** (2 if passes and fixed is None else 1) <= MOST_PROFILES:
            break
    if (players == 2 and fixed is None) or rng.random() < 0.4:
        return Sample(table, players, scored, fixed=fixed)
    objective = rng.choice(("payoff", "marks", "steps", *(() if scored else ("win", "lose"))))
    return Sample(table, players, scored, objective, rng.random() < 0.6, fixed)


def _table(rng, players, scored, passes):
    positions = rng.randint(1, 5)
    luck, ending, noise = rng.choice((0, 0.4, 0.6)), rng.choice((0.15, 0.3, 0.5)), rng.choice((0, 0.1, 0.4))
    amounts = rng.choice(((1, 2), (-1, -3), (1, -1, 2)))
    odds = (0, 1, 1, 2, 3) if rng.random() < 0.85 else (0, 1, 1, 10**4, 10**9)
    nodes = [None] * positions

    def branch(may_nest):
        score, marks = (rng.choice(amounts) if rng.random() < noise else 0 for _ in range(2))
        if may_nest and rng.random() < 0.25:
            nodes.append(node(False))
            return INNER, len(nodes) - 1, score, marks
        if rng.random() < ending:
            return END if scored else rng.choice((WIN, WIN, LOSE, LOSE, DRAW)), 0, rng.randint(-2, 2), marks
        return PASS if passes and rng.random() < 0.6 else AGAIN, rng.randrange(positions), score, marks

    def node(is_root):
        if is_root and rng.random() < 0.08:
            return NOBODY, 1, (1, 0, 0), (branch(False),) * WIDTH
        who = CHANCE if rng.random() < luck else rng.randrange(players) if not passes or rng.random() < 0.3 else 0
        degree = rng.choice((1, 2, 2, 2, 3, 3))
        weights = [rng.choice(odds) if index < degree else 0 for index in range(WIDTH)]
        weights[rng.randrange(degree)] += not any(weights)
        branches = [branch(is_root) for _ in range(degree)]
        return who, degree, tuple(weights), (*branches, *branches[:1] * (WIDTH - degree))

    for position in range(positions):
        nodes[position] = node(True)
    return tuple(nodes)


def stages_of(drawn):
    """For each node a stage that never falls: how many nodes cannot be reached from it."""
    reach = [{node} for node in range(len(drawn.table))]
    for _ in drawn.table:
        for node, (_, _, _, branches) in enumerate(drawn.table):
            reach[node] = reach[node].union(*(reach[target] for verb, target, _, _ in branches if verb <= PASS))
    return [len(reach) - len(each) for each in reach]


def with_stages(table_game, stages):
    staged, stages = table_game(), tuple(stages)
    staged.stage = lambda at: stages[at]
    return staged

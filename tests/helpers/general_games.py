"""Games of several players with no constant sum, and slow ways to solve them that share nothing with the solvers."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from zermelo import game


class Way(NamedTuple):
    chance: Fraction
    reward: tuple  # for each seat
    turn: int
    to: int | None  # None ends the game


class Spot(NamedTuple):
    seat: int | None  # None for chance
    ways: tuple


def random_spots(seed, *, cycles, size=6, results=False, chance=True):
    """A small game with many ties. With cycles only the last move scores, so that endless play has a value."""
    lot = random.Random(seed)
    players, turning = lot.choice((3, 4) if results else (2, 3)), lot.random() < 0.4
    nothing = (0,) * players

    def reward(ends):
        if not results:
            return tuple(lot.randint(-2, 2) for _ in nothing) if ends or not cycles else nothing
        winner = lot.randrange(players + 1)
        ending = [int(seat == winner) for seat in range(players)] if winner < players else [Fraction(1, 2)] * players
        return tuple(ending) if ends else nothing

    spots = []
    for at in range(size):
        seat = None if chance and lot.random() < 0.3 else lot.randrange(players)
        weights = [lot.randint(1, 2) for _ in range(lot.choice((1, 2, 2, 2, 3)))]
        onward = range(0 if cycles else at + 1, size)
        targets = [lot.choice(onward) if onward and lot.random() < 0.65 else None for _ in weights]
        ways = [
            Way(Fraction(weight, sum(weights)), reward(to is None), lot.randrange(players) * turning, to)
            for weight, to in zip(weights, targets, strict=True)
        ]
        spots.append(Spot(seat, tuple(ways)))
    return tuple(spots)


def leaky(spots, seed):
    """The same game with a score on each way, and a chance of ending before each spot."""
    lot, size, nothing = random.Random(seed), len(spots), (0,) * players_of(spots)

    def scoring(way):
        reward = tuple(Fraction(lot.randint(-9, 9), 7) for _ in nothing)
        return way._replace(reward=reward, to=None if way.to is None else size + way.to)

    leaks = [(Way(Fraction(1, 5), nothing, 0, None), Way(Fraction(4, 5), nothing, 0, at)) for at in range(size)]
    return (*(Spot(seat, tuple(map(scoring, ways))) for seat, ways in spots), *(Spot(None, ways) for ways in leaks))


def players_of(spots):
    return len(spots[0].ways[0].reward)


@game(players=players_of)
def tabled(t, at=0, *, spots, results=False):
    seat, ways = spots[at]
    indices = range(len(ways))
    way = ways[t.chance(indices, [each.chance for each in ways]) if seat is None else t.choose(indices, by=seat)]
    if results and way.to is None:
        return t.win(seat=way.reward.index(1)) if 1 in way.reward else t.draw()
    if not results:
        t.score(*way.reward)
    return t.end() if way.to is None else t.pass_turn(way.to, to=way.turn)


def after(way, payoffs):
    return tuple(reward + payoffs[(seat - way.turn) % len(payoffs)] for seat, reward in enumerate(way.reward))


def mean(ways, outcomes):
    return tuple(
        sum(way.chance * each for way, each in zip(ways, seat, strict=True)) for seat in zip(*outcomes, strict=True)
    )


def backward_induction(spots, timed):
    """A function from a spot to its payoffs, its steps to the end, its move and its best moves."""

    @cache
    def solved(at):
        if at is None:
            return (0,) * players_of(spots), 0, None, ()
        seat, ways = spots[at]
        outcomes = [after(way, solved(way.to)[0]) for way in ways]
        if seat is None:
            return mean(ways, outcomes), 0, None, ()
        top = max(outcome[seat] for outcome in outcomes)
        best = tuple(index for index, outcome in enumerate(outcomes) if outcome[seat] == top)
        haste = {1: 1, 0: -1}.get(top, 0) if timed else 0
        move = min(best, key=lambda index: haste * solved(ways[index].to)[1])
        return outcomes[move], 1 + solved(ways[move].to)[1], move, best

    return solved


def equilibrium_payoffs(spots, at):
    """The payoffs of every subgame-perfect equilibrium of an acyclic game, however ties are broken."""
    if at is None:
        return {(0,) * players_of(spots)}
    seat, ways = spots[at]
    found = set()
    for outcomes in product(*({after(way, each) for each in equilibrium_payoffs(spots, way.to)} for way in ways)):
        if seat is None:
            found.add(mean(ways, outcomes))
        else:
            found |= {outcome for outcome in outcomes if outcome[seat] == max(each[seat] for each in outcomes)}
    return found


def worth(spots, moves, own):
    """One player's payoff at each spot and seat, when they play `own` and the others play `moves`."""
    players = players_of(spots)

    def step(at, seat):
        chooser, ways = spots[at]
        if chooser is not None:
            ways = [ways[(own if chooser == seat else moves)[at]]._replace(chance=1)]
        return [(way.chance, way.reward[seat], (way.to, (seat - way.turn) % players)) for way in ways]

    steps = {state: step(*state) for state in product(range(len(spots)), range(players))}
    ending = {(None, seat) for seat in range(players)}
    while more := {state for state in steps.keys() - ending if any(to in ending for _, _, to in steps[state])}:
        ending |= more
    rows = {state: {} for state in steps if state in ending}
    for state, row in rows.items():
        for chance, reward, to in steps[state]:
            row["paid"] = row.get("paid", 0) + chance * reward
            if to in rows:
                row[to] = row.get(to, 0) + chance
    for state, row in rows.items():
        leaving = 1 - Fraction(row.pop(state, 0))
        row.update({key: each / leaving for key, each in row.items()})
        for other in rows.values():
            if factor := other.pop(state, 0):
                other.update({key: other.get(key, 0) + factor * each for key, each in row.items()})
    return {state: rows[state]["paid"] if state in rows else 0 for state in steps}


def strategies(spots, among):
    """Every choice of one move at each of some spots."""
    options = [range(len(ways)) if seat is not None and at in among else [0] for at, (seat, ways) in enumerate(spots)]
    return list(product(*options))


def reachable(spots):
    found = {0}
    while more := {way.to for at in found for way in spots[at].ways} - found - {None}:
        found |= more
    return found


def nobody_gains(spots, moves):
    """Whether no player, from any spot and seat, gains by any other way of playing."""
    among, fair = reachable(spots), worth(spots, moves, moves)
    return all(
        gain <= fair[state]
        for own in strategies(spots, among)
        for state, gain in worth(spots, moves, own).items()
        if state[0] in among
    )


@game(players=3)
def pig_for_three(t, mine=0, second=0, third=0, pot=0, *, goal=6):
    if pot and t.choose(("roll", "hold")) == "hold":
        return t.pass_turn(second, third, mine + pot, 0)
    die = t.roll(6)
    if die == 1:
        return t.pass_turn(second, third, mine, 0)
    if mine + pot + die >= goal:
        return t.win()
    return t.again(mine, second, third, pot + die)

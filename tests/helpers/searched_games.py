"""Seeded random games without chance, whose rules compile, and a comparison of a search with a listing."""

from fractions import Fraction
from random import Random

from zermelo import game
from zermelo.model.tree import Leaf
from zermelo.solution.queries import decision_in, following, in_play

GO_ON, PASS, WIN, LOSE, DRAW, END = range(6)


def from_table(t, at=0, *, table=()):
    """Each row is a seat and its options. An option is a further decision of the step, or what the step does."""
    seat, options = table[at]
    verb, amount, target = options[t.choose(range(len(options)), by=seat)]
    if verb < 0:
        seat, options = table[target]
        verb, amount, target = options[t.choose(range(len(options)), by=seat)]
    if verb == END:
        return t.end(amount)
    if verb >= WIN:
        return t.win() if verb == WIN else t.lose() if verb == LOSE else t.draw()
    if amount:
        t.score(amount)
    t.count("left", target % 2)
    return t.again(target) if verb == GO_ON else t.pass_turn(target)


def random_table(random, first, size, players, has_payoffs, has_cycles):
    """The rows of one game, numbered from `first`: its positions, and then as many second decisions."""
    amounts = [0, 0, 1, -1, 2, 7, *[Fraction(1, 3)] * (random.random() < 0.3)]
    ends, draws = random.choice([0.1, 0.2, 0.4]), random.choice([0, 1, 3])

    def option(at, may_go_in):
        if may_go_in and random.random() < 0.15:
            return -1, 0, first + size + at
        if random.random() < ends or (at == size - 1 and not has_cycles):
            verb = END if has_payoffs else random.choice([WIN, LOSE, LOSE, *[DRAW] * draws])
            return verb, random.choice(amounts) * has_payoffs, 0
        goes_back = has_cycles and (at == size - 1 or random.random() < 0.3)
        target = random.randrange(size) if goes_back else random.randrange(at + 1, min(size, at + 6))
        verb = PASS if players == 2 and random.random() < 0.8 else GO_ON
        return verb, random.choice(amounts) * (has_payoffs and not has_cycles), first + target

    def row(at, may_go_in):
        seat = int(players == 2 and random.random() < 0.2)
        return seat, tuple(option(at, may_go_in) for _ in range(random.randint(1, 3)))

    return [row(at, may_go_in) for may_go_in in (True, False) for at in range(size)]


def random_games(seed, count, size, players, has_payoffs, has_cycles):
    """One game that holds `count` separate ones, so that it is compiled once, and the start of each."""
    random, table = Random(seed), []
    for _ in range(count):
        table += random_table(random, len(table), size, players, has_payoffs, has_cycles)
    return game(players=players)(from_table)(table=tuple(table)), range(0, len(table), 2 * size)


def answers_of(solution, has_payoffs):
    names = ["value", "payoffs", "moves", "best", "move", "remoteness", "endless"]
    return {name: getattr(solution, name) for name in names + ["win", "draw", "lose"] * (not has_payoffs)}


def check_alike(searched, listed, has_payoffs, events=3, seed=0):
    """Compare the answers at the start, and after each of a few random events."""
    random = Random(seed)
    for _ in range(events + 1):
        assert answers_of(searched, has_payoffs) == answers_of(listed, has_payoffs)
        if (decision := decision_in(listed)) is None:
            if isinstance(point := in_play(listed).point(), Leaf) and point.ending.position is None:
                return
            index = 0
        else:
            index = random.randrange(len(decision.options))
        searched, listed = following(searched, index), following(listed, index)

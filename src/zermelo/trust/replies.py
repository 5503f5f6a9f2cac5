"""The best play against a character.

Positions are public, but what a character remembers of its own chances is not. So where the moves so far leave several
memories possible, the position holds the chance of each, and the true one is drawn only after the reply is chosen.
"""

from collections import defaultdict
from fractions import Fraction
from typing import Any

from zermelo.algebra.numbers import Number, Symbolic, read_number
from zermelo.errors import Unsupported
from zermelo.model import model_of
from zermelo.model.tree import Leaf, Tree
from zermelo.rules.decorators import game
from zermelo.rules.turn import Ending, Turn
from zermelo.solution.solution import Solution
from zermelo.solution.solve import solve
from zermelo.trust.cast import as_character
from zermelo.trust.characters import MOVES, Character, Last, Memory
from zermelo.trust.terms import checked_terms, paid, slipped

Belief = Memory | frozenset[tuple[Memory, Fraction]]  # the one possible memory, or each with its chance


def best_reply(a: Character | str, *, rounds: int = 10, noise: Any = 0, **payoffs: Any) -> Solution:
    """The play that scores most against a character, whose own score is the tally "theirs"."""
    return solve(reply(a=as_character(a), **checked_terms(rounds, noise, payoffs)), compile=False)


@game(start=lambda a: {"memory": a._memory})
def reply(
    t: Turn,
    rounds: int,
    mine: Last = None,
    theirs: Last = None,
    memory: Belief = (),
    *,
    a: Character,
    noise: Any,
    reward: Any,
    temptation: Any,
    sucker: Any,
    punishment: Any,
) -> Ending:
    """Play for the highest score against a character. Each move may come out flipped."""
    if not rounds:
        return t.end()
    my_move = slipped(t, t.choose(MOVES), noise)
    possible = dict(sorted(memory, key=repr)) if isinstance(memory, frozenset) else {memory: Fraction(1)}
    events = len(t._events)
    meant, remembered = a._play(t, theirs, mine, t.chance(possible) if isinstance(memory, frozenset) else memory)
    has_secret = bool(remembered) and len(t._events) > events
    their_move = slipped(t, meant, noise)
    payoffs = reward, temptation, sucker, punishment
    t.score(paid(my_move, their_move, *payoffs))
    t.count("theirs", paid(their_move, my_move, *payoffs))
    belief = _inferred(a, theirs, mine, possible, their_move, noise) if has_secret else remembered
    return t.again(rounds - 1, my_move, their_move, belief)


def _inferred(a: Character, own: Last, other: Last, possible: dict[Memory, Fraction], seen: str, noise: Any) -> Belief:
    """What a character may now remember, by Bayes' rule from the move that was seen."""
    slip = read_number(noise, "noise")[0]
    weights: dict[Memory, Number] = defaultdict(int)
    model = model_of(_thought(a=a))
    pending: list[tuple[Tree | None, Number]] = [(model.step((own, other, each)), p) for each, p in possible.items()]
    while pending:
        point, chance = pending.pop()
        if isinstance(point, Leaf):
            meant, _, remembered = point.ending.position or ()
            if likelihood := 1 - slip if meant == seen else slip:
                weights[remembered] += chance * likelihood
        elif point is not None:
            pending += [(child, chance * p) for child, p in zip(point.children, point.chances or (), strict=True)]
    if len(weights) == 1:
        return next(iter(weights))
    if isinstance(slip, Symbolic):
        raise Unsupported(f"{a.name} remembers chances that its moves do not show, so noise must be a number.")
    total = sum(weights.values())
    return frozenset((remembered, weight / total) for remembered, weight in weights.items())


@game
def _thought(t: Turn, own: Last = None, other: Last = None, memory: Memory = (), *, a: Character) -> Ending:
    meant, remembered = a._play(t, own, other, memory)
    return t.again(meant, None, remembered)

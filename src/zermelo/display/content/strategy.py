"""The whole strategy in a line or two, where that is short and cheap to find."""

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import Unsupported
from zermelo.rules.impartial import Impartial
from zermelo.solution.queries import facts_of, strategy_in_brief
from zermelo.solution.solution import Solution

_MOST_EDGES = 20_000
_MOST_CASES = 3
_LONGEST = 160


def strategy_line(solution: Solution) -> str:
    """`if total is at least 20, stop; otherwise roll`, which is best at every decision; or nothing.

    In a game with no last position that is a conjecture, since only the nearest decisions are looked at.
    """
    facts = facts_of(solution)
    game = facts.game
    if not facts.deciders or holds_symbol(game.settings):
        return ""
    if not facts.is_endless and (facts.edges is None or facts.edges > _MOST_EDGES):
        return ""
    if game.canonical is not None or isinstance(game, Impartial):  # one needs another solve, the other `pattern`
        return ""
    try:
        line = "; ".join(strategy_in_brief(solution, _MOST_CASES))
    except Unsupported:
        return ""
    return line if len(line) <= _LONGEST else ""

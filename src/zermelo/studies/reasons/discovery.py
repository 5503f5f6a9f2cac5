"""Work back from the end of a small game in which two players move in turn, with no chance.

A position loses once every move from it is known to leave a winning one, and wins once some move is known to leave a
losing one. The verdicts are the solution's. This module finds the order in which those two rules discover them.
"""

from typing import Any, NamedTuple

from zermelo.graph.effects import PAYS
from zermelo.model.tree import Event
from zermelo.rules.game import Position
from zermelo.rules.heaps import HeapGame
from zermelo.rules.pieces import rank
from zermelo.studies.losing import LosingPositions, with_line
from zermelo.studies.pattern import Pattern, pattern, pattern_among
from zermelo.studies.reasons.spots import Spot, Stake

_MOST_POSITIONS = 1_100
_MOST_MOVES = 40_000
_LARGEST_HEAP = 200  # to work back to, in a declared heap game
_PROOF_HEAPS = 5_000  # within which a declared heap game's period must show


class Finding(NamedTuple):
    """Positions that are discovered together, and their result for the player to move: "win", "lose" or "draw"."""

    result: str
    positions: list[Position]
    leaves: list[Position]  # the earlier positions that show it: where a winning move, or else every move, leads
    at_once: bool = False  # whether moves that end the game with this result also show it
    is_over: bool = False  # whether the game has ended at these positions


class Discovery(NamedTuple):
    """The findings in order, and the rule that the losing positions follow, if one shows."""

    findings: list[Finding]
    pattern: Pattern | LosingPositions | None
    has_start: bool  # whether the findings reach as far as the start


class _Turn(NamedTuple):
    result: str
    leaves: list[Position]
    endings: set[str]  # the mover's results after the moves that end the game


def discovery_of(start: Spot) -> Discovery | None:
    """None if the game is large, or is not one of alternate moves."""
    turns = _turns(_roots(start))
    if not turns:
        return None
    return Discovery(_findings(turns), _pattern(start, turns), start.position in turns)


def _is_one_heap(start: Spot) -> bool:
    game = start.facts.game
    return isinstance(game, HeapGame) and not game._takes.two_heaps and type(start.position[0]) is int


def _roots(start: Spot) -> list[Spot]:
    """Where to walk from. In a declared heap game that is every small heap, even one that play cannot reach."""
    facts = start.facts
    if _is_one_heap(start):
        heaps = range(min(start.position[0], _LARGEST_HEAP), -1, -1)
        top = start.view.at(**{facts.game.fields[0]: heaps[0]})
        return [Spot(top.at(**{facts.game.fields[0]: heap})) for heap in heaps]
    is_small = facts.edges is not None and facts.edges <= 2 * _MOST_MOVES and facts.positions <= _MOST_POSITIONS
    return [start] if is_small and not start.events else []


def _turns(roots: list[Spot]) -> dict[Position, _Turn] | None:
    """Each position's result and moves, provided that the other player moves next after every move."""
    turns: dict[Position, _Turn] = {}
    seats = {root.position: root.point.seat if isinstance(root.point, Event) else 0 for root in roots}  # of the mover
    pending, moves = list(roots), 0
    for spot in pending:  # grows as it goes
        mover = (spot.player + seats[spot.position]) % 2
        if not spot.is_over and not (spot.is_free and spot.chooser == mover):
            return None
        turn = turns[spot.position] = _Turn(result_of(Stake("payoff", mover).worth(spot)), [], set())
        for branch in () if spot.is_over else spot.branches:
            if (leaf := branch.leaf) is None:
                return None
            if (position := leaf.ending.position) is None:
                turn.endings.add(branch.effect.results[mover])
                continue
            turn.leaves.append(position)
            if position not in seats:
                pending.append(branch.to)  # type: ignore[arg-type]
            seat = (mover + 1 - spot.player - leaf.ending.seat) % 2
            if seats.setdefault(position, seat) != seat:
                return None
        moves += len(turn.leaves)
        if len(seats) > _MOST_POSITIONS or moves > _MOST_MOVES:
            return None
    return turns


def result_of(payoff: Any) -> str:
    """The result that pays this much, in a game without chance. Play that never ends pays as a draw does."""
    return min(PAYS, key=lambda result: abs(PAYS[result] - payoff))


def _findings(turns: dict[Position, _Turn]) -> list[Finding]:
    findings: list[Finding] = []
    known: dict[str, set[Position]] = {result: set() for result in ("win", "lose", "draw")}
    left = dict(sorted(turns.items(), key=lambda pair: rank(pair[0])))

    def add(result: str, positions: list[Position], among: set[Position], is_over: bool = False) -> bool:
        if positions:
            leaves = sorted({each for position in positions for each in left[position].leaves} & among, key=rank)
            at_once = any(result in left[position].endings for position in positions)
            findings.append(Finding(result, positions, leaves, at_once, is_over))
            known[result].update(positions)
            for position in positions:
                assert left.pop(position).result == result, "the solution's verdicts follow from one another"
        return bool(positions)

    for result in ("draw", "win", "lose"):
        over = [each for each, turn in left.items() if turn.result == result and not (turn.leaves or turn.endings)]
        add(result, over, set(), is_over=True)
    while True:
        won, lost = known["win"], known["lose"]
        losing = [each for each, turn in left.items() if turn.endings <= {"lose"} and won.issuperset(turn.leaves)]
        has_losing = add("lose", losing, won)
        winning = [each for each, turn in left.items() if "win" in turn.endings or not lost.isdisjoint(turn.leaves)]
        if not (add("win", winning, lost) or has_losing):
            break
    add("draw", list(left), set())
    return findings


def _pattern(start: Spot, turns: dict[Position, _Turn]) -> Pattern | LosingPositions | None:
    """A proved period for a declared heap game; else only a rule that the positions in hand follow."""
    game = start.facts.game
    if _is_one_heap(start) and (found := pattern(game, upto=_PROOF_HEAPS)).proved:
        return found
    if not all(type(value) is int for position in turns for value in position):
        return None
    results = {position: turn.result for position, turn in sorted(turns.items())}
    if len(game.fields) == 2:
        groups = ([each for each in results if results[each] == result] for result in ("lose", "win", "draw"))
        fitted = with_line(game.fields, *groups)
        return fitted if fitted.rule else None
    if len(game.fields) != 1 or "draw" in results.values():
        return None
    lowest, wins = min(results)[0], list[int]()
    while (position := (lowest + len(wins),)) in results:
        wins.append(int(results[position] == "win"))
    seen = pattern_among(game.fields[0], lowest, wins)
    return seen if seen.period else None

"""The losing positions of a game with two fields, and the straight line through them if there is one."""

import copy
import math
from dataclasses import dataclass
from typing import Any

from zermelo.errors import Unsupported
from zermelo.rules.game import Game
from zermelo.rules.pieces import rank
from zermelo.solution.queries import facts_of, keys_of
from zermelo.solution.request import Request
from zermelo.solution.solve import solve_on_graph
from zermelo.support.notebook import drawn_by

Pair = tuple[Any, Any]
Line = tuple[int, int, int]  # a, b and c in a * x + b * y = c

_FEWEST_POINTS = 3  # any two lie on a line


@dataclass(frozen=True, repr=False)
class LosingPositions:
    """Who wins at each position that can be reached from the start. It prints as a sentence.

    `rule` is an equation that every losing position fits, or None. It says nothing of other positions.
    """

    _fields: tuple[str, ...]
    losing: tuple[Pair, ...]
    winning: tuple[Pair, ...]
    drawn: tuple[Pair, ...]  # by a draw or by endless play
    rule: str | None
    _is_exact: bool  # whether only losing positions fit the rule

    proved = False

    def __str__(self) -> str:
        checked = f"all {len(self.losing) + len(self.winning) + len(self.drawn):,} positions reachable from the start"
        if self.rule is None:
            few = len(self.losing) < _FEWEST_POINTS
            return (
                f"{'Too few lose to fit a rule to' if few else 'No linear rule fits the losing ones'} among {checked}."
            )
        if self._is_exact:
            return f"The player to move loses exactly when {self.rule} (checked for {checked})."
        return f"The player to move loses only when {self.rule}, but not always then (checked for {checked})."

    def __repr__(self) -> str:
        return f"<Losing positions: {len(self.losing):,}, {self.rule or 'no linear rule'}>"

    def _repr_html_(self) -> str:
        return drawn_by("losing_html", self)


def losing_positions(game: Game) -> LosingPositions:
    """Solve a game with two fields, and sort its real positions by who wins."""
    real: Any = copy.copy(game)
    real.canonical, real._may_split = None, False
    solution = solve_on_graph(Request(real)) if game.players == 2 else None
    if solution is None and game._lists_moves:
        raise Unsupported(f"{game.name} splits into sums, which have no two fields. Name one to count through.")
    if solution is None or facts_of(solution).has_chance or facts_of(solution).has_payoffs:
        raise Unsupported(
            f"Losing positions are for two players who win or lose with no chance, and {game.name} is no such game. "
            "Name a setting to count through."
        )
    groups: dict[Any, list[Any]] = {0: [], 1: [], 1 / 2: []}
    for key in keys_of(solution):
        groups[solution.at(**dict(zip(game.fields, key, strict=True))).value].append(key)
    return with_line(game.fields, *groups.values())


def with_line(fields: tuple[str, ...], *groups: list[Any]) -> LosingPositions:
    """The losing, the winning and the drawn positions of a game, with the line through the losing ones if any fits."""
    losing, winning, drawn = (tuple(sorted(group, key=rank)) for group in groups)
    line = _line_through(losing)
    if line is None:
        return LosingPositions(fields, losing, winning, drawn, None, False)
    is_exact = not any(_is_on(line, pair) for pair in winning + drawn)
    return LosingPositions(fields, losing, winning, drawn, _equation(line, *fields), is_exact)


def _is_whole(pair: Pair) -> bool:
    return all(isinstance(value, int) for value in pair)


def _is_on(line: Line, pair: Pair) -> bool:
    return _is_whole(pair) and line[0] * pair[0] + line[1] * pair[1] == line[2]


def _line_through(points: tuple[Pair, ...]) -> Line | None:
    if len(points) < _FEWEST_POINTS or not all(map(_is_whole, points)):
        return None
    (x, y), (other_x, other_y) = points[:2]
    a, b = other_y - y, x - other_x
    scale = math.gcd(a, b) * (1 if (a, b) > (0, 0) else -1)
    line = a // scale, b // scale, (a * x + b * y) // scale
    return line if all(_is_on(line, point) for point in points) else None


def _equation(line: Line, x: str, y: str) -> str:
    """A line's equation as text, with no minus sign if that is possible."""
    a, b, c = line
    first, second = (name if abs(times) == 1 else f"{abs(times)} * {name}" for times, name in ((a, x), (b, y)))
    if b >= 0:
        return f"{' + '.join(term for times, term in ((a, first), (b, second)) if times)} = {c}"
    if c == 0:
        return f"{first} = {second}"
    return f"{first} = {second} + {c}" if c > 0 else f"{second} = {first} + {-c}"

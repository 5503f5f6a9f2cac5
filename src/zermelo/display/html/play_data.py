"""Every point of a small game, with all that a page needs to play it. The page's script knows no rules."""

from typing import Any

from zermelo.display.content.mixed_points import point_at
from zermelo.display.content.points import Point, Way
from zermelo.errors import TooLarge
from zermelo.graph.effects import Effect
from zermelo.rules.game import Position
from zermelo.solution.queries import facts_of
from zermelo.solution.solution import Solution

MOST_WAYS = 100_000
OVER = -1


def play_data(solution: Solution) -> dict[str, Any]:
    """The points, of which the first is the start, and the tables of texts and effects that they index.

    A point is [picture, player on turn, chooser or null, ways, extras]. A way is [label, next point, effect], followed
    by its chance, or at a free decision by its grade, its outlook, its regret and the board that it leaves.
    """
    facts = facts_of(solution)
    _check_size(_ways_of_sum(facts.game, facts.position) if facts.edges is None else facts.edges)
    try:
        return _Writer(point_at(solution)).written()
    except OverflowError:
        raise TooLarge("its scores are too large for a browser's numbers") from None


def _check_size(ways: int) -> None:
    if ways > MOST_WAYS:
        raise TooLarge(f"it has more than {MOST_WAYS:,} moves and outcomes")


def _ways_of_sum(game: Any, start: Position) -> int:
    """Listing moves is far quicker than valuing them, so a sum is measured first."""
    found, known, ways = [start], {start}, 0
    for position in found:
        try:
            moves = game.moves(position)
        except TooLarge:
            return MOST_WAYS + 1
        if (ways := ways + len(moves)) > MOST_WAYS:
            break
        new = {following: None for _, following in moves if following not in known}
        known.update(new)
        found += new
    return ways


class _Writer:
    def __init__(self, start: Point) -> None:
        self.players, self.wording = start.game.players, start.wording
        self.pending: list[Point | None] = [start]
        self.steps = {start.place: 0}
        self.hides_totals = bool(start.game.hidden)
        self.texts: dict[str, int] = {"": 0}
        self.effects: dict[Effect | None, int] = {None: 0}
        self.seats: set[int] = set()
        self.groups: dict[Any, tuple[int, list[Any]]] = {}
        self.ways = 0

    def written(self) -> dict[str, Any]:
        points = []
        for number, point in enumerate(self.pending):
            assert point is not None
            points.append(self._point(number, point))
            self.pending[number] = None
        return {
            "players": self.players,
            "movesArePositions": self.wording.are_positions,
            "seats": sorted(self.seats),
            "points": points,
            "texts": list(self.texts),
            "effects": [each and _effect(each) for each in self.effects],
            "alike": [members for _, members in self.groups.values()],
            "hidesTotals": self.hides_totals,
        }

    def _point(self, number: int, point: Point) -> list[Any]:
        self.ways += len(point.ways)
        _check_size(self.ways)
        extras: dict[str, Any] = {"hidden": point.hidden_from}
        if point.is_free and point.chooser is not None:
            self.seats.add(point.chooser)
            extras |= {"played": point.ways.index(point.played), "sight": self._text(point.sight)}
            if (alike := point.alike()) is not None:
                extras["alike"] = self._join_group(alike[0], [number, float(alike[1])])
            if point.lots != [(point.played, 1)]:
                extras["lots"] = [[point.ways.index(way), float(chance)] for way, chance in point.lots]
        told = [[[who, self._text(text), +kind] for who, text, kind in point.disclosed(way)] for way in point.ways]
        extras["told"] = told if any(told) else None
        extras["settles"] = [at for at, way in enumerate(point.ways) if self.hides_totals and point.settles(way)]
        ways = [self._way(point, way) for way in point.ways]
        kept = {name: value for name, value in extras.items() if value or name == "alike"}
        return [self._text(point.picture), point.player, point.chooser, ways, kept]

    def _way(self, point: Point, way: Way) -> list[Any]:
        done = point.done_on(way)
        effect = None if done is None else done._replace(mover=0, counts=_tallies(done))
        head = [self._text(way.label), self._next(point, way), self.effects.setdefault(effect, len(self.effects))]
        if not point.is_free:
            return [*head, float(f"{float(way.chance):.12g}")]
        worth = point.worths[way.number]
        grade = point.measure.text(worth.value) if point.measure.kind == "verdict" else ("worse", "best")[worth.is_best]
        texts = grade, point.outlook(way), point.regret(way), self.wording.drawing(way.option)
        return [*head, *map(self._text, texts)]

    def _next(self, point: Point, way: Way) -> int:
        if (ending := point.ending(way)) is not None:
            if ending[0].position is None:
                return OVER
            number = self.steps.setdefault(point.place_after(way), len(self.pending))
            if number < len(self.pending):
                return number
        elif (place := point.merged_after(way)) is not None:
            number = self.steps.setdefault(((point.position, place, None), point.player), len(self.pending))
            if number < len(self.pending):
                return number
        self.pending.append(point.after(way))
        return len(self.pending) - 1

    def _join_group(self, key: Any, member: list[float]) -> int:
        """Decisions that look alike are listed together, so that an undo can draw the secret afresh."""
        number, members = self.groups.setdefault(key, (len(self.groups), []))
        members.append(member)
        return number

    def _text(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))


def _tallies(effect: Effect) -> tuple[tuple[str, Any], ...]:
    return tuple(pair for pair in effect.counts if pair[0] != "steps")


def _effect(effect: Effect) -> dict[str, Any]:
    counts = [[name, float(amount)] for name, amount in effect.counts]
    return {"counts": counts, "payoffs": list(map(float, effect.payoffs)), "results": effect.results}

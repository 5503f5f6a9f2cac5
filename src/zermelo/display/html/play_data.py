"""Every point of a game, with all that a page needs to play it. The page's script knows no rules."""

from functools import cached_property
from typing import Any

from zermelo.display.content.hints import Hints
from zermelo.display.content.marks import marks_of
from zermelo.display.content.moves import part_name
from zermelo.display.content.players import player_name
from zermelo.display.content.points import Point, Way
from zermelo.display.html.large_games import LargeGame
from zermelo.display.html.packing import BLOCK, flattened
from zermelo.display.html.records import ONWARD, ONWARD_AFTER_SCENE, OVER, Records, squares_by_option, too_large
from zermelo.errors import TooLarge
from zermelo.model.points.game import live_only_for_telling
from zermelo.rules.game import Position, key_of
from zermelo.rules.impartial import GameSum
from zermelo.solution.queries import edges_in, facts_of, on_whole_graph, request_of
from zermelo.solution.solution import Solution
from zermelo.support.progress import Report

MOST_EDGES = 6_000_000
MOST_WAYS = 150_000  # where each is followed through the solution
_FEW_EDGES = 5_000  # up to which that is quick enough


def play_data(solution: Solution, room: int, report: Report) -> dict[str, Any]:
    """The packed records, in at most `room` characters, and what the page must know besides."""
    if ((facts := facts_of(solution)).edges or 0) > MOST_EDGES:
        raise too_large()
    if facts.is_searched and not request_of(solution).search:  # the planner has found it too large to list
        raise too_large()
    if facts.is_endless:
        raise TooLarge("it has no last position")
    start = Point(solution := on_whole_graph(solution))
    facts = facts_of(solution)
    try:
        book = _of_large_game(solution, room, report)
        if book is None:
            if (_ways_of_sum(facts.game, facts.position) if facts.edges is None else facts.edges) > MOST_WAYS:
                raise _too_many()
            book = _Writer(start).written(room, report)
    except OverflowError:
        raise TooLarge("its scores are too large for a browser's numbers") from None
    parts = list(map(part_name, range(len(facts.game._games)))) if isinstance(facts.game, GameSum) else []
    book |= {"players": facts.game.players, "turns": start.teller.narrator.seats_turn}
    book |= {"names": [player_name(player, facts.game) for player in range(facts.game.players)]}
    return book | {"pays": facts.has_scores, "block": BLOCK, "marks": marks_of(start), "parts": parts}


def _of_large_game(solution: Solution, room: int, report: Report) -> dict[str, Any] | None:
    facts = facts_of(solution)
    if facts.game._lists_moves or (facts.edges or 0) <= _FEW_EDGES or (edges := edges_in(solution)) is None:
        return None
    return LargeGame(solution, edges).written(room, report)


def _too_many() -> TooLarge:
    return TooLarge(f"it has more than {MOST_WAYS:,} moves and outcomes")


def _ways_of_sum(game: Any, start: Position) -> int:
    """Listing moves is far quicker than valuing them, so a sum is measured first."""
    if not game._lists_moves:
        raise too_large()  # it was solved with no whole graph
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
    """Writes a record for each point, with seats counted from the first player."""

    def __init__(self, start: Point) -> None:
        self.game, self.records = start.game, Records()
        self.pending: list[Point | None] = [start]
        self.numbers = {} if start.facts.events else {start.place: 0}
        self.seats: set[int] = set()
        self.groups: dict[Any, tuple[int, list[Any]]] = {}
        self.ways = 0

    def written(self, room: int, report: Report) -> dict[str, Any]:
        block = []
        for number, point in enumerate(self.pending):
            assert point is not None
            block.append(self._point(number, point))
            self.pending[number] = None
            if len(block) == BLOCK or number + 1 == len(self.pending):
                self.records.add(*flattened(block))
                block = []
                report(f"Writing: {self.ways:,} moves and outcomes")
            if self.records.size > room:
                raise too_large()
        alike = [members for _, members in self.groups.values()]
        return {"records": self.records.text(), "start": [0, 0], "seats": sorted(self.seats), "alike": alike}

    def _point(self, number: int, point: Point) -> list[int]:
        self.ways += len(point.ways)
        if self.ways > MOST_WAYS:
            raise _too_many()
        is_free, records = point.is_free, self.records
        self.seats |= {point.chooser} if is_free and point.chooser is not None else set()
        is_secret = point.has_secrets or point.verb == "simultaneous"
        head = records.point(
            point.player,
            point.chooser,
            len(point.ways),
            lots=tuple([(point.ways.index(way), float(chance)) for way, chance in point.lots]) if is_free else (),
            name=point.name,
            verb=point.verb,
            opening=point.opening,
            starts_step=point.start is point,
            secrets=(self._secrets(number, point) if is_free else ("", (), None)) if is_secret else None,
        )
        record = [*head, *records.scenes([point.scene] * (not is_secret or point.start is point))]
        record += records.scenes([point.own_scene] * is_free) if is_secret else []
        hints = Hints(point) if is_free else None
        squares = squares_by_option([point.own_scene]) if is_free else {}
        for way in point.ways:
            record += self._way(point, way, hints, squares.get(key_of(way.option), ()))
        return record

    def _secrets(self, number: int, point: Point) -> tuple[Any, ...]:
        """Decisions that look alike are listed together, so that an undo can draw the secret afresh."""
        group = None
        if (alike := point.alike()) is not None:
            group, members = self.groups.setdefault(alike[0], (len(self.groups), []))
            members.append([number, float(f"{float(alike[1]):.6g}")])
        return point.sight, tuple(point.known), group

    def _way(self, point: Point, way: Way, hints: Hints | None, squares: Any) -> list[int]:
        ending, records = point.ending(way), self.records
        is_over = ending is not None and ending.position is None
        closing = point.closing_scene(way)
        record = list(
            records.way(
                OVER if is_over else ONWARD_AFTER_SCENE if closing else ONWARD,
                way.label if hints else "",
                way.chance,
                point.news(way),
                point.done_on(way),
                settles=point.settles(way),
                squares=squares,
                drawing=point.wording.drawing(way.option) if hints else "",
            )
        )
        if hints is not None:
            value, is_best, _ = hints.worths[way.number]
            record += records.worth(hints.measure.grade(value, is_best), is_best, hints.outlook(way))
        record += records.scenes([closing]) if closing else []
        return record + (records.scenes([point.last_scene(way)]) if is_over else [self._next(point, way)])

    def _next(self, point: Point, way: Way) -> int:
        if (place := point.place_after(way)) is not None:
            if point.ending(way) is None:
                scopes = point.telling_after(way).scopes
                told = [scope.get(name) for scope in scopes for name in self._told_names]
                place = place, repr([*told, *map(scopes[0].get, self.game.fields)])
            if (number := self.numbers.setdefault(place, len(self.pending))) < len(self.pending):
                return number
        self.pending.append(point.after(way))
        return len(self.pending) - 1

    @cached_property
    def _told_names(self) -> list[str]:
        """Ways that merge for the solver stay apart on the page while they differ in a field or in what is said."""
        return sorted(live_only_for_telling(self.game))

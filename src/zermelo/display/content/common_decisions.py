"""A table of the decisions that come up most, with a best move at each: the lesson where no short rule is good enough.

Play is walked from the start, likeliest points first, up to a limit. How often a point comes up is only estimated, and
only orders the rows. Decisions that look the same share a row, which names the moves that are best at all of them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from heapq import heappop, heappush
from itertools import count, groupby
from typing import Any, NamedTuple

from zermelo.display.content.diagrams import Diagram, Section, drawings_of, either, event_text, places_of_moves
from zermelo.display.content.players import player_name
from zermelo.display.content.points import Point, Way
from zermelo.display.content.scenes import Tile
from zermelo.display.content.words import capital
from zermelo.rules.board import Board
from zermelo.rules.printed import Printed

_FEW_EDGES = 5_000  # up to which the walk tries to see the whole game
_MOST_POINTS, _MOST_POINTS_IN_PART = 12_000, 2_000
_MOST_PUSHES = 200_000
_MISTAKE = 1e-6  # how often a move that best play never makes is taken to be made
_NEGLIGIBLE = 1e-4  # visits that are not passed on from a point that has been walked already
_MOST_ROWS_OF_WHOLE, _MOST_ROWS = 64, 16
_MOST_COLUMNS = 5
_FEW_DECISIONS = 12  # up to which even those with no real choice are listed


@dataclass(eq=False)
class _Node:
    """A point of the walk, and the way by which the walk first came to it."""

    before: "_Node | None"
    way: Way | None
    visits: float = 0
    pending: float = 0  # visits that have not been passed on yet
    onward: list[tuple["_Node", float]] | None = None  # None until the point has been walked

    @cached_property
    def point(self) -> Point:
        assert self.before is not None and self.way is not None
        point = self.before.point.after(self.way)
        assert point is not None
        return point

    @cached_property
    def events(self) -> tuple[str, ...]:
        """What the next chooser has seen of this step, and its position does not show."""
        point, before, way = self.point, self.before, self.way
        if before is None or way is None or point.start is point or point.is_merged:
            return ()
        if not point.has_secrets:
            return *before.events, *[event_text(line) for line in before.point.news(way).lines if line.kind != "said"]
        return (*before.seen, f"you chose {before.point.spoken(way)}") if before.point.is_free else before.events

    @property
    def seen(self) -> tuple[str, ...]:
        """At a decision, `events` and what the chooser is shown now."""
        if not self.point.has_secrets:
            return self.events
        sight = self.point.sight.rstrip(".")
        known = [event_text(line) for line in self.point.known if line.kind != "said"]
        return *self.events, *([sight[0].lower() + sight[1:]] if sight else known)

    @cached_property
    def best(self) -> dict[str, Way]:
        """At a decision, the best moves by their text. Where play can stall, a move that ties may lead nowhere."""
        point = self.point
        options = set(map(Printed.of, point.solution.best))
        ways = (
            [point.played]
            if point.facts.can_stall
            else [way for way in point.ways if Printed.of(way.option) in options]
        )
        return {point.spoken(way): way for way in ways}


class _Look(NamedTuple):
    """What a row says of its decisions."""

    who: str = ""
    drawings: tuple[str, ...] = ()
    tiles: tuple[tuple[str, str], ...] = ()  # each as a name and a value
    events: tuple[str, ...] = ()

    def with_value(self, name: str, text: str) -> "_Look":
        return self._replace(tiles=tuple([(each, text if each == name else own) for each, own in self.tiles]))


@dataclass
class _Row:
    look: _Look
    moves: tuple[str, ...]
    nodes: list[_Node] = field(default_factory=list)


def common_decisions(start: Point) -> Section | None:
    """The table, for a game in which nobody draws lots or goes by earlier steps."""
    is_small = start.facts.edges is not None and start.facts.edges <= _FEW_EDGES
    nodes, is_whole = _walk(start, _MOST_POINTS if is_small else _MOST_POINTS_IN_PART)
    decisions = [node for node in nodes if node.point.is_free]
    if not is_whole or len(decisions) > _FEW_DECISIONS:
        decisions = [node for node in decisions if len(node.best) < len(node.point.ways)]
    rows, ranged = _in_ranges(list(_rows(decisions, is_whole)))
    is_all = is_whole and len(rows) <= _MOST_ROWS_OF_WHOLE and sum(len(row.nodes) for row in rows) == len(decisions)
    groups: dict[str, list[Diagram]] = defaultdict(list)
    rows = rows if is_all else _commonest(rows, ranged)
    places = {node: place for place, node in enumerate(decisions)}
    rows.sort(key=lambda row: min(map(places.__getitem__, row.nodes)))  # as play comes to them
    title = "A best move at each decision" if is_all else "A best move at the decisions that come up most"
    note = "Where a decision is not listed, all its moves are as good." * (is_all and len(decisions) > _FEW_DECISIONS)
    if columns := _columns(rows):
        rows.sort(
            key=lambda row: [_number_in(text) for _, text in sorted(row.look.tiles, key=lambda each: each[0] == ranged)]
        )
        lines = [Diagram("", (), either(list(row.moves)), tuple(dict(row.look.tiles).values())) for row in rows]
        return Section("decisions", title, note, {"": lines}, True, columns)
    captions = [_caption(row) for row in rows]
    has_headings = 2 * len(set(captions)) <= len(rows)
    for row, caption in zip(rows, captions, strict=True):
        groups[caption * has_headings].append(_diagram(row, caption * (not has_headings)))
    is_table = not any(len(drawing) > 1 for some in groups.values() for each in some for drawing in each.drawings)
    return Section("decisions", title, note, groups, is_table) if rows else None


def _commonest(rows: list[_Row], ranged: str) -> list[_Row]:
    """The rows that play comes to most. Those that differ only in the `ranged` number are ranked together."""
    alike: dict[_Look, list[_Row]] = defaultdict(list)
    for row in rows:
        alike[row.look.with_value(ranged, "")].append(row)
    ranked = sorted(alike.values(), key=lambda some: -sum(node.visits for row in some for node in row.nodes))
    return [row for some in ranked for row in some][:_MOST_ROWS]


def _columns(rows: list[_Row]) -> tuple[str, ...]:
    """The names of the values that the rows show, if they all show the same few and nothing else."""
    names = {tuple(name for name, _ in row.look.tiles) for row in rows}
    is_plain = len(names) == 1 and all(row.look == _Look(tiles=row.look.tiles) for row in rows)
    columns = names.pop() if is_plain else ()
    return columns if len(set(columns)) == len(columns) <= _MOST_COLUMNS else ()


def _number_in(text: str) -> int:
    first = text.partition(" ")[0]
    return int(first) if first.removeprefix("-").isdecimal() else 0


def _walk(start: Point, most: int) -> tuple[list[_Node], bool]:
    """The points that were walked, and whether they are all that any play can reach."""
    first = _Node(None, None, pending=1)
    first.point = start
    by_place, walked, order = {} if start.facts.events else {start.place: first}, list[_Node](), count(1)
    queue = [(-1.0, 0, first)]
    for _ in range(_MOST_PUSHES):
        if not queue or len(walked) == most:
            break
        node = heappop(queue)[2]
        if node.onward is None:
            node.onward = list(_onward(node, by_place))
            walked.append(node)
        elif node.pending < _NEGLIGIBLE:
            continue
        amount, node.visits, node.pending = node.pending, node.visits + node.pending, 0
        for following, share in node.onward:
            following.pending += 0.999 * amount * share  # a little is lost, so that endless play dies away
            heappush(queue, (-following.pending, next(order), following))
    return walked, all(node.onward is not None for *_, node in queue)


def _onward(node: _Node, by_place: dict[Any, _Node]) -> Iterator[tuple[_Node, float]]:
    point = node.point
    for way in point.ways:
        if (ending := point.ending(way)) is None or ending.position is not None:
            following, place = _Node(node, way), point.place_after(way)
            share = way.chance if not point.is_free else 1 if way is point.played else _MISTAKE
            yield following if place is None else by_place.setdefault(place, following), float(share)


def _rows(decisions: list[_Node], is_whole: bool) -> Iterator[_Row]:
    """Rows that say as little as settles the move. Only a walk of the whole game can show that less is enough."""
    places: dict[_Look, set[str]] = defaultdict(set)
    looks = {node: _as_shown(node) for node in decisions}
    for node, look in looks.items():
        places[look].add(repr(node.point.position))
    shows_all = all(len(each) == 1 for each in places.values())
    tries: list[Callable[[_Node], _Look]] = [lambda node: _in_brief(node, looks[node])] * is_whole
    tries += [looks.__getitem__] * (is_whole or shows_all) + [lambda node: _with_fields(node, looks[node])]
    for look_of in tries:
        alike: dict[_Look, list[_Node]] = defaultdict(list)
        for node in decisions:
            alike[look_of(node)].append(node)
        decisions = []
        for look, nodes in alike.items():
            if moves := tuple([move for move in nodes[0].best if all(move in node.best for node in nodes)]):
                yield _Row(look, moves, nodes)
            else:
                decisions += nodes


def _as_shown(node: _Node) -> _Look:
    """What the page shows at a decision."""
    point, scene = node.point, node.point.own_scene
    is_either = point.game.players == 1 or (point.teller.narrator.seats_turn and not scene.drawings)
    is_either = is_either and point.chooser == point.player and point.game.players < 3
    who = "" if is_either else player_name(point.chooser or 0, point.game)
    return _Look(who, tuple(map(str, scene.drawings)), _named(scene.tiles, point), node.seen)


def _in_brief(node: _Node, look: _Look) -> _Look:
    """Only the board on which the rules show what is known of a secret, or only the events of the step."""
    if node.point.has_secrets and node.point.telling.board is not None and look.drawings:
        return _Look(look.who, look.drawings)
    return look._replace(tiles=()) if look.events and not look.drawings and not node.point.is_merged else look


def _with_fields(node: _Node, look: _Look) -> _Look:
    """Also the fields, since a drawing may leave one out."""
    point = node.point
    tiles = point.teller.scenery.tiles(dict(zip(point.game.fields, point.position, strict=True)), point.player)
    return look._replace(tiles=tuple(dict.fromkeys([*_named(tiles, point), *look.tiles]))) if look.drawings else look


def _named(tiles: tuple[Tile, ...], point: Point) -> tuple[tuple[str, str], ...]:
    return tuple([(point.teller.scenery.called(tile, point.chooser), tile.text) for tile in tiles])


def _in_ranges(rows: list[_Row]) -> tuple[list[_Row], str]:
    """Join rows that differ in one whole number, as `pot 2 to 20`. Also returns the name of that number.

    It is the one that saves most rows, unless the commonest rows would then all name one move, and so teach nothing.
    """

    def cost(joined: tuple[list[_Row], str]) -> tuple[bool, int]:
        return len({row.moves for row in _commonest(*joined)}) == 1, len(joined[0])

    names = dict.fromkeys(name for row in rows for name, _ in row.look.tiles)
    return min([(rows, ""), *((_joined(rows, name), name) for name in names)], key=cost)


def _joined(rows: list[_Row], name: str) -> list[_Row]:
    joined: list[_Row] = []
    alike: dict[tuple[_Look, tuple[str, ...]], dict[int, _Row]] = defaultdict(dict)
    for row in rows:
        if (text := dict(row.look.tiles).get(name, "")).removeprefix("-").isdecimal():
            alike[row.look.with_value(name, ""), row.moves][int(text)] = row
        else:
            joined.append(row)
    for (look, moves), by_value in alike.items():
        steps = groupby(enumerate(sorted(by_value)), lambda pair: pair[1] - pair[0])
        runs = [[value for _, value in run] for _, run in steps]
        text = " or ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        joined.append(
            _Row(look.with_value(name, text), moves, [node for row in by_value.values() for node in row.nodes])
        )
    return joined


def _caption(row: _Row) -> str:
    boards = row.nodes[0].point.own_scene.drawings
    return ", ".join(each.caption for each in boards if isinstance(each, Board) and each.caption)


def _diagram(row: _Row, caption: str) -> Diagram:
    node, look = row.nodes[0], row.look
    places = places_of_moves(node.point, [node.best[move] for move in row.moves]) if look.drawings else {}
    notes = {place: ("", "best") for own in places.values() for place in own}
    parts = [caption.rstrip("."), *[f"{name} {text}".strip() for name, text in look.tiles], *look.events]
    text = ", ".join(filter(None, [look.who and f"{look.who} to move", *parts])) or "at the start" * (not look.drawings)
    return Diagram(capital(text), drawings_of(node.point.own_scene, notes), either(list(row.moves)))

"""Diagrams for a page's lesson: the board with the value of each first move, and one game of best play."""

from collections.abc import Collection, Iterator, Mapping
from random import Random
from typing import NamedTuple

from zermelo.display.content.boards import as_board, width_of
from zermelo.display.content.hints import Hints
from zermelo.display.content.marks import is_piece
from zermelo.display.content.narration import Line
from zermelo.display.content.players import player_name
from zermelo.display.content.points import Point, Way
from zermelo.display.content.scenes import Scene
from zermelo.display.content.words import capital
from zermelo.rules.board import Board, is_count
from zermelo.rules.game import key_of
from zermelo.solution.queries import a_best_move

Place = tuple[int, int, int]  # a drawing, a row and a column

_SIGNS = {"wins": "▲", "draws": "●", "loses": "▼"}
_COUNTERS = ("o", "|", " ")
_WIDEST_BOARD = 31
_MOST_OPENINGS = 6  # first decisions, where chance comes before them
_MOST_NAMED = 4  # best moves in one sentence
_MOST_STEPS = 30  # of a game without chance
_MOST_STEPS_WITH_CHANCE = 12
_MOST_SQUARES = 1_000  # in all the pictures of one game
_MOST_EVENTS = 500


class Square(NamedTuple):
    """A square of a diagram. Its `look` is a move's grade, "fresh" where it has just changed, "aside" or "axis"."""

    mark: str
    note: str
    look: str


Drawing = str | tuple[tuple[Square, ...], ...]


class Diagram(NamedTuple):
    """Drawings, with words on the `situation` that they show and on the `play` there."""

    situation: str
    drawings: tuple[Drawing, ...]
    play: str
    cells: tuple[str, ...] = ()  # in place of the situation, if the section has `columns`


class Section(NamedTuple):
    """A part of a lesson, whose diagrams stand side by side, or one to a row if it `is_table`."""

    name: str
    title: str
    note: str
    groups: Mapping[str, list[Diagram]]  # by heading, which may be empty
    is_table: bool = False
    columns: tuple[str, ...] = ()


def has_board(scene: Scene) -> bool:
    """Whether a scene is drawn as squares, few enough to show."""
    return bool(marks := _marks(scene)) and max(max(place) for place in marks) < _WIDEST_BOARD


def is_pile(scene: Scene) -> bool:
    """Whether a scene has only counters, so that where each lies means nothing."""
    return all(mark in _COUNTERS for mark in _marks(scene).values())


def first_moves(start: Point) -> Section | None:
    """The board at the first decision, with each move's value on its square; one for each outcome that comes first."""
    openings = list(_first_decisions(start, (), _MOST_OPENINGS))
    if not 0 < len(openings) <= _MOST_OPENINGS:
        return None
    diagrams = []
    for point, before in openings:
        hints, notes = Hints(point), dict[Place, tuple[str, str]]()
        measure, worths = hints.measure, hints.worths
        for way, places in places_of_moves(point).items():
            value, is_best, _ = worths[way]
            grade = measure.grade(value, is_best)
            notes |= dict.fromkeys(places, (_SIGNS.get(grade) or measure.amount(value), grade))
        best = [way for way in point.ways if worths[way.number].is_best]
        worth = measure.text(worths[point.played.number].value)
        play = f"Best: {either([point.spoken(way) for way in best])} ({worth})."
        if len(best) == len(point.ways) > 1:
            play = f"Every first move {worth}." if measure.kind == "verdict" else f"All moves are as good ({worth})."
        diagrams.append(Diagram(", ".join(before), drawings_of(point.scene, notes), play))
    key = f"The {measure.title} after each move is on its square, and the best are blue."
    if measure.kind == "verdict":
        key = f"With best play afterwards, {', '.join(f'{sign} {grade}' for grade, sign in _SIGNS.items())}."
    return Section("first-moves", "The first move", key, {"": diagrams})


def one_first_move(start: Point) -> Section | None:
    """The board with one best move on it, where a search would take too long to value them all."""
    if not start.is_free:
        return None
    best = list(map(key_of, a_best_move(start.solution)))
    ways = [way for way in start.ways if key_of(way.option) in best]
    places = places_of_moves(start, ways) if ways else {}
    drawings = drawings_of(start.scene, {place: ("", "best") for own in places.values() for place in own})
    play = f"A best move: {start.spoken(ways[0])}." if ways else ""
    note = "To value every move would take a much longer search."
    return Section("first-moves", "The first move", note, {"": [Diagram("", drawings, play)]})


def _first_decisions(point: Point, before: tuple[str, ...], most_ways: int) -> Iterator[tuple[Point, tuple[str, ...]]]:
    """The first free decisions of this step, each with the outcomes before it. Events of many ways are not followed."""
    if point.is_free:
        yield point, before
    elif len(point.ways) <= most_ways and len(before) < _MOST_OPENINGS:
        for way in point.ways:
            if point.ending(way) is None and (onward := point.after(way)) is not None:
                told = ", ".join(map(event_text, point.news(way).lines))
                yield from _first_decisions(onward, (*before, told), most_ways // len(point.ways))


def best_line(start: Point) -> Section | None:
    """The board after each step of one game. Chance is drawn with a fixed seed, so the page is the same each time."""
    facts, random = start.facts, Random(0)
    most = _MOST_STEPS_WITH_CHANCE if facts.has_chance else _MOST_STEPS
    most = min(most, max(2, _MOST_SQUARES // len(_marks(start.scene))))
    diagrams: list[Diagram] = []
    point: Point | None = start
    lines: list[Line] = []
    for _ in range(_MOST_EVENTS):
        if point is None or point.has_secrets or len(diagrams) == most:
            break
        chances = [] if point.is_free else [float(way.chance) for way in point.ways]
        way = random.choices(point.ways, chances)[0] if chances else point.played
        lines += [*point.opening, *point.news(way).lines]
        onward = point.after(way)
        if point.ending(way) is not None and lines:
            scene = onward.scene if onward else point.last_scene(way)
            fresh = dict.fromkeys(_changed(point.start.scene, scene), ("", "fresh"))
            told = " ".join(_sentence(line, point) for line in lines)
            drawings = () if scene.is_stale else drawings_of(scene, fresh)
            diagrams.append(Diagram("", drawings, f"{len(diagrams) + 1}. {told}"))
            lines = []
        point = onward
    title = f"{'A game' if point is None else 'How a game begins'}{' with best play' * bool(facts.deciders)}"
    note = "This is one way in which chance may go." * facts.has_chance
    return Section("best-line", title, note, {"": diagrams}) if diagrams else None


def drawings_of(scene: Scene, notes: Mapping[Place, tuple[str, str]]) -> tuple[Drawing, ...]:
    """A scene's drawings, with a note and a look on some squares."""

    def square(place: Place, mark: str) -> Square:
        note, look = notes.get(place, ("", ""))
        if is_count(mark) or not mark.strip():
            count, _, what = mark[1:-1].partition(" ")
            return Square(count, note or what, look if note else "aside")
        return Square({".": "", "*": "★"}.get(mark, mark), note, look)

    def drawn(number: int) -> Drawing:
        board = as_board(drawing := scene.drawings[number])
        if board is None or not board.rows:
            return str(drawing)
        rows = [
            tuple(square((number, row, at), mark) for at, mark in enumerate(marks))
            for row, marks in enumerate(board.rows)
        ]
        return _with_axes(rows, width_of(board)) if _is_grid(board) and not is_pile(scene) else tuple(rows)

    return tuple(map(drawn, range(len(scene.drawings))))


def _is_grid(board: Board) -> bool:
    has_cards = any(len(mark) > 2 and not is_count(mark) for row in board.rows for mark in row)
    return len(board.rows) > 1 and width_of(board) > 1 and not has_cards


def _with_axes(rows: list[tuple[Square, ...]], width: int) -> Drawing:
    """The rows, with their numbers and those of the columns, counted from 1."""
    corner, *numbers = [Square(str(at or ""), "", "axis") for at in range(1 + max(width, len(rows)))]
    return (corner, *numbers[:width]), *[(number, *row) for number, row in zip(numbers, rows, strict=False)]


def places_of_moves(point: Point, ways: Collection[Way] = ()) -> dict[int, list[Place]]:
    """For each of some `ways`, or of all, by its number: where its piece lands, or else the squares that make it."""
    scene, places = point.own_scene, {}
    for way in ways or point.ways:
        named = [place for place, option in scene.moves.items() if key_of(option) == key_of(way.option)]
        places[way.number] = named if named and point.game._lists_moves else _landing(point, way) or named
    claimed = [place for own in places.values() for place in own]
    return {number: [place for place in own if claimed.count(place) == 1] for number, own in places.items()}


def _landing(point: Point, way: Way) -> list[Place]:
    """The square on which a move puts a piece, if there is just one. A secret step is not looked into."""
    if point.has_secrets:
        return []
    scene = onward.scene if (onward := point.after(way)) else point.last_scene(way)
    marked = [place for place, mark in _changed(point.scene, scene).items() if is_piece(mark)]
    return marked if len(marked) == 1 else []


def _marks(scene: Scene) -> dict[Place, str]:
    boards = [(number, as_board(drawing)) for number, drawing in enumerate(scene.drawings)]
    rows = [(number, row, marks) for number, board in boards if board for row, marks in enumerate(board.rows)]
    return {(number, row, at): mark for number, row, marks in rows for at, mark in enumerate(marks)}


def _changed(old: Scene, new: Scene) -> dict[Place, str]:
    """The new marks of the squares that differ, if both scenes have the same squares."""
    before, after = _marks(old), _marks(new)
    return {place: mark for place, mark in after.items() if before[place] != mark} if {*before} == {*after} else {}


def either(moves: list[str]) -> str:
    """Such as `hold or roll`. Of many moves only the first are named."""
    named = moves if len(moves) <= _MOST_NAMED else [*moves[: _MOST_NAMED - 1], "others as good"]
    return ("; or " if any("," in each for each in named) else " or ").join(named)


def event_text(line: Line) -> str:
    """A line with no word on whose it is, such as `die: 4`."""
    return f"{line.head}: {line.text}" if line.kind == "outcome" else line.text


def _sentence(line: Line, point: Point) -> str:
    text = event_text(line)
    if line.kind == "move" and line.who is not None:
        text = f"{player_name(line.who, point.game)} {line.head}{'s' * (point.game.players > 1)} {line.text}"
    return capital(text) + "." * (text[-1:] not in ".!?")

"""The words for a game without chance: working back from the end, the reply to each move, and one best game."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise, zip_longest

from zermelo.display.content.marks import drift
from zermelo.display.content.points import Point, Way
from zermelo.display.content.why.blocks import Block, Drawings, Heading, Shading, Steps, Table
from zermelo.display.content.why.names import Names, no_better
from zermelo.display.content.words import capital, listed
from zermelo.rules.game import Position
from zermelo.rules.impartial import GameSum
from zermelo.studies.pattern import Pattern, sentence_for_players
from zermelo.studies.reasons.choices import Option
from zermelo.studies.reasons.discovery import Discovery, Finding, result_of
from zermelo.studies.reasons.gathering import Reasons
from zermelo.studies.reasons.spots import Branch

_DOES = {"win": "wins", "lose": "loses", "draw": "draws"}
_LONGEST_TABLE = 12  # rows of replies, past which they are set in two halves if those are narrow
_WIDEST_HALF = 46
_MOST_DRAWN_MOVES = 9  # in a best game that is drawn move by move
_LARGEST_DRAWING = 10  # rows
_WIDEST_BOARD = 40  # squares, in a shading
_LONGEST_PILE = 200
_WIDEST_ROW = 14  # of a pile
_LONGEST_LIST = 70  # characters


def working_back(discovery: Discovery, names: Names) -> Iterator[Block]:
    """The findings until the pattern shows, and then the pattern."""
    findings, room, fields = discovery.findings, names.room, names.game.fields
    name = _namer(findings, names)
    first = findings[0].positions[0]
    key = _key_to_pairs(names) if len(fields) > 1 and name(first).startswith("(") else ""
    if len(fields) == 1 and name(first).lstrip("-").isdecimal() and names.position(first).startswith(fields[0]):
        key = f" Each number is a value of {fields[0].replace('_', ' ')}."
    if re.search(r"[.\w]{2}/[.\w]{2}", name(first)) and not name(first)[0].isdecimal():
        key = " A board is written row by row, with a stroke after each row but the last."
    yield Heading("Work back from the end")
    yield f"A position wins if the player to move can force a win from it. It loses if the other player can.{key}"
    count = _how_many(discovery, room.findings)
    lines = [_finding(findings[at], findings[:at], name, names) for at in range(count)]
    yield Steps(lines + ["And so on."] * (count < len(findings) or not discovery.has_start))
    losing = [each for finding in findings if finding.result == "lose" for each in finding.positions]
    if (found := discovery.pattern) is not None:
        yield sentence_for_players(found)
    elif len(losing) > 2:
        every = "In all" if discovery.has_start else "Among the smallest"
        some = _some([*map(name, losing)], "and", 3 * room.listed)
        yield f"{every}, {len(losing):,} of {sum(len(each.positions) for each in findings):,} positions lose: {some}."


def _key_to_pairs(names: Names) -> str:
    """How positions are written. Where moves are named by their squares, an example shows how the two compare."""
    key = f" A position is written ({', '.join(names.game.fields)})."
    for branch in names.start.branches[:1] if names.wording.are_positions else ():
        called, after = names.wording.name(branch.spot.position, branch.option), branch.leaf
        if called and after and after.ending.position:
            key += f" For example, the move “{called}” leaves {names.brief(after.ending.position)}."
    return key


def _namer(findings: list[Finding], names: Names) -> Callable[[Position], str]:
    """Names positions briefly, and never two alike."""
    texts = {each: names.brief(each) for finding in findings for each in finding.positions}
    return (
        texts.__getitem__ if len(set(texts.values())) == len(texts) else lambda each: f"[{names.game.describe(each)}]"
    )


def _how_many(discovery: Discovery, usual: int) -> int:
    """Enough findings to show a period twice, if that takes at most twice the usual number."""
    findings, found = discovery.findings, discovery.pattern
    if len(findings) <= usual + 2:
        return len(findings)
    count = usual
    if isinstance(found, Pattern) and found.period and found.preperiod is not None:
        shown = found.preperiod + 2 * found.period
        reaching = (at + 1 for at, each in enumerate(findings) if each.positions[-1][0] >= shown)
        count = max(usual - 2, min(next(reaching, usual), 2 * usual, len(findings)))
    return count - (findings[count - 1].result == "win" and count < len(findings))


def _some(items: list[str], word: str, most: int) -> str:
    """A list that is cut shorter where its items are long. A long run of numbers is given by its ends."""
    if len(items) > most and items[0].isdecimal() and items == [str(int(items[0]) + at) for at in range(len(items))]:
        return f"{'any of ' * (word == 'or')}{items[0]} to {items[-1]}"
    fitting = max(4, most * _LONGEST_LIST // (8 * (2 + max(map(len, items)))))
    return listed(items, word, min(most, fitting))


def _finding(finding: Finding, earlier: list[Finding], name: Callable[[Position], str], names: Names) -> str:
    most, is_one = names.room.listed, len(finding.positions) == 1
    texts = [*map(name, finding.positions)]
    is_first = is_one and all(each.is_over and each.result != finding.result != "win" for each in earlier)
    if is_first and texts[0].isdecimal() and (own := names.position(finding.positions[0])).startswith(texts[0]):
        texts = [own]  # "1 coin", before the bare numbers begin
    these, any_of = _some(texts, "and", most), _some(texts, "or", most)
    so = f"so it {_DOES[finding.result]}" if is_one else f"so they {finding.result}"
    if finding.is_over:
        fate = {"win": "the player to move has won", "lose": "the player to move has lost", "draw": "it is a draw"}
        return f"At {these} the game is over, and {fate[finding.result]}."
    if finding.result == "draw":
        return f"From {these} neither player can force a win."
    if finding.result == "win":
        left = _some([*map(name, finding.leaves)], "or", most) if finding.leaves else ""
        ways = [f"leave {left}"] * bool(left) + ["win at once"] * finding.at_once
        return f"From {these} you can {', or '.join(ways)}, {so}."
    if not finding.leaves:
        return f"Every move from {any_of} loses at once."
    if len(finding.leaves) == 1:
        left = f"{name(finding.leaves[0])}, which wins for the other player"
    elif set(finding.leaves) <= set(earlier[-1].positions):
        left = "one of those"
    else:
        left = "one of the winning positions above"
    left += ", or loses at once" * finding.at_once
    return f"{these} loses: every move leaves {left}." if is_first else f"Every move from {any_of} leaves {left}, {so}."


def replies(reasons: Reasons, names: Names) -> Iterator[Block]:
    """Each first move, what it comes to, and the best reply."""
    choice = reasons.decision
    assert choice is not None
    player, is_verdict = choice.stake.player, names.measure(choice.stake).kind == "verdict" and names.game.players < 3
    story, where = names.story(reasons.way_to_decision), names.start_place(choice.spot)
    opening = [story and f"after {story}", where and f"from {where}", f"{names.does(player, 'choose')}."]
    yield Heading("Each first move")
    meaning = "" if is_verdict else f" The worth of a move is {names.meaning(choice.stake)}."
    yield capital(", ".join(filter(None, opening))) + meaning

    def row(option: Option, reply: Branch | None) -> list[str]:
        worth = _verdict(option) if is_verdict else names.number(option.worth) + " (best)" * option.is_best
        if reply is None:
            return [_move(option.branch, names), worth, ""]
        assert reply.spot.chooser is not None
        is_plain = names.game.players == 1 or (names.game.players == 2 and reply.spot.chooser != player)
        who = "" if is_plain else f"{names.player(reply.spot.chooser)}{' again' * (reply.spot.chooser == player)}: "
        return [_move(option.branch, names), worth, who + _move(reply, names)]

    rows = [row(*each) for each in reasons.replies]
    is_lost = is_verdict and all(result_of(each.worth) == "lose" for each in choice.options)
    reply = (
        "then" if names.game.players == 1 else "winning reply" if is_lost and not choice.spot.facts.fixed else "reply"
    )
    width = 3 if any(each[2] for each in rows) else 2
    header = ["move", "result" if is_verdict else "worth", reply]
    yield _in_halves(Table(header[:width], [each[:width] for each in rows]))
    shown = {option.branch for option, _ in reasons.replies}
    if others := [each for each in choice.options if each.branch not in shown]:
        yield no_better(len(others))


def _in_halves(table: Table) -> Table:
    """A long and narrow table, with its second half beside its first."""
    header, rows, half = table.header, table.rows, (len(table.rows) + 1) // 2
    width = sum(2 + max(map(len, column)) for column in zip(header, *rows, strict=True))
    if len(rows) <= _LONGEST_TABLE or width > _WIDEST_HALF:
        return table
    pairs = zip_longest(rows[:half], rows[half:], fillvalue=[""] * len(header))
    return Table([*header, "", *header], [[*left, "", *right] for left, right in pairs])


def _verdict(option: Option) -> str:
    result, after = result_of(option.worth), option.branch.to
    is_endless = result != "win" and after is not None and after.facts.has_cycles and after.view.endless > 0.5
    return "never ends" if is_endless else _DOES[result]


def _move(branch: Branch, names: Names) -> str:
    """A move, with the number that it leaves or reaches in a game of one pile, or the pair in a game of two."""
    text, after = names.move(branch), branch.leaf.ending.position if branch.leaf else None
    if after and len(after) == 2 and names.wording.name(branch.spot.position, branch.option):
        is_pair = names.wording.are_positions and names.brief(after).startswith("(")
        return text + f", leaving {names.brief(after)}" * is_pair
    if not after or not _is_pile(after) or not _is_pile(branch.spot.position) or "leaving" in text:
        return text
    if text in (str(after[0]), f"to {after[0]}") or after == branch.spot.position:
        return text
    return f"{text}, {'leaving' if after < branch.spot.position else 'reaching'} {after[0]}"


def _is_pile(position: Position) -> bool:
    return len(position) == 1 and type(position[0]) is int


def best_game(reasons: Reasons, names: Names) -> Iterator[Block]:
    """One game of the solved play, with its boards if they are few and small."""
    moves = [branch for branch in reasons.best_game if branch.spot.chooser is not None]
    if not moves:
        return
    moves = moves[: names.room.moves // 3] if reasons.best_game_then == "goes on" else moves
    then = {"repeats": "From there play goes round for ever.", "goes on": "And so on."}
    ending = then.get(reasons.best_game_then) or capital(f"{names.ending(reasons.best_game[-1])}.")
    yield Heading("One game under the given play" if reasons.start.facts.fixed else "One best game")
    yield f"{_line_of_play(moves, names)} {ending}"
    is_short = len(moves) <= _MOST_DRAWN_MOVES
    shows_end = reasons.best_game_then == "ends" and not names.wording.are_positions
    if boards := _boards(moves if is_short else moves[-1:] * shows_end, names):
        yield Drawings(boards)


def _line_of_play(moves: list[Branch], names: Names) -> str:
    """The moves in order. Where a move is known by the position that it leaves, those positions."""
    movers, texts = [branch.spot.chooser or 0 for branch in moves], [*map(names.move, moves)]
    if names.game.players == 1:
        return f"You play {'; '.join(texts)}."
    if names.game.players > 2 or any(one == other for one, other in pairwise(movers)):
        turns = groupby(zip(movers, texts, strict=True), key=lambda pair: pair[0])
        return " ".join(f"{capital(names.player(who))}: {'; '.join(each for _, each in own)}." for who, own in turns)
    line = "; ".join(texts)
    positions = [moves[0].spot.position, *(branch.to.position for branch in moves if branch.to)]
    is_pile = all(map(_is_pile, positions)) and all(branch.leaf for branch in moves) and len(positions) > 1
    are_named = all(names.wording.name(branch.spot.position, branch.option) for branch in moves)
    if not are_named and (is_pile or (names.wording.are_positions and not isinstance(names.game, GameSum))):
        line = " -> ".join(map(names.brief, positions)) + f", then {texts[-1]}" * moves[-1].ends_game
    return f"{capital(names.player(movers[0]))} moves first: {line}."


def _boards(moves: list[Branch], names: Names) -> list[str]:
    """The game's drawing after each move, if each is a small board."""
    boards = []
    for move in moves if names.game.show else ():
        point = Point(move.spot.view)
        scene = Point(move.to.view).scene if move.to else point.last_scene(Way(move.index, move.option, "", None))
        if scene.is_stale:
            continue
        if len(scene.drawings) != 1 or not 1 < len(str(scene.drawings[0]).splitlines()) <= _LARGEST_DRAWING:
            return []
        boards.append(str(scene.drawings[0]))
    return boards


def shading_of(reasons: Reasons) -> Shading | None:
    """The findings on a pile or a board, if the positions are one or two whole numbers in a small range."""
    discovery, start, game = reasons.discovery, reasons.start, reasons.start.facts.game
    if discovery is None or len(game.fields) not in (1, 2):
        return None
    steps = enumerate(discovery.findings, 1)
    squares = {each: (finding.result, step) for step, finding in steps for each in finding.positions}
    if not all(type(value) is int for each in squares for value in each):
        return None
    spans = [max(values) - min(values) for values in zip(*squares, strict=True)]
    if max(spans) > (_LONGEST_PILE if len(spans) == 1 else _WIDEST_BOARD):
        return None
    moves = []
    for branch in reasons.best_game[:2] if discovery.has_start else ():
        if branch.leaf and (after := branch.leaf.ending.position):
            moves.append((branch.spot.position, after, squares[after][0] == "lose"))
        if not moves or moves[-1][2] or squares[start.position][0] != "lose":
            break
    shading = Shading(game.fields, squares, start.position if discovery.has_start else None, moves)
    if len(spans) == 1:  # in rows of whole periods, so that the losing positions line up
        period = discovery.pattern.period if isinstance(discovery.pattern, Pattern) else None
        return shading._replace(row=_WIDEST_ROW // period * period) if period and period <= _WIDEST_ROW else shading
    first, second = start.position
    rows = sorted(each for each in squares if each[1] == second)
    columns = sorted(each for each in squares if each[0] == first)
    runs_down, runs_left = drift(game, rows[0], rows[-1])[0] > 0, drift(game, columns[0], columns[-1])[1] < 0
    return shading._replace(runs_left=runs_left, runs_down=runs_down)

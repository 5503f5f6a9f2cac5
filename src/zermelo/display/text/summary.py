"""A summary as the text that `zermelo solve` prints."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby, islice
from textwrap import fill, indent
from typing import Any

from zermelo.algebra.conjecture import MARK
from zermelo.algebra.number_text import is_formula
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.content.boards import board_at, with_axes
from zermelo.display.content.mixes import advice_for, share_text
from zermelo.display.content.moves import Wording, wording_of
from zermelo.display.content.strategy import strategy_line
from zermelo.display.content.summary import NextDecision, Summary
from zermelo.display.text.answers import MOST_MOVES, answer_text, is_one_call, notes, outcome_rows, tallies
from zermelo.display.text.layout import columns
from zermelo.display.text.verdict import player_name, seat_name, verdict
from zermelo.rules.game import Position, as_key
from zermelo.rules.printed import Printed
from zermelo.rules.secrets import public_fields, public_picture
from zermelo.rules.text import counted, side_by_side, value_text
from zermelo.rules.titles import title_of
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.queries import decision_in, facts_of

_TALLEST_PICTURE = 24


def summary_text(summary: Summary, events: tuple[str, ...] = (), distribution: str = "") -> str:
    """The game, the verdict, the numbers behind it, the next decision and the kind of answer.

    `events` are the words for the outcomes and moves that were played first.
    """
    paragraphs = [
        _heading(summary, events),
        "\n".join(filter(None, [verdict(summary), _strategy(summary)])),
        answers_text(outcome_rows(summary)),
        _means(summary),
        distribution,
        "" if summary.decision is None else _decision(summary, summary.decision, "Next" if events else "First"),
        _one_move(summary),
        _mixed_strategy(summary),
    ]
    answers = "\n\n".join(filter(None, paragraphs))
    is_shortened = " digits)" in answers or " digits]" in answers or " more terms]" in answers
    hints = ["Long answers are shortened here, and whole with --json."] * is_shortened
    if summary.game._is_simulation and tallies(summary) == {"None": 1}:
        hints.append("The function returns nothing, and what it prints is not read. Return what you want to know.")
    if summary.lacks_steps and not is_one_call(summary.game, summary.solution.positions):
        hints.append("The average number of steps takes another solve: --json includes it.")
    return "\n".join([answers, "", *hints, *notes(summary)])


def _heading(summary: Summary, events: tuple[str, ...]) -> str:
    game, facts, wording = summary.game, facts_of(summary.solution), wording_of(summary.game)
    title = title_of(game) + (f", after {_in_turn(events)}" if events else "")
    is_drawn = game.show or wording.are_positions or board_at(game, facts.position)
    if not is_drawn and len(events) == len(facts.events):
        return title
    picture = public_picture(game, facts.position) if game.hidden else game.picture(facts.position)
    decision, board = summary.decision, board_at(game, facts.position)
    names = [wording.name(decision.position, move) for move in islice(decision.moves, MOST_MOVES)] if decision else []
    lines = (with_axes(board, names) if board else picture).splitlines()
    if len(lines) > _TALLEST_PICTURE:
        lines = [game.describe(facts.position)]
    if facts.events:
        lines.append(f"and then {_in_turn(events[-len(facts.events) :])}")
    return "\n".join([title, *(f"  {line}".rstrip() for line in lines)])


def _strategy(summary: Summary) -> str:
    line = strategy_line(summary.solution)
    return line and fill(
        f"Best play{MARK * facts_of(summary.solution).is_endless}: {line}.", 100, subsequent_indent="  "
    )


def _one_move(summary: Summary) -> str:
    if not summary.one_move or (decision := decision_in(summary.solution)) is None:
        return ""
    whose = f" for {seat_name(summary, decision.seat)}" * (summary.game.players > 1)
    wording, position, (move,) = wording_of(summary.game), facts_of(summary.solution).position, summary.one_move
    return f"A move that achieves this{whose}: {wording.offer(position, move)}{_how_to_type(wording, position, [move])}"


def _means(summary: Summary) -> str:
    if wording_of(summary.game).are_positions or not tallies(summary):
        return ""
    heading = "A step, in the long run" if summary.is_average else "On average" if summary.has_chance else "In all"
    return f"{heading}:\n{answers_text(tallies(summary).items())}"


def _decision(summary: Summary, decision: NextDecision, which: str) -> str:
    players, moves = summary.game.players, decision.moves
    chooser = player_name(decision.player, summary.game)
    if (wording := wording_of(summary.game)).are_positions:
        return _impartial_moves(wording, decision, chooser)
    when = f", for example after {_joined(decision.after)}" if decision.after else ""
    if decision.seeing is not EVERYTHING:
        nothing = "only the position" if public_fields(summary.game) else "nothing"
        when = f", seeing {nothing if decision.seeing is None else value_text(decision.seeing)}"
    label = partial(_label, wording, decision.position)
    ranked, marked = list(moves), [*map(as_key, decision.played or decision.best)]
    marked += [Printed.of(move) for move in marked if move not in moves]
    if not any(map(is_formula, moves.values())):
        ranked.sort(key=moves.__getitem__, reverse=not summary.objective.minimize)
    shown = sorted(ranked, key=lambda move: (move not in decision.mix, move not in marked))[:MOST_MOVES]
    mark = (
        "played"
        if decision.is_fixed
        else "best"
        if not any(isinstance(value, float) for value in moves.values())
        else "best, to within the bound"
    )
    mark = "best" if len(decision.best) == 1 and not decision.is_fixed else mark
    mark = f"best{MARK}" if decision.is_conjectured and not decision.is_fixed else mark
    marks = dict.fromkeys([move for move in moves if move in marked], mark)
    are_formulas = len(decision.mix) > 1 and holds_symbol(summary.game.settings)
    if decision.mix and players > 1 and not are_formulas:
        marks = dict.fromkeys(marks, "as good, but never played")
        for move, chance in decision.mix.items():
            marks[move] = "play always" if len(decision.mix) == 1 else f"play {share_text(chance)} of the time"
    rows = [
        row for move, value in moves.items() if move in shown for row in _rows(label(move), value, marks.get(move, ""))
    ]
    unit = _unit(summary, decision.objective, bool(decision.after) and decision.seeing is EVERYTHING)
    heading = f"{which} decision{f' of {chooser}' if players > 1 else ''}{when} ({unit}):"
    rest = f"\n  and {len(moves) - len(shown):,} more" if len(moves) > len(shown) else ""
    ranges = "".join(f"\n  Best for {where}: {_in_turn([*map(label, best)])}" for where, best in decision.best_by_range)
    if are_formulas:
        chances = [(label(move), chance) for move, chance in decision.mix.items()]
        ranges = f"\n\nHow often to play each:\n{answers_text(chances)}"
    typing = _how_to_type(wording, decision.position, shown)
    return f"{heading}\n{columns(rows, indent=2)}{rest}{typing}{ranges}"


def _label(wording: Wording, position: Position, move: Any) -> str:
    return wording.name(position, move) or value_text(move)


def _how_to_type(wording: Wording, position: Position, moves: Sequence[Any]) -> str:
    """Where moves are shown by their names, a line that tells a name from the value which a program sees."""
    pairs = [(wording.name(position, move), value_text(move)) for move in moves]
    name, value = next((pair for pair in pairs if pair[0] not in ("", pair[1])), ("", ""))
    return f'\n  For --after, type a name such as "{name}", or its value in the rules: {value}' if name else ""


def _mixed_strategy(summary: Summary) -> str:
    """What to play in each situation of a game with secrets, unless there is only the one that was shown."""
    advice, is_all = advice_for(summary.solution)
    if len(advice) < 2:
        return ""
    players, lines = summary.game.players, ["What to play, and how often:"]
    for player, own in groupby(advice, key=lambda row: row.player):
        lines += [f"  {player_name(player, summary.game, is_first_word=True)}"] * (players > 1)
        lines += [f"{'    ' if players > 1 else '  '}{row.situation}: {row.play}" for row in own]
    return "\n".join(
        lines + ["  and so on: `zermelo export GAME --out FILE.csv` writes every situation."] * (not is_all)
    )


def _unit(summary: Summary, name: str, is_later: bool) -> str:
    """What a move's value measures. One that `is_later` than the start leaves out what was counted on the way."""
    if summary.is_average:
        return f"{name} a step in the long run if you play best afterwards"
    if name != "payoff":
        return f"chance to {name}" if name in ("win", "lose") else f"average {name}{' after that' * is_later}"
    if not summary.results:
        return "average payoff"
    return "1 is a win, 1/2 a draw, 0 a loss" if summary.has_halves else "chance to win"


def _impartial_moves(wording: Wording, decision: NextDecision, chooser: str) -> str:
    top = max(decision.moves.values())
    if not top:
        return f"Each of the {counted(len(decision.moves), 'move')} loses." if len(decision.moves) > 1 else ""
    good = sorted(decision.best, key=lambda move: move != decision.move)
    kind = "winning move" if top == 1 else "move that avoids losing"
    shown = good[:MOST_MOVES]
    names, drawings = [wording.name(decision.position, move) for move in shown], [*map(wording.drawing, shown)]
    if all(names):
        texts = names
    else:
        texts = [side_by_side(drawings)] if all(drawings) else [wording.left(move) for move in shown]
    lines = [indent(text, "  ") for text in texts]
    lines += [f"  and {len(good) - MOST_MOVES:,} more"] * (len(good) > MOST_MOVES)
    heading = f"{kind.replace('move', 'moves').replace('avoids', 'avoid') if len(good) > 1 else kind}".capitalize()
    heading += f" for {chooser} ({len(good):,} of {len(decision.moves):,}){':' if all(names) else ', leaving:'}"
    return "\n".join([heading, *lines]) + _how_to_type(wording, decision.position, shown) * all(names)


def answers_text(answers: Iterable[tuple[str, Any]]) -> str:
    return columns([row for name, answer in answers for row in _rows(name, answer)], indent=2)


def _rows(name: str, answer: Any, mark: str = "") -> list[tuple[str, ...]]:
    """One row for an answer, or one for each piece of a formula."""
    first, *others = answer_text(answer).split("\n")
    return [(name, first, mark), *(("", line) for line in others)]


def _in_turn(texts: Sequence[str]) -> str:
    return ("; " if any(", " in text and text[0] not in "({" for text in texts) else ", ").join(texts)


def _joined(events: tuple[Any, ...]) -> str:
    return ", ".join(map(value_text, events))

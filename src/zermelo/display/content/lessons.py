"""The strategy of a game in words that a class can use, where one is quick to find."""

import re
from collections import Counter
from contextlib import suppress
from functools import reduce
from operator import xor
from typing import NamedTuple

from zermelo.algebra.conjecture import MARK
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.content.boards import board_at, marked
from zermelo.display.content.measures import measure_of
from zermelo.display.content.moves import wording_of
from zermelo.display.content.scenes import Scenery
from zermelo.display.content.squares import place_text
from zermelo.display.content.strategy import strategy_line
from zermelo.display.content.words import listed, name_text
from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.rules.game import Position
from zermelo.rules.heaps import HeapGame
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum, pieces_of
from zermelo.solution.queries import facts_of
from zermelo.solution.solution import Solution
from zermelo.studies.pattern import pattern, sentence_for_players
from zermelo.studies.quotient import quotient

_MOST_EDGES = 50_000
_MOST_LOSING = 30
_MOST_HEAPS = 30
_MOST_ORDER = 30  # of a quotient that is worth stating
_CASES = 4
_LONGEST_RULE = 320  # characters
_INDEX = re.compile(r"\w\[")  # as in hand[0], which the rules' author can read and a pupil cannot


class Lesson(NamedTuple):
    """Sentences, and after the last of them the pictures of positions that lose for the player to move."""

    paragraphs: list[str]
    losing: list[str]


def lesson_of(solution: Solution) -> Lesson:
    """Whatever applies, and is not refused."""
    lesson, facts = Lesson([], []), facts_of(solution)
    if not facts.deciders:
        return Lesson(["There is nothing to decide: nobody ever has more than one move."], [])
    if holds_symbol(facts.game.settings):
        return Lesson(["A setting is a symbol, and best play may depend on it. Give it a value to see the moves."], [])
    is_impartial = isinstance(facts.game, Impartial) and not facts.fixed
    for teach in (_pattern, _sums, _losing) if is_impartial and not facts.is_endless else (_short_rule,):
        with suppress(SettingError, TooLarge, Unsupported):
            teach(solution, lesson)
    return lesson


def lesson_on_sums(solution: Solution) -> list[str]:
    """The paragraphs on how the pieces of an impartial game add up, if it was solved from its pieces."""
    lesson = Lesson([], [])
    with suppress(SettingError, TooLarge, Unsupported):
        _sums(solution, lesson)
    return lesson.paragraphs


def _short_rule(solution: Solution, lesson: Lesson) -> None:
    facts = facts_of(solution)
    if (line := strategy_line(solution)) and not _INDEX.search(line):
        lesson.paragraphs.append(f"{line[0].upper()}{line[1:]}{MARK * facts.is_endless}.{_glossary(solution, line)}")
        return
    is_small = facts.edges is not None and facts.edges <= _MOST_EDGES and not facts.is_endless
    if not (is_small and facts.has_chance and facts.deciders) or facts.game.show or facts.is_mixed:
        return
    if facts.game._decks.have_kinds:  # a rule is fitted to the real cards, which may be far more
        return
    player = facts.deciders[0] if not facts.turns else 0
    rule, measure = solution.rule(size=_CASES, player=player), measure_of(solution, player)
    if rule._flaw or len(str(rule)) > _LONGEST_RULE or _INDEX.search(str(rule)):
        return
    cost = f"It gets {measure.text(rule.value)}, which is {measure.amount(rule.cost)} short of best play."
    cases = str(rule).splitlines()
    opening = "A rule of thumb. " * bool(rule.cost) + "Follow the first line that applies.\n" * (len(cases) > 1)
    lesson.paragraphs.append(opening + "\n".join(cases))
    lesson.paragraphs.extend(filter(None, [_glossary(solution, str(rule)).strip()]))
    lesson.paragraphs.append(cost if rule.cost else "From the start, that does as well as best play.")


def _glossary(solution: Solution, rule: str) -> str:
    """A sentence on those fields of a rule that belong to a player, whose names only the rules' author knows."""
    facts, used = facts_of(solution), set(re.findall(r"\w+", rule))
    words = Scenery(facts.game).field_words(facts.position, facts.player)
    meanings = [f"“{field}” is {own}" for field, own in words.items() if field in used and own != name_text(field)]
    return f" Here {listed(meanings)}." if meanings and facts.turns else ""


def _pattern(solution: Solution, lesson: Lesson) -> None:
    facts = facts_of(solution)
    game = facts.game
    if facts.edges is None or facts.edges > _MOST_EDGES or not (isinstance(game, HeapGame) or len(game.fields) == 2):
        return
    found = pattern(game)
    if getattr(found, "period", None) or getattr(found, "rule", None):
        lesson.paragraphs.append(
            f"{sentence_for_players(found)} Leave the other player such a position whenever you can."
        )


def _sums(solution: Solution, lesson: Lesson) -> None:
    facts = facts_of(solution)
    game = facts.game
    assert isinstance(game, Impartial)
    if facts.edges is not None or facts.is_searched:
        return
    if game.is_misere:
        alone = game._games[0] if isinstance(game, GameSum) else game
        if all(alone._plays_like(part) and alone.start == part.start for part, _ in game._parts(facts.position)):
            found = quotient(alone, max_order=_MOST_ORDER)
            lesson.paragraphs.append(
                f"Each piece stands for an element of a small multiplication table, its misère quotient. {found} "
                "The command zermelo quotient lists the elements."
            )
        return
    lesson.paragraphs.append(
        "Each piece has a Grundy value: the size of the Nim heap that plays just like it. Write the values in binary, "
        "and add them without carrying. The player to move loses exactly when that gives 0, so move to make it 0."
    )
    heaps = pieces_of(facts.position[0])
    if isinstance(game, GameSum) or not all(type(heap) is int for heap in heaps) or not 0 < len(heaps) <= _MOST_HEAPS:
        return

    def grundy(heap: int) -> int:
        return solution.at(**{game.fields[0]: heap}).grundy

    values = list(map(grundy, range(min(max(heaps), _MOST_HEAPS) + 1)))
    if values == list(range(len(values))) and all(grundy(heap) == heap for heap in heaps):
        lesson.paragraphs.append("Here the value of each heap is its size.")
    else:
        lesson.paragraphs.append(f"For sizes 0 to {len(values) - 1} the values are {', '.join(map(str, values))}.")
    if len(own := list(map(grundy, heaps))) > 1:
        terms = " and ".join(f"{value:b}" for value in own)
        lesson.paragraphs.append(f"At the start they are {terms} in binary, which add up to {reduce(xor, own):b}.")


def _square_of(game: Impartial, position: Position) -> str:
    """The row and column of the one piece that stands elsewhere than at the start, if the boards differ only so."""
    start, here = (marked(board) if (board := board_at(game, each)) else {} for each in (game.start, position))
    new = [square for square, mark in here.items() if start.get(square) != mark]
    return place_text(new[0]) if len(new) == 1 and Counter(start.values()) == Counter(here.values()) else ""


def _losing(solution: Solution, lesson: Lesson) -> None:
    facts = facts_of(solution)
    game = facts.game
    assert isinstance(game, Impartial)
    if (facts.edges or 0) > _MOST_EDGES or (facts.edges is not None and lesson.paragraphs):
        return
    table, wording = solution.table(), wording_of(game)
    rows = zip(table["value"], zip(*[table[name] for name in game.fields], strict=True), strict=True)
    losing = [position for value, position in rows if not value and game.moves(position)]
    if not losing or (len(losing) > _MOST_LOSING and lesson.paragraphs):
        return
    for position in losing[-_MOST_LOSING:]:
        move = position[0] if len(position) == 1 or type(position[0]) is Sum else position
        if isinstance(game, GameSum):
            lesson.losing.append(game.picture(position))
        else:
            lesson.losing.append(wording.drawing(move) or _square_of(game, position) or wording.left(move))
    which = "these positions" if len(losing) <= _MOST_LOSING else f"{len(losing):,} positions, such as these"
    alike = ", or one that is the same by symmetry" * (game.canonical is not None)
    alike += ", or one with no move" * (not game.is_misere)
    lesson.paragraphs.append(f"To win, leave the other player one of {which}{alike}. Whoever must move there loses.")

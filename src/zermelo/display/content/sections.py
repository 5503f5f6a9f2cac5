"""Choose the diagrams and tables of a page's lesson. One that would be slow to make, or is refused, is left out."""

from collections.abc import Callable
from contextlib import suppress

from zermelo.algebra.conjecture import MARK
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.content.common_decisions import common_decisions
from zermelo.display.content.diagrams import (
    Diagram,
    Section,
    best_line,
    first_moves,
    has_board,
    is_pile,
    one_first_move,
)
from zermelo.display.content.mixes import advice_for
from zermelo.display.content.players import player_name
from zermelo.display.content.points import Point
from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.solution.queries import facts_of, if_quick
from zermelo.solution.solution import Solution


def sections_of(solution: Solution, has_rule: bool) -> list[Section]:
    """What to show of best play, beside a rule in words if the lesson `has_rule`."""
    facts = facts_of(solution)
    if holds_symbol(facts.game.settings):
        return []
    if facts.is_mixed or facts.game.hidden:
        return _mixes(solution)
    sections: list[Section] = []

    def add(make: Callable[[Point], Section | None], start: Point) -> None:
        with suppress(SettingError, TooLarge, Unsupported), if_quick(solution):
            sections.extend(filter(None, [make(start)]))

    with suppress(SettingError, TooLarge, Unsupported):
        start = Point(solution)
        is_drawn = not start.has_secrets and has_board(start.scene) and not (has_rule and is_pile(start.scene))
        if is_drawn and facts.deciders:
            add(first_moves, start)
            if facts.is_searched and not sections:
                sections.extend(filter(None, [one_first_move(start)]))
        if facts.deciders and not has_rule and (facts.has_chance or not sections):
            add(common_decisions, start)
        if is_drawn:
            add(best_line, start)
    return [each._replace(title=each.title + MARK) for each in sections] if facts.is_endless else sections


def _mixes(solution: Solution) -> list[Section]:
    game, (advice, is_all) = facts_of(solution).game, advice_for(solution)
    groups: dict[str, list[Diagram]] = {}
    for player, situation, play in advice:
        heading = player_name(player, game, is_first_word=True) * (game.players > 1)
        groups.setdefault(heading, []).append(Diagram(situation, (), play))
    note = "These are the first situations. The command zermelo export writes them all." * (not is_all)
    return [Section("advice", "What to play, and how often", note, groups, is_table=True)] if advice else []

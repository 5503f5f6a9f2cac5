"""A game's rules in its author's words, as they are being played."""

import inspect
import re
from numbers import Number
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.model.reading.links import codes_in, instructions
from zermelo.rules.game import Game
from zermelo.rules.titles import title_of

MISERE = "This is misère play: whoever cannot move wins."

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|$)", re.DOTALL)
_WHO_WINS = re.compile(r"\b(win|wins|winner|winning|won|lose|loses|loser|losing|lost)\b", re.IGNORECASE)


def rule_paragraphs(game: Game) -> list[str]:
    """The paragraphs of the docstring, each on one line. Misère play comes last, in place of what it overturns."""
    text = without_overturned(game, inspect.cleandoc(game.__doc__ or ""))
    paragraphs = [" ".join(each.split()) for each in text.split("\n\n") if each.strip()]
    return paragraphs + [MISERE] * getattr(game, "is_misere", False)


def unused_settings(game: Game) -> set[str]:
    """The parameters that the game's functions take, but never read."""
    taken, read = set[str](), set[str]()
    for function in (*game._functions(), game.show, game.stage, game._start, game._players):
        if code := getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None:
            if code.co_flags & inspect.CO_VARKEYWORDS:
                return set()
            taken.update(code.co_varnames, code.co_cellvars)
            loads = [step.argval for each in codes_in(code) for step in instructions(each) if "LOAD_" in step.opname]
            read.update(
                name for each in loads for name in (each if type(each) is tuple else [each]) if type(name) is str
            )
    return (taken - read) & (game._defaults.keys() - set(game.fields))


def withheld_settings(game: Game) -> set[str]:
    """The parameters that others are not shown: those that are unused, or may hold more than the rules read."""
    return unused_settings(game) | {name for name, each in game.parameters.items() if not _is_plain(each)}


def shared_title(game: Game) -> str:
    """A game's title for a file or a notebook, which others may see."""
    return title_of(game, withheld_settings(game))


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return not any(isinstance(key, str) for key in value) and _is_plain(list(value.items()))
    if type(value) in (tuple, list, set, frozenset):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, Number | str | range) or holds_symbol(value)


def without_overturned(game: Game, text: str) -> str:
    """Text without the docstring's sentences on who wins, if the game was written for normal play and made misère."""
    if any(vars(part).get("_made_misere") for part in getattr(game, "_games", (game,))):
        for sentence in _SENTENCE.findall(game.__doc__ or ""):
            if _WHO_WINS.search(sentence):
                text = re.sub(" ?" + r"\s+".join(map(re.escape, sentence.split())), "", text)
    return text

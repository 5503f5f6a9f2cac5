"""A game's rules in its author's words, as they are being played."""

import inspect
import re
from typing import Any

from zermelo.display.content.words import listed, name_text, plain_text
from zermelo.model.shared_settings import withheld_settings
from zermelo.rules.game import Game
from zermelo.rules.text import value_text

MISERE = "This is misère play: whoever cannot move wins."

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|$)", re.DOTALL)
_WHO_WINS = re.compile(r"\b(win|wins|winner|winning|won|lose|loses|loser|losing|lost)\b", re.IGNORECASE)
_BLANK = re.compile(r"\{(\w+)(?::(or))?\}")  # in a docstring: {goal}, or {take:or} for a list of alternatives


def rule_paragraphs(game: Game) -> list[str]:
    """The paragraphs of the docstring, each on one line. Misère play comes last, in place of what it overturns."""
    text = without_overturned(game, inspect.cleandoc(game.__doc__ or ""))
    paragraphs = [filled_in(game, " ".join(each.split())) for each in text.split("\n\n") if each.strip()]
    return paragraphs + [MISERE] * getattr(game, "is_misere", False)


def summary_line(game: Game) -> str:
    """The first paragraph of a game's docstring, on one line."""
    return filled_in(game, " ".join((game.__doc__ or "").strip().split("\n\n")[0].split()))


def filled_in(game: Game, text: str) -> str:
    """Text from the docstring, with the value of each parameter that it names in braces."""

    def value_for(blank: re.Match[str]) -> str:
        shown = _shown_parameters(game)
        return _said(shown[blank[1]], blank[2] or "and") if blank[1] in shown else blank[0]

    return _BLANK.sub(value_for, text)


def settings_sentence(game: Game) -> str:
    """`Played with goal 100 and no well.`, of the parameters whose values the docstring does not give."""
    told = {name for name, _ in _BLANK.findall(game.__doc__ or "")}
    parts = [_setting(name, value) for name, value in _shown_parameters(game).items() if name not in told]
    has_lists = any("," in each or " and " in each for each in parts)
    return f"Played with {'; '.join(parts) if has_lists else listed(parts)}." if parts else ""


def _shown_parameters(game: Game) -> dict[str, Any]:
    withheld = withheld_settings(game)
    return {name: value for name, value in game.parameters.items() if name not in withheld}


def _setting(name: str, value: Any) -> str:
    words = name_text(name)
    if value is None or isinstance(value, bool):
        return words if value else f"no {words}"
    if type(value) is int and re.fullmatch(r"[a-z]+[^isu]s", words):  # a plural, such as rows
        return f"{words}: 1" if value == 1 else f"{value:,} {words}"
    return f"{words}{' =' * (len(words) == 1)} {_said(value, 'and')}"


def _said(value: Any, word: str) -> str:
    """A value in a sentence. The last two items of a list are joined by `word`."""
    if isinstance(value, dict) and value:
        return listed([f"{value_text(key)}: {value_text(each)}" for key, each in value.items()], word)
    if isinstance(value, range) and len(value) > 3:
        return f"{value[0]} to {value[-1]}" + f" in steps of {value.step}" * (value.step != 1)
    if isinstance(value, tuple | list | range) and value:
        return listed([*map(value_text, value)], word)
    return plain_text(value)


def without_overturned(game: Game, text: str) -> str:
    """Text without the docstring's sentences on who wins, if the game was written for normal play and made misère."""
    if any(vars(part).get("_made_misere") for part in getattr(game, "_games", (game,))):
        for sentence in _SENTENCE.findall(game.__doc__ or ""):
            if _WHO_WINS.search(sentence):
                text = re.sub(" ?" + r"\s+".join(map(re.escape, sentence.split())), "", text)
    return text

"""A game's rules in its author's words, as they are being played."""

import inspect
import re

from zermelo.rules.game import Game

MISERE = "This is misère play: whoever cannot move wins."

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|$)", re.DOTALL)
_WHO_WINS = re.compile(r"\b(win|wins|winner|winning|won|lose|loses|loser|losing|lost)\b", re.IGNORECASE)


def rule_paragraphs(game: Game) -> list[str]:
    """The paragraphs of the docstring, each on one line. Misère play comes last, in place of what it overturns."""
    text = without_overturned(game, inspect.cleandoc(game.__doc__ or ""))
    paragraphs = [" ".join(each.split()) for each in text.split("\n\n") if each.strip()]
    return paragraphs + [MISERE] * getattr(game, "is_misere", False)


def without_overturned(game: Game, text: str) -> str:
    """Text without the docstring's sentences on who wins, if the game was written for normal play and made misère."""
    if any(vars(part).get("_made_misere") for part in getattr(game, "_games", (game,))):
        for sentence in _SENTENCE.findall(game.__doc__ or ""):
            if _WHO_WINS.search(sentence):
                text = re.sub(" ?" + r"\s+".join(map(re.escape, sentence.split())), "", text)
    return text

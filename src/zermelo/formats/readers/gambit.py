"""The words of Gambit's files, and the heading that its trees and tables share."""

import re
from collections.abc import Callable
from typing import TypeVar

from zermelo.algebra.numbers import Number
from zermelo.errors import RulesError, TooLarge, ZermeloError
from zermelo.formats.readers.source import MOST_PLAYERS, Source, index_in, number_in, quoted

Item = TypeVar("Item")

_WORD = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}",]|[^\s{}",]+', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')


class Words:
    """Reads one word ahead: `next` is that word, or empty at the end, and `line` is where it stands."""

    def __init__(self, source: Source) -> None:
        self.source, self._found = source, _WORD.finditer(source.text)
        self.next, self.line, self._at = "", 1, 0
        self.take()

    def take(self) -> str:
        """The next word."""
        word, found = self.next, next(self._found, None)
        self.next = found[0] if found else ""
        if found:
            self.line += self.source.text.count("\n", self._at, found.start())
            self._at = found.start()
        if self.next == '"':
            raise self.fault("A quotation mark opens a name that is never closed.")
        return word

    def skip(self, word: str) -> bool:
        """Pass over a word, if it comes next."""
        return self.next == word and bool(self.take())

    def fault(self, text: str, kind: type[ZermeloError] = RulesError) -> ZermeloError:
        """The error for the place of the next word."""
        return self.source.fault(self.line, text, kind)

    def wanted(self, what: str) -> ZermeloError:
        """The error for a word that is not what must come."""
        return self.fault(f"Expected {what}, but {f'found {quoted(self.next)}' if self.next else 'the file ends'}.")

    @property
    def at_text(self) -> bool:
        """Whether text in quotation marks comes next."""
        return self.next.startswith('"')

    def text(self, what: str) -> str:
        """Text in quotation marks."""
        if not self.at_text:
            raise self.wanted(f"{what} in quotation marks")
        text = self.take()[1:-1]
        return _ESCAPE.sub(r"\1", text) if "\\" in text else text

    def comment(self) -> str:
        """Text that may be left out."""
        return self.text("") if self.at_text else ""

    def index(self, what: str, least: int = 0, most: int | None = None) -> int:
        """A whole number within bounds."""
        index = index_in(self.next)
        if index is None or index < least or (most is not None and index > most):
            raise self.wanted(f"{what}, from {least} {'up' if most is None else f'to {most}'}")
        self.take()
        return index

    def number(self, what: str) -> Number:
        """A whole number, a decimal or a fraction, and any comma after it."""
        if (number := number_in(self.next)) is None:
            raise self.wanted(what)
        self.take()
        self.skip(",")
        return number

    def open(self, what: str) -> None:
        """The brace before a list."""
        if not self.skip("{"):
            raise self.wanted(f"{{ before {what}")

    def until_brace(self, item: Callable[[], Item]) -> list[Item]:
        """The rest of a list."""
        items = []
        while not self.skip("}"):
            items.append(item())
        return items

    def names(self, what: str) -> list[str]:
        """A list in braces of at least one name."""
        self.open(f"the {what}")
        if self.next == "}":
            raise self.fault(f"The list of {what} is empty.")
        return self.until_brace(lambda: self.text(f"}} or the name of one of the {what}"))

    def payoffs(self, players: int) -> tuple[Number, ...]:
        """The rest of a list with a payoff for each player."""
        line, payoffs = self.line, self.until_brace(lambda: self.number("a payoff or }"))
        if len(payoffs) != players:
            raise self.source.fault(line, f"The outcome has {len(payoffs)} payoff(s) for {players} player(s).")
        return tuple(payoffs)

    def heading(self) -> tuple[str, list[str]]:
        """The title and the players, which follow the kind of file."""
        version = "2" if self.take() == "EFG" else "1"
        if not self.skip(version):
            raise self.wanted(f"the format's version, {version}")
        if not (self.skip("R") or self.skip("D")):
            raise self.wanted("the letter R")
        title, players = self.text("the title"), self.names("players")
        if len(players) > MOST_PLAYERS:
            raise self.fault(f"There are more than {MOST_PLAYERS} players, which is the most that are read.", TooLarge)
        return title, players

    def end(self, whole: str) -> None:
        """Refuse anything more."""
        if self.next:
            raise self.fault(f"The {whole} is complete, but the file goes on with {quoted(self.next)}.")

"""What all the readers share: a file's text, its numbers and names, and the game that is made of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol, Self

from charset_normalizer import from_bytes

from zermelo.algebra.number_text import short_text
from zermelo.algebra.numbers import Number
from zermelo.errors import RulesError, SettingError, TooLarge, ZermeloError, unknown
from zermelo.rules.game import Game, Rules
from zermelo.support.files import note_input

MOST_BYTES = 100_000_000
MOST_PLAYERS = 100
LONGEST_NUMBER = 4_000  # characters

_NUMBER = re.compile(r"[-+]?(?:\d+/0*[1-9]\d*|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?)", re.ASCII)
_ROUNDED_DIGITS = 3  # with fewer, a decimal is taken to be meant as it stands
# The likeliest first: a table has too few words to judge an encoding by, or to tell more code pages apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class ObjectivesOfFile(Protocol):
    """What the program that wrote a file means by an objective."""

    def called(self, name: str) -> str:
        """Zermelo's name for an objective that the user names."""

    def rules(self, settings: Mapping[str, Any], name: str, minimize: bool) -> Rules:
        """The rules under which an objective has the value that the other program gives it."""


class FileGame(Game):
    """A game whose messages name its file."""

    is_from_file = True
    path = ""  # as it was given
    real_path = ""
    as_read = ""  # of a spreadsheet: its table as it was understood, for the user to check
    objectives: ObjectivesOfFile | None = None

    def _objective_called(self, name: str) -> str:
        return self.objectives.called(name) if self.objectives else name

    def _played_for(self, name: str, minimize: bool) -> Self:
        if self.objectives is None or (rules := self.objectives.rules(self.settings, name, minimize)) is self.rules:
            return self
        played = copy(self)
        played.rules = rules
        return played

    @property
    def source(self) -> str:
        return self.path


class Source:
    """A file's bytes and text, and the notes on how it was read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: dict[str, str] = {}  # the first of each kind
        try:
            with path.open("rb") as file:
                data = file.read(MOST_BYTES + 1) if path.stat().st_size <= MOST_BYTES else None
            if data is None or len(data) > MOST_BYTES:
                raise TooLarge(f"{path} is larger than {MOST_BYTES // 10**6} MB, which is the most that is read.")
        except FileNotFoundError:
            raise unknown("file", str(path), sorted(path.parent.glob(f"*{path.suffix}"))) from None
        except OSError as error:
            raise SettingError(f"Cannot read {path}: {error.strerror}.") from None
        self.data = data
        note_input(path)

    @cached_property
    def text(self) -> str:
        """The file decoded, with plain line ends."""
        matches = from_bytes(self.data, cp_isolation=_ENCODINGS, threshold=10)
        if (decoded := min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)) is None:
            raise self.fault(1, "This is not text in a known encoding. Save the file again as UTF-8.")
        return re.sub(r"\r+\n?", "\n", str(decoded))

    def fault(self, line: int, text: str, kind: type[ZermeloError] = RulesError) -> ZermeloError:
        """The error for a line of the file."""
        return kind(f"{self.path}, line {line}: {text}")

    def note(self, kind: str, line: int, text: str) -> None:
        """Say how something doubtful was read, once for each kind."""
        self.notes.setdefault(kind, f"{self.path}, line {line}: {text}")

    def chances(self, line: int, numbers: Sequence[Number], texts: Sequence[str]) -> tuple[Number, ...]:
        """Chances that add up to 1, if as written they miss it by no more than the rounding of their decimals."""
        if (least := min(numbers)) < 0:
            raise self.fault(line, f"A chance cannot be {short_text(least)}.")
        if (total := sum(numbers)) == 1:
            return tuple(numbers)
        errors = list(map(_rounding, texts))
        if abs(total - 1) > sum(errors):
            raise self.fault(line, f"The chances add up to {short_text(total)}, not 1.")
        meant = [_simplest(number - error, number + error) for number, error in zip(numbers, errors, strict=True)]
        if sum(meant) != 1:
            meant = [Fraction(number) / total for number in numbers]
        taken = ", ".join([*map(short_text, meant[:4]), *["..."] * (len(meant) > 4)])
        self.note(
            "rounded",
            line,
            f"These chances are rounded, and do not add up to 1. They were taken as {taken}, and any others that are "
            "rounded likewise. Write fractions to say what is meant.",
        )
        return tuple(meant)

    def game(self, rules: Rules, players: int, names: Sequence[str] = (), about: Iterable[str] = ()) -> FileGame:
        """The game of some rules, with the file's names for its players and its paragraphs about itself."""
        made = FileGame(rules, players=players, maximize="payoff")
        made.path, made.real_path = str(self.path), str(self.path.resolve())
        made.name, made.hidden = plain(self.path.stem), ()
        made.__doc__ = "\n\n".join(filter(None, map(plain, about))) or None
        made._player_names = player_names(names) if any(map(plain, names)) else ()
        return made


@lru_cache(maxsize=1 << 14)
def number_in(text: str) -> Number | None:
    """The whole number, decimal or fraction that a text is, if it is one."""
    if len(text) > LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        return None
    number = Fraction(text)
    return int(number) if number.denominator == 1 else number


def index_in(text: str) -> int | None:
    """The count or index that a text is, if it is one."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None


def quoted(text: str) -> str:
    """Some of the file's text, for a message."""
    if len(text) > LONGEST_NUMBER:
        return f"{text[:20]!r}... (more than {LONGEST_NUMBER:,} characters, the most that a number may have)"
    return repr(text) if len(text) <= 60 else f"{text[:57]!r}..."


def plain(name: str) -> str:
    """A name on one line, with nothing in it that a terminal would act on."""
    return " ".join((name if name.isprintable() else "".join(c if c.isprintable() else " " for c in name)).split())


def distinct(names: Iterable[str], blank: str = "") -> tuple[str, ...]:
    """Names that tell things apart. One that is missing or repeated gets its place in the list."""
    given = list(map(plain, names))
    taken, made = set(given), dict[str, Any]()
    for place, name in enumerate(given, 1):
        if not name or name in made:
            name = f"{name} ({place})" if name else f"{blank}{place}"
            while name in taken:
                name += f" ({place})"
            taken.add(name)
        made[name] = None
    return tuple(made)


def player_names(names: Iterable[str]) -> tuple[str, ...]:
    """Names that can stand in a sentence."""
    return distinct([f"Player {name}" if name.isdigit() else name for name in names], "Player ")


def _rounding(text: str) -> Fraction:
    """One unit of a long decimal's last place, as it may have been cut off or rounded; for other numbers 0."""
    if "." not in text:
        return Fraction(0)
    _, digits, exponent = Decimal(text).as_tuple()
    return Fraction(10) ** int(exponent) if len(digits) >= _ROUNDED_DIGITS else Fraction(0)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """A fraction with a small denominator between two numbers."""
    middle, most = Fraction(low + high) / 2, 2
    while low < high and most < 10**6:
        if low < (near := middle.limit_denominator(most)) < high:
            return near
        most *= 2
    return middle

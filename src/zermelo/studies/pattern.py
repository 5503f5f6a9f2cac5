"""The rule in a sequence of answers: proved for declared heap games, and otherwise a conjecture with its range."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.rules.game import Game, brief
from zermelo.rules.heaps import HeapGame
from zermelo.rules.text import value_text
from zermelo.solution.solve import objective_of
from zermelo.studies.losing import LosingPositions, losing_positions
from zermelo.studies.sweep import sweep, unmarked
from zermelo.sums.heaps import HeapValues
from zermelo.sums.periods import Period, apparent, reduced
from zermelo.support.kernel import Array
from zermelo.support.notebook import drawn_by
from zermelo.support.progress import reporting

DEFAULT_UPTO = 200
# Without `upto`, a declared heap game goes on until it has a proof or reaches one of these.
DEFAULT_HEAPS = 3_000_000
DEFAULT_HEAP_WORK = 2_000_000_000
_MISERE_SPLITTING_UPTO = 30

_MOST_LISTED = 24
_CANNOT_TAKE = "A player who cannot take a listed number cannot move."


@dataclass(frozen=True, repr=False)
class Pattern:
    """How an answer depends on a setting. It prints as a sentence.

    The answer at `n + period` equals that at `n` for each `n` from `preperiod` on. Both are the least that will do, or
    None where no period shows. Unless it is `proved`, that is known only as far as `upto`.
    """

    period: int | None
    preperiod: int | None
    proved: bool
    _name: str  # of the setting
    _of: str  # the answer that was asked for
    start: int
    values: list[Any] = field(hash=False)  # the answers from `start` on
    _is_outcome: bool = False  # whether each answer is 1 where the player to move wins and 0 where they lose
    _note: str = ""

    @property
    def upto(self) -> int:
        """The last value of the setting that was checked."""
        return self.start + len(self.values) - 1

    def __str__(self) -> str:
        return self._sentence(in_words=False)

    def _sentence(self, in_words: bool) -> str:
        """`in_words` says "1 more than a multiple of 4" in place of "4x + 1"."""
        checked = f"{self._name} from {self.start:,} to {self.upto:,}"
        if self.period is not None:
            claim = self._who_loses(in_words) if self._is_outcome else self._repeats()
            text = f"{claim} ({'proved' if self.proved else f'a conjecture, checked for {checked}'})."
        elif self._is_outcome and (losing := self._losing(self.start, self.upto + 1)):
            text = f"No period shows for {checked}. There the player to move loses when {self._name} is {_or(losing)}."
        else:
            text = f"No period shows in {'the Grundy value' if self._of == 'grundy' else self._of} for {checked}."
        return f"{text} {self._note}".strip()

    def __repr__(self) -> str:
        kind = "proved" if self.proved else f"checked to {self.upto:,}"
        found = "no period" if self.period is None else f"period {self.period:,} from {self.preperiod:,}"
        return f"<Pattern of {self._of} over {self._name}: {found}, {kind}>"

    def _repr_html_(self) -> str:
        return drawn_by("pattern_html", self)

    def _losing(self, low: int, high: int) -> list[int]:
        return [low + at for at, value in enumerate(self.values[low - self.start : high - self.start]) if not value]

    def _who_loses(self, in_words: bool) -> str:
        assert self.period is not None and self.preperiod is not None
        name, period, first = self._name, self.period, self.preperiod
        remainders = {each % period for each in self._losing(first, first + period)}
        early = set(self._losing(self.start, first))
        also = sorted(each for each in early if each % period not in remainders)
        but = [each for each in range(self.start, first) if each % period in remainders and each not in early]
        if not remainders:
            return f"The player to move {f'loses exactly when {name} is {_or(also)}' if also else 'always wins'}"
        if period == 1:
            return f"The player to move {f'loses unless {name} is {_or(but)}' if but else 'always loses'}"
        terms = [f"{period}x + {each}" if each else f"{period}x" for each in sorted(remainders)]
        kinds = _as_multiples(period, remainders) if in_words else _or(terms)
        rule = f"The player to move loses exactly when {name} is {kinds}"
        return rule + (f", but not {_or(but)}" if but else "") + (f", or is {_or(also)}" if also else "")

    def _repeats(self) -> str:
        assert self.period is not None and self.preperiod is not None
        subject = "The Grundy value" if self._of == "grundy" else f"The answer for {self._of}"
        since = f"from {self._name} = {self.preperiod:,} on"
        if self.period > 40:
            return f"{subject} repeats with period {self.period:,} {since}"
        cycle = ", ".join(map(value_text, self.values[self.preperiod - self.start :][: self.period]))
        if self.period == 1:
            return f"{subject} is always {cycle} {since}"
        return f"{subject} repeats with period {self.period} {since}: {cycle}"


def _as_multiples(period: int, remainders: set[int]) -> str:
    multiple, extras = f"a multiple of {period}", sorted(remainders - {0})
    return ", or ".join([multiple] * (0 in remainders) + ([f"{_or(extras)} more than {multiple}"] if extras else []))


def _or(items: Sequence[Any]) -> str:
    if len(items) > _MOST_LISTED:
        return f"{', '.join(map(str, items[: _MOST_LISTED // 2]))} or one of {len(items) - _MOST_LISTED // 2:,} more"
    return " or ".join(filter(None, [", ".join(map(str, items[:-1])), str(items[-1])]))


def pattern(
    game: Game, name: str | None = None, *, of: str = "win", upto: int | None = None, start: int = 0
) -> Pattern | LosingPositions:
    """The rule that an answer follows as the setting `name` counts up from `start`.

    name: may be left out where the game has one field. With two, the losing positions are found and a line is fitted.
    of: "win", "grundy", or another member or tally that `sweep` can ask for.
    upto: the last value to check. By default 200, or for a declared heap game as far as its proof needs.
    """
    objective_of(game)
    if name is None and len(game.fields) == 2:
        if (of, upto, start) != ("win", None, 0):
            raise SettingError(
                f"Name the field to count through, {' or '.join(game.fields)}. With neither, the losing positions "
                "are those that can be reached from the start, so set that in place of a range."
            )
        return losing_positions(game)
    if name is None and len(game.fields) != 1:
        raise SettingError(f"Name the setting of {game.name} to count through: {', '.join(game._defaults)}.")
    name = game.fields[0] if name is None else name
    _check_range(name, of, start, upto)
    game(**{name: start})
    _check_counts(game, name)
    if isinstance(game, HeapGame) and name == game.fields[0] and of in ("win", "grundy"):
        if not game.is_misere or (of == "win" and not game._takes.two_heaps):
            return _of_heaps(game, name, of, start, upto)
        upto = start + _MISERE_SPLITTING_UPTO if upto is None else upto
    return _conjectured(game, name, of, start, start + DEFAULT_UPTO if upto is None else upto)


def _check_range(name: Any, of: Any, start: Any, upto: Any) -> None:
    if not isinstance(name, str) or not isinstance(of, str):
        raise SettingError(f'Give the setting and the answer by name, as in "pile", of="win", not {name!r}, of={of!r}.')
    if not isinstance(start, int | np.integer) or not isinstance(upto, int | np.integer | None):
        raise SettingError(f"start and upto must be whole numbers, not {start!r} and {upto!r}.")
    if upto is not None and upto < start:
        raise SettingError(f"upto must be at least {start}, not {upto}.")


def _check_counts(game: Game, name: str) -> None:
    """Refuse a setting that holds a board or the like, since the rules would be blamed for failing on a number."""
    try:
        settings = game.settings
    except SettingError:  # a setting with no default says nothing of its kind
        return
    if isinstance(settings[name], str | tuple | frozenset | list | set | dict) and not isinstance(game, HeapGame):
        whole = [each for each, value in settings.items() if type(value) is int]
        raise SettingError(
            f"A pattern counts through a whole number, but {name} is {brief(settings[name])}. "
            + (f"Name one of: {', '.join(whole)}." if whole else f"No setting of {game.name} is one.")
        )


def _of_heaps(game: HeapGame, name: str, of: str, start: int, upto: int | None) -> Pattern:
    takes = game._takes
    if start > DEFAULT_HEAPS:
        raise TooLarge(f"A pattern starts at a heap of at most {DEFAULT_HEAPS:,}, not {start:,}.")
    with reporting(None) as report:
        heaps = HeapValues(takes, of == "win" and not takes.two_heaps, game.is_misere, report=report)
        heaps.require(start if upto is None else upto)
        if upto is None:
            heaps.extend(DEFAULT_HEAPS, DEFAULT_HEAP_WORK)
    values, period = heaps.values, heaps.period
    if period is not None:
        first = max(period.start, start)
        values = np.append(values, [heaps[heap] for heap in range(len(values), first + period.length)]).astype(np.int32)
        period = Period(period.length, first - start)
    values = (np.minimum(values, 1) if of == "win" else values)[start:]
    found = apparent(values) if period is None else reduced(values, period)
    note = _CANNOT_TAKE if 1 not in game.parameters.get("take", (1,)) else ""
    return Pattern(*_placed(found, start), period is not None, name, of, start, values.tolist(), of == "win", note)


def _conjectured(game: Game, name: str, of: str, start: int, upto: int) -> Pattern:
    columns = unmarked(sweep(game, ["win", "lose"] if of == "win" else [of], {name: range(start, upto + 1)}))
    values = columns[of]
    if any(isinstance(value, float) and abs(value) != float("inf") for value in values):
        raise Unsupported(f"Some of these answers for {of} are bounded, not exact, so no two are known to be equal.")
    is_outcome = of == "win" and game.players == 2
    is_outcome = is_outcome and all({win, lose} == {0, 1} for win, lose in zip(values, columns["lose"], strict=True))
    found = apparent(_numbered(values))
    return Pattern(*_placed(found, start), False, name, of, start, values, is_outcome)


def sentence_for_players(found: Pattern | LosingPositions) -> str:
    """A pattern's sentence, with remainders told in words."""
    return found._sentence(in_words=True) if isinstance(found, Pattern) else str(found)


def pattern_among(name: str, start: int, wins: list[int]) -> Pattern:
    """The conjecture that some answers suggest. Each is 1 if the player to move wins, from `name` = `start` on."""
    return Pattern(*_placed(apparent(_numbered(wins)), start), False, name, "win", start, wins, True)


def _numbered(values: list[Any]) -> Array:
    """Equal answers get equal numbers."""
    numbers: dict[Any, int] = {}
    keys = (tuple(value.items()) if isinstance(value, dict) else value for value in values)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def _placed(period: Period | None, start: int) -> tuple[int | None, int | None]:
    return (None, None) if period is None else (period.length, start + period.start)

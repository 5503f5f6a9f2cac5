"""The misère quotient of a game: a small multiplication table that tells who wins every sum of its positions."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby
from string import ascii_lowercase
from typing import Any

from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import Impartial
from zermelo.rules.pieces import each_apart
from zermelo.solution.as_meant import with_true_symmetry
from zermelo.sums.forms import Bag, merge
from zermelo.sums.misere import MAX_ORDER, NoQuotient, least_sums
from zermelo.sums.theory import Options, Theory
from zermelo.support.notebook import drawn_by
from zermelo.support.progress import reporting
from zermelo.support.tuning import Tuning

LARGEST_MAX_ORDER = 2_000


@dataclass(frozen=True, repr=False)
class Element:
    """A class of sums that no company tells apart. The element of a sum is the product of its parts' elements."""

    _name: str
    _number: int
    _quotient: Quotient = field(compare=False)

    def __mul__(self, other: Element) -> Element:
        quotient = self._quotient
        if not isinstance(other, Element):
            return NotImplemented
        if other._quotient is not quotient and other._quotient._products != quotient._products:
            raise SettingError("These elements belong to different quotients.")
        return quotient._by_number[quotient._products[self._number][other._number]]

    def __pow__(self, copies: int) -> Element:
        if not isinstance(copies, int) or copies < 0:
            raise SettingError(f"A power of an element counts copies, so it cannot be {copies!r}.")
        power = self._quotient.elements[0]
        for digit in f"{copies:b}":
            power = power * power * self if digit == "1" else power * power
        return power

    def __repr__(self) -> str:
        return self._name


class Quotient:
    """The misère quotient of all sums of the positions reachable from a game's start. Made by `quotient`.

    The player to move loses a sum exactly when the product of its parts' elements is in `losing`.
    """

    proved = True  # one that fails its verification is never returned

    def __init__(self, game: Impartial, max_order: int) -> None:
        self._theory = theory = Theory(with_true_symmetry(game, [game.start], Tuning())[0], Options())
        with reporting(None) as report:
            self._valuation, self._tables = theory.quotient([theory.pieces(game.start)], max_order, report)
        monoid = self._valuation.monoid
        assert monoid is not None
        self._products: list[list[int]] = monoid.table.tolist()
        basis = _generators([action[0] for action in monoid.actions], self._products)
        words = least_sums([self._products[number] for number in basis])
        self._by_number = {number: Element(_word(word), number, self) for number, word in words.items()}
        self.order = monoid.order
        self.elements = tuple(self._by_number.values())
        self.generators = tuple(self._by_number[number] for number in basis)
        self.losing = tuple(element for element in self.elements if monoid.losing[element._number])
        self.relations = _relations(words, basis, self._products)

    def element(self, /, **position: Any) -> Element:
        """The element of a position. Fields that are not named are as at the start."""
        game = self._theory.game
        return self._element(game.moved(game.start, position))

    def __str__(self) -> str:
        return (
            f"The misère quotient of {self._theory.game.name} has order {self.order:,} (proved). The player to move "
            f"loses {f'exactly when the product is one of {listed_briefly(self.losing)}' if self.losing else 'no sum'}."
        )

    def __repr__(self) -> str:
        return f"<Quotient of {self._theory.game.name}: order {self.order:,}, {len(self.losing):,} losing, proved>"

    def _repr_html_(self) -> str:
        return drawn_by("quotient_html", self)

    def _element(self, position: Position) -> Element:
        theory = self._theory
        pieces = theory.pieces(position)
        for family, piece in pieces:
            game, table = theory.families[family], self._tables[family]
            if piece not in table and game._representative(piece) not in table:
                raise SettingError(
                    f"{game.describe(game._position(piece))} cannot be reached from the start, so this quotient does "
                    "not cover it. Find the quotient from a start that leads there."
                )
        return self._by_number[self._valuation.total(pieces)]

    def _pieces(self) -> list[tuple[Impartial, Position, Element]]:
        """Each position of the parts that the search met, up to symmetry, with its element."""
        return [
            (game, game._position(piece), self._by_number[self._valuation.value(family, piece)])
            for family, game in enumerate(self._theory.families)
            for piece in self._tables[family]
            if game._representative(piece) == piece
        ]


def quotient(game: Game, *, max_order: int = MAX_ORDER) -> Quotient:
    """The misère quotient of all sums of the positions reachable from the start, whatever the game's own convention.

    A quotient can be infinite, so past `max_order` elements the search stops with `TooLarge`.
    """
    if not isinstance(game, Impartial):
        raise Unsupported(f"Only impartial games have a misère quotient, and {game!r} is not declared with @impartial.")
    if not isinstance(max_order, int) or not 1 <= max_order <= LARGEST_MAX_ORDER:
        raise SettingError(f"max_order must be a whole number from 1 to {LARGEST_MAX_ORDER:,}, not {max_order!r}.")
    try:
        return Quotient(game(), max_order)
    except NoQuotient as refusal:
        raise TooLarge(
            f"For {game.name}, {refusal}. Start from a smaller position, or raise the order with max_order= "
            "(--max-order)."
        ) from None


def _generators(elements: list[int], products: list[list[int]]) -> list[int]:
    """The first elements that generate the rest, less any that later ones make needless."""

    def reached(basis: list[int]) -> dict[int, Bag]:
        return least_sums([products[number] for number in basis])

    basis: list[int] = []
    for element in dict.fromkeys(elements):
        basis += [element] * (element not in reached(basis))
    for element in basis.copy():
        if element in reached([other for other in basis if other != element]):
            basis.remove(element)
    return basis


def _relations(words: dict[int, Bag], basis: list[int], products: list[list[int]]) -> tuple[str, ...]:
    """A rule for each shortest product that is no element's name. They turn any product into such a name."""
    names, rules = set(words.values()), {}
    for number, word in words.items():
        for letter, generator in enumerate(basis):
            longer = merge(word, (letter,))
            if longer not in names and all(shorter in names for _, shorter in each_apart(longer)):
                rules[longer] = words[products[number][generator]]
    return tuple(f"{_word(word)} = {_word(rules[word])}" for word in sorted(rules, key=lambda word: word[::-1]))


def _word(letters: Bag) -> str:
    """Such as ac^2. Past z the generators are a', b' and so on."""
    powers = [(ascii_lowercase[letter % 26] + "'" * (letter // 26), len(list(run))) for letter, run in groupby(letters)]
    return "".join(name if power == 1 else f"{name}^{power}" for name, power in powers) or "1"


def listed_briefly(items: tuple[Any, ...]) -> str:
    """The first few of some elements or relations."""
    return ", ".join(map(str, items[:30])) + (f" and {len(items) - 30:,} more" if len(items) > 30 else "") or "none"

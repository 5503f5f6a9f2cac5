"""The forms of impartial games, and the search through a sum of them.

Two pieces have the same form when their options have the same forms. They then play alike in any company, to the
move, so a search over sorted tuples of forms finds the winner and the remoteness of a sum in either convention.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate, chain
from operator import or_

from zermelo.errors import TooLarge
from zermelo.rules.impartial import Impartial
from zermelo.rules.pieces import each_apart
from zermelo.sums.piece_values import PieceValues
from zermelo.support.progress import Report, silent

Bag = tuple[int, ...]  # a sum of forms, by their numbers in ascending order; pieces with no move are left out

_TRACKED_FORMS = 1_024  # to estimate sizes, each form records which of the first so many it leads to


def merge(one: Bag, other: Bag) -> Bag:
    """The sum of two sums."""
    return tuple(sorted(one + other)) if one and other else one or other


class Forms:
    """The forms met so far, each numbered after all of those in its options."""

    def __init__(self) -> None:
        self.options: list[tuple[Bag, ...]] = []
        self.sizes: list[int] = []  # for each form, a lower bound on how many forms it leads to, itself included
        self._reaches: list[int] = []  # as bits, the tracked forms that each form leads to
        self._numbers: dict[tuple[Bag, ...], Bag] = {(): ()}

    def table(self, game: Impartial) -> PieceValues:
        """An empty table from a game's pieces to their forms, each as a sum."""
        return PieceValues(game, self._number, merge, ())

    def after(self, bag: Bag) -> Iterator[Bag]:
        """The options of a sum."""
        return (merge(others, option) for form, others in each_apart(bag) for option in self.options[form])

    def _number(self, options: Iterable[Bag]) -> Bag:
        key = tuple(sorted(options))
        if key not in self._numbers:
            number, next_forms = len(self.options), set(chain.from_iterable(key))
            reaches = reduce(
                or_, map(self._reaches.__getitem__, next_forms), 1 << number if number < _TRACKED_FORMS else 0
            )
            self._numbers[key] = (number,)
            self.options.append(key)
            self._reaches.append(reaches)
            self.sizes.append(max(reaches.bit_count(), 1 + max(map(self.sizes.__getitem__, next_forms), default=0)))
        return self._numbers[key]


class SumSearch:
    """Scores every sum that can follow from some starts: twice its remoteness, plus 1 if the mover wins."""

    def __init__(self, forms: Forms, misere: bool) -> None:
        self.forms = forms
        self.scores: dict[Bag, int] = {(): int(misere)}

    def run(self, starts: list[Bag], most_moves: int, most_positions: float, report: Report = silent) -> None:
        """Score some sums and all that follow them, or refuse."""
        scores, moves = self.scores, 0
        if any(self._is_hopeless(start, most_moves, most_positions) for start in starts):
            raise _too_large(most_moves, most_positions)
        stack: list[tuple[Bag, list[Bag] | None]] = [(start, None) for start in starts]
        while stack:
            bag, options = stack.pop()
            if options is not None:
                scores[bag] = _score([scores[option] for option in options])
                if not len(scores) % 4096:
                    report(f"Searching: {len(scores):,} positions")
            elif bag not in scores:
                options = list(self.forms.after(bag))
                moves += len(options) * (1 + len(bag) // 16)
                if moves > most_moves or len(scores) > most_positions:
                    raise _too_large(most_moves, most_positions)
                stack.append((bag, options))
                stack += [(option, None) for option in options if option not in scores]

    def _is_hopeless(self, bag: Bag, most_moves: int, most_positions: float) -> bool:
        """Whether a low estimate of the sums ahead passes a limit. It takes all forms to lead to the same few."""
        ways = [1]
        for count, size in enumerate(sorted(self.forms.sizes[form] for form in bag), 1):
            ways = list(accumulate(ways + [0] * (size + 1 - len(ways))))
            if sum(ways) > min(most_positions, most_moves // min(count, 8)):
                return True
        return False


def _score(options: list[int]) -> int:
    """A sum's score, from those of its options: the winner takes the quickest win, and the loser the slowest loss."""
    lost = [score for score in options if not score & 1]
    return min(lost) + 3 if lost else max(options) + 1


def _too_large(moves: int, positions: float) -> TooLarge:
    limit = f"{positions:,.0f} positions" if positions < moves else f"{moves:,} moves"
    return TooLarge(f"a search through the whole sum would pass {limit}")

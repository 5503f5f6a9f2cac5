"""Check the solution of a sum of impartial games, from the plain rules of its parts and with no use of `canonical`.

Grundy values, tame values and small searches are worked out afresh. A misère quotient is checked as a certificate.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from zermelo.errors import TooLarge
from zermelo.rules.game import Position, brief
from zermelo.rules.impartial import Impartial
from zermelo.rules.pieces import Piece, pieces_of
from zermelo.verify.claims import Refuted, Verified

MAX_WORK = 50_000_000  # moves looked at

Item = tuple[int, Piece]  # the number of the first part that has the piece's rules, and the piece
Items = Sequence[Item]


@dataclass(frozen=True)
class SumClaims:
    """What the solution of a sum says, none of which is trusted."""

    game: Impartial
    position: Position
    method: str
    wins: bool
    moves: dict[Any, bool]  # whether each move wins
    best: tuple[Any, ...]
    move: Any
    grundy: int | None
    # The misère quotient, where `method` is "quotient": each piece's element, their products, and which ones lose.
    element: Callable[[int, Piece], Any]
    products: list[list[int]]
    losing: list[bool]


def check_sum(claims: SumClaims) -> Verified:
    """Raise `Refuted` unless the winner, the Grundy value and the worth of every move are as claimed."""
    game, position = claims.game, claims.position
    checker = _Checker(claims)
    methods = {"grundy": checker.by_grundy, "tame": checker.by_nim, "quotient": checker.by_quotient}
    wins = methods.get(claims.method, checker.by_search)()
    checker.spend(len(claims.moves) * len(checker.start))
    moves = {name: not wins(checker.items(following)) for name, following in game.moves(position)}
    best = tuple(name for name in moves if moves[name]) or tuple(moves)
    where = f"{game.name} at {game.describe(position)}"
    if claims.wins != wins(checker.start):
        raise Refuted(f"In {where} the player to move {'loses' if claims.wins else 'wins'}, but the solution differs.")
    for name in moves | claims.moves:
        if moves.get(name) != claims.moves.get(name):
            raise Refuted(f"In {where} the solution is wrong about the move {brief(name)}.")
    if claims.best != best or claims.move not in (best or (None,)):
        raise Refuted(f"In {where} the best moves are {brief(best)}, but the solution differs.")
    count = len(checker.met)
    return Verified(
        f"Verified: the winner and every move of {game.name}, from {count:,} positions of its parts.", count
    )


def _least_missing(values: set[int]) -> int:
    return min(set(range(len(values) + 1)) - values)


def _nim_sum(values: Sequence[int]) -> int:
    total = 0
    for value in values:
        total ^= value
    return total


class _Checker:
    def __init__(self, claims: SumClaims) -> None:
        self.claims, self.work = claims, 0
        self.games = [part for part, _ in claims.game._parts(claims.position)]
        firsts: list[int] = []
        self.first_alike = []
        for index, game in enumerate(self.games):
            self.first_alike.append(next((first for first in firsts if game._plays_like(self.games[first])), index))
            firsts += [index] * (self.first_alike[-1] == index)
        self.start = self.items(claims.position)
        self.met: set[Item] = set()

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise TooLarge(f"Checking {self.claims.game.name} would look at more than {MAX_WORK:,} moves.")

    def items(self, position: Position) -> list[Item]:
        parts = zip(self.first_alike, self.claims.game._parts(position), strict=True)
        return [(first, piece) for first, (game, own) in parts for piece in game._pieces(own)]

    def options(self, item: Item) -> list[list[Item]]:
        part, piece = item
        return [[(part, each) for each in pieces_of(option)] for option in self.games[part]._listed(piece)]

    def upwards(
        self, starts: Sequence[Any], options: Callable[[Any], Any], done: set[Any]
    ) -> Iterator[tuple[Any, Any]]:
        """Each item with its options, in an order where the items in those options come first."""
        stack, path = list(starts), set()
        while stack:
            item = stack[-1]
            if item in done:
                stack.pop()
                continue
            listed = options(item)
            self.spend(len(listed) + 50 * (item not in path))
            missing = {each: None for option in listed for each in option if each not in done}
            path.add(item)
            if not path.isdisjoint(missing):
                raise Refuted(f"{self.claims.game.name} has a cycle through {brief(item)}, which no sum may have.")
            if missing:
                stack += reversed(missing)
            else:
                path.remove(item)
                done.add(item)
                yield item, listed

    def pieces(self) -> Iterator[tuple[Item, list[list[Item]]]]:
        return self.upwards(self.start, self.options, self.met)

    def by_grundy(self) -> Callable[[Items], bool]:
        values: dict[Item, int] = {}

        def total(items: Items) -> int:
            return _nim_sum([values[item] for item in items])

        for item, options in self.pieces():
            values[item] = _least_missing(set(map(total, options)))
        if total(self.start) != self.claims.grundy:
            raise Refuted(f"The Grundy value is {total(self.start)}, not {self.claims.grundy}.")
        return lambda items: total(items) != 0

    def by_nim(self) -> Callable[[Items], bool]:
        """Each piece has the normal and the misère value of some position of Nim, so the sum plays as Nim does."""
        values: dict[Item, tuple[int, int]] = {}

        def total(items: Items) -> tuple[int, int]:
            normal = _nim_sum([values[item][0] for item in items])
            return normal, normal ^ all(values[item][0] != values[item][1] for item in items)

        for item, options in self.pieces():
            pairs = set(map(total, options))
            normal, misere = (_least_missing({pair[side] for pair in pairs}) for side in (0, 1))
            values[item] = (normal, misere) if options else (0, 1)
            if normal != misere and normal + misere != 1:
                raise Refuted(f"{brief(item[1])} does not play like a position of misère Nim.")
        return lambda items: total(items)[1] != 0

    def by_search(self) -> Callable[[Items], bool]:
        """Pieces with the same game tree get one number, and a sum is a set of numbers with their counts."""
        numbers: dict[Any, int] = {frozenset(): 0}
        number_of: dict[Item, int] = {}

        def counted(items: Items) -> frozenset[tuple[int, int]]:
            return frozenset(Counter(number_of[item] for item in items if number_of[item]).items())

        for item, options in self.pieces():
            number_of[item] = numbers.setdefault(frozenset(map(counted, options)), len(numbers))
        trees = [[Counter(dict(option)) for option in tree] for tree in numbers]

        def following(state: frozenset[tuple[int, int]]) -> list[list[Any]]:
            rests = [(number, Counter(dict(state)) - Counter([number])) for number, _ in state]
            return [[frozenset((rest + option).items())] for number, rest in rests for option in trees[number]]

        wins: dict[Any, bool] = {}
        for state, options in self.upwards([counted(self.start)], following, set()):
            wins[state] = not all(wins[option] for (option,) in options) if options else True
        return lambda items: wins[counted(items)]

    def by_quotient(self) -> Callable[[Items], bool]:
        """In every sum of the pieces, a losing element has no move to a losing one and each other element has one."""
        claims, times, losing = self.claims, self.claims.products, self.claims.losing

        def total(items: Items) -> int:
            element = 0
            for item in items:
                element = times[element][claims.element(*item)]
            return element

        steps = {(total([item]), frozenset(map(total, options))) for item, options in self.pieces()}
        self._check_monoid({element for element, _ in steps})
        fault = Refuted(f"The misère quotient of {claims.game.name} does not fit its rules.")
        if losing[0] or any(element and not options for element, options in steps):
            raise fault
        for element, options in steps:
            for company in (each for each, product in enumerate(times[element]) if losing[product]):
                if any(losing[times[option][company]] for option in options):
                    raise fault
        # A sum with more options than another of its element has a winning move if that one has.
        moving = sorted((step for step in steps if step[1]), key=lambda step: len(step[1]))
        kept: dict[int, list[frozenset[int]]] = {}
        found = list(moving)
        for element, options in found:
            if not losing[element] and not any(losing[option] for option in options):
                raise fault
            self.spend(len(kept.setdefault(element, [])))
            if not any(fewer <= options for fewer in kept[element]):
                kept[element].append(options)
                for other, theirs in moving:
                    self.spend(len(options) + len(theirs))
                    joint = {times[other][each] for each in options} | {times[element][each] for each in theirs}
                    found.append((times[element][other], frozenset(joint)))
        return lambda items: not losing[total(items)]

    def _check_monoid(self, generators: set[int]) -> None:
        """The generators' actions commute and follow the table, so a sum's element does not depend on its order."""
        times = self.claims.products
        elements = range(len(times))
        symmetric = all(times[a][b] == times[b][a] for a in elements for b in range(a))
        associative = all(
            times[times[a][g]] == [times[a][each] for each in times[g]] for g in generators for a in elements
        )
        if not (symmetric and associative and times[0] == list(elements)):
            raise Refuted("The table of the misère quotient is not that of a commutative monoid.")

"""Test a game's `canonical=`: each real position must have a step that mirrors the step of its representative.

Two steps mirror each other if they differ only in the order of their events' branches, once every next position is
replaced by its representative. If that holds at every real position, each plays exactly as its representative does.
The real positions are tested breadth first, and those of a large game then along seeded random plays.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cache
from random import Random
from typing import Any, NamedTuple

from zermelo.errors import RulesError, TooLarge, Unsupported
from zermelo.explore.limits import Limits
from zermelo.model import model_of
from zermelo.model.features import Status
from zermelo.model.model import Patience
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.model.watchdog import watching_loops
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import Impartial
from zermelo.rules.lotteries import WAYS_BEFORE_ESTIMATE
from zermelo.rules.symmetry import representative
from zermelo.rules.turn import CHANCE, MAX_EVENTS
from zermelo.support.tuning import Tuning


class SymmetryTest(NamedTuple):
    """What a test of `canonical=` found."""

    flaw: str = ""  # a sentence that names two positions which it wrongly merges
    sampled: int = 0  # how many positions were tested, if those are not all


class _Step(NamedTuple):
    shape: Hashable  # equal for steps that mirror each other
    following: list[Position]  # the real positions that it leads to


class _Unused(Exception):
    """The game has a step with which no solver uses `canonical=`: one that is merged at points, or played by lot."""


def tried_symmetry(game: Game, starts: Sequence[Position], tuning: Tuning) -> SymmetryTest:
    """Test `canonical=` at the positions that play can reach from `starts`."""
    tester = _Tester(game)
    try:
        # A game that outgrows a limit is refused by the search that follows, unless `canonical=` is what bounds it.
        with watching_loops(game, None), suppress(TooLarge):
            found = list(dict.fromkeys(each for start in starts for each in tester.pieces(start)))
            known, origins = set(found), found[:]
            for position in found:  # grows as it goes
                if flaw := tester.flaw_at(position):
                    return SymmetryTest(flaw)
                if tester.ways > tuning.symmetry_ways:
                    break
                found += (new := [each for each in tester.step(position).following if each not in known])
                known.update(new)
            else:
                return SymmetryTest()
            if flaw := tester.flaw_in_plays(origins, tuning.symmetry_sampled_ways):
                return SymmetryTest(flaw)
    except _Unused:
        return SymmetryTest()
    return SymmetryTest(sampled=len(tester.tested))


class _Tester:
    def __init__(self, game: Game) -> None:
        self.game, self.model, self.limits = game, model_of(game), Limits(game, None)
        self.ways = 0
        self.tested: set[Position] = set()
        self.step, self.representative = cache(self._step), cache(self._representative)
        self._shapes: dict[Hashable, int] = {}

    def pieces(self, position: Position) -> list[Position]:
        """The positions that a split position of an impartial game is the sum of; any other position alone."""
        game = self.game
        return [*map(game._position, game._pieces(position))] if isinstance(game, Impartial) else [position]

    def flaw_at(self, position: Position) -> str:
        self.limits.check_growth(position)
        self.tested.add(position)
        alike, describe = self.representative(position), self.game.describe
        shape = self.step(position).shape
        with suppress(RulesError):  # the rules fail at the representative, though not at the real position
            if shape == self.step(alike).shape:
                return ""
        return f"canonical= merges {describe(position)} with {describe(alike)}, whose steps do not mirror each other"

    def flaw_in_plays(self, starts: list[Position], most_ways: int) -> str:
        random, position, last = Random(0), starts[0], self.ways + most_ways
        while self.ways < last:
            self.ways += 1
            if flaw := self.flaw_at(position):
                return flaw
            position = random.choice(self.step(position).following or starts)
        return ""

    def _representative(self, position: Position) -> Position:
        game = self.game
        return game._merged(position) if isinstance(game, Impartial) else representative(game, position)

    def _step(self, position: Position) -> _Step:
        game, following = self.game, list[Position]()
        if isinstance(game, Impartial):
            options = [after for _, after in game.moves(position)]
            shape: Hashable = frozenset(map(self.representative, options))
            following = [piece for after in options for piece in self.pieces(after)]
        else:
            tree = self._tree(position)
            shape = self._shape(tree, isinstance(tree, Event), following)
        self.ways += len(following) + 1
        return _Step(shape, list(dict.fromkeys(following)))

    def _tree(self, position: Position) -> Tree:
        tree = self.model.try_step(position, Patience(WAYS_BEFORE_ESTIMATE, MAX_EVENTS - 1))
        if isinstance(tree, Status):
            raise _Unused
        try:
            return self.model.revealed(position, tree).tree
        except Unsupported:
            raise _Unused from None

    def _shape(self, part: Tree, after_events: bool, following: list[Position]) -> Hashable:
        """A number for a part of a step. Chance events in a row count as one, as do one seat's choices in a row."""
        while isinstance(part, Event) and len(only := [child for child in part.children if child]) == 1:
            part = only[0]
        description: Hashable
        if isinstance(part, Leaf):
            after = part.ending.position
            following += [] if after is None else [after]
            self.ways += after is None
            description = self.model.effect(part, 0, after_events), after and self.representative(after)
        else:
            weights: dict[Hashable, Any] = {}
            pending: list[tuple[Tree, Any]] = [(part, 1)]
            for each, weight in pending:  # grows as it goes
                if isinstance(each, Event) and (each.seat == part.seat or len(each.children) == 1):
                    chances = zip(each.children, each.chances or [1] * len(each.children), strict=True)
                    pending += [
                        (child, chance if weight == 1 else weight * chance) for child, chance in chances if child
                    ]
                else:
                    shape = self._shape(each, after_events, following)
                    weights[shape] = weights[shape] + weight if part.seat == CHANCE and shape in weights else weight
            if len(weights) == 1:
                return next(iter(weights))
            description = part.seat, frozenset(weights.items())
        return self._shapes.setdefault(description, len(self._shapes))

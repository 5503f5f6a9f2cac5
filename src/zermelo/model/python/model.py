"""The model that runs the rules as ordinary Python."""

from collections.abc import Mapping
from typing import Any

from zermelo.algebra.numbers import comparable, holds_symbol
from zermelo.graph.keys import Key
from zermelo.model.features import Feature, Status
from zermelo.model.model import Model, Watch
from zermelo.model.python.enumerator import Enumerator
from zermelo.model.tree import Tree, listed_step
from zermelo.rules.game import Game
from zermelo.rules.impartial import Impartial
from zermelo.rules.pieces import Sum
from zermelo.rules.secrets import Memory, ShownStrategies
from zermelo.rules.strategies import Decision, FixedStrategies, Strategy, at_random


class PythonModel(Model):
    """`model_of` describes the arguments."""

    asker = FixedStrategies  # puts decisions to the fixed strategies

    def __init__(
        self,
        game: Game,
        strategies: Mapping[int, Strategy] | None,
        tracks_players: bool,
        may_mix: bool = False,
        remembers: bool = False,
    ) -> None:
        self.shown = ShownStrategies(game, strategies, remembers, self.asker)
        if strategies and holds_symbol(game.parameters):  # outside the mask of secrets, which notices a read of events
            fixed = self.shown.plain
            fixed.by_player = {player: _shown_opaque_formulas(each) for player, each in fixed.by_player.items()}
        super().__init__(game, self.shown.plain, tracks_players, set())
        self._enumerator = Enumerator(self.shown, may_mix, self.features)

    @property
    def rounded(self) -> bool:
        return self._enumerator._rounded or self.game._is_rounded

    @property
    def last_way(self) -> list[int]:
        """The indices of the options along the way that was run last, which after a fault is the way to the fault."""
        return [len(event.children) for event in self._enumerator.path]

    def try_step(
        self,
        key: Key,
        watch: Watch | None = None,
        *,
        every_option: bool = False,
        memory: Memory = (),
        most_ways: int = 0,
    ) -> Tree | Status:
        game, (position, player) = self.game, self.split(key)
        if not isinstance(game, Impartial) or self.fixed.by_player:
            return self._enumerator.tree((position, player, memory), watch, every_option, most_ways)
        moves = game.moves(position)
        if not game._may_split and any(type(name) is Sum for name, _ in moves):
            self.features.add(Feature.SPLITS)
            return Status.NEW_FEATURE
        return listed_step(game, moves)


def _shown_opaque_formulas(strategy: Strategy) -> Strategy:
    """A strategy, like the rules, must not compare a symbol unnoticed."""

    from zermelo.algebra.opaque import opaque  # which loads SymPy

    def play(decision: Decision) -> Any:
        if holds_symbol(shown := (decision.options, decision.events)):
            options, events = opaque(shown)
            decision = decision._replace(options=options, events=events)
        return comparable(strategy(decision))

    return strategy if strategy is at_random else play

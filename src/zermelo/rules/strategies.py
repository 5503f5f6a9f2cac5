"""Strategies that a user fixes: what they are shown, and how their answer is read."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

from zermelo.errors import RulesError, SettingError, StrategyFault
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.lotteries import Lottery, evenly
from zermelo.rules.printed import index_among
from zermelo.rules.turn import EVERYTHING, weighted
from zermelo.rules.variables import LiveNames, Reader, Variables


class _Shown(NamedTuple):
    options: tuple[Any, ...]
    position: Any  # its fields by attribute name
    settings: Any  # the game's settings, by attribute name
    events: tuple[Any, ...]  # what the chooser has seen and played earlier in this step
    seeing: Any  # what the rules passed as seeing=, or None


class Decision(_Shown):
    """All that a chooser knows."""

    _read: Callable[[], Variables] = Variables

    @property
    def variables(self) -> Variables:
        """The variables of the rules that can still be read, by name. Under `seeing=` there are none."""
        return self._read()

    def _replace(self, /, **changes: Any) -> "Decision":
        changed = super()._replace(**changes)
        changed._read = self._read
        return changed


Strategy = Callable[[Decision], Any]
Strategies = Mapping[int, Strategy | Literal["random"]]  # as a user gives them, by player


def at_random(decision: Decision) -> dict[Any, int]:
    """Every option alike."""
    return dict.fromkeys(decision.options, 1)


def with_random(strategies: Any) -> Any:
    """The argument `strategies=`, with the strategy that "random" names in place of that word."""
    if not isinstance(strategies, Mapping):
        return strategies
    return {
        player: at_random if isinstance(each, str) and each.lower() == "random" else each
        for player, each in strategies.items()
    }


class FixedStrategies:
    """The strategies given for a game, by player."""

    def __init__(self, game: Game, strategies: Mapping[int, Strategy] | None) -> None:
        if not isinstance(strategies, Mapping | None):
            raise SettingError("strategies= takes a dict from player to function, such as {0: my_rule}.")
        self.by_player = dict(strategies or {})
        for player, strategy in self.by_player.items():
            game._check_player(player)
            if not callable(strategy):
                raise SettingError(
                    f'Player {player}\'s strategy must be a function of a decision, or "random", not {strategy!r}.'
                )
        self.game = game
        self.settings = SimpleNamespace(**game.settings)
        self.live: LiveNames = lambda _: None  # by default a strategy is shown every variable

    def ask(
        self, player: int, position: Position, options: tuple[Any, ...], events: tuple[Any, ...], seeing: Any
    ) -> Lottery:
        """The indices of the options that `player` may play, with their chances."""
        return self.lottery(player, options, lambda strategy: self._answer(strategy, position, options, events, seeing))

    def lottery(self, player: int, options: tuple[Any, ...], put_to: Callable[[Strategy], Any]) -> Lottery:
        """The options that `player` may play, with their chances. `put_to` puts the decision to a strategy."""
        strategy = self.by_player[player]
        if strategy is at_random:  # Its options need not be hashable.
            distinct = tuple([index for index, option in enumerate(options) if index_among(options, option) == index])
            return Lottery(distinct, evenly(len(distinct)))
        answer = put_to(strategy)
        # A card may be a dict too.
        mixed = isinstance(answer, dict | Mapping) and not any(isinstance(x, dict) and x == answer for x in options)
        for option in answer if mixed else (answer,):
            if option not in options and not (mixed and not answer[option]):
                raise StrategyFault(
                    f"Player {player}'s strategy played {brief(option)}, but the options are {brief(options)}."
                )
        if not mixed:
            return Lottery((index_among(options, answer),), (1,))
        played = sorted(
            (index_among(options, option), weight) for option, weight in answer.items() if option in options
        )
        try:
            return weighted(tuple(index for index, _ in played), [weight for _, weight in played])
        except RulesError as fault:
            raise StrategyFault(f"Player {player}'s strategy returned {brief(answer)}. {fault}") from None

    def _answer(
        self, strategy: Strategy, position: Position, options: tuple[Any, ...], events: tuple[Any, ...], seeing: Any
    ) -> Any:
        if seeing is not EVERYTHING:
            return strategy(Decision(options, self.game.named(position), self.settings, events, seeing))
        decision = Decision(options, self.game.named(position), self.settings, events, None)
        reader = decision._read = Reader(self.game, position, events, self.live)
        try:
            return strategy(decision)
        finally:
            reader.is_running = False


def events_seen(events: list[Any], decisions: list[tuple[int, int, Any]], seat: int, seeing: Any) -> tuple[Any, ...]:
    """The events of a step that the chooser in `seat` knows.

    `decisions` holds (index among the events, seat, seeing) for each earlier decision of the step. Under `seeing=`
    a chooser keeps what they knew at their last plain decision, and what they saw (unless None) and played since.
    """
    if seeing is EVERYTHING:
        return tuple(events)
    own = [(index, saw) for index, chooser, saw in decisions if chooser == seat]
    known = max((index for index, saw in own if saw is EVERYTHING), default=0)
    seen = events[:known]
    for index, saw in own:
        if index >= known:
            seen += [events[index]] if saw is None or saw is EVERYTHING else [saw, events[index]]
    return tuple(seen)

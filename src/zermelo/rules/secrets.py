"""Hidden fields: what is left to see of a position, and what a fixed strategy is shown and remembers."""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NoReturn

from zermelo.errors import RulesError
from zermelo.rules.at_once import AllBefore
from zermelo.rules.game import Game, Position, as_key, described
from zermelo.rules.lotteries import Lottery
from zermelo.rules.strategies import Decision, FixedStrategies, Strategy, at_random
from zermelo.rules.turn import EVERYTHING, would_reveal

Made = tuple[int, int, Any]  # a decision: its index among the events of its step, its seat, and its `seeing`
Memory = tuple[tuple[Any, ...], ...]  # for each player, what a fixed strategy has seen in earlier steps; or nothing


def is_plain(seeing: Any) -> bool:
    """Whether a decision with this `seeing` is plain: its chooser is shown all that came before in the step."""
    return seeing is EVERYTHING or type(seeing) is AllBefore


def check_shown(game: Game, earlier: Sequence[Made], seeing: Any) -> None:
    """Refuse a plain decision, one that shows the whole step so far, where that would show a secret."""
    if not is_plain(seeing):
        return
    if game.hidden:
        raise RulesError(
            f"The game hides {', '.join(game.hidden)}, so every choice must say what its chooser is shown. "
            "Add seeing=, which is None for nothing but the other fields."
        )
    if earlier and not is_plain(earlier[-1][2]):  # a plain one after that was refused in its turn
        raise would_reveal()


def public_fields(game: Game) -> tuple[str, ...]:
    """The fields that all players see."""
    return tuple([name for name in game.fields if name not in (game.hidden or ())])


def public_part(game: Game, position: Position) -> Any:
    """The fields that all players see, as a tuple that can be read by name."""
    hidden = game.hidden or ()
    shown = [value for name, value in zip(game.fields, position, strict=False) if name not in hidden]
    return _reader(game.fields, hidden)(shown)


@cache
def _reader(fields: tuple[str, ...], hidden: tuple[str, ...]) -> Callable[[Any], Any]:
    def missing(_: Any, name: str) -> NoReturn:
        if name in hidden:
            raise RulesError(f"The field {name!r} is hidden. A strategy reads what it is shown as decision.seeing.")
        raise AttributeError(f"The position has no field {name!r}.")

    plain = namedtuple("plain", [name for name in fields if name not in hidden], rename=True)  # type: ignore[misc]
    members = {"__slots__": (), "__getattr__": missing, "__reduce__": lambda self: (tuple, (tuple(self),))}
    return partial(tuple.__new__, type("Position", (plain,), members))


def public_picture(game: Game, position: Position, player: int = 0) -> str:
    """A position as a player may see it. `show` gets "?" for each hidden field, and is left out if it needs more."""
    if not game.hidden:
        return game.picture(position, player=player) if position or game.show else ""
    if game.show is not None:
        with suppress(RulesError):
            return game.picture(game.moved(position, dict.fromkeys(game.hidden, "?")), player=player)
    return described(names, public_part(game, position)) if (names := public_fields(game)) else ""


class NeedsMemory(BaseException):
    """A strategy has read its events, so positions alone do not say how it plays."""


class _Forgetful(Decision):
    def _asked(self, *_: Any) -> NoReturn:
        raise NeedsMemory

    events = property(_asked)
    __iter__ = __getitem__ = _asked


class ShownStrategies:
    """Fixed strategies that are shown no secret. Unless they `remember`, reading the past raises `NeedsMemory`."""

    def __init__(
        self,
        game: Game,
        strategies: Mapping[int, Strategy] | None,
        remember: bool = True,
        asker: type[FixedStrategies] = FixedStrategies,
    ) -> None:
        self.game, self.remember = game, remember
        self.plain = asker(game, strategies)
        self.players = tuple(self.plain.by_player)
        if game.hidden:
            self.plain.by_player = {player: self._masked(each) for player, each in self.plain.by_player.items()}
        self.blank: Memory = ((),) * game.players if game.hidden and remember and self.players else ()

    def ask(
        self,
        place: tuple[Position, int, Memory],
        events: Sequence[Any],
        earlier: Sequence[Made],
        decision: tuple[tuple[Any, ...], int, Any],
    ) -> Lottery:
        """The options that may be played at a decision (options, seat, seeing), after some events of a step."""
        (position, mover, memory), (options, seat, seeing) = place, decision
        player = (mover + seat) % self.game.players
        if is_plain(seeing):
            return self.plain.ask(player, position, options, _before(events, len(events), seeing), EVERYTHING)
        seen = (memory[player] if memory else ()) + _sights(events, earlier, seat)
        return self.plain.ask(player, position, options, seen, seeing)

    def after_step(self, place: tuple[Position, int, Memory], events: Sequence[Any], made: Sequence[Made]) -> Memory:
        """What is remembered once a step is over: its public fields, then what each saw and played in it."""
        position, mover, memory = place
        public = (public_part(self.game, position),) if memory and public_fields(self.game) else ()
        return tuple(
            [
                (*old, *public, *map(as_key, _sights(events, made, (player - mover) % len(memory))))
                if player in self.players
                else ()
                for player, old in enumerate(memory)
            ]
        )

    def _masked(self, strategy: Strategy) -> Strategy:
        kind = Decision if self.remember else _Forgetful

        def play(decision: Decision) -> Any:
            return strategy(kind(*decision._replace(position=public_part(self.game, decision.position))))

        return strategy if strategy is at_random else play


def _before(events: Sequence[Any], index: int, seeing: Any) -> tuple[Any, ...]:
    return tuple(events[: index if seeing is EVERYTHING else index - seeing.unseen])


def _sights(events: Sequence[Any], made: Sequence[Made], seat: int) -> tuple[Any, ...]:
    seen: tuple[Any, ...] = ()
    for index, chooser, saw in made:
        if chooser == seat:
            seen = _before(events, index, saw) if is_plain(saw) else seen if saw is None else (*seen, saw)
            seen += (events[index],)
    return seen

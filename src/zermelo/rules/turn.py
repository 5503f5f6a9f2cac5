"""The turn `t` and its verbs, the methods such as `t.roll` and `t.choose` that rules are written with."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from functools import cache
from importlib import import_module
from itertools import chain, islice
from numbers import Integral
from operator import add
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from zermelo.algebra.numbers import Number, Symbolic, comparable, is_residue, read_number, two_readings
from zermelo.errors import CrowdedStep, RulesError, RunawayStep
from zermelo.rules import lotteries, pools
from zermelo.rules.ambiguity import check_one_reading, check_weights_in_order
from zermelo.rules.at_once import AllBefore
from zermelo.rules.card_kinds import CardReading
from zermelo.rules.cards import Card, face_down
from zermelo.rules.faces import Kind, Roll, after_flips, at_next_face, before_faces
from zermelo.rules.game import Game, Position, brief, is_hashable

if TYPE_CHECKING:
    from zermelo.rules.uniform.ledger import Ledger

Option = TypeVar("Option")
# What a step has scored and counted so far: (tally, amount), or (None, a payoff for each seat).
Log = tuple[tuple[str | None, Any], ...]

CHANCE = -1  # in place of a seat, at an event where nobody decides
MAX_EVENTS = 1_000
RESERVED = ("steps", "payoff", "win", "draw", "lose", "endless")

_MOST_BYTES_OF_OPTIONS = 400_000_000
_FEW_OPTIONS = 1_000  # up to so many options, their size is not checked
_DRAWS = "zermelo.rules.uniform.draw"
_UNORDERED = Mapping, set, frozenset


class _Everything:
    def __repr__(self) -> str:
        return "everything"

    def __reduce__(self) -> str:
        return "EVERYTHING"


EVERYTHING: Any = _Everything()


class Ending(NamedTuple):
    """How a step ends. `verb` is "again" for both ways of going on, and then `seat` becomes seat 0."""

    verb: str
    seat: int = 0
    position: Position | None = None


_new = tuple.__new__  # skips the Python-level constructor, which is a tenth of a step's time


class Turn:
    """What the rules are handed: every chance, choice, score and ending of a step goes through it.

    Whoever runs the rules subclasses this and says, in `_happen` and `_decide`, which way each event goes.
    """

    _last_set: tuple[object, tuple[Any, ...]] = None, ()  # a frozenset of outcomes, and those outcomes in order
    _ledger: Ledger | None = None  # of this run's uniform draws, once it has any

    def __init__(self, game: Game) -> None:
        self._game = game
        self._players = game.players
        self._events: list[Any] = []
        self._log: Log = ()
        self._ending: Ending | None = None
        self._rounded = False

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        """Pick an outcome, append it to `_events` and return it."""
        raise NotImplementedError

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        """Pick an option, append it to `_events` and return it."""
        raise NotImplementedError

    def _at_once(self, options: Sequence[tuple[Any, ...]], seeing: Sequence[Any]) -> tuple[Any, ...]:
        """Pick an option for each seat, append them to `_events` and return them."""
        return tuple([self._decide(own, seat, seeing[seat]) for seat, own in enumerate(options)])

    def _foresee(self, way: int) -> None:
        """Told which way the next chance event must go, because a simulation has given a uniform draw its value."""

    def flip(self, p: Any = Fraction(1, 2)) -> bool:
        """True with chance `p`."""
        try:
            lottery = lotteries.coin(p.comparable() if isinstance(p, Symbolic) else p)
        except TypeError:
            raise RulesError(f"The chance in t.flip must be a number, not {brief(p)}.") from None
        return self._draw(lottery)

    def roll(self, sides: int = 6, *, dice: int = 1) -> int:
        """The sum of fair dice."""
        lottery = lotteries.total_of(sides, dice)
        return self._happen(lottery.outcomes, lottery.chances)

    def dice(self, n: int, *, sides: int = 6, highest: int | None = None, lowest: int | None = None) -> tuple[int, ...]:
        """`n` fair dice, sorted low to high; or only so many of the `highest` or `lowest` of them."""
        if highest is None and lowest is None:
            return self._draw(lotteries.sorted_dice(n, sides))
        return self._draw(pools.kept_dice(n, sides, highest, lowest))

    def faces(self, *pools: Sequence[int], lowest_first: bool = False) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Roll pools of dice, listed by their sides. Yields each face from the highest down, and each pool's count."""
        return self._faces(before_faces(*pools, lowest_first=lowest_first))

    def _faces(self, roll: Roll) -> Iterator[tuple[int, tuple[int, ...]]]:
        while (following := at_next_face(roll)) is not None:
            roll = following
            while roll[2]:
                roll = after_flips(roll, self._showing(roll[2][0]))
            yield roll[:2]

    def _showing(self, kind: Kind) -> int:
        """How many dice of a kind show the next face."""
        return self._draw(pools.showing(kind[2], kind[1]))

    def flips(self, n: int, p: Any = Fraction(1, 2)) -> int:
        """How many of `n` flips are true, each with chance `p`."""
        return self._draw(pools.flips(n, p))

    def deal(self, cards: Iterable[Option], n: int) -> tuple[Option, ...]:
        """`n` cards drawn without replacement, sorted, from a sequence or a mapping from card to count."""
        deck = cards if isinstance(cards, Mapping) else listed(cards, "t.deal", may_weigh=True)
        return self._draw(pools.hands(deck, n))

    def shuffle(self, cards: Iterable[Option]) -> list[Option]:
        """A new list of the cards in a random order. Each is drawn when the rules first look at it."""
        # Rules whose cards can be followed are rewritten to call the next two methods instead.
        left = list(cards_listed(cards))
        pools.check_few_orders(tuple([each if isinstance(each, int | str) else None for each in left]), len(left))
        return [left.pop(self.chance(range(len(left)))) for _ in range(len(left))]

    def _face_down(self, cards: Iterable[Any], count: int, reading: CardReading) -> list[Card]:
        """So many of some cards, in a random order that is not drawn yet."""
        return face_down(cards, count, reading)

    def _turn_up(self, card: Card) -> None:
        """Draw a card that is face down."""
        card.turn_up(self._happen)

    def uniform(self, low: Any = 0, high: Any = 1) -> Any:
        """A real number between `low` and `high`, all alike. Each comparison of it is a chance event."""
        return uniform_draws().new_draw(self, low, high)

    def chance(self, options: Iterable[Option], weights: Iterable[Any] | None = None) -> Option:
        """One of a sequence, or of a mapping from option to weight. Whole weights are counts; others sum to 1."""
        if type(options) is dict and weights is None and len(options) < _FEW_OPTIONS:
            weights, options = tuple(options.values()), tuple(options)
        elif type(options) is list:
            options = tuple(options)
        elif type(options) is frozenset and weights is None:  # each run of a step hands over the same one
            if self._last_set[0] is not options:
                self._last_set = options, listed(options, "t.chance")
            options = self._last_set[1]
        elif type(options) is not tuple:
            if isinstance(options, Mapping):
                if weights is not None:
                    raise RulesError("t.chance takes a mapping to weights or a list of weights, not both.")
                weights = options.values()
            elif weights is not None and isinstance(options, Set):
                raise RulesError("A set has no order to match the weights to. Give t.chance a list or a dict.")
            options = listed(options, "t.chance", may_weigh=weights is None)
        if not options:
            raise RulesError("t.chance has no outcomes. End the game, or go on, before it comes to this.")
        if weights is None:
            return self._happen(options, lotteries.evenly(len(options)))
        return self._draw(weighted(options, weights))

    def choose(self, options: Iterable[Option], *, by: int = 0, seeing: Any = EVERYTHING) -> Option:
        """Seat `by` decides, knowing all that has happened in this step, or else only `seeing`."""
        if type(options) is not tuple:
            options = listed(options, "t.choose")
        if not options:
            raise RulesError("t.choose has no options. Say first what happens when there is no move, as by t.lose().")
        if seeing is not EVERYTHING and not is_hashable(comparable(seeing)):
            raise RulesError(f"seeing= cannot hold a list, a set or a dict, as {brief(seeing)} does. Use a tuple.")
        if self._ledger and seeing is EVERYTHING:
            self._ledger.show_to_chooser()
        return self._decide(options, 0 if by == 0 else self._seat(by), seeing)

    def simultaneous(self, *options: Iterable[Any], seeing: Any = EVERYTHING) -> tuple[Any, ...]:
        """Every seat decides at once, knowing all that came before in this step, or else its own part of `seeing`."""
        seats = range(self._players)
        if len(options) != len(seats):
            raise RulesError(
                f"t.simultaneous takes the options of each of the {len(seats)} player(s), not of {len(options)}. "
                "Say how many play with @game(players=...), and give a seat that sits out one option, as in [None]."
            )
        each = [own if type(own) is tuple else listed(own, "t.simultaneous") for own in options]
        if not all(each):
            raise RulesError(f"Seat {each.index(())} has no options in t.simultaneous. Give it one, such as [None].")
        if seeing is EVERYTHING:
            if self._ledger:
                self._ledger.show_to_chooser()
            return self._at_once(each, [AllBefore(seat) for seat in seats])
        shown = (None,) * len(seats) if seeing is None else seeing
        if not isinstance(shown, tuple | list) or len(shown) != len(seats) or not is_hashable(comparable((*shown,))):
            raise RulesError(
                f"seeing= in t.simultaneous is a tuple of what each of the {len(seats)} seat(s) is shown, with no "
                f"list, set or dict in it. It cannot be {brief(seeing)}."
            )
        return self._at_once(each, shown)

    def count(self, name: str, n: Any = 1) -> None:
        """Add `n` to a named tally."""
        if not isinstance(name, str) or name in RESERVED:
            raise RulesError(f"A tally's name is text other than {', '.join(RESERVED)}; it cannot be {name!r}.")
        if not (self._ledger and uniform_draws().count_draw(name, n)):
            self._note(name, n if type(n) is int else self._number(n, "A count"))

    def score(self, *payoffs: Any) -> None:
        """Add to the payoffs, one for each seat. With two players a single `x` means `(x, -x)`."""
        if self._ledger:
            payoffs = uniform_draws().score_draws(self, payoffs)
        amounts = tuple([each if type(each) is int else self._number(each, "A payoff") for each in payoffs])
        if len(amounts) == 1 and self._players == 2:
            amounts = (amounts[0], -amounts[0])
        if len(amounts) != self._players:
            raise RulesError(f"Give one payoff for each of the {self._players} player(s), not {len(payoffs)}.")
        self._note(None, amounts)

    def say(self, text: Any) -> None:
        """Tell someone who plays what has just happened, in words or by a `Board`. It changes no answer."""

    def again(self, *position: Any) -> Ending:
        """Go on from `position`; the seats stay."""
        return self._finish(_new(Ending, ("again", 0, position)))

    def pass_turn(self, *position: Any, to: int = 1) -> Ending:
        """Go on from `position`; the seats turn, so that seat `to` becomes seat 0."""
        return self._finish(_new(Ending, ("again", self._seat(to), position)))

    def win(self, *, seat: int = 0, final: Any = None) -> Ending:
        """End the game: `seat` wins and all others lose. In each ending, `final` is a position to draw at the end."""
        return self._finish(Ending("win", self._seat(seat)), final)

    def lose(self, *, seat: int = 0, final: Any = None) -> Ending:
        """End a game of one or two players: `seat` loses."""
        if self._players > 2:
            raise RulesError("With three or more players t.lose does not say who wins. Use t.win(seat=...) or t.end.")
        return self._finish(Ending("lose", self._seat(seat)), final)

    def draw(self, *, final: Any = None) -> Ending:
        """End the game in a draw."""
        return self._finish(Ending("draw"), final)

    def end(self, *payoffs: Any, final: Any = None) -> Ending:
        """Score `payoffs`, if any are given, and end the game."""
        if payoffs:
            self.score(*payoffs)
        return self._finish(Ending("end"), final)

    def _draw(self, lottery: lotteries.Lottery) -> Any:
        if lottery.rounded:
            self._rounded = True
        return self._happen(lottery.outcomes, lottery.chances)

    def _number(self, value: Any, what: str) -> Number:
        number, rounded = read_number(value, what)
        self._rounded |= rounded
        if is_residue(value):
            raise two_readings(value)
        return number

    def _note(self, name: str | None, amount: Any) -> None:
        if len(self._log) >= 10 * MAX_EVENTS:
            raise runaway(f"scores or counts more than {10 * MAX_EVENTS:,} times")
        self._log += ((name, amount),)

    def _seat(self, seat: Any) -> int:
        if type(seat) is int and 0 <= seat < self._players:
            return seat
        if isinstance(seat, Integral) and 0 <= int(seat) < self._players:
            return int(seat)
        raise RulesError(
            f"There is no seat {seat!r}: the game has {self._players} player(s), in seats counted from 0. "
            "Mend the seat, or say how many play with @game(players=...)."
        )

    def _finish(self, ending: Ending, final: Any = None) -> Ending:
        if self._ending is not None:
            raise not_returned(self._ending)
        if self._ledger:
            self._ledger.before_ending(ending.position)
        self._ending = ending
        return ending


def is_draw(value: Any) -> bool:
    """Whether a value is a number that `t.uniform` gave, or was worked out from one."""
    return type(value).__module__ == _DRAWS


@cache
def uniform_draws() -> ModuleType:
    """The module of uniform draws, which other games need not load."""
    return import_module(_DRAWS)


def cards_listed(cards: Any) -> tuple[Any, ...]:
    """The argument of `t.shuffle` as a tuple."""
    if isinstance(cards, Mapping) or not isinstance(cards, Iterable):
        raise RulesError(f't.shuffle takes a sequence of cards, such as "RRBB" or range(52), not {brief(cards)}.')
    return listed(cards, "t.shuffle")


def listed(options: Any, verb: str, may_weigh: bool = False) -> tuple[Any, ...]:
    """Options as a tuple. A set is sorted, because its own order can change from one run to the next.

    may_weigh: whether the verb would also take a mapping to weights here.
    """
    if type(options) is list:
        return tuple(options)
    if type(options) is range:
        if options[lotteries.MAX_WAYS :]:
            raise _too_many_options(verb, lotteries.MAX_WAYS)
        return tuple(options)
    if isinstance(options, set | frozenset):
        try:
            return tuple(sorted(options, key=None if _are_flat(options) else _in_order))
        except TypeError:
            return tuple(sorted(options, key=repr))
    if not isinstance(options, Iterable):
        raise RulesError(f"{verb} takes a sequence of options, such as (1, 2), not {brief(options)}.")
    check_one_reading(options, verb, may_weigh)
    source = iter(options)
    found = list(islice(source, _FEW_OPTIONS))
    most = min(lotteries.MAX_WAYS, _MOST_BYTES_OF_OPTIONS // sys.getsizeof(found[-1])) if found else 0
    found += islice(source, max(0, most + 1 - len(found)) if len(found) == _FEW_OPTIONS else 0)
    if len(found) > max(most, _FEW_OPTIONS - 1):
        raise _too_many_options(verb, most)
    return tuple(found)


def _too_many_options(verb: str, most: int) -> RunawayStep:
    return RunawayStep(
        f"{verb} was given more than {most:,} options, so the step has too many ways through it. List only those that "
        "can matter, and draw one card or digit at a time, when it is needed, instead of a whole order at once."
    )


def _are_flat(options: Set[Any]) -> bool:
    kinds = set(map(type, options))
    return (set(map(type, chain.from_iterable(options))) if kinds == {tuple} else kinds) <= {int, str}


def _in_order(option: Any) -> Any:
    """A key to sort an option by. Sets compare by inclusion, which would leave most in the order of their hashes."""
    if isinstance(option, frozenset):
        return sorted(map(_in_order, option))
    return tuple(map(_in_order, option)) if isinstance(option, tuple) else option


def weighted(options: tuple[Any, ...], weights: Any) -> lotteries.Lottery:
    """The options that can happen, with their chances."""
    if type(weights) is not tuple:
        if type(weights) is not list and (not isinstance(weights, Iterable) or isinstance(weights, _UNORDERED)):
            raise RulesError(f"The weights must be a sequence of numbers, not {brief(weights)}.")
        check_weights_in_order(options, weights)
        weights = tuple(weights)
    if len(weights) != len(options):
        raise RulesError(f"There are {len(options)} options but {len(weights)} weights. Give one weight for each.")
    try:
        kept, chances, rounded = lotteries.by_weight(*comparable(weights))
    except TypeError:
        raise RulesError(f"The weights must be numbers, not {brief(weights)}.") from None
    if len(kept) < len(options):
        options = tuple(options[index] for index in kept)
    return _new(lotteries.Lottery, (options, chances, rounded))


def added_up(log: Log) -> Log:
    """A log that does the same as `log`, with one entry for each tally and one for the payoffs."""
    totals: dict[str | None, Any] = {}
    for name, amount in log:
        if name in totals:
            amount = totals[name] + amount if name is not None else tuple(map(add, totals[name], amount))
        totals[name] = amount
    return tuple(totals.items())


def runaway(what: str) -> CrowdedStep:
    """The error for a step that is past one of its limits."""
    return CrowdedStep(
        f"This step {what}. If it holds a loop such as `while True`, or a long run of chances, "
        "play one round in each step and repeat with `return t.again(...)`."
    )


def would_reveal() -> RulesError:
    """The error for a plain decision after one with secrets."""
    return RulesError(
        "A plain t.choose would reveal what an earlier seeing= hid in this step. "
        "Give this one seeing= too, or move it to the next step."
    )


def not_returned(ending: Ending) -> RulesError:
    """The error for an ending that was made and then dropped."""
    verb = "pass_turn" if ending.verb == "again" and ending.seat else ending.verb
    return RulesError(f"t.{verb}(...) was called but not returned. Write `return t.{verb}(...)`.")

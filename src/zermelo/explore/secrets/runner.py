"""Find every way through one step of a game with secrets, by running the rules again for each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number, comparable, holds_symbol
from zermelo.errors import RulesError
from zermelo.graph.graph import CHANCE
from zermelo.rules.game import Game, Position, is_hashable
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.running import line_reached, located, run_step
from zermelo.rules.secrets import Made, Memory, ShownStrategies, check_shown, is_plain
from zermelo.rules.turn import EVERYTHING, MAX_EVENTS, Ending, Log, Turn, runaway

Place = tuple[Position, int, Memory]  # with the player on turn

CHANGED = (
    "The rules did something else when they were run again with the same events. They must have no randomness "
    "and no memory of their own: use t.flip, t.roll or t.chance, and keep all that changes in the position."
)
_NOT_KEPT = object()
_WAYS_WORTH_MERGING, _EVENTS_WORTH_MERGING = 5_000, 100


class LongStep(BaseException):
    """A step has so many ways through it that they are better merged."""


class Choice(NamedTuple):
    """A chance event or one seat's decision. Its `ways` are the indices of the different options that can happen."""

    seat: int
    options: tuple[Any, ...]
    seeing: Any
    ways: Sequence[int]
    weights: Sequence[Number] | None  # of the ways; None where a player decides freely


class Branching:
    """One call of a verb: a choice, or one for each seat at once. `done` holds what follows each of its `picks`."""

    __slots__ = ("before", "choices", "done", "given", "log", "path", "picks", "values")

    def __init__(self, choices: list[Choice], before: tuple[Any, ...], path: tuple[int, ...], log: Log) -> None:
        self.choices, self.log = choices, log
        self.before, self.path = before, path  # the events of the step so far, and the number of each pick
        self.picks = list(product(*[choice.ways for choice in choices]))
        self.done: list[Any] = []
        self.given: Any = _NOT_KEPT  # the verb's options, where a later run may skip reading them again
        self.values: list[tuple[Any, ...]] = []


class Runner(Turn):
    """The `t` that the rules see. What a step's tree is made of is up to the caller."""

    def __init__(self, game: Game, fixed: ShownStrategies) -> None:
        super().__init__(game)
        self.fixed, self._has_symbols = fixed, holds_symbol(game.parameters)
        self.may_merge = False  # whether to raise `LongStep`
        self.ways = 0  # through the last step
        self._place: Place = ((), 0, ())
        self._path: list[Branching] = []
        self._depth = 0

    @property
    def rounded(self) -> bool:
        """Whether any number so far stood in for a float that is no simple fraction."""
        return self._rounded

    def tree(self, place: Place, end: Callable[[Ending, Log, bool], Any], join: Callable[[Branching], Any]) -> Any:
        """The step, from `end(ending, log, whether it had events)` for each way and `join` for each branching."""
        self._place, position = place, place[0]
        path = self._path = []
        for ways in range(1, MAX_WAYS + 1):
            self._depth = 0
            ending = run_step(self, position)
            if self._depth < len(path):
                raise self.fault(RulesError(CHANGED), position, self._events)
            if self.may_merge and ways > _WAYS_WORTH_MERGING and len(path) > 2:
                raise LongStep
            done = end(ending, self._log, bool(path))
            while path:
                last = path[-1]
                last.done.append(done)
                if len(last.done) < len(last.picks):
                    break
                done = join(path.pop())
            else:
                self.ways = ways
                return done
        raise self.fault(runaway(f"has more than {MAX_WAYS:,} ways through it"), position, self._events)

    def memory(self) -> Memory:
        """What fixed strategies remember after the way that has just ended."""
        return self._place[2] and self.fixed.after_step(self._place, self._events, self._made())

    def fault(self, error: RulesError, position: Position, events: Sequence[Any]) -> RulesError:
        """An error in the rules, placed at the line that they reach after `events`."""
        return located(error, self._game, position, events, line_reached(self._game, position, events))

    # Most runs repeat events that are known. Given the same unchangeable options, these two spare the reading of them.

    def chance(self, options: Iterable[Any], weights: Iterable[Any] | None = None) -> Any:
        if weights is not None:
            return super().chance(options, weights)
        if self._depth < len(self._path) and (known := self._path[self._depth]).given is options:
            self._depth += 1
            self._events += (values := known.values[len(known.done)])
            return values[0]
        outcome = super().chance(options)
        self._keep(options)
        return outcome

    def simultaneous(self, *options: Iterable[Any], seeing: Any = EVERYTHING) -> tuple[Any, ...]:
        if seeing is not EVERYTHING or self._has_symbols:
            return super().simultaneous(*options, seeing=seeing)
        if self._depth < len(self._path) and (known := self._path[self._depth]).given == options:
            self._depth += 1
            self._events += (values := known.values[len(known.done)])
            return values
        moves = super().simultaneous(*options)
        self._keep(options)
        return moves

    def _keep(self, options: Any) -> None:
        known = self._path[self._depth - 1]
        if not known.done and not self._has_symbols and type(options) in (tuple, frozenset) and is_hashable(options):
            listed = [[choice.options[way] for way in choice.ways] for choice in known.choices]
            known.given, known.values = options, list(product(*listed))

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        if self._depth == len(self._path):
            shown = comparable(outcomes) if self._has_symbols else outcomes
            self._branch([Choice(CHANCE, shown, EVERYTHING, *_merged(shown, range(len(shown)), chances))])
        return self._take((outcomes,), CHANCE)[0]

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        if self._depth == len(self._path):
            self._branch([self._decision(options, seat, seeing, self._events)])
        return self._take((options,), seat)[0]

    def _at_once(self, options: Sequence[tuple[Any, ...]], seeing: Sequence[Any]) -> tuple[Any, ...]:
        if self._depth == len(self._path):
            self._branch(
                [
                    self._decision(each, seat, seeing[seat], self._events + [None] * seat)
                    for seat, each in enumerate(options)
                ]
            )
        return self._take(options, 0)

    def _finish(self, ending: Ending) -> Ending:
        if self._has_symbols and holds_symbol(ending.position):
            raise RulesError("A position cannot hold a symbol. Let it hold a count or an index that stands for it.")
        return Turn._finish(self, ending)

    def _decision(self, options: tuple[Any, ...], seat: int, seeing: Any, events: list[Any]) -> Choice:
        if self._has_symbols:
            if not is_plain(seeing) and holds_symbol(seeing):
                raise RulesError("seeing= cannot hold a symbol. Show a name or an index that stands for it.")
            options = comparable(options)
        made = self._made()
        check_shown(self._game, made, seeing)
        if (self._place[1] + seat) % self._players not in self.fixed.players:
            return Choice(seat, options, seeing, *_merged(options, range(len(options)), None))
        ways, weights, rounded, _ = self.fixed.ask(self._place, events, made, (options, seat, seeing))
        self._rounded |= rounded
        return Choice(seat, options, seeing, ways, weights)

    def _made(self) -> list[Made]:
        choices = [choice for each in self._path for choice in each.choices]
        return [(index, choice.seat, choice.seeing) for index, choice in enumerate(choices) if choice.seat != CHANCE]

    def _branch(self, choices: list[Choice]) -> None:
        if self.may_merge and len(self._events) > _EVENTS_WORTH_MERGING:
            raise LongStep
        if len(self._events) >= MAX_EVENTS:
            raise runaway(f"has more than {MAX_EVENTS:,} chances and choices in a row")
        if prod([len(choice.ways) for choice in choices]) > MAX_WAYS:
            raise runaway(f"has more than {MAX_WAYS:,} ways through it")
        before = tuple(comparable(self._events) if self._has_symbols else self._events)
        self._path.append(Branching(choices, before, tuple([len(each.done) for each in self._path]), self._log))

    def _take(self, options: Sequence[tuple[Any, ...]], seat: int) -> tuple[Any, ...]:
        known = self._path[self._depth]
        sizes = [len(choice.options) for choice in known.choices]
        if known.choices[0].seat != seat or sizes != [len(each) for each in options]:
            raise RulesError(CHANGED)
        self._depth += 1
        taken = tuple([each[way] for each, way in zip(options, known.picks[len(known.done)], strict=True)])
        self._events += taken
        return taken


def first_alike(options: tuple[Any, ...]) -> Sequence[int]:
    """For each option, the index of the first that the rules cannot tell from it."""
    if is_hashable(options) and len(set(options)) == len(options):
        return range(len(options))
    firsts: dict[str, int] = {}
    found = [firsts.setdefault(repr(option), index) for index, option in enumerate(options)]
    return [first if options[first] == options[index] else index for index, first in enumerate(found)]


def _merged(
    options: tuple[Any, ...], every: range, chances: Sequence[Number] | None
) -> tuple[Sequence[int], Sequence[Number] | None]:
    """An option that is listed twice is one way, so that nobody can tell its copies apart."""
    firsts = first_alike(options)
    if firsts == every:
        return every, chances
    totals: dict[int, Any] = {}
    for index, first in enumerate(firsts):
        totals[first] = totals.get(first, 0) + (chances[index] if chances else 0)
    return tuple(totals), tuple(totals.values()) if chances else None

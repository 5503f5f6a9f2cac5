"""Find every way through one step, by running the rules again with each sequence of events."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number, comparable, holds_symbol
from zermelo.errors import CrowdedStep, RulesError
from zermelo.model.features import Feature, Status
from zermelo.model.model import Progress, Watch
from zermelo.model.python.swelling import Swelling
from zermelo.model.tree import Event, Leaf, Tree, across_runs, first_alike
from zermelo.rules.faces import Roll
from zermelo.rules.faults import CHANGED, EQUAL_OPTIONS, EQUAL_SIGHTS, NO_SYMBOL_IN_POSITION
from zermelo.rules.following import LeaveRules
from zermelo.rules.frozen import as_now
from zermelo.rules.game import Position, is_hashable
from zermelo.rules.lotteries import MAX_WAYS, WAYS_BEFORE_ESTIMATE
from zermelo.rules.printed import Printed, may_hide_parts
from zermelo.rules.running import placed, random_ways, run_step
from zermelo.rules.secrets import Memory, NeedsMemory, ShownStrategies, check_shown, is_plain
from zermelo.rules.turn import CHANCE, EVERYTHING, MAX_EVENTS, Ending, Turn, runaway

_WIDE = 100  # options, past which an event that is given the same object again is not listed again
_MOST_LISTED_AGAIN = 200_000  # options of very wide events, in one step, before the watch is told


class _Given(NamedTuple):
    """An event, and the arguments of the verb that it was made from."""

    event: Event
    options: tuple[Any, Any]
    weights: tuple[Any, Any]


class Enumerator(Turn):
    """The `t` that the rules see while their steps are listed.

    If players `may_mix`, moves may be made at once, and an option that is listed twice is one way, so that no chooser
    can tell its copies apart. Rules are handed opaque formulas in place of symbols, and the tree holds comparable ones.
    """

    def __init__(self, shown: ShownStrategies, may_mix: bool, features: set[Feature]) -> None:
        super().__init__(shown.game)
        self._shown, self._may_mix, self._features = shown, may_mix, features
        self._has_symbols = holds_symbol(shown.game.parameters)
        self.path: list[Event] = []  # the events of the current way; each takes the option after its last child
        self._wide: dict[int, _Given] = {}  # by depth
        self._as_offered: dict[int, tuple[Any, ...]] = {}  # by depth: the options, before the rules could change one
        self._together: dict[int, tuple[Any, list[Event]]] = {}  # by depth: t.simultaneous's arguments and decisions
        self._sights: dict[Any, Printed] = {}  # all that each `seeing=` holds, where its == may leave something out
        self._place: tuple[Position, int, Memory] = (), 0, ()
        self._watch: Watch | None = None
        self._stop = Status.DONE  # why the rules were left
        self._ways = self._listed_again = 0
        self._every_option = self._rolls_pools = False
        self._swelling, self._deepest = Swelling(), 0  # looked at only when a way has more events than any before

    def tree(
        self, place: tuple[Position, int, Memory], watch: Watch | None, every_option: bool, most_ways: int
    ) -> Tree | Status:
        """The step at a position, with a player on turn and the strategies' memory. See `Model.try_step`."""
        self._place, self._watch, self._every_option = place, watch, every_option
        self.path, self._ways, self._listed_again = [], 0, 0
        try:
            return self._tree(place[0], most_ways)
        except LeaveRules:
            return self._stop
        except NeedsMemory:
            return Status.NEEDS_MEMORY

    def _tree(self, position: Position, most_ways: int) -> Tree | Status:
        path, watch = self.path, self._watch
        while True:
            done: Tree = tuple.__new__(Leaf, (run_step(self, position), self._log))
            ways = self._ways = self._ways + 1
            if len(self._events) < len(path):
                raise placed(RulesError(CHANGED), self._game, position, self._events)
            if watch and ways >= watch.ways and path:
                if watch.gives_up(self._progress()):
                    return Status.CROWDED
                if not watch.has_hope and self._opens_too_widely(position):
                    raise self._too_many_ways(position)
            if ways >= WAYS_BEFORE_ESTIMATE:
                self._check_ways(position)
            while path:
                event = path[-1]
                children = event.children
                children.append(done)
                if ways == most_ways:
                    children += [None] * (len(event.options) - len(children))
                elif type(event.ways) is not range:
                    _skip_to_next_way(event)
                if len(children) < len(event.options):
                    break
                done = path.pop()
            else:
                return done

    def _progress(self) -> Progress:
        return Progress(*self._place[:2], self._ways, self.path, self._listed_again > _MOST_LISTED_AGAIN)

    def _check_ways(self, position: Position) -> None:
        if self._ways > MAX_WAYS or (self._ways == WAYS_BEFORE_ESTIMATE and self._is_too_wide(position)):
            raise self._too_many_ways(position)

    def _too_many_ways(self, position: Position) -> Exception:
        what = f"{'has' if self._ways > MAX_WAYS else 'is on course for'} more than {MAX_WAYS:,} ways through it"
        widths = [len(each.ways) for each in self.path]
        if max(widths, default=0) > _WIDE:
            error = CrowdedStep(
                f"This step {what}: its events have {' x '.join(f'{each:,}' for each in widths[:12])} options. "
                "Draw only what matters, such as a sum with t.roll(20, dice=5), the best few with highest=, or a count "
                "with t.flips. Take pools of dice a face at a time, with `for face, (a, b) in t.faces([6] * 10, "
                "[6] * 10):`, and cards one at a time from `deck = t.shuffle(cards)`. Or keep only what matters of one "
                "event, and draw the next after `return t.again(...)`."
            )
        elif self._rolls_pools:
            error = CrowdedStep(
                f"This step {what}. To have the rolls of t.faces merged, write `for face, counts in t.faces(...)` as "
                "a loop or a comprehension, in a function that takes t and does not yield, and keep only what matters "
                "of the counts. Handing t.faces(...) to a function, such as dict or max, lists every roll."
            )
        else:
            error = runaway(f"{what} (for many dice, try t.dice(n), or `for face, (count,) in t.faces([6] * n):`)")
        return placed(error, self._game, position, self._events)

    def _is_too_wide(self, position: Position) -> bool:
        return math.prod(len(each.ways) for each in self.path) > 10 * MAX_WAYS or self._opens_too_widely(position)

    def _opens_too_widely(self, position: Position) -> bool:
        """Whether this way is twice as wide as the limit, and so are the chances that random ways all open with."""
        if math.prod(len(each.ways) for each in self.path) <= 2 * MAX_WAYS:
            return False
        openings = (takewhile(lambda each: each.seat == CHANCE, way) for way in random_ways(self._game, position))
        return all(math.prod(len(each.options) for each in opening) > 2 * MAX_WAYS for opening in openings)

    def _faces(self, roll: Roll) -> Iterator[tuple[int, tuple[int, ...]]]:
        self._rolls_pools = True
        return super()._faces(roll)

    # Rules that are cut at points skip the options of a step's first event, which these two methods supply.

    def first_event(self) -> Event | None:
        """The event that the step opens with, if the rules are being run again and it is a single one."""
        return self.path[0] if self.path and not self.path[0].is_at_once else None

    def as_before(self) -> Any:
        """Take this run's way at the first event."""
        event = self.path[0]
        self._events.append(event.options[len(event.children)])
        return self._events[-1]

    # Most runs repeat events that are known. Given the same arguments again, these verbs do not read them again.

    def _wide_chance(self, options: Iterable[Any], weights: Iterable[Any] | None = None) -> Any:
        if event := self._repeated(options, weights):
            return self._happen(event.options, event.chances or ())
        return self._kept_if_wide(Turn.chance(self, options, weights), options, weights)

    def _wide_choose(self, options: Iterable[Any], *, by: int = 0, seeing: Any = EVERYTHING) -> Any:
        if event := self._repeated(options, None):
            return Turn.choose(self, event.options, by=by, seeing=seeing)
        return self._kept_if_wide(Turn.choose(self, options, by=by, seeing=seeing), options, None)

    def _kept_if_wide(self, picked: Any, options: Any, weights: Any) -> Any:
        event = self.path[depth := len(self._events) - 1]
        self._listed_again += len(event.options) * (len(event.options) > 10 * _WIDE)
        if len(event.options) > _WIDE and len(event.children) < 2 and not holds_symbol(event.options):
            self._wide[depth] = _Given(event, _as_given(options), _as_given(weights))
        return picked

    def _repeated(self, options: Any, weights: Any) -> Event | None:
        given = self._wide.get(depth := len(self._events))
        if given is None or depth >= len(self.path) or self.path[depth] is not given.event:
            return None
        return given.event if _is_as_given(options, given.options) and _is_as_given(weights, given.weights) else None

    def simultaneous(self, *options: Iterable[Any], seeing: Any = EVERYTHING) -> tuple[Any, ...]:
        depth = len(self._events)
        if seeing is EVERYTHING and not self._ledger and depth < len(self.path) and self.path[depth].is_at_once:
            given, decisions = self._together[depth]
            if given is not None and given == options:
                return self._take_together(decisions)
        moves = super().simultaneous(*options, seeing=seeing)
        if seeing is EVERYTHING and not self._has_symbols and is_hashable(options):
            self._together[depth] = options, self._together[depth][1]
        return moves

    def deal(self, cards: Iterable[Any], n: int) -> tuple[Any, ...]:
        hand = super().deal(cards, n)
        self.path[len(self._events) - 1].is_sorted = True
        return hand

    # What the verbs call.

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        events, shown = self._events, comparable(outcomes) if self._has_symbols else outcomes
        if len(events) < len(self.path):
            event = self.path[len(events)]
            is_same = event.chances is chances or type(event.ways) is not range or event.chances == chances
            if not (is_same and event.seat == CHANCE and (event.options is shown or self._offers(event, shown))):
                raise RulesError(CHANGED)
        else:
            event = self._branch(self._without_repeats(Event(CHANCE, shown, chances, EVERYTHING, self._log)))
        events.append(shown[way := len(event.children)])
        return outcomes[way]

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        events, shown = self._events, comparable(options) if self._has_symbols else options
        if len(events) < len(self.path):
            event = self.path[len(events)]
            if event.seat != seat or event.is_at_once or not self._offers(event, shown):
                raise RulesError(CHANGED)
        else:
            event = self._branch(self._decision(shown, seat, seeing, events))
        events.append(shown[way := len(event.children)])
        return options[way]

    def _offers(self, event: Event, options: tuple[Any, ...]) -> bool:
        """Whether an event has these options. Its first run may have changed one, as by `t.choose(foes).hp -= 1`."""
        if _alike(event.options, options):
            return True
        event.options = self._as_offered.get(len(self._events), event.options)
        if not _alike(event.options, options):
            return False
        is_named = event.seat != CHANCE or self._may_mix  # so that equal options are taken for one
        if is_named and any(options[options.index(each)] is not each for each in options if not is_hashable(each)):
            raise RulesError(EQUAL_OPTIONS)
        return True

    def _at_once(self, options: Sequence[tuple[Any, ...]], seeing: Sequence[Any]) -> tuple[Any, ...]:
        self._features.add(Feature.AT_ONCE)
        if not self._may_mix:
            self._stop = Status.NEW_FEATURE
            raise LeaveRules
        depth, shown = len(self._events), comparable((*options,)) if self._has_symbols else options
        if depth == len(self.path):
            decisions = [
                self._decision(own, seat, seeing[seat], self._events + [None] * seat) for seat, own in enumerate(shown)
            ]
            if math.prod([len(each.ways) for each in decisions]) > MAX_WAYS:
                raise runaway(f"has more than {MAX_WAYS:,} ways through it")
            for each in decisions:
                each.is_at_once = True
            self._together[depth] = None, decisions
        else:
            decisions = self._together[depth][1] if self.path[depth].is_at_once else []
            if not decisions or not all(map(_alike, [each.options for each in decisions], shown)):
                raise RulesError(CHANGED)
        self._take_together(decisions)
        return tuple([own[len(event.children)] for own, event in zip(options, self.path[depth:], strict=False)])

    def _finish(self, ending: Ending, final: Any = None) -> Ending:
        if self._has_symbols and holds_symbol(ending.position):
            raise RulesError(NO_SYMBOL_IN_POSITION)
        return Turn._finish(self, ending)

    # New events.

    def _take_together(self, decisions: list[Event]) -> tuple[Any, ...]:
        """Each seat's move. No seat sees the others' moves, so its decision is the same after each of them."""
        events, path = self._events, self.path
        for decision in decisions:
            event = path[len(events)] if len(events) < len(path) else self._branch(decision.without_children())
            events.append(event.options[len(event.children)])
        return tuple(events[-len(decisions) :])

    def _decision(self, options: tuple[Any, ...], seat: int, seeing: Any, events: list[Any]) -> Event:
        if not is_plain(seeing):
            self._features.add(Feature.SEEING)
            if self._has_symbols and holds_symbol(seeing):
                raise RulesError(
                    "seeing= cannot hold a symbol. Show the chooser a name or an index that stands for it."
                )
            if may_hide_parts(seeing) and self._sights.setdefault(seeing, form := Printed.of(seeing)) != form:
                raise RulesError(EQUAL_SIGHTS)
        event = Event(seat, options, None, seeing, self._log)
        is_fixed = (self._place[1] + seat) % self._players in self._shown.players
        if is_fixed or self._game.hidden or Feature.SEEING in self._features:
            earlier = [(index, each.seat, each.seeing) for index, each in enumerate(self.path) if each.seat != CHANCE]
            check_shown(self._game, earlier, seeing)
        if not is_fixed:
            return self._without_repeats(event)
        played, chances, rounded = self._shown.ask(self._place, events, earlier, (options, seat, seeing))
        self._rounded |= rounded
        by_index = dict(zip(played, chances, strict=True))
        event.chances = tuple([by_index.get(index, 0) for index in range(len(options))])
        event.ways = event.ways if self._every_option else tuple(played)
        return event

    def _without_repeats(self, event: Event) -> Event:
        """Where players may mix, the first copy of an option stands for all its copies, with their chances."""
        if self._may_mix and (firsts := first_alike(event.options)) != event.ways:
            event.ways = tuple(dict.fromkeys(firsts))
            if event.chances is not None:
                totals: list[Number] = [0] * len(firsts)
                for first, chance in zip(firsts, event.chances, strict=True):
                    totals[first] += chance
                event.chances = tuple(totals)
        return event

    def _branch(self, event: Event) -> Event:
        if len(self.path) > self._deepest:
            self._deepest = len(self.path)
            self._swelling.look()
        if self._watch and len(self.path) >= self._watch.events and self._watch.gives_up(self._progress()):
            self._stop = Status.CROWDED
            raise LeaveRules
        if len(self.path) >= MAX_EVENTS:
            raise runaway(f"has more than {MAX_EVENTS:,} chances and choices in a row")
        if len(event.options) > _WIDE:  # other games are spared the look at each call
            self.chance, self.choose = self._wide_chance, self._wide_choose  # type: ignore[method-assign]
        if type(event.ways) is not range:
            _skip_to_next_way(event)
        self._as_offered[len(self.path)] = event.options if len(event.options) > _WIDE else as_now(event.options)
        self.path.append(event)
        return event


def _as_given(argument: Any) -> tuple[Any, Any]:
    """A verb's argument, and what it holds if that can change."""
    if type(argument) is np.ndarray:
        return argument, (argument.shape, argument.tobytes())
    if type(argument) in (dict, Counter):
        return argument, ([*argument], [*argument.values()])
    return argument, argument.copy() if type(argument) in (list, set) else None


def _is_as_given(argument: Any, given: tuple[Any, Any]) -> bool:
    """Whether an argument surely has the same items as one that `_as_given` noted."""
    kind, (old, held) = type(argument), given
    if kind in (tuple, frozenset, str, range, type(None)):
        return argument is old or (kind is range is type(old) and argument == old)
    if argument is not old or held is None:
        return False
    return bool((argument if kind in (list, set) else _as_given(argument)[1]) == held)


def _skip_to_next_way(event: Event) -> None:
    """Give None as the child of each option up to the next of the event's ways."""
    at = bisect_left(event.ways, len(event.children))
    event.children += [None] * ((event.ways[at] if at < len(event.ways) else len(event.options)) - len(event.children))


def _alike(old: tuple[Any, ...], new: tuple[Any, ...]) -> bool:
    """Whether options are the same as on an earlier run."""
    return old is new or old == new or across_runs(old) == across_runs(new)

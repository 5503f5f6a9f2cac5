"""Show that what the rules change outside their position changes no step, by trying every case.

A *state* is the contents of the holders that a run may change. Every way through every step is run from the first
state, and again from each state that any run leaves at any of its events, until no new state turns up. A dict that is
only asked for single entries, and only gains entries that agree, has two states: as it was, and with them all.
"""

import copy
import io
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.errors import ZermeloError
from zermelo.model.reading import known
from zermelo.model.reading.snapshot import Holder, are_same, as_dict
from zermelo.model.tree import across_runs
from zermelo.rules.following import Guide
from zermelo.rules.game import Game, Position
from zermelo.rules.running import follow
from zermelo.support.tuning import Tuning

Way = tuple[Position, tuple[int, ...]]  # a position, and the index of each event among its options
_BYTES_PER_RUN = 10  # a state that is so much longer than the first counts as one more state


class Matters(Exception):
    """The state makes a difference, or there are too many cases to tell."""


class StateTrial:
    """Tries one game's states. `positions` have been tried, and the holders in `changed` were seen to change."""

    def __init__(
        self,
        game: Game,
        holders: list[Holder],
        objects: dict[int, Any],
        is_by_key: Callable[[Holder], bool],
        tuning: Tuning,
    ) -> None:
        """`objects` are there before any run, by id."""
        self._game, self._objects, self._tuning = game, objects, tuning
        self.growing = [each for each in holders if is_by_key(each)]
        self._others = [each for each in holders if each not in self.growing]
        self._first = [each.recorded for each in self.growing]
        self._entries: list[dict[Any, Any]] = [{} for _ in self.growing]
        self._noted = list(self._first)  # what each of those dicts held when its entries were last checked
        self._states = [self._frozen([each.recorded for each in self._others])]  # in the order in which they turned up
        self._depths = {self._states[0]: 0}  # how many runs in a row it took to come to each
        self._depth = 0  # of the state that the current run began in
        self._growth = 0  # the bytes by which all the states are longer than the first
        self._seen: dict[Way, Any] = {}
        self.positions: set[Position] = set()
        self.changed: set[Holder] = set()

    def extend(self, start: Position) -> None:
        """Try all that can follow a position. Raises `Matters`."""
        holders = self.growing + self._others
        before = [each.read() for each in holders]
        try:
            for way in self._ways(start):
                self._seen[way] = self._run(way, self._states[0], is_full=False)
            for state in self._states:  # grows as it goes
                for is_full in (False, True) if self.growing else (False,):
                    if any(self._run(way, state, is_full) != seen for way, seen in self._seen.items()):
                        raise Matters
        except (ZermeloError, TypeError, ValueError):
            raise Matters from None
        finally:
            for holder, held in zip(holders, before, strict=True):
                holder.restore(held)

    def is_in_tried_state(self) -> bool:
        """Whether the holders are now as some run has left them."""
        try:
            return self._frozen([each.read() for each in self._others]) in self._depths
        except Matters:
            return False

    def _ways(self, start: Position) -> Iterator[Way]:
        """Each way that can follow a position. The caller runs each, and what it finds shows the next."""
        pending: list[Way] = [(start, ())]
        self.positions.add(start)
        while pending:
            position, indices = way = pending.pop()
            yield way
            widths, ending = self._last
            for depth in range(len(indices), len(widths)):
                taken = (*indices, *[0] * (depth - len(indices)))
                pending += [(position, (*taken, index)) for index in range(1, widths[depth])]
            if ending is not None and ending not in self.positions:
                self.positions.add(ending)
                pending.append((ending, ()))

    def _run(self, way: Way, state: bytes, is_full: bool) -> Any:
        """All that one run shows. The states that it passes through are noted."""
        if len(self._seen) * (len(self._states) + self._growth / _BYTES_PER_RUN) > self._tuning.state_trial_runs:
            raise Matters
        self._depth = self._depths[state]
        if self._depth > self._tuning.state_trial_depth:
            raise Matters
        for holder, held in zip(self._others, _Thawing(io.BytesIO(state), self._objects).load(), strict=True):
            if not are_same(holder.read(), held):
                holder.restore(held)
        for at, (holder, entries) in enumerate(zip(self.growing, self._entries, strict=True)):
            holder.restore(self._first[at])
            if is_full:
                is_constant = known.ATOMS.issuperset(map(type, entries.values()))
                dict.update(
                    holder.target,
                    entries if is_constant else zip(entries, copy.deepcopy([*entries.values()]), strict=True),
                )
            self._noted[at] = holder.read()
        guide = _Indices(way[1], self._note_state)
        ending, log, _ = follow(self._game, way[0], guide)
        self._note_state()
        assert ending is not None
        self._last = [len(each[0]) for each in guide.offers], ending.position
        return across_runs((*guide.offers, tuple(ending), log))

    def _note_state(self) -> None:
        if (state := self._frozen([each.read() for each in self._others])) not in self._depths:
            self._growth += max(0, len(state) - len(self._states[0]))
            self._states.append(state)
            self._depths[state] = self._depth + 1
        self.changed.update(each for each in {*self._others, *self.growing} - self.changed if each.has_changed())
        for at, (holder, entries) in enumerate(zip(self.growing, self._entries, strict=True)):
            if are_same(held := holder.read(), self._noted[at]) and known.ATOMS.issuperset(
                map(type, holder.target.values())
            ):
                continue
            old, self._noted[at] = as_dict(self._first[at]), held
            if not old.keys() <= holder.target.keys():
                raise Matters
            for key, value in holder.target.items():
                if key not in old and key not in entries:
                    entries[key] = copy.deepcopy(value)
                earlier = old[key] if key in old else entries[key]
                if earlier is not value and earlier != value:
                    raise Matters

    def _frozen(self, contents: list[list[Any]]) -> bytes:
        freezing = _Freezing(written := io.BytesIO())
        freezing.objects, freezing.fast = self._objects, True
        try:
            freezing.dump(contents)
        except (pickle.PicklingError, AttributeError, TypeError, ValueError):
            raise Matters from None
        return written.getvalue()


class _Indices(Guide):
    """Takes the options with the given indices and then the first of each event, and notes what is offered."""

    def __init__(self, indices: tuple[int, ...], at_event: Callable[[], None]) -> None:
        self._indices, self._at_event = indices, at_event
        self.offers: list[tuple[Any, ...]] = []

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int:
        self._at_event()
        depth = len(self.offers)
        self.offers.append((options, chances, seat, seeing))
        return self._indices[depth] % len(options) if depth < len(self._indices) else 0


class _Freezing(pickle.Pickler):
    """Writes the objects that runs have made, and only the ids of those that were there before."""

    objects: dict[int, Any]

    def persistent_id(self, value: Any) -> int | None:
        return id(value) if id(value) in self.objects else None


class _Thawing(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, objects: dict[int, Any]) -> None:
        super().__init__(file)
        self._objects = objects

    def persistent_load(self, key: int) -> Any:
        return self._objects[key]

"""Run the rules once for each case that follows a shared part, and not once for each way.

`points/cutting/splitting.py` says what openings and cases are. A *table* is the graph from the part's exits, through
their openings, to the cases. Positions that agree in the variables that the openings read have the same table, which is
worked out when the first of them needs it. Where no table can be made, the part leads to its exits as it does without
tables.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from zermelo.errors import ZermeloError
from zermelo.graph.effects import NOTHING
from zermelo.model.compiled.chunks import ChunkMoves, Expander
from zermelo.model.compiled.packer import Packer
from zermelo.model.marks import unmarked
from zermelo.model.models import Models, compile_model
from zermelo.model.obstacles import CannotCompile, CannotMerge, CannotStage, Miscompiled
from zermelo.model.points.cutting.states import SAME
from zermelo.model.points.game import Fan
from zermelo.model.points.model import PointModel
from zermelo.support.kernel import Array
from zermelo.support.tuning import Tuning


class Cases:
    """Makes `compiled`, a model in which each shared part of `entries` leads straight to its cases.

    `keep` is given each new table, as one step whose first event has an edge for each exit, and whose positions are the
    cases in order. It gives the table's number, from 1. The event that stands for the part has one edge for each case,
    after a first edge that only counts that number in the tally `TABLE`.
    """

    def __init__(
        self,
        models: Models,
        entries: Collection[int],
        tuning: Tuning,
        objects: Sequence[Any],
        keep: Callable[[ChunkMoves], int],
    ) -> None:
        self.branching = 0  # who has had an event with several ways in a table, as in `Part.branching`
        self._keep, self._tuning, self._edges = keep, tuning, 0
        every_split = models.splits(tuning)
        self._splits = splits = {entry: every_split[entry] for entry in entries}
        game = models.points(skips_parts=True).game.with_splits(every_split.values())
        self._game, self._tables = game, dict[tuple[Any, ...], tuple[int, ...]]()
        self._cases: list[tuple[Any, ...]] = []  # each is a cut's number, and its variables that are not carried
        self._numbers: dict[bytes, int] = {}  # of the cases, by their packed keys
        self._labels = np.zeros(0, np.int32)  # the index in `compiled` of each label of the openings

        def model(fans: dict[int, Fan], cuts: set[int]) -> PointModel:
            return PointModel(game.fanning(fans, cuts), models.strategies, models.tracks_players, models.parts)

        openings = {number for split in splits.values() for number in split.openings.values()}
        rests = {cut.number for split in splits.values() for cut in split.cuts} - openings
        to_exits = {entry: self._to_exits(entry) for entry in entries}
        to_cases = {
            entry: Fan(splits[entry].read, partial(self._table, entry), self._cases.__getitem__) for entry in entries
        }
        self.compiled = compile_model(model(to_cases, rests | game.resumed), tuning, objects)
        self._openings = compile_model(model(to_exits, openings), tuning)
        self._expander = Expander(self._openings, self._openings.game, is_staged=False)
        self._packer = Packer(self._openings.heap, self._openings.start, None)

    @property
    def rounded(self) -> bool:
        """Whether a chance in a table was rounded."""
        return self._openings.rounded

    def _to_exits(self, entry: int) -> Fan:
        exits = [self._game.states.thaw(state)[0] for state in self._game.jumps[entry][1]]
        heads = [(self._splits[entry].openings[cut], *values) for cut, *values in exits]
        return Fan((), lambda _: tuple(range(len(heads))), heads.__getitem__)

    def _table(self, entry: int, read: tuple[Any, ...]) -> tuple[int, ...]:
        """The negative of a table's number, then the numbers of its cases; or nothing, if there is no table."""
        if (key := (entry, *read)) not in self._tables:
            try:
                self._tables[key] = self._new_table(entry, read)
            except Miscompiled as error:
                raise CannotMerge(str(error).rstrip(".")) from None
            except (ZermeloError, CannotMerge, CannotCompile, CannotStage):
                self._tables[key] = ()  # a true fault is met again without the table
        return self._tables[key]

    def _new_table(self, entry: int, read: tuple[Any, ...]) -> tuple[int, ...]:
        game, split, tuning = self._game, self._splits[entry], self._tuning
        if self._edges > tuning.most_table_edges or len(self._cases) > tuning.most_cases:
            return ()
        if _holds_alias(read) or (split.needs_constants and game.states.thaw(read)[1]):
            return ()
        values = dict(zip(split.read, read, strict=True))
        state = (entry, *map(values.get, range(1, 1 + game.cuts[entry].carried)))
        if (words := self._packer.words((*game.blank, state))) is None:
            return ()
        chunk = self._expander.expand_packed(words)
        cases = [self._numbers.get(row.tobytes()) or self._new_case(row) for row in chunk.keys]
        moves = chunk.numbered(np.arange(len(cases), dtype=np.int32))
        if not all(cases) or (label := self._own_labels()[moves.label]).min() < 0:
            return ()
        self.branching, self._edges = self.branching | chunk.branching, self._edges + len(label)
        return -self._keep(moves._replace(label=label)), *(number - 1 for number in cases)

    def _new_case(self, row: Array) -> int:
        """1 more than the number of a packed case, or 0 if something in it can change."""
        state: Any = self._packer.key(row)[-1]
        values, can_change = self._game.states.thaw(state[: -self._game.cuts[state[0]].carried])
        if can_change:
            return 0
        self._cases.append(tuple(values))
        return self._numbers.setdefault(row.tobytes(), len(self._cases))

    def _own_labels(self) -> Array:
        """The index in `compiled` of each label of the openings; -1 for one with an effect, which no table holds."""
        if new := unmarked(self._openings.labels.table[len(self._labels) :]):
            indices = [self.compiled.labels.index(*label) if label.effect == NOTHING else -1 for label in new]
            self._labels = np.append(self._labels, np.array(indices, np.int32))
        return self._labels


def _holds_alias(frozen: Any) -> bool:
    """Whether part of a state names an object by its place in the whole state, and so cannot be read alone."""
    return frozen == SAME or (type(frozen) is tuple and any(map(_holds_alias, frozen)))

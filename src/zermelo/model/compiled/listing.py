"""The compiled model's own breadth-first listing of a game, in which the search and the rules are one kernel.

It builds the very graph that `explore/plain.py` would, with no return to Python between positions.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Key, Keys, ListedKeys
from zermelo.graph.network import Network
from zermelo.graph.twins import without_twins
from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.model.compiled.keys import PackedKeys
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import search
from zermelo.model.compiled.machine.chances import label_chances
from zermelo.model.compiled.model import CompiledModel
from zermelo.model.compiled.set_orders import SetOrders
from zermelo.model.features import Status
from zermelo.model.obstacles import CannotCompile
from zermelo.rules.game import Game

_EDGES_BETWEEN_PAUSES = 4_096
_CHECKED_STEPS, _CHECKED_EDGES = 100, 1_000  # how much of the graph is run as plain Python too


class CompiledListing:
    """Lists a game in machine code. Unless told to `insist`, raises `CannotCompile` if Python does most of the work.

    `check_growth` is shown each position whose rules put a question to Python, as those with long numbers do.
    """

    def __init__(
        self, model: CompiledModel, starts: list[Key], insist: bool, check_growth: Callable[[Key], None]
    ) -> None:
        self.model, self._insist, self._check_growth = model, insist, check_growth
        self._starts = list(dict.fromkeys(starts))
        self._begin()

    def _begin(self) -> None:
        self.keys = self._machine = machine = self.model.machine
        self._registers = machine.registers
        for key in self._starts:
            machine.add(key)
        machine.registers[at.LAYER_END] = len(machine)
        self._orders = SetOrders(self.model.plain, machine, self._starts)
        self._next_pause = 0
        self._last_checked = -1

    @property
    def edges(self) -> int:
        return int(self._registers[at.EDGES])

    @property
    def depth(self) -> int:
        """How many steps from the start the listing has come."""
        return int(self._registers[at.LAYERS])

    @property
    def explored(self) -> int:
        """How many positions have had their steps listed."""
        return int(self._registers[at.CURSOR])

    @property
    def branching(self) -> int:
        """A bit mask of who has had an event with several ways: bit 0 for chance, then a bit for each seat."""
        return int(self._registers[at.BRANCHING])

    @property
    def reads_weights(self) -> bool:
        """Whether the kernels work out chances themselves, because most positions have new ones."""
        return bool(self._registers[at.READS_WEIGHTS])

    @property
    def asks_often(self) -> bool:
        """Whether so much has gone to Python that the listing is, so far, as slow as a plain one."""
        tuning = self.model.tuning
        return len(self.model.memo) >= max(tuning.search_look_answers, self.edges / tuning.edges_per_answer)

    @property
    def has_plain_keys(self) -> bool:
        """Whether, so far, positions are equal just when they are packed alike."""
        return not (self._orders.seen or self._registers[[at.TWINS, at.HOLDS_OBJECTS]].any())

    def run(self) -> Status:
        """Go on until every position's step is listed, or until it is time to pause."""
        model, machine, registers = self.model, self._machine, self._registers
        while model.stop is None:
            if (status := machine.run(search.SEARCH)) == at.DONE:
                return Status.DONE
            model.tend_code(machine)
            if not registers[at.PARTS_TWINS] and (status == at.NEEDS_PYTHON or model.memo.may_see_booleans()):
                if registers[at.TWINS]:  # 0 and False have been merged, though Python may tell them apart
                    model.begin()
                    model.machine.registers[at.PARTS_TWINS] = 1
                    self._begin()
                    return Status.PAUSED
                registers[at.PARTS_TWINS] = 1
            if status == at.NEEDS_ROOM:
                machine.make_room()
            elif status != at.PAUSED:
                self._help(status)
            is_due = self.edges >= self._next_pause or len(model.memo) == model.tuning.search_look_answers
            if model.stop is None and (status in (at.PAUSED, at.NEEDS_ROOM) or is_due):
                self._next_pause = self.edges + _EDGES_BETWEEN_PAUSES
                return Status.PAUSED
        return model.stop

    def _help(self, status: int) -> None:
        model, machine, tuning = self.model, self._machine, self.model.tuning
        if not machine.asks_for_label and self._last_checked != self.explored:
            self._last_checked = self.explored
            self._check_growth(machine[self.explored])
        if status == at.NEEDS_ANSWER:
            model.answer(machine, self._orders.field_set)
            if model.has_many_lotteries(self.edges):
                machine.work_out_chances()
            elif self.branching < 2 and model.has_many_labels(self.edges):  # with choices, stages may soon take over
                machine.keep_chances_apart()
            model.fit_labels()
        else:
            model.redo(machine, self._orders.key(self.explored), machine.add)
        if self._insist:
            return
        if len(model.memo) > tuning.free_answers + self.edges / tuning.edges_per_answer:
            place = model.questions.most_common(1)[0][0]
            raise CannotCompile(
                f"{place}: Python has to work out new {model.asked_about.get(place, 'values')} very often."
            )
        most_redone = tuning.free_redone_steps + self.explored / tuning.steps_per_redone
        if status == at.NEEDS_PYTHON and model.redone_at.total() > most_redone:
            place = model.redone_at.most_common(1)[0][0]
            raise CannotCompile(f"{place}: most steps have to be redone in Python.")

    def moves_so_far(self) -> ChunkMoves:
        """The moves from the positions that have been explored. Any points inside steps are taken for positions."""
        arrays, done, count = self._machine.arrays, self.explored, len(self._machine)
        nodes = arrays[at.ROOT][done] if self._registers[at.START] else self._registers[at.NODES]
        first = arrays[at.FIRST][: nodes + 1]
        shape = arrays[at.ROOT][:done], first, arrays[at.CHOOSER][:nodes], arrays[at.TARGET][: first[-1]]
        return ChunkMoves(*shape, arrays[at.LABEL][: first[-1]].astype(np.int32), ~np.arange(count, dtype=np.int32))

    def abandon(self) -> None:
        """Free what has been listed."""
        self._machine.drop_graph()

    def graph(self) -> Graph:
        """The graph, which ends the listing. Some steps are run as plain Python too, to guard against the compiler."""
        model, machine, seen, checked = self.model, self._machine, self._orders.seen, 0
        explored = self.explored
        frontier = machine.add_stubs() if explored < len(machine) else None
        label_chances(machine, model.labels)
        for number in range(explored - 1, -1, -1 - explored // _CHECKED_STEPS):
            checked += model.check_step(machine, number, seen.get(number) or machine[number])
            if checked > _CHECKED_EDGES:
                break
        holds_objects, has_twins = self._registers[at.HOLDS_OBJECTS], self._registers[[at.TWINS, at.PARTS_TWINS]].all()
        listed = None
        # The few positions whose frozensets must keep their order do not call for a list of all the points.
        if holds_objects or (seen and (has_twins or not model.has_points)):
            listed = [seen.get(number) or machine[number] for number in range(len(machine))]
        graph = self._linked(packed := self._packed(), listed, frontier)
        if listed is not None:
            return _with_listed_keys(graph, model.game, listed)
        if has_twins:
            return _without_packed_twins(graph, model.game, packed)
        return replace(graph, keys=_WithOrderedSets(packed, seen)) if seen else graph

    def _packed(self) -> PackedKeys:
        machine = self._machine
        machine.run(search.LINK)
        machine.drop_table()
        if self.edges < self.model.tuning.narrow_label_edges:
            machine.widen_labels()
        count, masks, items = len(machine), machine.arrays.get(at.MASKS), len(self._starts[0])
        return PackedKeys(
            machine.arrays[at.KEYS][:count], None if masks is None else masks[:count], machine.heap.atoms(), items
        )

    def _linked(self, packed: PackedKeys, listed: list[Key] | None, frontier: int | None) -> Graph:
        model, arrays, nodes, edges = self.model, self._machine.arrays, self._registers[at.NODES], self.edges
        return Graph(
            origin=Origin.of(model.game),
            network=Network(arrays[at.FIRST][: nodes + 1], arrays[at.TARGET][:edges]),
            chooser=arrays[at.CHOOSER][:nodes],
            label=arrays[at.LABEL][:edges],
            labels=model.labels.table,
            keys=packed,
            root=arrays[at.ROOT][: len(packed)],
            tracks_players=model.tracks_players,
            rounded=model.rounded,
            has_payoffs=model.ends_in_payoffs(model.labels.table, listed or self._machine),
            engine="compiled",
            frontier=frontier,
        )


class _WithOrderedSets:
    """Packed keys, except for the positions whose frozensets Python has built in their true order."""

    def __init__(self, packed: Keys, built: dict[int, Key]) -> None:
        self._packed, self._built = packed, built

    def __len__(self) -> int:
        return len(self._packed)

    def __iter__(self) -> Iterator[Key]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Key:
        return self._built.get(number) or self._packed[number]

    def find(self, key: Key) -> int | None:
        return self._packed.find(key)


def _with_listed_keys(graph: Graph, game: Game, listed: list[Key]) -> Graph:
    """`graph` with its keys as Python objects: for those that only Python can compare, or whose sets keep an order."""
    keys = ListedKeys(listed)
    if len(keys) == len(listed):
        return replace(graph, keys=keys)
    first_met: dict[Key, int] = {}
    numbers = [first_met.setdefault(key, number) for number, key in enumerate(listed)]
    return without_twins(graph, game, listed, np.array(numbers), keys)


def _without_packed_twins(graph: Graph, game: Game, keys: PackedKeys) -> Graph:
    rows = np.ascontiguousarray(keys.words).view(f"V{8 * keys.words.shape[1]}").ravel()
    _, firsts, which = np.unique(rows, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    masks = None if keys.masks is None else keys.masks[kept]
    return without_twins(graph, game, keys, firsts[which], PackedKeys(keys.words[kept], masks, keys.atoms, keys.items))

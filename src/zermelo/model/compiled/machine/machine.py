"""The memory of one compiled search: its registers, its growing graph, and the positions that it has found."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zermelo.graph.graph import CHANCE
from zermelo.graph.keys import Key
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import packing, search
from zermelo.model.compiled.machine.heap import Heap
from zermelo.model.compiled.machine.keys import KeyReader
from zermelo.model.compiled.machine.questions import FIRST_CREDIT
from zermelo.model.obstacles import CannotCompile
from zermelo.rules.game import Game, brief
from zermelo.rules.turn import MAX_EVENTS
from zermelo.support.growing import enlarged
from zermelo.support.kernel import Array

_ARENA_WORDS = 1 << 21
_FULLEST_TABLE = 0.78
# Sizes between these are skipped: the allocator would keep such arrays after they are freed.
_SMALL_ARRAY, _LARGE_ARRAY = 100_000, 9_000_000
_KINDS = {at.ROOT: np.int32, at.FIRST: np.int32, at.CHOOSER: np.int16, at.TARGET: np.int32, at.LABEL: np.int8}


class Machine(KeyReader):
    """The memory in which one thread runs compiled rules."""

    answers = 0  # how many of Python's answers this machine has been shown, where several machines share them

    def __init__(self, game: Game, tracks_players: bool, heap: Heap | Sequence[Any] = ()) -> None:
        super().__init__(heap or (None, None), _ARENA_WORDS)
        self.game, registers = game, self.registers
        self.arrays |= {register: np.zeros(0, kind) for register, kind in _KINDS.items()}
        self.arrays |= {at.KEYS: np.zeros((0, 1), np.int64), at.TABLE: np.zeros(0, np.int64)}
        registers[[at.FIELDS, at.PLAYERS, at.TRACKS]] = len(game.fields), game.players, tracks_players
        self.install(at.RESULTS, np.zeros(1 << at.RESULT_BITS, np.int32))
        self.install(at.STORE, np.empty(at.STORE_WORDS, np.int64))
        registers[at.STORE_TOP] = registers[at.STORE]
        registers[at.WIDTH] = registers[at.NODES] = 1
        registers[at.QUANTUM] = search.WORK_BETWEEN_PAUSES
        registers[at.CONSTANTS : at.CREDITS] = at.TRAP
        registers[at.CREDITS : at.CREDITS + at.MAX_CREDITS] = FIRST_CREDIT
        self.make_room()
        self.arrays[at.CHOOSER][0] = CHANCE

    def drop_table(self) -> None:
        """Free the hash table, once the search is over."""
        del self.arrays[at.TABLE], self.arrays[at.STORE]
        self.registers[at.TABLE] = 0

    def drop_graph(self) -> None:
        """Free all but what the heap needs, once stages have taken over."""
        self.arrays = {at.ARENA: self.arrays[at.ARENA]}

    def prepare_for_chunks(self, has_points: bool, stage_rule: int, new_objects: int) -> None:
        """From now on, search only the positions that are loaded."""
        self.widen_labels()
        self.install(at.STAGES, np.zeros(len(self.arrays[at.ROOT]), np.int64))
        self.registers[[at.HAS_POINTS, at.STAGE_RULE, at.NEW_OBJECTS]] = has_points, stage_rule, new_objects

    def load(self, keys: Array, likely: Array) -> None:
        """Start afresh on a chunk of packed positions, with room for the `likely` keys, nodes and edges of each."""
        registers, (count, width) = self.registers, keys.shape
        self.arrays[at.TABLE].view(np.uint8).fill(0)
        registers[at.SIZES], registers[at.WANTS_WIDTH] = count * likely, width
        self.make_room()
        while len(self) + at.BATCH_SIZE >= registers[at.KEY_ROOM]:
            self.make_room()
        registers[at.SIZES], registers[at.CURSOR] = (count, 1, 0), 0
        registers[[at.SOURCES, at.LAYER_END]] = count
        self.arrays[at.KEYS][:count, :width], self.arrays[at.KEYS][:count, width:] = keys, 0

    @property
    def asks_for_label(self) -> bool:
        """Whether the machine has run a whole way, and has stopped to ask for the label of its last edge."""
        return bool(self.registers[at.MISSED] and self.registers[at.QUESTION] == at.LABEL_OF_LEAF)

    def widen_labels(self) -> None:
        """Give each edge's label four bytes in place of one."""
        if not self.registers[at.WIDE_LABELS]:
            self.registers[at.WIDE_LABELS] = 1
            self.install(at.LABEL, self.arrays[at.LABEL].astype(np.int32))

    def work_out_chances(self) -> None:
        """Have the kernels read simple weights themselves from now on."""
        self.registers[at.READS_WEIGHTS] = 1
        self.keep_chances_apart()

    def keep_chances_apart(self) -> None:
        """Keep the chance beside each edge from now on, so that Python is not asked for its pairing with an effect."""
        if at.WEIGHTS not in self.arrays:
            self.install(at.WEIGHTS, np.zeros(len(self.arrays[at.LABEL]), np.int64))

    def add(self, key: Key, stage: int = 0) -> int:
        """A position's number, adding it if it is new."""
        if len(self) >= self.registers[at.KEY_ROOM]:
            self.make_room()
        number = self._look_up(search.ADD, key, stage)
        if number == -1 - packing.TOO_WIDE:
            self.make_room()
            return self.add(key, stage)
        if number < 0:
            raise CannotCompile(
                f"{self.game.source}: a compiled position holds a few hundred numbers, strings, None and members of "
                "enums, in tuples, lists, sets, dicts, named tuples and frozen dataclasses, "
                f"but play reaches {brief(self.game.describe(key))[1:-1]}."
            )
        return number

    def abandon_step(self) -> None:
        """Take back the nodes of the step that is under way."""
        registers = self.registers
        registers[at.NODES] = self.arrays[at.ROOT][registers[at.CURSOR]]
        registers[at.EDGES] = self.arrays[at.FIRST][registers[at.NODES]]
        registers[at.EVENTS : at.LOG] = registers[at.START] = registers[at.KNOWN] = 0

    def append_step(self, chooser: list[int], degree: list[int], target: list[int], label: list[int]) -> None:
        """Add the step that Python has laid out for the position at the cursor."""
        registers, arrays = self.registers, self.arrays
        node, edge = int(registers[at.NODES]), int(registers[at.EDGES])
        registers[at.NODES], registers[at.EDGES] = node + len(chooser), edge + len(target)
        self.make_room()
        arrays[at.CHOOSER][node : node + len(chooser)] = chooser
        arrays[at.FIRST][node + 1 : node + 1 + len(degree)] = edge + np.cumsum(degree)
        arrays[at.TARGET][edge : edge + len(target)] = target
        arrays[at.LABEL][edge : edge + len(label)] = label
        if at.WEIGHTS in arrays:
            arrays[at.WEIGHTS][edge : edge + len(label)] = 0
        for seat in {seat for seat, ways in zip(chooser, degree, strict=True) if ways > 1}:
            registers[at.BRANCHING] |= 1 << min(62, seat + 1)
        registers[at.CURSOR] += 1

    def add_stubs(self) -> int:
        """Give each unexplored position a step that ends at once and does nothing. Returns the first of their nodes."""
        if self.registers[at.START]:
            self.abandon_step()
        node, number = self.registers[[at.NODES, at.CURSOR]].tolist()
        count = len(self) - number
        self.append_step([CHANCE] * count, [1] * count, [0] * count, [0] * count)
        self.arrays[at.ROOT][number : len(self)] = np.arange(node, node + count)
        return node

    def make_room(self) -> None:
        """Enlarge whatever is full, or too narrow for the last position."""
        registers, arrays = self.registers, self.arrays
        if (wanted := max(registers[at.EDGES], registers[at.WANTS_EDGES])) >= registers[at.EDGE_ROOM]:
            self._grow(at.EDGE_ROOM, wanted, at.TARGET, at.LABEL, *[at.WEIGHTS] * (at.WEIGHTS in arrays))
        if (wanted := registers[at.NODES] + MAX_EVENTS + 1) >= registers[at.NODE_ROOM]:
            self._grow(at.NODE_ROOM, wanted, at.FIRST, at.CHOOSER)
        if registers[at.WANTS_MASKS] and at.MASKS not in arrays:
            self.install(at.MASKS, np.zeros(len(arrays[at.KEYS]), np.int64))
        if registers[at.WIDTH] < registers[at.WANTS_WIDTH] <= at.MAX_WIDTH:
            registers[at.WIDTH] = registers[at.WANTS_WIDTH]
            self._reshape(at.KEYS, len(arrays[at.KEYS]), registers[at.WIDTH])
        wanted = len(self) + at.BATCH_SIZE
        if wanted >= len(arrays[at.KEYS]):
            self._grow(at.KEY_ROOM, wanted, at.KEYS, at.ROOT, *{at.MASKS, at.STAGES} & arrays.keys())
        if wanted >= len(arrays[at.TABLE]) * _FULLEST_TABLE:
            old = arrays[at.TABLE]
            registers[at.TABLE_BITS] = max(12, registers[at.TABLE_BITS] + 1)
            self._new_table()
            self.run(search.REHASH, old.ctypes.data, len(old))
        registers[at.KEY_ROOM] = min(len(arrays[at.KEYS]) - 1, int(len(arrays[at.TABLE]) * _FULLEST_TABLE))

    def _new_table(self) -> None:
        self.install(at.TABLE, np.zeros(1 << int(self.registers[at.TABLE_BITS]), np.int64))

    def _grow(self, room: int, wanted: int, *registers: int) -> None:
        size = min(2 * int(wanted) + 4_096, 2**31 - 2)
        if size > _SMALL_ARRAY:
            size = max(size, _LARGE_ARRAY // int(self.registers[at.WIDTH] if room == at.KEY_ROOM else 1))
        self.registers[room] = size
        for register in registers:
            self._reshape(register, size + 1, *self.arrays[register].shape[1:])

    def _reshape(self, register: int, *shape: int) -> None:
        old = self.arrays[register]
        self.install(register, enlarged(old, min(len(old), len(self)) if register == at.KEYS else len(old), *shape))

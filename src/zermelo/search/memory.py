"""The memory of a search: its registers, its table of bounds and its stacks."""

from __future__ import annotations

import numpy as np

from zermelo.model import branches as row
from zermelo.search import alpha_beta, cycles, table
from zermelo.search import layout as at
from zermelo.support.kernel import Array
from zermelo.support.native.loading import loaded
from zermelo.support.tuning import Tuning

_FIRST_TABLE_BYTES, _TABLE_GROWTH = 1 << 18, 8
_FRESH_BUCKETS = 1 << 12  # which hold what one round adds
_FIRST_DEPTH, _ROW_WORDS_PER_DEPTH = 256, 64


class Memory:
    """The table starts small, so that a small search stays cheap, and stops growing at `Tuning.search_table_bytes`."""

    def __init__(self, tuning: Tuning) -> None:
        self.registers = registers = np.zeros(at.WORDS, np.int64)
        self.address, self._command = registers.ctypes.data, loaded(alpha_beta.command)[alpha_beta.command]
        self._arrays: dict[int, Array] = {}
        self._most_table_bytes = tuning.search_table_bytes
        self._table_bytes = min(_FIRST_TABLE_BYTES, self._most_table_bytes)
        self._depth = self._opened = _FIRST_DEPTH
        self._row_words = _FIRST_DEPTH * _ROW_WORDS_PER_DEPTH
        registers[[at.SAMPLE_FROM, at.SAMPLE_SHARE]] = tuning.sample_from_ways, tuning.sample_share
        self.width = 0
        self.widen(1)

    def install(self, register: int, array: Array) -> None:
        """Point a register at an array."""
        self._arrays[register] = array
        self.registers[register] = array.ctypes.data

    def borrow(self, owner: Memory, *registers: int) -> None:
        """Point some registers at the arrays of another search."""
        for register in registers:
            self.install(register, owner._arrays[register])

    def hand(self, rows: Array | None) -> None:
        """Give the kernel the rows of the step that it has stopped for, if Python has made them."""
        if rows is not None:
            self.install(at.HANDED, rows)
            self.registers[at.HANDED_COUNT] = len(rows)

    def write_aside(self, is_aside: bool) -> None:
        """Say whether new bounds go to the fresh table, so that the main one does not change."""
        self.registers[at.FRESH_BUCKETS], self.registers[at.FRESH] = _FRESH_BUCKETS, self._fresh.ctypes.data * is_aside

    def take_in(self, *writers: Memory) -> None:
        """Move into the table the bounds that some searches have written aside."""
        for writer in writers:
            self._command(self.address, alpha_beta.TAKE_IN, writer._fresh.ctypes.data, len(writer._fresh), self.width)

    def begin(self, words: list[int], goal: int) -> None:
        """Give up any test that is under way, and begin one of the key with these words."""
        self._command(self.address, alpha_beta.BEGIN, self._first_row(words), goal, 0)

    def bounds(self, words: list[int]) -> tuple[int, int]:
        """What the table holds of the key with these words. Any test that was under way must begin again."""
        bounds = self._command(self.address, alpha_beta.LOOK_UP, self._first_row(words) + 8 * row.KEY, 0, 0)
        return table.lower(bounds), table.upper(bounds)

    def _first_row(self, words: list[int]) -> int:
        self._rows[: row.KEY + self.width] = [0] * row.KEY + words + [0] * (self.width - len(words))
        return self._rows_address

    def run(self) -> int:
        """Go on with the test, and give why it has stopped."""
        return self._command(self.address, alpha_beta.RUN, 0, 0, 0)

    def source(self) -> Array:
        """The words of the key whose step the kernel has stopped for."""
        if self.registers[at.STATE] == at.SAMPLING:
            return self._arrays[at.SAMPLE_KEY]
        first = (int(self.registers[row.SOURCE]) - self._rows_address) // 8
        return self._rows[first : first + self.width]

    def goal(self) -> int:
        """The goal of the test that the kernel has stopped in."""
        return int(self._arrays[at.FRAMES][self.registers[at.DEPTH], at.GOAL])

    def first_step(self) -> tuple[Array, int]:
        """The rows of the finished first test, and the one by which its chooser has won it; or 0, if they have not."""
        frame, size = self._arrays[at.FRAMES][0].tolist(), row.KEY + self.width
        first, end, best = ((frame[each] - self._rows_address) // 8 for each in (at.STEP, at.CHOICES, at.BEST_BRANCH))
        return self._rows[first:end].reshape(-1, size), (best - first) // size * (frame[at.BEST] >= frame[at.AIM])

    def widen(self, width: int) -> None:
        """Take longer keys. A test that was under way must begin again."""
        old, self.width = self.width, width
        self.registers[at.WIDTH] = width
        self.install(at.SAMPLE_KEY, np.zeros(width, np.int64))
        self._fresh = np.zeros((_FRESH_BUCKETS * table.BUCKET, 1 + width), np.int64)
        self._new_stacks()
        self._new_table(old)

    def deepen(self) -> int:
        """Enlarge the stack that is full, and give the bytes of them all. The test must begin again."""
        if self.registers[at.DEPTH] + 2 >= self._depth:
            self._depth *= 4
        elif self.registers[at.OPENED] >= self._opened:
            self._opened *= 4
        else:
            self._row_words *= 4
        self._new_stacks()
        return self._rows.nbytes + sum(self._arrays[each].nbytes for each in (at.FRAMES, at.OPEN, at.CHAINS))

    def tend_table(self) -> None:
        """Enlarge the table if it is half full and may still grow."""
        is_crowded = 2 * self.registers[at.FILLED] > table.BUCKET * self.registers[at.BUCKETS]
        if is_crowded and self._table_bytes < self._most_table_bytes:
            self._table_bytes = min(_TABLE_GROWTH * self._table_bytes, self._most_table_bytes)
            self._new_table(self.width)

    def _new_table(self, old_width: int) -> None:
        old = self._arrays.get(at.TABLE)
        buckets = max(1, int(self._table_bytes) // (8 * table.BUCKET * (1 + self.width)))
        self.install(at.TABLE, np.zeros((buckets * table.BUCKET, 1 + self.width), np.int64))
        self.registers[[at.BUCKETS, at.FILLED]] = buckets, 0
        if old is not None:
            self._command(self.address, alpha_beta.REFILL, old.ctypes.data, len(old), old_width)

    def _new_stacks(self) -> None:
        registers = self.registers
        self._rows = np.empty(self._row_words, np.int64)
        self._rows_address = self._rows.ctypes.data
        self.install(at.FRAMES, np.empty((self._depth, at.FRAME_WORDS), np.int64))
        self.install(at.OPEN, np.empty((self._opened, cycles.KEY + self.width), np.int64))
        self.install(at.CHAINS, np.zeros(2 * self._opened, np.int64))
        registers[[at.MOST_DEPTH, at.MOST_OPENED, at.CHAIN_MASK]] = self._depth, self._opened, 2 * self._opened - 1
        registers[[at.OPENED, row.END_OF_ROOM]] = 0, self._rows_address + self._rows.nbytes

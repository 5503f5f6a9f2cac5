"""The value of every heap in a heap game such as Kayles, and the proof that the values repeat for ever.

Let t be the most that a move takes. Without splits a value depends only on the last t, so one repeated window of t
proves a period. With splits, G(n + p) = G(n) for s <= n < 2s + p + t proves it for every n >= s >= 1 (Guy and Smith).

Splits make a heap cost time linear in its size. The sparse-space method avoids that: under a well-chosen mask few heaps
have a value of even parity, and a split of odd value needs one such "rare" heap. The mask only ever affects the speed.
"""

import numpy as np

from zermelo.errors import TooLarge
from zermelo.rules.heaps import Takes
from zermelo.sums.periods import Period, least, repeats
from zermelo.support.kernel import Array, kernel
from zermelo.support.progress import Report, silent
from zermelo.support.tuning import DEFAULT_TUNING, Tuning

MAX_HEAP = 20_000_000
MAX_WORK = 20_000_000_000  # moves looked at
_FIRST_BATCH = 64


class HeapValues:
    """Each heap's Grundy value; or, with `outcomes` and no splits, 1 where the mover wins and 0 where they lose."""

    def __init__(
        self,
        takes: Takes,
        outcomes: bool = False,
        misere: bool = False,
        compiled: bool = False,
        report: Report = silent,
        tuning: Tuning = DEFAULT_TUNING,
    ) -> None:
        self.takes, self.report, self._tuning = takes, report, tuning
        self.compiled = compiled  # whether the values come from Numba, as they do once the work is large
        self.values = np.zeros(0, np.int32)
        self.period: Period | None = None  # once it is proved
        self.work = 0
        self._rules = tuple(np.array(sorted(amounts), np.int64) for amounts in takes)
        self._outcomes, self._misere = outcomes, misere

    def __getitem__(self, heap: int) -> int:
        if heap >= len(self.values):
            if self.period is None:
                self.require(heap)
            if self.period is not None and heap >= len(self.values):
                heap = self.period.start + (heap - self.period.start) % self.period.length
        return int(self.values[heap])

    def within(self, heap: int, max_positions: int | None) -> int:
        """A heap's value, from no more heaps than the user allows."""
        if max_positions and heap >= max_positions:
            self.extend(int(max_positions) - 1, MAX_WORK)
            if self.period is None:
                raise TooLarge(
                    f"A heap of {heap:,} has more than {int(max_positions):,} positions. "
                    "Try a smaller one, or raise the limit with max_positions= (--max-positions)."
                )
        return self[heap]

    def require(self, heap: int) -> None:
        """Work out the values up to a heap, or until a period is proved. Refuses if neither is within the limits."""
        self.extend(min(heap, MAX_HEAP), MAX_WORK)
        if self.period is None and heap >= len(self.values):
            raise TooLarge(
                f"A heap of {heap:,} is out of reach: no period is proved by heap {len(self.values) - 1:,}, and the "
                f"limits are {MAX_HEAP:,} heaps and {MAX_WORK:,} moves looked at. Try a smaller one."
            )

    def extend(self, heap: int, work: int) -> None:
        """Work out the values up to a heap, but stop once a period is proved or `work` moves have been looked at."""
        while self.period is None and (done := len(self.values)) <= heap and self.work < work:
            size = min(heap + 1, max(_FIRST_BATCH, done + done // 2))
            values = np.concatenate([self.values, np.zeros(size - done, np.int32)])
            nothing, one_heap, two_heaps = self._rules
            self.compiled |= size * (1 + len(one_heap) + size * len(two_heaps)) > self._tuning.compile_after_heap_moves
            with_splits, without_splits = _COMPILED if self.compiled else _PLAIN
            if len(two_heaps):
                size, spent = with_splits(values, done, *self._rules, _rare_mask(self.values), work - self.work)
            else:
                size = min(size, done + 1 + (work - self.work) // (len(one_heap) + 1))
                spent = (size - done) * (len(one_heap) + 1)
                without_splits(values[:size], done, nothing, one_heap, self._outcomes, self._misere)
            self.values, self.work = values[:size], self.work + int(spent)
            self.period = self._proved()
            self.report(f"Heaps: {size:,}")

    def _proved(self) -> Period | None:
        lengths, starts = repeats(self.values)
        takes = self.takes
        # The empty heap follows the same rule as the others only in a subtraction game.
        first = starts if takes.nothing == takes.one_heap and not takes.two_heaps else np.maximum(starts, 1)
        needed = (2 if takes.two_heaps else 1) * (first + lengths) + max(takes.most, 1)
        return least(lengths, starts, needed <= len(self.values))


def _rare_mask(values: Array) -> int:
    """The mask under which the fewest values have even parity, by a Walsh-Hadamard transform of their counts."""
    bits = int(values.max(initial=1)).bit_length()
    balance = np.bincount(values, minlength=1 << bits).reshape((2,) * bits)
    for axis in range(bits):
        even, odd = np.take(balance, 0, axis), np.take(balance, 1, axis)
        balance = np.stack([even + odd, even - odd], axis)
    return int(balance.argmin())


def _without_splits(values: Array, done: int, nothing: Array, one_heap: Array, outcomes: bool, misere: bool) -> None:
    seen = np.full(len(one_heap) + 3, -1, np.int64)  # the last heap that had an option of each value
    clears = np.zeros(len(values), np.bool_)
    for amount in nothing:
        if amount < len(values):
            clears[amount] = True
    for heap in range(done, len(values)):
        can_move = clears[heap]
        if can_move:
            seen[values[0]] = heap
        for amount in one_heap:
            if amount >= heap:
                break
            seen[values[heap - amount]] = heap
            can_move = True
        value = 0
        while seen[value] == heap:
            value += 1
        values[heap] = 1 if (outcomes and value) or (misere and not can_move) else value


def _with_splits(
    values: Array, done: int, nothing: Array, one_heap: Array, two_heaps: Array, mask: int, allowance: int
) -> tuple[int, int]:
    """Fill in Grundy values from heap `done` on. Returns how many are known, and the moves looked at."""
    top = 2  # a power of two above every value so far, and so above every option's
    for heap in range(done):
        while top <= values[heap]:
            top *= 2
    common = np.zeros(8 * top, np.bool_)
    for value in range(1, len(common)):
        common[value] = common[value & (value - 1)] != (value & -value & mask != 0)
    seen = np.zeros(len(common), np.uint8)
    rare, rare_value = np.zeros(len(values), np.uint32), np.zeros(len(values), np.uint32)
    rares = work = 0
    for heap in range(1, len(values)):
        if heap >= done:
            if work >= allowance or top >= len(common):
                return heap, work
            seen[: top + 1] = 0
            for amount in nothing:
                if amount == heap:
                    seen[0] = 1
            for amount in one_heap:
                if amount < heap:
                    seen[values[heap - amount]] = 1
            for amount in two_heaps:
                rest, count = heap - amount, rares
                while count and rare[count - 1] >= rest:
                    count -= 1
                for index in range(count):
                    seen[rare_value[index] ^ np.uint32(values[np.uint32(rest - rare[index])])] = 1
                work += count
            # Every common option is now seen. The first one missing is the value, if all rare ones below it turn up.
            value = missing = 0
            while value < top and (seen[value] or not common[value]):
                missing += 1 - int(seen[value])
                value += 1
            for amount in two_heaps:
                rest, smaller = heap - amount, 1
                while missing and 2 * smaller <= rest:
                    option = np.uint32(values[np.uint32(smaller)] ^ values[np.uint32(rest - smaller)])
                    if not seen[option]:
                        seen[option] = 1
                        if option < value:
                            missing -= 1
                    smaller += 1
                work += smaller
            if missing:
                value = 0
                while seen[value]:
                    value += 1
            values[heap] = value
            work += top + len(one_heap)
            if value == top:
                top *= 2
        if not common[values[heap]]:
            rare[rares], rare_value[rares] = heap, values[heap]
            rares += 1
    return len(values), work


# A kernel compiles once its arrays are long, but these kernels' work is no array's length, so `extend` picks a pair.
_PLAIN = kernel(small=MAX_HEAP)(_with_splits), kernel(small=MAX_HEAP)(_without_splits)
_COMPILED = kernel(small=0)(_with_splits), kernel(small=0)(_without_splits)

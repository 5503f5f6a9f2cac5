"""A second search that works beside a long test, in such a way that nothing depends on the threads.

The leading search and its partner run in rounds of a fixed number of ways. During a round nobody writes to the table
that they share: each keeps its new bounds in a fresh table of its own, and both are copied in afterwards. So no
entry is read while it is written, and a round comes out the same on two threads as it does on one.
"""

from concurrent.futures import ThreadPoolExecutor

from zermelo.model import branches as row
from zermelo.model.branches import Brancher
from zermelo.search import layout as at
from zermelo.search import sharing
from zermelo.search.memory import Memory
from zermelo.support.native.loading import loaded
from zermelo.support.tuning import Tuning

_FROM_LEADER = [at.CODE, at.ENDLESS, at.IS_TIMED, at.MOST_SAMPLED, at.BUCKETS]
_FINDINGS = [at.HAS_CYCLES, at.OVERFLOWS]


class Partner:
    """Works beside the search in the `leader` memory, for as long as its keys keep their width."""

    def __init__(self, leader: Memory, brancher: Brancher, tuning: Tuning, threads: int) -> None:
        self._leader, self._brancher, self._tuning = leader, brancher, tuning
        self.memory = Memory(tuning)
        self.memory.widen(leader.width)
        self.memory.begin([], 0)
        self.memory.write_aside(True)
        self._pool = ThreadPoolExecutor(1, "zermelo") if threads > 1 else None
        self._hand_out = loaded(sharing.hand_out)[sharing.hand_out]
        self._has_room = True

    def close(self) -> None:
        """Wait for any round that an interrupt has left running."""
        if self._pool:
            self._pool.shutdown()

    def run_beside(self) -> int:
        """Go on with the leader's test for one round, and give why the leader has stopped."""
        leader, memory, registers = self._leader, self.memory, self.memory.registers
        if not (self._has_room and self._hand_out(leader.address, memory.address, self._tuning.fewest_shared_ways)):
            return leader.run()
        if (twin := self._brancher.twin()).width > memory.width:
            return at.PAUSED  # so that the leader takes the longer keys first
        memory.borrow(leader, at.TABLE, at.EDGES)
        registers[_FROM_LEADER], registers[at.MACHINE] = leader.registers[_FROM_LEADER], twin.machine
        registers[at.PAUSE_AT] = registers[at.WAYS] + leader.registers[at.PAUSE_AT] - leader.registers[at.WAYS]
        try:
            leader.write_aside(True)
            running = self._pool.submit(self._run) if self._pool else None
            status = leader.run()
            own_status = running.result() if running else self._run()
        finally:
            leader.write_aside(False)
        leader.registers[_FINDINGS] |= registers[_FINDINGS]
        leader.registers[at.POSITIONS] += registers[at.POSITIONS]
        registers[at.POSITIONS] = 0
        leader.take_in(leader, memory)
        if own_status == row.NEEDS_HELP:
            memory.hand(twin.help(memory.source()))
        elif own_status == row.NEEDS_ROOM:
            self._has_room = memory.deepen() <= self._tuning.search_stack_bytes
            memory.begin([], 0)
        return status

    def _run(self) -> int:
        """A method, so that a running thread keeps alive all that the kernel reads."""
        return self.memory.run()

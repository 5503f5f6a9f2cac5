"""Run tests of positions' scores: serve the kernel whenever it stops, and keep what it learns for the next test."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model import branches as row
from zermelo.model.branches import Brancher
from zermelo.model.marks import unmarked_effect
from zermelo.model.obstacles import CannotSearch
from zermelo.search import layout as at
from zermelo.search.layout import FAR
from zermelo.search.memory import Memory
from zermelo.search.partner import Partner
from zermelo.search.scores import TOO_FINE, Scoring
from zermelo.support.kernel import Array
from zermelo.support.tuning import Tuning

if TYPE_CHECKING:
    from zermelo.search.adviser import Adviser

_PLAIN_WAYS_BETWEEN_PAUSES = 2_000  # a few hundredths of a second


class Prover:
    """Tests the positions of one brancher. `look` is called now and then, and may raise to give a test up."""

    def __init__(
        self,
        brancher: Brancher,
        scoring: Scoring,
        tuning: Tuning,
        look: Callable[[], None],
        threads: int,
        adviser: Adviser | None = None,
    ) -> None:
        self.adviser, self._next_pause = adviser, 0
        self.brancher, self._scoring, self._tuning, self._look = brancher, scoring, tuning, look
        self._memory, self._threads = Memory(tuning), threads
        self._partner: Partner | None = None
        self.tested: Key | None = None  # the position of the latest test
        self._registers = registers = self._memory.registers
        registers[[at.CODE, at.MACHINE]] = brancher.code, brancher.machine
        registers[[at.ENDLESS, at.IS_TIMED]] = scoring.endless, not scoring.has_payoffs
        self._edges, self._labels = np.zeros((0, at.EDGE_WORDS), np.int64), 0
        self._take_labels()

    @property
    def ways(self) -> int:
        """How many ways through steps have been laid out, which is the measure of work. A partner's do not count."""
        return int(self._registers[at.WAYS])

    @property
    def positions(self) -> int:
        """How many times the step at a position has been searched."""
        return int(self._registers[at.POSITIONS])

    @property
    def has_cycles(self) -> bool:
        """Whether some line of play has come to a position twice."""
        return bool(self._registers[at.HAS_CYCLES])

    def test(self, key: Key, goal: int) -> int:
        """A bound on a position's score that decides whether it reaches the goal.

        A search that goes deep first can miss a quick win or loss. So it takes turns with tests for an end within a
        growing number of steps: at first, and for as long as it lasts where lines of play go round or are long.
        """
        tuning, may_be_quick = self._tuning, not self._scoring.has_payoffs and abs(goal) <= 1
        self.tested, ways, steps = key, tuning.first_turn_ways, 1
        while True:
            if_deep = ways > tuning.last_turn_ways or self.adviser is not None
            if (bound := self._run(key, goal, self.ways + ways if may_be_quick else math.inf, if_deep)) is not None:
                return bound
            until = self.ways + (ways if self._is_deep else ways // tuning.ways_per_quick_way)
            means = self._registers[at.MEAN_WAYS : at.PLAYED].copy()  # which short tests would spoil
            while steps < ways:
                win, loss = (self._run(key, quick, until) for quick in (FAR - steps, steps + 1 - FAR))
                if win is not None and win >= FAR - steps:
                    return win
                if loss is not None and loss <= steps - FAR:
                    return loss
                if win is None or loss is None:
                    break
                steps += 1 + steps // 4
            self._registers[at.MEAN_WAYS : at.PLAYED], ways = means, 3 * ways

    @property
    def _is_deep(self) -> bool:
        return self.has_cycles or bool(self._registers[at.DEEPEST] > self._tuning.deep_line_steps)

    def known(self, key: Key) -> tuple[int, int]:
        """The least and the greatest score that a position may have, by the table alone."""
        words = list(self.brancher.words(key))
        return self._memory.bounds(words) if len(words) <= self._memory.width else (-FAR, FAR)

    def _run(self, key: Key, goal: int, until: float, if_deep: bool = False) -> int | None:
        return self._test(list(self.brancher.words(key)), goal, until, if_deep)

    def _test(self, words: list[int], goal: int, until: float, if_deep: bool = False) -> int | None:
        """A test's bound, or None once the ways have passed `until`: with `if_deep`, only where play is long."""
        try:
            return self._serve(words, goal, until, if_deep)
        finally:
            self._drop_partner()

    def _serve(self, words: list[int], goal: int, until: float, if_deep: bool) -> int | None:
        memory, registers, brancher = self._memory, self._registers, self.brancher
        status, shares_from = row.NEEDS_ROOM, self.ways + self._tuning.partner_after_ways
        self._take_labels()
        while True:
            if brancher.width > memory.width:
                self._drop_partner()
                memory.widen(brancher.width)
                status = row.NEEDS_ROOM
            if status == row.NEEDS_ROOM:
                memory.begin(words, goal)
            is_bound = not if_deep or self._is_deep
            registers[at.PAUSE_AT] = min(self._next_pause, until) if is_bound else self._next_pause
            is_shared = status == at.PAUSED and brancher.code and self.ways >= shares_from
            status = self._run_with_partner() if is_shared else memory.run()
            if status == row.NEEDS_HELP:
                self._help()
                continue
            self._check()
            if status == at.DONE:
                return int(registers[at.RESULT])
            if status == at.PAUSED:
                if self.ways >= self._next_pause:
                    self._pause()
            elif memory.deepen() > 2 * self._tuning.search_stack_bytes:
                raise CannotSearch("its lines of play are too long, or go round through too many positions")
            if self.ways >= until and (not if_deep or self._is_deep):
                return None

    def _run_with_partner(self) -> int:
        self._partner = self._partner or Partner(self._memory, self.brancher, self._tuning, self._threads)
        status = self._partner.run_beside()
        self._take_labels()
        return status

    def _drop_partner(self) -> None:
        partner, self._partner = self._partner, None
        if partner:
            partner.close()

    def best_branch(self, words: list[int], goal: int) -> tuple[Array, int]:
        """The rows of the step at a key, and the one by which its chooser wins a test; or 0, if they lose it."""
        self._registers[at.NAMES_MOVE] = 1
        self._test(words, goal, math.inf)
        return self._memory.first_step()

    def goes_on(self, branch: Array) -> bool:
        """Whether a row leads to a position."""
        return not (branch[row.FIRST] or self._edges[branch[row.LABEL], at.ENDS])

    def _help(self) -> None:
        memory, brancher = self._memory, self.brancher
        if self.adviser is None:
            rows = brancher.help(memory.source())
        else:
            rows, self._registers[at.ADVISED] = self.adviser.rows(brancher, memory.source(), memory.goal())
        memory.hand(rows)
        self._take_labels()

    def _pause(self) -> None:
        registers, ways, tuning = self._registers, self.ways, self._tuning
        self._memory.tend_table()
        self.brancher.pause(ways)
        self._take_labels()
        if self.adviser is None:
            registers[at.MOST_SAMPLED] = min(ways // tuning.ways_per_sampled_way, tuning.most_sampled_ways)
        self._look()
        between = tuning.round_ways if self.brancher.code else _PLAIN_WAYS_BETWEEN_PAUSES
        self._next_pause = ways + min(between, 100 + ways // 2)

    def _take_labels(self) -> None:
        """Tell the kernel what each new label does."""
        table = self.brancher.labels.table
        if len(table) > len(self._edges):
            self._edges = np.resize(self._edges, (2 * len(table), at.EDGE_WORDS))
            self._memory.install(at.EDGES, self._edges)
        while self._labels < len(table):
            self._edges[self._labels] = self._scoring.edge(unmarked_effect(table[self._labels].effect))
            self._labels += 1

    def _check(self) -> None:
        if self._registers[at.OVERFLOWS]:
            raise CannotSearch(TOO_FINE)
        if self.has_cycles and (self._scoring.scores_on_the_way or self._scoring.total):
            raise CannotSearch("its play can go round for ever, and it scores on the way or shares out a total")

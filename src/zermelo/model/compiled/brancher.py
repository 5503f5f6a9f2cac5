"""Lay out steps for a search with compiled rules, whose keys are packed positions."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model import branches as row
from zermelo.model.branches import Brancher
from zermelo.model.compiled.machine import branching, records
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.machine import Machine
from zermelo.model.compiled.model import CompiledModel
from zermelo.model.compiled.packer import Packer
from zermelo.model.model import Watch
from zermelo.model.obstacles import CannotCompile, SeesOrder
from zermelo.support.kernel import Array
from zermelo.support.native.loading import loaded


class CompiledBrancher(Brancher):
    """Raises `CannotCompile` if a position does not pack, or, unless told to `insist`, if Python does most of the work.

    A packed frozenset has lost its order, so rules that could see that order raise `SeesOrder`. With `any_order` they
    run all the same, and their steps, which may then differ from the real ones, serve only as advice.
    """

    engine = "compiled"

    def __init__(
        self,
        compiled: CompiledModel,
        watch: Watch | None,
        check_growth: Callable[[Key], None],
        insist: bool,
        any_order: bool,
    ) -> None:
        super().__init__(compiled.plain, watch, check_growth)
        self.compiled, self.labels, self._insist = compiled, compiled.labels, insist
        self._packer = Packer(compiled.heap, compiled.start, None)
        self._any_order = any_order
        self._lay_out = loaded(branching.lay_out)[branching.lay_out]
        self.code = ctypes.cast(self._lay_out, ctypes.c_void_p).value or 0
        self._twin: CompiledBrancher | None = None
        self._ways = self._pauses = self._questions = self._redone = 0
        self._sees_order = False
        self._new_machine()

    def _new_machine(self) -> None:
        self._machine = machine = Machine(self.compiled.game, False, self.compiled.heap)
        machine.registers[[at.SOURCES, at.COUNT, at.ANY_ORDER]] = 1, 1, self._any_order
        self.machine, self.width = machine.registers.ctypes.data, 1
        self._update()

    def twin(self) -> CompiledBrancher:
        if self._twin is None:
            self._twin = copy(self)
            self._twin._new_machine()
        self._twin._ways = self._ways
        self._widen(self._twin.width)
        self._twin._widen(self.width)
        self._twin._update()
        return self._twin

    def words(self, key: Key) -> Sequence[int]:
        if (words := self._packer.words(key)) is None:
            raise CannotCompile(f"{self.model.game.source}: {self.model.game.describe(key)} cannot be packed.")
        self._widen(self._packer.width)
        self._update()
        return words[0].tolist()

    def help(self, source: Array) -> Array | None:
        compiled, machine, tuning, rows = self.compiled, self._machine, self.compiled.tuning, None
        if machine.registers[at.MISSED]:
            self._check_growth(machine[0])
            self._questions += 1
            if machine.answers == len(compiled.memo):  # else a twin's question may have been the same
                compiled.answer(machine, self._field_set)
            machine.registers[at.MISSED] = 0
        elif self.width < machine.registers[at.WANTS_WIDTH] <= at.MAX_WIDTH:
            self._widen(int(machine.registers[at.WANTS_WIDTH]))
        else:
            self._redone += 1
            compiled.note_redone(machine, key := machine[0])
            if frozenset in records.types_in(key) and not self._any_order:
                self._sees_order = True
            else:
                rows = self.rows(key)
        self._update()
        if self._sees_order:
            raise SeesOrder(f"{compiled.place(machine)}: the order of a frozenset in a field cannot be kept.")
        if not self._insist and (
            self._questions > tuning.free_answers + self._ways / tuning.edges_per_answer
            or self._redone > tuning.free_redone_steps + self._ways / tuning.searched_ways_per_redone
        ):
            raise CannotCompile(f"{compiled.place(machine)}: Python has to do most of the work.")
        return rows

    def _field_set(self, _: int, members: tuple[Any, ...]) -> frozenset[Any]:
        self._sees_order = not self._any_order
        return frozenset(members)

    def key(self, words: Array) -> Key:
        return self._packer.key(words)

    def pause(self, ways: int) -> None:
        self._ways, self._pauses = ways, self._pauses + 1
        self._update()
        if (
            self._pauses.bit_count() == 1 and not self._any_order
        ):  # a guard against a fault in the compiler, ever more rarely
            self._check_latest_step()

    def rest(self) -> None:
        self.compiled.code.wait()  # a process that forks must not find LLVM at work

    @property
    def rounded(self) -> bool:
        return self.compiled.rounded

    def new_objects(self) -> Iterable[Any]:
        holds_objects = any(each._machine.registers[at.HOLDS_OBJECTS] for each in (self, self._twin or self))
        return self.compiled.heap.field_objects() if holds_objects else ()

    def _widen(self, width: int) -> None:
        if width > self.width:
            self._machine.registers[at.WANTS_WIDTH] = self.width = width
            self._machine.make_room()

    def _update(self) -> None:
        self._machine.registers[at.SHARED_REGISTERS] = self.compiled.machine.registers[at.SHARED_REGISTERS]
        self._machine.answers = len(self.compiled.memo)
        self.compiled.tend_code(self._machine)

    def _check_latest_step(self) -> None:
        machine, game = self._machine, self.model.game
        if not machine.registers[at.START]:
            return
        expected = self.rows(key := machine[0])
        source, found = machine.arrays[at.KEYS][0].copy(), np.zeros_like(expected)
        order = np.array([source.ctypes.data, found.ctypes.data, found.ctypes.data + found.nbytes, 0])
        status = self._lay_out(self.machine, order.ctypes.data)
        machine.registers[at.MISSED] = 0
        if status == row.LAID_OUT and order[row.COUNT] > 2:  # two rows may stand for a win at once
            found[:, row.NAME] = expected[:, row.NAME]
            if not np.array_equal(found, expected):
                raise CannotCompile(f"{game.source}: compiled and plain rules disagree at {game.describe(key)}.")

"""The model that runs the rules as machine code, and leaves to Python whatever the machine cannot do exactly."""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from zermelo.graph.effects import NOTHING, Labels
from zermelo.graph.keys import Key
from zermelo.model.compiled.chunks import Expander
from zermelo.model.compiled.compiler import library, verbs
from zermelo.model.compiled.compiler.calls import Compiler
from zermelo.model.compiled.compiler.machine_code import MachineCode, optimised_at_once
from zermelo.model.compiled.compiler.values import Known, Record, Value, Word
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import records
from zermelo.model.compiled.machine.machine import Machine
from zermelo.model.compiled.machine.memo import Memo
from zermelo.model.compiled.machine.recipes import FieldSet
from zermelo.model.features import Status
from zermelo.model.model import Model, Watch
from zermelo.model.moves import Moves
from zermelo.model.obstacles import CannotCompile, CannotStage, Miscompiled
from zermelo.model.reading.effects import Effects, Lookup
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.traits import Traits
from zermelo.model.tree import Tree
from zermelo.rules.frozen import Frozen, parts_in
from zermelo.rules.turn import EVERYTHING
from zermelo.support.tuning import Tuning


class CompiledModel(Model):
    """Gives the moves that the `plain` model would, node for node. Trees come from the plain model.

    `questions` and `redone_at` count the work that went to Python, by place ("file, line 7"). Where the rules cannot
    be compiled, making or running the model raises `CannotCompile`, whose text is the obstacle.
    """

    turn_class = verbs.CompiledTurn
    has_points = False

    def __init__(self, plain: Model, tuning: Tuning, objects: Sequence[Any] = ()) -> None:
        super().__init__(plain.game, plain.fixed, plain.tracks_players, plain.features)
        self.plain, self.tuning, self.objects = plain, tuning, objects
        self.watch: Watch | None = None  # over the steps that are left to Python
        self.stop: Status | None = None  # why Python has refused to list a step that was left to it, if it has
        self.questions: Counter[str] = Counter()
        self.asked_about: dict[str, str] = {}  # what the questions from each place needed Python for
        self.redone_at: Counter[str] = Counter()
        self._engines: list[Any] = []  # LLVM's engines, which keep the machine code alive
        self.begin()

    @property
    def rounded(self) -> bool:
        return self.plain.rounded or self.turn._reader._rounded

    def try_step(self, key: Key, watch: Watch | None = None, **options: Any) -> Tree | Status:
        return self.plain.try_step(key, watch, **options)

    def expand(self, keys: Iterable[Key]) -> Moves:
        """The steps at `keys`, by machine. Python runs them if a key holds a frozenset or the machine gives up."""
        keys = list(keys)
        if keys and not any(frozenset in records.types_in(key) for key in keys):
            try:
                return Expander(self, self.game, is_staged=False).expand(keys)
            except (CannotCompile, CannotStage):
                pass
        return self.plain.expand(keys)

    def begin(self) -> None:
        """Compile the rules for a new machine, with no positions and no labels."""
        self.machine = Machine(self.game, self.tracks_players, self.objects)
        self.heap = self.machine.heap
        if self.objects:
            self.heap.close_vocabulary()
        self.labels = Labels()
        self.labels.index(1, NOTHING)
        try:
            self._compile(with_strategies=True)
        except CannotCompile:
            if not self.fixed.by_player:
                raise
            self._compile(with_strategies=False)

    def _compile(self, with_strategies: bool) -> None:
        game, registers = self.game, self.machine.registers
        self.turn = turn = self.turn_class(self, self.labels, with_strategies)
        self.memo = Memo(registers, self.heap, turn._label_of_leaf)
        compiler = Compiler(self.heap, self.memo, self._only_reads)
        out = compiler.out
        out.place = game.source
        compiler.word(Known(game.start))  # so that the classes of its records are known
        compiler.field_types = records.types_in(game.start)
        compiler.meet_classes(compiler.field_types)
        position = _fields(compiler, len(game.fields))
        compiler.intrinsics[verbs.decision_for] = partial(self._decision, compiler)
        compiler.intrinsics[verbs.is_everything] = lambda seeing: Known(
            isinstance(seeing, Known) and seeing.value is EVERYTHING
        )
        self._prepare(compiler)
        try:
            self.code = MachineCode(out.finish(compiler.word(compiler.call(Known(turn._step), position, {}))))
            self.tend_code(self.machine)
        except CannotCompile:
            raise
        except Exception as error:  # plain Python can still answer
            raise CannotCompile(f"{out.place}: the compiler failed here, with {error!r:.200}.") from error
        registers[at.PARTS_TWINS], registers[at.TESTS_IDENTITY] = compiler.sees_booleans, compiler.tests_identity
        self._places, self._tests_identity = out.places, compiler.tests_identity
        # Python's answers about an object are remembered, and a step that is left to Python may set its attributes.
        self._outside = StateReading(self._reading.traits.reach).suspects() if compiler.sets_attributes else []
        registers[at.LISTS] = turn._lists_moves

    def _decision(self, compiler: Compiler, options: Value) -> Record:
        """What a fixed strategy is shown."""
        out, key = compiler.out, compiler.word(compiler.call(Known(library.fields_at_start), [], {}))
        position = Record({name: Word(out.load(out.element(key, i))) for i, name in enumerate(self.game.fields)})
        settings = Known(self.fixed.settings)
        return Record({"options": options, "position": position, "settings": settings, "seeing": Known(None)})

    def tend_code(self, machine: Machine) -> None:
        """Count the work that a machine has just done, and give it the best optimised code so far."""
        registers = machine.registers
        self.code.used(int(registers[at.WORK]), int(registers[at.RETRIES]))
        registers[at.RULES], registers[at.GENERAL_RULES] = self.code.quick, self.code.general
        registers[at.WORK] = registers[at.RETRIES] = 0

    def compile_beside(self, function: Callable[..., Any], fields: int) -> int:
        """Compile another function of a position's first fields, such as `stage=`, and give its address."""
        compiler = Compiler(self.heap, self.memo, self._only_reads)
        compiler.out.place, compiler.out.places = self.game.source, self._places
        compiler.field_types = records.types_in(self.game.start)
        result = compiler.word(compiler.call(Known(function), _fields(compiler, fields), {}))
        self._engines.append(optimised_at_once(compiler.out.finish(result)))
        return self._engines[-1].get_function_address("rules")

    @cached_property
    def _reading(self) -> Effects:
        return Effects(Traits(Reach.of(self.game, self.fixed.by_player)))

    def _only_reads(self, node: ast.AST, lookup: Lookup) -> bool:
        return self._reading.only_reads(node, lookup)

    def _prepare(self, compiler: Compiler) -> None:
        """A hook by which a subclass tells the compiler what its own `turn_class` needs."""

    def has_many_lotteries(self, edges: int) -> bool:
        """Whether new weights have come up so often, among so many edges, that the kernels should read them."""
        return self.turn._reader.lotteries > self.tuning.free_lotteries + edges / self.tuning.edges_per_lottery

    def has_many_labels(self, edges: int) -> bool:
        """Whether new labels have come up so often that chances and effects should be paired after the search."""
        return len(self.labels.table) > self.tuning.free_lotteries + edges / self.tuning.edges_per_lottery

    def place(self, machine: Machine) -> str:
        """The file and line at which a machine has stopped; the game's name, if no one line has stopped it."""
        if machine.asks_for_label:
            return self.game.name
        place = next(islice(self._places, machine.registers[at.LINE], None), source := self.game.source)
        return self.game.name if place == source else place

    def answer(self, machine: Machine, field_set: FieldSet) -> None:
        """Have Python work out the result that a machine has stopped to ask for."""
        self.questions[place := self.place(machine)] += 1
        self._check_outside(place)
        self.memo.answer(field_set, machine.registers)
        if self.memo.last and self.questions[place].bit_count() == 1:  # now and then, since it takes a while
            self.asked_about[place] = self.memo.last.subject()

    def note_redone(self, machine: Machine, key: Key) -> None:
        """Count a step that a machine has left to Python. Python will run it on a copy of the position."""
        self.redone_at[place := self._place_of_step(machine, key)] += 1
        self._check_outside(place)
        if self._tests_identity and not all(map(_has_no_identity, key[: len(self.game.fields) - self.has_points])):
            raise CannotCompile(f"{place}: `is` cannot tell a value in a compiled position from its copy.")

    def _place_of_step(self, machine: Machine, key: Key) -> str:
        return self.place(machine)

    def _check_outside(self, place: str) -> None:
        for holder in self._outside:
            if holder.has_changed():
                raise CannotCompile(f"{place}: the rules change {holder.name}, which was there before the step.")

    def redo(self, machine: Machine, key: Key, number_of: Callable[[Key], int]) -> None:
        """Run in Python the step that a machine has stopped at, or else set `stop`."""
        self.note_redone(machine, key)
        machine.abandon_step()
        if (status := self.plain.extend(step := Moves([key], self.labels), self.watch)) is not Status.DONE:
            self.stop = status
            return
        self.fit_labels()
        shift = int(machine.arrays[at.ROOT][machine.registers[at.CURSOR]]) - 1
        target = [~number_of(step.keys[~each]) if each < 0 else each and each + shift for each in step.target]
        machine.append_step(step.chooser[1:].tolist(), np.diff(step.first[1:]).tolist(), target, step.label.tolist())

    def fit_labels(self) -> None:
        """Widen the edges' labels if need be: solvers number each label once for each seat, which may pass a byte."""
        if len(self.labels.table) * self.game.players > 127:
            self.machine.widen_labels()

    def check_step(self, machine: Machine, number: int, key: Key) -> int:
        """Check that Python finds the same step as a machine has, and give how many edges it has."""
        arrays, step = machine.arrays, self.plain.expand([key])
        node = arrays[at.ROOT][number]
        first = arrays[at.FIRST][node : node + len(step.chooser)]
        span = slice(first[0], first[-1])
        if (
            arrays[at.CHOOSER][node : node + len(step.chooser) - 1].tolist() != step.chooser[1:].tolist()
            or (first - first[0]).tolist() != step.first[1:].tolist()
            or [self.labels.table[each] for each in arrays[at.LABEL][span]]
            != [step.labels.table[i] for i in step.label]
            or [machine[~each] if each < 0 else each and each - node + 1 for each in arrays[at.TARGET][span].tolist()]
            != [step.keys[~each] if each < 0 else each for each in step.target]
        ):
            raise Miscompiled(f"{self.game.source}: compiled and plain rules disagree at {self.game.describe(key)}.")
        return len(step.target)


def _has_no_identity(value: Any) -> bool:
    """Whether each run of plain rules gets either the one such value that there is, or a copy of its own."""
    if isinstance(value, Frozen):
        return all(map(_has_no_identity, parts_in(value)))
    return value is None or isinstance(value, int | str | Enum)


def _fields(compiler: Compiler, count: int) -> list[Value]:
    return [Word(compiler.out.load(compiler.out.offset("%position", index))) for index in range(count)]

"""Drive a compiled search, doing in Python whatever it hands back."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from time import perf_counter
from typing import Any, cast

import numpy as np

from zermelo.explore.limits import Limits
from zermelo.graph.effects import NOTHING, Labels
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Key, ListedKeys
from zermelo.graph.network import Network
from zermelo.graph.twins import without_twins
from zermelo.model.compiled.compiler import verbs
from zermelo.model.compiled.compiler.calls import Compiler
from zermelo.model.compiled.compiler.machine_code import MachineCode, optimised_at_once
from zermelo.model.compiled.compiler.values import Known, Record, Value, Word
from zermelo.model.compiled.keys import PackedKeys
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import records, search
from zermelo.model.compiled.machine.chances import label_chances
from zermelo.model.compiled.machine.machine import Machine
from zermelo.model.compiled.machine.memo import Memo
from zermelo.model.compiled.machine.recipes import FieldSet
from zermelo.model.compiled.set_orders import Replay
from zermelo.model.moves import SLOW_SECONDS, ends_in_payoffs, lay_out
from zermelo.model.obstacles import CannotCompile
from zermelo.model.python.enumerator import Stepper
from zermelo.rules.game import Game
from zermelo.rules.turn import EVERYTHING
from zermelo.support.progress import Report

# Past these, and past a share of the graph, handing work back to Python costs more than compiling saves.
_FREE_ANSWERS, _EDGES_PER_ANSWER = 20_000, 3
_FREE_REDONE_STEPS, _STEPS_PER_REDONE = 1_000, 2
_FREE_LOTTERIES, _EDGES_PER_LOTTERY = 500, 300  # past these, the kernels read the weights that they can
_CHECKED_STEPS, _CHECKED_EDGES, _CHECKED_SECONDS = 100, 2_000, 0.1
_EDGES_WORTH_NARROW_LABELS = 5_000_000  # below it, compiling the solvers for a second type costs more than it saves


class CompiledSearch:
    """Builds the graph that the plain explorer would, node for node.

    `questions` and `redone_at` count the work that went to Python, by place ("file, line 7"). Where the rules cannot
    be compiled, making or running the search raises `CannotCompile`, whose text is the obstacle. Given `objects`, it
    packs positions just as any other search does that is given them.
    """

    turn_class = verbs.CompiledTurn

    def __init__(self, stepper: Stepper, limits: Limits, report: Report, objects: Sequence[Any] = ()) -> None:
        self.stepper, self.limits, self.report, self.objects = stepper, limits, report, objects
        self.redone = 0
        self._engines: list[Any] = []  # hold the machine code
        self.questions: Counter[str] = Counter()
        self.redone_at: Counter[str] = Counter()
        self._begin()

    def _begin(self) -> None:
        self.machine = Machine(self.stepper.game, self.stepper.tracks_players, self.objects)
        if self.objects:
            self.machine.heap.close_vocabulary()
        self.labels = Labels()
        self.labels.index(1, NOTHING)
        try:
            self._compile(with_strategies=True)
        except CannotCompile:
            if not self.stepper.fixed.by_player:
                raise
            self._compile(with_strategies=False)

    def _compile(self, with_strategies: bool) -> None:
        game, registers = self.stepper.game, self.machine.registers
        self.turn = turn = self.turn_class(self.stepper, self.labels, with_strategies)
        self.memo = Memo(registers, self.machine.heap, turn._label_of_leaf)
        compiler = Compiler(self.machine.heap, self.memo)
        out = compiler.out
        out.place = game.source
        compiler.word(Known(game.start))  # so that the classes of its records are known
        compiler.field_types = records.types_in(game.start)
        position = _fields(compiler, len(game.fields))
        shown = {"position": Record(dict(zip(game.fields, position, strict=True))), "seeing": Known(None)}
        shown["settings"] = Known(self.stepper.fixed.settings)
        compiler.intrinsics[verbs.decision_for] = lambda options: Record({**shown, "options": options})  # type: ignore[dict-item]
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
        registers[at.PARTS_TWINS] = compiler.sees_booleans
        self._places = out.places
        registers[at.LISTS] = turn._lists_moves

    def tend_code(self, machine: Machine) -> None:
        """Count what a machine has just done, and give it the best code there is."""
        registers = machine.registers
        self.code.used(int(registers[at.WORK]), int(registers[at.RETRIES]))
        registers[at.RULES], registers[at.GENERAL_RULES] = self.code.quick, self.code.general
        registers[at.WORK] = registers[at.RETRIES] = 0

    def compile_beside(self, function: Callable[..., Any], fields: int) -> int:
        """The address of another function of a position's first fields, which shares all that the rules have."""
        compiler = Compiler(self.machine.heap, self.memo)
        compiler.out.place, compiler.out.places = self.stepper.game.source, self._places
        compiler.field_types = records.types_in(self.stepper.game.start)
        result = compiler.word(compiler.call(Known(function), _fields(compiler, fields), {}))
        self._engines.append(optimised_at_once(compiler.out.finish(result)))
        return self._engines[-1].get_function_address("rules")

    def _prepare(self, compiler: Compiler) -> None:
        """Tell the compiler what else another `turn_class` needs."""

    def run(self, starts: list[Key], insist: bool) -> Graph:
        """The whole graph. Unless told to `insist`, gives up once Python is doing most of the work."""
        machine, registers = self.machine, self.machine.registers
        try:
            for key in (starts := list(dict.fromkeys(starts))):
                machine.add(key)
            registers[at.LAYER_END] = len(machine)
            self._replay = Replay(self.stepper, machine, starts)
            next_check = 0
            while (status := machine.run(search.SEARCH)) != at.DONE:
                self.tend_code(machine)
                if status in (at.PAUSED, at.NEEDS_ROOM) or registers[at.EDGES] >= next_check:
                    next_check = registers[at.EDGES] + 4_096
                    self._check_limits()
                if not registers[at.PARTS_TWINS] and (status == at.NEEDS_PYTHON or self.memo.may_see_booleans()):
                    if registers[at.TWINS]:  # 0 and False have been merged, though Python may tell them apart
                        self._begin()
                        self.machine.registers[at.PARTS_TWINS] = 1
                        return self.run(starts, insist)
                    registers[at.PARTS_TWINS] = 1
                if status == at.NEEDS_ROOM:
                    machine.make_room()
                elif status == at.NEEDS_ANSWER:
                    began = perf_counter()
                    self.answer(machine, self._replay.field_set)
                    if perf_counter() - began > SLOW_SECONDS:
                        self._check_limits()
                    if self.has_many_lotteries(registers[at.EDGES]):
                        machine.work_out_chances()
                    self._fit_labels()
                elif status == at.NEEDS_PYTHON:
                    self.redo(machine, self._replay.key(int(registers[at.CURSOR])), machine.add)
                if not insist:
                    self._check_worthwhile()
        except MemoryError:
            raise self.limits.refusal(machine, "does not fit in memory", can_raise=False) from None
        finally:
            self.code.wait()  # a process that forks must not find LLVM at work
        self._check_limits()
        label_chances(machine, self.labels.table)
        self._check_against_python()
        return self._graph()

    def _check_limits(self) -> None:
        registers = self.machine.registers
        self.limits.check(
            "compiled", self.machine, self.labels.table, int(registers[at.EDGES]), int(registers[at.LAYERS])
        )
        self.report(f"Exploring: {len(self.machine):,} positions")
        self.limits.on_compiled(self)

    def has_many_lotteries(self, edges: int) -> bool:
        """Whether new weights come up so often that the kernels should read them."""
        return self.turn._reader.lotteries > _FREE_LOTTERIES + edges / _EDGES_PER_LOTTERY

    @property
    def rounded(self) -> bool:
        """Whether a number has stood in for a float that is no simple fraction."""
        return self.stepper.rounded or self.turn._reader._rounded

    @property
    def has_plain_keys(self) -> bool:
        """Whether, so far, positions are equal just when they are packed alike."""
        return not (self._replay.seen or self.machine.registers[[at.TWINS, at.HOLDS_OBJECTS]].any())

    def _check_worthwhile(self) -> None:
        registers = self.machine.registers
        if len(self.memo) > _FREE_ANSWERS + registers[at.EDGES] / _EDGES_PER_ANSWER:
            what = "this line gives Python new strings, floats or other objects to work on at most positions"
        elif self.redone > _FREE_REDONE_STEPS + registers[at.CURSOR] / _STEPS_PER_REDONE:
            what = "most steps have to be redone in Python from this line"
        else:
            return
        raise CannotCompile(f"{self._place(self.machine)}: {what}.")

    def _place(self, machine: Machine) -> str:
        return next(islice(self._places, machine.registers[at.LINE], None), self.stepper.game.source)

    def _lay_out(self, machine: Machine, number: int, key: Key, labels: Labels, number_of: Any) -> tuple[Any, ...]:
        step: Any = [], [], [], []
        lay_out(self.stepper, key, labels, number_of, int(machine.arrays[at.ROOT][number]), *step)
        return step

    def answer(self, machine: Machine, field_set: FieldSet) -> None:
        """Answer the question that a machine has stopped for."""
        self.questions[self._place(machine)] += 1
        self.memo.answer(field_set, machine.registers)

    def redo(self, machine: Machine, key: Key, number_of: Callable[[Key], int]) -> None:
        """Run in Python the step that a machine has stopped at."""
        self.redone += 1
        self.redone_at[self._place(machine)] += 1
        machine.abandon_step()
        step = self._lay_out(machine, int(machine.registers[at.CURSOR]), key, self.labels, number_of)
        self._fit_labels()
        machine.append_step(*step)

    def _fit_labels(self) -> None:
        """Solvers number each label once for each seat, and that too must fit a byte."""
        if len(self.labels.table) * self.stepper.game.players > 127:
            self.machine.widen_labels()

    def _check_against_python(self) -> None:
        """Run a spread of steps as plain Python too, as a guard against a fault in the compiler."""
        machine, edges, began = self.machine, 0, perf_counter()
        for number in range(len(machine) - 1, -1, -1 - len(machine) // _CHECKED_STEPS):
            edges += self.check_step(machine, number, self._replay.seen.get(number) or machine[number])
            if edges > _CHECKED_EDGES or (edges > _CHECKED_EDGES / 10 and perf_counter() - began > _CHECKED_SECONDS):
                return

    def check_step(self, machine: Machine, number: int, key: Key) -> int:
        """Check that Python finds the same step as a machine has, and give how many edges it has."""
        arrays, labels, following = machine.arrays, Labels(), list[Key]()

        def number_of(key: Key) -> int:
            following.append(key)
            return len(following) - 1

        chooser, degree, target, label = self._lay_out(machine, number, key, labels, number_of)
        node = arrays[at.ROOT][number]
        first = arrays[at.FIRST][node : node + len(degree) + 1]
        span = slice(first[0], first[-1])
        if (
            arrays[at.CHOOSER][node : node + len(degree)].tolist() != chooser
            or np.diff(first).tolist() != degree
            or [self.labels.table[each] for each in arrays[at.LABEL][span]] != [labels.table[i] for i in label]
            or [machine[~each] if each < 0 else each for each in arrays[at.TARGET][span].tolist()]
            != [following[~each] if each < 0 else each for each in target]
        ):
            place = self.stepper.game.describe(key)
            raise CannotCompile(f"{self.stepper.game.source}: compiled and plain rules disagree at {place}.")
        return len(target)

    def _graph(self) -> Graph:
        machine, stepper = self.machine, self.stepper
        arrays, (nodes, edges) = machine.arrays, machine.registers[[at.NODES, at.EDGES]]
        listed = None
        if (seen := self._replay.seen) or machine.registers[at.HOLDS_OBJECTS]:
            listed = [seen.get(number) or machine[number] for number in range(len(machine))]
        machine.run(search.LINK)
        machine.drop_table()
        if edges < _EDGES_WORTH_NARROW_LABELS:
            machine.widen_labels()
        packed = machine.positions()
        graph = Graph(
            origin=Origin.of(stepper.game),
            network=Network(arrays[at.FIRST][: nodes + 1], arrays[at.TARGET][:edges]),
            chooser=arrays[at.CHOOSER][:nodes],
            label=arrays[at.LABEL][:edges],
            labels=self.labels.table,
            keys=packed,
            root=arrays[at.ROOT][: len(machine)],
            tracks_players=stepper.tracks_players,
            rounded=self.rounded,
            has_payoffs=ends_in_payoffs(stepper, self.labels, cast(Any, listed or machine)),
            engine="compiled",
        )
        if listed is not None:
            return _with_listed_keys(graph, stepper.game, listed)
        return (
            _without_packed_twins(graph, stepper.game, packed)
            if machine.registers[[at.TWINS, at.PARTS_TWINS]].all()
            else graph
        )


def _fields(compiler: Compiler, count: int) -> list[Value]:
    return [Word(compiler.out.load(compiler.out.offset("%position", index))) for index in range(count)]


def _with_listed_keys(graph: Graph, game: Game, listed: list[Key]) -> Graph:
    """For positions that only Python can tell to be equal, or whose frozensets must keep their order."""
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

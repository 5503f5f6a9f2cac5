"""Run compiled rules on several threads, each of which takes a chunk, a batch of given positions, at a time.

Each thread has a machine of its own, and all share the compiled rules and Python's remembered answers. Only the calling
thread runs the rules as Python, so they need not be safe for threads. Chunks come back in the order given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model.compiled.compiler.library import remembered
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import records
from zermelo.model.compiled.machine import search as orders
from zermelo.model.compiled.machine.machine import Machine
from zermelo.model.compiled.packer import Packer
from zermelo.model.moves import Moves
from zermelo.model.obstacles import CannotCompile, CannotStage, LongStep
from zermelo.rules.game import Game
from zermelo.rules.stage import stage_of
from zermelo.support.kernel import Array
from zermelo.support.threads import Threads

if TYPE_CHECKING:
    from zermelo.model.compiled.model import CompiledModel

_WORK_AFTER_A_QUESTION = (
    20_000  # questions to Python come in runs, and handing a machine to a thread costs more than this
)
_FIRST_SIZE, _FEWEST_SHARED_EDGES = 8, 4_000


@dataclass(eq=False)
class NewObjects(Exception):
    """A position holds values that other processes have no numbers for. The exception's argument is those values."""

    objects: list[Any]


class ChunkMoves(NamedTuple):
    """Some positions' steps as a graph's arrays. A target ~n stands for `onward[n]`: a point's node, or ~a position."""

    root: Array
    first: Array
    chooser: Array
    target: Array
    label: Array
    onward: Array


class Expanded(NamedTuple):
    """A chunk's moves, and the positions that they lead to, which have no numbers yet."""

    sources: Any
    moves: ChunkMoves
    places: Array | slice  # where those positions are in `onward`
    keys: Array  # each position, packed into a row of 64-bit words
    bits: int  # the length of the longest packed position
    stages: Array  # each position's stage as a word, if the game has stages
    branching: int
    points: int

    def numbered(self, numbers: Array) -> ChunkMoves:
        """The chunk's moves, given the numbers of the positions that they lead to."""
        self.moves.onward[self.places] = ~numbers
        return self.moves


class _Stages:
    """A game's stage, in the Python that compiles, as a word that stands for it in every thread."""

    def __init__(self, game: Game) -> None:
        self._stage = game.stage

    def word(self, *position: Any) -> Any:
        stage = self._stage(*position)  # type: ignore[misc]
        return stage + 0 if isinstance(stage, int) else self._rounded(stage)

    @remembered
    def _rounded(self, stage: Any) -> float:
        return stage + 0.0


class Expander:
    """Runs a compiled model of `game`, or of its points, on machines of its own.

    `check_growth` is shown a new position now and then. If it `is_staged`, each position comes with its `stage=`.
    """

    def __init__(
        self,
        model: CompiledModel,
        game: Game,
        check_growth: Callable[[Key], None] | None = None,
        is_staged: bool = True,
    ) -> None:
        self.model, self.game, self._check_growth, self._is_staged = model, game, check_growth, is_staged
        self.heap, self.labels = model.heap, model.labels
        self.has_points = model.game is not game
        self._edges_per_chunk = edges_per_chunk = model.tuning.edges_per_chunk
        self._idle: list[Machine] = []
        self._has_met_objects = False
        self._edges_per_position, self._chunks = edges_per_chunk / _FIRST_SIZE, 0
        self._likely = np.ones(3)  # a position's share of the sizes of the last chunk
        self._stage_rule = 0
        if is_staged and game.stage is not None:
            try:
                self._stage_rule = model.compile_beside(_Stages(game).word, len(game.fields))
            except CannotCompile as obstacle:
                raise CannotStage(f"stage= does not compile: {obstacle}") from None

    def chunk_size(self, positions: int, threads: Threads) -> int:
        """How many positions to put in a chunk, when `threads` share so many `positions`."""
        edges = max(positions * self._edges_per_position / (2 * threads.count), _FEWEST_SHARED_EDGES)
        return max(1, int(min(edges, self._edges_per_chunk) / self._edges_per_position))

    def each(self, take: Callable[[], Any], keys_of: Callable[[Any], Array], threads: Threads) -> Iterator[Expanded]:
        """The moves from the chunks of positions that `take` gives, whose keys are a row of words each.

        `take` gives None while it has no chunk. That ends the run if all earlier chunks have been dealt with.
        """
        running: dict[Future[Expanded | int], tuple[int, Machine, Any]] = {}
        finished: dict[int, Expanded] = {}
        begun, given, most_finished = 0, 0, 4 * threads.count if threads.count > 1 else 1
        fewest_shared = min(_FEWEST_SHARED_EDGES, self._edges_per_chunk) / 2

        def begin_more() -> None:
            nonlocal begun
            while len(running) <= threads.count + 1 and len(finished) < most_finished:
                if (sources := take()) is None:
                    return
                job, begun = (begun, self._idle_machine(), sources), begun + 1
                is_small = len(sources) * self._edges_per_position < fewest_shared
                if threads.count == 1 or (is_small and not running):
                    finished[job[0]] = self._run_here(*job[1:], keys_of(sources))
                else:
                    running[threads.submit(self._run, *job[1:], threads.stop, keys_of(sources))] = job

        while True:
            begin_more()
            if given == begun:
                return
            for future in running and wait(running, 0 if given in finished else None, FIRST_COMPLETED).done:
                number, machine, own = job = running.pop(future)
                if isinstance(result := future.result(), Expanded):
                    finished[number] = self._finished(machine, result)
                elif self._help_until_calm(machine, result):
                    finished[number] = self._finished(machine, self._copied(machine, own))
                else:
                    running[threads.submit(self._run, machine, own, threads.stop)] = job
            if given in finished:
                begin_more()  # so that no thread is idle while the caller works
                given += 1
                yield finished.pop(given - 1)

    def expand(self, keys: list[Key]) -> Moves:
        """The steps at some different keys, worked out on this thread and unpacked."""
        moves, packer = Moves(keys, self.labels), Packer(self.heap, keys[0], None)
        rows = np.zeros((len(moves.keys), at.MAX_WIDTH), np.int64)
        for row, key in zip(rows, moves.keys, strict=True):
            if (words := packer.words(key)) is None:
                raise CannotCompile(f"{self.game.source}: {self.game.describe(key)} cannot be packed.")
            row[: words.shape[1]] = words
        chunk = self.expand_packed(rows[:, : max(1, packer.width)])
        following = [packer.key(row) for row in chunk.keys]
        if any(frozenset in records.types_in(key) for key in following):
            raise CannotCompile(f"{self.game.source}: the order of a frozenset in a field cannot be kept.")
        found, numbers = chunk.moves, [*range(len(rows)), *map(moves.keys.add, following)]
        moves.root.extend(found.root.tolist())
        moves.chooser.extend(found.chooser[1:].tolist())
        moves.first.extend(found.first[2:].tolist())
        moves.target.extend([~numbers[~each] if each < 0 else each for each in found.target.tolist()])
        moves.label.extend(found.label.tolist())
        return moves

    def expand_packed(self, rows: Array) -> Expanded:
        """The moves from some packed keys, worked out on this thread."""
        return self._run_here(self._idle_machine(), rows, rows)

    def objects(self) -> list[Any]:
        """The Python objects that the packed positions so far may refer to, each at its index."""
        return self.heap.field_objects() if self._has_met_objects else self.heap.atoms()

    def rest(self) -> None:
        """Free the machines."""
        self._idle.clear()
        self.model.code.wait()

    def _idle_machine(self) -> Machine:
        if self._idle:
            machine = self._idle.pop()
        else:
            machine = Machine(self.model.game, self.model.tracks_players, self.heap)
            machine.prepare_for_chunks(self.has_points, self._stage_rule, len(self.model.objects))
        self._update(machine)
        return machine

    def _run_here(self, machine: Machine, sources: Any, keys: Array) -> Expanded:
        machine.load(keys, self._likely)
        while (status := machine.run(orders.SEARCH)) != at.DONE:
            self._help(machine, status)
        return self._finished(machine, self._copied(machine, sources))

    def _run(self, machine: Machine, sources: Any, stop: Array, keys: Array | None = None) -> Expanded | int:
        """Run a machine on a worker thread. Gives the finished chunk, or else the status that it stopped with."""
        if keys is not None:
            machine.load(keys, self._likely)
        while (status := machine.run(orders.SEARCH)) == at.PAUSED and not stop[0]:
            pass
        return self._copied(machine, sources) if status == at.DONE else status

    def _update(self, machine: Machine) -> None:
        machine.registers[at.SHARED_REGISTERS] = self.model.machine.registers[at.SHARED_REGISTERS]
        machine.answers = len(self.model.memo)
        self.model.tend_code(machine)

    def _help_until_calm(self, machine: Machine, status: int) -> bool:
        """Serve a stopped machine on this thread until it stops asking often. Gives whether its chunk is done."""
        machine.registers[at.QUANTUM] = _WORK_AFTER_A_QUESTION
        while status not in (at.DONE, at.PAUSED):
            self._help(machine, status)
            status = machine.run(orders.SEARCH)
        machine.registers[at.QUANTUM] = orders.WORK_BETWEEN_PAUSES
        return status == at.DONE

    def _help(self, machine: Machine, status: int) -> None:
        model, registers = self.model, machine.registers
        if status == at.NEEDS_ROOM:
            if registers[at.EDGES] > model.tuning.staged_step_edges and registers[at.SOURCES] <= 2 * _FIRST_SIZE:
                raise LongStep("one step has too many ways")
            if self._check_growth:
                self._check_growth(machine[len(machine) - 1])
            machine.make_room()
        elif status == at.NEEDS_ANSWER:
            if machine.answers == len(model.memo):  # else another thread's question may have been the same
                model.answer(machine, lambda _, members: frozenset(members))
            registers[at.MISSED] = 0
        elif status == at.NEEDS_PYTHON:
            model.redo(machine, machine[int(registers[at.CURSOR])], lambda key: self._add(machine, key))
            if model.stop is not None:
                raise CannotStage("one of its steps needs another way of solving")
        self._update(machine)

    def _stage_word(self, key: Sequence[Any]) -> int:
        fields = len(self.game.fields)
        if self.has_points and key[fields] is not None:
            return at.AT_POINT
        return self.heap.encode(stage_of(self.game, tuple(key[:fields])) if self._is_staged else 0)

    def _add(self, machine: Machine, key: Any) -> int:
        stage, known = self._stage_word(key), len(self.model.objects)
        if known and stage != at.AT_POINT and (new := self.heap.objects_from(known, self.heap.encode(key, True))):
            raise NewObjects(new)
        return machine.add(key, stage)

    def _copied(self, machine: Machine, sources: Any) -> Expanded:
        arrays, count, size = machine.arrays, len(machine), len(sources)
        nodes, edges, bits, branching = machine.registers[[at.NODES, at.EDGES, at.WIDEST, at.BRANCHING]].tolist()
        places: Any = slice(size, count)
        points = int(np.count_nonzero(arrays[at.STAGES][places] == at.AT_POINT)) if self.has_points else 0
        if points:
            places = np.flatnonzero(arrays[at.STAGES][places] != at.AT_POINT) + size
        shape = (at.ROOT, size), (at.FIRST, nodes + 1), (at.CHOOSER, nodes), (at.TARGET, edges), (at.LABEL, edges)
        moves = ChunkMoves(*(arrays[register][:length].copy() for register, length in (*shape, (at.ROOT, count))))
        stages = arrays[at.STAGES][places if self._stage_rule else slice(0)].copy()
        return Expanded(sources, moves, places, arrays[at.KEYS][places].copy(), bits, stages, branching, points)

    def _finished(self, machine: Machine, chunk: Expanded) -> Expanded:
        size = len(chunk.sources)
        self._chunks += 1
        if not self._chunks & (self._chunks - 1):  # a guard against a fault in the compiler, ever more rarely
            points = np.flatnonzero(machine.arrays[at.STAGES][size : len(machine)] == at.AT_POINT) + size
            for number in (0, *points[-1:].tolist()):
                self.model.check_step(machine, number, machine[number])
        self._edges_per_position = max(len(chunk.moves.target) / size, self._edges_per_position / 4)
        self._likely = machine.registers[at.SIZES] / size
        self._has_met_objects |= bool(machine.registers[at.HOLDS_OBJECTS])
        self._idle.append(machine)
        return chunk

"""Solve a game in a store, a task at a time. This process holds no positions, only the list of what has been done.

A stage is first taken a round of its search at a time, with each round split into shards by hash. That is right only
if no position is met in two rounds, which is counted. If one is, the stage is a single task. Values are then worked out
from the last layers back, together for all that wait for no other.
"""

import heapq
import string
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from time import perf_counter
from typing import Any

from zermelo.errors import TooLarge, ZermeloError
from zermelo.explore.chunks import NewObjects
from zermelo.explore.compiled import CompiledSearch
from zermelo.explore.obstacles import CannotStage
from zermelo.graph.effects import Effect
from zermelo.rules.stage import stage_of
from zermelo.stages.job import Job, Stages
from zermelo.stages.kept.parts import FORM, INDEX, Lost, Part, index_entry, opened_stages
from zermelo.stages.kept.tasks import Batch, Count, Explore, Shard, Solve, Worker, bits_for
from zermelo.stages.outline import Totals
from zermelo.stages.values import ScoreTooLarge
from zermelo.store.codec import Codec, NotData
from zermelo.store.folder import Store
from zermelo.store.identity import fingerprint_of
from zermelo.store.syntax import digest
from zermelo.support.executors import run_jobs, workers_in
from zermelo.support.progress import Bar, Report

_PLAN = "work.plan"
_HELD_BYTES = 400e6  # of searches, where there are no workers; it spares running the rules twice
_MOST_NEW_OBJECTS, _MOST_LOSSES = 20, 10  # fresh starts for the first; for the second, of any one entry
_THIN_ROUNDS = 128  # a stage with more, which are small, is one task


@dataclass
class InStore:
    """Where a solve is kept, and who does its tasks."""

    store: Store
    codec: Codec
    executor: Any = None
    notes: list[str] = field(default_factory=list)  # on the rules, to be kept with the solution
    why_not: str = "its graph is small enough for one process"

    def damaged(self, name: str) -> ZermeloError:
        """The error for a part that a question needs. The next solve mends it."""
        with suppress(ZermeloError):  # the folder may be read-only
            self.store.remove(INDEX)
        return ZermeloError(f"The store {self.store.path} is damaged in {name}. Solve with it again to mend it.")

    def _solved(self, job: Job) -> Stages | None:
        index = self.store.read(INDEX)
        return index and opened_stages(job, self.codec, index, self.store.read, self.damaged)

    def __call__(self, job: Job, search: CompiledSearch, has_cycles: bool, report: Report) -> Stages | None:
        """Carry on from what has been done. Gives None for a game whose positions cannot be shared."""
        losses, is_wide, fresh_starts = Counter[str](), False, 0
        try:
            if (plan := self.store.read(_PLAN)) is None:
                heap = search.machine.heap
                objects = heap.atoms() if search.has_plain_keys else heap.field_objects()
                self._plan([*objects, *string.printable], 2 * workers_in(self.executor))
            while (stages := self._solved(job)) is None:  # which another process may have finished
                if (plan := self.store.read(_PLAN)) is None:
                    return self(job, search, has_cycles, report)
                objects = list(map(self.codec.decode, plan.facts["objects"]))
                mark = digest(str((FORM, plan.facts, job.merges)), fingerprint_of(job.game, job.game.stage))[:8]
                schedule = _Schedule(self, job, objects, mark, plan.facts["spread"], report)
                try:
                    schedule.solve(has_cycles, is_wide)
                    if (stages := self._solved(job)) is None:
                        raise CannotStage("it may be small enough for exact answers")
                    break
                except ScoreTooLarge:
                    is_wide = True
                except NewObjects as new:
                    if (fresh_starts := fresh_starts + 1) > _MOST_NEW_OBJECTS:
                        raise NotData("new floats or the like keep turning up in its positions") from None
                    self._clear(f"work.{mark}.")
                    self._plan([*objects, *new.args[0]], plan.facts["spread"])
                except Lost as lost:
                    losses[name := lost.args[0]] += 1
                    if losses[name] > _MOST_LOSSES:
                        raise ZermeloError(f"Entries of the store {self.store.path} keep getting lost.") from None
                    schedule.forget(name)
        except NotData as obstacle:
            self.why_not = str(obstacle)
            self._clear("work.")
            return None
        except CannotStage as obstacle:
            self.why_not = str(obstacle)
            self._clear("work.", "part.")
            raise
        self._clear("work.")
        self.why_not = ""
        return stages

    def _plan(self, objects: Iterable[Any], spread: int) -> None:
        """Fix the numbers of the objects that positions may hold, and how many shards a large round has at least."""
        members = [each for one in objects for each in (type(one) if isinstance(one, Enum) else [one])]
        encoded = {str(data): data for data in map(self.codec.encode, members) if data is not None}
        self.store.write(_PLAN, {"objects": [None, None, *encoded.values()], "spread": spread}, {})

    def _clear(self, *prefixes: str) -> None:
        for name in (name for prefix in prefixes for name in self.store.names(prefix)):
            self.store.remove(name)


@dataclass(eq=False)
class _Layer:
    shards: list[Shard]
    found: list[Any]  # the result of exploring each
    onward: dict[float, "_Layer"] = field(default_factory=dict)  # by stage
    parts: list[Part] | None = None

    def batches(self) -> list[tuple[float, Batch]]:
        return [(stage, Batch(*batch)) for each in self.found for stage, batch in each["batches"]]

    def sources(self) -> list[Batch]:
        pairs = zip(self.shards, self.found, strict=True)
        return [Batch(f"keys.{shard.name}", found["sources"], shard.bits, shard.shard) for shard, found in pairs]

    def sum(self, name: str) -> int:
        return sum(
            getattr(Totals(*each["totals"]), name) if name in Totals._fields else each[name] for each in self.found
        )


class _Schedule:
    def __init__(self, kept: InStore, job: Job, objects: list[Any], mark: str, spread: int, report: Report) -> None:
        self.kept, self.job, self.objects, self.mark, self.spread, self.report = (
            kept,
            job,
            objects,
            mark,
            spread,
            report,
        )
        self.local = self.worker = Worker(job, objects, kept.store, kept.codec.objects, mark, _HELD_BYTES, report)
        if kept.executor is not None:
            sent = replace(job, merger=job.merger.unused(), threads=job.threads or 1)
            self.worker = Worker(sent, objects, kept.store, kept.codec.objects, mark)
        self.layers: list[_Layer] = []
        self._edges_per_position = 0.0

    def forget(self, name: str) -> None:
        """Have the task that wrote an entry done again."""
        if not name.startswith("part."):
            kind, _, shard = name.partition(".")
            self.kept.store.remove(f"work.{self.mark}.found.{shard if kind == 'keys' else shard.rpartition('.')[0]}")

    def solve(self, has_cycles: bool, is_wide: bool) -> None:
        """Do every task, and write the index."""
        job, codec, began, totals = self.job, self.kept.codec, perf_counter(), Totals()
        self._explore()
        for found in (each for layer in self.layers for each in layer.found):
            totals = totals.plus(Totals(*found["totals"]))
        encoded = {str(data): data for layer in self.layers for each in layer.found for data in each["effects"]}
        effects = [Effect(*codec.decode(data)) for _, data in sorted(encoded.items())]
        job.check_found(job.goal((), effects, totals), has_cycles)
        explored, bar, waiting = perf_counter(), Bar(self.report, "Solving", totals.edges), self.layers[::-1]
        self.local.report, found = lambda _: None, Totals()
        while waiting:
            ready = [layer for layer in waiting if all(each.parts is not None for each in layer.onward.values())]
            tasks = [
                Solve(
                    shard, {stage: each.parts or [] for stage, each in layer.onward.items()}, effects, totals, is_wide
                )
                for layer in ready
                for shard in layer.shards
            ]
            results = run_jobs(self.kept.executor, self.worker, tasks)
            for layer in ready:
                advance, parts = bar.part(layer.sum("edges")), []
                for _, (part, more) in zip(layer.shards, results, strict=False):
                    parts, found = [*parts, part], found.plus(more)
                    advance(len(parts) / len(layer.shards))
                layer.parts = parts
            waiting = [layer for layer in waiting if layer.parts is None]
        goal = job.goal((), effects, totals.plus(found)._replace(layers=len(self.layers)))
        goal.graph.effort.seconds, goal.graph.effort.solving_seconds = explored - began, perf_counter() - explored
        parts = [part for layer in self.layers for part in layer.parts or ()]
        self.kept.store.write(INDEX, index_entry(job, codec, self.objects, goal, parts, self.kept.notes).facts, {})

    def _explore(self) -> None:
        start = self.job.starts[0]
        words: Any = self.local.packer.words(start)
        stages = [stage_of(self.job.game, start[: len(self.job.game.fields)])]
        inboxes, firsts, is_split = {stages[0]: [self.local.write("start", words.view("u1"))]}, {}, True
        while stages:
            stage, name = heapq.heappop(stages), str(len(firsts))
            layers, inbox = self._in_rounds(name, stage, inboxes.pop(stage)) if is_split else ([], inboxes.pop(stage))
            layers = layers or [self._layer([Shard(f"{name}-all", stage, 0, 0, True)], inbox)]
            is_split = layers[0].found[0]["is_flat"]  # the next stage is likely to be like this one
            self.layers += layers
            firsts[stage] = layers[0]
            for later, batch in (each for layer in layers for each in layer.batches() if each[0] != stage):
                if later not in inboxes:
                    heapq.heappush(stages, later)
                inboxes.setdefault(later, []).append(batch)
        for layer, following in zip(self.layers, [*self.layers[1:], None], strict=True):
            own = layer.shards[0].stage
            layer.onward = {stage: following if stage == own else firsts[stage] for stage, _ in layer.batches()}

    def _in_rounds(self, name: str, stage: float, batches: list[Batch]) -> tuple[list[_Layer], list[Batch]]:
        """A stage's rounds; or none, and the batches of its first positions, if they are not layers."""
        tuning, rounds = self.job.tuning, list[_Layer]()
        while batches:
            rows = sum(batch.positions for batch in batches)
            is_shared = rows * self._edges_per_position >= tuning.shared_edges
            bits = bits_for(max(rows / tuning.shard_positions, self.spread if is_shared else 1))
            shards = [
                Shard(f"{name}-{len(rounds)}-{bits}-{each}", stage, bits, each, False) for each in range(1 << bits)
            ]
            rounds.append(layer := self._layer(shards, batches, sum(each.sum("positions") for each in rounds)))
            batches, count = [batch for later, batch in layer.batches() if later == stage], len(rounds)
            is_thin = count > _THIN_ROUNDS and sum(each.sum("edges") for each in rounds) < count * tuning.shared_edges
            is_due = count > 1 and not (batches and count & count - 1)
            if is_thin or not all(each["is_flat"] for each in layer.found) or (is_due and self._repeats(name, rounds)):
                return [], rounds[0].sources()
        return rounds, []

    def _layer(self, shards: list[Shard], batches: list[Batch], behind: int = 0) -> _Layer:
        done = behind + sum(layer.sum("positions") for layer in self.layers)
        self.local.report = lambda text: self.report(f"{text}, after {done:,} others" if done else text)
        tasks = [
            Explore(each, [batch for batch in batches if batch.overlaps(each.bits, each.shard)]) for each in shards
        ]
        layer = _Layer(shards, list(run_jobs(self.kept.executor, self.worker, tasks)))
        for batch in batches:
            if batch.name.startswith("to."):
                self.kept.store.remove(f"work.{self.mark}.{batch.name}")
        self._edges_per_position = layer.sum("edges") / layer.sum("positions")
        self.report(f"Exploring: {(done := done + layer.sum('positions')):,} positions")
        if (most := self.job.merger.max_positions) is not None and done > most:
            raise TooLarge(
                f"{self.job.game.source}: {self.job.game.name} has more than {int(most):,} positions. "
                "Try smaller settings, or raise the limit with max_positions= (--max-positions)."
            )
        return layer

    def _repeats(self, name: str, rounds: list[_Layer]) -> bool:
        """Whether a position is in two of some rounds."""
        batches = [batch for layer in rounds for batch in layer.sources()]
        positions = sum(batch.positions for batch in batches)
        bits = bits_for(positions / (4 * self.job.tuning.shard_positions))
        tasks = [Count(f"{name}-{len(rounds)}-{bits}-{each}", bits, each, batches) for each in range(1 << bits)]
        return sum(run_jobs(self.kept.executor, self.worker, tasks)) < positions

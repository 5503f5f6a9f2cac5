"""The order of the tasks of a solve in a store. This process holds no positions, only the list of what has been done.

A stage is first taken a round of its search at a time, with each round split into shards by hash. That is right only
if no position is met in two rounds, which is counted. If one is, the stage is a single task. Values are then worked out
from the last layers back, together for all that wait for no other.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import islice
from typing import Any

from zermelo.errors import TooLarge
from zermelo.graph.effects import Effect
from zermelo.rules.stage import stage_of
from zermelo.stages.kept.parts import StoredPart
from zermelo.stages.kept.tasks import Batch, Count, Explore, Explored, Shard, Solve, Worker, bits_for
from zermelo.stages.outline import Totals
from zermelo.support.executors import run_jobs
from zermelo.support.progress import Bar, Report


@dataclass(eq=False)
class _Layer:
    shards: list[Shard]
    found: list[Explored]
    onward: dict[float, "_Layer"] = field(default_factory=dict)  # by stage
    parts: list[StoredPart] = field(default_factory=list)

    @cached_property
    def totals(self) -> Totals:
        return reduce(Totals.plus, (each.totals for each in self.found))

    @property
    def batches(self) -> list[tuple[float, Batch]]:
        return [batch for each in self.found for batch in each.batches]

    @property
    def sources(self) -> list[Batch]:
        pairs = zip(self.shards, self.found, strict=True)
        return [Batch(f"keys.{shard.name}", found.sources, shard.bits, shard.shard) for shard, found in pairs]


class Schedule:
    """Runs the tasks of both passes in order.

    `spread` is the fewest shards that a large round is split into. A round with no more than `shard_edges` edges is
    otherwise not split, however many positions it has.
    """

    def __init__(self, worker: Worker, executor: Any, spread: int, shard_edges: float, report: Report) -> None:
        self.job, self._executor, self._report = worker.job, executor, report
        self._spread, self._shard_edges = spread, shard_edges
        self._local = self._worker = replace(worker, room=self.job.tuning.held_search_bytes, report=self._exploring)
        if executor is not None:
            sent = replace(self.job, threads=self.job.threads or 1)
            self._worker = replace(worker, job=sent)
        self._layers: list[_Layer] = []
        self._positions, self._edges_per_position = 0, 0.0

    def forget(self, name: str) -> None:
        """Make the task that wrote a lost entry run again. A lost part needs nothing: it is its task's only record."""
        kind, _, shard = name.partition(".")
        if kind in ("keys", "to"):
            self._local.remove(f"found.{shard if kind == 'keys' else shard.rpartition('.')[0]}")

    def explore(self) -> tuple[list[Any], Totals]:
        """The first pass. Gives the effects that were met, as the codec writes them, and the totals."""
        game, start = self.job.game, self.job.starts[0]
        words: Any = self._local.packer.words(start)
        stages = [stage_of(game, start[: len(game.fields)])]
        inboxes, firsts = {stages[0]: [self._local.write("start", words.view("u1"))]}, dict[float, _Layer]()
        while stages:
            stage = heapq.heappop(stages)
            layers = self._stage(str(len(firsts)), stage, inboxes.pop(stage))
            self._layers, firsts[stage] = self._layers + layers, layers[0]
            for later, batch in (each for layer in layers for each in layer.batches if each[0] != stage):
                if later not in inboxes:
                    heapq.heappush(stages, later)
                inboxes.setdefault(later, []).append(batch)
        for index, layer in enumerate(self._layers):
            own = layer.shards[0].stage
            layer.onward = {to: self._layers[index + 1] if to == own else firsts[to] for to, _ in layer.batches}
        effects = {str(data): data for layer in self._layers for each in layer.found for data in each.effects}
        totals = reduce(Totals.plus, (layer.totals for layer in self._layers))
        return [effects[text] for text in sorted(effects)], totals._replace(layers=len(self._layers))

    def solve(self, effects: list[Effect], totals: Totals, is_wide: bool) -> tuple[list[StoredPart], Totals] | None:
        """The second pass. Gives the parts and the final totals, or None if a score overflows its byte."""
        bar, found = Bar(self._report, "Solving", totals.edges), Totals()
        self._local.report = lambda _: None
        while waiting := [layer for layer in self._layers if not layer.parts]:
            ready = [layer for layer in waiting if all(each.parts for each in layer.onward.values())]
            onward = [{stage: each.parts for stage, each in layer.onward.items()} for layer in ready]
            pairs = zip(ready, onward, strict=True)
            results = self._run(
                [Solve(each, to, effects, totals, is_wide) for layer, to in pairs for each in layer.shards]
            )
            for layer in ready:
                advance = bar.part(layer.totals.edges)
                for result in islice(results, len(layer.shards)):
                    if result is None:
                        return None
                    part, more = result
                    layer.parts.append(part)
                    found = found.plus(more)
                    advance(len(layer.parts) / len(layer.shards))
        return [part for layer in self._layers for part in layer.parts], totals.plus(found)

    @property
    def _shard_positions(self) -> float:
        """About the most positions in one shard, judged by the edges of the last layer."""
        edges = max(self.job.tuning.least_position_edges, self._edges_per_position)
        return max(self.job.tuning.shard_positions, self._shard_edges / edges)

    def _run(self, tasks: Sequence[Explore | Count | Solve]) -> Iterator[Any]:
        return run_jobs(self._executor, self._worker, tasks)

    def _exploring(self, text: str) -> None:
        self._report(f"{text}, after {self._positions:,} others" if self._positions else text)

    def _stage(self, name: str, stage: float, batches: list[Batch]) -> list[_Layer]:
        before = self._positions
        if not self._layers or self._layers[-1].found[0].is_flat:  # a stage is likely to be like the last
            rounds, are_layers = self._rounds(name, stage, batches)
            if are_layers:
                return rounds
            self._positions, batches = before, rounds[0].sources
        return [self._layer([Shard(f"{name}-all", stage, 0, 0, True)], batches)]

    def _rounds(self, name: str, stage: float, batches: list[Batch]) -> tuple[list[_Layer], bool]:
        """Explore a stage round by round, while each round is a layer of its own. Also gives whether all were."""
        tuning, rounds, edges = self.job.tuning, list[_Layer](), 0
        while batches:
            rows = sum(batch.positions for batch in batches)
            is_shared = rows * self._edges_per_position >= tuning.shared_edges
            bits = bits_for(max(rows / self._shard_positions, self._spread if is_shared else 1))
            own = f"{name}-{len(rounds)}-{bits}"
            layer = self._layer(
                [Shard(f"{own}-{each}", stage, bits, each, False) for each in range(1 << bits)], batches
            )
            rounds.append(layer)
            batches, count = [batch for later, batch in layer.batches if later == stage], len(rounds)
            edges += layer.totals.edges
            is_due = count > 1 and not (batches and count & count - 1)  # at each power of two, and at the end
            if (
                (count > tuning.thin_rounds and edges < count * tuning.shared_edges)
                or not all(each.is_flat for each in layer.found)
                or (is_due and self._repeats(own, rounds))
            ):
                return rounds, False
        return rounds, True

    def _layer(self, shards: list[Shard], batches: list[Batch]) -> _Layer:
        tasks = [
            Explore(each, [one for one in batches if one.overlaps(each.bits, each.shard)], self._shard_positions)
            for each in shards
        ]
        layer, before, game = _Layer(shards, []), self._positions, self.job.game
        for found in self._run(tasks):
            layer.found.append(found)
            self._positions += found.positions
            self._report(f"Exploring: {self._positions:,} positions")
        for batch in batches:
            if batch.name.startswith("to."):
                self._local.remove(batch.name)
        self._edges_per_position = layer.totals.edges / (self._positions - before)
        if (most := self.job.max_positions) is not None and self._positions > most:
            raise TooLarge(
                f"{game.source}: {game.name} has more than {int(most):,} positions. "
                "Try smaller settings, or raise the limit with max_positions= (--max-positions)."
            )
        return layer

    def _repeats(self, name: str, rounds: list[_Layer]) -> bool:
        """Whether a position is in two of some rounds."""
        batches = [batch for layer in rounds for batch in layer.sources]
        positions = sum(batch.positions for batch in batches)
        bits = bits_for(positions / (4 * self._shard_positions))
        return sum(self._run([Count(f"{name}-{each}", bits, each, batches) for each in range(1 << bits)])) < positions

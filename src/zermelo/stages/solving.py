"""The second pass: work out the layers, last first, holding the moves of one at a time."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from zermelo.errors import RulesError
from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.rules.game import Game
from zermelo.stages.outline import Totals
from zermelo.stages.search import Layer, Search
from zermelo.stages.steps import Blocks, Steps, StepWriter
from zermelo.stages.table import as_array
from zermelo.stages.values import Floats, Scores
from zermelo.support.progress import Bar, Report
from zermelo.support.threads import Threads

_MOST_KEPT_EDGES = 10_000_000
_SHARE_OF_WRITING = 0.1  # of the work on a layer whose positions lead to each other, if its moves were put by


class Layers:
    """The layers that a search has found, for as many passes as there are questions."""

    def __init__(self, search: Search, writer: StepWriter, is_opposed: bool) -> None:
        self.layers, self.table, self._expander = search.layers, search.table, search.expander
        self._write = partial(writer.write, is_opposed=is_opposed)
        self._labels, self._known_labels = writer.labels, len(search.expander.labels.table)
        self._last: tuple[Layer, Blocks] | None = None

    def fill(self, values: Scores | Floats, threads: Threads, report: Report) -> Totals:
        """Work out every position's values, and say whether play goes round."""
        values, totals = values.seen_by(self._labels), Totals()
        bar = Bar(report, "Solving", sum(layer.edges for layer in self.layers))
        try:
            for layer in reversed(self.layers):
                if layer.is_flat:
                    self._fill_flat(layer, values, threads, bar.part(layer.edges))
                    continue
                blocks = self._blocks(layer, threads, bar.part(_SHARE_OF_WRITING * layer.edges))
                can_stall = values.solve(blocks, threads, bar.part((1 - _SHARE_OF_WRITING) * layer.edges))
                totals = totals.plus(Totals(has_cycles=blocks.has_cycles, can_stall=can_stall))
                del blocks  # before the next are made
        finally:
            self._expander.rest()
        return totals

    def _fill_flat(
        self, layer: Layer, values: Scores | Floats, threads: Threads, advance: Callable[[float], None]
    ) -> None:
        def back_up(job: tuple[int, Callable[[], ChunkMoves]]) -> None:
            steps = self._write(job[1]())
            values.back_up(steps.starts, as_array(layer.chunks[job[0]].numbers), steps.nodes)

        for done, _ in enumerate(threads.map(back_up, self._moves(layer, threads)), 1):
            advance(done / len(layer.chunks))

    def _blocks(self, layer: Layer, threads: Threads, advance: Callable[[float], None]) -> Blocks:
        """The last that were made are kept, if they are small, since many games have only one such layer."""
        if self._last is not None and self._last[0] is layer:
            return self._last[1]
        self._last = None
        written: dict[int, Steps] = {}
        for index, steps in threads.map(lambda job: (job[0], self._write(job[1]())), self._moves(layer, threads)):
            written[index] = steps
            advance(len(written) / len(layer.chunks))
        numbers = np.concatenate([as_array(chunk.numbers) for chunk in layer.chunks])
        parts = [written[index] for index in range(len(written))]
        [blocks] = threads.watch([partial(Blocks, parts, numbers, len(self.table) + 1, threads.stop)], lambda: None)
        self._last = (layer, blocks) if layer.edges <= _MOST_KEPT_EDGES else None
        return blocks

    def _moves(self, layer: Layer, threads: Threads) -> Iterator[tuple[int, Callable[[], ChunkMoves]]]:
        """Each chunk's index, and what gives its moves."""
        yield from ((index, chunk.moves) for index, chunk in enumerate(layer.chunks) if chunk.moves is not None)
        lost = [index for index, chunk in enumerate(layer.chunks) if chunk.moves is None]
        chunks = (layer.chunks[index].numbers for index in lost)
        made = self._expander.each(lambda: next(chunks, None), self.table.keys_of, threads)
        for index, chunk in zip(lost, made, strict=True):
            numbers = self.table.numbers(chunk.keys, chunk.bits)
            if numbers.min(initial=0) < 0 or len(self._expander.labels.table) > self._known_labels:
                raise not_repeated(self._expander.game)
            yield index, partial(chunk.numbered, numbers)


def not_repeated(game: Game) -> RulesError:
    """The error for rules that give other moves the second time."""
    return RulesError(
        f"{game.source}: The rules gave other moves when they were run again. They must depend only on the position, "
        "the settings and the verbs."
    )

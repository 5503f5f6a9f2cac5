"""The second pass: work out the layers, last first, holding the moves of one at a time."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from zermelo.errors import RulesError
from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.rules.game import Game
from zermelo.stages.outline import Totals
from zermelo.stages.search import Layer, LayerSearch
from zermelo.stages.steps import Blocks, Steps, StepWriter
from zermelo.stages.table import as_array
from zermelo.stages.values import Floats, Scores
from zermelo.support.progress import Bar, Report
from zermelo.support.threads import Threads

_SHARE_OF_WRITING = 0.1  # for the progress bar: how much of the work on a layer that is not flat is finding blocks


class Layers:
    """The second pass over the layers of a finished search. It is run again for each total that is asked for."""

    def __init__(self, search: LayerSearch, writer: StepWriter) -> None:
        self.layers, self.table, self._expander = search.layers, search.table, search.expander
        self._write, self._shared_nodes = writer.write, writer.shared_nodes
        self._labels, self._known_labels = writer.labels, len(search.expander.labels.table)
        self._tuning = writer.tuning
        self._last: tuple[Layer, Blocks, bool] | None = None

    def fill(self, values: Scores | Floats, threads: Threads, report: Report) -> Totals | None:
        """Work out every position's values, and say whether play goes round. None if a score overflows its byte."""
        values, totals = values.relabelled(self._labels), Totals()
        bar = Bar(report, "Solving", sum(layer.edges for layer in self.layers))
        try:
            for layer in reversed(self.layers):
                if (found := self._fill_layer(layer, values, threads, bar)) is None:
                    return None
                totals = totals.plus(found)
        finally:
            self._expander.rest()
        return totals

    def _fill_layer(self, layer: Layer, values: Scores | Floats, threads: Threads, bar: Bar) -> Totals | None:
        floats = values if self._shared_nodes and isinstance(values, Floats) else None  # to be filled in lanes
        if not layer.is_flat:
            blocks, copies = self._blocks(layer, floats is None, threads, bar.part(_SHARE_OF_WRITING * layer.edges))
            advance = bar.part((1 - _SHARE_OF_WRITING) * layer.edges)
            if floats is None or copies:
                return values.solve(blocks, threads, advance)
            self._fill_by_levels(blocks, floats, threads, advance)
            return Totals()

        def back_up(job: tuple[int, Callable[[], ChunkMoves]]) -> bool:
            steps, numbers = self._write(job[1](), floats is None), as_array(layer.chunks[job[0]].numbers)
            if floats is None:
                return values.back_up(steps.starts, numbers, steps.nodes) is not None
            floats.back_up_in_lanes(steps.starts, numbers, steps.nodes, self._shared_nodes)
            return True

        advance = bar.part(layer.edges)
        for done, fits in enumerate(threads.map(back_up, self._moves(layer, threads)), 1):
            if not fits:
                return None
            advance(done / len(layer.chunks))
        return Totals()

    def _fill_by_levels(
        self, blocks: Blocks, floats: Floats, threads: Threads, advance: Callable[[float], None]
    ) -> None:
        def back_up(some: slice) -> None:
            floats.back_up_in_lanes(blocks.starts[some], blocks.numbers[some], blocks.nodes, self._shared_nodes)

        size = self._tuning.positions_in_lanes
        for level in blocks.levels():
            pieces = [slice(start, min(start + size, level.stop)) for start in range(level.start, level.stop, size)]
            for some, _ in zip(pieces, (threads.map if pieces[1:] else map)(back_up, pieces), strict=True):
                advance(some.stop / len(blocks.starts))

    def _blocks(
        self, layer: Layer, copies: bool, threads: Threads, advance: Callable[[float], None]
    ) -> tuple[Blocks, bool]:
        """A layer's blocks, and whether shared parts are copied into their steps, as they must be if play goes round.

        Those of the latest layer are cached, since many games have only one that is not flat.
        """
        if self._last is not None and self._last[0] is layer:
            return self._last[1:]
        self._last = None
        blocks = self._new_blocks(layer, copies, threads, advance)
        if blocks.has_cycles and not copies:
            blocks, copies = self._new_blocks(layer, True, threads, lambda _: advance(1)), True
        self._last = (layer, blocks, copies) if layer.edges <= self._tuning.kept_block_edges else None
        return blocks, copies

    def _new_blocks(self, layer: Layer, copies: bool, threads: Threads, advance: Callable[[float], None]) -> Blocks:
        written: dict[int, Steps] = {}
        jobs = self._moves(layer, threads)
        for index, steps in threads.map(lambda job: (job[0], self._write(job[1](), copies)), jobs):
            written[index] = steps
            advance(len(written) / len(layer.chunks))
        numbers = np.concatenate([as_array(chunk.numbers) for chunk in layer.chunks])
        chunks = [written[index] for index in range(len(written))]
        in_blocks = partial(Blocks, chunks, numbers, len(self.table) + 1, threads.stop, self._tuning)
        [blocks] = threads.watch([in_blocks], lambda: None)
        return blocks

    def _moves(self, layer: Layer, threads: Threads) -> Iterator[tuple[int, Callable[[], ChunkMoves]]]:
        """Each chunk's index in a layer, and a function that gives its moves: from the cache, or from the rules."""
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

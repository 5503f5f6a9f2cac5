"""A layer's blocks against SciPy's strongly connected components, and the order in which threads may take them."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from zermelo.graph.effects import NOTHING, Label
from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.stages.steps import Blocks, StepWriter
from zermelo.support.tuning import Tuning


def random_layer(seed):
    """Positions with odd numbers, whose edges lead near by, to even ones outside the layer, and to the end."""
    random = np.random.default_rng(seed)
    count = int(random.integers(1, 300))
    source = np.repeat(np.arange(count), random.integers(1, 4, count))
    onward = np.clip(2 * source + 1 + random.integers(-3 * (seed % 4), 12, len(source)), 0, 2 * count)
    onward += (seed % 4 == 0) & (onward == 2 * source + 1)
    ends = random.random(len(source)) < 0.3
    first, root = np.append(0, np.searchsorted(source, np.arange(count + 1))), np.arange(1, count + 1)
    arrays = root, first, np.full(count + 1, -1), np.where(ends, 0, ~onward), 0 * source, ~np.arange(2 * count + 1)
    moves = ChunkMoves(*(each.astype(np.int32) for each in arrays))
    written = StepWriter([Label(1, NOTHING)], False).write(moves._replace(chooser=moves.chooser.astype(np.int16)))
    numbers, inside = np.arange(1, 2 * count, 2, dtype=np.int32), ~ends & (onward % 2 == 1)
    tuning = Tuning(run_positions=1 + seed % 5, sorted_block_positions=3)
    blocks = Blocks([written], numbers, 2 * count + 2, np.zeros(1, np.int64), tuning)
    return blocks, written, source[inside], onward[inside] // 2


@pytest.mark.parametrize("seed", range(40))
def test_blocks_are_the_components_and_wait_for_all_that_they_lead_to(seed):
    blocks, written, source, target = random_layer(seed)
    count = len(blocks.numbers)
    found, component = connected_components(csr_array((source + 1, (source, target)), (count, count)), True, "strong")
    place = blocks.place[2::2] - 1
    block = np.searchsorted(blocks.bounds, place, side="right") - 1
    assert len(blocks.bounds) - 1 == found == len(set(zip(block, component, strict=True)))
    assert blocks.has_cycles == (found < count or (source == target).any())
    assert (blocks.numbers[place] == 2 * np.arange(count) + 1).all() and not blocks.place[1::2].any()
    assert (blocks.starts[place] == written.starts).all()

    cuts, needs, largest = blocks.runs()
    run = np.searchsorted(cuts, block, side="right") - 1
    is_earlier_in_its_run = (run[target] == run[source]) & (block[target] <= block[source])
    assert (is_earlier_in_its_run | (run[target] < needs[run[source]])).all()
    assert (needs <= np.arange(len(needs))).all() and (largest[run] >= np.diff(blocks.bounds)[block]).all()

"""Labels for the edges whose chances the kernels worked out."""

from fractions import Fraction
from itertools import repeat

import numpy as np

from zermelo.graph.effects import Label
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.machine import Machine


def label_chances(machine: Machine, table: list[Label]) -> None:
    """After the search, join each chance that a kernel worked out to its edge's effect, as one label in `table`."""
    if at.WEIGHTS not in machine.arrays:
        return
    machine.widen_labels()
    weights, label = machine.arrays.pop(at.WEIGHTS)[: machine.registers[at.EDGES]], machine.arrays[at.LABEL]
    edges = np.flatnonzero(weights)
    terms, chance_of = np.unique(weights[edges], return_inverse=True)
    pairs, pair_of = np.unique(chance_of << 32 | label[edges], return_inverse=True)
    chances = list(map(Fraction, (terms >> 30).tolist(), (terms & at.LARGEST_TERM).tolist()))
    effects = [effect for _, effect in table]
    parts = map(chances.__getitem__, (pairs >> 32).tolist()), map(effects.__getitem__, (pairs & 0xFFFFFFFF).tolist())
    made: list[Label] = list(map(tuple.__new__, repeat(Label), zip(*parts, strict=True)))
    # Hashing a Fraction is slow, so only those with a denominator that the table has are looked for in it.
    known, numbers = {each: index for index, each in enumerate(table)}, np.full(len(made), -1, np.int32)
    denominators = [term for each in table if (term := getattr(each.weight, "denominator", 0)) <= at.LARGEST_TERM]
    for index in np.flatnonzero(np.isin(terms[pairs >> 32] & at.LARGEST_TERM, denominators)).tolist():
        numbers[index] = known.get(made[index], -1)
    new = np.flatnonzero(numbers < 0)
    numbers[new] = len(table) + np.arange(len(new))
    table += map(made.__getitem__, new.tolist())
    label[edges] = numbers[pair_of]

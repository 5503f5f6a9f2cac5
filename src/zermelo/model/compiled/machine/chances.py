"""Labels for the edges whose chances were kept apart from their effects.

Beside an edge is minus the label that has its chance, or else the terms of a chance that the kernels worked out.
"""

from fractions import Fraction
from itertools import repeat

import numpy as np

from zermelo.graph.effects import Label, Labels
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.machine import Machine
from zermelo.support.kernel import Array


def label_chances(machine: Machine, labels: Labels) -> None:
    """After the search, join each such chance to its edge's effect, as one of the `labels`."""
    if at.WEIGHTS not in machine.arrays:
        return
    machine.widen_labels()
    weights, label = machine.arrays.pop(at.WEIGHTS)[: machine.registers[at.EDGES]], machine.arrays[at.LABEL]
    edges, table = np.flatnonzero(weights < 0), labels.table
    pairs, pair_of = np.unique(-weights[edges] << 32 | label[edges], return_inverse=True)
    joined = [labels.index(table[pair >> 32].weight, table[pair & 0xFFFFFFFF].effect) for pair in pairs.tolist()]
    label[edges] = np.array(joined, np.int32)[pair_of]
    if (edges := np.flatnonzero(weights > 0)).size:
        _label_terms(weights, label, edges, table)


def _label_terms(weights: Array, label: Array, edges: Array, table: list[Label]) -> None:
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

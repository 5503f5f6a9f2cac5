"""Factorise the matrix of a chain that ends."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse.linalg import splu

from zermelo.support.kernel import Array
from zermelo.support.tuning import Tuning


def factorise(matrix: Any, tuning: Tuning) -> Callable[[Array], Array]:
    """A function that solves `matrix @ x = b`. The diagonal dominates, so pivots are chosen for sparsity alone.

    Under one strategy nothing leads to the states behind the options that are not played. They are often most of the
    matrix, and are worked out afterwards.
    """
    matrix = matrix.tocsc()
    unused = np.diff(matrix.indptr) == 1
    if not tuning.set_aside_share < unused.mean() < 1:
        return splu(matrix, "MMD_AT_PLUS_A", 0, relax=1, panel_size=4, options={"SymmetricMode": True}).solve
    columns, diagonal = matrix[:, ~unused].tocsr(), matrix.diagonal()[unused]
    solve_core, onto_core = factorise(columns[~unused], tuning), columns[unused]

    def solve(constants: Array) -> Array:
        solution = np.empty(len(constants))
        solution[~unused] = core = solve_core(constants[~unused])
        solution[unused] = (constants[unused] - onto_core @ core) / diagonal
        return solution

    return solve

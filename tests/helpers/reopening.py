"""Open a store, and notice if any of what it holds is solved or written again."""

import pytest

from zermelo.solvers.average.solved import solve_average
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.mixed.induction import solve_rounds


def files_in(store):
    """Each file's bytes, and what would show that the same bytes had been written again."""
    return {each.name: (each.read_bytes(), each.stat().st_ino, each.stat().st_mtime_ns) for each in store.iterdir()}


class SolvedAgain(BaseException):
    pass


def opened(store, solve):
    """`solve(store=store)`. It raises if a solver runs for what the store holds, or a stored graph is explored."""

    def fail(*_, error=SolvedAgain, **__):
        raise error

    entries = {each.stem for each in store.glob("*.entry")}
    with pytest.MonkeyPatch.context() as patch:
        # With its code replaced, a solver fails under whatever name it was imported.
        for solver in (solve_graph, solve_rounds, solve_average) if entries else ():
            patch.setattr(solver, "__code__", fail.__code__)
            patch.setattr(solver, "__kwdefaults__", fail.__kwdefaults__)
        if entries & {"graph", "stages"}:
            solve(store=store, max_positions=1)
        return solve(store=store)

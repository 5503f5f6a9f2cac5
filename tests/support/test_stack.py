"""A solve takes no longer for being called from deep in a program."""

import pytest

from zermelo import games, solve

resource = pytest.importorskip("resource")


def test_calls_take_no_new_memory_at_any_depth():
    def pages_taken(depth):
        if depth:
            return pages_taken(depth - 1)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        solve(games.pig(goal=6), exact=True)
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    pages_taken(0)
    assert [depth for depth in range(0, 200, 3) if pages_taken(depth) > 500 and pages_taken(depth) > 500] == []

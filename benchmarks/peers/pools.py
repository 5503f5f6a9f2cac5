"""The questions of benchmarks/pools.py in icepool."""

import icepool


def runs() -> float:
    return float(icepool.d12.pool(20).largest_straight().mean())


def sets() -> float:
    return float(icepool.d10.pool(30).largest_count().mean())


def pairs() -> float:
    return float(icepool.d6.pool(10).sort_pair(">", icepool.d6.pool(10)).size().mean())

"""The tie rule: which of several best options is played.

It is the first listed from which play can end. In a game of results without chance, the winner takes the fewest steps
and the loser the most, and only then the first listed. Kernels that apply this to whole arrays are tested against it.
"""

import math
from collections.abc import Mapping
from typing import Any


def haste(result: Any) -> int:
    """1 for a chooser who hurries, -1 for one who stalls, else 0. `result` is their payoff where play is timed."""
    return 0 if result is None else 1 if result == 1 else 0 if result else -1


def preferred(lengths: Mapping[int, float], result: Any) -> int:
    """The option that is played, given each one's steps to the end, which are infinite where play cannot end."""
    sign = haste(result)
    return min(lengths, key=lambda option: sign * lengths[option] if lengths[option] < math.inf else math.inf)

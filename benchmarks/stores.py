"""Time writing and opening stores beside solving in memory, and listing a policy. All are CPU seconds.

python benchmarks/stores.py         every row, which takes two minutes
python benchmarks/stores.py pig     the rows with one of these words in their name
"""

import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable

from large import DRAWN, FOUR, solved
from measure import HERE

from zermelo import solve

PIG, PIG_WINS = ("pig", "goal=150"), r"52\.49%"


def seconds(*words: str, says: str) -> float:
    before = sum(os.times()[2:4])
    solved(*words, says=says)
    return sum(os.times()[2:4]) - before


def beside_memory(words: tuple[str, ...], says: str, runs: int) -> str:
    """The last of some runs with one store: the first run writes the store, and a second opens it."""
    with tempfile.TemporaryDirectory() as folder:
        stored = [seconds(*words, "--store", folder, says=says) for _ in range(runs)][-1]
    plain = seconds(*words, says=says)
    return f"{stored:.3g} s | solved in memory: {plain:.3g} s | {stored / plain:.2g} times as long"


def policy(goal: int) -> str:
    solution = solve(runpy.run_path(str(HERE.parent / "tests" / "helpers" / "dive.py"))["dive"](goal=goal))
    began = time.process_time()
    rows = len(solution.policy()["move"])
    return f"{1000 * (time.process_time() - began) / rows:.2g} ms a row | {rows:,} rows |"


ROWS: dict[str, Callable[[], str]] = {
    "Connect Four 5x5 into a store": lambda: beside_memory(FOUR, DRAWN, runs=1),
    "Opening a store of Pig to 150": lambda: beside_memory(PIG, PIG_WINS, runs=2),
    "The policy of Dive to 8": lambda: policy(8),
    "The policy of Dive to 20": lambda: policy(20),
}

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    solved(*PIG, says=PIG_WINS)  # which fills the cache of kernels
    for name, measured in ROWS.items():
        if not sys.argv[1:] or any(word.lower() in name.lower() for word in sys.argv[1:]):
            print(f"| {name} | {measured()} |", flush=True)

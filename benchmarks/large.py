"""Time the large games once each, as whole commands, beside programs written by hand for one game.

python benchmarks/large.py                  every row, which takes over an hour
python benchmarks/large.py "4 pieces" 5x5   the rows with one of these words in their name
"""

import os
import re
import resource
import signal
import sys
import tempfile
from collections.abc import Callable
from threading import Timer

from measure import Run, process, shown

FOUR = ("connect-four", "width=5", "height=5", "--no-search")
DRAWN, YAHTZEE = "Draw|draw", r"254\.5896095"


def solved(*words: str, says: str) -> Run:
    run = process("-m", "zermelo", "solve", *words)
    if not re.search(says, run.answer):
        raise SystemExit(f"solve {' '.join(words)} should say {says}:\n{run.answer}")
    return run


def beside(words: tuple[str, ...], says: str, *peer: str) -> str:
    ours, theirs = solved(*words, says=says), process(*peer)
    return f"{shown(ours)} | by hand in Numba: {shown(theirs)} | {ours.seconds / theirs.seconds:.2g} times as long"


def threads() -> str:
    one, two = (solved("yahtzee.py", "--threads", count, says=YAHTZEE) for count in "12")
    if one.answer != two.answer:
        raise SystemExit("The answers depend on the threads.")
    return f"{shown(two)} | one thread: {shown(one)} | {one.seconds / two.seconds:.2f} times as fast"


def stored(*words: str, says: str, after: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        first = solved(*words, "--store", folder, says=says)
        again = solved(*words, "--store", folder, "--after", after, says="best")
        size = sum(entry.stat().st_size for entry in os.scandir(folder))
    return f"{shown(first)} | a move from the store: {shown(again)} | {size / 2**20:,.0f} MB on disk"


def cluster(kill_after: float | None = None) -> str:
    from distributed import LocalCluster

    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**local) as workers, workers.get_client() as client, tempfile.TemporaryDirectory() as folder:
        if kill_after is not None:
            Timer(kill_after, os.kill, (min(client.run(os.getpid).values()), signal.SIGKILL)).start()
        run = solved(*FOUR, "--store", folder, "--scheduler", workers.scheduler_address, says=DRAWN)
        peaks = client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return f"{shown(run)} | each worker: at most {max(peaks.values()) / 1024:,.0f} MB |"


ROWS: dict[str, Callable[[], str]] = {
    "Yahtzee": lambda: beside(("yahtzee.py",), YAHTZEE, "peers/yahtzee_numba.py"),
    "Yahtzee, in a store": lambda: stored("yahtzee.py", says=YAHTZEE, after="(1,2,2,5,6)"),
    "Yahtzee, two threads": threads,
    "Ur, 4 pieces": lambda: beside(("ur.py", "pieces=4"), r"0\.5161592336", "peers/ur_numba.py", "4"),
    "Ur, 7 pieces": lambda: f"{shown(solved('ur.py', 'pieces=7', says='0.5154047325'))} | |",
    "Connect Four 5x5, two threads": lambda: f"{shown(solved(*FOUR, says=DRAWN))} | |",
    "Connect Four 5x5, in a store": lambda: stored(*FOUR, says=DRAWN, after="2"),
    "Connect Four 5x5, two Dask workers": cluster,
    "The same, with a worker killed after 40 s": lambda: cluster(kill_after=40),
}

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    solved("pig", says="0.5305927253")  # which fills the cache of kernels
    for name, measured in ROWS.items():
        if not sys.argv[1:] or any(word.lower() in name.lower() for word in sys.argv[1:]):
            print(f"| {name} | {measured()} |", flush=True)

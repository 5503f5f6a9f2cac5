"""Time games with secrets as whole commands, beside OpenSpiel and Gambit where those are installed.

python benchmarks/mixed_play.py                    every row
python benchmarks/mixed_play.py leduc --wait 20    the rows with that word, giving each peer 20 seconds
"""

import argparse
import resource
import subprocess
import sys
import time
from fractions import Fraction
from typing import NamedTuple

from measure import HERE, process

GAMES = HERE.parent / "tests" / "helpers" / "with_secrets.py"
PEERS = {"OpenSpiel, floats": "spiel", "Gambit, exact": "gambit"}
PEER_BYTES = 16 << 30  # so that a peer that wants more fails, and does not bring the machine down


class Row(NamedTuple):
    name: str
    words: tuple[str, ...]
    expected: float
    peers_game: str = ""  # its name in OpenSpiel


ROWS = [
    Row("Leduc hold'em, exact", ("leduc-poker", "--exact"), -0.085606424078, "leduc_poker"),
    Row("Liar's dice, six sides, exact", (f"{GAMES}:liars_dice", "--exact"), -7 / 258, "liars_dice"),
    Row("Goofspiel, 7 cards, proven bound", (f"{GAMES}:goofspiel", "n=7"), 0),
    Row("Mastermind, 3 pegs of 4 colours", (f"{GAMES}:mastermind", "colours=4"), 206 / 64),
]


def ours(row: Row) -> str:
    run = process("-m", "zermelo", "solve", *row.words)
    line = next(line for line in run.answer.splitlines() if line.startswith(("  payoff of the first", "  guesses")))
    if abs(float(line.split()[-1].strip("()")) - row.expected) > 1e-9:
        raise SystemExit(f"{row.name}: the answer is wrong: {line}")
    return f"{run.seconds:.3g} s, {run.megabytes:,.0f} MB"


def peer(row: Row, script: str, wait: float) -> str:
    start = time.perf_counter()
    try:
        ran = subprocess.run(
            [sys.executable, HERE / "peers" / f"{script}.py", row.peers_game],
            capture_output=True,
            text=True,
            timeout=wait,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES)),
        )
    except subprocess.TimeoutExpired:
        return f"not done in {wait:g} s"
    if ran.returncode:
        return f"failed: {(ran.stderr.strip().splitlines() or [f'status {ran.returncode}'])[-1][:60]}"
    error = abs(float(Fraction(ran.stdout.split()[-1])) - row.expected)
    return f"{time.perf_counter() - start:.3g} s, off by {error:.0e}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--wait", type=float, default=120, help="the seconds that a peer is given; 0 leaves them out")
    options = parser.parse_args()
    print(f"| workload | Zermelo | {' | '.join(PEERS)} |\n" + "| --- " * 4 + "|")
    for row in ROWS:
        if not options.words or any(word.lower() in row.name.lower() for word in options.words):
            peers = [
                peer(row, each, options.wait) if row.peers_game and options.wait else "" for each in PEERS.values()
            ]
            print(f"| {row.name} | {ours(row)} | {' | '.join(peers)} |", flush=True)

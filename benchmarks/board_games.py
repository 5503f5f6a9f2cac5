"""Time searched games as whole commands, beside a search in C that is given bitboards. It needs a C compiler, `cc`.

python benchmarks/board_games.py            every row, which takes some minutes
python benchmarks/board_games.py Hex 6x5    the rows with one of these words in their name
python benchmarks/board_games.py --larger   the rows of larger boards, which take far longer

A row gives Zermelo's wall time, CPU time and memory, and then the C program's CPU time.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from statistics import fmean

from measure import HERE, Run, process

from zermelo.games.connect_four import has_four, square

BOARDS = "../tests/helpers/boards.py"
WINS, DRAWN = "first player wins", "is a draw"

# For each row: the command's words, what it must say, and the C program's game and its way of ordering moves.
ROWS = {
    "Connect Four 6x5": ("connect-four width=6 height=5", DRAWN, "-DC4 -DW=6 -DH=5", "hep"),
    "Three in a row 4x4": (f"{BOARDS}:inarow rows=4 cols=4", WINS, "-DMNK -DW=4 -DH=4 -DK=3", "he"),
    "Three in a row 5x5": (f"{BOARDS}:inarow rows=5 cols=5", WINS, "-DMNK -DW=5 -DH=5 -DK=3", "he"),
    "Hex 4x4": (f"{BOARDS}:hex_game n=4", WINS, "-DHEX -DW=4 -DH=4", "he"),
    "Domineering 6x6": (f"{BOARDS}:domineering n=6", WINS, "-DDOM -DW=6 -DH=6", "he"),
    "Kalah, 5 pits of 3": (f"{BOARDS}:kalah pits=5 seeds=3", WINS, "-DKALAH -DW=5 -DH=3", "heg"),
    "Boxes 3x2": (f"{BOARDS}:boxes rows=3 cols=2", r"first player +-2\b", "-DDOTS -DW=3 -DH=2", "heg"),
}
LARGER_ROWS = {
    "Boxes 3x3": (f"{BOARDS}:boxes rows=3 cols=3", r"first player +-3\b", "-DDOTS -DW=3 -DH=3", "heg"),
    "Domineering 7x7": (f"{BOARDS}:domineering n=7", WINS, "-DDOM -DW=7 -DH=7", "he"),
}
MIDDLE_GAME, OPENINGS, OPENING_MOVES = "Connect Four 7x6, after 18 random moves", 20, 18


def in_c(flags: str, mode: str) -> float:
    """The C program's CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/search"
        source = HERE / "peers" / "search.c"
        subprocess.run(["cc", "-O3", "-march=native", *flags.split(), source, "-o", program, "-lm"], check=True)
        return float(subprocess.run([program, mode], capture_output=True, text=True, check=True).stdout.split()[-1])


def solved(words: str, says: str) -> tuple[Run, float]:
    """A run of the command, and its CPU seconds."""
    before = sum(os.times()[2:4])
    run = process("-m", "zermelo", "solve", *words.split())
    if not re.search(says, run.answer):
        raise SystemExit(f"solve {words} should say {says}:\n{run.answer}")
    return run, sum(os.times()[2:4]) - before


def row(words: str, says: str, flags: str, mode: str) -> str:
    run, seconds = solved(words, says)
    return f"{run.seconds:.3g} s, {seconds:.3g} s of CPU, {run.megabytes:,.0f} MB | {in_c(flags, mode):.2f} s"


def opening(seed: int) -> str:
    """Random columns on the 7x6 board, none of which lets the other player win at once."""
    draw, columns, mine, filled = random.Random(seed), [], 0, 0
    while len(columns) < OPENING_MOVES:
        discs = {at: filled + square(at, 0, 6) & ~filled for at in range(7) if not filled & square(at, 5, 6)}
        columns.append(draw.choice(list(discs)))
        mine, filled = mine ^ filled, filled | discs[columns[-1]]
        free = (filled + square(at, 0, 6) & ~filled for at in range(7) if not filled & square(at, 5, 6))
        if any(has_four(mine | disc, 6) for disc in free):
            columns, mine, filled = [], 0, 0
    return ",".join(map(str, columns))


def middle_game_row() -> str:
    commands = (f"connect-four width=7 height=6 --after {opening(seed)}" for seed in range(OPENINGS))
    runs, seconds = zip(*(solved(words, "With best play") for words in commands), strict=True)
    walls, megabytes = [run.seconds for run in runs], max(run.megabytes for run in runs)
    return (
        f"{fmean(walls):.3g} s, {fmean(seconds):.3g} s of CPU on average over {OPENINGS}; "
        f"at most {max(walls):.3g} s, {max(seconds):.3g} s of CPU, {megabytes:,.0f} MB | -"
    )


def is_wanted(name: str) -> bool:
    words = [word.lower() for word in sys.argv[1:] if word != "--larger"]
    return not words or any(word in name.lower() for word in words)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    solved("connect-four width=5 height=5", DRAWN)  # which fills the cache of kernels
    for name, arguments in (LARGER_ROWS if "--larger" in sys.argv else ROWS).items():
        if is_wanted(name):
            print(f"| {name} | {row(*arguments)} |", flush=True)
    if "--larger" not in sys.argv and is_wanted(MIDDLE_GAME):
        print(f"| {MIDDLE_GAME} | {middle_game_row()} |", flush=True)

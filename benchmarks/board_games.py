"""Time searched games as whole commands, beside a search in C that is given bitboards. It needs a C compiler, `cc`.

python benchmarks/board_games.py            every row, which takes some minutes
python benchmarks/board_games.py Hex 6x5    the rows with one of these words in their name
"""

import os
import re
import subprocess
import sys
import tempfile

from measure import HERE, process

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


def in_c(flags: str, mode: str) -> float:
    """The C program's CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/search"
        source = HERE / "peers" / "search.c"
        subprocess.run(["cc", "-O3", "-march=native", *flags.split(), source, "-o", program, "-lm"], check=True)
        return float(subprocess.run([program, mode], capture_output=True, text=True, check=True).stdout.split()[-1])


def row(words: str, says: str, flags: str, mode: str) -> str:
    before = sum(os.times()[2:4])
    run = process("-m", "zermelo", "solve", *words.split())
    seconds = sum(os.times()[2:4]) - before
    if not re.search(says, run.answer):
        raise SystemExit(f"solve {words} should say {says}:\n{run.answer}")
    return f"{seconds:.3g} s, {run.megabytes:,.0f} MB | {in_c(flags, mode):.2f} s"


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    process("-m", "zermelo", "solve", "connect-four", "--search")  # which fills the cache of kernels
    for name, arguments in ROWS.items():
        if not sys.argv[1:] or any(word.lower() in name.lower() for word in sys.argv[1:]):
            print(f"| {name} | {row(*arguments)} |", flush=True)

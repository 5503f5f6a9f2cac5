"""Run each workload beside its peer, check that the answers agree, and print time, peak memory and the ratio.

python benchmarks/run.py                 every row
python benchmarks/run.py pig connect     the rows with one of these words in their name
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from measure import Program, Run, command, function, process, script, shown
from simulations import COMMANDS


class Row(NamedTuple):
    name: str
    ours: Program
    peer_name: str = ""
    peer: Program | None = None
    expected: str | None = None  # the published answer, where there is no peer
    tolerance: float = 0  # relative; for an answer that is a float


def ours(name: str) -> Program:
    return function("workloads", name)


def simulated(name: str) -> Program:
    """A whole command, and the answer that `simulations.py` reads from its JSON."""

    def run() -> Run:
        spec, read = COMMANDS[name]
        whole = process("-m", "zermelo", "solve", spec, "--json")
        return whole._replace(answer=read(json.loads(whole.answer)))

    return run


def page(name: str) -> Program:
    """`zermelo report`, whole process."""

    def run() -> Run:
        with tempfile.TemporaryDirectory() as folder:
            whole = process("-m", "zermelo", "report", name, "--out", str(path := Path(folder, "page.html")))
            return whole._replace(answer="playable" if b'id="book"' in path.read_bytes() else "left out")

    return run


def storm(name: str) -> Program:
    return function("peers.storm", name)


def as_value(output: str) -> str:
    """The cached negamax prints 1, 0 or -1."""
    return str(Fraction(int(output.split()[0]) + 1, 2))


ROWS = [
    Row(
        "Connect Four 5x4, every position",
        command("connect-four", "width=5", "height=4"),
        "cached negamax in Python",
        script("connect_four_cached", "5", "4", read=as_value),
    ),
    Row(
        "Pig to 100, proven bound",
        command("pig"),
        "layered iteration in Python, no bound",
        script("pig_layered", "100"),
        tolerance=1e-8,
    ),
    Row("Chess match of 773 games, exact", ours("chess_from_rules"), "Storm, exact", storm("chess")),
    Row("The same chess match by `repeated`", ours("chess_repeated"), "icepool", function("peers.dice", "chess")),
    Row("Solitaire Pig to 300, exact", ours("solitaire"), "Storm, exact", storm("solitaire")),
    Row("Grid walk 41, exact", ours("walk_exact"), "Storm, exact", storm("walk_exact")),
    Row(
        "Grid walk 501, proven bound",
        ours("walk_bounded"),
        "Storm, floats, no guarantee",
        storm("walk_floats"),
        tolerance=1e-4,
    ),
    Row("Tennis set as a formula", ours("tennis"), "Storm, parametric", storm("tennis")),
    *(
        Row(
            title,
            function("natural", f"{name}_compiled"),
            "the same, not compiled",
            function("natural", f"{name}_plain"),
        )
        for title, name in (
            ("A board as one string", "string_board"),
            ("An urn of 300 and 300 balls", "urn"),
            ("Shut the Box, 16 tiles", "shut_the_box"),
        )
    ),
    Row("`zermelo solve craps`", command("craps"), expected="244/495"),
    Row("The three chess thresholds", ours("chess_thresholds"), expected="[82, 248, 773]"),
    Row("Chess match of 5,000 games by `repeated`", ours("chess_5000"), expected="1.0"),
    Row(
        "The Code's five break-even points",
        ours("code_break_evens"),
        expected="[0.679, 0.6842, 0.6708, 0.6905, 0.675]",
    ),
    Row("Period of octal 0.16, proved", ours("octal_period"), expected="(149459, 105351, True)"),
    Row("Notakto's quotient, proved", ours("notakto_quotient"), expected="(18, True)"),
    Row("Trust: round robin of 8, 200 rounds, 5% noise", ours("round_robin"), expected="8"),
    Row("Pig to 100: a rule of eight cases that wins over 51.68%", ours("pig_rule"), expected="True"),
    Row("Pig to 100: the mistakes of holding at 20", ours("pig_mistakes"), expected="0.4917"),
    Row("Pig to 100: its page, with the game to play", page("pig"), expected="playable"),
    Row("Pig to 30, solved and verified", ours("pig_verified"), expected="11832"),
    Row("Beer pong's throws as a formula", ours("beer_pong_formula"), expected="cups**2*harmonic(cups)"),
    Row("The longest piece of a stick with five cuts", function("draws", "five_cuts"), expected="49/120"),
    Row("Cards: the first ace", function("cards", "first_ace"), expected="53/5"),
    Row("Cards: one pair in five", function("cards", "one_pair"), expected="352/833"),
    Row("Cards: twelve hats", function("cards", "own_hats"), expected="1"),
    Row("A last turn, with no greatest score", ours("last_turn"), expected="0.450923223"),
    Row(
        "A fight with a dataclass",
        command("tabletop.py:combat", "--bounded"),
        "the same in plain numbers",
        command("tabletop.py:combat_in_numbers", "--bounded"),
        tolerance=1e-9,
    ),
    *(
        Row(title, command(f"tabletop.py:{name}", "--bounded"), expected=answer, tolerance=1e-7)
        for title, name, answer in (
            ("Can't Stop, with a dict of runners", "cant_stop", "1.5627026291"),
            ("Blackjack, with the deck as a list", "blackjack", "-0.0041926097"),
            ("Orchard, simulated with a dict of trees", "orchard", "0.6840474981"),
        )
    ),
    Row("500 pirates", ours("pirates_500"), expected="44"),
    Row("5,000 pirates", ours("pirates_5000"), expected="704"),
    *(
        Row(f"As simulated: {name}", simulated(name), expected=answer)
        for name, answer in (
            ("beer_pong", "685/12"),
            ("thresholds", "29595290/1002001"),
            ("last_coin", "6.3551758451"),
            ("fight", "0.7085957667"),
            ("farkle", "0.6023896817"),
            ("shut_the_box", "466473281/6530347008"),
            ("birthday", "1.0000000000"),
            ("coupons", "3396.411715"),
            ("largest_set", "5.9069347781"),
            ("yahtzee_top_half", "71.95152973"),
        )
    ),
    Row("As simulated: pig", command("as_simulated.py:pig"), "the catalogue's", command("pig"), tolerance=1e-8),
    *(
        Row(f"Dice: {name}", function("simulations", name), "icepool", function("peers.dice_problems", name))
        for name in ("highest_three", "two_thresholds", "coins_left", "poker_pairs")
    ),
    *(
        Row(f"Pools: {name}", function("pools", name), "icepool", function("peers.pools", name), tolerance=1e-12)
        for name in ("runs", "sets", "pairs")
    ),
]


def median(runs: list[Run]) -> Run:
    return Run(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs), runs[0].answer)


def is_close(row: Row, own: Run, answer: str) -> bool:
    return abs(Fraction(own.answer) - Fraction(answer)) <= Fraction(row.tolerance) * abs(Fraction(own.answer))


def measured(row: Row, repeats: int, is_warm: bool) -> str:
    """A line of the table. Unless `is_warm`, a first run gets an empty cache of kernels, which the rest find filled."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update({} if is_warm else {"NUMBA_CACHE_DIR": cache})
        first = "" if is_warm else f"{row.ours().seconds:.3g} s"
        pairs = [(row.ours(), row.peer and row.peer()) for _ in range(repeats)]
    own = median([own for own, _ in pairs])
    if row.peer is None:
        agrees, versus = own.answer == row.expected or (row.tolerance and is_close(row, own, row.expected)), "| |"
    else:
        peer = median([peer for _, peer in pairs])
        agrees = is_close(row, own, peer.answer)
        versus = f"{row.peer_name} | {shown(peer)} | {peer.seconds / own.seconds:.1f}x"
    if not agrees:
        raise SystemExit(f"{row.name}: the answers disagree. Ours is {own.answer[:80]}.")
    return f"| {row.name} | {shown(own)} | {versus} | {first} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--repeats", type=int, default=3, help="how many warm runs to take the median of")
    parser.add_argument("--warm", action="store_true", help="use the usual cache of kernels, and time no first run")
    options = parser.parse_args()
    sys.set_int_max_str_digits(0)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    process("-c", "import compileall, zermelo; compileall.compile_dir(zermelo.__path__[0], quiet=1)")
    print("| workload | Zermelo | peer | its time | ratio | first run |\n" + "| --- " * 6 + "|")
    for row in ROWS:
        if not options.words or any(word.lower() in row.name.lower() for word in options.words):
            print(measured(row, options.repeats, options.warm), flush=True)

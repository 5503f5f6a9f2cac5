"""All that a program can rely on: names, members, signatures, commands, flags and JSON keys.

Run this file after adding to the interface and the manual. It adds what is new to `released.txt`, and never takes a
line out.
"""

import inspect
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from command_line import zermelo as run
from typer.main import get_command

import zermelo
from zermelo import games, pirates, plots, trust
from zermelo.cli.app import build

RELEASED = Path(__file__).parents[1] / "released.txt"
COMMAND_LINES = [
    "list",
    "solve craps --distribution rolls --upto 3 --verify",
    "solve craps --chance rolls==1",
    "solve pig goal=6 --after 2",
    "solve coins",
    "solve kayles --copies 2",
    "solve truel",
    "solve tennis-game p=?",
    "sweep beer-pong cups=1..2 --ask throws",
    "smallest chess-match games --until win>=55%",
    "balance pig goal=4,6",
    "simulate craps --games 100 --seed 1",
    "break-even tennis-game p=? --ask points --and 6",
    "pattern coins",
    "pattern rook",
    "quotient kayles heap=4",
    "pirates",
    "trust match copycat cheater",
    "trust tournament",
]


@cache
def results():
    """One of each kind of thing that users are handed."""
    decisions = []
    zermelo.solve(games.pig(goal=4), strategies={0: lambda decision: decisions.append(decision) or "roll"})
    solution, quotient = zermelo.solve(games.craps), zermelo.quotient(games.kayles(heap=4))
    simulation, pig = zermelo.simulate(games.craps, 10, seed=1), zermelo.solve(games.pig(goal=4))
    return {
        "Game": games.pig,
        "Impartial": games.nim,
        "heap game": games.kayles,
        "sum": 2 * games.nim,
        "Decision": decisions[0],
        "Solution": solution,
        "Distribution": solution.distribution("rolls", upto=2),
        "Conjecture": zermelo.Conjecture(0.5),
        "Verified": solution.verify(),
        "Sweep": zermelo.sweep(games.beer_pong, "throws", {"cups": [1]}),
        "balance": zermelo.balance(games.pig(goal=4)),
        "Simulation": simulation,
        "Estimate": simulation.win,
        "Pattern": zermelo.pattern(games.coins),
        "LosingPositions": zermelo.pattern(games.rook),
        "Quotient": quotient,
        "Element": quotient.elements[0],
        "Division": pirates.divide(),
        "Evolution": trust.evolve({"copycat": 10, "cheater": 10}),
        "Character": trust.copycat,
        "Rule": pig.rule(),
        "Mistakes": pig.mistakes(lambda _: "hold"),
        "ClosedForm": zermelo.closed_form(games.beer_pong, "cups", of="throws", upto=8),
        "Board": zermelo.Board(["."]),
        "Turn": zermelo.Turn(games.pig),
        "Ending": zermelo.Ending("win"),
        "Sum": zermelo.Sum(),
    }


def _arguments(name, function):
    """A line for each argument, with its place if it has one."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        default = "" if each.default is each.empty else "=" + re.sub(" at 0x[0-9a-f]+", "", repr(each.default))
        kind = each.kind.description + (f" {place}" if each.kind <= each.POSITIONAL_OR_KEYWORD else "")
        yield f"{name}({each.name}{default}): {kind}"


def members(thing):
    """The public members, without those that come from being a dict, a mapping, a tuple or a float."""
    inherited = {member for kind in (dict, Mapping, tuple, float) if isinstance(thing, kind) for member in dir(kind)}
    return [member for member in dir(thing) if not member.startswith("_") and member not in inherited]


def _members(name, thing):
    if isinstance(thing, Mapping):
        yield f"{name} is a {'dict' if isinstance(thing, dict) else 'mapping'}"
    for member in members(thing):
        yield f"{name}.{member}"
        if inspect.isfunction(method := inspect.getattr_static(thing, member)) and hasattr(type(thing), member):
            yield from _arguments(f"{name}.{member}", method)


def _written(value):
    """A set of strings has another order in each process."""
    return f"frozenset({sorted(value)})" if isinstance(value, frozenset) else repr(value)


def _python():
    for module in (zermelo, games, pirates, plots, trust):
        for name in module.__all__:
            thing, full = getattr(module, name), f"{module.__name__}.{name}"
            yield full
            if inspect.isfunction(thing) or thing in (zermelo.Board, zermelo.Sum):
                yield from _arguments(full, thing)
            elif isinstance(thing, zermelo.Game):
                yield from (f"{full}({setting}={_written(value)})" for setting, value in thing.settings.items())
    for name, thing in results().items():
        yield from _members(name, thing)


def _commands(name, command):
    yield name
    for each in command.params:
        yield from (f"{name} {flag}" for flag in (*each.opts, *each.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _keys(path, document):
    if isinstance(document, list):
        for each in document:
            yield from _keys(f"{path}[]", each)
    elif isinstance(document, dict):
        for key, each in document.items():
            yield f"{path}.{key}"
            yield from _keys(f"{path}.{key}", each)


@cache
def surface():
    """A line for each thing offered."""
    lines = {*_python(), *_commands("zermelo", get_command(build()))}
    return lines.union(*(_keys(f"zermelo {line} --json: ", run(line, "--json").json) for line in COMMAND_LINES))


def released():
    return set(RELEASED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    RELEASED.write_text("".join(f"{line}\n" for line in sorted(released() | surface())), encoding="utf-8")

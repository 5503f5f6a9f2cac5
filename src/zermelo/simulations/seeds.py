"""Find where the user's code sets a seed while a game is played."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any

from zermelo.model.reading.links import UNSET, Place
from zermelo.simulations.program import Program, Source
from zermelo.simulations.stand_ins import MAKERS, is_seeding, member_of


def seeds_in(program: Program) -> Iterator[tuple[Source, ast.expr]]:
    """Each expression, other than `None`, that a generator is seeded with or made from."""
    for source in program.sources.values():
        for call in (each for each in ast.walk(source.tree) if isinstance(each, ast.Call)):
            name = (member_of(source.value_of(call.func)) or (None, getattr(call.func, "attr", "")))[1]
            if name in MAKERS or is_seeding(name):
                given = [*call.args, *(each.value for each in call.keywords)]
                yield from ((source, each) for each in given if getattr(each, "value", 0) is not None)


def fixed_seed(program: Program, parameters: Mapping[str, Any]) -> Place | None:
    """A line whose seed is a literal, a global or a parameter, and so is the same in every game."""
    for source, seed in seeds_in(program):
        value = seed.value if isinstance(seed, ast.Constant) else source.value_of(seed)
        if isinstance(parameters.get(getattr(seed, "id", "")) if value is UNSET else value, int | float | str):
            return Place(source.function.__code__.co_filename, seed.lineno)
    return None

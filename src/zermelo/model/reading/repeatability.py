"""Find what the rules take from the clock or from a generator with no seed, so that no two runs need be alike."""

import ast
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import Link, Unknown
from zermelo.model.reading.reports import is_only_reported
from zermelo.model.reading.state import StateReading


def unrepeatable(reading: StateReading) -> Unknown | None:
    """Something that code which may run takes from the clock, or from a source of randomness with no seed."""
    for unknown in reading.reach.unknown:
        is_source = known.makes_generator(unknown.value)
        if is_source or known.is_unrepeatable(unknown.value):
            for owner, link in reading.reach.links_to[id(unknown.value)]:
                is_seeded = is_source and not known.is_unrepeatable(unknown.value) and _is_seeded(reading, owner, link)
                is_harmless = is_seeded or _only_times(reading, owner, link)
                if link.place == unknown.place and reading.may_run(owner) and not is_harmless:
                    return unknown
    for syntax, use in reading.named(".cache_info"):
        if reading.may_run(syntax.function) and not is_only_reported(syntax, use, reading.names_log):
            return Unknown(ast.unparse(use), None, syntax.place(use))
    return None


def _only_times(reading: StateReading, owner: Any, link: Link) -> bool:
    """Whether a link is to a clock, whose readings the function `owner` only prints or logs."""
    syntax, (module, _, name) = reading.syntax.get(id(owner)), link.name.rpartition(".")
    if not (syntax and known.is_clock(link.value) and link.how in ("global", "enclosed")):
        return False
    uses = syntax.named.get(f".{name}" if module else name, [])
    return bool(uses) and all(is_only_reported(syntax, use, reading.names_log) for use in uses)


def _is_seeded(reading: StateReading, owner: Any, link: Link) -> bool:
    if link.how == "class":
        return True  # a base class, whose instances are compared by their state
    if (syntax := reading.syntax.get(id(owner))) is None:
        return False
    last = link.name.rpartition(".")[2]
    calls = [syntax.parents[each] for key in (last, f".{last}") for each in syntax.named.get(key, ())]
    seeds = [
        [*each.args, *(word.value for word in each.keywords)] if isinstance(each, ast.Call) else [] for each in calls
    ]
    return bool(seeds) and all(
        each and ast.unparse(each[0]) != "None" and syntax.value_of(each[0]) is not None for each in seeds
    )

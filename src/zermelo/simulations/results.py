# mypy: ignore-errors
"""End a game by what its simulation returned. This is written in the subset of Python that compiles."""

import dataclasses
from enum import Enum
from functools import lru_cache
from numbers import Number

import numpy as np

from zermelo.errors import RulesError
from zermelo.model.marks import leave_to_python
from zermelo.rules.game import brief
from zermelo.rules.turn import RESERVED

RESULTS = ("win", "lose", "draw")


def finish(t, value, names, has_results):
    """The ending for a returned value.

    names: the tallies for the first parts of a tuple. has_results: False if the simulation also returns text that is
    no result, or None. Its wins and losses are then tallies too, since a game cannot end in both ways.
    """
    if isinstance(value, bool):
        if has_results:
            return t.win() if value else t.lose()
        t.count("True" if value else "False")
    elif isinstance(value, (int, float)) and not isinstance(value, Enum):
        return t.end(value)
    elif type(value) is str:
        if has_results and value in RESULTS:
            return t.win() if value == "win" else t.lose() if value == "lose" else t.draw()
        t.count(tally_name(value))
    elif type(value) is tuple:
        for at, part in enumerate(value):
            _count(t, names[at] if at < len(names) else numbered(at), part)
    elif type(value) is dict:
        for key, part in value.items():
            _count(t, tally_name(key), part)
    else:
        leave_to_python()
        return _finish_otherwise(t, value, has_results)
    return t.end()


finish.has_no_events = True  # so it stays a call when the rules are cut at points


def _finish_otherwise(t, value, has_results):
    if value is None or isinstance(value, Enum):
        t.count(tally_name(value))
        return t.end()
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        return t.end(value) if isinstance(value, np.floating) else finish(t, value.item(), (), has_results)
    if _is_number(value):
        return t.end(value)
    if dataclasses.is_dataclass(type(value)):
        return finish(t, {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}, (), False)
    if isinstance(value, dict) or hasattr(value, "_asdict"):
        return finish(t, dict(value) if isinstance(value, dict) else value._asdict(), (), False)
    raise RulesError(
        f"The simulation returned {brief(value)}. Return what happened in one game: True or False, a number, some "
        "text, or a tuple, dict or dataclass of those."
    )


def _count(t, name, part):
    if isinstance(part, (int, float)) and not isinstance(part, Enum):
        t.count(name, 0 + part)
    elif part is None or isinstance(part, (str, Enum)):
        t.count(tally_name(part))
    elif not isinstance(part, (list, tuple, dict, set, frozenset)):
        leave_to_python()
        if _is_number(part) or (isinstance(part, np.bool_ | np.ndarray) and not part.ndim):
            t.count(name, part)


def _is_number(value):
    """Symbols and uniform draws are of Zermelo's own types."""
    return isinstance(value, Number) or (type(value).__module__.startswith("zermelo.") and not isinstance(value, Enum))


@lru_cache(maxsize=1 << 12, typed=True)
def tally_name(key):
    """The tally for a key or a text. A name that Zermelo keeps for itself, such as "steps", gets a `_` after it."""
    name = key.name if isinstance(key, Enum) else str(key)
    return name + "_" if name in RESERVED else name


@lru_cache(maxsize=1 << 8)
def numbered(at):
    """The tally for the part of a tuple at an index, where no variable gives it a name."""
    return f"result_{at + 1}"

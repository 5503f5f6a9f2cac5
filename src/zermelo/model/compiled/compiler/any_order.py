# mypy: ignore-errors
"""Go through a set in any order where the result cannot depend on it, as in `sum(price[card] for card in hand)`.

The true order of a frozenset in a field costs a run of the rules in Python at each position. These functions
are written in the Python that compiles.
"""

from fractions import Fraction
from typing import Any

from zermelo.model.compiled.compiler.library import is_set, redo, serve
from zermelo.model.compiled.machine import layout as at

CONSUMERS = ("any", "all", "sum", "min", "max", "sorted", "set", "frozenset")


def source(items: Any) -> Any:
    """What to loop over for `items`, and whether its order differs from Python's."""
    is_unordered = is_set(items) and len(items) > 1
    return serve(at.TUPLE_OF, items) if is_unordered else items, is_unordered


def consume(name: str, items: Any, is_unordered: bool) -> Any:
    """Apply the built-in function `name`. Every item of a set is worked out, in case Python would fail at one."""
    if name in ("any", "all"):
        found = False
        for item in items:
            if bool(item) == (name == "any"):
                found = True
                if not is_unordered:
                    break
        return found == (name == "any")
    values = [*items]
    if name == "sum":
        if is_unordered and not all(isinstance(value, int | Fraction) for value in values):
            redo()
        return sum(values)
    if is_unordered and not serve(at.ARE_DISTINCT, values):
        redo()
    if name in ("set", "frozenset"):
        made = serve(at.MAKE_SET, values, at.SET if name == "set" else at.FROZENSET)
        return serve(at.LOSE_RECIPE, made) if is_unordered else made
    ordered = sorted(values) if is_unordered or name == "sorted" else values
    return ordered if name == "sorted" else min(ordered) if name == "min" else max(ordered)

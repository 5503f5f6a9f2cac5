"""Answers as JSON."""

import json
import math
from collections.abc import Mapping, Set
from decimal import Decimal
from numbers import Integral, Rational
from typing import Any

from zermelo.algebra.conjecture import Conjecture
from zermelo.algebra.number_text import exact_text, is_formula, plain_number

_LARGEST_SAFE = 2**53 - 1  # JavaScript, and so most readers of JSON, would round a larger whole number


def number_json(number: Any) -> dict[str, Any]:
    """`{"exact": "685/12", "float": 57.08...}`. "exact" is null when bounded, and "float" when no float is near."""
    number = plain_number(number)
    if isinstance(number, Conjecture):
        figure, low, high = (each if math.isfinite(each) else None for each in (float(number), number.low, number.high))
        return {"exact": None, "float": figure, "conjectured": True, "low": low, "high": high}
    if isinstance(number, float) and math.isfinite(number):
        return {"exact": None, "float": number}
    try:
        near = math.nan if is_formula(number) else float(number)
    except OverflowError:
        near = math.inf
    return {"exact": exact_text(number), "float": near if math.isfinite(near) else None}


def jsonable(value: Any) -> Any:
    """Any value as JSON holds it: small whole numbers stay, other exact ones go by `number_json`, tuples are lists."""
    if isinstance(value, Conjecture):
        return number_json(value)
    if value is None or isinstance(value, bool | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, Integral) and abs(int(value)) <= _LARGEST_SAFE:
        return int(value)
    if isinstance(value, Rational | float | Decimal) or hasattr(value, "free_symbols"):
        return number_json(value)
    if isinstance(value, Mapping):
        return {str(key): jsonable(each) for key, each in value.items()}
    if isinstance(value, Set):
        return [jsonable(each) for each in sorted(value, key=repr)]
    return [jsonable(each) for each in value] if isinstance(value, list | tuple | range) else str(value)


def json_text(document: Any) -> str:
    """A document as strict JSON."""
    return json.dumps(jsonable(document), indent=2, allow_nan=False)

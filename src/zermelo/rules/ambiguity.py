"""Refuse an argument of a verb that has two readings. Tables and arrays are known by shape, so none is imported."""

from collections import Counter
from typing import Any

from zermelo.errors import RulesError
from zermelo.rules.game import brief


def check_one_reading(options: Any, verb: str, may_weigh: bool) -> None:
    """Refuse options that may be meant in two ways. `may_weigh` says that the verb also takes a mapping to weights."""
    if hasattr(options, "columns"):
        raise RulesError(
            f"{verb} was given a table, which may stand for its rows or its columns. Give it a list, such as "
            'list(table["prize"]) or list(table.itertuples()).'
        )
    if getattr(options, "ndim", 1) > 1:
        raise RulesError(
            f"{verb} was given an array of {options.ndim} dimensions, which may stand for its rows or its cells. "
            "Write array.tolist() for the rows, or array.ravel() for the cells."
        )
    if _is_series(options) and may_weigh:
        raise RulesError(
            f"{verb} was given a pandas Series, whose values may be the outcomes or the weights of its index. "
            "Write series.to_dict() if they are weights, or list(series) if they are outcomes."
        )
    if _is_series(options) and verb != "t.chance" and list(options.index) != list(range(len(options))):
        raise RulesError(
            f"{verb} was given a pandas Series, which may stand for its values or its index. "
            "Write list(series) or list(series.index)."
        )
    if isinstance(options, Counter) and verb != "t.chance" and any(count <= 0 for count in options.values()):
        raise RulesError(
            f"{verb} was given {brief(options)}, in which something has run out, so it may or may not be an option. "
            "Write +counter to leave it out, or list(counter) to keep it."
        )


def check_weights_in_order(options: tuple[Any, ...], weights: Any) -> None:
    """Refuse a Series of weights that gives one pairing with the options by its order, and another by its index."""
    labels = list(weights.index) if _is_series(weights) else []
    if labels and labels != list(options) and all(option in labels for option in options):
        raise RulesError(
            "The weights are a pandas Series whose index lists the options in another order, so they may be matched "
            "by place or by label. Write t.chance(series.to_dict()), or give list(series) as the weights."
        )


def _is_series(value: Any) -> bool:
    return hasattr(value, "to_dict") and hasattr(value, "index") and getattr(value, "ndim", 0) == 1

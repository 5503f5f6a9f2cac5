"""Small pieces of English: lists, ordinals, and Python's names and values as a player would say them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from zermelo.rules.text import value_text

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def listed(items: Sequence[str], word: str = "and", most: int | None = None) -> str:
    """`2, 3 and 4`; past `most` items, `2, 3 and 9 more`."""
    if most is not None and len(items) > most:
        return f"{', '.join(items[: most - 2])} {word} {len(items) - most + 2:,} more"
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capital(text: str) -> str:
    """The text with its first letter in upper case."""
    return text[:1].upper() + text[1:]


def ordinal(index: int) -> str:
    """The place of an index that counts from 0: `first` for 0, `11th` for 10."""
    if index < len(ORDINALS):
        return ORDINALS[index]
    place = index + 1
    return f"{place}{'th' if 10 < place % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"


def name_text(name: str) -> str:
    """A name from the rules as words: `top card` for `top_card`, `level 1` for `level1`. A `d20` stays as it is."""
    return re.sub(r"(?<=[a-z]{3})(?=[0-9]+\b)", " ", name.replace("_", " ")).strip()


def plain_text(value: Any) -> str:
    """A value without Python's brackets and capitals: `yes`, `1, 3`, `none`."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if type(value) is tuple or isinstance(value, list | set | frozenset):
        return value_text(value)[1:-1] or "none"
    return "none" if value is None or (isinstance(value, str) and not value) else value_text(value)


def is_readable(value: Any) -> bool:
    """Whether a value has a text of its own, unlike a function or an object that prints as its address."""
    if isinstance(value, tuple | list | set | frozenset | dict):
        return all(map(is_readable, value.items() if isinstance(value, dict) else value))
    return not callable(value) and any("__repr__" in vars(kind) for kind in type(value).__mro__[:-1])


def item_text(item: Any, index: int) -> str:
    """An item that was drawn from a list: its text, or else a function's name, or else its place."""
    return plain_text(item) if is_readable(item) else getattr(item, "__name__", f"the {ordinal(index)} item")


def fields_text(values: Mapping[str, Any]) -> str:
    """Named values with no equals signs: `up 0, left 6`, or `bar 7, 7, 3; moves 2` where a value has commas."""
    texts = [f"{name_text(name)} {plain_text(value)}" for name, value in values.items()]
    return ("; " if any("," in text for text in texts) else ", ").join(texts)

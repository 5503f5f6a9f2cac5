"""Read values as people type them. Numbers are exact, and nothing is evaluated."""

import re
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from numbers import Number
from typing import Any

from zermelo.cli.numbers import AS_ASCII, number_in, parse_number, simplest
from zermelo.errors import SettingError, unknown
from zermelo.rules.frozen import thawed

MAX_RANGE = 1_000_000

_COMMA_IN_NUMBER = r"[-+]?(\d+,\d+|\d{1,3}(,\d{3})+(\.\d+)?|\d{1,3}(\.\d{3})+,\d+)\s*%?"
_WORDS = {"true": True, "false": False, "none": None, "inf": float("inf"), "-inf": -float("inf")}
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_COLLECTIONS = (tuple, list, set, frozenset)


def parse_value(text: str, name: str = "the value", like: Any = None) -> Any:
    """One value for the setting `name`, of the same kind as `like`, its default, where that settles a doubt."""
    text = text.strip()
    if _is_quoted(text):
        return text[1:-1]
    if isinstance(like, Enum):
        if text not in type(like).__members__:
            raise unknown(f"value of {name} called", text, type(like).__members__)
        return type(like)[text]
    if isinstance(like, str):
        return text
    if isinstance(like, bool):
        if text.lower() not in _TRUTHS:
            raise SettingError(f"Give true or false for {name}, not {text!r}.")
        return _TRUTHS[text.lower()]
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if isinstance(like, Mapping):
        return _mapping(text, name, thawed(like))
    if isinstance(like, _COLLECTIONS):
        return _collection(text, name, like)
    if isinstance(like, Number) and re.fullmatch(_COMMA_IN_NUMBER, text.translate(AS_ASCII)):
        raise SettingError(
            f"{name}={text} can be read in more than one way. Write a number with a point for decimals and nothing "
            f'between thousands (0.7, 1000), and a list in brackets: "{name}=({text})".'
        )
    if _inside(text) is not None or len(split_items(text)) > 1:
        return _collection(text, name, ())
    if "?" in text:
        from zermelo.cli.symbols import read_formula

        return read_formula(text, name)
    if _is_range(text):
        if isinstance(like, Number):
            raise SettingError(f"{name} takes one value, not the range {text}. To try each, use `zermelo sweep`.")
        return tuple(parse_range(text, name))
    if isinstance(like, Number):
        return parse_number(text, name)
    return text if (number := number_in(text)) is None else number


def parse_values(text: str, name: str, like: Any = None) -> list[Any] | None:
    """The values to try in `1..10`, `0..1/0.05`, `2,3,5` or, for a tuple, `(1,2),(1,3)`; None if there is just one."""
    items = split_items(text.strip())
    if isinstance(like, (*_COLLECTIONS, Mapping)):
        nested = any(isinstance(each, _COLLECTIONS) for each in like)
        whole = len(items) > 1 and all(_inside(item) is not None for item in items) and not nested
        return [parse_value(item, name, like) for item in items] if whole else None
    if (
        isinstance(like, Number)
        and (ends := re.fullmatch(r"([\d.]+%?)\s*(?:-|:|to)\s*([\d.]+%?)", text.strip()))
        and ".." not in text
    ):
        raise SettingError(f"Write a range with two dots: {name}={ends[1]}..{ends[2]}.")
    if len(items) <= 1 and (isinstance(like, str) or not _is_range(text)):
        return None
    if not isinstance(like, str) and any(re.fullmatch(r"0\d+", item) for item in items):
        parse_number(text, name)  # raises: this is 1,000
    values: list[Any] = []
    for item in items:
        is_range = _is_range(item) and not isinstance(like, str)
        values += parse_range(item, name) if is_range else [parse_value(item, name, like)]
    return values


def parse_range(text: str, name: str = "the value") -> list[int | Fraction]:
    """`1..10`, or with a step `0..1/0.05` or `0..1:1/3`. Both ends are included."""
    first, rest = re.split(r"\.{2,3}", text.translate(AS_ASCII), maxsplit=1)
    last, has_step, typed_step = rest.partition(":" if ":" in rest else "/")
    start, end = parse_number(first, name), parse_number(last, name)
    step: Any = abs(parse_number(typed_step, name)) if has_step else 1
    span: Any = abs(end - start)
    unclear = ":" not in rest and has_step and ("/" in first + typed_step or step > span)
    if not step or unclear or (not has_step and (start.denominator, end.denominator) != (1, 1)):
        raise SettingError(f"The step of {name}={text} is not clear. Write FIRST..LAST:STEP, as in 0..1/2:0.05.")
    if span // step >= MAX_RANGE:
        raise SettingError(f"{name}={text} has more than {MAX_RANGE:,} values.")
    return [simplest(start + index * (step if end > start else -step)) for index in range(span // step + 1)]


def split_items(text: str) -> list[str]:
    """The parts between the commas that are outside all brackets and quotes."""
    items, depth = [""], 0
    for piece in re.findall(r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'|.""", text, re.DOTALL):
        depth += (piece in _BRACKETS) - (piece in _BRACKETS.values())
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    items = [item.strip() for item in items]
    return items if items[-1] else items[:-1]


def _collection(text: str, name: str, like: Any) -> Any:
    sample = next(iter(like), None)
    inside = _inside(text)
    if (
        inside is not None
        and isinstance(sample, _COLLECTIONS)
        and inside.strip()
        and inside.strip()[0] not in _BRACKETS
    ):
        inside = None  # one pair of a tuple of pairs
    items = split_items(text if inside is None else inside)
    if len(items) == 1 and len(text) == len(like) and all(isinstance(each, str) and len(each) == 1 for each in like):
        items = list(text)  # a board, typed without commas
    if len({type(each) for each in like}) > 1 and not all(isinstance(each, Number) for each in like):
        sample = None
    values: list[Any] = []
    for place, item in enumerate(items, 1):
        if not item:
            raise SettingError(f"{name}={text} has an empty item. Put one comma between values.")
        if _is_range(item) and not isinstance(sample, str):
            values += parse_range(item, name)
        else:
            values.append(parse_value(item, f"{name}{place}" if "?" in item else name, sample))
    if hasattr(like, "_make") and len(values) == len(like):
        return like._make(values)
    return next(kind for kind in _COLLECTIONS if isinstance(like, kind))(values)


def _mapping(text: str, name: str, like: Mapping[Any, Any]) -> dict[Any, Any]:
    sample_key, sample_value = next(iter(like.items()), (None, None))
    inside = _inside(text)
    pairs = [item.partition(":") for item in split_items(text if inside is None else inside)]
    if not all(colon for _, colon, _ in pairs):
        raise SettingError(f"Give pairs for {name}, such as 3:11,6:17, not {text!r}.")
    if len({type(each) for each in like.values()}) > 1 and not all(isinstance(each, Number) for each in like.values()):
        sample_value = None
    typed = {parse_value(key, name, sample_key): value for key, _, value in pairs}
    values = {key: parse_value(value, name, like.get(key, sample_value)) for key, value in typed.items()}
    if isinstance(like, defaultdict):
        return defaultdict(like.default_factory, values)
    return next((kind(values) for kind in (Counter, OrderedDict) if isinstance(like, kind)), values)


def _is_range(text: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.][\d./%eE_\s-]*?\.{2,3}[-+\d./:%eE_\s]+", text.translate(AS_ASCII)) is not None


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" and text[0] not in text[1:-1]


def _inside(text: str) -> str | None:
    """What one pair of brackets around the whole text holds."""
    is_wrapped = len(text) > 1 and _BRACKETS.get(text[0]) == text[-1] and len(split_items(text)) == 1
    return text[1:-1] if is_wrapped else None

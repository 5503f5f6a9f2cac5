"""Find the moves and outcomes that a person typed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from zermelo.cli.numbers import parse_number
from zermelo.cli.values import parse_value, split_items
from zermelo.display.content.points import Point, Way
from zermelo.errors import SettingError
from zermelo.rules.pieces import Sum
from zermelo.solution.solution import Solution

Words = tuple[Any, ...]

_MOST_NAMED = 8
_SEPARATORS = re.compile(r"""[\s,;:=()\[\]{}'"`]+|(?<=[\w\s])\+(?=[\w\s])""")


def follow(solution: Solution, texts: Iterable[str]) -> tuple[Solution, tuple[Any, ...]]:
    """The view after the events in `texts`, and those events. Commas, or else spaces, part a text that is not one."""
    events, pending = [], list(texts)
    while pending:
        text = pending.pop(0)
        point, items = Point(solution), split_items(text)
        options = {repr(way.option): way.option for way in _spelled(point, text)}
        if len(items) == 1 and _spelled(point, text.split()[0]):
            items = text.split()
        if not options and len(items) != 1:
            pending[:0] = items
            continue
        events.append(options.popitem()[1] if len(options) == 1 else parse_value(text, "--after"))
        solution = solution.after(events[-1])
    return solution, tuple(events)


def is_numbered(point: Point) -> bool:
    """Whether a bare number means a place in the list, which it does where it cannot be a move."""
    return not any(
        len(words) == 1 and not isinstance(words[0], str) for way in point.ways for words in _spellings(point, way)
    )


def exact_moves(point: Point, text: str) -> list[Way]:
    """The moves that `text` spells in full, or whose number it gives."""
    typed = _words(text)
    # A bare number may be how many are taken, or how many are left.
    taking = [way for way in point.ways if typed == (point.wording.amount(point.position, way.option),)]
    if found := taking + [way for way in _spelled(point, text) if way not in taking]:
        return found
    number = re.fullmatch(r"(#?)\s*([0-9]{1,7})[.)]?", text.strip())
    if number and (number[1] or is_numbered(point)) and 1 <= int(number[2]) <= len(point.ways):
        listed = point.ways[int(number[2]) - 1]
        is_drawn = point.wording.drawing(listed.option) and not point.wording.taking(point.position, listed.option)
        is_clear = number[1] or is_drawn
        return [
            listed,
            *[way for way in point.ways if not is_clear and way != listed and typed[0] in _words(way.label)],
        ]
    return []


def shortened_moves(point: Point, text: str) -> list[Way]:
    """The moves whose words begin with those typed, as `h` for `hold`, `20 jan`, or `January 20th`."""
    typed = _words(re.sub(r"(?i)(?<=[0-9])(st|nd|rd|th)( of)?\b", "", text))
    is_turnable = len(typed) == 2 and isinstance(typed[0], str) != isinstance(typed[1], str)
    for order in [typed, typed[::-1]][: 1 + is_turnable] if typed else ():
        if found := [way for way in point.ways if any(_begins(words, order) for words in _spellings(point, way))]:
            return found
    return []


def why_not(point: Point, text: str) -> str:
    """Why some text is no move here, and what would be."""
    labels = [way.label for way in point.ways]
    words = {word for way in point.ways for spelling in _spellings(point, way) for word in spelling}
    unknown = [
        each for each in _words(text) if isinstance(each, str) and not any(_begins([word], [each]) for word in words)
    ]
    if unknown:
        reason = f"no move here has the word {unknown[0][:60]!r}"
    else:
        reason = f"the rules do not allow {f'that {point.name}' if point.name else 'it'} in this position"
    listed = labels if len(labels) <= _MOST_NAMED else [*labels[:3], f"one of {len(labels) - 3:,} more (type moves)"]
    choices = " or ".join(
        filter(None, [("; " if any("," in each for each in listed) else ", ").join(listed[:-1]), listed[-1]])
    )
    return f"There is no move {text[:60]!r}: {reason}. Type {choices}."


def _spelled(point: Point, text: str) -> list[Way]:
    """The ways that `text` spells in full. Case and brackets matter only in doubt."""
    text, typed = text.strip(), _words(text)
    tests: list[Callable[[Way], bool]] = [
        lambda way: text == way.label,
        lambda way: bool(typed) and typed in _spellings(point, way),
        lambda way: isinstance(way.option, Sum) and _in_any_order(typed, _words(" ".join(map(str, way.option.parts)))),
    ]
    for test in tests:
        if found := [way for way in point.ways if way.label and test(way)]:
            return found
    return []


def _spellings(point: Point, way: Way) -> Iterator[Words]:
    named = [f"{point.name} {way.label}"] * (bool(point.name) and not isinstance(way.option, str))
    return map(_words, [way.label, *named, *point.wording.spellings(point.position, way.option)])


def _words(text: str) -> Words:
    words = _SEPARATORS.split(unicodedata.normalize("NFKC", text).casefold().replace("\ufeff", ""))
    return tuple(_number_or_word(word) for word in words if word)


def _number_or_word(word: str) -> Any:
    with suppress(SettingError, ValueError):
        return parse_number(word)
    return word[0] + word[1:].replace("/", "")  # a board may be typed with or without the strokes between its rows


def _in_any_order(one: Words, other: Words) -> bool:
    return bool(one) and sorted(map(str, one)) == sorted(map(str, other))


def _begins(words: Sequence[Any], typed: Sequence[Any]) -> bool:
    """A number must be typed whole, and cannot stand for a longer move by itself."""
    if len(typed) > len(words) or (len(typed) < len(words) and not any(isinstance(each, str) for each in typed)):
        return False
    return all(
        word.startswith(start) if isinstance(word, str) and isinstance(start, str) else word == start
        for word, start in zip(words, typed, strict=False)
    )

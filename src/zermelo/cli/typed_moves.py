"""Find the moves and outcomes that a person typed.

A move has a value in the rules, and may have a name, such as `column 4` for the value 3. After `--after`, a bare number
is always a value. In play it is a number on the screen, so there a value is taken only if no name could be meant by it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from zermelo.cli.numbers import parse_number
from zermelo.cli.values import parse_value, split_items
from zermelo.display.content.narration import name_of
from zermelo.display.content.points import Point, Way
from zermelo.errors import SettingError
from zermelo.rules.pieces import Sum
from zermelo.solution.solution import Solution

Words = tuple[Any, ...]

_MOST_NAMED = 8
_MOST_COMMAS = 3  # in a move's name
_SQUARE = re.compile(r"row \d+, column \d+")
_SMALL_WORDS = re.compile(r"\b(?:an?|the|in|to|row|column|part)\b")  # which may be left out of a name
_SEPARATORS = re.compile(r"""[\s,;:=()\[\]{}'"`]+|(?<=[\w\s])\+(?=[\w\s])""")


class Followed(NamedTuple):
    """The view after some events, the events, and the words for each."""

    solution: Solution
    events: tuple[Any, ...]
    labels: tuple[str, ...]


def follow(solution: Solution, texts: Iterable[str]) -> Followed:
    """Follow the events in `texts`. Commas, or else spaces, part a text that is not one event."""
    events, labels, pending = [], [], list(texts)
    while pending:
        text = pending.pop(0)
        point, items = Point(solution), split_items(text)
        options = {repr(way.option): way.option for way in _given(point, text)}
        if not options and len(items) == 1 and (count := _rest_of_name(point, text, pending)):
            pending[:count] = [", ".join([text, *pending[:count]])]
            continue
        if len(items) == 1 and _given(point, text.split()[0]):
            items = text.split()
        if not options and len(items) != 1:
            pending[:0] = items
            continue
        events.append(options.popitem()[1] if len(options) == 1 else parse_value(text, "--after"))
        solution = solution.after(events[-1])
        named = [_name(point, way) for way in point.ways if way.option == events[-1]]
        labels.append("".join(named[:1]) or point.wording.text(events[-1]))
    return Followed(solution, tuple(events), tuple(labels))


def _given(point: Point, text: str) -> list[Way]:
    """The ways that `text` spells by their values, or else by their names."""
    by_value = _spelled(point, text, lambda way: _value_spellings(point, way))
    return by_value or _spelled(point, text, lambda way: [_name(point, way)])


def _rest_of_name(point: Point, text: str, following: list[str]) -> int:
    """How many of the `following` items complete a name with commas that `text` begins; 0 if none do."""
    counts = range(1, min(len(following), _MOST_COMMAS) + 1)
    return next((count for count in counts if _given(point, ", ".join([text, *following[:count]]))), 0)


def is_numbered(point: Point) -> bool:
    """Whether a bare number means a place in the list, which it does where it cannot be a move or a square."""
    return not are_squares(point) and not any(
        len(words) == 1 and not isinstance(words[0], str) for way in point.ways for words in _spellings(point, way)
    )


def are_squares(point: Point) -> bool:
    """Whether every move is typed as a row and a column."""
    return all(_SQUARE.fullmatch(way.label) for way in point.ways)


def exact_moves(point: Point, text: str) -> list[Way]:
    """The moves that `text` spells in full, or whose number it gives."""
    typed = _words(text)
    # A bare number may be how many are taken, or how many are left.
    taking = [way for way in point.ways if typed == (point.wording.amount(point.position, way.option),)]
    spelled = _spelled(point, text, lambda way: _in_play(point, way))
    if found := taking + [way for way in spelled if way not in taking]:
        return found
    number = re.fullmatch(r"(#?)\s*([0-9]{1,7})[.)]?", text.strip())
    if number and (number[1] or is_numbered(point)) and 1 <= int(number[2]) <= len(point.ways):
        listed = point.ways[int(number[2]) - 1]
        is_clear = number[1] or is_drawn(point, listed)
        return [
            listed,
            *[way for way in point.ways if not is_clear and way != listed and typed[0] in _words(way.label)],
        ]
    is_value = re.fullmatch(r"\(?\d+(,\d+)+\)?", text.strip())  # written as after --after, and no move's name
    return _spelled(point, text, lambda way: _value_spellings(point, way)) if is_value else []


def is_drawn(point: Point, way: Way) -> bool:
    """Whether a move is offered as a drawing of the board that it leaves, for want of words."""
    wording = point.wording
    return bool(wording.drawing(way.option)) and not (_name(point, way) or wording.taking(point.position, way.option))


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


def _spelled(point: Point, text: str, spellings: Callable[[Way], list[str]]) -> list[Way]:
    """The ways that `text` spells in full. Case and brackets matter only in doubt."""
    text, typed = text.strip(), _words(text)
    tests: list[Callable[[Way], bool]] = [
        lambda way: bool(text) and text == spellings(way)[0],
        lambda way: bool(typed) and typed in map(_words, spellings(way)),
        lambda way: isinstance(way.option, Sum) and _in_any_order(typed, _words(" ".join(map(str, way.option.parts)))),
    ]
    for test in tests:
        if found := [way for way in point.ways if way.label and test(way)]:
            return found
    return []


def _name(point: Point, way: Way) -> str:
    return "" if point.chooser is None else point.wording.name(point.position, way.option)


def _value_spellings(point: Point, way: Way) -> list[str]:
    """The ways to type a move by its value. The rules' variable may go first, unless a name has that word too."""
    name, variable = _name(point, way), name_of(point.telling.next)
    spellings = [*[way.label] * (not name), *point.wording.spellings(point.position, way.option)]
    has_variable = bool(variable) and not isinstance(way.option, str) and variable not in name
    return spellings + [f"{variable} {spellings[0]}"] * has_variable


def _in_play(point: Point, way: Way) -> list[str]:
    """The ways to type a move in play: its name, the numbers in that alone, and what cannot be taken for those."""
    name, values = _name(point, way), _value_spellings(point, way)
    if not name:
        return values
    numbers = [str(word) for word in _words(name) if not isinstance(word, str)]
    clear = [each for each in values if any(isinstance(word, str) for word in _words(each))]
    clear += [each for each in values if len(_words(each)) < len(numbers)]
    short = [re.sub(r"^(?:an?|the) ", "", name), _SMALL_WORDS.sub("", name)]
    return [name, *short, *[" ".join(numbers)] * bool(numbers), *clear]


def _spellings(point: Point, way: Way) -> Iterator[Words]:
    return map(_words, _in_play(point, way))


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

"""What a rule can say: the features that it tests and the moves that it names, each worked out at every decision."""

import ast
import keyword
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from itertools import combinations, product
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from zermelo.errors import RulesError, SettingError
from zermelo.rules.game import Game, brief, is_hashable, key_of
from zermelo.rules.pieces import Sum
from zermelo.rules.printed import index_among, may_hide_parts
from zermelo.rules.strategies import Decision
from zermelo.rules.text import value_text
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.advice.decisions import Shown, Side
from zermelo.support.kernel import Array

Features = Mapping[str, Callable[[Decision], Any]]
Column = tuple[str, str, list[Any]]  # words, Python, and the value at each decision

_MOST_PARTS, _DEEPEST = 16, 2  # of a tuple
_MOST_IN_PAIRS, _MOST_IN_THREES = 8, 4  # numbers that are added and subtracted
_MOST_NAMED_MOVES = 24
_FEW_MOVES = 4  # past this, a move may be named by a number of the position
_MOST_LOOKUPS = 2_000_000
_ORDINALS = ("first", "second", "third", "fourth")
_TAKEN = ("at", "decision", "events", "options", "variables", "rule", "named", "len", "repr", "sum", "Fraction")


class Feature(NamedTuple):
    """Something to test, in words and in Python. A decision's code indexes `values`, in order if `is_ordered`."""

    words: str
    python: str
    values: list[Any]
    codes: Array
    is_ordered: bool  # numbers; None, where there is none, comes last
    terms: int = 1  # how hard it is to work out


class Move(NamedTuple):
    """A way to name an option, and its index at each decision, which is -1 where it is not on offer."""

    words: str
    python: str
    indices: Array
    is_constant: bool = False


def identifier(name: str) -> str:
    """What the source calls a user's feature."""
    text = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    return text if text.isidentifier() and not keyword.iskeyword(text) and text not in _TAKEN else f"feature_{text}"


def literal(value: Any) -> str | None:
    """A value as Python, if it can be written without the user's own names."""
    if isinstance(value, Fraction):
        return f"Fraction({value.numerator}, {value.denominator})"
    if isinstance(value, float) and abs(value) == float("inf"):
        return f"float('{value}')"
    with suppress(ValueError, SyntaxError, TypeError):
        text = repr(value.item() if isinstance(value, np.generic) else value)
        return text if ast.literal_eval(text) == value else None
    return None


def features_of(side: Side, shown: Sequence[Shown], given: Features | None) -> list[Feature]:
    """The user's features, what the chooser knows, and sums and differences. None is constant."""
    columns = list(_given(side, shown, given))
    own = len(columns)
    for column in _variables(side, shown) if side.points else _fields_and_events(side.game, shown):
        columns += _with_parts(*column)
    found = [_feature(*column) for column in columns]
    numbers = [
        each
        for each in found[own:]
        if each.is_ordered and len(each.values) > 1 and all(type(value) in (int, Fraction) for value in each.values)
    ]
    found += _sums(numbers[:_MOST_IN_PAIRS], 2)
    found += _sums(numbers[:_MOST_IN_THREES], 3)
    distinct: dict[tuple[bool, bytes], Feature] = {}
    for each in found:
        distinct.setdefault((each.is_ordered, each.codes.tobytes()), each)
    return [each for each in distinct.values() if len(each.values) > 1]


def _fields_and_events(game: Game, shown: Sequence[Shown]) -> Iterator[Column]:
    for index, name in enumerate(game.fields):
        yield name, f"at[{index}]" if name.startswith("_") else f"at.{name}", [each.position[index] for each in shown]
    yield "what you see", "decision.seeing", [None if each.seeing is EVERYTHING else each.seeing for each in shown]
    longest = max(len(each.events) for each in shown)
    for index in [*range(min(longest, len(_ORDINALS))), *[-1] * (longest > 1)]:
        words = "the outcome" if longest == 1 else f"the {(*_ORDINALS, 'last')[index]} event"
        needed = max(index, 0)
        cells = [each.events[index] if len(each.events) > needed else None for each in shown]
        yield words, f"(events[{index}] if len(events) > {needed} else None)", cells


def _variables(side: Side, shown: Sequence[Shown]) -> Iterator[Column]:
    """At a point, the live variables are all that the future depends on."""
    rows = [side.decision(each).variables for each in shown]
    for name in dict.fromkeys(name for row in rows for name in row):
        is_everywhere = all(name in row for row in rows)
        python = f"variables[{name!r}]" if is_everywhere else f"variables.get({name!r})"
        cells = [row.get(name) for row in rows]
        if name not in side.points.sorted_names:
            yield "the round" if name == "_" else name, python, cells
        elif {type(item) for cell in cells for item in cell or ()} in ({int}, {str}):  # a point has no other order
            yield f"sorted {name}", f"sorted({python} or ())", [sorted(cell or ()) for cell in cells]


def check_features(given: Any) -> None:
    """Refuse what is no dict of named functions."""
    if given is None:
        return
    if not isinstance(given, Mapping) or not all(isinstance(name, str) and callable(f) for name, f in given.items()):
        raise SettingError(
            'features= is a dict from a name to a function of a decision, such as {"odd": lambda d: d.position.n % 2}.'
        )
    if len(set(map(identifier, given))) < len(given):
        raise SettingError(f"The features' names must differ in their letters or digits: {', '.join(given)}.")


def _given(side: Side, shown: Sequence[Shown], given: Features | None) -> Iterator[Column]:
    for name, function in (given or {}).items():
        cells = []
        for each in shown:
            try:
                cells.append(function(side.decision(each)))
            except Exception as error:
                where = (side.points or side.game).describe(each.place or each.position)
                raise RulesError(f"The feature {name!r} raised {error!r} at {where}.") from error
            if not is_hashable(cells[-1]):
                raise RulesError(f"The feature {name!r} gave {brief(cells[-1])}. Return a number, a text or a tuple.")
        yield name, f"{identifier(name)}(decision)", cells


def _with_parts(words: str, python: str, cells: list[Any], depth: int = 0) -> Iterator[Column]:
    """A column, and where it holds collections or objects their totals, lengths, items and attributes."""
    kinds = set(map(type, cells))
    if kinds <= {int, bool, type(None)} or depth > _DEEPEST:
        yield from [(words, python, cells)] * (kinds <= {int, bool, str, type(None)})
        return
    if names := _attributes(cells) if len(kinds) == 1 else ():
        for name in names:
            yield from _with_parts(f"{words}.{name}", f"{python}.{name}", [*map(attrgetter(name), cells)], depth + 1)
    elif all(issubclass(kind, tuple | list | set | frozenset) for kind in kinds):
        lengths = list(map(len, cells))
        if all(type(part) is int for cell in cells for part in cell):
            yield f"the sum of {words}", f"sum({python})", list(map(sum, cells))
        yield f"the length of {words}", f"len({python})", lengths
        is_indexed = all(issubclass(kind, tuple | list) for kind in kinds) and min(lengths) <= _MOST_PARTS
        for index in range(min(lengths) if is_indexed else 0):
            parts = [cell[index] for cell in cells]
            yield from _with_parts(f"{words}[{index}]", f"{python}[{index}]", parts, depth + 1)
    elif kinds == {dict} and len(cells[0]) <= _MOST_PARTS:
        for key in (key for key in cells[0] if literal(key) and all(key in cell for cell in cells)):
            yield from _with_parts(f"{words}[{key!r}]", f"{python}[{key!r}]", [cell[key] for cell in cells], depth + 1)
    elif kinds == {str} and len(set(map(len, cells))) == 1 and len(cells[0]) <= _MOST_PARTS < len(set(cells)):
        for index in range(len(cells[0])):
            yield f"{words}[{index}]", f"{python}[{index}]", [cell[index] for cell in cells]
    if all(map(is_hashable, cells)) and not (names and kinds.pop().__eq__ is object.__eq__):
        yield words, python, cells


def _attributes(cells: list[Any]) -> list[str]:
    """The public attributes that some records or objects of one class all have."""
    first = cells[0]
    names = getattr(first, "_fields", None) or getattr(first, "__dataclass_fields__", None)
    names = names or (() if isinstance(first, Enum) or callable(first) else getattr(first, "__dict__", ()))
    return [name for name in names if not name.startswith("_") and all(hasattr(each, name) for each in cells)]


def _feature(words: str, python: str, cells: list[Any]) -> Feature:
    values = list(dict.fromkeys(cells))
    numbers = [each for each in values if each is not None]
    is_ordered = all(isinstance(each, int | float | Fraction | np.number) and each == each for each in numbers)
    if is_ordered := is_ordered and not all(isinstance(each, bool) for each in numbers):
        values = [*sorted(numbers), *[None] * (len(numbers) < len(values))]
    code = {value: index for index, value in enumerate(values)}
    return Feature(words, python, values, np.fromiter(map(code.__getitem__, cells), np.int32, len(cells)), is_ordered)


def _sums(numbers: list[Feature], count: int) -> Iterator[Feature]:
    columns = []
    for each in numbers:
        is_small = all(type(value) is int and abs(value) < 2**60 for value in each.values)
        columns.append(np.array(each.values, np.int64 if is_small else object)[each.codes])
    for chosen, signs in product(combinations(range(len(numbers)), count), product((1, -1), repeat=count - 1)):
        terms = list(zip((1, *signs), chosen, strict=True))
        if sum(sign for sign, _ in terms) < 0:
            terms = [(-sign, index) for sign, index in terms]
        terms.sort(key=lambda term: -term[0])
        values, codes = np.unique(sum(sign * columns[index] for sign, index in terms), return_inverse=True)
        words, python = (
            " ".join(f"{'+' if sign > 0 else '-'} {numbers[index][part]}" for sign, index in terms)[2:]
            for part in (0, 1)
        )
        yield Feature(words, python, values.tolist(), codes.astype(np.int32), True, count)


def moves_of(shown: Sequence[Shown], played: Array, features: list[Feature], given: Features) -> list[Move]:
    """The options that best play takes most often, those that a feature names, the first and the last."""
    menus: dict[Any, tuple[int, tuple[Any, ...]]] = {}
    menu = np.array([menus.setdefault(key_of(each.options), (len(menus), each.options))[0] for each in shown])
    lists = [options for _, options in menus.values()]
    chosen = [lists[each][index] for each, index in zip(menu.tolist(), played.tolist(), strict=True)]
    counts = Counter(map(key_of, chosen))
    by_key = {key_of(option): option for options in lists for option in options}
    moves, goes_by_text = [], any(map(may_hide_parts, by_key.values()))  # a card's == may fail on a word
    for key in sorted(by_key, key=lambda key: -counts[key])[:_MOST_NAMED_MOVES]:
        option = by_key[key]
        python = None if goes_by_text else literal(option)
        if python := python or (None if " at 0x" in repr(option) else f"named.get({repr(option)!r})"):
            indices = np.array([_index(option, options) for options in lists])[menu]
            moves.append(Move(words_for(option), python, indices, True))
    # Among a few options, a number of the position that names the best one most likely does so by accident.
    naming = features if len(by_key) > _FEW_MOVES else [each for each in features if each.words in given]
    for words, python, cells in _computed(naming, chosen, len(by_key)):
        indices = np.array([_index(cell, lists[each]) for cell, each in zip(cells, menu.tolist(), strict=True)])
        if (indices == played).mean() > 0.05:
            moves.append(Move(words, python, indices))
    moves.append(Move("the first option", "options[0]", np.zeros(len(shown), np.int64)))
    moves.append(Move("the last option", "options[-1]", np.array([len(options) - 1 for options in lists])[menu]))
    distinct: dict[bytes, Move] = {}
    for move in moves:
        distinct.setdefault(move.indices.tobytes(), move)
    return list(distinct.values())


def _computed(features: list[Feature], chosen: list[Any], options: int) -> Iterator[Column]:
    """Each feature as a move; and where moves are many, as when they are positions, the feature plus a little."""
    for feature in features[: _MOST_LOOKUPS // (4 * len(chosen))]:
        cells = [feature.values[code] for code in feature.codes.tolist()]
        yield feature.words, feature.python, cells
        if options > _FEW_MOVES and feature.terms == 1 and all(type(value) is int for value in feature.values):
            gaps = Counter(move - cell for move, cell in zip(chosen, cells, strict=True) if type(move) is int)
            for gap, _ in gaps.most_common(2 * _FEW_MOVES):
                more = f" {'+' if gap > 0 else '-'} {abs(gap)}"
                yield feature.words + more, feature.python + more, [cell + gap for cell in cells]


def words_for(option: Any) -> str:
    """An option as a rule names it. Several heaps are added up."""
    return " + ".join(map(value_text, option.parts)) if isinstance(option, Sum) and option.parts else value_text(option)


def _index(option: Any, options: tuple[Any, ...]) -> int:
    try:
        return index_among(options, option)
    except (ValueError, AttributeError):  # a card's == may fail on an option of another decision, such as "pass"
        return -1

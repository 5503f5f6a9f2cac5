"""A rule's cases in words, and as Python."""

import ast
import builtins
import inspect
import textwrap
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any

import numpy as np

from zermelo.rules.text import value_text
from zermelo.solution.advice.fitting import AT_LEAST, AT_MOST, IS, IS_NOT, Case, Test, cases_played, holds
from zermelo.solution.advice.vocabulary import Feature, Features, Move, identifier, literal
from zermelo.support.kernel import Array

_LONGEST_VALUE = 30  # characters, in a test that a person can read
_SIGNS = {AT_LEAST: ">=", AT_MOST: "<=", IS: "==", IS_NOT: "!="}
_NAMES = {
    "Fraction(": "from fractions import Fraction\n",
    "at.": "at = decision.position",
    "at[": "at = decision.position",
    "variables[": "variables = decision.variables",
    "variables.get(": "variables = decision.variables",
    "events[": "events = decision.events",
    "named.get(": "named = {repr(option): option for option in options}",
}


def in_words(cases: list[Case], features: list[Feature], moves: list[Move], rows: Array, verb: str) -> list[str]:
    """A clause for each case, true of the decisions in `rows`. `verb` goes before a move that does not read as one."""
    features = [each._replace(codes=each.codes[rows]) for each in features]
    moves, rows = [each._replace(indices=each.indices[rows]) for each in moves], np.arange(len(rows))
    played, clauses = cases_played(cases, features, moves, rows), []
    for number, (tests, move) in enumerate(cases):
        own, here = moves[move], played == number
        if own.python.startswith("options["):
            own = _named(own, moves, here)
        is_verb = own.is_constant and own.words[0].islower() and verb == "choose"
        doing = own.words if is_verb else f"{'choose' if own.python.startswith('options') else verb} {own.words}"
        if (own.indices[holds(tests, features, rows) & (played >= number)] < 0).any():
            doing += " if you can"
        if tests:
            clauses.append(f"if {' and '.join(_tests_in_words(tests, features))}, {doing}")
        else:
            clauses.append(doing if number < len(cases) - 1 else f"{'otherwise' if number else 'always'} {doing}")
    return clauses


def is_readable(cases: list[Case], features: list[Feature]) -> bool:
    """Whether a person can follow the tests: none holds a long value, or says which tuple something is not."""

    def is_plain(test: Test) -> bool:
        value = features[test.feature].values[test.code]
        return len(value_text(value)) <= _LONGEST_VALUE and not (test.sign == IS_NOT and isinstance(value, tuple))

    return all(is_plain(test) for case in cases for test in case.tests)


def _named(move: Move, moves: list[Move], here: Array) -> Move:
    """The first or last option by its name, if it comes to only one or a few where it is played."""
    alike = [(each, (each.indices == move.indices)[here]) for each in moves if each.is_constant]
    alike = [(each, where) for each, where in alike if where.any()]
    if not 0 < len(alike) <= 3 or not np.any([where for _, where in alike], axis=0).all():
        return move
    if len(alike) == 1:
        return alike[0][0]
    return move._replace(words=f"{move.words} ({' or '.join(each.words for each, _ in alike)})")


def _tests_in_words(tests: tuple[Test, ...], features: list[Feature]) -> list[str]:
    texts = []
    highest = {test.feature: test.code for test in tests if test.sign == AT_MOST}
    ranges = {test.feature for test in tests if test.sign == AT_LEAST} & highest.keys()
    for number, sign, code in tests:
        words, values = features[number].words, features[number].values
        value, shown = values[code], value_text(values[code])
        if number in ranges and sign == AT_LEAST:
            texts.append(
                f"{words} is {shown}" + f" to {value_text(values[highest[number]])}" * (highest[number] > code)
            )
        elif sign in (IS, IS_NOT) and all(isinstance(each, bool | np.bool_) for each in values):
            texts.append(words if value == (sign == IS) else f"not {words}")
        elif sign in (IS, IS_NOT):
            texts.append(f"{words} is {'not ' * (sign == IS_NOT)}{shown}")
        elif number not in ranges:
            is_last = code == (len(values) - 1 if sign == AT_LEAST else 0)
            texts.append(f"{words} is {'' if is_last else 'at least ' if sign == AT_LEAST else 'at most '}{shown}")
    return texts


def in_python(cases: list[Case], features: list[Feature], moves: list[Move], given: Features) -> str:
    """The source of a strategy called `rule`. It holds each of the user's features that needs nothing else."""
    lines = []
    for tests, move in cases:
        python = moves[move].python
        checks = [_test_in_python(test, features[test.feature]) for test in tests]
        is_named = python.startswith("named.get(")
        offered = f"{python[len('named.get(') : -1]} in named" if is_named else f"{python} in options"
        checks += [offered] * (not python.startswith("options["))
        lines += [f"if {' and '.join(checks)}:", f"    return {python}"] if checks else [f"return {python}"]
    lines += ["return options[0]"] * lines[-1].startswith(" ")
    body = "\n".join(lines)
    opening = ["options = decision.options", *dict.fromkeys(line for word, line in _NAMES.items() if word in body)]
    opening.sort(key=lambda line: not line.startswith("from"))
    for name, function in given.items():
        if f"{identifier(name)}(decision)" in body:
            opening.append(_definition(identifier(name), function))
    return "def rule(decision):\n" + textwrap.indent("\n".join([*opening, body]), "    ") + "\n"


def _test_in_python(test: Test, feature: Feature) -> str:
    value, python = feature.values[test.code], feature.python
    if (written := literal(value)) is None:
        return f"repr({python}) {_SIGNS[test.sign]} {repr(value)!r}"
    guard = f"{python} is not None and " * (test.sign in (AT_LEAST, AT_MOST) and feature.values[-1] is None)
    return f"{guard}{python} {_SIGNS[test.sign]} {written}"


def _definition(name: str, function: Callable[..., Any]) -> str:
    """A feature's own source, if it can be found and reads nothing outside itself; else a line that asks for it."""
    with suppress(OSError, TypeError, SyntaxError, AttributeError):
        code = function.__code__
        for node in ast.walk(ast.parse("".join(inspect.findsource(function)[0]))):
            if isinstance(node, ast.Lambda | ast.FunctionDef) and node.lineno == code.co_firstlineno:
                if isinstance(node, ast.FunctionDef):
                    node.name, node.returns = name, None
                    for argument in node.args.args:
                        argument.annotation = None
                text = f"{name} = " * isinstance(node, ast.Lambda) + ast.unparse(node)
                own = next(each for each in compile(text, "", "exec").co_consts if isinstance(each, CodeType))
                bound = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
                names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
                bound |= {each.id for each in names if isinstance(each.ctx, ast.Store)}
                outside = {each.id for each in names} - bound
                is_alone = all(hasattr(builtins, each) and each not in function.__globals__ for each in outside)
                if is_alone and _outline(own) == _outline(code):
                    return text
    return f"# Define {name}(decision) beside this function."


def _outline(code: CodeType) -> tuple[Any, ...]:
    constants = [_outline(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_code, code.co_names, constants

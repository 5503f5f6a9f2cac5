"""Read an event, such as `win and rolls >= 3` or `ever(player == 0 and theirs - mine >= 10)`.

An event is a tree of `and`, `or` and `not` over clauses. A clause is a result, an `ever(...)`, or a comparison of
totals. A comparison reads the totals through counters: weighted sums, of which often only the sign or a remainder
matters. That is what keeps an event's memory finite where the totals are not.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from operator import itemgetter
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number, holds_symbol
from zermelo.errors import SettingError, Unsupported, unknown
from zermelo.graph.effects import PAYS
from zermelo.model.reading.verb_calls import mentions_tally
from zermelo.rules.game import Game, Position
from zermelo.solution.events.expressions import SIGNS, Expression, as_meant, constant, expression, single_comparisons
from zermelo.solution.events.expressions import truth as as_truth

_LONGEST = 1_000
_MOST_NESTED = 100
_FAULTS = (TypeError, ValueError, LookupError, ArithmeticError)
_EXAMPLES = '"win and steps <= 5" or "ever(player == 1)"'

Truth = bool | None  # None while it is still open
Tree = int | tuple[str, list["Tree"]]  # a clause's index, or "and", "or" or "not" with what it joins


class Counter(NamedTuple):
    """`start` plus each named total times its weight."""

    weights: tuple[tuple[str, Number], ...]
    start: Number
    modulus: Number | None = None  # if only the remainder by this is read
    is_sign: bool = False  # whether only its sign is read

    def gain(self, total: Callable[[str], Number]) -> Number:
        return sum(weight * total(name) for name, weight in self.weights)

    def plus(self, other: Counter, factor: Number = 1) -> Counter:
        weights = dict(self.weights)
        for name, weight in other.weights:
            weights[name] = weights.get(name, 0) + factor * weight
        return Counter(tuple(sorted(pair for pair in weights.items() if pair[1])), self.start + factor * other.start)


_ZERO = Counter((), 0)


class Result(NamedTuple):
    """The game ends in this result for the viewer."""

    name: str


class Ever(NamedTuple):
    """A test of a position and the player on turn holds at the start of some step."""

    test: Callable[[Position, int], bool]


class Comparison(NamedTuple):
    """A test of the values of all the event's counters, of which it reads those with these indices."""

    test: Callable[[Sequence[Any]], bool]
    counters: frozenset[int]
    text: str


Clause = Result | Ever | Comparison


class Events:
    """Some events of one game, which share their clauses and counters. `tallies` are those that the game has shown."""

    def __init__(self, texts: Sequence[str], game: Game, tallies: Collection[str], has_payoffs: bool) -> None:
        self.texts, self._game, self._tallies, self._has_payoffs = texts, game, tallies, has_payoffs
        self.clauses: list[Clause] = []
        self.counters: list[Counter] = []
        self._trees = [self._tree(_parsed(text)) for text in texts]

    @property
    def evers(self) -> list[Ever]:
        return [clause for clause in self.clauses if isinstance(clause, Ever)]

    @property
    def totals(self) -> list[str]:
        """The names of the totals that are compared."""
        return [name for counter in self.counters for name, _ in counter.weights]

    def truths(self, of_clauses: Sequence[Truth]) -> tuple[Truth, ...]:
        """Whether each event holds, as far as its clauses tell."""
        return tuple(_truth(tree, of_clauses) for tree in self._trees)

    def of_one_play(
        self, result: str, total: Callable[[str], Number], places: list[tuple[Position, int]]
    ) -> list[bool]:
        """Whether each event holds in a finished play, whose steps started from these positions and players."""
        values = [each.start + each.gain(total) for each in self.counters]
        values = [
            value % each.modulus if each.modulus else value for value, each in zip(values, self.counters, strict=True)
        ]

        def holds(clause: Clause) -> bool:
            if isinstance(clause, Ever):
                return any(clause.test(*place) for place in places)
            return clause.name == result if isinstance(clause, Result) else clause.test(values)

        known: list[Truth] = [None] * len(self.clauses)
        for index, clause in enumerate(self.clauses):
            if None in self.truths(known):  # as in `rolls > 0 and sixes / rolls > 0.5`, a clause may guard a later one
                known[index] = holds(clause)
        return list(map(bool, self.truths(known)))

    def _tree(self, node: ast.expr) -> Tree:
        match node:
            case ast.BoolOp(op=word, values=parts):
                return "and" if isinstance(word, ast.And) else "or", list(map(self._tree, parts))
            case ast.UnaryOp(op=ast.Not(), operand=part):
                return "not", [self._tree(part)]
            case ast.Call(func=ast.Name(id="ever"), args=[test], keywords=[]):
                return self._added(self._ever(test))
            case ast.Compare(left=left, ops=[ast.In() | ast.NotIn() as sign], comparators=[listed]) if isinstance(
                listed, ast.Tuple | ast.List | ast.Set
            ):
                either: Tree = "or", [self._tree(ast.Compare(left, [ast.Eq()], [each])) for each in listed.elts]
                return either if isinstance(sign, ast.In) else ("not", [either])
            case ast.Compare(ops=[_]):
                return self._added(self._comparison(node))
            case ast.Compare():
                return "and", list(map(self._tree, single_comparisons(node)))
            case ast.Name(id=name):
                return self._added(self._result(name))
            case ast.Call(func=ast.Name(id=name)) if name not in ("ever", "abs", "min", "max", "sum", "len"):
                raise unknown("function", name, ["ever"])
        raise SettingError(
            f"{ast.unparse(node)!r} is no event. An event is a result, a comparison of tallies, or ever(...) of a "
            f"comparison of fields, joined by and, or and not: {_EXAMPLES}."
        )

    def _added(self, clause: Clause) -> int:
        self.clauses.append(clause)
        return len(self.clauses) - 1

    def _result(self, name: str) -> Result:
        if name in PAYS and self._has_payoffs:
            raise Unsupported(
                f'{self._game.name} ends in payoffs, so it has no {name!r}. Compare the payoff, as in "payoff > 0".'
            )
        if name in PAYS:
            return Result(name)
        if self._is_total(name):
            raise SettingError(f'{name} is a total, so compare it with something, as in "{name} > 0".')
        if name == "endless":
            raise SettingError('Endless play is no result. It is the event "not (win or draw or lose)".')
        self._check_is_no_field(name)
        raise unknown("result or tally", name, [*PAYS] * (not self._has_payoffs) + [*self._tallies, "payoff"])

    def _check_is_no_field(self, name: str) -> None:
        if name in self._game.fields or name == "player":
            raise SettingError(
                f"{name} changes from step to step, so it belongs inside ever(...), as in ever({name} == 1). "
                f"Outside it are the totals at the end: {', '.join([*self._tallies, 'payoff'])}."
            )

    def _is_total(self, name: str) -> bool:
        return name == "payoff" or name in self._tallies or mentions_tally(self._game, name)

    def _parameter(self, name: str) -> Any:
        if holds_symbol(value := self._game.parameters[name]):
            raise Unsupported(f"An event cannot compare {name}, which is a symbol. Write a number in its place.")
        return as_meant(value)

    def _ever(self, node: ast.expr) -> Ever:
        game = self._game

        def known(part: ast.expr) -> Expression | None:
            if not isinstance(part, ast.Name):
                return None
            if part.id in game.fields:
                index = game.fields.index(part.id)
                return lambda place: value if type(value := place[0][index]) is int else as_meant(value)
            if part.id == "player":
                return itemgetter(1)
            if part.id in game.parameters:
                return constant(self._parameter(part.id))
            if part.id in PAYS or self._is_total(part.id):
                raise SettingError(f"{part.id} is known only at the end, so it belongs outside ever(...).")
            raise unknown("field", part.id, [*game.fields, "player", *game.parameters])

        value = expression(node, known)

        def test(position: Position, player: int) -> bool:
            try:
                return as_truth(value((position, player)))
            except _FAULTS as fault:
                where = game.describe(position)
                raise SettingError(f"ever({ast.unparse(node)}) has no answer at {where}: {fault}.") from None

        return Ever(test)

    def _comparison(self, node: ast.Compare) -> Comparison:
        read: set[int] = set()

        def reader(counter: Counter) -> Expression:
            if not counter.weights and counter.modulus is None:
                return constant(counter.start)
            if counter not in self.counters:
                self.counters.append(counter)
            read.add(index := self.counters.index(counter))
            return itemgetter(index)

        def known(part: ast.expr) -> Expression | None:
            match part:
                case ast.Compare(left=left, ops=[sign], comparators=[right]) if not isinstance(
                    sign, ast.In | ast.NotIn
                ):
                    if (gap := self._sum(ast.BinOp(left, ast.Sub(), right))) is not None:
                        holds, value = SIGNS[type(sign)], reader(gap._replace(is_sign=True))
                        return lambda values: holds(value(values), 0)
                case ast.BinOp(left=left, op=ast.Mod(), right=right):
                    top, bottom = self._sum(left), self._sum(right)
                    if top and top.weights and bottom and not bottom.weights and bottom.start > 0:
                        return reader(top._replace(modulus=bottom.start))
            if (counter := self._sum(part)) is not None:
                return reader(counter)
            return constant(self._parameter(part.id)) if isinstance(part, ast.Name) else None

        value, text = expression(node, known), ast.unparse(node)

        def test(values: Sequence[Any]) -> bool:
            try:
                return as_truth(value(values))
            except _FAULTS as fault:
                reason = "it divides by zero" if isinstance(fault, ZeroDivisionError) else fault
                raise SettingError(f"{text} has no answer in some plays: {reason}.") from None

        return Comparison(test, frozenset(read), text)

    def _sum(self, node: ast.expr) -> Counter | None:
        """The weighted sum of totals that some syntax stands for, if it is one. Text in quotes names a tally."""
        match node:
            case ast.Name(id=name) | ast.Constant(value=str(name)):
                if name not in PAYS and self._is_total(name):
                    return Counter(((name, 1),), 0)
                if isinstance(node, ast.Name) and name in self._game.parameters:
                    value = self._parameter(name)
                    return Counter((), value) if isinstance(value, int | Fraction) else None
                self._check_is_no_field(name)
                raise unknown("tally", name, [*self._tallies, "payoff"])
            case ast.Constant(value=value) if isinstance(number := as_meant(value), int | Fraction):
                return Counter((), number)
            case ast.UnaryOp(op=ast.USub(), operand=part) if (inner := self._sum(part)) is not None:
                return _ZERO.plus(inner, -1)
            case ast.BinOp(left=left, op=sign, right=right):
                one, other = self._sum(left), self._sum(right)
                if one is None or other is None:
                    return None
                if isinstance(sign, ast.Add | ast.Sub):
                    return one.plus(other, 1 if isinstance(sign, ast.Add) else -1)
                if isinstance(sign, ast.Mult) and not (one.weights and other.weights):
                    return _ZERO.plus(one, other.start) if one.weights else _ZERO.plus(other, one.start)
                if isinstance(sign, ast.Div) and not other.weights and other.start:
                    return _ZERO.plus(one, Fraction(1) / other.start)
        return None


def impossible(given: str) -> Unsupported:
    """The error for a condition that never holds."""
    return Unsupported(f"There is no chance of {given!r} from here, so nothing can be given it.")


def _parsed(text: str) -> ast.expr:
    if not isinstance(text, str):
        raise SettingError(f"An event is text, such as {_EXAMPLES}, not {text!r}.")
    if len(text) > _LONGEST:
        raise SettingError(f"An event has at most {_LONGEST:,} characters.")
    try:
        tree = ast.parse(text.strip().replace("\n", " "), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hint = " Write == to compare." if re.search(r"(?<![<>=!])=(?!=)", text) else ""
        raise SettingError(f"The event {text!r} cannot be read.{hint} Examples are {_EXAMPLES}.") from None
    layer: list[ast.AST] = [tree]
    for _ in range(_MOST_NESTED):
        layer = [child for node in layer for child in ast.iter_child_nodes(node)]
    if layer:
        raise SettingError(f"An event is nested at most {_MOST_NESTED} deep.")
    return tree


def _truth(tree: Tree, of_clauses: Sequence[Truth]) -> Truth:
    if isinstance(tree, int):
        return of_clauses[tree]
    word, parts = tree
    truths = [_truth(part, of_clauses) for part in parts]
    if word == "not":
        return None if truths[0] is None else not truths[0]
    decisive = word == "or"
    return decisive if decisive in truths else None if None in truths else not decisive

"""Follow labels through calls: draws, the other verbs, the user's helpers and objects, and what is unknown."""

import ast
import dataclasses
import inspect
import math
from collections.abc import Hashable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.errors import RulesError
from zermelo.model.marks import leave_to_python
from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.rules.turn import Turn, weighted
from zermelo.simulations import draws, numpy_draws, results, stand_ins
from zermelo.simulations.alike.blocks import split_of
from zermelo.simulations.alike.lowering import bound_arguments, defaults_of, foreign_syntax
from zermelo.simulations.alike.methods import Methods
from zermelo.simulations.alike.reader import Act, Binding, Frame, Items, Variables
from zermelo.simulations.alike.shuffles import taken_one
from zermelo.simulations.alike.values import ITEM, ORDER, Family, Mark, Value
from zermelo.simulations.program import Source, declared_outside

_DEEPEST_CALL, _MOST_FRAMES = 8, 400
_ONE = ast.Constant(1)  # new syntax at each reading would never let the facts settle
_RANGES = (draws.randint, draws.randrange, draws.scaled, numpy_draws.randint, numpy_draws.integers)
_SIZED = (numpy_draws.randint_sized, numpy_draws.integers_sized)
_PICKS = (
    draws.choice,
    draws.choice_shown,
    draws.choices,
    draws.choices_weighted,
    draws.sample,
    Turn.chance,
    Turn.deal,
    taken_one,
)
_UNCOMPARED = {quick: plain for plain, quick in (draws.COMPARED | numpy_draws.COMPARED).items()}
_LABELS = ("int", "text", "thing", "none")
_NUMBERS: dict[Any, str] = dict.fromkeys((draws.below, draws.above, Turn.flip), "bool")
_NUMBERS |= dict.fromkeys(
    (Turn.flips, Turn.roll, draws.binomialvariate, numpy_draws.binomial, draws.getrandbits), "int"
)
_NUMBERS |= dict.fromkeys((*_RANGES, *draws.COMPARED.values(), *numpy_draws.COMPARED.values()), "int")
_NUMBERS |= dict.fromkeys((Turn.uniform, draws.random, draws.uniform), "real")
_DRAWS = {*_NUMBERS, *_SIZED, *_PICKS, Turn.dice, numpy_draws.choice}
_ENDINGS = (Turn.win, Turn.lose, Turn.draw, Turn.end, results.finish)
_ORDINARY = {"__module__", "__doc__", "__dict__", "__weakref__", "__init__", "__repr__", "__str__", "__annotations__"}
_ORDINARY |= {"__dataclass_fields__", "__dataclass_params__", "__match_args__", "__eq__", "__hash__", "__qualname__"}
_ORDINARY |= {"__firstlineno__", "__static_attributes__", "__replace__"}


class Draw(NamedTuple):
    """A draw from constant labels, with any weights. `form` is "one", "numpy", "list", "sorted" or "array".

    how_many: the syntax of the number of labels, if the result is a container. size: that number, if it is constant.
    among: the syntax of a list of labels, if one of those is drawn in place of the constants. is_taken: out of it.
    """

    labels: Any
    form: str = "one"
    how_many: ast.expr | None = None
    is_distinct: bool = False
    weights: tuple[Fraction, ...] | None = None
    size: int | None = None
    among: ast.expr | None = None
    is_taken: bool = False


class Calls(Methods):
    """Adds calls to `Methods`. `draws` has those of the last round, with their labels."""

    draws: dict[ast.AST, tuple[Draw, Value]]
    fields: list[Value]
    is_simulation: bool
    choices: list[tuple[Items, str]]  # the options of each choice, and its place

    def run(self, frame: Frame, arguments: Variables) -> Value:
        """Follow a function's statements, and return its result."""
        raise NotImplementedError

    def call(self, node: ast.Call) -> Value:
        called, function, owner = self.known(node.func), node.func, None
        is_spread = ast.Starred in map(type, node.args) or not all(each.arg for each in node.keywords)
        given = node.args
        if isinstance(function, ast.Attribute) and called is UNSET:
            if self._is_turn(function.value):
                called, given = getattr(Turn, function.attr, UNSET), [function.value, *given]
            elif function.attr == "fromkeys" and self.known(function.value) is dict:
                called = dict.fromkeys
            else:
                owner = self.value(function.value)
        found = None
        if owner is not None and owner.family is Family.NOTHING:
            return self.at(node)
        if is_spread or not isinstance(called, Hashable):
            pass
        elif owner is not None:
            name = getattr(function, "attr", "")
            found = (
                self._own_method(node, owner, name) if owner.family is Family.OBJECT else self.method(node, owner, name)
            )
        elif called is not UNSET:
            found = self._verb(node, called, given) or self._own(node, called) or self.function(node, called)
        return found or self._unknown(node, called)

    def _is_turn(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and self.variables.get(node.id) is self.turn

    def _unknown(self, node: ast.Call, called: Any) -> Value:
        given = [x.value if isinstance(x, ast.Starred) else x for x in node.args] + [x.value for x in node.keywords]
        is_draw = getattr(called, "__module__", "") in (draws.__name__, numpy_draws.__name__, Turn.__module__)
        is_idle = called is leave_to_python or called is stand_ins.silent_print or known.only_writes_out(called)
        head = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        given += [head] * (called is UNSET)
        values = [self.value(each) for each in given if not (is_draw and self._is_turn(each))]
        self.use(*values)
        if not is_idle and not known.only_reads(called):
            self.note(Act.UNKNOWN)
            is_text = called is UNSET and values[-1].is_only("text")
            is_flat = is_draw and called not in (draws.shuffle, numpy_draws.shuffle)
            self.trusts_constants &= is_text or is_flat
            if called in (Turn.again, Turn.pass_turn, Turn.choose):
                self.loses_turn = True
        return self.opaque(node)

    def _verb(self, node: ast.Call, called: Any, given: list[ast.expr]) -> Value | None:
        others = [each.value for each in node.keywords if each.arg != "final"]
        if called in (Turn.again, Turn.pass_turn) and len(given) == 1 + len(self.fields):
            for field, each in zip(self.fields, given[1:], strict=True):
                field.join(self.value(each))
            self.use(*map(self.value, others))
        elif called in (*_ENDINGS, Turn.score, Turn.count):
            for each in (*given[1:], *others):
                self.value(each).spoil(self.here)
            if called not in _ENDINGS:
                self.note(Act.TALLY)
                return self.literal(self.at(node), None)
        elif called is Turn.say and not any(isinstance(x, ast.Call | ast.NamedExpr) for x in list(ast.walk(node))[1:]):
            for name in (each for each in ast.walk(node) if isinstance(each, ast.Name) and not self._is_turn(each)):
                for shown in self.value(name).reached():
                    shown.read_to(math.inf).facts.repeats.add(0)
            return self.literal(self.at(node), None)
        elif called is Turn.choose and len(given) == 2:
            items = self.items(given[1])
            self.use(*map(self.value, others))
            for shown in items.item.reached():
                shown.read_to(math.inf)
            self.choices.append((items, self.here))
            self.note(Act.UNKNOWN)
            return items.item
        elif called in _DRAWS:
            with suppress(TypeError):
                named = {str(each.arg): each.value for each in node.keywords}
                if called in _UNCOMPARED and any(x.has(Mark.DRAWN) for x in self.value(named["compared"]).reached()):
                    called, _ = _UNCOMPARED[called], named.pop("compared")  # it is compared with a label
                bound = dict(inspect.signature(called).bind(*given, **named).arguments)
                return self._draw(node, called, dict(list(bound.items())[1:]))
            return None
        else:
            return None
        return self.opaque(node)

    def _draw(self, node: ast.Call, called: Any, given: dict[str, ast.expr]) -> Value | None:
        if any(isinstance(each, ast.GeneratorExp) for each in given.values()):
            return None
        values = {name: self.value(each) for name, each in given.items()}
        draw = None
        if called is taken_one:
            self.irregular(values["pool"])
            self.note(Act.CHANGE, values["pool"])
        with suppress(TypeError, ValueError, KeyError, RulesError, ZeroDivisionError):
            draw = _draw_of(called, given, {name: each.constant for name, each in values.items()})
        population = next(iter(values.values()), None)
        if draw is None and called in _NUMBERS:
            for each in values.values():
                each.spoil(self.here)
            return self.plain(node, _NUMBERS[called])
        label = self.at(node, "label")
        if draw is not None:
            kinds = {"int"} if type(draw.labels) is range else {*map(self.kind_of, draw.labels)}
            if not kinds.issubset(_LABELS):
                draw = None
        if draw is not None:
            label.be(*kinds).mark(Mark.DRAWN).facts.splits.add(split_of(draw.labels, draw.weights))
            self.draws[node] = draw, label
        elif called in _PICKS and population and values.keys() <= {"options", "seq", "population", "pool", "k"}:
            if population.family is Family.MAP:
                return None
            label.join((items := self.items_of(population)).item)
            items.order.mark(Mark.WALKED)  # so that an urn is kept as counts
            draw = Draw((), "list" if "k" in given or called is draws.choices else "one", given.get("k"))
            may_be_label = label.has(Mark.DRAWN) or (self.is_simulation and label.facts.kinds and not label.facts.fault)
            if may_be_label and draw.form == "one" and population.family is Family.SEQUENCE and label.is_only(*_LABELS):
                among = next(iter(given.values()))
                self.draws[node] = draw._replace(among=among, is_taken=called is taken_one), label.mark(Mark.DRAWN)
        else:
            return None
        if draw.form in ("one", "numpy"):
            return label
        made = self.at(node).be({"sorted": "tuple"}.get(draw.form, draw.form))
        made[ITEM].join(label)
        count = self.value(draw.how_many).spoil(self.here).constant if draw.how_many else 1
        made[ORDER].facts.lengths.add(max(count, 0) if type(count) is int else None)
        made.facts.repeats.update([1] * draw.is_distinct)
        return self.ranked(made, made[ORDER]) if draw.form == "sorted" else made

    def _own(self, node: ast.Call, called: Any) -> Value | None:
        if source := self.program.source_of(called):
            return self._enter(node, source, [])
        if called is stand_ins.blank and node.args:
            kind = self.value(node.args[0]).constant
            return self.at(node).be(kind) if self._is_ordinary(kind) else None
        if not self._is_ordinary(called):
            return None
        made, start = self.at(node).be(called), inspect.getattr_static(called, "__init__")
        if source := self.program.source_of(start):
            return self._enter(node, source, [Binding(made)]) and made
        return (
            self._filled(node, called, made) if dataclasses.is_dataclass(called) or start is object.__init__ else None
        )

    def _filled(self, node: ast.Call, kind: Any, made: Value) -> Value | None:
        """An object of a dataclass, or of a class with no `__init__`."""
        fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
        given = dict(zip([each.name for each in fields], node.args, strict=False))
        given |= {str(each.arg): each.value for each in node.keywords}
        if [each.name for each in fields] != [*inspect.signature(kind).parameters]:
            return None
        for field in fields:
            part, factory = made[f".{field.name}"], field.default_factory
            if field.name in given:
                part.join(self.value(given[field.name]))
            elif factory is dataclasses.MISSING:
                self.outside(part, field.default)
            else:
                call = self.memo.setdefault((node, field.name), ast.Call(ast.Constant(None), [], []))
                part.join(self.function(call, factory) or self._unknown(call, factory))
        return made

    def _is_ordinary(self, kind: Any) -> bool:
        """Whether a class's objects are no more than their attributes, and it has no special methods of note."""
        if type(kind) is not type or kind not in self.program.reach.classes or not self.compares_plainly:
            return False
        names = {name for base in kind.__mro__[:-1] for name in vars(base) if name.startswith("__")}
        return names <= _ORDINARY and all(base in self.program.reach.classes for base in kind.__mro__[:-1])

    def _own_method(self, node: ast.Call, owner: Value, name: str) -> Value | None:
        kind = next(each for each in owner.facts.kinds if isinstance(each, type))
        source = self.program.source_of(inspect.getattr_static(kind, name, None))
        is_hidden = f".{name}" in owner.facts.parts or name in self.program.reach.stored_attributes
        return self._enter(node, source, [self._passed(node.func.value)]) if source and not is_hidden else None  # type: ignore[attr-defined]

    def _enter(self, node: ast.Call, source: Source, first: list[Binding]) -> Value | None:
        callers, key = (*self.frame.callers, source.tree), (self.frame, node, source)
        is_deep = source.tree in self.frame.callers or len(callers) > _DEEPEST_CALL
        if is_deep or foreign_syntax(source.tree) or declared_outside(source.tree):
            return None
        if key not in self.frames and len(self.frames) >= _MOST_FRAMES:
            return None
        given = bound_arguments(source, [*first, *node.args], {str(each.arg): each.value for each in node.keywords})
        if given is None:
            return None
        arguments = {name: each if isinstance(each, Binding) else self._passed(each) for name, each in given.items()}
        for name, default in defaults_of(source).items():
            arguments.setdefault(name, Binding(self.outside(self.at(node, name), default)))
        frame = self.frames.setdefault(
            key, Frame(source.tree, source.function.__code__.co_filename, source.value_of, callers)
        )
        return self.mention(node, self.run(frame, arguments))

    def _passed(self, node: ast.expr) -> Binding:
        if self._is_turn(node):
            return self.turn
        value, binding = self.value(node), self.binding_of(node)
        return binding if binding and binding.value.facts is value.facts else Binding(value)


def _draw_of(called: Any, given: dict[str, ast.expr], constants: dict[str, Any]) -> Draw | None:
    """What a draw gives, if its labels and weights are constant. It may raise if the arguments are unfit."""
    name = next((each for each in ("k", "size", "n") if each in given), None)
    count, size = (given[name], constants.pop(name)) if name else (None, 1)
    if any(each is UNSET for each in constants.values()):
        return None
    draw: Draw | None
    first, *rest = [*constants.values()] or list[Any]([None])
    if called in (Turn.roll, Turn.dice) and constants.keys() <= {"sides"}:
        draw = Draw(range(1, constants.get("sides", 6) + 1), "sorted" if count else "one", count)
    elif called in (*_RANGES, *_SIZED) and len(constants) <= 2 and constants.keys().isdisjoint(("dtype", "endpoint")):
        labels = range(first, rest[0] + (called is draws.randint)) if rest and rest[0] is not None else range(first)
        form = "numpy" if called in (numpy_draws.integers, numpy_draws.integers_sized) else "one"
        draw = Draw(labels, "array" if count else form, count) if called not in _SIZED or count else None
    elif called is numpy_draws.choice and constants.keys() <= {"a", "replace"} and _are_numbers(first):
        form = "array" if count else "one" if type(first) is int else "numpy"
        draw = Draw(range(first) if type(first) is int else first, form, count, not constants.get("replace", True))
    elif called in _PICKS and constants.keys() <= {"options", "seq", "population", "cards", "weights"}:
        draw = _pick_of(called, first, constants.get("weights"), count)
    else:
        return None
    if draw is None or not draw.labels or (draw.form in ("array", "sorted") and (type(size) is not int or size < 0)):
        return None
    has_repeats = type(draw.labels) is not range and len(set(draw.labels)) < len(draw.labels)
    is_possible = type(size) is int and 0 <= size <= len(draw.labels)
    return (
        None
        if draw.is_distinct and (has_repeats or not is_possible)
        else draw._replace(size=size if type(size) is int else None)
    )


def _are_numbers(labels: Any) -> bool:
    return type(labels) in (int, range) or (type(labels) in (list, tuple) and {*map(type, labels)} == {int})


def _pick_of(called: Any, labels: Any, weights: Any, count: ast.expr | None) -> Draw | None:
    if called is Turn.chance and isinstance(labels, Mapping) and weights is None:
        labels, weights = tuple(labels), tuple(labels.values())
    if type(labels) not in (range, list, tuple, str) or (type(labels) is str and called in (Turn.chance, Turn.deal)):
        return None
    if weights is not None:
        lottery = weighted(tuple(labels), tuple(weights) if called is Turn.chance else draws.shares(tuple(weights)))
        if lottery.rounded:
            return None
        labels, weights = lottery.outcomes, tuple(map(Fraction, lottery.chances))
    if called in (draws.choices, draws.choices_weighted):
        return Draw(labels, "list", count or _ONE, False, weights)
    form = "sorted" if called is Turn.deal else "list" if called is draws.sample else "one"
    return Draw(labels, form, count, form != "one", weights)

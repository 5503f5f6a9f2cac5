"""Find the places at which a float that arithmetic may have rounded can steer play, as in `money + 0.1 <= goal`.

Values are followed by name alone, across all the user's functions, so every doubt errs towards "may be rounded".
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from itertools import chain
from types import FunctionType, ModuleType

from zermelo.algebra.meant import has_drifted
from zermelo.model.reading import known
from zermelo.model.reading.links import items_of
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.traits import last_name
from zermelo.rules.game import Game, Position

ROUNDING = frozenset({"int", "round", "floor", "ceil", "trunc"})
BISECTING = frozenset({"bisect", "bisect_left", "bisect_right", "searchsorted"})
_NO_FLOAT = frozenset({"int", "floor", "ceil", "trunc", "len", "range", "bool", "str", "isinstance", "any", "all"})
_NO_FLOAT |= {"flip", "flips", "roll", "dice", "faces", "count", "index", "comb", "perm", "factorial", "gcd", "isqrt"}
_NO_FLOAT |= {"random", "rand", "uniform", "randint", "randrange", "integers", "binomial", "Fraction", "isclose"}
_NO_FLOAT |= BISECTING
_FIRST_ARGUMENT = frozenset({"chance", "choose", "deal", "choice", "choices", "sample"})  # a result is one of its items
_NO_ARITHMETIC = frozenset({"abs", "min", "max", "sorted", "reversed", "list", "tuple", "dict", "set", "frozenset"})
_NO_ARITHMETIC |= {"zip", "enumerate", "next", "iter", "replace", "_replace", "deepcopy", "array"}
_NO_ARITHMETIC |= {"get", "items", "keys", "values", "copy"} | known.CHANGING_METHODS
_MAKES_FLOATS = frozenset({"float", "mean", "fmean", "median", "average", "linspace", "truediv", "divide", "pow"})
_MAKES_FLOATS |= {"sqrt", "cbrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "hypot", "dist", "fsum"}


class Rounding(IntEnum):
    """How far from its meaning a value, or any number in it, may be."""

    WHOLE = 0  # no float
    EXACT = 1  # a short binary fraction, such as 1.5, whose sums and products lose nothing
    NEAREST = 2  # the float nearest to what is meant, as `0.1` and `hits / tries` are
    ROUNDED = 3


class FloatFlow:
    """`trees` are the syntax of the functions in `reach`. Play begins at one of `starts`."""

    def __init__(self, reach: Reach, trees: Iterable[ast.AST], game: Game, starts: Iterable[Position]) -> None:
        self._nodes = [node for tree in trees for node in ast.walk(tree)]
        self._names: defaultdict[str, Rounding] = defaultdict(lambda: Rounding.WHOLE)
        self._classes = {each.__name__ for each in reach.classes}
        self._functions = defaultdict[str, list[ast.FunctionDef]](list)
        for definition in (each for each in self._nodes if isinstance(each, ast.FunctionDef)):
            self._functions[definition.name].append(definition)
        self._functions["again"] = self._functions["pass_turn"] = self._functions[getattr(game.rules, "__name__", "")]
        held: dict[int, Rounding] = {}
        for name, value in chain(game.parameters.items(), *(zip(game.fields, each, strict=True) for each in starts)):
            self._raise(name, _rounding_in(value, reach, held))
        for owner in reach.objects.values():
            for link in () if known.is_container(owner) else reach.reader.links(owner, ""):
                self._raise(link.name.rpartition(".")[2], _rounding_in(link.value, reach, held))
        for function in reach.functions:
            for _, link in reach.links_to[id(function)]:
                alias = link.name.rpartition(".")[2]
                self._functions[alias] = self._functions[alias] or self._functions[function.__name__]
        before = None
        while before != (before := sum(self._names.values())):
            for node in self._nodes:
                self._pass_on(node)

    def steering(self) -> Iterator[ast.AST]:
        """The syntax that compares a rounded float, takes its whole part, tests it, or looks it up."""
        return (node for node in self._nodes if any(self.of(each) is Rounding.ROUNDED for each in _read_by(node)))

    def of(self, node: ast.AST) -> Rounding:
        """How rounded the value of an expression may be."""
        match node:
            case ast.Constant(value):
                return _rounding_of(value)
            case ast.Name(name):
                return self._names[name]
            case ast.Attribute(owner, name):
                return max(self._names[name], self._inside(owner))
            case ast.Subscript(owner):
                return self._inside(owner)
            case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
                return self._computed(left, operator, right)
            case ast.Compare() | ast.JoinedStr() | ast.UnaryOp(ast.Not()):
                return Rounding.WHOLE
            case ast.IfExp(_, one, other):
                return max(self.of(one), self.of(other))
            case ast.Call():
                return self._result(node)
        return max(map(self.of, ast.iter_child_nodes(node)), default=Rounding.WHOLE)

    def _inside(self, node: ast.AST) -> Rounding:
        """Of the parts of a value. What is put into any list may be found in this one, which may be the same."""
        return max(self.of(node), self._names[_STORED])

    def _computed(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> Rounding:
        worst = max(self.of(left), self.of(right))
        if worst >= Rounding.NEAREST or (isinstance(operator, ast.Pow) and worst):
            return Rounding.ROUNDED
        if isinstance(operator, ast.Div):
            return Rounding.EXACT if getattr(right, "value", 0) in (2, 4, 8) else Rounding.NEAREST
        return Rounding.NEAREST if isinstance(operator, ast.Pow) and isinstance(right, ast.UnaryOp) else worst

    def _result(self, call: ast.Call) -> Rounding:
        name, given = last_name(call.func), [*call.args, *(each.value for each in call.keywords)]
        own = self.of(call.func)  # a function's name stands for what the function returns
        if self._functions[name]:
            return max(own, *(self._names[each.name] for each in self._functions[name]))
        if name in _NO_FLOAT or (name == "round" and len(given) == 1):
            return Rounding.WHOLE
        if name in _FIRST_ARGUMENT and call.args:
            options = call.args[0]
            return max(map(self._inside, filter(None, getattr(options, "keys", [options]))), default=Rounding.WHOLE)
        worst = max([own, *map(self._inside, given)])
        if name == "round" or (name == "float" and worst is not Rounding.ROUNDED):
            return Rounding.NEAREST
        if name in _NO_ARITHMETIC or name in self._classes:
            return worst
        return Rounding.ROUNDED if name in _MAKES_FLOATS or worst >= Rounding.NEAREST else worst

    def _pass_on(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                self._assign(target, value)
            case ast.AugAssign(target):
                self._bind(target, self.of(node))
            case ast.For(target, items) | ast.comprehension(target, items):
                self._bind(target, self._inside(items))
            case ast.Match(subject):
                for each in ast.walk(node):
                    self._raise(getattr(each, "name", None) or _UNUSED, self._inside(subject))
            case ast.FunctionDef(name):
                for each in ast.walk(node):
                    if isinstance(each, ast.Return | ast.Yield | ast.YieldFrom) and each.value:
                        self._raise(name, self.of(each.value))
            case ast.Call():
                self._hand_over(node)
            case ast.arguments():
                named = [*node.posonlyargs, *node.args][len(node.posonlyargs + node.args) - len(node.defaults) :]
                for argument, default in zip(
                    [*named, *node.kwonlyargs], [*node.defaults, *node.kw_defaults], strict=True
                ):
                    self._raise(argument.arg, self.of(default) if default else Rounding.WHOLE)
            case ast.Lambda(arguments):
                for name in _parameters(arguments):
                    self._raise(name, self._names[_HANDED_ON])

    def _hand_over(self, call: ast.Call) -> None:
        name = last_name(call.func)
        for keyword in call.keywords:
            self._raise(keyword.arg or _HANDED_ON, self.of(keyword.value))
        given = [*map(self.of, call.args)]
        worst = max(given, default=Rounding.WHOLE)
        if name in known.CHANGING_METHODS and isinstance(call.func, ast.Attribute):
            self._bind(ast.Subscript(call.func.value, call), worst)
        callees = self._functions["__init__" if name in self._classes else name]
        is_spread = ast.Starred in map(type, call.args)
        for function in callees:
            named = _parameters(function.args)
            for first in {0, int(name in self._classes or isinstance(call.func, ast.Attribute))}:  # past self or t
                for place, each in enumerate(named[first:]):
                    is_any = is_spread or function.args.vararg is not None
                    self._raise(each, worst if is_any else [*given, Rounding.WHOLE][min(place, len(given))])
        # A function that is handed on, or held in a variable, may be called with what any such call is given.
        passed = [each for each in (*call.args, *(each.value for each in call.keywords)) if self._is_function(each)]
        is_picked = not callees and (not name or (isinstance(call.func, ast.Name) and name in self._assigned))
        if passed or is_picked:
            self._raise(_HANDED_ON, worst)
            picked = [each for found in self._functions.values() for each in found] if is_picked else []
            for function in picked + [each for named in passed for each in self._functions[last_name(named)]]:
                for each in _parameters(function.args):
                    self._raise(each, worst)

    def _is_function(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Lambda) or bool(self._functions[last_name(node)])

    @cached_property
    def _assigned(self) -> set[str]:
        stored = {each.id for each in self._nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        return stored | {each.arg for each in self._nodes if isinstance(each, ast.arg)}

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        if not isinstance(target, ast.Tuple | ast.List):
            self._bind(target, self.of(value))
        elif isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts):
            for pair in zip(target.elts, value.elts, strict=True):
                self._assign(*pair)
        else:
            self._bind(target, self._inside(value))

    def _bind(self, target: ast.AST, rounding: Rounding) -> None:
        if isinstance(target, ast.Subscript):
            self._raise(_STORED, rounding)
            self._bind(target.value, rounding)
        elif isinstance(target, ast.Name | ast.Attribute):
            self._raise(last_name(target), rounding)
        else:
            for each in ast.iter_child_nodes(target):
                self._bind(each, rounding)

    def _raise(self, name: str, rounding: Rounding) -> None:
        self._names[name] = max(self._names[name], rounding)


_STORED, _HANDED_ON, _UNUSED = "put into a list", "handed to an unnamed function", "no name"


def _parameters(arguments: ast.arguments) -> list[str]:
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args, arguments.vararg) if each]


def _read_by(node: ast.AST) -> list[ast.AST]:
    """The expressions on whose last digits the outcome of a piece of syntax may turn."""
    match node:
        case ast.Compare(left, relations, others) if not isinstance(relations[0], ast.Is | ast.IsNot):
            return [left, *others]
        case ast.BinOp(op=ast.FloorDiv() | ast.Mod()) | ast.AugAssign(op=ast.FloorDiv() | ast.Mod()):
            return [node]
        case ast.Call(function, given) if last_name(function) in ROUNDING | {"bool", "get"}:
            return [*given[:1]]
        case ast.Call(function) if last_name(function) == "divmod":
            return [node]
        case ast.Call(function, [items, sought, *_]) if last_name(function) in BISECTING:
            return [items, sought]
        case ast.Call(function, [_], named) if last_name(function) in ("min", "max", "sorted"):
            return [each.value for each in named if each.arg == "key"]
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test) | ast.Match(test):
            return [test]
        case ast.Subscript(_, index):
            return [index]
    return []


def _rounding_of(value: object) -> Rounding:
    if not isinstance(value, float):
        return Rounding.WHOLE
    return Rounding.EXACT if (value * 256).is_integer() or abs(value) == float("inf") else Rounding.NEAREST


def _rounding_in(value: object, reach: Reach, held: dict[int, Rounding]) -> Rounding:
    """Of a value that is there before the rules run. `held` has the answers so far, by id."""
    if isinstance(value, float):  # which may come from arithmetic, as `1 - 0.9` does
        return Rounding.ROUNDED if has_drifted(value) else _rounding_of(value)
    if known.is_array(value):
        return Rounding.NEAREST if value.dtype.kind == "f" else Rounding.WHOLE  # type: ignore[attr-defined]
    if known.is_atom(value) or isinstance(value, FunctionType | ModuleType):
        return Rounding.WHOLE
    if id(value) not in held:
        held[id(value)] = Rounding.WHOLE  # for a value that holds itself
        parts = [*items_of(value), *(each.value for each in reach.reader.links(value, "") if each.how == "attribute")]
        found = (_rounding_in(each, reach, held) for each in parts if type(each) is not int)
        held[id(value)] = max(found, default=Rounding.WHOLE)
    return held[id(value)]

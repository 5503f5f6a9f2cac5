"""Tell whether some syntax surely changes nothing, so that it may be left out, run early or run in any order."""

import ast
import builtins
import inspect
from collections.abc import Callable, Iterator
from functools import cached_property
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.source import bindings
from zermelo.model.reading.traits import Traits, last_name
from zermelo.rules.board import Board

Lookup = Callable[[str], Any]  # the value of a name from outside the function; None for a variable

# Syntax that changes nothing but its function's own variables, whatever its operands, unless there is a `doubt`.
_READING = (
    *(ast.Constant, ast.Name, ast.JoinedStr, ast.FormattedValue, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare),
    *(ast.IfExp, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.Slice, ast.Starred, ast.Lambda, ast.comprehension),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.arguments, ast.arg, ast.keyword),
    *(ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop, ast.pattern, ast.match_case),
    *(ast.Return, ast.Assign, ast.AnnAssign, ast.If, ast.For, ast.While, ast.Match, ast.Pass, ast.Break, ast.Continue),
    ast.Assert,
)
# The special methods that no such syntax runs.
_NOT_RUN_BY_READING = {
    f"__{name}__"
    for names in (
        "init post_init new init_subclass set_name call enter exit set delete setattr delattr setitem delitem",
        "iadd isub imul itruediv ifloordiv imod ipow iand ior ixor ilshift irshift copy deepcopy",
    )
    for name in names.split()
}


class Effects:
    """Judges syntax from the code whose `traits` are given."""

    def __init__(self, traits: Traits) -> None:
        self.traits = traits

    @cached_property
    def doubt(self) -> str:
        """Why an operator, an attribute, a loop or a format may change something, with the line; or an empty text."""
        traits = self.traits
        return traits.unforeseen or traits.kept_iterator or traits.catching or next(self._changing_members(), "")

    def only_reads(self, node: ast.AST, lookup: Lookup) -> bool:
        """Whether running some syntax surely changes nothing but its function's own variables."""
        if all(isinstance(each, ast.Constant | ast.Tuple | ast.JoinedStr | ast.Load) for each in ast.walk(node)):
            return True
        return not self.doubt and self._reads(node, lookup, ())

    def call_only_reads(self, function: Any) -> bool:
        """Whether calling a function surely changes nothing."""
        return not self.doubt and self._function_reads(function, ())

    def is_brief(self, top: ast.AST, lookup: Lookup, callers: tuple[Any, ...] = ()) -> bool:
        """Whether some syntax that only reads is soon done, even with values that the rules never give it."""

        def is_brief(function: Any) -> bool:
            function = inspect.unwrap(getattr(function, "fget", function))
            if not isinstance(function, FunctionType) or function not in self.traits.definitions:
                return not known.may_take_long(function) and (known.only_reads(function) or not known.is_pure(function))
            names = vars(builtins) | function.__globals__
            return function not in callers and self.is_brief(
                self.traits.definitions[function], names.get, (*callers, function)
            )

        for node in ast.walk(top):
            match node:
                case ast.While():
                    return False
                case ast.BinOp(_, ast.Pow() | ast.LShift(), size) | ast.AugAssign(_, ast.Pow() | ast.LShift(), size):
                    if not isinstance(size, ast.Constant):
                        return False
                case ast.Name(name) if callable(value := lookup(name)) and not is_brief(value):
                    return False
        unasked = [each for name, each in self.traits.members if isinstance(each, property) or _is_operator(name, each)]
        return bool(callers) or all(self.traits.is_standard(each) or is_brief(each) for each in unasked)

    def _changing_members(self) -> Iterator[str]:
        """The members of the user's classes that Python runs unasked, and that may change something."""
        function: Any
        for name, member in self.traits.members:
            if name in _NOT_RUN_BY_READING or self.traits.is_standard(member):
                continue
            if isinstance(member, property):
                function = member.fget
            elif name.startswith("__") and isinstance(member, FunctionType | staticmethod | classmethod):
                function = getattr(member, "__func__", member)
            elif isinstance(member, cached_property):
                yield f"{_start_of(member.func)}: {name} keeps what it first gave"
                continue
            elif name.startswith("__") and not isinstance(member, GetSetDescriptorType | MemberDescriptorType):
                function = member
            else:
                continue
            if not self._function_reads(function, ()):
                yield f"{_start_of(function)}: {name} may change something"

    def _reads(self, top: ast.AST, lookup: Lookup, callers: tuple[Any, ...]) -> bool:
        nodes, fills = list(ast.walk(top)), self.traits.has_default_dicts
        own = {each.id for each in nodes if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)}
        own |= {each.arg for each in nodes if isinstance(each, ast.arg)}
        own |= {each.name for each in nodes if isinstance(each, ast.MatchAs) and each.name}

        def reads(node: ast.AST) -> bool:
            match node:
                case ast.Name() | ast.Attribute() if last_name(node) in self.traits.turn_names:
                    return False
                case ast.Attribute(ctx=context):
                    return isinstance(context, ast.Load)
                case ast.Subscript(ctx=context):
                    return isinstance(context, ast.Load) and not fills
                case ast.BinOp(op=ast.Mod(), right=right):  # "%(key)s" % mapping
                    return not fills or isinstance(right, ast.Constant)
                case ast.AugAssign(ast.Name(name)):
                    return _starts_as_literal(name, nodes)
                case ast.Expr(value):
                    return isinstance(value, ast.Constant)
                case ast.FunctionDef():
                    return node is top
                case ast.Call():
                    return self._call_reads(node, lambda name: None if name in own else lookup(name), callers)
            return isinstance(node, _READING)

        decorators = {id(each) for node in getattr(top, "decorator_list", ()) for each in ast.walk(node)}
        return all(reads(node) for node in nodes if id(node) not in decorators)

    def _call_reads(self, call: ast.Call, lookup: Lookup, callers: tuple[Any, ...]) -> bool:
        traits = self.traits
        if any(each.arg is None for each in call.keywords):
            return False
        if isinstance(call.func, ast.Attribute):
            name = call.func.attr
            may_index = traits.has_default_dicts and name in ("format", "format_map", "translate")
            is_reading = name in known.READING_METHODS and name not in traits.attribute_names
            return is_reading and not may_index and not _may_change_array(name, call)
        called = lookup(call.func.id) if isinstance(call.func, ast.Name) else None
        handed = [each.value for each in call.keywords if each.arg == "key"]
        if called is map or called is filter:
            called, handed = list, call.args[:1]
        elif called is iter or (known.is_lazy(called) and called is not zip and len(call.args + call.keywords) > 1):
            return False  # it may be handed a function
        return self._function_reads(called, callers) and all(
            isinstance(each, ast.Lambda) or self._call_reads(ast.Call(each, [], []), lookup, callers) for each in handed
        )

    def _function_reads(self, function: Any, callers: tuple[Any, ...]) -> bool:
        if known.is_pure(function) or known.only_reads(function) or function is Board:
            return True
        if not isinstance(function, FunctionType) or function not in self.traits.definitions:
            return False
        definition = self.traits.definitions[function]
        own = {*bindings(definition), *function.__code__.co_varnames, *function.__code__.co_freevars}
        names = vars(builtins) | function.__globals__
        return function in callers or self._reads(
            definition, lambda name: None if name in own else names.get(name), (*callers, function)
        )


def _is_operator(name: str, member: Any) -> bool:
    return name.startswith("__") and name not in _NOT_RUN_BY_READING and isinstance(member, FunctionType)


def _may_change_array(name: str, call: ast.Call) -> bool:
    """Whether a call could be one of NumPy's that writes to an array, though a built-in method has its name."""
    if name == "partition":
        return bool(call.keywords) or any(type(getattr(each, "value", None)) is not str for each in call.args)
    has_more = call.args[1:] or ast.Starred in map(type, call.args) or any(each.arg == "out" for each in call.keywords)
    return bool(has_more) and name in _TAKING_OUT


_TAKING_OUT = {"conjugate", "sqrt", "exp", "log10", "max", "min", "logical_and", "logical_or", "logical_xor"}


def _starts_as_literal(name: str, nodes: list[ast.AST]) -> bool:
    """Whether a variable is only ever assigned a literal, so that `+=` on it cannot change a list of the caller's."""
    literal = [each for each in nodes if isinstance(each, ast.Assign) and isinstance(each.value, _LITERALS)]
    targets = [target for each in literal for target in each.targets]
    targets += [each.target for each in nodes if isinstance(each, ast.AugAssign)]
    stores = [each for each in nodes if isinstance(each, ast.Name) and each.id == name and type(each.ctx) is ast.Store]
    is_given = any(name in (getattr(each, "arg", None), getattr(each, "name", None)) for each in nodes)
    return not is_given and all(each in targets for each in stores)


_LITERALS = ast.Constant | ast.JoinedStr


def _start_of(function: Any) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}" if code else "a class of the rules"

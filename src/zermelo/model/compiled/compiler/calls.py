"""Compile calls. A function written in Python is written out at each call, with what is known of its arguments."""

import ast
import builtins
import dataclasses
import os
import sys
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from zermelo.model.compiled.compiler import containers, library, methods
from zermelo.model.compiled.compiler.draws import with_looks
from zermelo.model.compiled.compiler.instances import Instances
from zermelo.model.compiled.compiler.operations import Body
from zermelo.model.compiled.compiler.values import (
    Closure,
    Flag,
    Keywords,
    Known,
    Record,
    Scope,
    Span,
    Starred,
    Stream,
    Value,
    Word,
    owner_of,
)
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import records
from zermelo.model.compiled.machine.classes import is_plain_class, member_of
from zermelo.model.compiled.machine.heap import Heap
from zermelo.model.compiled.machine.memo import Memo
from zermelo.model.marks import leave_to_python
from zermelo.model.reading import known, telling
from zermelo.model.reading.effects import Lookup
from zermelo.model.reading.source import Definition, bindings, definition_of, kinds_in
from zermelo.rules.turn import Turn

_FUNCTIONS = library.FUNCTIONS | containers.FUNCTIONS
_METHODS = methods.METHODS | containers.METHODS
_LOOKUPS = ("get", "count", "index", "__getitem__")


class Compiler(Instances):
    """The whole compiler: adds calls to the classes that it extends."""

    def __init__(self, heap: Heap, memo: Memo, only_reads: Callable[[ast.AST, Lookup], bool]) -> None:
        super().__init__(heap, memo, only_reads)
        self._calling: list[Definition] = []
        self.intrinsics: dict[Any, Callable[..., Value]] = {
            len: self.length,
            range: self._range,
            isinstance: self._isinstance,
            library.redo: self.trap,
            library.events_so_far: self._events_so_far,
            library.has_containers: lambda: Flag(self.out.op(f"icmp ne i64 {self.out.get(at.HAS_CONTAINERS)}, 0")),
            library.key_at_start: lambda: Word(self.out.get(at.START)),
            leave_to_python: self.trap,
            library.serve: self._serve,
            library.remember: lambda function, *given: self.remembered(
                [*given], lambda: self.call(function, [*given], {})
            ),
            library.kind_of: self._kind_of,
            library.is_kind: self._is_kind,
            library.is_constant: lambda value: Known(isinstance(value, Known)),
            type: self._type,
            Fraction: lambda a, b: self.fold(Fraction, [a, b]) or self._serve(Known(at.MAKE_FRACTION), a, b),
            library.is_sequence: self._is_sequence,
            library.is_iterator: lambda value: Known(isinstance(value, Stream)),
            library.span_bounds: lambda value: self.pack(value.bounds) if isinstance(value, Span) else Known(None),
            library.in_python: lambda function, *arguments: self.pure(function.value, list(arguments)),
        }

    def on_Call(self, node: ast.Call, scope: Scope) -> Value:
        if scope.filename and isinstance(node.func, ast.Name) and ast.GeneratorExp in map(type, node.args):
            return self.remembered([], partial(self._consumed, node.func, node, scope))
        if not isinstance(node.func, ast.Attribute):
            return self.call(self.visit(node.func, scope), *self._arguments(node, scope))
        match node.func.value:
            case ast.Call(function, [], []) if _outside(function, scope) is super:
                return self.inherited(node.func.attr, scope, *self._arguments(node, scope))
        owner, name = self.visit(node.func.value, scope), node.func.attr
        held = owner.value if isinstance(owner, Known) else None
        if isinstance(held, Turn):
            quiet = telling.silenced(node, partial(self.is_harmless, scope=scope))
            if quiet is None:
                return Known(None)
            node = quiet
        if isinstance(held, Turn) and name in ("chance", "choose") and not node.keywords:
            match node.args:
                case [ast.Dict() as display] if name == "chance":  # its outcomes may differ at every position
                    return self.call(self.attribute(owner, "_chance_of_pairs"), [self.pairs(display, scope)], {})
                case [ast.Set() as display]:
                    return self.call(self.attribute(owner, name), [self.unordered(display, scope)], {})
        if name == "__init__" and isinstance(held, type) and is_plain_class(held):
            return self.call(Known(member_of(held, name)), *self._arguments(node, scope))
        is_tuples = isinstance(held, tuple) and name in ("count", "index", "_replace")
        if held is not None and not known.is_built_in_value(held) and not is_tuples:
            return self.call(self.attribute(owner, name), *self._arguments(node, scope))
        arguments, keywords = self._arguments(node, scope)
        if scope.filename is None:
            return self._method(owner, name, arguments, keywords)
        is_built_in = name == "append" or name in _METHODS or name in known.METHOD_NAMES
        is_built_in &= not any(isinstance(each, Known) and isinstance(each.value, Turn) for each in arguments)
        return self.method(
            owner, name, arguments, keywords, lambda: self._method(owner, name, arguments, keywords), is_built_in
        )

    def _consumed(self, function: ast.Name, node: ast.Call, scope: Scope) -> Value:
        found = None if node.args[1:] or node.keywords else self.in_any_order(function.id, node.args[0], scope)
        return found or self.call(self.visit(function, scope), *self._arguments(node, scope))

    def _arguments(self, node: ast.Call, scope: Scope) -> tuple[list[Value], Keywords]:
        arguments: list[Value] = []
        function = _outside(node.func, scope)
        for index, argument in enumerate(node.args):
            if not index and (function is map or function is filter) and not isinstance(argument, ast.Starred):
                arguments.append(self._to_be_called(argument, scope))
            elif not isinstance(argument, ast.Starred):
                arguments.append(self.visit(argument, scope))
            elif (parts := self.parts(spread := self.visit(argument.value, scope))) is not None:
                arguments += parts
            else:
                rest = self.collect([(spread, True)], at.TUPLE)
                if later := node.args[index + 1 :]:
                    rest = self.out.serve(at.ADD, rest, self.word(self.on_Tuple(ast.Tuple(later), scope)))
                arguments.append(Starred(rest))
                break
        if any(keyword.arg is None for keyword in node.keywords):
            self.refuse("`**` in a call is not among what compiles")
        ranks = any(function is each for each in (max, min, sorted))
        ranks |= getattr(node.func, "attr", "") == "sort" and not self._has_method_named("sort")
        return arguments, {
            str(each.arg): (self._to_be_called if ranks and each.arg == "key" else self.visit)(each.value, scope)
            for each in node.keywords
        }

    def _has_method_named(self, name: str) -> bool:
        return any(isinstance(member_of(kind, name), FunctionType) for kind in self.heap.classes)

    def _to_be_called(self, node: ast.expr, scope: Scope) -> Value:
        """An argument that a built-in function only calls on each item, which may be a method such as `stock.get`."""
        if not isinstance(node, ast.Attribute) or not (node.attr in _LOOKUPS or self._has_method_named(node.attr)):
            return self.visit(node, scope)
        if not isinstance(owner := self.visit(node.value, scope), Word):
            return self.attribute(owner, node.attr)
        self.out.require(self.truth(self.ask(hasattr, [self._type(owner), Known(node.attr)])))
        text = "owner[item]" if node.attr == "__getitem__" else f"owner.{node.attr}(item)"
        function: Any = ast.parse(f"lambda item, owner: {text}", mode="eval").body
        return Closure(ast.increment_lineno(function, node.lineno - 1), scope, {"owner": owner})

    def _method(self, owner: Value, name: str, arguments: list[Value], keywords: Keywords) -> Value:
        if name == "append" and len(arguments) == 1 and not keywords and not isinstance(arguments[0], Starred):
            values = self.word(owner)
            self.out.require(self.out.has_bits(values, 7, at.LIST))
            self.out.append(values, self.word(arguments[0]))
            return Known(None)
        if name in _METHODS and (found := self._inline(_METHODS[name], [owner, *arguments], keywords)):
            return found
        if name not in known.METHOD_NAMES:
            self.refuse(f"the method {name} is not among what compiles")
        return self._remember(known.call_method, [owner, Known(name), *arguments], keywords)

    def call(self, function: Value, arguments: list[Value], keywords: Keywords) -> Value:
        if not self.out.is_reachable:
            return Word(str(at.TRAP))
        if isinstance(function, Closure):
            return self._enter(function, arguments, keywords) or self.trap()
        if not isinstance(function, Known):
            self.refuse("a function that is picked during play is not among what compiles")
        held = function.value
        if isinstance(held, partial):
            given: Keywords = {name: Known(value) for name, value in held.keywords.items()}
            return self.call(Known(held.func), [*map(Known, held.args), *arguments], given | keywords)
        if isinstance(held, BuiltinMethodType) and known.is_built_in_value(held.__self__):
            return self._method(Known(held.__self__), held.__name__, arguments, keywords)
        if held is dataclasses.replace and len(arguments) == 1 and not isinstance(arguments[0], Starred):
            return self.replaced(arguments[0], keywords)
        if isinstance(held, type) and records.fields_of(held) is not None:
            return self.construct(held, arguments, keywords)
        if is_plain_class(held):
            return self.instance(held, arguments, keywords)
        if isinstance(held, FunctionType | MethodType) and _is_pythons_own(held):
            return self._call_in_python(held, arguments, keywords)
        if isinstance(held, MethodType) and held.__func__ in library.REMEMBERED:
            self.memo.blind.add(self.memo.number(held, held))
            return self.ask(held, arguments)
        if isinstance(held, MethodType):
            return self.call(Known(held.__func__), [Known(held.__self__), *arguments], keywords)
        if not isinstance(held, FunctionType | type | BuiltinMethodType):
            return self._call_in_python(held, arguments, keywords)
        if held in self.intrinsics and not keywords and not any(isinstance(each, Starred) for each in arguments):
            with suppress(TypeError):
                return self.intrinsics[held](*arguments)
        if isinstance(held, FunctionType):
            return self._inline(held, arguments, keywords) or self.trap()
        if held in _FUNCTIONS:
            folded = None if keywords or held in (next, map, filter) else self.fold(held, arguments)
            if found := folded or self._inline(_FUNCTIONS[held], arguments, keywords):
                return found
        return self._call_in_python(held, arguments, keywords)

    def _call_in_python(self, function: Any, arguments: list[Value], keywords: Keywords) -> Value:
        if known.is_pure(function):
            return self._remember(function, arguments, keywords)
        if not known.makes_iterator(function):
            self.refuse(f"calling {getattr(function, '__name__', function)} is not among what compiles")
        if known.is_lazy(function) and any(isinstance(each, Stream) for each in arguments):
            self.refuse(f"{function.__name__} of an iterator is not among what compiles")
        items = self._remember(known.all_items, [Known(function), *arguments], keywords)
        return Stream(lambda body: self.each(items, body))

    def _remember(self, function: Any, arguments: list[Value], keywords: Keywords) -> Value:
        """Have Python call a function that changes nothing. An iterator is handed over as one, but already run."""
        spread = bool(arguments) and isinstance(arguments[-1], Starred)
        streams = tuple(isinstance(each, Stream) for each in arguments)
        if any(streams) and arguments[1:2] != [Known("join")] and (function is known.call_method or len(streams) > 1):
            self.refuse("an iterator among several arguments is not among what compiles here")
        values = [Word(self.sequence(each)) if isinstance(each, Stream) else each for each in arguments]

        def apply(*flat: Any) -> Any:
            positional = [iter(each) if lazy else each for each, lazy in zip(flat, streams, strict=False)]
            rest = positional.pop() if spread else ()
            return function(*positional, *rest, **dict(zip(keywords, flat[len(streams) :], strict=True)))

        return self.pure(apply, [*values, *keywords.values()], key=(function, spread, streams, *keywords))

    def _inline(self, function: Any, arguments: list[Value], keywords: Keywords) -> Value | None:
        """Write a function's body out in place of a call, or return None if the arguments do not fit."""
        code, cells = function.__code__, {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                cells[name] = cell.cell_contents
            except ValueError:
                self.refuse(f"{name} has no value yet")
        is_ours = function.__module__.startswith("zermelo.model.") if function.__module__ else False
        if not is_ours:
            self.meet_classes([*cells.values(), *function.__globals__.values()])
        outside = ChainMap(cells, function.__globals__, vars(builtins))
        names = code.co_varnames[: code.co_argcount]
        defaults = dict(zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False))
        known: Keywords = {name: Known(value) for name, value in (defaults | (function.__kwdefaults__ or {})).items()}
        scope = Scope(None, outside, None if is_ours else code.co_filename, function=function)
        node = definition_of(function)
        for name, value in (*zip(names, arguments, strict=False), *keywords.items()) if not is_ours else ():
            if isinstance(value, Known) and isinstance(value.value, Turn):
                node = with_looks(node, name)
        return self._enter(Closure(node, scope, known), arguments, keywords)

    def _enter(self, function: Closure, arguments: list[Value], keywords: Keywords) -> Value | None:
        node, kinds = function.node, kinds_in(function.node)
        if kinds & {ast.Global, ast.Nonlocal} or node.args.kwarg:
            self.refuse("a function with `global`, `nonlocal` or `**` is not among what compiles")
        bound = self._matched(function, arguments, keywords)
        if bound is None:
            return None
        if kinds & {ast.Yield, ast.YieldFrom}:
            return Stream(lambda body: self._run(function, bound, body))
        if function.scope.filename is None:
            return self._run(function, bound, None)
        if node in self._calling:
            return self.out_of_line(function, bound, self._call)
        return self._call(function, bound)

    def _call(self, function: Closure, bound: Keywords) -> Value:
        return self.remembered([function, *bound.values()], lambda: self._run(function, bound, None))

    def _matched(self, function: Closure, arguments: list[Value], keywords: Keywords) -> Keywords | None:
        """Each parameter's value, or None where the arguments do not fit."""
        signature = function.node.args
        names = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        by_name = [each.arg for each in (*signature.args, *signature.kwonlyargs)]
        rest: Value = self.pack(arguments[len(names) :])
        if arguments and isinstance(last := arguments[-1], Starred):
            arguments, spread = arguments[:-1], Word(last.register)
            if signature.vararg is None:
                wanted = [name for name in names[len(arguments) :] if name not in keywords]
                arguments = [*arguments, *self.unpack(spread, len(wanted))]
            elif len(arguments) > len(names):
                rest = self.arithmetic(at.ADD, self.pack(arguments[len(names) :]), spread)
            elif len(arguments) == len(names):
                rest = spread
            else:
                self.refuse("this use of `*` in a call is not among what compiles")
        bound = dict(zip(names, arguments, strict=False))
        if (
            (len(arguments) > len(names) and signature.vararg is None)
            or bound.keys() & keywords
            or keywords.keys() - by_name
        ):
            return None
        bound = function.defaults | bound | keywords
        if not bound.keys() >= {*names, *by_name}:
            return None
        return bound if signature.vararg is None else bound | {signature.vararg.arg: rest}

    def _run(self, function: Closure, bound: Keywords, on_yield: Body | None) -> Value:
        node, outer = function.node, function.scope
        if self._calling.count(node) > 8:
            self.refuse("a generator that calls itself is not among what compiles")
        names, statements = bindings(node), node.body if isinstance(node, ast.FunctionDef) else []
        scope = Scope(outer, outer.outside, outer.filename, {*names, *bound}, on_yield=on_yield)
        # A name needs no slot if one statement binds it that every later one comes after.
        once = {name for statement in statements for name in _bound_by(statement) if names[name] == 1} - bound.keys()
        scope.slots = {name: self.out.slot() for name in names if name not in once}
        for slot in scope.slots.values():
            self.out.store(slot, str(at.TRAP))
        for name, value in bound.items():
            self.bind(name, value, scope)
        self._calling.append(node)
        self.block(statements, scope)
        self.leave_with(self.visit(node.body, scope) if isinstance(node, ast.Lambda) else Known(None), scope.returns)
        self._calling.pop()
        return self.join(scope.returns)

    def _range(self, first: Value, stop: Value | None = None, step: Value | None = None, /) -> Value:
        bounds = [Known(0), first, Known(1)] if stop is None else [first, stop, step or Known(1)]
        for bound in bounds:
            self.out.require(self.out.has_bits(self.word(bound), 6, 0))
        self.out.require(self.truth(bounds[2]))
        return Span(bounds)

    def _serve(self, operation: Any, *operands: Value) -> Value:
        self.effects += operation.value in at.VERB_OPERATIONS
        return Word(self.out.serve(operation.value, *map(self.word, operands)))

    def _events_so_far(self) -> Value:
        self.effects += 1  # so that no helper which asks this is remembered
        return Word(self.out.op(f"shl i64 {self.out.get(at.DEPTH)}, 3"))

    def _type(self, value: Value, /) -> Value:
        self.sees_booleans |= not isinstance(value, Known)
        return self.fold(type, [value]) or self._serve(Known(at.TYPE_OF), value)

    def _kind_of(self, value: Value) -> Value:
        if isinstance(value, Word):
            return Word(self.out.op(f"shl i64 {self.out.box_word(value.register, at.KIND, -1)}, 3"))
        is_set = isinstance(value, Known) and isinstance(value.value, set | frozenset | tuple)
        return Known(self.heap.kind_of(int(self.word(value))) if is_set else -1)

    def _is_kind(self, value: Value, first: Any, last: Any) -> Value:
        if isinstance(kind := self._kind_of(value), Known):
            return Known(first.value <= kind.value <= last.value)
        past_first = self.out.op(f"sub i64 {self.word(kind)}, {first.value << 3}")
        return Flag(self.out.op(f"icmp ule i64 {past_first}, {last.value - first.value << 3}"))

    def _is_sequence(self, value: Value) -> Value:
        if isinstance(value, Word):
            return Flag(self.out.is_sequence(value.register))
        return Known(self.parts(value) is not None)

    def _isinstance(self, value: Value, kinds: Value, /) -> Value:
        if isinstance(value, Known | Record) or not isinstance(kinds, Known):
            return self.pure(isinstance, [value, kinds])
        if isinstance(value, Span):
            return self.pure(isinstance, [Known(range(0)), kinds])
        out, word = self.out, self.word(value)
        samples = {at.INT: 0, at.BOOL: False, at.TUPLE: (), at.LIST: []}
        matching = sum(isinstance(sample, kinds.value) << tag for tag, sample in samples.items())

        self.sees_booleans |= isinstance(0, kinds.value) != isinstance(False, kinds.value)

        def by_tag() -> str:
            return out.boxed(out.has_bits(out.op(f"lshr i64 {matching}, {out.op(f'and i64 {word}, 7')}"), 1, 1))

        def by_class() -> str:
            return self.word(self.ask(issubclass, [Word(out.serve(at.TYPE_OF, word)), kinds]))

        found = out.either(out.has_bits(word, 2, 0), by_tag, by_class)
        return Flag(out.op(f"icmp eq i64 {found}, {at.TRUE}"))


def _outside(node: ast.expr, scope: Scope) -> Any:
    """The global or built-in that a name stands for; None for any other expression."""
    return scope.outside.get(node.id) if isinstance(node, ast.Name) and owner_of(node.id, scope) is None else None


def _is_pythons_own(function: Any) -> bool:
    """Whether a function is from the standard library, so that an obstacle inside it would mean nothing to the user."""
    is_named_so = str(function.__module__).partition(".")[0] in sys.stdlib_module_names
    return is_named_so and function.__code__.co_filename.startswith((os.path.dirname(ast.__file__), "<frozen"))


def _bound_by(statement: ast.stmt) -> list[str]:
    """The names that a simple statement surely binds."""
    if isinstance(statement, ast.FunctionDef):
        return [statement.name]
    targets = getattr(statement, "targets", []) if isinstance(statement, ast.Assign) else []
    if isinstance(statement, ast.AnnAssign) and statement.value:
        targets = [statement.target]
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    return [part.id for part in parts if isinstance(part, ast.Name)]

"""Translate kernels to LLVM. Numba would take ten times as long, and every first game would wait.

A kernel is a Python function in which every value is a 64-bit integer that wraps round. It may use whole-number
constants, other kernels, the instructions of `pointers`, `abs`, `min`, `max`, and `range` with a step of 1 or -1.

Floats are kept in the same words. They come from constants, from `float` and `get_float`, and from arguments and
results that are annotated so. A variable holds one kind only, and no operation mixes the two. Each is rounded once.

In a kernel that is marked `in_lanes`, each float is a vector with one float in each lane. There `a if x < y else b`
picks lane by lane, and any other comparison of floats holds if it holds in some lane.
"""

import ast
import inspect
import struct
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from zermelo.support.native.pointers import LANES, get_float, get_lanes, lane_count, put_lanes

_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
_OPERATORS |= {ast.LShift: "shl", ast.RShift: "ashr"}
_PREDICATES = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "slt", ast.LtE: "sle", ast.Gt: "sgt", ast.GtE: "sge"}
_BUILT_IN = {
    "abs": "%.r = call i64 @llvm.abs.i64(i64 {0}, i1 false)",
    "min": "%.r = call i64 @llvm.smin.i64(i64 {0}, i64 {1})",
    "max": "%.r = call i64 @llvm.smax.i64(i64 {0}, i64 {1})",
}
_ON_FLOATS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_FLOORED = """%.quotient = sdiv i64 {0}, {1}
%.rest = srem i64 {0}, {1}
%.signs = xor i64 %.rest, {1}
%.unlike = ashr i64 %.signs, 63
%.inexact = icmp ne i64 %.rest, 0
%.r = select i1 %.inexact, i64 %.unlike, i64 0"""
_VECTOR, _FLAGS = f"<{LANES} x double>", f"<{LANES} x i1>"
_DECLARATIONS = f"""
declare {_VECTOR} @llvm.fabs.v{LANES}f64({_VECTOR})
declare i64 @llvm.abs.i64(i64, i1)
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare double @llvm.fabs.f64(double)
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.ctlz.i64(i64, i1)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
"""


def translated(*entries: Any) -> str:
    """A module that exports these kernels, each under its `symbol`, and holds all that they call."""
    functions, texts = [(each, _Translator) for each in entries], [_DECLARATIONS]
    for function, kind in functions:
        translator = kind(function)
        texts.append(translator.text(exported=function in entries))
        functions += [each for each in translator.called if each not in functions]
    return "\n".join(texts)


def symbol(function: Any) -> str:
    """A kernel's name in machine code."""
    return f"{function.__module__.rpartition('.')[2]}_{function.__name__}"


@cache
def _definitions(module: ModuleType) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.FunctionDef)}


class _Translator:
    # LLVM's types for a float, for a comparison of floats, and for a float that is kept or passed on.
    real, flag, held = "double", "i1", "i64"
    fabs, suffix = "llvm.fabs.f64", ""

    def __init__(self, function: FunctionType) -> None:
        self.function, self.node = function, _definitions(inspect.getmodule(function))[function.__name__]
        self.called: dict[tuple[FunctionType, type[_Translator]], None] = {}
        self.lines: list[str] = []
        self.slots = list(function.__code__.co_varnames)
        self.loops: list[tuple[str, str]] = []  # where `continue` and `break` lead
        self.floats = {name for name, kind in function.__annotations__.items() if kind is float}
        self.names = 0

    def text(self, exported: bool) -> str:
        arguments = [each.arg for each in self.node.args.args]
        for name in arguments:
            self.store(name, f"%given.{name}")
        self.block(self.node.body[ast.get_docstring(self.node) is not None :])
        given, result = ", ".join(f"{self.kind(name)} %given.{name}" for name in arguments), self.kind("return")
        signature = f"{result} @{symbol(self.function)}{self.suffix}({given})"
        inlining = "alwaysinline" if hasattr(self.function, "is_inlined") else "noinline"
        head = f'define {"" if exported else "internal"} {signature} nounwind {inlining} "no-builtins" {{'
        slots = [f"%slot.{name} = alloca {self.real if name in self.floats else 'i64'}" for name in self.slots]
        return "\n".join([head, *slots, *self.lines, f"ret {result} zeroinitializer }}"])

    def kind(self, slot: str) -> str:
        return self.held if slot in self.floats else "i64"

    def name(self) -> str:
        self.names += 1
        return f"n{self.names}"

    def op(self, instruction: str) -> str:
        self.lines.append(f"%{(name := self.name())} = {instruction}")
        return f"%{name}"

    def expand(self, template: str, *operands: str) -> str:
        prefix = f"%{self.name()}."
        self.lines.append(template.replace("%.", prefix).format(*operands))
        return prefix + "r" if "%.r =" in template else "0"

    def load(self, slot: str) -> str:
        return self.op(f"load {self.kind(slot)}, ptr %slot.{slot}")

    def store(self, slot: str, word: str) -> None:
        if slot not in self.slots:
            self.slots.append(slot)
        self.lines.append(f"store {self.kind(slot)} {word}, ptr %slot.{slot}")

    def jump(self, label: str, then: str | None = None) -> None:
        self.lines += [f"br label %{label}", f"{then or self.name()}:"]

    def go_on_if(self, word: str, otherwise: str, predicate: str = "ne") -> None:
        flag, onward = self.op(f"icmp {predicate} i64 {word}, 0"), self.name()
        self.lines += [f"br i1 {flag}, label %{onward}, label %{otherwise}", f"{onward}:"]

    def holds(self, predicate: str, a: str, b: str) -> str:
        return self.op(f"zext i1 {self.op(f'icmp {predicate} i64 {a}, {b}')} to i64")

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name() as target], value):
                self.statement(ast.Assign([ast.Tuple([target])], ast.Tuple([value])))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for each, value, word in zip(targets, values, [*map(self.word, values)], strict=True):
                    self.floats |= {ast.unparse(each)} if self.is_float(value) else set()
                    self.store(ast.unparse(each), word)
                    self.is_float(each, value)
            case ast.Assign([ast.Tuple()] as targets, ast.IfExp(test, yes, no)):
                self.statement(ast.If(test, [ast.Assign(targets, yes)], [ast.Assign(targets, no)]))
            case ast.AugAssign(ast.Name(name) as target, operator, value):
                self.store(name, self.word(ast.BinOp(target, operator, value)))
            case ast.Expr(value):
                self.word(value)
            case ast.Return(value):
                self.lines += [f"ret {self.kind('return')} {self.word(value) if value else 0}", f"{self.name()}:"]
            case ast.Continue() | ast.Break():
                self.jump(self.loops[-1][isinstance(node, ast.Break)])
            case ast.If(test, yes, no):
                otherwise, after = self.name(), self.name()
                self.go_on_if(self.word(test), otherwise)
                self.block(yes)
                self.jump(after, otherwise)
                self.block(no)
                self.jump(after, after)
            case ast.While(test, body, []):
                head, after = self.name(), self.name()
                self.jump(head, head)
                self.go_on_if(self.word(test), after)
                self.round(body, head, after)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds), body, []):
                start, stop = [self.word(each) for each in [ast.Constant(0), *bounds[:2]][-2:]]
                step = ast.literal_eval(bounds[2]) if bounds[2:] else 1
                counter, head, after = self.name(), self.name(), self.name()
                self.store(counter, start)
                self.jump(head, head)
                self.go_on_if(self.holds("slt" if step > 0 else "sgt", index := self.load(counter), stop), after)
                self.store(name, index)
                self.store(counter, self.op(f"add nsw i64 {index}, {step}"))
                self.round(body, head, after)
            case _:
                raise NotImplementedError(ast.unparse(node))

    def round(self, body: list[ast.stmt], head: str, after: str) -> None:
        self.loops.append((head, after))
        self.block(body)
        self.loops.pop()
        self.jump(head, after)

    def is_float(self, node: ast.expr, *alike: ast.expr) -> bool:
        match node:
            case ast.Name(name) if name in self.slots or name in self.floats:
                found = name in self.floats
            case ast.Constant() | ast.Name() | ast.Attribute():
                found = isinstance(self.known(node), float)
            case ast.BinOp(a, _, b) | ast.IfExp(_, a, b) | ast.Call(ast.Name("min" | "max"), [a, b]):
                found = self.is_float(a, b)
            case ast.UnaryOp(ast.USub(), a) | ast.Call(ast.Name("abs"), [a]):
                found = self.is_float(a)
            case ast.Call(ast.Name("float")):
                found = True
            case ast.Call(function):
                callee = self.known(function)
                returns = getattr(callee, "__annotations__", {}).get("return")
                found = callee is get_float or callee is get_lanes or returns is float
            case _:
                found = False
        if any(self.is_float(each) != found for each in alike):
            raise TypeError(f"{self.function.__name__} mixes a float and an integer at {ast.unparse(node)}")
        return found

    def double(self, node: ast.expr) -> str:
        match node:
            case ast.BinOp(left, operator, right):
                return self.op(f"{_ON_FLOATS[type(operator)]} {self.real} {self.double(left)}, {self.double(right)}")
            case ast.UnaryOp(ast.USub(), operand):
                return self.op(f"fneg {self.real} {self.double(operand)}")
            case ast.Call(ast.Name("abs"), [operand]):
                return self.op(f"call {self.real} @{self.fabs}({self.real} {self.double(operand)})")
            case ast.Call(ast.Name("float"), [operand]):
                return self.op(f"sitofp i64 {self.word(operand)} to double")
            case ast.Call(ast.Name("min" | "max" as name), operands):
                a, b = map(self.double, operands)
                flag = self.op(f"fcmp {'olt' if name == 'min' else 'ogt'} {self.real} {b}, {a}")
                return self.select(flag, b, a)
        return self.op(f"bitcast {self.held} {self.bits(node)} to {self.real}")

    def select(self, flag: str, yes: str, no: str) -> str:
        return self.op(f"select {self.flag} {flag}, {self.real} {yes}, {self.real} {no}")

    def compared(self, left: ast.expr, relation: ast.cmpop, right: ast.expr) -> str:
        predicate = ("u" if isinstance(relation, ast.NotEq) else "o") + _PREDICATES[type(relation)][-2:]
        return self.op(f"fcmp {predicate} {self.real} {self.double(left)}, {self.double(right)}")

    def word(self, node: ast.expr) -> str:
        if self.is_float(node):
            return self.op(f"bitcast {self.real} {self.double(node)} to {self.held}")
        return self.bits(node)

    def bits(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name) if name in self.slots:
                return self.load(name)
            case ast.Constant() | ast.Name() | ast.Attribute() if self.is_float(node):
                return str(struct.unpack("q", struct.pack("d", self.known(node)))[0])
            case ast.Compare(left, [relation], [right]) if self.is_float(left, right):
                return self.op(f"zext i1 {self.compared(left, relation, right)} to i64")
            case ast.Constant() | ast.Name() | ast.Attribute():
                return f"{self.known(node):d}"
            case ast.BinOp(left, operator, right):
                return self.arithmetic(operator, self.word(left), self.word(right))
            case ast.UnaryOp(ast.Not(), operand):
                return self.holds("eq", self.word(operand), "0")
            case ast.UnaryOp(ast.USub() | ast.Invert() as operator, operand):
                return self.op(f"sub i64 {-isinstance(operator, ast.Invert)}, {self.word(operand)}")
            case ast.Compare(left, relations, others):
                words, result = [self.word(each) for each in (left, *others)], "1"
                for relation, a, b in zip(relations, words, words[1:], strict=False):
                    result = self.op(f"and i64 {result}, {self.holds(_PREDICATES[type(relation)], a, b)}")
                return result
            case ast.BoolOp(operator, operands):
                result, after = self.name(), self.name()
                for operand in operands:
                    self.store(result, word := self.word(operand))
                    self.go_on_if(word, after, "ne" if isinstance(operator, ast.And) else "eq")
                self.jump(after, after)
                return self.load(result)
            case ast.IfExp(test, yes, no):
                picked = ast.Name(self.name())
                self.statement(ast.If(test, [ast.Assign([picked], yes)], [ast.Assign([picked], no)]))
                return self.load(picked.id)
            case ast.Call(function, arguments, []):
                callee = _BUILT_IN.get(getattr(function, "id", "")) or self.known(function)
                words = [*map(self.word, arguments)]
                if isinstance(callee, str):
                    return self.expand(callee, *words)
                inspect.signature(callee).bind(*words)
                kind = _LaneTranslator if hasattr(callee, "is_in_lanes") else type(self)
                self.called[callee, kind] = None
                result, *types = (self.held if self.is_float(each) else "i64" for each in (node, *arguments))
                given = ", ".join(map(" ".join, zip(types, words, strict=True)))
                return self.op(f"call {result} @{symbol(callee)}{kind.suffix}({given})")
        raise NotImplementedError(ast.unparse(node))

    def known(self, node: Any) -> Any:
        if isinstance(node, ast.Attribute):
            return getattr(self.known(node.value), node.attr)
        return self.function.__globals__[node.id] if isinstance(node, ast.Name) else node.value

    def arithmetic(self, operator: ast.operator, a: str, b: str) -> str:
        if not isinstance(operator, ast.FloorDiv | ast.Mod):
            return self.op(f"{_OPERATORS[type(operator)]} i64 {a}, {b}")
        fix = self.expand(_FLOORED, a, b)
        quotient = self.op(f"add i64 {fix[:-1]}quotient, {fix}")
        if isinstance(operator, ast.FloorDiv):
            return quotient
        return self.op(f"sub i64 {a}, {self.op(f'mul i64 {quotient}, {b}')}")


class _LaneTranslator(_Translator):
    real, flag, held = _VECTOR, _FLAGS, _VECTOR
    fabs, suffix = f"llvm.fabs.v{LANES}f64", ".lanes"

    def spread(self, word: str) -> str:
        """A vector that has in every lane the float whose bits are `word`."""
        first = self.op(f"insertelement {_VECTOR} poison, double {self.op(f'bitcast i64 {word} to double')}, i64 0")
        return self.op(f"shufflevector {_VECTOR} {first}, {_VECTOR} poison, <{LANES} x i32> zeroinitializer")

    def element(self, address: ast.expr, index: ast.expr) -> str:
        base = self.op(f"inttoptr i64 {self.word(address)} to ptr")
        return self.op(f"getelementptr {_VECTOR}, ptr {base}, i64 {self.word(index)}")

    def double(self, node: ast.expr) -> str:
        match node:
            case ast.Call(ast.Name("float"), [operand]):
                return self.spread(
                    self.op(f"bitcast double {self.op(f'sitofp i64 {self.word(operand)} to double')} to i64")
                )
            case ast.IfExp(ast.Compare(left, [relation], [right]), yes, no) if self.is_float(left, right):
                return self.select(self.compared(left, relation, right), self.double(yes), self.double(no))
        return super().double(node)

    def bits(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name) if name in self.slots:
                return self.load(name)
            case ast.Constant() | ast.Name() | ast.Attribute() if self.is_float(node):
                return self.spread(super().bits(node))
            case ast.Compare(left, [relation], [right]) if self.is_float(left, right):
                flags = self.op(f"bitcast {_FLAGS} {self.compared(left, relation, right)} to i{LANES}")
                return self.holds("ne", self.op(f"zext i{LANES} {flags} to i64"), "0")
            case ast.Call(ast.Name(name), arguments) if name not in _BUILT_IN:
                callee = self.known(node.func)
                if callee is get_float:
                    return self.spread(super().bits(node))
                if callee is get_lanes:
                    return self.op(f"load {_VECTOR}, ptr {self.element(*arguments)}, align 8")
                if callee is put_lanes:
                    self.lines.append(
                        f"store {_VECTOR} {self.word(arguments[2])}, ptr {self.element(*arguments[:2])}, align 8"
                    )
                    return "0"
                if callee is lane_count:
                    return str(LANES)
        return super().bits(node)

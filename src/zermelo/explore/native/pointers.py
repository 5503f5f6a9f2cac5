"""Raw memory and single instructions for the kernels. An address is a plain integer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

_WORD = ir.IntType(64)

# A kernel that is only called by other kernels.
inner = register_jitable(_nrt=False, error_model="numpy")
inlined = register_jitable(_nrt=False, error_model="numpy", forceinline=True)


def _instruction(arity: int, build: Callable[..., Any]) -> Any:
    """A function of `arity` words that `build` writes out in LLVM."""

    def typed() -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            result = build(builder, *arguments)
            return _WORD(0) if result is None else result

        return types.int64(*[types.int64] * arity), generate

    return intrinsic({1: lambda _, a: typed(), 2: lambda _, a, b: typed(), 3: lambda _, a, b, c: typed()}[arity])


def _element(builder: Any, address: Any, index: Any, bits: int) -> Any:
    return builder.gep(builder.inttoptr(address, ir.IntType(bits).as_pointer()), [index])


def _storing(bits: int) -> Any:
    def store(builder: Any, address: Any, index: Any, value: Any) -> None:
        builder.store(builder.trunc(value, ir.IntType(bits)), _element(builder, address, index, bits))

    return _instruction(3, store)


def _prefetch(builder: Any, address: Any, index: Any) -> None:
    pointer, flag = _element(builder, address, index, 64), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
    builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [pointer, flag(0), flag(3), flag(1)])


def _call(builder: Any, function: Any, *arguments: Any) -> Any:
    return builder.call(builder.inttoptr(function, ir.FunctionType(_WORD, [_WORD, _WORD]).as_pointer()), arguments)


get = _instruction(2, lambda builder, address, index: builder.load(_element(builder, address, index, 64)))
get32 = _instruction(
    2, lambda builder, base, index: builder.sext(builder.load(_element(builder, base, index, 32)), _WORD)
)
put, put32, put16, put8 = _storing(64), _storing(32), _storing(16), _storing(8)
prefetch = _instruction(2, _prefetch)
call = _instruction(3, _call)
shift_right = _instruction(2, lambda builder, word, bits: builder.lshr(word, bits))
times = _instruction(2, lambda builder, a, b: builder.mul(a, b))  # wraps round, as a hash wants
count_bits = _instruction(1, lambda builder, word: builder.ctpop(word))
bit_length = _instruction(1, lambda builder, word: builder.sub(_WORD(64), builder.ctlz(word, ir.IntType(1)(0))))


@inlined
def mix(seed: int, word: int) -> int:
    """A hash of a word and of those before it. Its high bits are the best."""
    mixed = times(seed ^ word, -0x61C8864680B583EB)
    return times(mixed ^ shift_right(mixed, 32), -0x40A7B892E31B1A47)

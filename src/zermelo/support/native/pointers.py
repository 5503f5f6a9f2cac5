"""Raw memory and single instructions, for the kernels that translator.py takes. An address is a plain integer."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
LANES = 8  # floats in a vector: two of AVX2's registers, so that each hides the other's waits


def inlined(function: Function) -> Function:
    """Mark a kernel that is written out at each call."""
    function.is_inlined = True  # type: ignore[attr-defined]
    return function


def in_lanes(function: Function) -> Function:
    """Mark a kernel in which every float is a vector of `LANES` floats, as it then is in all that the kernel calls."""
    function.is_in_lanes = True  # type: ignore[attr-defined]
    return function


def _instruction(*lines: str) -> Any:
    """LLVM's text for a function of the words {0}, {1} and so on. Its own names begin `%.`, and its result is %.r."""
    return "\n".join(lines)


def _element(kind: str) -> str:
    return f"%.base = inttoptr i64 {{0}} to ptr\n%.at = getelementptr {kind}, ptr %.base, i64 {{1}}"


def _storing(kind: str) -> Any:
    return _instruction(_element(kind), f"%.cut = trunc i64 {{2}} to {kind}", f"store {kind} %.cut, ptr %.at")


get = _instruction(_element("i64"), "%.r = load i64, ptr %.at")
get32 = _instruction(_element("i32"), "%.narrow = load i32, ptr %.at", "%.r = sext i32 %.narrow to i64")
put = _instruction(_element("i64"), "store i64 {2}, ptr %.at")
get_float, put_float = get + "\n", put  # another object, by which the translator knows that its word is a float
# In lanes these read and write whole vectors, and `get_float` gives one float to every lane. Elsewhere, one lane.
get_lanes, put_lanes, lane_count = get + "\n\n", put + "\n", _instruction("%.r = add i64 0, 1")
get16 = _instruction(_element("i16"), "%.narrow = load i16, ptr %.at", "%.r = sext i16 %.narrow to i64")
get8 = _instruction(_element("i8"), "%.narrow = load i8, ptr %.at", "%.r = sext i8 %.narrow to i64")
get_unaligned, put_unaligned = get + ", align 1", put + ", align 1"
put32, put16, put8 = _storing("i32"), _storing("i16"), _storing("i8")
# These two order memory between threads. Adding gives the word as it was before.
get_shared = _instruction(_element("i64"), "%.r = load atomic i64, ptr %.at acquire, align 8")
add_shared = _instruction(_element("i64"), "%.r = atomicrmw add ptr %.at, i64 {2} acq_rel, align 8")
prefetch = _instruction(_element("i64"), "call void @llvm.prefetch.p0(ptr %.at, i32 0, i32 3, i32 1)")
call = _instruction("%.code = inttoptr i64 {0} to ptr", "%.r = call i64 %.code(i64 {1}, i64 {2})")
shift_right = _instruction("%.r = lshr i64 {0}, {1}")
count_bits = _instruction("%.r = call i64 @llvm.ctpop.i64(i64 {0})")
bit_length = _instruction("%.zeros = call i64 @llvm.ctlz.i64(i64 {0}, i1 false)", "%.r = sub i64 64, %.zeros")


@inlined
def mix(seed: int, word: int) -> int:
    """A hash of a word and of those before it. Its high bits are the best."""
    mixed = (seed ^ word) * -0x61C8864680B583EB
    return (mixed ^ shift_right(mixed, 32)) * -0x40A7B892E31B1A47


@inlined
def copy(source: int, destination: int, count: int) -> None:
    """Copy words, first to last."""
    for index in range(count):
        put(destination, index, get(source, index))

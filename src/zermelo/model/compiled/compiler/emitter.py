"""Write functions in LLVM's text form. Each value is a 64-bit word whose low bits tag its type (machine/layout.py).

Each operation does the common case in line, checked for overflow, and calls the runtime for the rest.
"""

from collections.abc import Callable
from typing import Any

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.kernels import kernels
from zermelo.rules.turn import MAX_EVENTS

Register = str  # an LLVM operand: a name or a number

SLOW_PATH = ";slow path"  # a line of its own at the start of each branch that the common case does not take
_MAX_LOOPS = 20_000_000  # in one run; a step that needs more is left to Python, where Ctrl-C can stop it
_MAX_CALLS = 150  # inside each other; deeper ones are left to Python, which has a limit of its own
_LIST_ROOM = 13

# Each template computes %.r from the numbers %.x and %.y, both times 8, and whether that is right as %.ok.
_CHECKED = """%.pair = call {{i64, i1}} @llvm.s{0}.with.overflow.i64(i64 %.x, i64 {1})
%.raw = extractvalue {{i64, i1}} %.pair, 0
%.r = and i64 %.raw, -8
%.over = extractvalue {{i64, i1}} %.pair, 1
%.ok = xor i1 %.over, true"""
_DIVIDED = """%.nonzero = icmp ne i64 %.n, 0
%.d = select i1 %.nonzero, i64 %.n, i64 1
%.k = ashr i64 %.x, 3
%.q = sdiv i64 %.k, %.d
%.rest = srem i64 %.k, %.d
%.inexact = icmp ne i64 %.rest, 0
%.signs = xor i64 %.rest, %.d
%.unlike = icmp slt i64 %.signs, 0
%.below = and i1 %.inexact, %.unlike
%.fix = select i1 %.below, i64 {0}, i64 0
%.whole = add i64 {1}, %.fix
%.r = shl i64 %.whole, 3
%.fits = icmp sle i64 %.whole, {2}
%.ok = and i1 %.nonzero, %.fits"""
_BITWISE = """%.bits = {0} i64 %.x, %.y
%.tags = and i64 {{a}}, {{b}}
%.bool = and i64 %.tags, 1
%.r = or i64 %.bits, %.bool
%.ok = or i1 true, true"""
_ON_NUMBERS = {
    at.ADD: _CHECKED.format("add", "%.y"),
    at.SUB: _CHECKED.format("sub", "%.y"),
    at.MUL: _CHECKED.format("mul", "%.n"),
    at.FLOORDIV: _DIVIDED.format(-1, "%.q", at.LARGEST),
    at.MOD: _DIVIDED.format("%.d", "%.rest", at.LARGEST),
    at.AND: _BITWISE.format("and"),
    at.OR: _BITWISE.format("or"),
    at.XOR: _BITWISE.format("xor"),
    at.LSHIFT: """%.small = icmp ult i64 %.n, 64
%.by = and i64 %.n, 63
%.raw = shl i64 %.x, %.by
%.r = and i64 %.raw, -8
%.back = ashr i64 %.raw, %.by
%.kept = icmp eq i64 %.back, %.x
%.ok = and i1 %.small, %.kept""",
    at.RSHIFT: """%.by = call i64 @llvm.umin.i64(i64 %.n, i64 63)
%.raw = ashr i64 %.x, %.by
%.r = and i64 %.raw, -8
%.ok = icmp sge i64 %.n, 0""",
}
_PREDICATES = {at.EQ: "eq", at.NE: "ne", at.LT: "slt", at.LE: "sle", at.GT: "sgt", at.GE: "sge"}

_FUNCTION = """
define i64 @{name}(ptr %m{parameters}) nounwind {{
entry:
{slots}
br label %start
start:
{body}
}}"""
_DECLARATIONS = """
declare {i64, i1} @llvm.sadd.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.ssub.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.smul.with.overflow.i64(i64, i64)
declare i64 @llvm.umin.i64(i64, i64)
declare i64 @llvm.ctpop.i64(i64)
!0 = !{!"branch_weights", i32 1000, i32 1}
"""


class Emitter:
    """Collects the LLVM text of a function, leaving out code that no jump can reach."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}  # each line of the user's code, numbered as a trap reports it
        self.place = ""
        self.loops_written = 0
        self._names, self._functions = 0, list[str]()
        self._open("0")

    def _open(self, loops: Register) -> None:
        self.lines: list[str] = []
        self.is_reachable = True
        self._slots: list[str] = []
        self._jumped_to: set[str] = set()
        self.loops = self.slot()  # how many rounds of loops the run has made
        self.store(self.loops, loops)

    def name(self) -> str:
        """A new name for a label."""
        self._names += 1
        return f"n{self._names}"

    def op(self, instruction: str) -> Register:
        """Write an instruction, and give the register of its result."""
        if not self.is_reachable:
            return "undef"
        name = self.name()
        self.lines.append(f"%{name} = {instruction}")
        return f"%{name}"

    def do(self, instruction: str) -> None:
        """Write an instruction that has no result."""
        if self.is_reachable:
            self.lines.append(instruction)

    def jump(self, label: str) -> None:
        """End the current block with a jump to `label`."""
        self._leave(f"br label %{label}", label)

    def branch(self, flag: Register, yes: str, no: str, likely: bool = False) -> None:
        """End the current block with a jump to `yes` if `flag` holds, and else to `no`."""
        if flag in ("true", "false"):
            self.jump(yes if flag == "true" else no)
        else:
            self._leave(f"br i1 {flag}, label %{yes}, label %{no}" + ", !prof !0" * likely, yes, no)

    def begin(self, label: str) -> None:
        """Start the block `label`, into which the current block falls."""
        self.jump(label)
        self.is_reachable = label in self._jumped_to
        self.do(f"{label}:")

    def begin_early(self, label: str) -> None:
        """Start a block that only later text jumps to."""
        self._jumped_to.add(label)
        self.begin(label)

    def _leave(self, instruction: str, *labels: str) -> None:
        if self.is_reachable:
            self._jumped_to.update(labels)
        self.do(instruction)
        self.is_reachable = False

    def require(self, flag: Register) -> None:
        """Trap, which leaves the step to Python, unless `flag` holds."""
        onward = self.name()
        self.branch(flag, onward, f"trap{self.places.setdefault(self.place, len(self.places))}", likely=True)
        self.begin(onward)

    def checked(self, word: Register) -> Register:
        """`word`, after a check that traps if it is TRAP and so no value."""
        self.require(self.op(f"icmp ne i64 {word}, {at.TRAP}"))
        return word

    def count_loop(self) -> None:
        """Count one round of a loop, towards the limit on a run."""
        self.loops_written += 1
        loops = self.op(f"add i64 {self.load(self.loops)}, 1")
        self.store(self.loops, loops)
        self.require(self.op(f"icmp ult i64 {loops}, {_MAX_LOOPS}"))

    def slot(self) -> Register:
        """The address of a new variable."""
        self._slots.append(f"%{self.name()}")
        return self._slots[-1]

    def load(self, pointer: Register) -> Register:
        """The word at a pointer."""
        return self.op(f"load i64, ptr {pointer}")

    def store(self, pointer: Register, word: Register) -> None:
        self.do(f"store i64 {word}, ptr {pointer}")

    def word_at(self, address: Register, index: Register | int) -> Register:
        """A pointer to a word, counted from an address."""
        return self.offset(self.op(f"inttoptr i64 {address} to ptr"), index)

    def offset(self, pointer: Register, index: Register | int) -> Register:
        """A pointer to a word, counted from a pointer."""
        return self.op(f"getelementptr i64, ptr {pointer}, i64 {index}")

    def has_bits(self, word: Register, mask: int, bits: int) -> Register:
        """Whether `word & mask == bits`, as a flag."""
        return self.op(f"icmp eq i64 {self.op(f'and i64 {word}, {mask}')}, {bits}")

    def serve(self, operation: int, a: Register, b: Register = str(at.NONE), c: Register = str(at.NONE)) -> Register:
        """Have the runtime do an operation of machine/layout.py, and give its result. Traps if that fails."""
        if operation in at.VERB_OPERATIONS:
            return self._use_verb(operation, a, b, c)
        if operation == at.BIT_COUNT:
            return self.either(
                self.has_bits(a, 6 - 2**63, 0),
                lambda: self.op(f"shl i64 {self.op(f'call i64 @llvm.ctpop.i64(i64 {self._untagged(a)})')}, 3"),
                lambda: self.checked(self.try_to_serve(operation, a, b, c)),
            )
        return self.checked(self.try_to_serve(operation, a, b, c))

    def _use_verb(self, operation: int, a: Register, b: Register, c: Register) -> Register:
        if operation == at.EVENT:  # of `a` ways, for seat `b`, with labels `c`; gives the way that this run takes
            depth = self.get(at.DEPTH)
            self.require(self.op(f"icmp ne i64 {depth}, {MAX_EVENTS}"))
            event = self.offset(self.offset("%m", at.EVENTS), self.op(f"mul i64 {depth}, {at.EVENT_WORDS}"))
            for place, word in ((at.ARITY, self._untagged(a)), (at.SEAT, self._untagged(b)), (at.LABELS, c)):
                self.store(self.offset(event, place), word)
            self._put(at.DEPTH, self.op(f"add i64 {depth}, 1"))
            self._put(at.REPEATS, "0")
            return self.op(f"shl i64 {self.load(self.offset(event, at.TAKEN))}, 3")
        if operation == at.FINISH:  # by verb `a` for seat `b`, at position `c`
            self.require(self.op(f"icmp slt i64 {self.get(at.ENDING)}, 0"))
            self._put(at.ENDING, self.op(f"or i64 {self.op(f'and i64 {b}, -8')}, {self._untagged(a)}"))
            self._put(at.POSITION, c)
            return str(at.ENDED)
        if operation == at.NOTE:
            logged = self.get(at.LOGGED)
            self.require(self.op(f"icmp sle i64 {logged}, {at.MAX_WORDS - 2}"))
            for place, word in enumerate((a, b), at.LOG + 2):
                self.store(self.offset(self.offset("%m", place), logged), word)
            self._put(at.LOGGED, self.op(f"add i64 {logged}, 2"))
            return str(at.NONE)
        return self.op(f"shl i64 {self.get(at.PLAYER)}, 3")

    def _untagged(self, word: Register) -> Register:
        return self.op(f"ashr i64 {word}, 3")

    def get(self, register: int) -> Register:
        """The word in one of the machine's registers."""
        return self.load(self.offset("%m", register))

    def _put(self, register: int, word: Register) -> None:
        self.store(self.offset("%m", register), word)

    def try_to_serve(self, operation: int, a: Register, b: Register, c: Register = str(at.NONE)) -> Register:
        """Have the runtime do an operation that is no verb, and give its result, which may be TRAP."""
        arguments = f"ptr %m, i64 {operation}, i64 {a}, i64 {b}, i64 {c}"
        return self.op(f"call i64 inttoptr (i64 {kernels().service} to ptr)({arguments})")

    def either(self, flag: Register, quick: Any, otherwise: Any) -> Register:
        """The word that `quick` writes if a flag holds, which is likely, and else the one that `otherwise` does."""
        result, labels = self.slot(), [self.name() for _ in range(3)]
        self.branch(flag, labels[0], labels[1], likely=True)
        for label, write in zip(labels, (quick, otherwise), strict=False):
            self.begin(label)
            if write is otherwise:
                self.do(SLOW_PATH)
            self.store(result, write())
            self.jump(labels[2])
        self.begin(labels[2])
        return self.load(result)

    def arithmetic(self, operation: int, a: Register, b: Register) -> Register:
        """A binary operation. A whole number past 61 bits traps."""
        template = _ON_NUMBERS.get(operation % at.IN_PLACE)
        if template is None:
            return self.serve(operation, a, b)

        def on_numbers() -> Register:
            prefix = f"%{self.name()}."
            text = "%.x = and i64 {a}, -8\n%.y = and i64 {b}, -8\n%.n = ashr i64 {b}, 3\n" + template
            self.do(text.replace("%.", prefix).replace("{a}", a).replace("{b}", b))
            self.require(prefix + "ok")
            return prefix + "r"

        return self.either(self._are_numbers(a, b), on_numbers, lambda: self.serve(operation, a, b))

    def compare(self, operation: int, a: Register, b: Register) -> Register:
        """A comparison, as a flag. A result that is not a boolean traps."""
        quick = self._are_numbers(a, b)
        if operation in (at.EQ, at.NE):
            tags = [self.op(f"icmp ule i64 {self.op(f'and i64 {word}, 7')}, {at.ATOM}") for word in (a, b)]
            quick = self.op(f"and i1 {tags[0]}, {tags[1]}")

        def directly() -> Register:
            x, y = self.op(f"or i64 {a}, 1"), self.op(f"or i64 {b}, 1")
            return self.boxed(self.op(f"icmp {_PREDICATES[operation]} i64 {x}, {y}"))

        def slowly() -> Register:
            word = self.serve(operation, a, b)
            self.require(self.has_bits(word, 7, at.BOOL))
            return word

        return self.op(f"icmp eq i64 {self.either(quick, directly, slowly)}, {at.TRUE}")

    def truth(self, word: Register) -> Register:
        """Whether a value counts as true."""
        number = self.either(self.has_bits(word, 6, 0), lambda: word, lambda: self.serve(at.TRUTH, word))
        return self.op(f"icmp ugt i64 {number}, 7")

    def boxed(self, flag: Register) -> Register:
        """A one-bit flag as the word of a boolean."""
        return self.op(f"select i1 {flag}, i64 {at.TRUE}, i64 {at.FALSE}")

    def _are_numbers(self, a: Register, b: Register) -> Register:
        return self.has_bits(self.op(f"or i64 {a}, {b}"), 6, 0)

    def is_sequence(self, word: Register) -> Register:
        """Whether a value is a tuple or a list."""
        return self.has_bits(word, 6, at.TUPLE)

    def box_word(self, word: Register, index: int, otherwise: int) -> Register:
        """The word at `index` in a box (a set, dict, record or the like), or `otherwise` for any other value."""
        is_box = self.has_bits(word, 7, at.BOX)
        held = self.load(self.op(f"select i1 {is_box}, ptr {self.header(word, index)}, ptr %m"))
        return self.op(f"select i1 {is_box}, i64 {held}, i64 {otherwise}")

    def header(self, sequence: Register, index: int) -> Register:
        """A pointer to a sequence's length (0), the address of its items (1) or its room (2)."""
        return self.word_at(self.op(f"and i64 {sequence}, -8"), index)

    def element(self, sequence: Register, index: Register | int) -> Register:
        """A pointer to an item that is known to exist."""
        return self.word_at(self.load(self.header(sequence, 1)), index)

    def indexed(self, sequence: Register, index: Register) -> Register:
        """A pointer to the item that Python means by an index, trapping if there is none."""
        size, place = self.load(self.header(sequence, 0)), self.op(f"ashr i64 {index}, 3")
        wrap = self.op(f"select i1 {self.op(f'icmp slt i64 {place}, 0')}, i64 {size}, i64 0")
        place = self.op(f"add i64 {place}, {wrap}")
        self.require(self.op(f"icmp ult i64 {place}, {size}"))
        return self.element(sequence, place)

    def new_sequence(self, tag: int, items: list[Register]) -> Register:
        """A tuple or list of these items."""
        room = max(len(items), _LIST_ROOM) if tag == at.LIST else len(items)
        top = self.load(self.offset("%m", at.TOP))
        end = self.op(f"add i64 {top}, {8 * (room + 3)}")
        self.require(self.op(f"icmp ule i64 {end}, {self.load(self.offset('%m', at.LIMIT))}"))
        self.store(self.offset("%m", at.TOP), end)
        for index, word in enumerate([str(len(items)), self.op(f"add i64 {top}, 24"), str(room), *items]):
            self.store(self.word_at(top, index), word)
        return self.op(f"or i64 {top}, {tag}")

    def append(self, values: Register, word: Register) -> None:
        """Add to what is known to be a list. One that cannot change has no room, and traps."""
        size = self.load(self.header(values, 0))
        longer = self.op(f"add i64 {size}, 1")
        fits = self.op(f"icmp slt i64 {size}, {self.load(self.header(values, 2))}")
        self.either(fits, lambda: values, lambda: self.serve(at.ENLARGE, values, self.op(f"shl i64 {longer}, 3")))
        self.store(self.element(values, size), word)
        self.store(self.header(values, 0), longer)

    def define(self, name: str, parameters: list[Register], write: Callable[[], Register]) -> None:
        """Write another function, which `write` fills and gives the result of, and then go on with this one."""
        outer = self.lines, self.is_reachable, self._slots, self._jumped_to, self.loops
        self._open("0")
        self.store(self.loops, self.load(self.offset("%m", at.LOOPS)))
        self.count_loop()
        self.require(self.op(f"icmp slt i64 {self._add_to(at.CALLS, '1')}, {_MAX_CALLS}"))
        result = write()
        self._add_to(at.CALLS, "-1")
        self.store(self.offset("%m", at.LOOPS), self.load(self.loops))
        self._close(name, "".join(f", i64 {each}" for each in parameters), result)
        self.lines, self.is_reachable, self._slots, self._jumped_to, self.loops = outer

    def call(self, name: str, arguments: list[Register]) -> Register:
        """The result of a function from `define`."""
        self.count_loop()
        self.store(self.offset("%m", at.LOOPS), self.load(self.loops))
        result = self.checked(self.op(f"call i64 @{name}(ptr %m{''.join(f', i64 {each}' for each in arguments)})"))
        self.store(self.loops, self.load(self.offset("%m", at.LOOPS)))
        return result

    def _add_to(self, register: int, amount: Register) -> Register:
        self._put(register, total := self.op(f"add i64 {self.get(register)}, {amount}"))
        return total

    def _close(self, name: str, parameters: str, result: Register) -> None:
        self._leave(f"ret i64 {result}")
        for number in self.places.values():
            self.begin(f"trap{number}")
            self.store(self.offset("%m", at.LINE), str(number))
            self._leave(f"ret i64 {at.TRAP}")
        slots = "\n".join(f"{slot} = alloca i64" for slot in self._slots)
        body = "\n".join(self.lines)
        self._functions.append(_FUNCTION.format(name=name, parameters=parameters, slots=slots, body=body))

    def finish(self, result: Register) -> str:
        """Return a word, and give the text of the module that holds the function `rules`."""
        self._add_to(at.WORK, self.load(self.loops))
        self._close("rules", ", ptr %position", result)
        return "".join(self._functions) + _DECLARATIONS

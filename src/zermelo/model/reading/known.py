"""The only lists of what is known about Python and its libraries. Whatever is not listed counts as unsafe.

A library's function, type or module can be safe in several senses, of which the first is the strongest:

- `is_pure`, `makes_iterator`: a call changes nothing, so its result may be remembered.
- `only_reads`: a call changes no argument, though its result may be a new list or may hold the arguments.
- `is_self_contained`: a call may change its receiver or arguments, but keeps nothing else and reads nothing else.
- `only_writes_out`: a call, such as `print`, has an effect outside the game that the rules cannot read back.

`is_atom` and `is_container` describe types. `is_random` and `is_unrepeatable` name what is known to be unsafe.
"""

import functools
import itertools
import math
import operator
import random
import re
import types
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, MappingView
from decimal import Decimal
from enum import EnumType
from fractions import Fraction
from types import MappingProxyType, ModuleType
from typing import Any

from zermelo.model.obstacles import OnlyInPython

# Pure functions that read the whole of any iterable argument at once.
_FUNCTIONS = (
    *(abs, bin, chr, dict, divmod, float, format, frozenset, hex, int, isinstance, len, max, min, ord, pow, range),
    *(repr, round, set, str, sorted, sum, tuple, Counter, Decimal, Fraction, dict.fromkeys, str.maketrans),
    *(function for name, function in vars(math).items() if callable(function) and not name.startswith("_")),
    *(getattr(operator, name) for name in ("add", "sub", "mul", "neg", "xor", "and_", "or_")),
)
# Pure functions that return iterators. Eager ones read their arguments at once, and lazy ones as they go.
_EAGER_ITERATORS = (itertools.combinations, itertools.combinations_with_replacement, itertools.permutations)
_EAGER_ITERATORS += (itertools.product,)  # type: ignore[assignment]
_LAZY_ITERATORS = (zip, itertools.accumulate, itertools.chain, itertools.pairwise)

_IMMUTABLE = (str, int, bool, float, tuple, frozenset, range, Fraction, Decimal)
_CONTAINERS = (list, dict, set, Counter, MappingProxyType)
_READING = {
    *("get", "items", "keys", "values", "most_common", "total", "copy", "count", "index"),
    *("union", "intersection", "difference", "symmetric_difference", "issubset", "issuperset", "isdisjoint"),
}
METHOD_NAMES = _READING | {name for kind in _IMMUTABLE for name in dir(kind) if not name.startswith("_")}
_CACHED = type(functools.cache(len))
_CHANGING = list | set | dict | MappingView
_MAX_ITEMS = 1 << 20

_READERS = (all, any, bool, enumerate, list, reversed, hash, type, callable, issubclass, iter, map, filter)
ATOMS = frozenset(
    {int, bool, float, complex, str, bytes, range, Fraction, Decimal, re.Pattern, object}
    | {type(None), type(...), type(NotImplemented), types.CodeType}
)
MUTABLE_CONTAINERS = (list, dict, set, deque, bytearray)
CONTAINERS = (list, tuple, OrderedDict, dict, set, frozenset, deque, bytearray, Counter, defaultdict, MappingProxyType)
READING_METHODS = frozenset(METHOD_NAMES | {"elements"})  # of the built-in types; none changes its receiver
CHANGING_METHODS = frozenset(
    {name for kind in (*MUTABLE_CONTAINERS, Counter, OrderedDict) for name in dir(kind) if not name.startswith("_")}
    - READING_METHODS
    - set(dir(bytes))
)
MAKING_CONTAINERS = (list, dict, set, sorted, deque, Counter, defaultdict, bytearray)  # each call gives a new one
ADDING_METHODS = frozenset({"append", "appendleft", "extend", "add", "update", "clear"})  # these return None

# Of the self-contained libraries: what gives an iterator without being a class of iterators or a generator function.
ITERATOR_NAMES = frozenset({"iter", "tee", "from_iterable", "elements", "finditer", "flat", "__iter__", "__reversed__"})
# The functions, methods and verbs that keep no iterator which they are given.
USING_UP = frozenset(
    {"all", "any", "sum", "min", "max", "next", "sorted", "list", "tuple", "set", "frozenset", "dict", "Counter"}
    | {"deque", "join", "extend", "update", "fromkeys", "prod", "fsum", "reduce", "chance", "choose", "deal"}
)
_EXACT_MODULES = {"builtins", "collections", "itertools", "functools", "fractions", "dataclasses", "enum", "typing"}
_EXACT_MODULES |= {"abc", "bisect", "copy", "heapq", "types", "zermelo"}
_INEXACT = (float, complex, Decimal)

_SELF_CONTAINED_MODULES = {
    *("abc", "array", "bisect", "cmath", "collections", "contextlib", "copy", "dataclasses", "decimal", "enum"),
    *("fractions", "functools", "heapq", "itertools", "math", "numbers", "operator", "re", "reprlib", "statistics"),
    *("string", "textwrap", "types", "typing", "unicodedata", "builtins", "numpy", "zermelo", "__future__"),
}
# The members of those modules that read files, or reach variables by names that no reader can foresee.
_NOT_SELF_CONTAINED = {
    "builtins": {"open", "input", "eval", "exec", "compile", "globals", "locals", "__import__", "breakpoint", "help"},
    "decimal": {"getcontext", "setcontext"},
    "numpy": {"load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap", "empty", "empty_like", "seterr"}
    | {"DataSource"},
    "zermelo": {"read", "simulate"},
}
NAMING_ANY_ATTRIBUTE = frozenset({"getattr", "hasattr", "setattr", "delattr", "vars", "attrgetter", "__dict__"})
NAMING_ANY_GLOBAL = frozenset({"globals", "eval", "exec", "__globals__", "f_globals", "modules"})
READING_STREAMS = frozenset({"getvalue", "getbuffer", "read", "readline", "readlines", "tell", "seek"})
_OUTPUT_MODULES = {"logging", "warnings", "pprint"}
_RANDOM_MODULES = ("random.", "numpy.random.")
_UNREPEATABLE = (
    *("secrets.", "uuid.uuid1", "uuid.uuid4", "random.SystemRandom", "os.urandom", "os.getrandom", "os.times"),
    *("time.time", "time.perf_counter", "time.monotonic", "time.process_time", "time.thread_time", "time.clock_get"),
    *("time.localtime", "time.gmtime", "time.ctime", "time.asctime", "time.strftime", "os.getpid", "builtins.input"),
)
_CLOCK_METHODS = {"now", "utcnow", "today"}
_ALIASES = {"posix": "os", "nt": "os"}


def library_name(thing: Any) -> str:
    """The dotted name of a library's module, class or function. An object or a bound method goes by its class."""
    if isinstance(thing, ModuleType):
        module, name = thing.__name__, ""
    elif not isinstance(owner := _receiver(thing), ModuleType | None):
        return f"{library_name(owner)}.{thing.__name__}"
    elif isinstance(thing, types.FunctionType) and hasattr(thing, "__wrapped__"):
        # A wrapper borrows the names of what it wraps, so it goes by the code that it runs itself.
        module, name = thing.__globals__.get("__name__") or "builtins", thing.__code__.co_qualname
    elif isinstance(thing, types.FunctionType) and str(thing.__globals__.get("__name__")).startswith("namedtuple_"):
        module, name = "collections", "namedtuple"
    elif isinstance(thing, type | types.FunctionType | types.BuiltinFunctionType) or _is_cython(thing):
        module, name = thing.__module__ or "builtins", thing.__qualname__
    else:
        module, name = type(thing).__module__, type(thing).__qualname__
        name = thing.__name__ if name == "_ArrayFunctionDispatcher" else name
    module = str(module).lstrip("_") if module != "__future__" else module
    return f"{_ALIASES.get(module, module)}.{name}".replace("collections_abc", "collections.abc")


def _is_cython(function: Any) -> bool:
    return type(function).__name__ in ("cython_function_or_method", "fused_cython_function")


def _receiver(thing: Any) -> Any:
    is_method = isinstance(thing, types.MethodType | types.BuiltinMethodType)
    return thing.__self__ if is_method else None


def is_atom(value: Any) -> bool:
    """Whether a value cannot change and holds nothing that can."""
    return type(value) in ATOMS


def is_inexact(value: Any) -> bool:
    """Whether a value is a number whose arithmetic rounds."""
    return isinstance(value, _INEXACT)


def makes_no_floats(name: str) -> bool:
    """Whether the library's function or class of this `library_name` gives only exact numbers, if it is given such."""
    is_inexact = name in ("builtins.float", "builtins.complex", "builtins.pow")
    return name.partition(".")[0] in _EXACT_MODULES and not is_inexact


def is_container(value: Any) -> bool:
    """Whether a value is of a standard type that is no more than its items."""
    return type(value) in CONTAINERS


def is_array(value: Any) -> bool:
    """Whether a value is a NumPy array. NumPy is not imported to find out."""
    return type(value).__module__ == "numpy" and type(value).__name__ == "ndarray"


def is_cached(function: Any) -> bool:
    """Whether a function is under `functools.cache` or `functools.lru_cache`."""
    return isinstance(function, _CACHED)


def only_reads(function: Any) -> bool:
    """Whether a library's function changes none of its arguments, other than by using up an iterator."""
    return any(function is each for each in (*_FUNCTIONS, *_EAGER_ITERATORS, *_LAZY_ITERATORS, *_READERS))


def is_self_contained(thing: Any) -> bool:
    """Whether a library's function, class or object reads and changes only what it is given or holds."""
    name = library_name(thing)
    package, last = name.partition(".")[0], name.rpartition(".")[2]
    if isinstance(thing, ModuleType) and package in _NOT_SELF_CONTAINED:
        return False
    if name.startswith("sympy.core.") and not isinstance(thing, types.FunctionType | ModuleType):
        return True  # a symbol, a number or a formula of those
    is_listed = package in _SELF_CONTAINED_MODULES and last not in _NOT_SELF_CONTAINED.get(package, ())
    return is_listed and not is_random(thing) and not only_writes_out(thing)


def only_writes_out(thing: Any) -> bool:
    """Whether a library's function or object is for output, for waiting or for locking, and tells the rules nothing."""
    name = library_name(thing)
    if name == "io.TextIOWrapper" and not isinstance(thing, type):
        return thing.closed or not thing.readable()
    is_idle = name in ("builtins.print", "time.sleep", "thread.lock", "thread.RLock")
    return is_idle or name.partition(".")[0] in _OUTPUT_MODULES


def is_random(thing: Any) -> bool:
    """Whether something is a generator of `random` or of NumPy, one of its methods, or a module that holds them."""
    return library_name(thing).startswith(_RANDOM_MODULES)


def is_unrepeatable(thing: Any) -> bool:
    """Whether a library's function reads the clock, the keyboard or the system's randomness."""
    name = library_name(thing)
    is_now = name.startswith(("datetime.", "pandas.")) and name.rpartition(".")[2] in _CLOCK_METHODS
    return is_now or name.startswith(_UNREPEATABLE)


def is_clock(thing: Any) -> bool:
    """Whether a library's function only reads the clock."""
    return is_unrepeatable(thing) and library_name(thing).startswith(("time.", "datetime."))


def is_pure(function: Any) -> bool:
    """Whether a function only computes its result. Users declare that of their own functions with `functools.cache`."""
    return isinstance(function, _CACHED | EnumType) or _among(function, _FUNCTIONS)


def may_take_long(function: Any) -> bool:
    """Whether a function that only reads may do far more work than the size of its arguments suggests."""
    return _among(function, (pow, math.factorial, math.comb, math.perm, *_EAGER_ITERATORS))


def is_built_in_value(value: Any) -> bool:
    """Whether a value has a built-in type whose methods `call_method` and the compiler know."""
    return type(value) in _IMMUTABLE + _CONTAINERS


def makes_iterator(function: Any) -> bool:
    """Whether a function only computes an iterator."""
    return _among(function, _EAGER_ITERATORS + _LAZY_ITERATORS)


def is_lazy(function: Any) -> bool:
    """Whether a function's iterator reads its arguments as it goes."""
    return _among(function, _LAZY_ITERATORS)


def _among(function: Any, functions: tuple[Any, ...]) -> bool:
    return callable(function) and function in functions


def all_items(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
    """Every item of the iterator that a call returns. Raises `OnlyInPython` if listing them early is unsafe."""
    if is_lazy(function) and any(isinstance(each, _CHANGING) for each in arguments):
        raise OnlyInPython  # the argument might change while the rules go through the iterator
    items = tuple(itertools.islice(function(*arguments, **keywords), _MAX_ITEMS))
    if len(items) == _MAX_ITEMS:
        raise OnlyInPython
    return items


def call_method(owner: Any, name: str, /, *arguments: Any, **keywords: Any) -> Any:
    """The result of a built-in type's method that changes nothing."""
    is_named = isinstance(owner, tuple) and getattr(type(owner), name) is getattr(tuple, name, None)
    if not is_named and type(owner) not in _IMMUTABLE and not (type(owner) in _CONTAINERS and name in _READING):
        raise OnlyInPython
    return getattr(owner, name)(*arguments, **keywords)


def makes_generator(thing: Any) -> bool:
    """Whether calling something gives a random generator, whose draws cannot be repeated unless it is given a seed."""
    return is_random(thing) and (isinstance(thing, type) or library_name(thing).endswith((".default_rng", ".seed")))


def is_shared_generator(thing: Any) -> bool:
    """Whether something is the one generator behind the functions of `random`."""
    return thing is _receiver(random.random)

"""What the compiler knows of a value: all of it, its shape, or only the register that will hold it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from zermelo.model.compiled.compiler.emitter import Register


@dataclass
class Known:
    """A value that is the same in every run: a constant, a global or a parameter."""

    value: Any


@dataclass
class Word:
    """A value that is known only at run time, as the 64-bit word in a register."""

    register: Register


class Starred(Word):
    """The last arguments of a call, as a tuple whose length is not known."""


class Named(Word):
    """A dict whose items can also be read as attributes."""


@dataclass
class Made(Word):
    """An instance whose class is known, since it has just been made."""

    kind: type


@dataclass
class Flag:
    """A boolean in a one-bit register."""

    register: Register


@dataclass
class Pack:
    """A tuple that has not been built."""

    items: list[Value]


@dataclass
class Record:
    """Values by attribute name, as a strategy is shown them. A function stands for one that is seldom read."""

    attributes: dict[str, Value | Callable[[], Value]]


@dataclass
class Span:
    """A range that has not been built. Its bounds are known to be whole numbers."""

    bounds: list[Value]


@dataclass
class Stream:
    """An iterator that has not run. `run` writes its loop around a body, so it is as lazy as in Python."""

    run: Callable[[Callable[[Value], None]], object]


@dataclass
class Closure:
    """A function, to be written out at each call."""

    node: ast.FunctionDef | ast.Lambda
    scope: Scope
    defaults: dict[str, Value]


Value = Known | Word | Flag | Pack | Record | Span | Stream | Closure
Keywords = dict[str, Value]


serials = count()  # a scope that is made later has a higher one


@dataclass(eq=False)
class Scope:
    """The variables of one call or comprehension."""

    outer: Scope | None
    outside: Mapping[str, Any]  # the closure, globals and built-ins
    filename: str | None  # None in our own library
    local: set[str] = field(default_factory=set)
    fixed: dict[str, Value] = field(default_factory=dict)  # bound once, on every way to here
    slots: dict[str, Register] = field(default_factory=dict)
    certain: set[str] = field(default_factory=set)  # the slots that are surely set here
    loops: list[tuple[str, str]] = field(default_factory=list)  # where `continue` and `break` lead
    returns: list[tuple[str, Value]] = field(default_factory=list)
    on_yield: Callable[[Value], None] | None = None
    is_comprehension: bool = False
    function: Any = None  # in an outermost scope, the function whose globals these are
    serial: int = field(default_factory=serials.__next__)


def owner_of(name: str, scope: Scope | None) -> Scope | None:
    """The scope whose variable a name is, or None for a global."""
    while scope is not None and name not in scope.local:
        scope = scope.outer
    return scope

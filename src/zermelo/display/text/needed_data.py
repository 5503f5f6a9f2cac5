"""The part of a value that some code reads, written as Python."""

import ast
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any

_LONGEST = 5_000  # characters
_READ_ALL = {"items", "keys", "values", "choose", "chance", "list", "tuple", "sorted", "sum", "min", "max"}


class Uses:
    """How some definitions use their names. `words` holds each attribute and each text that they mention."""

    def __init__(self, definitions: Sequence[ast.stmt]) -> None:
        nodes = [node for each in definitions for node in ast.walk(each)]
        self.parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self.names = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
        keys = {key for node in nodes if isinstance(node, ast.Dict) for key in node.keys}
        self.words = {node.attr for node in nodes if isinstance(node, ast.Attribute) and type(node.ctx) is ast.Load}
        self.words |= {node.id for node in self.names}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in keys:
                self.words.add(node.value)

    def part(self, node: ast.AST, has_attributes: bool) -> tuple[Any, ast.AST] | None:
        """The constant key or the attribute that is read of an expression, and the expression that reads it."""
        parent = self.parents.get(node)
        if isinstance(parent, ast.Attribute) and has_attributes:
            return parent.attr, parent
        key = parent.slice if isinstance(parent, ast.Subscript) and parent.value is node else None
        if isinstance(parent, ast.Attribute) and parent.attr == "get":
            parent = self.parents.get(parent)
            key = parent.args[0] if isinstance(parent, ast.Call) and parent.args else None
        try:
            return None if key is None or parent is None else (ast.literal_eval(key), parent)
        except ValueError:
            return None

    def counts(self, node: ast.AST) -> bool:
        """Whether code reads only the length of an expression."""
        parent = self.parents.get(node)
        return isinstance(parent, ast.Call) and getattr(parent.func, "id", None) == "len"

    def reads_all(self, node: ast.AST) -> bool:
        """Whether code goes through all that an expression holds."""
        parent = self.parents.get(node)
        called = parent.func if isinstance(parent, ast.Call) else parent
        name = getattr(called, "attr", None) or getattr(called, "id", None)
        return name in _READ_ALL or isinstance(parent, ast.For | ast.comprehension | ast.Starred)


class _Unknown(Exception):
    """A value cannot be written, or may hold more than is read."""


def needed_text(name: str, value: Any, uses: Uses, written: Collection[Any], imports: set[str]) -> str | None:
    """An expression for what is read of a global, or None. Any lines that it needs are added to `imports`.

    written: the constants in the user's file. Other text came from outside, as a password may, and is never shown.
    """

    def text(value: Any, readers: Sequence[ast.AST], depth: int = 0) -> str:
        """With no `readers`, the value is an item of something that is read whole."""
        kind = type(value)
        if readers and all(map(uses.counts, readers)):
            return f"[...] * {len(value)}"
        if kind in (int, float, bool, type(None), range) or (kind is str and (len(value) < 2 or value in written)):
            return repr(value).replace("inf", "float('inf')") if kind is float else repr(value)
        if kind is Fraction:
            imports.add("from fractions import Fraction")
            return repr(value)
        is_container = kind in (dict, list, tuple, set, frozenset)
        if depth > 10 or (is_container and len(value) > _LONGEST):
            raise _Unknown
        parts = [uses.part(each, not is_container) for each in readers]
        by_key: dict[Any, list[ast.AST]] = {}
        for key, reader in filter(None, parts):
            by_key.setdefault(key, []).append(reader)
        is_partial = bool(parts) and all(parts)

        def inner(each: Any, key: Any = None) -> str:
            return text(each, by_key[key] if is_partial else (), depth + 1)

        if not is_container:
            if not is_partial or not all(isinstance(getattr(each, "attr", 0), str) for _, each in filter(None, parts)):
                raise _Unknown
            fields = [f"{key}={inner(getattr(value, key, ...), key)}" for key in by_key]
            imports.add("from types import SimpleNamespace")
            return f"SimpleNamespace({', '.join(fields)})"
        if kind is dict:
            is_named = not is_partial and any(isinstance(key, str) and key not in uses.words for key in value)
            if is_named and not any(map(uses.reads_all, readers)):
                raise _Unknown
            keys = [key for key in value if not is_partial or key in by_key]
            return "{" + ", ".join(f"{text(key, (), depth + 1)}: {inner(value[key], key)}" for key in keys) + "}"
        if kind in (set, frozenset):
            return f"{kind.__name__}([{', '.join(sorted(text(each, (), depth + 1) for each in value))}])"
        places = {key % len(value): key for key in by_key if type(key) is int and value}
        items = [
            inner(each, places.get(at)) if not is_partial or at in places else "..." for at, each in enumerate(value)
        ]
        return f"[{', '.join(items)}]" if kind is list else f"({', '.join(items)}{',' * (len(items) == 1)})"

    try:
        found = text(value, [node for node in uses.names if node.id == name])
    except (_Unknown, TypeError, ValueError):
        return None
    return found if len(found) <= _LONGEST else None

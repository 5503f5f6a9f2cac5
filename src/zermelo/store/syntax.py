"""What a function does and which names it reads, in a form that comments, places and Python's version do not change."""

import ast
import hashlib
import sys
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading.links import codes_in, instructions
from zermelo.model.reading.source import Definition, definition_of

_IDLE_FIELDS = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx", "simple"}


class Code(NamedTuple):
    """A function's text as a hash, and the names in it and in the functions inside it."""

    digest: str
    globals: list[str]
    attributes: list[str]
    imports: list[str]  # with a dot for each level up
    enclosed: list[str]


def digest(*parts: str) -> str:
    """A hash of some texts."""
    text = "".join([f"{len(part)}:{part}" for part in parts])
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def code_of(function: FunctionType) -> Code:
    """A function as it is written. Its name, decorators and defaults are left out: the function holds those itself."""
    try:
        return _code(definition_of(function), function.__code__)
    except CannotCompile:
        return _code(None, function.__code__)


def code_without(function: FunctionType, rest: Definition) -> Code:
    """A function of which only the syntax `rest` counts, with the names that this syntax mentions."""
    whole, text = code_of(function), _text_of(rest)

    def kept(names: list[str]) -> list[str]:
        return [name for name in names if f"={name!a}" in text or "__" in name]  # Python renames a class's `__x`

    return Code(digest(text), kept(whole.globals), kept(whole.attributes), whole.imports, kept(whole.enclosed))


def form_of(node: Any) -> str:
    """Syntax as text. Empty fields are left out, since each version of Python adds some."""
    if isinstance(node, list):
        return f"[{','.join([form_of(each) for each in node if not _is_idle(each)])}]"
    if isinstance(node, ast.Constant):
        return hex(node.value) if type(node.value) is int else ascii(node.value)
    if isinstance(node, ast.JoinedStr):  # some versions add empty pieces
        return "f" + form_of([each for each in node.values if getattr(each, "value", None) != ""])
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = sorted(pair for pair in ast.iter_fields(node) if pair[0] not in _IDLE_FIELDS and pair[1] not in (None, []))
    return f"{type(node).__name__}({','.join([f'{name}={form_of(value)}' for name, value in fields])})"


def _is_idle(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@lru_cache(maxsize=1 << 10)
def _code(definition: Definition | None, code: CodeType) -> Code:
    names, attributes, imports = set(), set(), set()
    for steps in (instructions(each) for each in codes_in(code) if each.co_name != "__annotate__"):
        for index, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                names.add(step.argval)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"):
                attributes.add(step.argval)
            elif step.opname == "IMPORT_NAME":
                imports.add("." * steps[index - 2].argval + step.argval)
    if definition is None:
        text = f"{sys.version_info[:2]}{_bytecode(code)}"
    else:
        text = _text_of(definition)
        names = {name for name in names if f"Name(id={name!a})" in text or name.startswith("_")} - {"__name__"}
    return Code(digest(text), sorted(names), sorted(attributes), sorted(imports), list(code.co_freevars))


def _text_of(definition: Definition) -> str:
    given = definition.args
    return form_of([given.posonlyargs, given.args, given.vararg, given.kwonlyargs, given.kwarg, definition.body])


def _bytecode(value: Any) -> str:
    """For a function whose source is gone."""
    if isinstance(value, CodeType):
        shape = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_exceptiontable
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        return _bytecode((value.co_code, value.co_consts, names, shape))
    if isinstance(value, tuple | frozenset):
        parts = list(map(_bytecode, value))
        return f"({','.join(parts)})" if isinstance(value, tuple) else f"{{{','.join(sorted(parts))}}}"
    return hex(value) if type(value) is int else ascii(value)

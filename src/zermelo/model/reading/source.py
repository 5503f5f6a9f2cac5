"""Find the syntax of a function, and be sure that it is the code that Python runs."""

import __future__

import ast
import dis
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType

from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading.grammar import line_of_unknown_syntax
from zermelo.support.sources import texts_of

Definition = ast.FunctionDef | ast.Lambda


def definition_of(function: FunctionType) -> Definition:
    """The function's syntax tree. Its file may have changed since it was run, so the tree is compiled and compared."""
    if isinstance(written := getattr(function, "__definition__", None), ast.FunctionDef):
        return written  # generated, from a simulation or from rules cut at points
    code = function.__code__
    for text in texts_of(code.co_filename, function.__globals__):
        if (found := _definitions(text, code)) is None:
            continue
        if (line := line_of_unknown_syntax(found)) is not None:
            raise CannotCompile(f"{code.co_filename}, line {line}: this syntax is newer than any that Zermelo reads.")
        return found
    raise CannotCompile(
        f"{code.co_filename}, line {code.co_firstlineno}: the source of {code.co_name} is not in a file, "
        "or has changed since it was run."
    )


@lru_cache(maxsize=256)
def _definitions(text: str, code: CodeType) -> Definition | None:
    tree, codes = _parsed(text, code.co_flags & __future__.annotations.compiler_flag)
    if code not in codes and _fingerprint(code) not in [
        _fingerprint(each) for each in codes if each.co_name == code.co_name
    ]:
        return None
    spans = [(line, column) for line, _, column, end in code.co_positions() if line and (column or end)]
    found = []
    for node in _functions(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if min([node.lineno, *(each.lineno for each in node.decorator_list)]) == code.co_firstlineno:
                return node
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and node.lineno == code.co_firstlineno:
            start, end = (node.body.lineno, node.body.col_offset), (node.end_lineno, node.end_col_offset)
            if any(start <= span < end for span in spans):
                found.append(node)
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=16)
def _parsed(text: str, flags: int) -> tuple[ast.Module, list[CodeType]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            codes = [compile(tree, "", "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)]
    except (SyntaxError, ValueError):
        return ast.Module([], []), []
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return tree, codes


@lru_cache(maxsize=16)
def _functions(tree: ast.Module) -> list[Definition]:
    return [node for node in ast.walk(tree) if isinstance(node, Definition)]


def _fingerprint(code: CodeType) -> object:
    """What a function does, without the instructions that differ with the imports around it, as in a notebook."""
    ignored = ("PUSH_NULL", "EXTENDED_ARG", "PRECALL")
    instructions = [each for each in dis.get_instructions(code) if each.opname not in ignored]
    order = {each.offset: index for index, each in enumerate(instructions)}

    def argument(each: dis.Instruction) -> object:
        if each.opcode in dis.hasjrel:
            return min(index for offset, index in order.items() if offset >= each.argval)
        if isinstance(each.argval, CodeType):
            return _fingerprint(each.argval)
        return sorted(map(repr, each.argval)) if isinstance(each.argval, frozenset) else repr(each.argval)

    steps = [(each.opname.replace("LOAD_METHOD", "LOAD_ATTR"), argument(each)) for each in instructions]
    return code.co_firstlineno, code.co_argcount, code.co_kwonlyargcount, code.co_varnames, steps


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The syntax inside a function that belongs to its own scope."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        child = pending.pop()
        yield child
        if isinstance(child, ast.comprehension):
            pending += [child.iter, *child.ifs]
        elif not isinstance(child, ast.FunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(child)


@lru_cache(maxsize=1_024)
def bindings(node: Definition) -> Counter[str]:
    """How many places in a function's body bind each name."""
    names: Counter[str] = Counter()
    for child in own_nodes(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            names[child.id] += 1
        elif isinstance(child, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler | ast.MatchAs) and child.name:
            names[child.name] += 1
        elif isinstance(child, ast.alias):
            names[(child.asname or child.name).partition(".")[0]] += 1
    return names


@lru_cache(maxsize=1_024)
def kinds_in(node: Definition) -> set[type]:
    """The kinds of syntax in a function's own scope."""
    return set(map(type, own_nodes(node)))

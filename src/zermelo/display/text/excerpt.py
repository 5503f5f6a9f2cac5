"""The part of a Python file that one of its games needs, so that it runs alone."""

import ast
import inspect
import sys
from contextlib import suppress
from pathlib import Path

from zermelo.rules.game import Game


def source_of(game: Game) -> str:
    """The rules from the file that declares them, which for a heap game is not where its moves are written; or ""."""
    if game.is_from_file:
        return f"from zermelo import read\n\nmy_game = read({Path(game.source).name!r})"
    game = getattr(game, "_games", [game])[0]
    for module in list(sys.modules.values()):
        for name, each in list(getattr(module, "__dict__", {}).items()):
            if issubclass(type(each), Game) and each.rules is game.rules:
                with suppress(OSError, TypeError):
                    if text := excerpt(inspect.getsource(module), name):
                        return text
    with suppress(OSError, TypeError):
        return inspect.getsource(game.rules)
    return ""


def excerpt(source: str, name: str) -> str | None:
    """`source` without the definitions that `name` does not use; None if it does not define `name`."""
    statements = ast.parse(source).body
    if not any(name in _defined(each) for each in statements):
        return None
    needed: set[str] = set()
    wanted = {name}.union(*(_used(each) for each in statements if not _defined(each)))
    while wanted - needed:
        needed |= wanted
        wanted = set().union(*(_used(each) for each in statements if _defined(each) & needed))
    lines, kept, start = source.split("\n"), [], 0
    for each in statements:  # a statement goes with the blank lines and comments above it
        if not _defined(each) or _defined(each) & needed:
            kept += lines[start : each.end_lineno]
        start = each.end_lineno or start
    return "\n".join(kept).strip("\n")


def _defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Assign):
        return set().union(*map(_used, statement.targets))
    return _used(statement.target) if isinstance(statement, ast.AnnAssign) else set()


def _used(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}

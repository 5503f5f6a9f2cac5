"""A game's rules as Python, for a page or for `zermelo show`."""

import ast
import inspect
import sys
from pathlib import Path

from zermelo.display.text.users_rules import users_rules
from zermelo.rules.game import Game
from zermelo.support.notes import is_catalogue


def source_of(game: Game) -> str:
    """The rules and what they need, from the file that declares the game; or "" if that cannot be found."""
    if game.is_from_file:
        return f"from zermelo import read\n\nmy_game = read({Path(game.source).name!r})"
    game = getattr(game, "_games", [game._written or game])[0]
    declared = [
        (module, name)
        for module in list(sys.modules.values())
        for name, each in list(getattr(module, "__dict__", {}).items())
        if issubclass(type(each), Game) and each.rules is game.rules
    ]
    for module, name in declared:
        if is_catalogue(vars(module).get("__file__") or "") and (text := _ready_game(inspect.getsource(module), name)):
            return text
    return users_rules(game, [(vars(module), name) for module, name in declared])


def _ready_game(source: str, name: str) -> str | None:
    """A file of the catalogue, with its comments but without its other games; None if it does not define `name`."""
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

"""Run a file that holds a simulation, without running its trials, and refuse a draw that is made on the way.

Such a draw would fix one random board or deck, and the answer would hold for that one alone.
"""

import ast
import random
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any, TypeGuard

import numpy.random

from zermelo.errors import DrawWhileLoading, RulesError
from zermelo.model.reading import known
from zermelo.model.reading.links import codes_in, instructions
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.traits import last_name
from zermelo.rules.game import Game

_DEFINITIONS = ast.FunctionDef | ast.ClassDef
_MAKERS = ("Random", "RandomState", "default_rng")
_UNSEEDABLE = ("secrets", "SystemRandom", "urandom")
_FROM_OUTSIDE = ("input", "argv", "parse_args", "parse_known_args")
_NO_DRAWS = ("seed", "getstate", "get_state", "spawn")


def run_up_to_trials(tree: ast.Module, name: str, module: ModuleType, file: Path) -> None:
    """Run the statements before the first that would call the function of this name."""
    uses, watch = _Uses(), _DrawWatch(module)
    futures = [each for each in tree.body if getattr(each, "module", "") == "__future__"]
    drawn_at = 0
    for statement in _statements(tree, name, module, uses):
        nodes, is_defined = (
            uses.run_by(statement),
            callable(found := vars(module).get(name)) and not isinstance(found, Game),
        )
        if is_defined and (drawn_at or name in uses.names_in(nodes)):
            break
        code = compile(ast.Module([*futures, statement], []), file, "exec", dont_inherit=True)
        documented, before = module.__doc__, watch.states()
        exec(code, vars(module))
        module.__doc__ = module.__doc__ if statement is tree.body[0] else documented
        drawn_at = drawn_at or statement.lineno * watch.has_drawn(before, nodes, statement)
        uses.define(statement)
    if drawn_at and not isinstance(vars(module).get(name), Game):
        raise DrawWhileLoading(
            f"{file}, line {drawn_at}: This draws while the file is loaded, so the answer would be for one random "
            f"outcome of it. Move the draw into {name}, or set a seed first. If these are trials of something else, "
            'put them under `if __name__ == "__main__":`.'
        )


def _statements(tree: ast.Module, name: str, module: ModuleType, uses: "_Uses") -> Iterator[ast.stmt]:
    """A file's statements. From under `__main__` come only those that set the globals of the function of this name."""
    for statement in tree.body:
        function = vars(module).get(name)
        if not _is_main_block(statement) or not callable(function) or isinstance(function, Game):
            yield statement
            continue
        codes = [x for each in Reach([(name, function)], vars(module)).functions for x in codes_in(each.__code__)]
        wanted = {step.argval for code in codes for step in instructions(code) if step.opname == "LOAD_GLOBAL"}
        needed = list[ast.stmt]()
        for each in reversed(list(takewhile(lambda x: name not in uses.names_in(uses.run_by(x)), statement.body))):
            if wanted & _names_set_by(each):
                needed.insert(0, each)
                wanted |= uses.names_in(ast.walk(each))
        for each in needed:
            if any(last_name(node) in _FROM_OUTSIDE for node in ast.walk(each)):
                raise RulesError(
                    f"{module.__file__}, line {each.lineno}: {name} depends on what is typed when the file is run as "
                    f"a program. Make that an argument of {name}, and give it as name=value."
                )
        yield from needed


def _is_main_block(node: ast.AST) -> TypeGuard[ast.If]:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])):
            return True
    return False


def _names_set_by(statement: ast.stmt) -> set[str]:
    """The names that a statement binds, or whose values it may change, as `LADDERS[4] = 14` does."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(getattr(node, "ctx", None), ast.Store) or getattr(node, "attr", "") in known.CHANGING_METHODS:
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            names.add(last_name(node))
    return names


class _Uses:
    """Which of a file's top-level names lead to which code."""

    def __init__(self) -> None:
        self._defined: dict[str, list[ast.AST]] = {}

    def define(self, statement: ast.stmt) -> None:
        if isinstance(statement, _DEFINITIONS):
            self._defined[statement.name] = [*statement.body]
        elif isinstance(statement, ast.Assign):  # an alias, a table of functions, or an object of a class
            for target in statement.targets:
                self._defined[last_name(target)] = [x for x in ast.walk(statement.value) if isinstance(x, ast.Name)]

    def run_by(self, statement: ast.stmt) -> list[ast.AST]:
        """The syntax that a top-level statement may run. Of a class, that is only the methods that are named."""
        found = [each for call in _run_at_once(statement) for each in ast.walk(call)]
        opened: set[ast.AST] = set()
        while True:
            names = self.names_in(found)
            attributes = {each.attr for each in found if isinstance(each, ast.Attribute)}
            tops = [top for name in names for top in self._defined.get(name, ()) if top not in opened]
            is_method = [
                isinstance(top, ast.FunctionDef) and bool(top.args.args) and top.args.args[0].arg in ("self", "cls")
                for top in tops
            ]
            tops = [
                top
                for top, flag in zip(tops, is_method, strict=True)
                if not flag or top.name in attributes or top.name.startswith("__")  # type: ignore[attr-defined]
            ]
            if not tops:
                return found
            opened.update(tops)
            found += [each for top in tops for each in ast.walk(top)]

    @staticmethod
    def names_in(nodes: Iterable[ast.AST]) -> set[str]:
        return {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}


def _run_at_once(node: ast.AST) -> list[ast.AST]:
    """The outermost calls that running some syntax makes. Those in a function's body are made later."""
    match node:
        case ast.Call(function) if last_name(function) not in ("from_simulation", "partial", "game", "impartial"):
            return [node]
        case ast.If(orelse=otherwise) if _is_main_block(node):
            inside: Iterable[ast.AST] = otherwise
        case ast.FunctionDef() | ast.Lambda():
            inside = [node.args]
        case ast.For(_, items):  # a function that it goes through may be called under another name
            return [items, *(call for each in ast.iter_child_nodes(node) for call in _run_at_once(each))]
        case _:
            inside = ast.iter_child_nodes(node)
    return [call for each in inside for call in _run_at_once(each)]


class _DrawWatch:
    """Sees a generator's state change. A generator that is made and dropped in one statement shows only in syntax."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._unseeded: list[Any] = [random, numpy.random]

    def states(self) -> list[Any]:
        return [_state_of(each) for each in self._unseeded]

    def has_drawn(self, before: list[Any], nodes: list[ast.AST], statement: ast.stmt) -> bool:
        """Whether a statement, which may have run `nodes`, has drawn from a generator that has no seed."""
        calls = [each for each in nodes if isinstance(each, ast.Call)]
        names = {last_name(each.func) for each in calls}
        changed = [each for each, old in zip(self._unseeded, before, strict=True) if _state_of(each) != old]
        if isinstance(statement, ast.Import | ast.ImportFrom):  # a library's own draws are no part of the game
            texts = self._neighbours() if changed else []
            is_seeded, may_draw = any(re.search(r"seed\(\w", each) for each in texts), bool(texts)
        else:
            is_seeded = any(last_name(each.func) == "seed" and _has_seed(each) for each in calls)
            may_draw = "seed" not in names or any(map(_is_draw, names))
        if is_seeded:
            self._unseeded = [each for each in self._unseeded if each not in changed]
        elif changed and may_draw:
            return True
        if any(last_name(each) in _UNSEEDABLE for each in nodes) and not names & {"seed", *_MAKERS}:
            return names != {"SystemRandom"}
        if any(last_name(each.func) in _MAKERS and not _has_seed(each) for each in calls):
            self._unseeded += [each for each in self._generators(statement) if each not in self._unseeded]
            return any(map(_is_draw, names))
        return False

    def _generators(self, statement: ast.stmt) -> list[Any]:
        names = [each.id for each in ast.walk(statement) if isinstance(each, ast.Name) and type(each.ctx) is ast.Store]
        names += [statement.name] if isinstance(statement, _DEFINITIONS) else []
        reach = Reach([(name, vars(self._module).get(name)) for name in names], vars(self._module))
        found = [link.value for link in reach.found.values() if link.how != "global"]
        return [each for each in found if type(each).__name__ in ("Random", "RandomState", "Generator")]

    def _neighbours(self) -> list[str]:
        """The text of each of the user's other files that has been imported."""
        folder = Path(self._module.__file__ or "").parent
        files = [
            Path(vars(each).get("__file__") or "") for each in list(sys.modules.values()) if type(each) is ModuleType
        ]
        own = [x for x in files if x.suffix == ".py" and folder in x.parents and "site-packages" not in x.parts]
        return [
            each.read_text(errors="replace") for each in own if str(each) != self._module.__file__ and each.is_file()
        ]


def _has_seed(call: ast.Call) -> bool:
    """Whether a call is given something other than `None` or the time."""
    given = [each for top in (*call.args, *call.keywords) for each in ast.walk(top)]
    is_varying = any(last_name(each) in ("time", "time_ns", "now", *_UNSEEDABLE) for each in given)
    return not is_varying and any(
        isinstance(each, ast.Name) or (type(each) is ast.Constant and each.value is not None) for each in given
    )


def _is_draw(name: str) -> bool:
    kinds = random.Random, numpy.random.Generator, numpy.random.RandomState
    return name not in _NO_DRAWS and not name.startswith("_") and any(hasattr(each, name) for each in kinds)


def _state_of(generator: Any) -> Any:
    if hasattr(generator, "getstate"):
        return generator.getstate()
    if hasattr(generator, "get_state"):
        _, words, *rest = generator.get_state()
        return words.tobytes(), rest
    return generator.bit_generator.state

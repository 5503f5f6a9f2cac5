"""Follow cards through statements, and go over all that the game may run until nothing more is found."""

import ast
import inspect
from collections.abc import Iterator
from functools import cached_property
from types import ModuleType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.verb_calls import is_plain_choice
from zermelo.rules.game import Game
from zermelo.simulations.decks.expressions import PLAIN
from zermelo.simulations.decks.library import Library
from zermelo.simulations.decks.values import (
    ANY,
    CARD,
    DOWN,
    Box,
    Function,
    Outside,
    Scope,
    Untraceable,
    Value,
    boxes_in,
    holds_down,
    parts_in,
)
from zermelo.simulations.program import Program, Source, bound_in, own, parameters_of

_INTERCEPTING = ("getattr", "getattribute", "setattr", "delattr", "get", "set", "del", "new")
_WRAPPERS = staticmethod | classmethod | property | cached_property


class Flow(Library):
    """Where the cards of a game may go, and what it reads of them. Raises `Untraceable`.

    unpacked: the targets, such as `rank, suit`, that may be given a face-down card. running: what the game may run.
    """

    def __init__(self, program: Program, game: Game, root: Source, drawn_at_once: dict[ast.AST, str]) -> None:
        is_called = len(program.reach.links_to.get(id(root.function), ())) > 1
        super().__init__(program, {} if is_called else game.parameters, drawn_at_once)
        self.unpacked: set[ast.AST] = set()
        self.running: dict[Function, None] = {}
        self._loads: dict[ast.AST, ast.expr] = {}
        self._scopes: dict[Function, tuple[set[str], set[str]]] = {}
        self.root = self.functions[root.tree] = Function(root.tree, root)
        self.scope, self.line = Scope(self.root, root.tree, set(), None), root.tree.lineno
        self.changes_root = {name for name, count in bound_in(root.tree).items() if count > 1}
        self._check_all_is_read()
        self._start(game)
        self.has_grown = True
        while self.has_grown:
            self.has_grown = False
            self._go_over()

    def _check_all_is_read(self) -> None:
        names = self.program.reach.names & (known.NAMING_ANY_ATTRIBUTE | known.NAMING_ANY_GLOBAL | {"locals"})
        methods = [f"__{name}__" for name in _INTERCEPTING]
        found = [name for name, member in self.traits.members if name in methods and self._own(member)]
        if self.traits.unread:
            raise Untraceable(self.traits.unread[0])
        if names or found:
            raise self.give_up(f"{min([*names, *found])} is used, so the cards cannot be followed")

    def _own(self, member: Any) -> Function | None:
        """The user's function in a member of a class."""
        return self.function_for(getattr(member, "fget", getattr(member, "__func__", member)))

    def _start(self, game: Game) -> None:
        """Give the root function its arguments, and hand out whatever is held by something that is not followed."""
        names, reach = parameters_of(self.root.tree), self.program.reach
        self.root.given = {name: self.sources_of(game.parameters.get(name, self)) for name in names}
        if not game._is_simulation:
            self.root.given[names[0]] = {Outside.TURN}
        for index, name in enumerate(game.fields if names[1 : len(game.fields) + 1] == [*game.fields] else ()):
            if not game.hidden or name in game.hidden:
                is_listed = type(game.start[index]) in (*PLAIN, tuple, list)
                self.root.given[name] = {self.box(name, "sequence", {ANY}) if is_listed else ANY}
                self.open_fields[index] = self.root.given[name]
        settable = self.program.set_globals | self.program.set_cells
        for thing in (*self.program.sources, *reach.classes):
            for owner, link in reach.links_to[id(thing)]:
                is_named = link.how in ("global", "enclosed", "import") and link.name not in settable
                is_member = isinstance(owner, type | ModuleType | _WRAPPERS) or link.how == "class"
                is_generated = inspect.isfunction(owner) and owner not in self.program.sources
                is_given = owner is None or link.how == "default" or type(owner).__name__ in ("Field", "function")
                if not (is_named or is_member or is_generated or (is_given and link.name not in settable)):
                    self.observe(self.sources_of(thing))
        kinds = {type(link.value) for link in reach.found.values()}
        self.observe(self.box(kind, kind) for kind in reach.classes if kind in kinds or not self.is_followed(kind))

    def _go_over(self) -> None:
        for thing in list(self.handed_out):
            for function in self._callable_from_outside(thing):
                self.add(function.given.setdefault("", set()), {ANY})
                for own_name in parameters_of(function.tree)[:1] if isinstance(thing, Box) else ():
                    self.add(function.given.setdefault(own_name, set()), {thing})  # it may hold face-down cards
                self.callees.setdefault(self.root.tree, set()).add(function)
        self.running |= dict.fromkeys([self.root, *(each for found in self.callees.values() for each in found)])
        for function in list(self.running):
            self._run(function)

    def _callable_from_outside(self, thing: Function | type | Box) -> Iterator[Function]:
        """The functions that code which is not followed may call, once it has a function, a class or an object."""
        if isinstance(thing, Function):
            yield thing
            return
        kind = thing if isinstance(thing, type) else thing.form
        for name, member in (pair for base in kind.__mro__ for pair in vars(base).items()):
            is_run = name.startswith("__") or isinstance(member, property) or not self.is_followed(kind)
            is_making = name in ("__init__", "__post_init__") and not isinstance(thing, type)
            function = self._own(member)
            if function and is_run and not is_making:
                yield function

    def _run(self, function: Function) -> None:
        tree, is_handed_out = function.tree, "" in function.given
        if function not in self._scopes:
            self._scopes[function] = _names_of(tree)
        names, captured = self._scopes[function]
        self.scope, self.line = Scope(function, tree, names, function.outer), tree.lineno
        for name in parameters_of(tree):
            self.add(self.variable(name) or self.variables[tree, name, None], function.given.get(name, set()))
            self.add(self.variables[tree, name, None], {ANY} if is_handed_out else ())
        for statement in [self._returning(tree)] if isinstance(tree, ast.Lambda) else tree.body:
            match statement:
                case ast.Assign([ast.Name(name) as target], value) if name in names - captured:
                    found = self.value(value)
                    self.scope.versions[name] = statement
                    self.bind(target, found)
                case _:
                    self._statement(statement)
        if is_handed_out or function is self.root:
            for node in own(tree) if isinstance(tree, ast.FunctionDef) else [self._returning(tree)]:
                if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and node.value in self.values:
                    self.line = node.value.lineno
                    self.read(node.value)

    def _returning(self, function: ast.Lambda) -> Any:
        return self._loads.setdefault(function, ast.Return(function.body))  # type: ignore[arg-type]

    def _statement(self, node: ast.stmt) -> None:
        self.line = getattr(node, "lineno", self.line)
        match node:
            case ast.Expr(value):
                self.value(value)
            case ast.Assign(targets, value):
                self.value(value)
                is_unpacked = any(isinstance(each, ast.Tuple | ast.List) for each in targets)
                for target in targets:
                    self.bind(target, self.look(value) if is_unpacked else self.values[value])
            case ast.AugAssign():
                self._update(node)
            case ast.Return(value):
                self.add(self.scope.function.returns, self.value(value) if value else ())
            case ast.If(test) | ast.While(test):
                self.test(test)
            case ast.Assert(test, message):
                self.test(test)
                self.read_all([message])
            case ast.For(target, items):
                self.value(items)
                self.bind(target, self.items_of(items))
                for box in boxes_in(self.values[items]):
                    box.is_drawn_from |= any(is_plain_choice(each) for each in ast.walk(node))
            case ast.Delete(targets):
                for target in targets:
                    self.bind(target, set())
            case ast.FunctionDef(name, decorator_list=decorators):
                function: Value = {self.function_for(node) or ANY}
                self.observe(function if decorators else ())
                self.bind(ast.Name(name), self.read_all(decorators) if decorators else function)
                return
            case ast.ClassDef() | ast.AsyncFunctionDef() | ast.AnnAssign():
                raise self.give_up("a class or a coroutine is defined inside a function")
            case _:
                self._other(node)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._statement(child)

    def _other(self, node: ast.AST) -> None:
        """Any other syntax reads all its expressions whole, and gives its names what it likes."""
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr) and isinstance(getattr(child, "ctx", None), ast.Store):
                self.bind(child, {ANY})
            elif isinstance(child, ast.expr):
                self.read_all([child] * (not isinstance(node, ast.pattern)))
            elif not isinstance(child, ast.stmt):
                if isinstance(name := getattr(child, "name", None) or getattr(child, "rest", None), str):
                    self.bind(ast.Name(getattr(child, "asname", None) or name), {ANY})
                self._other(child)
                for each in getattr(child, "body", ()):
                    self._statement(each)

    def _update(self, node: ast.AugAssign) -> None:
        if node not in self._loads:
            loaded = {name: each for name, each in ast.iter_fields(node.target) if name != "ctx"}
            self._loads[node] = ast.copy_location(type(node.target)(**loaded, ctx=ast.Load()), node)
        old = self._loads[node]
        found, boxes = self.binary(node, old, node.op, node.value), boxes_in(self.values[old])
        if isinstance(node.op, ast.Add):
            for box in boxes:
                self.change(node, box, self.items_of(node.value) if box.form == "sequence" else ())
        if ANY in self.values[old]:  # which may be a list that takes the items in
            self.read(node.value)
        if old in self.reads or old in self.looks:
            if not isinstance(old, ast.Name):
                raise self.give_up("a face-down card is changed where it lies")
            self.unpacked.add(node)
        self.changes.setdefault(node, set()).update(boxes)
        self.bind(node.target, found | set(boxes))

    def bind(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name) if (held := self.variable(name)) is not None:
                self.add(held, value)
            case ast.Tuple(targets) | ast.List(targets):
                self._unpack(target, targets, value)
            case ast.Attribute(owner, name):
                self.value(owner)
                for each in self.look(owner):
                    self._set(target, each, name, value)
            case ast.Subscript(owner, index):
                self.value(owner)
                self.read_all([index])
                if isinstance(index, ast.Slice) and DOWN in value:
                    raise self.give_up("a card is put in place of a slice")
                items = self.items_in(target, value) if isinstance(index, ast.Slice) else value
                for each in self.look(owner):
                    if isinstance(each, Box) and each.form in ("sequence", "dict", "other"):
                        self.change(target, each, items)
                    else:
                        self._lose(target, {each} | items)
            case _:
                self._lose(target, value)

    def _set(self, target: ast.AST, owner: Any, name: str, value: Value) -> None:
        if not (isinstance(owner, Box) and owner.is_object):
            self._lose(target, {owner} | value)
            return
        self.add(owner.fields.setdefault(name, set()), value)
        for _, member in self.members(owner, name):
            for each in (member.fset, member.fdel) if isinstance(member, property) else ():
                if function := self.function_for(each):
                    self.enter(target, function, ([{owner}, value], {}))

    def _lose(self, target: ast.AST, value: Value) -> None:
        """Note that a value is put where it cannot be followed."""
        self.observe(value)
        if holds_down(value):
            raise self.give_up("shuffled cards are put in a global, or in an object that is not followed")

    def _unpack(self, whole: ast.expr, targets: list[ast.expr], value: Value) -> None:
        if DOWN in value:
            self.unpacked.add(whole)
        cards = parts_in(value - {DOWN} | ({CARD} if DOWN in value else set()))
        is_spread = ast.Starred in map(type, targets)
        rows = [] if is_spread else [each for each in boxes_in(value) if each.length == len(targets)]
        items = self.items_in(whole, value.difference(rows, [] if is_spread else [DOWN, *cards]))
        call = self.program.call
        self.observe(self.stepped(cards, (whole, len), lambda each: call(len, each)))
        for index, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                rest = self.box(target, "sequence", items)
                if any(each.is_deck for each in boxes_in(value)):
                    self.mark_deck(rest)
                self.bind(target.value, {rest})
                continue
            parts = self.stepped(cards, target, lambda each, at=index: _item(call(tuple, each), at))  # type: ignore[misc]
            self.bind(target, items.union(parts, *(each.fields[index] | each.items for each in rows)))


def _item(whole: ast.expr, index: int) -> ast.expr:
    return ast.Subscript(whole, ast.Constant(index), ast.Load())


def _names_of(function: ast.FunctionDef | ast.Lambda) -> tuple[set[str], set[str]]:
    """A function's variables, and the names that an inner function or a generator may read at a later time."""
    nodes = list(own(function))
    targets = {name for each in nodes if isinstance(each, ast.comprehension) for name in ast.walk(each.target)}
    names = set(parameters_of(function))
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load) and node not in targets:
            names.add(node.id)
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            names.add(getattr(node, "asname", None) or name.partition(".")[0])
    names -= {name for each in nodes if isinstance(each, ast.Global | ast.Nonlocal) for name in each.names}
    used_up = {
        each.args[0] for each in nodes if isinstance(each, ast.Call) and each.args and _name_of(each) in known.USING_UP
    }
    later = [x for x in nodes if isinstance(x, ast.FunctionDef | ast.Lambda | ast.GeneratorExp) and x not in used_up]
    return names, {each.id for node in later for each in ast.walk(node) if isinstance(each, ast.Name)}


def _name_of(call: ast.Call) -> str:
    return getattr(call.func, "id", "")

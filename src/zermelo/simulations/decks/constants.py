"""Tell which expressions give the same value on every run, so that a view of a card may use them."""

import ast
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from zermelo.model.reading.links import UNSET
from zermelo.model.reading.state import StateReading
from zermelo.rules.card_kinds import CardReading, NoValue, has_operators, value_key
from zermelo.simulations.program import Program, Source, bound_in, parents_in

_TABLES = (list, set, frozenset, range, dict, MappingProxyType)
_MAKING = ("__init__", "__post_init__")


class Constants:
    """`settings` are the parameters that the root function never sets. `used` names those that a view has taken."""

    def __init__(self, program: Program, settings: Mapping[str, Any]) -> None:
        self.program, self.used = program, set[str]()
        self.settings = {name: value for name, value in settings.items() if type(value) in (int, str, bool)}
        self._variables: dict[tuple[Source, str], ast.expr | None] = {}
        traits = program.traits
        nodes = [(source, node) for source in program.sources.values() for node in ast.walk(source.tree)]
        is_remade = any(getattr(x, "attr", "") in _MAKING and y.function.__name__ not in _MAKING for y, x in nodes)
        stores = [(y, x) for y, x in nodes if isinstance(x, ast.Attribute) and not isinstance(x.ctx, ast.Load)]
        self.stores = [node for source, node in stores if is_remade or not _makes(source, node)]
        changing = frozenset(each.attr for each in self.stores)
        reads_errors = any(isinstance(x, ast.With) or (isinstance(x, ast.ExceptHandler) and x.name) for _, x in nodes)
        self.reading = CardReading(
            None, None if traits.sets_any_attribute else changing, program.reach.tests_identity, reads_errors
        )

    @cached_property
    def _suspects(self) -> set[int]:
        return {id(each.target) for each in StateReading(self.program.reach).suspects()}

    def of(self, node: ast.expr | None, source: Source, is_setting: Any) -> ast.expr | None:
        """Syntax that gives the same as `node` in any function, if it is a constant."""
        match node:
            case ast.Constant():
                return node
            case ast.Name(name) if name in self.settings and is_setting(name):
                self.used.add(name)
                return ast.Constant(self.settings[name])
            case ast.Name() | ast.Attribute():
                value = source.value_of(node)
                is_constant = value is not UNSET and self._stays(value)
                return self.program.constant(value, ast.unparse(node).rpartition(".")[2]) if is_constant else None
            case ast.UnaryOp(ast.USub(), ast.Constant()):
                return node
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                parts = [self.of(each, source, is_setting) for each in items]
                return None if None in parts else type(node)(elts=parts, ctx=ast.Load())  # type: ignore[arg-type,call-arg]
            case ast.Slice():
                ends = [each and self.of(each, source, is_setting) for each in (node.lower, node.upper, node.step)]
                given = [each is not None for each in (node.lower, node.upper, node.step)]
                return ast.Slice(*ends) if given == [each is not None for each in ends] else None
        return None

    def of_variable(self, name: str, source: Source) -> ast.expr | None:
        """Syntax for a variable that is set once, to a literal, and that is only looked up in if it could change."""
        if (source, name) not in self._variables:
            self._variables[source, name] = self._literal_in(name, source)
        return self._variables[source, name]

    def _literal_in(self, name: str, source: Source) -> ast.expr | None:
        tree = source.tree
        given = [x for x in tree.body if isinstance(x, ast.Assign) and [*map(ast.unparse, x.targets)] == [name]]
        if not given or bound_in(tree)[name] != 1 or name not in source.locals:
            return None
        try:
            value = ast.literal_eval(given[0].value)
        except (ValueError, TypeError):
            return None
        parents = parents_in(tree)
        uses = [x for x in ast.walk(tree) if isinstance(x, ast.Name) and x.id == name and isinstance(x.ctx, ast.Load)]
        if not self._stays(value) or (type(value) in _TABLES and not all(_looks_up(x, parents[x]) for x in uses)):
            return None
        return self.program.constant(value, name)

    def _stays(self, value: Any) -> bool:
        """Whether a value is one that cannot change, or a table of such that no line may change."""
        is_table = type(value) in _TABLES
        if is_table and type(value) not in (frozenset, range) and id(value) in self._suspects:
            return False
        items = [] if type(value) is range else [*value.items()] if isinstance(value, Mapping) else value
        try:
            value_key(tuple(items) if is_table else value, self.reading._replace(tests_identity=False))
        except (NoValue, RecursionError):
            return False
        return not has_operators(tuple(items) if is_table else value)


def _looks_up(table: ast.Name, use: ast.AST) -> bool:
    """Whether a use of a table neither changes it nor hands it on."""
    match use:
        case ast.Subscript(owner, _, ast.Load()) | ast.Attribute(owner, "get" | "index" | "count"):
            return owner is table
        case ast.Compare(_, [ast.In() | ast.NotIn()], [owner]) | ast.comprehension(_, owner) | ast.For(_, owner):
            return owner is table
    return False


def _makes(source: Source, store: ast.Attribute) -> bool:
    """Whether an attribute is set on an object that is being made."""
    first = [each.arg for each in source.tree.args.args[:1]]
    return source.function.__name__ in _MAKING and [getattr(store.value, "id", "")] == first

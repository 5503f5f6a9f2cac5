"""Find the hands of cards whose order nothing reads, such as one that is only added up.

Such a hand is sorted before each card is added to it, so that ways which drew the same cards in different orders merge.
"""

import ast
import builtins
import inspect
from collections.abc import Iterator
from typing import Any

from zermelo.model.reading.orders import Form, Uses
from zermelo.simulations.decks.layout import Layout, names_in
from zermelo.simulations.decks.values import Box, holds_down
from zermelo.simulations.program import Source, bound_in, load, mentions


def additions_to_hands(layout: Layout) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement `hand.append(...)` whose hand may be sorted, with the name of that hand."""
    program = layout.flow.program
    for node in layout.nodes() if not program.traits.has_ranked_records else ():
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as hand, "append"))):
                source, value = layout.source_of(node), layout.flow.values.get(hand, set())
                if not holds_down(value) or not all(isinstance(each, Box) for each in value):
                    continue
                uses = uses_in(source)
                is_own = name in source.locals and all(_is_new(uses, each) for each in uses.stores[name])
                if is_own and not source.function.__closure__ and uses.ignores(name, Form.MIXED):
                    yield node, name


def only_searched_for(layout: Layout, loop: ast.AST) -> ast.expr | None:
    """The constant in `[rank for rank, _ in deck].index(14)`, if nothing reads the order of what follows it."""
    if not isinstance(loop, ast.ListComp) or loop.generators[1:] or layout.choices:
        return None
    source, uses = layout.source_of(loop), list[ast.expr]([loop])
    match layout.parents[loop]:
        case ast.Assign([ast.Name(name) as target]) if name in source.locals:
            uses = [each for each in mentions(name, source.tree) if each is not target]
    sought = {}
    for use in uses:
        match layout.parents[layout.parents[use]]:
            case ast.Call(ast.Attribute(owner, "index"), [item], []) if owner is use and source.is_constant(item):
                sought[ast.dump(item)] = item
            case _:
                return None
    is_plain = all(map(source.only_reads, _rounds_of(loop))) and not holds_down(layout.flow.values[loop])
    return sought.popitem()[1] if is_plain and len(sought) == 1 else None


def _rounds_of(loop: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> list[ast.expr]:
    """What a comprehension with one `for` works out for each item."""
    return [loop.generators[0].target, *loop.generators[0].ifs, loop.elt]


def uses_in(source: Source) -> "CardUses":
    names = vars(builtins) | source.function.__globals__ | source.program.constants
    return CardUses([source.tree], names, source.program.effects)


def _is_new(uses: Uses, value: ast.AST | None) -> bool:
    return uses.is_own(value, ()) or (isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Slice))


class CardUses(Uses):
    """Also takes any reading of one item at a time, and a `for` loop that only adds to whole numbers."""

    def _reads(self, node: ast.AST) -> bool:
        return self.effects.only_reads(node, lambda name: self.value_of(load(name)))

    def _goes_through(self, whole: Any, item: str, conditions: list[ast.expr], form: Form) -> bool:
        if isinstance(whole, ast.DictComp) or len(whole.generators) > 1 or not all(map(self._reads, _rounds_of(whole))):
            return False
        is_blind = self.is_blind if self.gives_no_ties(whole) else self.is_blind_to_ties
        return is_blind(whole, Form.SET if isinstance(whole, ast.SetComp) else Form.MIXED)

    def gives_no_ties(self, whole: Any) -> bool:
        """Whether a comprehension gives truths, whole numbers, or parts of cards, which `looks.py` checks for ties."""
        targets = names_in(whole.generators[0].target)

        def is_part(node: ast.expr) -> bool:
            match node:
                case ast.Attribute(owner, name):
                    members = (each for key, each in self.traits.members if key == name)
                    return all(map(inspect.isdatadescriptor, members)) and name not in computed and is_part(owner)
                case ast.Subscript(owner, ast.Constant()):
                    return not self.traits.defines("__getitem__") and is_part(owner)
                case ast.Subscript(owner) if type(table := self.value_of(owner)) in (dict, list, tuple):
                    return {*map(type, table.values() if type(table) is dict else table)} == {int}
                case ast.BinOp(
                    left, ast.Add() | ast.Sub() | ast.Mult() | ast.FloorDiv() | ast.Mod(), ast.Constant(int())
                ):
                    return is_part(left)
                case ast.Call(function):
                    return self.is_one_of(function, int, len, ord)
            return isinstance(node, ast.Name) and node.id in targets

        computed = {name for name, each in self.traits.members if isinstance(each, property)}
        return isinstance(whole.elt, ast.Compare | ast.Constant) or is_part(whole.elt)

    def is_blind(self, node: ast.AST, form: Form) -> bool:
        match parent := self.parents.get(id(node)):
            case ast.comprehension(_, items, conditions) if items is node:
                return self._goes_through(self.parents[id(parent)], "", conditions, form)
            case ast.For(_, items, _, []) if items is node:
                return self._only_adds_up(parent)
        return super().is_blind(node, form)

    def _is_blind_method(self, call: ast.Call, name: str, form: Form) -> bool:
        if form is Form.SET and name == "most_common":
            return self._reads_only_counts(call)
        return super()._is_blind_method(call, name, form)

    def _reads_only_counts(self, pairs: ast.AST) -> bool:
        """Whether the items are ignored in what `most_common` gives, since items that tie keep their order."""
        match parent := self.parents.get(id(pairs)):
            case ast.Assign([ast.Name(name)]) if len(self.stores[name]) == 1 and name not in self._added:
                return all(map(self._reads_only_counts, self.loads.get(name, ())))
            case ast.Subscript(owner, ast.Constant(int()), ast.Load()) if owner is pairs:
                match self.parents[id(parent)]:
                    case ast.Subscript(pair, ast.Constant(1), ast.Load()):
                        return pair is parent
            case ast.comprehension(ast.Tuple([ast.Name(item), ast.Name()]), items) if items is pairs:
                return item not in names_in(self.parents[id(parent)], ast.Load)
            case ast.Call(function):
                return self.is_one_of(function, len)
        return False

    def _only_adds_up(self, loop: ast.For) -> bool:
        """Whether the rounds of a loop can run in any order: each sets its own variables first, and then adds."""
        inside = [each for part in (loop.target, *loop.body) for each in ast.walk(part)]
        totals = {getattr(each.target, "id", "") for each in inside if isinstance(each, ast.AugAssign)}
        unset = set(bound_in(loop)) - names_in(loop.target)
        for statement in loop.body:
            is_setting = isinstance(statement, ast.Assign)
            if not (self._reads(statement) if is_setting else self._adds(statement)):
                return False
            if names_in(statement, ast.Load) & (unset | totals):
                return False
            unset -= names_in(statement, ast.Store) if is_setting else set()
        outside = (each for name in set(bound_in(loop)) - totals for each in self.loads.get(name, ()))
        if not all(each in inside or self._is_set_by_a_loop(each, loop) for each in outside):
            return False
        is_exact = not self.traits.has_floats and not self.traits.has_other_addition
        return is_exact and all(self._is_a_total(name, inside) for name in totals)

    def _adds(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.AugAssign(ast.Name(), ast.Add() | ast.Sub(), value):
                return self._reads(value)
            case ast.If(test, body, otherwise):
                return self._reads(test) and all(map(self._adds, body + otherwise))
        return isinstance(statement, ast.Pass | ast.Continue)

    def _is_a_total(self, name: str, inside: list[ast.AST]) -> bool:
        """Whether a variable is only given whole numbers before the loop, and is otherwise only added to."""
        stores = [x for x in self.nodes if isinstance(x, ast.Name) and x.id == name and not isinstance(x.ctx, ast.Load)]
        updates = [each for each in (self.parents[id(each)] for each in stores) if isinstance(each, ast.AugAssign)]
        settings = [each for each in (self.parents[id(each)] for each in stores) if isinstance(each, ast.Assign)]
        values = [*self.stores[name], *(each.value for each in settings if len(each.targets) > 1)]
        starts = [each for each in values if isinstance(each, ast.Constant) and type(each.value) is int]
        is_given = any(isinstance(each, ast.arg) and each.arg == name for each in self.nodes)
        if is_given or any(each in inside for each in starts):
            return False
        return len(stores) == len(updates) + len(starts) and all(isinstance(x.op, ast.Add | ast.Sub) for x in updates)

    def _is_set_by_a_loop(self, name: ast.AST, other_than: ast.For) -> bool:
        """Whether a variable is read in the rounds of another loop that sets it, and that does not hold this one."""
        node, wanted = name, getattr(name, "id", "")
        while (parent := self.parents.get(id(node))) is not None:
            loops = [parent] if isinstance(parent, ast.For) and node in parent.body else []
            clauses = getattr(parent, "generators", []) if not isinstance(node, ast.comprehension) else []
            if any(wanted in names_in(each.target) for each in (*loops, *clauses)):
                return other_than not in ast.walk(parent)
            node = parent
        return False

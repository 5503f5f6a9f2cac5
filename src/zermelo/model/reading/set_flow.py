"""Follow every set through the rules, to find the lines that may read its order, and whether a field may hold one.

Only uses that are known not to read an order are listed. A list that is made from a set is followed too, so rules
that only offer such a list to `t.choose`, or sort it, read no order.
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import Field
from itertools import combinations, permutations
from typing import Any, NamedTuple

from zermelo.model.reading.effects import Effects
from zermelo.model.reading.links import Place, codes_in, instructions
from zermelo.model.reading.orders import Uses
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.traits import Traits, last_name
from zermelo.rules.frozen import containers_in, sets_in, thawed
from zermelo.rules.game import Game

_DEEPEST = 4  # containers around a set
_SET_OPERATORS = ast.BitAnd | ast.BitOr | ast.BitXor | ast.Sub
_NEW_SETS = ("union", "intersection", "difference", "symmetric_difference")
_TAKING_SETS = ("issubset", "issuperset", "isdisjoint", "update", *(f"{each}_update" for each in _NEW_SETS[1:]))
_BLIND_METHODS = ("add", "discard", "remove", "clear", "count", *_TAKING_SETS)
_SUMMARIES = (len, bool, any, all, isinstance, sum, sorted, min, max)
_KNOWN_CALLS = (*_SUMMARIES, list, tuple, set, frozenset, combinations, permutations)
_DRAWING = ("choose", "chance", "simultaneous", "deal", "shuffle")
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.GeneratorExp


class Shape(NamedTuple):
    """Where an unknown order lies in a value: in a set or else in a sequence, so many containers down."""

    depth: int
    is_set: bool

    def moved(self, levels: int) -> "Shape":
        return Shape(self.depth + levels, self.is_set)


_SET, _SEQUENCE = Shape(0, True), Shape(0, False)


def may_have_sets(starts: list[Any], reach: Reach) -> bool:
    """A quick test that needs no source. `keys()` and `items()` give sets under operators such as `-`."""
    steps = (step for own in reach.functions for code in codes_in(own.__code__) for step in instructions(code))
    return (
        bool(sets_in(starts) or reach.names & {"keys", "items"})
        or _makes_sets_unseen(starts, reach)
        or not all(isinstance(each.value, Iterator) for each in reach.unknown)  # a solve refuses an iterator
        or any(each is set or each is frozenset or isinstance(each, set | frozenset) for each in reach.objects.values())
        or any(step.opname == "BUILD_SET" for step in steps)
    )


def _makes_sets_unseen(starts: list[Any], reach: Reach) -> bool:
    """Whether a set may be made with no mention in the code, as by a `defaultdict(set)` or a field's factory."""
    links = (link for kind in (set, frozenset) for _, link in reach.links_to.get(id(kind), ()))
    holders = [*containers_in(thawed(tuple(starts)))[0], *reach.objects.values()]
    factories = (each.default_factory for each in holders if isinstance(each, defaultdict | Field))
    return any(link.how != "global" for link in links) or any(each is set or each is frozenset for each in factories)


class SetFlow:
    """What some rules do with sets. `names_matter` if anything reads the order or the spelling of a choice's options.

    reads: the lines that may read an order, each with whether it plainly picks by that order, as `pop()` does.
    is_kept: whether a set is seen to reach a field. is_lost: whether one goes where it cannot be followed.
    draws_in_order: whether a loop over a set may call a verb.
    """

    def __init__(self, game: Game, starts: list[Any], reach: Reach, names_matter: bool) -> None:
        self._game, self._reach, self._names_matter = game, reach, names_matter
        self._traits = traits = Traits(reach)
        self._effects = Effects(traits)
        self._uses: dict[Any, Uses] = {
            each: uses for each in traits.definitions if (uses := Uses.of(each, self._effects))
        }
        self._files = {uses: each.__code__.co_filename for each, uses in self._uses.items()}
        self._rules = self._uses.get(game.rules)
        self._heading = _heading_of(self._rules.nodes[0]) if self._rules else set()
        self._followed: set[tuple[Uses, ast.AST, Shape]] = set()
        self.reads: dict[str, bool] = {}
        self.is_kept = self.is_lost = self.draws_in_order = False
        if traits.unforeseen or len(self._uses) < len(traits.definitions) or self._rules is None:
            self._lose_track()
        if _makes_sets_unseen(starts, reach):
            self._lose_track()
        for start in starts:
            for name, value in zip(game.fields, start, strict=False):
                for depth in {depth for depth, _ in sets_in(value)}:
                    self._keep(name, Shape(depth, True))
        outside = self._depths_outside()
        for name, value in game.parameters.items():
            for depth in outside.get(id(value), ()):
                self._name(self._rules, name, Shape(depth, True))
        for uses in self._uses.values():
            for node in uses.nodes:
                for depth in self._depths_made(uses, node, outside):
                    self._follow(uses, node, Shape(depth, True))
        if names_matter and reach.names & {"position", "variables"}:
            self.reads.setdefault(game.source, False)

    def _lose_track(self) -> None:
        self.is_lost = self.draws_in_order = True
        self.reads.setdefault(self._game.source, False)

    def _depths_outside(self) -> dict[int, set[int]]:
        """How far down the sets lie in each object that was there before the rules ran, by its id."""
        reach, found = self._reach, dict[int, set[int]]()
        pending = [(key, 0) for key, link in reach.found.items() if isinstance(link.value, set | frozenset)]
        for key, depth in pending:  # grows as it goes
            if depth in found.setdefault(key, set()) or reach.only_starts(self._game, reach.objects[key]):
                continue
            found[key].add(depth)
            for owner, link in reach.links_to[key]:
                if owner is self._game or link.how in ("global", "enclosed") or owner is self._game.rules:
                    continue
                if link.how == "item" and depth < _DEEPEST:
                    pending.append((id(owner), depth + 1))
                else:
                    self._lose_track()
        return found

    def _depths_made(self, uses: Uses, node: ast.AST, outside: dict[int, set[int]]) -> Iterator[int]:
        """How far down an expression holds sets that it makes, or that it takes from outside."""
        parent = uses.parents.get(id(node))
        match node:
            case ast.Set() | ast.SetComp():
                yield 0
            case ast.Call(function) if uses.is_one_of(function, set, frozenset):
                yield 0
            case ast.Call(ast.Attribute(_, "keys" | "items")):
                yield from [0] * (not isinstance(parent, ast.For | ast.comprehension | ast.Call))
            case ast.Name() if uses.is_one_of(node, set, frozenset):
                is_called = isinstance(parent, ast.Call) and parent.func is node
                if not is_called and node not in self._heading and not _is_only_a_type(uses, node):
                    self._lose_track()
            case ast.Name(name, ast.Load()):
                yield from outside.get(id(uses.known.get(name)), ())

    def _keep(self, field: str, shape: Shape) -> None:
        self.is_kept = True
        has_methods = any(inspect.isfunction(getattr(each, "fget", each)) for each in self._own_members())
        if not shape.is_set or (shape.depth and has_methods):
            self._lose_track()
        self._name(self._rules, field, shape)

    def _own_members(self) -> list[Any]:
        members = [getattr(each, "func", each) for _, each in self._traits.members]
        return [each for each in members if not self._traits.is_standard(each)]

    def _name(self, uses: Uses | None, name: str, shape: Shape) -> None:
        if uses is not None:
            for node in uses.loads.get(name, ()):
                self._follow(uses, node, shape)

    def _bind(self, uses: Uses, target: ast.AST, shape: Shape) -> bool:
        """Follow a value that is assigned. Like the methods below, gives whether this use is known to read no order."""
        if isinstance(target, ast.Name):
            self._name(uses, target.id, shape)
            return True
        parts = target.elts if isinstance(target, ast.Tuple | ast.List) and shape.depth else []
        return bool(parts) and all(self._bind(uses, each, shape.moved(-1)) for each in parts)

    def _follow(self, uses: Uses, node: ast.AST, shape: Shape) -> bool:
        """Follow the value of an expression, and note its line if that may read the order."""
        if (uses, node, shape) not in self._followed and not (uses is self._rules and node in self._heading):
            self._followed.add((uses, node, shape))
            if shape.depth > _DEEPEST or not self._is_blind(uses, node, shape):
                self._note(uses, node, shape)
        return True

    def _note(self, uses: Uses, node: ast.AST, shape: Shape) -> None:
        parent, picks, is_used_up = uses.parents[id(node)], False, not shape.depth
        match parent:
            case ast.For() | ast.comprehension():
                loop = parent if isinstance(parent, ast.For) else uses.parents[id(parent)]
                picks = any(map(_leaves_with_item, ast.walk(loop)))
                self.draws_in_order |= any(last_name(each) in self._traits.turn_names for each in ast.walk(loop))
            case ast.Attribute(_, "pop"):
                picks = shape.is_set or not any(  # a list that is popped until it is empty is only gone through
                    isinstance(each, ast.While) and last_name(each.test) == last_name(node) for each in uses.nodes
                )
            case ast.Subscript(owner) | ast.Assign([ast.Tuple()], owner) if owner is node:
                picks = True
            case ast.Call(function) if uses.is_one_of(function, iter, next, min, max, sorted):
                picks = True
            case ast.Call(function) if uses.is_one_of(function, enumerate, zip, map, filter, sum):
                picks, self.draws_in_order = uses.is_one_of(function, enumerate, zip), True
            case _:
                is_used_up = False
        self.is_lost |= not is_used_up
        self.draws_in_order |= not is_used_up
        place = str(Place(self._files[uses], getattr(node, "lineno", 0)))
        self.reads[place] = self.reads.get(place, False) or (picks and not shape.depth)

    def _is_blind(self, uses: Uses, node: ast.AST, shape: Shape) -> bool:
        parent, depth, traits = uses.parents[id(node)], shape.depth, self._traits
        if id(node) in uses.targets:
            return self._bind(uses, ast.Name(uses.targets[id(node)]), shape)
        match parent:
            case ast.Assign(targets):
                return all(self._bind(uses, each, shape) for each in targets)
            case ast.AnnAssign(target):
                return self._bind(uses, target, shape)
            case ast.NamedExpr(target):
                return self._bind(uses, target, shape) and self._follow(uses, parent, shape)
            case ast.AugAssign(target, operation) if shape == _SET and isinstance(operation, _SET_OPERATORS):
                return self._bind(uses, target, shape) or isinstance(target, ast.Subscript)
            case ast.BinOp(op=operation) if shape == _SET and isinstance(operation, _SET_OPERATORS):
                is_built_in = not traits.defines("__and__", "__or__", "__xor__", "__sub__")
                return is_built_in and self._follow(uses, parent, shape)
            case ast.BinOp(op=ast.Add() | ast.Mult()):
                return not traits.has_other_addition and self._follow(uses, parent, shape)
            case ast.If() | ast.While() | ast.Assert() | ast.Expr() | ast.UnaryOp(ast.Not()):
                return True
            case ast.Lambda():
                return shape.is_set and uses is self._uses.get(self._game.canonical) and parent is uses.nodes[0]
            case ast.IfExp(test):
                return test is node or self._follow(uses, parent, shape)
            case ast.BoolOp():
                return self._follow(uses, parent, shape)
            case ast.Compare(left, operations):
                is_searched = node is not left and [*map(type, operations)] in ([ast.In], [ast.NotIn]) and not depth
                return shape.is_set or is_searched
            case ast.Tuple() | ast.List() | ast.Set() | ast.Dict() | ast.DictComp():
                return (shape.is_set or type(parent) in (ast.Tuple, ast.List)) and self._follow(
                    uses, parent, shape.moved(1)
                )
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self._follow(uses, parent, shape.moved(1))
            case ast.Subscript(owner, index, context):
                if owner is not node or not depth:
                    return owner is not node and shape.is_set
                inner = shape if isinstance(index, ast.Slice) else shape.moved(-1)
                return not isinstance(context, ast.Load) or self._follow(uses, parent, inner)
            case ast.For(target):
                return self._bind(uses, target, shape.moved(-1)) if depth else self._only_collects(uses, parent)
            case ast.comprehension(target, items):
                if items is not node or depth:
                    return items is not node or self._bind(uses, target, shape.moved(-1))
                whole = uses.parents[id(parent)]
                if not isinstance(whole, _COMPREHENSIONS) or not self._only_reads(uses, whole):
                    return False
                return isinstance(whole, ast.SetComp) or self._follow(uses, whole, _SEQUENCE)
            case ast.Attribute(_, name):
                call = uses.parents[id(parent)]
                return isinstance(call, ast.Call) and call.func is parent and self._method(uses, call, name, shape)
            case ast.Call(_, arguments) if node in arguments:
                return self._argument(uses, parent, arguments.index(node), shape)
            case ast.keyword("final" | "seeing"):
                verb = getattr(uses.parents[id(parent)], "func", None)
                return shape.is_set and isinstance(verb, ast.Attribute) and last_name(verb.value) in traits.turn_names
            case ast.Return():
                return self._returned(uses, parent, shape)
        return False

    def _only_reads(self, uses: Uses, node: ast.AST) -> bool:
        """Whether a part of a loop changes nothing, so that it does not matter in which round it runs."""
        if isinstance(node, _COMPREHENSIONS):
            parts = [node.elt, *(part for each in node.generators for part in (each.iter, *each.ifs))]
        elif isinstance(node, ast.Call) and any(_called(uses, node) is each for each in (combinations, permutations)):
            parts = [*node.args, *(each.value for each in node.keywords)]
        else:
            binds = any(isinstance(each, ast.NamedExpr) for each in ast.walk(node))
            return not binds and self._effects.only_reads(node, lambda name: uses.value_of(ast.Name(name)))
        return all(self._only_reads(uses, each) for each in parts)

    def _only_collects(self, uses: Uses, loop: ast.For) -> bool:
        """Whether a loop only appends to lists of the function's own, as a comprehension would. Follows those lists."""
        inside, lists = set(ast.walk(loop)), list[ast.Name]()

        def collects(node: ast.stmt) -> bool:
            match node:
                case ast.If(head, body, rest) | ast.For(_, head, body, rest):
                    return self._only_reads(uses, head) and all(map(collects, body + rest))
                case ast.Expr(ast.Call(ast.Attribute(ast.Name() as owner, "append"), [item], [])):
                    lists.append(owner)
                    return _is_own_list(uses, owner.id) and self._only_reads(uses, item)
            return isinstance(node, ast.Continue | ast.Pass)

        stored = [each for each in inside if isinstance(getattr(each, "ctx", None), ast.Store)]
        if not collects(loop) or any(isinstance(each, ast.Attribute | ast.Subscript) for each in stored):
            return False
        loads = [each for name in {*map(last_name, stored)} for each in uses.loads.get(name, ())]
        is_apart = all(each in lists or each not in inside for own in lists for each in uses.loads[own.id])
        is_apart = is_apart and all(each in inside or _is_rebound(uses, each) for each in loads)
        return is_apart and all(self._bind(uses, each, _SEQUENCE) for each in lists)

    def _method(self, uses: Uses, call: ast.Call, name: str, shape: Shape) -> bool:
        if name in self._traits.attribute_names:
            return False
        if name == "copy" or (name in _NEW_SETS and shape.is_set) or (name in ("values", "keys") and shape.depth):
            return self._follow(uses, call, shape)
        if shape.depth and name in ("get", "pop", "items"):
            return self._follow(uses, call, shape.moved(1 if name == "items" else -1))
        return (name in _BLIND_METHODS and (shape.is_set or not shape.depth)) or name == "append"

    def _argument(self, uses: Uses, call: ast.Call, index: int, shape: Shape) -> bool:
        function, traits, depth = call.func, self._traits, shape.depth
        if ast.Starred in map(type, call.args):
            return False
        if isinstance(function, ast.Attribute) and last_name(function.value) in traits.turn_names:
            return not traits.defines(function.attr) and self._verb(uses, call, function.attr, index, shape)
        if isinstance(function, ast.Attribute) and function.attr in (*_NEW_SETS, *_TAKING_SETS):
            is_of_dict = function.attr == "update" and last_name(function.value) not in uses.surely_made_by(set)
            return not (depth or is_of_dict or function.attr in traits.attribute_names)
        if isinstance(function, ast.Attribute) and function.attr == "append":
            return _is_own_list(uses, last_name(function.value)) and self._bind(uses, function.value, shape.moved(1))
        called = _called(uses, call)
        if (helper := self._uses.get(called) if inspect.isfunction(called) else None) is not None:
            code = called.__code__
            return index < code.co_argcount and self._bind(helper, ast.Name(code.co_varnames[index]), shape)
        if index or not any(called is each for each in _KNOWN_CALLS):
            return False
        if called in (combinations, permutations):
            listed = self._follow(uses, call, shape.moved(1) if depth else _SEQUENCE)
            return listed and (depth > 0 or called is permutations or self._follow(uses, call, _SEQUENCE.moved(1)))
        if len(call.args) > 1 or {each.arg for each in call.keywords} - {"reverse", "default"}:
            return called is isinstance
        if called in (list, tuple, set, frozenset):
            is_set = called in (set, frozenset)
            if depth:
                return (shape.is_set or not is_set) and self._follow(uses, call, shape)
            return is_set or self._follow(uses, call, _SEQUENCE)
        if called is sum:
            return not (depth or traits.has_floats or traits.has_other_addition)
        if called in (sorted, min, max):
            return not (depth or traits.has_ranked_records)
        return True

    def _verb(self, uses: Uses, call: ast.Call, verb: str, index: int, shape: Shape) -> bool:
        if verb in ("again", "pass_turn"):
            for field in self._game.fields[index : index + 1]:
                self._keep(field, shape)
            return shape.is_set
        if verb not in _DRAWING:
            return verb == "say"
        is_seen = self._names_matter or verb == "simultaneous" or bool(call.keywords)
        if not shape.is_set and (is_seen or len(call.args) > 1 or verb not in ("choose", "chance")):
            return False
        return not shape.depth or self._follow(uses, call, shape.moved(-(verb in ("choose", "chance"))))

    def _returned(self, uses: Uses, node: ast.AST, shape: Shape) -> bool:
        """Follow a result to each call of its function. What `canonical=` returns is kept as it is."""
        while not isinstance(node, ast.FunctionDef):
            node = uses.parents[id(node)]
        own = [each for each, its in self._uses.items() if its.nodes[0] is node]
        if not own or node.name in self._traits.attribute_names or node.decorator_list:
            return False
        for caller in self._uses.values():
            for name in (each for each in caller.nodes if isinstance(each, ast.Name) and caller.is_one_of(each, *own)):
                call = caller.parents[id(name)]
                if not (isinstance(call, ast.Call) and call.func is name and self._follow(caller, call, shape)):
                    return False
        links = (link for each in own for _, link in self._reach.links_to[id(each)])
        return all(link.how in ("global", "enclosed") for link in links) or (
            own == [self._game.canonical] and shape.is_set
        )


def _leaves_with_item(node: ast.AST) -> bool:
    is_result = isinstance(node, ast.Return) and not isinstance(node.value, ast.Constant | None)
    return is_result or isinstance(node, ast.Break)


def _called(uses: Uses, call: ast.Call) -> Any:
    """The function from outside that a call runs, or None."""
    if isinstance(function := call.func, ast.Attribute) and inspect.ismodule(module := uses.value_of(function.value)):
        return getattr(module, function.attr, None)
    return uses.value_of(function)


def _is_own_list(uses: Uses, name: str) -> bool:
    """Whether a variable is only ever given a new list, which no other variable is plainly given too."""
    is_new = all(isinstance(each, ast.List) for each in uses.stores.get(name) or [None])
    return is_new and not any(id(each) in uses.targets for each in uses.loads.get(name, ()))


def _is_rebound(uses: Uses, name: ast.AST) -> bool:
    """Whether a variable is read in the body of a loop that has just set it."""
    node = name
    while (parent := uses.parents.get(id(node))) is not None:
        if isinstance(parent, ast.For) and node in parent.body and last_name(parent.target) == last_name(name):
            return True
        node = parent
    return False


def _heading_of(rules: ast.AST) -> set[ast.AST]:
    """The syntax in the decorators and defaults of the rules, which has been run already."""
    parts = [*getattr(rules, "decorator_list", ()), rules.args]  # type: ignore[attr-defined]
    return {node for part in parts for node in ast.walk(part)}


def _is_only_a_type(uses: Uses, node: ast.AST) -> bool:
    """Whether a class is named in an annotation, or as an argument of `isinstance`."""
    while (parent := uses.parents.get(id(node))) is not None:
        if node in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
            return True
        if isinstance(parent, ast.Call):
            return uses.is_one_of(parent.func, isinstance)
        node = parent
    return False

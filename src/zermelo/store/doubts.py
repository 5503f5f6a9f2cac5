"""Tell whether Zermelo 0.1.0 is known to have solved some rules rightly, so that its store may be taken on trust.

That release could store a wrong answer under the right identity, in three ways. It let rules keep state from one run
to the next, and showed strategies sorted lists. It merged some ways through a step that play differently. And it
missed some changes to what the rules read, between a solve and its `save`, or since a cache was filled. Each test below
lists what is safe from one of those.
"""

import ast
import builtins
import dataclasses
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.links import Place
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.snapshot import Attributes, Holder
from zermelo.model.reading.source import Definition, bindings
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.traits import Traits, is_generated, last_name
from zermelo.model.reading.uses import Syntax
from zermelo.rules.game import Game
from zermelo.rules.strategies import FixedStrategies, Strategy, at_random
from zermelo.store.fingerprints import comes_with_zermelo

_MAKING_SEQUENCES = (range, sorted, list, tuple)
_PLAIN_METHODS = ("__init__", "__post_init__", "__repr__", "__str__")
_SETTING_ATTRIBUTES = {"__setattr__", "__delattr__"}
_GIVING_CLASSES = {"type", "__class__", "__objclass__", "__bases__", "__base__", "__mro__", "mro", "__subclasses__"}


def users_functions(reach: Reach) -> list[FunctionType]:
    """The functions within reach that the user wrote."""
    return [each for each in reach.functions if not (comes_with_zermelo(each) or is_generated(each))]


class Doubts:
    """Each method gives the first reason for one kind of doubt, as a clause, or else an empty text."""

    def __init__(self, game: Game, strategies: Mapping[int, Strategy] | None) -> None:
        self._game, fixed = game, FixedStrategies(game, strategies).by_player.values()
        self._has_strategies = any(each is not at_random for each in fixed)
        self._reach = reach = Reach.of(game, strategies)
        self._reading, self._traits = StateReading(reach), Traits(reach)
        self._functions = users_functions(reach)
        self._classes = [each for each in reach.classes if not comes_with_zermelo(each)]

    def of_state(self) -> str:
        """Why one run of the rules may have left something behind for the next, or a strategy been misled."""
        if self._has_strategies and ("variables" in self._names or self._reading.names_any):
            return "a fixed strategy may read the order of a list"
        if not self._functions:
            return ""
        reading = self._reading
        for holder in reading.suspects():
            if not self._keeps_its_attributes(holder):
                return f"the rules may change {holder.name}"
        is_mutable = self._may_set_attributes or not all(map(_is_frozen, self._classes))
        if reading.may_change_positions and self._game.fields and self._classes and is_mutable:
            return "the rules may change an object inside their position"
        if reading.may_write and reading.remembering():
            return "the rules may change what a cache has given them"
        return ""

    def of_merging(self) -> str:
        """Why ways through a step that were merged may play differently."""
        if self._has_strategies:
            return "a fixed strategy may read the order of a list"
        if not self._functions:
            return ""
        effects = Effects(traits := self._traits)
        if traits.has_other_addition or traits.has_default_dicts or traits.has_floats:
            return "the variables of a long step may hold arrays, floats or a defaultdict"
        for kind in self._classes:
            if self._has_sets or traits.has_ranked_records or not _has_plain_equality(kind, traits):
                return f"the order of {kind.__name__} objects may matter in a long step"
        places = (
            Place(function.__code__.co_filename, node.lineno)
            for function, definition in traits.definitions.items()
            for node in _unsafe_to_merge(definition, function, effects, self._may_change_containers)
        )
        return effects.doubt or next((f"{place} may change something in a long step" for place in places), "")

    def of_inputs(self) -> str:
        """Why the rules may have read other values than those in the store's identity."""
        reader = self._reach.reader
        for kind in self._classes:
            if any(map(reader.is_own, kind.__bases__)):
                return f"what {kind.__name__} inherits may have changed after the solve"
        for function in self._functions:
            is_watched = self._is_watched(function)
            for name, value, how, place in reader.links(function, function.__name__):
                is_itself = getattr(value, "__wrapped__", value) is function
                is_unwatched = how in ("import", "attribute") or (how != "default" and not is_watched)
                if is_unwatched and not (is_itself or isinstance(value, type) or self._is_library(value)):
                    return f"{name} ({place}) may have changed unnoticed"
        return ""

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return [node for definition in self._traits.definitions.values() for node in ast.walk(definition)]

    @cached_property
    def _names(self) -> set[str]:
        """The variables and attributes that the written code mentions, and the built-in names of what it reaches."""
        reached = (
            each.__name__ for each in self._reach.objects.values() if isinstance(each, type | BuiltinFunctionType)
        )
        return {*map(last_name, self._nodes), *(name for name in reached if name != "type")}

    @cached_property
    def _has_sets(self) -> bool:
        links = (link for links in self._reach.links_to.values() for _, link in links if link.how != "inner")
        is_held = any(isinstance(each.value, set | frozenset) for each in links)
        is_written = any(isinstance(each, ast.Set | ast.SetComp) for each in self._nodes)
        return is_held or is_written or bool(self._names & {"set", "frozenset", "keys", "items", "Counter"})

    @cached_property
    def _may_change_containers(self) -> bool:
        """Whether any line may change a list, a dict or a set in place, even one that the step has made."""
        reading = self._reading
        if self._has_sets or reading.names_any or self._traits.unforeseen or self._names & known.CHANGING_METHODS:
            return True
        return any(isinstance(node, ast.Call) for _, node in reading.writes) or any(map(_changes_items, self._nodes))

    @cached_property
    def _may_set_attributes(self) -> bool:
        reading = self._reading
        is_indirect = reading.names_any or self._traits.unforeseen or self._names & _SETTING_ATTRIBUTES
        return bool(is_indirect) or any(isinstance(node, ast.Attribute) for _, node in reading.writes)

    def _keeps_its_attributes(self, holder: Holder) -> bool:
        """Whether a holder is an object's attributes and no line sets any, or a class's that no line gets hold of."""
        kind, reach, reading = holder.target, self._reach, self._reading
        if not isinstance(holder, Attributes) or not self._may_set_attributes:
            return isinstance(holder, Attributes)
        if not isinstance(kind, type) or reading.names_any or self._traits.unforeseen or self._names & _GIVING_CLASSES:
            return False
        members = [each for own in reach.classes for each in (*vars(own).values(), type(own))]
        if any(isinstance(each, classmethod | staticmethod | type) and self._is_users(each) for each in members):
            return False  # a class method, `__new__` or a metaclass is handed the class
        uses = [reading.uses(owner, link) for owner, link in reach.links_to[id(kind)] if link.how != "class"]
        return all(own is not None and all(_only_calls_or_reads(*each) for each in own) for own in uses)

    def _is_users(self, member: Any) -> bool:
        inner = getattr(member, "__func__", member)
        return isinstance(inner, FunctionType | type) and self._reach.reader.is_own(inner) and not _is_made(inner)

    def _is_watched(self, function: FunctionType) -> bool:
        """Whether the release saw any change to a function's globals, and no cache kept a result from before."""
        if function.__name__.startswith("__") or function in self._reading.remembering():
            return False
        owners = (owner for owner, _ in self._reach.links_to[id(function)])
        return not any(known.is_cached(owner) or hasattr(type(owner), "__set_name__") for owner in owners)

    def _is_library(self, value: Any) -> bool:
        """Whether a value is a function or a module that is not the user's."""
        if isinstance(value, FunctionType | ModuleType):
            return not self._reach.reader.is_own(value) or comes_with_zermelo(value)
        return isinstance(value, BuiltinFunctionType) and known.is_self_contained(value)


def _changes_items(node: ast.AST) -> bool:
    """Whether a node may change a container other than a set. No such container takes `-=`, or `+=` with a number."""
    if isinstance(node, ast.AugAssign):
        is_number = isinstance(node.value, ast.Constant) and type(node.value.value) is int
        return not (isinstance(node.op, ast.Sub) or (isinstance(node.op, ast.Add) and is_number))
    return isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)


def _is_made(member: FunctionType | type) -> bool:
    return isinstance(member, FunctionType) and is_generated(member)


def _is_frozen(kind: type) -> bool:
    return issubclass(kind, tuple | Enum) or getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)


def _only_calls_or_reads(syntax: Syntax, use: ast.Name | ast.Attribute) -> bool:
    parent = syntax.parents[use]
    if isinstance(parent, ast.Attribute):
        return isinstance(parent.ctx, ast.Load)
    return isinstance(parent, ast.Call) and (parent.func is use or last_name(parent.func) == "isinstance")


def _has_plain_equality(kind: type, traits: Traits) -> bool:
    """Whether two objects of a class that are equal are alike in every field, and nothing else ranks them."""
    is_compared = not dataclasses.is_dataclass(kind) or all(each.compare for each in dataclasses.fields(kind))
    special = [each for name, each in vars(kind).items() if name[:2] == "__" and isinstance(each, FunctionType)]
    return is_compared and all(traits.is_standard(each) or each.__name__ in _PLAIN_METHODS for each in special)


def _unsafe_to_merge(
    definition: Definition, function: FunctionType, effects: Effects, changes_containers: bool
) -> Iterator[ast.expr]:
    """Narration that may change something, and what a loop that uses the turn goes through if that may change."""
    own = {*bindings(definition), *function.__code__.co_varnames, *function.__code__.co_freevars}
    outside = vars(builtins) | function.__globals__ | dict.fromkeys(own)

    def uses_turn(node: ast.AST) -> bool:
        return any(last_name(each) in effects.traits.turn_names for each in ast.walk(node))

    def is_new_sequence(items: ast.expr) -> bool:
        maker = outside.get(getattr(items.func, "id", "")) if isinstance(items, ast.Call) else None
        return isinstance(items, ast.Tuple | ast.List | ast.Constant) or any(maker is x for x in _MAKING_SEQUENCES)

    for node in ast.walk(definition):
        if isinstance(node, ast.Call):
            told = node.args if last_name(node.func) == "say" else []
            told = [*told, *(each.value for each in node.keywords if each.arg == "final" or told)]
            yield from (each for each in told if not effects.only_reads(each, outside.get))
        loops = [node] if isinstance(node, ast.For) else getattr(node, "generators", [])
        if changes_containers:
            yield from (each.iter for each in loops if not is_new_sequence(each.iter) and uses_turn(node))

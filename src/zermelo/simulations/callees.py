"""Find which of the user's functions may draw, and which of those a call may run.

This errs both ways at no risk. A function that is wrongly taken to draw is handed a turn that it does not use. One
that is called in a way which is not foreseen finds the turn for itself.
"""

import ast
import inspect
from functools import cached_property, partial
from types import MethodType
from typing import Any, NamedTuple

from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.simulations import draws, numpy_draws
from zermelo.simulations.program import TURN, Program, Source, parents_in
from zermelo.simulations.stand_ins import MAKERS, Generator, is_seeding, member_of

ROOT, PARAMETER = "the rules", "a parameter"  # the names of the values that a program's `Reach` starts from
_UNCUT = ast.Lambda | ast.Try | ast.With | ast.Yield | ast.YieldFrom


class Case(NamedTuple):
    """Something that a call may run: one of the user's functions, or the draw of a generator that is called on."""

    how: str  # "function", "method", "class", "generator", or for a callee that is picked "picked" or "bound"
    target: Any  # a `Source`, or the forms of a draw
    given: tuple[Any, ...] = ()  # the first arguments; or else the classes or the generator that select this case


class Callees:
    """`drawing` are the functions that may draw."""

    def __init__(self, program: Program) -> None:
        self.program, self.drawing = program, set[Source]()
        self._mentions = [
            (source, node, getattr(parents[node], "func", None) is node)
            for source in program.sources.values()
            for parents in [parents_in(source.tree)]
            for node in ast.walk(source.tree)
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
        ]
        held = [link.value for link in program.reach.found.values()] + list(program.constants.values())
        members = [found for each in held if (found := member_of(each))]
        self._members = set(members)
        self.generators = [
            each
            for each in Generator
            if any(MAKERS.get(name, None if name else family) is each for family, name in members)
            or any(value is each for value in held)
        ]
        while more := {each for each in program.sources.values() if each not in self.drawing and self._draws(each)}:
            self.drawing |= more
            vars(self).pop("picked", None)

    def _draws(self, source: Source) -> bool:
        calls = [each for each in ast.walk(source.tree) if isinstance(each, ast.Call)]
        counts = any(getattr(each, "id", "") == TURN for each in ast.walk(source.tree))
        return counts or any(drawn(source, each) or self.cases(source, each) for each in calls)

    @cached_property
    def picked(self) -> list[Case]:
        """The functions and methods that draw, and that may be held in a variable or a table."""
        values = [(source.value_of(node), node) for source, node, is_called in self._mentions if not is_called]
        names = {node.attr for value, node in values if value is UNSET and isinstance(node, ast.Attribute)}
        found = []
        for source in (each for each in self.program.sources.values() if each in self.drawing):
            links = self.program.reach.links_to[id(source.function)]
            is_held = any(
                link.how in ("item", "default") or link.name == PARAMETER or link.name in self.program.set_globals
                or (link.how == "attribute" and not isinstance(owner, type))
                for owner, link in links
            )  # fmt: skip
            if is_held or any(value is source.function for value, _ in values):
                found.append(Case("picked", source))
            if source.function.__name__ in names or any(isinstance(owner, MethodType) for owner, _ in links):
                found.append(Case("bound", source))
        return found

    def cases(self, source: Source, call: ast.Call) -> list[Case]:
        """What a call may run, of the functions that draw."""
        program, called = self.program, source.value_of(call.func)
        given: tuple[Any, ...] = ()
        if isinstance(called, partial) and not called.keywords:
            given, called = called.args, called.func
        if isinstance(called, MethodType):
            given, called = (called.__self__, *given), called.__func__
        if helper := program.source_of(called):
            return [Case("function", helper, given)] if helper in self.drawing else []
        if ast.Starred in map(type, call.args) or not all(each.arg for each in call.keywords):
            return []
        if type(called) is type and called.__new__ is object.__new__ and not given:
            helper = program.source_of(inspect.getattr_static(called, "__init__"))
            return [Case("class", helper, (called,))] if helper in self.drawing and _fits(helper, call, 1) else []
        if called is not UNSET:
            return []
        name = getattr(call.func, "attr", "")
        if name and not program.traits.may_rebind(name) and not self._is_held(name):
            methods = [(each, kinds) for each, kinds in program.methods(name).items() if each in self.drawing]
            found = [Case("method", each, tuple(kinds)) for each, kinds in methods if _fits(each, call, 1)]
            forms = [(each, form_for(each.forms(name), call)) for each in self.generators]
            return found + [Case("generator", form, (each,)) for each, form in forms if form]
        is_inner = any(getattr(each, "name", None) == getattr(call.func, "id", 0) for each in ast.walk(source.tree))
        return [each for each in self.picked if not is_inner and _fits(each.target, call, each.how == "bound")]

    def may_draw_uniformly(self) -> bool:
        """Whether any draw may be of a real number."""
        members = set(self._members)  # each with its family, since only NumPy's `sample` is a real number
        if self.generators:
            names = {getattr(node, "attr", "") for source, node, _ in self._mentions if source.value_of(node) is UNSET}
            members |= {(family, name) for family in Generator for name in names}
            members |= {member for source, node, _ in self._mentions if (member := member_of(source.value_of(node)))}
            if self.program.traits.unread or self.program.reach.names & known.NAMING_ANY_ATTRIBUTE:
                return True
        forms = [form for family, name in members for form in family.forms(name)]
        return any(each in (draws.random, draws.uniform, numpy_draws.uniform) for each in forms)

    def _is_held(self, name: str) -> bool:
        """Whether an object may have an attribute of this name of its own, which hides any method."""
        reach = self.program.reach
        is_field = any(
            name in getattr(kind, "__dataclass_fields__", getattr(kind, "_fields", ())) for kind in reach.classes
        )
        links = (pair for each in reach.links_to.values() for pair in each if pair[1].how == "attribute")
        is_there = any(link.name.endswith(f".{name}") and not isinstance(owner, type) for owner, link in links)
        return is_field or is_there or name in reach.stored_attributes

    @cached_property
    def may_draw_unseen(self) -> bool:
        """Whether a draw may be made where the rules cannot be cut, as in a property, a generator or a `try`."""
        if self.picked or self.program.traits.unread:
            return True
        for source, node, is_called in self._mentions:
            value = source.value_of(node)
            member = member_of(value.func if isinstance(value, partial) else value)
            if member and member[1] and (not is_called or isinstance(value, partial)):
                return True
        for source in self.drawing:
            links, name = self.program.reach.links_to[id(source.function)], source.function.__name__
            is_wrapped = any(link.how in ("part", "enclosed") and link.name != ROOT for _, link in links)
            if is_wrapped or name.startswith("__") or any(isinstance(each, _UNCUT) for each in ast.walk(source.tree)):
                return True
        held = [
            link.value for link in self.program.reach.found.values() if link.how in ("item", "default", "attribute")
        ]
        return any(member and member[1] for member in map(member_of, held))


def drawn(source: Source, call: ast.Call) -> Any:
    """The function that models a call, if its syntax shows that it is a draw which is modelled."""
    member = member_of(source.value_of(call.func))
    if member is None or member[1] in MAKERS or is_seeding(member[1]):
        return None
    forms = member[0].forms(member[1])
    return form_for(forms, call) or next(reversed(forms), None)


def form_for(forms: Any, call: ast.Call) -> Any:
    """The first form of a draw that takes a call's arguments."""
    is_spread = ast.Starred in map(type, call.args) or not all(each.arg for each in call.keywords)
    return None if is_spread else next((each for each in forms if _binds(each, call, 1)), None)


def _fits(source: Source, call: ast.Call, more: int) -> bool:
    return _binds(source.function, call, more)


def _binds(function: Any, call: ast.Call, more: int) -> bool:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
        signature.bind(*[None] * more, *call.args, **{str(each.arg): None for each in call.keywords})
    except TypeError:
        return False
    return True

"""Find plain classes: the user's own, whose instances are only their attributes, so that the machine can hold them.

The kernels of `instances.py` ask these functions about a class. Each raises `OnlyInPython` where the class has code
of its own for the operation.
"""

import dataclasses
import inspect
import sys
from abc import ABC, ABCMeta
from types import MemberDescriptorType
from typing import Any, Generic

from zermelo.graph.keys import is_generated
from zermelo.model.obstacles import OnlyInPython

_HEAP_TYPE = 1 << 9
_HOOKS = ("__new__", "__del__", "__getattr__", "__getattribute__", "__setattr__", "__class__", "__getstate__")


def is_plain_class(kind: Any) -> bool:
    """Whether nothing of a class's own runs as an instance is allocated or freed, or as an attribute is looked for."""
    if type(kind) not in (type, ABCMeta) or not kind.__flags__ & _HEAP_TYPE or inspect.isabstract(kind):
        return False
    bases = [each for each in kind.__mro__ if each not in (object, ABC, Generic)]
    return (
        bool(bases)
        and all(each.__flags__ & _HEAP_TYPE and _is_users(each) for each in bases)
        and not any(hook in vars(each) for each in bases for hook in _HOOKS)
        and not (kind.__dictoffset__ and _slots_of(kind))
    )


def _is_users(kind: type) -> bool:
    package, *inside = str(kind.__module__).split(".")
    return package not in sys.stdlib_module_names and (package != "zermelo" or inside[:1] == ["games"])


def _slots_of(kind: type) -> list[str]:
    """The names of a class's slots, in the order in which Python lists an instance's attributes."""
    declared = (vars(each).get("__slots__", ()) for each in kind.__mro__)
    names = (name for slots in declared for name in ([slots] if isinstance(slots, str) else slots))
    return [name for name in names if name not in ("__dict__", "__weakref__")]


def member_of(kind: type, name: str, after: type | None = None) -> Any:
    """What a class or its bases hold under a name, or MISSING. As for `super`, the search may start `after` a base."""
    bases = kind.__mro__[kind.__mro__.index(after) + 1 if after else 0 :]
    return next((vars(each)[name] for each in bases if name in vars(each)), dataclasses.MISSING)


def may_hold(kind: type, names: tuple[str, ...]) -> bool:
    """Whether an instance can have just these attributes, set in this order, with none hiding a method or property."""
    if not is_plain_class(kind):
        return False
    members = [member_of(kind, name) for name in names]
    if kind.__dictoffset__:
        return not any(hasattr(type(each), "__get__") or hasattr(type(each), "__set__") for each in members)
    return list(names) == _slots_of(kind)[: len(names)] and all(type(each) is MemberDescriptorType for each in members)


def shared_attribute(kind: type, name: str) -> Any:
    """The attribute that an instance takes from its class."""
    member = member_of(kind, name)
    if member is dataclasses.MISSING or hasattr(type(member), "__get__"):
        raise OnlyInPython
    return member


def compared_fields(kind: Any, _: None) -> tuple[str, ...] | None:
    """The attributes that `==` compares, or None if an instance equals only itself."""
    if kind.__ne__ is not object.__ne__ or not (kind.__eq__ is object.__eq__ or is_generated(kind.__eq__)):
        raise OnlyInPython
    if kind.__eq__ is object.__eq__:
        return None
    owner: Any = next(each for each in kind.__mro__ if "__eq__" in vars(each))
    return tuple(each.name for each in dataclasses.fields(owner) if each.compare)


def truth_of_instances(kind: type, _: None) -> bool:
    if hasattr(kind, "__bool__") or hasattr(kind, "__len__"):
        raise OnlyInPython
    return True


def class_with_method(owner: Any, name: str) -> type | None:
    """The class in which an object that was there before the step finds a method, if that is a plain class."""
    return type(owner) if is_plain_class(type(owner)) and name not in getattr(owner, "__dict__", ()) else None

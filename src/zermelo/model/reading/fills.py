"""Remember what memos and logs held before rules filled them, so that a game is the same before and after a solve.

The record of a fill counts only until something else changes the memo, or what its entries were worked out from.
"""

import copy
import io
import pickle
from types import FunctionType
from typing import Any, NamedTuple

from zermelo.model.reading.links import codes_in
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.snapshot import Holder, Variable

Key = tuple[int, str]  # the id of a container; or the id of a module's globals, and the name of one


class _Fill(NamedTuple):
    owner: Any  # the container or the globals, kept so that no other object takes the id
    before: Any
    after: bytes
    inputs: list[Holder]  # all else that the rules could read
    users: set[FunctionType]  # the functions that name the container or the global


_fills: dict[Key, _Fill] = {}
_MOST_FILLS = 64  # older ones are forgotten, which frees their memos


class Filling:
    """Made before rules run that may fill some containers and set some globals."""

    def __init__(self, reach: Reach, containers: list[Any], variables: list[Variable]) -> None:
        self._reach = reach
        places = [(each, "", copy.copy(_before(reach, each, ""))) for each in containers]
        places += [(each.target, each.key, _before(reach, each.target, each.key)) for each in variables]
        self._places = [(owner, name, before, _stamp(_held(owner, name))) for owner, name, before in places]

    def note(self, holders: list[Holder]) -> None:
        """Record what the rules have filled, now that it is known to change no answer. They can read `holders`."""
        inputs = [each for each in holders if not each.has_changed()] if self._places else []
        for owner, name, before, stamp in self._places:
            if (after := _stamp(_held(owner, name))) and after != stamp:
                _fills.pop((id(owner), name), None)
                _fills[id(owner), name] = _Fill(owner, before, after, inputs, _users(self._reach, owner, name))
        for key in list(_fills)[:-_MOST_FILLS]:
            _fills.pop(key, None)


def container_before(reach: Reach, container: Any) -> Any:
    """A list, dict or set as it was before rules filled it."""
    return _before(reach, container, "")


def global_before(reach: Reach, scope: dict[str, Any], name: str) -> Any:
    """The value that a global had before rules set it."""
    return _before(reach, scope, name)


def _before(reach: Reach, owner: Any, name: str) -> Any:
    fill, held = _fills.get((id(owner), name)), _held(owner, name)
    if fill is None or not _users(reach, owner, name) <= fill.users or _stamp(held) != fill.after:
        return held
    return held if any(each.has_changed() for each in fill.inputs) else fill.before


def _held(owner: Any, name: str) -> Any:
    return owner.get(name) if name else owner


def _users(reach: Reach, owner: Any, name: str) -> set[FunctionType]:
    if name:
        return {each for each in reach.functions if each.__globals__ is owner and name in _names_in(each)}
    return {each for each, _ in reach.links_to.get(id(owner), ()) if isinstance(each, FunctionType)}


def _names_in(function: FunctionType) -> set[str]:
    return {name for code in codes_in(function.__code__) for name in code.co_names}


class _Stamper(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        is_code = isinstance(value, FunctionType | type) and value is not int and value.__module__ != "copyreg"
        return (int, (id(value),)) if is_code else NotImplemented


def _stamp(value: Any) -> bytes:
    """Bytes that differ after any change inside a value; none if there is no way to tell."""
    try:
        _Stamper(written := io.BytesIO()).dump(value)
    except Exception:
        return b""
    return written.getvalue()

"""Sort all that the rules can reach by what the rules may do to it. *State* is what they both change and read.

A *log* is only written, so it is no part of the game. A *memo* is a dict that `memos.py` shows to change no answer.
Whatever else some line may change is *suspect*, and `inputs.py` looks at it after every run.
"""

import ast
import dataclasses
import sys
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from types import FunctionType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import Link, Place
from zermelo.model.reading.memos import is_memo, is_set_once, key_syntax, may_tell_equal_keys_apart
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.snapshot import Attributes, Enclosed, Holder, Items, Opaque, Variable, holders_of
from zermelo.model.reading.usage import Usage, Use, least_exposure
from zermelo.model.reading.uses import NEVER, Syntax, locals_in


class StateReading(Usage):
    """holders: all but those of logs. memos: the ids of the memos. logs: the lists, dicts and sets among the logs.

    scratch: the globals that are logs, or that the rules have yet to set once.
    log_attributes: the names of the attributes that are logs.
    read: the ids of all but the logs. lazy: the globals that are set once. writes: the lines that change anything else.
    may_write: whether any line may change anything else. may_change_positions: even an object inside a position.
    """

    def __init__(self, reach: Reach) -> None:
        super().__init__(reach)
        self._accounted: set[ast.AST] = set()  # the uses of logs and memos
        self.log_attributes = {name for name in reach.stored_attributes if _is_log(self.attribute_uses(name))}
        self.log_attributes -= self._fields_read_whole()
        self.read = self._readable()
        self._account_for_logs()
        self.memos = {key for key in self.read if type(reach.objects[key]) is dict and self._is_memo(key)}
        self.lazy = {name for name in reach.names if self._is_set_once(name)}
        is_read = {each: self._is_read(each) for each in holders_of(reach, self.log_attributes)}
        self.holders = [each for each in is_read if is_read[each]]
        self.scratch = [each for each in is_read if isinstance(each, Variable) and not is_read[each]]
        self.writes = list(self._other_writes())
        has_arrays = any(isinstance(each, Opaque) for each in self.holders)
        self.may_write = bool(self.writes) or not self.is_all_read or has_arrays
        unread = [link.value for key, link in reach.found.items() if key not in self.read]
        self.logs = [each for each in unread if type(each) in (list, dict, set)]
        has_objects = any(not issubclass(each, tuple | Enum) for each in reach.classes) or any(
            isinstance(node, ast.ClassDef | ast.FunctionDef | ast.Lambda)
            for syntax in self.syntax.values()
            for node in syntax.parents
            if not isinstance(syntax.parents[node], ast.keyword)
        )
        self.may_change_positions = self.may_write and (has_objects or not self.is_all_read)

    def only_grows(self, holder: Holder) -> bool:
        """Whether a holder is a dict to which a run may add entries, with no effect on any later run."""
        return isinstance(holder, Items) and (id(holder.target) in self.memos or self._is_lookup(holder))

    def suspects(self) -> list[Holder]:
        """The holders that a run may change."""
        exposures, found = self._exposures(), []
        rebound = {node.id for _, node in self.writes if isinstance(node, ast.Name)}
        sets_attributes = self.names_any or any(isinstance(node, ast.Attribute | ast.Call) for _, node in self.writes)
        for holder in self.holders:
            exposure = exposures.get(id(holder.target), NEVER)
            if isinstance(holder, Variable | Enclosed):
                is_set = holder.name in rebound or getattr(holder, "key", "") in self.reach.stored_attributes
                is_suspect = is_set or self.names_any
            elif isinstance(holder, Attributes):
                is_plain_function = isinstance(holder.target, FunctionType) and self._is_only_called(holder.target)
                is_suspect = sets_attributes and not is_plain_function
            elif isinstance(holder, Items):
                is_suspect = (self.may_write and exposure <= 0) or hasattr(holder.target, "default_factory")
                is_suspect &= not self.only_grows(holder)
            elif isinstance(holder, Opaque) and known.is_array(holder.target):
                is_suspect = exposure < holder.target.ndim
            else:
                is_generator = known.is_random(holder.target) and not known.is_shared_generator(holder.target)
                is_used_up = is_generator or isinstance(holder.target, Iterator)
                is_changed = bool(self.writes) and exposure <= 0 and not known.is_random(holder.target)
                is_suspect = isinstance(holder, Opaque) and (is_used_up or is_changed)
            found += [holder] * is_suspect
        return found

    def _is_lookup(self, holder: Holder) -> bool:
        """Whether a holder is a `defaultdict` of constants that is only looked up, so nothing sees its new keys."""
        if getattr(holder.target, "default_factory", None) not in (int, float, str, bool, tuple, frozenset):
            return False
        parents = [syntax.parents[use] for syntax, use in self.all_uses(id(holder.target)) or ()]
        return bool(parents) and all(isinstance(each, ast.Subscript) and type(each.ctx) is ast.Load for each in parents)

    def is_used_by_key(self, holder: Holder) -> bool:
        """Whether a holder is a dict of which the code only ever asks for one entry at a time."""
        uses = (
            self.all_uses(id(holder.target)) if isinstance(holder, Items) and isinstance(holder.target, dict) else None
        )
        parents = [syntax.parents[use] for syntax, use in uses or ()]
        by_key = (ast.Subscript, ast.Compare)
        return bool(uses) and all(isinstance(each, by_key) or getattr(each, "attr", "") in _BY_KEY for each in parents)

    def remembering(self) -> list[Any]:
        """The functions whose results are kept from run to run, which is sound only while all that they read stays."""
        found = [link.value for link in self.reach.found.values()]
        by_hand = [syntax.function for key in self.memos for syntax, _ in self.all_uses(key) or ()]
        by_hand += [syntax.function for name in self.lazy for syntax, _ in self.named(name)]
        return by_hand + [each for each in found if known.is_cached(each) or isinstance(each, cached_property)]

    def place_of(self, holder: Holder) -> Place | None:
        """The line that most likely changes a holder."""
        names = {name.rpartition(".")[2] for name in holder.changed_names()}
        for syntax, node in self.writes:
            if names & {getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node)}:
                return syntax.place(node)
        link = self.reach.found.get(id(holder.target))
        return (link and link.place) or next((syntax.place(node) for syntax, node in self.writes), None)

    def names_log(self, node: ast.AST) -> bool:
        """Whether an expression is a log, or an item of one."""
        while isinstance(node, ast.Subscript):
            node = node.value
        name = f".{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")
        uses = self.attribute_uses(name[1:]) if isinstance(node, ast.Attribute) else self.named(name)
        return node in self._accounted and _is_log(uses)

    def _fields_read_whole(self) -> set[str]:
        """The fields of each dataclass object that is used whole, as in `a == b`, which reads them without a name."""
        names: set[str] = set()
        for key, link in self.reach.found.items() if self.log_attributes else ():
            if dataclasses.is_dataclass(type(link.value)):
                uses = self.all_uses(key)
                if uses is None or not all(isinstance(syntax.parents[use], ast.Attribute) for syntax, use in uses):
                    names.update(each.name for each in dataclasses.fields(link.value))
        return names

    def _account_for_logs(self) -> None:
        """Note the uses that write to a log. A list that one function only writes and another reads is no log."""
        for key in self.reach.found.keys() - self.read:
            for owner, link in self.reach.links_to[key]:
                self._accounted.update(use for _, use in self.uses(owner, link) or ())
        for name in self.log_attributes:
            self._accounted.update(use for _, use in self.named(f".{name}") if isinstance(use.ctx, ast.Store))

    def _is_memo(self, key: int) -> bool:
        if not (uses := self.all_uses(key)) or len({syntax for syntax, _ in uses}) > 1:
            return False
        (owner, _), *others = self.reach.links_to[key]
        first = uses[0][1]
        is_its_own = isinstance(first, ast.Attribute) and not others and not isinstance(owner, type | FunctionType)
        constants = {ast.unparse(first.value)} if is_its_own and isinstance(first, ast.Attribute) else set()
        if not is_memo(uses[0][0], [use for _, use in uses], constants):
            return False
        in_key = key_syntax(uses[0][0], [use for _, use in uses])
        filling = Reach([("", uses[0][0].function)], self.reach.reader.home).functions
        if any(may_tell_equal_keys_apart(self.syntax[id(each)], in_key) for each in filling if id(each) in self.syntax):
            return False
        self._accounted.update(use for _, use in uses)
        return True

    def _is_set_once(self, name: str) -> bool:
        """Whether a global is only used by one function, which opens with `if name is None: name = constant`."""
        users = [each for each in self.syntax.values() if name in each.named and name not in locals_in(each.tree)]
        if len(users) != 1 or self.names_any or not is_set_once(users[0], name):
            return False
        self._accounted.update(each for each in users[0].named[name] if users[0].is_rebound(each))
        return True

    def _readable(self) -> set[int]:
        """The ids of all that the rules can come to by some way that is not through a log."""
        self._below: dict[int, list[tuple[Any, Link]]] = {}
        for owner, link in (each for links in self.reach.links_to.values() for each in links):
            is_log = link.how != "item" and _is_plain_data(link.value) and _is_log(self.uses(owner, link))
            if not is_log:
                self._below.setdefault(id(owner), []).append((owner, link))
        pending, found = [id(None)], set[int]()
        for key in pending:  # grows as it goes
            new = {id(link.value) for _, link in self._below.get(key, ())} - found
            found |= new
            pending += new
        return found

    def _is_read(self, holder: Holder) -> bool:
        if isinstance(holder, Opaque) and (holder.target is sys.stdout or holder.target is sys.stderr):
            return self.names_any or bool(self.reach.names & known.READING_STREAMS)
        if isinstance(holder, Items | Attributes | Opaque):
            return id(holder.target) in self.read
        if not isinstance(holder, Variable | Enclosed) or not self.is_all_read or "." in holder.name:
            return True
        name = getattr(holder, "key", holder.name)
        if name in self.lazy and holder.recorded and holder.recorded[0] is None:
            return False
        uses = self.named(name)
        if self.named(f".{name}") or not all(map(_is_plain_data, holder.recorded)) or not _is_log(uses):
            return True
        self._accounted.update(use for _, use in uses if all(map(known.is_atom, holder.recorded)))
        return False

    def _other_writes(self) -> Iterator[tuple[Syntax, ast.AST]]:
        methods = {each.__name__ for each in self.reach.functions}
        for syntax in self.syntax.values():
            for node in syntax.writes(self.reach.reader, methods):
                root = node
                while isinstance(root, ast.Subscript):
                    root = root.value
                if root not in self._accounted:
                    yield syntax, node

    def _exposures(self) -> dict[int, int]:
        """The least exposure of each object, by id."""
        found = dict.fromkeys(self.read, NEVER)
        for owner, link in (each for links in self._below.values() for each in links if each[1].how != "item"):
            if id(link.value) in found:
                found[id(link.value)] = min(found[id(link.value)], least_exposure(self.uses(owner, link)))
        pending = [key for key, exposure in found.items() if exposure < NEVER]
        for key in pending:  # grows as it goes
            for _, link in self._below.get(key, ()):
                if link.how == "item" and max(0, found[key] - 1) < found[id(link.value)]:
                    found[id(link.value)] = max(0, found[key] - 1)
                    pending.append(id(link.value))
        return found

    def _is_only_called(self, function: FunctionType) -> bool:
        names = {link.name.rpartition(".")[2] for _, link in self.reach.links_to[id(function)]}
        uses = [each for name in names for each in self.named(name) + self.named(f".{name}")]
        return not self.names_any and all(getattr(syntax.parents[use], "func", None) is use for syntax, use in uses)


_BY_KEY = ("get", "setdefault")


def _is_log(uses: list[Use] | None) -> bool:
    """Whether some uses write to a value, and all the others only print it."""
    others = [(syntax, use) for syntax, use in uses or () if not syntax.is_only_written(use)]
    return len(others) < len(uses or ()) and all(syntax.is_only_printed(use) for syntax, use in others)


def _is_plain_data(value: Any) -> bool:
    """Whether writing to a value runs no code of the user's."""
    return known.is_atom(value) or known.is_container(value)

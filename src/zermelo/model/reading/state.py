"""Sort all that the rules can reach by what the rules may do to it. *State* is what they both change and read.

A *log* is only written, so it is no part of the game. A *memo* is a dict that `memos.py` shows to change no answer.
Whatever else some line may change is *suspect*, and `inputs.py` looks at it after every run.
"""

import ast
import dataclasses
import gc
import inspect
import sys
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from types import FunctionType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import Link, Place, Unknown, attributes
from zermelo.model.reading.memos import is_memo, is_set_once, key_syntax, may_tell_equal_keys_apart
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.reports import is_only_reported
from zermelo.model.reading.snapshot import Attributes, Enclosed, Holder, Items, Opaque, Variable, holders_of
from zermelo.model.reading.uses import NEVER, Syntax, locals_in
from zermelo.rules.game import Game

Use = tuple[Syntax, ast.Name | ast.Attribute]


class StateReading:
    """holders: all but those of logs. memos: the ids of the memos. logs: the lists, dicts and sets among the logs.

    scratch: the globals that are logs, or that the rules have yet to set once.
    may_write: whether any line may change anything else. may_change_positions: even an object inside a position.
    """

    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        written = [each for each in reach.functions if not _is_generated(each)]
        self._syntax = {id(each): syntax for each in written if (syntax := Syntax.of(each))}
        self._is_all_read = len(self._syntax) == len(written) and not reach.names & known.NAMING_ANY_GLOBAL
        self._names_any = not self._is_all_read or bool(reach.names & known.NAMING_ANY_ATTRIBUTE)
        self._accounted: set[ast.AST] = set()  # the uses of logs and memos
        self._log_attributes = {name for name in reach.stored_attributes if _is_log(self._attribute_uses(name))}
        self._log_attributes -= self._fields_read_whole()
        self._read = self._readable()
        self._account_for_logs()
        self.memos = {key for key in self._read if type(reach.objects[key]) is dict and self._is_memo(key)}
        self._lazy = {name for name in reach.names if self._is_set_once(name)}
        is_read = {each: self._is_read(each) for each in holders_of(reach, self._log_attributes)}
        self.holders = [each for each in is_read if is_read[each]]
        self.scratch = [each for each in is_read if isinstance(each, Variable) and not is_read[each]]
        self._writes = list(self._other_writes())
        has_arrays = any(isinstance(each, Opaque) for each in self.holders)
        self.may_write = bool(self._writes) or not self._is_all_read or has_arrays
        unread = [link.value for key, link in reach.found.items() if key not in self._read]
        self.logs = [each for each in unread if type(each) in (list, dict, set)]
        has_objects = any(not issubclass(each, tuple | Enum) for each in reach.classes) or any(
            isinstance(node, ast.ClassDef | ast.FunctionDef | ast.Lambda)
            for syntax in self._syntax.values()
            for node in syntax.parents
            if not isinstance(syntax.parents[node], ast.keyword)
        )
        self.may_change_positions = self.may_write and (has_objects or not self._is_all_read)

    def only_grows(self, holder: Holder) -> bool:
        """Whether a holder is a dict to which a run may add entries, with no effect on any later run."""
        return isinstance(holder, Items) and (id(holder.target) in self.memos or self._is_lookup(holder))

    def suspects(self) -> list[Holder]:
        """The holders that a run may change."""
        exposures, found = self._exposures(), []
        rebound = {node.id for _, node in self._writes if isinstance(node, ast.Name)}
        sets_attributes = self._names_any or any(isinstance(node, ast.Attribute | ast.Call) for _, node in self._writes)
        for holder in self.holders:
            exposure = exposures.get(id(holder.target), NEVER)
            if isinstance(holder, Variable | Enclosed):
                is_set = holder.name in rebound or getattr(holder, "key", "") in self.reach.stored_attributes
                is_suspect = is_set or self._names_any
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
                is_changed = bool(self._writes) and exposure <= 0 and not known.is_random(holder.target)
                is_suspect = isinstance(holder, Opaque) and (is_used_up or is_changed)
            found += [holder] * is_suspect
        return found

    def _is_lookup(self, holder: Holder) -> bool:
        """Whether a holder is a `defaultdict` of constants that is only looked up, so nothing sees its new keys."""
        if getattr(holder.target, "default_factory", None) not in (int, float, str, bool, tuple, frozenset):
            return False
        parents = [syntax.parents[use] for syntax, use in self._all_uses(id(holder.target)) or ()]
        return bool(parents) and all(isinstance(each, ast.Subscript) and type(each.ctx) is ast.Load for each in parents)

    def is_used_by_key(self, holder: Holder) -> bool:
        """Whether a holder is a dict of which the code only ever asks for one entry at a time."""
        uses = (
            self._all_uses(id(holder.target)) if isinstance(holder, Items) and isinstance(holder.target, dict) else None
        )
        parents = [syntax.parents[use] for syntax, use in uses or ()]
        by_key = (ast.Subscript, ast.Compare)
        return bool(uses) and all(isinstance(each, by_key) or getattr(each, "attr", "") in _BY_KEY for each in parents)

    def remembering(self) -> list[Any]:
        """The functions whose results are kept from run to run, which is sound only while all that they read stays."""
        found = [link.value for link in self.reach.found.values()]
        by_hand = [syntax.function for key in self.memos for syntax, _ in self._all_uses(key) or ()]
        by_hand += [syntax.function for name in self._lazy for syntax, _ in self._named(name)]
        return by_hand + [each for each in found if known.is_cached(each) or isinstance(each, cached_property)]

    def place_of(self, holder: Holder) -> Place | None:
        """The line that most likely changes a holder."""
        names = {name.rpartition(".")[2] for name in holder.changed_names()}
        for syntax, node in self._writes:
            if names & {getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node)}:
                return syntax.place(node)
        link = self.reach.found.get(id(holder.target))
        return (link and link.place) or next((syntax.place(node) for syntax, node in self._writes), None)

    def unrepeatable(self) -> Unknown | None:
        """Something that code which may run takes from the clock, or from a source of randomness with no seed."""
        for unknown in self.reach.unknown:
            is_source = known.makes_generator(unknown.value)
            if is_source or known.is_unrepeatable(unknown.value):
                for owner, link in self.reach.links_to[id(unknown.value)]:
                    is_seeded = is_source and not known.is_unrepeatable(unknown.value) and self._is_seeded(owner, link)
                    is_harmless = is_seeded or self._only_times(owner, link)
                    if link.place == unknown.place and self.may_run(owner) and not is_harmless:
                        return unknown
        for syntax, use in self._named(".cache_info"):
            if self.may_run(syntax.function) and not is_only_reported(syntax, use, self._names_log):
                return Unknown(ast.unparse(use), None, syntax.place(use))
        return None

    def _only_times(self, owner: Any, link: Link) -> bool:
        """Whether a link is to a clock, whose readings the function `owner` only prints or logs."""
        syntax, (module, _, name) = self._syntax.get(id(owner)), link.name.rpartition(".")
        if not (syntax and known.is_clock(link.value) and link.how in ("global", "enclosed")):
            return False
        uses = syntax.named.get(f".{name}" if module else name, [])
        return bool(uses) and all(is_only_reported(syntax, use, self._names_log) for use in uses)

    def _names_log(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Subscript):
            node = node.value
        name = f".{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")
        uses = self._attribute_uses(name[1:]) if isinstance(node, ast.Attribute) else self._named(name)
        return node in self._accounted and _is_log(uses)

    def shared_result(self) -> tuple[str, Place | None] | None:
        """A cache or a memo that hands out the same list, or the like, each time, to code that may change it."""
        if not self._writes:
            return None
        for key in self._read:
            link = self.reach.found[key]
            for name, values, exposure in self._remembered(link):
                if exposure < NEVER and any(self._can_change_from(each, exposure) for each in values):
                    return name, self._writes[0][0].place(self._writes[0][1])
        return None

    def _remembered(self, link: Link) -> Iterator[tuple[str, list[Any], int]]:
        value = link.value
        if id(value) in self._syntax:
            syntax, returned = self._syntax[id(value)], self._exposure_of_results(value)
            for name in self._lazy & syntax.named.keys():
                read = [each for each in syntax.named[name] if not syntax.is_rebound(each)]
                yield name, [syntax.value_of(read[0])], min(syntax.exposure(each, returned) for each in read)
        if known.is_cached(value):
            yield link.name, _cached_results(value), self._exposure_of_results(value)
        elif id(value) in self.memos:
            uses = self._all_uses(id(value)) or []
            returned = self._exposure_of_results(uses[0][0].function)
            exposures = [syntax.exposure(each, returned) for syntax, use in uses for each in _entry_read(syntax, use)]
            yield link.name, [*value.values()], min(exposures, default=0)
        elif self.reach.reader.is_own(type(value)):
            for key, each in attributes(value).items():
                if type(getattr(type(value), key, None)) is cached_property and id(each) not in self.reach.found:
                    yield f"{link.name}.{key}", [each], _least_exposure(self._attribute_uses(key))

    def _exposure_of_results(self, function: Any) -> int:
        if (uses := self._all_uses(id(function))) is None:
            return 0
        calls = [(syntax, syntax.parents[use], use) for syntax, use in uses]
        exposures = [
            syntax.exposure(call, NEVER if syntax.function is inspect.unwrap(function) else 0)
            if getattr(call, "func", None) is use
            else 0
            for syntax, call, use in calls
        ]
        return min(exposures, default=NEVER)

    def _can_change_from(self, value: Any, depth: int) -> bool:
        """Whether a value holds something new that can change, at this depth or deeper."""
        if known.is_atom(value) or id(value) in self.reach.found:
            return False
        if isinstance(value, Iterator) or (depth <= 0 and type(value).__hash__ is None):
            return True
        if depth <= 0 and self.reach.reader.is_own(type(value)):
            set_later = {
                node.attr
                for syntax, node in self._writes
                if isinstance(node, ast.Attribute) and not syntax.is_constructor
            }
            return any(key in set_later or type(each).__hash__ is None for key, each in attributes(value).items())
        inside = [each.value for each in self.reach.reader.links(value, "") if each.how == "item"]
        return any(self._can_change_from(each, depth - 1) for each in inside)

    # The uses of a value.

    def _uses(self, owner: Any, link: Link) -> list[Use] | None:
        """Each place where code names a value by one link; None if there may be others."""
        if link.how == "attribute":
            return self._attribute_uses(link.name.rpartition(".")[2])
        if isinstance(owner, Game) and link.name in owner._defaults.keys() - set(owner.fields):
            owner = getattr(owner, "_function", owner.rules)
        elif link.how not in ("global", "enclosed", "default"):
            return None
        if not self._is_all_read or (syntax := self._syntax.get(id(owner))) is None:
            return None
        if link.name not in syntax.named and link.how != "default" and link.how != "part":
            return None
        if link.how == "part" and syntax.tree.args.kwarg:
            return None
        return [(syntax, each) for each in syntax.named.get(link.name, ())]

    def _attribute_uses(self, name: str) -> list[Use] | None:
        if self._names_any or "__" in name:
            return None
        uses = self._named(f".{name}")
        return [
            (syntax, each) for syntax, each in uses if not (syntax.is_constructor and syntax.is_rebound(each))
        ] or None

    def _all_uses(self, key: int) -> list[Use] | None:
        found: dict[Use, None] = {}
        for owner, link in self.reach.links_to[key]:
            if (uses := self._uses(owner, link)) is None:
                return None
            found |= dict.fromkeys(uses)
        return list(found)

    def _fields_read_whole(self) -> set[str]:
        """The fields of each dataclass object that is used whole, as in `a == b`, which reads them without a name."""
        names: set[str] = set()
        for key, link in self.reach.found.items() if self._log_attributes else ():
            if dataclasses.is_dataclass(type(link.value)):
                uses = self._all_uses(key)
                if uses is None or not all(isinstance(syntax.parents[use], ast.Attribute) for syntax, use in uses):
                    names.update(each.name for each in dataclasses.fields(link.value))
        return names

    def _account_for_logs(self) -> None:
        """Note the uses that write to a log. A list that one function only writes and another reads is no log."""
        for key in self.reach.found.keys() - self._read:
            for owner, link in self.reach.links_to[key]:
                self._accounted.update(use for _, use in self._uses(owner, link) or ())
        for name in self._log_attributes:
            self._accounted.update(use for _, use in self._named(f".{name}") if isinstance(use.ctx, ast.Store))

    def _named(self, name: str) -> list[Use]:
        """The uses of a "variable" or an ".attribute" in all the functions."""
        return [(syntax, each) for syntax in self._syntax.values() for each in syntax.named.get(name, ())]

    def _is_memo(self, key: int) -> bool:
        if not (uses := self._all_uses(key)) or len({syntax for syntax, _ in uses}) > 1:
            return False
        (owner, _), *others = self.reach.links_to[key]
        first = uses[0][1]
        is_its_own = isinstance(first, ast.Attribute) and not others and not isinstance(owner, type | FunctionType)
        constants = {ast.unparse(first.value)} if is_its_own and isinstance(first, ast.Attribute) else set()
        if not is_memo(uses[0][0], [use for _, use in uses], constants):
            return False
        in_key = key_syntax(uses[0][0], [use for _, use in uses])
        filling = Reach([("", uses[0][0].function)], self.reach.reader.home).functions
        if any(
            may_tell_equal_keys_apart(self._syntax[id(each)], in_key) for each in filling if id(each) in self._syntax
        ):
            return False
        self._accounted.update(use for _, use in uses)
        return True

    def _is_set_once(self, name: str) -> bool:
        """Whether a global is only used by one function, which opens with `if name is None: name = constant`."""
        users = [each for each in self._syntax.values() if name in each.named and name not in locals_in(each.tree)]
        if len(users) != 1 or self._names_any or not is_set_once(users[0], name):
            return False
        self._accounted.update(each for each in users[0].named[name] if users[0].is_rebound(each))
        return True

    def _readable(self) -> set[int]:
        """The ids of all that the rules can come to by some way that is not through a log."""
        self._below: dict[int, list[tuple[Any, Link]]] = {}
        for owner, link in (each for links in self.reach.links_to.values() for each in links):
            is_log = link.how != "item" and _is_plain_data(link.value) and _is_log(self._uses(owner, link))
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
            return self._names_any or bool(self.reach.names & known.READING_STREAMS)
        if isinstance(holder, Items | Attributes | Opaque):
            return id(holder.target) in self._read
        if not isinstance(holder, Variable | Enclosed) or not self._is_all_read or "." in holder.name:
            return True
        name = getattr(holder, "key", holder.name)
        if name in self._lazy and holder.recorded and holder.recorded[0] is None:
            return False
        uses = self._named(name)
        if self._named(f".{name}") or not all(map(_is_plain_data, holder.recorded)) or not _is_log(uses):
            return True
        self._accounted.update(use for _, use in uses if all(map(known.is_atom, holder.recorded)))
        return False

    def _other_writes(self) -> Iterator[tuple[Syntax, ast.AST]]:
        methods = {each.__name__ for each in self.reach.functions}
        for syntax in self._syntax.values():
            for node in syntax.writes(self.reach.reader, methods):
                root = node
                while isinstance(root, ast.Subscript):
                    root = root.value
                if root not in self._accounted:
                    yield syntax, node

    def _exposures(self) -> dict[int, int]:
        """The least exposure of each object, by id."""
        found = dict.fromkeys(self._read, NEVER)
        for owner, link in (each for links in self._below.values() for each in links if each[1].how != "item"):
            if id(link.value) in found:
                found[id(link.value)] = min(found[id(link.value)], _least_exposure(self._uses(owner, link)))
        pending = [key for key, exposure in found.items() if exposure < NEVER]
        for key in pending:  # grows as it goes
            for _, link in self._below.get(key, ()):
                if link.how == "item" and max(0, found[key] - 1) < found[id(link.value)]:
                    found[id(link.value)] = max(0, found[key] - 1)
                    pending.append(id(link.value))
        return found

    def _is_only_called(self, function: FunctionType) -> bool:
        names = {link.name.rpartition(".")[2] for _, link in self.reach.links_to[id(function)]}
        uses = [each for name in names for each in self._named(name) + self._named(f".{name}")]
        return not self._names_any and all(getattr(syntax.parents[use], "func", None) is use for syntax, use in uses)

    def may_run(self, owner: Any) -> bool:
        """False for a method that no code names."""
        if not isinstance(owner, FunctionType) or self._names_any or owner.__name__.startswith("__"):
            return True
        links = self.reach.links_to[id(owner)]
        return any(
            not isinstance(kind, type) or self.reach.may_name(link.name.rpartition(".")[2]) for kind, link in links
        )

    def _is_seeded(self, owner: Any, link: Link) -> bool:
        if link.how == "class":
            return True  # a base class, whose instances are compared by their state
        if (syntax := self._syntax.get(id(owner))) is None:
            return False
        last = link.name.rpartition(".")[2]
        calls = [syntax.parents[each] for key in (last, f".{last}") for each in syntax.named.get(key, ())]
        seeds = [
            [*each.args, *(word.value for word in each.keywords)] if isinstance(each, ast.Call) else []
            for each in calls
        ]
        return bool(seeds) and all(
            each and ast.unparse(each[0]) != "None" and syntax.value_of(each[0]) is not None for each in seeds
        )


_BY_KEY = ("get", "setdefault")


def _cached_results(function: Any) -> list[Any]:
    """What `functools.cache` or `lru_cache` holds. Only the collector sees it, and a bounded one's keys come too."""
    inside = [each for each in gc.get_referents(function) if each is not vars(function) and not callable(each)]
    tables = [each for each in inside if type(each) is dict]
    if function.cache_info().maxsize is None:
        return [result for table in tables for result in table.values()]
    return [each for each in inside if not tables or each is not tables[-1]]


def _entry_read(syntax: Syntax, use: ast.expr) -> list[ast.AST]:
    """The expression, if any, by which a use of a memo gives an entry."""
    match parent := syntax.parents[use]:
        case ast.Attribute():
            return [syntax.parents[parent]]
        case ast.Subscript(ctx=ast.Load()):
            return [parent]
    return []


def _is_log(uses: list[Use] | None) -> bool:
    """Whether some uses write to a value, and all the others only print it."""
    others = [(syntax, use) for syntax, use in uses or () if not syntax.is_only_written(use)]
    return len(others) < len(uses or ()) and all(syntax.is_only_printed(use) for syntax, use in others)


def _least_exposure(uses: list[Use] | None) -> int:
    if uses is None:
        return 0
    return min((syntax.exposure(use) for syntax, use in uses if not syntax.is_rebound(use)), default=NEVER)


def _is_plain_data(value: Any) -> bool:
    """Whether writing to a value runs no code of the user's."""
    return known.is_atom(value) or known.is_container(value)


def _is_generated(function: FunctionType) -> bool:
    """Whether `dataclass` wrote a method."""
    return function.__code__.co_filename == "<string>" and function.__name__.startswith("__")

"""Follow cards through the built-in functions and methods that are known to only move them, and through shuffles."""

import ast
import copy
import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Mapping
from typing import Any

from zermelo.model.reading import known
from zermelo.simulations.decks.calls import Calls
from zermelo.simulations.decks.looks import picked
from zermelo.simulations.decks.values import (
    ANY,
    CARD,
    DOWN,
    Box,
    Outside,
    Value,
    boxes_in,
    holds_down,
    parts_in,
)
from zermelo.simulations.program import Program
from zermelo.simulations.stand_ins import Generator, member_of

_VIEWING = (int, abs, min, max, divmod, ord, float, round, isinstance)
_USING_UP = (sum, any, all, set, frozenset, Counter)
_TAKING = ("pop", "popleft")
_ADDING = ("append", "appendleft", "insert")
_STIRRING = ("clear", "reverse", "rotate")
_SEARCHING = ("count", "index", "remove")


class Library(Calls):
    """Adds libraries to `Calls`.

    shuffles: by each call whose cards stay face down, the name of its stand-in in looks.py. drawn_at_once: the calls
    that are left as they are, with the reason where there is one to tell. used_up: the lists of cards that a built-in
    function goes through. fields: the calls that put face-down cards in a position.
    """

    def __init__(self, program: Program, settings: Mapping[str, Any], drawn_at_once: dict[ast.AST, str]) -> None:
        super().__init__(program, settings)
        self.shuffles: dict[ast.Call, str] = {}
        self.shuffled = set()
        self.drawn_at_once = drawn_at_once
        self.used_up: set[ast.expr] = set()
        self.fields: set[ast.Call] = set()
        self.open_fields: dict[int, Value] = {}  # what each field may hold, of those in which cards may stay face down

    def library_call(self, node: ast.Call, called: Any) -> Value:
        if not isinstance(called, Hashable):
            return self.unknown_call(node)
        if (member := member_of(called)) and (found := self._draw(node, member[0], member[1])) is not None:
            return found
        if called is picked:
            return self._picked(node)
        names = {each.arg for each in node.keywords}
        if ast.Starred in map(type, node.args) or None in names:
            return self.unknown_call(node)
        arguments, named = node.args, {each.arg: each.value for each in node.keywords}
        for each in arguments:
            self.value(each)
        if not arguments and not names and (called is list or called is deque):
            return {self.box(node, "sequence")}
        if called is defaultdict and not names and [*map(self.known, arguments)] == [list]:
            return {self.box(node, "dict", {self.box((node, list), "sequence")})}
        if len(arguments) == 1 and called in (sorted, min, max) and names <= {"key", "reverse", "default"}:
            return self._ranked(node, called is sorted, named)
        if called is bool and len(arguments) == 1 and not names and not parts_in(self.values[arguments[0]]):
            self.test(arguments[0])
            return set()
        if called in _VIEWING and not names:
            return self.operation(node, arguments, lambda *given: self.program.call(called, *given)) - {ANY} | (
                {ANY} if called in (min, max) else set()
            )
        if len(arguments) == 1 and called in _USING_UP and not names:
            self._go_through(arguments[0], called in (any, all))
            return {ANY}
        found = self._moved(node, called, names)
        return self._new(node, called) if found is None else found

    def _new(self, node: ast.Call, called: Any) -> Value:
        found = self.unknown_call(node)
        return set() if called in (range, str, repr, bool) else found

    def _moved(self, node: ast.Call, called: Any, names: set[str | None]) -> Value | None:
        """What a function gives that never looks at the items of its arguments; None for any other call."""
        if not node.args or names - {"start", "strict"}:
            return None
        first, *rest = node.args
        self.read_all(each.value for each in node.keywords)
        if called is len:
            value = self.look(first)
            for box in boxes_in(value):
                self.observe((box.is_object and self.special(node, box, "__len__", [])) or ())
            return self.stepped(value, node, lambda each: self.program.call(len, each))
        if called is zip:
            return {self.box(node, "iterator", {self.row((node, zip), [self.items_of(each) for each in node.args])})}
        if called is itertools.chain:
            return {self.box(node, "iterator", set().union(*map(self.items_of, node.args)))}
        if called is next:
            self.observe(each for each in boxes_in(self.values[first]) if each.is_object)
            return self.items_of(first).union(*(self.values[each] for each in rest))
        if called is map and len(rest) == 1 and self._is_users_function(first):
            return {self.box(node, "iterator", self._each_given(node, first, self._shown(rest[0])))}
        if called is enumerate:
            self.read_all(rest)
            return {self.box(node, "iterator", {self.row((node, enumerate), [set(), self.items_of(first)])})}
        if called is itertools.pairwise:
            return {self.box(node, "iterator", {self.row((node, zip), [self.items_of(first)] * 2)})}
        if called is itertools.islice or (called in (iter, reversed) and not rest):
            self.read_all(rest)
            if called is reversed:
                self.observe(each for each in boxes_in(self.values[first]) if each.is_object)
            return {self.box(node, "iterator", self.items_of(first))}
        if called in (list, tuple, deque) and not rest:
            return {self._copy(node, first, self.items_of(first))}
        if called in (copy.copy, copy.deepcopy) and not rest and type(self.known(first)) is list:
            return {self.box(node, "sequence", {ANY})}
        return None

    def _is_users_function(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Lambda) or self.program.source_of(self.known(node)) is not None

    def _each_given(self, node: ast.AST, function: ast.expr, items: Value) -> Value:
        """What a function gives when a library calls it with each of some items."""

        def otherwise() -> Value:
            self.observe(items)
            return {ANY}

        return self.applied(node, self.values[function], ([items], {}), otherwise)

    def _copy(self, node: ast.AST, original: ast.expr, items: Value, form: str = "sequence") -> Box:
        made = self.box((node, form), form, items)
        if any(each.is_deck for each in boxes_in(self.values[original])):
            self.mark_deck(made)
        return made

    def _shown(self, cards: ast.expr) -> Value:
        """The items of an argument, with every card in them looked at before the call has it."""
        items, value = self.items_of(cards), self.values[cards]
        if isinstance(cards, ast.GeneratorExp | ast.ListComp):
            self.look(cards.elt)
            self.reads.update([cards.elt] * holds_down(items - {DOWN}))
        elif holds_down(items):
            is_listed = all(isinstance(each, Box) and each.form in ("sequence", "iterator") for each in value)
            (self.used_up if is_listed else self.reads).add(cards)
            if not is_listed and any(each.is_object for each in boxes_in(value)):
                self.observe(value)
        return _face_up(items)

    def _go_through(self, cards: ast.expr, only_tests: bool) -> None:
        if only_tests and DOWN not in (items := self.items_of(cards)):  # hands are true or false by their lengths
            self.observe_truth(cards, items)
            return
        items = self._shown(cards)
        if only_tests:
            self.observe(self.truth_of(items, cards))
        self.observe(items.difference(parts_in(items) if only_tests else ()))
        self.observe(each for each in boxes_in(self.values[cards]) if each.form in ("dict", "other"))

    def _ranked(self, node: ast.Call, is_list: bool, named: dict[Any, ast.expr]) -> Value:
        items, key = self._shown(node.args[0]), named.pop("key", None)
        if key is not None and self.value(key):
            self._rank_by(node, key, items)
        if key is None or not self._is_users_function(key):
            self.observe(items)  # any other key may be None
        others = self.read_all(named.values()) if named else set()
        return {self.box(node, "sequence", items)} if is_list else items | others

    def _rank_by(self, node: ast.Call, key: ast.expr, items: Value) -> None:
        results = self._each_given(node, key, items)
        if holds_down(results):
            raise self.give_up("a key gives face-down cards")
        self.observe(results)

    def _draw(self, node: ast.Call, family: Generator | None, name: str) -> Value | None:
        """What a shuffle, a sample or a choice gives; None for any other call. `family` is None if it is not known."""
        given = [*node.args, *(each.value for each in node.keywords if each.arg == "k")]
        is_plain = len(given) == len(node.args + node.keywords) and ast.Starred not in map(type, given)
        if not is_plain or not node.args or node in self.drawn_at_once:
            return None
        value = self.value(cards := given[0])
        if name == "choice" and len(given) == 1 and family is Generator.PYTHON:
            return self.items_of(cards) if all(each.form == "sequence" for each in boxes_in(value)) else None
        if name == "shuffle" and len(given) == 1:
            if not all(isinstance(each, Box) and each.form in ("sequence", "other") for each in value):
                why = "what is shuffled may be an array, an object of a class, or a list from outside the game"
                self.drawn_at_once[node] = f"{self.place}: {why}"
                return None
            for box in boxes_in(value):
                self.add(self.shuffled, box.held())
                self.change(node, box, {DOWN})
                self.mark_deck(box)
            self.shuffles[node] = name
            return set()
        if name == "sample" and len(given) == 2 and family in (Generator.PYTHON, None):
            self.read_all(given[1:])
            self.shuffles[node] = name
            self.observe(each for each in boxes_in(value) if each.is_object)
            made = self._laid_out(node, cards)
            if self._takes_all(cards, given[1]):
                self.mark_deck(made)
            return {made}
        return None

    def _takes_all(self, cards: ast.expr, count: ast.expr) -> bool:
        """Whether a sample is plainly a shuffle."""
        listed, text = getattr(cards, "elts", self.known(cards)), ast.unparse(cards)
        size = str(len(listed)) if type(listed) in (list, tuple, str, range) else ""
        return ast.unparse(count) in (f"len({text})", size) or text == f"range({ast.unparse(count)})"

    def _picked(self, node: ast.Call) -> Value:
        self.shuffles[node] = "picked"
        for box in (boxes := boxes_in(self.value(node.args[0]))):
            self.add(self.shuffled, box.items)
            self.add(box.fields.setdefault("picked", set()), {DOWN})  # apart from any that come another way
            self.change(node, box)
        return set().union(*(each.held() for each in boxes))

    def _laid_out(self, node: ast.Call, cards: ast.expr) -> Box:
        """The new list of face-down cards that a call gives."""
        self.add(self.shuffled, items := self.items_of(cards))
        return self.box(node, "sequence", items | {DOWN})

    def changes_to_cards(self) -> list[ast.AST]:
        """The syntax that may change a card which is a list or a dict, or an attribute of one which is an object."""
        cards = boxes_in(self.shuffled)
        tables = {each for each in cards if not each.is_object}
        names = {name for each in cards if each.is_object for name in each.fields}
        changing = [node for node, changed in self.changes.items() if not tables.isdisjoint(changed)]
        return changing + [node for node in self.constants.stores if node.attr in names]

    def library_method(self, node: ast.Call, owners: Value) -> Value:
        function: Any = node.func
        name, arguments, owner = function.attr, node.args, function.value
        is_plain = not node.keywords and ast.Starred not in map(type, arguments)
        if owners == {Outside.TURN}:
            is_plain = ast.Starred not in map(type, arguments) and {each.arg for each in node.keywords} <= {"to"}
            return self._verb(node, name) if is_plain else self.unknown_call(node)
        if owners == {ANY} and name in ("shuffle", "sample") and (found := self._draw(node, None, name)) is not None:
            return found
        if name in _SEARCHING and is_plain and len(arguments) == 1 and self.search(node, owner, arguments[0]):
            for box in boxes_in(owners) if name == "remove" else ():
                self.change(node, box)
            return set()
        if name == "sort" and not arguments and self._sorts_by_key(node, owner, owners):
            return set()
        boxes, found = boxes_in(owners), Value()
        for each in arguments:
            self.value(each)
        for box in boxes:
            moved = self._method_of(node, box, name) if is_plain else None
            if moved is None:
                self.read(owner)
            found |= self.unknown_call(node) if moved is None else moved
        if owners.difference(boxes) or (not boxes and name in known.METHOD_NAMES and not self.values[function]):
            found |= self._method_of_other(node, owner, name, is_plain)
        elif name in known.METHOD_NAMES and name not in ("copy", "get", "values", "items", "keys"):
            self.unknown_call(node)
        return found

    def _sorts_by_key(self, node: ast.Call, cards: ast.expr, owners: Value) -> bool:
        """Follow `cards.sort(key=...)`, which looks at each card but reads only its key. False for any other call."""
        named = {each.arg: each.value for each in node.keywords}
        key, boxes = named.pop("key", None), [each for each in boxes_in(owners) if each.form == "sequence"]
        if key is None or not self._is_users_function(key) or {*boxes} != owners or cards not in self.values:
            return False
        self.value(key)
        self.read_all(named.values())
        self._rank_by(node, key, _face_up(items := self.items_of(cards)))
        self.reads.update([cards] * holds_down(items))
        for box in boxes:
            self.change(node, box)
        return True

    def _method_of_other(self, node: ast.Call, owner: ast.expr, name: str, is_plain: bool) -> Value:
        """A method of a card, of text, of a table or of an object from outside."""
        is_view = name in known.METHOD_NAMES and is_plain and not name.startswith("format")
        if is_view and not any(each.is_object for each in boxes_in(self.values[owner])):

            def rebuild(first: ast.expr, *rest: ast.expr) -> ast.expr:
                return ast.Call(ast.Attribute(first, name, ast.Load()), list(rest), [])

            if name == "copy" and ANY in self.values[owner] and self.is_list(owner):
                return {self.box((node, ANY), "sequence" if type(self.known(owner)) is list else "other", {ANY})}
            found = self.operation(node, [owner, *node.args], rebuild)
            if name in ("split", "splitlines") and not self.values[owner]:
                return {self.box(node, "sequence", {ANY})} if not parts_in(found) else found
            return found | {ANY}
        self.observe(parts_in(self.values[owner]))
        found = self.unknown_call(node)
        return {self.box(node, "sequence", {ANY})} if name == "tolist" and self.values[owner] == {ANY} else found

    def _method_of(self, node: ast.Call, box: Box, name: str) -> Value | None:
        """What a method of a list, a deque or a dict gives, if it never looks at an item; else None."""
        arguments = node.args
        if box.form == "iterator":
            return None
        if name in (*_TAKING, "get") and len(arguments) <= 2:
            self.read_all(arguments[:1])
            if name != "get":
                self.change(node, box)
                box.is_drawn_from |= all(self.constant(each) for each in arguments)
            return box.held().union(*(self.values[each] for each in arguments[1:]))
        if name in _ADDING and arguments:
            self.read_all(arguments[:-1])
            self.change(node, box, self.values[arguments[-1]])
        elif name in ("extend", "extendleft") and len(arguments) == 1:
            self.change(node, box, self.items_of(arguments[0]))
        elif name in _STIRRING:
            self.read_all(arguments)
            self.change(node, box)
        elif name == "copy":
            return {self._copy(node, node.func.value, box.held(), box.form)}  # type: ignore[attr-defined]
        elif name in ("values", "items") and box.form == "dict":
            items = box.held() if name == "values" else {self.row((node, zip), [{ANY}, box.held()])}
            return {self.box(node, "iterator", items)}
        else:
            return {ANY} if name == "keys" and box.form == "dict" else None
        return set()

    def _verb(self, node: ast.Call, name: str) -> Value:
        if name == "shuffle" and len(node.args) == 1:
            self.value(cards := node.args[0])
            self.shuffles[node] = "shuffled"
            self.observe(each for each in boxes_in(self.values[cards]) if each.form == "dict")
            self.mark_deck(made := self._laid_out(node, cards))
            return {made}
        if name not in ("again", "pass_turn"):
            return self.unknown_call(node)
        self.read_all(each.value for each in node.keywords)
        for index, each in enumerate(node.args):
            value = self.value(each)
            if index in self.open_fields and _is_only_listed(boxes_in(value), set()):
                self.observe(value.difference(boxes_in(value)))
                self.look(each)
                self.add(self.open_fields[index], (each if isinstance(each, Box) else ANY for each in value))
                self.fields.update([node] * holds_down(value))
            else:
                self.read(each)
                if index in self.open_fields:
                    self.add(self.open_fields[index], {ANY})
        return {ANY}


def _face_up(items: Value) -> Value:
    return items - {DOWN} | ({CARD} if DOWN in items else set())


def _is_only_listed(boxes: list[Box], met: set[Box]) -> bool:
    """Whether the face-down cards in some boxes are held by nothing but lists and tuples."""
    for box in (each for each in boxes if each not in met and holds_down([each])):
        met.add(box)
        if box.form != "sequence" or not _is_only_listed(boxes_in(box.held()), met):
            return False
    return True

"""Follow labels through the methods of lists, sets, dicts and arrays, and through the functions that take those."""

import ast
import itertools
import math
from collections import Counter, defaultdict
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.model.reading.links import UNSET
from zermelo.simulations import bags
from zermelo.simulations.alike.expressions import Expressions
from zermelo.simulations.alike.reader import Act, Items
from zermelo.simulations.alike.values import ITEM, KEY, NUMBERS, ORDER, Family, Mark, Value
from zermelo.simulations.histories.in_play import is_whole, is_whole_or_text
from zermelo.simulations.unchanging import unchanging

_OF_TYPES = (type, is_whole, is_whole_or_text)
_VIEWS = ("keys", "values", "items")
_MAKING_SETS = ("union", "intersection", "difference", "symmetric_difference")
_CHANGING_SETS = ("intersection_update", "difference_update", "symmetric_difference_update")
_SUMMARIES: dict[Any, str] = {each: each.__name__ for each in (sum, max, min, any, all)}
_SUMMARIES |= {np.sum: "sum", np.max: "max", np.min: "min", np.any: "any", np.all: "all", np.count_nonzero: "count"}
_NUMERIC: dict[Any, str] = dict.fromkeys((int, math.floor, math.ceil, math.comb, math.factorial, np.int64), "int")
_NUMERIC |= dict.fromkeys((float, Fraction, math.sqrt, math.log, math.exp), "float") | {str: "text"}
_DTYPES: dict[Any, str] = {int: "int", np.int64: "int", bool: "bool", np.bool_: "bool", float: "float"}
_FACTORIES: dict[Any, Any] = {int: 0, bool: False, float: 0.0}


class Methods(Expressions):
    """Adds the library to `Expressions`. A method here returns None for a use that it does not know."""

    def generated(self, node: ast.GeneratorExp, consumer: str) -> Value:
        """The list of the items of a generator that is read at once."""
        raise NotImplementedError

    def being_built(self, node: ast.AST, container: Value) -> Value:
        """What some syntax adds to. A container that a loop is building is none of those that it will be joined to."""
        raise NotImplementedError

    def items(self, node: ast.expr, repeats: int | None = 0, consumer: str = "") -> Items:
        """What a loop over an expression goes through."""
        called = self.known(node.func) if isinstance(node, ast.Call) else UNSET
        match node:
            case ast.GeneratorExp():
                return self.items_of(self.generated(node, consumer))
            case ast.Call(ast.Attribute(owner, name), [], []) if name in _VIEWS and called is UNSET:
                if (mapping := self.value(owner)).family in (Family.MAP, Family.NOTHING):
                    items = self.items_of(mapping)._replace(item=mapping[ITEM if name == "values" else KEY])
                    return self._paired(node, items, mapping[KEY], mapping[ITEM]) if name == "items" else items
            case ast.Call(_, [inner], []) if called is enumerate:
                items = self.items(inner)
                made = self._paired(node, items, self._place(node, items), items.item)
                return made._replace(is_keyed=items.place is not None)
            case ast.Call(_, [inner, start], []) | ast.Call(_, [inner], [ast.keyword("start", start)]) if (
                called is enumerate
            ):
                items = self.items(inner)
                items.order.spoil(self.here)
                self.use(self.value(start))
                return self._paired(node, items, self.plain(node, "int", "count"), items.item)._replace(is_keyed=False)
            case ast.Call(_, [_, *_] as rows, [] | [ast.keyword("strict", ast.Constant())]) if called is zip:
                if ast.Starred not in map(type, rows):
                    return self._zipped(node, [*map(self.items, rows)])
            case ast.Call(_, [inner], []) if called is reversed:
                return self.items(inner)._replace(place=None)
            case ast.Call(_, [] | [ast.Constant(int())], []) if called is itertools.count:
                return Items(self.plain(node, "int"), self.plain(node, "int", ORDER), None, ())
        if type((value := self.value(node)).constant) is str:
            value = self.literal(self.at(node, "letters"), tuple(value.constant))
        return self.items_of(value, repeats)

    def _paired(self, node: ast.AST, items: Items, *parts: Value) -> Items:
        made = self.at(node, "pair").be(len(parts))
        for at, part in enumerate(parts):
            made[at].join(part)
        return items._replace(item=made, is_keyed=True)

    def _place(self, node: ast.AST, items: Items) -> Value:
        """The number of each round of a loop."""
        if items.place is None or items.order.length is None:
            items.order.spoil(self.here)
            return self.plain(node, "int", "count")
        items.place.facts.lengths.add(items.order.length)
        self.follows(items.place, items.order)
        return items.place.be("int").mark(Mark.NAMED)

    def _zipped(self, node: ast.AST, rows: list[Items]) -> Items:
        order, place = self.at(node, ORDER), self.at(node, "place").join(*(self._place(node, each) for each in rows))
        order.facts.lengths |= {each.order.length for each in rows}
        if order.length is None:
            order.facts.lengths.add(None)
            place.spoil(self.here)
        self.follows(order, place)
        self.follows(place, order)
        sources = tuple(source for each in rows for source in each.sources)
        whole = Items(order, order, place, sources)
        return self._paired(node, whole, *(each.item for each in rows))._replace(is_keyed=False)

    def summary(self, node: ast.AST, name: str, items: Items) -> Value:
        """The result of `sum`, `max` or the like."""
        item = items.item
        if name in ("any", "all", "count"):
            self.truth(item)
            return self.plain(node, "int" if name == "count" else "bool")
        if name == "max":
            self.note_only_largest(items)
        self.carried(item, item) if name != "sum" else self.use(item)
        if not (item.is_only(*NUMBERS) if name == "sum" else item.is_ranked()):
            items.order.spoil(self.here)
        if name != "sum":
            return item
        start = self.plain(node, "int", "start")
        return self.arithmetic(node, start, ast.Add(), item) if item.facts.kinds else start

    def ranked(self, made: Value, source: Value) -> Value:
        """Note that a list is sorted, from the order `source`. Only its order shows the sizes of its items."""
        order, item = made[ORDER], made[ITEM]
        if order.has(Mark.NAMED):
            order.spoil(self.here)
        if order.facts.fault or not item.is_ranked():
            item.spoil(order.facts.fault or self.here)
        if not item.is_ranked():
            self.use(item)
            self.follows(order, source)
        return made

    def function(self, node: ast.Call, called: Any) -> Value | None:
        """The result of one of the library's functions."""
        given, named = node.args, {each.arg: each.value for each in node.keywords}
        made, is_one = self.at(node), len(given) == 1
        if is_one and called in _SUMMARIES and named.keys() <= ({"default"} if called in (max, min) else set()):
            items = self.items(given[0], consumer=_SUMMARIES[called])
            if called.__module__ != "builtins" and not items.item.is_flat(0):
                return None
            result = self.summary(node, _SUMMARIES[called], items)
            return made.join(result, *map(self.value, named.values())) if named else result
        if is_one and called is sorted and named.keys() <= {"reverse"}:
            self.use(*map(self.value, named.values()))
            items = self.items(given[0], None)
            for source in items.sources:
                source.facts.repeats |= made.facts.repeats
            made.be("list")[ITEM].join(items.item)
            made[ORDER].facts.lengths |= items.order.facts.lengths
            return self.ranked(made, items.order)
        if called in (np.zeros, np.ones, np.bincount, np.unique, np.array, np.asarray):
            return self._array(node, called, given, named)
        return None if named else self._plain_function(node, called, given)

    def _plain_function(self, node: ast.Call, called: Any, given: list[ast.expr]) -> Value | None:
        made = self.at(node)
        match given:
            case [] if called in (set, frozenset, dict):
                return self.gathered(made.be("map" if called is dict else called.__name__))
            case [] if called in (list, tuple):
                made.be(called.__name__)
                return made if self.is_filled_later(node) else made.join(self.extended(made, made))
            case [] | [_] if called is Counter:
                return self._counted(self.gathered(made.be("map")), given)
            case [factory] if called is defaultdict:
                return self._with_defaults(node, factory)
            case [inner] if called is len:
                is_view = getattr(getattr(inner, "func", None), "attr", "") in _VIEWS
                return self.items(inner) and self.plain(node, "int") if is_view else self.size(node, self.value(inner))
            case [inner] if called in (set, frozenset):
                return self.gathered(made.be(called.__name__), self.items(inner, 1))
            case [inner] if called in (list, tuple):
                items = self.items(inner, None)
                for source in items.sources:
                    source.facts.repeats |= made.facts.repeats
                return self.copied(node, items, called.__name__)
            case [inner] if called is dict and (other := self.value(inner)).family is Family.MAP:
                return self._copy(node, other)
            case [keys] | [keys, _] if called == dict.fromkeys:
                item = self.value(given[1]) if given[1:] else self.literal(self.at(node, ITEM), None)
                made.be("map")[ITEM].join(item)
                return self.gathered(made, self.items(keys, 1))
            case [inner] if called in _OF_TYPES and self.value(inner).family in (Family.SCALAR, Family.NOTHING):
                return self.plain(node, "thing" if called is type else "bool")  # the labels of a block have one type
            case [inner] if called is bool:
                self.test(inner)
                return self.plain(node, "bool")
            case [inner] if called is unchanging or (called is int and self.value(inner).is_only("int")):
                return self.value(inner)
            case [bag, item] if called is bags.keep_once:
                return self._keep_once(node, self.value(bag), item)
            case [_, *_] if called is range:
                return self._range(node, [*map(self.value, given)])
            case [_, *_] if called in _NUMERIC or called in (abs, round, max, min):
                values = [*map(self.value, given)]
                if not all(each.is_only(*NUMBERS, "none") for each in values):
                    return None
                if called in (max, min):
                    for each in values:
                        self.carried(each, made)
                    return made.be(*(x for each in values for x in each.facts.kinds)).as_count(self.here)
                self.use(*values)
                kinds = [_NUMERIC[called]] if called in _NUMERIC else {x for each in values for x in each.facts.kinds}
                return made.be(*kinds, *["int"] * (called in (abs, round))).spoil(self.here)
        return None

    def _range(self, node: ast.AST, ends: list[Value]) -> Value:
        self.use(*ends)
        if all(type(each.constant) is int for each in ends) and len(ends) <= 2:
            return self.literal(self.at(node, "folded"), range(*(each.constant for each in ends)))
        made = self.at(node).be("range")
        made[ITEM].be("int").spoil(self.here)
        self.irregular(made)
        return made

    def _keep_once(self, node: ast.AST, bag: Value, item: ast.expr) -> Value | None:
        """The list's order and repeats are not read, so it does not matter that it is kept sorted."""
        if bag.family is not Family.SEQUENCE:
            return None
        self.compared(bag[ITEM].join(self.value(item)))
        self.note(Act.APPEND, bag)
        bag.facts.repeats.add(1)
        self.ranked(bag, self.irregular(bag))
        return self.literal(self.at(node), None)

    def _counted(self, counter: Value, given: list[ast.expr]) -> Value | None:
        counter[ITEM].be("int").as_count(self.here)
        for each in given:
            items = self.items(each)
            is_mapping = not isinstance(each, ast.Call) or getattr(each.func, "attr", "") not in _VIEWS
            if is_mapping and any(source.family in (Family.MAP, Family.OPAQUE) for source in items.sources):
                return None
            self.gathered(counter, items)
        return counter

    def _with_defaults(self, node: ast.AST, factory: ast.expr) -> Value | None:
        made, called = self.gathered(self.at(node).be("map").mark(Mark.DEFAULTS)), self.known(factory)
        if isinstance(factory, ast.Lambda) and isinstance(factory.body, ast.Constant):
            self.literal(made[ITEM], factory.body.value)
        elif called is list or called is set:
            self.irregular(made[ITEM].be(called.__name__))
        elif any(called is each for each in _FACTORIES):
            self.literal(made[ITEM], _FACTORIES[called])
        else:
            return None
        return made

    def _array(self, node: ast.AST, called: Any, given: list[ast.expr], named: dict[Any, ast.expr]) -> Value | None:
        made = self.at(node)
        if called in (np.zeros, np.ones):
            [*dtypes], length = map(self.known, (*given[1:], *named.values())), self.value(given[0]) if given else None
            kind = next((_DTYPES[x] for x in _DTYPES for dtype in dtypes or [float] if x is dtype), None)
            if (
                not kind
                or len(dtypes) > 1
                or not length
                or type(length.constant) is not int
                or named.keys() - {"dtype"}
            ):
                return None
            made.be("array")[ITEM].be(kind).as_count(self.here)
            made[ORDER].facts.lengths.add(length.constant)
            return made
        if len(given) != 1 or named.keys() - {"minlength" if called is np.bincount else "return_counts"}:
            return None
        source = self.value(given[0])
        if source.family is not Family.SEQUENCE or not source[ITEM].is_only("int"):
            return None
        if called is np.unique and named:
            return self._with_counts(node, source) if self.constant_in(named["return_counts"]) is True else None
        items = self.items_of(source, 1 if called is np.unique else 0)
        made.be("array")
        if called is np.bincount:
            return self._tallied(made, items.item, self.value(named["minlength"]).constant if named else UNSET)
        if called is np.unique:
            made[ITEM].join(items.item)
            return self.ranked(made, self.irregular(made))
        return self.copied(node, items, "array") if called is np.array else None

    def _with_counts(self, node: ast.AST, source: Value) -> Value:
        """The sorted items of a list, each once, and how often each comes."""
        made = self.at(node).be(2)
        made[0].be("array")[ITEM].join(self.items_of(source).item).read_to(math.inf)
        made[1].be("array")[ITEM].be("int").spoil(self.here)
        made[1][ORDER].join(self.irregular(made[0]))
        self.ranked(made[0], made[0][ORDER])
        return made

    def _tallied(self, made: Value, label: Value, length: Any) -> Value:
        """The result of `bincount`, whose length would show the largest label if that were past `length`."""
        ranges = [each for each in label.facts.splits if isinstance(each, range)]
        is_within = type(length) is int and len(ranges) == len(label.facts.splits) and not label.facts.literals
        made[ITEM].be("int").spoil(self.here)
        made[ORDER].join(label).mark(Mark.NAMED)
        if is_within and all(each.start >= 0 and each.stop <= length for each in ranges) and not label.facts.fault:
            made[ORDER].facts.lengths.add(length)
        else:
            self.irregular(made)
        return made

    def _copy(self, node: ast.AST, other: Value) -> Value:
        if other.family is Family.SEQUENCE:
            return self.copied(node, other, *other.facts.kinds & {"list", "array"})
        made = self.gathered(self.at(node).be(*other.facts.kinds), self.items_of(other))
        made.facts.marks |= other.facts.marks & {Mark.DEFAULTS}
        made[ITEM].join(other[ITEM])
        return made

    def method(self, node: ast.Call, owner: Value, name: str) -> Value | None:
        """The result of a method of a container."""
        family, given, nothing = owner.family, node.args, self.literal(self.at(node, "none"), None)
        if family not in (Family.SEQUENCE, Family.RECORD, Family.SET, Family.MAP):
            return None
        if node.keywords and (name != "sort" or [each.arg for each in node.keywords] != ["reverse"]):
            return None
        self.use(*(self.value(each.value) for each in node.keywords))
        if name == "copy" and not given and family is not Family.RECORD:
            return self._copy(node, owner)
        if "array" in owner.facts.kinds:
            if name == "tolist" and not given:
                return self.copied(node, owner, "list")
            is_summary = name in ("sum", "max", "min", "any", "all") and not given
            return self.summary(node, name, self.items_of(owner)) if is_summary else None
        if name == "clear" and not given:
            self.note(Act.CHANGE, owner)
            return self.irregular(owner) and nothing
        if family is Family.SET:
            return self._of_set(node, owner, name, given, nothing)
        if family is Family.MAP:
            return self._of_map(node, owner, name, given, nothing)
        return self._of_list(node, owner.as_sequence(), name, given, nothing)

    def _of_list(self, node: ast.Call, owner: Value, name: str, given: list[ast.expr], nothing: Value) -> Value | None:
        match name, given:
            case "append", [item]:
                owner[ITEM].join(self.value(item))
                self.note(Act.APPEND, self.being_built(node, owner))
                return nothing if self.is_filled_later(node) else self.irregular(owner) and nothing
            case "extend", [other] if not isinstance(other, ast.GeneratorExp):
                self.note(Act.APPEND, self.extended(owner, self.value(other)))
                return nothing
            case "count" | "remove" | "index", [item]:
                self.member(item, self.value(item), owner, Act.CHANGE if name == "remove" else Act.READ)
                owner.facts.repeats.add(0)
                if name == "index" or len(owner[ITEM].facts.kinds & NUMBERS) > 1:
                    owner[ORDER].spoil(self.here)
                return self.irregular(owner) and nothing if name == "remove" else self.plain(node, "int")
            case "sort", []:
                self.note(Act.CHANGE, owner)
                return self.ranked(owner, owner[ORDER]) and nothing
            case "pop", [] | [_]:
                self.use(*map(self.value, given))
                self.note(Act.CHANGE, owner)
                self.irregular(owner).spoil(self.here)
                owner.facts.repeats.add(0)
                return owner[ITEM]
        return None

    def _of_set(self, node: ast.Call, owner: Value, name: str, given: list[ast.expr], nothing: Value) -> Value | None:
        if name in ("add", "discard", "remove") and len(given) == 1:
            owner = self.being_built(node, owner)
            self.member(given[0], self.value(given[0]), owner, Act.ADD if name == "add" else Act.CHANGE)
            return nothing
        if name in _MAKING_SETS:
            made = self.at(node).be(*owner.facts.kinds)
            return self.gathered(made, self.items_of(owner), *(self.items(each, 1) for each in given))
        if name in ("update", *_CHANGING_SETS):
            self.gathered(owner, *(self.items(each, 1) for each in given))
            self.note(Act.ADD if name == "update" else Act.CHANGE, owner)
            return nothing
        if name in ("issubset", "issuperset", "isdisjoint") and len(given) == 1:
            self.compared(self.items_of(owner).item.join(self.items(given[0], 1).item))
            return self.plain(node, "bool")
        return None

    def _of_map(self, node: ast.Call, owner: Value, name: str, given: list[ast.expr], nothing: Value) -> Value | None:
        if name in ("get", "setdefault", "pop") and len(given) in (1, 2):
            self.member(given[0], self.value(given[0]), owner, Act.READ if name == "get" else Act.CHANGE)
            return owner[ITEM].join(*([self.value(given[1])] if given[1:] else [nothing] * (name != "pop")))
        if name == "total" and not given:
            return self.summary(node, "sum", self.items_of(owner)._replace(item=owner[ITEM]))
        if name == "update" and len(given) == 1 and (items := self.items(given[0])).item.is_flat(0):
            self.note(Act.ADD, owner)  # only a Counter takes items that are no pairs
            is_labels = all(each.family is not Family.MAP for each in items.sources) and items.item.is_only(
                "int", "text"
            )
            is_counter = items.item.is_only("int") or not self.program.reach.names.isdisjoint(["Counter"])
            return self._counted(owner, given) and nothing if is_labels and is_counter else None
        return None

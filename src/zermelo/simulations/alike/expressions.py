"""Follow labels through expressions other than calls."""

import ast
import math
from contextlib import suppress
from typing import Any

from zermelo.model.reading.links import UNSET
from zermelo.simulations.alike.blocks import Rank, shifted
from zermelo.simulations.alike.liveness import Comprehension, names_in, read_in
from zermelo.simulations.alike.reader import Act, Items, Reader
from zermelo.simulations.alike.values import ITEM, KEY, NUMBERS, ORDER, Family, Mark, Value

_FOLDED_SYNTAX = (
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Name, ast.Constant, ast.Tuple, ast.List),
    *(ast.JoinedStr, ast.FormattedValue, ast.Call, ast.Subscript, ast.Slice, ast.comprehension, ast.GeneratorExp),
    *(ast.ListComp, ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)
FOLDED_FUNCTIONS = (range, len, list, tuple, str, chr, ord, int, abs, min, max, sum, sorted, bool, round)
SET_OPERATIONS = ast.BitOr | ast.BitAnd | ast.BitXor | ast.Sub
_LARGEST_FOLDED = 10**6


class Expressions(Reader):
    """Adds expressions to `Reader`. Subclasses supply calls, loops and idioms."""

    def call(self, node: ast.Call) -> Value:
        raise NotImplementedError

    def comprehension(self, node: Any) -> Value:
        raise NotImplementedError

    def idiom(self, node: ast.expr) -> Value | None:
        raise NotImplementedError

    def value(self, node: ast.expr) -> Value:
        """What an expression may be."""
        if node in self.stand_ins:
            return self.stand_ins[node].value
        outer, self.line = self.line, getattr(node, "lineno", self.line)
        value = self.folded(node) or self.idiom(node) or self._value(node)
        self.line = outer
        return value

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                return self.literal(self.at(node), constant)
            case ast.Name() | ast.Attribute() if (constant := self.known(node)) is not UNSET:
                return self.outside(self.at(node), constant)
            case ast.Name(name):
                return self._variable(node, name)
            case ast.Attribute(owner, name):
                return self.attribute(node, self.value(owner), name)
            case ast.Subscript(owner, index):
                return self.subscript(node, self.value(owner), index)
            case ast.Call():
                return self.call(node)
            case ast.BinOp(left, operation, right):
                return self.binary(node, self.value(left), operation, self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                self.test(operand)
                return self.plain(node, "bool")
            case ast.UnaryOp(_, operand):
                value = self.value(operand)
                return self.arithmetic(node, value, ast.Sub(), value)
            case ast.BoolOp(_, operands):
                values = [*map(self.value, operands)]
                for each in values[:-1]:
                    self.truth(each)
                return self.at(node).join(*values)
            case ast.IfExp(test, first, second):
                self.test(test)
                return self.at(node).join(self.value(first), self.value(second))
            case ast.Compare(left, relations, others):
                values = [*map(self.value, (left, *others))]
                return self._compare(node, [left, *others], values, relations)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return self._display(node, items)
            case ast.Dict(keys, items) if None not in keys:
                return self._dict(node, keys, items)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self.comprehension(node)
            case ast.GeneratorExp():  # it may run at any time
                self.frame.exposed.update(each.id for each in names_in(node))
        return self.unknown(node)

    def unknown(self, node: ast.AST) -> Value:
        """Any other syntax uses all that is in it."""
        if isinstance(node, ast.Lambda | ast.GeneratorExp | ast.FunctionDef):
            self.loses_turn |= any(self.variables.get(each.id) is self.turn for each in names_in(node))
            is_pure = not any(isinstance(each, ast.Call | ast.stmt) for each in ast.walk(node))
            self.trusts_constants &= is_pure
            self.note(Act.UNKNOWN)
            return self.opaque(node)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr) and not isinstance(getattr(child, "ctx", None), ast.Store):
                self.use(self.value(child))
        return self.plain(node, "text") if isinstance(node, ast.JoinedStr | ast.FormattedValue) else self.opaque(node)

    def _variable(self, node: ast.Name, name: str) -> Value:
        binding = self.variables.get(name)
        self.loses_turn |= binding is self.turn
        if binding is None or binding is self.turn:
            return self.opaque(node)
        is_fixed = self.frame.bound[name] == 1 and binding.value.constant is not UNSET
        if name in self.frame.exposed and not is_fixed:
            return self.opaque(node)
        return self.mention(node, binding.value)

    def folded(self, node: ast.expr) -> Value | None:
        """The value of an expression of constants, unless it is an empty or repeated list, which will be filled."""
        is_filled = (
            isinstance(node, ast.BinOp) and type(node.op) is ast.Mult and ast.List in map(type, (node.left, node.right))
        )
        if isinstance(node, ast.Name | ast.Constant | ast.GeneratorExp) or is_filled:
            return None
        names: dict[str, Any] = {}
        for each in ast.walk(node):
            is_called = isinstance(each, ast.Call) and any(self.known(each.func) is x for x in FOLDED_FUNCTIONS)
            is_large = isinstance(each, ast.Pow | ast.LShift) and not isinstance(node, ast.BinOp)
            if not isinstance(each, _FOLDED_SYNTAX) or is_large or (isinstance(each, ast.Call) and not is_called):
                return None
        for name in read_in(node):
            if (constant := self._constant_of(name)) is UNSET:
                return None
            names[name] = constant
        if (constant := self.evaluated(node, names)) is UNSET or (type(constant) is list and not constant):
            return None
        is_shared = isinstance(constant, list | dict | set) and not isinstance(
            node, ast.List | ast.BinOp | ast.Call | Comprehension
        )
        value = self.at(node, "folded")
        is_flat = not isinstance(constant, list | tuple) or all(map(self.kind_of, constant))
        is_record = isinstance(node, ast.Tuple) and len({*map(type, constant)}) > 1
        return None if is_shared or is_record or not is_flat else self.literal(value, constant)

    def _constant_of(self, name: str) -> Any:
        if (binding := self.variables.get(name)) is not None:
            is_followed = name not in self.frame.exposed or self.frame.bound[name] == 1
            return binding.value.constant if is_followed else UNSET
        constant = self.known(ast.Name(name))
        if any(constant is each for each in FOLDED_FUNCTIONS):
            return constant
        return UNSET if constant is UNSET else self.outside(self.at(self.frame.tree, name), constant).constant

    def constant_in(self, node: ast.expr) -> Any:
        """What a literal or a name always is, whatever its value has been joined to. Else `UNSET`."""
        return (
            self._constant_of(node.id)
            if isinstance(node, ast.Name)
            else node.value
            if isinstance(node, ast.Constant)
            else UNSET
        )

    def evaluated(self, node: ast.expr, names: dict[str, Any]) -> Any:
        """The result of some syntax, given its names; `UNSET` if it fails, as it then would in play."""
        key = (
            node,
            *sorted(
                (name, id(each) if isinstance(each, list | set | dict) else repr(each)) for name, each in names.items()
            ),
        )
        if key not in self.memo:
            self.memo[key] = UNSET
            sizes = [abs(x) if type(x) is int else len(x) if type(x) is range else 0 for x in names.values()]
            sizes += [abs(x.value) for x in ast.walk(node) if isinstance(x, ast.Constant) and type(x.value) is int]
            loops = any(isinstance(each, Comprehension | ast.Pow | ast.LShift | ast.Mult) for each in ast.walk(node))
            loops |= any(names.get(each.id) in (list, tuple, sum, sorted, min, max) for each in names_in(node))
            if not loops or max(sizes, default=0) <= _LARGEST_FOLDED:
                with suppress(Exception):
                    code = compile(ast.fix_missing_locations(ast.Expression(node)), "", "eval")
                    self.memo[key] = eval(code, {"__builtins__": {}, **names})
        return self.memo[key]

    def _computed(self, node: ast.AST, syntax: ast.expr, *operands: Value) -> Value | None:
        """The result of an operation on `a` and `b`, if the operands are constant numbers."""
        constants = [each.constant for each in operands]
        if any(each is UNSET or not self.kind_of(each) for each in constants):
            return None
        syntax = self.memo.setdefault((node, ast.dump(syntax)), syntax)
        result = self.evaluated(syntax, dict(zip("ab", constants, strict=False)))
        return None if result is UNSET else self.literal(self.at(node, "folded"), result)

    def test(self, node: ast.expr) -> Any:
        """Follow an expression of which only the truth is used. Returns that truth if it is constant, or `UNSET`."""
        if isinstance(node, ast.BoolOp):
            for operand in node.values:
                if (truth := self.test(operand)) is isinstance(node.op, ast.Or) or truth is UNSET:
                    break
            for later in node.values[node.values.index(operand) + 1 :] if truth is UNSET else ():
                self.test(later)
            return truth
        self.truth(value := self.value(node))
        return UNSET if value.constant is UNSET else bool(value.constant)

    def truth(self, value: Value) -> None:
        if value.family in (Family.SCALAR, Family.NOTHING):
            value.read_to(1).facts.splits.add(frozenset({(0, "false"), ("", "false"), (None, "false")}))
        elif value.family is Family.OPAQUE or "array" in value.facts.kinds:
            self.use(value)
        else:
            self.note(Act.READ, value)

    def arithmetic(self, node: ast.AST, left: Value, operation: ast.operator, right: Value) -> Value:
        kinds = (left.facts.kinds | right.facts.kinds) - {"none"}
        self.use(left, right)
        if not left.facts.kinds or not right.facts.kinds:
            return self.at(node).mark(Mark.VARIES)
        if not kinds <= NUMBERS or isinstance(operation, ast.MatMult):
            return self.plain(node, "text") if kinds == {"text"} else self.opaque(node)
        if "real" in kinds or "float" in kinds or isinstance(operation, ast.Div):
            return self.plain(node, "real" if "real" in kinds else "float")
        if isinstance(operation, ast.Pow) and not (type(right.constant) is int and right.constant >= 0):
            self.plain(node, "float")
        if "bool" in left.facts.kinds & right.facts.kinds and isinstance(
            operation, ast.BitOr | ast.BitAnd | ast.BitXor
        ):
            self.plain(node, "bool")
            return self.at(node) if kinds == {"bool"} else self.plain(node, "int")
        return self.plain(node, "int")

    def binary(self, node: ast.AST, left: Value, operation: ast.operator, right: Value) -> Value:
        if computed := self._computed(node, ast.BinOp(_A, operation, _B), left, right):
            return computed
        made, families = self.at(node), {left.family, right.family}
        if isinstance(operation, ast.Add | ast.Sub) and self._is_shift(made, left, right.constant):
            return self._shift(made, left, right.constant if isinstance(operation, ast.Add) else -right.constant)
        if isinstance(operation, ast.Add) and _is_count(left) and type(right.constant) is int and right.constant >= 0:
            self.carried(left, made)
            return made.be(*left.facts.kinds).as_count(self.here)
        is_list = [x.family in (Family.SEQUENCE, Family.RECORD) and "array" not in x.facts.kinds for x in (left, right)]
        if Family.NOTHING in families and not families & {Family.SCALAR, Family.OPAQUE}:
            return made.mark(Mark.VARIES)
        if families == {Family.SET} and isinstance(operation, SET_OPERATIONS):
            return self.gathered(made.be(*left.facts.kinds), self.items_of(left), self.items_of(right))
        if all(is_list) and isinstance(operation, ast.Add):
            self.extended(made.be(*left.as_sequence().facts.kinds & {"list", "tuple"}), left)
            return self.extended(made, right)
        if isinstance(operation, ast.Mult) and any(is_list) and Family.SCALAR in families:
            row, times = (left, right) if is_list[0] else (right, left)
            made.be(*row.as_sequence().facts.kinds & {"list", "tuple"})
            self.use(times)
            one = getattr(node, "left" if is_list[0] else "right", None)
            if len(getattr(one, "elts", ())) == 1 and type(times.constant) is int and row[ITEM].is_flat():
                made[ITEM].join(self.value(one.elts[0]))  # type: ignore[union-attr]
                made[ORDER].facts.lengths.add(max(times.constant, 0))
                return made if made[ITEM].is_flat() else made.lose(self.here)
            row.facts.repeats.add(0)
            return self.extended(made, row)
        return self.arithmetic(node, left, operation, right)

    def carried(self, value: Value, made: Value) -> None:
        """Note that a number is read through another, as through `c + 1` or `max(c, d)`.

        Lowering the number to a whole ceiling must leave the other as it was, or else at the ceiling or above it.
        """
        if _is_count(value) and made.is_only("int", "float"):
            value.as_count(self.here).read_to(*made.facts.ceilings)
        else:
            self.use(value)

    @staticmethod
    def _is_shift(made: Value, label: Value, amount: Any) -> bool:
        """A sum that may meet the label that it came from, as the next day does, is only arithmetic."""
        is_label = label.has(Mark.DRAWN) and not label.has(Mark.SHIFTED) and label.is_only("int")
        return type(amount) is int and is_label and not label.facts.fault and not made.facts.fault

    def _shift(self, made: Value, label: Value, shift: int) -> Value:
        constants = (frozenset({(each, None)}) for each in label.facts.literals.values())
        made.facts.splits.update(shifted(each, shift) for each in (*label.facts.splits, *constants))
        self.shifted.append((made, label, shift))
        return made.be("int").mark(Mark.DRAWN).mark(Mark.SHIFTED)

    def items_of(self, container: Value, repeats: int | None = 0) -> Items:
        """What a loop over a value goes through. `repeats` is what it reads of the repeats in a list."""
        family = container.family
        if family in (Family.SCALAR, Family.OBJECT, Family.OPAQUE):
            self.use(container.lose(self.here))
        elif family is Family.RECORD:
            container.as_sequence()
        self.note(Act.READ, container)
        container.facts.repeats.update({repeats} - {None})  # type: ignore[arg-type]
        container[ITEM].read_to(*[math.inf] * bool(repeats))  # which items are equal is read
        order, item, constant = container[ORDER], container[KEY if family is Family.MAP else ITEM], container.constant
        if family in (Family.SET, Family.MAP, Family.OPAQUE):
            return Items(item, self.irregular(container), None, (container,))
        if type(constant) is range:
            return Items(item, order, item if constant == range(len(constant)) else None, (container,))
        return Items(item, order, order, (container,))

    def extended(self, made: Value, other: Value) -> Value:
        """Note that a list gets all the items of another container."""
        items = self.items_of(other, None)
        other.facts.repeats |= made.facts.repeats
        made[ITEM].join(items.item)
        self.follows(self.irregular(made), items.order)
        return made

    def gathered(self, made: Value, *sources: Items) -> Value:
        """Note that a set, or the keys of a dict, get some items."""
        member = made[KEY if made.family is Family.MAP else ITEM]
        for items in sources:
            self.compared(member.join(items.item))
            self.follows(self.irregular(made), items.order)
            if len(member.facts.kinds & NUMBERS) > 1:  # of 1 and True, the first is kept
                items.order.spoil(self.here)
        self.irregular(made)
        return made

    def _display(self, node: Any, items: list[ast.expr]) -> Value:
        made = self.at(node)
        if isinstance(node, ast.Tuple) and ast.Starred not in map(type, items) and items:
            for at, each in enumerate(items):
                made[at].join(self.value(each))
            return made.be(len(items))
        made.be(type(node).__name__.lower())
        for each in items:
            if isinstance(each, ast.Starred):
                self.extended(made, self.value(each.value)).facts.repeats.update([1] * isinstance(node, ast.Set))
            else:
                made[ITEM].join(self.value(each))
        if isinstance(node, ast.Set):
            self.compared(made[ITEM])
        if not self.is_filled_later(node):
            self.irregular(made)
        return made

    def is_filled_later(self, node: ast.AST) -> bool:
        """Whether an empty list gets one item in each round of a loop, and is not read before."""
        raise NotImplementedError

    def _dict(self, node: ast.Dict, keys: list[Any], items: list[ast.expr]) -> Value:
        made = self.gathered(self.at(node).be("map"))
        for key, item in zip(keys, items, strict=True):
            self.compared(made[KEY].join(self.value(key)))
            made[ITEM].join(self.value(item))
        return made

    def _compare(self, node: ast.AST, sides: list[ast.expr], values: list[Value], relations: list[ast.cmpop]) -> Value:
        if not relations[1:] and (computed := self._computed(node, ast.Compare(_A, relations, [_B]), *values)):
            return computed
        if "array" in values[0].facts.kinds and not relations[1:] and values[1].family is Family.SCALAR:
            items, made = self.items_of(values[0]), self.at(node).be("array")
            self._relate(sides, items.item, relations[0], values[1])
            made[ITEM].be("bool").spoil(self.here)
            self.aligned(made, items)
            return made
        for at, relation in enumerate(relations):
            self._relate(sides[at : at + 2], values[at], relation, values[at + 1])
        is_truth = all(isinstance(each, ast.In | ast.NotIn | ast.Is | ast.IsNot) for each in relations)
        is_opaque = any(each.family is Family.OPAQUE for each in values)
        return self.opaque(node) if is_opaque and not is_truth else self.plain(node, "bool")

    def _relate(self, sides: list[ast.expr], left: Value, relation: ast.cmpop, right: Value) -> None:
        families = {left.family, right.family}
        if isinstance(relation, ast.In | ast.NotIn):
            self.member(sides[0], left, right, Act.READ).facts.repeats.add(1)
        elif isinstance(relation, ast.Is | ast.IsNot):
            for value, other in ((left, right), (right, left)):
                if other.constant is not None:
                    value.spoil(self.here)
                value.facts.splits.add(frozenset({(None, "none")}))
        elif isinstance(relation, ast.Eq | ast.NotEq) or families == {Family.SET}:
            constants = [each for each in map(self.constant_in, sides) if each is not UNSET]
            self.compared(left.join(right), *constants[:1])
        elif families <= {Family.SCALAR, Family.NOTHING} or Family.NOTHING not in families:
            for value, other, reaching in ((left, right, ast.GtE | ast.Lt), (right, left, ast.LtE | ast.Gt)):
                if type(bound := other.constant) in (int, float) and math.isfinite(bound) and _is_count(value):
                    value.read_to(math.ceil(bound) if isinstance(relation, reaching) else math.floor(bound) + 1)
                    (value if value.is_only("int") else value.as_count(self.here)).facts.splits.add(Rank(bound))
                else:
                    self.use(value)

    def member(self, key: ast.expr, value: Value, container: Value, act: Act, constant: str = "") -> Value:
        """Note that a value is looked for in a container, or put into it. Returns the container."""
        family = container.family
        if family in (Family.SCALAR, Family.OBJECT, Family.OPAQUE) or "array" in container.facts.kinds:
            self.use(value, container)
        elif family is not Family.NOTHING:
            self.compared(
                container.as_sequence()[KEY if family is Family.MAP else ITEM].join(value), self.constant_in(key)
            )
            self.note(act, container, key if family in (Family.SET, Family.MAP) else None, constant)
        return container

    def attribute(self, node: ast.AST, owner: Value, name: str, act: Act = Act.READ, constant: str = "") -> Value:
        """The attribute of an object, which is read or else set."""
        if owner.family is Family.NOTHING:
            return self.at(node)
        if owner.family is Family.OBJECT and not name.startswith("__"):
            kind = next(each for each in owner.facts.kinds if isinstance(each, type))
            default = getattr(kind, name, UNSET)
            if default is UNSET or self.kind_of(default):
                part = owner[f".{name}"]
                if default is not UNSET:
                    self.literal(part, default)
                self.note(act, owner[f"slot {name}"], getattr(node, "value", None), constant)
                return self.mention(node, part) if act is Act.READ else part
        if name == "size" and owner.is_only("array") and act is Act.READ:
            return self.size(node, owner)
        self.use(owner)
        self.note(Act.UNKNOWN)
        self.trusts_constants &= act is Act.READ
        return self.opaque(node)

    def size(self, node: ast.AST, container: Value) -> Value:
        """The result of `len`."""
        if container.family in (Family.SCALAR, Family.OBJECT, Family.OPAQUE):
            self.use(container)
        elif container.family is Family.SEQUENCE and (length := container[ORDER].length) is not None:
            return self.literal(self.at(node, "folded"), length)
        self.note(Act.READ, container)
        return self.plain(node, "int")

    def subscript(self, node: ast.AST, owner: Value, index: ast.expr, act: Act = Act.READ, constant: str = "") -> Value:
        """The item of a container, which is read or else set."""
        if isinstance(index, ast.Slice):
            return self._slice(node, owner, index, act)
        key, family = self.value(index), owner.family
        if act is Act.SET and owner.is_only("array") and key.facts.kinds in ({"array"}, {"list"}):
            key = self.items_of(key, 1).item if key[ITEM].is_only("int") else key  # several cells are set at once
        if (
            family is Family.RECORD
            and type(at := key.constant) is int
            and owner.width
            and abs(2 * at + 1) < 2 * owner.width
        ):
            return self.mention(node, owner[at % owner.width])
        if family is Family.MAP:
            is_added = act is Act.READ and owner.has(Mark.DEFAULTS)
            return self.member(index, key, owner, Act.CHANGE if is_added else act, constant)[ITEM]
        if family in (Family.SEQUENCE, Family.RECORD) and key.family in (Family.SCALAR, Family.NOTHING):
            order = owner.as_sequence()[ORDER].join(key).mark(Mark.NAMED)
            owner.facts.repeats.add(0)
            if None in order.facts.lengths:
                order.spoil(self.here)
            self.note(act, owner, index, constant)
            return owner[ITEM]
        if family is Family.NOTHING:
            return self.at(node)
        self.use(key, owner.lose(self.here))
        self.trusts_constants &= act is Act.READ
        return self.opaque(node)

    def _slice(self, node: ast.AST, owner: Value, index: ast.Slice, act: Act) -> Value:
        ends = [self.value(each) for each in (index.lower, index.upper, index.step) if each]
        self.use(*ends)
        if owner.family is Family.NOTHING:
            return self.at(node)
        if owner.family in (Family.SEQUENCE, Family.RECORD) and act is Act.READ and "array" not in owner.facts.kinds:
            if not ends:
                return self.copied(node, owner, *owner.as_sequence().facts.kinds & {"list", "tuple", "range"})
            owner.as_sequence()[ORDER].spoil(self.here)
            owner.facts.repeats.add(0)
            return self.extended(self.at(node).be(*owner.facts.kinds & {"list", "tuple", "range"}), owner)
        self.use(owner)
        self.trusts_constants &= act is Act.READ
        return self.opaque(node)

    def copied(self, node: ast.AST, other: Value | Items, *kinds: Any) -> Value:
        """A new list with the items of a container or of a loop."""
        made = self.at(node).be(*kinds)
        items = other if isinstance(other, Items) else self.items_of(other, None)
        if isinstance(other, Value):
            other.facts.repeats |= made.facts.repeats
        made[ITEM].join(items.item)
        self.aligned(made, items)
        return made


def _is_count(value: Value) -> bool:
    return value.is_only("int", "float")


_A, _B = ast.Name("a", ast.Load()), ast.Name("b", ast.Load())

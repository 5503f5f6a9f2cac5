"""Show from the syntax that a dict is a memo: each value depends on its key alone, and a hit looks just like a miss.

The known shapes are `memo.setdefault(key, value)`, and a test followed by a *filling*, the code that runs on a miss:

    if key not in memo: ...          if key in memo: return memo[key]      try: return memo[key]
    value = memo.get(key)            ...                                   except KeyError: ...
    if value is None: ...

A filling may read the parts of the key, its own variables, and globals, which `state.py` holds to be constant.
"""

import ast
from collections.abc import Sequence

from zermelo.model.reading.uses import VERBS, Syntax, locals_in

_NUMBER_TYPES = {"bool", "int", "float", "Fraction", "Decimal", "Integral", "Rational"}


def is_memo(syntax: Syntax, uses: Sequence[ast.expr], constants: set[str]) -> bool:
    """Whether `uses`, which are all the uses of a dict, make a memo. The local variables `constants` never vary."""
    name, scope = ast.unparse(uses[0]), syntax.scope_of(uses[0])
    if any(ast.unparse(each) != name or syntax.scope_of(each) is not scope for each in uses):
        return False
    keys = [_key_of(syntax, each) for each in uses if not _is_handed_to_itself(syntax, each)]
    if not keys or None in keys or len({ast.unparse(each) for each in keys if each}) > 1:
        return False
    assert keys[0] is not None
    memo = _Memo(syntax, name, keys[0], constants)
    parents = [syntax.parents[each] for each in uses]
    stores = [each for each in parents if isinstance(each, ast.Subscript) and not isinstance(each.ctx, ast.Load)]
    defaults = [syntax.parents[each] for each in parents if getattr(each, "attr", "") == "setdefault"]
    tests = [each for each in parents if isinstance(each, ast.Compare) or getattr(each, "attr", "") == "get"]
    if defaults:
        return len(keys) == 1 and isinstance(call := defaults[0], ast.Call) and memo.is_determined(call.args[1:], None)
    reads = [each for each in parents if isinstance(each, ast.Subscript) and each not in stores]
    if len(tests) > 1 or not stores or not (tests or reads):
        return False
    first = tests[0] if tests else min(reads, key=lambda each: each.lineno)
    return all(each.lineno >= getattr(first, "lineno", 0) for each in reads) and memo.is_filled_after(first, stores)


def key_syntax(syntax: Syntax, uses: Sequence[ast.expr]) -> set[ast.AST]:
    """All the syntax of a memo's keys, with the assignments to a variable that is the key."""
    keys: list[ast.AST] = [key for use in uses if (key := _key_of(syntax, use))]
    named = [use for key in keys if isinstance(key, ast.Name) for use in syntax.named[key.id]]
    keys += [syntax.parents[use] for use in named if isinstance(use.ctx, ast.Store)]
    return {node for each in keys if isinstance(each, ast.expr | ast.Assign) for node in ast.walk(each)}


def may_tell_equal_keys_apart(syntax: Syntax, in_key: set[ast.AST]) -> bool:
    """Whether a function may treat 1, 1.0 and True differently, though a dict has one entry for the three."""
    for node, parent in syntax.parents.items():
        match None if node in in_key else node:
            case ast.Call(func=ast.Name(id="isinstance"), args=[_, kinds]) | ast.MatchClass(cls=kinds):
                if any(getattr(each, "id", getattr(each, "attr", "")) in _NUMBER_TYPES for each in ast.walk(kinds)):
                    return True
            case ast.Name(id="type" | "repr" | "str" | "format") | ast.Attribute(attr="__class__" | "format"):
                if not isinstance(parent, ast.arg | ast.AnnAssign) and _may_be_used(syntax, node):
                    return True
            case ast.FormattedValue() if _may_be_used(syntax, node):
                return True
            case ast.Constant(value=bool()) if isinstance(parent, ast.Compare):
                if any(isinstance(each, ast.Is | ast.IsNot) for each in parent.ops):
                    return True
            case ast.MatchSingleton(value=bool()):
                return True
    return False


def _may_be_used(syntax: Syntax, text: ast.AST) -> bool:
    """False for text that is only printed or said, or is the message of an error."""
    while not isinstance(text, ast.stmt | ast.Lambda):
        if isinstance(text, ast.Call) and getattr(text.func, "attr", "") == "say":
            return False
        text = syntax.parents[text]
    return not isinstance(text, ast.Raise | ast.Assert) and not syntax.is_only_printed(text)


def is_set_once(syntax: Syntax, name: str) -> bool:
    """Whether a function opens with `if name is None: name = value`, where the value depends on no local variable."""
    body = syntax.tree.body if isinstance(syntax.tree.body, list) else []
    working = [each for each in body if not isinstance(each, ast.Global | ast.Nonlocal)]
    first = next(iter(working[isinstance(getattr(next(iter(working), None), "value", None), ast.Constant) :]), None)
    if not isinstance(first, ast.If) or ast.unparse(first.test) != f"{name} is None" or first.orelse:
        return False
    stores = [each for each in syntax.named[name] if not isinstance(each.ctx, ast.Load)]
    if len(stores) != 1 or first.body != [syntax.parents[stores[0]]] or not isinstance(first.body[0], ast.Assign):
        return False
    return _Memo(syntax, name, ast.Constant(None), set()).is_determined([first.body[0].value], None)


def _key_of(syntax: Syntax, use: ast.expr) -> ast.expr | None:
    match parent := syntax.parents[use]:
        case ast.Subscript(value=value, slice=key) if value is use:
            return key
        case ast.Compare(left=key, ops=[ast.In() | ast.NotIn()]) if key is not use:
            return key
        case ast.Attribute(attr="get" | "setdefault"):
            arguments = getattr(syntax.parents[parent], "args", [])
            return arguments[0] if len(arguments) == (1 if parent.attr == "get" else 2) else None
    return None


def _is_handed_to_itself(syntax: Syntax, use: ast.expr) -> bool:
    """Whether a use is the `memo` of `fib(n - 1, memo)`, inside `def fib(n, memo={})`."""
    call, names = syntax.parents[use], [each.arg for each in syntax.tree.args.args]
    if isinstance(call, ast.keyword):
        name, call = call.arg, syntax.parents[call]
    else:
        name = dict(zip(getattr(call, "args", ()) if isinstance(call, ast.Call) else (), names, strict=False)).get(use)
    is_itself = isinstance(call, ast.Call) and syntax.value_of(call.func) is syntax.function
    return is_itself and name == getattr(use, "id", "")


class _Memo:
    def __init__(self, syntax: Syntax, name: str, key: ast.expr, constants: set[str]) -> None:
        self._syntax = syntax
        self._entry = ast.unparse(ast.Subscript(ast.Name(name), key))
        self._parts = {name, *constants, *self._parts_of(key)}

    def _parts_of(self, key: ast.expr) -> set[str]:
        """The expressions that a key settles: itself, the items of a tuple, and what a variable was just set to."""
        parts = {ast.unparse(key)}
        if isinstance(key, ast.Tuple):
            parts.update(*map(self._parts_of, key.elts))
        elif isinstance(key, ast.Name) and len(bindings := self._bindings(key.id)) == 1:
            made = self._syntax.parents[bindings[0]]
            is_argument = any(getattr(each, "arg", None) == key.id for each in self._syntax.parents)
            if isinstance(made, ast.Assign) and made.lineno < key.lineno and not is_argument:
                names = [each.id for each in ast.walk(made.value) if isinstance(each, ast.Name)]
                if all(each.lineno < made.lineno for name in names for each in self._bindings(name)):
                    parts |= self._parts_of(made.value)
        return parts

    def _bindings(self, name: str) -> list[ast.Name | ast.Attribute]:
        return [each for each in self._syntax.named.get(name, ()) if not isinstance(each.ctx, ast.Load)]

    def is_filled_after(self, test: ast.AST, stores: list[ast.Subscript]) -> bool:
        """Whether the first look into the memo opens a known shape, whose filling holds all the `stores`."""
        statement = test
        while not isinstance(statement, ast.stmt):
            statement = self._syntax.parents[statement]
        around, following = self._syntax.parents[statement], self._following(statement)
        result, missed = None, None  # the variable that takes the value; the text of a test for a miss or a hit
        if isinstance(around, ast.Try) and around.body == [statement] and isinstance(test, ast.Subscript):
            handler = around.handlers[0] if len(around.handlers) == 1 and not around.orelse + around.finalbody else None
            if handler is None or getattr(statement, "value", None) is not test:
                return False
            if isinstance(statement, ast.Return):
                return self._returns([*handler.body, *self._following(around)], around, stores)
            return isinstance(statement, ast.Assign) and self._fills(
                handler.body, ast.unparse(statement.targets[0]), stores
            )
        if isinstance(statement, ast.Assign) and statement.value is self._syntax.parents[test] and following:
            result, statement, following = ast.unparse(statement.targets[0]), following[0], following[1:]
            missed = {f"{result} is None": True, f"{result} is not None": False}
        elif isinstance(test, ast.Compare):
            missed = {ast.unparse(test): isinstance(test.ops[0], ast.NotIn)}
        if not isinstance(statement, ast.If) or not missed or ast.unparse(statement.test) not in missed:
            return False
        if missed[ast.unparse(statement.test)]:
            return not statement.orelse and self._fills(statement.body, result, stores)
        is_returned = [ast.unparse(each) for each in statement.body] == [f"return {result or self._entry}"]
        return is_returned and self._returns([*statement.orelse, *following], statement, stores, result)

    def _following(self, statement: ast.AST) -> list[ast.stmt]:
        blocks = [each for _, each in ast.iter_fields(self._syntax.parents[statement]) if isinstance(each, list)]
        return next((block[block.index(statement) + 1 :] for block in blocks if statement in block), [])

    def _fills(self, filling: list[ast.stmt], result: str | None, stores: list[ast.Subscript]) -> bool:
        """Whether a filling does nothing but set the entry, and the variable `result` to the same value."""
        nodes = [node for each in filling for node in ast.walk(each)]
        if any(isinstance(each, ast.Return | ast.Break | ast.Continue) for each in nodes) or {*stores} - {*nodes}:
            return False
        is_result_set = result is None or result in self._stored_by(filling[-1])
        is_plain = all(isinstance(self._syntax.parents[each], ast.Assign) for each in stores)
        return is_plain and is_result_set and self.is_determined(filling, result)

    def _returns(
        self, filling: list[ast.stmt], test: ast.stmt, stores: list[ast.Subscript], result: str | None = None
    ) -> bool:
        """Whether a filling is the rest of its function, and returns at once each value that it stores."""
        nodes = {node for each in filling for node in ast.walk(each)}
        if not isinstance(self._syntax.parents[test], ast.FunctionDef) or {*stores} - nodes:
            return False
        for statement in (self._syntax.parents[each] for each in stores):
            last = statement
            while not self._following(last) and isinstance(self._syntax.parents[last], ast.If):
                last = self._syntax.parents[last]
            after = [ast.unparse(each) for each in self._following(last)[:1]]
            if not any(after == [f"return {each}"] for each in self._stored_by(statement)):
                return False
        return self.is_determined(filling, result)

    def _stored_by(self, statement: ast.AST) -> list[str]:
        """The expressions that have the entry's value once an assignment to the entry is done."""
        if not isinstance(statement, ast.Assign) or self._entry not in map(ast.unparse, statement.targets):
            return []
        named = [statement.value] if isinstance(statement.value, ast.Name | ast.Constant) else []
        return [ast.unparse(each) for each in (*statement.targets, *named)]

    def is_determined(self, filling: Sequence[ast.AST], result: str | None) -> bool:
        """Whether code reads no local variable but the key's parts and its own, and leaves only `result` behind."""
        inside = {node for each in filling for node in ast.walk(each)}
        bound = {each.id for each in inside if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)}
        bound |= {each.arg for each in inside if isinstance(each, ast.arg)}
        arguments = {each.arg for each in self._syntax.parents if isinstance(each, ast.arg) and each not in inside}
        variables = locals_in(self._syntax.tree)
        if bound & arguments or any(set(self._syntax.named.get(name, ())) - inside for name in bound - {result}):
            return False
        pending = list(filling)
        for node in pending:  # grows as it goes
            if isinstance(node, ast.expr) and ast.unparse(node) in self._parts:
                if any(getattr(each, "attr", "") in VERBS for each in ast.walk(node)):
                    return False  # a second roll is not the roll in the key
            elif isinstance(node, ast.Yield | ast.YieldFrom | ast.Await) or (
                isinstance(node, ast.Name) and node.id in variables - bound
            ):
                return False
            else:
                pending += ast.iter_child_nodes(node)
        return True

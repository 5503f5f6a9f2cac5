"""Tell whether the rounds of a loop can be played in any order, with the same chances of the same results."""

import ast
from collections.abc import Callable, Collection, Iterator
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.simulations.alike.liveness import Names, names_in, read_in, stored_in
from zermelo.simulations.alike.reader import Access, Act, Binding
from zermelo.simulations.alike.values import NUMBERS, SEQUENCES, Facts, Family, Value


def changed_by(accesses: list[Access]) -> dict[Facts, Value]:
    """The containers that some accesses change."""
    return {each.container.facts: each.container for each in accesses if each.container and each.act is not Act.READ}


def accesses_commute(accesses: list[Access], own: Binding | None) -> bool:
    """Whether each container that is changed is only touched at the round's `own` key, or in one way that commutes."""
    if any(each.act is Act.UNKNOWN for each in accesses):
        return False
    for facts in changed_by(accesses):
        touching = [each for each in accesses if each.container and each.container.facts is facts]
        ways = {(each.act, each.constant) for each in touching}
        is_own = own is not None and all(each.key is own for each in touching) and _are_cells_apart(facts, own.value)
        if not is_own and (len(ways) > 1 or touching[0].act is Act.CHANGE):
            return False
    return True


def _are_cells_apart(container: Facts, key: Value) -> bool:
    """Whether keys that differ have different cells. `1` and `True` do not, nor do a list's last index and -1."""
    if container.kinds & SEQUENCES:
        splits = [each for each in key.facts.splits if isinstance(each, range | frozenset)]
        labels = [x for each in splits for x in ([each.start] if isinstance(each, range) else dict(each))]
        return not key.facts.fault and not any(
            type(x) is int and x < 0 for x in (*labels, *key.facts.literals.values())
        )
    if not container.kinds:  # an attribute
        return key.family is Family.OBJECT
    return all(each.is_flat() and len(each.facts.kinds & NUMBERS) <= 1 for each in key.reached())


def accumulates(loop: ast.For, name: str, value: Value, known: Callable[[ast.AST], Any]) -> bool:
    """Whether a variable is only added to, raised, lowered or set to one constant, and is not read meanwhile."""
    forms, mentions = set(), set[ast.AST]()
    for node in (each for statement in loop.body for each in ast.walk(statement)):
        if node not in mentions and (found := _accumulation(node, name, value, known)):
            forms.add(found[0])
            mentions.update(found[1])
    if forms == {"True"}:
        mentions.update(each.test for each in ast.walk(loop) if _leaving_flag(each) == name)  # type: ignore[attr-defined]
    return len(forms) == 1 and all(each in mentions for each in names_in(*loop.body) if each.id == name)


def _accumulation(node: ast.AST, name: str, value: Value, known: Any) -> tuple[str, list[ast.AST]] | None:
    """The form of a statement that accumulates, and its mentions of the variable."""
    match node:
        case ast.AugAssign(ast.Name(id) as target, operation) if id == name:
            return (form := _form(operation, value)) and (form, [target])  # type: ignore[return-value]
        case ast.Assign([ast.Name(id) as target], ast.Constant(constant)) if id == name:
            return repr(constant), [target]
        case ast.Assign([ast.Name(id) as target], ast.BinOp(ast.Name(old) as first, operation)) if id == old == name:
            return (form := _form(operation, value)) and (form, [target, first])  # type: ignore[return-value]
        case ast.Assign([ast.Name(id) as target], ast.Call(function, [_, _] as pair, [])) if id == name:
            own = [each for each in pair if getattr(each, "id", "") == name][:1]
            if own and value.is_ranked() and (called := known(function)) in (max, min):
                return called.__name__, [target, *own]
        case ast.If(
            ast.Compare(new, [relation], [ast.Name(old) as last]),
            [ast.Assign([ast.Name(id) as target], same) as line],
            [],
        ):
            is_pure = not any(isinstance(each, ast.Call | ast.NamedExpr) for each in ast.walk(new))
            is_best = id == old == name and ast.dump(new) == ast.dump(same) and is_pure and value.is_ranked()
            if is_best and isinstance(relation, ast.Gt | ast.GtE | ast.Lt | ast.LtE):
                return "max" if isinstance(relation, ast.Gt | ast.GtE) else "min", [last, target, line]
    return None


def _form(operation: ast.operator, value: Value) -> str | None:
    is_number = value.is_only(*NUMBERS - {"bool"})
    if is_number and isinstance(operation, ast.Add | ast.Sub):
        return "Add"
    is_joined = isinstance(operation, ast.Add) and value.is_only("list", "tuple", 1)  # type: ignore[arg-type]
    is_logic = isinstance(operation, ast.BitOr | ast.BitAnd) and (value.family is Family.SET or value.is_only("bool"))
    return type(operation).__name__ if is_joined or is_logic or (is_number and type(operation) is ast.Mult) else None


def _leaving_flag(node: ast.AST) -> str | None:
    """The variable in `if found: break`."""
    match node:
        case ast.If(ast.Name(name), [ast.Break()], []):
            return name
    return None


def exits_of(loop: ast.For) -> list[ast.stmt]:
    """The statements by which a loop may be left early."""

    def inside(statements: list[ast.stmt], is_nested: bool) -> Iterator[ast.stmt]:
        for node in statements:
            if isinstance(node, ast.Return) or (isinstance(node, ast.Break) and not is_nested):
                yield node
            elif isinstance(node, ast.If | ast.For | ast.While):
                yield from inside(node.body, is_nested or not isinstance(node, ast.If))
                yield from inside(node.orelse, is_nested)

    return list(inside(loop.body, False))


def leaves_alike(loop: ast.For, exits: list[ast.stmt], live_after: Names, carried: Collection[str]) -> bool:
    """Whether the variables that are read later are the same whichever round leaves the loop."""
    stored, inside = stored_in(loop.target, *loop.body), [x for each in loop.body for x in ast.walk(each)]
    if any(isinstance(each, ast.Raise | ast.Assert) for each in inside):
        return False
    if any(isinstance(each, ast.Return) for each in exits):
        return len({ast.dump(each) for each in exits}) == 1 and not read_in(exits[0]) & stored
    kept = stored & live_after | {flag for each in inside if (flag := _leaving_flag(each)) and flag in carried}
    runs, settings, flagged = set(), set[ast.AST](), {}
    blocks = [
        loop.body,
        *(getattr(x, part, []) for x in inside if isinstance(x, ast.stmt) for part in ("body", "orelse")),
    ]
    for block in blocks:
        run: dict[str, str] = {}
        for node in (*block, ast.Pass()):
            match node:
                case ast.Assign([ast.Name(name) as target], ast.Constant(constant)):
                    run |= {name: repr(constant)} if name in kept else {}
                    settings.add(target)
                    continue
                case ast.If(_, [leaving]) if flag := _leaving_flag(node):
                    flagged[leaving] = flag if flag in carried else None
            if run or (node in exits and not flagged.get(node)):
                runs.add(frozenset(run.items()))
            run = {}
    if len(runs) > 1 or any(x.id in kept and x not in settings for x in names_in(loop) if type(x.ctx) is not ast.Load):
        return False
    flags = {flagged[each] for each in exits if flagged.get(each)}
    # A flag that the user has set beforehand would end the loop after one round, with the other variables as they were.
    return all(kept <= {flag} or str(flag).startswith(MADE_UP) for flag in flags)

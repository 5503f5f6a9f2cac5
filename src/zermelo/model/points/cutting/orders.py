"""Find the variables whose order nothing reads, so that ways which filled them in different orders merge.

Such a list is called a hand, as of cards, and is kept sorted. `reading/orders.py` lists the uses that see no order.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from zermelo.model.points.cutting.flow import Flow, reached
from zermelo.model.points.cutting.names import TURN, is_variable, load
from zermelo.model.reading.orders import VIEWS, Form, Uses
from zermelo.model.reading.traits import last_name

_BY_KEY = ("get", "add", "discard", "remove", "update", "setdefault", "issubset", "issuperset")
_COMPARING = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__")


def uses_in(flow: Flow, shown: Collection[str] = ()) -> Uses:
    """The uses in all the syntax that the rules run."""
    blocks = reached(flow.entry, True)
    nodes = [node for block in blocks for node in block.syntax() if isinstance(node, ast.AST)]
    tests = [block.test for block in blocks if block.test is not None]
    return Uses([*nodes, *flow.functions.values()], flow.namespace, flow.effects, tests, TURN, shown)


def shown_at_choices(flow: Flow, is_read: Callable[[str], bool]) -> set[str]:
    """The variables that are live at a choice, and whose names in the rules pass `is_read`."""
    live = {name for block in reached(flow.entry, True) if block.verb == "choose" for name in block.live}
    return {name for name in live if flow.labels.get(name) and is_read(flow.labels[name])}


def hands(flow: Flow, shown: Collection[str]) -> set[str]:
    """The variables that hold lists or tuples of the rules' own making, whose order nothing reads under any name."""
    uses = uses_in(flow, shown)
    found = {name for name in uses.stores if is_variable(name) and name not in flow.fields}
    found = {name for name in found if all(uses.is_own(each, found) for each in uses.stores[name])}
    found = {name for name in found if uses.ignores(name, Form.LIST)}
    while unsure := {name for name in found if not all(uses.is_own(each, found) for each in uses.stores[name])}:
        found -= unsure
    return {name for name in found if not all(isinstance(each, ast.Constant) for each in uses.stores[name])}


def in_any_order(flow: Flow, shown: Collection[str]) -> set[str]:
    """The variables whose order the rules cannot see, should they hold a set or a dict.

    `max`, `min` and `sorted` see the order of items that tie. So `flow` is changed to check, as it runs, that none can.
    """
    uses, traits = uses_in(flow), flow.effects.traits
    sets, made = uses.surely_made_by(set), uses.surely_made_by(set, dict, Counter, defaultdict)
    safe, ranked = set(uses.tests), list[tuple[ast.Call, str]]()
    for node in uses.nodes:
        match node:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [owner]):
                safe.add(id(owner))
            case ast.Compare(left, _, others) if not traits.defines(*_COMPARING):
                safe |= set(map(id, (left, *others)))
            case ast.Subscript(owner) | ast.UnaryOp(ast.Not(), owner) | ast.If(owner) | ast.While(owner):
                safe.add(id(owner))
            case ast.Call(ast.Attribute(ast.Name(owner), "choose" | "chance"), [ast.Name(name) as items]):
                if owner == TURN and name in sets and not traits.has_ranked_records:  # these verbs sort a set
                    safe.add(id(items))
            case ast.Call(ast.Attribute(owner, name)) if name in _BY_KEY or (name == "total" and not traits.has_floats):
                safe.add(id(owner))
            case ast.Call(ast.Attribute(ast.Name() as owner, view), [], []) if view in VIEWS and owner.id in made:
                if not traits.defines(*_COMPARING) and not traits.catching and uses.is_blind_to_ties(node, Form.MIXED):
                    safe.add(id(owner))
            case ast.Call(function, [items], []) if uses.is_one_of(function, len, sorted, max, min):
                is_view = isinstance(items, ast.Call) and getattr(items.func, "attr", "") in VIEWS
                owner = items.func.value if is_view else items  # type: ignore[attr-defined]
                if uses.is_one_of(function, len):
                    safe.add(id(owner))
                elif isinstance(owner, ast.Name) and owner.id in made:
                    are_counts = is_view and last_name(getattr(items, "func", items)) == "values"
                    if not traits.has_ranked_records or (are_counts and _counts(owner.id, uses)):
                        safe.add(id(owner))
                        ranked.append((node, owner.id))
    reads = (each for each in uses.nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load))
    seen = {each.id for each in reads if id(each) not in safe}
    found = flow.labels.keys() - seen - set(shown)
    waiting = {name for block in reached(flow.entry, True) if block.verb for name in block.live}
    for call, name in ranked:
        if name in found and name in waiting:
            call.args = [ast.copy_location(ast.Call(load("without_ties@"), call.args, []), call)]
            ast.fix_missing_locations(call)
    return found


def _counts(name: str, uses: Uses) -> bool:
    """Whether a dict is a Counter, or is read as in `counts.get(key, 0)`, so that its values are hardly records."""
    for node in uses.nodes:
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner), "get"), [_, ast.Constant(int())]) if owner == name:
                return True
    return name in uses.surely_made_by(Counter)

"""Replace a finished hand, a list whose order is never read, by the results that the rules will still ask of it.

While a dealer draws, all that is left to ask of the player's cards is `value(cards)`. So that result is worked out
early and kept in place of the cards, and ways whose hands have the same value merge.
"""

import ast
from typing import Any

from zermelo.model.points.cutting.flow import Block, Flow, Unset, find_live, reached
from zermelo.model.points.cutting.names import load, mentioned, store
from zermelo.model.points.cutting.orders import uses_in
from zermelo.model.reading.orders import Uses


def summarise(flow: Flow, hands: set[str]) -> None:
    """Change `flow` to keep `f(hand)` in place of each hand that is kept past a chance only for such calls."""
    for name in sorted(hands):
        uses, blocks = uses_in(flow), reached(flow.entry, True)
        names = _aliases(name, uses)
        closures = (each for each in uses.nodes if isinstance(each, ast.FunctionDef | ast.Lambda))
        if flow.effects.traits.kept_iterator or any(mentioned(each) & names for each in closures):
            continue
        calls = {block: _calls_in(block, name, names, uses) for block in blocks if name in block.live}
        whole = {block for block, found in calls.items() if found is None}
        while more := {block for block in calls.keys() - whole if whole.intersection(block.onward)}:
            whole |= more
        settled = [block for block in calls if block not in whole]
        if any(block.verb for block in settled):
            _replace(flow, name, blocks, {block: calls[block] or [] for block in settled})
            find_live(flow)


def _aliases(name: str, uses: Uses) -> set[str]:
    pairs = [{target, *_passed_on(each)} for target, values in uses.stores.items() for each in values]
    found = {name}
    while more := set().union(*(pair for pair in pairs if pair & found)) - found:
        found |= more
    return found


def _passed_on(value: ast.AST | None) -> list[str]:
    """The variables of which an expression may give the very list, as `a` and `a or b` do."""
    if isinstance(value, ast.BoolOp):
        return [name for each in value.values for name in _passed_on(each)]
    return [value.id] if isinstance(value, ast.Name) else []


def _calls_in(block: Block, name: str, aliases: set[str], uses: Uses) -> list[Any] | None:
    """The calls that only read a hand, or None if the block does more with it, or a chooser may be shown it."""
    if block.verb == "choose" or not all(isinstance(each, ast.AST | Unset) for each in block.statements):
        return None
    nodes = [each for top in block.syntax() if isinstance(top, ast.AST) for each in ast.walk(top)]
    calls = [each for each in nodes if isinstance(each, ast.Call) and len(each.args) == 1 and not each.keywords]
    calls = [each for each in calls if getattr(each.args[0], "id", "") == name and uses.summarises(each)]
    mentions = sum(isinstance(each, ast.Name) and each.id in aliases for each in nodes)
    is_unset = any(isinstance(each, Unset) and name in each.names for each in block.statements)
    return calls if mentions == len(calls) and not is_unset else None


def _replace(flow: Flow, name: str, blocks: list[Block], settled: dict[Block, list[Any]]) -> None:
    summaries: dict[str, str] = {}  # the variable for each function
    for call in (each for calls in settled.values() for each in calls):
        if (function := call.func.id) not in summaries:
            summaries[function] = f"#{len(flow.labels)}"
            flow.labels[summaries[function]] = ""
        call.func, call.args = load("told@"), [call.func, load(summaries[function])]
        ast.fix_missing_locations(call)
    for block in (each for each in blocks if each not in settled):
        for index, following in enumerate(block.onward):
            if following in settled:
                block.onward[index] = between = Block(following.line, onward=[following])
                for function, variable in summaries.items():
                    made = ast.Assign([store(variable)], ast.Call(load("summary@"), [load(function), load(name)], []))
                    made.lineno = made.end_lineno = following.line
                    between.statements.append(ast.fix_missing_locations(made))

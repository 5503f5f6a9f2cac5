"""Keep only what can still be read of a *history*: a local list or string that grows at its end, such as all the flips.

`trimming.py` drops the old items of a history of which only the end and some totals are read. `late_draws.py` takes a
history of independent draws that is gone through once, and draws each item as it is read. Both know a list of uses
that are safe, and leave a variable with any other use alone. The other modules put more programs into
those forms; what they change is kept only if a history is then shortened.
"""

import ast
from copy import deepcopy

from zermelo.simulations.histories.from_the_end import index_from_the_end
from zermelo.simulations.histories.helpers import write_out_helpers
from zermelo.simulations.histories.late_draws import draw_late
from zermelo.simulations.histories.trimming import trim
from zermelo.simulations.histories.unnamed import arrays_as_lists, may_hide_history, name_histories
from zermelo.simulations.program import Source, own, parameters_of, replace_nodes

_UNFOLLOWED = ast.Try | ast.With | ast.Nonlocal | ast.Yield | ast.YieldFrom


def shorten_histories(source: Source) -> None:
    """Change a function's syntax so that its histories hold as little as they can."""
    tree = source.tree
    if any(isinstance(each, _UNFOLLOWED) for each in ast.walk(tree)):
        return
    replace_nodes(tree, {each: parts for each in own(tree) if (parts := _one_at_a_time(each))})
    shortened = _shorten(source, source.locals)
    if not any(may_hide_history(source, each) for each in own(tree) if isinstance(each, ast.Call)):
        return
    body, names = deepcopy(tree.body), set(source.locals)
    others = name_histories(source) | write_out_helpers(source) | arrays_as_lists(source)
    if more := _shorten(source, others - shortened):
        _shorten(source, names - shortened - more)  # such as a list that was joined into one of those
    else:
        tree.body, source.locals = body, names


def _shorten(source: Source, names: set[str]) -> set[str]:
    """Shorten those of some variables that are histories, and say which they are."""
    tree = source.tree
    enclosed = {getattr(each, "id", getattr(each, "arg", "")) for each in set(ast.walk(tree)) - set(own(tree))}
    ordered = sorted((names & source.locals) - set(parameters_of(tree)) - enclosed)
    for name in ordered:
        index_from_the_end(source, name)
    trimmed = {name for name in ordered if trim(source, name)}
    return trimmed | {name for name in ordered if name not in trimmed and draw_late(source, name)}


def _one_at_a_time(statement: ast.AST) -> list[ast.Assign]:
    """`flips, heads = [], 0` as two statements."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            are_literal = all(isinstance(each, ast.Constant) or ast.unparse(each) == "[]" for each in values)
            if are_literal and all(isinstance(each, ast.Name) for each in targets):
                return [ast.Assign([target], value) for target, value in zip(targets, values, strict=True)]
    return []

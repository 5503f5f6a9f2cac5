"""Show from the syntax that a value, such as a reading of the clock, ends up only in what the rules print or log."""

import ast
from collections.abc import Callable

from zermelo.model.reading import known
from zermelo.model.reading.uses import Syntax, locals_in

_FORMULAS = ast.BinOp | ast.Compare | ast.FormattedValue | ast.JoinedStr | ast.Tuple | ast.Attribute
_CONVERSIONS = (round, int, float, str, repr, format)


def is_only_reported(
    syntax: Syntax, node: ast.AST, is_log: Callable[[ast.AST], bool], followed: frozenset[str] = frozenset()
) -> bool:
    """Whether the value of `node` steers nothing. The uses of the local variables `followed` are being checked."""
    parent = syntax.parents[node]
    match parent:
        case ast.Call(func=called) if called is not node and not _is_conversion(syntax, called):
            owner = called.value if isinstance(called, ast.Attribute) else called
            is_output = any(known.only_writes_out(syntax.value_of(each)) for each in (called, owner))
            return isinstance(syntax.parents[parent], ast.Expr) and (is_output or is_log(owner))
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target) if target is not node:
            if not isinstance(target, ast.Name) or target.id not in locals_in(syntax.tree):
                return is_log(target)
            reads = [each for each in syntax.named[target.id] if isinstance(each.ctx, ast.Load)]
            return target.id in followed or all(
                is_only_reported(syntax, each, is_log, followed | {target.id}) for each in reads
            )
        case ast.If(body=body, orelse=[]):
            return all(map(syntax.is_only_printed, body))
    return isinstance(parent, _FORMULAS | ast.Call) and is_only_reported(syntax, parent, is_log, followed)


def _is_conversion(syntax: Syntax, called: ast.expr) -> bool:
    is_text = isinstance(called, ast.Attribute) and isinstance(called.value, ast.Constant)  # as in "{}".format(x)
    return is_text or any(syntax.value_of(called) is each for each in _CONVERSIONS)

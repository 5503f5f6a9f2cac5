"""Find the draws of which a function only asks how they compare with numbers that are known when they are made."""

import ast
import copy

from zermelo.simulations.program import Source, declared_outside, parameters_of

_BELOW, _UP_TO = (ast.Lt, ast.GtE, ast.Eq, ast.NotEq), (ast.LtE, ast.Gt, ast.Eq, ast.NotEq)


def compared_with(
    source: Source, tree: ast.FunctionDef, draw: ast.Call, parents: dict[ast.AST, ast.AST], may_be_kept: bool
) -> ast.Tuple | None:
    """The argument `compared` for a draw (see draws.py), or None if more may be asked of the draw.

    With `may_be_kept`, the draw may be put in a variable first. A strategy could look at such a variable.
    """
    parent = parents.get(draw)
    if isinstance(parent, ast.Compare) and len(parent.ops) == 1:
        uses: list[ast.expr] = [draw]
        if parent.left is not draw and not all(map(source.only_reads, [*draw.args, *draw.keywords])):
            return None  # the arguments may change what the draw is compared with, which has been read by then
    elif may_be_kept and isinstance(parent, ast.Assign) and [*map(type, parent.targets)] == [ast.Name]:
        name = parent.targets[0].id  # type: ignore[attr-defined]
        named = [each for each in ast.walk(tree) if isinstance(each, ast.Name) and each.id == name]
        uses = [x for x in named if isinstance(x.ctx, ast.Load) or isinstance(parents.get(x), ast.AugAssign)]
        if name in declared_outside(tree) or name in parameters_of(tree) or source.program.traits.unknown:
            return None
    else:
        return None
    below, up_to = [], []
    for use in uses:
        if not isinstance(comparison := parents.get(use), ast.Compare):
            return None
        operands = [comparison.left, *comparison.comparators]
        for left, relation, right in zip(operands, comparison.ops, operands[1:], strict=False):
            if use not in (left, right):
                continue
            other = right if left is use else left
            is_known = source.only_reads(other) if use is draw else source.is_stable(other, tree)
            if not is_known or not isinstance(relation, _BELOW + _UP_TO):
                return None
            strict, loose = (_BELOW, _UP_TO) if left is use else (_UP_TO, _BELOW)
            below += [copy.deepcopy(other)] * isinstance(relation, strict)
            up_to += [copy.deepcopy(other)] * isinstance(relation, loose)
    return ast.Tuple([ast.Tuple(below, ast.Load()), ast.Tuple(up_to, ast.Load())], ast.Load())

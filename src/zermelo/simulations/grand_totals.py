"""Keep the sum of a list of counts in a variable of its own, so that `sum(counts)` no longer reads each count.

That variable can then be a tally, and the counts need be kept only as far as the rest of the rules read them.
"""

import ast

from zermelo.simulations.program import Source, load, own, replace_nodes
from zermelo.simulations.variables import Variable, whole_number


def keep_grand_totals(source: Source) -> None:
    """Rewrite each list that begins as `[0] * n`, is changed only by `counts[at] += 1` or the like, and is summed."""
    if source.program.traits.has_other_addition:  # then `[0] * n` may be no list
        return
    for line in list(own(source.tree)):
        match line:
            case ast.Assign([ast.Name(name)], ast.BinOp(ast.List([first]), ast.Mult())) if whole_number(first) == 0:
                if name in source.locals:
                    _Counts(source, name).keep_total(line)


class _Counts(Variable):
    def keep_total(self, start: ast.Assign) -> None:
        sums = [call for use in self.loads if self.calls(call := self.parents[use], sum, arguments=1)]
        additions = [line for use in self.loads if (line := self._addition(use))]
        is_own = set(own(self.tree)).issuperset([*sums, *additions])
        is_followed = len(additions) + sum(map(self._only_reads, self.loads)) == len(self.loads)
        if not (sums and is_own and is_followed and self.is_bound_plainly and len(self.stores) == 1):
            return
        total = self.fresh("sum")
        made: dict[ast.AST, ast.AST | list[ast.stmt]] = {each: load(total) for each in sums}
        made[start] = [start, *self.statements("total = 0", total=total)]
        for line in additions:
            made[line] = [line, *self.statements("total += more", total=total, more=whole_number(line.value) or 0)]
        replace_nodes(self.tree, made)

    def _addition(self, use: ast.Name) -> ast.AugAssign | None:
        match item := self.parents[use], self.parents.get(item):
            case ast.Subscript(owner, ctx=ast.Store()), ast.AugAssign(_, ast.Add(), more) as line if owner is use:
                return line if whole_number(more) is not None else None
        return None

    def _only_reads(self, use: ast.Name) -> bool:
        """Whether a use neither changes the list nor gives it another name."""
        match parent := self.parents[use]:
            case ast.Subscript(owner, ctx=ast.Load()) | ast.comprehension(iter=owner) | ast.For(iter=owner):
                return owner is use
            case ast.Compare(_, [ast.In() | ast.NotIn()], [owner]):
                return owner is use
            case ast.Attribute(_, "count"):
                return True
        return self.calls(parent, sum, min, max, all, any, len, arguments=1)

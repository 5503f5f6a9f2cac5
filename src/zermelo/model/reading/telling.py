"""Take `t.say(...)` and `final=` out of the rules' syntax, so that they cost nothing and keep no variable live.

Only what surely changes nothing goes. `t.say(f"{deck.pop()}")` stays, and is run like any other call.
"""

import ast
from collections.abc import Callable

OnlyReads = Callable[[ast.AST], bool]  # whether running some syntax surely changes nothing; see effects.py

_ENDINGS = ("win", "lose", "draw", "end")


def silenced(call: ast.Call, only_reads: OnlyReads) -> ast.Call | None:
    """A call of a verb without what is only for people; None if that is all of it."""
    verb = getattr(call.func, "attr", None)
    if verb == "say" and len(call.args) == 1 and not call.keywords and only_reads(call.args[0]):
        return None
    kept = [each for each in call.keywords if each.arg != "final" or not only_reads(each.value)]
    if verb not in _ENDINGS or len(kept) == len(call.keywords):
        return call
    return ast.copy_location(ast.Call(call.func, call.args, kept), call)


class Silencer(ast.NodeTransformer):
    """Silences the verbs of the turn with this name, and drops each `if` that is left with nothing to do."""

    def __init__(self, turn: str, only_reads: OnlyReads) -> None:
        self.turn, self.only_reads = turn, only_reads

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.func, ast.Attribute) or getattr(node.func.value, "id", None) != self.turn:
            return node
        return silenced(node, self.only_reads) or ast.copy_location(ast.Constant(None), node)

    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        is_empty = all(
            isinstance(each, ast.Expr) and type(each.value) is ast.Constant for each in node.body + node.orelse
        )
        return node.body[0] if is_empty and self.only_reads(node.test) else node

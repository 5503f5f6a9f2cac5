"""The syntax that the readers of users' code know: that of Python 3.11. Code with any other syntax is only ever run."""

import ast
from functools import lru_cache

_NODES = frozenset(
    """
    FunctionDef AsyncFunctionDef ClassDef Return Delete Assign AugAssign AnnAssign For AsyncFor While If With AsyncWith
    Match Raise Try TryStar Assert Import ImportFrom Global Nonlocal Expr Pass Break Continue
    BoolOp NamedExpr BinOp UnaryOp Lambda IfExp Dict Set ListComp SetComp DictComp GeneratorExp Await Yield YieldFrom
    Compare Call FormattedValue JoinedStr Constant Attribute Subscript Starred Name List Tuple Slice Load Store Del
    And Or Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv Invert Not UAdd USub
    Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn comprehension ExceptHandler arguments arg keyword alias withitem match_case
    MatchValue MatchSingleton MatchSequence MatchMapping MatchClass MatchStar MatchAs MatchOr
    """.split()  # noqa: SIM905
)
_FIELDS = frozenset(
    """
    name args body decorator_list returns type_comment bases keywords value targets target op annotation simple iter
    orelse test items subject cases exc cause handlers finalbody msg names module level values left right operand keys
    elts elt generators key ops comparators func conversion format_spec kind attr ctx slice id lower upper step ifs
    is_async type posonlyargs vararg kwonlyargs kw_defaults kwarg defaults arg asname context_expr optional_vars pattern
    guard patterns rest cls kwd_attrs kwd_patterns
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=1_024)
def line_of_unknown_syntax(function: ast.FunctionDef | ast.Lambda) -> int | None:
    """The line of some syntax in a function that is not known, if there is any."""
    unknown = (each for each in ast.walk(function) if not _is_known(each))
    return next((getattr(each, "lineno", function.lineno) for each in unknown), None)


def _is_known(node: ast.AST) -> bool:
    match node:  # Python 3.15 unpacks in comprehensions, with nodes that are not new
        case ast.DictComp(value=None) | ast.ListComp(ast.Starred()) | ast.SetComp(ast.Starred()):
            return False
        case ast.GeneratorExp(ast.Starred()):
            return False
    return type(node).__name__ in _NODES and all(name in _FIELDS or not part for name, part in ast.iter_fields(node))

"""Tell whether text that is being made of a uniform draw is only for people, and so cannot change the game."""

import ast
from functools import lru_cache
from types import CodeType, FrameType

from zermelo.support.notes import is_users
from zermelo.support.sources import texts_of

_MAKING_TEXT = ("__str__", "__repr__", "__format__", "<listcomp>", "<genexpr>", "<dictcomp>")
_LIBRARIES = ("logging", "pprint", "reprlib", "dataclasses")


def is_only_shown(caller: FrameType) -> bool:
    """Whether a frame that asks for text is Zermelo's own, or is in a statement that calls `print` or `t.say`."""
    frame: FrameType | None = caller
    while frame is not None:
        code, module = frame.f_code, frame.f_globals.get("__name__")
        if not is_users(code.co_filename) or module == "logging" or frame.f_lineno in _showing_lines(code):
            return True
        if code.co_name not in _MAKING_TEXT and module not in _LIBRARIES:
            return False
        frame = frame.f_back
    return False


@lru_cache(maxsize=256)
def _showing_lines(code: CodeType) -> frozenset[int]:
    """The lines of some code's file that hold nothing but such statements."""
    try:
        tree = ast.parse(next(texts_of(code.co_filename), ""))
    except (SyntaxError, ValueError):
        return frozenset()
    shown: set[int] = set()
    others: set[int] = set()
    for node in (each for each in ast.walk(tree) if isinstance(each, ast.stmt)):
        if _shows(node):
            shown.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
        elif not hasattr(node, "body"):
            others.update((node.lineno, node.end_lineno or node.lineno))
        elif any(isinstance(each, ast.Call | ast.JoinedStr) for each in ast.walk(getattr(node, "test", ast.Pass()))):
            others.add(node.lineno)
    return frozenset(shown - others)


def _shows(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print") | ast.Attribute(attr="say"), keywords=keywords)):
            is_captured = any(each.arg == "file" and "std" not in ast.unparse(each.value) for each in keywords)
            return not is_captured and not any(isinstance(each, ast.NamedExpr) for each in ast.walk(statement))
    return False

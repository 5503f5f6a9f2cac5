"""What the rules call an outcome or a move: the variable that receives it, read from the line that is running."""

import ast
import re
from functools import lru_cache
from itertools import islice
from types import FrameType
from typing import NamedTuple

from zermelo.simulations.meanings import Meaning, Outcomes, meaning_at
from zermelo.support.notes import is_users
from zermelo.support.sources import texts_of

_GENERATOR = re.compile(r"\b(?:\w+\.)*(?:random|rng)\.(?=\w+\()")
_LONGEST_DRAW = 30  # characters of a draw's source that may serve as its name
_OWNED = re.compile(r"(?:(mine|me|my)|theirs?|opp|opponent)(?:_(.+))?")


class Naming(NamedTuple):
    """The variables that receive a call's result, and the names among its arguments."""

    names: tuple[str, ...] = ()  # several, where the result is unpacked
    is_direct: bool = False  # whether they get the result itself, and not something worked out from it
    argument: str | None = None  # the first one's name: "" if it has none, None if there is none
    shown: tuple[str, ...] = ()  # the names of the parts of seeing=, with "" for a part that has none
    helper: str = ""  # if the result is returned as it is: the name to give it where the caller has none
    is_written: bool = False  # whether `argument` is the source of the whole draw, which then names it
    outcomes: Outcomes = ()


def naming_at(frame: FrameType, outermost: object) -> Naming:
    """The naming of the call that a frame is making. A helper's result is followed up to the `outermost` code."""
    if (meaning := meaning_at(frame)) and is_users(meaning.caller.f_code.co_filename):
        return _of_draw(meaning, outermost)
    own = _known.get(key := (id(frame.f_code), frame.f_lasti))
    if own is None:
        own = _known[key] = _read(frame), frame.f_code
    naming = own[0]
    if not naming.helper or frame.f_code is outermost or frame.f_back is None:
        return naming
    outer = naming_at(frame.f_back, outermost)
    names = outer.names if outer.is_direct else (naming.helper,) * naming.helper.isidentifier()
    return naming._replace(names=names, is_direct=True)


def _of_draw(meaning: Meaning, outermost: object) -> Naming:
    """A draw from a generator is named by the variable that receives it, or else as it is written: `randint(1, 6)`."""
    naming = naming_at(meaning.caller, outermost)
    if meaning.is_whole and naming.is_direct and len(naming.names) == 1:
        return naming._replace(outcomes=meaning.outcomes)
    text = draw_text(source_at(meaning.caller))
    text = text if len(text) <= _LONGEST_DRAW else re.sub(r"\(.*\)", "(...)", text)
    return Naming(argument=text, is_written=bool(text), outcomes=meaning.outcomes)


def draw_text(source: str) -> str:
    """Some source without the modules of its draws: `random() < p` for `random.random() < p`."""
    return _GENERATOR.sub("", source)


def source_at(frame: FrameType) -> str:
    """The expression that a frame is working out, on one line; empty if its source is not known."""
    first, last, start, end = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    lines = next(texts_of(frame.f_code.co_filename, frame.f_globals), "").splitlines()[(first or 1) - 1 : last]
    if not lines or not end:
        return ""
    lines[-1] = lines[-1].encode()[:end].decode(errors="ignore")
    lines[0] = lines[0].encode()[start:].decode(errors="ignore")
    return " ".join(" ".join(lines).split())


def owned(name: str) -> tuple[int | None, str]:
    """The seat that a name such as `mine` or `their_card` belongs to, if any, and the rest of it in words."""
    match = _OWNED.fullmatch(name)
    seat, rest = (None, name) if match is None else (0 if match[1] else 1, match[2] or "")
    return seat, rest.replace("_", " ").strip()


_known: dict[tuple[int, int], tuple[Naming, object]] = {}  # it holds the code, so that its id is not used again


class _Syntax(NamedTuple):
    calls: dict[tuple[int | None, int | None], ast.Call]  # by where each ends
    parents: dict[ast.AST, ast.AST]
    functions: dict[str, ast.FunctionDef]


@lru_cache(maxsize=16)
def _syntax(text: str) -> _Syntax:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):
        nodes = []
    return _Syntax(
        {(each.end_lineno, each.end_col_offset): each for each in nodes if isinstance(each, ast.Call)},
        {child: each for each in nodes for child in ast.iter_child_nodes(each)},
        {each.name: each for each in nodes if isinstance(each, ast.FunctionDef)},
    )


def _read(frame: FrameType) -> Naming:
    if not is_users(frame.f_code.co_filename):  # the rules that play a file
        return Naming(argument="")
    _, line, _, column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    for syntax in map(_syntax, texts_of(frame.f_code.co_filename, frame.f_globals)):
        if (call := syntax.calls.get((line, column))) is not None:
            seeing = next((each.value for each in call.keywords if each.arg == "seeing"), None)
            naming = _receiver(call, syntax)
            return naming._replace(
                argument=_name(call.args[0]) if call.args else None,
                shown=tuple(map(_name, getattr(seeing, "elts", [seeing]))),
                helper=naming.helper or _returned(naming, syntax.functions.get(frame.f_code.co_name)),
            )
    return Naming(argument="")


def _returned(naming: Naming, function: ast.FunctionDef | None) -> str:
    """The variable, if its function ends by returning it."""
    match function and function.body[-1]:
        case ast.Return(ast.Name(name)) if naming.is_direct and naming.names == (name,):
            return name
    return ""


def _receiver(node: ast.AST, syntax: _Syntax) -> Naming:
    is_direct = True
    while True:
        parent = syntax.parents[node]
        match parent:
            case ast.NamedExpr(target) | ast.AnnAssign(target) | ast.Assign([target, *_]):
                return _of_target(target, is_direct)
            case ast.AugAssign(target):
                return _of_target(target, False)
            case ast.Tuple(parts) if (targets := _unpacked(syntax.parents[parent])) and len(targets) == len(parts):
                return _of_target(targets[parts.index(node)], is_direct)  # type: ignore[arg-type]
            case ast.keyword(str(name)) if name not in ("seeing", "final"):
                return Naming((name,), is_direct)
            case ast.Call(ast.Name(name), given) if name in syntax.functions and node in given:
                arguments = syntax.functions[name].args.args[given.index(node) :]
                return Naming(tuple([each.arg for each in arguments[:1]]), is_direct)
            case ast.Return() | ast.Lambda() if is_direct:
                while not isinstance(parent, ast.FunctionDef | ast.Lambda):
                    parent = syntax.parents[parent]
                return Naming(helper=getattr(parent, "name", "<lambda>"))
            case ast.IfExp(test) if node is test:
                is_direct = False
            case ast.stmt() | ast.Lambda():
                return Naming()
            case _:
                is_direct &= isinstance(parent, ast.BoolOp | ast.IfExp)
        node = parent


def _unpacked(node: ast.AST) -> list[ast.expr]:
    return getattr(node.targets[0], "elts", []) if isinstance(node, ast.Assign) else []


def _of_target(target: ast.expr, is_direct: bool) -> Naming:
    if isinstance(target, ast.Subscript):
        target, is_direct = target.value, False
    names = tuple(map(_name, getattr(target, "elts", [target])))
    return Naming(names, is_direct) if all(name.strip("_") for name in names) else Naming()


def _name(node: ast.AST | None) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""

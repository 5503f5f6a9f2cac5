"""Bring `roll = t.faces(...)` to the one loop that goes through `roll`, since a point cannot hold a generator.

The variable holds the roll before its first face instead, and the loop makes the generator, whose events can be cut.
"""

import ast
from collections import Counter
from collections.abc import Iterator

from zermelo.model.points.cutting.builder import is_faces
from zermelo.model.points.cutting.names import TURN, Comprehension, Function, load, own


def move_rolls(body: list[ast.stmt], set_once: set[str]) -> set[str]:
    """Change a function's statements in place, and return the variables that now hold a roll."""
    uses = Counter(each.id for top in body for each in ast.walk(top) if isinstance(each, ast.Name))
    inner = (getattr(each, part, None) for top in body for each in own(top) for part in ("body", "orelse"))
    moved = set()
    for block in [body, *(each for each in inner if type(each) is list)]:
        for index, statement in enumerate(block):
            match statement:
                case ast.Assign([ast.Name(name)], ast.Call() as call) if is_faces(call) and name in set_once:
                    loops = (loop for later in block[index + 1 :] for loop in _begun_once(later))
                    loop = next((each for each in loops if getattr(each.iter, "id", None) == name), None)
                    if loop and uses[name] == 2:
                        call.func = load("before_faces@")
                        loop.iter = ast.Call(ast.Attribute(load(TURN), "_faces", ast.Load()), [loop.iter], [])
                        moved.add(name)
    return moved


def _begun_once(node: ast.AST) -> Iterator[ast.For | ast.comprehension]:
    """The loops that begin at most once each time that a statement or an expression is run."""
    if isinstance(node, ast.For):
        yield node
    elif isinstance(node, Comprehension):
        yield node.generators[0]
    elif not isinstance(node, ast.While | Function):
        for child in ast.iter_child_nodes(node):
            yield from _begun_once(child)

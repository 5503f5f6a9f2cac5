"""The rules as blocks of plain statements with jumps between them, and the live variables: those still to be read."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from zermelo.model.points.cutting.names import mentioned, reads_and_sets
from zermelo.model.reading.effects import Effects


@dataclass(eq=False)
class Unset:
    """A statement by which variables lose their values, as a function's variables do when it is called."""

    names: list[str]
    live: set[str] = field(default_factory=set)  # the names that may be read before they are set


@dataclass(eq=False)
class Frame:
    """What a function that calls itself puts on its `stack` for the length of one call."""

    stack: str
    number: int
    owned: set[str]  # the function's variables, which the call will overwrite
    saved: set[str] = field(default_factory=set)  # the owned variables that are read after the call


@dataclass
class Push:
    """A statement that saves a frame before a recursive call."""

    frame: Frame


@dataclass
class Pop:
    """A statement that restores a frame after a recursive call."""

    frame: Frame


@dataclass(eq=False)
class Block:
    """Statements, then a jump: to `onward[0]`, or to `onward[1]` if `test` is false. With no `onward` the step ends."""

    line: int
    statements: list[Any] = field(default_factory=list)
    test: ast.expr | None = None
    onward: list[Block] = field(default_factory=list)
    verb: str | None = None  # such as "roll", if the block opens with a chance or choice at which the rules are cut
    live: set[str] = field(default_factory=set)

    def syntax(self) -> list[Any]:
        """The block's statements and its test."""
        return [*self.statements, *([] if self.test is None else [self.test])]


@dataclass
class Flow:
    """The blocks of a game's rules, from `entry` on, with the names that they use."""

    entry: Block
    fields: list[str]
    namespace: dict[str, Any]  # the globals, parameters and helpers, by their new names
    labels: dict[str, str]  # every variable, in the order made, with its name in the rules or ""
    indices: dict[str, str]  # the variables that say how far a `for` loop has come, with the name of its target or ""
    functions: dict[str, ast.FunctionDef]  # inner functions, which are defined anew wherever they are needed
    turn_attributes: set[str]  # the attributes in which the rules' objects hold `t`
    effects: Effects  # judges what only reads

    def with_functions(self, names: set[str]) -> set[str]:
        """`names`, and every variable that the inner functions among those names mention."""
        pending, found = list(names & self.functions.keys()), set(names)
        for name in pending:
            new = mentioned(self.functions[name]) - found
            found |= new
            pending += new & self.functions.keys()
        return found


def reached(entry: Block, past_verbs: bool) -> list[Block]:
    """The blocks reached from `entry`, in reverse postorder. Unless `past_verbs`, stop before a chance or a choice."""
    order, seen = [], {entry}
    path: list[tuple[Block, Iterator[Block]]] = [(entry, reversed(entry.onward))]
    while path:
        for block in path[-1][1]:
            if block not in seen and (past_verbs or block.verb is None):
                seen.add(block)
                path.append((block, reversed(block.onward)))
                break
        else:
            order.append(path.pop()[0])
    return order[::-1]


def find_live(flow: Flow) -> None:
    """Fill in the variables that are live at the start of each block: those that some way on from it reads."""
    blocks = reached(flow.entry, True)[::-1]
    effects = {}
    for block in blocks:
        block.live = set()
    for node in (node for block in blocks for node in block.syntax() if isinstance(node, ast.AST)):
        reads, sets = reads_and_sets([node])
        effects[id(node)] = flow.with_functions(reads) - flow.functions.keys(), sets
    changed = True
    while changed:
        changed = False
        for block in blocks:
            live = set().union(*(each.live for each in block.onward))
            for node in reversed(block.syntax()):
                if isinstance(node, Unset):
                    node.live = live.intersection(node.names)
                    live -= node.live
                elif isinstance(node, Push):
                    live |= node.frame.saved | {node.frame.stack}
                elif isinstance(node, Pop):
                    changed |= node.frame.saved != live & node.frame.owned
                    node.frame.saved = live & node.frame.owned
                    live = live - node.frame.owned | {node.frame.stack}
                else:
                    reads, sets = effects[id(node)]
                    live = live - sets | reads
            changed |= live != block.live
            block.live = live

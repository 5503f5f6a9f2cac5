"""Make the game in which labels are counted, where that is sound and saves enough.

If a step draws few labels, the rules stay as they are and the renaming becomes the game's `canonical=`, so that every
question still speaks of real labels. Otherwise the rules are rewritten, and their labels are stand-ins.
"""

import ast
import copy
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import NotAlike
from zermelo.model.reading import known
from zermelo.model.reading.links import codes_in
from zermelo.model.reading.reach import Reach
from zermelo.rules.alike import Alike
from zermelo.rules.frozen import thawed
from zermelo.rules.game import Game, Position
from zermelo.simulations.alike import packing
from zermelo.simulations.alike.flow import Flow
from zermelo.simulations.alike.lowering import Lowered, foreign_syntax, has_unknown_globals
from zermelo.simulations.alike.packing import Plan
from zermelo.simulations.alike.rewriting import Rewriter
from zermelo.simulations.alike.shapes import Shapes
from zermelo.simulations.alike.trial import Trial
from zermelo.simulations.alike.values import ITEM, ORDER, Family, Mark
from zermelo.simulations.program import Program, Source, declared_outside
from zermelo.support.tuning import Tuning

_NAMING_ANYTHING = known.NAMING_ANY_ATTRIBUTE | known.NAMING_ANY_GLOBAL | {"locals", "_getframe", "currentframe"}
_FEW = 6  # labels or items, whose obstacles are not worth a line


def counted(game: Game, starts: list[Position], tuning: Tuning, may_change: bool = False) -> Game:
    """The game with its labels counted; or else the same game, with any lines that prevent that.

    may_change: whether the rules reach something that a run might change.
    """
    program = Program(Reach([("", each) for each in (game.rules, *game.parameters.values())], game.rules.__globals__))
    if (source := program.source_of(game.rules)) is None:
        return game
    if obstacle := _unfollowed(program, source):
        return _telling(game, [f"{obstacle}, so no labels are counted."])
    flow = Flow(Lowered(source), game, [*map(thawed, starts)], tuning.alike_reading_rounds)
    has_choices = "choose" in program.reach.names
    if game.players > 1 and has_choices and not _is_opposed(program, game):
        if flow.loses_turn:
            return game
        _spoil_options(flow, lambda items: any(each.has(Mark.VARIES) for each in items.sources))
    shapes = Shapes(flow, game.source, has_choices)
    most_ways = tuning.alike_ways_with_choices if has_choices else tuning.alike_ways_listed
    keeps_rules = any(map(shapes.of, flow.fields)) and _ways_in_a_step(flow, shapes) <= most_ways
    if not keeps_rules and flow.choices:  # nobody should have to choose between stand-ins
        _spoil_options(flow, lambda _: False)
        shapes = Shapes(flow, game.source, has_choices)
    if not flow.rounds_left:
        return _telling(game, [f"{game.source}: Values are nested too deeply to follow, so no labels are counted."])
    obstacles = [*dict.fromkeys(_obstacles(flow))]
    if may_change and not flow.trusts_constants:
        return _telling(game, obstacles)
    fields = tuple(name for name, value in zip(game.fields, flow.fields, strict=True) if shapes.of(value))
    made = (_with_canonical if keeps_rules else _with_stand_ins)(game, flow, shapes, fields, Trial(starts, tuning))
    if made is None:
        return _telling(game, obstacles)
    held = frozenset(name for name, x in game.parameters.items() if not holds_symbol(x))
    pairs = zip(game.fields, flow.fields, strict=True)
    lengths = tuple((name, x[ORDER].length) for name, x in pairs if x.family is Family.SEQUENCE and x[ORDER].length)
    note = made._alike.note * (has_choices or bool(fields))
    made._alike = Alike((*made._alike.told, *obstacles), game, held, not keeps_rules, fields, note, lengths)
    return made


def _telling(game: Game, lines: list[str]) -> Game:
    if lines:
        game = copy.copy(game)
        game._alike = Alike(tuple(lines))
    return game


def _with_canonical(game: Game, flow: Flow, shapes: Shapes, fields: tuple[str, ...], trial: Trial) -> Game | None:
    plan = tuple(shapes.sorts.values()), tuple(map(shapes.of, flow.fields))
    if not trial.pays(game, plan):
        return None
    made, renaming = copy.copy(game), f"differ only by renaming the labels in {', '.join(fields)}"
    made.canonical = partial(representative, plan)
    note = f"Each row of a table or a policy stands for all the positions that {renaming}."
    made._alike = Alike(
        (f"{game.source}: Positions that {renaming} count as one.",),
        note=f"{game.source}: {note} after, at and play take real labels.",
    )
    return made


def _with_stand_ins(game: Game, flow: Flow, shapes: Shapes, _: tuple[str, ...], trial: Trial) -> Game | None:
    made, lowered, places = copy.copy(game), flow.lowered, (rewriter := Rewriter(flow, shapes)).counted
    if not places or (rewriter.only_sorts and game._written is None):  # points ignore such orders too, and compile
        return None
    made.rules = _function(
        lowered, game.rules, {x: trial.pack for x, y in lowered.namespace.items() if y is packing.pack}
    )
    if not trial.pays(made):
        return None
    made.rules = _function(lowered, game.rules, {})
    note = (
        f"{game.source}: The labels that are shown, and the order of items that are alike, are stand-ins, which are "
        "renamed at each draw. Each outcome, position and row of a policy stands for all that are alike."
    )
    made._alike = Alike(tuple(f"{flow.root.file}, line {line}: {text}" for line, text in places.items()), note=note)
    return made


def representative(plan: Plan, *position: Any) -> Position:
    """The position that stands for all that differ from it by a renaming."""
    with suppress(NotAlike):  # as for a position that somebody has made up
        return packing.renamed(plan, position)
    return position


def _unfollowed(program: Program, source: Source) -> str:
    """Where the rules do something that the reading cannot follow at all, if they do."""
    code, names = source.function.__code__, program.reach.names & (_NAMING_ANYTHING | {"simultaneous"})
    place = f"{code.co_filename}, line {code.co_firstlineno}"
    if node := foreign_syntax(source.tree):
        return f"{code.co_filename}, line {getattr(node, 'lineno', 0)}: This kind of statement is not followed"
    if program.set_globals or declared_outside(source.tree) or has_unknown_globals(source):
        return f"{place}: A global may be set in play"
    if names or program.traits.unread:
        return f"{place}: The rules use {min(names, default='a function whose source cannot be read')}"
    nodes = (node for each in program.sources.values() for node in ast.walk(each.tree))
    may_hide = any(isinstance(each, ast.keyword) and each.arg in ("seeing", None) for each in nodes)
    return f"{place}: A choice may have seeing=" * (may_hide and "choose" in program.reach.names)


def _is_opposed(program: Program, game: Game) -> bool:
    """Whether each player loses what the other gains, so that the value does not depend on how ties are broken."""
    nodes = (node for each in program.sources.values() for node in ast.walk(each.tree))
    paying = [x for x in nodes if isinstance(x, ast.Call) and getattr(x.func, "attr", "") in ("score", "end")]
    return game.players == 2 and not any(x.args[1:] or ast.Starred in map(type, x.args) for x in paying)


def _spoil_options(flow: Flow, is_order_read: Callable[[Any], bool]) -> None:
    before = None
    while before != (before := flow.extent()):
        for items, place in flow.choices:
            items.item.spoil(place)
            if is_order_read(items):
                items.order.spoil(place)
        flow.settle()


def _ways_in_a_step(flow: Flow, shapes: Shapes) -> float:
    """At most how many ways the draws of labels give one step; infinite if a loop draws or goes through labels."""
    looped = {node for loop in flow.walks for node in ast.walk(loop) if not _runs_once(loop)}
    ways = 1.0
    for node, (draw, label) in flow.draws.items():
        if shapes.place(label):
            ways *= math.inf if node in looped or draw.size is None else len(draw.labels) ** min(draw.size, 20)
    walks = [each.items for each in flow.walks.values() if each.items]
    return math.inf if any(map(shapes.of, (x for items in walks for x in (items.item, *items.sources)))) else ways


def _runs_once(loop: Any) -> bool:
    return isinstance(loop.body[-1], ast.Break) and not any(isinstance(x, ast.Continue) for x in ast.walk(loop))


def _obstacles(flow: Flow) -> Iterator[str]:
    """The lines that tell apart the labels which are kept in a container, or the items of a long list."""
    held = {each[ITEM].facts for each in flow.values() if each.family is Family.SEQUENCE and each.has(Mark.VARIES)}
    for node, (draw, label) in flow.draws.items():
        if label.facts.fault and len(draw.labels) > _FEW and (label.has(Mark.HELD) or label.facts in held):
            line = getattr(node, "lineno", 0)
            yield f"{label.facts.fault}: This may tell apart the labels drawn on line {line}, so each is listed."
    for node, walk in flow.walks.items():
        order = walk.items and walk.items.order
        if order and order.facts.fault and order.has(Mark.HELD) and (order.length or 0) > _FEW:
            line = getattr(node, "lineno", 0)
            yield f"{order.facts.fault}: This may tell apart the items of the list on line {line}, so each is listed."


def _function(lowered: Lowered, like: Any, changes: dict[str, Any]) -> FunctionType:
    module = compile(ast.Module([lowered.tree], []), like.__code__.co_filename, "exec", dont_inherit=True)
    code = codes_in(module)[1].replace(co_name=like.__code__.co_name, co_qualname=like.__code__.co_qualname)
    outside = {name: like.__globals__[name] for name in ("__name__", "__file__") if name in like.__globals__}
    made = FunctionType(code, outside | lowered.namespace | changes, like.__name__, like.__defaults__)
    made.__kwdefaults__, made.__module__, made.__doc__ = like.__kwdefaults__, like.__module__, like.__doc__
    made.__definition__ = lowered.tree  # type: ignore[attr-defined]
    return made

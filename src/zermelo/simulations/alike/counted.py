"""Make the game in which labels are counted, where that is sound and saves enough.

If a step draws few labels, the rules stay as they are and the renaming becomes the game's `canonical=`, so that every
question still speaks of real labels. Otherwise the rules are rewritten, and their labels are stand-ins.

The first-listed of tied options is played, so a choice reads the order of its options. Where the value does not depend
on ties, that order may be given up; solution/counting.py says when.
"""

import ast
import copy
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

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
from zermelo.simulations.alike.plans import Plan
from zermelo.simulations.alike.rewriting import Rewriter
from zermelo.simulations.alike.shapes import Shapes
from zermelo.simulations.alike.trial import Trial
from zermelo.simulations.alike.values import ITEM, ORDER, Family, Mark
from zermelo.simulations.program import Program, Source, declared_outside
from zermelo.support.tuning import Tuning

_NAMING_ANYTHING = known.NAMING_ANY_ATTRIBUTE | known.NAMING_ANY_GLOBAL | {"locals", "_getframe", "currentframe"}
_FEW = 6  # labels or items, whose obstacles are not worth a line


class _Counting(NamedTuple):
    """What can be counted, by the facts so far. `plan` and `lengths` are for the position, of which `fields` count."""

    shapes: Shapes
    plan: Plan
    fields: tuple[str, ...]
    lengths: tuple[tuple[str, Any], ...]
    keeps_rules: bool
    obstacles: tuple[str, ...]


def counted(game: Game, starts: list[Position], tuning: Tuning, may_change: bool = False) -> Game:
    """The game with its labels counted; or else the same game, with any lines that prevent that.

    may_change: whether the rules reach something that a run might change.
    """
    program = Program(Reach([("", each) for each in (game.rules, *game.parameters.values())], game.rules.__globals__))
    if (source := program.source_of(game.rules)) is None:
        return game
    if obstacle := _unfollowed(program, source):
        return _telling(game, Alike((f"{obstacle}, so no labels are counted.",)))
    flow = Flow(Lowered(source), game, [*map(thawed, starts)], tuning.alike_reading_rounds)
    has_choices = "choose" in program.reach.names
    found = free = _counting(game, flow, tuning, has_choices)
    while flow.choices and _spoil_options(flow, has_stand_ins=not found.keeps_rules):
        found = _counting(game, flow, tuning, has_choices)
    if not flow.rounds_left:
        return _telling(
            game, Alike((f"{game.source}: Values are nested too deeply to follow, so no labels are counted.",))
        )
    if may_change and not flow.trusts_constants:
        return _telling(game, Alike(found.obstacles))
    is_held_back = free.keeps_rules and free.plan != found.plan and _has_one_value(program, game)
    if is_held_back and (made := _with_canonical(game, free, Trial(starts, tuning, tuning.alike_with_other_ties))):
        return _telling(made, _recorded(made, game, free, has_choices)._replace(needs_like_ties=True))
    trial = Trial(starts, tuning)
    made = (
        _with_canonical(game, found, trial) if found.keeps_rules else _with_stand_ins(game, flow, found.shapes, trial)
    )
    alike = _recorded(made, game, found, has_choices) if made else Alike(found.obstacles)
    return _telling(made or game, alike._replace(is_held_back_by_ties=is_held_back))


def _counting(game: Game, flow: Flow, tuning: Tuning, has_choices: bool) -> _Counting:
    shapes, pairs = Shapes(flow, game.source, has_choices), [*zip(game.fields, flow.fields, strict=True)]
    plan = tuple(shapes.sorts.values()), tuple(map(shapes.of, flow.fields))
    fields = tuple(name for name, value in pairs if shapes.of(value))
    lengths = tuple((name, x[ORDER].length) for name, x in pairs if x.family is Family.SEQUENCE and x[ORDER].length)
    most_ways = tuning.alike_ways_with_choices if has_choices else tuning.alike_ways_listed
    keeps_rules = bool(fields) and not flow.picks and _ways_in_a_step(flow, shapes) <= most_ways
    return _Counting(shapes, plan, fields, lengths, keeps_rules, (*dict.fromkeys(_obstacles(flow)),))


def _recorded(made: Game, game: Game, found: _Counting, has_choices: bool) -> Alike:
    """All that later questions need to know of how a game was counted."""
    held = frozenset(name for name, x in game.parameters.items() if not holds_symbol(x))
    told, note = (*made._alike.told, *found.obstacles), made._alike.note * (has_choices or bool(found.fields))
    return Alike(told, game, held, not found.keeps_rules, found.fields, note, found.lengths)


def _telling(game: Game, alike: Alike) -> Game:
    if alike != game._alike:
        game = copy.copy(game)
        game._alike = alike
    return game


def _with_canonical(game: Game, found: _Counting, trial: Trial) -> Game | None:
    plan, fields = found.plan, found.fields
    if not trial.pays(game, plan):
        return None
    made, renaming = copy.copy(game), f"differ only by renaming the labels in {', '.join(fields)}"
    renaming += ", or in how far a count is past what the rules ask" * packing.has_ceiling(plan[1])
    made.canonical = partial(representative, plan)
    note = f"Each row of a table or a policy stands for all the positions that {renaming}."
    made._alike = Alike(
        (f"{game.source}: Positions that {renaming} count as one.",),
        note=f"{game.source}: {note} after, at and play take real labels.",
    )
    return made


def _with_stand_ins(game: Game, flow: Flow, shapes: Shapes, trial: Trial) -> Game | None:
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
        "renamed at each draw. A count may stop at the most that the rules ask for. Each outcome, position "
        "and row of a policy stands for all that are alike."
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


def _has_one_value(program: Program, game: Game) -> bool:
    """Whether the value does not depend on how ties are broken: there is one player, or two who are opposed."""
    nodes = (node for each in program.sources.values() for node in ast.walk(each.tree))
    paying = [x for x in nodes if isinstance(x, ast.Call) and getattr(x.func, "attr", "") in ("score", "end")]
    is_opposed = not any(x.args[1:] or ast.Starred in map(type, x.args) for x in paying)
    return game.players == 1 or (game.players == 2 and is_opposed)


def _spoil_options(flow: Flow, has_stand_ins: bool) -> bool:
    """Note that each choice reads the order of its options, and that none may be a stand-in. False if that is known."""
    before = flow.extent()
    for items, place in flow.choices:
        for each in (items.order, items.item)[: 1 + has_stand_ins]:
            each.spoil(place)
    flow.settle()
    return flow.extent() != before


def _ways_in_a_step(flow: Flow, shapes: Shapes) -> float:
    """At most how many ways the draws of labels give one step; infinite if a loop draws or goes through labels."""
    looped = {node for loop in flow.walks for node in ast.walk(loop) if not _runs_once(loop)}
    ways = 1.0
    for node, (draw, label) in flow.draws.items():
        if shapes.place(label) and draw.among is None:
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

# mypy: ignore-errors
"""Compile a game that was taken apart. States are frozen and thawed here as in `States`, in the Python that compiles.

Whole numbers, tuples and lists are handled in machine code, to a depth of three. Python is asked for the token of
anything else, and a step is left to it where a variable holds a dict, a set or another object that can change.
"""

import ast
from dataclasses import replace
from functools import partial
from typing import Any

from zermelo.explore.compiled import CompiledSearch
from zermelo.explore.compiler import verbs
from zermelo.explore.compiler.library import in_python, is_sequence, redo, remembered, serve
from zermelo.explore.compiler.values import Flag, Known, Named, Record, Word
from zermelo.explore.compiler.verbs import CompiledTurn
from zermelo.explore.native import layout as at
from zermelo.explore.native.memo import OnlyInPython
from zermelo.explore.obstacles import CannotCompile
from zermelo.explore.points import helpers
from zermelo.explore.points.cuts import function_of
from zermelo.explore.points.game import RESUMED
from zermelo.explore.points.obstacles import CannotMerge
from zermelo.explore.points.states import FALSE, LARGEST, LIST, SAME, TRUE, Changeable, Overgrown


def _is_same(one: Any, other: Any) -> bool:
    """Whether two lists are one."""


def _state() -> Any:
    """The state of the point that is being run."""


def _events_so_far() -> int:
    """How many there have been since then."""


def _is_number(value):
    return isinstance(value, int) and value is not True and value is not False


def _whole(number):
    if not isinstance(number, int):
        redo()
    return number + 0


def _sequence(items):
    return items if is_sequence(items) else in_python(_listed, items)


def _listed(items):
    try:
        return helpers.sequence(items)
    except CannotMerge:
        raise OnlyInPython from None


def _in_order(items):
    if not is_sequence(items):
        return items
    if not all(_is_number(item) for item in items) and not all(type(item) is str for item in items):
        return items
    if isinstance(items, tuple):
        return tuple(sorted(items))
    items.sort()
    return items


def _bound(value, _):
    if value is helpers.Missing.VALUE:
        redo()
    return value


def _summed(total):
    return total if isinstance(total, int) else in_python(_checked_sum, total)


def _checked_sum(total):
    try:
        return helpers.summed(total)
    except CannotMerge:
        raise OnlyInPython from None


def _summary(function, hand):
    value = function(hand)
    if isinstance(value, int) or (type(value) is tuple and all(isinstance(each, int) for each in value)):
        return (value,)
    return redo()


def _told(_, kept):
    return kept[0] if isinstance(kept, tuple) else redo()


def _in_python_only(*_):
    return redo()


_HELPERS = dict.fromkeys(helpers.HELPERS, _in_python_only) | {
    "first": helpers.first,
    "summary": _summary,
    "told": _told,
}
_HELPERS |= {"bound": _bound, "whole": _whole, "sequence": _sequence, "in_order": _in_order, "summed": _summed}


class _PointTurn(CompiledTurn):
    def __init__(self, stepper, labels, with_strategies):
        super().__init__(stepper, labels, with_strategies)
        game = stepper.game
        if game.tests_identity:
            raise CannotCompile(f"{game.source}: rules that use `is` on objects do not compile once taken apart.")
        self._states, self._blank, self._keeps_fields = game.states, game.blank, game.keeps_fields
        self._jumps = tuple((entry, *jump) for entry, jump in game.jumps.items())
        self._labels_at = tuple(tuple(game.labels(cut).items()) for cut in game.cuts)
        self._start, *functions = game.functions(game.definitions, _HELPERS)
        cuts = [cut for cut in game.cuts[1:] if not any(cut.number in game.shared[entry] for entry in game.jumps)]
        text = "number = values[0]\n" + "".join(
            f"if number == {cut.number}:\n"
            f"    _, {''.join(f'v{index}, ' for index in range(len(cut.variables)))}= values\n"
            f"    return at_{cut.number}(t, {', '.join(f'v{index}' for index in range(len(cut.variables)))})\n"
            for cut in cuts
        )
        body = [ast.increment_lineno(each, game.cuts[0].line - each.lineno) for each in ast.parse(text).body]
        [self._resume] = game.functions([function_of("resume", ["t", "values"], body, game.cuts[0].line)], {})
        self._resume.__globals__.update({f"at_{number}": each for number, each in enumerate(functions, 1)})

    def _step(self, *place):
        state = place[-1]
        if state is None:
            reached = self._start(self, *place[:-1])
        else:
            serve(at.NOTE, RESUMED, 1)
            for entry, tally, exits in self._jumps:
                if state[0] == entry:
                    serve(at.NOTE, tally, 1)
                    return serve(at.FINISH, 0, 0, (*self._blank, self.chance(exits) + state[1:]))
            values = serve(at.FOR_STEP, None)
            if values is None:
                made = []
                values = self._thawed_all(state, made, self._thawed_outer)
                serve(at.FOR_STEP, None if made else values)
            reached = self._resume(self, values)
        if not reached[0]:
            return reached[1]
        fields = place[:-1] if self._keeps_fields[reached[0]] else self._blank
        return serve(at.FINISH, 0, 0, (*fields, self._frozen_all(reached, [], self._frozen_outer)))

    def _variables(self):
        state = _state()
        if state is None or _events_so_far():
            redo()
        values = self._thawed_all(state, [], self._thawed_outer)
        return {name: values[i] for name, i in self._labels_at[state[0]] if values[i] is not helpers.Missing.VALUE}

    def _settled(self, position):
        return (*position, None)

    def _frozen_all(self, items, met, frozen):
        return (*(item if _is_number(item) and -LARGEST < item < LARGEST else frozen(item, met) for item in items),)

    def _frozen_outer(self, value, met):
        return self._frozen(value, met, self._frozen_inner)

    def _frozen_inner(self, value, met):
        return self._frozen(value, met, self._frozen_innermost)

    def _frozen_innermost(self, value, met):
        return self._frozen(value, met, self._frozen_simple)

    def _frozen_simple(self, value, _):
        return redo() if is_sequence(value) else self._token(value)

    def _frozen(self, value, met, inner):
        if not is_sequence(value):
            return TRUE if value is True else FALSE if value is False else None if value is None else self._token(value)
        is_list = isinstance(value, list)
        if is_list:
            for number, earlier in enumerate(met):
                if _is_same(earlier, value):
                    return (SAME, number)
            met.append(value)
        items = self._frozen_all(value, met, inner)
        return (LIST, *items) if is_list else items

    def _thawed_all(self, items, made, thawed):
        return (*(item if isinstance(item, int) or item is None else thawed(item, made) for item in items),)

    def _thawed_outer(self, frozen, made):
        return self._thawed(frozen, made, self._thawed_inner)

    def _thawed_inner(self, frozen, made):
        return self._thawed(frozen, made, self._thawed_innermost)

    def _thawed_innermost(self, frozen, made):
        return self._thawed(frozen, made, self._thawed_simple)

    def _thawed_simple(self, frozen, _):
        return redo() if is_sequence(frozen) else self._value(frozen)

    def _thawed(self, frozen, made, inner):
        if not is_sequence(frozen):
            return self._value(frozen)
        mark = frozen[0] if len(frozen) else None
        if mark == SAME:
            return made[frozen[1]]
        values = []
        if mark == LIST:
            made.append(values)
        items = self._thawed_all(frozen[1:] if mark == LIST else frozen, made, inner)
        if mark != LIST:
            return items
        for item in items:
            values.append(item)
        return values

    @remembered
    def _token(self, value):
        try:
            return self._states.token(value)
        except (Changeable, CannotMerge, Overgrown):
            raise OnlyInPython from None

    @remembered
    def _value(self, token):
        if token[:1] == "\0" and token not in self._states.values:
            raise OnlyInPython  # the mark of an object that can change
        return self._states.values.get(token, token)


class CompiledPoints(CompiledSearch):
    """The compiled search, over a game that was taken apart."""

    turn_class = _PointTurn

    def _prepare(self, compiler):
        compiler.intrinsics[_is_same] = partial(_same_word, compiler)
        out, decision_for, last = compiler.out, compiler.intrinsics[verbs.decision_for], len(self.stepper.game.blank)
        compiler.intrinsics[_state] = lambda: Word(out.load(out.offset("%position", last)))
        compiler.intrinsics[_events_so_far] = lambda: Word(out.op(f"shl i64 {out.load(out.offset('%m', at.DEPTH))}, 3"))
        variables = {"variables": lambda: Named(compiler.word(compiler.call(Known(self.turn._variables), [], {})))}
        compiler.intrinsics[verbs.decision_for] = lambda options: Record(decision_for(options).attributes | variables)

    def _graph(self):
        """The few positions whose frozensets must keep their order do not call for a list of all the points."""
        registers, seen = self.machine.registers, self._replay.seen
        if not seen or registers[at.HOLDS_OBJECTS] or registers[[at.TWINS, at.PARTS_TWINS]].all():
            return super()._graph()
        self._replay.seen = {}
        graph = super()._graph()
        return replace(graph, keys=_WithPositions(graph.keys, seen))


class _WithPositions:
    def __init__(self, packed, seen):
        self._packed, self._seen, self.find = packed, seen, packed.find

    def __len__(self):
        return len(self._packed)

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number):
        return self._seen.get(number) or self._packed[number]


def _same_word(compiler, one, other):
    return Flag(compiler.out.op(f"icmp eq i64 {compiler.word(one)}, {compiler.word(other)}"))

# mypy: ignore-errors
"""Compile rules that are cut at points, the places inside a step at which ways merge.

The variables at a point are frozen into one hashable state, and thawed to go on. Kernels do that for whole numbers,
booleans, strings, tuples, lists, sets, dicts and instances of plain classes. For any other constant they ask Python for
a token, a text that stands for the value. Python runs the whole step where a variable holds anything else.
"""

import ast
from fractions import Fraction
from functools import partial
from typing import Any

from zermelo.model.compiled.compiler import verbs
from zermelo.model.compiled.compiler.instances import HELD_TURN
from zermelo.model.compiled.compiler.library import (
    events_so_far,
    in_any_order,
    in_python,
    is_constant,
    is_dict,
    is_kind,
    is_sequence,
    is_text,
    key_at_start,
    redo,
    remembered,
    serve,
)
from zermelo.model.compiled.compiler.values import Known, Named, Record, Word
from zermelo.model.compiled.compiler.verbs import CompiledTurn
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.classes import member_of
from zermelo.model.compiled.model import CompiledModel
from zermelo.model.marks import RESUMED, TABLE
from zermelo.model.obstacles import CannotMerge, OnlyInPython
from zermelo.model.points.cutting import helpers
from zermelo.model.points.cutting.cuts import function_of
from zermelo.model.points.cutting.loops import Listed
from zermelo.model.points.tokens import Tokens

_SCALARS = (int, str, float, Fraction)


def _marks() -> Any:
    """The tags and question numbers that kernels need to freeze and thaw. The compiler supplies the body."""


def _state() -> Any:
    """The state of the point that is being run. The compiler supplies the body."""


def _is_number(value):
    return isinstance(value, int) and value is not True and value is not False


def _whole(number):
    if not isinstance(number, int):
        redo()
    return number + 0


def _sequence(plain, items):
    if is_sequence(items):
        return items
    loop = None if is_constant(items) else serve(at.BEGIN_LOOP, items)
    return in_python(_listed, plain, items) if loop is None else loop


def _keys(plain, mapping):
    is_own = not is_constant(mapping) and is_dict(mapping)
    return serve(at.BEGIN_LOOP, mapping) if is_own else in_python(_listed, plain, mapping)


def _listed(plain, items):
    """What a `plain` helper for loops gives, for something that cannot change."""
    try:
        listed = plain(items)
    except CannotMerge:
        raise OnlyInPython from None
    if isinstance(listed, Listed):
        raise OnlyInPython
    return listed


def _settled(item):
    if isinstance(item, tuple):
        return item if all(isinstance(each, _SCALARS) for each in item) else redo()
    return item if isinstance(item, _SCALARS) else redo()


def _in_order(items):
    return serve(at.SORT_HAND, items)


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
    for item in hand:
        _settled(item)
    value = function(hand)
    if isinstance(value, int) or (type(value) is tuple and all(isinstance(each, int) for each in value)):
        return (value,)
    return redo()


def _told(_, kept):
    return kept[0] if isinstance(kept, tuple) else redo()


def _without_ties(items):
    values = (*in_any_order(items),)
    if not all(_is_number(item) for item in values) and not all(is_text(item) for item in values):
        in_python(helpers.without_ties, values)
    return items


def _has_method(owner, name, function):
    """The rules are cut as if the answer were yes, wherever one class alone has a method of this name."""
    if is_kind(owner, at.INSTANCE, at.INSTANCE) or is_kind(owner, at.NAMED, at.RECORD):
        found = in_python(_is_method_of, type(owner), name, function)
    else:
        found = in_python(helpers.has_method, owner, name, function)
    if not found:
        redo()
    return True


def _is_method_of(kind, name, function):
    return member_of(kind, name) is function and name not in getattr(kind, "__dataclass_fields__", ())


def _holds_turn(owner, name, turn):
    if serve(at.ATTRIBUTE, owner, name) != HELD_TURN:
        redo()


def _in_python_only(*_):
    return redo()


_HELPERS = {
    "settled": _settled,
    "first": helpers.first,
    "summary": _summary,
    "told": _told,
}
_HELPERS |= {"bound": _bound, "whole": _whole, "in_order": _in_order, "summed": _summed}
_HELPERS |= {"without_ties": _without_ties, "has_method": _has_method, "holds_turn": _holds_turn}
_HELPERS["before_faces"] = verbs.before_faces


class _PointTurn(CompiledTurn):
    def __init__(self, model, labels, with_strategies):
        super().__init__(model, labels, with_strategies)
        game = model.game
        self._blank, self._keeps_fields = game.blank, game.keeps_fields
        self._unordered = tuple(tuple(sorted(each)) for each in game._unordered)
        loops = {name: partial(each, game.helpers[name]) for name, each in (("sequence", _sequence), ("keys", _keys))}
        self._jumps = tuple((entry, *jump) for entry, jump in game.jumps.items())
        self._fans = tuple((entry, game.jumps[entry][0], fan.read) for entry, fan in game.fans.items())
        self._labels_at = tuple(tuple(game.labels(cut).items()) for cut in game.cuts)
        self._start, *functions = game.functions(
            game.definitions, dict.fromkeys(game.helpers, _in_python_only) | _HELPERS | loops
        )
        cuts = [cut for cut in game.cuts[1:] if cut.number in game.resumed]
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
            head = None
            for entry, tally, read in self._fans:
                if state[0] == entry and (lottery := self._fan(entry, tuple(state[index] for index in read))):
                    if (number := self._draw(lottery)) < 0:
                        serve(at.NOTE, tally, 1)
                        serve(at.NOTE, TABLE, -number)
                        return serve(at.FINISH, 0, 0, place)
                    head = self._head(entry, number)
            for entry, tally, exits in self._jumps:
                if state[0] == entry and head is None:
                    serve(at.NOTE, tally, 1)
                    return serve(at.FINISH, 0, 0, (*self._blank, self.chance(exits) + state[1:]))
            values = serve(at.THAW, _marks(), state)
            reached = self._resume(self, values if head is None else head + values[1:])
        if not reached[0]:
            return reached[1]
        fields = key_at_start()[: len(self._blank)] if self._keeps_fields[reached[0]] else self._blank
        return serve(at.FINISH, 0, 0, (*fields, serve(at.FREEZE, _marks(), reached, self._unordered[reached[0]])))

    @remembered
    def _fan(self, entry, read):
        numbers = self._model.game.fans[entry].numbers(read)
        return numbers and (numbers, (0,) * len(numbers))  # label 0 has weight 1

    @remembered
    def _head(self, entry, number):
        return self._model.game.fans[entry].head(number)

    def _variables(self, found):
        """`found` keeps the one copy that a strategy gets for a decision, which it may change and read again."""
        if not found:
            found.append(self._thawed_variables())
        return found[0]

    def _thawed_variables(self):
        state = _state()
        if state is None or events_so_far():
            redo()
        values = serve(at.THAW, _marks(), state)
        return {name: values[i] for name, i in self._labels_at[state[0]] if values[i] is not helpers.Missing.VALUE}

    def _settled(self, position):
        return (*position, None)


class CompiledPoints(CompiledModel):
    """The compiled model of rules that are cut at points."""

    turn_class = _PointTurn
    has_points = True

    def _prepare(self, compiler):
        tokens = Tokens(self.game)
        questions = [self.memo.number(each, each) for each in tokens.questions]
        self.memo.blind.update(questions)
        marks = Known((*tokens.words, *questions))
        compiler.intrinsics[_marks] = lambda: marks
        compiler.sees_booleans = True
        compiler.meet_classes(self.game.classes)
        out, decision_for, last = compiler.out, compiler.intrinsics[verbs.decision_for], len(self.game.blank)
        compiler.intrinsics[_state] = lambda: Word(out.load(out.offset("%position", last)))

        def with_variables(options):
            found = Word(out.new_sequence(at.LIST, []))
            read = partial(compiler.call, Known(self.turn._variables), [found], {})
            return Record(decision_for(options).attributes | {"variables": lambda: Named(compiler.word(read()))})

        compiler.intrinsics[verbs.decision_for] = with_variables

    def _place_of_step(self, machine, key):
        """No line of the rules stops a machine that cannot freeze or thaw a variable, so the point's line is given."""
        place, state = self.place(machine), key[len(self.game.blank)]
        if place != self.game.name or state is None:
            return place
        return f"{self.game.real.rules.__code__.co_filename}, line {self.game.cuts[state[0]].line}"

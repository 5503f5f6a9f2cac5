# mypy: ignore-errors
"""The verbs of the turn `t`, such as `t.roll`, written in the subset of Python that compiles.

Only the `remembered` methods run as Python. They pass their arguments to the plain verbs, so that weights and scores
are read, and refused, by the same code as in plain Python.
"""

from fractions import Fraction
from functools import partial
from typing import Any

from zermelo.graph.effects import NOTHING, Labels
from zermelo.graph.graph import CHANCE
from zermelo.model.compiled.compiler.draws import Looker
from zermelo.model.compiled.compiler.library import (
    events_so_far,
    has_containers,
    in_python,
    is_constant,
    is_dict,
    is_iterator,
    is_sequence,
    is_set,
    redo,
    remembered,
    serve,
    span_bounds,
)
from zermelo.model.compiled.machine import layout as at
from zermelo.model.model import Model
from zermelo.model.tree import Leaf
from zermelo.rules import faces as rolls
from zermelo.rules.faces import after_flips, at_next_face
from zermelo.rules.impartial import Impartial
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.strategies import FixedStrategies
from zermelo.rules.turn import EVERYTHING, Ending, Turn, listed

_AGAIN, _WIN, _LOSE, _DRAW, _END = range(len(at.VERBS))


def decision_for(options: Any) -> Any:
    """What a strategy is shown."""


def is_everything(seeing: Any) -> bool:
    """Whether seeing= was left out."""


def before_faces(*pools: Any, lowest_first: Any = False) -> Any:
    return in_python(_before_faces, pools, lowest_first)


def _before_faces(pools: Any, lowest_first: Any) -> Any:
    return rolls.before_faces(*pools, lowest_first=lowest_first)


class _Reader(Turn):
    """A turn whose verbs run in plain Python, and return an event's outcomes and the labels of their chances."""

    def __init__(self, model: Model, labels: Labels) -> None:
        super().__init__(model.game)
        self.labels, self.lotteries = labels, 0

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Any, ...]) -> Any:
        self.lotteries += 1
        return outcomes, tuple(self.labels.index(chance, NOTHING) for chance in chances)


class CompiledTurn(Turn):
    """The `t` that compiled rules are written out with. With `with_strategies` off, fixed players' steps are redone."""

    def __init__(self, model: Model, labels: Labels, with_strategies: bool) -> None:
        game = model.game
        self._model, self._labels, self._reader = model, labels, _Reader(model, labels)
        self._seats, self._fields = game.players, len(game.fields)
        self._fixed = tuple(model.fixed.by_player.items())
        self._with_strategies = with_strategies
        self._canonical = game.canonical if model.uses_symmetry else None
        generator = game._generator if isinstance(game, Impartial) and not self._fixed else None
        self._lists_moves = generator is not None
        self._rules = partial(generator or game.rules, **game.parameters)

    def _step(self, *position: Any) -> Any:
        if not self._lists_moves:
            return self._rules(self, *position)
        moves = [self._moved(move) for move in self._rules(*position)]
        if not moves:
            return serve(at.FINISH, at.VERBS.index(self._model.game._stuck.verb), 0)
        serve(at.EVENT, len(moves), 0)
        return serve(at.FINISH, _AGAIN, 1, moves)

    def _moved(self, given: Any) -> Any:
        move = serve(at.RENEW, given) if has_containers() else given  # the rules may go on to change a list in it
        if self._fields == 1:
            return self._settled((move,))
        if not is_sequence(move) or not isinstance(move, tuple):
            redo()
        return self._settled(move)

    def _settled(self, position: Any) -> Any:
        """The position's representative. Where its form leaves any doubt, Python decides."""
        if self._canonical is None:
            return position
        if len(position) != self._fields:
            redo()
        fields = position
        if has_containers():
            fields = serve(at.RENEW, position)
        elif not (serve(at.IS_PLAIN, position) or serve(at.HASHES, position)):
            redo()
        chosen = self._canonical(*fields)
        if self._fields == 1:
            if not is_sequence(chosen) and isinstance(chosen, tuple) and len(chosen) == 1:
                redo()
            if not is_sequence(chosen) or len(chosen) != 1 or not isinstance(chosen, tuple):
                return (chosen,)
            if isinstance(position[0], tuple):
                return self._unwrapped(chosen, position[0])
        if not is_sequence(chosen):
            redo()
        return chosen

    def _unwrapped(self, chosen: Any, field: Any) -> Any:
        if not isinstance(chosen[0], tuple) or len(field) < 2:
            redo()
        if len(chosen[0]) != len(field) or any(isinstance(item, tuple) for item in field):
            redo()
        return chosen

    def flip(self, p: Any = Fraction(1, 2)) -> Any:
        lottery = None if is_constant(p) else serve(at.CHANCES, (p,), 1)
        return self._draw(lottery or self._read_flip(p)) == 0

    def roll(self, sides: Any = 6, *, dice: Any = 1) -> Any:
        return self._draw(self._read_roll(sides, dice))

    def dice(self, n: Any, *, sides: Any = 6, highest: Any = None, lowest: Any = None) -> Any:
        return self._draw(self._read_dice(n, sides, highest, lowest))

    def faces(self, *pools: Any, lowest_first: Any = False) -> Any:
        return self._faces(before_faces(*pools, lowest_first=lowest_first))

    def _faces(self, start: Any) -> Any:
        roll = at_next_face(start)
        while roll is not None:
            while roll[2]:
                roll = after_flips(roll, self._showing(roll[2][0]))
            yield roll[0], roll[1]
            roll = at_next_face(roll)

    def _showing(self, kind: Any) -> Any:
        return self._draw(self._read_showing(kind[1], kind[2]))

    def flips(self, n: Any, p: Any = Fraction(1, 2)) -> Any:
        return self._draw(self._read("flips", n, p))

    def deal(self, cards: Any, n: Any) -> Any:
        return self._draw(self._read("deal", (*cards,) if is_iterator(cards) else cards, n))

    def uniform(self, low: Any = 0, high: Any = 1) -> Any:
        return redo()

    # A draw that is only looked at (see draws.py) is a list: its region, the events so far, and its two ends.

    def _new_draw(self, low: Any = 0, high: Any = 1) -> Any:
        return [None, events_so_far(), low, high]

    def _look(self, shape: str, draw: Any, *operands: Any) -> Any:
        if draw is None or draw[1] != events_so_far():  # a choice may have come between
            redo()
        outcomes, labels = self._read_look(shape, draw[2], draw[3], draw[0], *operands)
        result, draw[0] = self._draw((outcomes, labels)) if len(labels) else outcomes[0]
        draw[1] = events_so_far()
        return result if draw[0] is not None else redo()

    def _once_looked_at(self, result: Any, *draws: Any) -> Any:
        for draw in draws:
            if draw is not None and draw[0] is None:
                redo()
        return result

    def chance(self, options: Any, weights: Any = None) -> Any:
        if is_constant(options) and is_constant(weights):
            return self._draw(self._read("chance", options, weights))
        if span_bounds(options) is not None and weights is None:
            return self._among(options, self._draw(self._read_indices(self._width(options), None)))
        values = (*options,) if is_iterator(options) or span_bounds(options) is not None else options
        shares = (*weights,) if is_iterator(weights) else weights
        if weights is None and is_dict(values):
            values, shares = (*values,), (*values.values(),)
        elif weights is None and is_set(values):
            values = self._members(values)
        if not is_sequence(values):
            return self._draw(self._read("chance", values, shares))
        is_new = not is_constant(weights) or weights is None
        lottery = is_new and is_sequence(shares) and len(shares) == len(values) and serve(at.CHANCES, shares, 0)
        index = self._draw(lottery or self._read_indices(len(values), shares))
        if shares is None:
            serve(at.NOTE_REPEATS, values, index)
        return values[index]

    def _chance_of_pairs(self, pairs: Any) -> Any:
        return self._draw(self._read_pairs(pairs)) if is_constant(pairs) else self.chance(dict(pairs))

    def choose(self, options: Any, *, by: Any = 0, seeing: Any = EVERYTHING) -> Any:
        if not is_everything(seeing):
            redo()
        if span_bounds(options) is not None and not self._fixed:
            return self._among(options, serve(at.EVENT, self._width(options), self._seat(by)))
        if is_iterator(options) or span_bounds(options) is not None:
            values = (*options,)
        elif is_sequence(options):
            values = options
        else:
            values = self._members(options) if not is_constant(options) and is_set(options) else self._listed(options)
        if not len(values):
            redo()
        seat = self._seat(by)
        return self._ask_strategies(values, seat, 0)

    def _members(self, options: Any) -> Any:
        return serve(at.LISTED, options) or self._listed(options)

    def _width(self, span: Any) -> int:
        start, stop, step = span_bounds(span)
        width = -((start - stop) // step)
        return width if 0 < width <= MAX_WAYS else redo()

    def _among(self, span: Any, index: int) -> int:
        start, _, step = span_bounds(span)
        return start + index * step

    def _ask_strategies(self, values: Any, seat: int, index: int) -> Any:
        if index == len(self._fixed):
            return values[serve(at.EVENT, len(values), seat, values)]
        if (serve(at.WHO, 0) + seat) % self._seats != self._fixed[index][0]:
            return self._ask_strategies(values, seat, index + 1)
        if not self._with_strategies:
            redo()
        options = (*values,)
        return options[self._draw(self._read_answer(options, self._fixed[index][1](decision_for(options))))]

    def count(self, name: Any, n: Any = 1) -> None:
        if name is None:
            redo()
        serve(at.NOTE, name, n)

    def score(self, *payoffs: Any) -> None:
        serve(at.NOTE, None, payoffs)

    def say(self, text: Any) -> None:
        pass

    def again(self, *position: Any) -> Any:
        return serve(at.FINISH, _AGAIN, 0, self._settled(position))

    def pass_turn(self, *position: Any, to: Any = 1) -> Any:
        return serve(at.FINISH, _AGAIN, self._seat(to), self._settled(position))

    def win(self, *, seat: Any = 0, final: Any = None) -> Any:
        return serve(at.FINISH, _WIN, self._seat(seat))

    def lose(self, *, seat: Any = 0, final: Any = None) -> Any:
        return serve(at.FINISH, _LOSE, self._seat(seat)) if self._seats <= 2 else redo()

    def draw(self, *, final: Any = None) -> Any:
        return serve(at.FINISH, _DRAW, 0)

    def end(self, *payoffs: Any, final: Any = None) -> Any:
        if len(payoffs):
            serve(at.NOTE, None, payoffs)
        return serve(at.FINISH, _END, 0)

    def _draw(self, lottery: Any) -> Any:
        outcomes, labels = lottery
        return outcomes[serve(at.EVENT, len(labels), CHANCE, labels)]

    def _seat(self, seat: Any) -> int:
        if not isinstance(seat, int) or not 0 <= seat < self._seats:
            redo()
        return 0 + seat

    @remembered
    def _read(self, verb: str, *arguments: Any) -> Any:
        return getattr(self._reader, verb)(*arguments)

    @remembered
    def _read_flip(self, p: Any) -> Any:
        outcomes, labels = self._reader.flip(p)
        return tuple(0 if outcome else 1 for outcome in outcomes), labels

    @remembered
    def _read_look(self, shape: str, low: Any, high: Any, region: Any, *operands: Any) -> Any:
        looker = Looker(self._model.game)
        outcomes = looker.outcomes(shape, (low, high), region, operands)
        self._reader._rounded |= looker._rounded
        return self._reader._happen(outcomes, looker.chances)

    @remembered
    def _read_showing(self, faces: int, dice: int) -> Any:
        return self._reader._showing((0, faces, dice))

    @remembered
    def _read_pairs(self, pairs: Any) -> Any:
        return self._reader.chance(dict(pairs))

    @remembered
    def _read_roll(self, sides: Any, dice: Any) -> Any:
        return self._reader.roll(sides, dice=dice)

    @remembered
    def _read_dice(self, n: Any, sides: Any, highest: Any, lowest: Any) -> Any:
        return self._reader.dice(n, sides=sides, highest=highest, lowest=lowest)

    @remembered
    def _read_indices(self, count: int, weights: Any) -> Any:
        return self._reader.chance(range(count), weights)

    @remembered
    def _listed(self, options: Any) -> Any:
        return listed(options, "t.choose")

    @remembered
    def _read_answer(self, options: Any, answer: Any) -> Any:
        player = self._fixed[0][0]
        fixed = FixedStrategies(self._model.game, {player: lambda _: answer})
        return self._reader._draw(fixed.ask(player, self._model.game.start, options, (), EVERYTHING))

    def _label_of_leaf(self, inner: int, code: int, *notes: Any) -> int:
        """The label of a step's last edge, from the kernel's summary of the way through it."""
        reader = self._reader
        reader._log = ()
        for name, amount in zip(notes[::2], notes[1::2], strict=True):
            reader.score(*amount) if name is None else reader.count(name, amount)
        player, seat, verb, after_events = code >> 20, code >> 4 & 0xFFFF, at.VERBS[code >> 1 & 7], code & 1
        effect = self._model.effect(Leaf(Ending(verb, seat), reader._log), player, bool(after_events))
        return self._labels.index(self._labels.table[inner].weight, effect)

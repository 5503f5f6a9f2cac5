"""Play a simulation by calling the user's own function, with the real generators.

Nothing here is translated. All that is shared with a solve is how a returned value is read, and what `rng` is.
"""

import inspect
import io
import math
import random
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from fractions import Fraction
from numbers import Rational
from typing import Any

from zermelo.errors import RulesError, Unsupported
from zermelo.model.reading import known
from zermelo.model.reading.reach import Reach
from zermelo.rules.faults import cause_of
from zermelo.simulations.families import family_for
from zermelo.simulations.game import RNG, Simulated
from zermelo.simulations.results import finish
from zermelo.simulations.returns import reading_of
from zermelo.simulations.seeds import fixed_seed
from zermelo.simulations.stand_ins import Generator
from zermelo.simulations.translated import played_source, program_of
from zermelo.solution.events.language import Events
from zermelo.studies.playouts import Batch, Record, holds
from zermelo.support.notes import is_users

_one_at_a_time = threading.Lock()  # threads share the generators of `random` and NumPy


class Trials:
    """Plays batches of games. Only those in which an event that is `given` holds are recorded."""

    solution = None  # a simulation has no choices, so none is needed

    def __init__(self, game: Simulated, given: Events | None = None) -> None:
        program = program_of(game)
        if place := fixed_seed(program, game.parameters):
            raise Unsupported(
                f"{place}: This sets the same seed in every game, so real draws would make all games alike. "
                "Take the seed out, or make it None. Solving ignores it."
            )
        self._game, self._given, self._family = game, given, family_for(game, program)
        self._reading = reading_of(played_source(game, program))

    def __call__(self, batch: Batch) -> Record:
        game, seeds, record = self._game, random.Random(batch.seed), Record(has_chance=True)
        named = game.parameters | ({RNG: _new_generator(self._family, seeds)} if self._family else {})
        signature = inspect.signature(game._function).parameters
        given = [named.pop(name) for name in list(named) if signature[name].kind == inspect.Parameter.POSITIONAL_ONLY]
        with _one_at_a_time, _seeded(game, seeds), redirect_stdout(_Nowhere()):
            for _ in range(batch.games):
                try:
                    value = game._function(*given, **named)
                except Exception as error:
                    raise _failed(game, error) from cause_of(error)
                verb = finish(totals := _Totals(), value, *self._reading)
                amounts = totals.amounts | {"steps": 1}
                by_mover = {(name, 0, 0): amount for name, amount in amounts.items()}
                if self._given and not holds(self._given, (verb, 0, 0), by_mover, [((), 0)]):
                    record.left_out[verb, 0, 0] += 1
                    continue
                record.endings[verb, 0, 0] += 1
                for name, amount in amounts.items():
                    record.totals[(name, 0, None), (verb, 0, 0), amount] += 1
        return record


class _Totals:
    """Takes the verbs by which a returned value ends a game."""

    def __init__(self) -> None:
        self.amounts: dict[str, Any] = {}

    def count(self, name: str, amount: Any = 1) -> None:
        if not math.isfinite(amount):
            raise RulesError(f"The simulation returned {amount} for {name}, which has no mean.")
        exact = Fraction(int(amount.numerator), int(amount.denominator)) if isinstance(amount, Rational) else None
        self.amounts[name] = self.amounts.get(name, 0) + (Fraction(float(amount)) if exact is None else exact)

    def end(self, *payoffs: Any) -> str:
        for payoff in payoffs:
            self.count("payoff", payoff)
        return "end"

    def win(self) -> str:
        return "win"

    def lose(self) -> str:
        return "lose"

    def draw(self) -> str:
        return "draw"


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _new_generator(family: Generator, seeds: random.Random) -> Any:
    import numpy.random

    makers: Any = {Generator.PYTHON: random.Random, Generator.NUMPY: numpy.random.default_rng}
    return makers.get(family, numpy.random.RandomState)(seeds.getrandbits(32))


@contextmanager
def _seeded(game: Simulated, seeds: random.Random) -> Iterator[None]:
    """Seed every generator that is there before the game and that it may use, and put each back afterwards."""
    reached = [link.value for link in Reach.of(game).found.values()]
    numpy = sys.modules.get("numpy.random")
    each: Any
    with ExitStack() as restoring:
        for each in [random, *(x for x in reached if type(x) is random.Random and not known.is_shared_generator(x))]:
            restoring.callback(each.setstate, each.getstate())
            each.seed(seeds.getrandbits(64))
        for each in [numpy, *(x for x in reached if isinstance(x, numpy.RandomState))] if numpy else ():
            restoring.callback(each.set_state, each.get_state())
            each.seed(seeds.getrandbits(32))
        for bits in [x.bit_generator for x in reached if isinstance(x, numpy.Generator)] if numpy else ():
            restoring.callback(setattr, bits, "state", bits.state)
            bits.state = type(bits)(seeds.getrandbits(64)).state
        yield


def _failed(game: Simulated, error: Exception) -> RulesError:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if is_users(each.filename)]
    story = "".join(traceback.format_list(frames[-20:]) + traceback.format_exception_only(error))
    return RulesError(f"{game.source}: {game.name} failed.\n{story.rstrip()}")

"""Hash a simulation, or rules that draw from a generator, as the user wrote them.

These hashes only tell the user's games apart. They need not cover all that matters, since an entry's checksum covers
the whole identity of the translated rules as well.
"""

from collections.abc import Iterable
from types import FunctionType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.traits import Traits
from zermelo.rules.game import Game
from zermelo.simulations.game import Simulated
from zermelo.simulations.stand_ins import member_of
from zermelo.store.fingerprints import Fingerprints
from zermelo.store.syntax import Code


class WrittenFingerprints(Fingerprints):
    """Takes a generator by its kind and not its state, which no exact answer depends on.

    What the code only writes, such as a log or a count of the games played, is left out for the same reason.
    """

    def __init__(self, home: dict[str, Any], *, reach: Reach | None = None) -> None:
        super().__init__(home, Effects(Traits(reach)) if reach else None)
        self.reach, reading = reach, reach and StateReading(reach)
        self._logs = {id(each) for each in reading.logs} if reading else set()
        self._scratch = {(id(each.target), each.key) for each in reading.scratch} if reading else set()
        self._log_attributes = reading.log_attributes if reading else set()

    def of_game(self, game: Game) -> dict[str, str]:
        parts = super().of_game(game)
        if isinstance(game, Simulated) and game._function is not game.rules:  # a partial holds some arguments
            parts["the function's arguments"] = self.shown(game._function)
        return parts

    def _globals_of(self, function: FunctionType, code: Code) -> dict[str, Any]:
        found, scope = super()._globals_of(function, code), id(function.__globals__)
        return {name: value for name, value in found.items() if (scope, name) not in self._scratch}

    def _attributes_of(self, value: Any) -> dict[str, Any]:
        return {name: each for name, each in super()._attributes_of(value).items() if name not in self._log_attributes}

    def _parts(self, value: Any) -> Iterable[str]:
        if member := member_of(value):
            return "generator", member[0].name, member[1]
        if known.only_writes_out(value) or id(value) in self._logs:
            return ["output"]
        return super()._parts(value)

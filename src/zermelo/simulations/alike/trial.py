"""Judge whether counting pays, by how many real states stand behind the packed ones that some seeded plays come to."""

from contextlib import suppress
from random import Random
from typing import Any

from zermelo.errors import ZermeloError
from zermelo.model import model_of
from zermelo.model.watchdog import watching_loops
from zermelo.rules.following import Ways
from zermelo.rules.frozen import thawed
from zermelo.rules.game import Game, Position
from zermelo.simulations.alike import packing
from zermelo.simulations.alike.packing import Packed, Plan
from zermelo.support.tuning import Tuning

_EVENTS_IN_A_PLAY = 250


class Trial:
    def __init__(self, starts: list[Position], tuning: Tuning) -> None:
        self._starts, self._tuning = starts, tuning
        self._found: dict[str, int] = {}

    def pack(self, plan: Plan, values: tuple[Any, ...]) -> Packed:
        """Stands for `packing.pack` in the rules that are tried."""
        packed = packing.pack(plan, values)
        self._found[repr((plan[1], packed))] = packing.stands_for(plan, packed)
        return packed

    def pays(self, game: Game, plan: Plan | None = None) -> bool:
        """With a `plan`, the positions are packed. Errors are left to the rules as written, which have real labels."""
        tuning, random, events, position = self._tuning, Random(0), 0, None
        least, gain = tuning.alike_in_simulations if game._is_simulation else tuning.alike_in_rules
        with suppress(ZermeloError), watching_loops(game, None):
            model = model_of(game)
            while events < tuning.alike_events_tried:
                position = random.choice(self._starts) if position is None else position
                if plan:
                    self.pack(plan, thawed(position))
                guide = Ways(random.getrandbits(30) for _ in range(_EVENTS_IN_A_PLAY))
                ending, events = model.follow(position, guide).ending, events + 1 + len(guide.taken)
                position = ending and ending.position
                if (states := sum(self._found.values())) >= least and states >= gain * len(self._found):
                    return True
        return False

"""Judge whether counting pays, by how many real states stand behind the packed ones that some seeded plays come to."""

from contextlib import suppress
from typing import Any

from zermelo.errors import ZermeloError
from zermelo.model.watchdog import watching_loops
from zermelo.rules.frozen import thawed
from zermelo.rules.game import Game, Position
from zermelo.simulations.alike import packing
from zermelo.simulations.alike.plans import Packed, Plan
from zermelo.simulations.alike.plays import seeded_steps
from zermelo.support.tuning import Tuning


class Trial:
    """With `least`, counting must also stand for so many states."""

    def __init__(self, starts: list[Position], tuning: Tuning, least: float = 0) -> None:
        self._starts, self._tuning, self._least = starts, tuning, least
        self._found: dict[str, int] = {}
        self._has_lowered = False

    def pack(self, plan: Plan, values: tuple[Any, ...]) -> Packed:
        """Stands for `packing.pack` in the rules that are tried."""
        packed = packing.pack(plan, values)
        self._found[repr((plan[1], packed))] = packing.stands_for(plan, packed)
        self._has_lowered = self._has_lowered or packing.lowers_a_count(plan, values)
        return packed

    def pays(self, game: Game, plan: Plan | None = None) -> bool:
        """With a `plan`, the positions are packed. Errors are left to the rules as written, which have real labels."""
        tuning = self._tuning
        least, gain = tuning.alike_in_simulations if game._is_simulation else tuning.alike_in_rules
        least = max(self._least, 0 if game._is_simulation else least)  # rules keep real labels while they can
        with suppress(ZermeloError), watching_loops(game, None):
            for step in seeded_steps(game, self._starts, tuning.alike_events_tried):
                if plan:
                    self.pack(plan, thawed(step.position))
                if self._has_lowered and game._is_simulation:  # the count may have no end
                    return True
                if (states := sum(self._found.values())) >= least and states >= gain * len(self._found):
                    return True
        return False

"""Run steps again, to catch rules with randomness or memory of their own."""

import random

from zermelo.errors import RulesError
from zermelo.graph.keys import Key
from zermelo.model.model import Model
from zermelo.model.tree import Leaf, Tree, across_runs, outline
from zermelo.rules.faults import CHANGED
from zermelo.rules.game import brief
from zermelo.rules.secrets import Memory

REPEATED_WAYS = 600  # through the first steps of a game

_WAYS_OF_ONE_STEP = 300


def check_repeats(model: Model, key: Key, known: Tree | None = None, times: int = 1, memory: Memory = ()) -> None:
    """Refuse rules whose step at a key is not the same each time, and the same as any that is `known`."""
    first = outline(known or model.step(key, memory=memory, most_ways=_WAYS_OF_ONE_STEP))
    for _ in range(times):
        again = outline(model.step(key, memory=memory, most_ways=_WAYS_OF_ONE_STEP))
        for (old, events), (new, _) in zip(first, again, strict=False):
            if old != new:
                raise model.fault(RulesError(_why_changed(old, new)), model.split(key)[0], events)


def _why_changed(old: object, new: object) -> str:
    """The message for two runs that differ, which may be only by an object that each has made for the next position."""
    if isinstance(old, Leaf) and isinstance(new, Leaf) and across_runs([*old.ending]) == across_runs([*new.ending]):
        for one, other in zip(old.ending.position or (), new.ending.position or (), strict=True):
            if one != other:
                return (
                    f"The next position holds {brief(one)}, which equals no copy of itself, so the position cannot be "
                    "recognised. Make its class a @dataclass(frozen=True), or hold its attributes in fields."
                )
    return CHANGED


def check_no_draws(model: Model, key: Key, memory: Memory = ()) -> None:
    """Refuse rules whose step at a key uses the random module. It is tried five times, as another thread may use it."""
    for _ in range(5):
        before = random.getstate()
        model.step(key, memory=memory)
        if random.getstate() == before:
            return
    mend = "Use t.flip, t.roll or t.chance for every chance."
    if model.fixed.by_player:
        mend += " A strategy plays at random by returning a dict from option to weight."
    raise model.fault(RulesError(f"The rules use the random module. {mend}"), model.split(key)[0], ())

"""How often the solved play takes each option, and which options it is offered and never takes."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import Effect, Label
from zermelo.rules.text import value_text
from zermelo.solution.events.solving import as_game_of_chance, require_settled, within_budget
from zermelo.solution.events.walk import Choice, walked_chain
from zermelo.solution.graphs.expectations import NEGLIGIBLE
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solvers.quantities import Quantity


class OptionCounts(NamedTuple):
    """Options go by their text, in the order in which play meets them. One that is only ever forced is left out."""

    times: (
        dict[str, Any] | None
    )  # the mean number of times in a game, of each that is played; None if they are too many
    never: tuple[str, ...]
    # Those of `never` that only the tie rule passes over: everywhere, or at a decision at which the choice matters.
    tied: tuple[str, ...]


def option_counts(view: BaseView) -> OptionCounts:
    """Runs the rules at each step that play comes to, and then solves the chain once for each option."""
    require_settled(view, lambda: NEGLIGIBLE)
    offered: dict[str, None] = {}
    rivals, worse = set[str](), set[str]()  # the options that are best where some other is not, and those others
    plays: dict[int, dict[str, Number]] = {}  # by state

    def note(state: int, choice: Choice) -> None:
        names, own = list(map(value_text, choice.options)), plays.setdefault(state, {})
        offered.update(dict.fromkeys(names if len(set(names)) > 1 else ()))
        best = {names[index] for index in choice.best}
        if others := set(names) - best:
            rivals.update(best)
            worse.update(others)
        for index, chance in choice.played.items():
            own[names[index]] = own.get(names[index], 0) + chance

    chain = walked_chain(view, note, keeps_players=False)
    played = {name for own in plays.values() for name in own}
    never = tuple(name for name in offered if name not in played)
    tied, counted = (
        tuple(name for name in never if name in rivals or name not in worse),
        [name for name in offered if name in played],
    )
    if len(counted) * chain.network.edges > view.request.tuning.counted_option_edges:
        return OptionCounts(None, never, tied)

    # Every edge that leaves a state counts what is played there, under names that no other total has.
    numbers: dict[tuple[tuple[str, Number], ...], int] = {(): 0}
    number = np.zeros(chain.network.nodes, np.int64)
    for state, own in plays.items():
        number[state] = numbers.setdefault(tuple((f"option {name}", each) for name, each in own.items()), len(numbers))
    effects = [Effect(counts=counts) for counts in numbers]
    codes, label = np.unique(chain.label * len(effects) + number[chain.network.source], return_inverse=True)
    pairs = (divmod(code, len(effects)) for code in codes.tolist())
    labels = [Label(chain.transitions[index].weight, effects[effect]) for index, effect in pairs]
    game = as_game_of_chance(view, chain.network, label, labels)
    with within_budget():
        return OptionCounts({name: game.expected(Quantity(f"option {name}"), None) for name in counted}, never, tied)

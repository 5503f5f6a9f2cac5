"""Best play on a graph, with the expectations that have been worked out under it, as an entry, and back."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget
from zermelo.graph.graph import Graph
from zermelo.solvers.average.solved import AverageSolved
from zermelo.solvers.equilibria.induction import Induction
from zermelo.solvers.equilibria.tie_effects import TieEffects
from zermelo.solvers.play import Play
from zermelo.solvers.quantities import Objective, Quantity
from zermelo.solvers.solved import Goal, Moment, Solved
from zermelo.store.entries import Entry
from zermelo.store.numbers import Fractions, packed_fractions
from zermelo.store.values import values_data, values_from
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context, Method

_FLAGS = ("is_certain", "is_sharp", "may_not_be_unique")


def play_entry(solved: Solved) -> Entry:
    """All that a solve has found."""
    play, ties = solved.play, solved.play.ties_matter
    facts: dict[str, Any] = {name: bool(getattr(play, name)) for name in _FLAGS}
    facts |= {"exact": bool(solved.exact), "methods": sorted(each.name for each in solved.context.methods)}
    arrays = {"choice": play.choice, "best": np.packbits(play.best)}
    arrays |= {} if play.infinite is None else {"infinite": play.infinite}
    arrays |= {"contested": ties._contested} if isinstance(ties, TieEffects | _KeptTies) else {}
    if isinstance(solved, AverageSolved):
        return Entry(facts | {"average": True}, arrays | _means_arrays(solved))
    facts["values"] = []
    for key, values in [(None, play.values), *solved._values.items()]:
        if (data := values_data(values)) is not None:
            of = key and [*key[0].quantity, key[0].power, key[0].given, key[1], key[2]]
            arrays |= {f"{len(facts['values'])}.{name}": array for name, array in data[1].items()}
            facts["values"].append(data[0] | {"of": of})
    return Entry(facts, arrays)


def play_from(entry: Entry, graph: Graph, objective: Objective, context: Context) -> Solved:
    """What `play_entry` was given."""
    facts, arrays, _ = entry
    best = np.unpackbits(arrays["best"], count=graph.network.edges).view(np.bool_)
    play = Play(arrays["choice"], best, infinite=arrays.get("infinite"), **{name: facts[name] for name in _FLAGS})
    if "contested" in arrays:
        play.ties_matter = _KeptTies(graph, play, arrays["contested"], context)
    solved = (_with_means if "average" in facts else _with_values)(entry, graph, objective, play, context)
    context.methods = {Method[name] for name in facts["methods"] if name in Method.__members__}
    return solved


def _with_values(entry: Entry, graph: Graph, objective: Objective, play: Play, context: Context) -> Solved:
    solved = Solved(Goal(graph, objective), play, RATIONALS, entry.facts["exact"], Budget(context))
    for index, facts in enumerate(entry.facts["values"]):
        arrays, budget = _under(f"{index}.", entry.arrays), solved.budget if solved.exact else solved._rescue
        if facts["of"] is None:
            problem = solved.goal.problem(graph)
            if facts["kind"] == "fractions":  # the best values are those of the play
                problem = replace(problem, choice=play.choice)
            play.values = values_from(facts, arrays, problem, budget)
        else:
            name, mover, power, given, seat, exactly = facts["of"]
            moment = Moment(Quantity(name, mover), power, given)
            solved._values[moment, seat, exactly] = values_from(
                facts, arrays, solved._problem(solved._total(moment, seat, exactly)), budget
            )
    return solved


def _means_arrays(solved: AverageSolved) -> dict[str, Array]:
    if solved._best is None:
        return {}
    gain, bias, played = solved._best.means
    if solved._best.limits is not None:
        return {"gain": gain, "bias": bias, "played": played}
    return packed_fractions("gain", gain) | packed_fractions("bias", bias) | {"played": played}


def _with_means(entry: Entry, graph: Graph, objective: Objective, play: Play, context: Context) -> Solved:
    solved, arrays = AverageSolved(objective, graph, context), entry.arrays
    solved.play, solved.exact = play, entry.facts["exact"]
    if "gain" in arrays:
        solved.resume(None, arrays["gain"], arrays["bias"], arrays.get("played"))
    elif "gain.which" in arrays:
        tables = Fractions("gain", arrays), Fractions("bias", arrays)
        gain, bias = (np.fromiter(map(each.__getitem__, range(len(each))), object, len(each)) for each in tables)
        solved.resume(solved.budget, gain, bias, arrays.get("played"))
    return solved


def _under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


class _KeptTies:
    """Whether ties matter, for an equilibrium whose induction is set up only if someone asks."""

    def __init__(self, graph: Graph, play: Play, contested: Array, context: Context) -> None:
        self._graph, self._play, self._contested, self._context = graph, play, contested, context

    def __call__(self, node: int) -> bool:
        return bool(self._contested.any()) and self._effects(node)

    @cached_property
    def _effects(self) -> Callable[[int], bool]:
        induction = Induction(self._graph, RATIONALS, Budget(self._context))
        induction.best[:], induction.choice[:], induction.contested[:] = (
            self._play.best,
            self._play.choice,
            self._contested,
        )
        return TieEffects(induction)

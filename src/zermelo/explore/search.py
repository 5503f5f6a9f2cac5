"""Explore a game: in plain Python while it is small, and compiled once it turns out large."""

import random
import re
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

from zermelo.errors import RulesError, Unsupported
from zermelo.explore.limits import Limits
from zermelo.explore.plain import PlainSearch
from zermelo.graph.graph import Graph
from zermelo.graph.keys import Key, Keys
from zermelo.model.moves import split
from zermelo.model.obstacles import CannotCompile
from zermelo.model.python.enumerator import Stepper
from zermelo.support.progress import Report
from zermelo.support.tuning import Context

_REPLAYED_WAYS, _REPLAYED_SECONDS = 600, 0.1


def explore(
    stepper: Stepper, starts: list[Key], compile: bool | None, max_positions: int | None, context: Context
) -> Graph:
    """The graph of every position that can be reached from `starts`, which get the first numbers."""
    return explore_within(Limits(stepper.game, max_positions), stepper, starts, compile, context)


def explore_within(
    limits: Limits,
    stepper: Stepper,
    starts: list[Key],
    compile: bool | None,
    context: Context,
    compiler: Callable[[Stepper, Limits, Report], Any] | None = None,
) -> Graph:
    """The same, within given limits, and with another way to make the compiled search."""
    stepper.on_slow, limits.on_compiled, began = limits.check_growth, context.on_compiled, perf_counter()
    graph = _search(limits, stepper, starts, compile, context, compiler or _compiled)
    graph.effort = limits.effort
    graph.effort.seconds = perf_counter() - began
    return graph


def _search(
    limits: Limits, stepper: Stepper, starts: list[Key], compile: bool | None, context: Context, compiler: Any
) -> Graph:
    tuning, report = context.tuning, context.report
    search = PlainSearch(stepper, starts, limits, report)
    randomness = random.getstate()
    whole = search.run(0 if compile else tuning.compile_after_edges, looks_ahead=compile is None)
    _check_rules_repeat(stepper, search.keys, len(search.root), thorough=random.getstate() != randomness)
    if compile or (compile is None and not whole):
        try:
            compiled = compiler(stepper, limits, report)
            limits.effort.questions, limits.effort.redone = compiled.questions, compiled.redone_at
            graph = compiled.run(starts, insist=bool(compile))
            if compile or len(graph.label) > tuning.compile_after_edges:  # else it only looked large
                return graph
        except CannotCompile as error:
            obstacle = limits.effort.not_compiled = re.sub(r"(?<=\w)[#@]\d*", "", str(error))  # renamed variables
            limits.on_obstacle()
            if compile:
                raise Unsupported(f"The rules cannot be compiled: {obstacle}") from None
            if not search.run(tuning.notice_after_edges):
                print(f"zermelo: running as plain Python, which is slower: {obstacle}", file=sys.stderr)
    try:
        search.run()
    except MemoryError:
        raise limits.refusal(search.keys, "does not fit in memory", can_raise=False) from None
    return search.graph()


def _compiled(stepper: Stepper, limits: Limits, report: Report) -> Any:
    from zermelo.model.compiled.listing import CompiledSearch

    return CompiledSearch(stepper, limits, report)


def _check_rules_repeat(stepper: Stepper, keys: Keys, explored: int, thorough: bool) -> None:
    """Run the first steps again, to catch rules with randomness or memory of their own.

    It is `thorough` when the `random` module was used meanwhile, which another thread may have done.
    """
    ways, began = 0, perf_counter()
    for number in range(explored):
        position, player = split(stepper, keys[number])
        if thorough and all(_draws_at_random(stepper, keys[number]) for _ in range(5)):
            mend = "Use t.flip, t.roll or t.chance for every chance."
            if stepper.fixed.by_player:
                mend += " A strategy plays at random by returning a dict from option to weight."
            fault = RulesError(f"The rules use the random module. {mend}")
            raise stepper.fault(fault, position, ())
        if ways < _REPLAYED_WAYS and (not number or perf_counter() - began < _REPLAYED_SECONDS):
            stepper.check_repeats(position, player, times=max(1, 32 // (explored * stepper.ways)))
            ways += stepper.ways
        elif not thorough:
            return


def _draws_at_random(stepper: Stepper, key: Key) -> bool:
    before = random.getstate()
    stepper.tree(*split(stepper, key))
    return random.getstate() != before

"""What some events must remember of a play so far: an automaton that reads the edges of the played chain.

Its memory is the truth of each clause, as far as that is known, and the value of each counter. A clause is decided as
soon as no way ahead can change it. So a counter whose sign is all that matters is forgotten once the least and the most
that it can still gain leave that sign alone, and its memory is finite unless it can both rise and fall for ever.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.graph.effects import Effect
from zermelo.solution.distributions.chain import is_rational
from zermelo.solution.distributions.levels import least_totals
from zermelo.solution.distributions.played import SINK, PlayedChain, closed_regions
from zermelo.solution.events.language import Comparison, Counter, Events, Ever, Result, Truth
from zermelo.solvers.quantities import Quantity
from zermelo.support.kernel import Array

_SETTLED = (math.inf, -math.inf)  # in place of a counter whose sign can no longer change


class Memory(NamedTuple):
    """`events` has the truth of each event. Once that is known of all, the rest is empty."""

    events: tuple[Truth, ...]
    clauses: tuple[Truth, ...] = ()
    counters: tuple[Any, ...] = ()  # each in its track's unit; None once no open clause reads it


class _Track:
    """A counter along the chain, in whole multiples of `1 / unit`. Payoffs are counted from `base`."""

    def __init__(self, counter: Counter, chain: PlayedChain, ends: list[int], players: int, base: Number) -> None:
        def gain(effect: Effect, seat: int) -> Number:
            return counter.gain(lambda name: Quantity(name).amount(effect, seat, players, base))

        gains = [gain(effect, seat) for _, effect, seat in chain.transitions]
        start = counter.start + counter.gain(lambda name: base if name == "payoff" else 0)
        if not all(map(is_rational, [start, *gains])):
            raise Unsupported("An event cannot compare a total that holds a symbol. Give the symbol a value.")
        self.unit = unit = math.lcm(*{each.denominator for each in (start, counter.modulus or 1, *gains)})
        self.gains, self.start = [int(each * unit) for each in gains], int(start * unit)
        self.modulus, self.is_sign = int((counter.modulus or 0) * unit), counter.is_sign
        self.stride = max(map(abs, self.gains))
        network = chain.network
        amount = np.array(self.gains, np.int64 if self.stride * network.edges < 2**56 else object)[chain.label]
        # For each state, the least and the most that the counter can still gain; None where a cycle leaves no limit.
        self.least = self.most = None
        if not self.modulus:
            self.least = least_totals(network, network.every_edge(), amount, ends)
            negated = least_totals(network, network.every_edge(), -amount, ends)
            self.most = None if negated is None else -negated
        unlimited = [self.least is None, self.most is None]
        self.may_wander = not self.modulus and (all(unlimited) if self.is_sign else any(unlimited))


class Watcher:
    """The automaton. Edges with the same number in `symbols` are read alike."""

    def __init__(self, events: Events, chain: PlayedChain, viewer: int, players: int, base: Number) -> None:
        self.events, self._chain = events, chain
        network = chain.network
        endless = [] if network.is_acyclic else [edge for edges in closed_regions(network) for edge in edges]
        ends = [SINK, *network.source[endless].tolist()]
        self.tracks = [_Track(counter, chain, ends, players, base) for counter in events.counters]
        self._verdicts = self._verdicts_by_state(viewer, players)
        self._reads = [
            (effect.results[seat] if effect.results else None, *(track.gains[index] for track in self.tracks))
            for index, (_, effect, seat) in enumerate(chain.transitions)
        ]
        limits = [each for track in self.tracks for each in (track.least, track.most) if each is not None]
        columns = [np.arange(network.nodes) == SINK, *self._verdicts.values(), *limits]
        states = _numbered(zip(*[column.tolist() for column in columns], strict=True))
        self.symbols = _numbered(self._reads)[chain.label] * (states.max() + 1) + states[network.target]
        self.first = Memory(
            (None,) * len(events.texts), (None,) * len(events.clauses), tuple(each.start for each in self.tracks)
        )

    def after(self, memory: Memory, edge: int) -> Memory:
        """The memory after an edge."""
        if None not in memory.events:
            return memory
        state, (result, *gains) = self._chain.network.target[edge], self._reads[self._chain.label[edge]]
        counters = [_advanced(*each, state) for each in zip(self.tracks, memory.counters, gains, strict=True)]
        clauses, read = list(memory.clauses), set[int]()
        for index, clause in enumerate(self.events.clauses):
            if clauses[index] is not None:
                continue
            if isinstance(clause, Comparison):
                if state == SINK or all(counters[each] in _SETTLED for each in clause.counters):
                    clauses[index] = self._test(clause, counters)
                else:
                    read |= clause.counters
            elif state == SINK:
                clauses[index] = isinstance(clause, Result) and clause.name == result
            else:
                clauses[index] = (False, None, True)[self._verdicts[index][state]]
            if clauses[index] is not None and None not in (truths := self.events.truths(clauses)):
                return Memory(truths)
        kept = tuple(value if index in read else None for index, value in enumerate(counters))
        return Memory(self.events.truths(clauses), tuple(clauses), kept)

    def has_strayed(self, memory: Memory, reach: int) -> bool:
        """Whether a counter that may wander is further from its start than `reach` of its longest strides."""
        return any(
            track.may_wander and value not in (None, *_SETTLED) and abs(value) > abs(track.start) + reach * track.stride
            for track, value in zip(self.tracks, memory.counters, strict=False)
        )

    def for_ever(self, memory: Memory, edges: list[int], place: str) -> tuple[Truth, ...]:
        """The truth of each event where play goes round these edges for ever, and never leaves them."""
        if None not in memory.events:
            return memory.events
        labels = set(self._chain.label[edges].tolist())
        moving = {
            index
            for index, track in enumerate(self.tracks)
            if memory.counters[index] not in _SETTLED and any(track.gains[label] for label in labels)
        }
        clauses, text = list(memory.clauses), ""
        for index, clause in enumerate(self.events.clauses):
            if isinstance(clause, Comparison) and clauses[index] is None:
                if clause.counters & moving:
                    text = clause.text
                else:
                    clauses[index] = self._test(clause, memory.counters)
        if None in (truths := self.events.truths(clauses)):
            raise Unsupported(
                f"From {place}, play goes on for ever while the totals in {text} keep changing, so it is neither true "
                'nor false. Join it to a result, as in "win and ...", or limit the rounds in the position.'
            )
        return truths

    def _test(self, clause: Comparison, counters: Any) -> bool:
        values = [
            value if value in (None, *_SETTLED) or track.unit == 1 else Fraction(value, track.unit)
            for track, value in zip(self.tracks, counters, strict=True)
        ]
        return clause.test(values)

    def _verdicts_by_state(self, viewer: int, players: int) -> dict[int, Array]:
        """By the index of a result or an `ever`, for each state: 2 if it holds there, 1 if it still can, and else 0."""
        chain, network = self._chain, self._chain.network
        evers = {index: each.test for index, each in enumerate(self.events.clauses) if isinstance(each, Ever)}
        holds = {index: np.zeros(network.nodes, np.bool_) for index in evers}
        for state, position, on_turn in chain.step_starts() if evers else ():
            for index, test in evers.items():
                holds[index][state] = test(position, (viewer + on_turn) % players)
        verdicts = {}
        for index, clause in enumerate(self.events.clauses):
            if isinstance(clause, Ever):
                verdicts[index] = np.where(holds[index], 2, self._leads_to(holds[index][network.target]))
            elif isinstance(clause, Result):
                ends_so = [effect.results[seat : seat + 1] == (clause.name,) for _, effect, seat in chain.transitions]
                verdicts[index] = self._leads_to(np.array(ends_so)[chain.label])
        return verdicts

    def _leads_to(self, edges: Array) -> Array:
        network = self._chain.network
        return network.attract(network.every_edge(), edges)[0].astype(np.int8)


def _advanced(track: _Track, value: Any, gain: int, state: int) -> Any:
    if value is None or value in _SETTLED:
        return value
    value += gain
    if track.modulus:
        return value % track.modulus
    if track.is_sign and track.least is not None and value + int(track.least[state]) > 0:
        return math.inf
    if track.is_sign and track.most is not None and value + int(track.most[state]) < 0:
        return -math.inf
    return value


def _numbered(rows: Iterable[Any]) -> Array:
    """A number for each row, which equal rows share."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(row, len(numbers)) for row in rows], np.int64)

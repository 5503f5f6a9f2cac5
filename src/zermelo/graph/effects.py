"""What happens along an edge: its chance, and what the step scores, counts and ends in."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from operator import itemgetter
from typing import NamedTuple, TypeVar

from zermelo.algebra.numbers import Number
from zermelo.rules.spreads import is_spread
from zermelo.rules.turn import Log

Found = TypeVar("Found")
PAYS = {"win": 1, "draw": Fraction(1, 2), "lose": 0}


class Effect(NamedTuple):
    """All that one way through a step does. It lies on the step's last edge; seats are those of the edge's source."""

    turn: int = 0  # the seat that becomes seat 0
    payoffs: tuple[Number, ...] = ()  # for each seat, if the step scored or ended in payoffs
    results: tuple[str, ...] = ()  # "win", "draw" or "lose" for each seat, if it ended in a result
    counts: tuple[tuple[str, Number], ...] = ()  # by tally, "steps" among them
    ends: bool = False
    mover: int = 0  # the seat on turn

    def count(self, name: str) -> Number:
        """What the step adds to the tally of this name."""
        return next((amount for tally, amount in self.counts if tally == name), 0)

    @property
    def shown_counts(self) -> list[tuple[str, Number]]:
        """What the step adds to the rules' own tallies."""
        return [pair for pair in self.counts if pair[0] != "steps" and not is_spread(pair[0])]

    def payoff(self, seat: int) -> Number:
        """What is paid to a seat, as a score or for a result."""
        if self.results:
            return PAYS[self.results[seat]]
        return self.payoffs[seat] if self.payoffs else 0


NOTHING = Effect()


class Label(NamedTuple):
    """An edge's chance, which is 1 at a decision, and its effect. Many edges share one label."""

    weight: Number
    effect: Effect


def for_effects(function: Callable[[Effect], Found], labels: Sequence[Label]) -> list[Found]:
    """A function of each label's effect. Many labels share a few effects, so it is called once for each of those."""
    effects = list(map(itemgetter(1), labels))
    identities = list(map(id, effects))
    found = {key: function(effect) for key, effect in dict(zip(identities, effects, strict=True)).items()}
    return list(map(found.__getitem__, identities))


def effect_of(log: Log, verb: str, seat: int, is_step: bool, players: int, mover: int | None) -> Effect:
    """The effect of a step that wrote `log` and ended by `verb`.

    Given the player on turn as `mover`, the effect's seats are the players' own numbers, which never turn.
    """
    payoffs: tuple[Number, ...] = (0,) * players if verb == "end" else ()
    counts: dict[str, Number] = {"steps": 1} if is_step else {}
    for name, amount in log:
        if name is None:
            payoffs = tuple(old + new for old, new in zip(payoffs or (0,) * players, amount, strict=True))
        else:
            counts[name] = counts.get(name, 0) + amount
    results: tuple[str, ...] = ()
    if verb in PAYS:
        others = {"win": "lose", "lose": "win", "draw": "draw"}[verb]
        results = tuple(verb if each == seat else others for each in range(players))
    tallies = tuple(sorted(counts.items(), key=lambda pair: pair[0]))
    if mover is None:
        return Effect(seat if verb == "again" else 0, payoffs, results, tallies, verb != "again")
    payoffs, results = payoffs[-mover:] + payoffs[:-mover], results[-mover:] + results[:-mover]
    return Effect(0, payoffs, results, tallies, verb != "again", mover)


class Labels:
    """The table of labels, which grows as a game is explored."""

    def __init__(self) -> None:
        self.table: list[Label] = []
        # Hashing a Fraction is slow, so a weight goes by its terms. Lotteries and effects are cached, so most lookups
        # go by identity.
        self._by_value: dict[tuple[object, Effect], int] = {}
        self._by_identity: dict[tuple[int, int], tuple[int, Number, Effect]] = {}

    def index(self, weight: Number, effect: Effect) -> int:
        """The label's index, adding it if it is new."""
        key = id(weight), id(effect)
        known = self._by_identity.get(key)
        if known is not None:
            return known[0]
        terms = weight.as_integer_ratio() if isinstance(weight, (int, Fraction)) else weight
        index = self._by_value.setdefault((terms, effect), len(self.table))
        if index == len(self.table):
            self.table.append(Label(weight, effect))
        if len(self._by_identity) > 1 << 16:
            self._by_identity.clear()
        self._by_identity[key] = index, weight, effect  # holding them keeps their ids from being reused
        return index

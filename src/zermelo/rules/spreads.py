"""The hidden tallies that mark a total which holds uniform draws.

Such a total has endlessly many values, so each way through a step logs only its mean. The total's spread is the
variance that is left around those means. A spread adds up over the steps, as any tally does, and no user sees it.
"""

from collections.abc import Iterable

_SPREAD = "\0spread of "
UNEVEN = _SPREAD + "\0"  # marks payoffs whose spread may differ from seat to seat, and so is not known


def spread_of(name: str) -> str:
    """The hidden tally for a tally or "payoff"."""
    return _SPREAD + name


def is_spread(tally: object) -> bool:
    return isinstance(tally, str) and tally.startswith(_SPREAD)


def spreads_among(names: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(is_spread, names))


def shown_tallies(names: Iterable[str]) -> list[str]:
    """The names that are no spreads, in order and with "steps" last."""
    return [*sorted({name for name in names if not is_spread(name)} - {"steps"}), "steps"]

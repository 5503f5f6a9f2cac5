"""How a sequence seems to grow. This is only an estimate, from its last terms."""

import math
from collections.abc import Sequence
from fractions import Fraction

_FEWEST = 6


def growth_of(name: str, first: int, terms: Sequence[Fraction]) -> str | None:
    """A phrase such as `grows roughly like 1.6 * cups^1.02`, if the last terms show a trend."""
    if len(terms) < _FEWEST:
        return None
    # Terms an even number apart are compared, since many sequences go up and down by turns.
    gap = max(2, len(terms) // 8 * 2)
    places = [first + len(terms) - 1 - gap * back for back in (2, 1, 0)]
    early, middle, late = (terms[place - first] for place in places)
    if early == middle == late:
        return None
    if not (early < middle < late or early > middle > late) or places[0] < 1:
        return None
    if early * late > 0:
        logs = [math.log(abs(each.numerator)) - math.log(each.denominator) for each in (early, middle, late)]
        rates = [(logs[at + 1] - logs[at]) / gap for at in (0, 1)]
        powers = [(logs[at + 1] - logs[at]) / math.log(places[at + 1] / places[at]) for at in (0, 1)]
        verb = "grows" if rates[1] > 0 else "shrinks"
        if rates[0] and abs(rates[1]) > 0.01 and abs(rates[1] / rates[0] - 1) < abs(powers[1] / powers[0] - 1):
            return f"{verb} by a factor of about {math.exp(min(rates[1], 700)):.3g} each time"
        if powers[0] and abs(powers[1]) > 0.15 and abs(powers[1] / powers[0] - 1) < 0.2:
            scale = math.exp(min(logs[2] - powers[1] * math.log(places[2]), 700)) * (1 if late > 0 else -1)
            return f"{verb} roughly like {scale:.3g} * {name}^{powers[1]:.2f}"
    ratio = (late - middle) / (middle - early)
    if ratio < Fraction(1, 2):
        return f"levels off near {float(late + (late - middle) * ratio / (1 - ratio)):.4g}"
    return (
        f"is still {'rising' if late > middle else 'falling'}, by about {float(abs(late - middle)) / gap:.2g} each time"
    )

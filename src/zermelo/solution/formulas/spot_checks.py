"""Check formulas by putting rational numbers in them, and handing the results to the independent checker."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.algebra.formula import Quotient
from zermelo.algebra.numbers import holds_symbol, mapped
from zermelo.algebra.roots import Point, rational_between
from zermelo.solution.formulas.pieces import CellGraphs, Partition
from zermelo.solution.graphs.claims import claims_of
from zermelo.solution.graphs.view import View
from zermelo.verify import Figure, Refuted, Replay, Verified, check

_OFF_CENTRE = Fraction(37, 101)  # simple points are where different formulas meet


def verify_at_points(partition: Partition, view_in: Callable[[CellGraphs], View]) -> Verified:
    """Check each piece's strategy and formulas against the plain rules: inside it, or at it if it is one fraction."""

    def spot_check(piece: CellGraphs) -> Verified | None:
        values = _point_in(piece.cell)
        return None if values is None else _check_at(view_in(piece), values, partition)

    checks = [verified for _, verified in partition.ask(spot_check) if verified is not None]
    count = "one rational point" if len(checks) == 1 else f"{len(checks):,} rational points"
    return Verified(
        f"Checked the formulas against the plain rules at {count}, with one inside each piece of {partition.space}. "
        f"At the first: {checks[0]}",
        checks[0].positions,
    )


def _point_in(cell: Any) -> tuple[Fraction, ...] | None:
    if cell.is_point:
        return (cell.low.low,) if cell.low.polynomial is None else None
    ends = [Point(high) for _, high in cell.space.box] if len(cell.sample) > 1 else [cell.high]
    return tuple(
        sample + (rational_between(Point(sample), end) - sample) * _OFF_CENTRE**power
        for power, (sample, end) in enumerate(zip(cell.sample, ends, strict=True), 1)
    )


def _check_at(view: View, values: tuple[Fraction, ...], partition: Partition) -> Verified:
    def number(value: Any) -> Any:
        return value.at(values) if isinstance(value, Quotient) else value

    def with_numbers(figure: Callable[..., Figure]) -> Callable[..., Figure]:
        return lambda *where: Figure(*map(number, figure(*where)))

    claims = claims_of(view)
    changed = {name: mapped(value, number) for name, value in view.game.parameters.items() if holds_symbol(value)}
    claims = replace(
        claims, game=view.game(**changed), figure=with_numbers(claims.figure), value=with_numbers(claims.value)
    )
    try:
        return check(claims, Replay(claims, partition.report), partition.report)
    except Refuted as refusal:
        raise Refuted(f"At {partition.space.describe(values)}: {refusal}") from None

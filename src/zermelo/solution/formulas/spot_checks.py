"""Check formulas by putting rational numbers in them, and handing the results to the independent checker."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from zermelo.algebra.numbers import holds_symbol, mapped
from zermelo.solution.graphs.claims import claims_of
from zermelo.solution.graphs.view import View
from zermelo.support.progress import Report
from zermelo.verify import Figure, Replay, Verified, check


def check_with_numbers(view: View, number: Callable[[Any], Any], report: Report) -> Verified:
    """Check a view's strategy and answers against the plain rules, with `number(formula)` for each formula."""

    def with_numbers(figure: Callable[..., Figure]) -> Callable[..., Figure]:
        return lambda *where: Figure(*map(number, figure(*where)))

    claims = claims_of(view)
    changed = {name: mapped(value, number) for name, value in view.game.parameters.items() if holds_symbol(value)}
    claims = replace(
        claims, game=view.game(**changed), figure=with_numbers(claims.figure), value=with_numbers(claims.value)
    )
    return check(claims, Replay(claims, report), report)

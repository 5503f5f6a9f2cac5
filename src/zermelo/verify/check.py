"""Check that a solution's play gives the numbers that it reports, and that nobody can do better.

All arithmetic is exact. A bounded solution offers a range for each float; the range is proven to hold the truth, and
the float to be within the error bound of both its ends.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from flint import fmpq

from zermelo.verify.bulk import Bulk, ColumnOf
from zermelo.verify.claims import Claims, Figure, Refuted, Verified
from zermelo.verify.replay import Fork, Replay, points, rational
from zermelo.verify.replies import Replies
from zermelo.verify.totals import Mismatch, Total, at_most, check_total, shown


def check_in_bulk(
    claims: Claims, replay: Replay, column_of: ColumnOf, report: Callable[[str], None]
) -> Verified | None:
    """The same verdict as `check`, far sooner; or None if that must decide."""
    if replay.has_secrets or not (bulk := Bulk(claims, replay)).surely_ends() or not bulk.holds(column_of, report):
        return None
    return Verified(_sentence(claims, replay), replay.positions)


def check(claims: Claims, replay: Replay, report: Callable[[str], None]) -> Verified:
    """Raise `Refuted` at the first claim that is not proven."""
    for name in claims.totals:
        report(f"Checking: {name}")
        total = _total(claims, replay, name)
        figures = [
            _exactly(claims.figure(*state, seat, name)) for state in replay.states for seat in range(total.seats)
        ]
        _check_figures(claims, total, figures, set(range(len(figures))))
    report("Checking: best replies")
    _check_best_play(claims, replay)
    return Verified(_sentence(claims, replay), replay.positions)


def _total(claims: Claims, replay: Replay, name: str) -> Total:
    shares_a_draw = name == "payoff" and replay.players == 2 and "win" in claims.totals
    return Total(replay, name, fmpq(1, 2) if shares_a_draw else int(name == "endless"))


def _check_best_play(claims: Claims, replay: Replay) -> None:
    total = _total(claims, replay, claims.objective)
    if claims.minimize:
        must_finish = claims.objective not in ("win", "draw", "lose")
        total = replace(total, sign=-1, endless=-math.inf if must_finish else 0)
    seats, players, only = total.seats, replay.players, claims.plays_for_it

    def seat_at(node: int) -> int:
        return node % seats if only is None else (only - replay.states[node // seats][1]) % players

    def is_free(node: int) -> bool:
        player = (replay.states[node // seats][1] + seat_at(node)) % players
        return seat_at(node) % seats == node % seats and (player == only or player not in (claims.strategies or {}))

    every = range(len(replay.states) * seats)
    nodes = set(filter(is_free, every))
    values, achieved = [Figure(0, 0, 0)] * len(every), [Figure(0, 0, 0)] * len(every)
    for node in nodes:
        state = replay.states[node // seats]
        values[node] = _exactly(claims.value(*state, seat_at(node)), total.sign)
        achieved[node] = values[node]
        if claims.error_bound and type(values[node].reported) is not float:
            _, low, high = _exactly(claims.figure(*state, seat_at(node), total.name), total.sign)
            achieved[node] = Figure(values[node].reported, low, high)
    _check_figures(claims, total, achieved, nodes)
    with _explained(total, values):
        _check_ranges(claims, values, nodes)
        floors, ceilings = [figure.low for figure in achieved], [figure.high for figure in values]
        Replies(total, nodes, seat_at).check(floors, ceilings, 2 * rational(claims.error_bound))
    if only is not None:
        _check_one_decides(replay, only)


def _check_one_decides(replay: Replay, only: int) -> None:
    for (position, player), step in zip(replay.states, replay.steps, strict=True):
        for fork in points(step):
            if not isinstance(fork, Fork) or fork.chances is not None or len(fork.branches) == 1:
                continue
            if fork.seat != (only - player) % replay.players:
                raise Refuted(f"At {replay.game.describe(position)}, a second player is free to decide.")


def _check_figures(claims: Claims, total: Total, figures: list[Figure], nodes: set[int]) -> None:
    with _explained(total, figures):
        _check_ranges(claims, figures, nodes)
        check_total(total, figures, nodes)


def _check_ranges(claims: Claims, figures: list[Figure], nodes: set[int]) -> None:
    bound = rational(claims.error_bound)
    for node in nodes:
        reported, low, high = figures[node]
        least = most = reported
        if bound and type(reported) is not float:
            error = bound * max(1, abs(reported))
            least, most = reported - error, reported + error
        if not (at_most(least, low) and at_most(high, most)):
            raise Mismatch(node, f"is shown only to lie between {shown(low)} and {shown(high)}")


def _exactly(figure: Figure, sign: int = 1) -> Figure:
    reported = rational(figure.reported)
    low, high = [reported if each is figure.reported else rational(each) for each in figure[1:]]
    return Figure(reported, low, high) if sign > 0 else Figure(-reported, -high, -low)


@contextmanager
def _explained(total: Total, figures: list[Figure]) -> Iterator[None]:
    """Turn a mismatch into a message that names the position and the number."""
    try:
        yield
    except Mismatch as mismatch:
        (node, fault), replay = mismatch.args, total.replay
        state, seat = divmod(node, total.seats)
        whose = f" for seat {seat}" * (total.seats > 1)
        advice = " Do the positions that canonical= merges really play alike?" * replay.uses_symmetry
        raise Refuted(
            f"The solution fails its check at {replay.game.describe(replay.states[state][0])}: {total.name!r}{whose} "
            f"is reported as {shown(figures[node].reported * total.sign)}, but {fault}.{advice}"
        ) from None


def _sentence(claims: Claims, replay: Replay) -> str:
    count = replay.positions
    how = f"to within {claims.error_bound:g}".replace("e-0", "e-") if claims.error_bound else "exactly"
    symmetry = ""
    if replay.uses_symmetry:
        symmetry = ", and canonical= holds" + (" there (it has further images)" if replay.skipped_images else "")
    merged = ""
    if replay.merges:
        merged = (
            f" It takes {replay.merges:,} ways through a step to play like earlier ones to the same point; "
            f"that was tested on {replay.trials:,} seeded replays, and not proved."
        )
    return (
        f"Checked against the rules at {count:,} position{'s' * (count != 1)}: the strategy gives the reported "
        f"{', '.join(claims.totals[:-1])} and {claims.totals[-1]} {how}, and no free player can do better{symmetry}."
        f"{merged}"
    )

"""Check that a solution's play gives the numbers that it reports, and that nobody can do better.

All arithmetic is exact. A bounded solution offers a range for each float; the range is proven to hold the truth, and
the float to be within the error bound of both its ends.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from flint import fmpq

from zermelo.verify.claims import Claims, Figure, Refuted, Verified, how_closely, rational
from zermelo.verify.replay import Replay
from zermelo.verify.replies import Replies
from zermelo.verify.steps import SURELY, Fork, nodes_of
from zermelo.verify.totals import Mismatch, Nodes, Total, at_most, shown, unproven_means


def check(claims: Claims, replay: Replay, report: Callable[[str], None]) -> Verified:
    """Raise `Refuted` at the first claim that is not proven."""
    proven: list[Figure] = []  # of the objective
    for name in claims.totals:
        report(f"Checking: {name}")
        total = _total(claims, replay, name)
        figures = [
            _exactly(claims.figure(*state, seat, name)) for state in replay.states for seat in range(total.seats)
        ]
        _check_figures(claims, total, figures, set(range(len(figures))))
        proven = figures if name == claims.objective else proven
    report("Checking: best replies")
    _check_best_play(claims, replay, proven)
    return Verified(_sentence(claims, replay), replay.positions)


def _total(claims: Claims, replay: Replay, name: str) -> Total:
    shares_a_draw = name == "payoff" and replay.players == 2 and "win" in claims.totals
    return Total(replay, name, fmpq(1, 2) if shares_a_draw else int(name == "endless"))


def _check_best_play(claims: Claims, replay: Replay, proven: list[Figure]) -> None:
    """`proven` has the objective's figures under the solution's play, if it is one of the totals."""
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
            _, low, high = _exactly(
                proven[node] if proven else claims.figure(*state, seat_at(node), total.name), total.sign
            )
            achieved[node] = Figure(values[node].reported, low, high)
    # A minimiser counts endless play in another way, so what has been proven of the total does not carry over.
    if claims.minimize or not proven or any(achieved[node] != proven[node] for node in nodes):
        _check_figures(claims, total, achieved, nodes)
    _refute_any(claims, total, values, _too_wide(claims, values, nodes))
    floors, ceilings = [figure.low for figure in achieved], [figure.high for figure in values]
    slack = 2 * rational(claims.error_bound)
    _refute_any(claims, total, values, Replies(total, nodes, seat_at).improvements(floors, ceilings, slack))
    if only is not None:
        _check_one_decides(claims, replay, only)


def _check_one_decides(claims: Claims, replay: Replay, only: int) -> None:
    for (place, player), step in zip(replay.states, replay.steps, strict=True):
        for fork in nodes_of(step):
            if not isinstance(fork, Fork) or fork.chances is not None or len(fork.branches) == 1:
                continue
            if fork.seat != (only - player) % replay.players:
                raise Refuted(f"At {claims.describe(place)}, a second player is free to decide.")


def _check_figures(claims: Claims, total: Total, figures: list[Figure], nodes: Nodes) -> None:
    _refute_any(claims, total, figures, _too_wide(claims, figures, nodes))
    _refute_any(claims, total, figures, unproven_means(total, figures, nodes))


def _too_wide(claims: Claims, figures: list[Figure], nodes: Nodes) -> Iterator[Mismatch]:
    """The figures whose range reaches further from the reported number than the error bound allows."""
    bound = rational(claims.error_bound)
    for node in nodes:
        reported, low, high = figures[node]
        least = most = reported
        if bound and type(reported) is not float:
            error = bound * size if (size := abs(reported)) > SURELY else bound
            least, most = reported - error, reported + error
        if not (at_most(least, low) and at_most(high, most)):
            yield Mismatch(node, f"is shown only to lie between {shown(low)} and {shown(high)}")


def _exactly(figure: Figure, sign: int = 1) -> Figure:
    reported = rational(figure.reported)
    low = reported if figure.low is figure.reported else rational(figure.low)
    high = reported if figure.high is figure.reported else rational(figure.high)
    return Figure(reported, low, high) if sign > 0 else Figure(-reported, -high, -low)


def _refute_any(claims: Claims, total: Total, figures: list[Figure], mismatches: Iterable[Mismatch]) -> None:
    """Raise `Refuted` at the first mismatch, with a message that names the position and the number."""
    replay = total.replay
    for node, fault in mismatches:
        state, seat = divmod(node, total.seats)
        whose = f" for seat {seat}" * (total.seats > 1)
        advice = " Do the positions that canonical= merges really play alike?" * replay.uses_symmetry
        raise Refuted(
            f"The solution fails its check at {claims.describe(replay.states[state][0])}: {total.name!r}{whose} "
            f"is reported as {shown(figures[node].reported * total.sign)}, but {fault}.{advice}"
        )


def _sentence(claims: Claims, replay: Replay) -> str:
    count = replay.positions
    how = how_closely(claims.error_bound)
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

"""Roll pools of dice one face at a time, for `t.faces`.

The dice that have not shown an earlier face are still uniform on the faces that are left. So the number that show the
next face is a number of flips, and all that must be remembered is how many dice of each kind remain.
`at_next_face` and `after_flips` are written in the Python that compiles.
"""

from collections import Counter
from typing import Any

from zermelo.errors import RulesError
from zermelo.rules.game import brief
from zermelo.rules.lotteries import _whole

# Dice that are alike: their pool, how many faces they may still show, and how many dice there are.
Kind = tuple[int, int, int]
# A roll that is under way, as plain tuples so that a point can hold it: the face, each pool's count of it so far, the
# kinds that may yet show it, the kinds that cannot, the step to the next face, and the face after the last.
Roll = tuple[int, tuple[int, ...], tuple[Kind, ...], tuple[Kind, ...], int, int]


def before_faces(*pools: Any, lowest_first: Any = False) -> Roll:
    """The roll before its first face."""
    if not pools:
        raise RulesError("t.faces has no pool. Give it the sides of each die, as in t.faces([6] * 10).")
    for pool in pools:
        if not isinstance(pool, list | tuple | range) and getattr(pool, "ndim", None) != 1:
            raise RulesError(
                f"A pool in t.faces lists its dice by their sides, as in [6] * 10 or (12, 10, 8), not {brief(pool)}."
            )
    dice = Counter((at, _whole(sides, "sides", 1)) for at, pool in enumerate(pools) for sides in pool)
    kinds = tuple([(*kind, count) for kind, count in sorted(dice.items())])
    beyond, counts = max((sides for _, sides in dice), default=0) + 1, (0,) * len(pools)
    return (0, counts, (), kinds, 1, beyond) if lowest_first else (beyond, counts, (), kinds, -1, 0)


def at_next_face(roll: Roll) -> Roll | None:
    """The roll at its next face, once no kind is waiting; None after the last face."""
    face, counts, _, kinds, step, stop = roll
    face += step
    if face == stop:
        return None
    shown = [0] * len(counts)
    waiting: list[Kind] = []
    rest: list[Kind] = []
    for pool, faces, dice in sorted(kinds):
        if step < 0 and faces < face:
            rest.append((pool, faces, dice))
        elif faces == 1:
            shown[pool] += dice
        elif waiting and waiting[-1][0] == pool and waiting[-1][1] == faces:  # larger dice have come down to these
            waiting[-1] = pool, faces, dice + waiting[-1][2]
        else:
            waiting.append((pool, faces, dice))
    return face, tuple(shown), tuple(waiting), tuple(rest), step, stop


def after_flips(roll: Roll, shown: int) -> Roll:
    """The roll once so many of the first waiting kind have shown the face."""
    face, counts, waiting, kinds, step, stop = roll
    pool, faces, dice = waiting[0]
    totals = list(counts)
    totals[pool] += shown
    left = ((pool, faces - 1, dice - shown),) if shown < dice else ()
    return face, tuple(totals), waiting[1:], kinds + left, step, stop

"""Games and tunings for the tests of stages."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from zermelo import game
from zermelo.solution.solve import solve_from
from zermelo.studies.settings import request_for
from zermelo.support.tuning import Tuning

# Every compiled game goes to stages, in many chunks and shards.
STAGED = Tuning(
    staged_edges=0, whole_edges=0, edges_per_chunk=500, shard_positions=1_000, lone_shard_edges=0, shared_edges=2_000
)


def staged(rules, tuning=STAGED, **options):
    kept = {name: options.pop(name) for name in ("store", "executor") if name in options}
    request = replace(request_for(rules, {"compile": True} | options), tuning=tuning, **kept)
    return solve_from(request, [rules.start])[0]


class Side(Enum):
    HEADS = "h"
    TAILS = "t"


class Toss(NamedTuple):
    side: Side
    size: int


@dataclass(frozen=True)
class Purse:
    coins: int = 0
    rate: float = 1.0


@game
def tosses(t, left=6, last=None, purse=Purse(), word=""):
    """Its positions hold records, enums, floats, and strings of letters that the rules never spell out."""
    if not left or t.choose(("toss", "stop")) == "stop":
        return t.end(purse.coins * purse.rate + len(set(word)))
    toss = Toss(t.chance(list(Side)), t.roll(2))
    coins = purse.coins + (toss.size if toss != last else -3)
    return t.again(left - 1, toss, Purse(coins, 1.5 if left < 3 else 1.0), (word + chr(944 + toss.size))[-2:])


@game(players=2, stage=lambda path, left: -left if left > 2 else path)
def forks(t, path=0, left=5):
    """Its last stages lead to none of each other."""
    if not left:
        return t.win() if t.flip(1 / (2 + path % 3)) else t.lose()
    turn = t.choose((0, 1)) if left > 2 else 0
    return t.pass_turn(2 * path + turn if left > 2 else path, left - 1 + t.flip(0.25) * (left <= 2))

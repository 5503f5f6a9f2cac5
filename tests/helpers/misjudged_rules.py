"""Rules whose stores by Zermelo 0.1.0 hold wrong answers, and sound rules that look like them.

The stores are in tests/store/released/misjudged. To write those, run this file on the code of the release, with the
archive's path. Change no rules.
"""

import json
import shutil
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from zermelo import game, solve

ROLLS, HEAD_START, SIDES = [], np.array([3, 0, 0, 0, 0, 0]), 6


@game
def history(t, n=0):
    ROLLS.append(t.roll(6))
    if n == 0:
        return t.again(1)
    return t.win() if ROLLS[-1] == ROLLS[-2] else t.lose()


class Table:
    points = [0, 0]  # noqa: RUF012


@game
def class_list(t):
    table = Table()
    for _ in range(2):
        table.points[t.flip()] += 1
    return t.win() if table.points[0] != table.points[1] else t.lose()


class Referee:
    heads = 0

    def see(self, is_head):
        type(self).heads |= is_head


@game
def class_number(t):
    (referee := Referee()).see(t.roll(2) == 1)
    return t.win() if referee.heads else t.lose()


@dataclass(order=True)
class Bid:
    amount: int
    who: int = field(compare=False)


@game
def tied_bids(t):
    bids = {}
    for _ in range(4):
        who = t.roll(2)
        bids[who] = Bid(t.roll(2), who)
    if t.dice(4) != (6, 6, 6, 6):
        return t.lose()
    return t.win() if max(bids.values()).who == 1 else t.lose()


@game
def added_array(t):
    rolls = []
    for _ in range(6):
        rolls.append(t.roll(6))
    return t.win() if min(HEAD_START + rolls) >= 6 else t.lose()


@game
def telling_adds_a_key(t):
    badges, total = defaultdict(int), 0
    for _ in range(6):
        total += t.roll(6)
    if total == 36:
        t.say(f"Jackpots so far: {badges['jackpot']}")
    return t.end(len(badges))


@game
def swap(t):
    rolls = [t.roll(6) for _ in range(4)]
    return t.end(sum(rolls) if t.choose(("keep", "swap")) == "keep" else 14)


def by_last_roll(decision):
    return "keep" if decision.variables["rolls"][-1] >= 4 else "swap"


class Die:
    @property
    def sides(self):
        return SIDES


DIE = Die()


@game
def changed_before_saving(t):
    return t.end(t.roll(DIE.sides))


@game
def drifting(t, money=0.5):
    if not 0 < money < 1:
        return t.win() if money >= 1 else t.lose()
    return t.again(money + 0.1 if t.flip(0.4) else money - 0.1)


@game
def rounded_once(t):
    return t.win() if t.roll(3) * 0.1 <= 0.3 else t.lose()


@game(canonical=lambda a, b: sorted((a, b)))
def false_symmetry(t, a=0, b=0):
    if a >= 2 and b >= 1:
        return t.end()
    t.score(1)
    return t.again(min(a + 1, 2), b) if t.flip(0.9) else t.again(a, min(b + 1, 2))


@dataclass
class Fighter:
    health: int

    def hit(self, t, other):
        other.health -= t.roll(4) - 1


@game
def sound_fight(t):
    hero, foe = Fighter(6), Fighter(7)
    while hero.health > 0:
        hero.hit(t, foe)
        if foe.health <= 0:
            return t.win()
        foe.hit(t, hero)
    return t.lose()


@game
def sound_property(t):
    return t.end(2 * t.roll(DIE.sides))


OPTIONS = defaultdict(dict, swap={"strategies": {0: by_last_roll}})
REFUSED = "history", "class_list", "class_number", "drifting", "rounded_once", "false_symmetry"
MENDED = "tied_bids", "added_array", "swap", "changed_before_saving"
SOUND = "sound_fight", "sound_property"


def reset():
    ROLLS[:], Table.points[:], Referee.heads = [], [0, 0], 0


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        values = {}
        for name, rules in {name: globals()[name] for name in (*REFUSED, *MENDED, *SOUND)}.items():
            SIDES = 8 if rules is changed_before_saving else 6
            solution, SIDES = solve(rules, **OPTIONS[name]), 6
            reset()
            solution.save(f"{folder}/{name}")
            values[name] = str(solution.value)
        Path(folder, "values.json").write_text(json.dumps(values))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", folder)

"""Rules that use something of which Zermelo 0.1.0 kept no record. Their stores are in tests/store/released/unrecorded.

To write those, run this file on the code of the release, with the archive's path. Change no rules.
"""

import configparser
import shutil
import sys
from decimal import Decimal
from functools import cached_property
from tempfile import TemporaryDirectory

from zermelo import game, solve


class Card:
    pass


class Gold(Card):
    worth = 1


class Table:
    @cached_property
    def prize(self):
        return 0


TABLE = Table()
TABLE.prize = 1


@game
def by_subclass(t):
    return t.end(t.roll(3) * Card.__subclasses__()[0].worth)


@game
def by_property(t):
    return t.end(t.roll(3) * TABLE.prize)


@game
def by_context(t):
    return t.end(int(round(Decimal(t.roll(3)) / 2, 0)))


@game
def by_file(t):
    settings = configparser.ConfigParser()
    settings.read("prize.ini")
    return t.end(t.roll(3) * settings.getint("game", "prize", fallback=1))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for each in (by_subclass, by_property, by_context, by_file):
            solve(each, store=f"{folder}/{each.name}")
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", folder)

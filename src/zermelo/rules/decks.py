"""What may be done, and what has been done, to the shuffles in a game's rules."""

from enum import Enum, auto
from typing import NamedTuple


class Dealing(Enum):
    BY_KIND = auto()  # cards lie face down, and those that the rules cannot tell apart are counted together
    BY_CARD = auto()  # cards lie face down, and each is itself, since a fixed strategy may read any part of it
    AT_ONCE = auto()  # nothing lies face down, so that the items of a sample can be counted as labels
    FOR_A_CHECK = auto()  # only the calls that shuffle are changed, so that the checker can supply each order


class Decks(NamedTuple):
    told: tuple[str, ...] = ()  # for an explanation
    obstacle: str = ""  # why some shuffle draws its whole order at once
    notes: tuple[str, ...] = ()  # on cards that stand for others
    settings: frozenset[str] = frozenset()  # the parameters whose values decide which cards are alike
    lie_face_down: bool = False
    have_kinds: bool = False  # whether a card may stand in for others
    groups_hands: bool = False  # whether a hand may stand in for others that give the same result
    dealing: Dealing = Dealing.BY_KIND

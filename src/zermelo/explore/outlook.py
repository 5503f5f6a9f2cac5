"""A stretch of play in which some numbers grow, and what can be known of how it goes on."""

from collections.abc import Sequence
from enum import Enum, auto

from zermelo.graph.keys import Key

Ways = tuple[int, ...]  # the index of each event of a step among its options
Trail = Sequence[tuple[Ways, Key]]  # positions in the order of play, each after the ways that led to it


class Outlook(Enum):
    """What lies further along a stretch of play in which some numbers grow."""

    ENDLESS = auto()
    BOUND_AHEAD = auto()  # the rules compare a growing number with one that it has yet to reach
    UNKNOWN = auto()

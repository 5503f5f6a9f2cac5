"""Test a solution's word that different ways through a step come to the same point, and so may be merged.

The checker knows nothing of variables or of which are live. It runs the rules along both ways, goes on with the same
seeded events, and requires the same offers, scores and ending. That can refute a merge, but is no proof of one.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from zermelo.rules.at_once import is_midway
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.turn import Ending, Log
from zermelo.verify.claims import Claims, Refuted, Within
from zermelo.verify.rerun import Branching, Offer, Rerun
from zermelo.verify.steps import Steps

_TRIALS_IN_ALL, _MOST_TRIALS_EACH = 10_000, 40
# Rules may go on for ever, so a transcript is cut off at so many entries.
_LONGEST_STEP, _LONGEST_PLAY = 100, 200


def check_merges(claims: Claims, merges: list[tuple[Within, Within, int]], report: Callable[[str], None]) -> int:
    """Raise `Refuted` if a way plays unlike the first that was found to its point. Returns the number of trials.

    Each of `merges` holds that first way, a later one, and the player on turn.
    """
    steps, each = Steps(claims), max(1, min(_MOST_TRIALS_EACH, _TRIALS_IN_ALL // (len(merges) or 1)))
    for number, (first, other, player) in enumerate(merges):
        if number % 1_000 == 999:
            report(f"Checking: {number + 1:,} merged ways")
        for seed in range(number * each, (number + 1) * each):
            one, events = _rest_of_step(steps, first, player, Random(seed)), steps.rerun.events
            two, other_events = _rest_of_step(steps, other, player, Random(seed)), steps.rerun.events
            if len(one) != len(two) or not all(map(_is_same, one, two)):
                raise Refuted(
                    f"The solution fails its check: it merges the events {brief(events[: len(first.path)])} from "
                    f"{claims.describe(first)} with {brief(other_events[: len(other.path)])} from "
                    f"{claims.describe(other)}, but they play differently when {brief(events[len(first.path) :])} "
                    "follow."
                )
    return each * len(merges)


def check_plays_alike(real: Game, merged: Game, start: Position, plays: int) -> None:
    """Raise `Refuted` if two games differ in a seeded play. `merged` has one more field, for a point inside a step."""
    one, other = Rerun(real), Rerun(merged)
    for seed in range(plays):
        if _play(one, start, Random(seed), len(start)) != _play(other, (*start, None), Random(seed), len(start)):
            raise Refuted(
                f"The solution fails its check: where its ways are merged, {real.name} plays differently along "
                f"{brief(one.events)}."
            )


def _rest_of_step(steps: Steps, point: Within, player: int, random: Random) -> list[Any]:
    """A transcript of one random way from a point: each offer, then the ending and all that was scored."""
    transcript: list[Any] = []

    def pick(offer: Offer) -> int | None:
        if len(transcript) == _LONGEST_STEP:
            return None
        lottery = steps.fixed_play(point, player, offer)
        transcript.append((offer.seat, offer.chances, lottery, len(steps.rerun.log), offer.options))
        return random.choice(lottery.outcomes if lottery else range(len(offer.options)))

    ending = _one_way(steps.rerun, point, pick)
    return [*transcript, ending, steps.rerun.log]


def _play(rerun: Rerun, start: Position, random: Random, fields: int) -> list[Any]:
    """A transcript of one random play: each offer, and what each whole step scores and leaves in the first `fields`."""
    transcript: list[Any] = []
    position: Position | None = start
    log: Log = ()

    def pick(offer: Offer) -> int | None:
        if len(transcript) == _LONGEST_PLAY:
            return None
        transcript.append((len(offer.options), offer.chances, offer.seat, offer.is_at_once))
        return random.randrange(len(offer.options))

    while position is not None and (ending := _one_way(rerun, position, pick)) and len(transcript) < _LONGEST_PLAY:
        verb, seat, position = ending
        log += rerun.log
        if not is_midway(position):
            transcript.append((verb, seat, position and position[:fields], log))
            log = ()
    return transcript


def _one_way(rerun: Rerun, place: Position | Within, pick: Callable[[Offer], int | None]) -> Ending | None:
    """The ending of the way whose options `pick` gives by index; or None if `pick` gives None, to stop."""

    def branch(offer: Offer) -> Branching[Ending | None]:
        index = pick(offer)
        return Branching(() if index is None else (index,), lambda endings: endings[0] if endings else None)

    return rerun.tree(place, branch, lambda ending: ending)


def _is_same(one: Any, other: Any) -> bool:
    """Objects that each run makes anew are unequal, so they are compared as text without their addresses."""
    with suppress(ValueError):  # arrays have no one truth
        if one == other:
            return True
    return re.sub("0x[0-9a-fA-F]+", "", repr(one)) == re.sub("0x[0-9a-fA-F]+", "", repr(other))

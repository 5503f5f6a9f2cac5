"""Pick the reasons that suit a game, and how many of each."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from zermelo.errors import TooLarge
from zermelo.solution.queries import if_quick, in_play
from zermelo.solution.solution import Solution
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.studies.reasons.averages import Average, average_of, returns_from
from zermelo.studies.reasons.choices import Choice, Option, choice_at, choices_in_play, every_choice, reply_to
from zermelo.studies.reasons.discovery import Discovery, discovery_of
from zermelo.studies.reasons.situations import Sight, Situation, sights_from, situations_from
from zermelo.studies.reasons.spots import Branch, Spot, Stake, Worth, likeliest, main_line, stake_of

_SPOTS_TO_A_DECISION = 40  # searched for one whose options differ


class Room(NamedTuple):
    """The most of each thing that is given."""

    findings: int  # steps of working back, before the pattern is stated
    listed: int  # positions or outcomes in one sentence or cell
    options: int  # of one decision
    moves: int  # of the one best game
    choices: int
    averaged: int  # options that are written out as averages
    terms: int  # of an average
    returns: int
    situations: int


BRIEF = Room(findings=9, listed=8, options=48, moves=44, choices=14, averaged=3, terms=12, returns=6, situations=4)
AMPLE = Room(
    findings=2_500,
    listed=2_500,
    options=2_500,
    moves=1_000,
    choices=400,
    averaged=40,
    terms=300,
    returns=30,
    situations=40,
)


@dataclass
class Reasons:
    """The worth of the start, and whichever reasons for it apply."""

    start: Spot
    stake: Stake
    worth: Worth
    discovery: Discovery | None = None
    choices: list[Choice] = field(default_factory=list)  # the last first
    has_every_choice: bool = False  # or else only those of the likeliest game
    decision: Choice | None = None  # the one at hand
    way_to_decision: tuple[Branch, ...] = ()
    replies: list[tuple[Option, Branch | None]] = field(default_factory=list)  # without chance
    lacks_replies: bool = False  # whether they would take too much work
    best_game: list[Branch] = field(default_factory=list)
    best_game_then: str = ""  # "ends", "repeats" or "goes on"
    opening: Average | None = None  # the start's worth, where chance comes first
    averages: list[Average] = field(default_factory=list)  # of the options of `decision`
    returns: list[Average] = field(default_factory=list)
    situations: list[Situation] = field(default_factory=list)
    first_sights: list[Sight] = field(default_factory=list)  # the start's worth, where chance and secrets come first


def reasons_of(solution: Solution, room: Room = BRIEF, tally: str | None = None) -> Reasons:
    """The reasons for a solution's value; or for the mean of a `tally`, in a game with nothing at stake."""
    start = Spot(solution)
    facts = start.facts
    if tally is not None:
        stake = Stake(tally, start.player)
    else:
        stake = stake_of(start, start.player if facts.objective == OWN_PAYOFF else facts.plays_for_it)
    reasons = Reasons(start, stake, stake.worth(start))
    if tally is None and (facts.is_mixed or facts.has_chance):
        reasons.situations = situations_from(start, room.situations)
    if reasons.situations and (facts.is_mixed or in_play(solution).has_secrets()):
        reasons.first_sights = sights_from(start, stake)
    if facts.is_mixed:
        if not reasons.situations and tally is None:
            _add_decision(reasons)
        return reasons
    if facts.has_chance:
        _add_averages(reasons, room, has_decision=tally is None and not reasons.situations)
    else:
        _add_replies(reasons, room)
    if tally is None and not reasons.discovery and not reasons.situations:
        _add_choices(reasons, room)
    return reasons


def _add_decision(reasons: Reasons) -> None:
    """The decision at the start; or else the likeliest one whose options differ, if there is one near."""
    for spot, path, _ in likeliest(reasons.start, _SPOTS_TO_A_DECISION):
        if spot.has_choice and in_play(spot.view).look_alikes() is None:
            choice = choice_at(spot)
            matters = not all(option.is_best for option in choice.options)
            if matters or reasons.decision is None:
                reasons.decision, reasons.way_to_decision = choice, path
            if matters or not path:
                return


def _add_replies(reasons: Reasons, room: Room) -> None:
    """The best game and the first moves. Either is left out if it would take far more search than the value did."""
    start, facts = reasons.start, reasons.start.facts
    if start.players == 2 and facts.objective == OWN_PAYOFF and not (facts.has_payoffs or facts.fixed):
        reasons.discovery = discovery_of(start)
    for spot in (start, Spot(start.view, in_haste=True)):
        with suppress(TooLarge), if_quick(start.view):
            line, then = main_line(spot, room.moves)
            if not (spot.in_haste and then == "repeats"):  # moves that only keep a win may never reach it
                reasons.best_game, reasons.best_game_then = line, then
            break
    first = next((at for at, branch in enumerate(reasons.best_game) if branch.spot.has_choice), None)
    reasons.lacks_replies = first is not None or not reasons.best_game
    if first is None:
        return
    view = reasons.best_game[first].spot.view
    for spot in (Spot(view), Spot(view, in_haste=True))[reasons.best_game[first].spot.in_haste :]:
        with suppress(TooLarge), if_quick(start.view):
            choice = choice_at(spot)
            reasons.replies = [(each, reply_to(each.branch)) for each in choice.leading(room.options)]
            reasons.decision, reasons.way_to_decision = choice, tuple(reasons.best_game[:first])
            reasons.lacks_replies = False
            return


def _add_averages(reasons: Reasons, room: Room, has_decision: bool) -> None:
    start = reasons.start
    if start.is_over:
        return
    if not start.has_choice and not in_play(start.view).has_secrets():
        opening = average_of(start, None, reasons.stake, room.terms)
        reasons.opening = opening if opening and (len(opening.terms) > 1 or not start.facts.deciders) else None
    if has_decision and start.facts.deciders:
        _add_decision(reasons)
    if (choice := reasons.decision) and not in_play(choice.spot.view).has_secrets():
        moves = [option.branch for option in choice.leading(room.averaged)]
        reasons.averages = [each for move in moves if (each := average_of(choice.spot, move, choice.stake, room.terms))]
    if start.facts.has_cycles:
        reasons.returns = returns_from(start, reasons.stake, room.returns, room.terms // 3)


def _add_choices(reasons: Reasons, room: Room) -> None:
    """Several players' reasoning is always given. Other games get theirs only if it is short and never loops."""
    start, facts = reasons.start, reasons.start.facts
    is_several = start.players > 2 or facts.is_general
    if not facts.deciders or (facts.has_cycles and not is_several):
        return
    every = every_choice(start, room.choices)
    if every is not None and (is_several or len(every) > 1):
        reasons.choices, reasons.has_every_choice = every, True
    elif is_several:
        reasons.choices = choices_in_play(start, max(start.players, room.choices // 2))

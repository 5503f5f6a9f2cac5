"""Put a solution's reasons in the order in which a person would find them, and end with the answer."""

from collections.abc import Iterator

from zermelo.display.content.lessons import lesson_on_sums
from zermelo.display.content.measures import has_no_stake, main_tally
from zermelo.display.content.why import decisions, secrets, with_chance, without_chance
from zermelo.display.content.why.blocks import Block, Heading, Reasoning
from zermelo.display.content.why.names import Names
from zermelo.display.content.words import capital, listed
from zermelo.model.shared_settings import shared_title
from zermelo.rules.impartial import Impartial
from zermelo.solution.queries import check_takes
from zermelo.solution.solution import Solution
from zermelo.studies.reasons.discovery import result_of
from zermelo.studies.reasons.gathering import BRIEF, Reasons, Room, reasons_of
from zermelo.studies.reasons.spots import Stake


def reasoning_of(solution: Solution, room: Room = BRIEF) -> Reasoning:
    """Why the answer is what it is, from the point in play at which a solution stands."""
    check_takes(solution, "why")
    reasons = reasons_of(solution, room, main_tally(solution) if has_no_stake(solution) else None)
    names = Names(reasons.start, room)
    blocks = [*_steps(reasons, names), Heading("The answer"), " ".join(_answer(reasons, names))]
    return Reasoning(shared_title(names.game), blocks, without_chance.shading_of(reasons))


def _steps(reasons: Reasons, names: Names) -> Iterator[Block]:
    facts = reasons.start.facts
    if reasons.discovery:
        yield from without_chance.working_back(reasons.discovery, names)
    elif isinstance(facts.game, Impartial) and (paragraphs := lesson_on_sums(reasons.start.view)):
        yield Heading("Take the pieces one by one")
        yield from paragraphs
    if reasons.situations:
        yield from secrets.situations(reasons, names)
    if reasons.first_sights:
        yield from secrets.first_sights(reasons, names)
    if reasons.choices:
        yield from decisions.last_first(reasons, names)
    is_told = reasons.has_every_choice and (len(reasons.choices) == 1 or facts.is_general or names.game.players > 2)
    if reasons.replies and not is_told:
        yield from without_chance.replies(reasons, names)
    if reasons.lacks_replies:
        yield Heading("Each first move")
        yield "Judging every move would take far more work than the answer did. Ask again after one of them."
    yield from without_chance.best_game(reasons, names)
    if reasons.opening:
        yield from with_chance.opening(reasons, names)
    if reasons.decision and facts.has_chance:
        yield from with_chance.decision(reasons, names)
    if reasons.returns:
        yield from with_chance.returns(reasons, names)


def _answer(reasons: Reasons, names: Names) -> Iterator[str]:
    start, stake, facts = reasons.start, reasons.stake, reasons.start.facts
    ways = ["the given play"] * bool(facts.fixed) + ["best replies" if facts.fixed else "best play"] * bool(
        facts.deciders
    )
    play = "the game is over: " if start.is_over else f"with {' and '.join(ways)}, " * bool(ways)
    measure, players = names.measure(stake), start.players
    if measure.kind == "verdict" and players <= 2:
        result = result_of(reasons.worth)
        if result != "win" and facts.has_cycles and start.view.endless > 0.5:
            claim = "the game never ends"
        elif result == "draw" or players == 1:
            claim = "the game is a draw" if result == "draw" else f"you {result}"
        else:
            claim = names.does(stake.player if result == "win" else 1 - stake.player, "win")
    elif measure.kind == "verdict" and (winner := decisions.winner_from(start)) is not None:
        claim = names.does(winner, "win")
    elif stake.name == "payoff" and (players > 2 or facts.is_general):
        worths = [
            f"{names.about(Stake('payoff', each).worth(start))} for {names.player(each)}" for each in range(players)
        ]
        claim = f"{_meaning(stake, names, 'the')} is {listed(worths)}"
    else:
        claim = f"{_meaning(stake, names)} is {names.about(reasons.worth)}"
    yield capital(f"{play}{claim}.")
    if facts.may_not_be_unique:
        yield "Nobody gains by playing otherwise alone, but this may not be the only such play."
    if names.has_rounded:
        yield "Fractions are exact, and decimals are rounded."


def _meaning(stake: Stake, names: Names, whose: str = "") -> str:
    text = names.meaning(stake, whose).removesuffix(" from there on").removesuffix(" still to come")
    return text + "," * ("," in text)

"""The words for decisions taken one at a time, the last first."""

from collections.abc import Iterator

from zermelo.display.content.why.blocks import Block, Heading, Steps
from zermelo.display.content.why.names import Names, digits_for
from zermelo.display.content.words import capital, listed
from zermelo.studies.reasons.choices import Choice, Option
from zermelo.studies.reasons.discovery import result_of
from zermelo.studies.reasons.gathering import Reasons
from zermelo.studies.reasons.spots import Spot, Stake


def last_first(reasons: Reasons, names: Names) -> Iterator[Block]:
    """Each chooser's reasoning, after that of the choosers who come later."""
    facts = reasons.start.facts
    yield Heading(
        "Work back from the end" if reasons.has_every_choice else "The first decisions, from the last of them"
    )
    stakes = {choice.stake for choice in reasons.choices}
    parts = []
    if not reasons.has_every_choice:
        parts.append(f"These are the decisions of {'the likeliest' if facts.has_chance else 'one best'} game.")
    if len(stakes) > 1:
        parts.append("Each player knows what the later ones will do.")
    if len({stake.name for stake in stakes}) > 1:
        parts += [f"To {names.player(each.player)}, a move is worth {names.meaning(each)}." for each in sorted(stakes)]
    elif not _is_verdict(stake := min(stakes), names):
        whose = "the chooser's" if len(stakes) > 1 else ""
        parts.append(f"The worth of a move is {names.meaning(stake, whose)}.")
    if facts.has_cycles and reasons.has_every_choice:
        parts.append(f"Play can come back to a {names.noun}, so the worths depend on one another.")
    if parts:
        yield " ".join(parts)
    yield Steps([_reasoning(choice, names) for choice in reasons.choices])
    if (facts.is_general or names.game.players > 2) and reasons.start.view.ties_matter:
        yield "Somewhere two moves are equally good for the chooser, and the other one changes what someone else gets."


def _is_verdict(stake: Stake, names: Names) -> bool:
    return names.measure(stake).kind == "verdict" and not names.start.facts.has_cycles


def _reasoning(choice: Choice, names: Names) -> str:
    """`At pot 4, the first player: roll is worth 1/2 and hold 1/3. So the first player picks roll.`"""
    options = choice.leading(max(2, names.room.listed // 2))
    digits, is_verdict = digits_for(each.worth for each in options), _is_verdict(choice.stake, names)

    def worth(option: Option) -> str:
        move = names.move(option.branch)
        if is_verdict:
            return f"{move} {result_of(option.worth)}s"
        return f"{move} is worth {names.about(option.worth, digits)}"

    others = len(choice.options) - len(options)
    worths = listed(
        [
            *map(worth, options),
            *[f"the other {others:,} are no better" if others > 1 else "the one other is no better"] * bool(others),
        ]
    )
    where = names.place(choice.spot)
    who = f"for {names.player(choice.stake.player)}" * (names.game.players > 1)
    head = ", ".join(filter(None, [where if where.startswith("after") else f"at {where or 'the start'}", who]))
    outcome = ""
    if choice.spot.facts.is_general and choice.spot.facts.has_payoffs:
        payoffs = [names.number(Stake("payoff", each).worth(choice.spot)) for each in range(names.game.players)]
        outcome = f" From there the players get {listed(payoffs)}."
    elif is_verdict and names.game.players > 2 and (winner := winner_from(choice.spot)) is not None:
        outcome = f" Then {names.does(winner, 'win')}." * (winner != choice.stake.player)
    return f"{capital(head)}: {worths}. {capital(conclusion(choice, names))}.{outcome}"


def winner_from(spot: Spot) -> int | None:
    """The one player who wins from a spot, in a game of results without chance."""
    winners = [each for each in range(spot.players) if result_of(Stake("payoff", each).worth(spot)) == "win"]
    return winners[0] if len(winners) == 1 else None


def conclusion(choice: Choice, names: Names) -> str:
    """What is played at a decision, and whether that is the only best move."""
    player, played = choice.stake.player, choice.played
    if len(played) > 1:
        lots = [f"{names.move(each.branch)} with chance {names.about(each.share)}" for each in played]
        return f"so {names.does(player, 'draw')} lots: {listed(lots, most=2 * names.room.listed)}"
    move, ties = names.move(played[0].branch), sum(each.is_best for each in choice.options) - 1
    facts = choice.spot.facts
    less = " Less is better, " if facts.objective.minimize and player == facts.plays_for_it else ""
    so = f"{less.strip().lower()} so".strip()
    if not ties:
        return f"{so} {names.does(player, 'pick')} {move}"
    alike = "as good" if facts.exact else "too close to tell from it"
    others = [names.move(each.branch) for each in choice.options if each.is_best and each is not played[0]]
    rivals = (
        f"{others[0]} is"
        if ties == 1
        else "every other move is"
        if ties + 1 == len(choice.options)
        else f"{ties:,} other moves are"
    )
    return f"{so} {names.does(player, 'pick')} {move}, though {rivals} {alike}"

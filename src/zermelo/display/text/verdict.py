"""The one sentence that answers "who is favoured?"."""

import math
from typing import Any

from zermelo.algebra.conjecture import MARK, holds_conjecture
from zermelo.algebra.number_text import decimal_text, percent_text, short_text
from zermelo.display.content.players import player_name
from zermelo.display.content.summary import Summary, is_number
from zermelo.rules.text import counted

_WHOLES = {"match": "matches", "set": "sets", "series": "series", "tournament": "tournaments", "season": "seasons"}


def seat_name(summary: Summary, seat: int) -> str:
    """The name of whoever sits in a seat."""
    return player_name((summary.player + seat) % summary.game.players, summary.game)


def verdict(summary: Summary) -> str:
    """The answer in words; empty where it is a formula."""
    claim = _claim(summary)
    if not claim:
        return ""
    if holds_conjecture([summary.value, summary.results, summary.payoffs]) and MARK not in claim:
        claim += MARK
    if summary.fixed:
        reply = " and the best reply" if summary.has_choices else ""
        claim = f"with the given strateg{'y' if len(summary.fixed) == 1 else 'ies'}{reply}, {claim}"
    elif summary.has_choices:
        claim = f"with best play, {claim}"
    return f"{claim[0].upper()}{claim[1:]}."


def _claim(summary: Summary) -> str:
    answers = [summary.value, summary.endless, *summary.payoffs, *summary.results.values()]
    if summary.is_brief and not all(map(is_number, answers)) and summary.results:
        return "you cannot win" if summary.game.players == 1 else "neither player can force a win"
    if not all(map(is_number, answers[: 1 if summary.is_brief else None])):
        return ""
    name = summary.objective.name
    if summary.is_average:
        whose = f" for {seat_name(summary, 0)}" * (summary.game.players > 1 and name == "payoff")
        return f"the long-run mean {name}{whose} is {_amount(summary.value)} a step"
    if name not in ("payoff", "win", "lose"):
        return f"the average is {_amount(summary.value)} {name}"
    if summary.game.players > 2 or (summary.payoffs and summary.game.players > 1):
        return _favourite(summary)
    if summary.game._is_simulation and not summary.results and not _is_certain(summary.endless):
        return _of_returned(summary)
    if summary.payoffs:
        return f"the average payoff is {_amount(summary.payoffs[0])}"
    if _is_certain(summary.endless):
        return "the game never ends"
    if not summary.results:
        means = {name: mean for name, mean in summary.expected.items() if name != "steps"} or summary.expected
        totals = [f"{_amount(mean)} {name}" for name, mean in means.items() if is_number(mean)]
        return f"a game has {_listed(totals)} on average" if totals else ""
    return _of_results(summary)


def _of_returned(summary: Summary) -> str:
    """What a simulation returns, other than a result. The mean of a tally may be a chance, so the rows say it best."""
    if not summary.payoffs and len(summary.expected) > ("steps" in summary.expected):
        return ""
    return f"on average, it returns {_amount(summary.value)}"


def _of_results(summary: Summary) -> str:
    win, draw, lose = summary.results.values()
    has_length = summary.remoteness not in (None, 0, math.inf) and not summary.game._is_simulation
    length = f" in {counted(summary.remoteness, 'step')}" if has_length else ""
    if _is_certain(draw):
        return "the game is a draw"
    if summary.game.players == 1:
        if _is_certain(win) or _is_certain(lose):
            return f"you {'always ' * summary.has_chance}{'win' if _is_certain(win) else 'lose'}{length}"
        return f"you win {percent_text(win)} of {_plays(summary)}"
    winner = seat_name(summary, 1 if lose > win else 0)
    if _is_certain(win) or _is_certain(lose):
        return f"{winner} wins{length}"
    if _are_level(summary, win, lose):
        return f"{_nobody(summary)}: each wins {percent_text(win)} of {_plays(summary)}"
    return f"{winner} is favoured, and wins {percent_text(max(win, lose))} of {_plays(summary)}"


def _favourite(summary: Summary) -> str:
    top = max(summary.payoffs)
    leaders = [seat_name(summary, seat) for seat, each in enumerate(summary.payoffs) if _are_level(summary, each, top)]
    is_chance = bool(summary.results) and summary.results["draw"] == 0
    if is_chance and _is_certain(top):
        return f"{leaders[0]} wins"
    share = (
        f"winning {percent_text(top)} of {_plays(summary)}"
        if is_chance
        else f"with an average payoff of {_amount(top)}"
    )
    if len(leaders) == 1:
        return f"{leaders[0]} is favoured, {share}"
    if len(leaders) == len(summary.payoffs):
        return f"{_nobody(summary)}, each {share}"
    return f"{_listed(leaders)} {'are favoured' if summary.solution.exact else 'lead, too close to call'}, each {share}"


def _plays(summary: Summary) -> str:
    """The word for whole plays, which is not "games" where those are its parts."""
    game = summary.game
    if "games" not in (*game.fields, *game.parameters, *summary.expected):
        return "games"
    return next((_WHOLES[word] for word in game.name.lower().split("_") if word in _WHOLES), "the time")


def _nobody(summary: Summary) -> str:
    return "nobody is favoured" + ("" if summary.solution.exact else " by more than the error bound")


def _are_level(summary: Summary, one: Any, other: Any) -> bool:
    if one == other or summary.solution.exact or math.isinf(one) or math.isinf(other):
        return bool(one == other)
    return bool(abs(one - other) <= 2 * summary.solution.error_bound * max(1, abs(one), abs(other)))


def _is_certain(chance: Any) -> bool:
    """A float is never certain: it stands for a range."""
    return chance == 1 and not isinstance(chance, float)


def _amount(number: Any) -> str:
    text = short_text(number)
    return text if len(text) <= 9 else f"about {decimal_text(number, 6).removeprefix('about ')}"


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"

"""The terms that a match is played on."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from zermelo.algebra.numbers import Symbolic, holds_symbol, read_number
from zermelo.errors import RulesError, SettingError, TooLarge, unknown
from zermelo.rules.turn import Turn
from zermelo.trust.characters import CHEAT, COOPERATE

MOST_ROUNDS = 10_000
PAYOFFS = {"reward": 2, "temptation": 3, "sucker": -1, "punishment": 0}


def checked_terms(rounds: int, noise: Any, payoffs: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a game of trust."""
    for name in payoffs:
        if name not in PAYOFFS:
            raise unknown("setting", name, ["rounds", "noise", *PAYOFFS])
    numbers = {"noise": noise, **PAYOFFS, **payoffs}
    for name, value in numbers.items():
        if not holds_symbol(value):
            number = checked_number(name, value)
            if name == "noise" and not 0 <= number <= 1:
                raise SettingError(f"noise is a chance, from 0 to 1, not {value}. Five in a hundred is 0.05.")
    return {"rounds": checked_count("rounds", rounds, 0, MOST_ROUNDS), **numbers}


def checked_number(name: str, value: Any) -> Any:
    """A setting that must be a number."""
    try:
        return read_number(value, name)[0]
    except RulesError as error:
        raise SettingError(str(error)) from None


def checked_count(name: str, value: Any, least: int, most: int) -> int:
    """A setting that must be a whole number."""
    if not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number, at least {least}, not {value}.")
    if int(value) > most:
        raise TooLarge(f"{name} can be at most {most:,}.")
    return int(value)


def slipped(t: Turn, move: str, noise: Any) -> str:
    """A move as it comes out."""
    if (isinstance(noise, Symbolic) or noise) and t.flip(noise):
        return CHEAT if move == COOPERATE else COOPERATE
    return move


def paid(mine: str, theirs: str, reward: Any, temptation: Any, sucker: Any, punishment: Any) -> Any:
    """What one round pays whoever played `mine`."""
    if mine == COOPERATE:
        return reward if theirs == COOPERATE else sucker
    return temptation if theirs == COOPERATE else punishment

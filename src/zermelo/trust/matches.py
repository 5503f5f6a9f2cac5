"""A match as an ordinary game, and the expected scores of matches and tournaments."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import RulesError, SettingError, TooLarge
from zermelo.explore.limits import Limits
from zermelo.explore.search import Search
from zermelo.model import model_of
from zermelo.model.inputs import Inputs
from zermelo.rules.decorators import game
from zermelo.rules.game import Game
from zermelo.rules.turn import Ending, Turn
from zermelo.solution.solve import solve
from zermelo.solvers.exact.horizon import payoffs_within
from zermelo.support.tuning import Context, Tuning
from zermelo.trust.cast import as_character
from zermelo.trust.characters import CHEAT, Character, Last, Memory
from zermelo.trust.terms import checked_count, checked_terms, paid, slipped

MOST_PLAYERS = 10_000
_MOST_TIMELESS_POSITIONS = 500
_NO_DIAGNOSIS = Tuning(refusal_steering=0, most_steering=0)  # nobody reads why a timeless match is too large

Who = Character | str
Players = Iterable[Who] | Mapping[Who, int] | Mapping[str, Character]
Scores = dict[tuple[str, str], Any]  # what the first gets from a match against the second


@game(players=2, start=lambda a, b: {"memories": (a._memory, b._memory)})
def trust(
    t: Turn,
    rounds: float,
    last: tuple[Last, Last] = (None, None),
    memories: tuple[Memory, Memory] = ((), ()),
    *,
    a: Character,
    b: Character,
    noise: Any,
    reward: Any,
    temptation: Any,
    sucker: Any,
    punishment: Any,
) -> Ending:
    """Two characters move at once, round after round. Each move may come out flipped."""
    if not rounds:
        return t.end()
    meant_a, memory_a = a._play(t, last[0], last[1], memories[0])
    meant_b, memory_b = b._play(t, last[1], last[0], memories[1])
    move_a, move_b = slipped(t, meant_a, noise), slipped(t, meant_b, noise)
    payoffs = reward, temptation, sucker, punishment
    t.score(paid(move_a, move_b, *payoffs), paid(move_b, move_a, *payoffs))
    t.count("cheats", (move_a == CHEAT) + (move_b == CHEAT))
    return t.again(rounds - 1, (move_a, move_b), (memory_a, memory_b))


def match_game(a: Who, b: Who, *, rounds: int = 10, noise: Any = 0, **payoffs: Any) -> Game:
    """A match as a game, for `solve` and `simulate`: its scores are the payoffs, and it has the tally "cheats"."""
    return trust(a=as_character(a), b=as_character(b), **checked_terms(rounds, noise, payoffs))


def match(a: Who, b: Who, *, rounds: int = 10, noise: Any = 0, **payoffs: Any) -> tuple[Any, Any]:
    """The two expected scores, when each move comes out flipped with chance `noise`.

    The payoffs of a round are `reward=2` if both cooperate, `punishment=0` if both cheat, and else `temptation=3` to
    the cheater and `sucker=-1` to the other. Noise and payoffs may be symbols.
    """
    played = match_game(a, b, rounds=rounds, noise=noise, **payoffs)
    if rounds and not holds_symbol(played.settings):
        # One small graph serves every round, unless a memory keeps growing or a rule fails past the last round.
        with suppress(TooLarge, RulesError):
            timeless = played(rounds=math.inf)
            limits = Limits(timeless, _MOST_TIMELESS_POSITIONS)
            search = Search(model_of(timeless), [timeless.start], limits, False, Context(_NO_DIAGNOSIS))
            with Inputs(timeless).running():
                search.finish()
            graph = search.graph
            first, second = payoffs_within(graph, int(rounds))
            return (float(first), float(second)) if graph.rounded else (first, second)
    first, second = solve(played, compile=False).payoffs
    return first, second


def tournament(characters: Players, *, rounds: int = 10, noise: Any = 0, **payoffs: Any) -> dict[str, Any]:
    """Each character's expected total when every player meets every other once; best first, unless they are formulas.

    Give a list of characters, a dict from character to how many play so, or a dict from name to character.
    """
    cast, counts = roster(characters)
    totals = scores_among(counts, pair_scores(cast, counts, checked_terms(rounds, noise, payoffs)))
    return totals if holds_symbol(totals) else dict(sorted(totals.items(), key=lambda pair: -pair[1]))


def roster(players: Players) -> tuple[dict[str, Character], dict[str, int]]:
    """Each name's character, and how many players have it."""
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise SettingError("Give the players as a list of characters, or as a dict from character to how many.")
    cast: dict[str, Character] = {}
    counts: dict[str, int] = {}
    for key, value in players.items() if isinstance(players, Mapping) else ((each, 1) for each in players):
        if isinstance(value, Character):
            name, who, count = str(key), value, 1
        else:
            who = as_character(key)
            name, count = who.name, checked_count(f"The number of {who.name} players", value, 0, MOST_PLAYERS)
        if cast.setdefault(name, who) is not who:
            raise SettingError(f'Two characters are called {name}. Tell them apart with character(rule, name="...").')
        counts[name] = counts.get(name, 0) + count
    checked_count("The number of players", sum(counts.values()), 2, MOST_PLAYERS)
    return cast, counts


def pair_scores(cast: dict[str, Character], counts: dict[str, int], terms: dict[str, Any]) -> Scores:
    """The scores of every match that these players can meet in."""
    scores = {}
    for a, b in combinations_with_replacement([name for name in cast if counts[name]], 2):
        if a != b or counts[a] > 1:
            scores[a, b], scores[b, a] = match(cast[a], cast[b], **terms)
    return scores


def scores_among(counts: Mapping[str, int], scores: Scores) -> dict[str, Any]:
    """What one player of each name gets from meeting all the others."""
    return {
        name: sum(met * scores[name, other] for other, count in counts.items() if (met := count - (other == name)))
        for name in counts
        if counts[name]
    }

"""How a population of characters changes: by replacing its lowest scorers, or in a Moran process."""

import random
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import SettingError, Unsupported
from zermelo.rules.text import counted
from zermelo.support.notebook import drawn_by
from zermelo.trust.cast import as_character
from zermelo.trust.matches import Players, Scores, Who, pair_scores, roster, scores_among
from zermelo.trust.terms import PAYOFFS, checked_count, checked_number, checked_terms

_MOST_GENERATIONS = 10_000
_MOST_IN_MORAN_PROCESS = 1_000


@dataclass(frozen=True)
class Evolution:
    """A population, generation by generation from the start. Made by `evolve`."""

    populations: tuple[dict[str, int], ...]  # how many there are of each name
    scores: tuple[dict[str, Fraction], ...]  # what one player scores, for each name that is alive

    @property
    def winner(self) -> str | None:
        """The name that took over, if one did."""
        alive = list(self.scores[-1])
        return alive[0] if len(alive) == 1 else None

    def table(self) -> dict[str, list[int]]:
        """A dict of columns: the generation, and how many there are of each name."""
        counts = {
            name + "_" * (name == "generation"): [each[name] for each in self.populations]
            for name in self.populations[0]
        }
        return {"generation": list(range(len(self.populations))), **counts}

    def __str__(self) -> str:
        after = counted(len(self.populations) - 1, "generation")
        if self.winner is not None:
            return f"{self.winner} takes over after {after}"
        left = ", ".join(f"{count} {name}" for name, count in self.populations[-1].items() if count)
        return f"{left} after {after}"

    def __repr__(self) -> str:
        return f"<Evolution: {self}>"

    def _repr_html_(self) -> str:
        return drawn_by("evolution_html", self)


def evolve(
    population: Players,
    *,
    generations: int = 100,
    replace: int = 5,
    seed: int | None = 0,
    rounds: int = 10,
    noise: Any = 0,
    **payoffs: Any,
) -> Evolution:
    """Everyone plays everyone, and the `replace` lowest expected scores give way to copies of as many highest.

    Ties are drawn by lot from `seed`. It stops when one character is left, or after `generations`.
    """
    cast, counts = roster(population)
    generations = checked_count("generations", generations, 0, _MOST_GENERATIONS)
    terms, size = checked_terms(rounds, noise, payoffs), sum(counts.values())
    if holds_symbol(terms):
        raise Unsupported("Evolution ranks the players, so noise and payoffs must be numbers, not symbols.")
    if not isinstance(replace, int) or not 1 <= replace < size:
        raise SettingError(f"With {size} players, replace must be a whole number from 1 to {size - 1}, not {replace}.")
    pairs = _exact(pair_scores(cast, {name: 2 * count for name, count in counts.items()}, terms))
    lot = random.Random(seed)
    populations, scores = [counts], [scores_among(counts, pairs)]
    while len(scores[-1]) > 1 and len(populations) <= generations:
        rank = {name: sum(other < score for other in scores[-1].values()) for name, score in scores[-1].items()}
        players = list(Counter(populations[-1]).elements())
        lot.shuffle(players)
        players.sort(key=rank.__getitem__)
        following = Counter(players[replace:] + players[-replace:])
        populations.append({name: following[name] for name in counts})
        scores.append(scores_among(populations[-1], pairs))
    return Evolution(tuple(populations), tuple(scores))


def fixation(
    mutant: Who, resident: Who, size: int, *, selection: Any = 1, rounds: int = 10, noise: Any = 0, **payoffs: Any
) -> Any:
    """The chance that one mutant among `size` players takes over in a Moran process.

    At each step one player, drawn in proportion to fitness, is copied over one drawn evenly, who may be the same.
    Scores can be negative, so fitness is `1 + selection * (score - lowest)`: `score` is the player's mean for a round
    against all the others, and `lowest` is the least of the four payoffs. Noise may be a symbol.
    """
    size = checked_count("size", size, 1, _MOST_IN_MORAN_PROCESS)
    terms = checked_terms(rounds, noise, payoffs)
    if holds_symbol([selection, payoffs]):
        raise Unsupported("Fitness is counted from the lowest payoff, so only noise can be a symbol here.")
    if (selection := checked_number("selection", selection)) < 0:
        raise SettingError(f"selection cannot be negative, but is {selection}.")
    lowest = min(checked_number(name, terms[name]) for name in PAYOFFS)
    cast = {"mutant": as_character(mutant), "resident": as_character(resident)}
    pairs = _exact(pair_scores(cast, dict.fromkeys(cast, 2), terms))
    weight = Fraction(selection, max(1, terms["rounds"] * (size - 1)))
    # What each opponent adds to a player's fitness.
    shares = {
        pair: Fraction(1, max(1, size - 1)) + weight * (score - terms["rounds"] * lowest)
        for pair, score in pairs.items()
    }
    if holds_symbol(shares):
        from zermelo.algebra.formula import expression_of
        from zermelo.algebra.symbols import formula_of, space_of, symbols_in

        space = space_of(symbols_in(shares))
        formulas = {
            pair: formula_of(each, space) if hasattr(each, "free_symbols") else each for pair, each in shares.items()
        }
        chance = _takeover(formulas, size)
        return chance if isinstance(chance, Fraction) else expression_of(chance)
    return _takeover(shares, size)


def _takeover(shares: Scores, size: int) -> Any:
    """A walk on the number of mutants, whose odds of a step down are the residents' fitness over the mutants'."""
    total: Any = Fraction(1)
    for mutants in range(size - 1, 0, -1):
        fitness = scores_among({"mutant": mutants, "resident": size - mutants}, shares)
        total = 1 + total * (fitness["resident"] / fitness["mutant"])
    return 1 / total


def _exact(scores: Scores) -> Scores:
    if any(isinstance(score, float) for score in scores.values()):
        raise Unsupported(
            "Selection needs exact scores, but these are only bounded. Write each chance and payoff as a simple "
            "decimal or a Fraction; if a character's memory keeps growing, try fewer rounds."
        )
    return scores

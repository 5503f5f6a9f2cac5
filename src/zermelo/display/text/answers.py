"""A summary as labelled answers and notes, which the terminal, the page and a notebook each set out."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from zermelo.algebra.conjecture import MARK, Conjecture, range_text
from zermelo.algebra.number_text import Relative, is_formula, number_text
from zermelo.display.content.measures import has_no_stake, measure_of
from zermelo.display.content.mixes import mix_text
from zermelo.display.content.moves import wording_of
from zermelo.display.content.summary import NoAnswer, Summary
from zermelo.display.text.verdict import seat_name
from zermelo.rules.game import Game, as_key
from zermelo.rules.text import counted
from zermelo.rules.titles import has_positions
from zermelo.solution.queries import facts_of

MOST_MOVES = 12


def outcome_rows(summary: Summary) -> Iterator[tuple[str, Any]]:
    """The chances or payoffs. A result that is certain needs no row, since the verdict says it."""
    players, results = summary.game.players, summary.results
    if summary.payoffs:
        are_chances = bool(results) and results["draw"] == 0
        for seat, payoff in enumerate(summary.payoffs):
            whose = "payoff" if players == 1 else f"payoff of {seat_name(summary, seat)}"
            yield (f"{seat_name(summary, seat)} wins" if are_chances else whose), payoff
    elif results and (summary.has_chance or any(isinstance(each, float) for each in results.values())):
        names = ("win", "lose") if players == 1 else [f"{seat_name(summary, seat)} wins" for seat in (0, 1)]
        yield names[0], results["win"]
        if results["draw"] != 0:
            yield "draw", results["draw"]
        yield names[1], results["lose"]
    if summary.endless != 0 and summary.has_chance and not summary.is_average:
        yield "never ends", summary.endless
    if summary.grundy is not None:
        yield "Grundy value", summary.grundy


def answer_rows(summary: Summary) -> list[tuple[str, Any]]:
    """The chances or payoffs, then the averages."""
    means = [(f"{'average ' * summary.has_chance}{name}", mean) for name, mean in tallies(summary).items()]
    return [*outcome_rows(summary), *means]


def tallies(summary: Summary) -> dict[str, Any]:
    """The mean of each tally, without "steps" where the game has its own word for them."""
    means = dict(summary.expected)
    is_trivial = is_one_call(summary.game, summary.solution.positions) and _is_one(means.get("steps"))
    if is_trivial or any(mean == means.get("steps") for name, mean in means.items() if name != "steps"):
        del means["steps"]
    return means


def is_one_call(game: Game, positions: int) -> bool:
    """Whether a game has no fields, and so nothing that its author would call a position."""
    return positions == 1 and not has_positions(game)


def _is_one(mean: Any) -> bool:
    return mean == 1 or (isinstance(mean, float) and abs(mean - 1) < 1e-9)


def move_rows(summary: Summary, noun: str = "first move") -> list[tuple[str, str]]:
    """The best moves, where play starts with a decision that matters. The row's heading calls one a `noun`."""
    decision, game = summary.decision, summary.game
    if summary.one_move:
        return [(f"a best {noun}", wording_of(game).offer(facts_of(summary.solution).position, *summary.one_move))]
    decision = decision and decision._replace(best=decision.played or decision.best)
    if decision is None or decision.after or not decision.best or has_no_stake(summary.solution):
        return []
    if len(decision.mix) > 1:
        return [(f"{noun}, by lot", mix_text(decision.mix, partial(wording_of(game).offer, decision.position)))]
    if len(decision.best) == len(decision.moves) > 1 and not decision.mix:
        measure, value = measure_of(summary.solution), decision.moves[as_key(decision.best[0])]
        same = f"each one {measure.text(value)}" if measure.kind == "verdict" else "they are equally good"
        return [(noun, f"any: {same}")] if summary.solution.exact else []
    rest, position = len(decision.best) - MOST_MOVES, facts_of(summary.solution).position
    text = " or ".join(
        [wording_of(game).offer(position, move) for move in decision.best[:MOST_MOVES]]
        + [f"{rest:,} others"] * (rest > 0)
    )
    return [(noun if decision.is_fixed else f"best {noun}{MARK * decision.is_conjectured}", text)]


def notes(summary: Summary, with_size: bool = True) -> Iterator[str]:
    """What may explain or qualify the answer, and last which kind it is. `with_size` adds how much was solved."""
    solution = summary.solution
    if summary.grundy is not None:
        yield "The Grundy value is the size of the Nim heap that plays the same way. At 0, the player to move loses."
    if summary.lacks_moves:
        yield "There are too many moves here to list, so none is named."
    if summary.is_brief:
        yield "The other moves' values would take a longer search. Ask for one with --after MOVE."
    if summary.ties_matter:
        yield "Ties matter: another of someone's best moves would change another player's payoff."
    if summary.may_not_be_unique:
        yield "This is a checked equilibrium: nobody gains by playing otherwise. It may not be the only one."
    if sample := summary.game._symmetry_sample:
        yield f"This rests on canonical=, which was tested at a sample of {counted(sample, 'position')}."
    positions = counted(solution.positions, "position") + " searched" * facts_of(solution).is_searched
    facts = [positions] * (not is_one_call(summary.game, solution.positions))
    facts += ["compiled"] * (solution.engine == "compiled")
    size = f" ({', '.join(facts)})" if facts and with_size else ""
    if facts_of(solution).is_endless:
        yield f"The game seems to have no last position, so only its nearest part was explored{size}."
        if summary.is_conjectured:
            yield "A conjectured number stopped changing as that part doubled, and is not proven."
            if isinstance(value := summary.value, Conjecture) and not has_no_stake(solution):
                yield f"The value is {range_text(value.low, value.high)}."
        yield f"Bounded: each {'other ' * summary.is_conjectured}number is proven to within 1e-9, relative above 1."
    elif solution.exact:
        yield f"Exact{size}."
    else:
        small = Relative in map(type, [*summary.results.values(), *summary.payoffs, *summary.expected.values()])
        bound = f"{solution.error_bound:.0e}".replace("e-0", "e-")
        where = "above 1 or with an exponent" if small else "above 1"
        yield f"Bounded: each number is proven to within {bound}, relative {where}{size}."


def answer_text(answer: Any) -> str:
    """A number, a formula with a line for each piece, or why there is no answer."""
    if isinstance(answer, NoAnswer):
        return f"no answer: {' '.join(answer.reason.split())}"
    if isinstance(answer, str):
        return answer
    if not is_formula(answer):
        return number_text(answer)
    from zermelo.display.text.formulas import formula_lines

    return "\n".join(formula_lines(answer))

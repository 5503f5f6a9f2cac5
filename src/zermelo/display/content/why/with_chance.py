"""The words for a game of chance: worths as averages over outcomes, and equations where play comes back."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from zermelo.display.content.narration import INNER_COMPARISON
from zermelo.display.content.why.blocks import TIMES, Block, Heading, Steps, Table
from zermelo.display.content.why.decisions import conclusion
from zermelo.display.content.why.names import Names, digits_for, event_text, no_better
from zermelo.display.content.words import capital, listed
from zermelo.model.tree import is_point
from zermelo.rules.text import counted
from zermelo.studies.reasons.averages import Average, Term
from zermelo.studies.reasons.gathering import Reasons
from zermelo.studies.reasons.spots import Worth

Path = list[tuple[str, str]]  # the name and the outcome of each event

_LONGEST_OUTCOMES = 40  # characters in one cell
_LONGEST_PLACE = 50


def opening(reasons: Reasons, names: Names) -> Iterator[Block]:
    """The worth of a start at which chance comes first."""
    average = reasons.opening
    assert average is not None
    where = names.start_place(average.spot)
    yield Heading("From the start" + f" ({where})" * bool(where))
    yield f"The worth of a {names.noun} is {names.meaning(average.stake)}. It is the average over what can happen next."
    yield _table(average, names)
    yield f"So the start is worth {_sum(average, names)}."


def decision(reasons: Reasons, names: Names) -> Iterator[Block]:
    """The decision at hand, with the leading options as averages."""
    choice = reasons.decision
    assert choice is not None
    story, where = names.story(reasons.way_to_decision), names.position(choice.spot.position, choice.spot.player)
    options = choice.leading(names.room.listed)
    digits, moves = digits_for(each.worth for each in options), [names.move(each.branch) for each in choice.options]
    yield Heading("The first decision that matters" if reasons.way_to_decision else "The decision")
    after = f"After {story or names.events(choice.spot)}, " if story or choice.spot.events else ""
    among = f"between {listed(moves)}" if len(moves) <= 4 else f"among {len(moves):,} options"
    is_same = reasons.opening is not None and reasons.stake == choice.stake
    meaning = "" if is_same else f" The worth of a move is {names.meaning(choice.stake)}."
    yield capital(
        f"{after}{names.does(choice.stake.player, 'choose')} {among}{f', at {where}' * bool(where)}.{meaning}"
    )
    for average in reasons.averages:
        assert average.move is not None
        move = names.move(average.move)
        if len(average.terms) == 1 and not average.rest_count:
            (term,) = average.terms
            gain = f", and gains {names.about(term.gain)} on the way" if term.gain and term.to else ""
            then = f"then {_then(term, names)}" if term.to is None else f"leads to {_then(term, names)}{gain}"
            yield f"{capital(move)}: {then}. That is worth {names.about(average.worth, digits)}."
        else:
            yield f"{capital(move)}:"
            yield _table(average, names, digits)
            yield f"That is worth {_sum(average, names, digits)}."
    if len(reasons.averages) < len(choice.options):
        yield "Side by side:" if reasons.averages else "The moves are worth:"
        yield Table(
            ["move", "worth"], [[names.move(each.branch), names.number(each.worth, digits)] for each in options]
        )
    others = len(choice.options) - len(options)
    yield f"{no_better(others)} " * bool(others) + capital(f"{conclusion(choice, names)}.")


def returns(reasons: Reasons, names: Names) -> Iterator[Block]:
    """An equation for each position to which play comes back. The first is worked in full."""
    (first, *others), x = reasons.returns, _unknown(names)
    yield Heading("Where play comes back")
    swaps = any(term.back < 0 for each in reasons.returns for term in each.terms)
    meaning = "" if reasons.opening else f", which is {names.meaning(first.stake)} from there"
    where = names.turn(first.spot)
    where = "where it began" if first.spot.key == reasons.start.key else f"the same {names.noun} ({where})"
    yield f"Play can come back to {where}. Call its worth {x}{meaning}." + (
        f" With the players swapped it is worth 1 - {x}." * swaps
    )
    if reasons.opening is None or [each.paths for each in first.terms] != [
        each.paths for each in reasons.opening.terms
    ]:
        yield _table(first, names, with_unknown=True)
    yield f"Then {_equation(first, names)}."
    if others:
        yield "In the same way:"
        yield Steps([f"{capital(names.turn(each.spot))}: {_equation(each, names)}." for each in others])


def _table(average: Average, names: Names, digits: int = 4, with_unknown: bool = False) -> Table:
    skip = int(average.move is not None)
    paths = [[names.outcomes(path[skip:]) for path in term.paths[: 2 * names.room.listed]] for term in average.terms]
    if all(len(own) == len(term.paths) for own, term in zip(paths, average.terms, strict=True)):
        paths = _without_inner_comparisons(paths)
    heads = {head for each in paths for path in each for head, _ in path}
    shared = heads.pop() if len(heads) == 1 else ""
    rows = []
    for term, own in zip(average.terms, paths, strict=True):
        texts = [_in_turn(text if shared else event_text(head, text) for head, text in path) for path in own]
        outcomes = _alternatives(list(dict.fromkeys(texts)), len(term.paths) - len(own), names)
        rows.append(
            [outcomes, names.number(term.chance), _then(term, names), _worth(term, names, digits, with_unknown)]
        )
    if average.rest_count:
        rest = 1 - sum(term.chance for term in average.terms)
        rows.append([counted(average.rest_count, "other"), names.number(rest), "", ""])
    return Table([shared or "what happens", "chance", "then", "worth"], rows)


def _in_turn(outcomes: Iterable[str]) -> str:
    """`2 then 5`. A long run of one outcome is told once: `a miss (4 times) then a hit`."""
    runs = [(text, len(list(run))) for text, run in groupby(outcomes)]
    runs_told = ([f"{text} ({count} times)"] if count > 2 else [text] * count for text, count in runs)
    return " then ".join(text for texts in runs_told for text in texts)


def _without_inner_comparisons(terms: list[list[Path]]) -> list[list[Path]]:
    """Each term's paths without the comparisons inside `max` and the like, if the other events tell the terms apart."""
    short = [[[event for event in path if INNER_COMPARISON not in event[0]] for path in paths] for paths in terms]
    told = [(at, path) for at, paths in enumerate(short) for path in paths]
    overlap = (at != other and begun[: len(path)] == path for at, path in told for other, begun in told)
    return terms if short == terms or any(overlap) else short


def _alternatives(texts: list[str], unnamed: int, names: Names) -> str:
    """The outcomes of one term, as many as fit."""
    room = max(_LONGEST_OUTCOMES, names.room.listed)
    count = max(1, sum(len(", ".join(texts[: at + 1])) <= room for at in range(len(texts))))
    more = unnamed + len(texts) - count
    items = texts[:count] + [counted(more, "other way")] * bool(more)
    return (", or ".join(items) if any(" " in each for each in texts) else listed(items, "or")) or "anything"


def _then(term: Term, names: Names) -> str:
    if term.to is None:
        return names.ending(term.paths[0][-1])
    if (is_point(term.to.point) or names.game._is_simulation) and len(named := names.turn(term.to)) <= _LONGEST_PLACE:
        return named
    if term.to.events and term.to.chooser is not None:
        return f"{names.does(term.to.chooser, 'choose')}"
    return "play goes on" if term.to.events else names.turn(term.to)


def _worth(term: Term, names: Names, digits: int, with_unknown: bool) -> str:
    """What a term gains, plus the worth of where it leads."""
    if term.to is None:
        return names.number(term.gain, digits)
    unknown = _unknown(names) if term.back > 0 else f"1 - {_unknown(names)}"
    onward = unknown if with_unknown and term.back else names.number(term.worth, digits)
    return f"{names.number(term.gain, digits)} + {onward}".replace("+ -", "- ") if term.gain else onward


def _products(average: Average, names: Names, digits: int, with_unknown: bool) -> str:
    """Each chance times its worth, added up. A chance that more than two terms all share is written once."""
    worths = [_worth(term, names, digits, with_unknown) for term in average.terms]
    worths = [f"({each})" if " " in each or each.startswith("-") else each for each in worths]
    chances: list[Worth] = [term.chance for term in average.terms]
    if len(chances) > 2 and len(set(chances)) == 1:
        return f"{names.number(chances[0])} {TIMES} ({' + '.join(worths)})"
    pairs = zip(chances, worths, strict=True)
    return " + ".join(
        worth.strip("()") if chance == 1 else f"{names.number(chance)} {TIMES} {worth}" for chance, worth in pairs
    )


def _sum(average: Average, names: Names, digits: int = 4) -> str:
    products, total = _products(average, names, digits, False), names.about(average.worth, digits)
    if average.rest_count:
        products += f" + {names.number(average.rest, digits)} from the others".replace("+ -", "- ")
    return total if products == total.removeprefix("about ") else f"{products} = {total}"


def _equation(average: Average, names: Names) -> str:
    x, equals = _unknown(names), "=" if names.is_whole(average.worth) else "is"
    return f"{x} = {_products(average, names, 4, True)}, so {x} {equals} {names.about(average.worth)}"


def _unknown(names: Names) -> str:
    """A letter that names no field."""
    return next((letter for letter in "xwv" if letter not in names.game.fields), "worth")

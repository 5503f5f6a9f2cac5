"""Turn a step with hidden information into one with none.

Decisions that look alike to their chooser become one decision, and the chance that hid the difference moves after it,
with the odds that the chooser should believe. That is sound for one free chooser who forgets nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.errors import RulesError
from zermelo.graph.graph import CHANCE
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.running import placed
from zermelo.rules.turn import EVERYTHING


class Possibility(NamedTuple):
    """A part of the real step's tree, the chance of coming to that part, and the events on the way."""

    part: Any
    chance: Number
    events: tuple[Any, ...]
    behind: int = 0  # how many entries the step's log had at the last of those events


@dataclass(eq=False, repr=False)
class Situation:
    """One decision as its chooser sees it."""

    decision: Event  # in the step without secrets
    possibilities: list[Possibility]  # the real decisions that it may be
    seen: tuple[Any, ...]  # each thing seen and each move made in this step, in order


@dataclass(eq=False, repr=False)
class Revealed:
    """A step without secrets, and the situation of each real decision, by the decision's `id`."""

    tree: Tree
    situations: dict[int, Situation] = field(default_factory=dict)


def reveal(game: Game, position: Position, tree: Tree) -> Revealed | None:
    """The step as its one free chooser sees it; None if two players choose, who may then have to mix."""
    decisions = list(_decisions(tree))
    free = [each for each in decisions if each.part.chances is None]
    rival = next((each for each in free if each.part.seat != free[0].part.seat), None)
    if rival and any(each.part.seeing is not EVERYTHING for each in decisions):
        return None
    revealed = Revealed(tree)
    if all(each.part.seeing is EVERYTHING for each in free):
        return revealed
    situations: list[Situation] = []
    revealed.tree = _believed([Possibility(tree, Fraction(1), ())], (), situations)
    for situation in situations:  # grows as it goes
        for each in situation.possibilities:
            check_same_options(game, position, each.events, situation.decision, each.part)
        for index, option in enumerate(situation.decision.options):
            following = [_past(each, index, 1) for each in situation.possibilities]
            situation.decision.children.append(_believed(following, (*situation.seen, option), situations))
        revealed.situations.update((id(each.part), situation) for each in situation.possibilities)
    return revealed


def look_alikes(tree: Tree, decision: Event, played: Callable[[Event], int]) -> list[Possibility]:
    """The decisions that a fixed strategy's chooser cannot tell from `decision`, given how the others play.

    Where the others' play never leads there, each of their options counts alike.
    """
    seat, found = decision.seat, []
    pending: list[tuple[Possibility, Number, tuple[Any, ...]]] = [(Possibility(tree, Fraction(1), ()), 1, ())]
    while pending:
        here, by_others, known = pending.pop()
        part = here.part
        if not isinstance(part, Event):
            continue
        if part.seat == seat:
            known = (id(part),) if part.seeing is EVERYTHING else (*known, (part.seeing,))
            found.append((here, by_others, known))
        for index in range(len(part.options)):
            if part.seat == CHANCE:
                pending.append((_past(here, index, part.chances[index]), by_others, known))  # type: ignore[index]
            elif part.seat == seat:
                pending.append((_past(here, index, 1), by_others, (*known, index)))
            else:
                pending.append((_past(here, index, 1), by_others and by_others * _share(part, index, played), known))
    own = next(known for here, _, known in found if here.part is decision)
    alike = [(here, by_others) for here, by_others, known in found if known == own]
    likely = [here._replace(chance=here.chance * by_others) for here, by_others in alike if by_others]
    return likely or [here for here, _ in alike]


def _share(decision: Event, index: int, played: Callable[[Event], int]) -> Number:
    return int(played(decision) == index) if decision.chances is None else decision.chances[index]


def _decisions(tree: Tree) -> Iterator[Possibility]:
    """The decisions that play can come to, in order. None lies past a move that a fixed strategy never plays."""
    pending = [Possibility(tree, 1, ())]
    while pending:
        here = pending.pop()
        if isinstance(part := here.part, Event):
            if part.seat != CHANCE:
                yield here
            ways = [index for index in range(len(part.options)) if part.chances is None or part.chances[index]]
            pending += [_past(here, index, 1) for index in reversed(ways)]


def _believed(starts: list[Possibility], seen: tuple[Any, ...], situations: list[Situation]) -> Tree:
    """What follows for a chooser who knows only that play is at one of `starts`, as far as their next decisions.

    The next decisions are added to `situations`, with their options still to be followed.
    """
    groups: dict[Any, list[Possibility]] = {}
    for each in _until_choice(starts):
        part = each.part
        if isinstance(part, Leaf):
            look: Any = ("leaf", part)
        else:
            look = ("plain", id(part)) if part.seeing is EVERYTHING else ("seeing", part.seeing)
        groups.setdefault(look, []).append(each)
    total = _total(starts)
    chances = tuple(_total(group) / total for group in groups.values()) if len(groups) > 1 else (1,)
    event = Event(CHANCE, tuple(range(len(groups))), chances, EVERYTHING, ())
    for (kind, _), group in groups.items():
        model = group[0].part
        if kind != "leaf":
            model = Event(model.seat, model.options, None, model.seeing, ())
            situations.append(Situation(model, group, group[0].events if kind == "plain" else (*seen, model.seeing)))
        event.children.append(model)
    only = event.children[0]
    return only if len(groups) == 1 and only is not None else event


def _total(possibilities: list[Possibility]) -> Number:
    return sum((each.chance for each in possibilities[1:]), possibilities[0].chance)


def check_same_options(game: Game, position: Position, events: tuple[Any, ...], one: Event, other: Event) -> None:
    """Refuse two decisions that look alike, unless they list the same options. `events` lead to the `other`."""
    if other.options != one.options:
        fault = RulesError(
            f"Two decisions look alike to the chooser, but one lists {brief(one.options)} and the other "
            f"{brief(other.options)}. That gives the secret away: list the same options in the same order, "
            "or add the difference to seeing=."
        )
        raise placed(fault, game, position, events)


def _until_choice(starts: list[Possibility]) -> list[Possibility]:
    """Where chance and fixed strategies take play before the next free decision or the step's end."""
    reached = []
    pending = starts[::-1]
    while pending:
        each = pending.pop()
        if isinstance(each.part, Leaf) or each.part.chances is None:
            reached.append(each)
        else:
            pending += [_past(each, index, chance) for index, chance in enumerate(each.part.chances) if chance][::-1]
    return reached


def _past(before: Possibility, index: int, chance: Number) -> Possibility:
    event = before.part
    events = (*before.events, event.options[index])
    reached = before.chance if type(chance) is int and chance == 1 else before.chance * chance
    return Possibility(event.children[index], reached, events, len(event.log))

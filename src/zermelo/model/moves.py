"""Lay the tree of a step out as nodes and edges."""

from collections.abc import Callable, Iterator, MutableSequence
from time import perf_counter
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.errors import RulesError
from zermelo.graph.effects import NOTHING, Labels
from zermelo.graph.graph import CHANCE, END
from zermelo.graph.keys import Key, Keys
from zermelo.model.python.enumerator import Stepper
from zermelo.model.revealing import reveal
from zermelo.model.tree import Event, Leaf, Tree, walk
from zermelo.rules.game import Position

SLOW_SECONDS = 0.01  # a field that doubles at each step shows first as a slow step, long before there are many


def split(stepper: Stepper, key: Key) -> tuple[Position, int]:
    """The position and the player on turn that a key stands for."""
    return (key[:-1], key[-1]) if stepper.tracks_players else (key, 0)  # type: ignore[return-value]


def lay_out(
    stepper: Stepper,
    key: Key,
    labels: Labels,
    number_of: Callable[[Key], int],
    first_node: int,
    chooser: MutableSequence[int],
    degree: MutableSequence[int],
    target: MutableSequence[int],
    label: MutableSequence[int],
) -> None:
    """Append the step at `key`, whose nodes are numbered depth first from `first_node`.

    An edge to position number n gets the target ~n, because that position's node is not yet known.
    """
    position, player = split(stepper, key)
    began = perf_counter()
    tree = stepper.tree(position, player)
    if perf_counter() - began > SLOW_SECONDS:
        stepper.on_slow(position)
    after_events = isinstance(tree, Event)
    if stepper.hides:
        tree = reveal(stepper, position, tree).tree
    nodes = 0

    def begin(event: Event) -> Iterator[tuple[int, tuple[Any, Number]]]:
        """Add an event's node, and list its edges with their children and weights."""
        nonlocal nodes
        nodes += 1
        if event.chances is None:
            chooser.append((event.seat + player) % stepper.game.players)
            branches = [(child, 1) for child in event.children]
        else:
            chooser.append(CHANCE)
            branches = [branch for branch in zip(event.children, event.chances, strict=True) if branch[0] is not None]
        degree.append(len(branches))
        unset = [END] * len(branches)
        target.extend(unset)
        label.extend(unset)
        return enumerate(branches, len(target) - len(branches))

    path = [begin(tree if isinstance(tree, Event) else _certain(tree))]
    while path:
        for edge, (child, weight) in path[-1]:
            if type(child) is Event:
                target[edge], label[edge] = first_node + nodes, labels.index(weight, NOTHING)
                path.append(begin(child))
                break
            label[edge] = labels.index(weight, stepper.effect(child, player, after_events))
            if (following := stepper.key(child[0], player)) is not None:
                target[edge] = ~number_of(following)
        else:
            path.pop()


def _certain(leaf: Tree) -> Event:
    event = Event(CHANCE, (None,), (1,), None, ())
    event.children.append(leaf)
    return event


def ends_in_payoffs(stepper: Stepper, labels: Labels, keys: Keys) -> bool:
    """Whether the game is one of payoffs. Refuses one that has results too."""
    has_payoffs = any(effect.payoffs for _, effect in labels.table)
    if not has_payoffs or not any(effect.results for _, effect in labels.table):
        return has_payoffs
    met = set()
    for key in keys:
        position, player = split(stepper, key)
        for point, events in walk(stepper.tree(position, player)):
            if isinstance(point, Leaf):
                effect = stepper.effect(point, player, True)
                met |= {kind for kind in ("payoffs", "results") if getattr(effect, kind)}
                if len(met) == 2:
                    fault = RulesError(
                        "The game mixes results (t.win, t.lose, t.draw) with payoffs (t.score, t.end). "
                        "Use one kind: end with t.end(1) for a win, or keep points in a tally with t.count."
                    )
                    raise stepper.fault(fault, position, events)
    raise AssertionError("the labels came from these positions")

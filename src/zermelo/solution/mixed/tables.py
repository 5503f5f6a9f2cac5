"""The decisions of a game with secrets as their choosers see them, and tables of those."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.explore.secrets.steps import Fork
from zermelo.graph.rounds import Node
from zermelo.rules.secrets import is_plain, public_fields, public_part
from zermelo.solution.knowledge import Sight
from zermelo.solution.mixed.solved import Played
from zermelo.solution.mixed.view import MixedView, option_to, step_start

Row = dict[str, Any]

_OWN_COLUMNS = ("player", "on_turn", "seen", "move", "chance", "value")


class Arrival(NamedTuple):
    """The start of a round, and the end of the round from which play first came there."""

    view: MixedView
    source: tuple["Arrival", Node] | None


def decisions(start: MixedView, on_path: bool) -> Iterator[tuple[MixedView, list[Sight]]]:
    """Each situation of a free player from the round of a view on, with what they know in it, earliest first.

    What came before a round is told only where its public fields do not say which belief it starts from.
    """
    for arrival, is_ambiguous in _rounds(start, on_path):
        played, listed = arrival.view.played, set()
        for node in _nodes(played, on_path):
            if (situation := node.situation) is not None and situation.is_free and situation not in listed:
                listed.add(situation)
                view = MixedView(played, node, _real_state(arrival, node))
                yield view, _sights(arrival, node, situation.player, is_ambiguous)


def policy_rows(start: MixedView, with_zeros: bool = False) -> Iterator[Row]:
    """A row for each option that is played in each situation."""
    explored = start.solved.explored
    may_mix = len(explored.deciders) > 1
    # One player's beliefs after moves that they never make are many, and of no use to them.
    for view, sights in decisions(start, on_path=bool(start.game.hidden) and not may_mix and not with_zeros):
        assert view.fork is not None
        head, choice = _fields(view), view.fork.event
        head |= {"on_turn": view.player} if explored.turns else {}
        head |= {"player": view.fork.player} if start.game.players > 1 else {}
        for index, share in zip(choice.ways, view.played.shares(view.node), strict=True):
            if (with_zeros and may_mix) or share:
                chance = {"chance": view.present(share)} if may_mix else {}
                move = {"move": choice.options[index], **chance, "value": view.move_value(index)}
                yield head | {"seen": _flat(sights)} | move


def table_rows(start: MixedView) -> Iterator[Row]:
    """A row for each position; with hidden fields, for each belief, which one way of coming to it names."""
    game = start.game
    for arrival, is_ambiguous in _rounds(start, on_path=False):
        view = arrival.view
        row = _fields(view) | ({"player": view.player} if game.players > 1 else {})
        if game.hidden:
            row["seen"] = _flat(_sights(arrival, view.node, view.player, is_ambiguous, upto=False))
        yield row | {"value": view.value_of_round()}


def as_columns(rows: Iterator[Row], start: MixedView) -> dict[str, list[Any]]:
    """Rows as a dict of columns; with no rows, those of a policy."""
    listed = list(rows)
    names = listed[0] if listed else [*_fields(start), "seen", "move", "value"]
    return {name: [row[name] for row in listed] for name in names}


def _fields(view: MixedView) -> Row:
    names = [name + "_" if name in _OWN_COLUMNS else name for name in public_fields(view.game)]
    return dict(zip(names, public_part(view.game, view.position), strict=True))


def _flat(sights: list[Sight]) -> tuple[Any, ...]:
    return tuple([each for kind, what in sights for each in (what if kind == "events" else (what,))])


def _rounds(start: MixedView, on_path: bool) -> Iterator[tuple[Arrival, bool]]:
    if not start.game.hidden:
        return ((arrival, False) for arrival in _arrivals(start, on_path))
    arrivals = list(_arrivals(start, on_path))
    beliefs: dict[Any, set[int]] = {}
    for view, _ in arrivals:
        beliefs.setdefault(_public(view, view.state), set()).add(view.played.number)
    return ((each, len(beliefs[_public(start, each.view.state)]) > 1) for each in arrivals)


def _public(view: MixedView, state: int) -> Any:
    position, player, _ = view.solved.explored.steps.place(state)
    return public_part(view.game, position), player


def _arrivals(start: MixedView, on_path: bool) -> Iterator[Arrival]:
    solved, first = start.solved, start.played.tree.root.children[0]
    state = start.state if start.starts_round else first.state
    pending: list[tuple[int, int, Any]] = [(start.played.number, state, None)]
    found = {(start.played.number, _public(start, state))}
    for number, state, source in pending:  # grows as it goes
        yield (arrival := Arrival(MixedView(*solved.start_of(number, state), state), source))
        for node in _nodes(arrival.view.played, on_path):
            if node.exit is not None and (key := (node.exit, _public(start, node.part.target))) not in found:
                found.add(key)
                pending.append((node.exit, node.part.target, (arrival, node) if start.game.hidden else None))


def _nodes(played: Played, on_path: bool) -> Iterator[Node]:
    """The nodes of a round, nearest its start first; `on_path`, only those that the strategies come to."""
    pending = [played.tree.root]
    for node in pending:  # grows as it goes
        yield node
        if on_path and node.situation is not None:
            pending += [child for child, share in zip(node.children, played.shares(node), strict=True) if share]
        else:
            pending += node.children


def _real_state(arrival: Arrival, node: Node) -> int:
    """A state with the public fields that the node's step really has."""
    node = step_start(node)
    return arrival.view.state if node.parent is arrival.view.played.tree.root else node.state


def _sights(arrival: Arrival, node: Node, player: int, from_the_start: bool, upto: bool = True) -> list[Sight]:
    """What a player knows on coming to a node, and `upto` what they are shown there."""
    sights: list[Sight] = []  # last first
    here, below = node, None
    while True:
        part = here.part
        if type(part) is Fork and part.player == player and (upto or below is not None):
            sights += [] if below is None else [Sight("played", option_to(below))]
            if is_plain(part.event.seeing):
                return [Sight("events", part.before), *reversed(sights)]
            sights.append(Sight("shown", part.event.seeing))
        if here.effect is not None and (below is not None or here is not node) and public_fields(arrival.view.game):
            sights.append(Sight("fields", _public(arrival.view, part.target)[0]))
        if here.parent is not None:
            here, below = here.parent, here
        elif from_the_start and arrival.source is not None:
            (arrival, here), below = arrival.source, None
        else:
            break
    latest = next((at for at, sight in enumerate(sights) if sight.kind == "fields"), None)
    return [sight for at, sight in enumerate(sights) if at != latest][::-1]  # the step's own fields are its columns

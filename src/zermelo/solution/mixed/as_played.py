"""A solved game with secrets as an ordinary game of chance, in which every player draws lots as the solution does."""

import inspect
from dataclasses import dataclass
from typing import Any

from zermelo.errors import Unsupported
from zermelo.rules.derived import DerivedGame
from zermelo.rules.frozen import frozen
from zermelo.rules.text import value_text
from zermelo.rules.turn import Ending, Turn
from zermelo.solution.graph_backend import on_one_graph
from zermelo.solution.graphs.view import View
from zermelo.solution.mixed.view import MixedView
from zermelo.solution.request import Request


def as_played(start: MixedView) -> View:
    """The view onto the graph of that game. Hidden fields bring one more field, which numbers the history."""
    game = start.game
    if start.passed or start.solved.explored.has_symbols:
        raise Unsupported("Under mixed play this needs the start of a step, and numbers in place of symbols.")
    names = [*game.fields, *["history" + "_" * len(game.fields) * ("history" in game.settings)] * bool(game.hidden)]
    numbers: dict[Any, int] = {}
    views: dict[Any, MixedView] = {}

    def position_of(view: MixedView) -> tuple[Any, ...]:
        number = numbers.setdefault((view.played.number, view.node.number), len(numbers))
        position = (*view.position, number) if game.hidden else view.position
        views.setdefault((position, view.player), view)
        return position

    def rules(t: Turn, *position: Any, **_: Any) -> Ending:
        position = frozen(position)
        view = views[position[:-1], position[-1]] if turns else views[position, start.player]
        node = view.node
        while node.effect is None:
            shares, options = view.shares(), node.part.event.options
            named = tuple([_Option(at, value_text(options[at])) for at in shares])
            index = t._happen(named, tuple(shares.values())).index
            node, view = node.children[view.way_of(index)], view.follow(index)
        (verb, seat, following), t._log = node.part.ending, node.part.log
        if following is not None:
            view = view if t._events else view.follow(0)
            following = position_of(view) + (view.player,) * turns
        return t._finish(Ending(verb, seat, following))

    turns = start.solved.explored.turns
    names += ["on_turn" + "_" * len(names) * ("on_turn" in game.settings)] * turns
    values = position_of(start) + (start.player,) * turns
    kinds = inspect.Parameter
    arguments = [kinds("_t", kinds.POSITIONAL_ONLY)]
    arguments += [kinds(name, kinds.POSITIONAL_ONLY, default=each) for name, each in zip(names, values, strict=True)]
    arguments += [kinds(name, kinds.KEYWORD_ONLY, default=each) for name, each in game.parameters.items()]
    rules.__signature__, rules.__name__ = inspect.Signature(arguments), game.name  # type: ignore[attr-defined]
    show = game.show and (lambda *position: game.picture(position[: len(game.fields)]))
    played = DerivedGame(rules, players=game.players, show=show)
    request = Request(played, exact=start.solved.exact, compile=False, tuning=start.solved.request.tuning)
    return on_one_graph(request, [played.start])[0]


@dataclass(frozen=True, repr=False)
class _Option:
    """An option's place among the others. In files it is written as its name."""

    index: int
    name: str

    def __repr__(self) -> str:
        return self.name

"""The options of the chance or the choice at a point, found by running only its verb and none of what follows."""

import ast
import copy
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.model.points.cutting.names import TURN
from zermelo.model.points.cutting.states import State
from zermelo.model.points.game import PointGame
from zermelo.rules.following import Follower, LeaveRules, Offer, Ways

_REMEMBERED = 1 << 12
_NO_EVENTS = ("count", "score", "say", "again", "pass_turn", "win", "lose", "draw", "end")


class Offers:
    """Tells what the rules put forward at points that a search has been through."""

    def __init__(self, game: PointGame) -> None:
        self._game = game
        is_plain = not (game.draws_uniformly or game.real._draws_unseen or game.flow.turn_attributes)
        self._is_plain = is_plain and not holds_symbol(game.real.parameters)
        self._verbs = list(map(self._verb_at, range(len(game.definitions))))
        self._remembered = lru_cache(_REMEMBERED)(self._of_frozen)
        # Whether a step can meet no event before its first point.
        self.opens_at_a_point = self._is_plain and _has_no_events(game.definitions[0])

    def at(self, state: State) -> Offer | None:
        """The offer at a point, or None where only a whole run of the rules can tell."""
        if (verb := self._verbs[state[0]]) is None:
            return None
        read = [state[index] for index in verb[1]]
        if tuple in map(type, read):  # which may stand for a list that is shared with another variable
            values = self._game.states.thaw(state)[0]
            return self._run(verb[0], *(values[index] for index in verb[1]))
        return self._remembered(verb[0], *read)

    def _of_frozen(self, function: Callable[..., Any], *frozen: Any) -> Offer | None:
        return self._run(function, *self._game.states.thaw(frozen)[0])

    def _run(self, function: Callable[..., Any], *arguments: Any) -> Offer | None:
        guide = Ways()
        with suppress(LeaveRules):
            function(Follower(self._game, guide), *arguments)
        return guide.stopped_at

    def _verb_at(self, number: int) -> tuple[Callable[..., Any], list[int]] | None:
        """A function that only calls a cut's verb, and the index in a state of each variable that it takes."""
        definition = copy.copy(self._game.definitions[number])
        call = getattr(definition.body[0], "value", None)
        if not (number and self._is_plain and isinstance(call, ast.Call) and hasattr(call, "is_cut")):
            return None
        names = {each.id for each in ast.walk(call) if isinstance(each, ast.Name)}
        read = {index: each for index, each in enumerate(definition.args.args) if each.arg in (TURN, *names)}
        definition.args, definition.body = copy.copy(definition.args), definition.body[:1]
        definition.args.args = list(read.values())
        return self._game.functions([definition], self._game.helpers)[0], list(read)[1:]


def _has_no_events(definition: ast.FunctionDef) -> bool:
    """Whether a function uses the turn only for verbs that are no chance or choice."""
    nodes = list(ast.walk(definition))
    quiet = {id(each.value) for each in nodes if isinstance(each, ast.Attribute) and each.attr in _NO_EVENTS}
    return all(id(each) in quiet for each in nodes if isinstance(each, ast.Name) and each.id == TURN)

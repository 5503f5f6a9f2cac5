"""Python's answers to the kernels that freeze and thaw the variables at a point (`compiled/machine/states.py`)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from zermelo.model.compiled.compiler.instances import HELD_TURN
from zermelo.model.compiled.machine.heap import DICT_KINDS, DICTS
from zermelo.model.obstacles import CannotMerge, OnlyInPython
from zermelo.model.points.cutting import states
from zermelo.model.points.cutting.loops import Listed
from zermelo.model.points.cutting.states import THE_TURN, Changeable, Overgrown, State
from zermelo.model.points.game import PointGame


@contextmanager
def _else_in_python() -> Iterator[None]:
    try:
        yield
    except (Changeable, CannotMerge, Overgrown):
        raise OnlyInPython from None


class Tokens:
    """The kernels know these `words` and `questions` by their places."""

    def __init__(self, game: PointGame) -> None:
        self._states, self._holds_turn = game.states, bool(game.flow.turn_attributes)
        marks = states.LIST, states.SAME, states.MAPPING, states.SET, states.GAPPED, states.OBJECT
        self.words = *marks, states.FALSE, states.TRUE, "\0", game.tests_identity, Listed, "container", "items"
        self.questions: list[Callable[..., Any]] = [self._token_of, self._value_of, self._dict_tokens, self._dict_kind]
        self.questions += self._key_before, self._member_before, self._set_state

    @_else_in_python()
    def _token_of(self, value: Any) -> Any:
        if value is HELD_TURN and not self._holds_turn:
            raise OnlyInPython
        return THE_TURN if value is HELD_TURN else self._states.token(value)

    def _value_of(self, token: str) -> Any:
        if token == THE_TURN:
            return HELD_TURN
        if token not in self._states.values:
            raise OnlyInPython  # the mark of something that the machine cannot hold
        return self._states.values[token]

    def _dict_tokens(self, kind: int) -> State:
        """How the state of a dict begins, given its kind of box."""
        return states.MAPPING, *map(self._states.token, DICTS[kind])

    def _dict_kind(self, *tokens: Any) -> int:
        kind, factory = (token and self._value_of(token) for token in tokens)
        if (kind, factory) not in DICT_KINDS:
            raise OnlyInPython
        return DICT_KINDS[kind, factory]

    @_else_in_python()
    def _key_before(self, a: Any, b: Any) -> bool:
        return self._states.rank_as_key(a) < self._states.rank_as_key(b)

    @_else_in_python()
    def _member_before(self, a: Any, b: Any) -> bool:
        return self._states.rank_as_member(a) < self._states.rank_as_member(b)

    @_else_in_python()
    def _set_state(self, members: set[Any]) -> State:
        """The state of a set whose order may be read."""
        state = self._states.freeze((members,))
        if len(self._states.thaw(state)[1]) > 1:  # the kernels would not count its members among the objects met
            raise OnlyInPython
        return state[0]

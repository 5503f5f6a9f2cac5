"""Refuse a game whose public fields may tell a chooser what `seeing=` keeps from them.

For each player, the search follows the sets of places that play may have come to, given all that the player was shown
and chose. A choice under `seeing=` leaks if two places of one set look alike there but lie at different positions: the
position then depends on something that the chooser was not shown. Every set is followed, so no leak is missed.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from zermelo.errors import RulesError, TooLarge
from zermelo.explore.secrets.steps import Fork, Steps, Way, parts_of
from zermelo.graph.graph import CHANCE
from zermelo.model.reading.links import codes_in
from zermelo.model.reading.reach import Reach
from zermelo.model.watchdog import watching_loops
from zermelo.rules.game import Game, Position, is_hashable
from zermelo.rules.secrets import is_plain
from zermelo.rules.strategies import Strategy
from zermelo.support.progress import silent
from zermelo.support.tuning import Tuning

Place = tuple[int, Fork | Way]  # a state, and a part of its step


class _Leak(NamedTuple):
    """A choice at one position, and the other positions at which its chooser is shown the same."""

    choice: Fork
    position: Position
    others: list[Position]
    passed: list[Position]  # at which the other players may have been on turn since the chooser's last decision


def may_leak(game: Game) -> bool:
    """Whether a game has fields, and does not say which of them are hidden."""
    return game.hidden is None and bool(game.fields) and not game._lists_moves


def mentions_seeing(game: Game) -> bool:
    """Whether the user's code may give `seeing=` to a verb. It stands in where no search has run all the rules here."""
    codes = (code for each in Reach.of(game).functions for code in codes_in(each.__code__)) if may_leak(game) else ()
    # The names of a call's keywords are a constant of the code: a tuple, or alone a text.
    return any("seeing" in (each if type(each) is tuple else (each,)) for code in codes for each in code.co_consts)


def check_leaks(
    game: Game, strategies: Mapping[int, Strategy] | None, starts: Sequence[tuple[Position, int]], tuning: Tuning
) -> None:
    """Explore a game from some positions, each with its player on turn, and refuse it if it leaks."""
    if not may_leak(game):
        return
    steps = Steps(game, strategies, False, tuning.leak_ways)
    states = [steps.start(*start) for start in starts]
    with watching_loops(game, None):
        try:
            steps.explore(silent, tuning.leak_ways)
        except TooLarge:
            raise _undecided(game) from None
    if steps.ways > tuning.leak_ways:
        raise _undecided(game)
    check_explored_for_leaks(steps, states, tuning)


def check_explored_for_leaks(steps: Steps, starts: Sequence[int], tuning: Tuning) -> None:
    """Refuse a game that leaks from any of the states `starts`. All of its states must have been found."""
    if not may_leak(steps.game) or len({steps.place(state)[0] for state in range(len(steps.states))}) == 1:
        return
    search = _LeakSearch(steps, tuning)
    if leaks := [leak for player in search.blind if (leak := search.first_leak(player, starts))]:
        raise _refusal(steps, leaks)


class _LeakSearch:
    def __init__(self, steps: Steps, tuning: Tuning) -> None:
        self.steps, self.game = steps, steps.game
        self.trees = [steps.tree(state) for state in range(len(steps.states))]
        self.blind: dict[int, set[int]] = {}  # for each player, the states at which they choose under seeing=
        self.sources: list[set[int]] = [set() for _ in self.trees]
        self.work_left = tuning.leak_ways
        for state, tree in enumerate(self.trees):
            for part in parts_of(tree):
                self.work_left += tuning.leak_visits_per_part
                if isinstance(part, Fork) and _is_blind_choice(part):
                    self.blind.setdefault(part.player, set()).add(state)
                elif isinstance(part, Way) and part.target is not None:
                    self.sources[part.target].add(state)

    def first_leak(self, player: int, starts: Sequence[int]) -> _Leak | None:
        """Go through every set of places that a player may be unable to tell apart."""
        relevant = self._leading_to(self.blind[player])
        pending = [[(state, self.trees[state])] for state in starts]
        met: set[frozenset[Any]] = set()
        while pending:
            alike: dict[Any, list[tuple[int, Fork]]] = {}
            entered: set[int] = set()
            for state, fork in self._next_decisions(pending.pop(), player, relevant, entered):
                shown = fork.before if is_plain(fork.event.seeing) else fork.event.seeing
                alike.setdefault((self.steps.place(state)[1], fork.look[0], _key(shown)), []).append((state, fork))
            for group in alike.values():
                if (decisions := frozenset(fork for _, fork in group)) in met:
                    continue
                met.add(decisions)
                if leak := self._leak_in(group):
                    places = map(self.steps.place, entered)
                    return leak._replace(passed=[position for position, mover, _ in places if mover != player])
                after: dict[Any, list[Place]] = {}
                for state, fork in group:
                    for way, branch in zip(fork.event.ways, fork.branches, strict=True):
                        after.setdefault(_key(fork.event.options[way]), []).append((state, branch))
                pending += after.values()
        return None

    def _leading_to(self, states: set[int]) -> set[int]:
        found, pending = set(states), list(states)
        while pending:
            pending += (new := self.sources[pending.pop()] - found)
            found |= new
        return found

    def _next_decisions(
        self, places: list[Place], player: int, relevant: set[int], entered: set[int]
    ) -> Iterator[tuple[int, Fork]]:
        """Where chance and the others may take play from some places, before the player next decides.

        Only `relevant` states are entered, and each is added to `entered`.
        """
        pending = places[::-1]
        while pending:
            state, part = pending.pop()
            self.work_left -= 1
            if self.work_left < 0:
                raise _undecided(self.game)
            if isinstance(part, Way):
                if (target := part.target) is not None and target in relevant and target not in entered:
                    entered.add(target)
                    pending.append((target, self.trees[target]))
            elif part.player == player:
                yield state, part
            else:
                pending += [(state, branch) for branch in reversed(part.branches)]

    def _leak_in(self, group: list[tuple[int, Fork]]) -> _Leak | None:
        """The leak among decisions that look alike, if they are made under seeing= at different positions."""
        choice = next((each for each in group if _is_blind_choice(each[1])), None)
        if choice is None:
            return None
        here = self.steps.place(choice[0])[0]
        others = [position for state, _ in group if (position := self.steps.place(state)[0]) != here]
        return _Leak(choice[1], here, others, []) if others else None


def _refusal(steps: Steps, leaks: list[_Leak]) -> RulesError:
    game, (choice, here, (other, *_), _) = steps.game, leaks[0]
    pairs = [(leak.position, each) for leak in leaks for each in leak.others]
    # As the seats turn a secret moves from field to field, so the fields that held it on the way are named too.
    pairs += [(leak.passed[0], each) for leak in leaks for each in leak.passed]
    names = tuple(name for at, name in enumerate(game.fields) if any(a[at] != b[at] for a, b in pairs))
    fields = f"field {names[0]!r} depends" if len(names) == 1 else f"fields {', '.join(map(repr, names))} depend"
    return RulesError(
        f"{steps.model.line_reached(here, choice.before) or game.source}: The {fields} on an outcome or a move that a "
        f"chooser was not shown, but every player sees every field: seeing= shows the same at {game.describe(here)} "
        f"and at {game.describe(other)}. Write @game(hidden={names!r}), leaving out any field that is meant to be "
        "seen. If all are, write hidden=()."
    )


def _is_blind_choice(fork: Fork) -> bool:
    return fork.player != CHANCE and not is_plain(fork.event.seeing) and len(fork.event.options) > 1


def _key(value: Any) -> Any:
    return value if is_hashable(value) else repr(value)


def _undecided(game: Game) -> RulesError:
    return RulesError(
        f"{game.source}: {game.name} uses seeing=, and is too large to tell whether its fields give away what a "
        "chooser was not shown. Name the secret fields with @game(hidden=(...)), or write hidden=() if all are meant "
        "to be seen."
    )

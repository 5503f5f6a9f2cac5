"""Play the plain rules every way, from every position that play can reach."""

from collections.abc import Callable
from functools import cached_property

from flint import fmpq

from zermelo.rules.symmetry import representative
from zermelo.verify.claims import Claims, Place, Within
from zermelo.verify.merges import check_merges
from zermelo.verify.steps import Fork, Steps, Way, as_played, nodes_of

# Symmetry can make an endless set of positions finite, so only so many images of each are followed further.
_IMAGES_FOLLOWED = 16


class Replay:
    """Every state with its step. A state is a position and, where players do not all play alike, who is on turn.

    Where the solution merges ways through a step, each point is a state too, with the first way that was found to it.
    """

    def __init__(self, claims: Claims, report: Callable[[str], None]) -> None:
        self.game, self.players = claims.game, claims.game.players
        self._tells_players_apart = bool(claims.strategies or claims.beyond) or claims.plays_for_it is not None
        self.uses_symmetry = self.game.canonical is not None and not claims.strategies and not claims.point
        self._most_images = _IMAGES_FOLLOWED * claims.positions + 1_000
        self.skipped_images = False
        self.states: list[tuple[Place, int]] = []
        self.steps: list[Fork | Way] = []
        self._numbers: dict[tuple[Place, int], int] = {}
        self._merges: list[tuple[Within, Within, int]] = []
        self._number(claims.start, claims.player)
        steps = Steps(claims)
        for place, on_turn in self.states:  # grows as it goes
            self.steps.append(steps.tree(place, on_turn, self._number))
            if not len(self.steps) % 1_000:
                report(f"Checking: {len(self.steps):,} positions replayed")
        self.positions = sum(not isinstance(place, Within) for place, _ in self.states)
        self.merges, self.trials = len(self._merges), check_merges(claims, self._merges, report)

    @cached_property
    def played(self) -> list[list[tuple[fmpq, Way]]]:
        """For each state, the ways through its step under the solution's play, with their chances."""
        return [list(as_played(step)) for step in self.steps]

    @cached_property
    def sources(self) -> list[list[int]]:
        """For each state, those from which some way leads to it."""
        sources: list[list[int]] = [[] for _ in self.states]
        for source, step in enumerate(self.steps):
            for state in {node.state for node in nodes_of(step) if isinstance(node, Way)}:
                if state is not None:
                    sources[state].append(source)
        return sources

    @cached_property
    def stuck(self) -> set[int]:
        """The states from which the solution's play never ends."""
        pending = [state for state, ways in enumerate(self.played) if any(way.state is None for _, way in ways)]
        stuck = set(range(len(self.states))).difference(pending)
        for state in pending:
            for source in self.sources[state]:
                if source in stuck and any(way.state == state for _, way in self.played[source]):
                    stuck.remove(source)
                    pending.append(source)
        return stuck

    def _number(self, place: Place, player: int) -> int:
        """The number of a state, which is added to `states` if it is new."""
        player = player % self.players if self._tells_players_apart else 0
        has_enough_images = self.uses_symmetry and len(self.states) > self._most_images
        if has_enough_images and not isinstance(place, Within) and (place, player) not in self._numbers:
            self.skipped_images = True
            place = representative(self.game, place)
        number = self._numbers.setdefault(state := (place, player), len(self.states))
        if number == len(self.states):
            self.states.append(state)
        elif isinstance(place, Within) and isinstance(first := self.states[number][0], Within):
            self._merges.append((first, place, player))
        return number

"""Find where the rounding of floats changes a game from the one that its author meant.

Before a search, the rules are run beside a copy that computes exactly (`rules/floats.py`), on the first ways through
the game and along seeded plays. Where a rounded float may steer play, the search is of rules with a guard there
(`simulations/close_calls.py`). After a search, every position and point is looked at for a float that has
drifted.
"""

import dataclasses
import math
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from random import Random
from types import NoneType
from typing import TYPE_CHECKING, Any

from zermelo.algebra.meant import Meant, fraction_of, has_drifted
from zermelo.errors import Drifted, RulesError, ZermeloError
from zermelo.explore.limits import Limits
from zermelo.graph.keys import Key, Keys
from zermelo.model import model_of
from zermelo.model.reading.float_flow import FloatFlow
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.running_totals import running_totals
from zermelo.model.reading.traits import Traits
from zermelo.model.tree import across_runs
from zermelo.model.watchdog import watching_loops
from zermelo.rules.floats import MEND, MeantRules, with_meant_floats
from zermelo.rules.following import Run, Ways
from zermelo.rules.game import Game, Position
from zermelo.rules.turn import MAX_EVENTS
from zermelo.support.notes import is_catalogue
from zermelo.support.tuning import Tuning

if TYPE_CHECKING:
    from zermelo.model.points.game import PointGame

_STAND_INS_AN_EVENT = 200  # swapping so many in and out takes about as long as a short run
_MOST_PARTS = 1_000_000
_SAME_AMOUNT = 1e-9  # chances and scores are read as they were meant, so only a larger gap shows another branch


def without_rounding(game: Game, starts: Sequence[Position], tuning: Tuning) -> Game:
    """The game with exact arithmetic on its floats, if rounding is seen to change it; or else the game itself."""
    if game._lists_moves or game.is_from_file or isinstance(game.rules, MeantRules):
        return game
    meant = with_meant_floats(game)
    assert isinstance(meant.rules, MeantRules)
    if meant.rules.may_round(game.parameters | {"": tuple(starts)}):
        # Whatever is wrong with the rules as they were written is for the search to report.
        with suppress(ZermeloError), watching_loops(game, None):
            comparison = _Comparison(game, meant)
            events = max(1, tuning.rounding_events // (1 + meant.rules.stand_in_count // _STAND_INS_AN_EVENT))
            return meant if comparison.differs(starts, events) else game
    return game


def may_steer_by_rounding(game: Game, starts: Sequence[Position]) -> bool:
    """Whether the rules may compare a float that arithmetic has rounded, or the like, and have no guards there."""
    if game._written or game._lists_moves or game.is_from_file or is_catalogue(game.source):
        return False
    reach = Reach.of(game)
    return any(FloatFlow(reach, Traits(reach).definitions.values(), game, starts).steering())


def check_no_drift(game: Game, keys: Keys, tuning: Tuning) -> None:
    """Raise `Drifted` if a float in any of a game's positions, or points, has drifted."""
    if hasattr(points := getattr(game, "_points", game), "states"):
        _check_live_variables(points, keys)  # type: ignore[arg-type]
    packer = getattr(keys, "packer", None)
    objects = packer.heap.field_objects() if packer else getattr(keys, "atoms", None)
    if objects is not None:  # all that the packed keys may hold, among other things that the rules have computed
        if not any(isinstance(each, float) and has_drifted(each) for each in objects):
            return
        sample = range(0, len(keys), max(1, len(keys) // tuning.sampled_positions))
        if len(keys) > tuning.unpacked_positions and not any(_floats_at(game, keys[number]) for number in sample):
            return
    for key in keys:
        for name, value in _floats_at(game, key):
            if has_drifted(value):
                raise _drifted(game, repr(name), value)


def _check_live_variables(game: "PointGame", keys: Keys) -> None:
    """Only a running total counts here. A variable such as `q = 1 - p` has drifted too, but is read as it was meant."""
    drifted = {each for value in game.states.values.values() for each in _floats_in(value) if has_drifted(each)}
    if not drifted or not (totals := running_totals(game.real)):
        return
    for key in keys:
        for name, value in game.values_of(key).items():
            if (floats := drifted.intersection(_floats_in(value))) and name in totals:
                raise _drifted(game, repr(name), min(floats))
            if floats:
                drifted -= floats
        if not drifted:
            return
    raise _drifted(game, "a variable", min(drifted))


def _drifted(game: Game, holder: str, value: float) -> Drifted:
    return Drifted(
        f"{game.source}: Rounding changes the game: {holder} comes to hold {value!r}, where {fraction_of(value)} was "
        f"meant. {MEND}"
    )


def _floats_at(game: Game, key: Key) -> list[tuple[str, float]]:
    """Each float in a position, with the name of its field."""
    fields = getattr(game, "real", game).fields
    if not _floats_in(key[: len(fields)]):
        return []
    return [(name, each) for name, value in zip(fields, key, strict=False) for each in _floats_in(value)]


def _floats_in(value: Any) -> list[float]:
    """The floats in a value and its parts."""
    found, pending = [], [value]
    for each in pending:  # grows as it goes
        if type(each) in (int, str, NoneType):
            continue
        if isinstance(each, float):
            found.append(each)
        elif isinstance(each, tuple | list | frozenset | set):
            pending += each
        elif isinstance(each, dict):
            pending += each.items()
        elif dataclasses.is_dataclass(type(each)):
            pending += [getattr(each, field.name) for field in dataclasses.fields(each)]
        if len(pending) > _MOST_PARTS:  # a live variable may hold itself
            break
    return found


class _Comparison:
    def __init__(self, game: Game, meant: Game) -> None:
        self.written, self.meant, self.limits = model_of(game), model_of(meant), Limits(game, None)
        self.events = 0
        self.has_differed = False

    def differs(self, starts: Sequence[Position], most_events: int) -> bool:
        """Whether the two go differently on one of the ways that are tried."""
        pending, known = deque[tuple[Position, tuple[int, ...]]]((start, ()) for start in starts), set(starts)
        while pending and self.events < most_events and not self.has_differed:
            position, ways = pending.popleft()
            following, guide = self._run(position, ways)
            if guide.stopped_at is not None:
                pending += [(position, (*ways, way)) for way in range(min(len(guide.stopped_at.options), most_events))]
            elif following is not None and following not in known:
                known.add(following)
                pending.append((following, ()))
        random, position = Random(0), starts[0]
        while pending and self.events < 2 * most_events and not self.has_differed:
            following, _ = self._run(position, _RandomWays(random.getrandbits(32)))
            position = random.choice(starts) if following is None else following
        return self.has_differed

    def _run(self, position: Position, ways: Iterable[int]) -> tuple[Position | None, Ways]:
        self.limits.check_growth(position)
        corrections, guide = Meant.corrections, Ways(ways)
        try:
            run = self.meant.follow(position, guide)
        except RulesError as error:
            self.written.follow(position, Ways(ways))
            if Meant.corrections == corrections:
                raise error
            self.has_differed = True
            return None, guide
        self.events += len(run.events) + 1
        if Meant.corrections != corrections:
            try:
                written = self.written.follow(position, other := Ways(ways))
                self.has_differed = not _are_alike(_account(run, guide), _account(written, other))
            except RulesError:
                self.has_differed = True
        return run.ending and run.ending.position, guide


class _RandomWays:
    """The same random indices each time that it is gone through."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def __iter__(self) -> Any:
        random = Random(self._seed)
        return (random.getrandbits(30) for _ in range(MAX_EVENTS))


def _account(run: Run, guide: Ways) -> tuple[Any, list[Any]]:
    """What must be the same in two runs, and the amounts that need only be close."""
    offers = [*guide.taken, *filter(None, [guide.stopped_at])]
    shape = run.ending, [name for name, _ in run.log], [across_runs((o.options, o.seat, o.seeing)) for o in offers]
    amounts = [each for name, amount in run.log for each in (amount if name is None else (amount,))]
    return shape, amounts + [chance for offer in offers for chance in offer.chances or ()]


def _are_alike(one: tuple[Any, list[Any]], other: tuple[Any, list[Any]]) -> bool:
    pairs = zip(one[1], other[1], strict=False)
    numbers = [(a, b) for a, b in pairs if a is not b and None not in (fraction_of(a), fraction_of(b))]
    return one[0] == other[0] and all(math.isclose(a, b, rel_tol=_SAME_AMOUNT, abs_tol=1e-15) for a, b in numbers)

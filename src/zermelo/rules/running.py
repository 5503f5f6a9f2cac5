"""Run the rules once, along one way through a step."""

import inspect
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from types import FrameType
from typing import Any

from zermelo.errors import RulesError
from zermelo.rules.faults import Error, bad_ending, blamed, cause_of, located
from zermelo.rules.following import Follower, Guide, LeaveRules, Offer, Run, Ways
from zermelo.rules.frozen import Frozen, frozen, thawed
from zermelo.rules.game import Game, Position, is_hashable
from zermelo.rules.lookout import LOOKOUT, SHARING
from zermelo.rules.turn import Ending, Turn
from zermelo.support.notes import is_users

_RANDOM_WAYS, _LONGEST_WAY = 15, 200


def run_step(turn: Turn, position: Position) -> Ending:
    """Play one way through the step at `position`, with the events that `turn` picks."""
    game = turn._game
    turn._events = []
    turn._log = ()
    turn._ending = turn._ledger = None
    if lookout := LOOKOUT.get():
        lookout.before_run(position)
    try:
        ending = game.rules(turn, *(thawed(position) if Frozen.any_made else position), **game.parameters)
    except Exception as error:
        fault = turn._ledger.behind(error) if turn._ledger else error
        raise blamed(fault, game, position, turn._events) from cause_of(fault)
    if lookout:
        lookout.after_run(game, position, turn._events)
    if ending is turn._ending and ending is not None:
        following = ending[2]
        if following is None or (len(following) == len(position) and is_hashable(following)):
            return ending
        if len(following) == len(position) and is_hashable(following := frozen(following)):
            if judge := SHARING.get():
                try:
                    judge(game, ending[2])
                except RulesError as error:
                    raise placed(error, game, position, turn._events) from None
            return ending._replace(position=following)
    raise placed(bad_ending(game, ending, turn._ending), game, position, turn._events)


def follow(game: Game, position: Position, guide: Guide, given: Sequence[Any] = ()) -> Run:
    """Run the step at `position`. Its first events have the values that are `given`, and `guide` picks the rest."""
    follower, ending = Follower(game, guide, given), None
    try:  # noqa: SIM105 (`suppress` would cost a simulation a tenth of its time)
        ending = run_step(follower, position)
    except LeaveRules:
        pass
    return Run(ending, follower._log, follower._events)


def random_ways(game: Game, position: Position) -> Iterator[list[Offer]]:
    """The events along each of some seeded ways through the step at `position`, on which all options are as likely."""
    random = Random(0)
    for _ in range(_RANDOM_WAYS):
        follow(game, position, guide := Ways(random.getrandbits(30) for _ in range(_LONGEST_WAY)))
        yield guide.taken


def placed(error: Error, game: Game, position: Position, events: Sequence[Any]) -> Error:
    """`error`, located at the line that the rules reach after `events`."""
    return located(error, game, position, events, line_reached(game, position, events))


class _LineFinder(Guide):
    """Notes the line of the first call that meets a new event or ends the step."""

    where: str | None = None

    def pick(self, *_: Any) -> None:
        places = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(sys._getframe()))
        self.where = self.where or next(f"{file}, line {line}" for file, line in places if is_users(file))

    def ends(self, ending: Ending, final: Any) -> None:
        self.pick()


def line_reached(game: Game, position: Position, events: Sequence[Any]) -> str | None:
    """The file and line at which the rules, after `events`, meet their next event or stop."""
    turn = Follower(game, finder := _LineFinder(), events)
    code = inspect.unwrap(game.rules).__code__

    def watch(frame: FrameType, event: str, _: Any) -> Any:
        if event == "return":
            finder.where = finder.where or f"{code.co_filename}, line {frame.f_lineno}"
        return watch if frame.f_code is code else None

    tracer = sys.gettrace()  # which can be put back, as a running profiler cannot
    sys.settrace(watch)
    try:
        with suppress(Exception, LeaveRules):
            game.rules(turn, *thawed(position), **game.parameters)
    finally:
        sys.settrace(tracer)
    return finder.where

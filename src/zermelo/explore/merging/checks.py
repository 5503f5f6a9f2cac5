"""Check that a game that was taken apart plays as the real rules do, and that its loops do not grow for ever."""

from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any

from zermelo.errors import RulesError, RunawayStep, ZermeloError
from zermelo.explore.growth import bulk
from zermelo.explore.limits import Limits
from zermelo.model.marks import RESUMED
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.game import PointGame
from zermelo.model.points.model import Place, Reached, Search
from zermelo.model.python.enumerator import Stepper
from zermelo.rules.game import Game, brief
from zermelo.rules.running import run_step
from zermelo.rules.turn import Turn

MAX_ROUNDS = 100_000
_COMPARED_EVENTS, _EVENTS_IN_A_PLAY, _OUTCOMES_AS_EVENT = 1_000, 200, 20
_SEARCHED_FOR_FAULT, _LOOKED_BACK, _LOOPS_TRIED = 30_000, 50, 12


class _Stopped(BaseException):
    """Leaves the rules when their script has run out."""


class _Scripted(Turn):
    """Takes the ways that it is given, and notes what was on offer at each."""

    def __init__(self, game: Game, ways: Any) -> None:
        super().__init__(game)
        self.ways, self.offers = iter(ways), list[Any]()

    def _happen(self, outcomes: tuple[Any, ...], chances: Any) -> Any:
        if (way := next(self.ways, None)) is None:
            raise _Stopped
        self.offers.append((len(outcomes), chances))
        self._events.append(outcomes[way % len(outcomes)])
        return self._events[-1]

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        return self._happen(options, seat)


def check_plays_alike(game: PointGame, start: Place) -> None:
    """Play some seeded games with both the real rules and their parts, as a guard against a fault in the pass."""
    random, place, events = Random(0), start, 0
    while events < _COMPARED_EVENTS:
        ways = [random.getrandbits(30) for _ in range(_EVENTS_IN_A_PLAY)]
        whole, parts = _Scripted(game.real, ways), _Scripted(game, ways)
        real = merged = None
        with suppress(_Stopped, ZermeloError):  # such as past a move that a strategy never plays
            real = run_step(whole, place[:-1]), whole._log
        with suppress(_Stopped, ZermeloError):
            log = (ending := run_step(parts, place)) and parts._log
            while ending.position and ending.position[-1] is not None:
                ending = run_step(parts, ending.position)
                log += tuple(entry for entry in parts._log if entry[0] != RESUMED)
            merged = (*ending[:2], ending.position and ending.position[:-1]), log
        if real != merged or whole.offers != parts.offers:
            raise CannotMerge("the rules did something else when they were taken apart")
        place = start if real is None or real[0].position is None else (*real[0].position, None)
        events += 5 + sum(1 + width // _OUTCOMES_AS_EVENT for width, _ in whole.offers)


def as_in_real_rules(error: RulesError, stepper: Stepper, start: Reached) -> RulesError:
    """An error that was met at a point, with the position and the events of a way that leads to it if one is near."""
    search = Search(stepper, start, past_step=True)
    try:
        for _ in islice(search, _SEARCHED_FOR_FAULT):
            pass
    except RulesError:
        first, ways = search.found[len(search.onward)].whole_way()
        ways += [len(event.children) for event in stepper._path]
        try:
            with suppress(_Stopped):
                run_step(_Scripted(stepper.game.real, ways), first.place[:-1])  # type: ignore[attr-defined]
        except RulesError as real:
            return real
    return error


def check_loops_repeat(search: Search, limits: Limits) -> None:
    """Go round the first loops of a step again and again, and refuse one that keeps coming to new points."""
    game: PointGame = search.stepper.game  # type: ignore[assignment]
    tried: set[Any] = set()
    for last in (each for each in search.found if each.place[-1] is not None):
        state, first, ways = last.place[-1], last, list[int]()
        for _ in range(_LOOKED_BACK):
            if first.before is None or first.before.place[-1] is None or len(tried) >= _LOOPS_TRIED:
                break
            first, ways = first.before, [*first.ways, *ways]
            if (earlier := first.place[-1])[0] == state[0]:
                changed = [
                    name
                    for name, old, new in zip(game.cuts[state[0]].variables, earlier[1:], state[1:], strict=True)
                    if old != new
                ]
                if (loop := (state[0], *changed)) not in tried and not game.flow.indices.keys() & set(changed):
                    tried.add(loop)
                    _go_round(game, last.place, ways, limits)


def _go_round(game: PointGame, place: Place, ways: list[int], limits: Limits) -> None:
    cut, start, landmark = place[-1][0], limits.values_of(place), place
    for rounds in range(1, MAX_ROUNDS // len(ways) + 2):
        turn, before = _Scripted(game, ways), place
        try:
            while len(turn.offers) < len(ways):
                if (place := run_step(turn, place).position) is None or place[-1] is None:  # type: ignore[assignment]
                    return
        except (_Stopped, RulesError):
            return
        if place[-1][0] != cut or place in (landmark, before):
            return
        if not rounds & (rounds - 1):
            landmark = place
        looked_at = limits.values_of(place) if landmark is place or not rounds % 500 else {}
        if any(bulk(value) > bulk(start.get(name)) + 1 for name, value in looked_at.items()):
            break
    now, half = limits.values_of(place), limits.values_of(landmark if landmark is not place else before)
    growing = [name for name in now if brief(now[name]) != brief(start.get(name)) and now[name] != half.get(name)]
    raise RunawayStep(
        f"{game.real.rules.__code__.co_filename}, line {game.cuts[cut].line}: {game.name} has gone round this loop "
        f"{rounds:,} times without coming back to the same point. {limits.bounding(growing or list(now), place)}, "
        "or raise the limit with max_positions= (--max-positions)."
    )

"""Check that rules cut at points play as the real rules do, and that their loops do not grow for ever."""

from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any

from zermelo.errors import RulesError, RunawayLoop, ZermeloError
from zermelo.explore.limits import Limits
from zermelo.explore.merging.walk import PointWalk, Reached
from zermelo.explore.outlook import Outlook
from zermelo.explore.pumping import outlook_of
from zermelo.explore.sizes import bulk
from zermelo.graph.keys import Key
from zermelo.model import Model
from zermelo.model.marks import RESUMED
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.model import PointModel
from zermelo.rules.following import Ways
from zermelo.rules.game import Position, brief
from zermelo.rules.turn import Ending, Log, added_up

MAX_ROUNDS = 100_000
_ROUNDS_BEFORE_PROOF = 1_000  # most loops that have an end come to it sooner
_COMPARED_EVENTS, _EVENTS_IN_A_PLAY, _OUTCOMES_AS_EVENT = 1_000, 200, 20
_SEARCHED_FOR_FAULT, _SEARCHED_FOR_LOOPS, _LOOKED_BACK, _LOOPS_TRIED = 30_000, 2_000, 50, 12


def check_plays_alike(real: Model, cut: Model, start: Position) -> None:
    """Play some seeded games with both the real rules and the rules as cut at points, to guard against a faulty cut."""
    random, position, events = Random(0), start, 0
    while events < _COMPARED_EVENTS:
        ways = [random.getrandbits(30) for _ in range(_EVENTS_IN_A_PLAY)]
        whole, parts = Ways(ways), Ways(ways)
        step = _played(real, position, whole, len(start))
        if step != _played(cut, (*position, None), parts, len(start)) or _sizes(whole) != _sizes(parts):
            raise CannotMerge("the rules did something else when they were taken apart")
        position = start if step is None or step[0].position is None else step[0].position
        events += 5 + sum(1 + len(offer.options) // _OUTCOMES_AS_EVENT for offer in whole.taken)


def _played(model: Model, place: Position, guide: Ways, fields: int) -> tuple[Ending, dict[str | None, Any]] | None:
    """How a real step ends and what it scores and counts; None if the guide runs out first, or the rules go wrong."""
    log: Log = ()
    with suppress(ZermeloError):  # such as past a move that a strategy never plays
        while (run := model.follow(place, guide)).ending is not None:
            (verb, seat, following), log = run.ending, log + run.log
            if following is None or following[fields:] in ((), (None,)):
                totals = {name: total for name, total in added_up(log) if name != RESUMED}
                return Ending(verb, seat, following and following[:fields]), totals
            place = following
    return None


def _sizes(guide: Ways) -> list[tuple[int, Any, int]]:
    return [(len(offer.options), offer.chances, offer.seat) for offer in guide.taken]


def as_in_real_rules(error: RulesError, real: Model, cut: PointModel, start: Reached) -> RulesError:
    """An error that was met at a point, with the position and the events of a way that leads to it if one is near."""
    walk = PointWalk(cut, start, past_step=True)
    try:
        for _ in islice(walk, _SEARCHED_FOR_FAULT):
            pass
    except RulesError:
        first, ways = walk.found[len(walk.onward)].whole_way()
        try:
            real.follow(first.place[:-1], Ways(ways + cut.last_way))
        except RulesError as located:
            return located
    return error


def check_loops_repeat(model: PointModel, start: Reached, limits: Limits, walk: PointWalk | None) -> None:
    """Go round the first loops of a step again and again, and refuse one that keeps coming to new points.

    The loops are taken from an earlier `walk`, if that went far enough from the same start.
    """
    game = model.game
    if walk is None or walk.found[0] != start or walk.edges <= _SEARCHED_FOR_LOOPS:
        walk = PointWalk(model, start, past_step=True)
        next((None for _ in walk if walk.edges > _SEARCHED_FOR_LOOPS), None)
    tried: set[Any] = set()
    for last in (each for each in walk.found if each.place[-1] is not None):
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
                    _go_round(model, last, ways, limits)


def _has_grown(now: tuple[Any, ...], before: tuple[Any, ...]) -> bool:
    """Whether a variable of a point has grown by too much. The stack of a function that calls itself is one."""
    return any(bulk(new) > bulk(old) + 1 for new, old in zip(now, before, strict=True))


def _go_round(model: PointModel, last: Reached, ways: list[int], limits: Limits) -> None:
    place, trail = last.place, list[tuple[tuple[int, ...], Key]]()
    game, cut, start, landmark = model.game, place[-1][0], limits.values_of(place), place
    for rounds in range(1, MAX_ROUNDS // len(ways) + 2):
        guide, before = Ways(ways), place
        try:
            while len(guide.taken) < len(ways):
                taken, ending = len(guide.taken), model.follow(place, guide).ending
                if ending is None or ending.position is None or ending.position[-1] is None:
                    return
                place = ending.position
                trail = [*trail[-len(ways) :], (tuple(ways[taken : len(guide.taken)]), model.key(place, last.player))]
        except RulesError:
            return
        if place[-1][0] != cut or place in (landmark, before):
            return
        if rounds == _ROUNDS_BEFORE_PROOF and outlook_of(model, trail) is Outlook.ENDLESS:
            break
        if not rounds & (rounds - 1):
            landmark = place
        if (landmark is place or not rounds % 500) and _has_grown(place[-1], last.place[-1]):
            break
    now, half = limits.values_of(place), limits.values_of(landmark if landmark is not place else before)
    growing = [name for name in now if brief(now[name]) != brief(start.get(name)) and now[name] != half.get(name)]
    raise RunawayLoop(
        f"{game.real.rules.__code__.co_filename}, line {game.cuts[cut].line}: {game.name} has gone round this loop "
        f"{rounds:,} times without coming back to the same point. {limits.bounding(growing or list(now), place)}, "
        "or raise the limit with max_positions= (--max-positions)."
    )
